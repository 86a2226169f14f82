//! Stops a settling at `max_bytes`, so that nothing is lost and the next one can go on.

use super::Space;
use crate::Slot;
use crate::pairs::{KEPT_AT_A_STOP, VIEW, WATCHERS};

/// Memory would pass `max_bytes`.
pub struct Stop;

/// How much had been decided at some moment.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    links: usize,
    unlinks: usize,
    reviewed: usize,
}

impl<const D: usize> Space<D> {
    /// Makes some decisions, and takes them back if they add pairs for which there is no room.
    #[inline(always)]
    pub(super) fn within_limit(&mut self, is_limited: bool, decide: impl FnOnce(&mut Self)) -> Result<(), Stop> {
        let work = &mut self.work;
        let before = Checkpoint { links: work.links.len(), unlinks: work.unlinks.len(), reviewed: work.reviewed };
        if before.links > KEPT_AT_A_STOP + work.refills {
            work.fallback.get_or_insert(before);
        }
        decide(self);
        let (links, unlinks) = (self.work.links.len(), self.work.unlinks.len());
        let adds_pairs = links - before.links > unlinks - before.unlinks && links > self.work.refills;
        if is_limited && adds_pairs && !self.has_room_for(links, unlinks) {
            let back = self.work.fallback.unwrap_or(before);
            self.work.links.truncate(back.links);
            self.work.unlinks.truncate(back.unlinks);
            self.work.reviewed = back.reviewed;
            return Err(Stop);
        }
        Ok(())
    }

    /// After a stop: returns what is not settled to the front of the line, and keeps the rest in `taken`.
    pub(super) fn put_back(&mut self, taken: &mut Vec<Slot>) {
        let unreviewed = self.work.called.split_off(self.work.reviewed);
        let mut unsettled = Vec::new();
        taken.retain(|&slot| {
            let is_settled = self.entities[slot].removed || !self.entities[slot].stale;
            unsettled.extend((!is_settled).then_some(slot));
            is_settled
        });
        unsettled.extend(unreviewed);
        self.prune(&unsettled);
        for slot in unsettled.into_iter().rev() {
            let entity = &mut self.entities[slot];
            (entity.stale, entity.under_review) = (true, false);
            if !std::mem::replace(&mut entity.waiting, true) {
                self.waiting.push_front(slot);
            }
        }
    }

    /// Ends the pairs that unsettled entities have lost, which may be what makes room for the next flush.
    fn prune(&mut self, unsettled: &[Slot]) {
        for side in [VIEW, WATCHERS] {
            self.apply_unlinks();
            for &slot in unsettled {
                for &other in self.pairs.list(slot, side) {
                    let [watcher, target] = if side == VIEW { [slot, other] } else { [other, slot] };
                    // A capped view that is not waiting itself would miss its refill.
                    let is_left =
                        self.entities[other].removed || (side == WATCHERS && self.party(other).profile.is_capped());
                    self.work.decide([watcher, target], true, is_left || self.is_candidate(watcher, target, true));
                }
            }
        }
        self.apply_unlinks();
        self.pairs.shrink_to_fit();
    }
}
