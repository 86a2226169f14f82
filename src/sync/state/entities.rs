//! The entities that a sync has a use for: those with state, and those that a client sees or holds.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::entity::{Course, Entity, Life};
use super::field_sets::{FieldSet, FieldSets};
use super::fields::Fields;
use super::stream::Ride;
use crate::geometry::Point;
use crate::kernel::{self, prefetch_all};
use crate::memory::{self, Footprint, Map};
use crate::sight::Sight;
use crate::store::Renumbering;
use crate::sync::names::Name;
use crate::sync::settings::Audience;
use crate::sync::value::{Table, Value};
use crate::{Id, Slot};

/// An entity's place in [`Entities`]. Unlike a slot it outlasts a removal, so a client can be told who has gone.
pub type Handle = u32;

/// No entity.
pub const NOBODY: Handle = Handle::MAX >> 2;

/// In `by_slot`, beside the handle: the slot is in the list of the touched, and has been settled since the last flush.
const TOUCHED: u32 = 1 << 31;
const SETTLED: u32 = 1 << 30;

/// What bands, `lod` and budgets read of a target. It is kept apart from the entity, so that many fit in the cache.
#[derive(Clone, Copy)]
pub struct Site<const D: usize> {
    /// Where it truly was, when last published.
    pub position: Point<D>,
    /// The low bits of its id. Taking turns by them spreads the far moves over the flushes.
    pub turn: u32,
    /// The head of its family, or [`NOBODY`] if it has none.
    pub root: Handle,
    pub priority: i64,
}

/// The tables that fields had when they were last published, if they have been written since.
#[derive(Default)]
pub struct Replaced {
    tables: Map<(Id, Name), Rc<Table>>,
    held_bytes: usize,
}

impl Replaced {
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    pub fn get(&self, id: Id, name: &Name) -> Option<&Rc<Table>> {
        self.tables.get(&(id, name.clone()))
    }

    fn keep(&mut self, id: Id, name: &Name, table: Rc<Table>) {
        self.held_bytes += table.bytes();
        self.held_bytes -= self.tables.insert((id, name.clone()), table).map_or(0, |old| old.bytes());
    }

    pub fn bytes(&self) -> usize {
        self.tables.bytes() + self.held_bytes
    }
}

#[derive(Default)]
pub struct Entities<const D: usize> {
    list: Vec<Entity<D>>,
    pub sites: Vec<Site<D>>,
    by_slot: Vec<u32>,
    /// The slots to publish at the next flush.
    pub touched: Vec<Slot>,
    gone: Vec<Handle>,
    /// It may list handles that [`Entities::shrink`] has cut off since.
    vacant: Vec<Handle>,
    count: usize,
    /// What the entities point to.
    held_bytes: usize,
    changed: Vec<Name>,
    pub replaced: Replaced,
}

impl<const D: usize> Entities<D> {
    /// Every handle is below this.
    pub fn capacity(&self) -> usize {
        self.list.len()
    }

    pub fn gone_count(&self) -> usize {
        self.gone.len()
    }

    pub fn get(&self, handle: Handle) -> Option<&Entity<D>> {
        self.list.get(handle as usize)
    }

    pub fn find(&self, slot: Slot) -> Option<Handle> {
        self.by_slot.get(slot as usize).map(|link| link & NOBODY).filter(|&handle| handle != NOBODY)
    }

    /// [`Entities::find`] for a slot that has been touched.
    #[inline]
    pub fn handle_at(&self, slot: Slot) -> Handle {
        self.by_slot[slot as usize] & NOBODY
    }

    pub fn handles_at(&self, slots: &[Slot]) -> impl DoubleEndedIterator<Item = Handle> + Clone {
        let by_slot = &self.by_slot[..];
        slots.iter().map(move |&slot| by_slot[slot as usize] & NOBODY)
    }

    /// Has the entity published at the next flush.
    #[inline]
    pub fn touch(&mut self, slot: Slot, sight: Sight<D>) -> Handle {
        let handle = self.find(slot).unwrap_or_else(|| self.add(slot, sight));
        self.link_and_touch(slot, handle);
        handle
    }

    /// Follows a commit that has settled a change of an entity. Returns its handle, if the sync has a use for it.
    #[inline]
    pub fn note_settled(&mut self, slot: Slot) -> Option<Handle> {
        self.find(slot).inspect(|&handle| self.link_and_touch(slot, handle | SETTLED))
    }

    /// Whether a change of the entity has been settled since the last flush.
    pub fn was_settled(&self, slot: Slot) -> bool {
        self.by_slot[slot as usize] & SETTLED != 0
    }

