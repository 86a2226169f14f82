//! The native part of `aoi.sync`. lua/aoi/sync.lua adds the calls that run observers, since those may yield.

mod call;
mod decode;
mod flush;
mod handover;
mod messages;
mod methods;
mod plain;
mod settings;
mod snapshot;

use std::ffi::c_int;

pub use snapshot::SEALING;

use super::method::{self, Method};
use super::stack::Stack;

const FUNCTIONS: &[Method] = &[
    Method::plain("new", settings::new),
    Method::plain("new_to_restore", settings::new_to_restore),
    Method::plain("saved_options", snapshot::saved_options),
    Method::plain("restore", snapshot::restore),
    Method::plain("decode", decode::decode),
    Method::plain("make_lists", flush::make_lists),
    Method::plain("forget_client", methods::forget_client),
    Method::plain("teleport", methods::teleport),
    Method::plain("export_packed", handover::export_packed),
    Method::plain("adopt_packed", handover::adopt_packed),
];

/// Pushes the module `aoi.internal.sync`.
pub fn open(stack: Stack) -> c_int {
    method::push_table(stack, &[FUNCTIONS]);
    stack.set_field("methods", || method::push_table(stack, &[methods::METHODS]));
    1
}
