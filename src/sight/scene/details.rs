//! The options that entities do not share: headings, outlines and groups. Only those who have one pay for it.

use super::options::{Lists, Tie};
use crate::memory::{Footprint, Map};
use crate::plane::{self, Xy};
use crate::store::{Column, Renumbering, SlotSet};
use crate::{Group, Slot, kernel};

#[derive(Clone, Copy)]
struct Heading {
    radians: f64,
    facing: Xy,
}

impl Default for Heading {
    fn default() -> Self {
        Self { radians: 0.0, facing: [1.0, 0.0] }
    }
}

#[derive(Default)]
pub struct Details {
    headings: Column<Heading>,
    lists: Column<Option<Box<Lists>>>,
    /// For each group that is named: who names it, by [`Tie`].
    named_by: Map<Group, [SlotSet; 4]>,
    /// Of the lists and the sets.
    heap_bytes: usize,
}

impl Details {
    pub fn heading(&self, slot: Slot) -> f64 {
        self.headings[slot].radians
    }

    /// The unit vector of an entity's heading.
    #[inline]
    pub fn facing(&self, slot: Slot) -> Xy {
        self.headings[slot].facing
    }

    #[inline]
    pub fn lists(&self, slot: Slot) -> Option<&Lists> {
        self.lists[slot].as_deref()
    }

    #[inline]
    pub fn polygon(&self, slot: Slot) -> &[Xy] {
        self.lists(slot).map_or(&[], |lists| &lists.polygon)
    }

    #[inline]
    pub fn path(&self, slot: Slot) -> &[Xy] {
        self.lists(slot).map_or(&[], |lists| &lists.path)
    }

    /// The groups that an entity names in one way.
    #[inline]
    pub fn groups(&self, slot: Slot, tie: Tie) -> &[Group] {
        self.lists(slot).map_or(&[], |lists| &lists.groups[tie as usize])
    }

    /// Starts what [`Details::groups`] reads on its way into the cache.
    #[inline]
    pub fn prefetch(&self, slot: Slot, tie: Tie) {
        if let Some(lists) = self.lists(slot) {
            kernel::prefetch(&lists.groups[tie as usize]);
        }
    }

    /// The entities that name a group in one way.
    #[inline]
    pub fn naming(&self, group: Group, tie: Tie) -> &SlotSet {
        self.named_by.get(&group).map_or(SlotSet::NOBODY, |sets| &sets[tie as usize])
    }

    #[inline]
    pub fn has_groups(&self) -> bool {
        !self.named_by.is_empty()
    }

    /// A group that `member` is in and that `other` names in one way.
    #[inline]
    pub fn common_group(&self, member: Slot, other: Slot, tie: Tie) -> Option<Group> {
        let named = self.groups(other, tie);
        self.groups(member, Tie::Member).iter().copied().find(|group| named.contains(group))
    }

    #[inline]
    pub fn set_heading(&mut self, slot: Slot, radians: f64) {
        if self.heading(slot) != radians {
            self.headings[slot] = Heading { radians, facing: plane::direction(radians) };
        }
    }

    #[inline]
    pub fn set_lists(&mut self, slot: Slot, lists: Option<Box<Lists>>) {
        if self.lists[slot] != lists {
            self.replace_lists(slot, lists);
        }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        let mut old = std::mem::take(self);
        for (slot, old_slot) in renumbering.pairs() {
            self.set_heading(slot, old.heading(old_slot));
            self.set_lists(slot, old.lists.take(old_slot).flatten());
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.headings.bytes() + self.lists.bytes() + self.named_by.bytes() + self.heap_bytes
    }

    #[inline(never)]
    fn replace_lists(&mut self, slot: Slot, lists: Option<Box<Lists>>) {
        if let Some(old) = self.lists[slot].take() {
            self.heap_bytes -= old.bytes();
            self.edit_sets(&old, |set| set.remove(slot));
        }
        if let Some(new) = &lists {
            self.heap_bytes += new.bytes();
            self.edit_sets(new, |set| set.insert(slot));
        }
        self.lists[slot] = lists;
        if self.named_by.capacity() > 4 * self.named_by.len() {
            self.named_by.shrink_to(2 * self.named_by.len());
        }
    }

    fn edit_sets(&mut self, lists: &Lists, edit: impl Fn(&mut SlotSet) -> isize) {
        for (tie, groups) in lists.groups.iter().enumerate() {
            for group in groups {
                let sets = self.named_by.entry(*group).or_default();
                self.heap_bytes = self.heap_bytes.wrapping_add_signed(edit(&mut sets[tie]));
                if sets.iter().all(SlotSet::is_empty) {
                    self.heap_bytes -= sets.iter().map(SlotSet::bytes).sum::<usize>();
                    self.named_by.remove(group);
                }
            }
        }
    }
}
