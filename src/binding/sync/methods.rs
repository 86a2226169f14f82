//! The methods of a sync that run no observer.

use std::ffi::c_int;

use super::call::{Call, ENCODER, KEY, on_sync};
use super::plain::{self, FRAME, Fault, FieldName, RECORD_DEPTH, Reader};
use super::settings::read_budget;
use crate::binding::caller::Excerpt;
use crate::binding::common::XYZ;
use crate::binding::groups::{groups_at, read_groups};
use crate::binding::handle::{Handle, narrow, push_holding};
use crate::binding::host::{Host, on_space};
use crate::binding::method::Method;
use crate::binding::options::Options;
use crate::binding::stack::{Stack, Type};
use crate::binding::value::Value as Argument;
use crate::sync::{MAX_DEPTH, Motion, Result, Spot, SyncApi, Value};

pub const METHODS: &[Method] = &[
    Method::plain("update", update),
    Method::plain("steer", steer),
    Method::plain("emit", emit),
    Method::plain("send", send),
    Method::plain("emit_at", emit_at),
    Method::plain("state", state),
    Method::plain("connect", connect),
    Method::plain("disconnect", disconnect),
    Method::plain("pause", pause),
    Method::plain("resume", resume),
    Method::plain("budget", budget),
    Method::plain("export", export),
    Method::plain("adopt", adopt),
    Method::plain("snapshot", super::snapshot::snapshot),
    Method::plain("close", close),
];

extern "C-unwind" fn update(stack: Stack) -> c_int {
    let call = Call::open(stack, "update");
    let id = call.id(2, "id");
    stack.set_top(4);
    let (state, removed) = (call.value(3, "state"), call.value(4, "removed"));
    let indexes = (state.table(), removed.optional().map(Argument::table));
    let outcome = change_with_data(&call, &[state, removed], MAX_DEPTH + 1, |host, reader| {
        on_sync!(call, host, |sync| sync
            .update(id, |writes, room| Reader { room, ..reader }.writes(indexes.0, indexes.1, writes)))
    });
    outcome.map_or_else(|fault| fault.refuse(state, FieldName(Excerpt::at(stack, 5))), |()| 0)
}

extern "C-unwind" fn emit(stack: Stack) -> c_int {
    let call = Call::open(stack, "emit");
    let (id, event) = (call.id(2, "id"), call.value(3, "event"));
    change_with_value(&call, event, MAX_DEPTH, |host, event| on_sync!(call, host, |sync| sync.emit(id, event)))
}

extern "C-unwind" fn send(stack: Stack) -> c_int {
    let call = Call::open(stack, "send");
    let (id, event) = (call.id(2, "watcher"), call.value(3, "event"));
    change_with_value(&call, event, MAX_DEPTH, |host, event| on_sync!(call, host, |sync| sync.send(id, event)))
}

extern "C-unwind" fn emit_at(stack: Stack) -> c_int {
    let call = Call::open(stack, "emit_at");
    let (position, event) = (call.handle.point(2, XYZ), 2 + call.handle.dims as c_int);
    let options = call.handle.trailing(event + 1, "options");
    stack.set_top(event + 1);
    let options = options.map(|table| Options::read(table, &["category", "only_for"]));
    let category = options.as_ref().and_then(|options| options.get("category")).map_or(1, Argument::bits);
    let only_for = options.as_ref().and_then(|options| options.get("only_for")).map(read_groups);
    stack.push_copy(event);
    change_with_value(&call, call.value(stack.top(), "event"), MAX_DEPTH, |host, event| {
        let only_for = only_for.map(|table| groups_at(stack, table)).unwrap_or_default();
        on_sync!(call, host, |sync| sync.emit_at(Spot { position, category, only_for, watcher: None }, event))
    })
}

extern "C-unwind" fn adopt(stack: Stack) -> c_int {
    let call = Call::open(stack, "adopt");
    let record = call.value(2, "record");
    if stack.type_of(2) != Type::Table {
        record.must_be("a result of export");
    }
    change_with_value(&call, record, RECORD_DEPTH, |host, record| on_sync!(call, host, |sync| sync.adopt(&record)))
}

/// Makes a change that takes the last argument as plain data.
pub fn change_with_value(
    call: &Call,
    argument: Argument,
    depth: usize,
    change: impl Fn(&mut Host, Value) -> Option<Result<()>>,
) -> c_int {
    let stack = call.handle.stack();
    stack.set_top(argument.index);
    let outcome = change_with_data(call, &[argument], depth, |host, mut reader| {
        reader.room = on_sync!(call, host, |sync| Ok(sync.room()))?.unwrap_or(0);
        stack.push_copy(argument.index);
        reader.value(depth).map_or_else(|fault| Some(Ok(Err(fault))), |value| Some(change(host, value)?.map(Ok)))
    });
    outcome.map_or_else(|fault| fault.refuse(argument, argument.name), |()| 0)
}

type Reading = std::result::Result<(), Fault>;

