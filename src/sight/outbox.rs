//! Turns the pairs that a change makes and breaks into events.

use super::entities::Entities;
use crate::events::{BATCH_HEADER, Kind, Queue};
use crate::geometry::Point;
use crate::kernel::Near;
use crate::memory::{self, Footprint};
use crate::{Id, Slot};

/// Which of a batch's three lists an id goes in.
const LISTS: [Kind; 3] = [Kind::Leave, Kind::Enter, Kind::Move];

/// An id on its way into a batch.
#[derive(Clone, Copy)]
struct Mention {
    target: Id,
    /// Three times the batch's number, plus the list's.
    list: u32,
}

#[derive(Clone, Copy)]
struct Batch {
    watcher: Slot,
    /// The length of each list; while writing, where its next id goes.
    lists: [usize; 3],
}

#[repr(C)]
pub struct Outbox {
    pub queue: Queue,
    /// The pairs as of the events so far, one for each direction.
    pub pair_count: usize,
    /// Targets whose count of watchers has passed through zero.
    crossed_zero: Vec<Slot>,
    mentions: Vec<Mention>,
    batches: Vec<Batch>,
    /// By slot: one more than the number of its batch in this change, or 0.
    batch_of: Vec<u32>,
}

impl Outbox {
    pub fn new(dims: usize) -> Self {
        let (crossed_zero, mentions, batches, batch_of) = Default::default();
        Self { queue: Queue::new(dims), pair_count: 0, crossed_zero, mentions, batches, batch_of }
    }

    /// Raises an enter, or a leave.
    #[inline(always)]
    pub fn report<const D: usize>(&mut self, entities: &mut Entities<D>, watcher: Slot, target: Slot, sees: bool) {
        let kind = if sees { Kind::Enter } else { Kind::Leave };
        self.count(entities, target, sees);
        self.queue.push(kind, [entities[watcher].id, entities[target].id]);
        self.mention(entities, watcher, kind, entities[target].id);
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
                    self.mention(entities, watcher, kind, entities[target].id)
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

    #[inline(always)]
    pub fn report_move<const D: usize>(&mut self, entities: &Entities<D>, watcher: Slot, target: Id, to: &Point<D>) {
        if self.queue.wants(Kind::Move) {
            let words = self.queue.room(Kind::Move, 2 + D);
            words.extend_from_slice(&[entities[watcher].id, target]);
            words.extend_from_slice(&to.map(|coordinate| coordinate.to_bits() as i64));
        }
        self.mention(entities, watcher, Kind::Move, target);
    }

    /// Ends a change. Its slots must not have been freed yet.
    #[inline]
    pub fn seal<const D: usize>(&mut self, entities: &mut Entities<D>) {
        if !self.batches.is_empty() {
            self.write_batches(entities);
        }
        if !self.crossed_zero.is_empty() {
            self.write_watched(entities);
        }
        self.queue.seal();
    }

    /// After a flush without events, gives back what only an earlier peak needed. Delivery does so otherwise.
    pub fn recycle_if_quiet(&mut self) {
        if self.queue.recycle_if_idle() {
            memory::recycle(&mut self.mentions);
        }
    }

    /// Gives back all scratch space. Call between changes.
    pub fn trim(&mut self) {
        (self.mentions, self.batches, self.batch_of) = Default::default();
        self.crossed_zero.shrink_to_fit();
        self.queue.trim();
    }

    pub fn bytes(&self) -> usize {
        let batching = self.mentions.bytes() + self.batches.bytes() + self.batch_of.bytes();
        self.queue.bytes() + self.crossed_zero.bytes() + batching
    }

    #[inline(always)]
    fn mention<const D: usize>(&mut self, entities: &Entities<D>, watcher: Slot, kind: Kind, target: Id) {
        if self.queue.wants(Kind::Batch) {
            let batch = match self.batch_of.get(watcher as usize) {
                Some(&number) if number > 0 => number - 1,
                _ => self.open_batch(entities, watcher),
            };
            self.batches[batch as usize].lists[kind as usize] += 1;
            memory::push(&mut self.mentions, Mention { target, list: 3 * batch + kind as u32 });
        }
    }

    fn open_batch<const D: usize>(&mut self, entities: &Entities<D>, watcher: Slot) -> u32 {
        // An id that was removed and added again gets one batch, kept under its present bearer.
        let entity = &entities[watcher];
        let owner = if entity.removed { entities.find(entity.id).unwrap_or(watcher) } else { watcher };
        memory::cover(&mut self.batch_of, owner);
        if self.batch_of[owner as usize] == 0 {
            memory::push(&mut self.batches, Batch { watcher: owner, lists: [0; LISTS.len()] });
            self.batch_of[owner as usize] = self.batches.len() as u32;
        }
        self.batch_of[owner as usize] - 1
    }

    /// Sorts the mentions into batches, by counting.
    fn write_batches<const D: usize>(&mut self, entities: &Entities<D>) {
        let length = BATCH_HEADER * self.batches.len() + self.mentions.len();
        let words = self.queue.room(Kind::Batch, length);
        let mut at = words.len();
        words.resize(at + length, 0);
        for Batch { watcher, lists } in &mut self.batches {
            let [left, entered, moved] = lists.map(|length| length as i64);
            words[at..at + BATCH_HEADER].copy_from_slice(&[entities[*watcher].id, left, entered, moved]);
            at += BATCH_HEADER;
            for list in lists {
                at += std::mem::replace(list, at);
            }
            self.batch_of[*watcher as usize] = 0;
        }
        for &Mention { target, list } in &self.mentions {
            let at = &mut self.batches[list as usize / 3].lists[list as usize % 3];
            words[*at] = target;
            *at += 1;
        }
        memory::recycle(&mut self.mentions);
        memory::recycle(&mut self.batches);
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
