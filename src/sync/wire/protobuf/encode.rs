//! From messages to bytes. They are written in place, with no copy of an entity's state.

use prost::encoding::{WireType, encoded_len_varint};

use super::schema::Type;
use crate::Id;
use crate::sync::message::{Message, Motion, Pose};
use crate::sync::value::{Number, Table, Value};
use crate::sync::wire::{Encoded, Form, Header, StateMessage, rounded, scale, single, zigzag};

/// The most bytes that [`write_trailer`] writes.
pub const MAX_TRAILER: usize = 24;

/// Room for a message's tag, length, type, id, pose and flags.
const MAX_HEAD: usize = 64;

/// Adds a reset, a disappearance, an event or an effect, as an element of `Packet.messages`.
pub fn write_message(message: &Message, decimals: u32, out: &mut Encoded) {
    let length = match *message {
        Message::Reset => Writer::begin(out, Type::Reset, 0).length,
        Message::Disappear { id } => Writer::begin(out, Type::Disappear, id).length,
        Message::Event { id, ref event } => write_event(Writer::begin(out, Type::Event, id).length, event, out),
        Message::Effect { x, y, z, ref event } => {
            let mut writer = Writer::begin(out, Type::Effect, 0);
            writer.pose(&Pose { x, y, z, motion: Motion::default() }, decimals);
            write_event(writer.length, event, out)
        }
        _ => unreachable!("the rest go to write_move and write_state"),
    };
    close(length, out);
}

pub fn write_move(id: Id, pose: &Pose, is_teleport: bool, decimals: u32, out: &mut Encoded) {
    let mut writer = Writer::begin(out, Type::Move, id);
    writer.pose(pose, decimals);
    writer.unless_zero(11, is_teleport.into());
    close(writer.length, out);
}

/// Adds an appearance or an update. The sync has refused any name that is not UTF-8.
pub fn write_state(message: &StateMessage, decimals: u32, out: &mut Encoded) {
    let is_appearance = message.form == Form::Appearance;
    let mut writer = Writer::begin(out, if is_appearance { Type::Appear } else { Type::Update }, message.subject.id);
    if is_appearance {
        writer.pose(&message.subject.pose, decimals);
    }
    let mut length = writer.length;
    for (name, value) in message.changes().filter_map(|(name, value)| Some((name.text(), value?))) {
        let value_length = value_length(value);
        let entry_length = delimited_length(name.len()) + delimited_length(value_length);
        let mut writer = Writer::resume(out, length, delimited_length(entry_length));
        writer.delimit(8, entry_length);
        writer.text(1, name);
        writer.value(2, value, value_length);
        length = writer.length;
    }
    for (name, _) in message.changes().filter(|(_, value)| value.is_none()) {
        let mut writer = Writer::resume(out, length, delimited_length(name.text().len()));
        writer.text(9, name.text());
        length = writer.length;
    }
    if message.form == Form::FullUpdate {
        let mut writer = Writer::resume(out, length, 2);
        writer.integer(10, 1);
        length = writer.length;
    }
    close(length, out);
}

/// Ends a message that has `length` bytes with an event, and returns its new length.
fn write_event(length: usize, event: &Value, out: &mut Encoded) -> usize {
    let event_length = value_length(event);
    let mut writer = Writer::resume(out, length, delimited_length(event_length));
    writer.value(12, event, event_length);
    writer.length
}

/// The bytes of the content of a `Value`.
#[inline(always)]
fn value_length(value: &Value) -> usize {
    match value {
        Value::Boolean(_) => 2,
        Value::Number(Number::Integer(integer)) => 1 + encoded_len_varint(zigzag(*integer)),
        Value::Number(Number::Float(_)) => 9,
        Value::Text(text) => delimited_length(text.len()),
        Value::Table(table) => delimited_length(table_length(table)),
    }
}

#[inline(never)]
fn table_length(table: &Table) -> usize {
    table.cells().iter().map(|value| delimited_length(value_length(value))).sum()
}

/// Fills in a message's length, for which [`Writer::begin`] left one byte.
#[inline(always)]
fn close(length: usize, out: &mut Encoded) {
    let more = encoded_len_varint(length as u64 - 2) - 1;
    let bytes = out.room(length + more);
    if more > 0 {
        bytes.copy_within(2..length, 2 + more);
        Writer { bytes, length: 1 }.varint_by_bytes(length as u64 - 2);
    } else {
        bytes[1] = length as u8 - 2;
    }
    out.close(length + more);
}

/// The bytes of a field that has so many after its key and length.
#[inline]
fn delimited_length(length: usize) -> usize {
    if length < 0x80 { 2 + length } else { 1 + encoded_len_varint(length as u64) + length }
}

