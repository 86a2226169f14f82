//! A sync's snapshot, and `aoi.internal.snapshot`, with which scenes and worlds make theirs.

use std::ffi::c_int;

use super::call::{Call, NoSpace, on_sync, open_without_space};
use super::plain::{self, FRAME, Fault, Reader};
use crate::binding::caller::Caller;
use crate::binding::handle::{Handle, push_holding};
use crate::binding::host::Host;
use crate::binding::method::Method;
use crate::binding::snapshot::{read, require_string};
use crate::binding::stack::Stack;
use crate::binding::value::Value as Argument;
use crate::snapshot::Result;
use crate::sync::{self, MAX_SEALED_DEPTH, Value};

pub const SEALING: &[Method] = &[Method::plain("seal", seal), Method::plain("open", unseal)];

pub extern "C-unwind" fn snapshot(stack: Stack) -> c_int {
    let key = Call::open(stack, "snapshot").key;
    stack.set_top(1);
    push_holding::<Host, _>(stack, |stack, held| {
        let call = Call { handle: Handle::even_if_closed(stack, "snapshot"), key };
        stack.push_bytes(held.insert(call.read(|host| on_sync!(call, host, |sync| Ok(sync.snapshot())))));
    });
    1
}

/// `(snapshot)`: returns the options of the sync that was saved.
pub extern "C-unwind" fn saved_options(stack: Stack) -> c_int {
    let caller = Caller::new(stack, "sync.restore");
    require_string(Argument::new(caller, 1, "snapshot"));
    open_without_space(stack, 1);
    push_read(caller, |stack| read(stack, 2, sync::saved_options))
}

/// `(sync, snapshot)`: fills a new sync. If it fails, the sync must be closed.
pub extern "C-unwind" fn restore(stack: Stack) -> c_int {
    let call = Call::open(stack, "sync.restore");
    let outcome = call.change(|host| {
        // A copy, since nothing that may reach Lua can borrow a string.
        let snapshot = stack.read_string(2, <[u8]>::to_vec).unwrap_or_default();
        on_sync!(call, host, |sync| Ok(sync.restore(&snapshot)))
    });
    outcome.map_or_else(|flaw| call.handle.caller.refuse(format_args!("{flaw}")), |()| 0)
}

/// `(kind, value)`: returns a snapshot. Metatables are ignored.
extern "C-unwind" fn seal(stack: Stack) -> c_int {
    let caller = Caller::new(stack, "snapshot");
    require_string(Argument::new(caller, 1, "kind"));
    open_without_space(stack, 2);
    let mut outcome = Ok(());
    push_holding::<NoSpace, _>(stack, |stack, held| {
        stack.reserve(FRAME);
        stack.push_copy(3);
        let value = Reader { stack, room: usize::MAX, ignores_metatables: true }.value(MAX_SEALED_DEPTH);
        let kind = stack.read_string(2, <[u8]>::to_vec).unwrap_or_default();
        outcome = value.map(|value| *held = Some(sync::seal(&kind, &value)));
        drop(kind);
        // After a fault, the value at fault stays on top.
        held.iter().for_each(|snapshot| stack.push_bytes(snapshot));
    });
    match outcome {
        Ok(()) => 1,
        Err(Fault::TooDeep) => caller.refuse(format_args!("value must be plain data, at most {MAX_SEALED_DEPTH} deep")),
        Err(fault) => fault.refuse(Argument::new(caller, 3, "value"), "value"),
    }
}

/// `(kind, snapshot)`: returns the value that was sealed.
extern "C-unwind" fn unseal(stack: Stack) -> c_int {
    let caller = Caller::new(stack, "restore");
    require_string(Argument::new(caller, 1, "kind"));
    require_string(Argument::new(caller, 2, "snapshot"));
    open_without_space(stack, 2);
    push_read(caller, |stack| {
        let kind = stack.read_string(2, <[u8]>::to_vec).unwrap_or_default();
        read(stack, 3, |snapshot| sync::unseal(&kind, snapshot))
    })
}

/// Returns to Lua a copy of what `read` gives, or raises its flaw.
fn push_read(caller: Caller, read: fn(Stack) -> Result<Value>) -> c_int {
    let mut outcome = Ok(());
    push_holding::<NoSpace, _>(caller.stack, |stack, held| {
        stack.reserve(FRAME);
        outcome = read(stack).map(|value| *held = Some(value));
        held.as_ref().map_or_else(|| stack.push_nil(), |value| plain::push(stack, value));
    });
    outcome.map_or_else(|flaw| caller.refuse(format_args!("{flaw}")), |()| 1)
}
