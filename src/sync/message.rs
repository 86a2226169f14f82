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

/// A field and its new value, or none if it is removed.
pub type FieldChange = (Name, Option<Value>);

/// A [`FieldChange`] that is only borrowed.
pub type LentField<'a> = (&'a Name, Option<&'a Value>);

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
}
