//! What a processor must offer for the kernel to run on it.

use crate::Slot;
use crate::index::LANES;

/// One number for each point of a block.
pub trait Lanes: Copy {
    fn splat(value: f64) -> Self;
    fn load(values: &[f64; LANES]) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    /// A bit for each lane that is at most `bound`'s.
    fn at_most(self, bound: Self) -> u8;

    /// The slots whose bits are set, in order, and then any.
    #[inline(always)]
    fn compress(slots: &[Slot; LANES], mask: u8) -> [Slot; LANES] {
        COMPRESSED[usize::from(mask) % COMPRESSED.len()].map(|lane| slots[lane as usize % LANES])
    }
}

/// For each lane mask: the lanes whose bits are set, and then zeros.
pub static COMPRESSED: [[u32; LANES]; 1 << LANES] = {
    let (mut table, mut mask) = ([[0; LANES]; 1 << LANES], 1);
    while mask < table.len() {
        let rest = table[mask & (mask - 1)];
        table[mask] = [mask.trailing_zeros(), rest[0], rest[1], rest[2]];
        mask += 1;
    }
    table
};

/// Work that is written once, for any lanes.
pub trait Job {
    fn run<L: Lanes>(self);
}