    /// Ends a flush's work on a slot that it has taken from `touched`.
    pub fn untouch(&mut self, slot: Slot) {
        self.by_slot[slot as usize] &= NOBODY;
    }

    /// Starts what the coming entities will need on its way into the cache: first they, then what they point to.
    #[inline]
    pub fn prefetch_for_publishing(&self, coming: &[Slot], sight: Sight<D>) {
        if let Some((slot, handle)) = coming.get(16).and_then(|&slot| Some((slot, self.find(slot)?))) {
            self.prefetch(handle);
            kernel::prefetch(&self.sites[handle as usize]);
            kernel::prefetch(sight.position(slot));
        }
        if let Some(entity) =
            coming.get(8).filter(|_| self.held_bytes > 0).and_then(|&slot| Some(&self[self.find(slot)?]))
        {
            entity.course.as_deref().into_iter().for_each(kernel::prefetch_ends);
            if entity.is_written {
                prefetch_all(entity.fields.all());
            }
        }
    }

    #[inline]
    pub fn prefetch(&self, handle: Handle) {
        kernel::prefetch_ends(&self[handle]);
    }

    /// Stands for an entity that a client holds, but that is not in this space.
    pub fn add_stranger(&mut self, id: Id) -> Handle {
        let handle = self.insert(Entity::new(id, 0, Life::Gone));
        memory::push(&mut self.gone, handle);
        handle
    }

    /// With `keeps_tables`, it notes in `replaced` those that clients have.
    pub fn write(&mut self, handle: Handle, writes: &mut [(Name, Option<Value>)], keeps_tables: bool) {
        let entity = &mut self.list[handle as usize];
        if !entity.has_friends_fields && writes.iter().any(|(name, _)| name.access().audience == Audience::Friends) {
            (entity.has_friends_fields, entity.is_regrouped) = (true, true);
        }
        entity.is_written = true;
        let growth = entity.fields.write(writes, |name, published| match published {
            Value::Table(table) if keeps_tables => self.replaced.keep(entity.id, name, table),
            _ => {}
        });
        self.held_bytes = self.held_bytes.wrapping_add_signed(growth);
    }

    pub fn set_ride(&mut self, handle: Handle, ride: Option<Ride>) {
        let old = std::mem::replace(&mut self.course_mut(handle).ride, ride.map(Box::new));
        self.held_bytes =
            self.held_bytes + ride.as_ref().map_or(0, size_of_val) - old.as_deref().map_or(0, size_of_val);
    }

    /// Makes room for so many more, if that takes no more than `room` bytes.
    pub fn reserve(&mut self, count: usize, room: usize) {
        if count <= room / (size_of::<Entity<D>>() + size_of::<Site<D>>() + 2 * size_of::<u32>()) {
            self.list.reserve_exact(count);
            self.sites.reserve_exact(count);
            self.by_slot.reserve_exact(count);
            self.touched.reserve_exact(count);
        }
    }

    /// Gives fields to an entity that has none, and that no client holds.
    pub fn restore_fields(&mut self, handle: Handle, fields: Fields) {
        self.held_bytes += fields.bytes();
        self[handle].has_friends_fields =
            fields.all().iter().any(|field| field.name.access().audience == Audience::Friends);
        self[handle].fields = fields;
    }

    pub fn course_mut(&mut self, handle: Handle) -> &mut Course {
        self.list[handle as usize].course.get_or_insert_with(|| {
            self.held_bytes += size_of::<Course>();
            Box::default()
        })
    }

    /// The fields that were written or removed since the last call.
    #[inline]
    pub fn take_changes(&mut self, handle: Handle, sets: &mut FieldSets) -> FieldSet {
        let entity = &mut self.list[handle as usize];
        if !std::mem::take(&mut entity.is_written) {
            return FieldSet::EMPTY;
        }
        self.changed.clear();
        self.held_bytes -= entity.fields.take_changes(&mut self.changed);
        sets.of(&self.changed, 1)
    }

    /// Follows the removal of a slot's entity.
    pub fn bury(&mut self, slot: Slot) {
        let Some(handle) = self.find(slot) else { return };
        self.by_slot[slot as usize] |= NOBODY;
        self.held_bytes -= self[handle].bytes();
        let entity = &mut self[handle];
        (entity.life, entity.fields, entity.course) = (Life::Gone, Fields::default(), None);
        memory::push(&mut self.gone, handle);
    }

