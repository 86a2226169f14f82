//! Reads and checks a record that [`export`](super::export) wrote, before anything is changed.

use std::rc::Rc;

use crate::Id;
use crate::memory::Map;
use crate::sync::message::{Motion, Pose};
use crate::sync::refusal::{Refusal, Result};
use crate::sync::settings::Budget;
use crate::sync::value::{Table, Value};

pub struct Record<'a> {
    pub id: Id,
    pub seq: i64,
    pub is_paused: bool,
    pub starts_over: bool,
    pub budget: Option<Budget>,
    pub copies: Vec<Copy<'a>>,
    /// The entities that a budget has kept from appearing, and for how many flushes.
    pub waiting: Vec<(Id, u16)>,
    /// The events that were emitted while the client was in no sync.
    pub missed_events: Vec<(Id, &'a Value)>,
}

/// What the client holds of one entity.
pub struct Copy<'a> {
    pub id: Id,
    pub fields: Option<&'a Rc<Table>>,
    pub owed: Option<&'a Rc<Table>>,
    pub pose: Option<Pose>,
    pub is_teleport: bool,
    pub is_friend: bool,
    pub is_lost: bool,
    pub waited: u16,
}

impl<'a> Record<'a> {
    pub fn read(record: &'a Value) -> Result<Self> {
        let record = Fields(record.as_table().ok_or(Refusal::BadRecord("type"))?);
        let (seq, id) = (record.require("seq", as_count)?, record.require("id", Value::as_integer)?);
        record.require("copies", Value::as_table)?;
        let mut copies = record.list("copies", Copy::read)?;
        let waiting = record.list("waiting", |entry| Ok((entry.require("id", Value::as_integer)?, entry.waited()?)))?;
        let places: Map<_, _> =
            copies.iter().map(|copy| copy.id).chain(waiting.iter().map(|entry| entry.0)).zip(0..).collect();
        if places.len() < copies.len() + waiting.len() {
            return Err(Refusal::BadRecord("list of copies"));
        }
        let missed = record.list("missed", |entry| {
            let id = entry.require("id", Value::as_integer)?;
            if let Some(copy) = places.get(&id).and_then(|&place: &usize| copies.get_mut(place)) {
                copy.is_teleport |= entry.flag("teleport")?;
            }
            Ok(entry.get("event", Some)?.map(|event| (id, event)))
        })?;
        let (is_paused, starts_over) = (record.flag("paused")?, record.flag("starts_over")?);
        let (budget, missed_events) = (record.get("budget", as_budget)?, missed.into_iter().flatten().collect());
        Ok(Self { id, seq, is_paused, starts_over, budget, copies, waiting, missed_events })
    }
}

impl<'a> Copy<'a> {
    fn read(copy: Fields<'a>) -> Result<Self> {
        Ok(Self {
            id: copy.require("id", Value::as_integer)?,
            fields: copy.get("fields", as_named)?,
            owed: copy.get("owed", as_named)?,
            pose: copy.get("move", Value::as_table)?.map(|pose| read_pose(Fields(pose))).transpose()?,
            is_teleport: copy.flag("teleport")?,
            is_friend: copy.flag("friend")?,
            is_lost: copy.flag("lost")?,
            waited: copy.waited()?,
        })
    }

    /// The names in `fields` and in `owed`.
    pub fn names(&self) -> impl Iterator<Item = &'a [u8]> {
        self.fields
            .into_iter()
            .chain(self.owed)
            .flat_map(|table| table.entries())
            .filter_map(|(name, _)| name.as_text())
    }
}

fn read_pose(pose: Fields) -> Result<Pose> {
    let finite = |value: &Value| value.as_number().filter(|number| number.as_float().is_finite());
    let float = |value: &Value| Some(finite(value)?.as_float());
    let motion = Motion { heading: pose.get("heading", finite)?, speed: pose.get("speed", finite)? };
    Ok(Pose { x: pose.require("x", float)?, y: pose.require("y", float)?, z: pose.get("z", float)?, motion })
}

fn as_count(value: &Value) -> Option<i64> {
    value.as_integer().filter(|count| (0..1 << 62).contains(count))
}

fn as_budget(value: &Value) -> Option<Budget> {
    let bytes = value.as_number()?.as_float();
    (bytes >= 0.0).then_some(if bytes.is_finite() { Budget::Bytes(bytes as usize) } else { Budget::Unlimited })
}

/// A table whose keys are all strings.
fn as_named(value: &Value) -> Option<&Rc<Table>> {
    let has_names = |table: &&Rc<Table>| table.entries().iter().all(|(key, _)| key.as_text().is_some());
    value.as_table().filter(|table| table.items().is_empty()).filter(has_names)
}

#[derive(Clone, Copy)]
struct Fields<'a>(&'a Table);

impl<'a> Fields<'a> {
    fn get<T>(self, name: &'static str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<Option<T>> {
        self.0.field(name.as_bytes()).map(|value| read(value).ok_or(Refusal::BadRecord(name))).transpose()
    }

    fn require<T>(self, name: &'static str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<T> {
        self.get(name, read)?.ok_or(Refusal::BadRecord(name))
    }

    fn flag(self, name: &'static str) -> Result<bool> {
        let read = |value: &Value| if let Value::Boolean(flag) = *value { Some(flag) } else { None };
        Ok(self.get(name, read)?.unwrap_or(false))
    }

    fn waited(self) -> Result<u16> {
        Ok(self.get("waited", |value| value.as_integer()?.try_into().ok())?.unwrap_or(0))
    }

    /// A list of tables, which may be missing but has no holes.
    fn list<T>(self, name: &'static str, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let list = self.get(name, |value| value.as_table().filter(|list| list.entries().is_empty()))?;
        let entries = list.map_or(&[][..], |list| list.items()).iter();
        entries.map(|entry| read(Self(entry.as_table().ok_or(Refusal::BadRecord(name))?))).collect()
    }
}
