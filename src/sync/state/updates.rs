//! The latest calls of `update`. Their writes are made several at a time, so that the cache misses overlap.

use super::entities::{Entities, Handle};
use crate::kernel::prefetch_all;
use crate::sync::message::FieldChange;

/// So many writes wait at most. They hold no memory of their own, so that it need not be counted.
const MOST_WAITING: usize = 16;

#[derive(Default)]
pub struct Updates {
    /// Those of the calls that wait, and then those of one that is being read.
    pub writes: Vec<FieldChange>,
    /// Each call's entity, and where its writes end.
    calls: Vec<(Handle, usize)>,
}

impl Updates {
    /// The writes of the call that is being read.
    pub fn unconfirmed(&self) -> &[FieldChange] {
        &self.writes[self.calls.last().map_or(0, |call| call.1)..]
    }

    /// Takes those for an entity. Returns whether they must be applied now.
    pub fn confirm(&mut self, handle: Handle) -> bool {
        let holds_memory = self.unconfirmed().iter().flat_map(|(_, value)| value).any(|value| value.bytes() > 0);
        self.calls.push((handle, self.writes.len()));
        holds_memory || self.writes.len().max(self.calls.len()) >= MOST_WAITING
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
