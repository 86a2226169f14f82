//! Reads arguments and option values. Each reader returns a good value or raises an error.

use std::ffi::c_int;
use std::fmt;

use super::caller::{Alternatives, Caller, Excerpt};
use super::stack::{Stack, Type};
use crate::geometry::WORLD;

/// The most elements that are read from an array with a metatable, whose `__index` may never end.
const MAX_PROXY_LENGTH: i64 = 1 << 22;

/// How many `__index` tables are followed to list a proxy's keys.
const MAX_INHERITANCE: usize = 8;

/// How many keys of a proxy are listed, since its `__pairs` may never end.
const MAX_PROXY_KEYS: usize = 1024;

/// A longer array is not walked key by key, which would make `move_many` almost half as dear again.
const MAX_WALKED: usize = 32;

/// A value on the stack, with what to call it in an error.
#[derive(Clone, Copy)]
pub struct Value<'call> {
    pub caller: Caller<'call>,
    pub index: c_int,
    pub name: &'static str,
    /// Its place in the array `name`, or 0.
    pub element: usize,
}

impl<'call> Value<'call> {
    #[inline]
    pub fn new(caller: Caller<'call>, index: c_int, name: &'static str) -> Self {
        Self { caller, index, name, element: 0 }
    }

    #[inline]
    pub fn must_be(self, expected: impl fmt::Display) -> ! {
        let (name, element, got) = (self.name, self.element, Shown(self.caller.stack, self.index));
        match element {
            0 => self.caller.refuse(format_args!("{name} must be {expected}, got {got}")),
            _ => self.caller.refuse(format_args!("{name}[{element}] must be {expected}, got {got}")),
        }
    }

    #[inline]
    pub fn optional(self) -> Option<Self> {
        (!self.caller.stack.is_nil(self.index)).then_some(self)
    }

    #[inline]
    pub fn integer(self) -> i64 {
        const HAS_FLOATS_ONLY: bool = cfg!(any(feature = "lua51", feature = "luajit"));
        let Some(integer) = self.caller.stack.integer(self.index) else {
            self.must_be(if HAS_FLOATS_ONLY { "an integer from -2^53 to 2^53" } else { "an integer" })
        };
        integer
    }

    /// A number that passes a test. NaN fails any comparison.
    #[inline]
    pub fn number(self, expected: &str, is_valid: impl Fn(f64) -> bool) -> f64 {
        self.caller
            .stack
            .number(self.index)
            .filter(|&number| is_valid(number))
            .unwrap_or_else(|| self.must_be(expected))
    }

    #[inline]
    pub fn coordinate(self) -> f64 {
        match self.caller.stack.number(self.index) {
            Some(number) if number.abs() <= WORLD => number,
            _ => self.must_be("a finite number from -1e12 to 1e12"),
        }
    }

    #[inline]
    pub fn heading(self) -> f64 {
        self.number("a finite number of radians", f64::is_finite)
    }

    pub fn distance(self) -> f64 {
        // Adding zero turns -0 into 0.
        self.number("a number from 0 to math.huge", |number| number >= 0.0) + 0.0
    }

    /// A whole number of at least `least`. Anything too large to count to, `math.huge` included, is the maximum.
    pub fn count(self, least: u8) -> usize {
        match self.caller.stack.number(self.index) {
            Some(number) if number >= least.into() && number.floor() == number => number as usize,
            _ => self.must_be(format_args!("a whole number from {least} to math.huge")),
        }
    }

    /// 32 bits, given as a signed or an unsigned number.
    pub fn bits(self) -> u32 {
        match self.caller.stack.integer(self.index) {
            Some(bits @ -0x8000_0000..=0xFFFF_FFFF) => bits as u32,
            _ => self.must_be("an integer of 32 bits"),
        }
    }

    pub fn boolean(self) -> bool {
        match self.caller.stack.type_of(self.index) {
            Type::Boolean => self.caller.stack.is_true(self.index),
            _ => self.must_be("true or false"),
        }
    }

