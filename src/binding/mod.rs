//! The Lua API: the only part that knows Lua.
//!
//! Each method reads all its arguments first, since that may run metamethods and finalizers, and only
//! then calls the core. So a refused call changes nothing.

mod caller;
mod collider;
mod common;
mod delivery;
mod entity;
mod handle;
mod handoff;
mod host;
mod lists;
mod observers;
mod options;
mod queries;
mod settings;
mod space;
mod stack;
mod suggest;
mod value;

use std::ffi::{CStr, c_int};

use handle::Handle;
use host::{Attached, World};
use stack::{Native, Stack};

/// The registry's names for the metatables.
const SPACE: &CStr = c"aoi.space";
const COLLIDER: &CStr = c"aoi.collider";
const WEAK: &CStr = c"aoi.weak";

/// The Lua modules that can also be reached as fields of this one.
const SUBMODULES: [&[u8]; 4] = [b"sync", b"shard", b"skynet", b"debug"];

/// Functions by their Lua names.
type Functions = &'static [(&'static str, Native)];

fn open(stack: Stack) -> c_int {
    stack.push_table(0, 1);
    stack.set_field("__mode", || stack.push_str("v"));
    stack.register(WEAK);
    register_class(stack, SPACE, &[space::METHODS, queries::METHODS, handoff::METHODS]);
    register_class(stack, COLLIDER, &[collider::METHODS]);

    push_functions(stack, &[settings::CONSTRUCTORS, &[("new_collider", collider::new)]]);
    stack.set_field("version", || stack.push_str(env!("CARGO_PKG_VERSION")));
    push_functions(stack, &[&[("__index", load_submodule)]]);
    stack.set_metatable(-2);
    1
}

fn register_class(stack: Stack, name: &CStr, methods: &[Functions]) {
    push_functions(stack, &[common::METAMETHODS]);
    stack.set_field("__name", || stack.push_bytes(name.to_bytes()));
    stack.set_field("__index", || {
        push_functions(stack, &[common::METHODS, observers::METHODS]);
        methods.iter().for_each(|functions| add_functions(stack, functions));
        delivery::wrap_methods(stack);
    });
    stack.register(name);
}

fn push_functions(stack: Stack, groups: &[Functions]) {
    stack.push_table(0, 0);
    groups.iter().for_each(|functions| add_functions(stack, functions));
}

fn add_functions(stack: Stack, functions: Functions) {
    functions.iter().for_each(|&(name, function)| stack.set_field(name, || stack.push_native(function, 0)));
}

extern "C-unwind" fn load_submodule(stack: Stack) -> c_int {
    if !stack.string(2).is_some_and(|name| SUBMODULES.contains(&name)) {
        return 0;
    }
    stack.push_global(c"require");
    stack.push_str("aoi.");
    stack.push_copy(2);
    stack.concat(2);
    stack.call(1, 1);
    1
}

/// Puts a new userdata of a class at index 1, where methods expect it, and has `build` fill it. May collect.
fn create(stack: Stack, name: &'static str, class: &CStr, build: impl FnOnce() -> World) -> Handle {
    stack.push_host();
    stack.push_array(Attached::OBSERVERS as usize, |_| stack.push_boolean(false));
    stack.push_array(1, |_| stack.push_boolean(false));
    stack.push_registered(WEAK);
    stack.set_metatable(-2);
    stack.raw_set(-2, Attached::Deliverer as i64);
    delivery::prepare(stack);
    stack.set_attachment(-2);
    stack.push_registered(class);
    stack.set_metatable(-2);
    stack.replace(1);
    // Only now is there a finalizer to free it.
    Handle::even_if_closed(stack, name).with(|host| host.world = build());
    let handle = Handle::open(stack, name, handle::Receiver::Either);
    stack.charge_collector(handle.core(|host| host::on_either!(host.world, |core| core.bytes())));
    handle
}
