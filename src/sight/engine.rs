//! The parts of a space, and the cycle that every change goes through: decide, commit, output.
//!
//! This is the only caller of `decide` and of the commit.

use slab::Slab;

use super::decide::{self, Scratch, SettleMode, TARGETS, Taken, implicit};
use super::output::Output;
use super::reader::Reader;
use super::reads::Reads;
use super::scene::{Config, Move, Scene, Side, Tie};
use super::state::Sight;
use crate::Slot;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::geometry::{Aabb, Point};
use crate::kernel::Report;
use crate::memory::{self, Footprint};
use crate::store::budget::{self, Budget, Budgeted};
use crate::store::{Allowance, BYTES_PER_STORED_PAIR, Column, Delta, Edit, Pair, Store};

// The output, and so its queue, comes first.
#[repr(C)]
pub struct Engine<const D: usize> {
    pub output: Output,
    pub scene: Scene<D>,
    pub store: Store,
    pub budget: Budget,
    pub readers: Slab<Box<dyn Reader<D>>>,
    /// For each entity that waits: where it was when last settled.
    origins: Column<Point<D>>,
    /// The moves of a `move_many` that is being read.
    pub staged: Vec<(Slot, Point<D>)>,
    taken: Vec<Taken>,
    scratch: Scratch<D>,
    /// Empty between changes.
    delta: Delta,
}

impl<const D: usize> Engine<D> {
    pub fn new(config: Config) -> Self {
        let (store, readers, staged, taken, scratch, delta) = Default::default();
        let (output, budget, origins) = (Output::new(D), Budget::new(config.max_bytes), Column::new(|| [0.0; D]));
        Self { output, scene: Scene::new(config), store, budget, readers, origins, staged, taken, scratch, delta }
    }

