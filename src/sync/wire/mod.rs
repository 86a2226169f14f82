//! The formats in which messages leave. A flush sees only the trait [`Wire`].

mod compact;
mod encoded;
mod function;
mod outbox;
pub mod protobuf;
mod tables;

use std::rc::Rc;

pub use encoded::Encoded;
pub use outbox::{List, Outbox};

use super::message::{Message, Pose};
use super::names::Name;
use super::settings::{Budget, Format};
use super::state::{Baseline, Change, Fields, Handle, NOBODY, Ride, State, View};
use super::value::{Number, Table, Value};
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

    fn is_general(&self) -> bool {
        self.pair == u32::MAX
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
    /// The same, for a table of which the client has this one.
    Patch(u32, Rc<Table>),
    Removal(Name),
}

/// The entity that a move or a state is about.
pub struct Subject<'a> {
    pub id: Id,
    pub pose: Pose,
    /// These two are for a stream.
    pub change: Change,
    pub ride: Option<&'a Ride>,
}

/// What a list says beside its messages.
#[derive(Clone, Copy)]
pub struct Header {
    /// Its number among its watcher's lists.
    pub seq: i64,
    /// Only a sync with an interval has one.
    pub tick: Option<i64>,
}

/// What a flush has done to the entities' places, as one client is told of it.
#[derive(Clone, Copy)]
pub struct Changes<'a> {
    /// By handle, or empty if nothing needs them.
    pub all: &'a [Change],
    /// The entity whose true position the client gets, or [`NOBODY`].
    pub exact: Handle,
}

impl Changes<'_> {
    #[inline]
    pub fn of(self, target: Handle) -> Change {
        let change = self.all.get(target as usize).copied().unwrap_or_default();
        if target == self.exact { change.exact() } else { change }
    }
}

/// The client that a list is for.
pub struct Recipient<'a> {
    pub id: Id,
    pub header: Header,
    /// It is sent a list even if that is empty.
    pub is_due: bool,
    pub budget: Budget,
    /// The rest is for a stream. This counts the flushes between its last list and this one.
    pub quiet_ticks: u64,
    pub eye: [f64; 3],
    pub own: Handle,
    pub view: &'a mut View,
    /// The pairs that this list drops.
    pub left: &'a [(Handle, Baseline)],
    pub changes: Changes<'a>,
}

/// An appearance or an update that borrows its fields, so that a format which writes bytes need not copy them.
pub struct StateMessage<'a> {
    pub subject: Subject<'a>,
    pub form: Form,
    pub fields: &'a Fields,
    pub chosen: &'a [Chosen],
}

impl StateMessage<'_> {
    /// Each field, with its value or none if it is removed.
    fn changes(&self) -> impl Iterator<Item = (&Name, Option<&Value>)> + Clone {
        self.chosen.iter().map(|chosen| match chosen {
            &Chosen::Field(at) | &Chosen::Patch(at, _) => {
                (&self.fields.all()[at as usize].name, self.fields.all()[at as usize].value.as_ref())
            }
            Chosen::Removal(name) => (name, None),
        })
    }

    fn to_message(&self) -> Message {
        let fields = self.changes().map(|(name, value)| (name.clone(), value.cloned())).collect();
        let Subject { id, pose, .. } = self.subject;
        match self.form {
            Form::Appearance => Message::Appear { id, pose, fields },
            form => Message::Update { id, fields, is_full: form == Form::FullUpdate },
        }
    }
}

/// The messages of one flush in one format. Each is added once, however many lists have it.
pub trait Wire {
    /// Adds a reset, a disappearance, an event or an effect, about an entity or [`NOBODY`].
    ///
    /// The two that follow spare a format the making of a [`Message`].
    fn add(&mut self, message: Message, target: Handle) -> Key;

    fn add_move(&mut self, subject: &Subject, is_teleport: bool) -> Key {
        self.add(Message::Move { id: subject.id, pose: subject.pose, is_teleport }, NOBODY)
    }

    fn add_state(&mut self, message: &StateMessage) -> Key {
        self.add(message.to_message(), NOBODY)
    }

    /// How many have been added.
    fn count(&self) -> usize;

    /// The first message that waits for the game's encoder, and where its bytes go.
    fn unencoded(&mut self) -> Option<(&Message, &mut Encoded)> {
        None
    }

    /// Whether a list of encoded messages takes at most so many bytes. If it does, it is the one to be finished.
    ///
    /// If not, the lengths below hold for any part of it.
    fn fits(&mut self, list: &[Item], to: &mut Recipient, budget: usize) -> bool {
        self.frame_length(to.header) + self.length_of_all(list) <= budget
    }

    /// Takes a client's list, and returns whether it is sent. `keys` is what [`Wire::output`] will need of it.
    fn finish(&mut self, list: &[Item], to: &mut Recipient, keys: &mut Vec<Key>) -> bool {
        if keys.capacity() < keys.len() + list.len() {
            keys.reserve_exact(list.len() + crate::memory::growth(keys.len()));
        }
        keys.extend(list.iter().map(|item| item.key));
        !list.is_empty() || to.is_due
    }

    /// What an encoded message adds to its client's list, in bytes.
    fn length_of(&self, item: Item) -> usize;

    fn length_of_all(&self, items: &[Item]) -> usize {
        items.iter().map(|&item| self.length_of(item)).sum()
    }

    /// No length is greater.
    fn longest(&self) -> usize;

    /// The bytes of a list beside those of its messages.
    fn frame_length(&self, _: Header) -> usize {
        0
    }

    /// What Lua is given.
    fn output(&self) -> Output<'_>;

    /// The memory that the messages take, here and in Lua. It is `usize::MAX` if some had to be dropped.
    fn bytes(&self) -> usize;

    /// Its strings, for the next flush to write over.
    fn into_spare(self: Box<Self>) -> Encoded {
        Encoded::default()
    }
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
    /// Returns the packet of a list, which it may join in `buffer`.
    fn packet<'a>(&'a self, list: &List, keys: &[Key], buffer: &'a mut Vec<u8>) -> &'a [u8];
}

/// A wire that expects so many messages, and may take `room` bytes. It may write over the `spare` strings.
fn open<const D: usize>(state: &State<D>, expected: usize, room: usize, spare: Encoded) -> Box<dyn Wire> {
    match state.settings.format {
        Format::Tables => Box::new(tables::Tables::new(expected)),
        Format::Function => Box::new(function::Function::new(expected, spare.opened(expected, room))),
        Format::Protobuf { decimals } => Box::new(protobuf::Protobuf::new(decimals, spare.opened(expected, room))),
        Format::Compact { .. } => Box::new(compact::Compact::new(state, expected)),
    }
}

/// What coordinates are multiplied by.
pub fn scale(decimals: u32) -> f64 {
    static POWERS: [f64; 7] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
    POWERS[decimals as usize]
}

/// `number.round()`, without the library call that plain x86-64 needs.
#[inline]
fn rounded(number: f64) -> i64 {
    (number + 0.5_f64.next_down().copysign(number)) as i64
}

/// A signed number as an unsigned one that is small if it is near zero.
#[inline]
fn zigzag(integer: i64) -> u64 {
    ((integer << 1) ^ (integer >> 63)) as u64
}

/// A heading or a speed, as packets have it.
pub fn single(number: Number) -> f32 {
    (number.as_float() as f32).clamp(f32::MIN, f32::MAX)
}
