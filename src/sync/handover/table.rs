//! A record as plain data, for `sync:export` and `sync:adopt`. This is a released format:
//!
//! ```text
//! { id, seq, paused, starts_over, budget?, copies = { copy... }, waiting? = { { id, waited }... },
//!   mail? = { { event }... },   what `send` has for it
//!   tick?, last_sent?,          with an interval: its tick at the last flush, and at its last list
//!   stream? = { interval, dims, decimals, predicts? } }   with "compact"
//! copy = { id,
//!   fields?,   the state; without it, the client holds an entity that is gone
//!   owed?,     the names whose value the client lacks, as a set; without it, any may be wrong
//!   move?,     the move message that it has; without it, it is owed one
//!   lost?,     it went out of sight while the client was paused
//!   teleport?, friend?, waited?,
//!   alias?, rides?, moving? }   with "compact": see `Baseline`
//! ```

use super::record::{Record, Sink, Source};
use crate::sync::refusal::{Refusal, Result};
use crate::sync::value::{Table, Value};

impl Record {
    pub fn to_table(&self) -> Value {
        table_of(|entries| self.write(entries))
    }

    pub fn from_table(record: &Value) -> Result<Self> {
        let table: &Table = record.as_table().ok_or(Refusal::BadRecord("type"))?;
        Self::read(&mut { table }, &mut { table })
    }
}

type Entries = Vec<(Value, Value)>;

fn table_of(write: impl FnOnce(&mut Entries)) -> Value {
    let mut entries = Vec::new();
    write(&mut entries);
    Table::new(Vec::new(), entries).into()
}

impl Sink for Entries {
    fn value(&mut self, name: &'static str, value: Option<Value>) {
        self.extend(value.map(|value| (name.as_bytes().into(), value)));
    }

    fn label(&mut self, name: &'static str, value: impl FnOnce() -> Value) {
        self.value(name, Some(value()));
    }

    fn part<T>(&mut self, name: &'static str, part: Option<T>, write: impl Fn(T, &mut Self)) {
        self.value(name, part.map(|part| table_of(|entries| write(part, entries))));
    }

    fn list<T>(&mut self, name: &'static str, list: Option<&[T]>, write: impl Fn(&T, &mut Self)) {
        let items = list.map(|list| list.iter().map(|item| table_of(|entries| write(item, entries))).collect());
        self.value(name, items.map(|items: Vec<_>| Table::new(items, Vec::new()).into()));
    }
}

impl Source for &Table {
    fn value(&mut self, name: &'static str) -> Result<Option<Value>> {
        Ok(self.field(name.as_bytes()).cloned())
    }

    fn part<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.field(name.as_bytes()).map(|part| read(&mut as_table(part, name)?)).transpose()
    }

    fn list<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<Vec<T>>> {
        self.part(name, |list| {
            if !list.entries().is_empty() {
                return Err(Refusal::BadRecord(name));
            }
            list.items().iter().map(|item| read(&mut as_table(item, name)?)).collect()
        })
    }
}

fn as_table<'a>(value: &'a Value, name: &'static str) -> Result<&'a Table> {
    Ok(value.as_table().ok_or(Refusal::BadRecord(name))?)
}
