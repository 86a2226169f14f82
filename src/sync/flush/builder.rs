//! Makes one client's list.
//!
//! Each pair is updated as if its messages were sure to go, and whatever is then withdrawn is owed again.

use std::cmp::Reverse;

use super::budget::PriorityQueue;
use super::parts::{Offer, Parts};
use super::pass::Due;
use super::turn::Turn;
use super::view_diff::ViewDiff;
use super::{dirty, families, lod};
use crate::sync::settings::Budget;
use crate::sync::state::{Client, FieldSet, Handle, Lacks, NOBODY, Pair, Progress, View, ViewChange};
use crate::sync::wire::{Item, NONE};

/// Its scratch space serves each client in turn.
#[derive(Default)]
pub struct PacketBuilder {
    pub diff: ViewDiff,
    parts: Parts,
    /// How many messages at the front of the list no budget can hold back.
    sure_count: usize,
    due: Due,
    leaving: Vec<Pair>,
    events: Vec<u32>,
    reseating: families::Reseating,
    /// The heads of the families of which some member is sent its place, whatever `lod` says.
    placed_families: Vec<Handle>,
    queue: PriorityQueue,
}

impl PacketBuilder {
    /// Makes every message that the list may need. A client whose pairs have this flush's news already `is_caught_up`.
    pub fn open<const D: usize>(&mut self, turn: &mut Turn<D>, client: &mut Client, is_caught_up: bool) {
        self.diff.find(turn.context, client);
        let (context, progress, view) = (turn.context, client.progress, &mut client.view);
        if progress.starts_over {
            self.parts.list.push(Item::general(turn.cache.reset()));
        }
        self.diff.entered.iter().for_each(|&target| turn.cache.prefetch(context, target));
        self.drop_pairs(turn, view);
        if context.sight.has_families() && view.stream().is_some() {
            self.reseat_riders(turn, view, progress);
        }
        self.sort_pairs(turn, view, progress);
        self.list_disappearances(turn);
        self.sure_count = self.parts.list.len();

        for &at in &self.due.updates {
            self.parts.offer_update(turn, view, at);
        }
        for &at in &self.due.events {
            self.parts.hear(turn, &Pair::held(view.words()[at as usize].target()));
        }
        self.review_unusual(turn, view, progress, is_caught_up);
        turn.journal.note_entered(self.diff.entered.len());
        for at in view.extend(&self.diff.entered) {
            self.review(turn, view, at, Pair::absent(view.words()[at as usize].target()), FieldSet::EMPTY);
        }
        self.parts.heard.extend(context.addressed.to(turn.viewer.slot));
        self.choose_steps(turn, view);
        if context.sight.has_families() {
            families::put_mounts_first(context.entities, &mut self.parts.offers);
        }
        self.join_parts(turn);
    }

    /// Completes the list. Under a budget, all messages must have been encoded since [`PacketBuilder::open`].
    pub fn close<const D: usize>(&mut self, turn: &mut Turn<D>, client: &mut Client, budget: Budget) {
        let context = turn.context;
        let is_due = client.progress.sent_at <= context.too_old || client.view.is_promised();
        let had_waits = std::mem::take(&mut client.progress.has_waits);
        let mut fits =
            |bytes| turn.with_outbox(client, budget, is_due, |out, to| out.wire.fits(&self.parts.list, to, bytes));
        match budget {
            Budget::Bytes(budget) if !fits(budget) => {
                self.parts.list.truncate(self.sure_count);
                self.queue.fit(turn, client, &mut self.parts, budget);
                self.join_parts(turn);
            }
            _ => {
                client.progress.own_went_first = false;
                self.parts.steps.iter().filter(|_| had_waits).for_each(|step| client.view.set_wait(step.pair, 0));
            }
        }
        let Parts { list, offers, steps, heard } = &mut self.parts;
        let is_sent = turn.with_outbox(client, budget, is_due, |outbox, to| outbox.add_list(list, to));
        let progress = &mut client.progress;
        if is_sent {
            (progress.seq, progress.sent_at) = (progress.seq.wrapping_add(1), context.flush);
        }
        (progress.starts_over, progress.is_in_step, progress.is_regrouped) = (false, true, false);
        // A move of the watcher that waits may be undone before it is settled, and then the space reports nothing.
        let may_move = context.has_waiting && context.sight.is_waiting(turn.viewer.slot);
        progress.is_owed = client.view.tidy(progress.has_waits) || may_move;
        client.view_change = ViewChange::None;
        list.clear();
        offers.clear();
        steps.clear();
        heard.clear();
    }

