//! Unordered sets of points, as chains of pooled blocks: the cells of a grid, the leaves of a tree.

use super::{Block, Entry, Found, LANES, Place, Scratch};
use crate::geometry::{Aabb, Point};
use crate::memory::{self, Footprint};
use crate::{Slot, kernel};

/// A bucket is known by its first block, which never changes.
pub type Bucket = u32;

/// Block 0 stays empty and stands for no block, so that picking needs no branches.
pub const NONE: u32 = 0;

/// So many blocks stay in the processor's cache.
const CACHED_BLOCKS: usize = 4096;

/// How often one search may call [`Picker::pick_anyway`].
pub const MOST_PICKED_ANYWAY: usize = 12;

/// All the buckets of one index. In a chain only the second block, or a lone first one, may have room.
pub struct Buckets<const D: usize> {
    blocks: Vec<Block<D>>,
    /// The next block of each one's chain. Kept apart, it stays in the cache when the blocks no longer fit.
    next: Vec<u32>,
    first_free: u32,
}

/// A search under way.
pub struct Picker<'a, const D: usize> {
    blocks: &'a [Block<D>],
    next: &'a [u32],
    picks: &'a mut [u32],
    picked: usize,
    may_have_chains: bool,
}

impl<const D: usize> Buckets<D> {
    pub fn new() -> Self {
        Self { blocks: vec![Block::EMPTY], next: vec![NONE], first_free: NONE }
    }

    /// Starts an empty bucket.
    pub fn open(&mut self, owner: u32) -> Bucket {
        let bucket = self.allocate();
        let block = &mut self.blocks[bucket as usize];
        (block.head, block.owner, self.next[bucket as usize]) = (bucket, owner, NONE);
        bucket
    }

    /// Gives back an empty bucket.
    pub fn close(&mut self, bucket: Bucket) {
        self.next[bucket as usize] = self.first_free;
        self.first_free = bucket;
    }

    #[inline]
    pub fn push(&mut self, bucket: Bucket, entry: &Entry<D>, places: &mut [Place]) {
        let mut block = self.last_filled(bucket);
        if self.blocks[block as usize].is_full() {
            block = self.allocate();
            let rest = std::mem::replace(&mut self.next[bucket as usize], block);
            (self.blocks[block as usize].head, self.next[block as usize]) = (bucket, rest);
        }
        let lane = self.blocks[block as usize].push(entry);
        places[entry.slot as usize].lane = block * LANES as u32 + lane as u32;
    }

    /// Takes any point out of a bucket.
    #[inline]
    pub fn pop(&mut self, bucket: Bucket) -> Option<Entry<D>> {
        let block = self.last_filled(bucket);
        let last = &mut self.blocks[block as usize];
        if last.len == 0 {
            return None;
        }
        let entry = last.pop();
        if last.len == 0 && block != bucket {
            self.next[bucket as usize] = self.next[block as usize];
            self.close(block);
        }
        Some(entry)
    }

    /// Takes a slot out, and returns the bucket that it was in.
    #[inline]
    pub fn remove(&mut self, slot: Slot, places: &mut [Place]) -> Bucket {
        let place = places[slot as usize];
        let bucket = self.bucket_at(place);
        if let Some(filler) = self.pop(bucket).filter(|filler| filler.slot != slot) {
            let (block, lane) = split(place);
            self.blocks[block].set(lane, &filler);
            places[filler.slot as usize].lane = place.lane;
        }
        bucket
    }

    #[inline]
    pub fn get(&self, place: Place) -> Entry<D> {
        let (block, lane) = split(place);
        self.blocks[block].get(lane)
    }

    #[inline]
    pub fn prefetch(&self, place: Place) {
        let block = &self.blocks[split(place).0];
        // It may lie across three cache lines.
        kernel::prefetch_ends(block);
        kernel::prefetch(&block.coordinates[D - 1][LANES - 1]);
    }

    #[inline]
    pub fn set_position(&mut self, place: Place, position: &Point<D>) {
        let (block, lane) = split(place);
        let block = &mut self.blocks[block];
        for axis in 0..D {
            block.coordinates[axis][lane] = position[axis];
        }
    }

    #[inline]
    pub fn bucket_at(&self, place: Place) -> Bucket {
        self.blocks[split(place).0].head
    }

    #[inline]
    pub fn owner(&self, bucket: Bucket) -> u32 {
        self.blocks[bucket as usize].owner
    }

