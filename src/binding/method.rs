//! The tables of functions that Lua sees.

use super::delivery;
use super::stack::{Native, Stack};

/// A function under its Lua name.
pub struct Method {
    name: &'static str,
    function: Native,
    delivers: bool,
}

impl Method {
    /// One that calls no observer.
    pub const fn plain(name: &'static str, function: Native) -> Self {
        Self { name, function, delivers: false }
    }

    /// One that ends in [`delivery::change`] or its like. It takes up to six arguments after `self`.
    pub const fn delivering(name: &'static str, function: Native) -> Self {
        Self { name, function, delivers: true }
    }
}

/// Pushes a table of all the functions in some groups. May collect.
pub fn push_table(stack: Stack, groups: &[&[Method]]) {
    stack.push_table(0, 0);
    for method in groups.iter().copied().flatten() {
        stack.set_field(method.name, || match method.delivers {
            true => delivery::push_method(stack, method.function),
            false => stack.push_native(method.function, 0),
        });
    }
}
