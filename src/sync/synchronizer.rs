//! All that a sync keeps, and how it follows its space.

use super::catalog::Catalog;
use super::client::Client;
use super::clients::Clients;
use super::clock::Clock;
use super::draft::Draft;
use super::emissions::Emissions;
use super::entities::Entities;
use super::ledger::Crossing;
use super::names::Names;
use super::news::News;
use super::outbox::Outbox;
use super::review::{Reviewer, Scene};
use super::settings::{Audience, Format, Settings};
use super::tick::{Receipt, Tick};
use crate::sight::{Reader, Sight};
use crate::store::{Delta, Renumbering};
use crate::{Id, Slot};

/// How far a flush has got.
enum Phase {
    Idle,
    Planning,
    /// The lists are on their way to Lua.
    Planned(Receipt),
    /// They still are, but a finalizer has changed something meanwhile, so they had to be taken as sent.
    Committed,
}

pub struct Synchronizer<const D: usize> {
    pub settings: Settings,
    pub clock: Clock,
    pub names: Names,
    pub entities: Entities<D>,
    pub clients: Clients,
    pub emissions: Emissions,
    has_friends_fields: bool,
    phase: Phase,
    /// The size of the last flush's outbox.
    last_size: [usize; 2],
}

impl<const D: usize> Synchronizer<D> {
    pub fn new(mut settings: Settings) -> Self {
        let has_friends_fields = settings.access.values().any(|access| access.audience == Audience::Friends);
        let (names, clock) = (Names::new(std::mem::take(&mut settings.access)), Clock::new());
        let (entities, clients, emissions) = Default::default();
        Self {
            settings,
            clock,
            names,
            entities,
            clients,
            emissions,
            has_friends_fields,
            phase: Phase::Idle,
            last_size: [0; 2],
        }
    }

    pub fn is_flushing(&self) -> bool {
        !matches!(self.phase, Phase::Idle)
    }

    /// Takes planned lists as sent. Anything that changes the clients or the events calls this first.
    #[inline]
    pub fn commit(&mut self) {
        if let Phase::Planned(receipt) = &mut self.phase {
            std::mem::take(receipt).commit(&mut self.clients, &self.entities);
            let sent = std::mem::take(&mut self.emissions);
            sent.list().iter().for_each(|emission| self.entities.stop_emitting(emission.source));
            self.phase = Phase::Committed;
        }
    }

    /// Disconnects the clients whose id is gone. Returns the ids that have been added again, and so keep theirs.
    pub fn follow_ids(&mut self, sight: Sight<D>) -> Vec<Id> {
        let has_waiting = !sight.store.line().is_empty();
        let is_orphan = |client: &&Client| client.slot.is_none_or(|slot| has_waiting && sight.is_removed(slot));
        let mut orphans: Vec<_> = self.clients.list().iter().filter(is_orphan).map(|client| client.id).collect();
        orphans.retain(|&id| match (self.clients.find(id), sight.find(id)) {
            (Some(place), Some(slot)) => {
                self.detach(place, sight);
                self.clients.set_slot(place, Some(slot));
                true
            }
            _ => self.clients.remove(id, &self.entities).is_none(),
        });
        orphans
    }

    pub fn detach(&mut self, place: usize, sight: Sight<D>) {
        self.clients.file_crossings(&self.entities);
        self.clients.change(place, |client| client.detach(sight, &mut self.entities, self.settings.includes_self));
    }

    /// Publishes the entities, and so ends the tick for all that is written from now on.
    pub fn begin_flush(&mut self, sight: Sight<D>) -> Tick {
        for client in self.clients.list().iter().filter(|client| !client.is_paused) {
            let Some(slot) = client.slot else { continue };
            if client.is_detached {
                sight.view(slot).for_each(|target| _ = self.entities.touch(target, sight));
            }
            if self.settings.includes_self {
                self.entities.touch(slot, sight);
            }
        }
        let (clock, announced) = (self.clock, self.entities.publish(sight, &self.clock, self.settings.prediction));
        self.clock.count_flush();
        self.emissions.index();
        self.phase = Phase::Planning;

        let eventful = announced.iter().filter(|&&(_, has_only_moved)| !has_only_moved).map(|&(slot, _)| slot);
        self.entities.fetch_states(eventful.chain(self.clients.recent_entrants()));

        let slots = self.entities.slot_count();
        let mut news = News::new(slots);
        announced.iter().for_each(|&(slot, has_only_moved)| news.announce(slot, has_only_moved));
        let outbox = Outbox::new(
            self.settings.format,
            sight.config().max_bytes,
            self.clients.list().len(),
            self.last_size.map(|size| size / 8 * 9),
        );
        let mut draft = Draft::new(Reviewer::new(Catalog::new(outbox, slots, self.emissions.list().len())), news);
        // If clients are likely to need most moves, making them in a row is quicker. Only protobuf can waste some unseen.
        if matches!(self.settings.format, Format::Protobuf { .. }) && self.last_size[1] > 2 * announced.len() {
            let movers = announced.iter().filter(|&&(_, has_only_moved)| has_only_moved);
            movers.for_each(|&(slot, _)| draft.prepare_move(slot, &self.entities[slot]));
        }
        Tick::new(clock, draft, &self.clients, self.concerned(sight, &announced))
    }

