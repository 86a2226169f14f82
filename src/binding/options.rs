//! Reads tables of options, which may be read-only or proxies, and are never written to.

use std::ffi::c_int;

use super::caller::{Caller, Quoted};
use super::stack::Type;
use super::suggest;
use super::value::{Shown, Value};

/// How many `__index` tables are followed to list a proxy's keys.
const MAX_INHERITANCE: usize = 8;

/// How many keys of a proxy are listed, since its `__pairs` may never end.
const MAX_PROXY_KEYS: usize = 1024;

/// The values of a table of options, copied onto the stack so that no metamethod or finalizer can change them.
pub struct Options<const N: usize> {
    caller: Caller,
    keys: &'static [&'static str; N],
    first_index: c_int,
    /// A bit for each key that has a value.
    given: u32,
}

impl<const N: usize> Options<N> {
    /// Reads a table that may have only these keys. Leaves `N` values on the stack. May collect.
    #[inline]
    pub fn read(table: Value, keys: &'static [&'static str; N]) -> Self {
        let (caller, stack) = (table.caller, table.caller.stack);
        let is_proxy = table.is_proxy();
        stack.reserve(N as c_int + 20);
        let mut options = Self { caller, keys, first_index: stack.top() + 1, given: 0 };
        stack.set_top(stack.top() + N as c_int);
        if is_proxy {
            for_each_key(table, |key| _ = options.number_of(key));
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

    #[inline(always)]
    pub fn get(&self, key: &'static str) -> Option<Value> {
        let value = self.require(key);
        (self.given >> (value.index - self.first_index) & 1 != 0).then_some(value)
    }

    /// The value even if it is nil, for a reader to refuse.
    #[inline(always)]
    pub fn require(&self, key: &'static str) -> Value {
        let number = self.keys.iter().position(|&known| known == key).unwrap_or(0);
        debug_assert_eq!(self.keys[number], key);
        self.caller.value(self.first_index + number as c_int, key)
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

    fn number_of(&self, key: c_int) -> usize {
        let stack = self.caller.stack;
        let Some(name) = stack.string(key) else {
            self.caller.refuse(format_args!("an option's name must be a string, got {}", Shown(stack, key)))
        };
        self.keys.iter().position(|known| known.as_bytes() == name).unwrap_or_else(|| {
            let unknown = Quoted(name);
            match suggest::nearest(name, self.keys) {
                Some(meant) => self.caller.refuse(format_args!("unknown option {unknown} (did you mean \"{meant}\"?)")),
                None => self.caller.refuse(format_args!("unknown option {unknown}")),
            }
        })
    }
}

/// Visits the index of each key of a table or proxy. A key that is inherited may come twice. May collect.
pub fn for_each_key(table: Value, mut visit: impl FnMut(c_int)) {
    let stack = table.caller.stack;
    let top = stack.top();
    if table.is_proxy() && stack.push_metafield(table.index, c"__pairs") {
        stack.push_copy(table.index);
        stack.call(1, 3);
        for _ in 0..MAX_PROXY_KEYS {
            (1..=3).for_each(|offset| stack.push_copy(top + offset));
            stack.call(2, 1);
            stack.replace(top + 3);
            if stack.is_nil(top + 3) {
                return stack.set_top(top);
            }
            visit(top + 3);
        }
        table.must_be("a table whose __pairs comes to an end");
    }
    stack.push_copy(table.index);
    for depth in 0..MAX_INHERITANCE {
        stack.push_nil();
        while stack.next(top + 1) {
            stack.pop(1);
            // A prototype is often its own metatable.
            if depth == 0 || !stack.string(-1).is_some_and(|name| name.starts_with(b"__")) {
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
