//! What is lit, and for whom. Like a view, a light has a margin, so it is stored.

use smallvec::SmallVec;

use super::column::{Column, PAGE, Renumbering};
use super::pairs::{Pair, Pairs, VIEW};
use super::slot_set::SlotSet;
use crate::memory::{self, Footprint, Map};
use crate::{Group, Slot, kernel};

/// A source mostly shares with one group, which then takes no allocation.
pub type Groups = SmallVec<[Group; 1]>;

/// What a light's counting reads is fetched so many lights before its turn.
const LIGHTS_AHEAD: usize = 8;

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
    accounts: Column<Account>,
    lit: Map<Group, SlotSet>,
    /// Of the accounts and the sets.
    heap_bytes: usize,
}

/// The groups for which an entity lights, and is lit.
#[derive(Default)]
struct Account {
    shared_with: Groups,
    /// By rising group.
    counts: SmallVec<[Count; 2]>,
}

/// How many sources light a target for a group. It is packed, so that it takes 12 bytes and not 16.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Count {
    group: Group,
    sources: u32,
}

impl Lights {
    /// What the first light in a page of slots takes.
    pub const PAGE_BYTES: usize = PAGE * (size_of::<Account>() + size_of::<[SlotSet; 2]>());

    /// The number of the page that a light from or on an entity would add, if any.
    #[inline]
    pub fn missing_page(&self, slot: Slot) -> Option<Slot> {
        self.accounts.page_of(slot).is_none().then_some(slot / PAGE as Slot)
    }

    /// Each is a source and what it lights, which may be the source itself.
    #[inline]
    pub fn pairs(&self) -> &Pairs {
        &self.pairs
    }

    /// Whether any source lights a target for a group.
    #[inline]
    pub fn is_lit(&self, group: Group, target: Slot) -> bool {
        self.accounts[target].counts.binary_search_by_key(&group, |count| count.group).is_ok()
    }

    /// All that is lit for a group, if anything is.
    pub fn lit_for(&self, group: Group) -> Option<&SlotSet> {
        self.lit.get(&group)
    }

    /// The groups that a source's lights count for.
    pub fn shared_with(&self, source: Slot) -> &[Group] {
        &self.accounts[source].shared_with
    }

    /// The groups for which a target is lit.
    pub fn groups_lighting(&self, target: Slot) -> impl Iterator<Item = Group> {
        self.accounts[target].counts.iter().map(|count| count.group)
    }

    /// Starts what it keeps in place for a source on its way into the cache.
    #[inline]
    pub fn prefetch(&self, source: Slot) {
        kernel::prefetch(self.pairs.set(source, VIEW));
        kernel::prefetch(&self.accounts[source].shared_with);
    }

    /// How many more counts a source's lights would take if they were for these groups.
    pub fn counts_added_by(&self, source: Slot, groups: &[Group]) -> usize {
        groups.len().saturating_sub(self.accounts[source].shared_with.len()) * self.pairs.set(source, VIEW).len()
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
        for (number, &[source, target]) in lights.iter().enumerate() {
            if let Some(&[source, target]) = lights.get(number + LIGHTS_AHEAD) {
                kernel::prefetch(&self.accounts[source].shared_with);
                kernel::prefetch_ends(&self.accounts[target].counts);
            }
            for at in 0..self.accounts[source].shared_with.len() {
                self.count(self.accounts[source].shared_with[at], target, on, relit);
            }
        }
        if on { self.pairs.link(lights) } else { self.pairs.unlink(lights) }
    }

    /// Has a source's lights count for other groups.
    fn share_with(&mut self, source: Slot, groups: Groups, relit: &mut impl FnMut(Slot)) {
        let old = std::mem::take(&mut self.accounts[source].shared_with);
        self.heap_bytes = self.heap_bytes + heap_bytes(&groups) - heap_bytes(&old);
        for target in self.pairs.set(source, VIEW).iter().collect::<Vec<_>>() {
            groups.iter().for_each(|&group| self.count(group, target, true, relit));
            old.iter().for_each(|&group| self.count(group, target, false, relit));
        }
        self.accounts[source].shared_with = groups;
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
            self.restore(source, &old.accounts[old_slot].shared_with, targets);
        }
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.pairs.bytes() + self.accounts.bytes() + self.lit.bytes() + self.heap_bytes
    }

    fn count(&mut self, group: Group, target: Slot, begins: bool, relit: &mut impl FnMut(Slot)) {
        let counts = &mut self.accounts[target].counts;
        let bytes = heap_bytes(counts);
        match counts.binary_search_by_key(&group, |count| count.group) {
            Ok(at) if begins => return counts[at].sources += 1,
            Ok(at) if counts[at].sources > 1 => return counts[at].sources -= 1,
            Ok(at) => _ = counts.remove(at),
            Err(at) => counts.insert(at, Count { group, sources: 1 }),
        }
        if counts.capacity() > 4 * counts.len() {
            counts.shrink_to_fit();
        }
        relit(target);
        let lit = self.lit.entry(group).or_default();
        let growth = if begins { lit.insert(target) } else { lit.remove(target) };
        self.heap_bytes = (self.heap_bytes + heap_bytes(counts) - bytes).wrapping_add_signed(growth);
        if lit.is_empty() {
            self.heap_bytes -= lit.bytes();
            self.lit.remove(&group);
            if self.lit.capacity() > 8 * self.lit.len() {
                self.lit.shrink_to_fit();
            }
        }
    }
}

fn heap_bytes<A: smallvec::Array>(list: &SmallVec<A>) -> usize {
    if list.spilled() { list.capacity() * size_of::<A::Item>() } else { 0 }
}
