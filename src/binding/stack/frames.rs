//! The call stacks of coroutines.
//!
//! Lua describes a frame in a `lua_Debug` that the caller provides. It ends with an array of `LUA_IDSIZE` bytes and a
//! private field, and a host may be built with any `LUA_IDSIZE`. So the size of that record is measured at run time,
//! and nothing here or elsewhere may use one of mlua's size, as its `luaL_traceback` for Lua 5.1 and LuaJIT does.

use std::ffi::c_int;
use std::sync::OnceLock;

use mlua::ffi;

use super::{Stack, api};

/// At least the size of the host's `lua_Debug`. It is set whenever a module is opened, before that module can run.
static RECORD_BYTES: OnceLock<usize> = OnceLock::new();

fn record_bytes() -> usize {
    *RECORD_BYTES.get().expect("a module has been opened")
}

api! {
    /// Finds `LUA_IDSIZE` by how much of a chunk's name an error message keeps. May collect.
    /// Its calls are alike in every Lua that can load this build, so it may precede the check of the version.
    fn measure_frames(state) {
        // No metatable can make this succeed.
        let failing = c"({})[nil] = 1";
        let mut length = 64;
        while RECORD_BYTES.get().is_none() {
            let name = format!("={}\0", "~".repeat(length));
            let status = ffi::luaL_loadbuffer(state, failing.as_ptr(), failing.count_bytes(), name.as_ptr().cast());
            if status == ffi::LUA_OK {
                ffi::lua_pcall(state, 0, 0, 0);
            }
            drop(name);
            let count_kept = |message: &[u8]| message.iter().take_while(|&&byte| byte == b'~').count();
            match Stack(state, std::marker::PhantomData).read_string(-1, count_kept) {
                // The error is another's: Lua is out of memory, or a hook has failed.
                None | Some(0) => ffi::lua_error(state),
                Some(kept) if kept == length => length *= 2,
                Some(kept) => _ = RECORD_BYTES.set(size_of::<ffi::lua_Debug>() + kept),
            }
            ffi::lua_pop(state, 1);
        }
    }

    /// Whether a value is a coroutine that is suspended, running, or waiting for one that it resumed.
    fn is_live_coroutine(state, index: c_int) -> bool {
        let coroutine = ffi::lua_tothread(state, index);
        !coroutine.is_null()
            && match ffi::lua_status(coroutine) {
                ffi::LUA_YIELD => true,
                ffi::LUA_OK if coroutine == state => true,
                ffi::LUA_OK => {
                    let mut record = vec![0u64; record_bytes().div_ceil(8)];
                    ffi::lua_getstack(coroutine, 0, record.as_mut_ptr().cast()) != 0
                }
                _ => false,
            }
    }

    /// Pushes a traceback from the caller up. May collect.
    #[cfg(not(any(feature = "lua51", feature = "luajit")))]
    fn push_traceback(state) { ffi::luaL_traceback(state, state, std::ptr::null(), 1) }

    /// Pushes a traceback from the caller up. May collect.
    #[cfg(any(feature = "lua51", feature = "luajit"))]
    fn push_traceback(state) {
        /// A deep stack shows only so many frames at each end.
        const SHOWN: c_int = 11;
        let record = ffi::lua_newuserdata(state, record_bytes()).cast::<ffi::lua_Debug>();
        ffi::lua_pushstring(state, c"stack traceback:".as_ptr());
        let mut level = 1;
        while ffi::lua_getstack(state, level, record) != 0 {
            push_frame(state, record);
            ffi::lua_concat(state, 2);
            if level == SHOWN && ffi::lua_getstack(state, level + SHOWN + 1, record) != 0 {
                // Finding a frame takes time in proportion to its level, so the end is sought in strides.
                for stride in [1024, 32, 1] {
                    while ffi::lua_getstack(state, level + SHOWN + stride, record) != 0 {
                        level += stride;
                    }
                }
                ffi::lua_pushstring(state, c"\n\t...".as_ptr());
                ffi::lua_concat(state, 2);
            }
            level += 1;
        }
        ffi::lua_replace(state, -2);
    }
}

/// Pushes one line of a traceback. May collect.
///
/// # Safety
///
/// `record` has [`record_bytes`], and `lua_getstack` has filled it for this state.
#[cfg(any(feature = "lua51", feature = "luajit"))]
unsafe fn push_frame(state: *mut ffi::lua_State, record: *mut ffi::lua_Debug) {
    // SAFETY: `LUA_IDSIZE` moves none of the fields that are read, and each format takes the values that follow it.
    unsafe {
        ffi::lua_getinfo(state, c"Sln".as_ptr(), record);
        let (source, line) = (&raw const (*record).short_src, (*record).currentline);
        ffi::lua_pushfstring(state, if line > 0 { c"\n\t%s:%d: in " } else { c"\n\t%s: in " }.as_ptr(), source, line);
        match *(*record).what as u8 {
            _ if !(*record).name.is_null() && *(*record).name != 0 => {
                ffi::lua_pushfstring(state, c"function '%s'".as_ptr(), (*record).name)
            }
            b'L' => ffi::lua_pushfstring(state, c"function <%s:%d>".as_ptr(), source, (*record).linedefined),
            b'm' => ffi::lua_pushfstring(state, c"main chunk".as_ptr()),
            _ => ffi::lua_pushfstring(state, c"?".as_ptr()),
        };
        ffi::lua_concat(state, 2);
    }
}