    #[inline(always)]
    pub fn sight(&self) -> Sight<'_, D> {
        Sight { scene: &self.scene, store: &self.store }
    }

    #[inline(always)]
    pub fn reads(&mut self) -> Reads<'_, D> {
        Reads { sight: Sight { scene: &self.scene, store: &self.store }, finder: &mut self.scratch.finder }
    }

    /// Puts an entity in line for the next flush. It was at `from` before this edit.
    #[inline(always)]
    pub fn enqueue(&mut self, slot: Slot, edit: Edit, from: Point<D>) {
        if self.store.enqueue(slot, edit) {
            self.origins[slot] = from;
        }
    }

    /// Moves an entity and all that it carries, and puts them in line.
    #[inline(always)]
    pub fn enqueue_move(&mut self, slot: Slot, to: Point<D>) -> Move<D> {
        let movement = self.scene.move_to(slot, to);
        self.enqueue(slot, movement.edit, movement.from);
        if self.scene.families().is_in_use() {
            self.carry_children(slot);
        }
        movement
    }

    /// Makes many moves, or none if the indexes would outgrow the cap: a tower takes far more for a crowd that spreads.
    pub fn enqueue_moves(&mut self, moves: &mut [(Slot, Point<D>)]) -> Result<()> {
        let max_bytes = self.budget.max_bytes();
        for at in 0..moves.len() {
            let Move { from, may_have_grown, .. } = self.enqueue_move(moves[at].0, moves[at].1);
            moves[at].1 = from;
            if may_have_grown && self.held_bytes() / 2 > max_bytes {
                moves[..=at].iter().rev().for_each(|&(slot, from)| _ = self.enqueue_move(slot, from));
                self.compact();
                return Err(Error::OverLimit(max_bytes));
            }
        }
        Ok(())
    }

    /// Puts in line one end of each pair whose line of sight may cross an area.
    pub fn enqueue_around(&mut self, area: &Aabb<2>) {
        for slot in decide::ends_near(&self.scene, area) {
            self.enqueue(slot, Edit::Changed, *self.scene.position(slot));
        }
    }

    /// Follows a move, now or at the next flush.
    #[inline(always)]
    pub fn after_move(&mut self, slot: Slot, Move { from, edit, may_have_grown }: Move<D>) -> Result<()> {
        if may_have_grown {
            budget::recount_after_small_change(self);
        }
        let config = self.scene.config();
        if config.deferred {
            self.enqueue(slot, edit, from);
        } else if edit > Edit::Harmless || config.moves || self.store.has_leftovers() {
            return self.step(slot, &from, edit);
        }
        Ok(())
    }

    /// Decides the implicit pairs of an entity that was just added.
    #[inline]
    pub fn begin_implicit_pairs(&mut self, slot: Slot) {
        if self.scene.has_implicit_views() {
            implicit::all_pairs(&self.scene, &mut self.scratch.finder, slot, Report::End, &mut self.delta.implicit);
        }
    }

    /// Decides those of an entity that is about to leave the scene.
    #[inline]
    pub fn end_implicit_pairs(&mut self, slot: Slot) {
        if self.scene.has_implicit_views() {
            implicit::all_pairs(&self.scene, &mut self.scratch.finder, slot, Report::Start, &mut self.delta.implicit);
        }
    }

    /// Follows [`Engine::end_implicit_pairs`] when the entity, which was at `from`, was only edited.
    pub fn renew_implicit_pairs(&mut self, slot: Slot, from: &Point<D>) {
        if !self.scene.stores_all() {
            self.begin_implicit_pairs(slot);
            let tells_moves = self.has_moved(slot, from) && self.output.wants_moves();
            implicit::keep_difference(&self.scene, &mut self.scratch, tells_moves, &mut self.delta.implicit);
        }
    }

    /// Follows any other edit of one entity, which was at `from`. Its implicit pairs must be decided already.
    #[inline]
    pub fn after_edit(&mut self, slot: Slot, from: Point<D>) -> Result<()> {
        if self.scene.config().deferred {
            self.enqueue(slot, Edit::Changed, from);
            budget::recount_after_small_change(self);
            return Ok(());
        }
        if self.scene.has_stored_views()
            || self.store.pairs().count() > 0
            || self.store.has_leftovers()
            || self.scene.has_lights()
        {
            let is_blocked = !self.take_one(slot, &from);
            return self.settle_one(is_blocked);
        }
        if self.store.records()[slot].is_removed {
            self.delta.removed.push(slot);
        }
        self.commit_and_tidy()
    }

    /// Follows a new override.
    pub fn after_override(&mut self, pair: Pair) -> Result<()> {
        if self.scene.config().deferred || self.store.has_leftovers() {
            return self.after_edit(pair[0], *self.scene.position(pair[0]));
        }
        decide::one_pair(Sight { scene: &self.scene, store: &self.store }, &mut self.scratch, pair, &mut self.delta);
        self.commit_and_tidy()
    }

    /// Settles what was put in line, unless that is for the next flush to do.
    pub fn after_enqueuing(&mut self) -> Result<()> {
        if self.scene.config().deferred {
            budget::recount_bytes(self);
            return Ok(());
        }
        self.flush(usize::MAX)
    }

    /// Settles the `most` entities that have waited longest.
    pub fn flush(&mut self, most: usize) -> Result<()> {
        let waiting = self.store.line().len();
        self.delta.taken = most.min(waiting);
        let sight = Sight { scene: &self.scene, store: &self.store };
        decide::take_from_line(sight, &self.origins, self.delta.taken, &mut self.taken);
        let is_blocked =
            self.scene.has_lights() && !self.relight(self.budget.max_bytes().saturating_sub(self.held_bytes()));
        self.settle_taken(most >= waiting, 0, is_blocked);
        let outcome = self.commit_and_tidy();
        self.output.queue.recycle_if_idle();
        budget::recount_bytes(self);
        outcome
    }

    /// Stores one watcher's view from now on.
    pub fn store_view(&mut self, watcher: Slot) {
        if !self.scene.stores_view(self.scene.profile(watcher)) {
            self.start_storing(watcher);
            self.scene.store_view(watcher);
        }
    }

    /// Stores every view from now on.
    #[cold]
    pub fn store_all_views(&mut self) -> Result<()> {
        // These pairs fire no events, so they take less than new ones do.
        budget::check_room_for(self, (self.store.pair_count() - self.store.pairs().count()) * BYTES_PER_STORED_PAIR)?;
        let is_implicit = |&slot: &Slot| !self.scene.stores_view(self.scene.profile(slot));
        let watchers: Vec<_> = self.store.records().present().map(|(slot, _)| slot).filter(is_implicit).collect();
        watchers.into_iter().for_each(|watcher| self.start_storing(watcher));
        self.scene.store_all();
        Ok(())
    }

    /// Gives a watcher another view, without an event for it.
    pub fn replace_view(&mut self, watcher: Slot, targets: &[Slot]) {
        let sight = Sight { scene: &self.scene, store: &self.store };
        self.readers.iter_mut().for_each(|(_, reader)| reader.view_will_be_replaced(sight, watcher));
        let old: Vec<_> = sight.view(watcher).iter().map(|target| [watcher, target]).collect();
        self.store.replace_silently(&old, &targets.iter().map(|&target| [watcher, target]).collect::<Vec<_>>());
    }

    fn start_storing(&mut self, watcher: Slot) {
        let mut pairs = Vec::new();
        implicit::for_each_pair(&self.scene, &mut self.scratch.finder, watcher, TARGETS, |pair| pairs.push(pair));
        self.store.start_storing(&pairs);
    }

    #[inline(always)]
    fn has_moved(&self, slot: Slot, from: &Point<D>) -> bool {
        self.scene.config().moves && from != self.scene.position(slot)
    }

    #[inline(never)]
    fn carry_children(&mut self, parent: Slot) {
        let mut carried = 0;
        // Moving one needs the whole scene, so the set cannot stay borrowed.
        while let Some(child) = self.scene.families().children(parent).next_from(&mut carried) {
            self.enqueue_move(child, self.scene.families().place_of(child, self.scene.position(parent)));
        }
    }

    #[inline(never)]
    fn step(&mut self, slot: Slot, from: &Point<D>, edit: Edit) -> Result<()> {
        let has_moved = self.has_moved(slot, from);
        let tells_moves = has_moved && self.output.wants_moves() && self.scene.has_implicit_views();
        let is_unusual = self.scene.config().layered || self.store.has_leftovers();
        if (is_unusual || self.scene.has_lights())
            && let Some(outcome) = self.settle_mover(slot, from, is_unusual, tells_moves)
        {
            return outcome;
        }
        if edit > Edit::Harmless || tells_moves {
            let sight = Sight { scene: &self.scene, store: &self.store };
            decide::step(sight, &mut self.scratch, slot, from, tells_moves, &mut self.delta);
        }
        if has_moved && self.scene.has_stored_views() {
            self.delta.moved.push(slot);
        }
        // A parent that gains places under limits brings all its riders into each of those views.
        if self.delta.enters.len() > self.store.records().capacity() || !self.delta.unsettled.is_empty() {
            let outcome = self.commit_and_tidy();
            budget::recount_bytes(self);
            return outcome;
        }
        if !self.delta.is_quiet() {
            let has_stored = !self.delta.enters.is_empty() || !self.readers.is_empty();
            self.commit();
            if self.output.queue.take_growth() {
                budget::recount_bytes(self);
            } else if has_stored || self.output.queue.wants(Kind::Batch) {
                budget::recount_after_small_change(self);
            }
        }
        Ok(())
    }

    /// Settles a mover like any other change, unless it turns out that a plain step will do.
    #[cold]
    fn settle_mover(&mut self, slot: Slot, from: &Point<D>, is_unusual: bool, tells_moves: bool) -> Option<Result<()>> {
        let is_blocked = !self.take_one(slot, from);
        if !is_unusual && !is_blocked && self.taken.iter().all(|taken| !taken.is_relit) {
            self.taken.clear();
            budget::recount_bytes(self);
            return None;
        }
        if self.scene.has_implicit_views() {
            let before = Side { position: from, ..self.scene.side(slot) };
            decide::step_implicit(&self.scene, &mut self.scratch.finder, before, tells_moves, &mut self.delta.implicit);
        }
        Some(self.settle_one(is_blocked))
    }

    /// Takes one entity, ahead of any that a stop has left waiting, and settles its lights. Returns whether they fit.
    fn take_one(&mut self, slot: Slot, from: &Point<D>) -> bool {
        let record = self.store.records()[slot];
        let from = if record.edit.is_some() { self.origins[slot] } else { *from };
        let has_moved = !record.is_removed && self.has_moved(slot, &from);
        self.taken.push(Taken { slot, edit: Edit::Changed, has_moved, is_relit: false });
        let fits = !self.scene.has_lights() || self.relight(self.budget.max_bytes());
        if !fits {
            self.enqueue(slot, Edit::Changed, from);
        }
        fits
    }

    /// Ends the change of the entity from [`Engine::take_one`].
    fn settle_one(&mut self, is_blocked: bool) -> Result<()> {
        let (is_alone, is_waiting) = (!self.store.has_leftovers(), self.sight().is_waiting(self.taken[0].slot));
        // Alone, it changes at most a few pairs of each other entity. With others, it may fill whole views.
        let is_small = is_alone && self.taken.len() == 1 && !self.scene.families().involves(self.taken[0].slot);
        self.settle_taken(is_alone, if is_small { usize::MAX } else { 1 }, is_blocked);
        if is_waiting {
            // Its place in the line keeps its slot.
            self.delta.removed.clear();
        }
        let outcome = self.commit_and_tidy();
        if !is_small || self.scene.families().is_in_use() {
            budget::recount_bytes(self);
        }
        // The caller has heard of an earlier stop already.
        outcome.or_else(|stop| if is_alone { Err(stop) } else { Ok(()) })
    }

    /// Settles the lights of the taken, and takes those whom that lights or darkens. Returns whether all fit in `room`.
    #[inline(never)]
    fn relight(&mut self, room: usize) -> bool {
        let (mut delta, mut relit) = (Delta::default(), Vec::new());
        let fits = decide::relight(
            Sight { scene: &self.scene, store: &self.store },
            &mut self.scratch,
            &self.taken,
            room,
            &mut delta,
        );
        let ((lights, details), note) = (self.scene.lights_mut(), &mut |slot| relit.push(slot));
        let changed = self.taken.iter().filter(|taken| taken.edit == Edit::Changed).map(|taken| taken.slot);
        lights.switch(&delta.leaves, false, note);
        for source in changed.clone() {
            let groups = details.groups(source, Tie::SharesWith);
            if fits || lights.counts_added_by(source, groups) == 0 {
                lights.share_with(source, groups, note);
            }
        }
        lights.switch(&delta.enters, true, note);
        changed.filter(|&slot| self.store.records()[slot].is_removed).for_each(|slot| lights.free(slot));
        decide::take_relit(Sight { scene: &self.scene, store: &self.store }, relit, &mut self.taken);
        fits
    }

    fn settle_taken(&mut self, is_complete: bool, free_steps: usize, is_blocked: bool) {
        let reused = || self.output.queue.spare_bytes() + self.delta.bytes();
        let allowance = Allowance {
            max_bytes: self.budget.max_bytes(),
            held_bytes: if free_steps == usize::MAX { 0 } else { self.held_bytes() - reused() },
            has_moves: self.scene.config().moves,
            queues_moves: self.output.wants_moves(),
        };
        let mode = SettleMode {
            is_complete,
            origins: &self.origins,
            allowance,
            free_steps,
            is_blocked,
            lists_reconfigured: !self.readers.is_empty(),
        };
        decide::settle(
            Sight { scene: &self.scene, store: &self.store },
            &mut self.scratch,
            &self.taken,
            mode,
            &mut self.delta,
        );
        memory::recycle(&mut self.taken);
    }

    #[inline(never)]
    fn commit_and_tidy(&mut self) -> Result<()> {
        let is_stopped = !self.delta.unsettled.is_empty();
        if is_stopped || self.store.has_leftovers() {
            // Those that wait on were settled here, unless they have yet to be.
            let newly_waiting = self.delta.unsettled.iter().filter(|&&slot| self.store.records()[slot].edit.is_none());
            for &slot in newly_waiting.chain(&self.delta.moved) {
                self.origins[slot] = *self.scene.position(slot);
            }
        }
        self.commit();
        budget::tidy(self);
        budget::recount_after_small_change(self);
        if is_stopped { Err(Error::Stopped(self.budget.max_bytes())) } else { Ok(()) }
    }

    #[inline(always)]
    fn commit(&mut self) {
        let Self { output, scene, store, readers, origins, delta, .. } = self;
        if !delta.implicit.changed.is_empty() {
            let lists_watched = output.queue.wants(Kind::Watched);
            store.count_implicit(&delta.implicit, lists_watched, output.implicit_writer(&delta.implicit));
        }
        store.commit(
            delta,
            #[inline(always)]
            |store, delta| output.write(Sight { scene, store }, origins, delta),
        );
        if !readers.is_empty() {
            readers.iter_mut().for_each(|(_, reader)| reader.read(Sight { scene, store }, delta));
        }
        store.finish(delta);
    }
}

