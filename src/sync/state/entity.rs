//! What a sync knows of one entity.

use std::f64::consts::TAU;

use super::entities::{Handle, NOBODY};
use super::fields::Fields;
use super::stream::Ride;
use crate::geometry::{Point, greater};
use crate::sync::message::{Motion, Pose};
use crate::sync::settings::Prediction;
use crate::{Id, Slot};

/// Under `predict`, a smaller change of heading, or of speed in proportion, is rounding. A packet could hardly show it.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// No flush has given it a position yet.
    New,
    Published,
    /// The space has removed it. It is kept until every client that holds it has been told.
    Gone,
    /// Its handle is free.
    Vacant,
}

pub struct Entity<const D: usize> {
    pub id: Id,
    pub slot: Slot,
    pub life: Life,
    /// The published position, which messages carry.
    pub position: Point<D>,
    pub fields: Fields,
    /// `None` until it is steered, or rides in a stream.
    pub course: Option<Box<Course>>,
    /// What it rides, or last rode. That orders disappearances, for which a handle that has been reused does no harm.
    pub mount: Handle,
    /// How many attachments are above it.
    pub depth: u8,
    /// These three are since it was last published.
    pub is_written: bool,
    pub is_teleported: bool,
    pub is_regrouped: bool,
    /// Whether it has ever had a field for friends.
    pub has_friends_fields: bool,
}

#[derive(Default)]
pub struct Course {
    /// As `steer` last set it.
    pub steered: Motion,
    pub published: Motion,
    /// How far the published position advances at each flush.
    pub step: [f64; 2],
    /// How far it has advanced along either axis, at most, since a stream was last told of a move.
    pub glided: f64,
    /// As last published, for a stream.
    pub ride: Option<Box<Ride>>,
}

impl<const D: usize> Entity<D> {
    pub fn new(id: Id, slot: Slot, life: Life) -> Self {
        let (fields, course, depth, is_written, is_teleported, is_regrouped, has_friends_fields) = Default::default();
        let (position, mount) = ([0.0; D], NOBODY);
        Self {
            id,
            slot,
            life,
            position,
            fields,
            course,
            mount,
            depth,
            is_written,
            is_teleported,
            is_regrouped,
            has_friends_fields,
        }
    }

    pub fn is_present(&self) -> bool {
        matches!(self.life, Life::New | Life::Published)
    }

    pub fn steered(&self) -> Motion {
        self.course.as_ref().map_or_else(Motion::default, |course| course.steered)
    }

    /// As last published.
    pub fn motion(&self) -> Motion {
        self.course.as_ref().map_or_else(Motion::default, |course| course.published)
    }

    #[inline]
    pub fn pose(&self) -> Pose {
        Pose { x: self.position[0], y: self.position[1], z: self.position.get(2).copied(), motion: self.motion() }
    }

    #[inline]
    pub fn ride(&self) -> Option<&Ride> {
        self.course.as_ref()?.ride.as_deref()
    }

    /// Whether its published position advances by itself.
    pub fn glides(&self) -> bool {
        self.course.as_ref().is_some_and(|course| course.step != [0.0; 2])
    }

    /// Moves the published position on by one flush, as clients do.
    pub fn advance(&mut self) {
        if let Some(course) = &mut self.course {
            course.glided += greater(course.step[0].abs(), course.step[1].abs());
            self.position[0] += course.step[0];
            self.position[1] += course.step[1];
        }
    }

    pub fn bytes(&self) -> usize {
        self.fields.bytes()
            + self.course.as_ref().map_or(0, |_| size_of::<Course>())
            + self.ride().map_or(0, size_of_val)
    }
}

impl Course {
    pub fn publish(&mut self, motion: Motion, prediction: Option<Prediction>) {
        self.published = motion;
        self.step = match (prediction, motion.heading, motion.speed) {
            (Some(prediction), Some(heading), Some(speed)) => {
                let (length, heading) = (speed.as_float() * prediction.interval, heading.as_float());
                [length * heading.cos(), length * heading.sin()]
            }
            _ => [0.0; 2],
        };
    }
}

impl Motion {
    /// Whether the two differ only by rounding, as when a walker is aimed at the same point in every tick.
    pub fn is_about(self, other: Self) -> bool {
        let floats = |motion: Self| Some((motion.heading?.as_float(), motion.speed?.as_float()));
        floats(self).zip(floats(other)).is_some_and(|((heading, speed), (other_heading, other_speed))| {
            let turns = (heading - other_heading) / TAU;
            (turns - turns.round()).abs() * TAU < ROUNDING && (speed - other_speed).abs() <= ROUNDING * speed.abs()
        })
    }

    /// Whether a client that predicts would move the entity.
    pub fn is_under_way(self) -> bool {
        self.heading.is_some() && self.speed.is_some_and(|speed| speed.as_float() != 0.0)
    }
}