    /// Appends the other parts to the list.
    fn join_parts<const D: usize>(&mut self, turn: &mut Turn<D>) {
        let (context, Parts { list, offers, steps, heard }) = (turn.context, &mut self.parts);
        list.extend(offers.iter().map(|offer| offer.item));
        list.extend_from_slice(steps);
        if !context.emissions.list().is_empty() {
            self.events.extend_from_slice(heard);
            let appearing = offers.iter().filter(|offer| offer.is_appearance());
            appearing.for_each(|offer| self.events.extend(context.events_for(turn.viewer.id, &offer.before)));
            list_events(turn, &mut self.events, list);
        }
    }

    /// Drops the pairs that are out of view.
    fn drop_pairs<const D: usize>(&mut self, turn: &mut Turn<D>, view: &mut View) {
        for pair in self.diff.left.iter().map(|&at| view.get(at)).filter(Pair::is_held) {
            turn.cache.prefetch(turn.context, pair.target);
            turn.journal.pairs.push(pair);
            self.leaving.push(pair);
        }
        for &at in self.diff.left.iter().rev() {
            let target = view.words()[at as usize].target();
            if let Some(baseline) = view.remove(at).filter(|baseline| baseline.alias().is_some()) {
                turn.journal.dropped.push((target, baseline));
            }
        }
    }

    /// Has a stream's client owed a move for each rider whose mount comes or goes.
    fn reseat_riders<const D: usize>(&mut self, turn: &Turn<D>, view: &mut View, progress: Progress) {
        self.reseating.note(turn.context, self.leaving.iter().map(|pair| pair.target));
        self.reseating.note(turn.context, self.diff.entered.iter().copied());
        if progress.is_owed || !progress.is_in_step {
            let waiting = view.debts().iter().zip(view.words()).filter(|(debt, _)| debt.lacks == Lacks::Entity);
            self.reseating.note(turn.context, waiting.map(|(_, word)| word.target()));
        }
        self.reseating.owe_moves(turn.context, view);
    }

    /// Sorts the pairs by what they are due, and starts what their states are made of on its way into the cache.
    fn sort_pairs<const D: usize>(&mut self, turn: &Turn<D>, view: &mut View, progress: Progress) {
        let context = turn.context;
        if context.has_exact_self {
            // Its moves are messages of their own, which only a review makes.
            let own = view.words().iter().position(|word| word.target() == turn.viewer.own);
            own.inspect(|&at| view.flag_late(at as u32));
        }
        self.due.clear();
        if !progress.is_in_step || progress.is_regrouped {
            self.due.unusual.extend(0..view.len());
        } else {
            self.due.sort(context, &turn.viewer.eye, view.words(), turn.cache.moves());
        }
        self.diff.entered.iter().for_each(|&target| turn.cache.prefetch_state(context, target, false));
        for &at in &self.due.updates {
            turn.cache.prefetch_state(context, view.words()[at as usize].target(), true);
        }
    }

    /// Adds the news to each unusual pair, and reviews it.
    fn review_unusual<const D: usize>(
        &mut self,
        turn: &mut Turn<D>,
        view: &mut View,
        progress: Progress,
        is_caught_up: bool,
    ) {
        let (context, changes) = (turn.context, turn.context.changes_for(turn.viewer));
        for index in 0..self.due.unusual.len() {
            let (at, pair) = (self.due.unusual[index], view.get(self.due.unusual[index]));
            turn.journal.pairs.push(pair);
            let lagging = pair.debt.fields;
            let mut pair = if is_caught_up { pair } else { context.news.add_to(pair, turn.sets) };
            // Nobody knows how often a client that was not served has advanced an entity meanwhile.
            if !progress.is_in_step && (pair.debt.lacks == Lacks::Step || context.entities[pair.target].glides()) {
                pair.debt.lacks = pair.debt.lacks.max(Lacks::Move);
            }
            let has_own_news =
                || !progress.is_in_step || changes.of(pair.target).has_moved || pair.debt.lacks == Lacks::Step;
            if pair.target == changes.exact && has_own_news() {
                pair.debt.lacks = pair.debt.lacks.max(Lacks::Move);
            }
            self.review(turn, view, at, pair, lagging);
        }
    }