    /// Carries a flush on, and returns whether its lists are ready. If not, its outbox has messages to encode.
    pub fn plan(&mut self, sight: Sight<D>, tick: &mut Tick) -> bool {
        let Self { entities, emissions, settings, .. } = self;
        let scene = Scene { sight, entities, emissions, settings, clock: tick.clock };
        let Some(receipt) = tick.plan(&scene, &self.clients, &mut self.names) else { return false };
        (self.phase, self.last_size) = (Phase::Planned(receipt), tick.outbox().size());
        true
    }

    /// Ends a flush whose lists Lua has, or else has not.
    pub fn end_flush(&mut self, tick: &mut Tick, is_sent: bool) {
        if is_sent {
            self.commit();
        } else if matches!(self.phase, Phase::Committed) {
            self.clients.file_crossings(&self.entities);
            for list in tick.outbox().lists() {
                if let Some(place) = self.clients.find(list.watcher) {
                    self.clients.change(place, |client| client.start_over(list.seq.wrapping_sub(1)));
                }
            }
        }
        self.phase = Phase::Idle;
    }

    /// With little news, it is quicker to ask who sees each piece than to go over every view.
    fn concerned(&self, sight: Sight<D>, announced: &[(Slot, bool)]) -> Option<Vec<bool>> {
        (2 * announced.len() < self.clients.list().len()).then(|| {
            let mut concerned = vec![false; self.clients.list().len()];
            for &(target, _) in announced {
                let watchers = sight.watchers(target).iter().chain([target]);
                watchers.filter_map(|slot| self.clients.at_slot(slot)).for_each(|place| concerned[place] = true);
            }
            concerned
        })
    }
}

impl<const D: usize> Reader<D> for Synchronizer<D> {
    fn read(&mut self, sight: Sight<D>, delta: &Delta) {
        self.commit();
        if self.clients.list().is_empty() && self.entities.slot_count() == 0 {
            return;
        } else if self.clients.has_many_crossings() {
            self.clients.file_crossings(&self.entities);
        }
        for &[watcher, target] in &delta.leaves {
            if let Some(place) = self.clients.follower_at(watcher) {
                self.clients.note(place, Crossing::Leave(self.entities.identify(target, sight)));
            }
        }
        for &[watcher, target] in &delta.enters {
            if let Some(place) = self.clients.follower_at(watcher) {
                self.entities.touch(target, sight);
                self.clients.note(place, Crossing::Enter(target));
            }
        }
        delta.moved.iter().for_each(|&slot| self.entities.touch_if_known(slot, sight));
        for &slot in delta.reconfigured.iter().filter(|_| self.has_friends_fields) {
            self.entities.regroup(slot, sight);
            if let Some(place) = self.clients.at_slot(slot) {
                self.clients.change(place, |client| client.is_regrouped = true);
            }
        }
        for &slot in &delta.removed {
            if let Some(place) = self.clients.at_slot(slot) {
                self.detach(place, sight);
                self.clients.set_slot(place, None);
            }
        }
        delta.removed.iter().for_each(|&slot| self.entities.forget(slot));
    }

    fn view_will_be_replaced(&mut self, sight: Sight<D>, watcher: Slot) {
        self.commit();
        if let Some(place) = self.clients.at_slot(watcher) {
            self.detach(place, sight);
        }
    }

    fn renumber(&mut self, renumbering: &Renumbering) {
        self.commit();
        self.clients.renumber(renumbering, &self.entities);
        self.entities.renumber(renumbering);
        self.emissions.renumber(renumbering);
    }

    fn trim(&mut self) {
        self.names.sweep();
        self.clients.trim();
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.names.bytes() + self.entities.bytes() + self.clients.bytes() + self.emissions.bytes()
    }
}
