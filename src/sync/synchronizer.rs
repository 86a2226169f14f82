//! How a sync follows its space, and how a flush begins and ends.

use super::flush::{Flush, Spares};
use super::refusal::Result;
use super::settings::Settings;
use super::state::{Client, State, ViewChange};
use crate::sight::{Reader, Sight};
use crate::store::{Delta, Renumbering};
use crate::{Id, Slot};

/// A flush may take this many bytes beyond `max_bytes`, however low that is.
const ALWAYS_ALLOWED: usize = 16 << 20;

/// After a flush, so many vacant handles may be given back, and four more for each that it has freed.
const SHRUNK_IN_A_FLUSH: usize = 1024;

/// The memory of a sync is counted again once it has changed by this share of `max_bytes`.
const COUNTED_SHARE: usize = 1 << 14;

/// How far a flush has got.
#[derive(PartialEq, Eq)]
enum Phase {
    Idle,
    /// The clients are having their turns. Nothing else may change.
    Serving,
    /// The lists are on their way to Lua.
    Served,
    /// They still are, but a finalizer has changed something meanwhile, so they had to be taken as sent.
    Committed,
}

pub struct Synchronizer<const D: usize> {
    pub state: State<D>,
    /// The memory of the state, as the space last counted it.
    pub counted_bytes: usize,
    phase: Phase,
    spares: Spares,
    /// How many gone entities it takes to look for some to free, between flushes.
    gone_limit: usize,
}

impl<const D: usize> Synchronizer<D> {
    pub fn new(settings: Settings) -> Self {
        Self {
            state: State::new(settings),
            counted_bytes: 0,
            phase: Phase::Idle,
            spares: Spares::default(),
            gone_limit: 0,
        }
    }

    #[inline]
    pub fn is_count_stale(&self, sight: Sight<D>) -> bool {
        self.state.bytes().abs_diff(self.counted_bytes) > sight.config().max_bytes / COUNTED_SHARE
    }

    pub fn is_flushing(&self) -> bool {
        self.phase != Phase::Idle
    }

    /// Takes lists that are on their way as sent. Anything that changes the state calls this first.
    #[inline]
    pub fn commit(&mut self) {
        if self.phase == Phase::Served {
            self.state.clear_emissions();
            self.phase = Phase::Committed;
        }
    }

    /// Disconnects the clients whose id is gone. Returns the ids that have been added again, and so keep theirs.
    pub fn follow_ids(&mut self, sight: Sight<D>) -> Vec<Id> {
        let (clients, has_waiting) = (&mut self.state.clients, !sight.store.line().is_empty());
        let is_orphan = |client: &&Client| client.slot.is_none_or(|slot| has_waiting && sight.is_removed(slot));
        let mut orphans: Vec<_> = clients.list().iter().filter(is_orphan).map(|client| client.id).collect();
        orphans.retain(|&id| match (clients.find(id), sight.find(id)) {
            (Some(place), Some(slot)) => {
                clients.set_slot(place, Some(slot));
                true
            }
            _ => clients.remove(id).is_none(),
        });
        orphans
    }

    /// The space holds `held_bytes` now.
    pub fn begin_flush(&mut self, sight: Sight<D>, held_bytes: usize) -> Flush {
        let max_bytes = sight.config().max_bytes;
        let room = max_bytes.saturating_add(max_bytes.max(ALWAYS_ALLOWED)).saturating_sub(held_bytes);
        self.phase = Phase::Serving;
        Flush::begin(&mut self.state, sight, std::mem::take(&mut self.spares), room)
    }

    /// Carries a flush on, and returns whether its lists are ready. If not, its outbox has messages to encode.
    pub fn serve(&mut self, sight: Sight<D>, flush: &mut Flush) -> Result<bool> {
        let outcome = flush.serve(&mut self.state, sight);
        match outcome {
            Ok(false) => {}
            Ok(true) => self.phase = Phase::Served,
            // Raising the error may run a finalizer, which must not find the clients half served.
            Err(_) => self.end_flush(sight, flush, false),
        }
        outcome
    }

    /// Ends a flush whose lists Lua has, or else has not.
    pub fn end_flush(&mut self, sight: Sight<D>, flush: &mut Flush, is_sent: bool) {
        if is_sent {
            self.commit();
            self.spares = flush.finish(self.state.bytes(), sight.config().max_bytes);
        } else if self.phase == Phase::Committed {
            for list in flush.outbox().lists() {
                if let Some(place) = self.state.clients.find(list.watcher) {
                    self.state.clients.change(place, |client| client.start_over(list.header.seq.wrapping_sub(1)));
                }
            }
        } else if self.phase != Phase::Idle {
            flush.undo(&mut self.state, sight);
        }
        self.phase = Phase::Idle;
        let gone = self.state.entities.gone_count();
        self.free_gone_entities();
        self.state.shrink_entities(SHRUNK_IN_A_FLUSH + 4 * gone);
        if self.state.sets.is_worth_sweeping(self.state.clients.bytes()) {
            self.state.sweep_sets();
        }
    }

    fn free_gone_entities(&mut self) {
        self.state.free_gone_entities();
        let State { entities, clients, .. } = &self.state;
        self.gone_limit = 2 * entities.gone_count() + clients.bytes() / 64 + 256;
    }
}

impl<const D: usize> Reader<D> for Synchronizer<D> {
    fn read(&mut self, sight: Sight<D>, delta: &Delta) {
        self.commit();
        self.state.apply_updates();
        self.state.was_line_empty = sight.store.line().is_empty();
        let State { clients, entities, view_log, settings, .. } = &mut self.state;
        if clients.list().is_empty() && entities.capacity() == 0 {
            return;
        }
        view_log.read(sight, delta, clients, entities);
        for &slot in &delta.moved {
            entities.note_settled(slot);
            if !settings.access.band_edges.is_empty() {
                clients.note_news(slot);
            }
        }
        for &slot in &delta.reconfigured {
            if let Some(handle) = entities.note_settled(slot) {
                entities[handle].is_regrouped = true;
            }
            if let Some(place) = clients.at_slot(slot) {
                clients.change(place, |client| client.progress.is_regrouped = true);
            }
        }
        for &slot in &delta.removed {
            if let Some(place) = clients.at_slot(slot) {
                clients.set_slot(place, None);
            }
            entities.bury(slot);
        }
        if entities.gone_count() > self.gone_limit {
            self.free_gone_entities();
        }
    }

    fn view_will_be_replaced(&mut self, _: Sight<D>, watcher: Slot) {
        self.commit();
        if let Some(change) = self.state.clients.view_change_mut(watcher) {
            *change = ViewChange::Replaced;
        }
    }

    fn renumber(&mut self, renumbering: &Renumbering) {
        self.commit();
        self.state.clients.renumber(renumbering);
        self.state.entities.renumber(renumbering);
    }

    fn trim(&mut self) {
        if !self.is_flushing() {
            self.state.apply_updates();
            self.free_gone_entities();
            self.state.shrink_entities(usize::MAX);
            self.state.sweep_sets();
            self.state.names.sweep();
            self.spares = Spares::default();
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.state.bytes() + self.spares.bytes()
    }
}
