//! The messages of one list that compete for its budget.

use super::budget::{self, Bid, Rank};
use super::catalog::Catalog;
use super::ledger::{Holding, Ledger, Wait};
use super::outbox::Key;
use super::outcome::Outcome;
use super::review::{Offer, Scene, Viewer};
use crate::Slot;
use crate::geometry::distance2;
use crate::memory::Map;
use crate::sight::Sight;

/// The offer for one entity.
#[derive(Clone, Copy)]
struct Lot {
    wait: Wait,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    /// One message, after which the client is in step.
    Sole(Key),
    /// A place in [`Auction::unusual`].
    Unusual(u32),
}

#[derive(Default)]
pub struct Auction {
    lots: Vec<Lot>,
    /// Each with what the client holds if it has to wait.
    unusual: Vec<(Offer, Holding)>,
    bids: Vec<Bid>,
    ranks: Vec<Rank>,
    /// So many ranks at the front have won.
    winners: usize,
}

impl Auction {
    pub fn is_empty(&self) -> bool {
        self.lots.is_empty()
    }

    /// Enters an offer of one message, after which the client is in step. Its entity has no events.
    #[inline(always)]
    pub fn enter_sole(&mut self, key: Key, wait: Wait) {
        self.lots.push(Lot { wait, content: Content::Sole(key) });
    }

    pub fn enter(&mut self, offer: Offer, before: Holding) {
        self.lots.push(Lot { wait: before.as_wait(), content: Content::Unusual(self.unusual.len() as u32) });
        self.unusual.push((offer, before));
    }

    /// Chooses the offers that go in `room` bytes. All their messages must be encoded.
    pub fn decide<const D: usize>(&mut self, scene: &Scene<D>, viewer: Viewer, catalog: &Catalog, room: usize) {
        let (sight, eye) = (scene.sight, *scene.sight.position(viewer.slot));
        self.bids.clear();
        self.bids.extend(self.lots.iter().map(|&Lot { wait, content }| {
            let bytes = match content {
                Content::Sole(key) => catalog.outbox.bytes_of(key),
                Content::Unusual(at) => offer_bytes(&self.unusual[at as usize], scene, viewer, catalog),
            };
            let (priority, distance2) =
                (sight.profile(wait.target).priority, distance2(&eye, sight.position(wait.target), D));
            Bid { bytes, waited: wait.waited, priority, distance2 }
        }));
        budget::rank(&self.bids, &mut self.ranks);
        if sight.has_families() {
            self.promote_mounts(sight);
        }
        self.winners = budget::choose(&mut self.ranks, room);
        if sight.has_families() {
            self.ranks[..self.winners].sort_unstable_by_key(|rank| rank.bid);
        }
    }

    /// Ranks an entity that has yet to appear above its riders. Its lot was entered before theirs.
    fn promote_mounts<const D: usize>(&mut self, sight: Sight<D>) {
        let mut best_rider = Map::<Slot, u64>::default();
        for (rank, Lot { wait, .. }) in
            self.ranks.iter_mut().zip(&self.lots).rev().filter(|(_, lot)| lot.wait.lacks_entity)
        {
            rank.score = best_rider.get(&wait.target).map_or(rank.score, |rider| rank.score.max(rider + 1));
            if let Some(mount) = sight.parent(wait.target) {
                best_rider.entry(mount).and_modify(|best| *best = rank.score.max(*best)).or_insert(rank.score);
            }
        }
    }

    /// Appends the messages of the chosen offers to `keys`, and notes the rest in the outcome's ledger.
    #[inline(always)]
    pub fn settle<const D: usize>(
        &mut self,
        scene: &Scene<D>,
        viewer: Viewer,
        keys: &mut Vec<Key>,
        outcome: &mut Outcome,
    ) {
        let (winners, losers) = self.ranks.split_at(self.winners);
        for lot in winners.iter().map(|rank| self.lots[rank.bid as usize]) {
            match lot.content {
                Content::Sole(key) => keys.push(key),
                Content::Unusual(at) => {
                    let (offer, before) = &self.unusual[at as usize];
                    outcome.accept(scene, viewer, offer.clone(), before.is_held(), keys);
                }
            }
        }
        let Ledger { waits, exceptions, .. } = &mut outcome.ledger;
        for lot in losers.iter().map(|rank| self.lots[rank.bid as usize]) {
            let waited = lot.wait.waited.saturating_add(1);
            match lot.content {
                Content::Sole(_) => waits.push(Wait { waited, ..lot.wait }),
                Content::Unusual(at) => exceptions.push(Holding { waited, ..self.unusual[at as usize].1.clone() }),
            }
        }
        self.lots.clear();
        self.unusual.clear();
    }
}

/// The bytes of an offer, with the events that go if an appearance does.
#[inline(never)]
fn offer_bytes<const D: usize>(
    (offer, before): &(Offer, Holding),
    scene: &Scene<D>,
    viewer: Viewer,
    catalog: &Catalog,
) -> usize {
    let events = scene.events(viewer, before.target).filter(|_| !before.is_held());
    offer
        .keys
        .iter()
        .map(|&key| catalog.outbox.bytes_of(key))
        .chain(events.map(|place| catalog.event_bytes(place)))
        .sum()
}
