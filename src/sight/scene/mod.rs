//! What is: where the entities are, their options, overrides, groups and families, the tiles, and the indexes that find them.
//!
//! The scene is always current. It knows slots but no ids, and nothing of who sees whom.

mod class_bounds;
mod config;
mod details;
mod families;
mod layer_index;
mod options;
mod overrides;
mod population;
mod profile;
mod profiles;
mod sightline;
mod tiles;

pub use class_bounds::{ClassBounds, ClassKey, MarkerBounds, ViewKind, WatcherBounds};
pub use config::{Config, Layer, LodBand, MAX_LAYERS, MAX_LOD_BANDS};
use details::Details;
use families::Families;
pub use families::MAX_CHAIN;
pub use layer_index::LayerIndex;
pub use options::{Lists, MAX_GROUPS, MAX_POINTS, Options, Tie};
pub use overrides::{Override, Overrides};
use population::Population;
pub use profile::{Body, LayerRoles, NO_LIMIT, Profile, Status, View};
pub use profiles::ProfileKey;
use profiles::{ABSENT, Census, SharedProfile};
pub use sightline::Eye;
pub use tiles::{MAX_TILES_A_SIDE, Tile, TileBox, TileNumber, Tiles};

use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::index::Paths;
use crate::memory::Footprint;
use crate::metric::Shape;
use crate::store::{Discard, Edit, Renumbering};

/// An entity as the rule takes it: one end of a pair.
#[derive(Clone, Copy)]
pub struct Side<'a, const D: usize> {
    pub slot: Slot,
    pub position: &'a Point<D>,
    pub profile: &'a Profile,
}

/// What [`Scene::move_to`] did.
pub struct Move<const D: usize> {
    pub from: Point<D>,
    pub edit: Edit,
    pub may_have_grown: bool,
}

pub struct Scene<const D: usize> {
    config: Config,
    population: Population<D>,
    overrides: Overrides,
    details: Details,
    families: Families<D>,
    tiles: Option<Tiles>,
    /// Whether every view is stored, whatever its watcher's status.
    stores_all: bool,
    /// Whether positions within a cell can be ignored: a plain space with the cell shape and no tiles.
    goes_by_cells: bool,
}

impl<const D: usize> Scene<D> {
    pub fn new(config: Config) -> Self {
        Self {
            population: Population::new(&config),
            overrides: Overrides::default(),
            details: Details::default(),
            families: Families::default(),
            tiles: config.tile_size.map(Tiles::new),
            stores_all: config.deferred
                || config.layered
                || config.tile_size.is_some()
                || config.default_profile().has_history(),
            goes_by_cells: !config.layered && config.tile_size.is_none() && config.layers[0].shape == Shape::Cell,
            config,
        }
    }

    #[inline]
    pub fn config(&self) -> &Config {
        &self.config
    }

    #[inline]
    pub fn layers(&self) -> &[LayerIndex<D>] {
        self.population.layers()
    }

    #[inline]
    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    #[inline]
    pub fn details(&self) -> &Details {
        &self.details
    }

    #[inline]
    pub fn families(&self) -> &Families<D> {
        &self.families
    }

    #[inline]
    pub fn tiles(&self) -> Option<&Tiles> {
        self.tiles.as_ref()
    }

    /// Every slot that was ever opened is below this.
    pub fn slot_count(&self) -> usize {
        self.population.slot_count()
    }

    /// Visits the entities whose profile and class `pass`, which those of a removed one must not.
    pub fn for_each_with(&self, pass: impl Fn(&Profile, ClassKey) -> bool, visit: impl FnMut(Slot)) {
        self.population.for_each_with(pass, visit);
    }

    pub fn options(&self, slot: Slot) -> Options {
        let lists = self.details.lists(slot).cloned().map(Box::new);
        Options { profile: *self.profile(slot), heading: self.details.heading(slot), lists }
    }

    #[inline]
    pub fn census(&self) -> &Census {
        self.population.census()
    }

    #[inline]
    pub fn edition(&self) -> u64 {
        self.population.edition
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> &Point<D> {
        self.population.position(slot)
    }

    #[inline]
    pub fn profile_key(&self, slot: Slot) -> ProfileKey {
        self.population.profile_key(slot)
    }

    #[inline]
    pub fn profile(&self, slot: Slot) -> &Profile {
        &self.population.shared_profile(slot).profile
    }

    #[inline]
    pub fn side(&self, slot: Slot) -> Side<'_, D> {
        Side { slot, position: self.position(slot), profile: self.profile(slot) }
    }

