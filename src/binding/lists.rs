//! Hands lists to Lua. Filling a table may raise, so Rust holds nothing meanwhile.

use std::ffi::c_int;

use super::handle::Handle;
use super::host::World;
use super::stack::Stack;
use super::value::Value;
use crate::{Id, memory};

/// The index of the table to fill, if the argument at `index` is one.
pub fn out(handle: &Handle, index: c_int) -> Option<c_int> {
    handle.value(index, "out").optional().map(Value::table)
}

/// Pushes the integers that `make` appends to its vector: as a new table, or into `out`. May collect.
pub fn push_list(handle: &Handle, out: Option<c_int>, make: impl Fn(&mut World, &mut Vec<Id>) -> Option<()>) {
    push_words(handle, out, |first, ids| handle.stack().set_integers(-1, first, ids), make);
}

/// [`push_list`] for numbers, which `make` appends as their bits.
pub fn push_numbers(handle: &Handle, make: impl Fn(&mut World, &mut Vec<i64>) -> Option<()>) {
    let store = |first: i64, words: &[i64]| {
        for (key, &bits) in (first..).zip(words) {
            handle.stack().push_number(f64::from_bits(bits as u64));
            handle.stack().raw_set(-2, key);
        }
    };
    push_words(handle, None, store, make);
}

/// [`push_list`] for words that `store` puts into the table on top, from a key on.
fn push_words(
    handle: &Handle,
    out: Option<c_int>,
    store: impl Fn(i64, &[i64]),
    make: impl Fn(&mut World, &mut Vec<i64>) -> Option<()>,
) {
    let stack = handle.stack();
    let make = || {
        handle.core(|host| {
            host.list.clear();
            host.lists_made = host.lists_made.wrapping_add(1);
            make(&mut host.world, &mut host.list).map(|()| (host.list.len(), host.lists_made))
        })
    };
    let (mut length, made) = make();
    match out {
        Some(out) => stack.push_copy(out),
        None => stack.push_table(length, 0),
    }
    // Making the table may have run a finalizer that made a list of its own, or closed the world.
    if handle.with(|host| (host.list.len(), host.lists_made)) != (length, made) {
        length = make().0;
    }
    let read =
        |at: usize, words: &mut [i64]| handle.with(|host| words.copy_from_slice(&host.list[at..][..words.len()]));
    fill_array(stack, length, read, store);
    handle.with(|host| memory::recycle(&mut host.list));
}

/// Makes the table on top hold just `length` words. May raise, so `read` copies them out a few at a time.
#[inline]
pub fn fill_array(stack: Stack, length: usize, read: impl Fn(usize, &mut [i64]), store: impl Fn(i64, &[i64])) {
    for first in (0..length).step_by(32) {
        let words = &mut [0; 32][..(length - first).min(32)];
        read(first, words);
        store(first as i64 + 1, words);
    }
    stack.cut_array(length);
}
