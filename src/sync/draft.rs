//! Makes one client's list.

use super::auction::Auction;
use super::catalog::Catalog;
use super::client::Client;
use super::entity::Entity;
use super::ledger::{Crossing, Holding, Ledger};
use super::names::Names;
use super::news::News;
use super::outbox::{Key, NONE, Outbox};
use super::review::{Offer, Reviewer, Scene, Viewer};
use super::settings::NO_BUDGET;
use crate::Slot;

/// One client's turn.
pub struct Turn<'a, const D: usize> {
    pub scene: &'a Scene<'a, D>,
    pub client: &'a Client,
    /// The changes to its view that came after the client's own crossings.
    pub recent: &'a [Crossing],
    pub viewer: Viewer,
    pub budget: usize,
}

/// The list under way. Its scratch space serves each client in turn.
pub struct Draft {
    reviewer: Reviewer,
    news: News,
    /// The client's own, with its crossings taken in.
    ledger: Ledger,
    places: Vec<u32>,
    /// The targets that need a review, although they are no exceptions.
    unreviewed: Vec<Slot>,
    outcome: Outcome,
    /// Whether offers go to the auction, and not straight into the list.
    is_contested: bool,
    auction: Auction,
}

/// What the offers that are taken lead to, beside their messages.
#[derive(Default)]
struct Outcome {
    /// The places of the events that go in the next run of events.
    heard: Vec<u32>,
    /// The exceptions that the client has once the list is sent.
    exceptions: Vec<Holding>,
}

impl Outcome {
    #[inline(always)]
    fn accept<const D: usize>(&mut self, turn: &Turn<D>, offer: Offer, was_held: bool, keys: &mut Vec<Key>) {
        for key in offer.keys {
            if key != NONE {
                keys.push(key);
            }
        }
        if !was_held && offer.after.is_held() && turn.scene.entities[offer.after.target].emits {
            self.heard.extend(turn.scene.events(turn.viewer, offer.after.target));
        }
        if offer.after.is_exception() {
            self.exceptions.push(offer.after);
        }
    }

    #[inline(always)]
    fn list_events<const D: usize>(&mut self, scene: &Scene<D>, catalog: &mut Catalog) {
        if !self.heard.is_empty() {
            self.heard.sort_unstable();
            for place in self.heard.drain(..) {
                let key = catalog.event(place, scene.emissions);
                catalog.outbox.keys.push(key);
            }
        }
    }
}

impl Draft {
    pub fn new(reviewer: Reviewer, news: News) -> Self {
        let places = vec![0; news.slot_count()];
        let (ledger, unreviewed, outcome, is_contested, auction) = Default::default();
        Self { reviewer, news, ledger, places, unreviewed, outcome, is_contested, auction }
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.reviewer.catalog.outbox
    }

    /// Makes the move of an entity that has only moved, before any client needs it.
    #[inline(always)]
    pub fn prepare_move<const D: usize>(&mut self, slot: Slot, entity: &Entity<D>) {
        self.news.learn_move(slot, self.reviewer.catalog.movement(slot, entity, false));
    }

