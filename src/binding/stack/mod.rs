//! The Lua C API behind safe calls. This is the only part of the binding with `unsafe`.
//!
//! Whatever Lua code can change is checked here: the type of a table, the seal of a userdata, its user value.
//! No pointer into a string gets out. What is left are three rules, which depend on the binding's code alone:
//!
//! 1. An index names a value of the running function, which pushes fewer than 20 or calls [`Stack::reserve`] first.
//! 2. A method leaves its receiver at index 1.
//! 3. A call marked *may raise* can jump out of Rust, so no destructor or borrow is live across it.
//!    One marked *may collect* can also run finalizers, which may call back into any space.

#![allow(unsafe_code)]

mod calls;
mod frames;
mod state;
mod tables;
mod userdata;

use std::cmp::Ordering;
use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

pub use calls::Native;
use mlua::ffi;
pub use tables::Table;
pub use userdata::{Content, Tag};

/// The stack of the running native function. It has the layout of the pointer that Lua passes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Stack<'call>(*mut ffi::lua_State, PhantomData<&'call ()>);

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
    LightUserdata,
    Coroutine,
    /// LuaJIT's own.
    Cdata,
}

/// Defines methods whose body is a plain use of the C API.
macro_rules! api {
    ($($(#[$attribute:meta])* fn $name:ident($state:ident $(, $argument:ident: $type:ty)*) $(-> $result:ty)? $body:block)*) => {
        impl Stack<'_> {$(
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

/// Exports a function under the name that Lua derives from a module's.
macro_rules! export {
    ($symbol:ident, $open:expr) => {
        // SAFETY: the name is that of one of this library's modules, so nothing else defines it.
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $symbol(stack: Stack) -> std::ffi::c_int {
            let open: fn(Stack) -> std::ffi::c_int = $open;
            stack.measure_frames();
            open(stack)
        }
    };
}
pub(super) use export;

api! {
    fn top(state) -> c_int { ffi::lua_gettop(state) }
    fn set_top(state, top: c_int) { ffi::lua_settop(state, top) }
    fn pop(state, count: c_int) { ffi::lua_pop(state, count) }
    fn push_copy(state, index: c_int) { ffi::lua_pushvalue(state, index) }
    /// Pops a value into `index`.
    fn replace(state, index: c_int) { ffi::lua_replace(state, index) }
    /// Makes room for `count` more values. May raise, and may collect.
    fn reserve(state, count: c_int) {
        if ffi::lua_checkstack(state, count) == 0 {
            // Unlike its other allocations, Lua 5.4 and later do not collect garbage before they give up on this one.
            ffi::lua_gc(state, ffi::LUA_GCCOLLECT, 0);
            if ffi::lua_checkstack(state, count) == 0 {
                // Not `luaL_checkstack`: with no memory for its message, that of Lua 5.5.0 raises the value on top.
                ffi::lua_pushstring(state, c"aoi: stack overflow".as_ptr());
                ffi::lua_error(state);
            }
        }
    }

    fn type_of(state, index: c_int) -> Type {
        match ffi::lua_type(state, index) {
            ffi::LUA_TNONE | ffi::LUA_TNIL => Type::Nil,
            ffi::LUA_TBOOLEAN => Type::Boolean,
            ffi::LUA_TNUMBER => Type::Number,
            ffi::LUA_TSTRING => Type::String,
            ffi::LUA_TTABLE => Type::Table,
            ffi::LUA_TFUNCTION => Type::Function,
            ffi::LUA_TUSERDATA => Type::Userdata,
            ffi::LUA_TLIGHTUSERDATA => Type::LightUserdata,
            ffi::LUA_TTHREAD => Type::Coroutine,
            _ => Type::Cdata,
        }
    }
    fn is_true(state, index: c_int) -> bool { ffi::lua_toboolean(state, index) != 0 }
    fn are_same(state, a: c_int, b: c_int) -> bool { ffi::lua_rawequal(state, a, b) != 0 }

    /// The value must be a number: Lua would convert a string.
    fn to_number(state, index: c_int) -> f64 { ffi::lua_tonumber(state, index) }
    /// [`Stack::integer`] for a value that must be a number.
    fn to_integer(state, index: c_int) -> Option<i64> {
        if cfg!(any(feature = "lua51", feature = "luajit")) {
            let number = ffi::lua_tonumber(state, index);
            return (number.abs() <= (1u64 << 53) as f64 && number as i64 as f64 == number).then_some(number as i64);
        }
        let mut is_integer = 0;
        let integer = ffi::lua_tointegerx(state, index, &mut is_integer);
        (is_integer != 0).then_some(integer)
    }
    /// [`Stack::integer`], but not for a float where Lua has both subtypes.
    fn exact_integer(state, index: c_int) -> Option<i64> {
        if cfg!(any(feature = "lua51", feature = "luajit")) {
            return Stack(state, PhantomData).integer(index);
        }
        (ffi::lua_isinteger(state, index) != 0).then(|| ffi::lua_tointeger(state, index))
    }

    fn push_nil(state) { ffi::lua_pushnil(state) }
    fn push_boolean(state, value: bool) { ffi::lua_pushboolean(state, value.into()) }
    fn push_number(state, value: f64) { ffi::lua_pushnumber(state, value) }
    fn push_integer(state, value: i64) { ffi::lua_pushinteger(state, value) }
    /// May collect.
    fn push_bytes(state, bytes: &[u8]) { ffi::lua_pushlstring(state, bytes.as_ptr().cast(), bytes.len()); }
    /// Joins the top strings into one. May collect.
    fn concat(state, count: c_int) { ffi::lua_concat(state, count) }

    fn has_metatable(state, index: c_int) -> bool {
        let has_one = ffi::lua_getmetatable(state, index) != 0;
        ffi::lua_pop(state, has_one.into());
        has_one
    }
    /// Pushes a field of a value's metatable, if there is one. May collect.
    fn push_metafield(state, index: c_int, name: &CStr) -> bool {
        ffi::luaL_getmetafield(state, index, name.as_ptr()) != ffi::LUA_TNIL
    }
    /// May collect.
    fn push_registered(state, name: &CStr) { ffi::lua_getfield(state, ffi::LUA_REGISTRYINDEX, name.as_ptr()); }
    /// Pops a value into the registry. May collect.
    fn register(state, name: &CStr) { ffi::lua_setfield(state, ffi::LUA_REGISTRYINDEX, name.as_ptr()) }
    /// May collect.
    fn push_global(state, name: &CStr) { ffi::lua_getglobal(state, name.as_ptr()); }
}

impl Stack<'_> {
    /// The index of a native closure's upvalue, counted from 1.
    pub const fn upvalue(number: c_int) -> c_int {
        ffi::lua_upvalueindex(number)
    }

    #[inline(always)]
    pub fn is_nil(self, index: c_int) -> bool {
        self.type_of(index) == Type::Nil
    }

    /// A number, and never a string that spells one.
    #[inline(always)]
    pub fn number(self, index: c_int) -> Option<f64> {
        (self.type_of(index) == Type::Number).then(|| self.to_number(index))
    }

    /// An integer, or a float with a whole value. Where all numbers are floats, none beyond 2^53.
    #[inline(always)]
    pub fn integer(self, index: c_int) -> Option<i64> {
        if self.type_of(index) == Type::Number { self.to_integer(index) } else { None }
    }

    /// May collect.
    pub fn push_str(self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    /// Lends out the bytes of a string. A [`Stack`] is not `Send`, so `read` cannot reach Lua and free them.
    #[inline(always)]
    pub fn read_string<T>(self, index: c_int, read: impl FnOnce(&[u8]) -> T + Send) -> Option<T> {
        // SAFETY: no Lua runs while the bytes are borrowed.
        unsafe { self.bytes(index) }.map(read)
    }

    /// The place of a string among some names.
    #[inline(always)]
    pub fn find_string<'a>(self, index: c_int, names: impl IntoIterator<Item = &'a str> + Send) -> Option<usize> {
        self.read_string(index, |text| names.into_iter().position(|name| name.as_bytes() == text))?
    }

    /// Compares two strings byte by byte.
    pub fn compare_strings(self, a: c_int, b: c_int) -> Option<Ordering> {
        // SAFETY: no Lua runs while the bytes are borrowed.
        unsafe { Some(self.bytes(a)?.cmp(self.bytes(b)?)) }
    }

    /// # Safety
    ///
    /// The bytes last only while the string stays on the stack.
    #[inline(always)]
    unsafe fn bytes(&self, index: c_int) -> Option<&[u8]> {
        let mut length = 0;
        // SAFETY: Lua converts nothing for a string, and gives its length.
        (self.type_of(index) == Type::String).then(|| unsafe {
            let bytes = ffi::lua_tolstring(self.0, index, &mut length);
            std::slice::from_raw_parts(bytes.cast(), length)
        })
    }

    #[cold]
    #[inline(never)]
    fn raise_damage(self) -> ! {
        self.push_str("aoi: a value that this module keeps for itself has been replaced");
        self.raise()
    }
}
