//! Finds the message that says something, and makes it only if no other client has needed it in this flush.

use std::ops::Range;

use super::FlushContext;
use super::selection::{Selection, Standing};
use crate::kernel;
use crate::memory::{clear, refill};
use crate::sync::message::Message;
use crate::sync::names::Name;
use crate::sync::state::{Entity, FieldSet, FieldSets, Handle, NOBODY, Pair, Scope, Word};
use crate::sync::wire::{Chosen, Form, Item, Key, NONE, Outbox, StateMessage, Wire};

/// Only so many of a chain's newest answers are searched. Clients that lag in more ways may have a message made twice.
const SEARCHED: usize = 16;

/// Clients that ask the same of an entity get the same answer.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Question {
    owed: FieldSet,
    /// [`Standing::lagging`], in a flush in which that matters.
    lagging: FieldSet,
    /// The client's band and audience.
    kind: u32,
}

/// What has been made of one entity, beside its plain move. Each array has the appearance, and then the update.
#[derive(Clone, Copy)]
struct Card {
    teleport: Key,
    disappearance: Key,
    /// For a stranger that is owed just the news, in a sync without bands.
    plain_states: [Key; 2],
    /// For all others there are chains of answers. This is one more than the place of the newest, or 0.
    newest: [u32; 2],
}

const BLANK: Card = Card { teleport: NONE, disappearance: NONE, plain_states: [NONE; 2], newest: [0; 2] };

struct Answer {
    question: Question,
    key: Key,
    withheld: FieldSet,
    /// Its form and its part of `chosen`, by which another question may find the same message.
    content: Option<(Form, Range<u32>)>,
    /// One more than the place of the answer before it in its chain, or 0.
    previous: u32,
}

#[derive(Default)]
pub struct MessageCache {
    pub outbox: Outbox,
    /// By handle: the plain move.
    moves: Vec<Key>,
    /// By handle: the place of its card. Those without one share the first, which stays blank.
    card_places: Vec<u32>,
    cards: Vec<Card>,
    answers: Vec<Answer>,
    chosen: Vec<Chosen>,
    withheld: Vec<Name>,
    events: Vec<Key>,
    reset: Key,
}

impl MessageCache {
    /// Begins a flush of so many entities and events, which expects to reach a [`MessageCache::size`].
    pub fn open(&mut self, handles: usize, events: usize, [cards, answers, chosen]: [usize; 3]) {
        self.cards.reserve_exact(cards);
        self.answers.reserve_exact(answers);
        self.chosen.reserve_exact(chosen);
        refill(&mut self.moves, handles, NONE);
        refill(&mut self.card_places, handles, 0);
        self.cards.push(BLANK);
        refill(&mut self.events, events, NONE);
        self.reset = NONE;
    }

    pub fn size(&self) -> [usize; 3] {
        [self.cards.len(), self.answers.len(), self.chosen.len()]
    }

    /// Ends a flush, and returns the bytes that it keeps for the next.
    pub fn clear(&mut self) -> usize {
        let tables =
            clear(&mut self.moves) + clear(&mut self.card_places) + clear(&mut self.cards) + clear(&mut self.events);
        self.outbox.clear() + tables + clear(&mut self.answers) + clear(&mut self.chosen) + clear(&mut self.withheld)
    }

    /// Starts what an entity's appearance or disappearance will read on its way into the cache.
    #[inline]
    pub fn prefetch<const D: usize>(&self, context: &FlushContext<D>, target: Handle) {
        context.entities.prefetch(target);
        kernel::prefetch(self.card(target));
    }

    /// The same, one pointer further, for an update or an appearance: the likely answer, or the fields to make it of.
    #[inline]
    pub fn prefetch_state<const D: usize>(&self, context: &FlushContext<D>, target: Handle, is_update: bool) {
        if self.card(target).plain_states[usize::from(is_update)] != NONE {
            return;
        }
        match self.answers_of(target, is_update).next() {
            Some(answer) => kernel::prefetch_ends(answer),
            None => kernel::prefetch_all(context.entities[target].fields.all()),
        }
    }

    pub fn reset(&mut self) -> Key {
        get_or_add(&mut self.reset, &mut self.outbox, |wire| wire.add(Message::Reset, NOBODY))
    }

