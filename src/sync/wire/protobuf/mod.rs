//! Packets as aoi.proto describes them.
//!
//! A packet is its messages, each with its own tag and length, and then a trailer with `decimals`, `tick` and `seq`.
//! So a message's bytes suit every client. And since `seq` is never 0, a packet that is cut anywhere shows it.

mod decode;
mod encode;
mod schema;

pub use decode::{Damage, Packet};
use encode::{MAX_TRAILER, write_message, write_move, write_state, write_trailer};

use super::{Encoded, Header, Item, Key, List, Output, Packets, StateMessage, Subject, Wire};
use crate::sync::message::Message;
use crate::sync::state::Handle;

pub(super) struct Protobuf {
    decimals: u32,
    encoded: Encoded,
}

impl Protobuf {
    pub fn new(decimals: u32, encoded: Encoded) -> Self {
        Self { decimals, encoded }
    }
}

impl Wire for Protobuf {
    fn add(&mut self, message: Message, _: Handle) -> Key {
        write_message(&message, self.decimals, &mut self.encoded);
        self.encoded.count() as Key - 1
    }

    fn add_move(&mut self, subject: &Subject, is_teleport: bool) -> Key {
        write_move(subject.id, &subject.pose, is_teleport, self.decimals, &mut self.encoded);
        self.encoded.count() as Key - 1
    }

    fn add_state(&mut self, message: &StateMessage) -> Key {
        write_state(message, self.decimals, &mut self.encoded);
        self.encoded.count() as Key - 1
    }

    fn count(&self) -> usize {
        self.encoded.count()
    }

    fn length_of(&self, item: Item) -> usize {
        self.encoded.length_of(item.key)
    }

    fn longest(&self) -> usize {
        self.encoded.longest()
    }

    fn frame_length(&self, header: Header) -> usize {
        write_trailer(header, self.decimals, &mut [0; MAX_TRAILER])
    }

    fn output(&self) -> Output<'_> {
        Output::Packets(self)
    }

    fn bytes(&self) -> usize {
        self.encoded.bytes()
    }

    fn into_spare(self: Box<Self>) -> Encoded {
        self.encoded
    }
}

impl Packets for Protobuf {
    fn packet<'a>(&'a self, list: &List, keys: &[Key], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let length = self.encoded.join(keys, MAX_TRAILER, buffer);
        let length = length + write_trailer(list.header, self.decimals, &mut buffer[length..]);
        &buffer[..length]
    }
}
