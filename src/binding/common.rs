//! The methods that spaces and colliders share.

use std::ffi::c_int;

use super::handle::{Handle, Receiver, narrow, pad};
use super::host::{Attached, Host, on_either};
use super::method::Method;
use super::stack::Stack;
use super::{collector, delivery, lists, observers};
use crate::memory::Footprint;

pub const METHODS: &[Method] = &[
    Method::delivering("move", move_to),
    Method::plain("close", close),
    Method::plain("has", has),
    Method::plain("position", position),
    Method::plain("count", count),
    Method::plain("ids", ids),
    Method::plain("stats", stats),
    Method::plain("outline", outline),
    #[cfg(feature = "test-panic")]
    Method::plain("panic", panic),
];

pub const METAMETHODS: &[Method] =
    &[Method::plain("__gc", close), Method::plain("__close", close), Method::plain("__len", count)];

pub const XYZ: [&str; 3] = ["x", "y", "z"];

extern "C-unwind" fn move_to(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "move", Receiver::Either);
    let (id, to) = (handle.value(2, "id").integer(), handle.point(3, XYZ));
    handle.no_more(3 + handle.dims as c_int);
    delivery::small_change(
        &handle,
        #[inline(always)]
        |host| on_either!(host.world, |core| core.move_to(id, narrow(to))),
    )
}

extern "C-unwind" fn close(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "close");
    handle.core(|host| host.unlocked().map(|_| ()));
    // A finalizer must free the memory and raise nothing, even if the user value has been replaced.
    if stack.push_user_table::<Host>() {
        observers::detach_all(&handle);
        for key in [Attached::Left, Attached::Entered, Attached::Moved, Attached::Extras] {
            stack.push_boolean(false);
            stack.raw_set(-2, key as i64);
        }
    }
    handle.with(Host::close);
    collector::account(&handle, 0);
    0
}

extern "C-unwind" fn has(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "has", Receiver::Either);
    let id = handle.value(2, "id").integer();
    stack.push_boolean(handle.core(|host| on_either!(host.world, |core| core.has(id))));
    1
}

extern "C-unwind" fn position(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "position", Receiver::Either);
    let id = handle.value(2, "id").integer();
    let Some(position) = handle.core(|host| on_either!(host.world, |core| core.position(id).map(pad))) else {
        stack.push_nil();
        return 1;
    };
    position[..handle.dims].iter().for_each(|&coordinate| stack.push_number(coordinate));
    handle.dims as c_int
}

extern "C-unwind" fn count(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "count", Receiver::Either);
    stack.push_integer(handle.core(|host| on_either!(host.world, |core| core.count())) as i64);
    1
}

extern "C-unwind" fn ids(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "ids", Receiver::Either);
    lists::push_list(&handle, lists::out(&handle, 2), |world, list| on_either!(*world, |core| core.ids(list)));
    1
}

extern "C-unwind" fn stats(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "stats", Receiver::Either);
    delivery::recall_lease(&handle);
    let figures = handle.core(|host| {
        let list = host.list.bytes();
        on_either!(host.world, |core| [core.count(), core.pair_count(), core.queue().pending(), core.bytes() + list])
    });
    stack.push_table(0, 4);
    for (name, figure) in ["entities", "pairs", "pending", "bytes"].into_iter().zip(figures) {
        stack.set_field(name, || stack.push_integer(figure as i64));
    }
    1
}

extern "C-unwind" fn outline(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "outline", Receiver::Either);
    let width = 2 * handle.dims;
    // The numbers wait in a plain list, since Rust may hold none while the boxes are made.
    lists::push_numbers(&handle, |world, words| {
        on_either!(*world, |core| {
            let mut boxes = Vec::new();
            core.outline(&mut boxes);
            words.extend(boxes.iter().flat_map(|area| [area.min, area.max]).flatten().map(|x| x.to_bits() as i64));
        })
    });
    let numbers = stack.top();
    stack.push_array(stack.raw_length(numbers) / width, |area| {
        stack.push_array(width, |at| stack.raw_get(numbers, (area * width + at + 1) as i64));
    });
    1
}

#[cfg(feature = "test-panic")]
extern "C-unwind" fn panic(stack: Stack) -> c_int {
    Handle::open(stack, "panic", Receiver::Either).with(|_| panic!("planted"))
}
