//! All that deciding may write to, besides the delta.

use super::agenda::Agenda;
use super::bulk_lights::BulkLights;
use super::compare::Comparison;
use super::gather::Finder;
use crate::Slot;
use crate::memory::Footprint;
use crate::store::{Marks, Pair, Renumbering};

/// Working memory, and what is kept only to save work.
#[derive(Default)]
pub struct Scratch<const D: usize> {
    pub finder: Finder<D>,
    /// For the pairs of the one entity that is being judged.
    pub(super) marks: Marks,
    pub(super) comparison: Comparison,
    /// For putting the pairs of riders in order.
    pub(super) pairs: Vec<Pair>,
    pub(super) agenda: Agenda,
    pub(super) bulk_lights: Option<Box<BulkLights>>,
}

impl<const D: usize> Scratch<D> {
    /// Starts deciding stored pairs among so many slots.
    #[inline]
    pub(super) fn begin(&mut self, slots: usize, is_complete: bool) {
        self.marks.cover(slots as Slot);
        self.agenda.under_review.cover(slots as Slot);
        self.agenda.begin(is_complete);
    }

    pub fn forget_ranking(&mut self, watcher: Slot) {
        self.agenda.rankings.forget(watcher);
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.agenda.rankings.renumber(renumbering);
    }

    /// Gives back all but the rankings.
    pub fn trim(&mut self) {
        let mut rankings = std::mem::take(&mut self.agenda.rankings);
        rankings.trim();
        *self = Self::default();
        self.agenda.rankings = rankings;
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let bulk_lights = self.bulk_lights.as_ref().map_or(0, |bulk| bulk.bytes());
        bulk_lights
            + self.finder.bytes()
            + self.marks.bytes()
            + self.comparison.bytes()
            + self.pairs.bytes()
            + self.agenda.bytes()
    }
}
