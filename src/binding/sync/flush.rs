//! Hands the lists of a tick to Lua.

use std::ffi::c_int;

use super::call::{Call, ENCODER, on_sync};
use super::messages::{self, SHAPES, Tables};
use crate::binding::handle::Handle;
use crate::binding::host::Host;
use crate::binding::stack::{Stack, Type};
use crate::binding::value::Shown;
use crate::sync::{Flush, List, Message, Outbox, Output};

/// The stack of [`make_lists`], above the space.
const NEW_LIST_INDEX: c_int = 2;
const ENCODER_INDEX: c_int = 3;

/// A longer list is not made by `new_list`, since Lua may never shrink a stack that has grown.
const MAX_CONSTRUCTED_LENGTH: usize = 512;

/// What Rust holds while Lua may raise an error.
#[derive(Default)]
struct Held {
    flush: Option<Flush>,
    packet: Vec<u8>,
}

/// `(sync, new_list)`: returns the list or packet of each watcher that has one.
///
/// `new_list(seq, ...)` is a table constructor, which fills an array far quicker than the C API can.
pub extern "C-unwind" fn make_lists(stack: Stack) -> c_int {
    stack.set_top(2);
    if stack.type_of(1) == Type::Table {
        stack.raw_get(1, ENCODER);
    }
    let call = Call::open(stack, "flush");
    call.handle.core(|host| host.unlocked().map(|_| ()));

    let mut held = Held::default();
    let is_sent = stack.protect::<Host>(|stack| {
        let call = Call { handle: Handle::even_if_closed(stack, "flush"), key: call.key };
        let flush = held.flush.insert(call.read(|host| on_sync!(call, host, |sync| sync.begin_flush())));
        if !call.read(|host| on_sync!(call, host, |sync| sync.serve(flush))) {
            serve_with_encoder(&call, flush);
        }
        let outbox = flush.outbox();
        match outbox.output() {
            Output::Messages(messages) => push_lists(stack, outbox, messages),
            Output::Packets(packets) => push_by_watcher(stack, outbox, |list| {
                stack.push_bytes(packets.packet(list, outbox.keys_of(list), &mut held.packet));
            }),
        }
    });
    // The closure takes all that is held, so none is left here if this call raises an error.
    call.handle.with(move |host| {
        if let Some(mut flush) = { held }.flush {
            host.is_encoding = false;
            // A finalizer may have closed the sync or the space.
            let _ = on_sync!(call, host, |sync| {
                sync.end_flush(&mut flush, is_sent);
                Ok(())
            });
        }
    });
    if is_sent { 1 } else { stack.raise() }
}

/// Completes the lists, calling the game's encoder for each message. Nothing may change until that is done.
fn serve_with_encoder(call: &Call, flush: &mut Flush) {
    let stack = call.handle.stack();
    call.handle.with(|host| host.is_encoding = true);
    let (top, tables) = (stack.top(), Tables::lending(stack));
    // The encoder may not keep a table, so one of each shape serves all messages.
    let first_shape = stack.top() + 1;
    stack.set_top(stack.top() + SHAPES as c_int);
    let mut is_made = [false; SHAPES];
    loop {
        while let Some((message, encoded)) = flush.outbox().unencoded() {
            stack.push_copy(ENCODER_INDEX);
            match messages::shape_of(message) {
                Some(shape) if is_made[shape] => {
                    stack.push_copy(first_shape + shape as c_int);
                    tables.fill(message);
                }
                Some(shape) => {
                    tables.push(message);
                    stack.push_copy(-1);
                    stack.replace(first_shape + shape as c_int);
                    is_made[shape] = true;
                }
                None => tables.push(message),
            }
            stack.call(1, 1);
            if stack.read_string(-1, |bytes| encoded.push(bytes)).is_none() {
                call.handle
                    .caller
                    .refuse(format_args!("encode must return a string, got {}", Shown(stack, stack.top())));
            }
            stack.pop(1);
        }
        if call.read(|host| on_sync!(call, host, |sync| sync.serve(flush))) {
            break;
        }
    }
    call.handle.with(|host| host.is_encoding = false);
    stack.set_top(top);
}

fn push_lists(stack: Stack, outbox: &Outbox, all: &[Message]) {
    let tables = Tables::new(stack);
    stack.push_table(all.len(), 0);
    let messages = stack.top();
    for (message, key) in all.iter().zip(1..) {
        tables.push(message);
        stack.raw_set(messages, key);
    }
    push_by_watcher(stack, outbox, |list| {
        let keys = outbox.keys_of(list);
        if keys.len() > MAX_CONSTRUCTED_LENGTH {
            tables.push_list(keys.len(), list.header);
            return stack.gather(messages, keys);
        }
        stack.reserve(keys.len() as c_int + 2);
        stack.push_copy(NEW_LIST_INDEX);
        stack.push_integer(list.header.seq);
        stack.push_elements(messages, keys);
        stack.call(keys.len() as c_int + 1, 1);
        tables.set_tick(list.header);
    });
}

fn push_by_watcher(stack: Stack, outbox: &Outbox, mut push: impl FnMut(&List)) {
    // The table is made at its full size. Ids that count up from 1 go in its array part.
    let lists = outbox.lists();
    let is_low = |id| (1..=2 * lists.len() as i64).contains(&id);
    let (low, array) = lists
        .iter()
        .filter(|list| is_low(list.watcher))
        .fold((0, 0), |(count, most), list| (count + 1, list.watcher.max(most)));
    stack.push_table(array as usize, (lists.len() - low).min(1 << 26) as c_int);
    for list in lists {
        push(list);
        stack.raw_set(-2, list.watcher);
    }
}