    pub fn is_empty(&self, bucket: Bucket) -> bool {
        self.blocks[bucket as usize].len == 0
    }

    /// The position of some point in a bucket that is not empty.
    pub fn any_point(&self, bucket: Bucket) -> Point<D> {
        self.blocks[bucket as usize].get(0).position
    }

    /// Whether about a quarter of the blocks or more lie in an area, judging by a few.
    pub fn has_large_share_in(&self, area: &Aabb<D>) -> bool {
        const SAMPLES: usize = 8;
        let sample = self.blocks[1..].iter().step_by(self.blocks.len() / SAMPLES + 1);
        sample.filter(|block| area.contains(&block.get(0).position)).nth(SAMPLES / 4 - 1).is_some()
    }

    /// What it costs to return everything.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub fn picker<'a>(&'a self, scratch: &'a mut Scratch<D>) -> Picker<'a, D> {
        let picks = scratch.picks(self.blocks.len() + MOST_PICKED_ANYWAY);
        Picker { blocks: &self.blocks, next: &self.next, picks, picked: 0, may_have_chains: false }
    }

    pub fn everything<'a>(&'a self, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let mut picker = self.picker(scratch);
        for (number, block) in picker.blocks.iter().enumerate() {
            picker.pick(if block.len > 0 { number as u32 } else { NONE });
        }
        Found { blocks: picker.blocks, picks: &picker.picks[..picker.picked] }
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        self.next.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.blocks.bytes() + self.next.bytes()
    }

    /// Panics unless the chain is packed and `places` leads to its points. Returns those.
    pub fn validate(&self, bucket: Bucket, places: &[Place]) -> Vec<Entry<D>> {
        let mut entries = Vec::new();
        let mut number = bucket;
        while number != NONE {
            let block = &self.blocks[number as usize];
            assert_eq!(block.head, bucket);
            assert!(block.is_full() || number == self.last_filled(bucket));
            assert_eq!(u32::from(block.watchers | block.markers), (1 << block.len) - 1);
            for (lane, entry) in block.entries().enumerate() {
                assert_eq!(split(places[entry.slot as usize]), (number as usize, lane));
                entries.push(entry);
            }
            number = self.next[number as usize];
        }
        entries
    }

    #[inline]
    fn last_filled(&self, bucket: Bucket) -> u32 {
        let second = self.next[bucket as usize];
        if second == NONE { bucket } else { second }
    }

    fn allocate(&mut self) -> u32 {
        if self.first_free == NONE {
            memory::push(&mut self.blocks, Block::EMPTY);
            memory::push(&mut self.next, NONE);
            return self.blocks.len() as u32 - 1;
        }
        let block = self.first_free;
        self.first_free = self.next[block as usize];
        block
    }
}

impl<'a, const D: usize> Picker<'a, D> {
    /// Adds a bucket, or nothing for [`NONE`]. No bucket may be picked twice.
    #[inline]
    pub fn pick(&mut self, bucket: Bucket) {
        self.picks[self.picked] = bucket;
        self.picked += usize::from(bucket != NONE);
        self.may_have_chains = true;
    }

    /// Adds even [`NONE`]. Measuring a few empty blocks is cheaper than mispredicting how many others there are.
    #[inline]
    pub fn pick_anyway(&mut self, bucket: Bucket) {
        self.picks[self.picked] = bucket;
        self.picked += 1;
        self.may_have_chains |= self.next[bucket as usize] != NONE;
    }

    /// Follows all the chains in one loop: a loop for each would mispredict its end.
    #[inline(always)]
    pub fn finish(mut self) -> Found<'a, D> {
        let mut followed = if self.may_have_chains { 0 } else { self.picked };
        while followed < self.picked {
            self.pick(self.next[self.picks[followed] as usize]);
            followed += 1;
        }
        if self.blocks.len() > CACHED_BLOCKS {
            for block in self.picks[..self.picked].iter().map(|&number| &self.blocks[number as usize]) {
                kernel::prefetch(&block.coordinates[0][0]);
                kernel::prefetch(&block.slots[LANES - 1]);
            }
        }
        Found { blocks: self.blocks, picks: &self.picks[..self.picked] }
    }
}

#[inline]
fn split(place: Place) -> (usize, usize) {
    (place.lane as usize / LANES, place.lane as usize % LANES)
}
