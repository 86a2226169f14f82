//! Plain data: what a field or an event may hold. A value never changes, so messages share it.

use std::cmp::Ordering;
use std::rc::Rc;

use smallvec::SmallVec;

use super::text::Text;

/// How deep tables may be nested. skynet.pack stops at 32 levels, and a region puts up to 10 round a value.
pub const MAX_DEPTH: usize = 16;

/// About what an allocation with reference counts costs beyond its content.
pub const SHARING_BYTES: usize = 24;

/// A number, which keeps the subtype that it had in Lua.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Number {
    Integer(i64),
    Float(f64),
}

impl Number {
    /// The nearest float.
    pub fn as_float(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// The integer with exactly this value, if there is one.
    pub fn as_integer(self) -> Option<i64> {
        const END: f64 = -(i64::MIN as f64);
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => {
                ((-END..END).contains(&float) && float as i64 as f64 == float).then_some(float as i64)
            }
        }
    }
}

/// As in Lua, but NaN equals itself: writing it again is no change.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            _ => self.as_integer() == other.as_integer(),
        }
    }
}

const _: () = assert!(size_of::<Value>() <= 24, "`Text` holds as much in place as leaves a value this small");

/// A Lua value without identity. Values are equal when their contents are.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    Boolean(bool),
    Number(Number),
    Text(Text),
    Table(Rc<Table>),
}

impl Value {
    /// The heap memory that it would hold if it shared none.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Boolean(_) | Self::Number(_) => 0,
            Self::Text(text) => text.bytes(),
            Self::Table(table) => table.bytes(),
        }
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The integer, if it is a whole number.
    pub fn as_integer(&self) -> Option<i64> {
        self.as_number()?.as_integer()
    }

    /// The bytes, if it is a string.
    pub fn as_text(&self) -> Option<&[u8]> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The table, if it is one.
    pub fn as_table(&self) -> Option<&Rc<Table>> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Number(Number::Integer(integer))
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Number(Number::Float(float))
    }
}

impl From<&[u8]> for Value {
    fn from(text: &[u8]) -> Self {
        Self::Text(text.into())
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Self {
        Self::Table(Rc::new(table))
    }
}

/// A small table is read with one cache miss, since its values lie in it.
pub type Cells = SmallVec<[Value; 4]>;

/// A table in the one form that its content has, whatever order Lua listed it in.
#[derive(Debug, PartialEq)]
pub struct Table {
    item_count: usize,
    /// The items, and then each other key and its value.
    cells: Cells,
    bytes: usize,
}

impl Table {
    /// `items` have the keys from 1 on. The keys of `entries` are other numbers and strings, in any order.
    pub fn new(items: impl Into<Cells>, entries: impl Into<SmallVec<[(Value, Value); 2]>>) -> Self {
        let (mut cells, mut entries) = (items.into(), entries.into());
        entries.sort_unstable_by(|a, b| compare_keys(&a.0, &b.0));
        entries.retain(|(key, value)| {
            let is_next_item = key.as_integer() == Some(cells.len() as i64 + 1);
            if is_next_item {
                cells.push(value.clone());
            }
            !is_next_item
        });
        let item_count = cells.len();
        // The longer list's memory is used for both, so that a large table is never there twice.
        if entries.spilled() && entries.len() > item_count {
            let mut all = entries.into_vec().into_iter().map(<[_; 2]>::from).collect::<Vec<_>>().into_flattened();
            all.splice(..0, cells);
            cells = all.into();
        } else {
            for (key, value) in entries {
                cells.push(key);
                cells.push(value);
            }
        }
        cells.shrink_to_fit();
        let own_bytes = SHARING_BYTES + size_of::<Self>() + if cells.spilled() { size_of_val(&*cells) } else { 0 };
        Self { item_count, bytes: own_bytes + cells.iter().map(Value::bytes).sum::<usize>(), cells }
    }

    /// A table of those fields that have a value.
    pub fn with_fields<'a>(fields: impl IntoIterator<Item = (&'a [u8], Option<Value>)>) -> Self {
        Self::new(
            Vec::new(),
            fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect::<Vec<_>>(),
        )
    }

    /// The values of the keys from 1 on, up to the first that is missing.
    pub fn items(&self) -> &[Value] {
        &self.cells[..self.item_count]
    }

    /// The other keys, in order, and their values.
    pub fn entries(&self) -> &[[Value; 2]] {
        self.cells[self.item_count..].as_chunks().0
    }

    /// The items, and then each other key and its value.
    pub fn cells(&self) -> &[Value] {
        &self.cells
    }

    /// The heap memory that it would hold if it shared none.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The value under a number.
    pub fn at(&self, number: Number) -> Option<&Value> {
        let item = number.as_integer().and_then(|key| self.items().get(usize::try_from(key).ok()?.checked_sub(1)?));
        let search = || self.entries().binary_search_by(|[key, _]| compare_keys(key, &Value::Number(number))).ok();
        item.or_else(|| Some(&self.entries()[search()?][1]))
    }

    /// The value under a string.
    pub fn field(&self, name: &[u8]) -> Option<&Value> {
        let at = self.entries().binary_search_by(|[key, _]| key.as_text().cmp(&Some(name))).ok()?;
        Some(&self.entries()[at][1])
    }
}

/// Floats, then integers, then strings.
fn compare_keys(a: &Value, b: &Value) -> Ordering {
    let float = |key: &Value| key.as_number().map_or(0.0, Number::as_float);
    (a.as_text(), a.as_integer()).cmp(&(b.as_text(), b.as_integer())).then_with(|| float(a).total_cmp(&float(b)))
}