    /// What a string stands for.
    pub fn choice<T: Copy + Sync>(self, choices: &[(&str, T)]) -> T {
        let names = choices.iter().map(|&(name, _)| name);
        match self.caller.stack.find_string(self.index, names.clone()) {
            Some(at) => choices[at].1,
            None => self.must_be(Alternatives(names)),
        }
    }

    /// The index of a function, or of a value with `__call`. May collect.
    pub fn callable(self) -> c_int {
        let stack = self.caller.stack;
        if stack.type_of(self.index) != Type::Function {
            if !stack.push_metafield(self.index, c"__call") {
                self.must_be("a function");
            }
            stack.pop(1);
        }
        self.index
    }

    /// The index of a table.
    pub fn table(self) -> c_int {
        if self.caller.stack.type_of(self.index) == Type::Table { self.index } else { self.must_be("a table") }
    }

    /// Whether it is a table that must be read through its metatable. Refuses what is no table at all.
    pub fn is_proxy(self) -> bool {
        let stack = self.caller.stack;
        match stack.type_of(self.index) {
            Type::Table => stack.has_metatable(self.index),
            Type::Userdata if stack.push_metafield(self.index, c"__pairs") => {
                stack.pop(1);
                true
            }
            _ => self.must_be("a table"),
        }
    }

    /// Visits the index of each key of a table or proxy. A key that is inherited may come twice. May collect.
    pub fn for_each_key(self, visit: impl FnMut(c_int)) {
        self.for_each_key_of_up_to(MAX_PROXY_KEYS, visit);
    }

    fn for_each_key_of_up_to(self, most_proxy_keys: usize, mut visit: impl FnMut(c_int)) {
        let stack = self.caller.stack;
        let top = stack.top();
        if self.is_proxy() && stack.push_metafield(self.index, c"__pairs") {
            stack.push_copy(self.index);
            stack.call(1, 3);
            for _ in 0..most_proxy_keys {
                (1..=3).for_each(|offset| stack.push_copy(top + offset));
                stack.call(2, 1);
                stack.replace(top + 3);
                if stack.is_nil(top + 3) {
                    return stack.set_top(top);
                }
                visit(top + 3);
            }
            self.must_be("a table whose __pairs comes to an end");
        }
        stack.push_copy(self.index);
        for depth in 0..MAX_INHERITANCE {
            stack.push_nil();
            while stack.next(top + 1) {
                stack.pop(1);
                // A prototype is often its own metatable.
                if depth == 0 || stack.read_string(-1, |name| name.starts_with(b"__")) != Some(true) {
                    visit(top + 2);
                }
            }
            if !stack.push_metafield(top + 1, c"__index") || stack.type_of(-1) != Type::Table {
                break;
            }
            stack.replace(top + 1);
        }
        stack.set_top(top);
    }

    /// The length of an array, whose keys must be 1, 2, 3 and so on. It may have named fields besides. May collect.
    ///
    /// A proxy is replaced by a plain copy, so that reading it runs no Lua.
    pub fn array_length(self) -> usize {
        let is_name = |key: &[u8]| key.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_');
        self.checked_length(MAX_WALKED, is_name)
    }

    /// [`Value::array_length`] where a named field is most likely a misplaced element. `table.pack` adds an `n`.
    pub fn bare_array_length(self) -> usize {
        if self.is_proxy() { self.array_length() } else { self.checked_length(usize::MAX, |key| key == b"n") }
    }

    /// [`Value::array_length`] that looks at no key, for an array that must be as long as one that was checked.
    pub fn parallel_array_length(self) -> usize {
        let length = self.push_plain_array();
        self.caller.stack.replace(self.index);
        length
    }

