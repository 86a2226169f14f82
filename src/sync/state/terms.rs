//! Numbers for the keys of tables, and for lists of keys. All clients of a sync share them, and so can share messages.
//! A client is told what a number means only when one of its messages has it, since a key may be a secret.

use std::rc::Rc;

use crate::memory::{Footprint, Map};
use crate::sync::value::SHARING_BYTES;

/// Counted from 1.
pub type Term = u16;

const MAX_TERMS: usize = 4096;
const LONGEST_MEANING: usize = 128;

/// A list that is full of keys which came and went is emptied, but at most once in so many flushes.
const LEAST_LIFE: i64 = 1024;

/// What a term stands for.
pub enum Meaning {
    Word(Rc<[u8]>),
    /// A list of words.
    Shape(Rc<[Term]>),
}

#[derive(Default)]
pub struct Terms {
    meanings: Vec<Meaning>,
    words: Map<Rc<[u8]>, Term>,
    shapes: Map<Rc<[Term]>, Term>,
    /// The flush in which it was last emptied.
    born: i64,
    held_bytes: usize,
}

impl Terms {
    /// `None` if it is new, and there is no room.
    #[inline]
    pub fn word(&mut self, text: &[u8]) -> Option<Term> {
        self.words.get(text).copied().or_else(|| {
            let (term, text) = (self.make_room(size_of_val(text))?, Rc::from(text));
            self.meanings.push(Meaning::Word(Rc::clone(&text)));
            self.words.insert(text, term);
            Some(term)
        })
    }

    #[inline]
    pub fn shape(&mut self, words: &[Term]) -> Option<Term> {
        self.shapes.get(words).copied().or_else(|| {
            let (term, words) = (self.make_room(size_of_val(words))?, Rc::from(words));
            self.meanings.push(Meaning::Shape(Rc::clone(&words)));
            self.shapes.insert(words, term);
            Some(term)
        })
    }

    pub fn meaning(&self, term: Term) -> &Meaning {
        &self.meanings[usize::from(term) - 1]
    }

    pub fn begin_flush(&mut self, flush: i64) {
        if self.meanings.len() == MAX_TERMS && flush - self.born >= LEAST_LIFE {
            *self = Self { born: flush, ..Self::default() };
        }
    }

    pub fn bytes(&self) -> usize {
        self.meanings.bytes() + self.words.bytes() + self.shapes.bytes() + self.held_bytes
    }

    /// The number for a new meaning of so many bytes.
    fn make_room(&mut self, bytes: usize) -> Option<Term> {
        if self.meanings.len() == MAX_TERMS || bytes > LONGEST_MEANING {
            return None;
        }
        self.held_bytes += SHARING_BYTES + bytes;
        Some(self.meanings.len() as Term + 1)
    }
}

/// The terms that one client has been told.
#[derive(Clone, Default)]
pub struct KnownTerms {
    /// [`Terms::born`] of the list that they are from.
    born: i64,
    /// A bit for each. Many games need only the first word, which takes no allocation.
    first: u64,
    rest: Box<[u64]>,
}

impl KnownTerms {
    /// Forgets them if their numbers have been given out anew.
    #[inline]
    pub fn follow(&mut self, terms: &Terms) {
        if self.born != terms.born {
            *self = Self { born: terms.born, ..Self::default() };
        }
    }

    #[inline]
    pub fn has(&self, term: Term) -> bool {
        let bits = usize::from(term / 64).checked_sub(1).map_or(Some(&self.first), |at| self.rest.get(at));
        bits.is_some_and(|bits| bits >> (term % 64) & 1 != 0)
    }

    pub fn add(&mut self, term: Term) {
        let Some(at) = usize::from(term / 64).checked_sub(1) else { return self.first |= 1 << term };
        let mut rest = std::mem::take(&mut self.rest).into_vec();
        rest.resize(rest.len().max(at + 1), 0);
        rest[at] |= 1 << (term % 64);
        self.rest = rest.into();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rest)
    }
}
