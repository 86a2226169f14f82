//! From messages to bytes.
//!
//! Most messages are only a few integers, which are written here directly. Other values go through prost.

use prost::Message as _;
use prost::encoding::{WireType, encoded_len_varint};

use super::schema::{self, Kind, Type};
use crate::Id;
use crate::sync::encoded::Encoded;
use crate::sync::message::{LentField, Message, Pose};
use crate::sync::value::{Number, Value};

/// The most bytes that [`write_trailer`] writes.
pub const MAX_TRAILER: usize = 13;

/// Room for a message's tag, length, type, id, pose and flags.
const MAX_HEAD: usize = 64;

/// Adds a message that has no state, as an element of `Packet.messages`.
#[inline(always)]
pub fn write_message(message: &Message, decimals: u32, out: &mut Encoded) {
    let length = match *message {
        Message::Reset => Writer::begin(out, Type::Reset, 0).length,
        Message::Disappear { id } => Writer::begin(out, Type::Disappear, id).length,
        Message::Appear { .. } | Message::Update { .. } => unreachable!("these go to write_state"),
        Message::Move { id, ref pose, is_teleport } => {
            let mut writer = Writer::begin(out, Type::Move, id);
            writer.pose(pose, decimals);
            writer.unless_zero(11, is_teleport.into());
            writer.length
        }
        Message::Event { id, ref event } => write_event(id, event, out),
    };
    close(length, out);
}

/// Adds an appearance, or without a pose an update. The sync has refused any name that is not UTF-8.
#[inline(always)]
pub fn write_state<'a>(
    id: Id,
    pose: Option<&Pose>,
    is_full: bool,
    fields: impl Iterator<Item = LentField<'a>> + Clone,
    decimals: u32,
    out: &mut Encoded,
) {
    let mut writer = Writer::begin(out, if pose.is_some() { Type::Appear } else { Type::Update }, id);
    pose.inspect(|pose| writer.pose(pose, decimals));
    let mut length = writer.length;
    for (name, value) in fields.clone().filter_map(|(name, value)| Some((name, value?))) {
        length = write_entry(name.text(), value, length, out);
    }
    for (name, _) in fields.filter(|(_, value)| value.is_none()) {
        let mut writer = Writer::resume(out, length, delimited_length(name.text().len()));
        writer.text(9, name.text());
        length = writer.length;
    }
    if is_full {
        let mut writer = Writer::resume(out, length, 2);
        writer.integer(10, 1);
        length = writer.length;
    }
    close(length, out);
}

/// Writes an element of `state` after so many bytes, and returns the new length.
fn write_entry(name: &[u8], value: &Value, length: usize, out: &mut Encoded) -> usize {
    if let Value::Number(Number::Integer(integer)) = *value {
        let mut writer = Writer::resume_entry(out, length, name, 1 + encoded_len_varint(zigzag(integer)));
        writer.integer(2, zigzag(integer));
        return writer.length;
    }
    let value = value_of(value);
    Writer::resume_entry(out, length, name, value.encoded_len()).end_with(&value)
}

fn write_event(id: Id, event: &Value, out: &mut Encoded) -> usize {
    let (length, event) = (Writer::begin(out, Type::Event, id).length, value_of(event));
    let event_length = event.encoded_len();
    let mut writer = Writer::resume(out, length, delimited_length(event_length));
    writer.delimit(12, event_length);
    writer.end_with(&event)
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
#[inline(always)]
fn delimited_length(length: usize) -> usize {
    1 + encoded_len_varint(length as u64) + length
}

/// Writes the end of a packet, and returns its length.
#[inline]
pub fn write_trailer(seq: i64, decimals: u32, bytes: &mut [u8]) -> usize {
    let mut trailer = Writer { bytes, length: 0 };
    trailer.unless_zero(3, decimals.into());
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
    #[inline(always)]
    fn resume(out: &'a mut Encoded, length: usize, more: usize) -> Self {
        Self { bytes: out.room(length + more), length }
    }

    /// Goes on with an element of `state`, up to the content of its value.
    #[inline(always)]
    fn resume_entry(out: &'a mut Encoded, length: usize, name: &[u8], value_length: usize) -> Self {
        let entry_length = delimited_length(name.len()) + delimited_length(value_length);
        let mut writer = Self::resume(out, length, delimited_length(entry_length));
        writer.delimit(8, entry_length);
        writer.text(1, name);
        writer.delimit(2, value_length);
        writer
    }

    /// Writes the content of a value, and returns the length of all.
    fn end_with(self, value: &schema::Value) -> usize {
        let (end, mut rest) = (self.bytes.len(), &mut self.bytes[self.length..]);
        value.encode(&mut rest).expect("room was made for it");
        end - rest.len()
    }

    #[inline(always)]
    fn byte(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    #[inline(always)]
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

    #[inline(always)]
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
    #[inline(always)]
    fn delimit(&mut self, field: u8, length: usize) {
        self.key(field, WireType::LengthDelimited);
        self.varint_by_bytes(length as u64);
    }

    #[inline(always)]
    fn text(&mut self, field: u8, text: &[u8]) {
        self.delimit(field, text.len());
        self.bytes[self.length..][..text.len()].copy_from_slice(text);
        self.length += text.len();
    }

    #[inline(always)]
    fn pose(&mut self, pose: &Pose, decimals: u32) {
        let scale = super::scale(decimals);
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

#[inline(always)]
fn zigzag(integer: i64) -> u64 {
    ((integer << 1) ^ (integer >> 63)) as u64
}

/// `number.round()`, without the library call that plain x86-64 needs.
#[inline(always)]
fn rounded(number: f64) -> i64 {
    (number + 0.5_f64.next_down().copysign(number)) as i64
}

fn single(number: Number) -> f32 {
    (number.as_float() as f32).clamp(f32::MIN, f32::MAX)
}

fn value_of(value: &Value) -> schema::Value {
    let kind = match value {
        Value::Boolean(boolean) => Kind::Boolean(*boolean),
        Value::Number(Number::Integer(integer)) => Kind::Integer(*integer),
        Value::Number(Number::Float(float)) => Kind::Number(*float),
        Value::Text(text) => Kind::Text(text.to_vec()),
        Value::Table(table) => Kind::Table(Box::new(schema::Table {
            items: table.items().iter().map(value_of).collect(),
            keys: table.entries().iter().map(|(key, _)| value_of(key)).collect(),
            values: table.entries().iter().map(|(_, value)| value_of(value)).collect(),
        })),
    };
    schema::Value { kind: Some(kind) }
}
