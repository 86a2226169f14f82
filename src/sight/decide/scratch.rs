//! All that deciding may write to, besides the delta.

use super::agenda::Agenda;
use super::gather::Finder;
use crate::Slot;
use crate::store::{Marks, Renumbering};

/// Working memory, and what is kept only to save work.
#[derive(Default)]
pub struct Scratch<const D: usize> {
    pub finder: Finder<D>,
    /// For the pairs of the one entity that is being judged.
    pub(super) marks: Marks,
    pub(super) agenda: Agenda,
}

impl<const D: usize> Scratch<D> {
    /// Starts deciding stored pairs among so many slots.
    #[inline(always)]
    pub(super) fn begin(&mut self, slots: usize, trusts_rankings: bool) {
        self.marks.cover(slots as Slot);
        self.agenda.under_review.cover(slots as Slot);
        self.agenda.begin(trusts_rankings);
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
        self.finder.bytes() + self.marks.bytes() + self.agenda.bytes()
    }
}
