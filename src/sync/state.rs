//! The fields of one entity, and when each last changed.

use std::collections::VecDeque;

use super::clock::{Clock, NEVER, Time};
use super::message::LentField;
use super::names::{Name, Names};
use super::settings::{Access, Audience};
use super::value::Value;
use crate::memory::Footprint;

pub struct Field {
    pub name: Name,
    /// A removed field is kept without a value for as long as the log reaches its removal.
    pub value: Option<Value>,
    pub changed_at: Time,
}

#[derive(Default)]
pub struct State {
    /// In the order of their names.
    fields: Vec<Field>,
    /// The log: the time of the last write in each recent tick that had one.
    versions: VecDeque<Time>,
    /// The time of the newest version that has left the log.
    horizon: Time,
    value_bytes: usize,
    has_removed_fields: bool,
    /// Whether it has ever had a field with a band or an audience.
    pub is_restricted: bool,
    /// Whether it has ever had a field for friends.
    pub has_friends_fields: bool,
}

impl State {
    /// The state of an entity that was never written to.
    pub const EMPTY: &Self = &Self {
        fields: Vec::new(),
        versions: VecDeque::new(),
        horizon: NEVER,
        value_bytes: 0,
        has_removed_fields: false,
        is_restricted: false,
        has_friends_fields: false,
    };

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The fields that have a value.
    #[inline(always)]
    pub fn values(&self) -> impl Iterator<Item = LentField<'_>> + Clone {
        self.fields.iter().filter_map(|field| Some((&field.name, Some(field.value.as_ref()?))))
    }

    /// The fields that were written or removed after a time, which the log must reach.
    #[inline(always)]
    pub fn changes_after(&self, time: Time) -> impl Iterator<Item = LentField<'_>> + Clone {
        self.fields.iter().filter(move |field| field.changed_at > time).map(|field| (&field.name, field.value.as_ref()))
    }

    pub fn find(&self, name: &[u8]) -> Option<&Field> {
        self.search(name).ok().map(|at| &self.fields[at])
    }

    pub fn get(&self, name: &[u8]) -> Option<&Value> {
        self.find(name)?.value.as_ref()
    }

    /// Whether every change after that time can still be told as a delta.
    pub fn log_reaches(&self, since: Time) -> bool {
        since >= self.horizon
    }

    /// Writes or removes a field, and returns whether that changed it. If so, call [`State::log_version`].
    pub fn write(&mut self, name: &[u8], value: Option<Value>, now: Time, names: &mut Names) -> bool {
        let at = match self.search(name) {
            Ok(at) if self.fields[at].value != value => at,
            Err(at) if value.is_some() => {
                self.insert(at, names.name(name));
                at
            }
            _ => return false,
        };
        let field = &mut self.fields[at];
        self.value_bytes += value.as_ref().map_or(0, Value::bytes);
        self.value_bytes -= field.value.as_ref().map_or(0, Value::bytes);
        self.has_removed_fields |= value.is_none();
        (field.value, field.changed_at) = (value, now);
        true
    }

    /// Notes a change in a log of so many versions. All that is written between two flushes is one version.
    pub fn log_version(&mut self, clock: &Clock, log: usize) {
        if self.versions.back().is_some_and(|&time| time > clock.flushed) {
            self.versions.pop_back();
        } else if self.versions.len() == log {
            self.horizon = self.versions.pop_front().unwrap_or(NEVER);
            self.forget_removed_fields();
        }
        self.versions.push_back(clock.now);
    }

    pub fn bytes(&self) -> usize {
        self.fields.bytes() + self.versions.bytes() + self.value_bytes
    }

    fn search(&self, name: &[u8]) -> Result<usize, usize> {
        self.fields.binary_search_by(|field| field.name.text().cmp(name))
    }

    fn insert(&mut self, at: usize, name: Name) {
        self.is_restricted |= name.access() != Access::default();
        self.has_friends_fields |= name.access().audience == Audience::Friends;
        self.fields.insert(at, Field { name, value: None, changed_at: NEVER });
    }

    fn forget_removed_fields(&mut self) {
        if self.has_removed_fields {
            self.fields.retain(|field| field.value.is_some() || field.changed_at > self.horizon);
            self.fields.shrink_to(2 * self.fields.len());
            self.has_removed_fields = self.fields.iter().any(|field| field.value.is_none());
        }
    }
}
