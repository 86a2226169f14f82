//! What one flush leaves for the next: its emptied lists if they are small, and else only their lengths.
//!
//! Lua's garbage takes over what a flush frees, so new lists would cost page faults in every tick.

use super::cache::MessageCache;
use super::journal::Journal;
use crate::sync::state::State;

/// The lists are kept unless they pass this size, or this share of `max_bytes`, or half of what the sync holds.
const MOST_BYTES: usize = 1 << 20;
const SHARE_OF_CAP: usize = 64;

#[derive(Default)]
pub struct Spares {
    cache: MessageCache,
    journal: Journal,
    bytes: usize,
    cache_size: [usize; 3],
    outbox_size: [usize; 2],
    journal_size: [usize; 3],
}

impl Spares {
    /// For a sync that holds so many bytes. A flush that sends nothing keeps nothing.
    pub(super) fn of(mut cache: MessageCache, mut journal: Journal, held_bytes: usize, max_bytes: usize) -> Self {
        let (cache_size, outbox_size, journal_size) = (cache.size(), cache.outbox.size(), journal.size());
        let sizes = Self { cache_size, outbox_size, journal_size, ..Self::default() };
        let (is_idle, used) = (cache.outbox.lists().is_empty(), cache.bytes().saturating_add(journal.bytes()));
        let bytes = cache.clear() + journal.clear();
        let is_small = used.max(bytes) <= MOST_BYTES.min(held_bytes / 2).min(max_bytes / SHARE_OF_CAP);
        if is_small && !is_idle { Self { cache, journal, bytes, ..sizes } } else { sizes }
    }

    /// The lists for a flush that may take `room` bytes.
    pub(super) fn open<const D: usize>(self, state: &State<D>, room: usize) -> (MessageCache, Journal) {
        let Self { mut cache, mut journal, cache_size, outbox_size, journal_size, .. } = self;
        let with_spare = |size: usize| size + size / 8;
        cache.open(state.entities.capacity(), state.emissions.list().len(), cache_size.map(with_spare));
        cache.outbox.open(state, room, outbox_size.map(with_spare));
        journal.open(journal_size.map(with_spare));
        (cache, journal)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
