//! The messages of one flush, each made and encoded once, and the lists that refer to them.

use std::ops::Range;

use super::encoded::Encoded;
use super::message::Message;
use super::protobuf;
use super::settings::Format;
use crate::Id;

/// A message's place in the [`Outbox`].
pub type Key = u32;

/// No message.
pub const NONE: Key = Key::MAX;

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
    messages: Vec<Message>,
    encoded: Encoded,
    /// The lists' messages, one list after another.
    pub(super) keys: Vec<Key>,
    lists: Vec<List>,
}

impl Outbox {
    pub(super) fn new(format: Format, expected_messages: usize, expected_keys: usize) -> Self {
        let (messages, keys) = (Vec::with_capacity(expected_messages), Vec::with_capacity(expected_keys));
        let encoded = Encoded::new(if format == Format::Tables { 0 } else { expected_messages });
        Self { format, messages, encoded, keys, lists: Vec::new() }
    }

    /// What the lists leave as.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Every message, by its key.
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

    /// The first message that has no bytes yet.
    pub fn unencoded(&self) -> Option<&Message> {
        self.messages.get(self.encoded.count())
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

    pub(super) fn add(&mut self, message: Message) -> Key {
        self.messages.push(message);
        self.messages.len() as Key - 1
    }

    /// Encodes the new messages if that needs no help, and returns whether all now have their bytes.
    pub(super) fn encode(&mut self) -> bool {
        if let Format::Protobuf { decimals } = self.format {
            let new = &self.messages[self.encoded.count()..];
            self.encoded.extend(new, |message, bytes| protobuf::write_message(message, decimals, bytes));
        }
        self.unencoded().is_none()
    }

    /// The bytes of an encoded message, or 0 for [`NONE`].
    #[inline(always)]
    pub(super) fn bytes_of(&self, key: Key) -> usize {
        if key == NONE { 0 } else { self.encoded.length_of(key) }
    }

    /// The keys that are in no list yet.
    pub(super) fn open_keys(&self) -> Range<usize> {
        self.lists.last().map_or(0, |list| list.keys.end)..self.keys.len()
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
