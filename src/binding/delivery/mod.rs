//! Ends a change by calling the observers.
//!
//! One coroutine at a time is the *deliverer*. It drains the queue inside one protected call, and
//! starts another after each observer's error. What differs between Luas is who runs that loop.

#[cfg_attr(feature = "luajit", path = "luajit.rs")]
#[cfg_attr(not(feature = "luajit"), path = "native.rs")]
mod driver;

use std::ffi::c_int;
use std::mem::replace;

pub use driver::{prepare, recall_lease, wrap_methods};

use super::handle::Handle;
use super::host::{Attached, Host, on_either, on_space};
use super::lists::fill_array;
use super::stack::{Stack, Type};
use crate::error::{Error, Result};
use crate::events::{BATCH_HEADER, Call, Kind};

/// The stack that the largest Lua function needs. With it in hand, starting an observer cannot run out of memory.
const OBSERVER_FRAME: c_int = 280;

/// Lua's collector is told of native memory in steps of this much.
const CHARGE_STEP: usize = 8 << 10;

/// The state of delivery that is not in the queue.
#[derive(Default)]
pub struct Delivery {
    driver: driver::State,
    /// Whether an error now would be an observer's, rather than one of delivery itself.
    is_in_observer: bool,
    has_unheard_error: bool,
}

/// What a change returns to Lua.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    Flag(bool),
    /// How many changed entities wait when the call returns, those that observers changed included.
    Waiting,
}

impl Reply {
    /// Returns the number of values pushed.
    #[inline(always)]
    fn push(self, handle: &Handle) -> c_int {
        match self {
            Self::Nothing => return 0,
            Self::Flag(flag) => handle.stack().push_boolean(flag),
            Self::Waiting => {
                let waiting = handle.with(|host| on_space!(host.world, |space| space.waiting_count()));
                handle.stack().push_integer(waiting.unwrap_or(0) as i64);
            }
        }
        1
    }
}

impl From<()> for Reply {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

impl Handle {
    /// Makes a change and delivers its events. The result is that of the calling function.
    #[inline(always)]
    pub fn change<T: Into<Reply>>(&self, make: impl FnOnce(&mut Host) -> Option<Result<T>>) -> c_int {
        Self::finish_change(self.stack(), self.caller.name, self.core(make).map(T::into))
    }

    /// [`Handle::change`] for a move, which mostly raises nothing and takes no memory to speak of.
    #[inline(always)]
    pub fn small_change(&self, make: impl FnOnce(&mut Host) -> Option<Result<()>>) -> c_int {
        match self.core(
            #[inline(always)]
            |host| Some((make(host)?, host.queue()?.is_idle())),
        ) {
            (Ok(()), true) => 0,
            (outcome, _) => Self::finish_change(self.stack(), self.caller.name, outcome.map(Reply::from)),
        }
    }

