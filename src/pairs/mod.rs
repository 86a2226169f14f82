//! Stored pairs: each is an entry in its watcher's view, and one in its target's list of watchers.

mod marks;

pub use marks::Marks;

use crate::Slot;
use crate::memory::{self, Footprint};

/// A watcher and its target.
pub type Pair = [Slot; 2];

/// The lists that each end of a [`Pair`] keeps of the other.
pub const VIEW: usize = 0;
pub const WATCHERS: usize = 1;

/// Above this length, many removals from one list are made in a single pass over it.
const LONG_LIST: usize = 512;

/// What a new pair takes until it is delivered: the decision, two list entries with room to grow, an event.
const BYTES_PER_NEW_PAIR: usize = 48;

/// The least that a stored pair counts for, so that there is room for the leaves when all of them end.
pub const BYTES_PER_STORED_PAIR: usize = 24;

/// About how many new pairs are kept when memory runs out. Deciding pairs is quick, storing and delivering them is not.
pub const KEPT_AT_A_STOP: usize = if cfg!(any(test, feature = "oracle")) { 50 } else { 1 << 19 };

/// The memory to expect once `new` pairs join stored ones, which count for at least `reserved`.
pub fn projected_bytes(bytes: usize, reserved: usize, new: usize) -> usize {
    bytes.max(reserved) + new * BYTES_PER_NEW_PAIR
}

#[derive(Default)]
pub struct Pairs {
    /// By slot, then [`VIEW`] or [`WATCHERS`]. In no order, but that a new pair goes to the end.
    lists: Vec<[Vec<Slot>; 2]>,
    list_bytes: usize,
}

impl Pairs {
    pub fn cover(&mut self, slot: Slot) {
        memory::cover(&mut self.lists, slot);
    }

    #[inline(always)]
    pub fn list(&self, slot: Slot, side: usize) -> &[Slot] {
        &self.lists[slot as usize][side]
    }

    pub fn involves(&self, slot: Slot) -> bool {
        self.lists[slot as usize].iter().any(|list| !list.is_empty())
    }

    /// Reads the list on one `side`, which is likely in the cache. If that is long, as a world boss's is, the
    /// other one may be shorter.
    #[inline(always)]
    pub fn contains(&self, pair: Pair, side: usize) -> bool {
        let length = |side: usize| self.list(pair[side], side).len();
        let side = if length(side) > LONG_LIST && length(1 - side) < length(side) { 1 - side } else { side };
        self.list(pair[side], side).contains(&pair[1 - side])
    }

    #[inline(always)]
    pub fn link(&mut self, pair: Pair) {
        for side in [VIEW, WATCHERS] {
            self.list_bytes += memory::push_counted(&mut self.lists[pair[side] as usize][side], pair[1 - side]);
        }
    }

    /// Removes pairs that exist, each named once. Leaves `pairs` in another order.
    #[inline]
    pub fn unlink(&mut self, pairs: &mut [Pair], marks: &mut Marks) {
        for side in [VIEW, WATCHERS] {
            let mut postponed = 0;
            for at in 0..pairs.len() {
                if self.list(pairs[at][side], side).len() > LONG_LIST {
                    pairs.swap(postponed, at);
                    postponed += 1;
                } else {
                    self.remove_entry(pairs[at], side);
                }
            }
            if postponed > 0 {
                self.remove_from_long_lists(&mut pairs[..postponed], side, marks);
            }
        }
    }

    /// Frees the lists of a slot that has no pairs.
    pub fn free(&mut self, slot: Slot) {
        self.list_bytes -= std::mem::take(&mut self.lists[slot as usize]).iter().map(Vec::bytes).sum::<usize>();
    }

    /// `kept` has the old slot of each new one.
    pub fn renumber(&mut self, kept: &[Slot], new_slots: &[Slot]) {
        self.lists = kept.iter().map(|&old| std::mem::take(&mut self.lists[old as usize])).collect();
        self.lists.iter_mut().flatten().flatten().for_each(|slot| *slot = new_slots[*slot as usize]);
        self.shrink_to_fit();
    }

    pub fn shrink_to_fit(&mut self) {
        self.lists.iter_mut().flatten().for_each(Vec::shrink_to_fit);
        self.list_bytes = self.lists.iter().flatten().map(Vec::bytes).sum();
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes() + self.list_bytes
    }

    #[inline(always)]
    fn remove_entry(&mut self, pair: Pair, side: usize) {
        self.list_bytes -= memory::remove_counted(&mut self.lists[pair[side] as usize][side], pair[1 - side]);
    }

    fn remove_from_long_lists(&mut self, pairs: &mut [Pair], side: usize, marks: &mut Marks) {
        pairs.sort_unstable_by_key(|pair| pair[side]);
        for run in pairs.chunk_by(|a, b| a[side] == b[side]) {
            if run.len() < 16 {
                run.iter().for_each(|&pair| self.remove_entry(pair, side));
                continue;
            }
            marks.reset();
            run.iter().for_each(|pair| marks.set_judged(pair[1 - side]));
            let list = &mut self.lists[run[0][side] as usize][side];
            list.retain(|&other| !marks.is_judged(other));
            self.list_bytes -= memory::shrink_if_thin(list);
        }
    }
}
