//! A space's memory: counting it, holding it to `max_bytes`, and giving it back.

use super::Space;
use super::entities::Entity;
use super::field::Field;
use crate::Slot;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::index::Role;
use crate::kernel::Kernel;
use crate::memory::{self, DEFAULT_MAX_BYTES, Footprint, MAX_ENTITIES};
use crate::pairs::{BYTES_PER_STORED_PAIR, Marks, projected_bytes};

/// What a pair takes in the queue when it ends, and when its target moves, with its place in a batch.
const BYTES_PER_LEAVE: usize = 16;
const BYTES_PER_MOVE: usize = 56;

impl<const D: usize> Space<D> {
    /// The heap memory that it holds, queued events included.
    pub fn bytes(&self) -> usize {
        let fields = self.fields.bytes()
            + self.fields.iter().map(|field| field.classes.bytes() + field.plans.bytes()).sum::<usize>();
        let tables = self.entities.bytes() + self.profiles.bytes() + self.overrides.bytes() + self.pairs.bytes();
        let ticks = self.waiting.bytes() + self.caps.bytes() + self.moves.bytes() + self.staged.bytes();
        let scratch = self.kernel.bytes() + self.work.bytes() + self.outbox.bytes();
        size_of::<Self>() + self.config.layers.bytes() + fields + tables + ticks + scratch
    }

    /// [`Space::bytes`] as of the last change that may have raised it.
    #[inline(always)]
    pub fn measured_bytes(&self) -> usize {
        self.measured
    }

    /// Lets a change through if there is memory for it. If it `needs_pairs`, they are stored from now on.
    #[inline(always)]
    pub(super) fn admit(&mut self, needs_pairs: bool) -> Result<()> {
        if self.full {
            self.make_room()?;
        }
        if needs_pairs && !self.stored { self.store_pairs() } else { Ok(()) }
    }

    pub(super) fn measure(&mut self) {
        let queue = &self.outbox.queue;
        // Implicit pairs take no memory, until an observer removes the whole crowd and all their leaves are queued.
        let owes_too_many_leaves = self.outbox.pair_count * BYTES_PER_LEAVE
            > self.config.max_bytes.max(DEFAULT_MAX_BYTES)
            && (queue.wants(Kind::Leave) || queue.wants(Kind::Batch));
        self.measured = self.bytes();
        self.full =
            self.measured > self.config.max_bytes || self.entities.count() >= MAX_ENTITIES || owes_too_many_leaves;
    }

    pub(super) fn has_room_for(&self, new_pairs: usize, ended_pairs: usize) -> bool {
        let bytes = memory::after_compaction(self.bytes(), self.entities.count(), self.entities.capacity());
        let for_moves = if self.config.moves { BYTES_PER_MOVE } else { 0 };
        let reserved = (self.outbox.pair_count - ended_pairs) * (BYTES_PER_STORED_PAIR + for_moves);
        projected_bytes(bytes, reserved, new_pairs) + new_pairs * for_moves / 2 <= self.config.max_bytes
    }

    /// Ends a change that frees no slot.
    pub(super) fn end_change(&mut self) {
        self.outbox.seal(&mut self.entities);
        self.tidy();
    }

    /// Housekeeping after a change.
    pub(super) fn tidy(&mut self) {
        if memory::is_sparse(self.entities.count(), self.entities.capacity(), self.full) && !self.entities.has_removed()
        {
            self.compact();
        } else if self.full {
            self.trim();
        } else if self.profiles.take_turnover() {
            for (layer, field) in self.fields.iter_mut().enumerate() {
                field.tighten(self.profiles.iter().map(|profile| self.config.in_layer(profile, layer)));
            }
        }
        self.measure();
    }

    /// Makes the records that an entity needs while pairs are stored.
    pub(super) fn open_records(&mut self, slot: Slot) {
        self.pairs.cover(slot);
        self.work.marks.cover(slot);
        if self.config.moves {
            self.moves.open(slot, self.entities[slot].position);
        }
    }

    #[cold]
    pub(super) fn store_pairs(&mut self) -> Result<()> {
        // These raise no events, so they take less than new pairs do.
        if self.bytes() + self.outbox.pair_count * BYTES_PER_STORED_PAIR > self.config.max_bytes {
            return Err(Error::OverLimit(self.config.max_bytes));
        }
        self.stored = true;
        let slots: Vec<_> = self.entities.iter().map(|(slot, _)| slot).collect();
        slots.iter().for_each(|&slot| self.open_records(slot));
        for watcher in slots {
            self.gather_around(watcher, Role::WATCHER, None);
            for &near in &self.kernel.near {
                if self.verdict(near, watcher, near.slot, false) {
                    self.pairs.link([watcher, near.slot]);
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self) -> Result<()> {
        self.trim();
        self.measure();
        if self.full { Err(Error::OverLimit(self.config.max_bytes)) } else { Ok(()) }
    }

    pub(super) fn trim(&mut self) {
        self.kernel = Kernel::new();
        self.staged = Vec::new();
        self.waiting.shrink_to_fit();
        self.work.trim();
        self.outbox.trim();
    }

    /// Files the entities anew in dense slots, which leaves behind all that a departed crowd had needed.
    #[cold]
    fn compact(&mut self) {
        let (old, old_profiles) = (std::mem::take(&mut self.entities), std::mem::take(&mut self.profiles));
        self.fields = self.config.layers.iter().map(|layer| Field::new(layer, &self.config)).collect();
        self.work.marks = Marks::default();
        let (mut kept, mut new_slots) = (Vec::with_capacity(old.count()), vec![0; old.capacity()]);
        for (old_slot, entity) in old.iter() {
            let slot = self.entities.create(entity.id, entity.position, 0);
            self.entities.name(entity.id, slot);
            self.file(slot, &old_profiles[entity.profile].profile);
            let copy = &mut self.entities[slot];
            *copy = Entity { profile: copy.profile, ..*entity };
            kept.push(old_slot);
            new_slots[old_slot as usize] = slot;
        }
        if self.stored {
            self.waiting.iter_mut().for_each(|slot| *slot = new_slots[*slot as usize]);
            self.pairs.renumber(&kept, &new_slots);
            self.overrides.renumber(&new_slots);
            self.moves.renumber(&kept, &new_slots);
            self.caps.renumber(&kept);
            self.work.marks.cover(kept.len() as Slot);
        }
        self.trim();
    }
}
