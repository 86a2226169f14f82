//! `export` and `adopt` with a record that is packed in one string, as regions hand a client over.

use std::ffi::c_int;

use super::call::{Call, on_sync};
use super::methods::{change_with_value, push_value};
use super::plain::RECORD_DEPTH;
use crate::binding::stack::Stack;

/// `(sync, watcher)`: returns the string, or nil if the watcher is not connected.
pub extern "C-unwind" fn export_packed(stack: Stack) -> c_int {
    let call = Call::open(stack, "export");
    let id = call.id(2, "watcher");
    stack.set_top(1);
    push_value(&call, |_, host| {
        let host = host.unlocked()?;
        on_sync!(call, host, |sync| Ok(sync.export_packed(id)))
    })
}

/// `(sync, { packed, paused?, starts_over?, missed? })`
pub extern "C-unwind" fn adopt_packed(stack: Stack) -> c_int {
    let call = Call::open(stack, "adopt");
    let parcel = call.value(2, "record");
    change_with_value(&call, parcel, RECORD_DEPTH, |host, parcel| {
        on_sync!(call, host, |sync| sync.adopt_packed(&parcel))
    })
}
