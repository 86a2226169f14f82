//! Thins the moves of distant pairs.

use crate::Slot;
use crate::geometry::{Point, distance2};
use crate::memory::{self, Footprint};
use crate::sight::scene::LodBand;
use crate::sight::state::Sight;
use crate::store::{Column, Marks, Pair, Renumbering};

/// The moves that are held back.
#[derive(Default)]
pub struct Lod {
    /// By target: the watchers that have not heard of its settled position yet.
    owed: Column<Vec<Slot>>,
    owed_bytes: usize,
    /// The targets that owe any.
    debtors: Vec<Slot>,
    flushes: u64,
    /// The pairs whose move fires in this flush.
    due: Vec<Pair>,
}

impl Lod {
    /// Notes the moves of a flush, drops those of pairs that have ended, and returns those whose turn it is.
    pub fn take_turn<'a, const D: usize>(
        &mut self,
        sight: Sight<D>,
        moved: &[Slot],
        settled: impl Fn(Slot) -> &'a Point<D>,
        marks: &mut Marks,
    ) -> &[Pair] {
        for &target in moved.iter().filter(|&&target| !sight.watchers(target).is_empty()) {
            let owed = &mut self.owed[target];
            if owed.is_empty() {
                self.debtors.push(target);
            }
            self.owed_bytes -= owed.bytes();
            owed.clear();
            owed.reserve_exact(sight.watchers(target).len());
            owed.extend(sight.watchers(target).iter());
            self.owed_bytes += owed.bytes();
        }
        self.flushes += 1;
        memory::recycle(&mut self.due);
        self.debtors.retain(|&target| {
            // Taking turns by id spreads the far moves over the flushes.
            let (turn, position) = (self.flushes + u64::from(sight.id(target) as u32), settled(target));
            marks.reset_to_seen(sight.watchers(target));
            self.owed[target].retain(|&watcher| {
                if !marks.is_seen(watcher) {
                    return false;
                }
                let is_due =
                    turn.is_multiple_of(period(&sight.config().lod, distance2(sight.position(watcher), position, D)));
                if is_due {
                    memory::push(&mut self.due, [watcher, target]);
                }
                !is_due
            });
            !self.owed[target].is_empty()
        });
        &self.due
    }

    pub fn flushes(&self) -> u64 {
        self.flushes
    }

    /// Each target that owes a move, and to whom.
    pub fn debts(&self) -> impl Iterator<Item = (Slot, &[Slot])> {
        self.debtors.iter().map(|&target| (target, &self.owed[target][..]))
    }

    pub fn restore_flushes(&mut self, flushes: u64) {
        self.flushes = flushes;
    }

    /// Returns false for an empty debt, or a second one.
    pub fn restore_debt(&mut self, target: Slot, watchers: &[Slot]) -> bool {
        let is_sound = self.owed[target].is_empty() && !watchers.is_empty();
        if is_sound {
            self.owed[target] = watchers.to_vec();
            self.owed_bytes += self.owed[target].bytes();
            self.debtors.push(target);
        }
        is_sound
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.owed.renumber(renumbering);
        self.owed.values_mut().flatten().chain(&mut self.debtors).for_each(|slot| *slot = renumbering.new_slot(*slot));
        self.owed.values_mut().for_each(Vec::shrink_to_fit);
        self.owed_bytes = self.owed.values_mut().map(|owed| owed.bytes()).sum();
    }

    pub fn trim(&mut self) {
        self.due = Vec::new();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.owed.bytes() + self.owed_bytes + self.debtors.bytes() + self.due.bytes()
    }
}

fn period(bands: &[LodBand], distance2: f64) -> u64 {
    let band = bands.iter().find(|band| distance2 <= band.distance * band.distance).or(bands.last());
    band.map_or(1, |band| band.every.into())
}
