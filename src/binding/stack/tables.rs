//! Tables. Lua's raw calls trust that they are given one, and the debug library can put anything in a table's place.
//! So each of these checks first, and raises an error otherwise.

use std::ffi::c_int;

use mlua::ffi;

use super::{Stack, Type, api};

/// An index that was seen to hold a table, for several reads in a row. No Lua may run between them.
#[derive(Clone, Copy)]
pub struct Table<'call>(Stack<'call>, c_int);

impl Table<'_> {
    /// Pushes the value at a key. Returns whether there is one.
    #[inline(always)]
    pub fn push_element(self, key: i64) -> bool {
        // SAFETY: it is a table.
        let kind = unsafe { get_unchecked(self.0.0, self.1, key) };
        kind.map_or_else(|| !self.0.is_nil(-1), |kind| kind != ffi::LUA_TNIL)
    }
}

impl<'call> Stack<'call> {
    /// The table at an index, which must name it at each read.
    #[inline(always)]
    pub fn table_at(self, index: c_int) -> Table<'call> {
        self.expect_table(index);
        Table(self, index)
    }
}

api! {
    /// May collect.
    fn push_table(state, array: usize, fields: c_int) { ffi::lua_createtable(state, array.min(1 << 26) as c_int, fields) }
    fn raw_length(state, index: c_int) -> usize { ffi::lua_rawlen(state, index) }
    /// Replaces the key on top by its value, through any metamethod. May collect.
    fn get(state, table: c_int) { ffi::lua_gettable(state, table); }
}

impl Stack<'_> {
    /// Pushes `table[key]`.
    #[inline(always)]
    pub fn raw_get(self, table: c_int, key: i64) {
        self.expect_table(table);
        // SAFETY: it is a table.
        unsafe { get_unchecked(self.0, table, key) };
    }

    /// Pops a value into `table[key]`. May raise if the key is new.
    #[inline(always)]
    pub fn raw_set(self, table: c_int, key: i64) {
        self.expect_table(table);
        // SAFETY: it is a table.
        unsafe { set_unchecked(self.0, table, key) }
    }

    /// Pops a key and a value into a table. May raise.
    #[inline(always)]
    pub fn set(self, table: c_int) {
        self.expect_table(table);
        // SAFETY: it is a table.
        unsafe { ffi::lua_rawset(self.0, table) }
    }

    /// Pops so many keys, each with its value above it, into the table below them all. May raise.
    #[inline(always)]
    pub fn set_pairs(self, count: c_int) {
        self.expect_table(-2 * count - 1);
        // SAFETY: it is a table, and each call takes one pair from above it.
        (1..=count).rev().for_each(|left| unsafe { ffi::lua_rawset(self.0, -2 * left - 1) });
    }

    /// Replaces the key on top by the next key and its value, or pops it at the end. May raise.
    #[inline(always)]
    pub fn next(self, table: c_int) -> bool {
        self.expect_table(table);
        // SAFETY: it is a table.
        unsafe { ffi::lua_next(self.0, table) != 0 }
    }

    /// Pops a table and makes it a value's metatable.
    pub fn set_metatable(self, index: c_int) {
        self.expect_table(-1);
        // SAFETY: it is a table.
        unsafe { ffi::lua_setmetatable(self.0, index) };
    }

    /// Stores integers from the key `first` on. May raise if a key is new.
    #[inline(always)]
    pub fn set_integers(self, table: c_int, first: i64, integers: &[i64]) {
        self.expect_table(table);
        let table = below_one_more(table);
        for (key, &integer) in (first..).zip(integers) {
            self.push_integer(integer);
            // SAFETY: it is a table.
            unsafe { set_unchecked(self.0, table, key) }
        }
    }

    /// Fills the table on top from the key 1 on with some elements of another, counted from 0. May raise if a key is new.
    #[inline(always)]
    pub fn gather(self, from: c_int, places: &[u32]) {
        self.expect_table(from);
        self.expect_table(-1);
        for (key, &place) in (1..).zip(places) {
            // SAFETY: both are tables.
            unsafe {
                get_unchecked(self.0, from, i64::from(place) + 1);
                set_unchecked(self.0, -2, key);
            }
        }
    }

    /// Pushes some elements of a table, counted from 0.
    #[inline(always)]
    pub fn push_elements(self, table: c_int, places: &[u32]) {
        let table = self.absolute(table);
        self.expect_table(table);
        // SAFETY: it is a table.
        places.iter().for_each(|&place| _ = unsafe { get_unchecked(self.0, table, i64::from(place) + 1) });
    }

    /// Removes the elements after a length from the table on top. May raise, on Lua 5.1, for a key that is not there.
    #[inline(always)]
    pub fn cut_array(self, length: usize) {
        let table = self.table_at(-1);
        // The old content may have a hole, where `#` may stop. A few scattered keys can make `#` any size.
        let mut end = self.raw_length(-1).clamp(length, length + (1 << 26)) as i64;
        loop {
            let is_past = !table.push_element(end + 1);
            self.pop(1);
            if is_past {
                break;
            }
            end += 1;
        }
        for key in (length as i64 + 1..=end).rev() {
            self.push_nil();
            // SAFETY: it is a table.
            unsafe { set_unchecked(self.0, -2, key) }
        }
    }

    /// Copies integers from the key `first` on, up to a value that is none. Returns how many there were.
    #[inline(always)]
    pub fn get_integers(self, table: c_int, first: i64, into: &mut [i64]) -> usize {
        self.get_each(table, first, into, |stack| stack.to_integer(-1))
    }

    /// [`Stack::get_integers`] for any numbers.
    #[inline(always)]
    pub fn get_numbers(self, table: c_int, first: i64, into: &mut [f64]) -> usize {
        self.get_each(table, first, into, |stack| Some(stack.to_number(-1)))
    }

    /// `read` gets a stack with a number on top.
    #[inline(always)]
    fn get_each<T>(self, table: c_int, first: i64, into: &mut [T], read: impl Fn(Self) -> Option<T>) -> usize {
        // The values are popped a few at a time, which saves a call for each.
        const POPPED_AT_ONCE: usize = 8;
        self.expect_table(table);
        let (top, table) = (self.top(), self.absolute(table));
        let mut count = 0;
        for to in into {
            // SAFETY: it is a table, and the two callers above pass a `read` that leaves the stack as it is.
            let kind = unsafe { get_unchecked(self.0, table, first + count as i64) };
            let is_number = kind.map_or_else(|| self.type_of(-1) == Type::Number, |kind| kind == ffi::LUA_TNUMBER);
            let Some(value) = is_number.then(|| read(self)).flatten() else { break };
            (*to, count) = (value, count + 1);
            if count % POPPED_AT_ONCE == 0 {
                self.set_top(top);
            }
        }
        self.set_top(top);
        count
    }

    #[inline(always)]
    pub fn has_element(self, table: c_int, key: i64) -> bool {
        self.raw_get(table, key);
        let has_one = !self.is_nil(-1);
        self.pop(1);
        has_one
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

    /// An index that names the same value whatever is pushed.
    #[inline(always)]
    fn absolute(self, index: c_int) -> c_int {
        if is_from_top(index) { self.top() + 1 + index } else { index }
    }

    #[inline(always)]
    pub(super) fn expect_table(self, index: c_int) {
        if self.type_of(index) != Type::Table {
            self.raise_damage();
        }
    }
}

