//! The large tables that a compaction has replaced.
//!
//! Giving pages back to the system takes a millisecond for each ten megabytes. So after a crowd has left slowly, the
//! tables go one in each later change, and no tick pays for them all.

use std::any::Any;

use crate::memory::Footprint;

/// A smaller table is dropped at once.
const FEWEST_BYTES: usize = 1 << 20;

/// Takes a table that is no longer needed, with its bytes.
pub type Discard<'a> = &'a mut dyn FnMut(Box<dyn Any>, usize);

#[derive(Default)]
pub struct Retired(Vec<(Box<dyn Any>, usize)>);

impl Retired {
    pub fn keep_if_large(&mut self, table: Box<dyn Any>, bytes: usize) {
        if bytes >= FEWEST_BYTES {
            self.0.push((table, bytes));
        }
    }

    /// Returns whether there was one.
    #[inline]
    pub fn drop_one(&mut self) -> bool {
        self.0.pop().is_some()
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes() + self.0.iter().map(|(_, bytes)| bytes).sum::<usize>()
    }
}
