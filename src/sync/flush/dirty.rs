//! What has happened to each entity since the last flush.

use crate::sync::state::{Change, Emissions, FieldSet, FieldSets, Handle, Lacks, NOBODY, Pair, Replaced, Word};

/// It has moved, and `lod` may put that off.
pub const STEP: u8 = Word::STEP;
/// It was steered, so its move goes to all at once.
pub const MOVE: u8 = 8;
pub const FIELDS: u8 = 16;
pub const EVENTS: u8 = 32;
pub const TELEPORT: u8 = 64;
/// Its pairs need a review: its options or its mount may have changed, or it is a rider that was steered by itself.
pub const REGROUPED: u8 = Word::LATE;
/// It or one of its family has a change that is not settled, and that may hide it. Each pair is judged afresh.
pub const UNSETTLED: u8 = 128;
/// Beside that: nothing of its family has been settled since the last flush, so only its events are sent.
pub const LEFT_OVER: u8 = 2;

/// By handle. All starts as zeros, which cost next to nothing to allocate.
#[derive(Default)]
pub struct DirtyBits {
    pub bits: Vec<u8>,
    changed: Vec<FieldSet>,
    /// One more than the place of each entity's first event, and of the one that follows each event. 0 is none.
    first_event: Vec<u32>,
    next_event: Vec<u32>,
    /// Empty unless a stream or an exact own entity needs them.
    pub changes: Vec<Change>,
    pub replaced: Replaced,
}

impl DirtyBits {
    pub fn new(handles: usize) -> Self {
        Self { bits: vec![0; handles], ..Self::default() }
    }

    #[inline]
    pub fn of(&self, handle: Handle) -> u8 {
        self.bits[handle as usize]
    }

    pub fn note_fields(&mut self, handle: Handle, changed: FieldSet) {
        self.changed.resize(self.bits.len(), FieldSet::EMPTY);
        self.changed[handle as usize] = changed;
        self.bits[handle as usize] |= FIELDS;
    }

    pub fn note_events(&mut self, emissions: &Emissions) {
        if !emissions.list().is_empty() {
            (self.first_event, self.next_event) = (vec![0; self.bits.len()], vec![0; emissions.list().len()]);
        }
        for (place, emission) in emissions.list().iter().enumerate().rev().filter(|(_, event)| event.source != NOBODY) {
            let source = emission.source as usize;
            self.next_event[place] = std::mem::replace(&mut self.first_event[source], place as u32 + 1);
            self.bits[source] |= EVENTS;
        }
    }

    /// The places of an entity's events.
    pub fn events(&self, handle: Handle) -> impl Iterator<Item = u32> {
        let first = if self.of(handle) & EVENTS == 0 { 0 } else { self.first_event[handle as usize] };
        std::iter::successors(first.checked_sub(1), |&place| self.next_event[place as usize].checked_sub(1))
    }

    /// Adds a target's news to what a client is owed of it.
    #[inline]
    pub fn add_to(&self, mut pair: Pair, sets: &mut FieldSets) -> Pair {
        let lacks = |bit: u8, lacks: Lacks| if self.of(pair.target) & bit != 0 { lacks } else { Lacks::Nothing };
        let news = lacks(STEP, Lacks::Step).max(lacks(MOVE, Lacks::Move)).max(lacks(TELEPORT, Lacks::Teleport));
        pair.debt.lacks = pair.debt.lacks.max(news);
        self.add_fields(pair, sets)
    }

    #[inline(always)]
    pub fn add_fields(&self, mut pair: Pair, sets: &mut FieldSets) -> Pair {
        if self.of(pair.target) & FIELDS != 0 && pair.is_held() {
            pair.debt.fields = sets.union(pair.debt.fields, self.changed[pair.target as usize]);
        }
        pair
    }
}
