//! Who delivers, and what an observer is called with.

use std::ffi::c_int;

use crate::binding::handle::Handle;
use crate::binding::host::Attached;
use crate::binding::lists::fill_array;
use crate::binding::stack::{Stack, Table};
use crate::events::{BATCH_HEADER, Call, Kind};

/// The stack that the largest Lua function needs. With it in hand, starting an observer cannot run out of memory.
pub const OBSERVER_FRAME: c_int = 280;

/// Whether the coroutine that last became the deliverer has been neither closed nor collected.
pub fn deliverer_lives(stack: Stack, attached: c_int) -> bool {
    stack.raw_get(attached, Attached::Deliverer as i64);
    stack.raw_get(-1, 1);
    let lives = stack.is_live_coroutine(-1);
    stack.pop(2);
    lives
}

#[inline]
pub fn become_deliverer(stack: Stack, attached: c_int) {
    stack.raw_get(attached, Attached::Deliverer as i64);
    stack.push_coroutine();
    stack.raw_set(-2, 1);
    stack.pop(1);
}

/// Pushes the observer of a call and its arguments, and returns their number. The call then counts as made.
///
/// Returns `None` if there is nothing to call after all, and the queue must be asked again. May collect.
pub fn push_call(handle: &Handle, attached: c_int, call: Call) -> Option<c_int> {
    let stack = handle.stack();
    let word = |at| handle.with(|host| host.queue().map_or(0, |queue| queue.word(at)));
    let table = stack.table_at(attached);
    if call.kind == Kind::Batch && make_batch_array(stack, table, attached) {
        return None;
    }
    table.push_element(Attached::OBSERVERS + call.observer);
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
                table.push_element(key as i64);
                let read = |at: usize, ids: &mut [i64]| {
                    handle.with(|host| host.queue().map(|queue| queue.copy_words(first + at, ids)));
                };
                fill_array(stack, length, read, |first, ids| stack.set_integers(-1, first, ids));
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
#[inline]
fn make_batch_array(stack: Stack, table: Table, attached: c_int) -> bool {
    table.push_element(Attached::Moved as i64);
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
