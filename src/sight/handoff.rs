//! Hands an entity from one space to another without an event for what it goes on seeing.

use super::{Override, Profile, Space};
use crate::error::Result;
use crate::geometry::Point;
use crate::pairs::VIEW;
use crate::{Id, Slot};

/// An entity as another space exported it.
pub struct Transfer<'a, const D: usize> {
    /// Its id.
    pub id: Id,
    /// Where it is.
    pub position: Point<D>,
    /// Its options.
    pub profile: Profile,
    /// Whom it has been told that it sees.
    pub visible: &'a [Id],
    /// Its own overrides, by target.
    pub overrides: &'a [(Id, Override)],
}

impl<const D: usize> Space<D> {
    /// Adds an entity, or takes over the one with its id. Only the differences from its view are raised.
    pub fn adopt(&mut self, transfer: &Transfer<D>) -> Result<()> {
        let Transfer { id, position, ref profile, visible, overrides } = *transfer;
        self.admit(true)?;
        self.forget_view(id);
        let slot = match self.entities.find(id) {
            Some(slot) => {
                self.relocate(slot, position);
                self.refit(slot, profile);
                slot
            }
            None => self.create(id, position, profile),
        };
        for &(target, state) in overrides {
            if let Some(target) = self.entities.find(target).filter(|&target| target != slot) {
                self.overrides.set(slot, target, Some(state));
            }
        }
        self.enqueue(slot, true);

        let mut visible: Vec<_> = visible.iter().copied().filter(|&target| target != id).collect();
        visible.sort_unstable();
        visible.dedup();
        for target in visible {
            let known = self.entities.bearers(target).next();
            let target = known.unwrap_or_else(|| self.stand_in(target));
            self.pairs.link([slot, target]);
            self.outbox.count(&mut self.entities, target, true);
        }
        self.measure();
        if self.config.deferred { Ok(()) } else { self.flush(usize::MAX) }
    }

    /// Stops an entity watching, and forgets its view and overrides without a leave.
    pub fn release_view(&mut self, id: Id) -> Result<()> {
        let slot = self.entities.require(id)?;
        if !self.stored {
            self.store_pairs()?;
        }
        self.forget_view(id);
        let blinded = self.party(slot).profile.blinded();
        self.refit(slot, &blinded);
        self.changed(slot);
        Ok(())
    }

    /// An entity's own overrides, by target.
    pub fn overrides_of(&self, id: Id) -> impl Iterator<Item = (Id, Override)> {
        let overrides = self.entities.find(id).into_iter().flat_map(|slot| self.overrides.targets_of(slot));
        overrides.map(|(target, state)| (self.entities[target].id, state))
    }

    fn forget_view(&mut self, id: Id) {
        let view_of = |watcher| self.pairs.list(watcher, VIEW).iter().map(move |&target| [watcher, target]);
        let mut pairs: Vec<_> = self.entities.bearers(id).flat_map(view_of).collect();
        pairs.iter().for_each(|&[_, target]| self.outbox.count(&mut self.entities, target, false));
        self.pairs.unlink(&mut pairs, &mut self.work.marks);
        if let Some(slot) = self.entities.find(id) {
            self.overrides.clear_watcher(slot);
        }
    }

    /// A removed entity for an id that this space lacks, so that its leave is raised like any other.
    fn stand_in(&mut self, id: Id) -> Slot {
        let slot = self.entities.create(id, [0.0; D], 0);
        self.open_records(slot);
        self.entities[slot].removed = true;
        self.entities.note_departure(slot);
        self.enqueue(slot, true);
        slot
    }
}
