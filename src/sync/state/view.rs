//! A client's record of its view: one [`Pair`] for each entity that it holds, or is about to be sent.

use std::ops::Range;

use super::entities::Handle;
use super::field_sets::FieldSet;
use super::stream::{Baseline, Stream};
use crate::memory::Footprint;

/// The most that a client lacks of an entity's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lacks {
    #[default]
    Nothing,
    /// A move that `lod` may put off.
    Step,
    Move,
    Teleport,
    /// It does not hold the entity at all.
    Entity,
}

/// What a client is owed of one entity.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Debt {
    pub fields: FieldSet,
    pub lacks: Lacks,
    /// For how many flushes a budget has held its messages back.
    pub waited: u16,
    /// For how many flushes it has been out of sight, while the client could not be told.
    pub lost_for: u8,
}

#[derive(Clone, Copy)]
pub struct Pair {
    pub target: Handle,
    /// The client has the fields that are for friends.
    pub is_friend: bool,
    /// Its messages were put off, so the next flush must look at it.
    pub is_late: bool,
    pub debt: Debt,
}

impl Pair {
    /// One whose client is owed nothing.
    pub fn held(target: Handle) -> Self {
        Self { target, is_friend: false, is_late: false, debt: Debt::default() }
    }

    pub fn absent(target: Handle) -> Self {
        Self { debt: Debt { lacks: Lacks::Entity, ..Debt::default() }, ..Self::held(target) }
    }

    pub fn is_held(&self) -> bool {
        self.debt.lacks != Lacks::Entity
    }

    /// Has the next flush look at it.
    pub fn late(self) -> Self {
        Self { is_late: true, ..self }
    }
}

/// The half of a pair that every flush reads: the target, and four flags.
#[derive(Clone, Copy)]
pub struct Word(u32);

impl Word {
    /// A step is owed, because `lod` or a budget has put it off.
    pub const STEP: u8 = 1;
    /// Fields are owed, which may go once the client is near enough.
    pub const WITHHELD: u8 = 2;
    pub const LATE: u8 = 4;
    const FRIEND: u8 = 8;
    const FLAG_BITS: u32 = 4;

    pub fn target(self) -> Handle {
        self.0 >> Self::FLAG_BITS
    }

    /// Those of some flags that are set.
    pub fn flags(self, which: u8) -> u8 {
        self.0 as u8 & which
    }

    /// Whether its client is owed nothing, and is no friend.
    pub fn is_plain(self) -> bool {
        self.flags((1 << Self::FLAG_BITS) - 1) == 0
    }

    pub fn set_step(&mut self, is_owed: bool) {
        self.0 = self.0 & !u32::from(Self::STEP) | u32::from(is_owed);
    }

    fn has_debt(self) -> bool {
        self.flags(Self::WITHHELD | Self::LATE) != 0
    }
}

/// The two halves of the pairs are in two arrays. A pair takes 4 bytes, or 12 while any has more to say than its word.
#[derive(Default)]
pub struct View {
    words: Vec<Word>,
    /// As long as `words`, or empty.
    debts: Vec<Debt>,
    /// Only in a format that builds on earlier packets. A pair then takes 4 bytes more.
    stream: Option<Box<Stream>>,
}

impl View {
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    pub fn halves_mut(&mut self) -> (&mut [Word], &[Debt]) {
        (&mut self.words, &self.debts)
    }

    pub fn debts(&self) -> &[Debt] {
        &self.debts
    }

    pub fn stream(&self) -> Option<&Stream> {
        self.stream.as_deref()
    }

    /// It has a stream from now on.
    #[inline]
    pub fn with_stream(&mut self) -> (&[Word], &[Debt], &mut Stream) {
        let fresh = || Stream { baselines: vec![Baseline::default(); self.words.len()], ..Stream::default() };
        (&self.words, &self.debts, self.stream.get_or_insert_with(|| Box::new(fresh())))
    }

    /// Has the next pass over the view take a pair for unusual.
    pub fn flag_late(&mut self, at: u32) {
        self.words[at as usize].0 |= u32::from(Word::LATE);
    }

    pub fn len(&self) -> u32 {
        self.words.len() as u32
    }