    #[inline(never)]
    fn finish_change(stack: Stack, name: &'static str, outcome: Result<Reply>) -> c_int {
        let handle = &Self::even_if_closed(stack, name);
        let (is_idle, uncharged) = handle.core(|host| {
            let (is_idle, bytes) = on_either!(host.world, |core| (core.queue().is_idle(), core.measured_bytes()))?;
            // What an abandoned flush left behind is for the next flush to deliver.
            let is_deferred = on_space!(host.world, |space| space.config().deferred) == Some(true);
            let is_idle = is_idle || (is_deferred && name != "flush");
            let is_due = bytes.abs_diff(host.charged_bytes) > CHARGE_STEP;
            Some((is_idle, if is_due { bytes.saturating_sub(replace(&mut host.charged_bytes, bytes)) } else { 0 }))
        });
        // Lua sees only a small userdata, and would otherwise be in no hurry to collect a large space.
        if uncharged > 0 {
            stack.charge_collector(uncharged);
        }
        match outcome {
            // The queue may be what fills the memory, so these deliver before they are raised.
            Ok(_) | Err(Error::OverLimit(_) | Error::Stopped(_)) if !is_idle => driver::deliver(handle, outcome),
            Ok(reply) => reply.push(handle),
            Err(error) => handle.caller.refuse(format_args!("{error}")),
        }
    }
}

/// Whether the coroutine that last became the deliverer has been neither closed nor collected.
fn deliverer_lives(stack: Stack, attached: c_int) -> bool {
    stack.raw_get(attached, Attached::Deliverer as i64);
    stack.raw_get(-1, 1);
    let lives = stack.is_live_coroutine(-1);
    stack.pop(2);
    lives
}

#[inline(always)]
fn become_deliverer(stack: Stack, attached: c_int) {
    stack.raw_get(attached, Attached::Deliverer as i64);
    stack.push_coroutine();
    stack.raw_set(-2, 1);
    stack.pop(1);
}

/// Pushes the observer of a call and its arguments, and returns their number. The call then counts as made.
///
/// Returns `None` if there is nothing to call after all, and the queue must be asked again. May collect.
fn push_call(handle: &Handle, attached: c_int, call: Call) -> Option<c_int> {
    let stack = handle.stack();
    let word = |at| handle.with(|host| host.queue().map_or(0, |queue| queue.word(at)));
    if call.kind == Kind::Batch && make_batch_array(stack, attached) {
        return None;
    }
    stack.raw_get(attached, Attached::OBSERVERS + call.observer);
    let arguments = match call.kind {
        Kind::Leave | Kind::Enter | Kind::Move => {
            let dims = handle.with(|host| host.queue().map_or(2, |queue| queue.event().len())) - 2;
            (0..2).for_each(|at| stack.push_integer(word(at)));
            (0..dims).for_each(|axis| stack.push_number(f64::from_bits(word(2 + axis) as u64)));
            2 + dims as c_int
        }
        Kind::Batch => {
            stack.push_integer(word(0));
            let mut first = BATCH_HEADER;
            for (list, key) in BATCH_ARRAYS.into_iter().enumerate() {
                let length = word(1 + list) as usize;
                stack.raw_get(attached, key as i64);
                let read = |at: usize, ids: &mut [i64]| {
                    handle.with(|host| host.queue().map(|queue| queue.copy_words(first + at, ids)));
                };
                fill_array(stack, length, read, |id| stack.push_integer(id));
                first += length;
            }
            4
        }
        Kind::Watched => {
            stack.push_integer(word(0));
            stack.push_boolean(word(1) != 0);
            2
        }
        Kind::BodyCallback => {
            stack.raw_get(attached, Attached::Extras as i64);
            stack.raw_get(-1, word(0));
            stack.replace(-3);
            stack.pop(1);
            stack.push_integer(word(1));
            1
        }
        Kind::Error => {
            stack.raw_get(attached, Attached::Error as i64);
            stack.raw_get(attached, Attached::Traceback as i64);
            2
        }
    };
    handle.with(|host| host.queue().map(|queue| queue.advance(call)));
    // A body that has been removed has no callback any more.
    if call.kind == Kind::BodyCallback && stack.is_nil(-2) {
        stack.pop(2);
        return None;
    }
    handle.with(|host| host.delivery.is_in_observer = true);
    Some(arguments)
}

const BATCH_ARRAYS: [Attached; 3] = [Attached::Left, Attached::Entered, Attached::Moved];

/// Makes the arrays for the first batch, and returns whether it did. May collect.
#[inline(always)]
fn make_batch_array(stack: Stack, attached: c_int) -> bool {
    stack.raw_get(attached, Attached::Moved as i64);
    let are_missing = !stack.is_true(-1);
    stack.pop(1);
    if are_missing {
        for key in BATCH_ARRAYS {
            stack.push_table(0, 0);
            stack.raw_set(attached, key as i64);
        }
    }
    are_missing
}

/// Takes note of the error and traceback at two indexes, and returns whether delivery can go on.
/// It allocates nothing.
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
fn raise_unheard(handle: &Handle, attached: c_int, refusal: c_int, level: c_int) -> ! {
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