    /// Makes every message that the list may need. Most lists fit their budget, so that is tried first.
    pub fn open<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names) {
        let has_waiting = || turn.client.ledger.exceptions.last().is_some_and(|holding| holding.waited > 0);
        self.is_contested = turn.budget != NO_BUDGET && has_waiting();
        self.fill(turn, names);
    }

    /// Completes the list. Returns the client's new exceptions, and whether the list has any message.
    ///
    /// Under a budget, all messages must have been encoded since [`Draft::open`].
    pub fn close<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names) -> (Vec<Holding>, bool) {
        if turn.budget != NO_BUDGET && !self.is_contested && self.bytes(turn) > turn.budget {
            self.outbox().discard_open_keys();
            (self.outcome, self.is_contested) = (Outcome::default(), true);
            self.fill(turn, names);
        }
        if !self.auction.is_empty() {
            let room = turn.budget.saturating_sub(self.bytes(turn));
            let Self { auction, outcome, reviewer: Reviewer { catalog, .. }, .. } = self;
            auction.decide(turn.scene, turn.viewer, catalog, room);
            let keys = &mut catalog.outbox.keys;
            let waiting = auction.settle(turn.scene, |offer, was_held| outcome.accept(turn, offer, was_held, keys));
            outcome.exceptions.append(waiting);
        }
        self.outcome.list_events(turn.scene, &mut self.reviewer.catalog);
        let mut exceptions = Vec::with_capacity(self.outcome.exceptions.len());
        exceptions.append(&mut self.outcome.exceptions);
        (exceptions, self.outbox().close_list(turn.client.id, turn.client.next_seq()))
    }

    /// The bytes of a packet with all that is sure to go.
    fn bytes<const D: usize>(&self, turn: &Turn<D>) -> usize {
        let catalog = &self.reviewer.catalog;
        let events = self.outcome.heard.iter().map(|&place| catalog.event_bytes(place));
        catalog.outbox.open_bytes(turn.client.next_seq()) + events.sum::<usize>()
    }

    fn fill<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names) {
        self.take_in_crossings(turn);
        if turn.client.starts_over {
            let reset = self.reviewer.catalog.reset();
            self.outbox().keys.push(reset);
        }
        if !self.ledger.lost.is_empty() {
            self.list_disappearances(turn);
        }
        self.scan_view(turn);
        for at in 0..self.unreviewed.len() {
            self.review(turn, names, Holding::in_step(self.unreviewed[at], turn.client.served_at));
        }
        let mut exceptions = std::mem::take(&mut self.ledger.exceptions);
        if turn.scene.sight.has_families() {
            exceptions.sort_by_key(|holding| turn.scene.sight.generation(holding.target));
        }
        for holding in exceptions.drain(..) {
            self.review(turn, names, holding);
        }
        self.ledger.exceptions = exceptions;
    }

    #[inline(always)]
    fn take_in_crossings<const D: usize>(&mut self, turn: &Turn<D>) {
        let Turn { scene, client, viewer, recent, .. } = *turn;
        self.ledger.exceptions.extend_from_slice(&client.ledger.exceptions);
        self.ledger.lost.extend_from_slice(&client.ledger.lost);
        if client.is_detached {
            let view = scene.own(viewer).into_iter().chain(scene.sight.view(viewer.slot).iter());
            self.ledger.apply(view.map(Crossing::Enter), client.served_at, scene.entities, &mut self.places);
        } else if client.crossings.len() + recent.len() > 0 {
            let crossings = client.crossings.iter().chain(recent).copied();
            self.ledger.apply(crossings, client.served_at, scene.entities, &mut self.places);
        }
    }

    #[inline(always)]
    fn list_disappearances<const D: usize>(&mut self, turn: &Turn<D>) {
        let (scene, catalog) = (turn.scene, &mut self.reviewer.catalog);
        if scene.sight.has_families() {
            self.ledger.put_lost_riders_first(scene.sight, scene.entities);
        }
        let held = || self.ledger.lost.iter().filter(|(_, holding)| holding.is_held()).map(|&(who, _)| who);
        if !scene.emissions.list().is_empty() {
            self.outcome.heard.extend(held().flat_map(|who| scene.emissions.between(Some(who.life), turn.viewer.id)));
            self.outcome.list_events(scene, catalog);
        }
        for who in held() {
            let key = catalog.disappear(who, scene.entities);
            catalog.outbox.keys.push(key);
        }
        self.ledger.lost.clear();
    }

    /// Goes over the targets that are no exceptions. Lists their moves where that is all, and leaves the rest for review.
    #[inline(always)]
    fn scan_view<const D: usize>(&mut self, turn: &Turn<D>) {
        let Turn { scene, client, viewer, .. } = *turn;
        self.unreviewed.clear();
        if client.is_detached {
            return;
        }
        let view = scene.sight.view(viewer.slot);
        self.news.hide(self.ledger.exceptions.iter().map(|holding| holding.target));
        self.unreviewed.extend(scene.own(viewer).filter(|&own| !self.news.is_hidden(own)));
        if !viewer.is_in_step || client.is_regrouped {
            self.unreviewed.extend(view.iter().filter(|&target| !self.news.is_hidden(target)));
        } else if self.is_contested || !scene.sight.config().lod.is_empty() {
            self.news.list_targets(view, &mut self.unreviewed);
        } else {
            self.news.list_moves(view, &mut self.reviewer.catalog.outbox.keys, &mut self.unreviewed);
        }
        self.news.reveal();
    }

    #[inline(always)]
    fn review<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names, holding: Holding) {
        let Some(key) = self.reviewer.sole_message(turn.scene, turn.viewer, &holding) else {
            return self.review_fully(turn, names, holding);
        };
        if self.is_contested {
            return self.auction.enter_sole(key, holding);
        } else if holding.is_held() {
            self.news.learn_move(holding.target, key);
        }
        self.outbox().keys.push(key);
    }

    #[inline(never)]
    fn review_fully<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names, mut holding: Holding) {
        let (scene, target) = (turn.scene, holding.target);
        let offer = self.reviewer.review(scene, names, turn.viewer, &mut holding);
        if scene.entities[target].emits {
            self.prepare_events(turn, &holding, &offer);
        }
        if self.is_contested && offer.keys != [NONE; 2] {
            return self.auction.enter(offer, holding);
        }
        self.outcome.accept(turn, offer, holding.is_held(), &mut self.reviewer.catalog.outbox.keys);
    }

    /// The events of an entity that is held are sure to go. Those of any other go if its appearance does.
    #[inline(never)]
    fn prepare_events<const D: usize>(&mut self, turn: &Turn<D>, holding: &Holding, offer: &Offer) {
        for place in turn.scene.events(turn.viewer, holding.target).filter(|_| offer.after.is_held()) {
            self.reviewer.catalog.event(place, turn.scene.emissions);
            self.outcome.heard.extend(holding.is_held().then_some(place));
        }
    }
}
