//! Finds the message that says something, and makes it only if no other client has needed it in this flush.

use std::ops::Range;

use super::FlushContext;
use super::selection::{Selection, Standing};
use crate::kernel;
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
    /// One of the two constants below, or else the client's band and audience.
    kind: u32,
}

const DISAPPEARANCE: u32 = u32::MAX;
const TELEPORT: u32 = u32::MAX - 1;

/// An entity has two chains of answers, so that the many who ask for its update pass over no others.
#[derive(Clone, Copy)]
struct Chain(usize);

impl Chain {
    fn of(target: Handle, is_update: bool) -> Self {
        Self(2 * target as usize + usize::from(is_update))
    }
}

struct Answer {
    question: Question,
    key: Key,
    withheld: FieldSet,
    /// Its form and its part of `chosen`, by which another question may find the same message.
    content: Option<(Form, Range<u32>)>,
    /// One more than the place of the answer before it in its chain, or 0.
    previous: u32,
}

pub struct MessageCache {
    pub outbox: Outbox,
    /// By handle: the plain move.
    moves: Vec<Key>,
    /// By [`Chain`]: one more than the place of its newest answer, or 0.
    newest: Vec<u32>,
    answers: Vec<Answer>,
    chosen: Vec<Chosen>,
    withheld: Vec<Name>,
    events: Vec<Key>,
    reset: Key,
}

impl MessageCache {
    pub fn new(outbox: Outbox, handles: usize, events: usize) -> Self {
        let (moves, newest, events) = (vec![NONE; handles], vec![0; 2 * handles], vec![NONE; events]);
        let (answers, chosen, withheld) = Default::default();
        Self { outbox, moves, newest, answers, chosen, withheld, events, reset: NONE }
    }

    /// Starts what an entity's appearance or disappearance will read on its way into the cache.
    #[inline]
    pub fn prefetch<const D: usize>(&self, context: &FlushContext<D>, target: Handle) {
        context.entities.prefetch(target);
        kernel::prefetch(&self.newest[Chain::of(target, false).0]);
    }

    /// The same, one pointer further, for an update or an appearance: the likely answer, or the fields to make it of.
    #[inline]
    pub fn prefetch_state<const D: usize>(&self, context: &FlushContext<D>, target: Handle, is_update: bool) {
        match self.answers_of(Chain::of(target, is_update)).next() {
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

    /// Appends the plain moves of some pairs to a list. Most have been made, so the rest are made afterwards.
    #[inline]
    pub fn list_steps<const D: usize>(
        &mut self,
        context: &FlushContext<D>,
        words: &[Word],
        steps: &[u32],
        list: &mut Vec<Item>,
    ) {
        let (start, moves, target) = (list.len(), &self.moves[..], |at: u32| words[at as usize].target());
        let mut greatest = 0;
        list.extend(steps.iter().map(|&at| {
            let key = moves[target(at) as usize];
            greatest = key.max(greatest);
            Item { key, pair: at }
        }));
        if greatest == NONE {
            let lacking = list[start..].iter().filter(|item| item.key == NONE);
            lacking.for_each(|item| context.entities.prefetch(target(item.pair)));
            for item in list[start..].iter_mut().filter(|item| item.key == NONE) {
                item.key = self.movement(context, target(item.pair));
            }
        }
    }

    pub fn teleport<const D: usize>(&mut self, context: &FlushContext<D>, target: Handle) -> Key {
        self.stateless(target, TELEPORT, |wire| wire.add_move(&context.subject(target), true))
    }

    #[inline]
    pub fn disappearance<const D: usize>(&mut self, context: &FlushContext<D>, target: Handle) -> Key {
        self.stateless(target, DISAPPEARANCE, |wire| {
            wire.add(Message::Disappear { id: context.entities[target].id }, target)
        })
    }

    /// The appearance or update that a pair is due, or [`NONE`], and the fields that it is still owed afterwards.
    #[inline]
    pub fn state<const D: usize>(
        &mut self,
        context: &FlushContext<D>,
        sets: &mut FieldSets,
        pair: &Pair,
        standing: Standing,
    ) -> (Key, FieldSet) {
        let band = context.band_edges.iter().filter(|&&edge| standing.distance2 > edge).count() as u32;
        let facts = [pair.is_held(), standing.is_owner, standing.is_friend, standing.was_friend];
        let kind = facts.into_iter().fold(band, |kind, fact| kind << 1 | u32::from(fact));
        let lagging = if context.news.replaced.is_empty() { FieldSet::EMPTY } else { standing.lagging };
        let question = Question { owed: pair.debt.fields, lagging, kind };
        let known =
            self.find(Chain::of(pair.target, pair.is_held()), question).map(|answer| (answer.key, answer.withheld));
        known.unwrap_or_else(|| self.answer(context, sets, pair, standing, question))
    }

    pub fn bytes(&self) -> usize {
        self.outbox.bytes().saturating_add(size_of_val(&self.answers[..]) + size_of_val(&self.chosen[..]))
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
        let (start, chain) = (self.chosen.len(), Chain::of(pair.target, pair.is_held()));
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
        let same = self.answers_of(chain).find(has_same).map(|answer| answer.key).filter(|_| !is_exact);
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
        self.remember(chain, Answer { question, key, withheld, content, previous: 0 });
        (key, withheld)
    }

    #[inline]
    fn stateless(&mut self, target: Handle, kind: u32, add: impl FnOnce(&mut dyn Wire) -> Key) -> Key {
        let (chain, question) =
            (Chain::of(target, false), Question { owed: FieldSet::EMPTY, lagging: FieldSet::EMPTY, kind });
        let known = self.find(chain, question).map(|answer| answer.key);
        known.unwrap_or_else(|| {
            let key = add(&mut *self.outbox.wire);
            self.remember(chain, Answer { question, key, withheld: FieldSet::EMPTY, content: None, previous: 0 });
            key
        })
    }

    #[inline]
    fn find(&self, chain: Chain, question: Question) -> Option<&Answer> {
        self.answers_of(chain).find(|answer| answer.question == question)
    }

    #[inline]
    fn answers_of(&self, chain: Chain) -> impl Iterator<Item = &Answer> {
        let at = |link: u32| self.answers.get((link as usize).wrapping_sub(1));
        let mut link = self.newest[chain.0];
        std::iter::from_fn(move || at(link).inspect(|answer| link = answer.previous)).take(SEARCHED)
    }

    fn remember(&mut self, chain: Chain, answer: Answer) {
        let previous = std::mem::replace(&mut self.newest[chain.0], self.answers.len() as u32 + 1);
        self.answers.push(Answer { previous, ..answer });
    }
}

#[inline]
fn get_or_add(known: &mut Key, outbox: &mut Outbox, add: impl FnOnce(&mut dyn Wire) -> Key) -> Key {
    if *known == NONE {
        *known = add(&mut *outbox.wire);
    }
    *known
}
