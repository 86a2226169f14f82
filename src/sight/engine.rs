//! The parts of a space, and the cycle that every change goes through: decide, commit, output.
//!
//! This is the only caller of `decide` and of the commit.

use slab::Slab;

use super::decide::{self, Scope, Scratch, SettleMode, TARGETS, Taken, implicit};
use super::origins::Origins;
use super::output::Output;
use super::reader::Reader;
use super::reads::Reads;
use super::scene::{Config, Move, Scene, Side};
use super::state::Sight;
use crate::Slot;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::geometry::{Aabb, Point};
use crate::kernel::Report;
use crate::memory::{self, Footprint};
use crate::store::cap::{self, Capped, Growth, MemoryCap};
use crate::store::{Admission, Allowance, BYTES_PER_STORED_PAIR, Delta, Discard, Edit, LightDelta, Pair, Store};

/// A bulk move starts fetching an entity's place in its index so many moves before its turn.
const MOVES_AHEAD: usize = 12;

/// What a move needs.
enum Route {
    /// Nothing: it is known to change no pair, and nobody hears of moves.
    Skip,
    /// A look at the edges that it crossed, now.
    Step,
    /// To be settled like any other change: at the next flush, or now if the space is not deferred.
    Queue,
}

// The output, and so its queue, comes first.
#[repr(C)]
pub struct Engine<const D: usize> {
    pub output: Output,
    pub scene: Scene<D>,
    pub store: Store,
    pub cap: MemoryCap,
    pub readers: Slab<Box<dyn Reader<D>>>,
    pub origins: Origins<D>,
    /// The moves of a `move_many` that is being read.
    pub staged: Vec<(Slot, Point<D>)>,
    taken: Vec<Taken>,
    scratch: Scratch<D>,
    /// Both are empty between changes.
    delta: Delta,
    light_delta: Option<Box<LightDelta>>,
}

impl<const D: usize> Engine<D> {
    pub fn new(config: Config) -> Self {
        let (store, readers, origins, staged, taken, scratch, delta, light_delta) = Default::default();
        let (output, cap) = (Output::new(D), MemoryCap::new(config.max_bytes));
        let scene = Scene::new(config);
        Self { output, scene, store, cap, readers, origins, staged, taken, scratch, delta, light_delta }
    }

