//! The userdata that holds a [`Host`].

use std::cell::RefCell;
use std::ffi::c_int;

use mlua::ffi;

use super::{Stack, api};
use crate::binding::host::Host;

/// Lua never drops this. A closed [`Host`] owns no memory, and `__gc` closes it.
#[repr(C)]
struct Userdata {
    /// Proves what this is, more cheaply than its metatable and beyond the reach of `debug.setmetatable`.
    seal: usize,
    host: RefCell<Host>,
}

const _: () = assert!(align_of::<Userdata>() <= 8, "Lua aligns a userdata to no more than this");

#[inline(always)]
fn seal_of(userdata: *const Userdata) -> usize {
    static SALT: u8 = 0;
    userdata.addr().rotate_left(32) ^ (&raw const SALT).addr()
}

api! {
    /// Pushes a userdata with a closed host. May collect.
    fn push_host(state) {
        let userdata = ffi::lua_newuserdata(state, size_of::<Userdata>()).cast::<Userdata>();
        userdata.write(Userdata { seal: seal_of(userdata), host: RefCell::default() });
    }

    /// The host in a value, which lasts while the value stays on the stack.
    fn host(state, index: c_int) -> Option<&'static RefCell<Host>> {
        let userdata = ffi::lua_touserdata(state, index).cast::<Userdata>();
        // A light userdata has no length, and the length shows that the seal can be read.
        let is_host = !userdata.is_null()
            && ffi::lua_rawlen(state, index) == size_of::<Userdata>()
            && (&raw const (*userdata).seal).read_unaligned() == seal_of(userdata);
        is_host.then(|| &(*userdata).host)
    }

    /// Pushes the table that a host's userdata keeps alive.
    fn push_attachment(state, index: c_int) { ffi::lua_getuservalue(state, index); }

    /// Pops a table, for [`Stack::push_attachment`].
    fn set_attachment(state, index: c_int) { ffi::lua_setuservalue(state, index); }
}
