//! What a sync keeps from one flush to the next.

mod clients;
mod emissions;
mod entities;
mod entity;
mod field_sets;
mod fields;
mod stream;
mod terms;
mod updates;
mod view;
mod view_log;

use std::cell::RefCell;
use std::rc::Rc;

pub use clients::{Client, Clients, Progress, RecordedCopy, ViewChange};
pub use emissions::{Emission, Emissions, Scope, Spot};
pub use entities::{Entities, Handle, NOBODY, Replaced};
pub use entity::{Entity, Life};
pub use field_sets::{FieldSet, FieldSets};
pub use fields::{Field, Fields};
pub use stream::{Baseline, Change, Context, Ride, stale};
pub use terms::{Meaning, Term, Terms};
pub use updates::Updates;
pub use view::{Debt, Lacks, Pair, View, Word};
pub use view_log::{Link, ViewLog};

use super::names::Names;
use super::settings::Settings;

/// All of it.
pub struct State<const D: usize> {
    pub settings: Settings,
    pub names: Names,
    pub sets: FieldSets,
    pub entities: Entities<D>,
    pub clients: Clients,
    pub view_log: ViewLog,
    pub emissions: Emissions,
    /// A flush's wire adds to them.
    pub terms: Rc<RefCell<Terms>>,
    /// How many flushes have begun.
    pub flushes: i64,
    /// The last commit since the last flush left nothing waiting, so whatever waits now was changed afterwards.
    pub was_line_empty: bool,
    /// These are not in `entities` until [`State::apply_updates`].
    pub updates: Updates,
}

impl<const D: usize> State<D> {
    pub fn new(settings: Settings) -> Self {
        Self {
            names: Names::default(),
            sets: FieldSets::new(settings.log),
            entities: Entities::default(),
            clients: Clients::default(),
            view_log: ViewLog::default(),
            emissions: Emissions::default(),
            terms: Rc::default(),
            flushes: 0,
            was_line_empty: false,
            updates: Updates::default(),
            settings,
        }
    }

    /// Anything that reads fields, or frees or changes handles, calls this first.
    #[inline]
    pub fn apply_updates(&mut self) {
        if !self.updates.is_empty() {
            self.updates.apply(&mut self.entities, self.settings.stream(D).is_some());
        }
    }

    /// Ends a flush's events. A paused client keeps those that were sent to it alone.
    pub fn clear_emissions(&mut self) {
        for (id, serial, event) in std::mem::take(&mut self.emissions).mail() {
            if let Some(place) = self.clients.find_same(id, serial).filter(|&at| self.clients.list()[at].is_paused) {
                self.clients.change(place, |client| client.mail.get_or_insert_default().push(event.clone()));
            }
        }
    }

    /// Has the next flush send what a client has kept, before all other events.
    pub fn release_mail(&mut self, place: usize) {
        let (id, serial, mail) = self.clients.change(place, |client| (client.id, client.serial, client.mail.take()));
        for event in mail.iter().flat_map(|mail| mail.events()).rev() {
            self.emissions.push_front(Emission::new(NOBODY, Scope::Client { id, serial }, event.clone()));
        }
    }

    /// Frees the entities that are gone, unless a client has yet to hear of that or of their last events.
    pub fn free_gone_entities(&mut self) {
        if self.entities.gone_count() > 0 {
            let behind = self.clients.list().iter().filter(|client| client.may_hold_gone_entities());
            let held = behind.flat_map(|client| client.view.words()).map(|word| word.target());
            self.entities.free_gone_except(held.chain(self.emissions.sources()));
        }
    }

    /// If most handles are vacant, gives back up to `most` of them.
    pub fn shrink_entities(&mut self, most: usize) {
        if let Some(new_handle) = self.entities.shrink(most) {
            for place in 0..self.clients.list().len() {
                self.clients.change(place, |client| {
                    client.view.retarget(&new_handle);
                    // The log has the old handles.
                    if let ViewChange::Logged(_) = client.view_change {
                        client.view_change = ViewChange::EntersOrLeaves;
                    }
                });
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
        let shared = self.names.bytes() + self.sets.bytes() + self.terms.borrow().bytes();
        shared + self.entities.bytes() + self.clients.bytes() + self.view_log.bytes() + self.emissions.bytes()
    }
}