    #[inline]
    pub fn stores_all(&self) -> bool {
        self.stores_all
    }

    /// Whether the pairs of a watcher with this profile are stored.
    #[inline]
    pub fn stores_view(&self, profile: &Profile) -> bool {
        self.stores_all || profile.status.stores_view
    }

    #[inline]
    pub fn has_stored_views(&self) -> bool {
        self.stores_all || self.census().storing_views > 0
    }

    #[inline]
    pub fn has_implicit_views(&self) -> bool {
        !self.stores_all && self.census().plain_watchers > 0
    }

    /// Makes room for so many more slots.
    pub fn reserve(&mut self, count: usize) {
        self.population.reserve(count);
    }

    /// Gives a new slot a position, and no options yet.
    #[inline]
    pub fn open(&mut self, slot: Slot, position: Point<D>) {
        self.population.open(slot, position);
        if self.families.is_in_use() {
            self.families.clear(slot);
        }
    }

    /// Gives an entity its options, first or anew. It keeps its status, and takes the lists out of `options`.
    #[inline]
    pub fn set_options(&mut self, slot: Slot, options: &mut Options) {
        let mut status = self.profile(slot).status;
        status.stores_view |= options.needs_stored_view() && !self.stores_all;
        status.ties = options.ties();
        status.shares_with_own_group = options.shares_with_own_group() && !self.config.layered;
        if options.profile.body == Body::Path || self.profile(slot).body == Body::Path {
            // The index of lines finds the old path by its points.
            self.population.remove(&self.config, &self.details, slot);
        }
        self.details.set_heading(slot, options.heading);
        self.details.set_lists(slot, options.lists.take());
        options.profile.status = status;
        self.set_profile(slot, &mut options.profile);
    }

    /// Gives a new entity a profile that is in use, with no heading and no lists.
    #[inline]
    pub fn share_profile(&mut self, slot: Slot, key: ProfileKey) {
        self.details.set_heading(slot, 0.0);
        self.population.insert_sharing(&self.config, &self.details, slot, key);
    }

    #[inline]
    pub fn turn(&mut self, slot: Slot, heading: f64) {
        self.details.set_heading(slot, heading);
    }

    /// Gives an entity a parent and an offset, or none. It does not move yet.
    pub fn set_parent(&mut self, child: Slot, parent: Option<(Slot, [f64; D])>) {
        self.families.detach(child);
        parent.into_iter().for_each(|(parent, offset)| self.families.attach(child, parent, offset));
        self.set_status(child, Status { is_rider: parent.is_some(), ..self.profile(child).status });
    }

    /// See [`Tiles::write`].
    pub fn write_tiles(
        &mut self,
        first: TileNumber,
        lengths: &[usize],
        read_row: impl FnMut(usize, &mut Vec<Tile>),
    ) -> Option<Aabb<2>> {
        self.tiles.as_mut()?.write(first, lengths, read_row)
    }

    pub fn tiles_to_restore(&mut self) -> Option<&mut Tiles> {
        self.tiles.as_mut()
    }

    pub fn restore_generation(&mut self, slot: Slot, generation: u64) {
        self.families.restore_generation(slot, generation);
    }

    /// Has one watcher's view count as stored from now on.
    pub fn store_view(&mut self, slot: Slot) {
        self.set_status(slot, Status { stores_view: true, ..self.profile(slot).status });
    }

    /// Has every view count as stored from now on.
    pub fn store_all(&mut self) {
        self.stores_all = true;
        self.population.edition += 1;
    }

    pub fn set_override(&mut self, watcher: Slot, target: Slot, state: Option<Override>) {
        self.overrides.set(watcher, target, state);
        self.note_overrides(watcher);
    }

    pub fn clear_overrides_of(&mut self, watcher: Slot) {
        self.overrides.clear_watcher(watcher);
        self.note_overrides(watcher);
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        self.population.remove(&self.config, &self.details, slot);
        self.details.set_lists(slot, None);
        if self.families.is_in_use() {
            self.families.detach(slot);
        }
        if !self.overrides.is_empty() {
            self.overrides.clear_watcher(slot);
            self.overrides.clear_target(slot);
        }
        self.population.tighten_if_due(&self.config);
    }

