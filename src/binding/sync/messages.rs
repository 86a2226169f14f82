//! Makes the tables of messages.

use std::ffi::c_int;

use super::plain;
use crate::Id;
use crate::binding::stack::Stack;
use crate::sync::{FieldChange, Header, Message, Pose};

/// The keys and types of messages, in the order of [`WORDS`].
#[derive(Clone, Copy)]
enum Word {
    Type,
    Id,
    X,
    Y,
    Z,
    Heading,
    Speed,
    State,
    Removed,
    Full,
    Teleport,
    Event,
    Reset,
    Disappear,
    Appear,
    Update,
    Move,
    Seq,
    Tick,
    Effect,
}

#[rustfmt::skip]
const WORDS: [&str; 20] = [
    "type", "id", "x", "y", "z", "heading", "speed", "state", "removed", "full", "teleport", "event",
    "reset", "disappear", "appear", "update", "move", "seq", "tick", "effect",
];

/// Keeps the words on the stack, where copying one is quicker than making it. All its calls may collect.
#[derive(Clone, Copy)]
pub struct Tables<'call> {
    stack: Stack<'call>,
    first_word: c_int,
    /// The index of a table that stands for every empty state.
    empty_state: Option<c_int>,
}

impl<'call> Tables<'call> {
    pub fn new(stack: Stack<'call>) -> Self {
        stack.reserve(WORDS.len() as c_int + plain::FRAME);
        let first_word = stack.top() + 1;
        WORDS.iter().for_each(|word| stack.push_str(word));
        Self { stack, first_word, empty_state: None }
    }

    /// For a reader that keeps no table.
    pub fn lending(stack: Stack<'call>) -> Self {
        let tables = Self::new(stack);
        stack.push_table(0, 0);
        Self { empty_state: Some(stack.top()), ..tables }
    }

    /// Pushes a list with no messages yet.
    pub fn push_list(self, length: usize, header: Header) {
        self.stack.push_table(length, 1);
        self.set(Word::Seq, || self.stack.push_integer(header.seq));
        self.set_tick(header);
    }

    /// Gives the list on top its tick, if it has one.
    #[inline]
    pub fn set_tick(self, header: Header) {
        if let Some(tick) = header.tick {
            self.set(Word::Tick, || self.stack.push_integer(tick));
        }
    }

    pub fn push(self, message: &Message) {
        let stack = self.stack;
        stack.push_table(0, field_count(message));
        self.fill(message);
    }

    /// Writes a message into the table on top.
    #[inline]
    pub fn fill(self, message: &Message) {
        let stack = self.stack;
        match *message {
            Message::Reset => self.set(Word::Type, || self.push_word(Word::Reset)),
            Message::Disappear { id } => self.start(Word::Disappear, id, None),
            Message::Appear { id, ref pose, ref fields } => {
                self.start(Word::Appear, id, Some(pose));
                self.set_fields(fields);
            }
            Message::Update { id, ref fields, is_full } => {
                self.start(Word::Update, id, None);
                self.set_fields(fields);
                self.set_flag(Word::Full, is_full);
            }
            Message::Move { id, ref pose, is_teleport } => {
                self.start(Word::Move, id, Some(pose));
                self.set_flag(Word::Teleport, is_teleport);
            }
            Message::Event { id, ref event } => {
                self.start(Word::Event, id, None);
                self.set(Word::Event, || plain::push(stack, event));
            }
            Message::Effect { x, y, z, ref event } => {
                self.set(Word::Type, || self.push_word(Word::Effect));
                for (key, coordinate) in [(Word::X, x), (Word::Y, y)].into_iter().chain(z.map(|z| (Word::Z, z))) {
                    self.set(key, || stack.push_number(coordinate));
                }
                self.set(Word::Event, || plain::push(stack, event));
            }
        }
    }

    #[inline]
    fn start(self, kind: Word, id: Id, pose: Option<&Pose>) {
        let stack = self.stack;
        self.push_word(Word::Type);
        self.push_word(kind);
        self.push_word(Word::Id);
        stack.push_integer(id);
        let Some(pose) = pose else { return stack.set_pairs(2) };
        self.push_word(Word::X);
        stack.push_number(pose.x);
        self.push_word(Word::Y);
        stack.push_number(pose.y);
        stack.set_pairs(4);
        self.set_rest_of(pose);
    }

    #[inline]
    fn set_rest_of(self, pose: &Pose) {
        let stack = self.stack;
        if let Some(z) = pose.z {
            self.set(Word::Z, || stack.push_number(z));
        }
        for (key, number) in [(Word::Heading, pose.motion.heading), (Word::Speed, pose.motion.speed)] {
            if let Some(number) = number {
                self.set(key, || plain::push_number(stack, number));
            }
        }
    }

    fn set_fields(self, fields: &[FieldChange]) {
        let stack = self.stack;
        if let (Some(empty), []) = (self.empty_state, fields) {
            return self.set(Word::State, || stack.push_copy(empty));
        }
        let removed = || fields.iter().filter(|field| field.1.is_none());
        let removed_count = removed().count();
        self.set(Word::State, || {
            stack.push_table(0, (fields.len() - removed_count).min(1 << 26) as c_int);
            for (name, value) in fields.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
                stack.push_bytes(name.text());
                plain::push(stack, value);
                stack.set(-3);
            }
        });
        if removed_count > 0 {
            self.set(Word::Removed, || {
                stack.push_table(removed_count, 0);
                for ((name, _), key) in removed().zip(1..) {
                    stack.push_bytes(name.text());
                    stack.raw_set(-2, key);
                }
            });
        }
    }

    #[inline]
    fn set_flag(self, key: Word, is_set: bool) {
        if is_set {
            self.set(key, || self.stack.push_boolean(true));
        }
    }

    #[inline]
    fn set(self, key: Word, push: impl FnOnce()) {
        self.push_word(key);
        push();
        self.stack.set(-3);
    }

    #[inline]
    fn push_word(self, word: Word) {
        self.stack.push_copy(self.first_word + word as c_int);
    }
}

/// How many fields a message's table has, or for an update may have.
pub fn field_count(message: &Message) -> c_int {
    let of_pose = |pose: &Pose| {
        2 + [pose.z.is_some(), pose.motion.heading.is_some(), pose.motion.speed.is_some()]
            .map(c_int::from)
            .iter()
            .sum::<c_int>()
    };
    match message {
        Message::Reset => 1,
        Message::Disappear { .. } => 2,
        Message::Appear { pose, .. } => 3 + of_pose(pose),
        Message::Update { .. } => 4,
        Message::Move { pose, is_teleport, .. } => 2 + of_pose(pose) + c_int::from(*is_teleport),
        Message::Event { .. } => 3,
        Message::Effect { .. } => 5,
    }
}

/// How many values [`shape_of`] has.
pub const SHAPES: usize = 10;

/// Messages of one shape have the same keys, so one can be written over another. Those that are rare have none.
pub fn shape_of(message: &Message) -> Option<usize> {
    let of_pose =
        |pose: &Pose| usize::from(pose.motion.heading.is_some()) + 2 * usize::from(pose.motion.speed.is_some());
    match message {
        Message::Move { pose, is_teleport: false, .. } => Some(of_pose(pose)),
        Message::Appear { pose, .. } => Some(4 + of_pose(pose)),
        Message::Disappear { .. } => Some(8),
        Message::Update { fields, is_full: false, .. } if fields.iter().all(|field| field.1.is_some()) => Some(9),
        _ => None,
    }
}
