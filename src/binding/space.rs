//! The methods of a space that change it, and those that read entities and pairs.

use std::ffi::c_int;

use super::common::XYZ;
use super::delivery::Reply;
use super::entity::{Patch, push_profile};
use super::handle::{Handle, Receiver, narrow};
use super::host::on_space;
use super::stack::Stack;
use super::value::Value;
use super::{Functions, settings};
use crate::error::Error;
use crate::sight::Override;

pub const METHODS: Functions = &[
    ("add", add),
    ("move_many", move_many),
    ("set", set),
    ("override", set_override),
    ("remove", remove),
    ("flush", flush),
    ("visible", visible),
    ("watchers", watchers),
    ("sees", sees),
    ("get", get),
    ("config", settings::config),
];

pub const OVERRIDES: [(&str, Override); 3] =
    [("always", Override::Always), ("never", Override::Never), ("in_range", Override::InRange)];

extern "C-unwind" fn add(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "add", Receiver::Space);
    let (id, position) = (handle.value(2, "id").integer(), handle.point(3, XYZ));
    let patch = Patch::for_new_entity(&handle, handle.trailing(3 + handle.dims as c_int, "options"));
    handle.change(|host| {
        on_space!(host.world, |space| space.add(id, narrow(position), &patch.over(space.default_profile())))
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
        let (name, length) = (axis.name, axis.array_length());
        if length != count {
            handle.caller.refuse(format_args!("{name} must have {count} elements like ids, got {length}"));
        }
    }
    // No Lua runs from here on, so nothing else can touch the staged moves.
    handle.core(|host| on_space!(host.world, |space| space.unstage()));
    for at in 0..count {
        let element = |index: c_int| {
            stack.raw_get(index, at as i64 + 1);
            Value { index: -1, element: at + 1, ..array(index) }
        };
        let id = element(2).integer();
        let to =
            [element(3).coordinate(), element(4).coordinate(), if last > 4 { element(5).coordinate() } else { 0.0 }];
        stack.set_top(last);
        if let Err(error) = handle.core(|host| on_space!(host.world, |space| space.stage(id, narrow(to)))) {
            handle.caller.refuse(format_args!("{error} at ids[{}]", at + 1));
        }
    }
    handle.change(|host| on_space!(host.world, |space| space.move_staged()))
}

extern "C-unwind" fn set(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "set", Receiver::Space);
    let (id, patch) = (handle.value(2, "id").integer(), Patch::read(&handle, handle.value(3, "options")));
    handle.change(|host| {
        on_space!(host.world, |space| {
            space.profile(id).ok_or(Error::UnknownId(id)).and_then(|profile| space.set(id, &patch.over(&profile)))
        })
    })
}

extern "C-unwind" fn set_override(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "override", Receiver::Space);
    let (watcher, target) = (handle.value(2, "watcher id").integer(), handle.value(3, "target id").integer());
    let state = handle.value(4, "state").optional().map(|state| state.choice(&OVERRIDES));
    handle.change(|host| on_space!(host.world, |space| space.set_override(watcher, target, state)))
}

extern "C-unwind" fn remove(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "remove", Receiver::Space);
    let id = handle.value(2, "id").integer();
    handle.change(|host| on_space!(host.world, |space| Ok(Reply::Flag(space.remove(id)))))
}

extern "C-unwind" fn flush(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "flush", Receiver::Space);
    let most = handle.value(2, "n").optional().map_or(usize::MAX, |most| most.count(0));
    handle.change(|host| on_space!(host.world, |space| space.flush(most).map(|()| Reply::Waiting)))
}

extern "C-unwind" fn visible(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "visible", Receiver::Space);
    let id = handle.value(2, "id").integer();
    handle.push_list(handle.out(3), |world, list| on_space!(*world, |space| space.visible(id, list)));
    1
}

extern "C-unwind" fn watchers(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "watchers", Receiver::Space);
    let id = handle.value(2, "id").integer();
    handle.push_list(handle.out(3), |world, list| on_space!(*world, |space| space.watchers(id, list)));
    1
}

extern "C-unwind" fn sees(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "sees", Receiver::Space);
    let (watcher, target) = (handle.value(2, "watcher id").integer(), handle.value(3, "target id").integer());
    stack.push_boolean(handle.core(|host| on_space!(host.world, |space| space.sees(watcher, target))));
    1
}

extern "C-unwind" fn get(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "get", Receiver::Space);
    let id = handle.value(2, "id").integer();
    match handle.core(|host| on_space!(host.world, |space| space.profile(id))) {
        Some(profile) => push_profile(&handle, &profile),
        None => stack.push_nil(),
    }
    1
}
