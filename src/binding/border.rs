//! `aoi.internal.border`: a region's [`Border`], which is kept beside its space. Each function takes that space first.

use std::ffi::c_int;

use super::common::XYZ;
use super::handle::{Handle, Receiver, narrow, pad};
use super::host::{Host, on_space};
use super::method::Method;
use super::stack::Stack;
use super::value::Value;
use crate::Id;
use crate::border::{Border, Peer};
use crate::geometry::WORLD;

pub const FUNCTIONS: &[Method] = &[
    Method::plain("set_zone", set_zone),
    Method::plain("clear_zone", clear_zone),
    Method::plain("is_in_zone", is_in_zone),
    Method::plain("mover", mover),
    Method::plain("take_moves", take_moves),
    Method::plain("follow", follow),
    Method::plain("stop_following", stop_following),
    Method::plain("move_ghosts", move_ghosts),
];

/// The upvalues of [`move_in_zone`].
const SPACE: c_int = Stack::upvalue(1);
const REGION: c_int = Stack::upvalue(2);
const OTHERWISE: c_int = Stack::upvalue(3);

fn with_border<T>(handle: &Handle, run: impl FnOnce(&mut Border) -> T) -> T {
    handle.with(|host| run(host.border.get_or_insert_default()))
}

fn read_peer(value: Value) -> Peer {
    Peer::try_from(value.integer()).unwrap_or_else(|_| value.must_be("the number of a peer"))
}

/// The point that a region's `move` is given, if the space would take it.
#[inline]
fn point_at(stack: Stack, first: c_int) -> Option<([f64; 3], usize)> {
    let coordinate = |index| stack.number(index).filter(|number| number.abs() <= WORLD);
    let (x, y) = (coordinate(first)?, coordinate(first + 1)?);
    let is_flat = stack.top() < first + 2 || stack.is_nil(first + 2);
    Some(if is_flat { ([x, y, 0.0], 2) } else { ([x, y, coordinate(first + 2)?], 3) })
}

extern "C-unwind" fn set_zone(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "set_zone", Receiver::Space);
    let id = handle.value(2, "id").integer();
    let (zone, peers) = (handle.value(3, "zone"), handle.value(4, "peers"));
    zone.table();
    let bounds = std::array::from_fn(|at| zone.element(at, |edge| edge.number("a number", |_| true)));
    let count = stack.raw_length(peers.table());
    (0..count).for_each(|at| _ = peers.element(at, read_peer));
    // They have been checked, so reading them again cannot raise while the box is alive.
    let peers = (0..count).map(|at| peers.element(at, read_peer)).collect();
    with_border(&handle, |border| border.set_zone(id, bounds, peers));
    0
}

extern "C-unwind" fn clear_zone(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "clear_zone", Receiver::Space);
    let id = handle.value(2, "id").integer();
    stack.push_boolean(with_border(&handle, |border| border.clear_zone(id)));
    1
}

extern "C-unwind" fn is_in_zone(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "is_in_zone", Receiver::Space);
    let point = point_at(stack, 3).filter(|&(_, dims)| dims == handle.dims);
    let given = stack.integer(2).zip(point);
    stack.push_boolean(given.is_some_and(|(id, ([x, y, _], _))| with_border(&handle, |it| it.is_in_zone(id, x, y))));
    1
}

extern "C-unwind" fn mover(stack: Stack) -> c_int {
    Handle::open(stack, "mover", Receiver::Space).value(3, "otherwise").callable();
    (1..=3).for_each(|index| stack.push_copy(index));
    stack.push_native(move_in_zone, 3);
    1
}

#[inline]
fn try_move(host: &mut Host, id: Id, to: [f64; 3], dims: usize) -> Option<bool> {
    let border = host.border.as_mut().filter(|_| !host.is_encoding)?;
    on_space!(host.world, |space| {
        let point = narrow(to);
        border.move_in_zone(id, to[0], to[1], || point.len() == dims && space.move_to(id, point).is_ok())
    })
}

/// A region's `move`. Its space is deferred, so there is nothing to deliver.
extern "C-unwind" fn move_in_zone(stack: Stack) -> c_int {
    if stack.are_same(1, REGION)
        && let (Some(id), Some((to, dims))) = (stack.integer(2), point_at(stack, 3))
    {
        stack.push_copy(SPACE);
        stack.replace(1);
        if Handle::even_if_closed(stack, "move").with(|host| try_move(host, id, to, dims)) == Some(true) {
            return 0;
        }
        stack.push_copy(REGION);
        stack.replace(1);
    }
    stack.set_top(5);
    stack.push_position(1);
    stack.push_copy(OTHERWISE);
    (1..=6).for_each(|index| stack.push_copy(index));
    stack.call(6, 0);
    0
}

extern "C-unwind" fn take_moves(stack: Stack) -> c_int {
    const IDS: c_int = 3;
    let handle = Handle::open(stack, "take_moves", Receiver::Space);
    let Some((peer, count)) = with_border(&handle, Border::next_peer) else { return 0 };
    stack.set_top(1);
    stack.push_integer(peer.into());
    (0..=handle.dims).for_each(|_| stack.push_table(count, 0));
    let mut key = 0;
    for _ in 0..count {
        let taken = handle.with(|host| {
            let id = host.border.as_mut()?.take_move()?;
            Some((id, on_space!(host.world, |space| space.position(id).map(pad))??))
        });
        let Some((id, position)) = taken else { continue };
        key += 1;
        stack.push_integer(id);
        stack.raw_set(IDS, key);
        for (column, &coordinate) in (IDS + 1..).zip(&position[..handle.dims]) {
            stack.push_number(coordinate);
            stack.raw_set(column, key);
        }
    }
    2 + handle.dims as c_int
}

extern "C-unwind" fn follow(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "follow", Receiver::Space);
    let (id, peer) = (handle.value(2, "id").integer(), read_peer(handle.value(3, "peer")));
    with_border(&handle, |border| border.follow(id, peer));
    0
}

extern "C-unwind" fn stop_following(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "stop_following", Receiver::Space);
    let id = handle.value(2, "id").integer();
    stack.push_boolean(with_border(&handle, |border| border.stop_following(id)));
    1
}

extern "C-unwind" fn move_ghosts(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "move_ghosts", Receiver::Space);
    let (peer, first) = (read_peer(handle.value(2, "peer")), handle.value(3, "first").count(1) - 1);
    let ids = handle.value(4, "ids");
    let columns: [Value; 3] = std::array::from_fn(|axis| handle.value(5 + axis as c_int, XYZ[axis]));
    columns[..handle.dims].iter().for_each(|column| _ = column.table());
    for at in first..stack.raw_length(ids.table()) {
        let id = ids.element(at, Value::integer);
        let to =
            std::array::from_fn(
                |axis| if axis < handle.dims { columns[axis].element(at, Value::coordinate) } else { 0.0 },
            );
        let is_moved = handle.core(|host| {
            let follows = !host.is_encoding && host.border.as_ref().is_some_and(|border| border.follows(id, peer));
            on_space!(host.world, |space| follows && space.move_to(id, narrow(to)).is_ok())
        });
        if !is_moved {
            stack.push_integer(at as i64 + 1);
            return 1;
        }
    }
    0
}
