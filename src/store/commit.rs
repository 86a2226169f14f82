//! The store: ids and slots, the waiting line, the pairs and the lights, and the commit that changes them.

use std::collections::VecDeque;

use super::column::Renumbering;
use super::delta::Delta;
use super::implicit::ImplicitPairs;
use super::lights::{LightDelta, Lights};
use super::pairs::{Pair, Pairs, VIEW, WATCHERS};
use super::records::{Edit, Records};
use super::retired::Discard;
use crate::kernel::Near;
use crate::memory::{self, Footprint};
use crate::{Group, Id, Slot};

/// What a space or a collider has settled, and what waits. It knows no positions and no rule.
#[derive(Default)]
pub struct Store {
    records: Records,
    /// The changed entities, longest waiting first.
    line: VecDeque<Slot>,
    /// Whether some of those have waited through a commit, so that pairs may have been judged by states in between.
    has_leftovers: bool,
    pairs: Pairs,
    lights: Lights,
    /// As of the events so far, stored or not. A forged snapshot can miscount the implicit ones, here and in the
    /// records, so nothing but `watched` events, statistics and estimates may depend on these counts.
    pair_count: usize,
    /// Targets whose count of watchers has passed through zero since the last commit.
    may_flip: Vec<Slot>,
    pub(super) freed_since_compaction: usize,
    /// How many slots the last commit freed.
    pub(super) last_freed: usize,
    /// Whether the last commit was cut short by `max_bytes`.
    pub(super) was_stopped: bool,
}

impl Store {
    /// The entities' records.
    #[inline]
    pub fn records(&self) -> &Records {
        &self.records
    }

    /// The stored pairs.
    #[inline]
    pub fn pairs(&self) -> &Pairs {
        &self.pairs
    }

    /// What is lit, and for whom.
    #[inline]
    pub fn lights(&self) -> &Lights {
        &self.lights
    }

    /// How many pairs there are, stored or not.
    #[inline]
    pub fn pair_count(&self) -> usize {
        self.pair_count
    }

    /// The changed entities, longest waiting first.
    #[inline]
    pub fn line(&self) -> &VecDeque<Slot> {
        &self.line
    }

    /// Whether the last commit left some of them waiting.
    pub fn has_leftovers(&self) -> bool {
        self.has_leftovers
    }

    /// Gives a slot to an id that is not present.
    #[inline]
    pub fn insert(&mut self, id: Id) -> Slot {
        self.records.insert(id, false)
    }

    /// Marks an entity as removed. It keeps its slot until a commit has ended its pairs.
    #[inline]
    pub fn remove(&mut self, id: Id) -> Option<Slot> {
        self.records.remove(id)
    }

    /// [`Store::remove`], after which the entity counts as departed, and so is found by its id, while it has pairs.
    #[inline]
    pub fn depart(&mut self, id: Id) -> Option<Slot> {
        let slot = self.remove(id)?;
        if self.pairs.involves(slot) {
            self.records.note_departure(slot);
        }
        Some(slot)
    }

    /// The slot that stands for an id in a view that is taken over: the one that others see, if they see any.
    pub fn slot_seen_as(&self, id: Id) -> Option<Slot> {
        let is_watched = |&slot: &Slot| self.records[slot].was_watched || self.records[slot].watcher_count > 0;
        self.records.slots_with_id(id).find(is_watched).or_else(|| self.records.slots_with_id(id).next())
    }

    /// Makes a removed entity for an absent id, so that a leave fires for it like any other.
    pub fn insert_removed(&mut self, id: Id) -> Slot {
        let slot = self.records.insert(id, true);
        self.records.note_departure(slot);
        self.enqueue(slot, Edit::Changed);
        slot
    }

    /// Puts an entity in line. Returns whether it was not there yet.
    #[inline]
    pub fn enqueue(&mut self, slot: Slot, edit: Edit) -> bool {
        let earlier = self.records[slot].edit;
        self.records[slot].edit = earlier.max(Some(edit));
        if earlier.is_none() {
            self.line.push_back(slot);
        }
        earlier.is_none()
    }

    /// Stores pairs that were implicit.
    pub fn start_storing(&mut self, pairs: &[Pair]) {
        self.pairs.link(pairs);
    }

    /// Ends and begins stored pairs without an event for their watchers.
    pub fn replace_silently(&mut self, old: &[Pair], new: &[Pair]) {
        self.count(old, false);
        self.pairs.unlink(old);
        self.count(new, true);
        self.pairs.link(new);
    }

