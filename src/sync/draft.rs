//! Makes one client's list.

use super::budget::{self, Bid, Rank};
use super::client::Client;
use super::ledger::{Crossing, Holding, Lacks, Ledger};
use super::names::Names;
use super::news::News;
use super::outbox::{NONE, Outbox};
use super::review::{Offer, Reviewer, Scene, Viewer};
use super::settings::NO_BUDGET;
use crate::Slot;

/// The list under way. Its scratch space serves each client in turn.
pub struct Draft {
    reviewer: Reviewer,
    news: News,
    /// The client's own, with its crossings taken in.
    ledger: Ledger,
    places: Vec<u32>,
    /// The targets that need a review, although they are no exceptions.
    unreviewed: Vec<Slot>,
    /// The places of the events that go in the next run of events.
    heard: Vec<u32>,
    /// Under a budget: each offer, with what the client holds without it.
    offers: Vec<(Offer, Holding)>,
    bids: Vec<Bid>,
    ranks: Vec<Rank>,
}

/// One client's turn: what is read, and what is written beside the list.
pub struct Turn<'a, const D: usize> {
    pub scene: &'a Scene<'a, D>,
    pub client: &'a Client,
    pub viewer: Viewer,
    pub budget: usize,
    pub names: &'a mut Names,
    /// Takes the exceptions that the client has once the list is sent.
    pub exceptions: &'a mut Vec<Holding>,
}

impl Draft {
    pub fn new(reviewer: Reviewer, news: News) -> Self {
        let places = vec![0; news.slot_count()];
        let (ledger, unreviewed, heard, offers, bids, ranks) = Default::default();
        Self { reviewer, news, ledger, places, unreviewed, heard, offers, bids, ranks }
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.reviewer.catalog.outbox
    }

    /// Makes the messages, and lists all that a budget cannot hold back.
    pub fn open<const D: usize>(&mut self, turn: &mut Turn<D>) {
        self.take_in_crossings(turn);
        if turn.client.starts_over {
            let reset = self.reviewer.catalog.reset();
            self.outbox().keys.push(reset);
        }
        if !self.ledger.lost.is_empty() {
            self.list_disappearances(turn);
        }
        self.scan_view(turn);

        let (mut exceptions, unreviewed) =
            (std::mem::take(&mut self.ledger.exceptions), std::mem::take(&mut self.unreviewed));
        for &target in &unreviewed {
            self.review(turn, Holding::in_step(target, turn.client.served_at));
        }
        for holding in exceptions.drain(..) {
            self.review(turn, holding);
        }
        (self.ledger.exceptions, self.unreviewed) = (exceptions, unreviewed);
    }

    /// Completes the list, and returns whether it has any message. Under a budget, all messages must be encoded.
    pub fn close<const D: usize>(&mut self, turn: &mut Turn<D>) -> bool {
        if !self.offers.is_empty() {
            self.spend_budget(turn);
        }
        self.list_events(turn.scene);
        self.outbox().close_list(turn.client.id, turn.client.seq.wrapping_add(1))
    }

    fn take_in_crossings<const D: usize>(&mut self, turn: &Turn<D>) {
        let Turn { scene, client, viewer, .. } = *turn;
        self.ledger.exceptions.extend_from_slice(&client.ledger.exceptions);
        self.ledger.lost.extend_from_slice(&client.ledger.lost);
        if client.is_detached {
            let view = scene
                .settings
                .includes_self
                .then_some(viewer.slot)
                .into_iter()
                .chain(scene.sight.view(viewer.slot).iter());
            self.ledger.apply(view.map(Crossing::Enter), client.served_at, scene.entities, &mut self.places);
        } else if !client.crossings.is_empty() {
            self.ledger.apply(client.crossings.iter().copied(), client.served_at, scene.entities, &mut self.places);
        }
    }

    fn list_disappearances<const D: usize>(&mut self, turn: &Turn<D>) {
        self.ledger.lost.retain(|(_, holding)| holding.is_held());
        if !turn.scene.emissions.list().is_empty() {
            for at in 0..self.ledger.lost.len() {
                self.heard.extend(turn.scene.emissions.between(Some(self.ledger.lost[at].0.life), turn.viewer.id));
            }
            self.list_events(turn.scene);
        }
        let catalog = &mut self.reviewer.catalog;
        for (who, _) in self.ledger.lost.drain(..) {
            let key = catalog.disappear(who.id);
            catalog.outbox.keys.push(key);
        }
    }

