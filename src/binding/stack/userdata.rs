//! A userdata that holds a Rust value, and a table that it keeps alive.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::ptr::NonNull;

use mlua::ffi;

use super::Stack;

/// What a userdata can hold.
pub trait Content: Default + 'static {
    /// A `static` of this type's own.
    fn tag() -> &'static Tag<Self>;
}

/// Its address stands for the type. Statics that take up room never share an address.
pub struct Tag<T>(#[expect(dead_code, reason = "it only takes up room")] u8, PhantomData<fn() -> T>);

impl<T> Tag<T> {
    pub const fn new() -> Self {
        Self(0, PhantomData)
    }
}

/// Lua never drops this, so a `__gc` must leave the value owning no memory.
#[repr(C)]
struct Userdata<T> {
    /// Proves what this is, more cheaply than its metatable and beyond the reach of `debug.setmetatable`.
    seal: usize,
    /// The address of the user value, which `debug.setuservalue` may replace. It is only ever compared.
    table: *const c_void,
    /// What [`Stack::protect`] is about to run. Here no Lua code can forge it.
    job: Cell<Option<NonNull<Job<'static>>>>,
    value: RefCell<T>,
}

type Job<'a> = dyn FnMut(Stack) + 'a;

/// Differs for each address and type, and for each copy of this library.
#[inline(always)]
fn seal_of<T: Content>(userdata: *const Userdata<T>) -> usize {
    userdata.addr().rotate_left(32) ^ std::ptr::from_ref(T::tag()).addr()
}

impl<'call> Stack<'call> {
    /// Replaces the table on top by a userdata that keeps it alive, and holds a default value. May collect.
    pub fn push_userdata<T: Content>(self) {
        const { assert!(align_of::<Userdata<T>>() <= 8, "Lua aligns a userdata to no more than this") };
        // SAFETY: the new block is large and aligned enough, and the user value is a table, as Lua 5.1 demands.
        unsafe {
            let userdata = ffi::lua_newuserdata(self.0, size_of::<Userdata<T>>()).cast::<Userdata<T>>();
            self.expect_table(-2);
            let table = ffi::lua_topointer(self.0, -2);
            userdata.write(Userdata {
                seal: seal_of(userdata),
                table,
                job: Cell::new(None),
                value: RefCell::default(),
            });
            ffi::lua_insert(self.0, -2);
            ffi::lua_setuservalue(self.0, -2);
        }
    }

    /// The value in argument 1, if that is such a userdata. It lasts as long as the call, by rule 2.
    #[inline(always)]
    pub fn receiver<T: Content>(self) -> Option<&'call RefCell<T>> {
        self.sealed().map(|userdata| &userdata.value)
    }

    /// Pushes the table of the [`Stack::receiver`] and returns true, unless it has been replaced.
    #[inline(always)]
    pub fn push_user_table<T: Content>(self) -> bool {
        let Some(userdata) = self.sealed::<T>() else { return false };
        // SAFETY: argument 1 is a full userdata, and any value has a pointer.
        let is_own = unsafe {
            ffi::lua_getuservalue(self.0, 1) == ffi::LUA_TTABLE && ffi::lua_topointer(self.0, -1) == userdata.table
        };
        if !is_own {
            self.pop(1);
        }
        is_own
    }

    /// Runs `job` on a copy of the stack, so that an error jumps over its frames but not over the caller's.
    /// Returns whether it came to its end, and pushes the value that it left on top, or else the error.
    /// It cannot yield. Argument 1 must be a [`Stack::receiver`]. May collect, but only before `job` starts.
    pub fn protect<T: Content>(self, mut job: impl FnMut(Stack)) -> bool {
        let arguments = self.top();
        self.reserve(arguments + 1);
        self.push_native(run_job::<T>, 0);
        (1..=arguments).for_each(|index| self.push_copy(index));
        let Some(userdata) = self.sealed::<T>() else { self.raise_damage() };
        // SAFETY: only a lifetime changes. The pointer is taken back before `job` goes, since no error and no yield
        // gets past `lua_pcall`.
        unsafe {
            let job = std::mem::transmute::<NonNull<Job>, NonNull<Job<'static>>>(NonNull::from(&mut job));
            let outer_job = userdata.job.replace(Some(job));
            let status = ffi::lua_pcall(self.0, arguments, 1, 0);
            userdata.job.set(outer_job);
            status == ffi::LUA_OK
        }
    }

    #[inline(always)]
    fn sealed<T: Content>(self) -> Option<&'call Userdata<T>> {
        // SAFETY: a light userdata has no length, and the length shows that the seal can be read.
        // The seal shows that `push_userdata` wrote this block, for this type.
        unsafe {
            let userdata = ffi::lua_touserdata(self.0, 1).cast::<Userdata<T>>();
            let is_sealed = !userdata.is_null()
                && ffi::lua_rawlen(self.0, 1) == size_of::<Userdata<T>>()
                && (&raw const (*userdata).seal).read_unaligned() == seal_of(userdata);
            is_sealed.then(|| &*userdata)
        }
    }
}

extern "C-unwind" fn run_job<T: Content>(stack: Stack) -> c_int {
    let Some(mut job) = stack.sealed::<T>().and_then(|userdata| userdata.job.take()) else { stack.raise_damage() };
    // SAFETY: `protect` is still running, and this was the only pointer to its job.
    unsafe { job.as_mut()(stack) };
    1
}
