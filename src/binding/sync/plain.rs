//! Copies plain data between Lua and Rust.

use std::ffi::c_int;

use smallvec::SmallVec;

use crate::binding::caller::Excerpt;
use crate::binding::stack::{Stack, Type};
use crate::binding::value::{Shown, Value as Argument};
use crate::sync::{MAX_DEPTH, Number, Table, Text, Value, Writes};

/// A record has this many tables round a field's value.
pub const RECORD_DEPTH: usize = MAX_DEPTH + 4;

/// Room on the stack for the deepest value.
pub const FRAME: c_int = 6 * RECORD_DEPTH as c_int + 40;

/// About what a value takes in a table, and a table by itself.
const VALUE_BYTES: usize = size_of::<Value>();
const TABLE_BYTES: usize = size_of::<Table>() + VALUE_BYTES;

/// Why reading stopped. The stack is left as it was then, and the value at fault is on top.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// A table may have `__pairs`, which cannot be called while Rust holds memory.
    HasMetatable,
    NotPlain,
    BadKey,
    BadName,
    BadRemovedName,
    TooDeep,
    TooLarge,
}

/// Reads values with no call that can raise. The stack needs room for [`FRAME`] more.
pub struct Reader<'call> {
    pub stack: Stack<'call>,
    /// The bytes that may still be taken. A few tables that hold each other many times can stand for any amount.
    pub room: usize,
    pub ignores_metatables: bool,
}

impl Reader<'_> {
    /// The arguments of an `update`. If a value is at fault, its name is the first thing that was pushed.
    pub fn writes(&mut self, state: c_int, removed: Option<c_int>, writes: &mut Writes) -> Result<(), Fault> {
        let stack = self.stack;
        let read_name = |index| stack.read_string(index, |text| Text::from(text));
        self.start(state)?;
        while stack.next(state) {
            let name = read_name(-2).ok_or_else(|| self.fault_in_key(Fault::BadName))?;
            self.spend(name.len())?;
            writes.push(&name, Some(self.value(MAX_DEPTH)?));
        }
        if let Some(removed) = removed {
            self.start(removed)?;
            while stack.next(removed) {
                // Removing frees memory, so it needs no room.
                writes.push(&read_name(-1).ok_or(Fault::BadRemovedName)?, None);
                stack.pop(1);
            }
        }
        Ok(())
    }

    /// Pops a value, in which tables may be nested so deep.
    pub fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        let value = match self.stack.type_of(-1) {
            Type::Boolean => Value::Boolean(self.stack.is_true(-1)),
            Type::Table => self.table(depth.checked_sub(1).ok_or(Fault::TooDeep)?)?.into(),
            _ => self.key(-1)?.ok_or(Fault::NotPlain)?,
        };
        self.stack.pop(1);
        Ok(value)
    }

    fn table(&mut self, depth: usize) -> Result<Table, Fault> {
        let (stack, table) = (self.stack, self.stack.top());
        let (mut items, mut entries) = (SmallVec::new(), SmallVec::new());
        self.spend(TABLE_BYTES)?;
        self.start(table)?;
        while stack.next(table) {
            let key = self.key(-2)?.ok_or_else(|| self.fault_in_key(Fault::BadKey))?;
            let is_item = key.as_integer() == Some(items.len() as i64 + 1);
            self.spend(if is_item { VALUE_BYTES } else { 2 * VALUE_BYTES })?;
            let value = self.value(depth)?;
            if is_item { items.push(value) } else { entries.push((key, value)) }
        }
        Ok(Table::new(items, entries))
    }

    /// Pushes the first key for `next`.
    fn start(&self, table: c_int) -> Result<(), Fault> {
        if !self.ignores_metatables && self.stack.has_metatable(table) {
            return Err(Fault::HasMetatable);
        }
        self.stack.push_nil();
        Ok(())
    }

    /// A number or a string.
    fn key(&mut self, index: c_int) -> Result<Option<Value>, Fault> {
        match number(self.stack, index) {
            Some(number) => Ok(Some(Value::Number(number))),
            None => Ok(self.text(index)?.map(Value::Text)),
        }
    }

    fn text(&mut self, index: c_int) -> Result<Option<Text>, Fault> {
        let Some(length) = self.stack.read_string(index, <[u8]>::len) else { return Ok(None) };
        self.spend(length)?;
        Ok(self.stack.read_string(index, |text| Text::from(text)))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.room = self.room.checked_sub(bytes).ok_or(Fault::TooLarge)?;
        Ok(())
    }

    fn fault_in_key(&self, fault: Fault) -> Fault {
        self.stack.pop(1);
        fault
    }
}

