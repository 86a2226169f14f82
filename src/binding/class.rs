//! The metatables of spaces and colliders, and how a userdata is made.

use std::ffi::{CStr, c_int};

use super::handle::{Handle, Receiver};
use super::host::{Attached, Host, World, on_either};
use super::method::{self, Method};
use super::stack::{Native, Stack, Type};
use super::{collector, delivery};

/// The registry's names for the metatables.
pub const SPACE: &CStr = c"aoi.space";
pub const COLLIDER: &CStr = c"aoi.collider";
const WEAK: &CStr = c"aoi.weak";

/// Registers what all classes need. May collect.
pub fn prepare(stack: Stack) {
    stack.push_table(0, 1);
    stack.set_field("__mode", || stack.push_str("v"));
    stack.register(WEAK);
    collector::prepare(stack);
    delivery::load(stack);
}

/// Has `definition` [`define`] a class at its first use, so that an agent that only talks to a scene pays for none.
/// May collect.
pub fn declare(stack: Stack, class: &CStr, definition: Native) {
    stack.push_native(definition, 0);
    stack.register(class);
}

/// Registers a class's metatable, and returns it to Lua. May collect.
pub fn define(stack: Stack, class: &CStr, metamethods: &[Method], methods: &[&[Method]]) -> c_int {
    method::push_table(stack, &[metamethods]);
    stack.set_field("__name", || stack.push_bytes(class.to_bytes()));
    stack.set_field("__index", || method::push_table(stack, methods));
    stack.push_copy(-1);
    stack.register(class);
    1
}

/// Puts a new userdata of a class at index 1, where methods expect it, and has `build` fill it. May collect.
pub fn create<'call>(
    stack: Stack<'call>,
    name: &'static str,
    class: &CStr,
    build: impl FnOnce() -> World,
) -> Handle<'call> {
    create_empty(stack, class);
    // Only now is there a finalizer to free it.
    Handle::even_if_closed(stack, name).with(|host| host.world = build());
    open_new(stack, name)
}

/// The first step of [`create`]: the userdata is closed as yet.
pub fn create_empty(stack: Stack, class: &CStr) {
    stack.push_registered(class);
    if stack.type_of(-1) == Type::Function {
        stack.call(0, 1);
    }
    let metatable = stack.top();
    stack.push_array(Attached::OBSERVERS as usize, |_| stack.push_boolean(false));
    stack.push_array(1, |_| stack.push_boolean(false));
    stack.push_registered(WEAK);
    stack.set_metatable(-2);
    stack.raw_set(-2, Attached::Deliverer as i64);
    delivery::prepare(stack);
    stack.push_userdata::<Host>();
    stack.push_copy(metatable);
    stack.set_metatable(-2);
    stack.replace(1);
    stack.pop(1);
}

/// The last step of [`create`].
pub fn open_new<'call>(stack: Stack<'call>, name: &'static str) -> Handle<'call> {
    let handle = Handle::open(stack, name, Receiver::Either);
    collector::account(&handle, handle.core(|host| on_either!(host.world, |core| core.bytes())));
    handle
}
