//! Turns the pairs that a change makes and breaks into events.

use super::batches::{Batches, Views};
use super::entities::Entities;
use crate::events::{Kind, Queue};
use crate::geometry::Point;
use crate::kernel::Near;
use crate::memory::{self, Footprint};
use crate::pairs::VIEW;
use crate::{Id, Slot};

#[repr(C)]
pub struct Outbox {
    pub queue: Queue,
    /// The pairs as of the events so far, one for each direction.
    pub pair_count: usize,
    /// Targets whose count of watchers has passed through zero.
    crossed_zero: Vec<Slot>,
    batches: Batches,
}

impl Outbox {
    pub fn new(dims: usize) -> Self {
        Self { queue: Queue::new(dims), pair_count: 0, crossed_zero: Vec::new(), batches: Batches::default() }
    }

    /// Raises an enter, or a leave.
    #[inline(always)]
    pub fn report<const D: usize>(&mut self, entities: &mut Entities<D>, watcher: Slot, target: Slot, sees: bool) {
        let kind = if sees { Kind::Enter } else { Kind::Leave };
        self.count(entities, target, sees);
        self.queue.push(kind, [entities[watcher].id, entities[target].id]);
        if self.queue.wants(Kind::Batch) {
            self.batches.mention(entities, watcher, kind, entities[target].id);
        }
    }

    /// [`Outbox::report`] in bulk, for the pairs of `subject` that the kernel's exact flags say have changed.
    pub fn report_near<const D: usize>(&mut self, entities: &mut Entities<D>, subject: Slot, near: &[Near]) {
        let (id, mut own_change, mut their_change) = (entities[subject].id, 0, 0);
        let [leaves, enters] = self.queue.room_for_pairs(4 * near.len());
        for &near in near {
            let sees = near.has(Near::IS_IN);
            let (words, change) = if sees { (&mut *enters, 1) } else { (&mut *leaves, -1) };
            let other = &mut entities[near.slot];
            if near.has(Near::TARGET) {
                words.extend_from_slice(&[id, other.id]);
                their_change += change;
                other.watcher_count = other.watcher_count.wrapping_add_signed(change);
                if other.watcher_count == u32::from(sees) {
                    self.crossed_zero.push(near.slot);
                }
            }
            if near.has(Near::WATCHER) {
                words.extend_from_slice(&[other.id, id]);
                own_change += change;
            }
        }
        let own = &mut entities[subject];
        own.watcher_count = own.watcher_count.wrapping_add_signed(own_change);
        if own.was_watched != (own.watcher_count > 0) {
            self.crossed_zero.push(subject);
        }
        self.pair_count = self.pair_count.wrapping_add_signed((own_change + their_change) as isize);
        if self.queue.wants(Kind::Batch) {
            for &near in near {
                let kind = if near.has(Near::IS_IN) { Kind::Enter } else { Kind::Leave };
                near.for_each_pair(subject, |watcher, target| {
                    self.batches.mention(entities, watcher, kind, entities[target].id)
                });
            }
        }
    }

    /// Counts a pair in or out, with no event for its watcher.
    #[inline(always)]
    pub fn count<const D: usize>(&mut self, entities: &mut Entities<D>, target: Slot, sees: bool) {
        let change = if sees { 1 } else { -1 };
        let watchers = &mut entities[target].watcher_count;
        *watchers = watchers.wrapping_add_signed(change);
        self.pair_count = self.pair_count.wrapping_add_signed(change as isize);
        if *watchers == u32::from(sees) {
            self.crossed_zero.push(target);
        }
    }

    #[inline(always)]
    pub fn wants_moves(&self) -> bool {
        self.queue.wants(Kind::Move) || self.queue.wants(Kind::Batch)
    }

    /// Tells some watchers where a target has moved to.
    #[inline(always)]
    pub fn report_move<const D: usize>(
        &mut self,
        entities: &Entities<D>,
        watchers: &[Slot],
        target: Id,
        to: &Point<D>,
    ) {
        if self.queue.wants(Kind::Move) {
            let words = self.queue.room(Kind::Move, (2 + D) * watchers.len());
            for &watcher in watchers {
                words.extend_from_slice(&[entities[watcher].id, target]);
                words.extend_from_slice(&to.map(|coordinate| coordinate.to_bits() as i64));
            }
        }
        if self.queue.wants(Kind::Batch) {
            watchers.iter().for_each(|&watcher| self.batches.mention(entities, watcher, Kind::Move, target));
        }
    }

    /// Writes the batches of a change whose moves were not reported, reading those off the views.
    pub fn batch_views<const D: usize>(&mut self, entities: &Entities<D>, views: Views) {
        for (watcher, _) in entities.iter().filter(|&(slot, _)| !views.pairs.list(slot, VIEW).is_empty()) {
            self.batches.expect_moves(entities, watcher);
        }
        self.batches.write(entities, &mut self.queue, Some(views));
    }

    /// Ends a change. Its slots must not have been freed yet.
    #[inline]
    pub fn seal<const D: usize>(&mut self, entities: &mut Entities<D>) {
        if !self.batches.is_empty() {
            self.batches.write(entities, &mut self.queue, None);
        }
        if !self.crossed_zero.is_empty() {
            self.write_watched(entities);
        }
        self.queue.seal();
    }

    /// After a flush without events, gives back what only an earlier peak needed. Delivery does so otherwise.
    pub fn recycle_if_quiet(&mut self) {
        if self.queue.recycle_if_idle() {
            self.batches.recycle();
        }
    }

    /// Gives back all scratch space. Call between changes.
    pub fn trim(&mut self) {
        self.batches = Batches::default();
        self.crossed_zero.shrink_to_fit();
        self.queue.trim();
    }

    pub fn bytes(&self) -> usize {
        self.queue.bytes() + self.crossed_zero.bytes() + self.batches.bytes()
    }

    fn write_watched<const D: usize>(&mut self, entities: &mut Entities<D>) {
        for is_watched in [false, true] {
            for &slot in &self.crossed_zero {
                let entity = &mut entities[slot];
                if (entity.watcher_count > 0) == is_watched && entity.was_watched != is_watched {
                    entity.was_watched = is_watched;
                    self.queue.push(Kind::Watched, [entity.id, is_watched.into()]);
                }
            }
        }
        memory::recycle(&mut self.crossed_zero);
    }
}
