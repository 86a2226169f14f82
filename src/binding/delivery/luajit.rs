//! The native half of the delivery loop for LuaJIT, which cannot yield across a native function.
//!
//! The loop itself is `luajit.lua`. A native call for each event would end its compiled trace, so
//! enters and leaves are *lent* to it in bulk, through a table in which it notes how far it has got.

use std::ffi::c_int;

use super::{OBSERVER_FRAME, Reply, become_deliverer, deliverer_lives, note_error, push_call, raise_unheard};
use crate::binding::caller::DELIVERING;
use crate::binding::handle::Handle;
use crate::binding::host::Attached;
use crate::binding::stack::Stack;
use crate::error::Result;

#[derive(Default)]
pub struct State {
    has_lease: bool,
}

/// The keys of the lease: the last key that may be read, the last that was, and then pairs of ids.
const LAST: i64 = 1;
const TAKEN: i64 = 2;
const HEADER: i64 = 2;
const MOST_LENT: usize = 256;

/// The stack of the functions here, above the world.
const ATTACHED: c_int = 2;
const LEASE: c_int = 4;

/// Stores the lease in the attached table on top. May collect.
pub fn prepare(stack: Stack) {
    stack.push_array(HEADER as usize, |_| stack.push_integer(HEADER));
    stack.raw_set(-2, Attached::Driver as i64);
}

/// Wraps the methods that deliver, in the table on top. May collect.
pub fn wrap_methods(stack: Stack) {
    stack.load(include_str!("../../../lua/native/luajit.lua"), c"@aoi/luajit.lua");
    stack.push_copy(-2);
    stack.push_array(DELIVERING.len(), |at| stack.push_str(DELIVERING[at]));
    for function in [next_call, traceback, recover, raise_unheard_error, count_waiting] {
        stack.push_native(function, 0);
    }
    stack.call(7, 0);
}

/// Brings the queue up to date with what Lua has taken of the lease, and takes back the rest.
pub fn recall_lease(handle: &Handle) {
    let stack = handle.stack();
    if handle.with(|host| std::mem::take(&mut host.delivery.driver.has_lease)) {
        handle.push_attached(Attached::Driver);
        stack.raw_get(-1, TAKEN);
        let taken = stack.integer(-1).unwrap_or(HEADER) - HEADER;
        stack.raw_set(-2, LAST);
        stack.pop(1);
        handle.with(|host| host.queue().map(|queue| queue.skip_sole(taken as usize)));
    }
}

/// Returns to the wrapper: the reply, the refusal, and the weak table of the deliverer if the place is free.
pub fn deliver(handle: &Handle, outcome: Result<Reply>) -> c_int {
    let stack = handle.stack();
    stack.set_top(1);
    stack.push_attachment(1);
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
    3
}

/// `(world, play)`: returns a function and its arguments; or at the end false, and whether an error is unheard.
extern "C-unwind" fn next_call(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "delivery");
    handle.with(|host| host.delivery.is_in_observer = false);
    recall_lease(&handle);
    stack.reserve(OBSERVER_FRAME);
    stack.push_copy(2);
    stack.push_attachment(1);
    stack.replace(ATTACHED);
    become_deliverer(stack, ATTACHED);
    loop {
        let next =
            handle.with(|host| host.queue().and_then(|queue| Some((queue.next_call()?, queue.sole_run().is_some()))));
        match next {
            None => {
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
    let header = [HEADER + count as i64, HEADER];
    for (key, &value) in (LAST..).zip(header.iter().chain(&ids[..count])) {
        stack.push_integer(value);
        stack.raw_set(LEASE, key);
    }
    stack.raw_get(ATTACHED, Attached::OBSERVERS + observers[0]);
    stack.push_integer(HEADER + split as i64);
    stack.raw_get(ATTACHED, Attached::OBSERVERS + observers[1]);
    handle.with(|host| (host.delivery.driver.has_lease, host.delivery.is_in_observer) = (true, true));
    4
}

/// `()`: returns the traceback of the error being handled.
extern "C-unwind" fn traceback(stack: Stack) -> c_int {
    stack.push_traceback();
    1
}

/// `(world, error, traceback)`: returns whether the error was an observer's.
extern "C-unwind" fn recover(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "delivery");
    stack.set_top(3);
    recall_lease(&handle);
    stack.push_attachment(1);
    stack.push_boolean(note_error(&handle, 4, 2, 3));
    1
}

/// `(world, refusal)`: raises the unheard error at the caller of the wrapper.
extern "C-unwind" fn raise_unheard_error(stack: Stack) -> c_int {
    let handle = Handle::even_if_closed(stack, "delivery");
    stack.set_top(2);
    stack.push_attachment(1);
    raise_unheard(&handle, 3, 2, 3)
}

/// `(world)`: returns what `flush` does.
extern "C-unwind" fn count_waiting(stack: Stack) -> c_int {
    Reply::Waiting.push(&Handle::even_if_closed(stack, "delivery"))
}
