//! The delivery loop for PUC Lua, in Rust. From 5.3 on, continuations carry it across a yield.

use std::ffi::c_int;

use super::calls::{OBSERVER_FRAME, become_deliverer, deliverer_lives, push_call};
use super::errors::{keep_traceback, raise_unheard, recover};
use super::reply::Reply;
use crate::binding::handle::Handle;
use crate::binding::host::{Attached, Deliverer};
use crate::binding::stack::{Native, Stack};
use crate::error::Result;

/// The stack of a delivering method, above the world.
const ATTACHED: c_int = 2;
const HANDLER: c_int = 3;
const REFUSAL: c_int = 4;

/// The replies, by the number that stands for each across a yield. Any other means the [`REFUSAL`].
const REPLIES: [Reply; 4] = [Reply::Nothing, Reply::Flag(false), Reply::Flag(true), Reply::Waiting];

/// Stores the closures that delivery needs in the attached table on top. May collect.
pub fn prepare(stack: Stack) {
    for (key, function) in [(Attached::Driver, drain as _), (Attached::Handler, keep_traceback as _)] {
        stack.push_copy(-1);
        stack.push_native(function, 1);
        stack.raw_set(-2, key as i64);
    }
}

/// Only LuaJIT has a part of its loop in Lua.
pub fn load(_: Stack) {}

/// Pushes a method that delivers. May collect.
pub fn push_method(stack: Stack, function: Native) {
    stack.push_native(function, 0);
}

/// Only LuaJIT lends events out.
pub fn recall_lease(_: &Handle) {}

pub fn deliver(handle: &Handle, outcome: Result<Reply>) -> c_int {
    let stack = handle.stack();
    stack.set_top(1);
    handle.push_attachment();
    stack.raw_get(ATTACHED, Attached::Handler as i64);
    if let Err(error) = outcome {
        handle.caller.push_refusal(format_args!("{error}"));
    }
    let ending = REPLIES.iter().take_while(|&&reply| Ok(reply) != outcome).count() as isize;
    match handle.with(|host| host.delivery.deliverer) {
        Deliverer::Direct => return reply(handle, ending),
        Deliverer::Coroutine if deliverer_lives(stack, ATTACHED) => return reply(handle, ending),
        _ => {}
    }
    let deliverer = if stack.can_yield() { Deliverer::Coroutine } else { Deliverer::Direct };
    if deliverer == Deliverer::Coroutine {
        become_deliverer(stack, ATTACHED);
    }
    // From here until `conclude`, nothing outside the protected call may raise.
    handle.with(|host| host.delivery.deliverer = deliverer);
    conclude(handle, protected_drain(handle, ending), ending)
}

#[inline]
fn protected_drain(handle: &Handle, ending: isize) -> c_int {
    let stack = handle.stack();
    handle.with(|host| host.delivery.is_in_observer = false);
    stack.raw_get(ATTACHED, Attached::Driver as i64);
    stack.push_copy(1);
    stack.try_yielding(1, HANDLER, ending, resume_delivery)
}

extern "C-unwind" fn resume_delivery(stack: Stack, status: c_int, ending: isize) -> c_int {
    conclude(&Handle::even_if_closed(stack, "delivery"), status, ending)
}

/// Drains again after each observer's error, then gives up being the deliverer.
#[inline]
fn conclude(handle: &Handle, mut status: c_int, ending: isize) -> c_int {
    let stack = handle.stack();
    while Stack::is_error(status) && recover(handle, ATTACHED) {
        status = protected_drain(handle, ending);
    }
    let has_unheard_error = handle.with(|host| {
        host.delivery.deliverer = Deliverer::Nobody;
        host.delivery.has_unheard_error
    });
    if Stack::is_error(status) {
        // Delivery itself ran out of memory or stack. The events stay queued for the next change.
        stack.raise();
    } else if has_unheard_error {
        stack.set_top(REFUSAL);
        raise_unheard(handle, ATTACHED, REFUSAL, 1);
    }
    reply(handle, ending)
}

#[inline]
fn reply(handle: &Handle, ending: isize) -> c_int {
    let Some(reply) = REPLIES.get(ending as usize) else {
        handle.stack().set_top(REFUSAL);
        handle.stack().raise()
    };
    reply.push(handle)
}

/// Calls observers until the queue is empty. Without a world it does nothing.
extern "C-unwind" fn drain(stack: Stack) -> c_int {
    if stack.top() == 0 {
        return 0;
    }
    // Lua allocates a frame at the first call to each depth. If that fails, it must not cost an event.
    stack.reserve(OBSERVER_FRAME);
    stack.raw_get(Stack::upvalue(1), Attached::Driver as i64);
    stack.call(0, 0);
    resume_drain(stack, 0, 0)
}

extern "C-unwind" fn resume_drain(stack: Stack, _: c_int, _: isize) -> c_int {
    const OBSERVER: c_int = 2;
    let (handle, attached) = (Handle::even_if_closed(stack, "delivery"), Stack::upvalue(1));
    loop {
        let next = handle.with(|host| {
            let queue = host.queue()?;
            let (call, is_sole) = (queue.next_call()?, queue.sole_run().is_some());
            host.delivery.is_in_observer = is_sole;
            Some((call, is_sole))
        });
        let Some((call, is_sole)) = next else { return 0 };
        if is_sole {
            stack.set_top(OBSERVER - 1);
            stack.raw_get(attached, Attached::OBSERVERS + call.observer);
            while let Some([watcher, target]) = handle.with(|host| host.queue()?.take_pair()) {
                stack.push_copy(OBSERVER);
                stack.push_integer(watcher);
                stack.push_integer(target);
                stack.call_yielding(2, resume_drain);
            }
        } else if let Some(arguments) = push_call(&handle, attached, call) {
            stack.call_yielding(arguments, resume_drain);
        }
    }
}
