//! The methods of a space that change it, and those that read entities and pairs.

use std::ffi::c_int;

use super::common::XYZ;
use super::delivery::{self, Reply};
use super::entity::{Patch, push_options};
use super::handle::{Handle, Receiver, narrow};
use super::host::on_space;
use super::method::Method;
use super::stack::Stack;
use super::value::Value;
use super::{lists, settings};
use crate::error::Error;
use crate::geometry::WORLD;
use crate::sight::Override;

pub const METHODS: &[Method] = &[
    Method::delivering("add", add),
    Method::delivering("move_many", move_many),
    Method::delivering("set", set),
    Method::delivering("turn", turn),
    Method::delivering("override", set_override),
    Method::delivering("remove", remove),
    Method::delivering("flush", flush),
    Method::plain("visible", visible),
    Method::plain("watchers", watchers),
    Method::plain("sees", sees),
    Method::plain("get", get),
    Method::plain("config", settings::config),
];

pub const OVERRIDES: [(&str, Override); 3] =
    [("always", Override::Always), ("never", Override::Never), ("in_range", Override::InRange)];

/// How many moves of a `move_many` are read before the core is called.
const MOVES_AT_ONCE: usize = 32;

extern "C-unwind" fn add(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "add", Receiver::Space);
    let (id, position) = (handle.value(2, "id").integer(), handle.point(3, XYZ));
    let table = handle.trailing(3 + handle.dims as c_int, "options");
    let patch = &Patch::for_new_entity(&handle, table);
    delivery::change(&handle, |host| {
        on_space!(host.world, |space| match patch {
            Some(patch) => space.add(id, narrow(position), patch.over(stack, space.default_options())),
            None => space.add_default(id, narrow(position)),
        })
    })
}

extern "C-unwind" fn move_many(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "move_many", Receiver::Space);
    let last = 2 + handle.dims as c_int;
    handle.no_more(last + 1);
    stack.set_top(last);
    let array = |index: c_int| handle.value(index, ["ids", "xs", "ys", "zs"][index as usize - 2]);
    let count = array(2).array_length();
    for axis in (3..=last).map(array) {
        let (name, length) = (axis.name, axis.parallel_array_length());
        if length != count {
            handle.caller.refuse(format_args!("{name} must have {count} elements like ids, got {length}"));
        }
    }
    // No Lua runs from here on, so nothing else can touch the staged moves.
    handle.core(|host| on_space!(host.unlocked()?.world, |space| space.begin_staging()));
    let (mut ids, mut axes) = ([0; MOVES_AT_ONCE], [[0.0; MOVES_AT_ONCE]; 3]);
    for first in (0..count).step_by(MOVES_AT_ONCE) {
        let (wanted, first_key) = (MOVES_AT_ONCE.min(count - first), first as i64 + 1);
        let mut good = stack.get_integers(2, first_key, &mut ids[..wanted]);
        for (index, axis) in (3..=last).zip(&mut axes) {
            let numbers = stack.get_numbers(index, first_key, &mut axis[..good]);
            good = axis[..numbers].iter().take_while(|number| number.abs() <= WORLD).count();
        }
        let staged = handle.core(|host| {
            on_space!(host.world, |space| (0..good).try_for_each(|at| {
                space.stage(ids[at], std::array::from_fn(|axis| axes[axis][at])).map_err(|error| (error, first + at))
            }))
        });
        if let Err((error, at)) = staged {
            handle.caller.refuse(format_args!("{error} at ids[{}]", at + 1));
        }
        if good < wanted {
            // One of these readers refuses its element, and says why.
            array(2).element(first + good, Value::integer);
            (3..=last).for_each(|index| _ = array(index).element(first + good, Value::coordinate));
        }
    }
    delivery::change(&handle, |host| on_space!(host.world, |space| space.move_staged()))
}

extern "C-unwind" fn set(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "set", Receiver::Space);
    let (id, patch) = (handle.value(2, "id").integer(), Patch::read(&handle, handle.value(3, "options")));
    delivery::change(&handle, |host| {
        on_space!(host.world, |space| {
            space.options(id).ok_or(Error::UnknownId(id)).and_then(|options| space.set(id, patch.over(stack, &options)))
        })
    })
}

extern "C-unwind" fn turn(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "turn", Receiver::Space);
    let (id, heading) = (handle.value(2, "id").integer(), handle.value(3, "heading").heading());
    delivery::small_change(&handle, |host| on_space!(host.world, |space| space.turn(id, heading)))
}

extern "C-unwind" fn set_override(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "override", Receiver::Space);
    let (watcher, target) = (handle.value(2, "watcher id").integer(), handle.value(3, "target id").integer());
    let state = handle.value(4, "state").optional().map(|state| state.choice(&OVERRIDES));
    delivery::change(&handle, |host| on_space!(host.world, |space| space.set_override(watcher, target, state)))
}

extern "C-unwind" fn remove(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "remove", Receiver::Space);
    let id = handle.value(2, "id").integer();
    delivery::change(&handle, |host| on_space!(host.world, |space| Ok(Reply::Flag(space.remove(id)))))
}

extern "C-unwind" fn flush(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "flush", Receiver::Space);
    let most = handle.value(2, "n").optional().map_or(usize::MAX, |most| most.count(0));
    delivery::tick(&handle, |host| on_space!(host.world, |space| space.flush(most).map(|()| Reply::Waiting)))
}

extern "C-unwind" fn visible(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "visible", Receiver::Space);
    let id = handle.value(2, "id").integer();
    lists::push_list(&handle, lists::out(&handle, 3), |world, list| {
        on_space!(*world, |space| space.reads().visible(id, list))
    });
    1
}

extern "C-unwind" fn watchers(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "watchers", Receiver::Space);
    let id = handle.value(2, "id").integer();
    lists::push_list(&handle, lists::out(&handle, 3), |world, list| {
        on_space!(*world, |space| space.reads().watchers(id, list))
    });
    1
}

extern "C-unwind" fn sees(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "sees", Receiver::Space);
    let (watcher, target) = (handle.value(2, "watcher id").integer(), handle.value(3, "target id").integer());
    stack.push_boolean(handle.core(|host| on_space!(host.world, |space| space.reads().sees(watcher, target))));
    1
}

extern "C-unwind" fn get(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "get", Receiver::Space);
    push_options(&handle, handle.value(2, "id").integer());
    1
}
