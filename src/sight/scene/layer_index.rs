//! The indexes of one layer: keeps each entity in its class.

use std::array;

use super::class_bounds::{ClassBounds, ClassKey};
use super::config::{Config, Layer};
use super::profile::{Body, Profile};
use super::profiles::SharedProfile;
use crate::Slot;
use crate::geometry::{Aabb, MAX_CELL, MIN_CELL, Point, distance2, greater, lesser};
use crate::index::{Classes, Entry, Item, Layout, Paths};
use crate::metric::{Metric, Shape};
use crate::plane::Xy;

/// Each level reaches this many times as far as the one below.
const LEVEL_STEP: f64 = 4.0;

/// The lowest level. Its cells are 64 times narrower than the space's own.
const FINEST_LEVEL: i8 = -3;

/// How many kinds of entity get a class to themselves, for one level and one set of traits. The rest share one more.
const UNIFORM_VARIANTS: u8 = 2;

/// What is known of a class as a whole.
pub struct Summary<const D: usize> {
    pub bounds: ClassBounds,
    /// Holds every position that its index has been given.
    populated: Aabb<D>,
    /// That, and a cell more: a search that misses it finds nothing.
    pub area: Aabb<D>,
    /// The lines of its markers, if they are paths. Its index has their positions, like any other.
    pub paths: Option<Box<Paths>>,
}

impl<const D: usize> Default for Summary<D> {
    fn default() -> Self {
        Self { bounds: ClassBounds::default(), populated: Aabb::EMPTY, area: Aabb::EMPTY, paths: None }
    }
}

/// Under the cell shape, an index may hold any position within the cell that an entity is in.
pub struct LayerIndex<const D: usize> {
    pub metric: Metric,
    /// Infinite without floors.
    pub height: f64,
    pub has_tiles: bool,
    pub classes: Classes<D, ClassKey, Summary<D>>,
    /// Whether level 0 is indexed by the very cells of the cell shape.
    pub aligned: bool,
    /// No two entities have been this far apart, so a longer reach makes every move the same.
    pub span: f64,
    /// Holds every position that the indexes have been given.
    pub populated: Aabb<D>,
    /// The longest reach at level 0: a few cells at most.
    base_reach: f64,
    base_layout: Layout<D>,
}

impl<const D: usize> LayerIndex<D> {
    pub fn new(layer: &Layer, config: &Config) -> Self {
        let cell = lesser(layer.cell_size, MAX_CELL);
        let bounds = config.bounds.map(|[min, max]| Aabb::from_axes(|axis| (min[axis], max[axis])).clamped());
        let axes = if config.height.is_some() { 2 } else { D };
        Self {
            metric: Metric { shape: layer.shape, cell_size: layer.cell_size, axes },
            height: config.height.unwrap_or(f64::INFINITY),
            has_tiles: config.tile_size.is_some(),
            classes: Classes::new(layer.structure),
            aligned: layer.shape == Shape::Cell && layer.structure.has_cells() && cell == layer.cell_size,
            span: 0.0,
            populated: Aabb::EMPTY,
            base_reach: 1.5 * (layer.radius + layer.margin).clamp(cell, 3.0 * cell),
            base_layout: Layout { cell: [cell; D], bounds, bounds_budget: config.max_bytes / 16 / config.layers.len() },
        }
    }

    /// Chooses the class of a new profile in a plain space: one of its like if it can.
    pub fn describe(&self, profile: &Profile) -> SharedProfile {
        let is_whole = |reach: f64| matches!(self.metric.cells_reached(reach), (least, most) if least == most);
        let whole =
            !profile.indexed_role().watcher || (is_whole(profile.radius) && is_whole(profile.radius + profile.margin));
        let (first, bounds) = (self.first_class_of(profile), ClassBounds::of(profile));
        let uniform = || (0..UNIFORM_VARIANTS).map(|variant| first.with_variant(variant));
        let alike =
            uniform().find(|&key| self.classes.get(key).is_some_and(|class| class.summary.bounds.is_like(&bounds)));
        let unused = || uniform().find(|&key| self.classes.get(key).is_none());
        SharedProfile::new(*profile, alike.or_else(unused).unwrap_or(first.with_variant(UNIFORM_VARIANTS)), whole)
    }

    /// The class of a profile where classes have no variants.
    pub fn first_class_of(&self, profile: &Profile) -> ClassKey {
        let reach = lesser(ClassBounds::of(profile).scale(), MAX_CELL);
        let (mut level, mut bound) = (0, self.base_reach);
        while bound < reach {
            (level, bound) = (level + 1, bound * LEVEL_STEP);
        }
        // Nothing searches for such a marker from farther than its `seen_within`, so it gets cells to match.
        if !profile.indexed_role().watcher && profile.body != Body::Path && self.metric.shape != Shape::Cell {
            while (FINEST_LEVEL + 1..=0).contains(&level)
                && self.cell_at(level - 1) >= greater(profile.seen_within + reach, MIN_CELL)
            {
                level -= 1;
            }
        }
        ClassKey::new(profile, level)
    }

