//! What a sync knows of one entity.

use std::num::NonZeroU32;

use super::clock::{NEVER, Time};
use super::message::{Motion, Pose};
use super::settings::Prediction;
use super::state::State;
use crate::Id;
use crate::geometry::{Point, distance2};

/// Tells an entity from the others that have had its id or its slot.
pub type Life = NonZeroU32;

pub struct Entity<const D: usize> {
    /// `None` while the sync has no use for the slot.
    pub life: Option<Life>,
    pub id: Id,
    /// It is in the list of those to publish at the next flush.
    pub is_touched: bool,
    /// It has an event to send.
    pub emits: bool,
    /// Its options have changed since the last flush, and so may its friends.
    pub is_regrouped: bool,
    /// These three save a look at the details: whether it was ever steered or teleported,
    /// whether a flush has ever published a teleport, and whether its state has fields for friends.
    pub has_course: bool,
    has_teleported: bool,
    pub has_friends_fields: bool,
    /// The published position, which messages carry. Meaningless until `moved_at` is set.
    pub position: Point<D>,
    pub moved_at: Time,
    /// When a field last changed.
    pub changed_at: Time,
    /// `None` for an entity that only ever moved.
    pub details: Option<Box<Details>>,
}

#[derive(Default)]
pub struct Details {
    pub state: State,
    /// As `steer` last set it.
    pub next_motion: Motion,
    /// As last published.
    pub motion: Motion,
    pub steered_at: Time,
    pub will_teleport: bool,
    pub teleported_at: Time,
    /// How far the published position advances at each flush.
    pub step: [f64; 2],
}

impl<const D: usize> Default for Entity<D> {
    fn default() -> Self {
        Self {
            life: None,
            id: 0,
            is_touched: false,
            emits: false,
            is_regrouped: false,
            has_course: false,
            has_teleported: false,
            has_friends_fields: false,
            position: [0.0; D],
            moved_at: NEVER,
            changed_at: NEVER,
            details: None,
        }
    }
}

impl<const D: usize> Entity<D> {
    pub fn is_published(&self) -> bool {
        self.moved_at != NEVER
    }

    pub fn state(&self) -> Option<&State> {
        self.details.as_ref().map(|details| &details.state)
    }

    /// Back to the default, but still in the list of the touched.
    pub fn clear(&mut self) {
        *self = Self { is_touched: self.is_touched, ..Self::default() };
    }

    #[inline(always)]
    fn course(&self) -> Option<&Details> {
        if self.has_course { self.details.as_deref() } else { None }
    }

    #[inline(always)]
    pub fn pose(&self) -> Pose {
        let motion = self.course().map_or_else(Motion::default, |details| details.motion);
        Pose { x: self.position[0], y: self.position[1], z: self.position.get(2).copied(), motion }
    }

    /// Whether its published position advances by itself.
    pub fn glides(&self) -> bool {
        self.course().is_some_and(|details| details.step != [0.0; 2])
    }

    pub fn teleported_after(&self, time: Time) -> bool {
        self.has_teleported && self.course().is_some_and(|details| details.teleported_at > time)
    }

    pub fn steered_after(&self, time: Time) -> bool {
        self.course().is_some_and(|details| details.steered_at > time)
    }

    /// Brings the published position and motion up to the flush at `now`.
    #[inline]
    pub fn publish(&mut self, truth: Point<D>, now: Time, prediction: Option<Prediction>) {
        let mut is_forced = !self.is_published();
        if let (true, Some(details)) = (self.has_course, &mut self.details) {
            self.has_teleported |= details.will_teleport;
            self.position[0] += details.step[0];
            self.position[1] += details.step[1];
            is_forced |= details.publish(now, prediction);
        }
        let is_close = match prediction {
            Some(Prediction { tolerance, .. }) => distance2(&self.position, &truth, D) <= tolerance * tolerance,
            None => self.position == truth,
        };
        if is_forced || !is_close {
            (self.position, self.moved_at) = (truth, now);
        }
    }

    pub fn bytes(&self) -> usize {
        self.state().map_or(0, |state| size_of::<Details>() + state.bytes())
    }
}

impl Details {
    pub fn set_motion(&mut self, motion: Motion, prediction: Option<Prediction>) {
        self.motion = motion;
        self.step = match (prediction, motion.heading, motion.speed) {
            (Some(prediction), Some(heading), Some(speed)) => {
                let (length, heading) = (speed.as_float() * prediction.interval, heading.as_float());
                [length * heading.cos(), length * heading.sin()]
            }
            _ => [0.0; 2],
        };
    }

    /// Returns whether there was a teleport, or a steer that changed something.
    fn publish(&mut self, now: Time, prediction: Option<Prediction>) -> bool {
        if self.motion != self.next_motion {
            self.set_motion(self.next_motion, prediction);
            self.steered_at = now;
        }
        if std::mem::take(&mut self.will_teleport) {
            self.teleported_at = now;
        }
        self.steered_at == now || self.teleported_at == now
    }
}