    /// Goes over the targets that are no exceptions. Lists their moves where that is all, and leaves the rest for review.
    fn scan_view<const D: usize>(&mut self, turn: &Turn<D>) {
        let Turn { scene, client, viewer, budget, .. } = *turn;
        self.unreviewed.clear();
        if client.is_detached {
            return;
        }
        let (view, own) = (scene.sight.view(viewer.slot), scene.settings.includes_self.then_some(viewer.slot));
        self.news.hide(self.ledger.exceptions.iter().map(|holding| holding.target));
        self.unreviewed.extend(own.filter(|&own| !self.news.is_hidden(own)));
        if !viewer.is_in_step {
            self.unreviewed.extend(view.iter().filter(|&target| !self.news.is_hidden(target)));
        } else if budget == NO_BUDGET && scene.sight.config().lod.is_empty() {
            self.news.list_moves(view, &mut self.reviewer.catalog.outbox.keys, &mut self.unreviewed);
        } else {
            self.news.list_targets(view, &mut self.unreviewed);
        }
        self.news.reveal();
    }

    #[inline(always)]
    fn review<const D: usize>(&mut self, turn: &mut Turn<D>, mut holding: Holding) {
        let (scene, target) = (turn.scene, holding.target);
        let offer = self.reviewer.review(scene, turn.names, turn.viewer, &mut holding);
        let entity = &scene.entities[target];
        if entity.emits {
            for place in scene.emissions.between(entity.life, turn.viewer.id) {
                self.reviewer.catalog.event(place, scene.emissions);
                self.heard.extend(holding.is_held().then_some(place));
            }
        }
        if turn.budget != NO_BUDGET && offer.keys != [NONE; 2] {
            self.offers.push((offer, holding));
            return;
        }
        if holding.lacks == Lacks::Move {
            self.news.learn_move(target, offer.keys[1]);
        }
        self.accept(turn, offer, holding.is_held());
    }

    #[inline(always)]
    fn accept<const D: usize>(&mut self, turn: &mut Turn<D>, offer: Offer, was_held: bool) {
        for key in offer.keys {
            if key != NONE {
                self.outbox().keys.push(key);
            }
        }
        if !was_held && offer.after.is_held() {
            self.heard.extend(events_on_appearing(turn, offer.after.target));
        }
        if offer.after.is_exception() {
            turn.exceptions.push(offer.after);
        }
    }

    fn spend_budget<const D: usize>(&mut self, turn: &mut Turn<D>) {
        let (scene, catalog) = (turn.scene, &mut self.reviewer.catalog);
        let mut spent = catalog.outbox.open_bytes(turn.client.seq.wrapping_add(1));
        spent += self.heard.iter().map(|&place| catalog.event_bytes(place)).sum::<usize>();
        self.bids.clear();
        self.bids.extend(self.offers.iter().map(|(offer, before)| {
            let mut bytes = catalog.outbox.bytes_of(offer.keys[0]) + catalog.outbox.bytes_of(offer.keys[1]);
            if !before.is_held() {
                bytes +=
                    events_on_appearing(turn, before.target).map(|place| catalog.event_bytes(place)).sum::<usize>();
            }
            let (priority, distance2) =
                (scene.sight.profile(before.target).priority, scene.distance2(turn.viewer, before.target));
            Bid { bytes, waited: before.waited, priority, distance2 }
        }));
        let room = turn.budget.saturating_sub(spent);
        let mut chosen = None;
        if self.bids.iter().map(|bid| bid.bytes).sum::<usize>() > room {
            budget::rank(&self.bids, &mut self.ranks);
            chosen = Some(budget::choose(&mut self.ranks, room));
        }
        let mut goes = vec![chosen.is_none(); self.offers.len()];
        self.ranks[..chosen.unwrap_or(0)].iter().for_each(|rank| goes[rank.bid as usize] = true);

        let mut offers = std::mem::take(&mut self.offers);
        for ((offer, before), goes) in offers.drain(..).zip(goes) {
            if goes {
                self.accept(turn, offer, before.is_held());
            } else {
                turn.exceptions.push(Holding { waited: before.waited.saturating_add(1), ..before });
            }
        }
        self.offers = offers;
    }

    #[inline(always)]
    fn list_events<const D: usize>(&mut self, scene: &Scene<D>) {
        if !self.heard.is_empty() {
            self.heard.sort_unstable();
            for place in self.heard.drain(..) {
                let key = self.reviewer.catalog.event(place, scene.emissions);
                self.reviewer.catalog.outbox.keys.push(key);
            }
        }
    }
}

/// The events that a client gets only if the target's appearance goes in this list.
fn events_on_appearing<'a, const D: usize>(turn: &Turn<'a, D>, target: Slot) -> impl Iterator<Item = u32> + use<'a, D> {
    let entity = &turn.scene.entities[target];
    turn.scene.emissions.between(entity.life.filter(|_| entity.emits), turn.viewer.id)
}
