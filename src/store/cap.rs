//! `max_bytes` between changes: counting memory, refusing changes, and giving memory back.

use super::commit::Store;
use super::retired::{Discard, Retired};
use crate::error::{Error, Result};
use crate::memory::{DEFAULT_MAX_BYTES, MAX_ENTITIES};
use crate::{Id, Slot};

/// At the cap, a compaction is tried whenever one in this many entities has gone since the last.
const GONE_PER_COMPACTION: usize = 200;

/// Away from the cap, a compaction moves this many entities, and some more for each that the change has removed.
const FEW_TO_COMPACT: usize = 1024;
const COMPACTED_PER_FREED: usize = 4;

/// With more slots than this for each entity, it is done however many are left.
const MOST_SLOTS_PER_USED: usize = 200;

/// Below this share of a cap that is not tiny, so many changes to single entities cannot reach it. They go uncounted.
const UNCOUNTED_SHARE: usize = 64;
const UNCOUNTED_CHANGES: u8 = 15;
const TINY_CAP: usize = 16 << 20;

/// What the leave of a pair takes in the queue.
const BYTES_PER_QUEUED_LEAVE: usize = 16;

/// How much memory a change may have taken. Each covers those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    /// None.
    None,
    /// At most in proportion to the number of entities, as a change to one of them does.
    Small,
    /// Any amount.
    Any,
}

/// The cap of a space or a collider, and how it stands.
pub struct MemoryCap {
    max_bytes: usize,
    counted: usize,
    /// Whether a limit was reached at the last count, so that the next change must look again.
    is_full: bool,
    /// How many more small changes need no count.
    grace: u8,
    retired: Retired,
}

impl MemoryCap {
    /// A cap with nothing counted yet.
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, counted: 0, is_full: false, grace: 0, retired: Retired::default() }
    }

    /// The cap.
    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// Whether changes that can be refused are.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// The heap memory that it holds itself.
    pub fn bytes(&self) -> usize {
        self.retired.bytes()
    }

    /// The memory as of the last change that may have raised it.
    #[inline]
    pub fn counted(&self) -> usize {
        self.counted
    }
}

/// A space or a collider, as the memory policy sees it.
pub trait Capped {
    /// Its cap and its store.
    fn accounts(&mut self) -> (&mut MemoryCap, &Store);
    /// The heap memory that it holds, queued events included.
    fn held_bytes(&self) -> usize;
    /// Whether an observer would hear leaves.
    fn queues_leaves(&self) -> bool;
    /// Gives back all scratch space.
    fn trim(&mut self);
    /// Compacts its store, and all that it keeps by slot.
    fn compact(&mut self, discard: Discard);
}

/// The slot of an entity that may be changed. An unknown id is refused before a lack of memory is.
#[inline]
pub fn slot_to_change(owner: &mut impl Capped, id: Id) -> Result<Slot> {
    let (cap, store) = owner.accounts();
    let slot = store.records().require(id)?;
    if cap.is_full { make_room(owner).and_then(|()| owner.accounts().1.records().require(id)) } else { Ok(slot) }
}

/// Lets a change through if there is memory for it. Making room may give out new slots.
#[inline]
pub fn check(owner: &mut impl Capped) -> Result<()> {
    if owner.accounts().0.is_full { make_room(owner) } else { Ok(()) }
}

/// Lets a change through if there is memory for it and for `bytes` more.
pub fn check_room_for(owner: &mut impl Capped, bytes: usize) -> Result<()> {
    check(owner)?;
    let max_bytes = owner.accounts().0.max_bytes;
    if bytes > 0 && owner.held_bytes().saturating_add(bytes) > max_bytes {
        Err(Error::OverLimit(max_bytes))
    } else {
        Ok(())
    }
}

/// Follows a change. This is the one place where memory is counted.
#[inline]
pub fn count(owner: &mut impl Capped, growth: Growth) {
    let cap = owner.accounts().0;
    match growth {
        Growth::None => {}
        Growth::Small if cap.grace > 0 => cap.grace -= 1,
        _ => recount(owner),
    }
}

#[inline(never)]
fn recount(owner: &mut impl Capped) {
    let (bytes, queues_leaves) = (owner.held_bytes(), owner.queues_leaves());
    let (cap, store) = owner.accounts();
    // Implicit pairs take no memory, until an observer removes the whole crowd and all their leaves are queued.
    let owes_too_many_leaves = queues_leaves
        && store.pair_count().saturating_mul(BYTES_PER_QUEUED_LEAVE) > cap.max_bytes.max(DEFAULT_MAX_BYTES);
    cap.counted = bytes;
    cap.is_full = bytes > cap.max_bytes || store.records().slots_in_use() >= MAX_ENTITIES || owes_too_many_leaves;
    let is_far_below = !cap.is_full && cap.max_bytes >= TINY_CAP && bytes < cap.max_bytes / UNCOUNTED_SHARE;
    cap.grace = if is_far_below { UNCOUNTED_CHANGES } else { 0 };
}

/// Gives back, after a commit, what is no longer worth keeping. The memory must be counted afterwards.
#[inline]
pub fn tidy(owner: &mut impl Capped) {
    let (cap, store) = owner.accounts();
    let (is_full, records) = (cap.is_full || store.was_stopped, store.records());
    let (used, slots, freed) = (records.slots_in_use(), records.capacity(), store.last_freed);
    // A compaction takes time for each entity that is left. It waits until that is in proportion to the change, so
    // that a large crowd which leaves slowly causes no long tick. Until then, newcomers use the room.
    let is_quick = used <= FEW_TO_COMPACT + COMPACTED_PER_FREED * freed || used < slots / MOST_SLOTS_PER_USED;
    if is_sparse(used, slots, is_full) && (is_full || is_quick) {
        let (mut retired, has_left_slowly) = (Retired::default(), !is_full && freed < slots / MOST_SLOTS_PER_USED);
        owner.compact(&mut |table, bytes| {
            if has_left_slowly {
                retired.keep_if_large(table, bytes);
            }
        });
        owner.trim();
        owner.accounts().0.retired = retired;
    } else if is_full {
        trim(owner);
    } else if !cap.retired.drop_one() {
        return;
    }
    owner.accounts().0.grace = 0;
}

/// About what is left of `bytes` once the removed entities are gone and a full store has been compacted.
pub(super) fn after_compaction(bytes: usize, store: &Store) -> usize {
    let (used, slots) = (store.records().count(), store.records().capacity());
    if is_sparse(used, slots, true) { bytes / slots * used } else { bytes }
}

/// Whether so few slots are in use that compacting pays. It pays sooner at the cap.
fn is_sparse(used: usize, slots: usize, is_full: bool) -> bool {
    if is_full { used + 8 < slots / 2 } else { slots > 64 && used < slots / 5 }
}

#[cold]
fn trim(owner: &mut impl Capped) {
    owner.accounts().0.retired = Retired::default();
    owner.trim();
}

#[cold]
fn make_room(owner: &mut impl Capped) -> Result<()> {
    trim(owner);
    count(owner, Growth::Any);
    let (cap, store) = owner.accounts();
    // Tables grow in steps, and the last step passed the cap. With a few entities less, it is not taken again.
    if cap.is_full && store.freed_since_compaction * GONE_PER_COMPACTION > store.records().slots_in_use() {
        owner.compact(&mut |_, _| {});
        owner.trim();
        count(owner, Growth::Any);
    }
    let cap = owner.accounts().0;
    if cap.is_full { Err(Error::OverLimit(cap.max_bytes)) } else { Ok(()) }
}
