//! The formats in which messages leave. A flush sees only the trait [`Wire`].

mod encoded;
mod function;
mod outbox;
pub mod protobuf;
mod tables;

pub use encoded::Encoded;
pub use outbox::{List, Outbox};

use super::message::{Message, Pose};
use super::names::Name;
use super::settings::Format;
use super::state::Fields;
use super::value::Value;
use crate::Id;

/// The number of a message in its flush.
pub type Key = u32;

/// No message.
pub const NONE: Key = Key::MAX;

/// A message in one client's list.
#[derive(Clone, Copy)]
pub struct Item {
    pub key: Key,
    /// The place in the client's view of the pair that it is about, if that has one.
    pub pair: u32,
}

impl Item {
    /// A reset, an event or a disappearance.
    pub fn general(key: Key) -> Self {
        Self { key, pair: u32::MAX }
    }
}

/// How a message carries an entity's state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Appearance,
    Update,
    FullUpdate,
}

/// One field of a message.
#[derive(PartialEq)]
pub enum Chosen {
    /// Its place among the entity's fields.
    Field(u32),
    Removal(Name),
}

/// An appearance or an update that borrows its fields, so that a format which writes bytes need not copy them.
pub struct StateMessage<'a> {
    pub id: Id,
    pub form: Form,
    pub pose: Pose,
    pub fields: &'a Fields,
    pub chosen: &'a [Chosen],
}

impl StateMessage<'_> {
    /// Each field, with its value or none if it is removed.
    fn changes(&self) -> impl Iterator<Item = (&Name, Option<&Value>)> {
        self.chosen.iter().map(|chosen| match chosen {
            &Chosen::Field(at) => (&self.fields.all()[at as usize].name, self.fields.all()[at as usize].value.as_ref()),
            Chosen::Removal(name) => (name, None),
        })
    }

    fn to_message(&self) -> Message {
        let fields = self.changes().map(|(name, value)| (name.clone(), value.cloned())).collect();
        match self.form {
            Form::Appearance => Message::Appear { id: self.id, pose: self.pose, fields },
            form => Message::Update { id: self.id, fields, is_full: form == Form::FullUpdate },
        }
    }
}

/// The messages of one flush in one format. Each is added once, however many lists have it.
pub trait Wire {
    /// Adds a reset, a disappearance or an event. The two that follow spare a format the making of a [`Message`].
    fn add(&mut self, message: Message) -> Key;

    fn add_move(&mut self, id: Id, pose: &Pose, is_teleport: bool) -> Key {
        self.add(Message::Move { id, pose: *pose, is_teleport })
    }

    fn add_state(&mut self, message: &StateMessage) -> Key {
        self.add(message.to_message())
    }

    /// How many have been added.
    fn count(&self) -> usize;

    /// The first message that waits for the game's encoder, and where its bytes go.
    fn unencoded(&mut self) -> Option<(&Message, &mut Encoded)> {
        None
    }

    /// What an encoded message adds to its client's list, in bytes.
    fn length_of(&self, item: Item) -> usize;

    fn length_of_all(&self, items: &[Item]) -> usize {
        items.iter().map(|&item| self.length_of(item)).sum()
    }

    /// No length is greater.
    fn longest(&self) -> usize;

    /// The bytes of a list beside those of its messages.
    fn frame_length(&self, _seq: i64) -> usize {
        0
    }

    /// What Lua is given.
    fn output(&self) -> Output<'_>;

    /// The memory that the messages take, here and in Lua. It is `usize::MAX` if some had to be dropped.
    fn bytes(&self) -> usize;
}

/// The two things that a flush can return.
pub enum Output<'a> {
    /// Every message by its key, to make tables of.
    Messages(&'a [Message]),
    /// A string for each list.
    Packets(&'a dyn Packets),
}

/// A format that gives each client one string.
pub trait Packets {
    /// Joins a list's messages in `buffer`, and returns the packet.
    fn packet<'a>(&self, keys: &[Key], seq: i64, buffer: &'a mut Vec<u8>) -> &'a [u8];
}

/// A wire that expects so many messages, and may take `room` bytes.
fn open(format: Format, expected: usize, room: usize) -> Box<dyn Wire> {
    match format {
        Format::Tables => Box::new(tables::Tables::new(expected)),
        Format::Function => Box::new(function::Function::new(expected, room)),
        Format::Protobuf { decimals } => Box::new(protobuf::Protobuf::new(decimals, expected, room)),
    }
}
