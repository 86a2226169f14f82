//! The memory that a search writes to, so that an index is only read.

use super::{Block, Entry, Found};
use crate::memory::{self, Footprint};

/// Holds the answer to the latest search.
#[derive(Default)]
pub struct Scratch<const D: usize> {
    picks: Vec<u32>,
    /// For a structure that does not keep the wanted points in blocks.
    pub(super) collected: Collected<D>,
}

impl<const D: usize> Scratch<D> {
    /// Room for the numbers of so many blocks.
    #[inline]
    pub(super) fn picks(&mut self, blocks: usize) -> &mut [u32] {
        memory::cover(&mut self.picks, blocks as u32);
        &mut self.picks
    }

    pub fn bytes(&self) -> usize {
        self.picks.bytes() + self.collected.blocks.bytes() + self.collected.picks.bytes()
    }
}

/// An answer put together point by point.
#[derive(Default)]
pub struct Collected<const D: usize> {
    blocks: Vec<Block<D>>,
    picks: Vec<u32>,
}

impl<const D: usize> Collected<D> {
    /// Starts a new answer.
    #[inline]
    pub fn cleared(&mut self) -> &mut Self {
        self.blocks.clear();
        self.picks.clear();
        self
    }

    #[inline]
    pub fn push(&mut self, entry: &Entry<D>) {
        if self.blocks.last().is_none_or(Block::is_full) {
            memory::push(&mut self.picks, self.blocks.len() as u32);
            memory::push(&mut self.blocks, Block::EMPTY);
        }
        if let Some(block) = self.blocks.last_mut() {
            block.push(entry);
        }
    }

    pub fn found(&self) -> Found<'_, D> {
        Found { blocks: &self.blocks, picks: &self.picks }
    }
}