    #[inline]
    pub fn get(&self, at: u32) -> Pair {
        let word = self.words[at as usize];
        let mut debt = self.debts.get(at as usize).copied().unwrap_or_default();
        debt.lacks = debt.lacks.max(if word.flags(Word::STEP) != 0 { Lacks::Step } else { Lacks::Nothing });
        Pair {
            target: word.target(),
            is_friend: word.flags(Word::FRIEND) != 0,
            is_late: word.flags(Word::LATE) != 0,
            debt,
        }
    }

    /// For how many flushes a budget has held a pair back.
    #[inline]
    pub fn waited(&self, at: u32) -> u16 {
        self.debts.get(at as usize).map_or(0, |debt| debt.waited)
    }

    /// Has a pair owed a step that has waited for so many flushes, or with 0 owed none.
    #[inline]
    pub fn set_wait(&mut self, at: u32, waited: u16) {
        self.words[at as usize].set_step(waited > 0);
        if self.debts.is_empty() {
            self.make_debts();
        }
        self.debts[at as usize].waited = waited;
    }

    /// Unless a pair is late, fields are all that it may be owed. A step must be set again.
    #[inline(always)]
    pub fn set(&mut self, at: u32, Pair { target, is_friend, is_late, debt }: Pair) {
        let flag = |flag: u8, is_set: bool| u32::from(flag) * u32::from(is_set);
        let flags = flag(Word::WITHHELD, debt.fields != FieldSet::EMPTY) | flag(Word::LATE, is_late);
        let word = Word(target << Word::FLAG_BITS | flags | flag(Word::FRIEND, is_friend));
        self.words[at as usize] = word;
        if self.debts.is_empty() && word.has_debt() {
            self.make_debts();
        }
        if let Some(kept) = self.debts.get_mut(at as usize) {
            *kept = debt;
        }
    }

    /// Adds a pair that is owed nothing for each target, and returns their places.
    pub fn extend(&mut self, targets: &[Handle]) -> Range<u32> {
        let length = self.words.len() + targets.len();
        let room = if length > self.words.capacity() { targets.len() + length / 8 } else { 0 };
        self.words.reserve_exact(room);
        self.words.extend(targets.iter().map(|target| Word(target << Word::FLAG_BITS)));
        if !self.debts.is_empty() {
            self.debts.reserve_exact(room);
            self.debts.resize(length, Debt::default());
        }
        if let Some(stream) = &mut self.stream {
            stream.baselines.reserve_exact(self.words.capacity() - stream.baselines.len());
            stream.baselines.resize(length, Baseline::default());
        }
        (length - targets.len()) as u32..length as u32
    }

    /// The last pair takes its place. Returns its baseline, if there is a stream.
    pub fn remove(&mut self, at: u32) -> Option<Baseline> {
        self.words.swap_remove(at as usize);
        if !self.debts.is_empty() {
            self.debts.swap_remove(at as usize);
        }
        Some(self.stream.as_mut()?.baselines.swap_remove(at as usize))
    }

    /// Gives back spare memory. Returns whether the next flush has anything to send, even if nothing happens.
    pub fn tidy(&mut self, has_waits: bool) -> bool {
        let all = Word(self.words.iter().fold(0, |all, word| all | word.0));
        if !all.has_debt() && !has_waits {
            self.debts = Vec::new();
        }
        if self.words.capacity() > self.words.len() / 2 * 3 + 8 {
            self.words.shrink_to_fit();
            self.debts.shrink_to_fit();
            self.stream.iter_mut().for_each(|stream| stream.baselines.shrink_to_fit());
        }
        all.flags(Word::STEP | Word::LATE) != 0 || self.is_promised()
    }

    /// Whether its stream has promised a packet in the next flush.
    pub fn is_promised(&self) -> bool {
        self.stream().is_some_and(|stream| stream.context.is_promised)
    }

    pub fn retarget(&mut self, new_handle: &impl Fn(Handle) -> Handle) {
        for word in &mut self.words {
            word.0 = new_handle(word.target()) << Word::FLAG_BITS | word.0 & ((1 << Word::FLAG_BITS) - 1);
        }
    }

    pub fn bytes(&self) -> usize {
        self.words.bytes() + self.debts.bytes() + self.stream().map_or(0, Stream::bytes)
    }

    #[cold]
    fn make_debts(&mut self) {
        self.debts.reserve_exact(self.words.capacity());
        self.debts.resize(self.words.len(), Debt::default());
    }
}
