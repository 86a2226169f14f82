//! From messages to bytes.
//!
//! Most messages are only a few numbers, which are written here directly. prost writes whatever follows them.

use prost::Message as _;
use prost::encoding::WireType;

use super::schema::{self, Kind, Type};
use crate::sync::message::{FieldChange, Message, Pose};
use crate::sync::value::{Number, Value};

/// The most bytes that [`write_trailer`] writes.
pub const MAX_TRAILER: usize = 13;

/// Room for a message's tag, length, type, id, pose and teleport flag.
const MAX_HEAD: usize = 64;

/// Appends a message as an element of `Packet.messages`.
#[inline]
pub fn write_message(message: &Message, decimals: u32, bytes: &mut Vec<u8>) {
    let (kind, id, pose) = match message {
        Message::Reset => (Type::Reset, 0, None),
        Message::Disappear { id } => (Type::Disappear, *id, None),
        Message::Appear { id, pose, .. } => (Type::Appear, *id, Some(pose)),
        Message::Update { id, .. } => (Type::Update, *id, None),
        Message::Move { id, pose, .. } => (Type::Move, *id, Some(pose)),
        Message::Event { id, .. } => (Type::Event, *id, None),
    };
    let start = bytes.len();
    bytes.extend_from_slice(&[0; MAX_HEAD]);
    let mut head = Writer { bytes: &mut bytes[start..], length: 0 };
    head.key(2, WireType::LengthDelimited);
    head.byte(0);
    head.unless_zero(1, kind as u64);
    head.unless_zero(2, zigzag(id));
    pose.inspect(|pose| head.pose(pose, super::scale(decimals)));
    head.unless_zero(11, matches!(message, Message::Move { is_teleport: true, .. }).into());
    let length = head.length;
    bytes[start + 1] = length as u8 - 2;
    bytes.truncate(start + length);

    match message {
        Message::Appear { fields, .. } if !fields.is_empty() => extend(start, &with_fields(fields), bytes),
        Message::Update { fields, is_full, .. } => {
            extend(start, &schema::Message { full: *is_full, ..with_fields(fields) }, bytes)
        }
        Message::Event { event, .. } => {
            extend(start, &schema::Message { event: Some(value_of(event)), ..Default::default() }, bytes)
        }
        _ => {}
    }
}

/// Adds fields to the message that begins at `start`, and corrects its length.
fn extend(start: usize, rest: &schema::Message, bytes: &mut Vec<u8>) {
    rest.encode(bytes).expect("a vector grows as needed");
    let mut length = Writer { bytes: &mut [0; 10], length: 0 };
    length.varint((bytes.len() - start - 2) as u64);
    bytes.splice(start + 1..start + 2, length.bytes[..length.length].iter().copied());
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

fn with_fields(fields: &[FieldChange]) -> schema::Message {
    let mut message = schema::Message::default();
    for (name, value) in fields {
        // The sync has refused any name that is not UTF-8.
        let key = String::from_utf8_lossy(name.text()).into_owned();
        match value {
            Some(value) => message.state.push(schema::StateEntry { key, value: Some(value_of(value)) }),
            None => message.removed.push(key),
        }
    }
    message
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
