//! Attaching and detaching observers. Lua holds the functions, so a space that only they refer to is collected.

use std::ffi::c_int;

use super::delivery;
use super::handle::{Handle, Receiver};
use super::host::{Attached, on_space};
use super::method::Method;
use super::options::Options;
use super::stack::Stack;
use crate::events::{Kind, Serial};

pub const METHODS: &[Method] = &[Method::plain("on", on), Method::plain("off", off)];

/// The events of a space and of a collider, by their shorthand options. An event's name is what follows `on_`.
pub const SPACE_EVENTS: [(&str, Kind); 6] = [
    ("on_enter", Kind::Enter),
    ("on_leave", Kind::Leave),
    ("on_move", Kind::Move),
    ("on_batch", Kind::Batch),
    ("on_watched", Kind::Watched),
    ("on_error", Kind::Error),
];
pub const COLLIDER_EVENTS: [(&str, Kind); 3] =
    [("on_collide", Kind::Enter), ("on_separate", Kind::Leave), ("on_error", Kind::Error)];

/// Attaches the observers that a constructor's options name. May collect.
pub fn attach_shorthands<const N: usize>(handle: &Handle, options: &Options<N>, events: &[(&'static str, Kind)]) {
    for &(option, kind) in events {
        if let Some(observer) = options.get(option) {
            attach(handle, kind, observer.callable());
        }
    }
}

/// Lets go of every observer of a world that is being closed.
pub fn detach_all(handle: &Handle) {
    delivery::recall_lease(handle);
    for (_, kind) in SPACE_EVENTS {
        while let Some(observer) = observer_at(handle, kind, 0) {
            detach(handle, kind, observer);
        }
    }
}

extern "C-unwind" fn on(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "on", Receiver::Either);
    let (kind, observer) = (event_kind(&handle), handle.value(3, "observer").callable());
    attach(&handle, kind, observer);
    stack.push_copy(observer);
    1
}

extern "C-unwind" fn off(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "off", Receiver::Either);
    let (kind, observer) = (event_kind(&handle), handle.value(3, "observer").callable());
    let found = find(&handle, kind, observer);
    delivery::recall_lease(&handle);
    found.into_iter().for_each(|observer| detach(&handle, kind, observer));
    stack.push_boolean(found.is_some());
    1
}

fn event_kind(handle: &Handle) -> Kind {
    let (name, unprefixed) = (handle.value(2, "name"), |(option, kind): (&'static str, Kind)| (&option[3..], kind));
    if handle.is_collider {
        name.choice(&COLLIDER_EVENTS.map(unprefixed))
    } else {
        name.choice(&SPACE_EVENTS.map(unprefixed))
    }
}

fn attach(handle: &Handle, kind: Kind, observer: c_int) {
    let stack = handle.stack();
    if kind == Kind::Move && !handle.core(|host| on_space!(host.world, |space| space.config().moves)) {
        handle.caller.refuse(format_args!("this space raises no move events; create it with moves = true"));
    }
    if find(handle, kind, observer).is_some() {
        return;
    }
    delivery::recall_lease(handle);
    let serial = handle.core(|host| host.queue().map(|queue| queue.next_serial()));
    handle.push_attachment();
    stack.push_copy(observer);
    stack.raw_set(-2, Attached::OBSERVERS + serial);
    stack.pop(1);
    handle.core(|host| host.queue().map(|queue| queue.attach(kind)));
}

fn detach(handle: &Handle, kind: Kind, observer: Serial) {
    let stack = handle.stack();
    handle.core(|host| host.queue().map(|queue| queue.detach(kind, observer)));
    handle.push_attachment();
    stack.push_nil();
    stack.raw_set(-2, Attached::OBSERVERS + observer);
    stack.pop(1);
}

fn observer_at(handle: &Handle, kind: Kind, at: usize) -> Option<Serial> {
    handle.with(|host| host.queue()?.observers(kind).get(at).copied())
}

/// The serial under which the function at an index is attached.
fn find(handle: &Handle, kind: Kind, observer: c_int) -> Option<Serial> {
    let stack = handle.stack();
    (0..).map_while(|at| observer_at(handle, kind, at)).find(|serial| {
        handle.push_attachment();
        stack.raw_get(-1, Attached::OBSERVERS + serial);
        let is_same = stack.are_same(-1, observer);
        stack.pop(2);
        is_same
    })
}
