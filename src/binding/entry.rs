//! The symbols that `require` looks for: the module itself, and one for each embedded Lua module.

use std::ffi::{CStr, c_int};

use super::caller::Caller;
use super::class::{self, COLLIDER, SPACE};
use super::method::{self, Method};
use super::stack::{Stack, export};
use super::{
    collider, common, explain, groups, handoff, observers, queries, riders, settings, snapshot, space, suggest, sync,
    tiles,
};

/// The Lua modules that can also be reached as fields of this one.
const SUBMODULES: [&str; 5] = ["sync", "client", "shard", "skynet", "debug"];

export!(luaopen_aoi, open);
export!(luaopen_aoi_internal_border, open_border);
export!(luaopen_aoi_internal_snapshot, open_snapshot);
export!(luaopen_aoi_internal_suggest, open_suggest);
export!(luaopen_aoi_internal_time, open_time);
export!(luaopen_aoi_internal_sync, open_sync);

/// Exports a Lua file. `require "aoi.sync"` falls back to `luaopen_aoi_sync` in the library of `aoi`.
macro_rules! embed {
    ($symbol:ident, $chunk_name:literal, $path:literal) => {
        export!($symbol, |stack| open_embedded(stack, include_str!($path), $chunk_name));
    };
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

fn open(stack: Stack) -> c_int {
    check_version(stack);
    class::prepare(stack);
    class::declare(stack, SPACE, define_space);
    class::declare(stack, COLLIDER, define_collider);

    method::push_table(
        stack,
        &[settings::CONSTRUCTORS, snapshot::FUNCTIONS, &[Method::plain("new_collider", collider::new)]],
    );
    stack.set_field("version", || stack.push_str(env!("CARGO_PKG_VERSION")));
    method::push_table(stack, &[&[Method::plain("__index", load_submodule)]]);
    stack.set_metatable(-2);
    1
}

extern "C-unwind" fn define_space(stack: Stack) -> c_int {
    let methods = [
        common::METHODS,
        observers::METHODS,
        space::METHODS,
        queries::METHODS,
        handoff::METHODS,
        tiles::METHODS,
        groups::METHODS,
        riders::METHODS,
        explain::METHODS,
        snapshot::METHODS,
    ];
    class::define(stack, SPACE, common::METAMETHODS, &methods)
}

extern "C-unwind" fn define_collider(stack: Stack) -> c_int {
    class::define(stack, COLLIDER, common::METAMETHODS, &[common::METHODS, observers::METHODS, collider::METHODS])
}

fn open_border(stack: Stack) -> c_int {
    check_version(stack);
    method::push_table(stack, &[super::border::FUNCTIONS]);
    1
}

fn open_snapshot(stack: Stack) -> c_int {
    check_version(stack);
    method::push_table(stack, &[sync::SEALING]);
    1
}

fn open_suggest(stack: Stack) -> c_int {
    check_version(stack);
    stack.push_native(suggest::suggest, 0);
    1
}

fn open_time(stack: Stack) -> c_int {
    check_version(stack);
    stack.push_native(super::time::time, 0);
    1
}

fn open_sync(stack: Stack) -> c_int {
    check_version(stack);
    sync::open(stack)
}

fn open_embedded(stack: Stack, source: &str, chunk_name: &CStr) -> c_int {
    check_version(stack);
    stack.set_top(1);
    stack.load(source, chunk_name);
    stack.push_copy(1);
    stack.call(1, 1);
    1
}

/// Raises an error unless the running Lua is the one that this library was built for.
///
/// Other mismatches never get here: the loader already misses a symbol.
fn check_version(stack: Stack) {
    if let Some((built, running)) = stack.version_mismatch() {
        Caller::new(stack, "require")
            .refuse(format_args!("version mismatch: this library was built for {built}, not for {running}"));
    }
}

extern "C-unwind" fn load_submodule(stack: Stack) -> c_int {
    if stack.find_string(2, SUBMODULES).is_none() {
        return 0;
    }
    stack.push_global(c"require");
    stack.push_str("aoi.");
    stack.push_copy(2);
    stack.concat(2);
    stack.call(1, 1);
    1
}
