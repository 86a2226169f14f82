//! One flush of a sync, from the published entities to the lists.
//!
//! Planning changes no client. What the clients will hold is kept aside as a [`Receipt`], which is committed
//! only once Lua has the lists. So a flush that fails loses nothing.

use super::clients::{Clients, CrossingsByClient};
use super::clock::{Clock, Time};
use super::draft::{Draft, Turn};
use super::entities::Entities;
use super::ledger::Ledger;
use super::names::Names;
use super::outbox::Outbox;
use super::review::{Scene, Viewer};
use super::settings::NO_BUDGET;

/// What the lists of a flush change for the clients.
#[derive(Default)]
pub struct Receipt {
    time: Time,
    /// For each client in turn.
    has_list: Vec<bool>,
    /// Those that are not empty, each with its client's place.
    ledgers: Vec<(usize, Ledger)>,
}

impl Receipt {
    /// The clients must be as they were when it was made.
    pub fn commit<const D: usize>(self, clients: &mut Clients, entities: &Entities<D>) {
        clients.drop_served_crossings(entities);
        let mut ledgers = self.ledgers.into_iter().peekable();
        for (place, has_list) in self.has_list.into_iter().enumerate() {
            if !clients.list()[place].is_paused {
                let ledger = ledgers.next_if(|next| next.0 == place).map(|(_, ledger)| ledger);
                clients.change(place, |client| client.serve(self.time, ledger, has_list));
            }
        }
    }
}

/// A flush under way. Whoever hands its lists to Lua owns it, so that it outlives whatever happens meanwhile.
pub struct Tick {
    pub(super) clock: Clock,
    draft: Draft,
    crossings: CrossingsByClient,
    /// By client: whether it sees any news. Without it, all may.
    concerned: Option<Vec<bool>>,
    receipt: Receipt,
    /// The next client's draft is open, and waits for its messages to be encoded.
    is_draft_open: bool,
}

impl Tick {
    pub(super) fn new(clock: Clock, draft: Draft, clients: &Clients, concerned: Option<Vec<bool>>) -> Self {
        let receipt =
            Receipt { time: clock.now, has_list: Vec::with_capacity(clients.list().len()), ledgers: Vec::new() };
        Self { clock, draft, crossings: clients.crossings_by_client(), concerned, receipt, is_draft_open: false }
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
        for (place, client) in clients.list().iter().enumerate().skip(self.receipt.has_list.len()) {
            let (recent, is_in_step) = (self.crossings.of(place), client.is_in_step(scene.clock));
            let is_quiet = self.concerned.as_ref().is_some_and(|concerned| !concerned[place]);
            let is_idle = is_quiet && is_in_step && recent.is_empty() && !client.has_backlog();
            let Some(slot) = client.slot.filter(|_| !client.is_paused && !is_idle) else {
                self.receipt.has_list.push(false);
                continue;
            };
            let (viewer, budget) =
                (Viewer { id: client.id, slot, is_in_step }, client.budget.unwrap_or(scene.settings.budget));
            let turn = &Turn { scene, client, recent, viewer, budget };
            if !std::mem::replace(&mut self.is_draft_open, true) {
                self.draft.open(turn, names);
            }
            if budget != NO_BUDGET && self.draft.outbox().unencoded().is_some() {
                return None;
            }
            self.receipt.has_list.push(self.draft.close(turn, names));
            self.receipt.ledgers.extend(self.draft.take_ledger().map(|ledger| (place, ledger)));
            self.is_draft_open = false;
        }
        self.outbox().unencoded().is_none().then(|| std::mem::take(&mut self.receipt))
    }
}