    #[inline]
    pub fn event<const D: usize>(&mut self, context: &FlushContext<D>, place: u32) -> Key {
        get_or_add(&mut self.events[place as usize], &mut self.outbox, |wire| {
            let emission = &context.emissions.list()[place as usize];
            let event = emission.event.clone();
            let message = match &emission.scope {
                Scope::Holders | Scope::Holder(_) => Message::Event { id: context.entities[emission.source].id, event },
                &Scope::Client { id, .. } => Message::Event { id, event },
                Scope::Witnesses(spot) => {
                    let [x, y, z] = spot.position;
                    Message::Effect { x, y, z: (D == 3).then_some(z), event }
                }
            };
            wire.add(message, emission.source)
        })
    }

    #[inline]
    pub fn movement<const D: usize>(&mut self, context: &FlushContext<D>, target: Handle) -> Key {
        get_or_add(&mut self.moves[target as usize], &mut self.outbox, |wire| {
            wire.add_move(&context.subject(target), false)
        })
    }

    /// The move of a client's own entity to its true position.
    pub fn exact_move<const D: usize>(&mut self, context: &FlushContext<D>, target: Handle, is_teleport: bool) -> Key {
        self.outbox.wire.add_move(&context.exact_subject(target), is_teleport)
    }

    /// By handle: the plain moves that have been made, or else [`NONE`].
    pub fn moves(&self) -> &[Key] {
        &self.moves
    }

    /// Makes the moves of those steps that have none.
    #[inline]
    pub fn complete_steps<const D: usize>(&mut self, context: &FlushContext<D>, words: &[Word], steps: &mut [Item]) {
        // Mostly all have been made, and this test compiles to vector code.
        if steps.iter().fold(false, |lacks, step| lacks | (step.key == NONE)) {
            let target = |step: &Item| words[step.pair as usize].target();
            steps.iter().filter(|step| step.key == NONE).for_each(|step| context.entities.prefetch(target(step)));
            for step in steps.iter_mut().filter(|step| step.key == NONE) {
                step.key = self.movement(context, target(step));
            }
        }
    }

    pub fn teleport<const D: usize>(&mut self, context: &FlushContext<D>, target: Handle) -> Key {
        let card = self.card_place(target);
        get_or_add(&mut self.cards[card].teleport, &mut self.outbox, |wire| {
            wire.add_move(&context.subject(target), true)
        })
    }

    #[inline]
    pub fn disappearance<const D: usize>(&mut self, context: &FlushContext<D>, target: Handle) -> Key {
        let card = self.card_place(target);
        get_or_add(&mut self.cards[card].disappearance, &mut self.outbox, |wire| {
            wire.add(Message::Disappear { id: context.entities[target].id }, target)
        })
    }

    /// The appearance or update that a pair is due, or [`NONE`], and the fields that it is still owed afterwards.
    ///
    /// A held pair that is not lagging must be owed just the news, since all such share one update.
    #[inline(always)]
    pub fn state<const D: usize>(
        &mut self,
        context: &FlushContext<D>,
        sets: &mut FieldSets,
        pair: Pair,
        standing: Standing,
    ) -> (Key, FieldSet) {
        let is_stranger = !(standing.is_owner | standing.is_friend | standing.was_friend);
        if !(is_stranger && standing.lagging == FieldSet::EMPTY && context.band_edges.is_empty()) {
            return self.look_up(context, sets, pair, standing);
        }
        let mut key = self.card(pair.target).plain_states[usize::from(pair.is_held())];
        if key == NONE {
            key = self.look_up(context, sets, pair, standing).0;
            self.card_mut(pair.target).plain_states[usize::from(pair.is_held())] = key;
        }
        (key, FieldSet::EMPTY)
    }

    pub fn bytes(&self) -> usize {
        let own = size_of_val(&self.cards[..]) + size_of_val(&self.answers[..]) + size_of_val(&self.chosen[..]);
        self.outbox.bytes().saturating_add(own)
    }

