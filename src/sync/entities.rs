//! The entities that a sync has a use for, by slot: those with state, and those that a client has seen.

use std::ops::Index;

use super::clock::{Clock, NEVER, Time};
use super::entity::{Details, Entity, Life};
use super::message::Pose;
use super::settings::Prediction;
use crate::memory::{self, Footprint};
use crate::sight::Sight;
use crate::store::Renumbering;
use crate::{Id, Slot};

/// Names an entity even after it is gone.
#[derive(Clone, Copy)]
pub struct Identity {
    pub id: Id,
    /// Where it is, if that slot still has this life.
    pub slot: Slot,
    pub life: Life,
}

#[derive(Default)]
pub struct Entities<const D: usize> {
    by_slot: Vec<Entity<D>>,
    /// The slots to publish at the next flush.
    touched: Vec<Slot>,
    lives: u32,
    detail_bytes: usize,
}

impl<const D: usize> Entities<D> {
    /// Every slot in use is below this.
    pub fn slot_count(&self) -> usize {
        self.by_slot.len()
    }

    pub fn get(&self, slot: Slot) -> Option<&Entity<D>> {
        self.by_slot.get(slot as usize).filter(|entity| entity.life.is_some())
    }

    pub fn is_alive(&self, who: Identity) -> bool {
        self.by_slot.get(who.slot as usize).is_some_and(|entity| entity.life == Some(who.life))
    }

    #[inline]
    pub fn identify(&mut self, slot: Slot, sight: Sight<D>) -> Identity {
        let life = self.get(slot).and_then(|entity| entity.life).unwrap_or_else(|| self.start_life(slot, sight));
        Identity { id: self[slot].id, slot, life }
    }

    /// The identity of an entity that is not here.
    pub fn stranger(&mut self, id: Id) -> Identity {
        Identity { id, slot: Slot::MAX, life: self.next_life() }
    }

    /// Has the entity published at the next flush.
    #[inline]
    pub fn touch(&mut self, slot: Slot, sight: Sight<D>) -> &mut Entity<D> {
        if self.get(slot).is_none() {
            self.start_life(slot, sight);
        }
        let entity = &mut self.by_slot[slot as usize];
        if !std::mem::replace(&mut entity.is_touched, true) {
            memory::push(&mut self.touched, slot);
        }
        entity
    }

    /// [`Entities::touch`], unless the sync has no use for the entity.
    #[inline]
    pub fn touch_if_known(&mut self, slot: Slot, sight: Sight<D>) {
        if self.get(slot).is_some() {
            self.touch(slot, sight);
        }
    }

    /// Has an entity with fields for friends reviewed by all that hold it.
    pub fn regroup(&mut self, slot: Slot, sight: Sight<D>) {
        if self.get(slot).is_some_and(|entity| entity.has_friends_fields) {
            self.touch(slot, sight).is_regrouped = true;
        }
    }

    /// Changes an entity's details. If `change` returns true, its state has changed at `now`.
    pub fn change(&mut self, slot: Slot, sight: Sight<D>, now: Time, change: impl FnOnce(&mut Details) -> bool) {
        let entity = self.touch(slot, sight);
        let before = entity.bytes();
        if change(entity.details.get_or_insert_default()) {
            entity.changed_at = now;
            entity.has_friends_fields = entity.state().is_some_and(|state| state.has_friends_fields);
        }
        let after = entity.bytes();
        self.detail_bytes = self.detail_bytes + after - before;
    }

    /// Changes an entity's details, but not its state.
    pub fn edit(&mut self, slot: Slot, sight: Sight<D>, edit: impl FnOnce(&mut Details)) {
        self.change(slot, sight, NEVER, |details| {
            edit(details);
            false
        });
        self.by_slot[slot as usize].has_course = true;
    }

