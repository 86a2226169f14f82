//! Points in blocks, laid out for the vector kernel.

use std::array;

use super::{Entry, Role};
use crate::Slot;

/// Points per block: one vector of doubles. Larger blocks would stand mostly empty on a thinly peopled map.
pub const LANES: usize = 4;

/// Up to [`LANES`] points. Unused lanes hold stale numbers, and are in neither role mask.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Block<const D: usize> {
    pub coordinates: [[f64; LANES]; D],
    pub watchers: u8,
    pub markers: u8,
    pub(super) len: u8,
    /// The first block of this block's bucket.
    pub(super) head: u32,
    /// In a bucket's first block: whatever its index wants to remember.
    pub(super) owner: u32,
    pub slots: [Slot; LANES],
}

impl<const D: usize> Block<D> {
    pub const EMPTY: Self =
        Self { coordinates: [[0.0; LANES]; D], watchers: 0, markers: 0, len: 0, head: 0, owner: 0, slots: [0; LANES] };

    #[inline]
    pub fn get(&self, lane: usize) -> Entry<D> {
        Entry {
            slot: self.slots[lane],
            position: array::from_fn(|axis| self.coordinates[axis][lane]),
            role: Role { watcher: self.watchers >> lane & 1 != 0, marker: self.markers >> lane & 1 != 0 },
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<D>> {
        (0..usize::from(self.len)).map(|lane| self.get(lane))
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        usize::from(self.len) == LANES
    }

    /// Returns the lane that the entry takes.
    #[inline]
    pub fn push(&mut self, entry: &Entry<D>) -> usize {
        let lane = usize::from(self.len);
        self.set(lane, entry);
        self.len += 1;
        lane
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, entry: &Entry<D>) {
        self.slots[lane] = entry.slot;
        for axis in 0..D {
            self.coordinates[axis][lane] = entry.position[axis];
        }
        self.set_role(lane, entry.role);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Entry<D> {
        self.len -= 1;
        let lane = usize::from(self.len);
        let last = self.get(lane);
        self.set_role(lane, Role::default());
        last
    }

    #[inline]
    fn set_role(&mut self, lane: usize, role: Role) {
        self.watchers = self.watchers & !(1 << lane) | u8::from(role.watcher) << lane;
        self.markers = self.markers & !(1 << lane) | u8::from(role.marker) << lane;
    }
}

/// The answer to a search: the blocks whose numbers are in `picks`. Only an empty one may come twice.
#[derive(Clone, Copy)]
pub struct Found<'a, const D: usize> {
    pub blocks: &'a [Block<D>],
    pub picks: &'a [u32],
}

/// Some blocks to measure.
pub trait Blocks<const D: usize>: Copy {
    /// There are no more than this.
    fn most(self) -> usize;

    fn for_each(self, visit: impl FnMut(&Block<D>));
}

impl<const D: usize> Blocks<D> for Found<'_, D> {
    #[inline(always)]
    fn most(self) -> usize {
        self.picks.len()
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(&Block<D>)) {
        for &pick in self.picks {
            visit(&self.blocks[pick as usize]);
        }
    }
}