impl<const D: usize> Budgeted for Engine<D> {
    #[inline(always)]
    fn accounts(&mut self) -> (&mut Budget, &Store) {
        (&mut self.budget, &self.store)
    }

    fn held_bytes(&self) -> usize {
        let readers = self.readers.bytes() + self.readers.iter().map(|(_, reader)| reader.bytes()).sum::<usize>();
        let scratch = self.staged.bytes() + self.taken.bytes() + self.scratch.bytes() + self.delta.bytes();
        size_of::<Self>()
            + self.scene.bytes()
            + self.store.bytes()
            + self.origins.bytes()
            + self.output.bytes()
            + readers
            + scratch
    }

    fn queues_leaves(&self) -> bool {
        self.output.wants_leaves()
    }

    fn trim(&mut self) {
        (self.staged, self.taken, self.delta) = Default::default();
        self.scratch.trim();
        self.store.trim();
        self.output.trim();
        self.readers.iter_mut().for_each(|(_, reader)| reader.trim());
    }

    fn compact(&mut self) {
        let renumbering = self.store.compact();
        self.scene.renumber(&renumbering);
        self.origins.renumber(&renumbering);
        self.scratch.renumber(&renumbering);
        self.output.renumber(&renumbering);
        self.readers.iter_mut().for_each(|(_, reader)| reader.renumber(&renumbering));
    }
}
