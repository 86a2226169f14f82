//! One flush of a sync, from the published entities to the lists.
//!
//! Planning changes no client. What the clients will hold is kept aside as a [`Receipt`], which is committed
//! only once Lua has the lists. So a flush that fails loses nothing.

use super::catalog::Catalog;
use super::clients::Clients;
use super::clock::{Clock, Time};
use super::draft::{Draft, Turn};
use super::ledger::Holding;
use super::names::Names;
use super::news::News;
use super::outbox::Outbox;
use super::review::{Reviewer, Scene, Viewer};
use super::settings::{Format, NO_BUDGET};

/// What the lists of a flush change for the clients.
#[derive(Default)]
pub struct Receipt {
    time: Time,
    /// For each client in turn: where its exceptions end, and whether it has a list.
    clients: Vec<(usize, bool)>,
    exceptions: Vec<Holding>,
}

impl Receipt {
    /// The clients must be as they were when it was made.
    pub fn commit(self, clients: &mut Clients) {
        let (mut exceptions, mut start) = (self.exceptions.into_iter(), 0);
        for (place, (end, has_list)) in self.clients.into_iter().enumerate() {
            let own = exceptions.by_ref().take(end - std::mem::replace(&mut start, end));
            if !clients.list()[place].is_paused {
                clients.change(place, |client| client.serve(self.time, own, has_list));
            }
        }
    }
}

/// A flush under way. Whoever hands its lists to Lua owns it, so that it outlives whatever happens meanwhile.
pub struct Tick {
    pub(super) clock: Clock,
    draft: Draft,
    /// By client: whether it sees any news. Without it, all may.
    concerned: Option<Vec<bool>>,
    receipt: Receipt,
    /// The next client's draft is open, and waits for its messages to be encoded.
    is_draft_open: bool,
}

impl Tick {
    pub(super) fn new(
        clock: Clock,
        catalog: Catalog,
        news: News,
        concerned: Option<Vec<bool>>,
        exceptions: usize,
    ) -> Self {
        let receipt = Receipt { time: clock.now, clients: Vec::new(), exceptions: Vec::with_capacity(exceptions) };
        Self { clock, draft: Draft::new(Reviewer::new(catalog), news), concerned, receipt, is_draft_open: false }
    }

    /// The messages and lists so far.
    pub fn outbox(&mut self) -> &mut Outbox {
        self.draft.outbox()
    }

    /// Makes lists, and returns the receipt when all are made. It stops early if it needs the game's encoder.
    pub(super) fn plan<const D: usize>(
        &mut self,
        scene: &Scene<D>,
        clients: &Clients,
        names: &mut Names,
    ) -> Option<Receipt> {
        for (place, client) in clients.list().iter().enumerate().skip(self.receipt.clients.len()) {
            let is_in_step = client.served_at == scene.clock.flushed;
            let is_quiet = self.concerned.as_ref().is_some_and(|concerned| !concerned[place]);
            let is_idle = is_quiet && is_in_step && !client.has_backlog();
            let Some(slot) = client.slot.filter(|_| !client.is_paused && !is_idle) else {
                self.receipt.clients.push((self.receipt.exceptions.len(), false));
                continue;
            };
            let (viewer, budget) =
                (Viewer { id: client.id, slot, is_in_step }, client.budget.unwrap_or(scene.settings.budget));
            let turn = &mut Turn { scene, client, viewer, budget, names, exceptions: &mut self.receipt.exceptions };
            if !std::mem::replace(&mut self.is_draft_open, true) {
                self.draft.open(turn);
            }
            if budget != NO_BUDGET && !self.draft.outbox().encode() {
                return None;
            }
            let has_list = self.draft.close(turn);
            self.is_draft_open = false;
            self.receipt.clients.push((self.receipt.exceptions.len(), has_list));
        }
        let is_ready = scene.settings.format == Format::Tables || self.outbox().encode();
        is_ready.then(|| std::mem::take(&mut self.receipt))
    }
}
