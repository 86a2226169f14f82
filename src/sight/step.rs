//! Changes that are judged on the spot, by comparing one entity's state before and after.

use super::Space;
use super::gather::{Subject, gather};
use super::profile::Profile;
use super::rule::Party;
use crate::Slot;
use crate::events::Kind;
use crate::geometry::Point;
use crate::kernel::{Near, Report};
use crate::pairs::{VIEW, WATCHERS};

impl<const D: usize> Space<D> {
    /// Raises the events of a move in an immediate space. If it `matters`, pairs may have changed.
    #[inline(never)]
    pub(super) fn judge_move(&mut self, slot: Slot, from: &Point<D>, matters: bool) {
        if self.config.layered || self.profiles.census.capped > 0 || !self.waiting.is_empty() {
            return self.changed(slot);
        }
        let tells_moves =
            self.config.moves && !self.stored && self.outbox.wants_moves() && *from != self.entities[slot].position;
        if matters || tells_moves {
            self.gather_along(slot, from, if tells_moves { Report::Either } else { Report::Crossed });
        } else {
            self.kernel.clear();
        }
        if self.kernel.near.is_empty() && !(self.stored && self.config.moves) {
            return;
        }
        let may_have_grown = if self.stored {
            self.step_stored(slot)
        } else {
            self.step_implicit(slot, from, tells_moves);
            self.outbox.queue.wants(Kind::Batch)
        };
        self.outbox.seal(&mut self.entities);
        if self.outbox.queue.take_growth() || may_have_grown {
            self.measure();
        }
    }

    /// With implicit pairs: raises an enter, or a leave, for every pair of an entity.
    pub(super) fn raise_all(&mut self, slot: Slot, sees: bool) {
        let position = self.entities[slot].position;
        self.gather_along(slot, &position, if sees { Report::End } else { Report::Start });
        if !self.kernel.is_exact {
            self.apply_rule(slot, |space, _, watcher, target| {
                space.is_candidate(watcher, target, false).then_some(sees)
            });
        }
        self.outbox.report_near(&mut self.entities, slot, &self.kernel.near);
    }

    /// With implicit pairs: raises what has changed since an entity had the `old` profile.
    pub(super) fn raise_difference(&mut self, slot: Slot, old: &Profile) {
        let (position, new) = (self.entities[slot].position, *self.party(slot).profile);
        for (profile, other, sees) in [(old, &new, false), (&new, old, true)] {
            gather(&mut self.fields, &self.config, &Subject::at(slot, profile, &position), &mut self.kernel);
            self.apply_rule(slot, |space, _, watcher, target| {
                let admits = |profile| space.admits_as(Party { position: &position, profile }, slot, watcher, target);
                (admits(profile) && !admits(other)).then_some(sees)
            });
            self.outbox.report_near(&mut self.entities, slot, &self.kernel.near);
        }
    }

    #[inline(always)]
    fn gather_along(&mut self, slot: Slot, from: &Point<D>, report: Report) {
        let entity = &self.entities[slot];
        let subject = Subject::at(slot, &self.profiles[entity.profile].profile, &entity.position);
        gather(
            &mut self.fields,
            &self.config,
            &Subject { key: Some(entity.profile), from, report, ..subject },
            &mut self.kernel,
        );
    }

    #[inline(always)]
    fn step_implicit(&mut self, slot: Slot, from: &Point<D>, tells_moves: bool) {
        if tells_moves || !self.kernel.is_exact {
            let (id, to) = (self.entities[slot].id, self.entities[slot].position);
            self.apply_rule(
                slot,
                #[inline(always)]
                |space, near, watcher, target| {
                    let (saw, sees) = if near.has(Near::EXACT) {
                        (near.has(Near::WAS_IN), near.has(Near::IS_IN))
                    } else {
                        let before = Party { position: from, ..space.party(slot) };
                        (space.admits_as(before, slot, watcher, target), space.is_candidate(watcher, target, false))
                    };
                    if tells_moves && saw && sees && target == slot {
                        space.outbox.report_move(&space.entities, &[watcher], id, &to);
                    }
                    (saw != sees).then_some(sees)
                },
            );
        }
        self.outbox.report_near(&mut self.entities, slot, &self.kernel.near);
    }

    /// Returns whether the pairs took more memory.
    #[inline(never)]
    fn step_stored(&mut self, slot: Slot) -> bool {
        for at in 0..self.kernel.near.len() {
            let near = self.kernel.near[at];
            near.for_each_pair(
                slot,
                #[inline(always)]
                |watcher, target| {
                    let seen = self.pairs.contains([watcher, target], if watcher == slot { VIEW } else { WATCHERS });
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
        self.pairs.bytes() > bytes
    }

    /// Replaces `kernel.near` by the pairs for which `change` says whether they have begun or ended.
    #[inline(always)]
    fn apply_rule(&mut self, slot: Slot, mut change: impl FnMut(&mut Self, Near, Slot, Slot) -> Option<bool>) {
        let gathered = self.kernel.near.len();
        for at in 0..gathered {
            let near = self.kernel.near[at];
            near.for_each_pair(
                slot,
                #[inline(always)]
                |watcher, target| {
                    if let Some(sees) = change(self, near, watcher, target) {
                        let direction = if watcher == slot { Near::TARGET } else { Near::WATCHER };
                        self.kernel.near.push(Near::judged(near.slot, direction, sees));
                    }
                },
            );
        }
        self.kernel.near.drain(..gathered);
    }

    /// The rule for an implicit pair, with `stand_in` in place of the one that is `slot`.
    #[inline(always)]
    fn admits_as(&self, stand_in: Party<D>, slot: Slot, watcher: Slot, target: Slot) -> bool {
        let party = |member| if member == slot { stand_in } else { self.party(member) };
        self.rule.admits(party(watcher), party(target), false, None)
    }
}