    /// Counts the implicit pairs of a delta, ahead of its [`Store::commit`].
    ///
    /// `output` gets the ids of each pair and whether it begins, which saves it a pass over the same records.
    /// Unless it `lists_watched`, `delta.watched` may leave out the targets of these pairs.
    #[inline(always)]
    pub fn count_implicit(
        &mut self,
        pairs: &ImplicitPairs,
        lists_watched: bool,
        mut output: impl FnMut([Id; 2], bool),
    ) {
        let (id, mut own_change, mut their_change) = (self.records[pairs.subject].id, 0, 0);
        for &near in &pairs.changed {
            let (other, begins) = (&mut self.records[near.slot], near.has(Near::IS_IN));
            let change = std::hint::select_unpredictable(begins, 1, -1);
            if near.has(Near::TARGET) {
                output([id, other.id], begins);
                their_change += change;
                other.watcher_count = other.watcher_count.wrapping_add_signed(change);
                if !lists_watched {
                    other.was_watched = other.watcher_count > 0;
                } else if other.watcher_count == u32::from(begins) {
                    other.note_flip(near.slot, &mut self.may_flip);
                }
            }
            if near.has(Near::WATCHER) {
                output([other.id, id], begins);
                own_change += change;
            }
        }
        let own = &mut self.records[pairs.subject];
        own.watcher_count = own.watcher_count.wrapping_add_signed(own_change);
        if !lists_watched {
            own.was_watched = own.watcher_count > 0;
        } else if own.was_watched != (own.watcher_count > 0) {
            own.note_flip(pairs.subject, &mut self.may_flip);
        }
        self.pair_count = self.pair_count.saturating_add_signed((own_change + their_change) as isize);
    }

    /// Begins the commit of a change in a space with lights. Its views go by them, and so are decided after this.
    pub fn commit_lights(&mut self, delta: &mut LightDelta) {
        self.lights.apply(delta);
    }

    /// Applies a delta. `output` runs while the store holds just the pairs that last through the change.
    ///
    /// Call [`Store::finish`] afterwards.
    #[inline(always)]
    pub fn commit(&mut self, delta: &mut Delta, output: impl FnOnce(&Self, &Delta)) {
        let has_stored_pairs = delta.leaves.len() + delta.enters.len() > 0;
        debug_assert!(delta.leaves.iter().all(|&pair| self.pairs.contains(pair, VIEW)));
        delta.removed.iter().for_each(|&slot| self.pairs.free(slot));
        if has_stored_pairs {
            self.count(&delta.leaves, false);
            self.count(&delta.enters, true);
            self.pairs.unlink(&delta.leaves);
        }
        if !self.may_flip.is_empty() {
            self.list_watched(&mut delta.watched);
        }
        if delta.taken + delta.unsettled.len() > 0 {
            self.advance_line(delta);
        }
        self.has_leftovers = !self.line.is_empty();
        output(self, delta);
        if has_stored_pairs {
            self.pairs.link(&delta.enters);
        }
    }

    /// Frees the slots of the entities that a committed delta has removed, and empties it.
    #[inline]
    pub fn finish(&mut self, delta: &mut Delta) {
        for &slot in &delta.removed {
            self.records.free(slot);
            self.lights.free(slot);
        }
        self.freed_since_compaction += delta.removed.len();
        self.last_freed = delta.removed.len();
        self.was_stopped = !delta.unsettled.is_empty();
        if self.was_stopped {
            self.pairs.shrink_to_fit();
        }
        delta.clear();
    }

    /// Gives the entities dense slots, which leaves behind all that a departed crowd had needed.
    #[cold]
    pub fn compact(&mut self, discard: Discard) -> Renumbering {
        let renumbering = self.records.compact(discard);
        self.line.iter_mut().chain(&mut self.may_flip).for_each(|slot| *slot = renumbering.new_slot(*slot));
        self.pairs.renumber(&renumbering);
        self.lights.renumber(&renumbering);
        self.freed_since_compaction = 0;
        // The new indexes know nothing of where those that wait have been.
        self.has_leftovers = !self.line.is_empty();
        renumbering
    }

    /// How many watchers of an entity have views that are not stored.
    pub fn implicit_watchers(&self, slot: Slot) -> u32 {
        self.records[slot].watcher_count.saturating_sub(self.pairs.set(slot, WATCHERS).len() as u32)
    }