    #[inline]
    pub fn insert(&mut self, slot: Slot, position: &Point<D>, profile: &Profile, class: ClassKey) {
        if profile.indexed_role().takes_part() {
            if self.classes.get(class).is_none() {
                self.classes.open(class, &self.layout(class.level));
            }
            if !self.classes.insert(class, &self.item(slot, position, profile, class)).populated.contains(position) {
                self.extend(class, position);
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot, profile: &Profile, class: ClassKey) {
        if profile.indexed_role().takes_part() {
            self.classes.remove(class, slot);
        }
    }

    /// Returns whether memory may have grown.
    #[inline(always)]
    pub fn update(&mut self, slot: Slot, position: &Point<D>, profile: &Profile, class: ClassKey) -> bool {
        if !profile.indexed_role().takes_part() {
            return false;
        }
        let (summary, has_grown) = self.classes.update(class, &self.item(slot, position, profile, class));
        if !summary.populated.contains(position) {
            self.extend(class, position);
        }
        has_grown
    }

    /// Adds the line of a path that was just inserted, or takes out that of one about to be removed.
    pub fn edit_paths(&mut self, class: ClassKey, position: &Point<D>, edit: impl FnOnce(&mut Paths, Xy)) {
        let cell = 2.0 * self.cell_at(class.level);
        edit(
            self.classes.summary_mut(class).paths.get_or_insert_with(|| Box::new(Paths::new(cell))),
            [position[0], position[1]],
        );
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.classes.bytes()
            + self
                .classes
                .classes
                .iter()
                .flat_map(|class| &class.summary.paths)
                .map(|paths| paths.bytes())
                .sum::<usize>()
    }

    /// Takes a profile into the bounds of its class.
    pub fn widen(&mut self, profile: &Profile, class: ClassKey) {
        if profile.indexed_role().takes_part() {
            self.classes.summary_mut(class).bounds.include(&ClassBounds::of(profile));
        }
    }

    /// Empties the bounds, which must then be widened by every profile in use.
    pub fn reset_bounds(&mut self) {
        self.classes.classes.iter_mut().for_each(|class| class.summary.bounds = ClassBounds::default());
    }

    /// Whether a move within a cell may matter, to the mover or another, because of an entity that minds exact positions.
    #[inline(never)]
    pub fn minds_exact_position(&self, position: &Point<D>, profile: &Profile) -> bool {
        let own_scale = ClassBounds::of(profile).scale() + 2.0 * self.metric.cell_size;
        let mut summaries = self.classes.classes.iter().map(|class| &class.summary);
        summaries.any(|Summary { bounds, area, paths, .. }| {
            let gap = |axis: usize| greater(area.min[axis] - position[axis], position[axis] - area.max[axis]);
            bounds.minds_exact_positions && (paths.is_some() || greater(gap(0), gap(1)) <= own_scale + bounds.scale())
        })
    }

    /// The categories that any source lights.
    pub fn lit_categories(&self) -> u32 {
        let sources = self.classes.classes.iter().filter(|class| class.key.has(ClassKey::SOURCES));
        sources.flat_map(|class| &class.summary.bounds.watchers).fold(0, |all, sources| all | sources.any_mask)
    }

    /// The width of the cells, or leaves, at a level.
    pub fn cell_at(&self, level: i8) -> f64 {
        match level {
            0 => self.base_layout.cell[0],
            ..0 => self.base_layout.cell[0] * LEVEL_STEP.powi(level.into()),
            _ => lesser(self.base_reach * LEVEL_STEP.powi(level.into()) / 2.0, MAX_CELL),
        }
    }

    fn layout(&self, level: i8) -> Layout<D> {
        let cell = self.cell_at(level);
        let floor = lesser(greater(cell, self.height), MAX_CELL);
        Layout { cell: array::from_fn(|axis| if axis < self.metric.axes { cell } else { floor }), ..self.base_layout }
    }

    #[inline]
    fn item(&self, slot: Slot, position: &Point<D>, profile: &Profile, class: ClassKey) -> Item<D> {
        let view = (profile.indexed_role().watcher && self.classes.structure.keeps_views()).then(|| {
            let [across, along] = profile.view_lengths();
            let (reach, aligned) = (greater(across, along) + profile.margin, self.aligned && class.level == 0);
            self.metric.outer(&Aabb::at(*position), reach, self.height, aligned)
        });
        Item { entry: Entry { slot, position: *position, role: profile.indexed_role() }, view }
    }

    #[cold]
    fn extend(&mut self, class: ClassKey, position: &Point<D>) {
        let summary = self.classes.summary_mut(class);
        summary.populated = summary.populated.hull(&Aabb::at(*position));
        summary.area = summary.populated.widened([self.metric.cell_size; D]);
        self.populated = self.populated.hull(&summary.populated);
        let diagonal = distance2(&self.populated.min, &self.populated.max, D).sqrt();
        self.span = 1.001 * diagonal + 4.0 * self.metric.cell_size;
    }
}
