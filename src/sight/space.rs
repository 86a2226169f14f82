//! The calls of a space. Each checks what may be refused, edits the scene, and has the engine follow.

use std::any::Any;

use super::engine::Engine;
use super::reader::{Reader, ReaderKey};
use super::reads::Reads;
use super::scene::{Config, MAX_CHAIN, Options, Override, Profile, ProfileKey, Tile, Tiles, View};
use super::state::Sight;
use crate::error::{Error, Result};
use crate::events::Queue;
use crate::geometry::{Aabb, Point};
use crate::memory;
use crate::plane::Xy;
use crate::store::Edit;
use crate::store::cap::{self, Capped, Growth};
use crate::{Id, Slot};

/// What each id in an adopted record may take: a pair or an override, and a record if it is absent.
const BYTES_PER_ADOPTED_ID: usize = 128;

/// An entity as another space exported it.
pub struct Transfer<'a, const D: usize> {
    /// Its id.
    pub id: Id,
    /// Where it is.
    pub position: Point<D>,
    /// Its options.
    pub options: Options,
    /// What it is attached to, and its offset.
    pub parent: Option<(Id, [f64; D])>,
    /// Whom it has been told that it sees.
    pub visible: &'a [Id],
    /// Its own overrides, by target.
    pub overrides: &'a [(Id, Override)],
}

/// Entities, and who among them sees whom.
#[repr(C)]
pub struct Space<const D: usize> {
    pub(super) engine: Engine<D>,
    default_options: Options,
    /// The key of their profile, and the edition of the scene that it holds for.
    default_key: Option<(ProfileKey, u64)>,
}

impl<const D: usize> Space<D> {
    /// An empty space.
    pub fn new(config: Config) -> Self {
        Self { default_options: config.default_options(), default_key: None, engine: Engine::new(config) }
    }

    /// Adds an entity.
    #[inline]
    pub fn add(&mut self, id: Id, position: Point<D>, options: impl Into<Options>) -> Result<()> {
        self.add_with(id, position, |space, slot| space.engine.scene.set_options(slot, &mut options.into()))
    }

    /// [`Space::add`] with the default options, which it mostly need not copy or compare.
    #[inline]
    pub fn add_default(&mut self, id: Id, position: Point<D>) -> Result<()> {
        self.add_with(id, position, |space, slot| match space.default_key {
            Some((key, edition)) if edition == space.engine.scene.edition() => {
                space.engine.scene.share_profile(slot, key)
            }
            _ => space.set_default_options(slot),
        })
    }

    /// Moves an entity, by a step or a jump.
    #[inline(always)]
    pub fn move_to(&mut self, id: Id, to: Point<D>) -> Result<()> {
        let slot = self.slot_to_change(id)?;
        self.check_movable(slot)?;
        self.engine.move_to(slot, to)
    }

    /// Gives an entity a heading, in radians.
    pub fn turn(&mut self, id: Id, heading: f64) -> Result<()> {
        let slot = self.slot_to_change(id)?;
        let (position, turns_view) =
            (*self.sight().position(slot), matches!(self.sight().profile(slot).view, View::Wedge { .. }));
        if self.config().deferred {
            self.engine.scene.turn(slot, heading);
            self.engine.enqueue(slot, if turns_view { Edit::Moved } else { Edit::Harmless }, position);
            return Ok(());
        }
        self.engine.end_implicit_pairs(slot);
        self.engine.scene.turn(slot, heading);
        self.engine.renew_implicit_pairs(slot, &position);
        self.engine.after_edit(slot, position)
    }

    /// Puts a child at an offset from a parent, and keeps it there.
    pub fn attach(&mut self, child: Id, parent: Id, offset: [f64; D]) -> Result<()> {
        self.check_attachment(child, self.engine.store.records().require(child).map(Some)?, parent)?;
        self.store_all_views()?;
        let records = self.engine.store.records();
        self.set_parent(records.require(child)?, Some((records.require(parent)?, offset)));
        self.engine.after_enqueuing()
    }

