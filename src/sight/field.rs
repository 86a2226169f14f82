//! The indexes of one layer: files each entity in its size class.

use std::array;

use super::config::{Config, Layer};
use super::gather::Plans;
use super::profile::{Profile, Shared};
use super::spread::Spread;
use crate::Slot;
use crate::geometry::{Aabb, MAX_CELL, Point, distance2, greater, lesser};
use crate::index::{Classes, Entry, Item, Layout};
use crate::metric::{Metric, Shape};

/// Each size class reaches this many times as far as the one below.
const CLASS_STEP: f64 = 4.0;

pub fn metric_of(layer: &Layer, config: &Config, dims: usize) -> Metric {
    Metric { shape: layer.shape, cell_size: layer.cell_size, axes: if config.height.is_some() { 2 } else { dims } }
}

/// Under the cell shape, an index may hold any position within the cell that an entity is in.
pub struct Field<const D: usize> {
    pub metric: Metric,
    /// Infinite without floors.
    pub height: f64,
    pub classes: Classes<D, Spread>,
    /// Whether level 0 is indexed by the very cells of the cell shape.
    pub aligned: bool,
    /// No two entities have been this far apart, so a longer reach makes every move the same.
    pub span: f64,
    /// Holds every position that the indexes have been given.
    pub populated: Aabb<D>,
    /// The longest reach at level 0: a few cells at most.
    base_reach: f64,
    base_layout: Layout<D>,
    pub plans: Plans<D>,
}

impl<const D: usize> Field<D> {
    pub fn new(layer: &Layer, config: &Config) -> Self {
        let cell = lesser(layer.cell_size, MAX_CELL);
        let bounds = config.bounds.map(|[min, max]| Aabb::from_axes(|axis| (min[axis], max[axis])).clamped());
        Self {
            metric: metric_of(layer, config, D),
            height: config.height.unwrap_or(f64::INFINITY),
            classes: Classes::new(layer.structure),
            aligned: layer.shape == Shape::Cell && layer.structure.has_cells() && cell == layer.cell_size,
            plans: Plans::default(),
            span: 0.0,
            populated: Aabb::EMPTY,
            base_reach: 1.5 * (layer.radius + layer.margin).clamp(cell, 3.0 * cell),
            base_layout: Layout { cell: [cell; D], bounds, bounds_budget: config.max_bytes / 16 / config.layers.len() },
        }
    }

    pub fn describe(&self, profile: &Profile) -> Shared {
        let is_whole = |reach: f64| matches!(self.metric.cells_reached(reach), (least, most) if least == most);
        let whole = !profile.role.watcher || (is_whole(profile.radius) && is_whole(profile.radius + profile.margin));
        Shared::new(*profile, self.level_of(profile), whole)
    }

    pub fn level_of(&self, profile: &Profile) -> u8 {
        let sees = if profile.role.watcher { profile.radius + profile.margin } else { 0.0 };
        let reach = lesser(greater(sees, if profile.role.marker { profile.beacon } else { 0.0 }), MAX_CELL);
        let (mut level, mut bound) = (0, self.base_reach);
        while bound < reach {
            (level, bound) = (level + 1, bound * CLASS_STEP);
        }
        level
    }

    #[inline]
    pub fn insert(&mut self, slot: Slot, position: &Point<D>, profile: &Profile, level: u8) {
        if profile.role.takes_part() {
            self.cover(position);
            if !self.classes.has_level(level) {
                self.classes.open(level, &self.layout(level));
            }
            self.classes.insert(level, &self.item(slot, position, profile, level));
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot, profile: &Profile, level: u8) {
        if profile.role.takes_part() {
            self.classes.remove(level, slot);
        }
    }

    /// Returns whether memory may have grown.
    #[inline(always)]
    pub fn update(&mut self, slot: Slot, position: &Point<D>, profile: &Profile, level: u8) -> bool {
        self.cover(position);
        profile.role.takes_part() && self.classes.update(level, &self.item(slot, position, profile, level))
    }

    /// Takes in the profile of an entity just inserted, which no other has.
    pub fn widen(&mut self, profile: &Profile, level: u8) {
        self.plans.forget();
        if profile.role.takes_part() {
            self.classes.summary_mut(level).include(profile);
        }
    }

    /// Narrows each class's spread to the profiles that are still in use.
    pub fn tighten(&mut self, profiles: impl Iterator<Item = Profile>) {
        self.plans.forget();
        self.classes.classes.iter_mut().for_each(|class| class.summary = Spread::default());
        for profile in profiles.filter(|profile| profile.role.takes_part()) {
            self.classes.summary_mut(self.level_of(&profile)).include(&profile);
        }
    }

    /// The width of the cells, or leaves, of a size class.
    pub fn cell_at(&self, level: u8) -> f64 {
        match level {
            0 => self.base_layout.cell[0],
            _ => lesser(self.base_reach * CLASS_STEP.powi(level.into()) / 2.0, MAX_CELL),
        }
    }

    fn layout(&self, level: u8) -> Layout<D> {
        let cell = self.cell_at(level);
        let floor = lesser(greater(cell, self.height), MAX_CELL);
        Layout { cell: array::from_fn(|axis| if axis < self.metric.axes { cell } else { floor }), ..self.base_layout }
    }

    #[inline(always)]
    fn item(&self, slot: Slot, position: &Point<D>, profile: &Profile, level: u8) -> Item<D> {
        let view = (profile.role.watcher && self.classes.structure.keeps_views()).then(|| {
            let (reach, aligned) = (profile.radius + profile.margin, self.aligned && level == 0);
            self.metric.outer(&Aabb::at(*position), reach, self.height, aligned)
        });
        Item { entry: Entry { slot, position: *position, role: profile.role }, view }
    }

    #[inline(always)]
    fn cover(&mut self, position: &Point<D>) {
        if !self.populated.contains(position) {
            self.extend_span(position);
        }
    }

    #[cold]
    fn extend_span(&mut self, position: &Point<D>) {
        self.populated = self.populated.hull(&Aabb::at(*position));
        let diagonal = distance2(&self.populated.min, &self.populated.max, D).sqrt();
        self.span = 1.001 * diagonal + 4.0 * self.metric.cell_size;
    }
}