    /// The targets that a hand-off has given their first watcher, or taken their last, since the last commit.
    pub fn untold_flips(&self) -> impl Iterator<Item = Slot> {
        self.may_flip
            .iter()
            .copied()
            .filter(|&slot| self.records[slot].was_watched != (self.records[slot].watcher_count > 0))
    }

    /// Makes room in a new store for so many entities.
    pub fn reserve(&mut self, count: usize) {
        self.records.reserve(count);
    }

    /// Gives the next slot of a new store to an entity of a snapshot.
    #[inline]
    pub fn restore_entity(&mut self, id: Id, is_removed: bool, is_departed: bool, implicit_watchers: u32) {
        let slot = self.records.insert(id, is_removed);
        self.records[slot].watcher_count = implicit_watchers;
        self.pair_count = self.pair_count.saturating_add(implicit_watchers as usize);
        if is_departed {
            self.records.note_departure(slot);
        }
    }

    /// Follows the last [`Store::restore_entity`], once the line is restored too.
    pub fn restore_pairs(&mut self, pairs: Pairs) {
        for slot in 0..self.records.slots_in_use() as Slot {
            let record = &mut self.records[slot];
            record.watcher_count += pairs.set(slot, WATCHERS).len() as u32;
            record.was_watched = record.watcher_count > 0;
            if record.is_removed && pairs.involves(slot) {
                self.records.note_departure(slot);
            }
        }
        self.pair_count = self.pair_count.saturating_add(pairs.count());
        self.pairs = pairs;
        self.has_leftovers = !self.line.is_empty();
    }

    /// Gives lights to a source that has none.
    pub fn restore_lights(&mut self, source: Slot, groups: &[Group], targets: &[Slot]) {
        self.lights.restore(source, groups, targets.iter().copied());
    }

    /// Restores one of [`Store::untold_flips`].
    pub fn restore_untold_flip(&mut self, slot: Slot) {
        let record = &mut self.records[slot];
        record.was_watched = record.watcher_count == 0;
        record.note_flip(slot, &mut self.may_flip);
    }

    /// Gives back scratch space.
    pub fn trim(&mut self) {
        self.line.shrink_to_fit();
        self.may_flip.shrink_to_fit();
    }

    /// Its heap memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.records.bytes() + self.line.bytes() + self.pairs.bytes() + self.lights.bytes() + self.may_flip.bytes()
    }

    #[inline]
    fn count(&mut self, pairs: &[Pair], begin: bool) {
        let change = if begin { 1 } else { -1 };
        for &[_, target] in pairs {
            let record = &mut self.records[target];
            record.watcher_count = record.watcher_count.wrapping_add_signed(change);
            if record.watcher_count == u32::from(begin) {
                record.note_flip(target, &mut self.may_flip);
            }
        }
        self.pair_count = self.pair_count.saturating_add_signed(change as isize * pairs.len() as isize);
    }

    fn list_watched(&mut self, watched: &mut Vec<(Slot, bool)>) {
        for &slot in &self.may_flip {
            let record = &mut self.records[slot];
            record.may_flip = false;
            if record.was_watched != (record.watcher_count > 0) {
                record.was_watched = !record.was_watched;
                memory::push(watched, (slot, record.was_watched));
            }
        }
        memory::recycle(&mut self.may_flip);
    }

    fn advance_line(&mut self, delta: &Delta) {
        self.line.drain(..delta.taken).for_each(|slot| self.records[slot].edit = None);
        for &slot in delta.unsettled.iter().rev() {
            if self.records[slot].edit.replace(Edit::Changed).is_none() {
                self.line.push_front(slot);
            }
        }
    }

    /// Panics unless the two sides of the pairs agree, and the line with the records.
    #[cfg(any(test, feature = "oracle"))]
    pub fn validate(&self) {
        use super::pairs::pair_on;
        assert!(self.line.iter().all(|&slot| self.records[slot].edit.is_some()));
        for (slot, record) in self.records.present() {
            assert_eq!(self.line.iter().filter(|&&other| other == slot).count(), usize::from(record.edit.is_some()));
            assert!(self.pairs.set(slot, WATCHERS).len() <= record.watcher_count as usize);
            for side in [VIEW, WATCHERS] {
                let set = self.pairs.set(slot, side);
                assert_eq!(set.iter().count(), set.len());
                assert!(set.iter().all(|other| self.pairs.contains(pair_on(side, slot, other), 1 - side)));
            }
        }
    }
}
