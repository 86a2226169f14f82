//! Compares one entity's stored pairs with what is near it now.

use super::surroundings::Surroundings;
use crate::Slot;
use crate::kernel::SlotList;
use crate::sight::scene::{Scene, Side};
use crate::store::{Marks, SlotSet};

/// The other ends of an entity's pairs, sorted by what becomes of them. The first verdict on each one counts.
#[derive(Default)]
pub struct Comparison {
    pub kept: SlotList,
    pub gained: SlotList,
    pub lost: SlotList,
    /// After [`Comparison::end`]: the stored ones on which there was no verdict.
    pub missed: SlotList,
}

/// How many of the kept and of the gained come first because they have an override, or either that or `always_for`.
#[derive(Clone, Copy)]
pub struct Named {
    pub overridden: [usize; 2],
    pub all: [usize; 2],
}

impl Comparison {
    /// How many are kept so far, and how many gained.
    #[inline]
    pub fn lengths(&self) -> [usize; 2] {
        [self.kept.len(), self.gained.len()]
    }

    #[inline]
    pub fn begin(&mut self, marks: &mut Marks, stored: &SlotSet) {
        [&mut self.kept, &mut self.gained, &mut self.lost, &mut self.missed].into_iter().for_each(SlotList::clear);
        marks.reset_to_seen(stored);
    }

    /// Takes the verdict on one, which `holds` gives from whether its pair is stored.
    #[inline(always)]
    pub fn judge(&mut self, marks: &mut Marks, other: Slot, holds: impl FnOnce(bool) -> bool) {
        if let Some(seen) = marks.claim(other) {
            self.note(other, seen, holds(seen));
        }
    }

    #[inline(always)]
    fn note(&mut self, other: Slot, seen: bool, sees: bool) {
        self.kept.push_if(seen & sees, other);
        if seen != sees {
            if sees { &mut self.gained } else { &mut self.lost }.push_if(true, other);
        }
    }

    /// Takes some with which a pair holds.
    #[inline]
    pub fn accept(&mut self, marks: &mut Marks, others: &[Slot]) {
        marks.sort_out(others, &mut self.kept, Some(&mut self.gained));
    }

    /// Takes a survey around `own`, and asks `holds` about those that it is not sure of.
    #[inline(always)]
    pub fn take_survey<const D: usize>(
        &mut self,
        marks: &mut Marks,
        own: (&Scene<D>, Side<D>),
        survey: Surroundings,
        holds: impl Fn(Slot, bool) -> bool + Copy,
    ) {
        if survey.eye.is_some() {
            return survey.judge_each(marks, own, holds, |other, seen, sees| self.note(other, seen, sees));
        }
        // With no line of sight to walk, whole lists are taken at once.
        self.accept(marks, &survey.lists.inside);
        for &other in survey.lists.unsure.iter() {
            self.judge(marks, other, |seen| holds(other, seen));
        }
        // These come last, since what is on the fringe in one layer may be inside in another.
        if !survey.lists.fringe.is_empty() {
            marks.sort_out(&survey.lists.fringe, &mut self.kept, None);
        }
    }

    #[inline]
    pub fn end(&mut self, marks: &Marks, stored: &SlotSet) {
        if self.kept.len() + self.lost.len() < stored.len() {
            stored.for_each_run(|run| marks.list_seen(run, &mut self.missed));
        }
    }

    pub fn bytes(&self) -> usize {
        self.kept.bytes() + self.gained.bytes() + self.lost.bytes() + self.missed.bytes()
    }
}
