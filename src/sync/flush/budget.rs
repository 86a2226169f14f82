//! Cuts a list down to its budget.
//!
//! Messages that must go together form a lot: those of one entity, or the moves of one family. Lots are ranked, and the
//! best that fit are sent. A lot that needs a mount to have appeared ranks below the lot in which it does.

use super::families::mounts_of;
use super::parts::{Offer, Parts};
use super::priority::{self, Bid, Rank};
use super::turn::Turn;
use crate::geometry::distance2;
use crate::memory::Map;
use crate::sync::state::{Client, Handle, NOBODY, View};
use crate::sync::wire::Item;

/// Above the score of any bid.
const OWN_SCORE: u64 = 1 << 63;

/// In rounds, where a round is the ticks that it takes to send all that is due. The manual promises 10.
const LONG_WAIT: usize = 5;

const NO_LOT: u32 = u32::MAX;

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
    lot_of_pair: Vec<u32>,
    /// Lots, each with an earlier one that must go no later than it does.
    leaders: Vec<(u32, u32)>,
    own_lots: Vec<u32>,
    families: Map<Handle, Family>,
    lot_of_appearance: Map<Handle, u32>,
}

impl PriorityQueue {
    /// Withdraws the offers and steps that do not fit in `budget` bytes.
    pub fn fit<const D: usize>(&mut self, turn: &mut Turn<D>, client: &mut Client, parts: &mut Parts, budget: usize) {
        let header = turn.header(client);
        let events: usize = parts.heard.iter().map(|&place| event_length(turn, place)).sum();
        let wire = &turn.cache.outbox.wire;
        let room = budget.saturating_sub(wire.frame_length(header) + wire.length_of_all(&parts.list) + events);
        if turn.context.sight.has_families() {
            parts.offer_family_steps(turn, &mut client.view);
        }
        self.form_lots(turn, parts, &client.view);
        let mut winners = self.choose(room, OWN_SCORE);
        let own_went_first = &mut client.progress.own_went_first;
        *own_went_first = !(*own_went_first && !self.own_lots.is_empty() && self.is_own_in_the_way(winners, budget));
        if !*own_went_first {
            winners = self.choose(room, 0);
        }
        self.has_won.clear();
        self.has_won.resize(self.bids.len(), false);
        self.ranks[..winners].iter().for_each(|rank| self.has_won[rank.bid as usize] = true);
        let (has_won, view, mut kept) = (|lot: u32| self.has_won[lot as usize], &mut client.view, 0);
        for index in 0..parts.steps.len() {
            let step @ Item { pair: at, .. } = parts.steps[index];
            let goes = has_won(self.lot_of_pair[at as usize]);
            view.set_wait(at, u16::from(!goes) * view.waited(at).saturating_add(1));
            parts.steps[kept] = step;
            kept += usize::from(goes);
        }
        parts.steps.truncate(kept);
        let mut lots = self.lot_of_offer.iter();
        for offer in parts.offers.extract_if(.., |_| lots.next().is_some_and(|&lot| !has_won(lot))) {
            offer.withdraw(view, offer.before.debt.waited.saturating_add(1));
        }
        client.progress.has_waits = true;
    }

    /// Whether the client's own entity leaves no room for the next lot, or so little that some lot has waited too long.
    fn is_own_in_the_way(&self, winners: usize, budget: usize) -> bool {
        let (bytes, waited) = self.bids.iter().fold((0, 0), |(sum, most), bid| (sum + bid.bytes, bid.waited.max(most)));
        let is_alone = self.ranks[..winners].iter().all(|rank| rank.score >= OWN_SCORE);
        winners < self.ranks.len() && (is_alone || usize::from(waited).saturating_mul(budget) > LONG_WAIT * bytes)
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

    fn form_lots<const D: usize>(&mut self, turn: &mut Turn<D>, parts: &Parts, view: &View) {
        self.bids.clear();
        self.leaders.clear();
        self.families.clear();
        self.lot_of_appearance.clear();
        [&mut self.lot_of_offer, &mut self.lot_of_pair, &mut self.own_lots].into_iter().for_each(Vec::clear);
        self.lot_of_pair.resize(view.words().len(), NO_LOT);
        for offer in &parts.offers {
            let lot = match turn.context.entities.sites[offer.before.target as usize].root {
                NOBODY => self.lot_of(offer.item.pair),
                root => self.lot_in_family(turn, offer, root),
            };
            let bytes = offer_length(turn, offer);
            self.bid(turn, lot, offer.before.target, bytes, offer.before.debt.waited);
            self.lot_of_offer.push(lot);
        }
        for &step @ Item { pair: at, .. } in &parts.steps {
            let (target, lot) = (view.words()[at as usize].target(), self.lot_of(at));
            self.bid(turn, lot, target, turn.cache.outbox.wire.length_of(step), view.waited(at));
        }
    }

    /// The lot of a pair whose target has no family.
    #[inline]
    fn lot_of(&mut self, at: u32) -> u32 {
        let lot = &mut self.lot_of_pair[at as usize];
        *lot = (*lot).min(self.bids.len() as u32);
        *lot
    }

    /// Adds a message to a lot.
    #[inline(always)]
    fn bid<const D: usize>(&mut self, turn: &Turn<D>, lot: u32, target: Handle, bytes: usize, waited: u16) {
        let site = &turn.context.entities.sites[target as usize];
        let bid =
            Bid { bytes, waited, priority: site.priority, distance2: distance2(&turn.viewer.eye, &site.position, D) };
        match self.bids.get_mut(lot as usize) {
            Some(earlier) => earlier.join(bid),
            None => self.bids.push(bid),
        }
        if target == turn.viewer.own {
            self.own_lots.push(lot);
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
        } else if offer.is_move || target == turn.viewer.own {
            // A client reconciles its input by its own fields and position, so those must be of one tick.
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
