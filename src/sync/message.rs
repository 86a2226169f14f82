//! What a client is told. A message is complete in itself: nothing that changes later can reach it.

use super::names::Name;
use super::value::{Number, Value};
use crate::Id;

/// What a client extrapolates by.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Radians from +x.
    pub heading: Option<Number>,
    /// Distance per second.
    pub speed: Option<Number>,
}

/// Where an entity is, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Pose {
    pub x: f64,
    pub y: f64,
    pub z: Option<f64>,
    pub motion: Motion,
}

/// A point with a z, which is 0 in 2D.
pub fn widen<const D: usize>(point: [f64; D]) -> [f64; 3] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

/// A field and its new value, or none if it is removed.
pub type FieldChange = (Name, Option<Value>);

/// One of the messages in docs/sync.md.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Message {
    Reset,
    Disappear { id: Id },
    Appear { id: Id, pose: Pose, fields: Vec<FieldChange> },
    Update { id: Id, fields: Vec<FieldChange>, is_full: bool },
    Move { id: Id, pose: Pose, is_teleport: bool },
    Event { id: Id, event: Value },
    Effect { x: f64, y: f64, z: Option<f64>, event: Value },
}

impl Message {
    /// The fields of an appearance or an update.
    pub fn fields(&self) -> &[FieldChange] {
        match self {
            Self::Appear { fields, .. } | Self::Update { fields, .. } => fields,
            _ => &[],
        }
    }

    /// The memory that it would hold if it shared none.
    pub(super) fn bytes(&self) -> usize {
        let event = if let Self::Event { event, .. } | Self::Effect { event, .. } = self { Some(event) } else { None };
        let values = self.fields().iter().flat_map(|(_, value)| value).chain(event);
        size_of::<Self>() + size_of_val(self.fields()) + values.map(Value::bytes).sum::<usize>()
    }
}
