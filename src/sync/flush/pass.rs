//! The one pass over a view. It sorts the pairs by what they are due, so that each kind of message has a loop of its own.

use super::{FlushContext, dirty};
use crate::bits::{places_in, take_lowest};
use crate::geometry::{Point, distance2};
use crate::sync::state::Word;
use crate::sync::wire::{Item, Key};

/// So many pairs are sorted at once, as the bits of one number.
pub const CHUNK: usize = 64;

/// Places in a view. A pair that is `unusual` is in no other list.
#[derive(Default)]
pub struct Due {
    /// It was put off, or its target has teleported, changed its options, or is not settled.
    pub unusual: Vec<u32>,
    /// Its target's fields have changed, or it has come within a band.
    pub updates: Vec<u32>,
    /// Each with the key of its move, if that has been made.
    pub steps: Vec<Item>,
    pub events: Vec<u32>,
}

impl Due {
    pub fn clear(&mut self) {
        [&mut self.unusual, &mut self.updates, &mut self.events].into_iter().for_each(Vec::clear);
        self.steps.clear();
    }

    /// What a pair is due is a toss-up, so no branch here depends on it.
    pub fn sort<const D: usize>(&mut self, context: &FlushContext<D>, eye: &Point<D>, words: &[Word], moves: &[Key]) {
        let (bits, sites) = (&context.news.bits[..], &context.entities.sites[..]);
        for (chunk, start) in words.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            let mut due = [0; CHUNK];
            for (due, word) in due.iter_mut().zip(chunk) {
                *due = word.flags(Word::STEP | Word::WITHHELD | Word::LATE) | bits[word.target() as usize];
            }
            let due = &due.as_chunks().0[..chunk.len().div_ceil(8)];
            let any = due.iter().fold(0, |any, &bytes| any | u64::from_le_bytes(bytes));
            let with = |flags: u8| if any & every_byte(flags) == 0 { 0 } else { mask_of(due, flags) };
            let unusual = with(Word::LATE | dirty::TELEPORT | dirty::REGROUPED | dirty::UNSETTLED);
            let mut updates = with(dirty::FIELDS);
            if let Some(&widest) = context.band_edges.last() {
                let is_near =
                    |at: u32| distance2(eye, &sites[chunk[at as usize].target() as usize].position, D) <= widest;
                updates =
                    places_in(with(Word::WITHHELD), 0).fold(updates, |all, at| all | u64::from(is_near(at)) << at);
            }
            self.unusual.extend(places_in(unusual, start));
            self.updates.extend(places_in(updates & !unusual, start));
            let mut steps = with(dirty::STEP | dirty::MOVE) & !unusual;
            // These are many, and with their count known they are pushed without a look at the room.
            self.steps.extend((0..steps.count_ones()).map(|_| {
                let at = take_lowest(&mut steps);
                Item { key: moves[chunk[at as usize].target() as usize], pair: start + at }
            }));
            self.events.extend(places_in(with(dirty::EVENTS) & !unusual, start));
        }
    }
}

fn every_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// A bit for each byte that has any of the flags.
#[inline]
fn mask_of(bytes: &[[u8; 8]], flags: u8) -> u64 {
    bytes.iter().rev().fold(0, |mask, &eight| {
        let set = u64::from_le_bytes(eight) & every_byte(flags);
        // Adding carries any low bit into the top one. Multiplying then gathers the eight top bits.
        let tops = (((set & every_byte(0x7F)) + every_byte(0x7F)) | set) & every_byte(0x80);
        mask << 8 | tops.wrapping_mul(0x0002_0408_1020_4081) >> 56
    })
}