    pub fn free_gone_except(&mut self, in_use: impl Iterator<Item = Handle>) {
        let mut gone = std::mem::take(&mut self.gone);
        gone.iter().for_each(|&handle| self[handle].life = Life::Vacant);
        for handle in in_use {
            if self[handle].life == Life::Vacant {
                self[handle].life = Life::Gone;
                memory::push(&mut self.gone, handle);
            }
        }
        gone.retain(|&handle| self[handle].life == Life::Vacant);
        self.count -= gone.len();
        gone.into_iter().for_each(|handle| memory::push(&mut self.vacant, handle));
    }

    /// If over half the handles are vacant, cuts up to `most` off the end, and moves their entities into the gaps.
    ///
    /// Returns what has become of each handle. Small steps keep a crowd's departure from stalling one tick.
    pub fn shrink(&mut self, most: usize) -> Option<impl Fn(Handle) -> Handle + use<D>> {
        if self.list.len() < 2 * self.count + 64 {
            return None;
        }
        let length = self.list.len().saturating_sub(most).max(self.count);
        let mut moved = vec![NOBODY; self.list.len() - length];
        for old in (length..self.list.len()).filter(|&old| self.list[old].life != Life::Vacant).collect::<Vec<_>>() {
            let mut gaps = std::iter::from_fn(|| self.vacant.pop()).filter(|&gap| (gap as usize) < length);
            let new = gaps.next().expect("there are no more entities than handles that stay");
            self.list.swap(new as usize, old);
            self.sites.swap(new as usize, old);
            moved[old - length] = new;
            if self[new].is_present() {
                // Publishing it again gives its riders its new handle.
                self.link_and_touch(self[new].slot, new);
            }
        }
        self.list.truncate(length);
        self.sites.truncate(length);
        if self.vacant.len() > 2 * (length - self.count) {
            self.vacant.retain(|&gap| (gap as usize) < length);
        }
        self.list.shrink_to_fit();
        self.sites.shrink_to_fit();
        self.vacant.shrink_to_fit();
        let new_handle = move |old: Handle| (old as usize).checked_sub(length).map_or(old, |at| moved[at]);
        self.gone.iter_mut().for_each(|handle| *handle = new_handle(*handle));
        Some(new_handle)
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        let old = std::mem::take(&mut self.by_slot);
        self.by_slot = renumbering.pairs().map_while(|(_, slot)| old.get(slot as usize).copied()).collect();
        self.touched = self.touched.iter().filter_map(|&slot| renumbering.get(slot)).collect();
        for slot in 0..self.by_slot.len() as Slot {
            if let Some(handle) = self.find(slot) {
                self[handle].slot = slot;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = self.by_slot.bytes() + self.touched.bytes() + self.gone.bytes() + self.vacant.bytes();
        self.list.bytes() + self.sites.bytes() + lists + self.held_bytes + self.replaced.bytes()
    }

    #[inline]
    fn link_and_touch(&mut self, slot: Slot, handle: Handle) {
        let flags = self.by_slot[slot as usize] & !NOBODY;
        self.by_slot[slot as usize] = handle | flags | TOUCHED;
        if flags & TOUCHED == 0 {
            memory::push(&mut self.touched, slot);
        }
    }

    #[cold]
    fn add(&mut self, slot: Slot, sight: Sight<D>) -> Handle {
        while self.by_slot.len() <= slot as usize {
            memory::push(&mut self.by_slot, NOBODY);
        }
        self.insert(Entity::new(sight.id(slot), slot, Life::New))
    }

    fn insert(&mut self, entity: Entity<D>) -> Handle {
        let site = Site { position: [0.0; D], turn: entity.id as u32, root: NOBODY, priority: 0 };
        self.count += 1;
        // The list grows only when `vacant` is empty, so a handle that was cut off never comes back through it.
        while let Some(handle) = self.vacant.pop() {
            if (handle as usize) < self.list.len() {
                (self[handle], self.sites[handle as usize]) = (entity, site);
                return handle;
            }
        }
        memory::push(&mut self.list, entity);
        memory::push(&mut self.sites, site);
        self.list.len() as Handle - 1
    }
}

impl<const D: usize> Index<Handle> for Entities<D> {
    type Output = Entity<D>;

    fn index(&self, handle: Handle) -> &Entity<D> {
        &self.list[handle as usize]
    }
}

impl<const D: usize> IndexMut<Handle> for Entities<D> {
    fn index_mut(&mut self, handle: Handle) -> &mut Entity<D> {
        &mut self.list[handle as usize]
    }
}