    #[inline]
    pub fn sight(&self) -> Sight<'_, D> {
        Sight { scene: &self.scene, store: &self.store }
    }

    #[inline]
    pub fn reads(&mut self) -> Reads<'_, D> {
        Reads { sight: Sight { scene: &self.scene, store: &self.store }, finder: &mut self.scratch.finder }
    }

    /// Puts an entity in line for the next flush. It was at `from` before this edit.
    #[inline(always)]
    pub fn enqueue(&mut self, slot: Slot, edit: Edit, from: Point<D>) {
        if self.store.enqueue(slot, edit) {
            self.origins.set(slot, from);
        }
    }

    /// Moves an entity and all that it carries, and puts them in line.
    #[inline(always)]
    pub fn enqueue_move(&mut self, slot: Slot, to: Point<D>) -> Move<D> {
        let movement = self.scene.move_to(slot, to);
        self.enqueue(slot, movement.edit, movement.from);
        if self.sight().has_families() && !self.scene.families().children(slot).is_empty() {
            self.carry_children(slot);
        }
        movement
    }

    /// Makes many moves, or none if the indexes would outgrow the cap: a tower takes far more for a crowd that spreads.
    pub fn enqueue_moves(&mut self, moves: &mut [(Slot, Point<D>)]) -> Result<()> {
        let max_bytes = self.cap.max_bytes();
        for at in 0..moves.len() {
            if let Some(&(later, _)) = moves.get(at + MOVES_AHEAD) {
                self.scene.prefetch_for_move(later);
                self.origins.prefetch(later);
            }
            let Move { from, may_have_grown, .. } = self.enqueue_move(moves[at].0, moves[at].1);
            moves[at].1 = from;
            if may_have_grown && self.held_bytes() / 2 > max_bytes {
                moves[..=at].iter().rev().for_each(|&(slot, from)| _ = self.enqueue_move(slot, from));
                self.compact(&mut |_, _| {});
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

    /// Moves an entity that is not attached, and all that it carries.
    #[inline(always)]
    pub fn move_to(&mut self, slot: Slot, to: Point<D>) -> Result<()> {
        let Move { from, edit, may_have_grown } = self.scene.move_to(slot, to);
        let growth = if may_have_grown { Growth::Small } else { Growth::None };
        match self.route_of(slot, edit) {
            Route::Skip => self.account(growth),
            Route::Step => self.step(slot, &from, edit, growth),
            Route::Queue => self.queue_move(slot, from, edit, growth),
        }
    }

    /// Decides the implicit pairs of an entity that was just added.
    #[inline]
    pub fn begin_implicit_pairs(&mut self, slot: Slot) {
        if self.scene.has_implicit_views() {
            let sight = Sight { scene: &self.scene, store: &self.store };
            implicit::all_pairs(sight, &mut self.scratch.finder, slot, Report::End, &mut self.delta.implicit);
        }
    }

    /// Decides those of an entity that is about to leave the scene.
    #[inline]
    pub fn end_implicit_pairs(&mut self, slot: Slot) {
        if self.scene.has_implicit_views() {
            let sight = Sight { scene: &self.scene, store: &self.store };
            implicit::all_pairs(sight, &mut self.scratch.finder, slot, Report::Start, &mut self.delta.implicit);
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
            return self.account(Growth::Small);
        }
        if self.scene.has_stored_views()
            || self.store.pairs().count() > 0
            || self.store.has_leftovers()
            || self.sight().has_lights()
        {
            return self.settle_one(slot, from, Edit::Changed);
        }
        if self.store.records()[slot].is_removed {
            self.delta.removed.push(slot);
        }
        self.commit(Growth::Small)
    }

    /// Follows a new override.
    pub fn after_override(&mut self, pair: Pair) -> Result<()> {
        if self.scene.config().deferred || self.store.has_leftovers() {
            return self.after_edit(pair[0], *self.scene.position(pair[0]));
        }
        decide::one_pair(Sight { scene: &self.scene, store: &self.store }, &mut self.scratch, pair, &mut self.delta);
        self.commit(Growth::Small)
    }

    /// Settles what was put in line, unless that is for the next flush to do.
    pub fn after_enqueuing(&mut self) -> Result<()> {
        if self.scene.config().deferred { self.account(Growth::Any) } else { self.flush(self.store.line().len()) }
    }

    /// Settles the `most` entities that have waited longest.
    pub fn flush(&mut self, most: usize) -> Result<()> {
        let waiting = self.store.line().len();
        self.delta.taken = most.min(waiting);
        let sight = Sight { scene: &self.scene, store: &self.store };
        decide::take_from_line(sight, &self.origins, self.delta.taken, &mut self.taken);
        let scope =
            if self.sight().has_lights() && !self.relight(self.cap.max_bytes().saturating_sub(self.held_bytes())) {
                Scope::Removals
            } else if most >= waiting {
                Scope::Whole
            } else {
                Scope::Part
            };
        self.settle_taken(scope, Admission::Metered);
        self.commit(Growth::Any)
    }

    /// Ends a change that needs no commit.
    #[inline]
    pub fn account(&mut self, growth: Growth) -> Result<()> {
        cap::count(self, growth);
        Ok(())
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
        let implicit_pairs = self.store.pair_count().saturating_sub(self.store.pairs().count());
        // These pairs fire no events, so they take less than new ones do.
        cap::check_room_for(self, implicit_pairs.saturating_mul(BYTES_PER_STORED_PAIR))?;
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

    /// Has each limited view of a restored space ranked anew at the first change within its range.
    pub fn forget_rankings(&mut self) {
        if self.scene.census().capped > 0 {
            self.scene.for_each_with(|profile, _| profile.is_capped(), |slot| self.scratch.forget_ranking(slot));
        }
    }

    fn start_storing(&mut self, watcher: Slot) {
        let mut pairs = Vec::new();
        let sight = Sight { scene: &self.scene, store: &self.store };
        implicit::for_each_pair(sight, &mut self.scratch.finder, watcher, TARGETS, |pair| pairs.push(pair));
        self.store.start_storing(&pairs);
    }

    #[inline]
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

    #[inline]
    fn route_of(&self, slot: Slot, edit: Edit) -> Route {
        let config = self.scene.config();
        if config.deferred || self.store.has_leftovers() || self.scene.families().involves(slot) {
            Route::Queue
        } else if edit == Edit::Harmless && !config.moves {
            Route::Skip
        } else if config.layered || self.sight().has_lights() {
            Route::Queue
        } else {
            Route::Step
        }
    }

    #[inline]
    fn tells_implicit_moves(&self, slot: Slot, from: &Point<D>) -> bool {
        self.has_moved(slot, from) && self.output.wants_moves() && self.scene.has_implicit_views()
    }

    #[inline(never)]
    fn step(&mut self, slot: Slot, from: &Point<D>, edit: Edit, growth: Growth) -> Result<()> {
        let tells_moves = self.tells_implicit_moves(slot, from);
        if edit > Edit::Harmless || tells_moves {
            let sight = Sight { scene: &self.scene, store: &self.store };
            decide::step(sight, &mut self.scratch, slot, from, tells_moves, &mut self.delta);
        }
        if self.has_moved(slot, from) && self.scene.has_stored_views() {
            self.delta.moved.push(slot);
        }
        if self.delta.is_quiet() { self.account(growth) } else { self.commit_inline(growth) }
    }

    #[inline]
    fn queue_move(&mut self, slot: Slot, from: Point<D>, edit: Edit, growth: Growth) -> Result<()> {
        if self.scene.families().involves(slot) {
            self.enqueue(slot, edit, from);
            self.carry_children(slot);
            self.after_enqueuing()
        } else if self.scene.config().deferred {
            self.enqueue(slot, edit, from);
            self.account(growth)
        } else {
            self.settle_mover(slot, from, edit)
        }
    }

    #[inline(never)]
    fn settle_mover(&mut self, slot: Slot, from: Point<D>, edit: Edit) -> Result<()> {
        if self.scene.has_implicit_views() {
            let (before, tells_moves) =
                (Side { position: &from, ..self.scene.side(slot) }, self.tells_implicit_moves(slot, &from));
            let sight = Sight { scene: &self.scene, store: &self.store };
            decide::step_implicit(sight, &mut self.scratch.finder, before, tells_moves, &mut self.delta.implicit);
        }
        // A step of its watchers needs its origin, and does not work across layers or while others wait.
        if self.store.has_leftovers() || self.scene.config().layered {
            return self.settle_one(slot, from, Edit::Changed);
        }
        self.origins.set(slot, from);
        self.settle_one(slot, from, edit)
    }

    /// Settles one entity, ahead of any that a stop has left waiting.
    #[inline(never)]
    fn settle_one(&mut self, slot: Slot, from: Point<D>, edit: Edit) -> Result<()> {
        let (is_alone, record) = (!self.store.has_leftovers(), self.store.records()[slot]);
        let has_moved = match record.edit {
            _ if record.is_removed || !self.scene.config().moves => false,
            Some(_) => self.origins.has_moved(slot, self.scene.position(slot)),
            None => self.has_moved(slot, &from),
        };
        self.taken.push(Taken { slot, edit, has_moved, is_relit: false });
        let scope = if self.sight().has_lights() && !self.relight(self.cap.max_bytes()) {
            self.enqueue(slot, Edit::Changed, from);
            Scope::Removals
        } else if is_alone {
            Scope::Whole
        } else {
            Scope::Part
        };
        // Alone, it changes at most a few pairs of each other entity. With others, it may fill whole views.
        let is_small = is_alone && self.taken.len() == 1 && !self.scene.families().involves(slot);
        let admission = match is_small {
            true => Admission::Unmetered,
            // `release` is never refused, so at the cap it must not bring in the pairs that a stop has left out.
            false if self.cap.is_full() && !is_alone => Admission::Metered,
            false => Admission::FirstStep,
        };
        self.settle_taken(scope, admission);
        if self.sight().is_waiting(slot) {
            // Its place in the line keeps its slot.
            self.delta.removed.clear();
        }
        let may_be_large = !is_small || self.scene.families().is_in_use() || self.sight().has_lights();
        let outcome = self.commit(if may_be_large { Growth::Any } else { Growth::Small });
        // The caller has heard of an earlier stop already.
        if is_alone { outcome } else { Ok(()) }
    }

    /// Settles the lights of the taken, and takes those whom that lights or darkens. Returns whether all fit in `room`.
    #[inline(never)]
    fn relight(&mut self, room: usize) -> bool {
        let Self { scene, store, scratch, taken, light_delta, .. } = self;
        let delta = light_delta.get_or_insert_default();
        let fits = decide::relight(Sight { scene, store }, scratch, taken, room, delta);
        store.commit_lights(delta);
        decide::take_relit(Sight { scene, store }, scratch, &delta.relit, taken);
        delta.clear();
        fits
    }

    fn settle_taken(&mut self, scope: Scope, admission: Admission) {
        let reused = || self.output.queue.spare_bytes() + self.delta.bytes();
        let allowance = Allowance {
            max_bytes: self.cap.max_bytes(),
            held_bytes: if admission == Admission::Unmetered { 0 } else { self.held_bytes() - reused() },
            has_moves: self.scene.config().moves,
            queues_moves: self.output.wants_moves(),
        };
        let Self { scene, store, scratch, taken, origins, readers, delta, .. } = self;
        let mode = SettleMode { scope, origins, allowance, admission, lists_reconfigured: !readers.is_empty() };
        decide::settle(Sight { scene, store }, scratch, taken, mode, delta);
        memory::recycle(taken);
    }

    /// Applies the delta, queues its events, tells the readers, and counts the memory, of which the edit took `growth`.
    #[inline(never)]
    fn commit(&mut self, growth: Growth) -> Result<()> {
        self.commit_inline(growth)
    }

    #[inline(always)]
    fn commit_inline(&mut self, growth: Growth) -> Result<()> {
        let Self { output, scene, store, readers, origins, delta, .. } = self;
        let (is_stopped, had_leftovers) = (!delta.unsettled.is_empty(), store.has_leftovers());
        // Those that go in line without having changed are settled where they are.
        for &slot in delta.unsettled.iter().filter(|&&slot| store.records()[slot].edit.is_none()) {
            origins.set(slot, *scene.position(slot));
        }
        if !delta.implicit.changed.is_empty() {
            let lists_watched = output.queue.wants(Kind::Watched);
            store.count_implicit(&delta.implicit, lists_watched, output.implicit_writer(&delta.implicit));
        }
        store.commit(
            delta,
            #[inline(always)]
            |store, delta| {
                if had_leftovers || store.has_leftovers() {
                    origins.follow(Sight { scene, store }, delta);
                }
                output.write(Sight { scene, store }, origins, delta);
            },
        );
        if !readers.is_empty() {
            readers.iter_mut().for_each(|(_, reader)| reader.read(Sight { scene, store }, delta));
        }
        // A parent that gains places under limits brings all its riders into each of those views.
        let growth = if output.queue.take_growth() || is_stopped || delta.enters.len() > store.records().capacity() {
            Growth::Any
        } else if !delta.enters.is_empty() || !readers.is_empty() || output.queue.wants(Kind::Batch) {
            growth.max(Growth::Small)
        } else {
            growth
        };
        if delta.taken > 0 && !store.has_leftovers() {
            origins.recycle(delta.taken);
        }
        store.finish(delta);
        if growth == Growth::Any {
            output.queue.recycle_if_idle();
        }
        if growth > Growth::None {
            cap::tidy(self);
        }
        cap::count(self, growth);
        if is_stopped { Err(Error::Stopped(self.cap.max_bytes())) } else { Ok(()) }
    }
}

impl<const D: usize> Capped for Engine<D> {
    #[inline]
    fn accounts(&mut self) -> (&mut MemoryCap, &Store) {
        (&mut self.cap, &self.store)
    }

    fn held_bytes(&self) -> usize {
        let readers = self.readers.bytes() + self.readers.iter().map(|(_, reader)| reader.bytes()).sum::<usize>();
        let scratch = self.staged.bytes()
            + self.taken.bytes()
            + self.scratch.bytes()
            + self.delta.bytes()
            + self.light_delta.as_ref().map_or(0, |delta| delta.bytes());
        size_of::<Self>()
            + self.scene.bytes()
            + self.store.bytes()
            + self.cap.bytes()
            + self.origins.bytes()
            + self.output.bytes()
            + readers
            + scratch
    }

    fn queues_leaves(&self) -> bool {
        self.output.wants_leaves()
    }

    fn trim(&mut self) {
        (self.staged, self.taken, self.delta, self.light_delta) = Default::default();
        self.scratch.trim();
        self.store.trim();
        self.output.trim();
        self.readers.iter_mut().for_each(|(_, reader)| reader.trim());
    }

    fn compact(&mut self, discard: Discard) {
        let renumbering = self.store.compact(discard);
        self.scene.renumber(&renumbering, discard);
        self.origins.renumber(&renumbering);
        self.scratch.renumber(&renumbering);
        self.output.renumber(&renumbering);
        self.readers.iter_mut().for_each(|(_, reader)| reader.renumber(&renumbering));
    }
}
