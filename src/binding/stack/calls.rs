//! Calls between Rust and Lua, errors, and coroutines.

use std::ffi::{CStr, c_int};
use std::mem::transmute;

use mlua::ffi;

use super::{Stack, api};

/// A function that Lua calls. It returns the number of its results.
pub type Native = extern "C-unwind" fn(Stack) -> c_int;

/// Carries on for a native function after a call that yielded, given that call's status and a context.
#[cfg(not(feature = "luajit"))]
pub type Continuation = extern "C-unwind" fn(Stack, c_int, isize) -> c_int;

api! {
    /// Pops upvalues and pushes a closure over them. May collect.
    fn push_native(state, function: Native, upvalues: c_int) {
        // `Stack` is a transparent pointer, so the two function types have one ABI.
        ffi::lua_pushcclosure(state, transmute::<Native, ffi::lua_CFunction>(function), upvalues)
    }

    /// Pushes a chunk of Lua source as a function. May collect.
    fn load(state, source: &str, name: &CStr) {
        if ffi::luaL_loadbuffer(state, source.as_ptr().cast(), source.len(), name.as_ptr()) != 0 {
            ffi::lua_error(state)
        }
    }

    /// Calls the function below the arguments, which may not yield. May collect.
    fn call(state, arguments: c_int, results: c_int) { ffi::lua_call(state, arguments, results) }

    /// Calls the function below the arguments. If it yields, `then` takes the caller's place. May collect.
    #[cfg(not(feature = "luajit"))]
    fn call_yielding(state, arguments: c_int, then: Continuation) {
        #[cfg(feature = "lua51")]
        { let _ = then; ffi::lua_call(state, arguments, 0) }
        #[cfg(not(feature = "lua51"))]
        ffi::lua_callk(state, arguments, 0, 0, Some(transmute::<Continuation, ffi::lua_KFunction>(then)))
    }

    /// [`Stack::call_yielding`] that catches errors, through the function at `handler`. Returns the status.
    #[cfg(not(feature = "luajit"))]
    fn try_yielding(state, arguments: c_int, handler: c_int, context: isize, then: Continuation) -> c_int {
        #[cfg(feature = "lua51")]
        { let _ = (context, then); ffi::lua_pcall(state, arguments, 0, handler) }
        #[cfg(not(feature = "lua51"))]
        ffi::lua_pcallk(state, arguments, 0, handler, context, Some(transmute::<Continuation, ffi::lua_KFunction>(then)))
    }

    /// Raises the value on top.
    fn raise(state) -> ! { ffi::lua_error(state) }

    /// Pushes `file:line: ` of the function so many levels up. May collect.
    fn push_position(state, level: c_int) { ffi::luaL_where(state, level) }

    /// Pushes the running coroutine.
    fn push_coroutine(state) { ffi::lua_pushthread(state); }

    /// Whether the running coroutine could be left suspended.
    #[cfg(not(any(feature = "lua51", feature = "luajit")))]
    fn can_yield(state) -> bool { ffi::lua_isyieldable(state) != 0 }
}

impl Stack<'_> {
    /// Lua 5.1 never yields across a native function.
    #[cfg(feature = "lua51")]
    pub fn can_yield(self) -> bool {
        false
    }

    /// Whether a status from [`Stack::try_yielding`] means an error.
    #[cfg(not(feature = "luajit"))]
    pub fn is_error(status: c_int) -> bool {
        status > ffi::LUA_YIELD
    }
}
