//! Makes one client's list.
//!
//! Each pair is updated as if its messages were sure to go, and whatever is then withdrawn is owed again.

use std::cmp::Reverse;

use super::budget::PriorityQueue;
use super::cache::MessageCache;
use super::journal::Journal;
use super::pass::Due;
use super::selection::Standing;
use super::view_diff::ViewDiff;
use super::{FlushContext, dirty, families, lod};
use crate::geometry::Point;
use crate::sync::message::widen;
use crate::sync::settings::Budget;
use crate::sync::state::{Client, Debt, FieldSet, FieldSets, Handle, Lacks, NOBODY, Pair, View, ViewChange};
use crate::sync::wire::{Header, Item, NONE, Outbox, Recipient};
use crate::{Id, Slot};

/// The client whose list is being made.
#[derive(Clone, Copy)]
pub struct Viewer<const D: usize> {
    pub id: Id,
    pub slot: Slot,
    pub eye: Point<D>,
    /// Its own entity, if clients hold theirs, or else [`NOBODY`].
    pub own: Handle,
    /// Its budget has held steps back, perhaps.
    pub has_waits: bool,
}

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
    /// The places of the pairs that are sent a plain move.
    pub steps: Vec<u32>,
    /// The places of the events of the entities that the client goes on holding.
    pub heard: Vec<u32>,
}

impl Parts {
    /// Offers the appearance or the update that a pair is due, if any, and leaves it owed only what is withheld.
    #[inline(always)]
    fn offer_state<const D: usize>(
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
            (key, after.debt.fields) = turn.cache.state(turn.context, turn.sets, &before, standing);
            if key != NONE {
                self.offers.push(Offer { item: Item { key, pair: at }, is_move: false, before });
            }
        }
        view.set(at, after);
    }

    #[inline]
    fn hear<const D: usize>(&mut self, turn: &Turn<D>, pair: &Pair) {
        turn.context.events_for(turn.viewer.id, pair).for_each(|place| self.heard.push(place));
    }

    /// Makes offers of the steps of families, which go or wait together with other messages.
    pub fn offer_family_steps<const D: usize>(&mut self, turn: &mut Turn<D>, view: &mut View) {
        let (context, offers) = (turn.context, &mut self.offers);
        self.steps.retain(|&at| {
            let before = view.get(at);
            let is_alone = context.entities.sites[before.target as usize].root == NOBODY;
            if !is_alone {
                let item = Item { key: turn.cache.movement(context, before.target), pair: at };
                offers.push(Offer { item, is_move: true, before });
                view.set_wait(at, 0);
            }
            is_alone
        });
    }
}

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

/// All that one client's turn reads and writes, but the client.
pub struct Turn<'a, const D: usize> {
    pub context: &'a FlushContext<'a, D>,
    pub viewer: Viewer<D>,
    pub cache: &'a mut MessageCache,
    pub sets: &'a mut FieldSets,
    pub journal: &'a mut Journal,
}

impl<const D: usize> Turn<'_, D> {
    /// That of the client's next list.
    #[inline]
    pub fn header(&self, client: &Client) -> Header {
        let tick = self.context.settings.interval.map(|_| self.context.flush + client.tick_offset);
        Header { seq: client.progress.seq.wrapping_add(1), tick }
    }

    /// Gives the outbox what it needs to know of the client.
    #[inline(always)]
    fn with_outbox<T>(
        &mut self,
        client: &mut Client,
        budget: Budget,
        is_due: bool,
        run: impl FnOnce(&mut Outbox, &mut Recipient) -> T,
    ) -> T {
        let (context, viewer) = (self.context, self.viewer);
        let mut recipient = Recipient {
            id: viewer.id,
            header: self.header(client),
            is_due,
            budget,
            quiet_ticks: (context.flush - client.progress.sent_at - 1) as u64,
            eye: widen(viewer.eye),
            own: viewer.own,
            view: &mut client.view,
            left: self.journal.dropped_now(),
            changes: context.changes_for(viewer),
        };
        run(&mut self.cache.outbox, &mut recipient)
    }
}

