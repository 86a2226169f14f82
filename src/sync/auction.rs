//! The messages of one list that compete for its budget.

use super::budget::{self, Bid, Rank};
use super::catalog::Catalog;
use super::ledger::Holding;
use super::outbox::{Key, NONE};
use super::review::{Offer, Scene, Viewer};
use crate::Slot;
use crate::geometry::distance2;
use crate::memory::Map;
use crate::sight::Sight;

/// The offer for one entity.
struct Lot {
    keys: [Key; 2],
    /// The place in `unusual` of what the client holds once it has them, if that is an exception.
    after: u32,
}

#[derive(Default)]
pub struct Auction {
    lots: Vec<Lot>,
    /// For each lot: what the client holds if it has to wait.
    waiting: Vec<Holding>,
    unusual: Vec<Holding>,
    bids: Vec<Bid>,
    ranks: Vec<Rank>,
    /// So many ranks at the front have won.
    winners: usize,
}

impl Auction {
    pub fn is_empty(&self) -> bool {
        self.lots.is_empty()
    }

    /// Enters an offer of one message, after which the client is in step.
    #[inline(always)]
    pub fn enter_sole(&mut self, key: Key, before: Holding) {
        self.lots.push(Lot { keys: [key, NONE], after: NONE });
        self.waiting.push(before);
    }

    pub fn enter(&mut self, offer: Offer, before: Holding) {
        let mut after = NONE;
        if offer.after.is_exception() {
            after = self.unusual.len() as u32;
            self.unusual.push(offer.after);
        }
        self.lots.push(Lot { keys: offer.keys, after });
        self.waiting.push(before);
    }

    /// Chooses the offers that go in `room` bytes. All their messages must be encoded.
    pub fn decide<const D: usize>(&mut self, scene: &Scene<D>, viewer: Viewer, catalog: &Catalog, room: usize) {
        let (sight, eye) = (scene.sight, *scene.sight.position(viewer.slot));
        self.bids.clear();
        self.bids.extend(self.lots.iter().zip(&self.waiting).map(|(lot, before)| {
            let mut bytes = catalog.outbox.bytes_of(lot.keys[0]) + catalog.outbox.bytes_of(lot.keys[1]);
            if !scene.emissions.list().is_empty() && !before.is_held() {
                bytes += scene.events(viewer, before.target).map(|place| catalog.event_bytes(place)).sum::<usize>();
            }
            let (priority, distance2) =
                (sight.profile(before.target).priority, distance2(&eye, sight.position(before.target), D));
            Bid { bytes, waited: before.waited, priority, distance2 }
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
        for (rank, holding) in self.ranks.iter_mut().zip(&self.waiting).rev().filter(|(_, holding)| !holding.is_held())
        {
            rank.score = best_rider.get(&holding.target).map_or(rank.score, |rider| rank.score.max(rider + 1));
            if let Some(mount) = sight.parent(holding.target) {
                best_rider.entry(mount).and_modify(|best| *best = rank.score.max(*best)).or_insert(rank.score);
            }
        }
    }

    /// Hands each chosen offer to `accept`, with whether its entity was held, and returns the holdings that wait.
    #[inline(always)]
    pub fn settle<const D: usize>(
        &mut self,
        scene: &Scene<D>,
        mut accept: impl FnMut(Offer, bool),
    ) -> &mut Vec<Holding> {
        self.waiting.iter_mut().for_each(|holding| holding.waited = holding.waited.saturating_add(1));
        for winner in &self.ranks[..self.winners] {
            let (lot, before) = (&self.lots[winner.bid as usize], &mut self.waiting[winner.bid as usize]);
            before.waited = 0;
            let after = self.unusual.get(lot.after as usize).cloned();
            let after = after.unwrap_or_else(|| Holding::in_step(before.target, scene.clock.now));
            accept(Offer { keys: lot.keys, after }, before.is_held());
        }
        self.waiting.retain(|holding| holding.waited > 0);
        self.lots.clear();
        self.unusual.clear();
        &mut self.waiting
    }
}
