//! `max_bytes` within a change: what a delta will cost is worked out while it is decided, and the rest waits.

use super::cap::after_compaction;
use super::commit::Store;
use super::delta::Delta;
use super::marks::Marks;
use super::pairs::{Pair, VIEW, WATCHERS, pair_on};
use crate::Slot;

/// What a pair takes from being decided until it is delivered. A new one also takes its place in two sets.
const BYTES_PER_LEAVE: usize = 40;
const BYTES_PER_ENTER: usize = 48;
/// What a move takes in the queue, with its place in a batch.
const BYTES_PER_MOVE: usize = 56;

/// The least that a stored pair counts for, so that there is room for the leaves when all of them end.
pub const BYTES_PER_STORED_PAIR: usize = 24;

/// About how many new pairs are kept at a stop. Deciding pairs is quick, storing and delivering them is not.
const KEPT_AT_A_STOP: usize = if cfg!(any(test, feature = "oracle")) { 50 } else { 1 << 19 };

/// Whether a change to one entity, which goes through however full the store is, may begin one more pair.
pub fn fits_one_change(delta: &Delta, max_bytes: usize) -> bool {
    delta.enters.len() * BYTES_PER_ENTER < max_bytes
}

/// Which steps of a change go through whatever they cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    /// None.
    Metered,
    /// The first.
    FirstStep,
    /// All.
    Unmetered,
}

/// How things stand before a change is decided.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The cap.
    pub max_bytes: usize,
    /// The memory held, without the scratch space that this change will use again.
    pub held_bytes: usize,
    /// Whether pairs can fire moves.
    pub has_moves: bool,
    /// Whether anything takes memory for those.
    pub queues_moves: bool,
}

#[derive(Clone, Copy)]
struct Checkpoint<Cursor> {
    cursor: Cursor,
    /// Of the leaves, enters, moved and removed.
    lengths: [usize; 4],
    moves: usize,
}

/// Takes a change one step at a time. A `Cursor` says how far the caller has got.
pub struct Meter<Cursor> {
    max_bytes: usize,
    held_bytes: usize,
    pair_count: usize,
    reserved_per_move: usize,
    bytes_per_move: usize,
    admission: Admission,
    /// Up to this many leaves, enters and moves in all fit whatever they are.
    sure_to_fit: usize,
    has_progressed: bool,
    moves: usize,
    /// Where a stop goes back to, once there are many enters.
    fallback: Option<Checkpoint<Cursor>>,
}

impl<Cursor: Copy> Meter<Cursor> {
    /// A meter for one change.
    #[inline]
    pub fn new(allowance: Allowance, store: &Store, admission: Admission) -> Self {
        let per_move = |applies: bool| if applies { BYTES_PER_MOVE } else { 0 };
        let held_bytes = after_compaction(allowance.held_bytes, store);
        let committed = held_bytes.max(store.pairs().count() * (BYTES_PER_STORED_PAIR + BYTES_PER_MOVE));
        Self {
            max_bytes: allowance.max_bytes,
            held_bytes,
            sure_to_fit: allowance.max_bytes.saturating_sub(committed) / (BYTES_PER_ENTER + BYTES_PER_MOVE),
            pair_count: store.pairs().count(),
            reserved_per_move: per_move(allowance.has_moves),
            bytes_per_move: per_move(allowance.queues_moves),
            admission,
            has_progressed: false,
            moves: 0,
            fallback: None,
        }
    }

    /// Takes the step at `cursor`, which returns how many moves it will fire.
    ///
    /// If there is no room for it, it is undone, perhaps with some before it. The error says where the undone begin.
    #[inline(always)]
    pub fn step(
        &mut self,
        cursor: Cursor,
        delta: &mut Delta,
        decide: impl FnOnce(&mut Delta) -> usize,
    ) -> Result<(), Cursor> {
        let lengths = [delta.leaves.len(), delta.enters.len(), delta.moved.len(), delta.removed.len()];
        let before = Checkpoint { cursor, lengths, moves: self.moves };
        if lengths[1] > KEPT_AT_A_STOP + lengths[0] {
            self.fallback.get_or_insert(before);
        }
        self.moves += decide(delta);
        let (leaves, enters) = (delta.leaves.len(), delta.enters.len());
        let adds_pairs = enters - lengths[1] > leaves - lengths[0] && enters > leaves;
        if self.admission == Admission::FirstStep {
            self.admission = Admission::Metered;
        } else if self.admission == Admission::Unmetered || leaves + enters + self.moves <= self.sure_to_fit {
            // Nothing to work out.
        } else if adds_pairs && !self.has_room_for_pairs(leaves, enters) {
            return Err(self.undo(self.fallback.unwrap_or(before), delta));
        } else if self.has_progressed && !self.has_room_for_events(leaves, enters) {
            return Err(self.undo(before, delta));
        }
        self.has_progressed |= leaves + enters + self.moves > 0;
        Ok(())
    }

    /// After a stop: ends the pairs of the unsettled that no longer `hold`, which may be what makes room next time.
    ///
    /// The views of those marked in `under_review` are not judged from the other end.
    pub fn prune(&self, store: &Store, under_review: &Marks, delta: &mut Delta, holds: impl Fn(Pair, usize) -> bool) {
        let is_present = |slot: Slot| !store.records()[slot].is_removed;
        for at in 0..delta.unsettled.len() {
            let slot = delta.unsettled[at];
            if !is_present(slot) || !self.has_room_for_events(delta.leaves.len(), delta.enters.len()) {
                continue;
            }
            for side in [VIEW, WATCHERS] {
                let is_mine = |&other: &Slot| is_present(other) && (side == VIEW || !under_review.is_marked(other));
                for other in store.pairs().set(slot, side).iter().filter(is_mine) {
                    let pair = pair_on(side, slot, other);
                    delta.decide(pair, true, holds(pair, side));
                }
            }
        }
    }

    /// Whether one more pair may begin.
    pub fn has_room_for_an_enter(&self, delta: &Delta) -> bool {
        let (leaves, enters) = (delta.leaves.len(), delta.enters.len() + 1);
        enters <= leaves
            || if self.admission != Admission::Metered {
                fits_one_change(delta, self.max_bytes)
            } else {
                self.has_room_for_pairs(leaves, enters)
            }
    }

    /// Pairs grow only while there is room left for the leaves and moves that they will fire.
    fn has_room_for_pairs(&self, leaves: usize, enters: usize) -> bool {
        let reserved = self.pair_count.saturating_sub(leaves) * (BYTES_PER_STORED_PAIR + self.reserved_per_move);
        let new = enters * (BYTES_PER_ENTER + self.reserved_per_move / 2);
        self.held_bytes.max(reserved) + new <= self.max_bytes
    }

    /// Moves have what is left under the cap, or an eighth of it. Leaves may go further, as they give memory back.
    #[inline]
    fn has_room_for_events(&self, leaves: usize, enters: usize) -> bool {
        let moves = self.moves * self.bytes_per_move;
        let all = moves + leaves * BYTES_PER_LEAVE + enters * BYTES_PER_ENTER;
        moves <= self.max_bytes.saturating_sub(self.held_bytes).max(self.max_bytes / 8)
            && (self.held_bytes + all) / 5 <= self.max_bytes / 2
    }

    #[cold]
    fn undo(&mut self, to: Checkpoint<Cursor>, delta: &mut Delta) -> Cursor {
        let [leaves, enters, moved, removed] = to.lengths;
        delta.leaves.truncate(leaves);
        delta.enters.truncate(enters);
        delta.moved.truncate(moved);
        delta.removed.truncate(removed);
        self.moves = to.moves;
        to.cursor
    }
}
