//! `aoi.sync.decode`.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::call::{NoSpace, open_without_space};
use super::messages::Tables;
use crate::binding::caller::Caller;
use crate::binding::handle::push_holding;
use crate::binding::stack::{Stack, Type};
use crate::binding::value::Value;
use crate::sync::Message;
use crate::sync::protobuf::{Damage, Packet};

const PACKET: c_int = 2;

/// `(packet)`: returns its list.
pub extern "C-unwind" fn decode(stack: Stack) -> c_int {
    let caller = Caller::new(stack, "sync.decode");
    if stack.type_of(1) != Type::String {
        Value::new(caller, 1, "packet").must_be("a string");
    }
    open_without_space(stack, 1);
    let mut outcome = Ok(());
    push_holding::<NoSpace, _>(stack, |stack, held| outcome = push_list(stack, held));
    match outcome {
        Ok(()) => 1,
        Err(Some(damage)) => caller.refuse(format_args!("{damage}")),
        Err(None) => caller.refuse(format_args!("internal error")),
    }
}

fn push_list(stack: Stack, held: &mut Option<(Packet, Message)>) -> Result<(), Option<Damage>> {
    let tables = Tables::new(stack);
    let packet = stack.read_string(PACKET, |bytes| without_panic(|| Packet::open(bytes))).ok_or(None)??;
    let (packet, message) = held.insert((packet, Message::Reset));
    tables.push_list(packet.message_count(), packet.header());
    for at in 0..packet.message_count() {
        *message = without_panic(|| packet.message(at))?;
        tables.push(message);
        stack.raw_set(-2, at as i64 + 1);
    }
    Ok(())
}

/// The error is `None` for a panic.
fn without_panic<T>(read: impl FnOnce() -> Result<T, Damage>) -> Result<T, Option<Damage>> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| None)?.map_err(Some)
}
