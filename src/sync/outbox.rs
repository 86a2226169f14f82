//! The messages of one flush, each made and encoded once, and the lists that refer to them.

use std::ops::Range;

use super::encoded::Encoded;
use super::message::{LentField, Message, Pose};
use super::protobuf;
use super::settings::Format;
use crate::Id;

/// A message's place in the [`Outbox`].
pub type Key = u32;

/// No message.
pub const NONE: Key = Key::MAX;

/// The encoded messages of a flush may take this many bytes, however low `max_bytes` is.
const ALWAYS_ALLOWED: usize = 16 << 20;

/// What one client is sent.
#[derive(Clone)]
pub struct List {
    /// Whose it is.
    pub watcher: Id,
    /// Its number among that watcher's lists.
    pub seq: i64,
    keys: Range<usize>,
}

/// All that one flush sends.
pub struct Outbox {
    format: Format,
    /// Empty for protobuf, which is encoded at once.
    messages: Vec<Message>,
    encoded: Encoded,
    /// The lists' messages, one list after another.
    pub(super) keys: Vec<Key>,
    lists: Vec<List>,
}

impl Outbox {
    pub(super) fn new(
        format: Format,
        max_bytes: usize,
        clients: usize,
        [expected_messages, expected_keys]: [usize; 2],
    ) -> Self {
        let messages =
            Vec::with_capacity(if matches!(format, Format::Protobuf { .. }) { 0 } else { expected_messages });
        let encoded =
            Encoded::new(if format == Format::Tables { 0 } else { expected_messages }, max_bytes.max(ALWAYS_ALLOWED));
        let (keys, lists) = (Vec::with_capacity(expected_keys), Vec::with_capacity(clients));
        Self { format, messages, encoded, keys, lists }
    }

    /// What the lists leave as.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Every message by its key, unless the format is protobuf.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// One for each client that has messages.
    pub fn lists(&self) -> &[List] {
        &self.lists
    }

    /// The keys of a list's messages.
    pub fn keys_of(&self, list: &List) -> &[Key] {
        &self.keys[list.keys.clone()]
    }

    /// The first message that waits for the game's encoder.
    pub fn unencoded(&self) -> Option<&Message> {
        self.messages.get(self.encoded.count()).filter(|_| self.format == Format::Function)
    }

    /// Where the bytes of [`Outbox::unencoded`] go.
    pub fn encoded_mut(&mut self) -> &mut Encoded {
        &mut self.encoded
    }

    /// Joins a list's encoded messages in `buffer`, and returns the packet.
    pub fn packet<'a>(&self, list: &List, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let mut length = self.encoded.join(self.keys_of(list), protobuf::MAX_TRAILER, buffer);
        if let Format::Protobuf { decimals } = self.format {
            length += protobuf::write_trailer(list.seq, decimals, &mut buffer[length..]);
        }
        &buffer[..length]
    }

    /// How many messages and keys it has.
    pub fn size(&self) -> [usize; 2] {
        [self.messages.len().max(self.encoded.count()), self.keys.len()]
    }

    /// For an appearance or an update, call [`Outbox::add_state`].
    #[inline(always)]
    pub(super) fn add(&mut self, message: Message) -> Key {
        if let Format::Protobuf { decimals } = self.format {
            protobuf::write_message(&message, decimals, &mut self.encoded);
            return self.encoded.count() as Key - 1;
        }
        self.messages.push(message);
        self.messages.len() as Key - 1
    }

    /// Adds an appearance, or without a pose an update. Protobuf needs no copy of the fields.
    #[inline(always)]
    pub(super) fn add_state<'a>(
        &mut self,
        id: Id,
        pose: Option<Pose>,
        is_full: bool,
        fields: impl Iterator<Item = LentField<'a>> + Clone,
    ) -> Key {
        if let Format::Protobuf { decimals } = self.format {
            protobuf::write_state(id, pose.as_ref(), is_full, fields, decimals, &mut self.encoded);
            return self.encoded.count() as Key - 1;
        }
        let fields = fields.map(|(name, value)| (name.clone(), value.cloned())).collect();
        self.add(match pose {
            Some(pose) => Message::Appear { id, pose, fields },
            None => Message::Update { id, fields, is_full },
        })
    }

    /// The bytes of an encoded message, or 0 for [`NONE`].
    #[inline(always)]
    pub(super) fn bytes_of(&self, key: Key) -> usize {
        if key == NONE { 0 } else { self.encoded.length_of(key) }
    }

    /// The keys that are in no list yet.
    fn open_keys(&self) -> Range<usize> {
        self.lists.last().map_or(0, |list| list.keys.end)..self.keys.len()
    }

    pub(super) fn discard_open_keys(&mut self) {
        self.keys.truncate(self.open_keys().start);
    }

    /// The bytes of a packet that has just the open keys.
    pub(super) fn open_bytes(&self, seq: i64) -> usize {
        let trailer = match self.format {
            Format::Protobuf { decimals } => protobuf::write_trailer(seq, decimals, &mut [0; protobuf::MAX_TRAILER]),
            _ => 0,
        };
        trailer + self.keys[self.open_keys()].iter().map(|&key| self.bytes_of(key)).sum::<usize>()
    }

    /// Makes a list of the open keys, and returns whether there were any.
    pub(super) fn close_list(&mut self, watcher: Id, seq: i64) -> bool {
        let keys = self.open_keys();
        let has_messages = !keys.is_empty();
        self.lists.extend(has_messages.then_some(List { watcher, seq, keys }));
        has_messages
    }
}
