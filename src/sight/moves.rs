//! Move events for stored pairs, and their thinning by distance.

use super::Space;
use super::batches::Views;
use super::config::LodBand;
use crate::Slot;
use crate::events::Kind;
use crate::geometry::{Point, distance2};
use crate::memory::{self, Footprint};
use crate::pairs::WATCHERS;

/// Empty unless the space raises moves.
#[derive(Default)]
pub struct Moves<const D: usize> {
    /// By slot: where it was when last settled.
    settled: Vec<Point<D>>,
    /// By slot, under `lod`: the watchers that have not heard of that position yet.
    owed: Vec<Vec<Slot>>,
    owed_capacity: usize,
    /// The slots that owe any.
    debtors: Vec<Slot>,
    flushes: u64,
}

impl<const D: usize> Moves<D> {
    pub fn open(&mut self, slot: Slot, position: Point<D>) {
        while self.settled.len() <= slot as usize {
            memory::push(&mut self.settled, position);
        }
        self.settled[slot as usize] = position;
    }

    /// `kept` has the old slot of each new one.
    pub fn renumber(&mut self, kept: &[Slot], new_slots: &[Slot]) {
        let renumbered = |list: &[Slot]| list.iter().map(|&old| new_slots[old as usize]).collect::<Vec<_>>();
        self.settled = kept.iter().map_while(|&old| self.settled.get(old as usize).copied()).collect();
        self.owed = kept.iter().map_while(|&old| Some(renumbered(self.owed.get(old as usize)?))).collect();
        self.owed_capacity = self.owed.iter().map(Vec::capacity).sum();
        self.debtors = renumbered(&self.debtors);
    }

    pub fn bytes(&self) -> usize {
        self.settled.bytes() + self.owed.bytes() + self.owed_capacity * size_of::<Slot>() + self.debtors.bytes()
    }

    /// Notes where a slot is settled, and returns whether that is somewhere new.
    fn settle(&mut self, slot: Slot, position: Point<D>) -> bool {
        std::mem::replace(&mut self.settled[slot as usize], position) != position
    }

    fn owe(&mut self, target: Slot, watchers: &[Slot]) {
        memory::cover(&mut self.owed, target);
        let owed = &mut self.owed[target as usize];
        if owed.is_empty() {
            self.debtors.push(target);
        }
        self.owed_capacity -= owed.capacity();
        owed.clear();
        owed.extend_from_slice(watchers);
        self.owed_capacity += owed.capacity();
    }
}

fn period(bands: &[LodBand], distance2: f64) -> u64 {
    let band = bands.iter().find(|band| distance2 <= band.distance * band.distance).or(bands.last());
    band.map_or(1, |band| band.every.into())
}

impl<const D: usize> Space<D> {
    /// The end of settling, once the leaves are applied: the moves of the `taken`, then the enters.
    pub(super) fn apply_moves_and_links(&mut self, taken: &[Slot]) {
        let queue = &self.outbox.queue;
        let only_batches = self.config.lod.is_empty() && queue.wants(Kind::Batch) && !queue.wants(Kind::Move);
        if !self.config.moves {
            self.apply_links();
        } else if only_batches && self.waiting.is_empty() && self.entities.capacity() <= 6 * taken.len() {
            // With many on the move, reading each view in turn beats sorting the moves by watcher.
            self.apply_links();
            self.work.marks.reset();
            for &slot in taken {
                if self.moves.settle(slot, self.entities[slot].position) {
                    self.work.marks.set_seen(slot);
                }
            }
            self.outbox.batch_views(&self.entities, Views { pairs: &self.pairs, movers: &self.work.marks });
        } else {
            taken.iter().for_each(|&slot| self.settle_position(slot));
            self.pay_owed_moves();
            self.apply_links();
        }
    }

    /// Tells a target's watchers if it has moved. Call after this change's leaves and before its enters.
    pub(super) fn settle_position(&mut self, target: Slot) {
        let (id, position) = (self.entities[target].id, self.entities[target].position);
        let has_moved = self.moves.settle(target, position);
        let watchers = self.pairs.list(target, WATCHERS);
        if !has_moved || watchers.is_empty() || !self.outbox.wants_moves() {
            return;
        }
        if self.config.lod.is_empty() {
            self.outbox.report_move(&self.entities, watchers, id, &position);
        } else {
            self.moves.owe(target, watchers);
        }
    }

    /// Raises the owed moves whose turn it is, and drops those of pairs that have ended. Call once per flush.
    fn pay_owed_moves(&mut self) {
        let Moves { settled, owed, debtors, flushes, .. } = &mut self.moves;
        *flushes += 1;
        debtors.retain(|&target| {
            let (id, position) = (self.entities[target].id, &settled[target as usize]);
            // Taking turns by id spreads the far moves over the flushes.
            let turn = *flushes + u64::from(id as u32);
            self.work.marks.reset_to_seen(self.pairs.list(target, WATCHERS));
            owed[target as usize].retain(|&watcher| {
                if !self.work.marks.is_seen(watcher) {
                    return false;
                }
                let apart = distance2(&self.entities[watcher].position, position, D);
                let is_due = turn.is_multiple_of(period(&self.config.lod, apart));
                if is_due {
                    self.outbox.report_move(&self.entities, &[watcher], id, position);
                }
                !is_due
            });
            !owed[target as usize].is_empty()
        });
    }
}