impl Fault {
    /// Raises the error for a fault in what is called `subject`.
    pub fn refuse(self, argument: Argument, subject: impl std::fmt::Display) -> ! {
        let (caller, got) = (argument.caller, Shown(argument.caller.stack, argument.caller.stack.top()));
        match self {
            Self::BadKey => caller.refuse(format_args!("a key in {subject} must be a string or a number, got {got}")),
            Self::BadName => caller.refuse(format_args!("a field's name must be a string, got {got}")),
            Self::BadRemovedName => caller.refuse(format_args!("a name in removed must be a string, got {got}")),
            Self::TooDeep => caller.refuse(format_args!(
                "{subject} must be plain data, got a table that holds itself or is over {MAX_DEPTH} deep"
            )),
            Self::TooLarge => caller.refuse(format_args!("{subject} does not fit within the space's max_bytes")),
            Self::NotPlain | Self::HasMetatable => {
                caller.refuse(format_args!("{subject} must be plain data, got {got}"))
            }
        }
    }
}

/// Shows the name at an index as `field name`.
pub struct FieldName(pub Option<Excerpt>);

impl std::fmt::Display for FieldName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Some(name) = &self.0 else { return f.write_str("state") };
        f.write_str("field ")?;
        name.bytes()
            .utf8_chunks()
            .try_for_each(|chunk| write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii()))
    }
}

/// A number with its subtype.
#[inline]
pub fn number(stack: Stack, index: c_int) -> Option<Number> {
    stack.exact_integer(index).map(Number::Integer).or_else(|| stack.number(index).map(Number::Float))
}

/// Replaces an argument by a copy in which no table has a metatable, listing each as `pairs` does. May collect.
///
/// The copy is taken out of `room`, as [`Reader::room`] has it.
pub fn strip_metatables(argument: Argument, depth: usize, room: &mut usize) {
    let stack = argument.caller.stack;
    stack.push_copy(argument.index);
    strip_top(argument, depth, room);
    stack.replace(argument.index);
}

fn strip_top(argument: Argument, depth: usize, room: &mut usize) {
    let (stack, source) = (argument.caller.stack, argument.caller.stack.top());
    if stack.type_of(source) != Type::Table {
        return;
    }
    let Some(depth) = depth.checked_sub(1) else { Fault::TooDeep.refuse(argument, argument.name) };
    stack.push_table(0, 0);
    let copy = source + 1;
    let has_pairs = stack.push_metafield(source, c"__pairs");
    if has_pairs {
        stack.push_copy(source);
        stack.call(1, 3);
    } else {
        stack.push_nil();
    }
    let key = stack.top();
    let call_iterator = || {
        (key - 2..=key).for_each(|index| stack.push_copy(index));
        stack.call(2, 2);
        stack.push_copy(-2);
        stack.replace(key);
        stack.replace(-2);
        !stack.is_nil(key)
    };
    while if has_pairs { call_iterator() } else { stack.next(source) } {
        *room = room.checked_sub(VALUE_BYTES).unwrap_or_else(|| Fault::TooLarge.refuse(argument, argument.name));
        strip_top(argument, depth, room);
        stack.push_copy(key);
        stack.push_copy(-2);
        stack.set(copy);
        stack.pop(1);
    }
    stack.set_top(copy);
    stack.replace(source);
}

/// May collect. The stack needs room for [`FRAME`] more.
pub fn push(stack: Stack, value: &Value) {
    match value {
        Value::Boolean(boolean) => stack.push_boolean(*boolean),
        Value::Number(number) => push_number(stack, *number),
        Value::Text(text) => stack.push_bytes(text),
        Value::Table(table) => {
            stack.push_table(table.items().len(), table.entries().len().min(1 << 26) as c_int);
            for (item, key) in table.items().iter().zip(1..) {
                push(stack, item);
                stack.raw_set(-2, key);
            }
            for [key, value] in table.entries() {
                push(stack, key);
                push(stack, value);
                stack.set(-3);
            }
        }
    }
}

#[inline]
pub fn push_number(stack: Stack, number: Number) {
    match number {
        Number::Integer(integer) => stack.push_integer(integer),
        Number::Float(float) => stack.push_number(float),
    }
}
