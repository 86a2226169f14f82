//! Reads tables of options, which may be read-only or proxies, and are never written to.

use std::ffi::c_int;

use super::caller::{Caller, Excerpt};
use super::suggest;
use super::value::{Shown, Value};

/// The values of a table of options, copied onto the stack so that no metamethod or finalizer can change them.
pub struct Options<'call, const N: usize> {
    caller: Caller<'call>,
    keys: &'static [&'static str; N],
    first_index: c_int,
    /// A bit for each key that has a value.
    given: u32,
}

impl<'call, const N: usize> Options<'call, N> {
    /// Reads a table that may have only these keys. Leaves `N` values on the stack. May collect.
    #[inline]
    pub fn read(table: Value<'call>, keys: &'static [&'static str; N]) -> Self {
        let (caller, stack) = (table.caller, table.caller.stack);
        let is_proxy = table.is_proxy();
        stack.reserve(N as c_int + 20);
        let mut options = Self { caller, keys, first_index: stack.top() + 1, given: 0 };
        stack.set_top(stack.top() + N as c_int);
        if is_proxy {
            table.for_each_key(|key| _ = options.number_of(key));
            for (number, key) in keys.iter().enumerate() {
                stack.push_str(key);
                stack.get(table.index);
                options.store(number);
            }
        } else {
            stack.push_nil();
            while stack.next(table.index) {
                options.store(options.number_of(-2));
            }
        }
        options
    }

    #[inline]
    pub fn get(&self, key: &'static str) -> Option<Value<'call>> {
        self.at((self.require(key).index - self.first_index) as usize)
    }

    /// [`Options::get`] by the [`place_of`] a key, for a hot path.
    #[inline]
    pub fn at(&self, place: usize) -> Option<Value<'call>> {
        (self.given >> place & 1 != 0)
            .then(|| Value::new(self.caller, self.first_index + place as c_int, self.keys[place]))
    }

    /// The value even if it is nil, for a reader to refuse.
    #[inline]
    pub fn require(&self, key: &'static str) -> Value<'call> {
        let number = self.keys.iter().position(|&known| known == key).unwrap_or(0);
        debug_assert_eq!(self.keys[number], key);
        Value::new(self.caller, self.first_index + number as c_int, key)
    }

    /// Refuses any of some keys, which do not apply here for a reason.
    pub fn forbid(&self, keys: &[&'static str], reason: &str) {
        if let Some(key) = keys.iter().find(|key| self.get(key).is_some()) {
            self.caller.refuse(format_args!("{key} {reason}"));
        }
    }

    /// Pops a value into its place.
    fn store(&mut self, number: usize) {
        self.given |= u32::from(!self.caller.stack.is_nil(-1)) << number;
        self.caller.stack.replace(self.first_index + number as c_int);
    }

    #[inline]
    fn number_of(&self, key: c_int) -> usize {
        self.caller
            .stack
            .find_string(key, self.keys.iter().copied())
            .unwrap_or_else(|| refuse_key(self.caller, key, self.keys))
    }
}

/// The place of a key. In a constant, an unknown one does not compile.
pub const fn place_of(keys: &[&str], key: &str) -> usize {
    let mut place = 0;
    while !keys[place].as_bytes().eq_ignore_ascii_case(key.as_bytes()) {
        place += 1;
    }
    place
}

#[cold]
fn refuse_key(caller: Caller, key: c_int, known: &[&str]) -> ! {
    let Some(name) = Excerpt::at(caller.stack, key) else {
        caller.refuse(format_args!("an option's name must be a string, got {}", Shown(caller.stack, key)))
    };
    match suggest::nearest(name.bytes(), known) {
        Some(meant) => caller.refuse(format_args!("unknown option {name} (did you mean \"{meant}\"?)")),
        None => caller.refuse(format_args!("unknown option {name}")),
    }
}
