//! The Lua C API behind safe calls. This is the only part of the binding with `unsafe`.
//!
//! Three rules keep the blocks here sound, and every caller follows them:
//!
//! 1. An index names a value of the running function, of the type that the call needs.
//! 2. A function pushes fewer than 20 values, or calls [`Stack::reserve`] first.
//! 3. A call marked *may raise* can jump out of Rust, so no destructor or borrow is live across it.
//!    One marked *may collect* can also run finalizers, which may call back into any space.

#![allow(unsafe_code)]

mod calls;
mod entry;
mod userdata;

use std::ffi::{CStr, c_int};

pub use calls::Native;
use mlua::ffi;

/// The stack of the running native function. It has the layout of the pointer that Lua passes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Stack(*mut ffi::lua_State);

/// The type of a value. A missing argument is nil.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Nil,
    Boolean,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Other,
}

/// Defines methods whose body is a plain use of the C API.
macro_rules! api {
    ($($(#[$attribute:meta])* fn $name:ident($state:ident $(, $argument:ident: $type:ty)*) $(-> $result:ty)? $body:block)*) => {
        impl Stack {$(
            $(#[$attribute])*
            #[inline(always)]
            pub fn $name(self $(, $argument: $type)*) $(-> $result)? {
                let $state = self.0;
                // SAFETY: the state is that of the running function, and the caller keeps the module's rules.
                unsafe { $body }
            }
        )*}
    };
}
use api;

api! {
    fn top(state) -> c_int { ffi::lua_gettop(state) }
    fn set_top(state, top: c_int) { ffi::lua_settop(state, top) }
    fn pop(state, count: c_int) { ffi::lua_pop(state, count) }
    fn push_copy(state, index: c_int) { ffi::lua_pushvalue(state, index) }
    /// Pops a value into `index`.
    fn replace(state, index: c_int) { ffi::lua_replace(state, index) }
    /// Makes room for `count` more values. May raise.
    fn reserve(state, count: c_int) { ffi::luaL_checkstack(state, count, c"aoi".as_ptr()) }

    fn type_of(state, index: c_int) -> Type {
        match ffi::lua_type(state, index) {
            ffi::LUA_TNONE | ffi::LUA_TNIL => Type::Nil,
            ffi::LUA_TBOOLEAN => Type::Boolean,
            ffi::LUA_TNUMBER => Type::Number,
            ffi::LUA_TSTRING => Type::String,
            ffi::LUA_TTABLE => Type::Table,
            ffi::LUA_TFUNCTION => Type::Function,
            ffi::LUA_TUSERDATA => Type::Userdata,
            _ => Type::Other,
        }
    }
    fn type_name(state, index: c_int) -> &'static CStr { CStr::from_ptr(ffi::luaL_typename(state, index)) }
    fn is_true(state, index: c_int) -> bool { ffi::lua_toboolean(state, index) != 0 }
    fn are_same(state, a: c_int, b: c_int) -> bool { ffi::lua_rawequal(state, a, b) != 0 }

    /// A number, and never a string that spells one.
    fn number(state, index: c_int) -> Option<f64> {
        (ffi::lua_type(state, index) == ffi::LUA_TNUMBER).then(|| ffi::lua_tonumber(state, index))
    }
    /// An integer, or a float with a whole value. Where all numbers are floats, none beyond 2^53.
    fn integer(state, index: c_int) -> Option<i64> {
        if cfg!(any(feature = "lua51", feature = "luajit")) {
            let number = Stack(state).number(index)?;
            return (number.abs() <= (1u64 << 53) as f64 && number as i64 as f64 == number).then_some(number as i64);
        }
        let mut is_integer = 0;
        let integer = ffi::lua_tointegerx(state, index, &mut is_integer);
        (is_integer != 0 && ffi::lua_type(state, index) == ffi::LUA_TNUMBER).then_some(integer)
    }
    /// The bytes of a string, which last while it stays on the stack.
    fn string(state, index: c_int) -> Option<&'static [u8]> {
        (ffi::lua_type(state, index) == ffi::LUA_TSTRING).then(|| {
            let mut length = 0;
            let bytes = ffi::lua_tolstring(state, index, &mut length);
            std::slice::from_raw_parts(bytes.cast(), length)
        })
    }

    fn push_nil(state) { ffi::lua_pushnil(state) }
    fn push_boolean(state, value: bool) { ffi::lua_pushboolean(state, value.into()) }
    fn push_number(state, value: f64) { ffi::lua_pushnumber(state, value) }
    fn push_integer(state, value: i64) { ffi::lua_pushinteger(state, value) }
    /// May collect.
    fn push_bytes(state, bytes: &[u8]) { ffi::lua_pushlstring(state, bytes.as_ptr().cast(), bytes.len()); }
    /// Joins the top strings into one. May collect.
    fn concat(state, count: c_int) { ffi::lua_concat(state, count) }

    /// May collect.
    fn push_table(state, array: usize, fields: c_int) { ffi::lua_createtable(state, array.min(1 << 26) as c_int, fields) }
    fn raw_length(state, index: c_int) -> usize { ffi::lua_rawlen(state, index) }
    /// Pushes `table[key]`.
    fn raw_get(state, table: c_int, key: i64) {
        #[cfg(any(feature = "lua51", feature = "luajit"))]
        match c_int::try_from(key) {
            Ok(key) => ffi::lua_rawgeti_(state, table, key),
            Err(_) => {
                let table = ffi::lua_absindex(state, table);
                ffi::lua_pushinteger(state, key);
                ffi::lua_rawget(state, table);
            }
        }
        #[cfg(not(any(feature = "lua51", feature = "luajit")))]
        ffi::lua_rawgeti(state, table, key);
    }
    /// Pops a value into `table[key]`. May raise if the key is new.
    fn raw_set(state, table: c_int, key: i64) {
        if cfg!(any(feature = "lua51", feature = "luajit")) && c_int::try_from(key).is_err() {
            let table = ffi::lua_absindex(state, table);
            ffi::lua_pushinteger(state, key);
            ffi::lua_insert(state, -2);
            return ffi::lua_rawset(state, table);
        }
        ffi::lua_rawseti(state, table, key)
    }
    /// Replaces the key on top by its value, through any metamethod. May collect.
    fn get(state, table: c_int) { ffi::lua_gettable(state, table); }
    /// Pops a key and a value into a table. May raise.
    fn set(state, table: c_int) { ffi::lua_rawset(state, table) }
    /// Replaces the key on top by the next key and its value, or pops it at the end. May raise.
    fn next(state, table: c_int) -> bool { ffi::lua_next(state, table) != 0 }

    fn has_metatable(state, index: c_int) -> bool {
        let has_one = ffi::lua_getmetatable(state, index) != 0;
        ffi::lua_pop(state, has_one.into());
        has_one
    }
    /// Pushes a field of a value's metatable, if there is one. May collect.
    fn push_metafield(state, index: c_int, name: &CStr) -> bool {
        ffi::luaL_getmetafield(state, index, name.as_ptr()) != ffi::LUA_TNIL
    }
    /// Pops a table and makes it a value's metatable.
    fn set_metatable(state, index: c_int) { ffi::lua_setmetatable(state, index); }
    /// May collect.
    fn push_registered(state, name: &CStr) { ffi::lua_getfield(state, ffi::LUA_REGISTRYINDEX, name.as_ptr()); }
    /// Pops a value into the registry. May collect.
    fn register(state, name: &CStr) { ffi::lua_setfield(state, ffi::LUA_REGISTRYINDEX, name.as_ptr()) }
    /// May collect.
    fn push_global(state, name: &CStr) { ffi::lua_getglobal(state, name.as_ptr()); }

    /// Has the collector work as if Lua had allocated these bytes, unless it is stopped. May collect.
    fn charge_collector(state, bytes: usize) {
        const IS_RUNNING: c_int = if cfg!(feature = "lua55") { 6 } else { 9 };
        if cfg!(feature = "lua51") {
            // A step would restart a stopped collector, and 5.1 cannot tell if it is one. Garbage does no harm.
            ffi::lua_newuserdata(state, bytes.min(1 << 24));
            ffi::lua_pop(state, 1);
        } else if ffi::lua_gc(state, IS_RUNNING, 0) == 1 {
            #[cfg(feature = "lua55")]
            ffi::lua_gc(state, ffi::LUA_GCSTEP, bytes);
            #[cfg(not(feature = "lua55"))]
            ffi::lua_gc(state, ffi::LUA_GCSTEP, (bytes >> 10).min(1 << 20) as c_int);
        }
    }
}

impl Stack {
    /// The index of a native closure's upvalue, counted from 1.
    #[cfg(not(feature = "luajit"))]
    pub const fn upvalue(number: c_int) -> c_int {
        ffi::lua_upvalueindex(number)
    }

    #[inline(always)]
    pub fn is_nil(self, index: c_int) -> bool {
        self.type_of(index) == Type::Nil
    }

    #[inline(always)]
    pub fn has_element(self, table: c_int, key: i64) -> bool {
        self.raw_get(table, key);
        let has_one = !self.is_nil(-1);
        self.pop(1);
        has_one
    }

    /// May collect.
    pub fn push_str(self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    /// Sets a field of the table on top to what `push` pushes. May collect.
    pub fn set_field(self, name: &str, push: impl FnOnce()) {
        self.push_str(name);
        push();
        self.set(-3);
    }

    /// Pushes an array of `length` values, each pushed by `push`. May collect.
    pub fn push_array(self, length: usize, mut push: impl FnMut(usize)) {
        self.push_table(length, 0);
        for at in 0..length {
            push(at);
            self.raw_set(-2, at as i64 + 1);
        }
    }
}