/// Writes the end of a packet, and returns its length.
#[inline]
pub fn write_trailer(Header { seq, tick }: Header, decimals: u32, bytes: &mut [u8]) -> usize {
    let mut trailer = Writer { bytes, length: 0 };
    trailer.unless_zero(3, decimals.into());
    trailer.unless_zero(4, tick.unwrap_or(0) as u64);
    trailer.unless_zero(1, seq as u64);
    trailer.length
}

/// Writes fields, by their numbers in aoi.proto.
struct Writer<'a> {
    bytes: &'a mut [u8],
    length: usize,
}

impl<'a> Writer<'a> {
    /// Starts a message, with room for all but its state or event.
    #[inline(always)]
    fn begin(out: &'a mut Encoded, kind: Type, id: Id) -> Self {
        let mut writer = Self { bytes: &mut out.room(MAX_HEAD)[..MAX_HEAD], length: 0 };
        writer.key(2, WireType::LengthDelimited);
        writer.byte(0);
        writer.unless_zero(1, kind as u64);
        writer.unless_zero(2, zigzag(id));
        writer
    }

    /// Goes on with a message that has `length` bytes, with room for `more`.
    #[inline]
    fn resume(out: &'a mut Encoded, length: usize, more: usize) -> Self {
        Self { bytes: out.room(length + more), length }
    }

    /// Writes a field that is a `Value`, whose content has that length.
    #[inline(always)]
    fn value(&mut self, field: u8, value: &Value, length: usize) {
        self.delimit(field, length);
        match value {
            Value::Boolean(boolean) => self.integer(1, (*boolean).into()),
            Value::Number(Number::Integer(integer)) => self.integer(2, zigzag(*integer)),
            Value::Number(Number::Float(float)) => {
                self.key(3, WireType::SixtyFourBit);
                float.to_le_bytes().into_iter().for_each(|byte| self.byte(byte));
            }
            Value::Text(text) => self.text(4, text),
            Value::Table(table) => self.length = Writer { bytes: self.bytes, ..*self }.table(table),
        }
    }

    /// Returns the new length. Taking a copy of the writer lets the caller keep its own in registers.
    #[inline(never)]
    fn table(mut self, table: &Table) -> usize {
        self.delimit(5, table_length(table));
        table.items().iter().for_each(|item| self.value(1, item, value_length(item)));
        table.entries().iter().for_each(|[key, _]| self.value(2, key, value_length(key)));
        table.entries().iter().for_each(|[_, value]| self.value(3, value, value_length(value)));
        self.length
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    #[inline]
    fn key(&mut self, field: u8, wire_type: WireType) {
        self.byte(field << 3 | wire_type as u8);
    }

    /// Writes over up to three bytes after it. How long a coordinate is, is a toss-up, so that must not be a branch.
    #[inline(always)]
    fn varint(&mut self, value: u64) {
        if value >= 1 << 28 {
            return self.varint_by_bytes(value);
        }
        let (length, bits) = (encoded_len_varint(value), value as u32);
        let groups = (0..4).fold(0, |groups, at| groups | (bits << at & 0x7F << (8 * at)));
        let goes_on = 0x0080_8080 >> (32 - 8 * length);
        self.bytes[self.length..self.length + 4].copy_from_slice(&(groups | goes_on).to_le_bytes());
        self.length += length;
    }

    #[inline]
    fn varint_by_bytes(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    #[inline(always)]
    fn integer(&mut self, field: u8, value: u64) {
        self.key(field, WireType::Varint);
        self.varint(value);
    }

    #[inline(always)]
    fn unless_zero(&mut self, field: u8, value: u64) {
        if value != 0 {
            self.integer(field, value);
        }
    }

    /// Starts a field with so many bytes of content.
    #[inline]
    fn delimit(&mut self, field: u8, length: usize) {
        self.key(field, WireType::LengthDelimited);
        self.varint_by_bytes(length as u64);
    }

    #[inline]
    fn text(&mut self, field: u8, text: &[u8]) {
        self.delimit(field, text.len());
        self.bytes[self.length..][..text.len()].copy_from_slice(text);
        self.length += text.len();
    }

    #[inline(always)]
    fn pose(&mut self, pose: &Pose, decimals: u32) {
        let scale = scale(decimals);
        self.unless_zero(3, zigzag(rounded(pose.x * scale)));
        self.unless_zero(4, zigzag(rounded(pose.y * scale)));
        if let Some(z) = pose.z {
            self.integer(5, zigzag(rounded(z * scale)));
        }
        for (field, number) in [(6, pose.motion.heading), (7, pose.motion.speed)] {
            if let Some(number) = number {
                self.key(field, WireType::ThirtyTwoBit);
                single(number).to_le_bytes().into_iter().for_each(|byte| self.byte(byte));
            }
        }
    }
}
