//! Packets as docs/compact.md describes them.
//!
//! Values are written once in a flush. The rest of a message depends on what its client was sent before, so each packet
//! is written in its client's turn. One that passes its budget is taken back, and leaves the price of each message.

mod aliases;
mod bytes;
mod messages;
mod place;
mod silence;
mod steps;
mod values;
mod writer;

use std::cell::RefCell;
use std::rc::Rc;

use aliases::Aliases;
use bytes::{CHECKSUM_LENGTH, Put, VERSION, checksum, head};
use messages::{Messages, Shared};
use steps::Steps;
use writer::{Writer, write_definition};

use super::{Header, Item, Key, List, Output, Packets, Recipient, StateMessage, Subject, Wire, scale};
use crate::sync::message::Message;
use crate::sync::settings::{Budget, StreamSettings};
use crate::sync::state::{Baseline, Context, Handle, State, Terms};

/// What several messages share is priced apart only while it takes at most this part of a budget. It is paid in full
/// even if most of them wait.
const SHARED_PART: usize = 4;

pub(super) struct Compact {
    settings: StreamSettings,
    terms: Rc<RefCell<Terms>>,
    messages: Messages,
    /// All packets, and where each ends. What follows the last is a draft.
    packets: Vec<u8>,
    ends: Vec<usize>,
    aliases: Aliases,
    steps: Steps,
    /// By key: what a message added to the last draft. No list has a key twice.
    prices: Vec<usize>,
    /// The bytes of that draft that are in no price.
    frame: usize,
    saved: Vec<Baseline>,
    has_too_many_aliases: bool,
}

impl Compact {
    pub fn new<const D: usize>(state: &State<D>, expected: usize) -> Self {
        let (settings, terms) = (state.settings.stream(D).expect("compact has an interval"), Rc::clone(&state.terms));
        terms.borrow_mut().begin_flush(state.flushes);
        let (messages, aliases) =
            (Messages::new(scale(settings.decimals), expected), Aliases::new(state.entities.capacity()));
        let (packets, ends, steps, prices, frame, saved, has_too_many_aliases) = Default::default();
        Self { settings, terms, messages, packets, ends, aliases, steps, prices, frame, saved, has_too_many_aliases }
    }

    fn start(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn write_head(&mut self, list: &[Item], to: &Recipient) {
        let (out, Header { seq, tick }) = (&mut self.packets, to.header);
        if list.first().is_some_and(|item| matches!(self.messages.list[item.key as usize], Shared::Reset)) {
            let StreamSettings { interval, dimensions, decimals, predicts } = self.settings;
            out.extend([head::START, VERSION]);
            out.uint(seq as u64);
            out.uint(tick.unwrap_or(0) as u64);
            out.sint(to.id);
            out.extend(interval.to_le_bytes());
            out.extend([dimensions as u8, decimals as u8, predicts.into()]);
        } else {
            let gap = to.quiet_ticks.min(head::LONG_GAP.into()) as u8;
            out.push(gap * head::GAP + (seq % 16) as u8);
            if gap == head::LONG_GAP {
                out.uint(to.quiet_ticks);
            }
        }
    }

    /// Writes a packet but for its end. With `PRICES` it notes what each part takes, and returns that of definitions.
    fn draft<const PRICES: bool>(&mut self, list: &[Item], to: &mut Recipient, budget: usize) -> usize {
        self.write_head(list, to);
        self.frame = self.packets.len() - self.start() + CHECKSUM_LENGTH;
        self.aliases.begin_turn(to.left);
        let Self { settings: StreamSettings { dimensions, predicts, .. }, messages, prices, frame, .. } = self;
        let (terms, (words, _, stream)) = (&*self.terms.borrow(), to.view.with_stream());
        stream.context.terms.follow(terms);
        stream.context.is_promised = false;
        let mut writer = Writer {
            messages,
            terms,
            aliases: &mut self.aliases,
            steps: &mut self.steps,
            words,
            baselines: &mut stream.baselines,
            context: &mut stream.context,
            out: &mut self.packets,
            dimensions: *dimensions,
            predicts: *predicts,
            eye: to.eye,
            own: to.own,
            definition_bytes: 0,
            origin_bytes: 0,
        };
        let mut price = |key: Key, bytes| {
            if PRICES {
                prices[key as usize] = bytes;
            }
        };
        let events = list.iter().rev().take_while(|item| item.is_general()).count();
        let (before_events, events) = list.split_at(list.len() - events);
        for part in [before_events, events] {
            for &item in part {
                let own_bytes = |writer: &Writer| writer.out.len() - writer.definition_bytes - writer.origin_bytes;
                let before = own_bytes(&writer);
                writer.write(item);
                price(item.key, own_bytes(&writer) - before);
            }
            *frame += writer.steps.write(*dimensions, budget / SHARED_PART, writer.out, &mut price);
        }
        *frame += writer.origin_bytes;
        writer.definition_bytes
    }

    /// Adds to each price all the definitions that the message would need if it went alone.
    fn price_definitions(&mut self, list: &[Item], context: &Context) {
        let (terms, mut bytes) = (self.terms.borrow(), Vec::new());
        for item in list {
            let Some(body) = self.messages.list[item.key as usize].body() else { continue };
            let mut context = context.clone();
            context.terms.follow(&terms);
            self.messages.needs(body).iter().for_each(|&term| write_definition(&terms, term, &mut context, &mut bytes));
            self.prices[item.key as usize] += bytes.len();
            bytes.clear();
        }
    }
}

impl Wire for Compact {
    fn add(&mut self, message: Message, target: Handle) -> Key {
        self.messages.add(message, target, &mut self.terms.borrow_mut())
    }

