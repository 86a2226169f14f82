//! From messages to bytes.
//!
//! Most messages are only a few numbers, which are written here directly. Names and values go through prost.

use prost::Message as _;
use prost::encoding::{self, WireType};

use super::schema::{self, Kind, Type};
use crate::sync::message::{FieldChange, Message, Pose};
use crate::sync::value::{Number, Value};

/// The most bytes that [`write_trailer`] writes.
pub const MAX_TRAILER: usize = 13;

/// Room for a message's tag, length, type, id, pose and teleport flag.
const MAX_HEAD: usize = 64;

/// Writes a message as an element of `Packet.messages` at the start of a buffer, and returns its length.
#[inline(always)]
pub fn write_message(message: &Message, decimals: u32, buffer: &mut Vec<u8>) -> usize {
    let (kind, id, pose, has_more) = match message {
        Message::Reset => (Type::Reset, 0, None, false),
        Message::Disappear { id } => (Type::Disappear, *id, None, false),
        Message::Appear { id, pose, fields } => (Type::Appear, *id, Some(pose), !fields.is_empty()),
        Message::Update { id, .. } => (Type::Update, *id, None, true),
        Message::Move { id, pose, .. } => (Type::Move, *id, Some(pose), false),
        Message::Event { id, .. } => (Type::Event, *id, None, true),
    };
    buffer.resize(MAX_HEAD, 0);
    let mut head = Writer { bytes: &mut buffer[..MAX_HEAD], length: 0 };
    head.key(2, WireType::LengthDelimited);
    head.byte(0);
    head.unless_zero(1, kind as u64);
    head.unless_zero(2, zigzag(id));
    if let Some(pose) = pose {
        head.pose(pose, super::scale(decimals));
    }
    head.unless_zero(11, matches!(message, Message::Move { is_teleport: true, .. }).into());
    let length = head.length;
    buffer[1] = length as u8 - 2;
    if has_more { write_rest(message, length, buffer) } else { length }
}

/// Adds the state or the event to a message's head, and corrects its length.
fn write_rest(message: &Message, head_length: usize, buffer: &mut Vec<u8>) -> usize {
    buffer.truncate(head_length);
    match message {
        Message::Appear { fields, .. } | Message::Update { fields, .. } => write_fields(fields, buffer),
        Message::Event { event, .. } => encoding::message::encode(12, &value_of(event), buffer),
        _ => {}
    }
    if matches!(message, Message::Update { is_full: true, .. }) {
        encoding::bool::encode(10, &true, buffer);
    }
    let mut length = Writer { bytes: &mut [0; 10], length: 0 };
    length.varint(buffer.len() as u64 - 2);
    match length.bytes[..length.length] {
        [byte] => buffer[1] = byte,
        ref bytes => _ = buffer.splice(1..2, bytes.iter().copied()),
    }
    buffer.len()
}

/// The sync has refused any name that is not UTF-8.
fn write_fields(fields: &[FieldChange], buffer: &mut Vec<u8>) {
    let write_start = |field, length: usize, buffer: &mut Vec<u8>| {
        encoding::encode_key(field, WireType::LengthDelimited, buffer);
        encoding::encode_varint(length as u64, buffer);
    };
    let field_length = |length: usize| 1 + encoding::encoded_len_varint(length as u64) + length;
    for (name, value) in fields.iter().filter_map(|(name, value)| Some((name.text(), value_of(value.as_ref()?)))) {
        write_start(8, field_length(name.len()) + field_length(value.encoded_len()), buffer);
        write_start(1, name.len(), buffer);
        buffer.extend_from_slice(name);
        encoding::message::encode(2, &value, buffer);
    }
    for (name, _) in fields.iter().filter(|field| field.1.is_none()) {
        write_start(9, name.text().len(), buffer);
        buffer.extend_from_slice(name.text());
    }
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

impl Writer<'_> {
    #[inline(always)]
    fn byte(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    #[inline(always)]
    fn key(&mut self, field: u8, wire_type: WireType) {
        self.byte(field << 3 | wire_type as u8);
    }

    #[inline(always)]
    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    #[inline(always)]
    fn unless_zero(&mut self, field: u8, value: u64) {
        if value != 0 {
            self.key(field, WireType::Varint);
            self.varint(value);
        }
    }

    #[inline(always)]
    fn pose(&mut self, pose: &Pose, scale: f64) {
        self.unless_zero(3, zigzag(rounded(pose.x * scale)));
        self.unless_zero(4, zigzag(rounded(pose.y * scale)));
        if let Some(z) = pose.z {
            self.key(5, WireType::Varint);
            self.varint(zigzag(rounded(z * scale)));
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
