//! Groups the events of one change by watcher: counts them, then writes each to its place in the queue.

use crate::Slot;
use crate::events::{BATCH_HEADER, Kind, Queue};
use crate::memory::{self, Footprint};
use crate::sight::state::Sight;
use crate::store::{Delta, Marks, Pair};

/// A batch has a list each for leaves, enters and moves.
const LISTS: usize = 3;

/// The moves that fire in one change.
#[derive(Clone, Copy)]
pub struct Moves<'a> {
    /// These fire for each stored watcher that keeps them in view.
    pub of_targets: &'a [Slot],
    pub of_pairs: &'a [Pair],
}

impl Moves<'_> {
    #[inline(always)]
    pub fn for_each<const D: usize>(self, sight: Sight<D>, mut visit: impl FnMut(Pair)) {
        for &target in self.of_targets {
            sight.watchers(target).for_each(|watcher| visit([watcher, target]));
        }
        self.of_pairs.iter().copied().for_each(visit);
    }
}

#[derive(Default)]
pub struct Batches {
    /// The watcher of each batch.
    watchers: Vec<Slot>,
    /// The length of each list of each batch; while writing, where its next id goes.
    lengths: Vec<[usize; LISTS]>,
    /// By slot: one more than the number of its batch, or 0.
    batch_of: Vec<u32>,
}

impl Batches {
    /// Call while the store holds just the pairs that last.
    pub fn write<const D: usize>(
        &mut self,
        sight: Sight<D>,
        delta: &Delta,
        mut moves: Moves,
        marks: &mut Marks,
        queue: &mut Queue,
    ) {
        // With many on the move, reading each view in turn beats sorting the moves by watcher.
        // But a removed watcher that waits may keep a rider in view, and its batch may be kept under another slot.
        let has_removed_views = sight.store.has_leftovers() && sight.store.records().has_departed();
        let reads_views = sight.capacity() <= 6 * moves.of_targets.len() && !has_removed_views;
        if reads_views {
            marks.cover(sight.capacity() as Slot);
            marks.reset();
            std::mem::take(&mut moves.of_targets).iter().for_each(|&target| marks.set_seen(target));
            for watcher in (0..sight.capacity() as Slot).filter(|&slot| !sight.view(slot).is_empty()) {
                self.batch_for(sight, watcher);
            }
        }
        for_each_event(sight, delta, moves, |list, [watcher, _]| {
            let batch = self.batch_for(sight, watcher);
            self.lengths[batch][list] += 1;
        });

        for (&watcher, lengths) in self.watchers.iter().zip(&mut self.lengths) {
            let (counted, view) = (lengths.iter().sum::<usize>(), sight.view(watcher));
            let words = queue.room(Kind::Batch, BATCH_HEADER + counted + if reads_views { view.len() } else { 0 });
            let header = words.len();
            words.resize(header + BATCH_HEADER + counted, 0);
            if reads_views {
                marks.for_each_seen(
                    view,
                    #[inline(always)]
                    |target| words.push(sight.id(target)),
                );
            }
            let ([left, entered, _], all) = (*lengths, words.len() - header - BATCH_HEADER);
            let header_words = [sight.id(watcher), left as i64, entered as i64, (all - left - entered) as i64];
            words[header..header + BATCH_HEADER].copy_from_slice(&header_words);
            if all == 0 {
                words.truncate(header);
            }
            let first = header + BATCH_HEADER;
            *lengths = [first, first + left, first + left + entered];
        }

        let words = &mut queue.room(Kind::Batch, 0)[..];
        for_each_event(sight, delta, moves, |list, [watcher, target]| {
            let batch = self.batch_for(sight, watcher);
            let next = &mut self.lengths[batch][list];
            words[*next] = sight.id(target);
            *next += 1;
        });
        self.watchers.iter().for_each(|&watcher| self.batch_of[watcher as usize] = 0);
        memory::recycle(&mut self.watchers);
        memory::recycle(&mut self.lengths);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.watchers.bytes() + self.lengths.bytes() + self.batch_of.bytes()
    }

    #[inline]
    fn batch_for<const D: usize>(&mut self, sight: Sight<D>, watcher: Slot) -> usize {
        match self.batch_of.get(watcher as usize) {
            Some(&number) if number > 0 => number as usize - 1,
            _ => self.open(sight, watcher),
        }
    }

    fn open<const D: usize>(&mut self, sight: Sight<D>, watcher: Slot) -> usize {
        // An id that was removed and added again gets one batch, kept under the last of its slots.
        let namesakes = || sight.store.records().slots_with_id(sight.id(watcher));
        let owner = if sight.is_removed(watcher) { namesakes().last().unwrap_or(watcher) } else { watcher };
        memory::cover(&mut self.batch_of, owner);
        if self.batch_of[owner as usize] == 0 {
            self.watchers.push(owner);
            self.lengths.push([0; LISTS]);
            self.batch_of[owner as usize] = self.watchers.len() as u32;
        }
        self.batch_of[owner as usize] as usize - 1
    }
}

#[inline]
fn for_each_event<const D: usize>(sight: Sight<D>, delta: &Delta, moves: Moves, mut visit: impl FnMut(usize, Pair)) {
    delta.implicit.for_each(|pair, begins| visit(begins.into(), pair));
    for (list, pairs) in [(0, &delta.leaves), (1, &delta.enters)] {
        pairs.iter().for_each(|&pair| visit(list, pair));
    }
    moves.for_each(sight, |pair| visit(2, pair));
}