    /// Takes a pose that was published elsewhere as the first one here.
    pub fn inherit(&mut self, slot: Slot, sight: Sight<D>, pose: &Pose, now: Time, prediction: Option<Prediction>) {
        let entity = self.touch(slot, sight);
        entity.position = std::array::from_fn(|axis| [pose.x, pose.y, pose.z.unwrap_or(0.0)][axis]);
        entity.moved_at = now;
        if entity.pose().motion != pose.motion {
            self.edit(slot, sight, |details| details.set_motion(pose.motion, prediction));
        }
    }

    pub fn stop_emitting(&mut self, who: Identity) {
        if self.is_alive(who) {
            self.by_slot[who.slot as usize].emits = false;
        }
    }

    pub fn forget(&mut self, slot: Slot) {
        if let Some(entity) = self.by_slot.get_mut(slot as usize) {
            self.detail_bytes -= entity.bytes();
            entity.clear();
        }
    }

    /// Reads the fields of some entities side by side, which is far quicker than waiting for each when it is needed.
    pub fn fetch_states(&self, slots: impl Iterator<Item = Slot>) {
        if self.detail_bytes == 0 {
            return;
        }
        let states: Vec<_> = slots.filter_map(|slot| self.by_slot.get(slot as usize)?.state()).collect();
        let ends = states
            .iter()
            .filter_map(|state| Some((state.is_restricted, state.fields().first()?, state.fields().last()?)));
        std::hint::black_box(ends.fold(false, |sum, (is_restricted, first, last)| {
            sum ^ is_restricted ^ first.value.is_some() ^ (last.changed_at == NEVER)
        }));
    }

    /// Publishes all that were touched, and returns those with news, each with whether it has only moved.
    pub fn publish(&mut self, sight: Sight<D>, clock: &Clock, prediction: Option<Prediction>) -> Vec<(Slot, bool)> {
        let (mut news, has_waiting) = (Vec::with_capacity(self.touched.len()), !sight.store.line().is_empty());
        self.touched.retain(|&slot| {
            let entity = &mut self.by_slot[slot as usize];
            entity.is_touched = false;
            if entity.life.is_none() {
                return false;
            }
            entity.publish(*sight.position(slot), clock.now, prediction);
            // A change that waits may be undone before it is settled, and then the space reports nothing.
            entity.is_touched = (has_waiting && sight.is_waiting(slot)) || entity.glides();
            let is_eventful = std::mem::take(&mut entity.is_regrouped)
                || entity.changed_at > clock.flushed
                || entity.emits
                || entity.teleported_after(clock.flushed);
            if is_eventful || entity.moved_at > clock.flushed {
                news.push((slot, !is_eventful));
            }
            entity.is_touched
        });
        news
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        let mut renumbered: Vec<Entity<D>> = Vec::new();
        self.touched = Vec::new();
        for (old, entity) in std::mem::take(&mut self.by_slot).into_iter().enumerate() {
            if let Some(slot) = entity.life.and_then(|_| renumbering.get(old as Slot)) {
                self.touched.extend(entity.is_touched.then_some(slot));
                memory::cover(&mut renumbered, slot);
                renumbered[slot as usize] = entity;
            }
        }
        self.by_slot = renumbered;
    }

    pub fn bytes(&self) -> usize {
        self.by_slot.bytes() + self.touched.bytes() + self.detail_bytes
    }

    fn next_life(&mut self) -> Life {
        self.lives = self.lives.checked_add(1).unwrap_or(1);
        Life::new(self.lives).unwrap_or(Life::MIN)
    }

    #[cold]
    fn start_life(&mut self, slot: Slot, sight: Sight<D>) -> Life {
        let life = self.next_life();
        memory::cover(&mut self.by_slot, slot);
        let entity = &mut self.by_slot[slot as usize];
        (entity.life, entity.id) = (Some(life), sight.id(slot));
        life
    }
}

impl<const D: usize> Index<Slot> for Entities<D> {
    type Output = Entity<D>;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Entity<D> {
        &self.by_slot[slot as usize]
    }
}
