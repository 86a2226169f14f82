//! What is lit, and for whom. Like a view, a light has a margin, so it is stored.

use smallvec::SmallVec;

use super::column::{Column, Renumbering};
use super::pairs::{Pair, Pairs, VIEW, WATCHERS};
use super::slot_set::SlotSet;
use crate::memory::{self, Footprint, Map};
use crate::{Group, Slot, kernel};

/// A source mostly shares with one group, which then takes no allocation.
pub type Groups = SmallVec<[Group; 1]>;

/// What one change does to the lights.
#[derive(Default)]
pub struct LightDelta {
    /// The lights that end.
    pub ended: Vec<Pair>,
    /// The lights that begin.
    pub begun: Vec<Pair>,
    /// The sources whose lights count for other groups from now on.
    pub regrouped: Vec<(Slot, Groups)>,
    /// Written by the commit: the targets that are lit or darkened for a group. One may come twice.
    pub relit: Vec<Slot>,
}

impl LightDelta {
    /// Notes what a light was and is.
    #[inline]
    pub fn decide(&mut self, light: Pair, was_lit: bool, is_lit: bool) {
        if was_lit != is_lit {
            memory::push(if is_lit { &mut self.begun } else { &mut self.ended }, light);
        }
    }

    /// Empties it for the next change.
    pub fn clear(&mut self) {
        [&mut self.ended, &mut self.begun].into_iter().for_each(memory::recycle);
        memory::recycle(&mut self.regrouped);
        memory::recycle(&mut self.relit);
    }

    /// Its memory.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.ended.bytes() + self.begun.bytes() + self.regrouped.bytes() + self.relit.bytes()
    }
}

/// The lights as they were last settled.
#[derive(Default)]
pub struct Lights {
    pairs: Pairs,
    /// By source: the groups that its lights count for.
    shared_with: Column<Groups>,
    /// How many sources light a target for a group.
    counts: Map<CountKey, u32>,
    lit: Map<Group, SlotSet>,
    /// Of the lists of groups and the sets.
    heap_bytes: usize,
}

/// It is packed, so that a count takes 16 bytes and not 24.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))]
struct CountKey(Group, Slot);

impl Lights {
    /// Each is a source and what it lights, which may be the source itself.
    #[inline]
    pub fn pairs(&self) -> &Pairs {
        &self.pairs
    }

    /// Whether any source lights a target for a group.
    #[inline]
    pub fn is_lit(&self, group: Group, target: Slot) -> bool {
        self.counts.contains_key(&CountKey(group, target))
    }

    /// All that is lit for a group, if anything is.
    pub fn lit_for(&self, group: Group) -> Option<&SlotSet> {
        self.lit.get(&group)
    }

    /// The groups that a source's lights count for.
    pub fn shared_with(&self, source: Slot) -> &[Group] {
        &self.shared_with[source]
    }

    /// The groups for which a target is lit, once for each source.
    pub fn groups_lighting(&self, target: Slot) -> impl Iterator<Item = Group> {
        self.pairs.set(target, WATCHERS).iter().flat_map(|source| &self.shared_with[source]).copied()
    }

    /// Starts what it keeps in place for a source on its way into the cache.
    #[inline]
    pub fn prefetch(&self, source: Slot) {
        kernel::prefetch(self.pairs.set(source, VIEW));
        kernel::prefetch(&self.shared_with[source]);
    }

    /// How many more counts a source's lights would take if they were for these groups.
    pub fn counts_added_by(&self, source: Slot, groups: &[Group]) -> usize {
        groups.len().saturating_sub(self.shared_with[source].len()) * self.pairs.set(source, VIEW).len()
    }

    pub(super) fn apply(&mut self, delta: &mut LightDelta) {
        let relit = &mut |target| memory::push(&mut delta.relit, target);
        self.switch(&delta.ended, false, relit);
        delta.regrouped.drain(..).for_each(|(source, groups)| self.share_with(source, groups, relit));
        self.switch(&delta.begun, true, relit);
    }

    /// Frees the sets of a slot that has no lights.
    #[inline]
    pub(super) fn free(&mut self, slot: Slot) {
        self.pairs.free(slot);
    }

    /// Begins or ends some lights. Calls `relit` with each target that this lights or darkens for a group.
    fn switch(&mut self, lights: &[Pair], on: bool, relit: &mut impl FnMut(Slot)) {
        for &[source, target] in lights {
            for at in 0..self.shared_with[source].len() {
                self.count(self.shared_with[source][at], target, on, relit);
            }
        }
        if on { self.pairs.link(lights) } else { self.pairs.unlink(lights) }
    }

    /// Has a source's lights count for other groups.
    fn share_with(&mut self, source: Slot, groups: Groups, relit: &mut impl FnMut(Slot)) {
        let heap_bytes = |groups: &Groups| if groups.spilled() { size_of_val(&**groups) } else { 0 };
        let old = std::mem::take(&mut self.shared_with[source]);
        self.heap_bytes = self.heap_bytes + heap_bytes(&groups) - heap_bytes(&old);
        for target in self.pairs.set(source, VIEW).iter().collect::<Vec<_>>() {
            groups.iter().for_each(|&group| self.count(group, target, true, relit));
            old.iter().for_each(|&group| self.count(group, target, false, relit));
        }
        self.shared_with[source] = groups;
    }

    /// Gives lights to a source that has none.
    pub(super) fn restore(&mut self, source: Slot, groups: &[Group], targets: impl Iterator<Item = Slot>) {
        if !groups.is_empty() {
            self.share_with(source, groups.into(), &mut |_| {});
        }
        self.switch(&targets.map(|target| [source, target]).collect::<Vec<_>>(), true, &mut |_| {});
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        let old = std::mem::take(self);
        if old.bytes() == 0 {
            return;
        }
        for (source, old_slot) in renumbering.pairs() {
            let targets = old.pairs.set(old_slot, VIEW).iter().map(|target| renumbering.new_slot(target));
            self.restore(source, &old.shared_with[old_slot], targets);
        }
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.pairs.bytes() + self.shared_with.bytes() + self.counts.bytes() + self.lit.bytes() + self.heap_bytes
    }

    fn count(&mut self, group: Group, target: Slot, begins: bool, relit: &mut impl FnMut(Slot)) {
        let count = self.counts.entry(CountKey(group, target)).or_default();
        *count = if begins { *count + 1 } else { *count - 1 };
        if *count != u32::from(begins) {
            return;
        }
        relit(target);
        let lit = self.lit.entry(group).or_default();
        let growth = if begins { lit.insert(target) } else { lit.remove(target) };
        self.heap_bytes = self.heap_bytes.wrapping_add_signed(growth);
        if !begins {
            self.counts.remove(&CountKey(group, target));
        }
        if lit.is_empty() {
            self.heap_bytes -= lit.bytes();
            self.lit.remove(&group);
            if self.counts.capacity() > 8 * self.counts.len() {
                self.counts.shrink_to_fit();
                self.lit.shrink_to_fit();
            }
        }
    }
}
