//! Makes one client's list.

use super::auction::Auction;
use super::client::Client;
use super::entity::Entity;
use super::ledger::{Crossing, Holding, Ledger, Wait};
use super::names::Names;
use super::news::News;
use super::outbox::{NONE, Outbox};
use super::outcome::Outcome;
use super::review::{Offer, Reviewer, Scene, Viewer};
use super::settings::NO_BUDGET;
use super::waits::Waits;
use crate::Slot;
use crate::store::SlotSet;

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
    waits: Waits,
    /// The targets that need a review, although they are no exceptions.
    unreviewed: Vec<Slot>,
    outcome: Outcome,
    /// Whether offers go to the auction, and not straight into the list.
    is_contested: bool,
    auction: Auction,
}

impl Draft {
    pub fn new(reviewer: Reviewer, news: News) -> Self {
        let places = vec![0; news.slot_count()];
        let (ledger, waits, unreviewed, outcome, is_contested, auction) = Default::default();
        Self { reviewer, news, ledger, places, waits, unreviewed, outcome, is_contested, auction }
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
        let Ledger { exceptions, waits, .. } = &turn.client.ledger;
        let has_waiting = || !waits.is_empty() || exceptions.last().is_some_and(|holding| holding.waited > 0);
        self.is_contested = turn.budget != NO_BUDGET && has_waiting();
        self.fill(turn, names);
    }

    /// Completes the list. Returns whether it has any message.
    ///
    /// Under a budget, all messages must have been encoded since [`Draft::open`].
    pub fn close<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names) -> bool {
        if turn.budget != NO_BUDGET && !self.is_contested && self.bytes(turn) > turn.budget {
            self.outbox().discard_open_keys();
            (self.outcome, self.is_contested) = (Outcome::default(), true);
            self.fill(turn, names);
        }
        if !self.auction.is_empty() {
            let room = turn.budget.saturating_sub(self.bytes(turn));
            let Self { auction, outcome, reviewer: Reviewer { catalog, .. }, .. } = self;
            auction.decide(turn.scene, turn.viewer, catalog, room);
            auction.settle(turn.scene, turn.viewer, &mut catalog.outbox.keys, outcome);
        }
        self.outcome.list_events(turn.scene, &mut self.reviewer.catalog);
        self.outbox().close_list(turn.client.id, turn.client.next_seq())
    }

    /// The ledger that the client has once the closed list is sent, unless that is empty. It has no spare room.
    #[inline(always)]
    pub fn take_ledger(&mut self) -> Option<Ledger> {
        let ledger = &mut self.outcome.ledger;
        (!ledger.is_empty()).then(|| Ledger {
            exceptions: ledger.exceptions.split_off(0),
            waits: ledger.waits.split_off(0),
            lost: Vec::new(),
        })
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
            let (target, since) = (self.unreviewed[at], turn.client.served_at);
            let holding = self.waits.take(target).map_or(Holding::in_step(target, since), |wait| wait.holding(since));
            self.review(turn, names, holding);
        }
        let mut exceptions = std::mem::take(&mut self.ledger.exceptions);
        if turn.scene.sight.has_families() {
            exceptions.sort_by_key(|holding| turn.scene.sight.generation(holding.target));
        }
        for holding in exceptions.drain(..) {
            self.review(turn, names, holding);
        }
        self.ledger.exceptions = exceptions;
        debug_assert!(self.waits.is_empty());
    }

    #[inline(always)]
    fn take_in_crossings<const D: usize>(&mut self, turn: &Turn<D>) {
        let Turn { scene, client, viewer, recent, .. } = *turn;
        self.ledger.exceptions.extend_from_slice(&client.ledger.exceptions);
        self.ledger.lost.extend_from_slice(&client.ledger.lost);
        let crossings = client.crossings.iter().chain(recent).copied();
        if self.is_contested || !client.ledger.waits.is_empty() {
            self.take_in_waits(turn, crossings.clone());
        }
        if client.is_detached {
            let view = scene.own(viewer).into_iter().chain(scene.sight.view(viewer.slot).iter());
            self.ledger.apply(view.map(Crossing::Enter), client.served_at, scene.entities, &mut self.places);
        } else if client.crossings.len() + recent.len() > 0 {
            self.ledger.apply(crossings, client.served_at, scene.entities, &mut self.places);
        }
    }

    /// Leaves the waits for the walk over the view to find, or else makes exceptions of them.
    fn take_in_waits<const D: usize>(&mut self, turn: &Turn<D>, crossings: impl Iterator<Item = Crossing>) {
        let (waits, as_exception) = (&turn.client.ledger.waits, |wait: Wait| wait.holding(turn.client.served_at));
        self.waits.cover(self.news.slot_count());
        // Only exceptions are put in order, so that mounts appear before their riders.
        if !self.is_contested || turn.scene.sight.has_families() {
            return self.ledger.exceptions.extend(waits.iter().copied().map(as_exception));
        }
        self.waits.fill(waits);
        let left = crossings.filter_map(|crossing| self.waits.take(crossing.leaver()?.slot));
        self.ledger.exceptions.extend(left.map(as_exception));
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
        } else if self.is_contested {
            self.enter_in_auction(view, !scene.sight.config().lod.is_empty());
        } else if !scene.sight.config().lod.is_empty() {
            self.news.list_targets(view, &mut self.unreviewed);
        } else {
            self.news.list_moves(view, &mut self.reviewer.catalog.outbox.keys, &mut self.unreviewed);
        }
        self.news.reveal();
    }

    /// Enters in the auction the targets that lack one known message, and leaves the rest for review.
    #[inline(always)]
    fn enter_in_auction(&mut self, view: &SlotSet, may_thin: bool) {
        let Self { news, waits, auction, unreviewed, reviewer: Reviewer { catalog, .. }, .. } = self;
        view.for_each(|target| {
            let wait = waits.get(target);
            match news.known_message(wait, catalog.usual(target).appear).filter(|_| !may_thin || wait.waited > 0) {
                Some(key) => {
                    waits.take(target);
                    auction.enter_sole(key, wait);
                }
                None if wait.waited > 0 || news.has_any(target) => unreviewed.push(target),
                None => {}
            }
        });
    }

    #[inline(always)]
    fn review<const D: usize>(&mut self, turn: &Turn<D>, names: &mut Names, holding: Holding) {
        let Some(key) = self.reviewer.sole_message(turn.scene, turn.viewer, &holding) else {
            return self.review_fully(turn, names, holding);
        };
        if holding.is_held() {
            self.news.learn_move(holding.target, key);
        }
        if self.is_contested { self.auction.enter_sole(key, holding.as_wait()) } else { self.outbox().keys.push(key) }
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
        self.outcome.accept(scene, turn.viewer, offer, holding.is_held(), &mut self.reviewer.catalog.outbox.keys);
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
