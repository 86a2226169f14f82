//! Decides which hits began and ended among the bodies that changed. A body's view is what it hits.

use super::find::Finder;
use crate::Slot;
use crate::memory::{self, Footprint};
use crate::store::{Admission, Allowance, Delta, Marks, Meter, Store, VIEW, WATCHERS, pair_on};

/// The memory that deciding writes to, besides the delta.
#[derive(Default)]
pub struct Scratch {
    /// The changed bodies, the removed first.
    taken: Vec<Slot>,
    /// Marks them too. Each decides its own hits.
    under_review: Marks,
    marks: Marks,
    overlapping: Vec<Slot>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        self.taken.bytes() + self.under_review.bytes() + self.marks.bytes() + self.overlapping.bytes()
    }
}

/// Decides all that waits. What there is no room for goes to `delta.unsettled`.
pub fn decide<const D: usize>(
    store: &Store,
    finder: &mut Finder<D>,
    scratch: &mut Scratch,
    allowance: Allowance,
    delta: &mut Delta,
) {
    let is_removed = |slot: Slot| store.records()[slot].is_removed;
    let mut taken = std::mem::take(&mut scratch.taken);
    for removed in [true, false] {
        taken.extend(store.line().iter().filter(|&&slot| is_removed(slot) == removed));
    }
    for marks in [&mut scratch.under_review, &mut scratch.marks] {
        marks.cover(store.records().capacity() as Slot);
        marks.reset();
    }
    taken.iter().for_each(|&slot| scratch.under_review.set_seen(slot));
    delta.taken = taken.len();

    let mut meter = Meter::new(allowance, store, Admission::Metered);
    let outcome = taken.iter().enumerate().try_for_each(|(done, &slot)| {
        meter.step(done, delta, |delta| {
            if is_removed(slot) {
                delta.end_pairs_of(slot, store.pairs(), &mut scratch.under_review);
                memory::push(&mut delta.removed, slot);
            } else {
                review(store, finder, scratch, slot, delta);
            }
            0
        })
    });
    if let Err(done) = outcome {
        delta.unsettled.extend(&taken[done..]);
        meter.prune(store, &scratch.under_review, delta, |pair, _| {
            let [a, b] = pair.map(|slot| &finder.bodies[slot]);
            a.can_hit(b) && a.solid().overlaps(&b.solid())
        });
    }
    memory::recycle(&mut taken);
    scratch.taken = taken;
}

/// Decides a changed body's hits, and those on it by bodies that will not decide their own.
fn review<const D: usize>(store: &Store, finder: &mut Finder<D>, scratch: &mut Scratch, slot: Slot, delta: &mut Delta) {
    let (Scratch { under_review, marks, overlapping, .. }, bodies) = (scratch, finder.bodies);
    let solid = bodies[slot].solid();
    overlapping.clear();
    if bodies[slot].fixture.enabled {
        finder.for_each_near(&solid.core, solid.radius, |other, body| {
            if other != slot && body.solid().overlaps(&solid) {
                overlapping.push(other);
            }
        });
    }
    for side in [VIEW, WATCHERS] {
        // The removed have ended their pairs, and are marked as judged.
        let is_mine =
            |other: &Slot| if side == VIEW { !under_review.is_judged(*other) } else { !under_review.is_marked(*other) };
        let partners = store.pairs().set(slot, side);
        marks.reset_to_seen(partners);
        for other in overlapping.iter().copied().filter(is_mine) {
            let pair = pair_on(side, slot, other);
            if bodies[pair[0]].can_hit(&bodies[pair[1]]) {
                delta.decide(pair, marks.claim(other) != Some(false), true);
            }
        }
        for other in partners.iter().filter(|&other| marks.is_seen(other)).filter(is_mine) {
            delta.decide(pair_on(side, slot, other), true, false);
        }
    }
}
