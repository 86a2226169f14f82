//! From bytes, which may be anything, to messages.

use std::fmt;

use prost::Message as _;

use super::schema::{self, Kind, Type};
use crate::sync::message::{FieldChange, Message, Motion, Pose};
use crate::sync::names::Name;
use crate::sync::settings::MAX_DECIMALS;
use crate::sync::value::{MAX_DEPTH, Number, Table, Value};
use crate::sync::wire::{Header, scale};

/// The longest packet that is read. Two bytes can stand for a value that takes fifty in memory.
const MAX_BYTES: usize = 16 << 20;

/// Why bytes are not a packet. It owns no memory, so Lua may jump over it when raising the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage(&'static str);

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the packet is damaged: {}", self.0)
    }
}

const NOT_PROTOBUF: Damage = Damage("it is cut short, or does not follow aoi.proto");

/// A packet whose messages are read one at a time.
pub struct Packet(schema::Packet);

impl Packet {
    /// Checks all but the content of the messages.
    pub fn open(bytes: &[u8]) -> Result<Self, Damage> {
        if bytes.len() > MAX_BYTES {
            return Err(Damage("it is over 16 MiB long"));
        }
        let packet = schema::Packet::decode(bytes).map_err(|_| NOT_PROTOBUF)?;
        if packet.seq == 0 || packet.seq > i64::MAX as u64 {
            Err(Damage("it is cut short, or has no seq"))
        } else if packet.tick > i64::MAX as u64 {
            Err(Damage("its tick is too great"))
        } else if packet.decimals > MAX_DECIMALS {
            Err(Damage("it has more than 6 decimals"))
        } else {
            Ok(Self(packet))
        }
    }

    /// Its numbers.
    pub fn header(&self) -> Header {
        Header { seq: self.0.seq as i64, tick: Some(self.0.tick as i64).filter(|&tick| tick > 0) }
    }

    /// The number of its messages.
    pub fn message_count(&self) -> usize {
        self.0.messages.len()
    }

    /// One of its messages, counted from 0.
    pub fn message(&self, at: usize) -> Result<Message, Damage> {
        let bytes = self.0.messages.get(at).ok_or(NOT_PROTOBUF)?;
        let message = schema::Message::decode(&bytes[..]).map_err(|_| NOT_PROTOBUF)?;
        let (id, pose) = (message.id, pose_of(&message, scale(self.0.decimals)));
        let event = || value_of(message.event.unwrap_or_default(), MAX_DEPTH);
        Ok(match Type::try_from(message.r#type).map_err(|_| Damage("a message has an unknown type"))? {
            Type::Reset => Message::Reset,
            Type::Disappear => Message::Disappear { id },
            Type::Appear => Message::Appear { id, pose, fields: fields_of(message.state, Vec::new())? },
            Type::Update => {
                Message::Update { id, fields: fields_of(message.state, message.removed)?, is_full: message.full }
            }
            Type::Move => Message::Move { id, pose, is_teleport: message.teleport },
            Type::Event => Message::Event { id, event: event()? },
            Type::Effect => Message::Effect { x: pose.x, y: pose.y, z: pose.z, event: event()? },
        })
    }
}

fn pose_of(message: &schema::Message, scale: f64) -> Pose {
    let (unscaled, number) = (|scaled: i64| scaled as f64 / scale, |single: f32| Number::Float(single.into()));
    let motion = Motion { heading: message.heading.map(number), speed: message.speed.map(number) };
    Pose { x: unscaled(message.x), y: unscaled(message.y), z: message.z.map(unscaled), motion }
}

fn fields_of(state: Vec<schema::StateEntry>, removed: Vec<String>) -> Result<Vec<FieldChange>, Damage> {
    let written = state.into_iter().map(|entry| {
        Ok((Name::loose(entry.key.as_bytes()), Some(value_of(entry.value.unwrap_or_default(), MAX_DEPTH)?)))
    });
    written.chain(removed.iter().map(|name| Ok((Name::loose(name.as_bytes()), None)))).collect()
}

/// `depth` is how many more tables may be nested.
fn value_of(value: schema::Value, depth: usize) -> Result<Value, Damage> {
    Ok(match value.kind.ok_or(Damage("a value is missing"))? {
        Kind::Boolean(boolean) => Value::Boolean(boolean),
        Kind::Integer(integer) => integer.into(),
        Kind::Number(float) => float.into(),
        Kind::Text(text) => text[..].into(),
        Kind::Table(table) => table_of(*table, depth.checked_sub(1).ok_or(Damage("a table is over 16 deep"))?)?.into(),
    })
}

fn table_of(table: schema::Table, depth: usize) -> Result<Table, Damage> {
    if table.keys.len() != table.values.len() {
        return Err(Damage("a table does not have one value for each key"));
    }
    let items = table.items.into_iter().map(|item| value_of(item, depth)).collect::<Result<Vec<_>, _>>()?;
    let entries = table.keys.into_iter().zip(table.values).map(|(key, value)| match value_of(key, depth)? {
        key @ Value::Text(_) => Ok((key, value_of(value, depth)?)),
        key @ Value::Number(number) if !number.as_float().is_nan() => Ok((key, value_of(value, depth)?)),
        _ => Err(Damage("a key is neither a string nor a number")),
    });
    Ok(Table::new(items, entries.collect::<Result<Vec<_>, _>>()?))
}
