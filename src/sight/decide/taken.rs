//! The entities that one change settles.

use crate::Slot;
use crate::geometry::Point;
use crate::sight::state::Sight;
use crate::store::{Column, Edit};

/// A changed entity to settle.
#[derive(Clone, Copy)]
pub struct Taken {
    pub slot: Slot,
    pub edit: Edit,
    /// Whether its watchers are to hear that it has moved.
    pub has_moved: bool,
    /// Whether it was lit or darkened for a group.
    pub is_relit: bool,
}

/// Lists the `count` that have waited longest, the removed first.
pub fn take_from_line<const D: usize>(
    sight: Sight<D>,
    origins: &Column<Point<D>>,
    count: usize,
    taken: &mut Vec<Taken>,
) {
    let (line, has_moves, mut removals) = (sight.store.line(), sight.config().moves, 0);
    // Once other pairs are judged while an entity waits, what it has done since says too little about its own.
    let least = if count == line.len() && !sight.store.has_leftovers() { Edit::Harmless } else { Edit::Changed };
    taken.reserve_exact(count);
    for &slot in line.range(..count) {
        let record = &sight.store.records()[slot];
        let has_moved = has_moves && !record.is_removed && origins[slot] != *sight.position(slot);
        taken.push(Taken { slot, edit: record.edit.map_or(least, |edit| edit.max(least)), has_moved, is_relit: false });
        removals += usize::from(record.is_removed);
    }
    if removals > 0 {
        taken.sort_by_key(|taken| !sight.is_removed(taken.slot));
    }
}

/// Has the watchers of the `relit` judged too. They may be listed twice, or be taken already.
pub fn take_relit<const D: usize>(sight: Sight<D>, mut relit: Vec<Slot>, taken: &mut Vec<Taken>) {
    relit.sort_unstable();
    relit.dedup();
    let mut is_taken = vec![false; relit.len()];
    for taken in taken.iter_mut() {
        if let Ok(at) = relit.binary_search(&taken.slot) {
            (taken.is_relit, is_taken[at]) = (true, true);
        }
    }
    let others = relit.into_iter().zip(is_taken).filter(|&(slot, is_taken)| !is_taken && !sight.is_removed(slot));
    taken.extend(others.map(|(slot, _)| Taken { slot, edit: Edit::Harmless, has_moved: false, is_relit: true }));
}
