//! Settles changed entities against the stored pairs.
//!
//! Everything is decided first, against the pairs as they were. Then the leaves are applied, the
//! moves raised to the watchers that remain, and the enters applied.

use super::Space;
use super::stop::{Checkpoint, Stop};
use crate::Slot;
use crate::error::{Error, Result};
use crate::memory::{self, Footprint};
use crate::pairs::{Marks, Pair};

/// What the change under way has decided, and its scratch space.
#[derive(Default)]
pub struct Work {
    pub marks: Marks,
    pub others: Vec<Slot>,
    pub links: Vec<Pair>,
    pub unlinks: Vec<Pair>,
    /// The most that were applied at once in this change.
    most_unlinks: usize,
    taken: Vec<Slot>,
    /// Watchers under review though not taken. Those before `reviewed` are done.
    pub called: Vec<Slot>,
    pub reviewed: usize,
    /// Links that only refill capped views after removals, which `max_bytes` never holds up.
    pub refills: usize,
    /// Where a stop goes back to, once there are many links.
    pub fallback: Option<Checkpoint>,
}

impl Work {
    #[inline(always)]
    pub fn decide(&mut self, pair: Pair, seen: bool, sees: bool) {
        if seen != sees {
            memory::push(if sees { &mut self.links } else { &mut self.unlinks }, pair);
        }
    }

    /// Gives back all scratch space but the marks.
    pub fn trim(&mut self) {
        *self = Self { marks: std::mem::take(&mut self.marks), ..Self::default() };
    }

    pub fn bytes(&self) -> usize {
        let slots = self.others.bytes() + self.taken.bytes() + self.called.bytes();
        self.marks.bytes() + self.links.bytes() + self.unlinks.bytes() + slots
    }
}

/// How one settling goes.
#[derive(Clone, Copy)]
struct Terms {
    /// No other entity waits, so all that is not taken is as the last settling left it.
    is_complete: bool,
    /// It stops at `max_bytes`.
    is_limited: bool,
}

impl<const D: usize> Space<D> {
    /// Settles the `most` entities that have waited longest.
    pub fn flush(&mut self, most: usize) -> Result<()> {
        if !self.stored {
            return Ok(());
        }
        let is_complete = most >= self.waiting.len();
        for slot in self.waiting.drain(..most.min(self.waiting.len())) {
            let entity = &mut self.entities[slot];
            // A change that altered nothing itself still has its pairs judged, and the other ends may be waiting.
            (entity.waiting, entity.stale) = (false, entity.stale || !is_complete);
            self.work.taken.push(slot);
        }
        let outcome = self.settle(Terms { is_complete, is_limited: true });
        self.outbox.recycle_if_quiet();
        outcome.map_err(|Stop| Error::Stopped(self.config.max_bytes))
    }

    /// How many changed entities wait to be settled.
    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    /// Settles one changed entity now or, in a deferred space, at a flush.
    pub(super) fn changed(&mut self, slot: Slot) {
        if self.config.deferred {
            self.enqueue(slot, true);
            return self.measure();
        }
        self.entities[slot].stale = true;
        self.work.taken.push(slot);
        let outcome = self.settle(Terms { is_complete: self.waiting.is_empty(), is_limited: false });
        debug_assert!(outcome.is_ok());
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, slot: Slot, is_stale: bool) {
        let entity = &mut self.entities[slot];
        entity.stale |= is_stale;
        if !std::mem::replace(&mut entity.waiting, true) {
            self.waiting.push_back(slot);
        }
    }

    pub(super) fn call_for_review(&mut self, watcher: Slot) {
        if !std::mem::replace(&mut self.entities[watcher].under_review, true) {
            self.work.called.push(watcher);
        }
    }

