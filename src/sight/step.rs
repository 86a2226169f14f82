//! Changes that are judged on the spot, by comparing one entity's state before and after.

use super::Space;
use super::gather::Subject;
use super::profile::Profile;
use super::rule::Party;
use crate::Slot;
use crate::geometry::Point;
use crate::index::Role;
use crate::kernel::{Near, Report};

/// The pairs that a gathered entity may have with the subject, as watcher and target.
#[inline(always)]
fn directions(subject: Slot, near: Near, mut visit: impl FnMut(Slot, Slot)) {
    if near.has(Near::TARGET) {
        visit(subject, near.slot);
    }
    if near.has(Near::WATCHER) {
        visit(near.slot, subject);
    }
}

impl<const D: usize> Space<D> {
    /// Raises the events of a move in an immediate space. If it `matters`, pairs may have changed.
    pub(super) fn step(&mut self, slot: Slot, from: &Point<D>, matters: bool) {
        if self.config.layered || self.profiles.census.capped > 0 || !self.waiting.is_empty() {
            return self.changed(slot);
        }
        let to = self.entities[slot].position;
        let tells_moves = !self.stored && self.config.moves && self.outbox.wants_moves() && *from != to;
        self.kernel.clear();
        if matters || tells_moves {
            let profile = &self.profiles[self.entities[slot].profile].profile;
            let report = if tells_moves { Report::Either } else { Report::Crossed };
            let subject = Subject { to, report, ..Subject::at(slot, profile, *from, Role::BOTH) };
            self.fields[0].gather(&subject, &mut self.kernel);
        }
        if self.stored {
            self.step_stored(slot);
        } else if !self.kernel.near.is_empty() {
            self.step_implicit(slot, from, tells_moves);
        }
    }

    fn step_implicit(&mut self, slot: Slot, from: &Point<D>, tells_moves: bool) {
        let (id, to) = (self.entities[slot].id, self.entities[slot].position);
        for at in 0..self.kernel.near.len() {
            let near = self.kernel.near[at];
            directions(
                slot,
                near,
                #[inline(always)]
                |watcher, target| {
                    let (saw, sees) = if near.has(Near::EXACT) {
                        (near.has(Near::WAS_IN), near.has(Near::IS_IN))
                    } else {
                        let before = Party { position: from, ..self.party(slot) };
                        (self.admits_as(before, slot, watcher, target), self.is_candidate(watcher, target, false))
                    };
                    if saw != sees {
                        self.outbox.report(&mut self.entities, watcher, target, sees);
                    } else if tells_moves && sees && target == slot {
                        self.outbox.report_move(&self.entities, watcher, id, &to);
                    }
                },
            );
        }
        self.end_step(tells_moves && self.outbox.queue.wants(crate::events::Kind::Batch));
    }

    fn step_stored(&mut self, slot: Slot) {
        if self.kernel.near.is_empty() && !self.config.moves {
            return;
        }
        for at in 0..self.kernel.near.len() {
            let near = self.kernel.near[at];
            directions(
                slot,
                near,
                #[inline(always)]
                |watcher, target| {
                    let seen = self.pairs.contains(watcher, target);
                    let sees = self.verdict(near, watcher, target, seen);
                    self.work.decide([watcher, target], seen, sees);
                },
            );
        }
        let bytes = self.pairs.bytes();
        self.apply_unlinks();
        if self.config.moves {
            self.settle_position(slot);
        }
        self.apply_links();
        self.end_step(self.pairs.bytes() > bytes);
    }

    #[inline(always)]
    fn end_step(&mut self, has_grown: bool) {
        self.outbox.seal(&mut self.entities);
        if self.outbox.queue.take_growth() || has_grown {
            self.measure();
        }
    }

    /// With implicit pairs: raises an enter, or a leave, for every pair of an entity.
    pub(super) fn raise_all(&mut self, slot: Slot, sees: bool) {
        self.gather_around(slot, Role::BOTH, None);
        for at in 0..self.kernel.near.len() {
            let near = self.kernel.near[at];
            directions(
                slot,
                near,
                #[inline(always)]
                |watcher, target| {
                    if near.has(Near::EXACT) || self.is_candidate(watcher, target, false) {
                        self.outbox.report(&mut self.entities, watcher, target, sees);
                    }
                },
            );
        }
    }

    /// With implicit pairs: raises what has changed since an entity had the `old` profile.
    pub(super) fn raise_difference(&mut self, slot: Slot, old: &Profile) {
        let (position, new) = (self.entities[slot].position, *self.party(slot).profile);
        for (profile, other, sees) in [(old, &new, false), (&new, old, true)] {
            self.kernel.clear();
            self.fields[0].gather(&Subject::at(slot, profile, position, Role::BOTH), &mut self.kernel);
            for at in 0..self.kernel.near.len() {
                directions(slot, self.kernel.near[at], |watcher, target| {
                    let admits =
                        |profile| self.admits_as(Party { position: &position, profile }, slot, watcher, target);
                    if admits(profile) && !admits(other) {
                        self.outbox.report(&mut self.entities, watcher, target, sees);
                    }
                });
            }
        }
    }

    /// The rule for an implicit pair, with `stand_in` in place of the one that is `slot`.
    #[inline(always)]
    fn admits_as(&self, stand_in: Party<D>, slot: Slot, watcher: Slot, target: Slot) -> bool {
        let party = |member| if member == slot { stand_in } else { self.party(member) };
        self.rule.admits(party(watcher), party(target), false, None)
    }
}
