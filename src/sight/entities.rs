//! The entities of a space, by slot and by id.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use slab::Slab;

use super::profile::ProfileKey;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::ids::Ids;
use crate::memory::{self, Footprint};
use crate::{Id, Slot};

pub struct Entity<const D: usize> {
    pub id: Id,
    pub position: Point<D>,
    /// Meaningless once it is removed.
    pub profile: ProfileKey,
    pub watcher_count: u32,
    /// Whether it had a watcher when the last change ended.
    pub was_watched: bool,
    /// Removed, but kept until its pairs are settled.
    pub removed: bool,
    /// In the queue of changed entities.
    pub waiting: bool,
    /// Changed in a way that may have altered its pairs.
    pub stale: bool,
    /// Its whole view is judged in the change under way.
    pub under_review: bool,
}

#[derive(Default)]
pub struct Entities<const D: usize> {
    slab: Slab<Entity<D>>,
    by_id: Ids,
    /// The removed entities that still have pairs. Their ids may be in use again.
    departed: BTreeSet<(Id, Slot)>,
}

impl<const D: usize> Entities<D> {
    /// Makes an entity that its id does not lead to yet.
    #[inline]
    pub fn create(&mut self, id: Id, position: Point<D>, profile: ProfileKey) -> Slot {
        let (was_watched, removed, waiting, stale, under_review) = Default::default();
        let entity =
            Entity { id, position, profile, watcher_count: 0, was_watched, removed, waiting, stale, under_review };
        memory::insert(&mut self.slab, entity)
    }

    #[inline]
    pub fn name(&mut self, id: Id, slot: Slot) {
        self.by_id.insert(id, slot, id_in(&self.slab));
    }

    #[inline]
    pub fn unname(&mut self, id: Id) -> Option<Slot> {
        self.by_id.remove(id, id_in(&self.slab))
    }

    /// Lets reads find a removed entity until [`Entities::forget_departure`].
    pub fn note_departure(&mut self, slot: Slot) {
        self.departed.insert((self[slot].id, slot));
    }

    pub fn forget_departure(&mut self, slot: Slot) {
        self.departed.remove(&(self[slot].id, slot));
    }

    #[inline]
    pub fn free(&mut self, slot: Slot) {
        self.slab.remove(slot as usize);
    }

    #[inline(always)]
    pub fn find(&self, id: Id) -> Option<Slot> {
        self.by_id.find(id, id_in(&self.slab))
    }

    #[inline(always)]
    pub fn require(&self, id: Id) -> Result<Slot> {
        self.find(id).ok_or(Error::UnknownId(id))
    }

    /// The departed entities with this id.
    pub fn predecessors(&self, id: Id) -> impl Iterator<Item = Slot> {
        self.departed.range((id, 0)..=(id, Slot::MAX)).map(|&(_, slot)| slot)
    }

    /// Every entity with this id, departed or present.
    pub fn bearers(&self, id: Id) -> impl Iterator<Item = Slot> {
        self.predecessors(id).chain(self.find(id))
    }

    pub fn departed(&self) -> impl Iterator<Item = Slot> {
        self.departed.iter().map(|&(_, slot)| slot)
    }

    pub fn has_departed(&self) -> bool {
        !self.departed.is_empty()
    }

    /// The entities that are not removed, by slot.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Entity<D>)> {
        self.slab.iter().filter(|(_, entity)| !entity.removed).map(|(slot, entity)| (slot as Slot, entity))
    }

    pub fn count(&self) -> usize {
        self.by_id.count()
    }

    /// Every slot is below this.
    pub fn capacity(&self) -> usize {
        self.slab.capacity()
    }

    pub fn has_removed(&self) -> bool {
        self.slab.len() > self.by_id.count()
    }

    pub fn bytes(&self) -> usize {
        self.slab.bytes() + self.by_id.bytes() + memory::tree_bytes::<(Id, Slot)>(self.departed.len())
    }
}

#[inline(always)]
fn id_in<const D: usize>(slab: &Slab<Entity<D>>) -> impl Fn(Slot) -> Option<Id> {
    |slot| Some(slab.get(slot as usize)?.id)
}

impl<const D: usize> Index<Slot> for Entities<D> {
    type Output = Entity<D>;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Entity<D> {
        &self.slab[slot as usize]
    }
}

impl<const D: usize> IndexMut<Slot> for Entities<D> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Entity<D> {
        &mut self.slab[slot as usize]
    }
}