/// Makes a change that reads some arguments as plain data. If they have metatables, it tries again with copies.
#[inline]
fn change_with_data(
    call: &Call,
    arguments: &[Argument],
    depth: usize,
    change: impl Fn(&mut Host, Reader) -> Option<Result<Reading>>,
) -> Reading {
    let (stack, top) = (call.handle.stack(), call.handle.stack().top());
    stack.reserve(FRAME);
    let attempt = |ignores_metatables| call.change(|host| change(host, Reader { stack, room: 0, ignores_metatables }));
    attempt(false).or_else(|fault| {
        if fault != Fault::HasMetatable {
            return Err(fault);
        }
        stack.set_top(top);
        let mut room = call.read(|host| on_sync!(call, host, |sync| Ok(sync.max_bytes())));
        arguments.iter().for_each(|&argument| plain::strip_metatables(argument, depth, &mut room));
        attempt(true)
    })
}

extern "C-unwind" fn steer(stack: Stack) -> c_int {
    let call = Call::open(stack, "steer");
    let id = call.id(2, "id");
    let [heading, speed] = [call.value(3, "heading"), call.value(4, "speed")].map(|value| {
        value.optional()?.number("a finite number", f64::is_finite);
        plain::number(stack, value.index)
    });
    call.change(|host| on_sync!(call, host, |sync| sync.steer(id, Motion { heading, speed })));
    0
}

/// `(sync, id, x, y)`: returns whether the space is immediate, and so has events to deliver now.
pub extern "C-unwind" fn teleport(stack: Stack) -> c_int {
    let call = Call::open(stack, "teleport");
    let (id, to) = (call.id(2, "id"), call.handle.point(3, XYZ));
    call.handle.no_more(3 + call.handle.dims as c_int);
    call.change(|host| on_sync!(call, host, |sync| sync.teleport(id, narrow(to))));
    stack.push_boolean(call.handle.with(|host| on_space!(host.world, |space| space.config().deferred)) == Some(false));
    1
}

extern "C-unwind" fn state(stack: Stack) -> c_int {
    let call = Call::open(stack, "state");
    let id = call.id(2, "id");
    stack.set_top(3);
    push_value(&call, |stack, host| {
        let field = stack.read_string(3, <[u8]>::to_vec);
        let can_exist = field.is_some() || stack.is_nil(3);
        on_sync!(call, host, |sync| Ok(sync.state(id, field.as_deref()).filter(|_| can_exist)))
    })
}

extern "C-unwind" fn export(stack: Stack) -> c_int {
    let call = Call::open(stack, "export");
    let id = call.id(2, "watcher");
    stack.set_top(1);
    // While an encoder runs, the clients are half served.
    push_value(&call, |_, host| {
        let host = host.unlocked()?;
        on_sync!(call, host, |sync| Ok(sync.export(id)))
    })
}

/// Returns to Lua a copy of what `find` gives, or nil.
pub fn push_value(call: &Call, find: impl Fn(Stack, &mut Host) -> Option<Result<Option<Value>>>) -> c_int {
    let (name, key) = (call.handle.caller.name, call.key);
    push_holding::<Host, _>(call.handle.stack(), |stack, held| {
        stack.reserve(FRAME);
        *held = Call { handle: Handle::even_if_closed(stack, name), key }.read(|host| find(stack, host));
        held.as_ref().map_or_else(|| stack.push_nil(), |value| plain::push(stack, value));
    });
    1
}

extern "C-unwind" fn connect(stack: Stack) -> c_int {
    let call = Call::open(stack, "connect");
    let id = call.id(2, "id");
    call.change(|host| on_sync!(call, host, |sync| sync.connect(id)));
    0
}

extern "C-unwind" fn disconnect(stack: Stack) -> c_int {
    // A socket may well close after its scene.
    if Call::has_closed_space(stack, "disconnect") {
        stack.push_boolean(false);
        return 1;
    }
    let call = Call::open(stack, "disconnect");
    let id = call.id(2, "watcher");
    stack.push_boolean(call.change(|host| on_sync!(call, host, |sync| Ok(sync.disconnect(id)))));
    1
}

/// `(sync, id)`: the sync's part of `remove`. The state goes with the entity.
pub extern "C-unwind" fn forget_client(stack: Stack) -> c_int {
    let call = Call::open(stack, "remove");
    let id = call.id(2, "id");
    call.change(|host| on_sync!(call, host, |sync| Ok(sync.disconnect(id))));
    0
}

extern "C-unwind" fn pause(stack: Stack) -> c_int {
    set_paused(Call::open(stack, "pause"), true)
}

extern "C-unwind" fn resume(stack: Stack) -> c_int {
    set_paused(Call::open(stack, "resume"), false)
}

fn set_paused(call: Call, is_paused: bool) -> c_int {
    let id = call.id(2, "watcher");
    call.change(|host| on_sync!(call, host, |sync| sync.set_paused(id, is_paused)));
    0
}

extern "C-unwind" fn budget(stack: Stack) -> c_int {
    let call = Call::open(stack, "budget");
    let (id, bytes) = (call.id(2, "watcher"), call.value(3, "bytes").optional().map(read_budget));
    call.change(|host| on_sync!(call, host, |sync| sync.set_budget(id, bytes)));
    0
}

extern "C-unwind" fn close(stack: Stack) -> c_int {
    const SYNC: c_int = 2;
    stack.set_top(1);
    stack.push_copy(1);
    let (handle, Some(key)) = Call::even_if_closed(stack, "close") else { return 0 };
    handle.core(|host| {
        on_space!(host.unlocked()?.world, |space| SyncApi::open(space, key).map(SyncApi::close));
        Some(())
    });
    for key in [KEY, ENCODER] {
        stack.push_boolean(false);
        stack.raw_set(SYNC, key);
    }
    0
}