    /// Leaves a child where it is. Returns whether it was attached.
    pub fn detach(&mut self, id: Id) -> Result<bool> {
        let slot = self.slot_to_change(id)?;
        if self.sight().parent(slot).is_none() {
            return Ok(false);
        }
        self.set_parent(slot, None);
        self.engine.after_enqueuing().map(|()| true)
    }

    /// Writes rows of these `lengths`, from the tile of a point on. `read_row` appends the tiles of the row with a number.
    pub fn set_tiles(&mut self, at: Xy, lengths: &[usize], read_row: impl FnMut(usize, &mut Vec<Tile>)) -> Result<()> {
        let first = self.tiles()?.first_at(&at);
        let growth = self.tiles()?.growth_for(first, lengths)?;
        self.check_budget()?;
        cap::check_room_for(&mut self.engine, growth)
            .map_err(|_| Error::TilesOverLimit(growth, self.config().max_bytes))?;
        let changed = self.engine.scene.write_tiles(first, lengths, read_row);
        changed.iter().for_each(|area| self.engine.enqueue_around(area));
        self.engine.after_enqueuing()
    }

    /// Starts a `move_many`, and forgets any that was refused half-way.
    pub fn begin_staging(&mut self) {
        self.engine.staged.clear();
        // Making room may give out new slots, so it comes first. If there is none, `move_staged` says so.
        _ = cap::check(&mut self.engine);
    }

    /// Notes one move for [`Space::move_staged`]. No other change may come between them.
    #[inline]
    pub fn stage(&mut self, id: Id, to: Point<D>) -> Result<()> {
        let slot = self.engine.store.records().require(id)?;
        self.check_movable(slot)?;
        if self.engine.staged.len() > 2 * self.engine.store.records().capacity() {
            self.drop_overtaken_moves();
        }
        memory::push(&mut self.engine.staged, (slot, to));
        Ok(())
    }

    /// Makes all the staged moves as one change.
    pub fn move_staged(&mut self) -> Result<()> {
        let mut staged = std::mem::take(&mut self.engine.staged);
        self.store_all_views()?;
        let outcome = self.engine.enqueue_moves(&mut staged);
        memory::recycle(&mut staged);
        self.engine.staged = staged;
        outcome.and(self.engine.after_enqueuing())
    }

    /// Replaces an entity's options.
    pub fn set(&mut self, id: Id, options: impl Into<Options>) -> Result<()> {
        let (slot, options) = (self.slot_to_change(id)?, options.into());
        if options.needs_stored_view() {
            self.engine.store_view(slot);
        }
        let from = self.edit(slot, *self.engine.scene.position(slot), options);
        self.engine.after_edit(slot, from)
    }

    /// Sets or clears the override of one pair.
    pub fn set_override(&mut self, watcher: Id, target: Id, state: Option<Override>) -> Result<()> {
        self.pair_of(watcher, target)?;
        cap::check(&mut self.engine)?;
        let [watcher, target] = self.pair_of(watcher, target)?;
        if state.is_some() {
            self.engine.store_view(watcher);
        }
        if self.engine.scene.stores_view(self.engine.scene.profile(watcher)) {
            self.engine.scene.set_override(watcher, target, state);
            self.engine.after_override([watcher, target])?;
        }
        Ok(())
    }

    /// Removes an entity, whatever the memory. Returns whether it was present.
    pub fn remove(&mut self, id: Id) -> bool {
        let Some(slot) = self.engine.store.depart(id) else { return false };
        let had_children = self.sight().has_families() && self.detach_children(slot);
        self.engine.end_implicit_pairs(slot);
        self.engine.scene.remove(slot);
        let position = *self.engine.scene.position(slot);
        // What there is no room for waits, and the next flush says so.
        _ = if had_children {
            self.engine.enqueue(slot, Edit::Changed, position);
            self.engine.after_enqueuing()
        } else {
            self.engine.after_edit(slot, position)
        };
        true
    }

    /// Settles the `most` entities that have waited longest.
    pub fn flush(&mut self, most: usize) -> Result<()> {
        self.engine.flush(most)
    }

