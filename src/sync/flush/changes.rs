//! How an entity's place changes in a flush, for formats that send differences, and for a client's exact own entity.

use super::dirty;
use crate::geometry::Point;
use crate::sight::Sight;
use crate::sync::message::{Motion, widen};
use crate::sync::state::{Change, Entities, Handle, Ride, stale};
use crate::sync::wire::single;

/// An entity just before it is published, but advanced by its prediction.
pub struct Before<const D: usize> {
    position: Point<D>,
    truth: Point<D>,
    motion: Motion,
}

impl<const D: usize> Before<D> {
    #[inline]
    pub fn of(entities: &Entities<D>, handle: Handle) -> Self {
        let (entity, site) = (&entities[handle], &entities.sites[handle as usize]);
        Self { position: entity.position, truth: site.position, motion: entity.motion() }
    }
}

/// Compares an entity that has just been published with what it was. `bits` are its dirty bits.
#[inline]
pub fn measure<const D: usize>(
    entities: &mut Entities<D>,
    handle: Handle,
    before: &Before<D>,
    bits: u8,
    scale: f64,
) -> Change {
    let apart = |a: &Point<D>, b: &Point<D>| (0..D).fold(0.0, |most, axis| (a[axis] - b[axis]).abs().max(most));
    // Rounding either end adds up to one place, and the arithmetic here less than another.
    let in_places = |distance: f64| (distance * scale + 2.0).min(u16::MAX.into()) as u16;
    let (truth, entity) = (entities.sites[handle as usize].position, &mut entities[handle]);
    let has_moved = bits & (dirty::STEP | dirty::MOVE | dirty::TELEPORT) != 0;
    let (mut distance, mut stale) = (apart(&entity.position, &before.position), 0);
    if let Some(course) = &mut entity.course {
        distance += course.glided;
        // Only a move publishes another motion.
        if has_moved {
            let (old, new) = (&before.motion, course.published);
            course.glided = 0.0;
            stale = u8::from(old.heading.map(single) != new.heading.map(single)) * stale::HEADING
                + u8::from(old.speed.map(single) != new.speed.map(single)) * stale::SPEED;
        }
    }
    let true_travel = if truth == before.truth { 0 } else { in_places(apart(&truth, &before.truth)) };
    Change { travel: in_places(distance), true_travel, stale, has_moved }
}

/// Notes how an entity sits on its mount, and returns whether that has changed. The mount must have been published.
pub fn note_ride<const D: usize>(
    entities: &mut Entities<D>,
    sight: Sight<D>,
    handle: Handle,
    mount: Option<Handle>,
    predicts: bool,
) -> bool {
    let ride = mount.map(|mount| Ride {
        mount,
        offset: widen(sight.offset(entities[handle].slot)),
        shares_motion: predicts && entities[handle].motion() == entities[mount].motion(),
    });
    let has_changed = entities[handle].ride() != ride.as_ref();
    if has_changed {
        entities.set_ride(handle, ride);
    }
    has_changed
}