    fn look_up<const D: usize>(
        &mut self,
        context: &FlushContext<D>,
        sets: &mut FieldSets,
        pair: Pair,
        standing: Standing,
    ) -> (Key, FieldSet) {
        let band = context.band_edges.iter().filter(|&&edge| standing.distance2 > edge).count() as u32;
        let facts = [pair.is_held(), standing.is_owner, standing.is_friend, standing.was_friend];
        let kind = facts.into_iter().fold(band, |kind, fact| kind << 1 | u32::from(fact));
        let lagging = if context.news.replaced.is_empty() { FieldSet::EMPTY } else { standing.lagging };
        let question = Question { owed: pair.debt.fields, lagging, kind };
        let known = self.answers_of(pair.target, pair.is_held()).find(|answer| answer.question == question);
        known
            .map(|answer| (answer.key, answer.withheld))
            .unwrap_or_else(|| self.answer(context, sets, &pair, standing, question))
    }

    #[inline(never)]
    fn answer<const D: usize>(
        &mut self,
        context: &FlushContext<D>,
        sets: &mut FieldSets,
        pair: &Pair,
        standing: Standing,
        question: Question,
    ) -> (Key, FieldSet) {
        let entity @ Entity { fields, .. } = &context.entities[pair.target];
        let start = self.chosen.len();
        let mut selection = Selection { standing, sent: &mut self.chosen, withheld: &mut self.withheld };
        let form = match pair.debt.fields {
            _ if !pair.is_held() => Form::Appearance,
            FieldSet::ALL => Form::FullUpdate,
            _ => Form::Update,
        };
        match form {
            Form::Update => selection.delta(fields, sets.names(pair.debt.fields)),
            _ => selection.whole(fields),
        }
        if form == Form::Update && !context.news.replaced.is_empty() {
            selection.make_patches(start, entity, &context.news.replaced, sets);
        }
        let withheld = sets.of(&self.withheld, 0);
        self.withheld.clear();

        let chosen = &self.chosen[start..];
        let has_same = |answer: &&Answer| {
            let content = answer.content.as_ref().filter(|content| content.0 == form);
            content.is_some_and(|(_, part)| self.chosen[part.start as usize..part.end as usize] == *chosen)
        };
        // Nobody else may have the true position.
        let is_exact = form == Form::Appearance && standing.is_owner && context.has_exact_self;
        let same =
            self.answers_of(pair.target, pair.is_held()).find(has_same).map(|answer| answer.key).filter(|_| !is_exact);
        let (key, content) = match same.or((form == Form::Update && chosen.is_empty()).then_some(NONE)) {
            Some(key) => {
                self.chosen.truncate(start);
                (key, None)
            }
            None => {
                let subject = if is_exact { context.exact_subject(pair.target) } else { context.subject(pair.target) };
                let key = self.outbox.wire.add_state(&StateMessage { subject, form, fields, chosen });
                (key, (!is_exact).then_some((form, start as u32..self.chosen.len() as u32)))
            }
        };
        let link = self.answers.len() as u32 + 1;
        let previous = std::mem::replace(&mut self.card_mut(pair.target).newest[usize::from(pair.is_held())], link);
        self.answers.push(Answer { question, key, withheld, content, previous });
        (key, withheld)
    }

    #[inline]
    fn card(&self, target: Handle) -> &Card {
        &self.cards[self.card_places[target as usize] as usize]
    }

    #[inline]
    fn card_mut(&mut self, target: Handle) -> &mut Card {
        let place = self.card_place(target);
        &mut self.cards[place]
    }

    /// The place of a card of its own.
    #[inline]
    fn card_place(&mut self, target: Handle) -> usize {
        let place = &mut self.card_places[target as usize];
        if *place == 0 {
            *place = self.cards.len() as u32;
            self.cards.push(BLANK);
        }
        *place as usize
    }

    #[inline]
    fn answers_of(&self, target: Handle, is_update: bool) -> impl Iterator<Item = &Answer> {
        let at = |link: u32| self.answers.get((link as usize).wrapping_sub(1));
        let mut link = self.card(target).newest[usize::from(is_update)];
        std::iter::from_fn(move || at(link).inspect(|answer| link = answer.previous)).take(SEARCHED)
    }
}

#[inline]
fn get_or_add(known: &mut Key, outbox: &mut Outbox, add: impl FnOnce(&mut dyn Wire) -> Key) -> Key {
    if *known == NONE {
        *known = add(&mut *outbox.wire);
    }
    *known
}
