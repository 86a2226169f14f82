//! Which id each slot has, and what the store remembers about it.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use slab::Slab;

use super::column::Renumbering;
use super::ids::Ids;
use super::retired::Discard;
use crate::error::{Error, Result};
use crate::memory::{self, Footprint};
use crate::{Id, Slot};

/// What has happened to an entity since it was last settled. Each covers those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// A move that is known to change no pair.
    Harmless,
    /// Only its position has changed.
    Moved,
    /// Anything else: it is new or removed, or has other options.
    Changed,
}

/// One entity's record.
#[derive(Clone, Copy)]
pub struct Record {
    /// What the game calls it.
    pub id: Id,
    /// Removed, but kept until its pairs are ended.
    pub is_removed: bool,
    /// Set while it is in the waiting line.
    pub edit: Option<Edit>,
    /// Stored or not.
    pub(super) watcher_count: u32,
    /// Whether it had a watcher when the last change ended.
    pub(super) was_watched: bool,
    /// Whether the next commit checks that.
    pub(super) may_flip: bool,
}

impl Record {
    /// Has the next commit check whether it is watched.
    #[inline]
    pub(super) fn note_flip(&mut self, slot: Slot, may_flip: &mut Vec<Slot>) {
        if !std::mem::replace(&mut self.may_flip, true) {
            may_flip.push(slot);
        }
    }
}

/// The records, by slot and by id.
#[derive(Default)]
pub struct Records {
    slab: Slab<Record>,
    by_id: Ids,
    /// The removed entities that may still have pairs. Their ids may be in use again.
    departed: BTreeSet<(Id, Slot)>,
}

impl Records {
    /// The slot of the present entity with an id.
    #[inline]
    pub fn find(&self, id: Id) -> Option<Slot> {
        self.by_id.find(id, id_in(&self.slab))
    }

    /// [`Records::find`], or a refusal.
    #[inline]
    pub fn require(&self, id: Id) -> Result<Slot> {
        self.find(id).ok_or(Error::UnknownId(id))
    }

    /// The removed entities with this id that may still have pairs.
    pub fn departed_with_id(&self, id: Id) -> impl Iterator<Item = Slot> {
        self.departed.range((id, 0)..=(id, Slot::MAX)).map(|&(_, slot)| slot)
    }

    /// Those, and then the present one.
    pub fn slots_with_id(&self, id: Id) -> impl Iterator<Item = Slot> {
        self.departed_with_id(id).chain(self.find(id))
    }

    /// All removed entities that may still have pairs.
    pub fn departed(&self) -> impl Iterator<Item = Slot> {
        self.departed.iter().map(|&(_, slot)| slot)
    }

    /// Whether an entity is one of those.
    pub fn is_departed(&self, slot: Slot) -> bool {
        self.departed.contains(&(self[slot].id, slot))
    }

    /// Numbers the slots in use from 0.
    pub fn dense_numbers(&self) -> Renumbering {
        Renumbering::new(self.slab.iter().map(|(slot, _)| slot as Slot).collect())
    }

    /// Whether any removed entity may still have pairs.
    pub fn has_departed(&self) -> bool {
        !self.departed.is_empty()
    }

    /// The entities that are not removed, by slot.
    pub fn present(&self) -> impl Iterator<Item = (Slot, &Record)> {
        self.slab.iter().filter(|(_, record)| !record.is_removed).map(|(slot, record)| (slot as Slot, record))
    }

    /// How many are present.
    pub fn count(&self) -> usize {
        self.by_id.count()
    }

    /// How many slots are taken, by removed entities too.
    pub fn slots_in_use(&self) -> usize {
        self.slab.len()
    }

    /// Every slot is below this.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.slab.capacity()
    }

    /// For records that are empty.
    pub(super) fn reserve(&mut self, count: usize) {
        self.slab.reserve_exact(count);
        self.by_id = Ids::with_room(count);
    }

    #[inline]
    pub(super) fn insert(&mut self, id: Id, is_removed: bool) -> Slot {
        self.adopt(Record { id, is_removed, edit: None, watcher_count: 0, was_watched: false, may_flip: false })
    }

    #[inline]
    pub(super) fn remove(&mut self, id: Id) -> Option<Slot> {
        let slot = self.by_id.remove(id, id_in(&self.slab))?;
        self[slot].is_removed = true;
        Some(slot)
    }

    pub(super) fn note_departure(&mut self, slot: Slot) {
        self.departed.insert((self[slot].id, slot));
    }

    #[inline]
    pub(super) fn free(&mut self, slot: Slot) {
        let id = self.slab.remove(slot as usize).id;
        if self.has_departed() {
            self.departed.remove(&(id, slot));
        }
    }

    pub(super) fn compact(&mut self, discard: Discard) -> Renumbering {
        let old = std::mem::take(self);
        let renumbering = old.dense_numbers();
        for (_, old_slot) in renumbering.pairs() {
            self.adopt(old[old_slot]);
        }
        self.departed = old.departed.iter().map(|&(id, slot)| (id, renumbering.new_slot(slot))).collect();
        let bytes = old.bytes();
        discard(Box::new(old), bytes);
        renumbering
    }

    pub(super) fn bytes(&self) -> usize {
        self.slab.bytes() + self.by_id.bytes() + memory::tree_bytes::<(Id, Slot)>(self.departed.len())
    }

    #[inline]
    fn adopt(&mut self, record: Record) -> Slot {
        let slot = memory::insert(&mut self.slab, record);
        if !record.is_removed {
            self.by_id.insert(record.id, slot, id_in(&self.slab));
        }
        slot
    }
}

#[inline]
fn id_in(slab: &Slab<Record>) -> impl Fn(Slot) -> Option<Id> {
    |slot| Some(slab.get(slot as usize)?.id)
}

impl Index<Slot> for Records {
    type Output = Record;

    #[inline]
    fn index(&self, slot: Slot) -> &Record {
        &self.slab[slot as usize]
    }
}

impl IndexMut<Slot> for Records {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Record {
        &mut self.slab[slot as usize]
    }
}
