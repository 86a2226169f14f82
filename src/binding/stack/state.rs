//! The Lua state as a whole: its version and its collector.

use std::ffi::c_int;

use mlua::ffi;

use super::{Stack, api};

api! {
    /// The Lua that this library was built for and the one that is running, if they differ.
    #[cfg(any(feature = "lua51", feature = "luajit"))]
    fn version_mismatch(state) -> Option<(&'static str, &'static str)> {
        // Only LuaJIT knows labels. Its `jit` module would be no proof, since a sandbox may remove that.
        let label = c"::label::";
        let status = ffi::luaL_loadbuffer(state, label.as_ptr(), label.count_bytes(), label.as_ptr());
        if status == ffi::LUA_ERRMEM {
            ffi::lua_error(state);
        }
        ffi::lua_pop(state, 1);
        let is_luajit = status == ffi::LUA_OK;
        (is_luajit != cfg!(feature = "luajit")).then_some(if is_luajit { ("Lua 5.1", "LuaJIT") } else { ("LuaJIT", "Lua 5.1") })
    }
    /// Here Lua itself raises the error. This call is alike in every Lua that has it, and precedes any that is not.
    #[cfg(not(any(feature = "lua51", feature = "luajit")))]
    fn version_mismatch(state) -> Option<(&'static str, &'static str)> {
        let version = if cfg!(feature = "lua53") { 503.0 } else if cfg!(feature = "lua54") { 504.0 } else { 505.0 };
        ffi::luaL_checkversion_(state, version, 16 * size_of::<ffi::lua_Integer>() + size_of::<f64>());
        None
    }

    /// False while the collector is stopped, or runs a finalizer. Lua 5.1 cannot tell.
    fn is_collector_running(state) -> bool {
        const IS_RUNNING: c_int = if cfg!(feature = "lua55") { 6 } else { 9 };
        cfg!(feature = "lua51") || ffi::lua_gc(state, IS_RUNNING, 0) == 1
    }

    /// The size of Lua's heap, rounded down to a KiB.
    fn heap_bytes(state) -> usize { (ffi::lua_gc(state, ffi::LUA_GCCOUNT, 0).max(0) as usize) << 10 }

    /// Runs a full collection. May collect.
    fn collect_garbage(state) { ffi::lua_gc(state, ffi::LUA_GCCOLLECT, 0); }

    /// Has a running collector work as if Lua had allocated these bytes. May collect.
    fn charge_collector(state, bytes: usize) {
        if cfg!(feature = "lua51") {
            // A step would restart a stopped collector. Garbage does no harm.
            ffi::lua_newuserdata(state, bytes.min(1 << 24));
            ffi::lua_pop(state, 1);
        } else {
            #[cfg(feature = "lua55")]
            ffi::lua_gc(state, ffi::LUA_GCSTEP, bytes);
            #[cfg(not(feature = "lua55"))]
            ffi::lua_gc(state, ffi::LUA_GCSTEP, step_size(bytes));
        }
    }
}

#[cfg(not(feature = "lua55"))]
fn step_size(bytes: usize) -> c_int {
    bytes.div_ceil(1 << 10).min(1 << 20) as c_int
}
