//! Writes values, which are the same bytes for every client.

use super::bytes::Put;
use crate::memory::Map;
use crate::sync::names::Name;
use crate::sync::state::{Term, Terms};
use crate::sync::value::{Number, Table, Value};

const SHORT_INTEGER: u8 = 128;
const SHORT_TEXT: u8 = 192;
const SHORT_LIST: u8 = 224;
const NIL: u8 = 240;
const FALSE: u8 = 241;
const INTEGER: u8 = 243;
const F32: u8 = 244;
const F64: u8 = 245;
const TEXT: u8 = 246;
const RECORD: u8 = 247;
const TABLE: u8 = 248;
const PATCH: u8 = 249;

#[derive(Clone, Copy)]
pub enum Key<'a> {
    Text(&'a [u8]),
    Number(Number),
}

impl<'a> Key<'a> {
    fn of(key: &'a Value) -> Self {
        key.as_number().map_or_else(|| Self::Text(key.as_text().unwrap_or_default()), Self::Number)
    }
}

/// A key, its value or none if it is removed, and the table that the client has there, if that is known.
pub type Entry<'a> = (Key<'a>, Option<&'a Value>, Option<&'a Table>);

/// The messages of a flush, but for what differs from client to client.
#[derive(Default)]
pub struct Bodies {
    pub bytes: Vec<u8>,
    /// The terms that they use.
    pub needs: Vec<Term>,
    /// By the addresses of names, which last for the flush.
    shapes: Map<Box<[usize]>, Term>,
    /// Scratch space for a shape.
    words: Vec<Term>,
    addresses: Vec<usize>,
}

impl Bodies {
    #[inline]
    pub fn value(&mut self, value: &Value, terms: &mut Terms) {
        match value {
            Value::Boolean(boolean) => self.bytes.push(FALSE + u8::from(*boolean)),
            Value::Number(number) => self.number(*number),
            Value::Text(text) => self.text(text),
            Value::Table(table) => self.table(table, terms),
        }
    }

    /// Writes a shape, and then a value for each key.
    fn fields<'a>(&mut self, entries: impl Iterator<Item = Entry<'a>> + Clone, terms: &mut Terms) {
        self.shape(entries.clone().map(|entry| entry.0), terms);
        self.values(entries, terms);
    }

    /// The same for an entity's fields. Their names are known by address, which spares a look at each text.
    pub fn named_fields<'a>(
        &mut self,
        names: impl Iterator<Item = &'a Name>,
        entries: impl Iterator<Item = Entry<'a>> + Clone,
        terms: &mut Terms,
    ) {
        self.addresses.clear();
        self.addresses.extend(names.map(Name::address));
        if let Some(&shape) = self.shapes.get(&self.addresses[..]) {
            self.refer_to(shape);
        } else if let Some(shape) = self.shape(entries.clone().map(|entry| entry.0), terms) {
            self.shapes.insert(self.addresses[..].into(), shape);
        }
        self.values(entries, terms);
    }

    #[inline]
    fn values<'a>(&mut self, entries: impl Iterator<Item = Entry<'a>>, terms: &mut Terms) {
        for (_, value, old) in entries {
            match (value, old) {
                (Some(Value::Table(table)), Some(old)) => self.patch(table, old, terms),
                (Some(value), _) => self.value(value, terms),
                (None, _) => self.bytes.push(NIL),
            }
        }
    }

    #[inline]
    fn number(&mut self, number: Number) {
        let out = &mut self.bytes;
        match number {
            Number::Integer(small @ 0..128) => out.push(small as u8),
            Number::Integer(short @ 0..16384) => out.extend([SHORT_INTEGER + (short >> 8) as u8, short as u8]),
            Number::Integer(integer) => {
                out.push(INTEGER);
                out.sint(integer);
            }
            Number::Float(float) if f64::from(float as f32) == float => {
                out.push(F32);
                out.extend((float as f32).to_le_bytes());
            }
            Number::Float(float) => {
                out.push(F64);
                out.extend(float.to_le_bytes());
            }
        }
    }

    fn text(&mut self, text: &[u8]) {
        if text.len() < usize::from(SHORT_LIST - SHORT_TEXT) {
            self.bytes.push(SHORT_TEXT + text.len() as u8);
        } else {
            self.bytes.push(TEXT);
            self.bytes.uint(text.len() as u64);
        }
        self.bytes.extend_from_slice(text);
    }

    fn table(&mut self, table: &Table, terms: &mut Terms) {
        let (items, entries) = (table.items(), table.entries());
        let is_short_list = entries.is_empty() && items.len() < usize::from(NIL - SHORT_LIST);
        if is_short_list {
            self.bytes.push(SHORT_LIST + items.len() as u8);
        } else if items.is_empty() {
            self.bytes.push(RECORD);
        } else {
            self.bytes.push(TABLE);
            self.bytes.uint(items.len() as u64);
        }
        items.iter().for_each(|item| self.value(item, terms));
        if !is_short_list {
            self.fields(entries.iter().map(|[key, value]| (Key::of(key), Some(value), None)), terms);
        }
    }

    /// Writes what differs from the old table, unless little of that would be left.
    fn patch<'a>(&mut self, table: &'a Table, old: &'a Table, terms: &mut Terms) {
        let (mut changes, mut kept) = (Vec::<Entry>::new(), 0);
        for (key, value) in pairs_of(table) {
            let before = value_at(old, key);
            let inner = before.and_then(Value::as_table).filter(|_| value.as_table().is_some());
            kept += usize::from(before == Some(value) || inner.is_some());
            changes.extend((before != Some(value)).then_some((key, Some(value), inner.map(|inner| &**inner))));
        }
        let written = changes.len();
        changes
            .extend(pairs_of(old).filter(|&(key, _)| value_at(table, key).is_none()).map(|(key, _)| (key, None, None)));
        if kept < (changes.len() - written).max(1) {
            return self.table(table, terms);
        }
        self.bytes.push(PATCH);
        self.fields(changes.iter().copied(), terms);
    }

    #[inline]
    fn refer_to(&mut self, shape: Term) {
        self.bytes.uint(shape.into());
        self.needs.push(shape);
    }

    /// Returns its number, unless it had to list the keys.
    fn shape<'a>(&mut self, keys: impl Iterator<Item = Key<'a>> + Clone, terms: &mut Terms) -> Option<Term> {
        self.words.clear();
        self.words
            .extend(keys.clone().map(|key| if let Key::Text(text) = key { terms.word(text).unwrap_or(0) } else { 0 }));
        let shape = if self.words.contains(&0) { None } else { terms.shape(&self.words) };
        if let Some(shape) = shape {
            self.refer_to(shape);
            return Some(shape);
        }
        self.bytes.push(0);
        self.bytes.uint(self.words.len() as u64);
        for (at, key) in keys.enumerate() {
            self.bytes.uint(self.words[at].into());
            match key {
                _ if self.words[at] != 0 => self.needs.push(self.words[at]),
                Key::Text(text) => self.text(text),
                Key::Number(number) => self.number(number),
            }
        }
        None
    }
}

fn pairs_of(table: &Table) -> impl Iterator<Item = (Key<'_>, &Value)> {
    let items = (1..).map(|key| Key::Number(Number::Integer(key))).zip(table.items());
    items.chain(table.entries().iter().map(|[key, value]| (Key::of(key), value)))
}

fn value_at<'a>(table: &'a Table, key: Key) -> Option<&'a Value> {
    match key {
        Key::Text(text) => table.field(text),
        Key::Number(number) => table.at(number),
    }
}
