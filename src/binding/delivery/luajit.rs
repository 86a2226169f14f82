//! The native half of the delivery loop for LuaJIT, which cannot yield across a native function.
//!
//! The loop itself is `luajit.lua`. A native call for each event would end its compiled trace, so
//! enters and leaves are *lent* to it in bulk, through a table in which it notes how far it has got.

use std::ffi::{CStr, c_int};

use super::calls::{OBSERVER_FRAME, become_deliverer, deliverer_lives, push_call};
use super::errors::{keep_traceback, raise_unheard, recover};
use super::reply::Reply;
use crate::binding::handle::Handle;
use crate::binding::host::Attached;
use crate::binding::stack::{Native, Stack};
use crate::error::Result;

/// The registry's name for the Lua function that puts the loop around a method.
const WRAP: &CStr = c"aoi.wrap";

/// The keys of the lease: the last key that may be read, the last that was, and then pairs of ids.
const LAST: i64 = 1;
const TAKEN: i64 = 2;
const HEADER: i64 = 2;
const MOST_LENT: usize = 256;

/// The stack of the functions here, above the world.
const ATTACHED: c_int = 2;
const LEASE: c_int = 4;

/// Loads the loop. May collect.
pub fn load(stack: Stack) {
    stack.load(include_str!("../../../lua/native/luajit.lua"), c"@aoi/luajit.lua");
    for function in [next_call, recover_from, raise_unheard_error, count_waiting] {
        stack.push_native(function, 0);
    }
    stack.call(4, 1);
    stack.register(WRAP);
}

/// Pushes a method that delivers. Its upvalue tells a refusal that the caller is one level further up. May collect.
pub fn push_method(stack: Stack, function: Native) {
    stack.push_registered(WRAP);
    stack.push_boolean(true);
    stack.push_native(function, 1);
    stack.call(1, 1);
}

/// Stores the lease and the message handler in the attached table on top. May collect.
pub fn prepare(stack: Stack) {
    stack.push_array(HEADER as usize, |_| stack.push_integer(HEADER));
    stack.raw_set(-2, Attached::Driver as i64);
    stack.push_copy(-1);
    stack.push_native(handle_error, 1);
    stack.raw_set(-2, Attached::Handler as i64);
}

/// Brings the queue up to date with what Lua has taken of the lease, and takes back the rest.
pub fn recall_lease(handle: &Handle) {
    let stack = handle.stack();
    let lent = handle.with(|host| std::mem::take(&mut host.delivery.lent));
    if lent > 0 {
        handle.push_attached(Attached::Driver);
        stack.raw_get(-1, TAKEN);
        let pairs = (stack.integer(-1).unwrap_or(HEADER) - HEADER).clamp(0, lent as i64) as usize / 2;
        stack.raw_set(-2, LAST);
        stack.pop(1);
        handle.with(|host| host.queue().map(|queue| queue.skip_sole(2 * pairs)));
    }
}

/// Gives up being the deliverer. This is done natively, since a hook may raise an error at any instruction of Lua.
fn resign(stack: Stack, attached: c_int) {
    stack.raw_get(attached, Attached::Deliverer as i64);
    stack.push_boolean(false);
    stack.raw_set(-2, 1);
    stack.pop(1);
}

/// Returns the reply and the refusal to the wrapper. If nobody is delivering, it also returns the weak table of the
/// deliverer, the message handler, and whether the reply must be counted again afterwards.
pub fn deliver(handle: &Handle, outcome: Result<Reply>) -> c_int {
    let stack = handle.stack();
    stack.set_top(1);
    handle.push_attachment();
    match outcome {
        Ok(reply) => _ = reply.push(handle),
        Err(error) => {
            stack.push_nil();
            handle.caller.push_refusal(format_args!("{error}"));
        }
    }
    stack.set_top(ATTACHED + 2);
    if deliverer_lives(stack, ATTACHED) {
        return 2;
    }
    handle.with(|host| host.delivery.is_in_observer = false);
    stack.raw_get(ATTACHED, Attached::Deliverer as i64);
    stack.raw_get(ATTACHED, Attached::Handler as i64);
    stack.push_boolean(outcome == Ok(Reply::Waiting));
    5
}

/// `(world, play)`: returns a function and its arguments; or at the end false, and whether an error is unheard.
extern "C-unwind" fn next_call(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "delivery");
    handle.with(|host| host.delivery.is_in_observer = false);
    recall_lease(&handle);
    stack.reserve(OBSERVER_FRAME);
    stack.push_copy(2);
    handle.push_attachment();
    stack.replace(ATTACHED);
    become_deliverer(stack, ATTACHED);
    loop {
        let next =
            handle.with(|host| host.queue().and_then(|queue| Some((queue.next_call()?, queue.sole_run().is_some()))));
        match next {
            None => {
                resign(stack, ATTACHED);
                stack.push_boolean(false);
                stack.push_boolean(handle.with(|host| host.delivery.has_unheard_error));
                return 2;
            }
            Some((_, true)) => return 1 + lend(&handle),
            Some((call, false)) => {
                if let Some(arguments) = push_call(&handle, ATTACHED, call) {
                    return 1 + arguments;
                }
            }
        }
    }
}

/// Pushes the arguments of `play`: the lease, an observer, the last key that is for it, and the observer after that.
fn lend(handle: &Handle) -> c_int {
    let stack = handle.stack();
    let mut ids = [0; MOST_LENT];
    let (observers, split, count) = handle.core(|host| {
        let queue = host.queue()?;
        let (first, front) = queue.sole_run()?;
        let (second, behind) = queue.sole_run_behind().unwrap_or((first, &[]));
        let count = ids.iter_mut().zip(front.iter().chain(behind)).map(|(to, from)| *to = *from).count();
        Some(([first, second], front.len(), count))
    });
    stack.raw_get(ATTACHED, Attached::Driver as i64);
    stack.set_integers(LEASE, LAST, &[HEADER + count as i64, HEADER]);
    stack.set_integers(LEASE, HEADER + 1, &ids[..count]);
    stack.raw_get(ATTACHED, Attached::OBSERVERS + observers[0]);
    stack.push_integer(HEADER + split as i64);
    stack.raw_get(ATTACHED, Attached::OBSERVERS + observers[1]);
    handle.with(|host| (host.delivery.lent, host.delivery.is_in_observer) = (count, true));
    4
}

/// The message handler. The error ends the protected call, and with it this turn as the deliverer.
extern "C-unwind" fn handle_error(stack: Stack) -> c_int {
    let results = keep_traceback(stack);
    resign(stack, Stack::upvalue(1));
    results
}

/// `(world, error)`: returns whether the error was an observer's.
extern "C-unwind" fn recover_from(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "delivery");
    stack.set_top(2);
    recall_lease(&handle);
    handle.push_attachment();
    stack.push_copy(2);
    stack.push_boolean(recover(&handle, 3));
    1
}

/// `(world, refusal)`: raises the unheard error at the caller of the wrapper.
extern "C-unwind" fn raise_unheard_error(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "delivery");
    stack.set_top(2);
    handle.push_attachment();
    raise_unheard(&handle, 3, 2, 3)
}

/// `(world)`: returns a fresh [`Reply::Waiting`].
extern "C-unwind" fn count_waiting(stack: Stack) -> c_int {
    Reply::Waiting.push(&Handle::even_if_closed(stack, "delivery"))
}