    /// Takes the steps that `lod` does not put off.
    fn choose_steps<const D: usize>(&mut self, turn: &mut Turn<D>, view: &mut View) {
        let context = turn.context;
        if !context.lod.is_empty() {
            lod::thin(context, turn.viewer, view, &mut self.due.steps, &mut self.placed_families);
        }
        if !context.lod.is_empty() || turn.viewer.has_waits {
            turn.journal.steps.extend(self.due.steps.iter().map(|step| view.words()[step.pair as usize].target()));
        }
        turn.cache.complete_steps(context, view.words(), &mut self.due.steps);
        std::mem::swap(&mut self.parts.steps, &mut self.due.steps);
    }

    fn list_disappearances<const D: usize>(&mut self, turn: &mut Turn<D>) {
        let (context, Parts { list, heard, .. }) = (turn.context, &mut self.parts);
        if !context.emissions.list().is_empty() {
            self.leaving.iter().for_each(|pair| heard.extend(context.events_for(turn.viewer.id, pair)));
            list_events(turn, heard, list);
        }
        if context.sight.has_families() {
            self.leaving.sort_by_key(|pair| Reverse(families::leaving_order(context.entities, pair.target)));
        }
        list.extend(self.leaving.drain(..).map(|pair| Item::general(turn.cache.disappearance(context, pair.target))));
    }

    /// Offers all that a pair is owed and may be sent.
    #[inline]
    fn review<const D: usize>(
        &mut self,
        turn: &mut Turn<D>,
        view: &mut View,
        at: u32,
        mut before: Pair,
        lagging: FieldSet,
    ) {
        let (context, target, bits) = (turn.context, before.target, turn.context.news.of(before.target));
        let is_hidden = context.is_hidden(turn.viewer.slot, target);
        before.debt.lost_for *= u8::from(is_hidden);
        // The last events of one that was removed are its death.
        if before.is_held() && (!is_hidden || context.sight.is_removed(context.entities[target].slot)) {
            self.parts.hear(turn, &before);
        }
        if is_hidden || bits & dirty::LEFT_OVER != 0 {
            before.debt.lost_for = before.debt.lost_for.saturating_add(is_hidden.into());
            return view.set(at, before.late());
        }
        let root = if context.sight.has_families() { context.entities.sites[target as usize].root } else { NOBODY };
        let is_friend = context.has_friends_fields && context.is_friend(turn.viewer, target);
        self.parts.offer_state(turn, view, at, before, lagging, is_friend);
        let mut offer = |key| self.parts.offers.push(Offer { item: Item { key, pair: at }, is_move: true, before });
        match before.debt.lacks {
            Lacks::Nothing | Lacks::Entity => {}
            Lacks::Step => self.due.steps.push(Item { key: NONE, pair: at }),
            lacks if context.has_exact_self && target == turn.viewer.own => {
                offer(turn.cache.exact_move(context, target, lacks == Lacks::Teleport));
            }
            Lacks::Move => offer(turn.cache.movement(context, target)),
            Lacks::Teleport => offer(turn.cache.teleport(context, target)),
        }
        if root != NOBODY
            && !context.lod.is_empty()
            && (before.debt.lacks > Lacks::Step || bits & dirty::REGROUPED != 0)
        {
            self.placed_families.push(root);
        }
    }
}

fn list_events<const D: usize>(turn: &mut Turn<D>, heard: &mut Vec<u32>, list: &mut Vec<Item>) {
    heard.sort_unstable();
    list.extend(heard.drain(..).map(|place| Item::general(turn.cache.event(turn.context, place))));
}
