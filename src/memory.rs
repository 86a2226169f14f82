//! How containers grow, shrink and are counted.

use std::hash::BuildHasher;

use crate::kernel;

/// The default `max_bytes`.
pub const DEFAULT_MAX_BYTES: usize = 1 << 30;

/// A power of two. It leaves room beside a slot for a lane in 32 bits, and for a coordinate in 64.
pub const MAX_ENTITIES: usize = 1 << 28;

/// Scratch space up to this size is never worth giving back.
const KEPT_SCRATCH_BYTES: usize = 64 << 10;

/// A map with fixed seeds, which needs no process-wide state. Its order must never reach the events.
pub type Map<K, V> = std::collections::HashMap<K, V, FixedSeeds>;

/// The hasher of a [`Map`].
#[derive(Clone, Copy, Default)]
pub struct FixedSeeds;

impl BuildHasher for FixedSeeds {
    type Hasher = ahash::AHasher;

    #[inline(always)]
    fn build_hasher(&self) -> Self::Hasher {
        const SEEDS: ahash::RandomState = ahash::RandomState::with_seeds(1, 2, 3, 4);
        SEEDS.build_hasher()
    }
}

/// Heap memory held, in constant time.
pub trait Footprint {
    fn bytes(&self) -> usize;
}

impl<T> Footprint for Vec<T> {
    fn bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

impl<T> Footprint for std::collections::VecDeque<T> {
    fn bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

impl<T> Footprint for slab::Slab<T> {
    fn bytes(&self) -> usize {
        self.capacity() * size_of::<Option<T>>()
    }
}

impl<K, V> Footprint for Map<K, V> {
    fn bytes(&self) -> usize {
        let buckets = if self.capacity() == 0 { 0 } else { self.capacity().next_power_of_two() };
        buckets * (size_of::<(K, V)>() + 1)
    }
}

/// The bytes of a B-tree with `len` entries of type `T`, whose nodes are about half full.
pub fn tree_bytes<T>(len: usize) -> usize {
    len * (2 * size_of::<T>() + 4)
}

/// How much a full container grows: a quarter, since doubling would waste up to half of a space's memory.
pub fn growth(capacity: usize) -> usize {
    capacity / 4 + 4
}

/// Pushes, growing by [`growth`].
#[inline(always)]
pub fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(growth(list.capacity()));
    }
    list.push(item);
}

/// Pushes onto one of many small lists, whose memory is kept as a sum. Returns the bytes taken.
#[inline(always)]
pub fn push_counted(list: &mut Vec<u32>, item: u32) -> usize {
    let bytes = list.bytes();
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 2 + 4);
    }
    list.push(item);
    list.bytes() - bytes
}

/// Removes an item that is in such a list, which is in no order. Returns the bytes given back.
#[inline(always)]
pub fn remove_counted(list: &mut Vec<u32>, item: u32) -> usize {
    list.swap_remove(kernel::place_of(list, |other| other, item).expect("the item is in the list"));
    let bytes = list.bytes();
    if list.capacity() > 8 * list.len() + 256 {
        list.shrink_to(2 * list.len());
    }
    bytes - list.bytes()
}

/// Inserts, growing by [`growth`], and returns the key.
#[inline]
pub fn insert<T>(slab: &mut slab::Slab<T>, item: T) -> u32 {
    if slab.len() == slab.capacity() {
        slab.reserve_exact(growth(slab.capacity()));
    }
    slab.insert(item) as u32
}

/// Makes `list[index]` exist.
#[inline]
pub fn cover<T: Default>(list: &mut Vec<T>, index: u32) {
    while list.len() <= index as usize {
        push(list, T::default());
    }
}

/// Empties scratch space for its next use, and gives back what only an earlier peak needed.
#[inline(always)]
pub fn recycle<T>(scratch: &mut Vec<T>) {
    let used = scratch.len();
    scratch.clear();
    fit(scratch, used);
}

/// Fills scratch space with one value. If it must grow it is made anew, since the allocator can give zeros unwritten.
pub fn refill<T: Copy>(scratch: &mut Vec<T>, length: usize, value: T) {
    scratch.clear();
    fit(scratch, length);
    if scratch.capacity() < length {
        *scratch = vec![value; length + length / 8];
    }
    scratch.resize(length, value);
}

/// [`recycle`], which returns the bytes that are kept.
pub fn clear<T>(scratch: &mut Vec<T>) -> usize {
    recycle(scratch);
    scratch.bytes()
}

/// Shrinks empty scratch space that is far larger than its last use needed.
#[inline(always)]
fn fit<T>(scratch: &mut Vec<T>, used: usize) {
    if scratch.bytes() > KEPT_SCRATCH_BYTES && used < scratch.capacity() / 4 {
        scratch.shrink_to(2 * used);
    }
}