    fn settle(&mut self, terms: Terms) -> std::result::Result<(), Stop> {
        let mut taken = std::mem::take(&mut self.work.taken);
        let outcome = self.judge(&taken, terms);
        if outcome.is_err() {
            self.put_back(&mut taken);
            let departed: Vec<_> = self.entities.departed().collect();
            self.end_pairs_out_of_turn(&departed, terms.is_limited);
        } else if !terms.is_complete {
            self.end_pairs_of_predecessors(terms.is_limited);
        }
        self.apply_unlinks();
        self.apply_moves_and_links(&taken);
        self.outbox.seal(&mut self.entities);

        for &slot in taken.iter().chain(&self.work.called) {
            self.entities[slot].under_review = false;
        }
        for &slot in &taken {
            let entity = &mut self.entities[slot];
            entity.stale = entity.waiting;
            if entity.removed && !entity.waiting {
                self.entities.free(slot);
                self.pairs.free(slot);
            }
        }
        memory::recycle(&mut taken);
        memory::recycle(&mut self.work.called);
        (self.work.taken, self.work.reviewed, self.work.refills, self.work.fallback) = (taken, 0, 0, None);
        self.full |= outcome.is_err();
        self.tidy();
        outcome
    }

    /// Decides the pairs of the taken entities. One that is done, even if there is a stop, is no longer stale.
    fn judge(&mut self, taken: &[Slot], terms: Terms) -> std::result::Result<(), Stop> {
        let (mut stale, mut stale_watchers, mut has_removals) = (0, 0, false);
        for &slot in taken {
            let entity = &mut self.entities[slot];
            has_removals |= entity.removed;
            if entity.stale && !entity.removed {
                entity.under_review = true;
                stale += 1;
                stale_watchers += usize::from(self.profiles[entity.profile].profile.role.watcher);
            }
        }
        if has_removals {
            self.end_pairs_of(taken);
            self.review_called(terms.is_limited)?;
        }

        // When most have changed, going over every view once is cheaper than asking who sees each.
        let idle_watchers = self.profiles.census.watchers - stale_watchers;
        let reviews_all = terms.is_complete && idle_watchers <= stale && self.entities.capacity() <= 16 * stale;
        if reviews_all && idle_watchers > 0 {
            let watchers =
                self.entities.iter().filter(|(_, entity)| self.profiles[entity.profile].profile.role.watcher);
            let mut idle = std::mem::take(&mut self.work.others);
            idle.extend(watchers.map(|(slot, _)| slot));
            idle.drain(..).for_each(|watcher| self.call_for_review(watcher));
            self.work.others = idle;
        }
        for &slot in taken {
            if self.entities[slot].stale && !self.entities[slot].removed {
                self.within_limit(terms.is_limited, |space| space.review_view(slot))?;
                if !reviews_all {
                    self.within_limit(terms.is_limited, |space| space.review_watchers(slot, terms.is_complete))?;
                }
                self.entities[slot].stale = self.work.fallback.is_some();
            }
        }
        self.review_called(terms.is_limited)
    }

    pub(super) fn review_called(&mut self, is_limited: bool) -> std::result::Result<(), Stop> {
        while let Some(&watcher) = self.work.called.get(self.work.reviewed) {
            self.within_limit(is_limited, |space| space.review_view(watcher))?;
            self.work.reviewed += 1;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn apply_unlinks(&mut self) {
        if !self.work.unlinks.is_empty() {
            for &[watcher, target] in &self.work.unlinks {
                self.outbox.report(&mut self.entities, watcher, target, false);
            }
            self.pairs.unlink(&mut self.work.unlinks, &mut self.work.marks);
            self.work.most_unlinks = self.work.most_unlinks.max(self.work.unlinks.len());
            self.work.unlinks.clear();
        }
    }

    #[inline]
    pub(super) fn apply_links(&mut self) {
        for &[watcher, target] in &self.work.links {
            self.outbox.report(&mut self.entities, watcher, target, true);
            self.pairs.link([watcher, target]);
        }
        memory::recycle(&mut self.work.links);
        memory::fit(&mut self.work.unlinks, std::mem::take(&mut self.work.most_unlinks));
    }
}
