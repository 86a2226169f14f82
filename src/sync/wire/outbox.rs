//! All that one flush sends: its messages, and the lists that refer to them.

use std::mem::{replace, take};
use std::ops::Range;

use super::tables::Tables;
use super::{Encoded, Header, Item, Key, Output, Recipient, Wire};
use crate::Id;
use crate::memory::clear;
use crate::sync::message::Message;
use crate::sync::refusal::{Refusal, Result};
use crate::sync::state::State;

/// What one client is sent.
pub struct List {
    /// Whose it is.
    pub watcher: Id,
    /// Its numbers.
    pub header: Header,
    /// Its place among the flush's lists.
    pub(super) number: usize,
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
    spare: Encoded,
}

impl Default for Outbox {
    fn default() -> Self {
        let (keys, lists, room, spare) = Default::default();
        Self { wire: Box::new(Tables::new(0)), keys, lists, room, spare }
    }
}

impl Outbox {
    /// Begins a flush that may take `room` bytes, and expects so many messages and keys.
    pub(in crate::sync) fn open<const D: usize>(
        &mut self,
        state: &State<D>,
        room: usize,
        [messages, keys]: [usize; 2],
    ) {
        (self.wire, self.room) = (super::open(state, messages, room, take(&mut self.spare)), room);
        self.keys.reserve_exact(keys);
    }

    /// Ends a flush, and returns the bytes that it keeps for the next.
    pub(in crate::sync) fn clear(&mut self) -> usize {
        self.spare = replace(&mut self.wire, Box::new(Tables::new(0))).into_spare();
        self.spare.capacity_bytes() + clear(&mut self.keys) + clear(&mut self.lists)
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
        let frames = self.lists.len() * self.wire.frame_length(Header { seq: i64::MAX, tick: Some(i64::MAX) });
        let fits = |lists: usize| self.has_room_for(taken.saturating_add(frames).saturating_add(lists));
        // Adding up takes time, and is seldom needed.
        let is_small = fits(self.keys.len().saturating_mul(self.wire.longest()));
        let lengths = self.keys.iter().map(|&key| self.wire.length_of(Item::general(key)));
        if is_small || fits(lengths.sum()) { Ok(()) } else { Err(Refusal::TooManyBytes) }
    }

    pub(in crate::sync) fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.room
    }

    /// Returns whether the client is sent it.
    pub(in crate::sync) fn add_list(&mut self, items: &[Item], to: &mut Recipient) -> bool {
        let (start, number) = (self.keys.len(), self.lists.len());
        let is_sent = self.wire.finish(items, to, &mut self.keys);
        if is_sent {
            self.lists.push(List { watcher: to.id, header: to.header, number, keys: start..self.keys.len() });
        }
        is_sent
    }

    /// How many messages and keys it has.
    pub(in crate::sync) fn size(&self) -> [usize; 2] {
        [self.wire.count(), self.keys.len()]
    }

    pub(in crate::sync) fn bytes(&self) -> usize {
        self.wire.bytes().saturating_add(size_of_val(&self.keys[..]) + size_of_val(&self.lists[..]))
    }
}
