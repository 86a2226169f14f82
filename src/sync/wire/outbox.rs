//! All that one flush sends: its messages, and the lists that refer to them.

use std::ops::Range;

use super::{Encoded, Item, Key, Output, Wire};
use crate::Id;
use crate::memory;
use crate::sync::message::Message;
use crate::sync::refusal::{Refusal, Result};
use crate::sync::settings::Format;

/// What one client is sent.
pub struct List {
    /// Whose it is.
    pub watcher: Id,
    /// Its number among that watcher's lists.
    pub seq: i64,
    keys: Range<usize>,
}

/// All that one flush sends.
pub struct Outbox {
    pub(in crate::sync) wire: Box<dyn Wire>,
    /// The lists' messages, one list after another.
    keys: Vec<Key>,
    lists: Vec<List>,
    /// The bytes that the flush may take.
    room: usize,
}

impl Outbox {
    pub(in crate::sync) fn new(format: Format, room: usize, [messages, keys]: [usize; 2]) -> Self {
        Self { wire: super::open(format, messages, room), keys: Vec::with_capacity(keys), lists: Vec::new(), room }
    }

    /// What the lists leave as.
    pub fn output(&self) -> Output<'_> {
        self.wire.output()
    }

    /// One for each client that has messages.
    pub fn lists(&self) -> &[List] {
        &self.lists
    }

    /// The keys of a list's messages.
    pub fn keys_of(&self, list: &List) -> &[Key] {
        &self.keys[list.keys.clone()]
    }

    /// The first message that waits for the game's encoder, and where its bytes go.
    pub fn unencoded(&mut self) -> Option<(&Message, &mut Encoded)> {
        self.wire.unencoded()
    }

    /// Refuses lists that would take more of Lua's memory than the flush has left. All messages must be encoded.
    pub(in crate::sync) fn check_lists(&self, taken: usize) -> Result<()> {
        let frames = self.lists.len() * self.wire.frame_length(i64::MAX);
        let fits = |lists: usize| self.has_room_for(taken.saturating_add(frames).saturating_add(lists));
        // Adding up takes time, and is seldom needed.
        let is_small = fits(self.keys.len().saturating_mul(self.wire.longest()));
        let lengths = self.keys.iter().map(|&key| self.wire.length_of(Item::general(key)));
        if is_small || fits(lengths.sum()) { Ok(()) } else { Err(Refusal::TooManyBytes) }
    }

    pub(in crate::sync) fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.room
    }

    pub(in crate::sync) fn add_list(&mut self, watcher: Id, seq: i64, items: &[Item]) {
        let start = self.keys.len();
        if self.keys.capacity() < start + items.len() {
            self.keys.reserve_exact(items.len() + memory::growth(start));
        }
        self.keys.extend(items.iter().map(|item| item.key));
        self.lists.push(List { watcher, seq, keys: start..self.keys.len() });
    }

    /// How many messages and keys it has.
    pub(in crate::sync) fn size(&self) -> [usize; 2] {
        [self.wire.count(), self.keys.len()]
    }

    pub(in crate::sync) fn bytes(&self) -> usize {
        self.wire.bytes().saturating_add(size_of_val(&self.keys[..]) + size_of_val(&self.lists[..]))
    }
}