    /// Adds an entity, or takes over the one with its id. Only the differences from its view fire.
    pub fn adopt(&mut self, transfer: &Transfer<D>) -> Result<()> {
        let Transfer { id, position, ref options, parent, visible, overrides } = *transfer;
        let parent = parent.filter(|&(parent, _)| parent == id || self.has(parent));
        if let Some((parent, _)) = parent {
            self.check_attachment(id, self.sight().find(id), parent)?;
            self.store_all_views()?;
        }
        // A view of an ordinary size goes through like any other change.
        let ids = (visible.len() + overrides.len()).saturating_sub(self.count());
        cap::check_room_for(&mut self.engine, ids * BYTES_PER_ADOPTED_ID)?;
        let slot = self.sight().find(id).unwrap_or_else(|| self.open(id, position));
        self.forget_view(slot);
        let from = self.edit(slot, position, options.clone());
        for &(target, state) in overrides {
            if let Some(target) = self.sight().find(target).filter(|&target| target != slot) {
                self.engine.scene.set_override(slot, target, Some(state));
            }
        }
        self.engine.enqueue(slot, Edit::Changed, from);
        if parent.is_some() || self.sight().has_families() {
            self.set_parent(slot, parent.and_then(|(parent, offset)| Some((self.sight().find(parent)?, offset))));
        }

        let mut visible: Vec<_> = visible.iter().copied().filter(|&target| target != id).collect();
        visible.sort_unstable();
        visible.dedup();
        let targets: Vec<_> = visible.into_iter().map(|target| self.slot_seen_as(target)).collect();
        self.engine.replace_view(slot, &targets);
        self.engine.after_enqueuing()
    }

    /// Stops an entity watching, and forgets its view and overrides without a leave.
    pub fn release_view(&mut self, id: Id) -> Result<()> {
        let slot = self.engine.store.records().require(id)?;
        self.forget_view(slot);
        let options = self.engine.scene.options(slot);
        let from = self.edit(
            slot,
            *self.engine.scene.position(slot),
            Options { profile: options.profile.blinded(), ..options },
        );
        self.engine.after_edit(slot, from)
    }

    /// Has an entity's view stored from now on, for a reader.
    pub fn store_view(&mut self, id: Id) -> Result<()> {
        self.engine.store_view(self.engine.store.records().require(id)?);
        self.recount_bytes();
        Ok(())
    }

    /// Tells a reader of every change from now on.
    pub fn add_reader(&mut self, reader: Box<dyn Reader<D>>) -> ReaderKey {
        self.engine.readers.insert(reader)
    }

    /// Drops a reader.
    pub fn remove_reader(&mut self, key: ReaderKey) {
        self.engine.readers.try_remove(key);
        self.recount_bytes();
    }

    /// A reader of a known type, and what it reads. Call [`Space::recount_bytes`] after making it grow.
    #[inline]
    pub fn reader<R: Reader<D>>(&mut self, key: ReaderKey) -> Option<(&mut R, Sight<'_, D>)> {
        let Engine { readers, scene, store, .. } = &mut self.engine;
        Some(((&mut **readers.get_mut(key)? as &mut dyn Any).downcast_mut()?, Sight { scene, store }))
    }

    /// Refuses while there is no memory for a change. Making room may give out new slots.
    #[inline]
    pub fn check_budget(&mut self) -> Result<()> {
        cap::check(&mut self.engine)
    }

    /// Counts the memory again.
    pub fn recount_bytes(&mut self) {
        cap::count(&mut self.engine, Growth::Any);
    }

    /// Where the events wait.
    #[inline]
    pub fn queue(&mut self) -> &mut Queue {
        &mut self.engine.output.queue
    }

