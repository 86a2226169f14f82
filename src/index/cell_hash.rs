//! A number for each of a few scattered cells.

use super::buckets::NONE;
use crate::memory::{Footprint, Map};

/// The filter has at least this many counters for each cell that it is made for.
const COUNTERS_PER_CELL: usize = 16;

/// A cell, aligned as its value is, so that an entry has no padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
struct Key<const D: usize>([i64; D]);

/// A hash table, with an optional filter that answers for most empty cells about as fast as an array would.
#[derive(Default)]
pub struct CellHash<const D: usize> {
    values: Map<Key<D>, u32>,
    /// How many set cells share each counter. A full counter stays full. The length is 0 or a power of two.
    filter: Vec<u8>,
}

impl<const D: usize> CellHash<D> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Makes a new filter, which stays quick until about `cells` are set.
    pub fn filter_for(&mut self, cells: usize) {
        self.filter = vec![0; (cells * COUNTERS_PER_CELL).next_power_of_two()];
        for &Key(cell) in self.values.keys() {
            let counter = counter_of(&cell, self.filter.len());
            self.filter[counter] = self.filter[counter].saturating_add(1);
        }
    }

    #[inline]
    pub fn get(&self, cell: &[i64; D]) -> u32 {
        if self.filter.get(counter_of(cell, self.filter.len())) == Some(&0) {
            return NONE;
        }
        self.values.get(&Key(*cell)).copied().unwrap_or(NONE)
    }

    /// Sets a cell, or with [`NONE`] clears it.
    pub fn set(&mut self, cell: &[i64; D], value: u32) {
        let change = match value {
            NONE => -i8::from(self.values.remove(&Key(*cell)).is_some()),
            _ => i8::from(self.values.insert(Key(*cell), value).is_none()),
        };
        let counter = counter_of(cell, self.filter.len());
        if let Some(count) = self.filter.get_mut(counter).filter(|count| **count < u8::MAX) {
            *count = count.wrapping_add_signed(change);
        }
    }

    /// The cells that are set, in no order.
    pub fn entries(&self) -> impl Iterator<Item = ([i64; D], u32)> {
        self.values.iter().map(|(&Key(cell), &value)| (cell, value))
    }

    pub fn bytes(&self) -> usize {
        self.values.bytes() + self.filter.bytes()
    }
}

/// Neighbours along x get neighbouring counters. The odd strides scatter the rows.
#[inline]
fn counter_of<const D: usize>(cell: &[i64; D], counters: usize) -> usize {
    const STRIDES: [usize; 3] = [1, 0x9E37_79B1, 0x85EB_CA6B];
    let sum = (0..D).fold(0usize, |sum, axis| sum.wrapping_add((cell[axis] as usize).wrapping_mul(STRIDES[axis])));
    sum & counters.wrapping_sub(1)
}