    /// Starts what a move of an entity will touch on its way into the cache.
    #[inline]
    pub fn prefetch_for_move(&self, slot: Slot) {
        if !self.config.layered {
            self.population.prefetch(slot);
        }
    }

    #[inline(always)]
    pub fn move_to(&mut self, slot: Slot, to: Point<D>) -> Move<D> {
        let from = self.population.place(slot, to);
        let shared = self.population.shared_profile(slot);
        if shared.class.has(ClassKey::PATHS) {
            self.population.edit_path(&self.details, slot, &from, Paths::remove);
            self.population.edit_path(&self.details, slot, &to, Paths::insert);
            self.population.update(&self.config, slot);
            return Move { from, edit: Edit::Moved, may_have_grown: true };
        }
        if self.goes_by_cells && self.keeps_its_cell(&from, &to) {
            let edit = if self.is_harmless_within_a_cell(shared, from, to) { Edit::Harmless } else { Edit::Moved };
            return Move { from, edit, may_have_grown: false };
        }
        let has_moved = (0..D).fold(false, |differs, axis| differs | (from[axis] != to[axis]));
        Move {
            from,
            edit: if has_moved { Edit::Moved } else { Edit::Harmless },
            may_have_grown: self.population.update(&self.config, slot),
        }
    }

    /// Indexes the entities anew under their new slots.
    pub fn renumber(&mut self, renumbering: &Renumbering, discard: Discard) {
        self.details.renumber(renumbering);
        self.population.renumber(&self.config, &self.details, renumbering, discard);
        self.overrides.renumber(renumbering);
        self.families.renumber(renumbering);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let features = self.details.bytes() + self.families.bytes() + self.tiles.as_ref().map_or(0, Tiles::bytes);
        features + self.config.layers.bytes() + self.population.bytes() + self.overrides.bytes()
    }

    #[inline]
    fn keeps_its_cell(&self, from: &Point<D>, to: &Point<D>) -> bool {
        let metric = &self.layers()[0].metric;
        metric.same_cell(from, to) && (D == 2 || metric.axes == D || from[D - 1] == to[D - 1])
    }

    /// The early return of the cell shape: a move that changes neither its cell nor its window changes no pair.
    #[inline]
    fn is_harmless_within_a_cell(&self, shared: &SharedProfile, from: Point<D>, to: Point<D>) -> bool {
        let (SharedProfile { profile, sees_whole_cells, .. }, layer) = (shared, &self.layers()[0]);
        let same_window = move |reach| layer.metric.same_window(from, to, reach);
        (*sees_whole_cells || (same_window(profile.radius) && same_window(profile.radius + profile.margin)))
            && (self.census().minding_exact_positions == 0 || !self.minds_exact_position(&to, profile))
    }

    /// An override or a group lets a limited watcher rank a target at any distance.
    fn minds_exact_position(&self, position: &Point<D>, profile: &Profile) -> bool {
        (self.census().capped > 0 && (!self.overrides.is_empty() || self.details.has_groups()))
            || self.layers()[0].minds_exact_position(position, profile)
    }

    fn note_overrides(&mut self, watcher: Slot) {
        let has_overrides = self.overrides.targets_of(watcher).next().is_some();
        self.set_status(watcher, Status { has_overrides, ..self.profile(watcher).status });
    }

    fn set_status(&mut self, slot: Slot, status: Status) {
        self.set_profile(slot, &mut Profile { status, ..*self.profile(slot) });
    }

    #[inline]
    fn set_profile(&mut self, slot: Slot, profile: &mut Profile) {
        let Config { layered, height, .. } = self.config;
        profile.status.is_plain = !layered && height.is_none() && profile.is_plain();
        if self.profile_key(slot) == ABSENT {
            self.population.insert(&self.config, &self.details, slot, profile);
        } else if self.profile(slot) != profile {
            self.population.remove(&self.config, &self.details, slot);
            self.population.insert(&self.config, &self.details, slot, profile);
            self.population.tighten_if_due(&self.config);
        }
    }

    /// Panics unless the indexes are sound and agree with the entities.
    #[cfg(any(test, feature = "oracle"))]
    pub fn validate(&self) {
        self.population.validate(&self.config, |from, to| self.goes_by_cells && self.keeps_its_cell(from, to));
    }
}
