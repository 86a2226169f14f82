//! `space:snapshot` and `aoi.restore`.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::caller::Caller;
use super::class::{self, SPACE};
use super::handle::{Handle, Receiver, push_holding};
use super::host::{Attached, Host, World, on_space};
use super::method::Method;
use super::options::Options;
use super::stack::{Stack, Type};
use super::value::Value;
use crate::sight::SavedSpace;
use crate::snapshot::{Flaw, Result};

pub const METHODS: &[Method] = &[Method::plain("snapshot", snapshot)];
pub const FUNCTIONS: &[Method] = &[Method::plain("restore", restore)];

extern "C-unwind" fn snapshot(stack: Stack) -> c_int {
    const NAMES: c_int = 2;
    let handle = Handle::open(stack, "snapshot", Receiver::Space);
    stack.set_top(1);
    handle.push_attached(Attached::Extras);
    let name_count = super::entity::layer_count(&handle).unwrap_or(0);
    stack.reserve(name_count as c_int + 20);
    (1..=name_count).for_each(|key| stack.raw_get(NAMES, key as i64));
    push_holding::<Host, _>(stack, |stack, held| {
        let bytes = held.insert(Handle::even_if_closed(stack, "snapshot").core(|host| {
            let name_at = |index| stack.read_string(index, <[u8]>::to_vec).unwrap_or_default();
            let names: Vec<_> = (NAMES + 1..).take(name_count).map(name_at).collect();
            on_space!(host.world, |space| space.snapshot(&names))
        }));
        stack.push_bytes(bytes);
    });
    1
}

extern "C-unwind" fn restore(stack: Stack) -> c_int {
    const SNAPSHOT: c_int = 2;
    let caller = Caller::new(stack, "restore");
    stack.set_top(2);
    require_string(Value::new(caller, 1, "snapshot"));
    let options = Value::new(caller, 2, "options").optional().map(|options| Options::read(options, &["max_bytes"]));
    let max_bytes = options.and_then(|options| options.get("max_bytes")).map(|max_bytes| max_bytes.count(1));
    stack.set_top(1);
    stack.push_copy(1);

    class::create_empty(stack, SPACE);
    let mut outcome = Ok(());
    push_holding::<Host, Vec<Vec<u8>>>(stack, |stack, held| {
        outcome = Handle::even_if_closed(stack, caller.name).with(|host| {
            let (world, names) = read(stack, SNAPSHOT, |snapshot| restore_world(snapshot, max_bytes))?;
            (host.world, *held) = (world, Some(names));
            Ok(())
        });
        let names = held.as_deref().unwrap_or_default();
        stack.push_array(names.len(), |at| stack.push_bytes(&names[at]));
    });
    outcome.unwrap_or_else(|flaw: Flaw| caller.refuse(format_args!("{flaw}")));
    let layer_names = stack.top();
    class::open_new(stack, caller.name).attach(Attached::Extras, layer_names);
    stack.set_top(1);
    1
}

/// Also returns the names of the layers.
fn restore_world(snapshot: &[u8], max_bytes: Option<usize>) -> Result<(World, Vec<Vec<u8>>)> {
    let saved = SavedSpace::open(snapshot, max_bytes)?;
    let names = saved.layer_names.iter().map(|name| name.to_vec()).collect();
    Ok((if saved.dims() == 2 { World::Space2(saved.restore()?) } else { World::Space3(saved.restore()?) }, names))
}

pub fn require_string(value: Value) {
    if value.caller.stack.type_of(value.index) != Type::String {
        value.must_be("a string");
    }
}

/// Reads the snapshot at an index, with no call that can raise. A panic refuses it, since nothing else is changed yet.
pub fn read<T>(stack: Stack, index: c_int, read: impl FnOnce(&[u8]) -> Result<T> + Send) -> Result<T> {
    let outcome = stack.read_string(index, |snapshot| catch_unwind(AssertUnwindSafe(|| read(snapshot))));
    outcome.ok_or(Flaw::NotASnapshot)?.unwrap_or(Err(Flaw::Wrong("content, which caused an internal error")))
}
