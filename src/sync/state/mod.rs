//! What a sync keeps from one flush to the next.

mod clients;
mod emissions;
mod entities;
mod entity;
mod field_sets;
mod fields;
mod view;

pub use clients::{Client, Clients, Progress, RecordedCopy, ViewChange};
pub use emissions::{Emission, Emissions};
pub use entities::{Entities, Handle, NOBODY};
pub use entity::{Entity, Life};
pub use field_sets::{FieldSet, FieldSets};
pub use fields::{Field, Fields};
pub use view::{Debt, Lacks, Pair, View, Word};

use super::message::FieldChange;
use super::names::Names;
use super::settings::Settings;

/// All of it.
pub struct State<const D: usize> {
    pub settings: Settings,
    pub names: Names,
    pub sets: FieldSets,
    pub entities: Entities<D>,
    pub clients: Clients,
    pub emissions: Emissions,
    /// The last commit since the last flush left nothing waiting, so whatever waits now was changed afterwards.
    pub was_line_empty: bool,
    /// Scratch space for `update`.
    pub writes: Vec<FieldChange>,
}

impl<const D: usize> State<D> {
    pub fn new(settings: Settings) -> Self {
        let (names, entities, clients, emissions, was_line_empty, writes) = Default::default();
        Self {
            sets: FieldSets::new(settings.log),
            settings,
            names,
            entities,
            clients,
            emissions,
            was_line_empty,
            writes,
        }
    }

    /// Frees the entities that are gone, unless a client has yet to hear of that or of their last events.
    pub fn free_gone_entities(&mut self) {
        if self.entities.gone_count() > 0 {
            let behind = self.clients.list().iter().filter(|client| client.may_hold_gone_entities());
            let held = behind.flat_map(|client| client.view.words()).map(|word| word.target());
            self.entities.free_gone_except(held.chain(self.emissions.list().iter().map(|emission| emission.source)));
        }
    }

    /// If most handles are vacant, gives back up to `most` of them.
    pub fn shrink_entities(&mut self, most: usize) {
        if let Some(new_handle) = self.entities.shrink(most) {
            for place in 0..self.clients.list().len() {
                self.clients.change(place, |client| client.view.retarget(&new_handle));
            }
            self.emissions.retarget(&new_handle);
        }
    }

    /// Drops the sets of fields that no client is owed.
    pub fn sweep_sets(&mut self) {
        let owed = self.clients.list().iter().flat_map(|client| client.view.debts()).map(|debt| debt.fields);
        self.sets.sweep(owed);
    }

    pub fn bytes(&self) -> usize {
        self.names.bytes() + self.sets.bytes() + self.entities.bytes() + self.clients.bytes() + self.emissions.bytes()
    }
}
