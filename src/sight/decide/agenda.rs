//! Who decides a stored pair, so that none is decided twice.
//!
//! A watcher that is *under review* decides its whole view. Any other pair is decided by its target, unless the
//! watcher has a limit: that one is called for review.

use super::rank::Rankings;
use crate::Slot;
use crate::memory::Footprint;
use crate::sight::state::Sight;
use crate::store::{Delta, Marks, Pair};

/// The data of so many of the called is fetched at once, so that the cache misses overlap.
pub const PREFETCHED: usize = 16;

#[derive(Default)]
pub struct Agenda {
    /// Marked while under review, or while removed in this change. The latter are judged once their pairs are ended.
    pub under_review: Marks,
    /// The watchers that are under review although they did not change.
    pub called: Vec<Slot>,
    pub rankings: Rankings,
    /// Whether nothing waits beyond this change, so that the rankings and the lights are up to date.
    pub is_complete: bool,
}

impl Agenda {
    #[inline]
    pub fn begin(&mut self, is_complete: bool) {
        self.under_review.reset();
        self.called.clear();
        self.is_complete = is_complete;
    }

    #[inline]
    pub fn call_for_review(&mut self, watcher: Slot) {
        if !self.under_review.is_marked(watcher) {
            self.under_review.set_seen(watcher);
            self.called.push(watcher);
        }
    }

    /// Calls all limited watchers that see a target.
    pub fn call_limited_watchers<const D: usize>(&mut self, sight: Sight<D>, target: Slot) {
        if sight.scene.census().capped > 0 {
            let capped = sight.watchers(target).iter().filter(|&watcher| sight.profile(watcher).is_capped());
            capped.for_each(|watcher| self.call_for_review(watcher));
        }
    }

    /// Takes the rule's verdict on a pair whose target has changed. It is not asked for if the watcher decides the pair.
    #[inline(always)]
    pub fn judge_for_target<const D: usize>(
        &mut self,
        sight: Sight<D>,
        pair: Pair,
        seen: bool,
        holds: impl FnOnce() -> bool,
        delta: &mut Delta,
    ) {
        if self.under_review.is_marked(pair[0]) {
            return;
        }
        let (sees, has_caps) = (holds(), sight.scene.census().capped > 0);
        if seen == sees && !(has_caps && seen) {
            return;
        }
        if !has_caps || !sight.profile(pair[0]).is_capped() {
            delta.decide(pair, seen, sees);
        } else if !(self.is_complete && sees && self.rankings.keeps_its_side(sight, pair, seen)) {
            self.call_for_review(pair[0]);
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.under_review.bytes() + self.called.bytes() + self.rankings.bytes()
    }
}
