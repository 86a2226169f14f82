//! The parts of one client's list, while a budget may still cut them.

use super::selection::Standing;
use super::turn::Turn;
use crate::sync::state::{FieldSet, Lacks, NOBODY, Pair, View};
use crate::sync::wire::{Item, NONE};

/// A message that a budget may hold back, other than a plain step.
#[derive(Clone, Copy)]
pub struct Offer {
    pub item: Item,
    pub is_move: bool,
    /// The pair as it was, with this flush's news.
    pub before: Pair,
}

impl Offer {
    pub fn is_appearance(&self) -> bool {
        !self.before.is_held()
    }

    /// Has the client owed it again.
    pub fn withdraw(&self, view: &mut View, waited: u16) {
        let (mut pair, before) = (view.get(self.item.pair).late(), self.before);
        if self.is_move || self.is_appearance() {
            pair.debt.lacks = before.debt.lacks.max(Lacks::Move);
        }
        if !self.is_move {
            (pair.debt.fields, pair.is_friend) = (before.debt.fields, before.is_friend);
        }
        pair.debt.waited = pair.debt.waited.max(waited);
        view.set(self.item.pair, pair);
    }
}

/// A list has its parts in this order.
#[derive(Default)]
pub struct Parts {
    /// First the reset, last events and disappearances, which are sure to go. The other parts are then appended.
    pub list: Vec<Item>,
    pub offers: Vec<Offer>,
    /// The plain moves.
    pub steps: Vec<Item>,
    /// The places of the events of the entities that the client goes on holding.
    pub heard: Vec<u32>,
}

impl Parts {
    /// Offers the appearance or the update that a pair is due, if any, and leaves it owed only what is withheld.
    #[inline(always)]
    pub fn offer_state<const D: usize>(
        &mut self,
        turn: &mut Turn<D>,
        view: &mut View,
        at: u32,
        before: Pair,
        lagging: FieldSet,
        is_friend: bool,
    ) {
        let (Turn { context, viewer, .. }, target) = (&*turn, before.target);
        let mut after = Pair { is_friend, ..Pair::held(target) };
        after.debt.waited = if before.debt.lacks == Lacks::Step { before.debt.waited } else { 0 };
        if !before.is_held() || before.debt.fields != after.debt.fields || is_friend != before.is_friend {
            let distance2 = if context.band_edges.is_empty() { 0.0 } else { context.distance2(*viewer, target) };
            let standing = Standing {
                is_owner: target == viewer.own,
                is_friend,
                was_friend: before.is_friend,
                distance2,
                lagging,
            };
            let key;
            (key, after.debt.fields) = turn.cache.state(turn.context, turn.sets, before, standing);
            if key != NONE {
                self.offers.push(Offer { item: Item { key, pair: at }, is_move: false, before });
            }
        }
        view.set(at, after);
    }

    /// Offers the update of a pair that is not unusual.
    #[inline(always)]
    pub fn offer_update<const D: usize>(&mut self, turn: &mut Turn<D>, view: &mut View, at: u32) {
        let (context, word) = (turn.context, view.words()[at as usize]);
        // A pair that was owed nothing needs no entry in the journal: if the flush fails, it is given the news again.
        if word.is_plain() && context.band_edges.is_empty() && word.target() != turn.viewer.own {
            let before = context.news.add_fields(Pair::held(word.target()), turn.sets);
            let key = turn.cache.state(context, turn.sets, before, Standing::default()).0;
            if key != NONE {
                self.offers.push(Offer { item: Item { key, pair: at }, is_move: false, before });
            }
            return;
        }
        let pair = view.get(at);
        if !word.is_plain() {
            turn.journal.pairs.push(pair);
        }
        // A friend may have left a group without being settled yet.
        let is_friend = pair.is_friend && (!context.has_waiting || context.is_friend(turn.viewer, pair.target));
        let before = context.news.add_fields(pair, turn.sets);
        self.offer_state(turn, view, at, before, pair.debt.fields, is_friend);
    }

    #[inline]
    pub fn hear<const D: usize>(&mut self, turn: &Turn<D>, pair: &Pair) {
        turn.context.events_for(turn.viewer.id, pair).for_each(|place| self.heard.push(place));
    }

    /// Makes offers of the steps of families, which go or wait together with other messages.
    pub fn offer_family_steps<const D: usize>(&mut self, turn: &Turn<D>, view: &mut View) {
        let (context, offers) = (turn.context, &mut self.offers);
        self.steps.retain(|&item| {
            let before = view.get(item.pair);
            let is_alone = context.entities.sites[before.target as usize].root == NOBODY;
            if !is_alone {
                offers.push(Offer { item, is_move: true, before });
                view.set_wait(item.pair, 0);
            }
            is_alone
        });
    }
}
