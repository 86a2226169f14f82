//! The symbols that `require` looks for: the module itself, and one for each embedded Lua module.

use std::ffi::c_int;

use mlua::ffi;

use super::Stack;

/// Raises an error unless the running Lua is the one that this library was built for.
///
/// Other mismatches never get here: the loader already misses a symbol.
fn check_version(stack: Stack) {
    #[cfg(not(any(feature = "lua51", feature = "luajit")))]
    {
        let version = if cfg!(feature = "lua53") {
            503.0
        } else if cfg!(feature = "lua54") {
            504.0
        } else {
            505.0
        };
        // SAFETY: this call is the same in every Lua that has it, and it is the first.
        unsafe { ffi::luaL_checkversion_(stack.0, version, 16 * size_of::<ffi::lua_Integer>() + size_of::<f64>()) };
    }
    #[cfg(any(feature = "lua51", feature = "luajit"))]
    {
        stack.push_registered(c"_LOADED");
        stack.push_str("jit");
        stack.get(-2);
        let is_luajit = !stack.is_nil(-1);
        stack.pop(2);
        if is_luajit != cfg!(feature = "luajit") {
            let (built, running) = if is_luajit { ("Lua 5.1", "LuaJIT") } else { ("LuaJIT", "Lua 5.1") };
            crate::binding::caller::Caller::new(stack, "require")
                .refuse(format_args!("version mismatch: this library was built for {built}, not for {running}"));
        }
    }
}

// SAFETY: the name is the one that Lua derives from the module's, so nothing else defines it.
#[unsafe(no_mangle)]
extern "C-unwind" fn luaopen_aoi(state: *mut ffi::lua_State) -> c_int {
    check_version(Stack(state));
    crate::binding::open(Stack(state))
}

// SAFETY: as for `luaopen_aoi`.
#[unsafe(no_mangle)]
extern "C-unwind" fn luaopen_aoi_internal_suggest(state: *mut ffi::lua_State) -> c_int {
    check_version(Stack(state));
    Stack(state).push_native(crate::binding::suggest::suggest, 0);
    1
}

/// Exports a Lua file. `require "aoi.sync"` falls back to `luaopen_aoi_sync` in the library of `aoi`.
macro_rules! embed {
    ($symbol:ident, $chunk_name:literal, $path:literal) => {
        // SAFETY: as for `luaopen_aoi`.
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $symbol(state: *mut ffi::lua_State) -> c_int {
            let stack = Stack(state);
            check_version(stack);
            stack.set_top(1);
            stack.load(include_str!($path), $chunk_name);
            stack.push_copy(1);
            stack.call(1, 1);
            1
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