    /// Its entities and stored pairs, by slot.
    #[inline]
    pub fn sight(&self) -> Sight<'_, D> {
        self.engine.sight()
    }

    /// Its pairs and queries, by id.
    #[inline]
    pub fn reads(&mut self) -> Reads<'_, D> {
        self.engine.reads()
    }

    /// The options that it was made with.
    #[inline]
    pub fn config(&self) -> &Config {
        self.engine.scene.config()
    }

    /// The options of an entity that names none.
    pub fn default_options(&self) -> &Options {
        &self.default_options
    }

    /// Their profile.
    pub fn default_profile(&self) -> &Profile {
        &self.default_options.profile
    }

    /// Its tiles.
    pub fn tiles(&self) -> Result<&Tiles> {
        self.engine.scene.tiles().ok_or(Error::NoTiles)
    }

    /// What an entity is attached to, and its offset.
    pub fn parent(&self, id: Id) -> Option<(Id, [f64; D])> {
        let slot = self.sight().find(id)?;
        Some((self.sight().id(self.sight().parent(slot)?), self.engine.scene.families().offset(slot)))
    }

    /// A copy of an entity's options.
    pub fn options(&self, id: Id) -> Option<Options> {
        Some(self.engine.scene.options(self.sight().find(id)?))
    }

    /// Whether an entity is present.
    pub fn has(&self, id: Id) -> bool {
        self.sight().find(id).is_some()
    }

    /// Where an entity is.
    pub fn position(&self, id: Id) -> Option<Point<D>> {
        Some(*self.sight().position(self.sight().find(id)?))
    }

    /// An entity's profile.
    pub fn profile(&self, id: Id) -> Option<Profile> {
        Some(*self.sight().profile(self.sight().find(id)?))
    }

    /// An entity's own overrides, by target.
    pub fn overrides_of(&self, id: Id) -> impl Iterator<Item = (Id, Override)> {
        let overrides =
            self.sight().find(id).into_iter().flat_map(|slot| self.engine.scene.overrides().targets_of(slot));
        overrides.map(|(target, state)| (self.sight().id(target), state))
    }

    /// How many entities there are.
    pub fn count(&self) -> usize {
        self.engine.store.records().count()
    }

    /// How many settled pairs there are, one for each direction.
    pub fn pair_count(&self) -> usize {
        self.engine.store.pair_count()
    }

    /// How many changed entities wait to be settled.
    pub fn waiting_count(&self) -> usize {
        self.engine.store.line().len()
    }

    /// Appends all ids.
    pub fn ids(&self, out: &mut Vec<Id>) {
        out.extend(self.engine.store.records().present().map(|(_, record)| record.id));
    }

    /// Appends the cells or nodes of its structures.
    pub fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.engine.scene.layers().iter().for_each(|layer| layer.classes.outline(boxes));
    }

    /// All of it but its queue and its readers, for [`SavedSpace`](super::SavedSpace). A layered space needs its names.
    pub fn snapshot(&self, layer_names: &[Vec<u8>]) -> Vec<u8> {
        super::snapshot::save(&self.engine, layer_names)
    }

    /// The heap memory that it holds, queued events included.
    pub fn bytes(&self) -> usize {
        self.engine.held_bytes()
    }

    /// [`Space::bytes`] as of the last change that may have raised it.
    #[inline]
    pub fn counted_bytes(&self) -> usize {
        self.engine.cap.counted()
    }

    /// Panics unless its invariants hold.
    #[cfg(any(test, feature = "oracle"))]
    pub fn validate(&self) {
        self.engine.scene.validate();
        self.engine.store.validate();
    }

    #[inline]
    fn slot_to_change(&mut self, id: Id) -> Result<Slot> {
        cap::slot_to_change(&mut self.engine, id)
    }

    fn pair_of(&self, watcher: Id, target: Id) -> Result<[Slot; 2]> {
        let records = self.engine.store.records();
        let pair = [records.require(watcher)?, records.require(target)?];
        if watcher == target { Err(Error::SelfOverride(watcher)) } else { Ok(pair) }
    }

    #[inline]
    fn open(&mut self, id: Id, position: Point<D>) -> Slot {
        let slot = self.engine.store.insert(id);
        self.engine.scene.open(slot, position);
        slot
    }

    #[inline]
    fn add_with(&mut self, id: Id, position: Point<D>, set_options: impl FnOnce(&mut Self, Slot)) -> Result<()> {
        if self.has(id) {
            return Err(Error::IdPresent(id));
        }
        cap::check(&mut self.engine)?;
        let slot = self.open(id, position);
        set_options(self, slot);
        self.engine.begin_implicit_pairs(slot);
        self.engine.after_edit(slot, position)
    }

    #[inline(never)]
    fn set_default_options(&mut self, slot: Slot) {
        let scene = &mut self.engine.scene;
        scene.set_options(slot, &mut self.default_options.clone());
        self.default_key = self.default_options.lists.is_none().then(|| (scene.profile_key(slot), scene.edition()));
    }

    /// Gives an entity a position and options, and decides its implicit pairs. Returns where it was.
    fn edit(&mut self, slot: Slot, position: Point<D>, mut options: Options) -> Point<D> {
        self.engine.end_implicit_pairs(slot);
        let from = self.engine.scene.move_to(slot, position).from;
        self.engine.scene.set_options(slot, &mut options);
        self.engine.renew_implicit_pairs(slot, &from);
        from
    }

    /// Refuses, like any change, while there is no memory.
    fn store_all_views(&mut self) -> Result<()> {
        if self.engine.scene.stores_all() { cap::check(&mut self.engine) } else { self.engine.store_all_views() }
    }

    #[inline]
    fn check_movable(&self, slot: Slot) -> Result<()> {
        let is_attached = self.sight().has_families() && self.sight().parent(slot).is_some();
        if is_attached { Err(Error::Attached(self.sight().id(slot))) } else { Ok(()) }
    }

    /// The child has no slot if it is yet to be added.
    fn check_attachment(&self, child: Id, slot: Option<Slot>, parent: Id) -> Result<()> {
        let families = self.engine.scene.families();
        if child == parent {
            return Err(Error::Cycle(child));
        }
        let parent = self.engine.store.records().require(parent)?;
        if families.lineage(parent).any(|ancestor| Some(ancestor) == slot) {
            return Err(Error::Cycle(child));
        }
        let chain = families.lineage(parent).count() + slot.map_or(0, |slot| families.height(slot));
        if chain > MAX_CHAIN { Err(Error::ChainTooLong(MAX_CHAIN)) } else { Ok(()) }
    }

    /// Returns whether there were any.
    #[inline(never)]
    fn detach_children(&mut self, parent: Slot) -> bool {
        let children: Vec<_> = self.engine.scene.families().children(parent).iter().collect();
        children.iter().for_each(|&child| self.set_parent(child, None));
        !children.is_empty()
    }

    /// Puts a child in its place, and it and its own children in line.
    fn set_parent(&mut self, child: Slot, parent: Option<(Slot, [f64; D])>) {
        let from = *self.engine.scene.position(child);
        self.engine.scene.set_parent(child, parent);
        self.engine.enqueue(child, Edit::Changed, from);
        let place =
            parent.map(|(parent, _)| self.engine.scene.families().place_of(child, self.engine.scene.position(parent)));
        self.engine.enqueue_move(child, place.unwrap_or(from));
    }

    /// Empties the views of an entity and of the removed ones with its id, and drops its overrides.
    fn forget_view(&mut self, slot: Slot) {
        self.engine.store_view(slot);
        let namesakes: Vec<_> = self.engine.store.records().slots_with_id(self.sight().id(slot)).collect();
        namesakes.into_iter().for_each(|watcher| self.engine.replace_view(watcher, &[]));
        self.engine.scene.clear_overrides_of(slot);
    }

    fn slot_seen_as(&mut self, id: Id) -> Slot {
        self.engine.store.slot_seen_as(id).unwrap_or_else(|| {
            let slot = self.engine.store.insert_removed(id);
            self.engine.scene.open(slot, [0.0; D]);
            slot
        })
    }

    /// Keeps one staged move for each entity, so that repeated ids cannot take memory without bound.
    #[cold]
    fn drop_overtaken_moves(&mut self) {
        let mut last = vec![None; self.engine.store.records().capacity()];
        self.engine.staged.iter().for_each(|&(slot, to)| last[slot as usize] = Some(to));
        self.engine.staged.retain_mut(|(slot, to)| last[*slot as usize].take().map(|last| *to = last).is_some());
    }
}
