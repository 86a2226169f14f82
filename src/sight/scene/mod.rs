//! What is: where the entities are, their options, overrides, groups and families, the tiles, and the indexes that find them.
//!
//! The scene is always current. It knows slots but no ids, and nothing of who sees whom.

mod class_bounds;
mod config;
mod details;
mod families;
mod layer_index;
mod lights;
mod options;
mod overrides;
mod profile;
mod profiles;
mod tiles;

pub use class_bounds::{ClassBounds, ClassKey, MarkerBounds, ViewKind, WatcherBounds};
pub use config::{Config, Layer, LodBand, MAX_LAYERS};
use details::Details;
use families::Families;
pub use families::MAX_CHAIN;
pub use layer_index::LayerIndex;
use lights::Lights;
pub use options::{Group, Lists, Options, Tie};
pub use overrides::{Override, Overrides};
pub use profile::{Body, LayerRoles, NO_LIMIT, Profile, Status, View};
pub use profiles::ProfileKey;
use profiles::{ABSENT, Census, Profiles, SharedProfile};
pub use tiles::{MAX_TILES_A_SIDE, Tile, TileBox, TileNumber, Tiles};

use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::index::Paths;
use crate::memory::{self, Footprint};
use crate::metric::Shape;
use crate::plane::Xy;
use crate::store::{Edit, Renumbering};

#[derive(Clone, Copy)]
struct Entity<const D: usize> {
    position: Point<D>,
    profile: ProfileKey,
}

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
    /// By slot. A slot that is free or removed has the profile [`ABSENT`].
    entities: Vec<Entity<D>>,
    profiles: Profiles,
    layers: Vec<LayerIndex<D>>,
    overrides: Overrides,
    details: Details,
    families: Families<D>,
    lights: Lights,
    tiles: Option<Tiles>,
    /// Whether every view is stored, whatever its watcher's status.
    stores_all: bool,
    /// Whether positions within a cell can be ignored: a plain space with the cell shape and no tiles.
    goes_by_cells: bool,
    /// Changes whenever the classes, their bounds or the meaning of a profile's key may have.
    edition: u64,
}

impl<const D: usize> Scene<D> {
    pub fn new(config: Config) -> Self {
        Self {
            entities: Vec::new(),
            profiles: Profiles::default(),
            layers: config.layers.iter().map(|layer| LayerIndex::new(layer, &config)).collect(),
            overrides: Overrides::default(),
            details: Details::default(),
            families: Families::default(),
            lights: Lights::default(),
            tiles: config.tile_size.map(Tiles::new),
            stores_all: config.deferred
                || config.layered
                || config.tile_size.is_some()
                || config.default_profile().has_history(),
            goes_by_cells: !config.layered && config.tile_size.is_none() && config.layers[0].shape == Shape::Cell,
            edition: 1,
            config,
        }
    }

    #[inline(always)]
    pub fn config(&self) -> &Config {
        &self.config
    }

    #[inline(always)]
    pub fn layers(&self) -> &[LayerIndex<D>] {
        &self.layers
    }

    #[inline(always)]
    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    #[inline(always)]
    pub fn details(&self) -> &Details {
        &self.details
    }

    #[inline(always)]
    pub fn families(&self) -> &Families<D> {
        &self.families
    }

    #[inline(always)]
    pub fn lights(&self) -> &Lights {
        &self.lights
    }

    pub fn lights_mut(&mut self) -> (&mut Lights, &Details) {
        (&mut self.lights, &self.details)
    }

    #[inline(always)]
    pub fn has_lights(&self) -> bool {
        self.census().sources + self.lights.pairs().count() > 0
    }

    #[inline(always)]
    pub fn tiles(&self) -> Option<&Tiles> {
        self.tiles.as_ref()
    }

    /// Every slot that was ever opened is below this.
    pub fn slot_count(&self) -> usize {
        self.entities.len()
    }

    pub fn options(&self, slot: Slot) -> Options {
        let lists = self.details.lists(slot).cloned().map(Box::new);
        Options { profile: *self.profile(slot), heading: self.details.heading(slot), lists }
    }

    #[inline(always)]
    pub fn census(&self) -> &Census {
        &self.profiles.census
    }

