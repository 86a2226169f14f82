//! The errors that observers raise.

use std::ffi::c_int;
use std::mem::replace;

use crate::binding::handle::Handle;
use crate::binding::host::Attached;
use crate::binding::stack::{Stack, Type};

/// The message handler, which has the attached table for an upvalue. It leaves the error as it is.
pub extern "C-unwind" fn keep_traceback(stack: Stack) -> c_int {
    stack.set_top(1);
    stack.push_traceback();
    stack.raw_set(Stack::upvalue(1), Attached::FreshTraceback as i64);
    1
}

/// Pops the error on top if it was an observer's, and returns whether it was. It allocates nothing.
#[cold]
pub fn recover(handle: &Handle, attached: c_int) -> bool {
    let stack = handle.stack();
    let error = stack.top();
    // The handler does not run for a memory error, whose message then serves as its traceback.
    stack.raw_get(attached, Attached::FreshTraceback as i64);
    let traceback = if stack.is_true(-1) { error + 1 } else { error };
    let was_observers = note_error(handle, attached, error, traceback);
    stack.push_boolean(false);
    stack.raw_set(attached, Attached::FreshTraceback as i64);
    stack.set_top(error - c_int::from(was_observers));
    was_observers
}

/// Takes note of the error and traceback at two indexes, and returns whether delivery can go on.
fn note_error(handle: &Handle, attached: c_int, error: c_int, traceback: c_int) -> bool {
    let stack = handle.stack();
    let store = |key: Attached, index| {
        stack.push_copy(index);
        stack.raw_set(attached, key as i64);
    };
    let copy = |to: Attached, from: Attached| {
        stack.raw_get(attached, from as i64);
        stack.raw_set(attached, to as i64);
    };
    let (was_in_observer, was_reporting) = handle.with(|host| {
        let was_reporting = host.queue().is_some_and(|queue| queue.is_reporting_failure());
        (std::mem::take(&mut host.delivery.is_in_observer), was_reporting)
    });
    if !was_in_observer {
        return false;
    }
    if !was_reporting {
        store(Attached::Error, error);
        store(Attached::Traceback, traceback);
    }
    let is_first_unheard = handle.with(|host| {
        let is_heard = !was_reporting && host.queue().is_some_and(|queue| queue.report_failure());
        !is_heard && !replace(&mut host.delivery.has_unheard_error, true)
    });
    if is_first_unheard {
        copy(Attached::Unheard, Attached::Error);
        copy(Attached::UnheardTraceback, Attached::Traceback);
        stack.push_boolean(false);
        store(Attached::SecondError, if was_reporting { error } else { -1 });
        stack.pop(1);
    }
    true
}

/// Raises the first error that no error observer dealt with, at the caller so many levels up.
/// If the call was refused as well, the index `refusal` holds that message, and nil otherwise.
#[cold]
pub fn raise_unheard(handle: &Handle, attached: c_int, refusal: c_int, level: c_int) -> ! {
    let stack = handle.stack();
    handle.with(|host| host.delivery.has_unheard_error = false);
    let error = stack.top() + 1;
    for key in [Attached::Unheard, Attached::UnheardTraceback, Attached::SecondError] {
        stack.raw_get(attached, key as i64);
        stack.push_boolean(false);
        stack.raw_set(attached, key as i64);
    }
    if stack.type_of(error) != Type::String {
        stack.set_top(error);
        stack.raise();
    }
    let opening = if stack.is_nil(refusal) {
        stack.push_position(level);
        "aoi: an observer failed, but the change took effect: "
    } else {
        stack.push_copy(refusal);
        "\nAn observer failed too: "
    };
    let headings = [opening, "\n", "\nAn error observer failed too: "];
    for (index, heading) in (error..).zip(headings) {
        if stack.type_of(index) == Type::String {
            stack.push_str(heading);
            stack.push_copy(index);
            stack.concat(3);
        }
    }
    stack.raise()
}
