//! The options that name groups, and the method that reads what is lit.

use std::ffi::c_int;

use super::handle::{Handle, Receiver};
use super::host::on_space;
use super::lists;
use super::method::Method;
use super::stack::Stack;
use super::value::Value;
use crate::Group;
use crate::sight::MAX_GROUPS;

pub const METHODS: &[Method] = &[Method::plain("lit", lit)];

/// The option for each [`crate::sight::Tie`].
pub const TIES: [&str; 4] = ["groups", "only_for", "always_for", "shares_with"];

/// Checks a list of groups, and returns the index of a copy. May collect.
pub fn read_groups(groups: Value) -> c_int {
    let count = groups.bare_array_length();
    if count > MAX_GROUPS {
        groups.caller.refuse(format_args!("{} must have at most {MAX_GROUPS} groups, got {count}", groups.name));
    }
    groups.checked_copy(count, |group| _ = group.integer())
}

/// The groups in such a copy, each once. It runs no Lua.
pub fn groups_at(stack: Stack, table: c_int) -> Box<[Group]> {
    let given = &mut [0; MAX_GROUPS][..stack.raw_length(table).min(MAX_GROUPS)];
    stack.get_integers(table, 1, given);
    (0..given.len()).filter(|&at| !given[..at].contains(&given[at])).map(|at| given[at]).collect()
}

extern "C-unwind" fn lit(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "lit", Receiver::Space);
    let group = handle.value(2, "group").integer();
    lists::push_list(&handle, lists::out(&handle, 3), |world, list| {
        on_space!(*world, |space| space.reads().lit(group, list))
    });
    1
}