impl PacketBuilder {
    /// Makes every message that the list may need. A client whose pairs have this flush's news already `is_caught_up`.
    pub fn open<const D: usize>(&mut self, turn: &mut Turn<D>, client: &mut Client, is_caught_up: bool) {
        let (context, progress, view) = (turn.context, client.progress, &mut client.view);
        if progress.starts_over {
            self.parts.list.push(Item::general(turn.cache.reset()));
        }
        self.diff.clear();
        if client.view_change >= ViewChange::EntersOrLeaves || !progress.is_in_step {
            self.diff.compare(context, turn.viewer.slot, view);
            self.diff.entered.iter().for_each(|&target| turn.cache.prefetch(context, target));
            self.diff.left.iter().for_each(|&at| turn.cache.prefetch(context, view.words()[at as usize].target()));
            self.drop_pairs(turn, view);
        }
        if context.sight.has_families() && view.stream().is_some() {
            self.reseating.note(context, self.leaving.iter().map(|pair| pair.target));
            self.reseating.note(context, self.diff.entered.iter().copied());
            if progress.is_owed || !progress.is_in_step {
                let waiting = view.debts().iter().zip(view.words()).filter(|(debt, _)| debt.lacks == Lacks::Entity);
                self.reseating.note(context, waiting.map(|(_, word)| word.target()));
            }
            self.reseating.owe_moves(context, view);
        }
        let changes = context.changes_for(turn.viewer);
        if context.has_exact_self {
            // Its moves are messages of their own, which only a review makes.
            let own = view.words().iter().position(|word| word.target() == changes.exact);
            own.inspect(|&at| view.flag_late(at as u32));
        }
        self.due.clear();
        let reviews_all = !progress.is_in_step || progress.is_regrouped;
        if reviews_all {
            self.due.unusual.extend(0..view.len());
        } else {
            self.due.sort(context, &turn.viewer.eye, view.words());
        }
        self.diff.entered.iter().for_each(|&target| turn.cache.prefetch_state(context, target, false));
        for &at in &self.due.updates {
            turn.cache.prefetch_state(context, view.words()[at as usize].target(), true);
        }
        self.list_disappearances(turn);
        for &at in &self.due.updates {
            let pair = view.get(at);
            // One that was owed nothing needs no entry: if the flush fails, it is given the news again.
            if pair.is_friend || pair.debt != Debt::default() {
                turn.journal.pairs.push(pair);
            }
            let (lagging, pair) = (pair.debt.fields, context.news.add_fields(pair, turn.sets));
            // A friend may have left a group without being settled yet.
            let is_friend = pair.is_friend && (!context.has_waiting || context.is_friend(turn.viewer, pair.target));
            self.parts.offer_state(turn, view, at, pair, lagging, is_friend);
        }
        for &at in &self.due.events {
            self.parts.hear(turn, &Pair::held(view.words()[at as usize].target()));
        }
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
        turn.journal.note_entered(self.diff.entered.len());
        for at in view.extend(&self.diff.entered) {
            self.review(turn, view, at, Pair::absent(view.words()[at as usize].target()), FieldSet::EMPTY);
        }
        context.addressed.to(turn.viewer.slot).for_each(|place| self.parts.heard.push(place));
        if !context.lod.is_empty() {
            lod::thin(context, turn.viewer, view, &mut self.due.steps, &mut self.placed_families);
        }
        if !context.lod.is_empty() || progress.has_waits {
            turn.journal.steps.extend(self.due.steps.iter().map(|&at| view.words()[at as usize].target()));
        }
        std::mem::swap(&mut self.parts.steps, &mut self.due.steps);
        if context.sight.has_families() {
            families::put_mounts_first(context.entities, &mut self.parts.offers);
        }
        self.sure_count = self.parts.list.len();
        self.join_parts(turn, &client.view);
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
                self.join_parts(turn, &client.view);
            }
            _ => {
                client.progress.own_went_first = false;
                self.parts.steps.iter().filter(|_| had_waits).for_each(|&at| client.view.set_wait(at, 0));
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
    fn join_parts<const D: usize>(&mut self, turn: &mut Turn<D>, view: &View) {
        let (context, Parts { list, offers, steps, heard }) = (turn.context, &mut self.parts);
        list.extend(offers.iter().map(|offer| offer.item));
        turn.cache.list_steps(context, view.words(), steps, list);
        if !context.emissions.list().is_empty() {
            self.events.extend_from_slice(heard);
            let appearing = offers.iter().filter(|offer| offer.is_appearance());
            appearing.for_each(|offer| self.events.extend(context.events_for(turn.viewer.id, &offer.before)));
            list_events(turn, &mut self.events, list);
        }
    }

    /// Drops the pairs that are out of view.
    fn drop_pairs<const D: usize>(&mut self, turn: &mut Turn<D>, view: &mut View) {
        self.leaving.extend(self.diff.left.iter().map(|&at| view.get(at)).filter(Pair::is_held));
        turn.journal.pairs.extend_from_slice(&self.leaving);
        for &at in self.diff.left.iter().rev() {
            let target = view.words()[at as usize].target();
            if let Some(baseline) = view.remove(at).filter(|baseline| baseline.alias().is_some()) {
                turn.journal.dropped.push((target, baseline));
            }
        }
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
            Lacks::Step => self.due.steps.push(at),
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
