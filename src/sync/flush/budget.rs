//! Cuts a list down to its budget.
//!
//! Messages that must go together form a lot: those of one entity, or the moves of one family. Lots are ranked, and the
//! best that fit are sent. A lot that needs a mount to have appeared ranks below the lot in which it does.

use super::builder::{Offer, Parts, Turn};
use super::families::mounts_of;
use super::priority::{self, Bid, Rank};
use crate::memory::Map;
use crate::sync::state::{Client, Handle, NOBODY};
use crate::sync::wire::Item;

/// Above the score of any bid.
const OWN_SCORE: u64 = 1 << 63;

/// A family's lots. Its first appearance goes with its moves, so that no newcomer is placed apart from the rest.
#[derive(Clone, Copy)]
struct Family {
    moves: u32,
    last_appearance: Option<u32>,
}

#[derive(Default)]
pub struct PriorityQueue {
    /// One for each lot.
    bids: Vec<Bid>,
    ranks: Vec<Rank>,
    has_won: Vec<bool>,
    /// The lot of each offer, and of each pair that has one.
    lot_of_offer: Vec<u32>,
    lot_of_pair: Vec<Option<u32>>,
    /// Lots, each with an earlier one that must go no later than it does.
    leaders: Vec<(u32, u32)>,
    own_lots: Vec<u32>,
    families: Map<Handle, Family>,
    lot_of_appearance: Map<Handle, u32>,
}

impl PriorityQueue {
    /// Withdraws the offers and steps that do not fit in `budget` bytes.
    pub fn fit<const D: usize>(&mut self, turn: &mut Turn<D>, client: &mut Client, parts: &mut Parts, budget: usize) {
        let seq = client.progress.seq.wrapping_add(1);
        let events: usize = parts.heard.iter().map(|&place| event_length(turn, place)).sum();
        let wire = &turn.cache.outbox.wire;
        let room = budget.saturating_sub(wire.frame_length(seq) + wire.length_of_all(&parts.list) + events);
        let had_only_itself = client.progress.had_only_itself;
        parts.offer_steps(turn, &client.view);
        self.form_lots(turn, &parts.offers, client.view.words().len());
        let mut winners = self.choose(room, OWN_SCORE);
        let has_only_itself =
            winners < self.ranks.len() && self.ranks[..winners].iter().all(|rank| rank.score >= OWN_SCORE);
        if has_only_itself && had_only_itself {
            winners = self.choose(room, 0);
        }
        client.progress.had_only_itself = has_only_itself && !had_only_itself;
        self.has_won.clear();
        self.has_won.resize(self.bids.len(), false);
        self.ranks[..winners].iter().for_each(|rank| self.has_won[rank.bid as usize] = true);
        let mut lots = self.lot_of_offer.iter();
        parts.offers.retain(|offer| {
            let has_won = lots.next().is_some_and(|&lot| self.has_won[lot as usize]);
            if !has_won {
                offer.withdraw(&mut client.view, offer.before.debt.waited.saturating_add(1));
            }
            has_won
        });
    }

    /// Moves the ranks of the lots that go to the front, and returns how many they are.
    fn choose(&mut self, room: usize, own_score: u64) -> usize {
        priority::rank(&self.bids, &mut self.ranks);
        self.own_lots.iter().for_each(|&lot| self.ranks[lot as usize].score = own_score);
        for &(lot, leader) in self.leaders.iter().rev() {
            self.ranks[leader as usize].score =
                self.ranks[leader as usize].score.max(self.ranks[lot as usize].score + 1);
        }
        priority::choose(&mut self.ranks, room)
    }

    fn form_lots<const D: usize>(&mut self, turn: &mut Turn<D>, offers: &[Offer], pairs: usize) {
        let (context, viewer) = (turn.context, turn.viewer);
        self.bids.clear();
        self.leaders.clear();
        self.families.clear();
        self.lot_of_appearance.clear();
        [&mut self.lot_of_offer, &mut self.own_lots].into_iter().for_each(Vec::clear);
        self.lot_of_pair.clear();
        self.lot_of_pair.resize(pairs, None);
        for offer in offers {
            let (target, next) = (offer.before.target, self.bids.len() as u32);
            let lot = match context.entities.places[target as usize].root {
                NOBODY => *self.lot_of_pair[offer.item.pair as usize].get_or_insert(next),
                root => self.lot_in_family(turn, offer, root),
            };
            let bid = Bid {
                bytes: offer_length(turn, offer),
                waited: offer.before.debt.waited,
                priority: context.sight.profile(context.entities[target].slot).priority,
                distance2: context.distance2(viewer, target),
            };
            if lot == next {
                self.bids.push(bid)
            } else {
                self.bids[lot as usize].join(bid)
            }
            self.lot_of_offer.push(lot);
            self.own_lots.extend((target == viewer.own).then_some(lot));
        }
    }

    /// A new lot is numbered as the next bid. The appearances must come first, from the head down.
    fn lot_in_family<const D: usize>(&mut self, turn: &Turn<D>, offer: &Offer, root: Handle) -> u32 {
        let (target, next) = (offer.before.target, self.bids.len() as u32);
        let mut mounts = mounts_of(turn.context.entities, target);
        let awaited = mounts.find_map(|mount| self.lot_of_appearance.get(&mount).copied());
        if offer.is_appearance() {
            let family = self.families.entry(root).or_insert(Family { moves: next, last_appearance: None });
            self.leaders.extend(family.last_appearance.replace(next).map(|leader| (next, leader)));
            self.lot_of_appearance.insert(target, next);
            next
        } else if offer.is_move {
            awaited.unwrap_or_else(|| {
                self.families.entry(root).or_insert(Family { moves: next, last_appearance: None }).moves
            })
        } else {
            self.leaders.extend(awaited.map(|leader| (next, leader)));
            next
        }
    }
}

/// The bytes of an offer, with the events that go if an appearance does.
#[inline]
fn offer_length<const D: usize>(turn: &mut Turn<D>, offer: &Offer) -> usize {
    let context = turn.context;
    let mut length = turn.cache.outbox.wire.length_of(offer.item);
    if offer.is_appearance() {
        length +=
            context.events_for(turn.viewer.id, &offer.before).map(|place| event_length(turn, place)).sum::<usize>();
    }
    length
}

fn event_length<const D: usize>(turn: &mut Turn<D>, place: u32) -> usize {
    let key = turn.cache.event(turn.context, place);
    turn.cache.outbox.wire.length_of(Item::general(key))
}