    fn add_move(&mut self, subject: &Subject, is_teleport: bool) -> Key {
        self.messages.add_move(subject, is_teleport)
    }

    fn add_state(&mut self, message: &StateMessage) -> Key {
        self.messages.add_state(message, &mut self.terms.borrow_mut())
    }

    fn count(&self) -> usize {
        self.messages.list.len()
    }

    fn fits(&mut self, list: &[Item], to: &mut Recipient, budget: usize) -> bool {
        if to.view.len() > Baseline::ALIASES {
            return true;
        }
        let stream = to.view.with_stream().2;
        let context = stream.context.clone();
        self.saved.clone_from(&stream.baselines);
        self.prices.resize(self.count(), 0);
        let definitions = self.draft::<true>(list, to, budget);
        if self.packets.len() - self.start() + CHECKSUM_LENGTH <= budget {
            return true;
        }
        self.packets.truncate(self.start());
        self.frame += silence::rests_length(to).min(budget / SHARED_PART);
        if definitions <= 2 * budget / SHARED_PART {
            self.frame += definitions;
        } else {
            self.price_definitions(list, &context);
        }
        let stream = to.view.with_stream().2;
        stream.baselines.copy_from_slice(&self.saved);
        stream.context = context;
        false
    }

    fn length_of(&self, item: Item) -> usize {
        self.prices[item.key as usize]
    }

    fn longest(&self) -> usize {
        0
    }

    fn frame_length(&self, _: Header) -> usize {
        self.frame
    }

    fn finish(&mut self, list: &[Item], to: &mut Recipient, _: &mut Vec<Key>) -> bool {
        if to.view.len() > Baseline::ALIASES {
            self.has_too_many_aliases = true;
            return false;
        }
        let start = self.start();
        if self.packets.len() == start {
            self.draft::<false>(list, to, usize::MAX);
        }
        self.frame = 0;
        let budget = if let Budget::Bytes(budget) = to.budget { budget } else { usize::MAX };
        let (without_rests, out) = (self.packets.len(), &mut self.packets);
        let is_partial = silence::close(to, out, start.saturating_add(budget.saturating_sub(CHECKSUM_LENGTH)));
        let was_partial = to.view.with_stream().2.context.is_partial.replace(is_partial);
        if list.is_empty() && !to.is_due && out.len() == without_rests && was_partial == Some(is_partial) {
            out.truncate(start);
            return false;
        }
        let seed = if out[start] == head::START { 1 } else { to.header.seq as u64 };
        out[start] += u8::from(is_partial) * head::PARTIAL;
        out.extend(checksum(seed, &out[start..]).to_le_bytes());
        self.ends.push(out.len());
        true
    }

    fn output(&self) -> Output<'_> {
        Output::Packets(self)
    }

    fn bytes(&self) -> usize {
        let scratch = size_of_val(&self.prices[..]) + size_of_val(&self.ends[..]);
        // Lua gets a copy of each packet.
        if self.has_too_many_aliases { usize::MAX } else { self.messages.bytes() + scratch + 2 * self.packets.len() }
    }
}

impl Packets for Compact {
    fn packet<'a>(&'a self, list: &List, _: &[Key], _: &'a mut Vec<u8>) -> &'a [u8] {
        &self.packets[list.number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list.number]]
    }
}
