//! A set of slots in which finding and removing take constant time.

use crate::{Slot, kernel};

/// A set of up to this many cells is packed, and is searched with vector compares. A larger one is a hash table.
const MOST_PACKED: usize = if cfg!(feature = "oracle") { 16 } else { 512 };

const VACANT: Slot = Slot::MAX;
/// A hashed cell whose slot was removed. A search goes on past it.
const VACATED: Slot = Slot::MAX - 1;

/// How many hashed cells are read at once.
const BUFFERED: usize = 64;

/// Its order is arbitrary, but follows from the calls made.
#[derive(Default)]
pub struct SlotSet {
    cells: Box<[Slot]>,
    len: u32,
    /// While hashed: how many cells are not [`VACANT`].
    used: u32,
}

impl SlotSet {
    /// How many slots it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether it holds none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its slots.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Slot> + Clone {
        self.as_packed().unwrap_or(&self.cells).iter().copied().filter(|&cell| cell < VACATED)
    }

    /// Its slots side by side, unless it is large.
    #[inline]
    pub fn as_packed(&self) -> Option<&[Slot]> {
        self.is_packed().then(|| &self.cells[..self.len()])
    }

    /// Visits its slots, faster than [`SlotSet::iter`] does.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Slot)) {
        self.for_each_run(
            #[inline(always)]
            |run| run.iter().for_each(|&slot| visit(slot)),
        );
    }

    /// Visits its slots in a few slices.
    #[inline(always)]
    pub fn for_each_run(&self, mut visit: impl FnMut(&[Slot])) {
        let (mut buffer, mut rest) = (None, self.as_packed().unwrap_or(&self.cells));
        while !rest.is_empty() {
            let slots = if self.is_packed() {
                std::mem::take(&mut rest)
            } else {
                take_slots(&mut rest, buffer.get_or_insert([0; BUFFERED]))
            };
            visit(slots);
        }
    }

    /// The next slot of a walk that holds no borrow. The cursor starts at 0.
    #[inline]
    pub fn next_from(&self, cursor: &mut usize) -> Option<Slot> {
        let rest = self.as_packed().unwrap_or(&self.cells).get(*cursor..)?;
        let at = rest.iter().position(|&cell| cell < VACATED)?;
        *cursor += at + 1;
        Some(rest[at])
    }

    /// Starts it on its way into the cache, if it is small, or else its start.
    #[inline]
    pub fn prefetch(&self) {
        // Four cache lines, or the last one again: a loop that stopped early would be mispredicted.
        if let Some(last) = self.len().checked_sub(1) {
            [0, 16, 32, 48].into_iter().for_each(|at| kernel::prefetch(&self.cells[last.min(at)]));
        }
    }

    /// Whether it holds a slot.
    #[inline]
    pub fn contains(&self, slot: Slot) -> bool {
        self.find(slot).is_some()
    }

    /// Adds a slot that it does not hold.
    #[inline]
    pub fn insert(&mut self, slot: Slot) {
        if self.is_packed() && self.len() < self.cells.len() {
            self.cells[self.len as usize] = slot;
            self.len += 1;
        } else {
            self.grow_and_insert(slot);
        }
    }

    /// Removes a slot that it holds.
    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        let at = self.find(slot).expect("the slot is in the set");
        self.len -= 1;
        self.cells[at] = if self.is_packed() { self.cells[self.len()] } else { VACATED };
        if self.cells.len() > 8 * self.len() + 256 {
            self.rebuild(2 * self.len());
        }
    }

    /// Gives back spare room.
    pub fn shrink_to_fit(&mut self) {
        if self.is_packed() || self.cells.len() > 2 * self.len() {
            self.rebuild(self.len());
        }
    }

    /// Its heap memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells)
    }

    #[inline]
    fn is_packed(&self) -> bool {
        self.cells.len() <= MOST_PACKED
    }

    #[inline]
    fn find(&self, slot: Slot) -> Option<usize> {
        let Some(slots) = self.as_packed() else { return self.find_hashed(slot) };
        const CHUNK: usize = 16;
        // Both the test of a whole chunk and the sum over one compile to vector code, with no branch to mispredict.
        let Some(last_start) = slots.len().checked_sub(CHUNK) else {
            let place: u32 = slots.iter().zip(1..).map(|(&cell, place)| if cell == slot { place } else { 0 }).sum();
            return (place as usize).checked_sub(1);
        };
        let lacks = |chunk: &&[Slot; CHUNK]| !chunk.iter().fold(false, |found, &cell| found | (cell == slot));
        let start = last_start.min(CHUNK * slots.as_chunks().0.iter().take_while(lacks).count());
        let chunk: &[Slot; CHUNK] = slots[start..].first_chunk()?;
        let place: u32 = (0..CHUNK).map(|at| if chunk[at] == slot { at as u32 + 1 } else { 0 }).sum();
        (place > 0).then(|| start + place as usize - 1)
    }

    #[inline(never)]
    fn find_hashed(&self, slot: Slot) -> Option<usize> {
        Some(self.probe(slot, |cell| cell == slot || cell == VACANT)).filter(|&at| self.cells[at] == slot)
    }

    /// The first cell, from a slot's own on, at which to stop.
    #[inline]
    fn probe(&self, slot: Slot, stops: impl Fn(Slot) -> bool) -> usize {
        const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
        // The size is mixed in, or copying one set into another would pile its slots up in one run.
        let size = self.cells.len() as u64;
        let hash = (u64::from(slot) | size << 32).wrapping_mul(MIXER);
        let mut at = ((((hash ^ hash >> 32).wrapping_mul(MIXER) >> 32) * size) >> 32) as usize;
        while !stops(self.cells[at]) {
            at = if at + 1 == self.cells.len() { 0 } else { at + 1 };
        }
        at
    }

    #[inline(never)]
    fn grow_and_insert(&mut self, slot: Slot) {
        if self.is_packed() {
            let room = self.len() + self.len() / 4 + 4;
            self.rebuild(if self.len() < MOST_PACKED { room.min(MOST_PACKED) } else { room });
        } else if self.used as usize >= self.cells.len() / 8 * 7 {
            self.rebuild(self.len() + 1);
        }
        self.place(slot);
    }

    #[inline]
    fn place(&mut self, slot: Slot) {
        let at = if self.is_packed() { self.len() } else { self.probe(slot, |cell| cell >= VACATED) };
        self.used += u32::from(std::mem::replace(&mut self.cells[at], slot) == VACANT);
        self.len += 1;
    }

    /// Gives it room for so many slots.
    #[cold]
    fn rebuild(&mut self, room: usize) {
        if room <= MOST_PACKED && self.is_packed() {
            let mut cells = std::mem::take(&mut self.cells).into_vec();
            cells.reserve_exact(room.saturating_sub(cells.len()));
            cells.resize(room, VACANT);
            self.cells = cells.into_boxed_slice();
        } else {
            let old = std::mem::replace(self, Self::with_room(room, self.len()));
            old.for_each(|slot| self.place(slot));
        }
    }

    fn with_room(room: usize, len: usize) -> Self {
        let size = if room <= MOST_PACKED { room } else { room.max(len + len / 2 + 8) };
        Self { cells: vec![VACANT; size].into(), len: 0, used: 0 }
    }

    /// A set of some slots that all differ, with no spare room.
    pub fn of(slots: &[Slot]) -> Self {
        if slots.len() <= MOST_PACKED {
            return Self { cells: slots.into(), len: slots.len() as u32, used: 0 };
        }
        let mut set = Self::with_room(slots.len(), slots.len());
        slots.iter().for_each(|&slot| set.place(slot));
        set
    }

    /// The same set under new numbers, with no spare room.
    pub fn renumbered(&self, new_slot: impl Fn(Slot) -> Slot) -> Self {
        let mut set = Self::with_room(self.len(), self.len());
        self.for_each(|slot| set.place(new_slot(slot)));
        set
    }
}

/// Takes some cells off the front, and returns their slots. A branch on each cell would often be mispredicted.
#[inline(never)]
fn take_slots<'a>(cells: &mut &[Slot], buffer: &'a mut [Slot; BUFFERED]) -> &'a [Slot] {
    let mut count = 0;
    for &cell in cells.split_off(..cells.len().min(BUFFERED)).unwrap_or_default() {
        buffer[count % BUFFERED] = cell;
        count += usize::from(cell < VACATED);
    }
    &buffer[..count]
}
