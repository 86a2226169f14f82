//! Whether a target is in a watcher's range.

use super::entity::Entity;
use super::plane::Figure;
use super::tiles::Tiles;
use super::verdict::Verdict;
use crate::geometry::Point;
use crate::metric::Shape;
use crate::sight::{Config, Layer, View};

/// The two ends of a pair, in a space.
pub struct Range<'a, const D: usize> {
    pub config: &'a Config,
    pub tiles: Option<&'a Tiles>,
    pub watcher: &'a Entity<D>,
    pub target: &'a Entity<D>,
}

impl<const D: usize> Range<'_, D> {
    pub fn holds(&self, seen: bool) -> Verdict {
        match if self.is_level() { self.in_area(seen) } else { Verdict::No } {
            verdict if verdict == Verdict::No || self.is_blocked() => Verdict::No,
            verdict => verdict,
        }
    }

    pub fn is_level(&self) -> bool {
        let rise = (self.target.position[D - 1] - self.watcher.position[D - 1]).abs();
        self.config.height.is_none_or(|height| rise <= height) || self.target.options.profile.beacon == f64::INFINITY
    }

    pub fn is_blocked(&self) -> bool {
        let (own, beacon) = (&self.watcher.options.profile, self.target.options.profile.beacon);
        let (from, to) = (&self.watcher.position, &self.target.position);
        let minds_walls = !own.through_walls && !matches!(own.view, View::Polygon { .. });
        self.tiles
            .is_some_and(|tiles| minds_walls && distance2(from, to, 2) > beacon * beacon && !tiles.is_clear(from, to))
    }

    pub fn in_area(&self, seen: bool) -> Verdict {
        let (own, other) = (&self.watcher.options.profile, &self.target.options.profile);
        let if_seen = |margin: f64| if seen { margin } else { 0.0 };
        if self.config.layered {
            let layers = self.config.layers.iter().enumerate();
            let shared =
                layers.filter(|&(number, _)| own.layers.get(number).watcher && other.layers.get(number).marker);
            let verdicts = shared.map(|(_, layer)| self.in_shape(layer, layer.radius + if_seen(layer.margin)));
            return verdicts.max().unwrap_or(Verdict::No);
        }
        let (layer, margin) = (&self.config.layers[0], if_seen(own.margin));
        let fit = |length: f64| length.max(other.beacon).min(other.seen_within);
        match own.view {
            View::Default => self.in_shape(layer, fit(own.radius) + margin),
            View::Rectangle(size) => self.in_rectangle(layer, &size.map(|side| fit(side / 2.0) + margin)),
            View::Wedge { angle, near, .. } => {
                let wedge = Figure::Wedge { length: fit(own.radius), heading: self.watcher.options.heading, angle };
                self.in_disc(fit(near) + margin).max(self.meets(&wedge, margin))
            }
            View::Polygon { .. } => self.meets(&Figure::Polygon(self.watcher.polygon()), margin),
        }
    }

    fn axes(&self) -> usize {
        if self.config.height.is_some() { 2 } else { D }
    }

    fn meets(&self, figure: &Figure, within: f64) -> Verdict {
        let body = self.target.body().unwrap_or(Figure::Disc(0.0));
        figure.meets(&self.watcher.position, within, &body, &self.target.position)
    }

    fn in_shape(&self, layer: &Layer, reach: f64) -> Verdict {
        if layer.shape == Shape::Circle {
            self.in_disc(reach)
        } else {
            self.in_rectangle(layer, &[reach; D][..self.axes()])
        }
    }

    fn in_disc(&self, reach: f64) -> Verdict {
        if self.target.body().is_some() {
            return self.meets(&Figure::Disc(reach), 0.0);
        }
        Verdict::of(distance2(&self.watcher.position, &self.target.position, self.axes()) <= reach * reach)
    }

    /// `reaches` has one for each axis that counts.
    fn in_rectangle(&self, layer: &Layer, reaches: &[f64]) -> Verdict {
        let (from, to, size) = (self.watcher.position, self.target.position, layer.cell_size);
        let (mut min, mut max, mut holds_position) = ([0.0; 3], [0.0; 3], true);
        for (axis, &reach) in reaches.iter().enumerate() {
            if layer.shape == Shape::Cell && reach.is_finite() {
                let (own, whole) = (from[axis] / size, (reach / size).floor());
                let part = reach / size - whole;
                let (first, last) = ((own - part).floor() - whole, (own + part).floor() + whole);
                holds_position &= (first..=last).contains(&(to[axis] / size).floor());
                (min[axis], max[axis]) = (first * size - from[axis], (last + 1.0) * size - from[axis]);
            } else {
                holds_position &= (to[axis] - from[axis]).abs() <= reach;
                (min[axis], max[axis]) = (-reach, reach);
            }
        }
        if self.target.body().is_some() {
            return self.meets(&Figure::Rectangle([min[0], min[1]], [max[0], max[1]]), 0.0);
        }
        Verdict::of(holds_position)
    }
}

pub fn distance2<const D: usize>(a: &Point<D>, b: &Point<D>, axes: usize) -> f64 {
    (0..axes).map(|axis| (b[axis] - a[axis]) * (b[axis] - a[axis])).sum()
}