    /// A hole within the length is left to the reader of that element, which refuses nil.
    fn checked_length(self, most_walked: usize, is_field: fn(&[u8]) -> bool) -> usize {
        let (stack, length) = (self.caller.stack, self.push_plain_array());
        let check_key = |key| {
            let is_element = stack.integer(key).is_some_and(|key| (1..=length as i64).contains(&key));
            if !is_element && stack.read_string(key, is_field) != Some(true) {
                let (name, key) = (self.name, Shown(stack, key));
                self.caller
                    .refuse(format_args!("{name} must be an array without holes, got a table with the key {key}"));
            }
        };
        if length > most_walked && !self.is_proxy() && !stack.has_element(self.index, 0) {
            // Lua keeps an array's elements ahead of all other keys but LuaJIT's 0, so the walk starts at the last.
            stack.push_integer(length as i64);
            while stack.next(self.index) {
                stack.pop(1);
                check_key(-1);
            }
        } else {
            self.for_each_key_of_up_to(length + MAX_PROXY_KEYS, check_key);
        }
        stack.replace(self.index);
        length
    }

    /// Pushes the array, or a plain copy if it is a proxy, and returns its length.
    fn push_plain_array(self) -> usize {
        let stack = self.caller.stack;
        if !self.is_proxy() {
            stack.push_copy(self.index);
            return stack.raw_length(-1);
        }
        stack.push_table(0, 0);
        for key in 1..=MAX_PROXY_LENGTH + 1 {
            stack.push_integer(key);
            stack.get(self.index);
            if stack.is_nil(-1) {
                stack.pop(1);
                return key as usize - 1;
            }
            stack.raw_set(-2, key);
        }
        self.must_be(format_args!("a plain array, or a proxy of up to {MAX_PROXY_LENGTH} elements"))
    }

    /// Reads an element, counted from 0, of an array whose length has been taken.
    #[inline]
    pub fn element<T>(self, at: usize, read: impl FnOnce(Self) -> T) -> T {
        let stack = self.caller.stack;
        let top = stack.top();
        stack.raw_get(self.index, at as i64 + 1);
        let value = read(Self { index: top + 1, element: at + 1, ..self });
        stack.set_top(top);
        value
    }

    /// Pushes a copy of an array whose length has been taken, and returns its index. No other code can change the copy.
    pub fn checked_copy(self, length: usize, check: impl Fn(Self)) -> c_int {
        let stack = self.caller.stack;
        stack.reserve(20);
        stack.push_table(length, 0);
        let copy = stack.top();
        for at in 0..length {
            self.element(at, |element| {
                check(element);
                stack.raw_set(copy, at as i64 + 1);
            });
        }
        copy
    }

    /// An array of just `length` numbers, padded with zeros.
    pub fn numbers<const N: usize>(self, length: usize, read: impl Fn(Self) -> f64) -> [f64; N] {
        let given = self.array_length();
        if given != length {
            self.caller.refuse(format_args!("{} must have {length} numbers, got {given}", self.name));
        }
        std::array::from_fn(|at| if at < length { self.element(at, &read) } else { 0.0 })
    }
}

/// The name that stands for a meaning: the inverse of [`Value::choice`].
pub fn name_of<T: PartialEq>(choices: &[(&'static str, T)], meaning: T) -> &'static str {
    choices.iter().find(|choice| choice.1 == meaning).map_or("", |choice| choice.0)
}

/// Shows the value at an index without running any Lua.
pub struct Shown<'call>(pub Stack<'call>, pub c_int);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(stack, index) = *self;
        if let Some(integer) = stack.integer(index) {
            return write!(f, "{integer}");
        }
        match (stack.type_of(index), stack.number(index), Excerpt::at(stack, index)) {
            (_, Some(number), _) if number.is_nan() => f.write_str("nan"),
            (_, Some(number), _) => write!(f, "{number:?}"),
            (_, _, Some(text)) => text.fmt(f),
            (Type::Nil, ..) => f.write_str("nil"),
            (Type::Boolean, ..) => stack.is_true(index).fmt(f),
            (Type::Table, ..) => f.write_str("a table"),
            (Type::Function, ..) => f.write_str("a function"),
            (Type::Coroutine, ..) => f.write_str("a thread"),
            (Type::Cdata, ..) => f.write_str("a cdata"),
            _ => f.write_str("a userdata"),
        }
    }
}
