//! Reads arguments and option values. Each reader returns a good value or raises an error.

use std::ffi::c_int;
use std::fmt;

use super::caller::{Alternatives, Caller, Quoted};
use super::stack::{Stack, Type};
use crate::geometry::WORLD;

/// The most elements that are read from an array with a metatable, whose `__index` may never end.
const MAX_PROXY_LENGTH: i64 = 1 << 22;

/// A value on the stack, with what to call it in an error.
#[derive(Clone, Copy)]
pub struct Value {
    pub caller: Caller,
    pub index: c_int,
    pub name: &'static str,
    /// Its place in the array `name`, or 0.
    pub element: usize,
}

impl Value {
    #[inline(always)]
    pub fn must_be(self, expected: impl fmt::Display) -> ! {
        let (name, element, got) = (self.name, self.element, Shown(self.caller.stack, self.index));
        match element {
            0 => self.caller.refuse(format_args!("{name} must be {expected}, got {got}")),
            _ => self.caller.refuse(format_args!("{name}[{element}] must be {expected}, got {got}")),
        }
    }

    #[inline(always)]
    pub fn optional(self) -> Option<Self> {
        (!self.caller.stack.is_nil(self.index)).then_some(self)
    }

    #[inline(always)]
    pub fn integer(self) -> i64 {
        const HAS_FLOATS_ONLY: bool = cfg!(any(feature = "lua51", feature = "luajit"));
        let Some(integer) = self.caller.stack.integer(self.index) else {
            self.must_be(if HAS_FLOATS_ONLY { "an integer from -2^53 to 2^53" } else { "an integer" })
        };
        integer
    }

    /// A number that passes a test. NaN fails any comparison.
    #[inline(always)]
    pub fn number(self, expected: &str, is_valid: impl Fn(f64) -> bool) -> f64 {
        self.caller
            .stack
            .number(self.index)
            .filter(|&number| is_valid(number))
            .unwrap_or_else(|| self.must_be(expected))
    }

    #[inline(always)]
    pub fn coordinate(self) -> f64 {
        match self.caller.stack.number(self.index) {
            Some(number) if number.abs() <= WORLD => number,
            _ => self.must_be("a finite number from -1e12 to 1e12"),
        }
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
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> T {
        let given = self.caller.stack.string(self.index);
        match choices.iter().find(|(name, _)| Some(name.as_bytes()) == given) {
            Some(&(_, meaning)) => meaning,
            None => self.must_be(Alternatives(choices.iter().map(|&(name, _)| name))),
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

    /// The length of an array. A proxy is first replaced by a plain copy, so that reading it runs no Lua.
    pub fn array_length(self) -> usize {
        let stack = self.caller.stack;
        if self.is_proxy() {
            stack.push_table(0, 0);
            for key in 1.. {
                stack.push_integer(key);
                stack.get(self.index);
                if stack.is_nil(-1) {
                    break;
                } else if key > MAX_PROXY_LENGTH {
                    self.must_be(format_args!("a plain array, or a proxy of up to {MAX_PROXY_LENGTH} elements"));
                }
                stack.raw_set(-2, key);
            }
            stack.pop(1);
            stack.replace(self.index);
        }
        stack.raw_length(self.index)
    }

    /// Reads an element, counted from 0, of an array that has been through [`Value::array_length`].
    #[inline(always)]
    pub fn element<T>(self, at: usize, read: impl FnOnce(Value) -> T) -> T {
        let stack = self.caller.stack;
        let top = stack.top();
        stack.raw_get(self.index, at as i64 + 1);
        let value = read(Self { index: top + 1, element: at + 1, ..self });
        stack.set_top(top);
        value
    }

    /// An array of just `length` numbers, padded with zeros.
    pub fn numbers<const N: usize>(self, length: usize, read: impl Fn(Value) -> f64) -> [f64; N] {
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
pub struct Shown(pub Stack, pub c_int);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(stack, index) = *self;
        if let Some(integer) = stack.integer(index) {
            return write!(f, "{integer}");
        }
        match (stack.type_of(index), stack.number(index), stack.string(index)) {
            (_, Some(number), _) if number.is_nan() => f.write_str("nan"),
            (_, Some(number), _) => write!(f, "{number:?}"),
            (_, _, Some(bytes)) => Quoted(bytes).fmt(f),
            (Type::Nil, ..) => f.write_str("nil"),
            (Type::Boolean, ..) => stack.is_true(index).fmt(f),
            _ => write!(f, "a {}", stack.type_name(index).to_str().unwrap_or("value")),
        }
    }
}