/// The index of a value once another has been pushed.
#[inline(always)]
fn below_one_more(index: c_int) -> c_int {
    index - c_int::from(is_from_top(index))
}

#[inline(always)]
fn is_from_top(index: c_int) -> bool {
    ffi::LUA_REGISTRYINDEX < index && index < 0
}

/// Returns the value's type, on a Lua that gives it for free.
///
/// # Safety
///
/// The value at `table` must be one.
#[inline(always)]
unsafe fn get_unchecked(state: *mut ffi::lua_State, table: c_int, key: i64) -> Option<c_int> {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(any(feature = "lua51", feature = "luajit"))]
        match c_int::try_from(key) {
            Ok(key) => ffi::lua_rawgeti_(state, table, key),
            Err(_) => {
                let table = ffi::lua_absindex(state, table);
                ffi::lua_pushinteger(state, key);
                ffi::lua_rawget(state, table);
            }
        }
        #[cfg(any(feature = "lua51", feature = "luajit"))]
        return None;
        #[cfg(not(any(feature = "lua51", feature = "luajit")))]
        Some(ffi::lua_rawgeti(state, table, key))
    }
}

/// # Safety
///
/// The value at `table` must be one.
#[inline(always)]
unsafe fn set_unchecked(state: *mut ffi::lua_State, table: c_int, key: i64) {
    // SAFETY: the caller's promise.
    unsafe {
        if cfg!(any(feature = "lua51", feature = "luajit")) && c_int::try_from(key).is_err() {
            let table = ffi::lua_absindex(state, table);
            ffi::lua_pushinteger(state, key);
            ffi::lua_insert(state, -2);
            return ffi::lua_rawset(state, table);
        }
        ffi::lua_rawseti(state, table, key)
    }
}
