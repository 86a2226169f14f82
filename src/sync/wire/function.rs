//! The strings that the game's encoder makes of messages.

use super::{Encoded, Item, Key, List, Output, Packets, Wire};
use crate::sync::message::Message;
use crate::sync::state::Handle;

pub struct Function {
    messages: Vec<Message>,
    message_bytes: usize,
    encoded: Encoded,
}

impl Function {
    pub fn new(expected: usize, encoded: Encoded) -> Self {
        Self { messages: Vec::with_capacity(expected), message_bytes: 0, encoded }
    }
}

impl Wire for Function {
    fn add(&mut self, message: Message, _: Handle) -> Key {
        self.message_bytes += size_of::<Message>() + size_of_val(message.fields());
        self.messages.push(message);
        self.messages.len() as Key - 1
    }

    fn count(&self) -> usize {
        self.messages.len()
    }

    fn unencoded(&mut self) -> Option<(&Message, &mut Encoded)> {
        Some((self.messages.get(self.encoded.count())?, &mut self.encoded))
    }

    fn length_of(&self, item: Item) -> usize {
        self.encoded.length_of(item.key)
    }

    fn longest(&self) -> usize {
        self.encoded.longest()
    }

    fn output(&self) -> Output<'_> {
        Output::Packets(self)
    }

    fn bytes(&self) -> usize {
        self.encoded.bytes().saturating_add(self.message_bytes)
    }

    fn into_spare(self: Box<Self>) -> Encoded {
        self.encoded
    }
}

impl Packets for Function {
    fn packet<'a>(&'a self, _: &List, keys: &[Key], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let length = self.encoded.join(keys, 0, buffer);
        &buffer[..length]
    }
}