    #[inline(always)]
    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline(always)]
    pub fn position(&self, slot: Slot) -> &Point<D> {
        &self.entities[slot as usize].position
    }

    #[inline(always)]
    pub fn profile_key(&self, slot: Slot) -> ProfileKey {
        self.entities[slot as usize].profile
    }

    #[inline(always)]
    pub fn profile(&self, slot: Slot) -> &Profile {
        &self.profiles[self.profile_key(slot)].profile
    }

    #[inline(always)]
    pub fn side(&self, slot: Slot) -> Side<'_, D> {
        Side { slot, position: self.position(slot), profile: self.profile(slot) }
    }

    #[inline(always)]
    pub fn stores_all(&self) -> bool {
        self.stores_all
    }

    /// Whether the pairs of a watcher with this profile are stored.
    #[inline(always)]
    pub fn stores_view(&self, profile: &Profile) -> bool {
        self.stores_all || profile.status.stores_view
    }

    #[inline(always)]
    pub fn has_stored_views(&self) -> bool {
        self.stores_all || self.census().storing_views > 0
    }

    #[inline(always)]
    pub fn has_implicit_views(&self) -> bool {
        !self.stores_all && self.census().plain_watchers > 0
    }

    /// Gives a new slot a position, and no options yet.
    #[inline]
    pub fn open(&mut self, slot: Slot, position: Point<D>) {
        let entity = Entity { position, profile: ABSENT };
        match self.entities.get_mut(slot as usize) {
            Some(old) => *old = entity,
            None => memory::push(&mut self.entities, entity),
        }
        if self.families.is_in_use() {
            self.families.clear(slot);
        }
    }

    /// Gives an entity its options, first or anew. It keeps its status.
    #[inline(always)]
    pub fn set_options(&mut self, slot: Slot, mut options: Options) {
        let mut status = self.profile(slot).status;
        status.stores_view |= options.needs_stored_view() && !self.stores_all;
        status.ties = options.ties();
        if options.profile.body == Body::Path || self.profile(slot).body == Body::Path {
            // The index of lines finds the old path by its points.
            self.index_remove(slot);
        }
        self.details.set_heading(slot, options.heading);
        self.details.set_lists(slot, options.lists.take());
        options.profile.status = status;
        self.set_profile(slot, &mut options.profile);
    }

    #[inline(always)]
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

    /// Has one watcher's view count as stored from now on.
    pub fn store_view(&mut self, slot: Slot) {
        self.set_status(slot, Status { stores_view: true, ..self.profile(slot).status });
    }

    /// Has every view count as stored from now on.
    pub fn store_all(&mut self) {
        (self.stores_all, self.edition) = (true, self.edition + 1);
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
        self.index_remove(slot);
        self.details.set_lists(slot, None);
        self.families.detach(slot);
        if !self.overrides.is_empty() {
            self.overrides.clear_watcher(slot);
            self.overrides.clear_target(slot);
        }
        self.tighten_if_due();
    }

    #[inline(always)]
    pub fn move_to(&mut self, slot: Slot, to: Point<D>) -> Move<D> {
        let entity = &mut self.entities[slot as usize];
        let (key, from) = (entity.profile, std::mem::replace(&mut entity.position, to));
        if self.profiles[key].class.has(ClassKey::PATHS) {
            self.edit_path(slot, &from, Paths::remove);
            self.edit_path(slot, &to, Paths::insert);
            self.index_update(slot);
            return Move { from, edit: Edit::Moved, may_have_grown: true };
        }
        if self.goes_by_cells && self.keeps_its_cell(&from, &to) {
            let edit = if self.is_harmless_within_a_cell(&self.profiles[key], from, to) {
                Edit::Harmless
            } else {
                Edit::Moved
            };
            return Move { from, edit, may_have_grown: false };
        }
        let has_moved = (0..D).any(|axis| from[axis] != to[axis]);
        Move {
            from,
            edit: if has_moved { Edit::Moved } else { Edit::Harmless },
            may_have_grown: self.index_update(slot),
        }
    }

    /// Indexes the entities anew under their new slots.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        let (entities, profiles) = (std::mem::take(&mut self.entities), std::mem::take(&mut self.profiles));
        self.layers = self.config.layers.iter().map(|layer| LayerIndex::new(layer, &self.config)).collect();
        self.details.renumber(renumbering);
        for (slot, old) in renumbering.pairs() {
            let Entity { position, profile } = entities[old as usize];
            memory::push(&mut self.entities, Entity { position, profile: ABSENT });
            self.index_insert(slot, &profiles[profile].profile);
        }
        self.overrides.renumber(renumbering);
        self.families.renumber(renumbering);
        self.lights.renumber(renumbering);
        self.edition += 1;
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let layers = self.layers.bytes() + self.layers.iter().map(LayerIndex::bytes).sum::<usize>();
        let features = self.details.bytes()
            + self.families.bytes()
            + self.lights.bytes()
            + self.tiles.as_ref().map_or(0, Tiles::bytes);
        features
            + self.config.layers.bytes()
            + self.entities.bytes()
            + self.profiles.bytes()
            + self.overrides.bytes()
            + layers
    }

    #[inline(always)]
    fn keeps_its_cell(&self, from: &Point<D>, to: &Point<D>) -> bool {
        let metric = &self.layers[0].metric;
        metric.same_cell(from, to) && (D == 2 || metric.axes == D || from[D - 1] == to[D - 1])
    }

    /// The early return of the cell shape: a move that changes neither its cell nor its window changes no pair.
    #[inline(always)]
    fn is_harmless_within_a_cell(&self, shared: &SharedProfile, from: Point<D>, to: Point<D>) -> bool {
        let (SharedProfile { profile, sees_whole_cells, .. }, layer) = (shared, &self.layers[0]);
        let same_window = move |reach| layer.metric.same_window(from, to, reach);
        (*sees_whole_cells || (same_window(profile.radius) && same_window(profile.radius + profile.margin)))
            && (self.census().minding_exact_positions == 0 || !self.minds_exact_position(&to, profile))
    }

    /// An override or a group lets a limited watcher rank a target at any distance.
    fn minds_exact_position(&self, position: &Point<D>, profile: &Profile) -> bool {
        (self.census().capped > 0 && (!self.overrides.is_empty() || self.details.has_groups()))
            || self.layers[0].minds_exact_position(position, profile)
    }

    fn note_overrides(&mut self, watcher: Slot) {
        let has_overrides = self.overrides.targets_of(watcher).next().is_some();
        self.set_status(watcher, Status { has_overrides, ..self.profile(watcher).status });
    }

    fn set_status(&mut self, slot: Slot, status: Status) {
        self.set_profile(slot, &mut Profile { status, ..*self.profile(slot) });
    }

    #[inline(always)]
    fn set_profile(&mut self, slot: Slot, profile: &mut Profile) {
        let Config { layered, height, tile_size, .. } = self.config;
        profile.status.is_plain = !layered && height.is_none() && tile_size.is_none() && profile.is_plain();
        if self.profile_key(slot) == ABSENT {
            self.index_insert(slot, profile);
        } else if self.profile(slot) != profile {
            self.index_remove(slot);
            self.index_insert(slot, profile);
            self.tighten_if_due();
        }
    }

    #[inline]
    fn index_insert(&mut self, slot: Slot, profile: &Profile) {
        if !profile.role.takes_part() && *profile == Profile::ABSENT {
            return;
        }
        let (key, is_new) = self.profiles.acquire(profile, || self.layers[0].describe(profile));
        let entity = &mut self.entities[slot as usize];
        entity.profile = key;
        in_each_layer(&mut self.layers, &self.config, &self.profiles[key], |layer, profile, class| {
            layer.insert(slot, &entity.position, profile, class);
            if is_new {
                layer.widen(profile, class);
            }
        });
        self.edition += u64::from(is_new);
        if self.profiles[key].class.variant > 0 && !self.config.layered {
            self.merge_if_common(key);
        }
        self.edit_path(slot, &self.position(slot).clone(), Paths::insert);
    }

    #[inline]
    fn index_remove(&mut self, slot: Slot) {
        self.edit_path(slot, &self.position(slot).clone(), Paths::remove);
        let key = std::mem::replace(&mut self.entities[slot as usize].profile, ABSENT);
        if key != ABSENT {
            let shared = &self.profiles[key];
            in_each_layer(&mut self.layers, &self.config, shared, |layer, profile, class| {
                layer.remove(slot, profile, class)
            });
            self.edition += u64::from(self.profiles.release(key));
        }
    }

    /// Puts an entity's line into the index of lines, or takes it out, if its body is a path.
    #[inline(always)]
    fn edit_path(&mut self, slot: Slot, position: &Point<D>, edit: fn(&mut Paths, Slot, Xy, &[Xy])) {
        let class = self.profiles[self.profile_key(slot)].class;
        if class.has(ClassKey::PATHS) {
            self.layers[0].edit_paths(class, position, |paths, at| edit(paths, slot, at, self.details.path(slot)));
        }
    }

    /// Returns whether memory may have grown.
    fn index_update(&mut self, slot: Slot) -> bool {
        let (Entity { position, profile }, mut has_grown) = (&self.entities[slot as usize], false);
        in_each_layer(
            &mut self.layers,
            &self.config,
            &self.profiles[*profile],
            #[inline(always)]
            |layer, profile, class| has_grown |= layer.update(slot, position, profile, class),
        );
        has_grown
    }

    /// A class to itself keeps an oddity from slowing the rest. Between two common kinds it would only take memory.
    #[inline(never)]
    fn merge_if_common(&mut self, key: ProfileKey) {
        let (SharedProfile { profile, class, users, .. }, layer) = (self.profiles[key], &mut self.layers[0]);
        let (first, users) = (class.with_variant(0), users as usize);
        let others = layer.classes.get(first).map_or(0, |class| class.count);
        if users.min(others) < 16.max(self.entities.len() / 8) || class.has(ClassKey::PATHS) {
            return;
        }
        for (entity, slot) in self.entities.iter().zip(0..).filter(|(entity, _)| entity.profile == key) {
            layer.remove(slot, &profile, class);
            layer.insert(slot, &entity.position, &profile, first);
        }
        layer.widen(&profile, first);
        self.profiles.set_class(key, first);
        self.edition += 1;
    }

    /// Now and then, narrows the bounds of each class to the profiles that are still in use.
    #[inline]
    fn tighten_if_due(&mut self) {
        if self.profiles.take_turnover() {
            self.layers.iter_mut().for_each(LayerIndex::reset_bounds);
            for shared in self.profiles.iter() {
                in_each_layer(&mut self.layers, &self.config, shared, LayerIndex::widen);
            }
            self.edition += 1;
        }
    }

    /// Panics unless the indexes are sound and agree with the entities.
    #[cfg(any(test, feature = "oracle"))]
    pub fn validate(&self) {
        for (number, layer) in self.layers.iter().enumerate() {
            let mut held = layer.classes.validate().into_iter();
            for (entity, slot) in self.entities.iter().zip(0..) {
                let shared = &self.profiles[entity.profile];
                let profile = self.config.in_layer(&shared.profile, number);
                if profile.indexed_role().takes_part() {
                    let (class, entry) = held.next().expect("an entity is not indexed");
                    let expected = if self.config.layered { layer.first_class_of(&profile) } else { shared.class };
                    assert_eq!((class, entry.slot, entry.role), (expected, slot, profile.indexed_role()));
                    let in_its_cell = self.goes_by_cells && self.keeps_its_cell(&entry.position, &entity.position);
                    assert!(in_its_cell || entry.position == entity.position);
                }
            }
            assert!(held.next().is_none());
        }
    }
}

/// Visits each layer with what a profile amounts to there, and its class.
#[inline(always)]
fn in_each_layer<const D: usize>(
    layers: &mut [LayerIndex<D>],
    config: &Config,
    shared: &SharedProfile,
    mut visit: impl FnMut(&mut LayerIndex<D>, &Profile, ClassKey),
) {
    if !config.layered {
        return visit(&mut layers[0], &shared.profile, shared.class);
    }
    for (number, layer) in layers.iter_mut().enumerate() {
        let profile = config.in_layer(&shared.profile, number);
        visit(layer, &profile, layer.first_class_of(&profile));
    }
}
