//! Judges the stored pairs of one entity by the latest state.

use super::Space;
use super::gather::{Horizon, Subject, gather};
use crate::Slot;
use crate::index::Role;
use crate::kernel::Near;
use crate::pairs::{VIEW, WATCHERS};

impl<const D: usize> Space<D> {
    /// Fills `kernel.near` with all that may be in range of an entity, in the `wanted` roles.
    #[inline(always)]
    pub(super) fn gather_around(&mut self, slot: Slot, wanted: Role, horizon: Option<Horizon>) {
        let entity = &self.entities[slot];
        let subject = Subject::at(slot, &self.profiles[entity.profile].profile, &entity.position);
        let subject = Subject { key: Some(entity.profile), wanted, horizon, ..subject };
        gather(&mut self.fields, &self.config, &subject, &mut self.kernel);
    }

    /// [`Space::is_candidate`] for a gathered pair, taken from the kernel where it knows.
    #[inline(always)]
    pub(super) fn verdict(&self, near: Near, watcher: Slot, target: Slot, seen: bool) -> bool {
        if near.has(Near::EXACT) && !self.config.layered && self.overrides.is_empty() {
            near.has(if seen { Near::STAYS } else { Near::IS_IN })
        } else {
            self.is_candidate(watcher, target, seen)
        }
    }

    /// Decides a watcher's whole view.
    pub(super) fn review_view(&mut self, watcher: Slot) {
        if self.party(watcher).profile.is_capped() {
            return self.rank_view(watcher);
        }
        self.gather_around(watcher, Role::WATCHER, None);
        self.judge_each::<VIEW>(watcher, |space, target, seen, sees| space.work.decide([watcher, target], seen, sees));
    }

    /// Decides who sees a target, but for the watchers whose whole view is under review.
    pub(super) fn review_watchers(&mut self, target: Slot, trusts_gaps: bool) {
        let has_caps = self.profiles.census.capped > 0;
        self.gather_around(target, Role::MARKER, None);
        self.judge_each::<WATCHERS>(target, |space, watcher, seen, sees| {
            if seen == sees && !(has_caps && seen) {
                return;
            }
            let entity = &space.entities[watcher];
            if entity.under_review {
                return;
            }
            if !has_caps || entity.removed || !space.party(watcher).profile.is_capped() {
                space.work.decide([watcher, target], seen, sees);
            } else if !(trusts_gaps && sees && space.keeps_ranking(watcher, target, seen)) {
                space.call_for_review(watcher);
            }
        });
    }

    /// Calls `judged(other, seen, is a candidate)` once for each entity that is gathered, has an override
    /// with `slot`, or is in its list on that `SIDE`.
    #[inline(always)]
    fn judge_each<const SIDE: usize>(&mut self, slot: Slot, mut judged: impl FnMut(&mut Self, Slot, bool, bool)) {
        let pair = |other| if SIDE == VIEW { (slot, other) } else { (other, slot) };
        let mut unjudged = self.pairs.list(slot, SIDE).len();
        self.work.marks.reset_to_seen(self.pairs.list(slot, SIDE));
        for at in 0..self.kernel.near.len() {
            let near = self.kernel.near[at];
            if let Some(seen) = self.work.marks.claim(near.slot) {
                let (watcher, target) = pair(near.slot);
                unjudged -= usize::from(seen);
                judged(self, near.slot, seen, self.verdict(near, watcher, target, seen));
            }
        }

        let mut rest = std::mem::take(&mut self.work.others);
        if unjudged > 0 {
            rest.extend(self.pairs.list(slot, SIDE).iter().filter(|&&other| self.work.marks.is_seen(other)));
        }
        if !self.overrides.is_empty() {
            match SIDE {
                VIEW => rest.extend(self.overrides.targets_of(slot).map(|(target, _)| target)),
                _ => rest.extend(self.overrides.watchers_of(slot)),
            }
        }
        for other in rest.drain(..) {
            if let Some(seen) = self.work.marks.claim(other) {
                let (watcher, target) = pair(other);
                // What was not gathered is out of range, so only an override can keep it.
                judged(self, other, seen, !self.overrides.is_empty() && self.is_candidate(watcher, target, seen));
            }
        }
        self.work.others = rest;
    }
}
