//! The latest calls of `update`. Their writes are made several at a time, so that the cache misses overlap.

use super::entities::{Entities, Handle};
use super::fields::Fields;
use crate::kernel::prefetch_all;
use crate::sync::message::FieldChange;
use crate::sync::value::Value;

const MOST_WAITING: usize = 16;

/// What a write takes or frees is not counted while it waits. So none waits near the cap, or once a value was large.
const AMPLE_ROOM: usize = 1 << 20;
const SMALL_VALUE_BYTES: usize = 256;

#[derive(Default)]
pub struct Updates {
    /// Those of the calls that wait, and then those of one that is being read.
    pub writes: Vec<FieldChange>,
    /// Each call's entity, and where its writes end.
    calls: Vec<(Handle, usize)>,
    has_had_large_values: bool,
}

impl Updates {
    /// The writes of the call that is being read.
    pub fn unconfirmed(&self) -> &[FieldChange] {
        &self.writes[self.calls.last().map_or(0, |call| call.1)..]
    }

    /// Takes those for an entity.
    pub fn confirm(&mut self, handle: Handle) {
        self.has_had_large_values |= self.unconfirmed().iter().flat_map(|(_, value)| value).any(is_large);
        self.calls.push((handle, self.writes.len()));
    }

    /// Whether the writes may go on waiting, with `room` bytes left under the cap. Those of a refused call may not.
    pub fn may_wait(&self, room: usize) -> bool {
        let are_few = self.writes.len().max(self.calls.len()) < MOST_WAITING;
        are_few && self.unconfirmed().is_empty() && room >= AMPLE_ROOM && !self.has_had_large_values
    }

    /// Follows the restoring of an entity's fields.
    pub fn note_restored(&mut self, fields: &Fields) {
        self.has_had_large_values |= fields.all().iter().flat_map(|field| &field.value).any(is_large);
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.writes.is_empty()
    }

    /// Makes the confirmed writes, and drops any others. See [`Entities::write`].
    #[inline(never)]
    pub fn apply<const D: usize>(&mut self, entities: &mut Entities<D>, keeps_tables: bool) {
        self.calls.iter().for_each(|&(handle, _)| prefetch_all(entities[handle].fields.all()));
        let mut start = 0;
        for (handle, end) in self.calls.drain(..) {
            entities.write(handle, &mut self.writes[std::mem::replace(&mut start, end)..end], keeps_tables);
        }
        self.writes.clear();
        self.writes.shrink_to(2 * MOST_WAITING);
    }
}

fn is_large(value: &Value) -> bool {
    value.bytes() > SMALL_VALUE_BYTES
}
