//! Lists of Lua tables.

use super::{Header, Item, Key, Output, Wire};
use crate::sync::message::Message;
use crate::sync::state::Handle;

/// About what Lua takes for a message's table, for a list, and for a place in one.
const TABLE_BYTES: usize = 200;
const LIST_BYTES: usize = 96;
const ELEMENT_BYTES: usize = 16;

pub struct Tables {
    messages: Vec<Message>,
    bytes: usize,
}

impl Tables {
    pub fn new(expected: usize) -> Self {
        Self { messages: Vec::with_capacity(expected), bytes: 0 }
    }
}

impl Wire for Tables {
    fn add(&mut self, message: Message, _: Handle) -> Key {
        self.bytes += TABLE_BYTES + message.bytes();
        self.messages.push(message);
        self.messages.len() as Key - 1
    }

    fn count(&self) -> usize {
        self.messages.len()
    }

    fn length_of(&self, _: Item) -> usize {
        ELEMENT_BYTES
    }

    fn longest(&self) -> usize {
        ELEMENT_BYTES
    }

    fn frame_length(&self, _: Header) -> usize {
        LIST_BYTES
    }

    fn output(&self) -> Output<'_> {
        Output::Messages(&self.messages)
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}
