//! Whether a target is in range: on the watcher's floor, touching its area, and not hidden by a tile.

use super::verdict::Verdict;
use crate::geometry::{Aabb, distance2, greater, lesser};
use crate::metric::{Metric, Shape};
use crate::plane::{self, Figure, Outline, Wedge};
use crate::sight::scene::{Body, Eye, Scene, Side, TileNumber, View};

/// A length of the watcher's, as a target's `beacon` and `seen_within` alter it.
#[inline]
pub(super) fn fit(length: f64, beacon: f64, seen_within: f64) -> f64 {
    lesser(greater(length, beacon), seen_within)
}

/// [`Verdict::InRange`], or why not.
#[inline(always)]
pub(super) fn judge<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> Verdict {
    let (from, to, config) = (watcher.position, target.position, scene.config());
    let (own, other) = (watcher.profile, target.profile);
    if D > 2 && config.height.is_some_and(|height| (to[D - 1] - from[D - 1]).abs() > height) && other.beacon.is_finite()
    {
        return Verdict::Height;
    }
    let touches = if config.layered {
        touches_in_a_layer(scene, watcher, target, seen)
    } else if matches!((&own.view, &other.body), (View::Default, Body::Point)) {
        is_within_radius(scene, watcher, target, seen)
    } else {
        touches_view(scene, watcher, target, if seen { own.margin } else { 0.0 })
    };
    match touches {
        false => Verdict::OutOfRange,
        true if is_hidden(scene, watcher, target) => Verdict::Blocked,
        true => Verdict::InRange,
    }
}

/// The range of a default view, for a target without a body.
#[inline]
pub(super) fn is_within_radius<const D: usize>(
    scene: &Scene<D>,
    watcher: Side<D>,
    target: Side<D>,
    seen: bool,
) -> bool {
    let reach = fit(watcher.profile.radius, target.profile.beacon, target.profile.seen_within);
    scene.layers()[0].metric.in_range(
        watcher.position,
        target.position,
        if seen { reach + watcher.profile.margin } else { reach },
    )
}

#[inline]
pub(super) fn is_hidden<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>) -> bool {
    scene.tiles().is_some() && obstacle(scene, watcher, target).is_some()
}

/// The tile that hides a target from a watcher.
#[inline(never)]
pub fn obstacle<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>) -> Option<TileNumber> {
    let tiles = scene.tiles().filter(|_| watcher.profile.minds_walls())?;
    obstacle_from(&Eye::at(tiles, watcher.position), watcher, target)
}

/// [`obstacle`] for a watcher that minds walls, and whose eye is at hand.
#[inline(always)]
pub fn obstacle_from<const D: usize>(eye: &Eye, watcher: Side<D>, target: Side<D>) -> Option<TileNumber> {
    let beacon = target.profile.beacon;
    if distance2(watcher.position, target.position, 2) <= beacon * beacon {
        None
    } else {
        eye.obstacle(target.position)
    }
}

/// How far a watcher sees a target that it does not see yet, where one number says so.
pub fn first_reach<const D: usize>(watcher: Side<D>, target: Side<D>) -> Option<f64> {
    let reach = fit(watcher.profile.radius, target.profile.beacon, target.profile.seen_within);
    matches!(watcher.profile.view, View::Default | View::Wedge { .. }).then_some(reach)
}

/// What a target covers, seen from a point.
#[inline]
pub fn figure_of<'a, const D: usize>(scene: &'a Scene<D>, target: Side<D>, from: &[f64; D]) -> Figure<'a> {
    let outline = match target.profile.body {
        Body::Point => Outline::Disc(0.0),
        Body::Disc(radius) => Outline::Disc(radius),
        Body::Rectangle(size) => Outline::Rectangle(size),
        Body::Path => Outline::Path(scene.details().path(target.slot)),
    };
    Figure { at: plane::offset(from, target.position), outline }
}

#[inline(never)]
fn touches_in_a_layer<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    scene.config().layers.iter().zip(scene.layers()).enumerate().any(|(number, (layer, index))| {
        watcher.profile.layers.get(number).watcher
            && target.profile.layers.get(number).marker
            && index.metric.in_range(
                watcher.position,
                target.position,
                layer.radius + if seen { layer.margin } else { 0.0 },
            )
    })
}

#[inline(never)]
fn touches_view<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, margin: f64) -> bool {
    let (metric, figure) = (&scene.layers()[0].metric, figure_of(scene, target, watcher.position));
    let fit = |length| fit(length, target.profile.beacon, target.profile.seen_within);
    let radius = fit(watcher.profile.radius);
    match watcher.profile.view {
        View::Default if metric.shape == Shape::Circle => figure.meets_circle(radius + margin),
        View::Default => touches_rectangle(metric, watcher, target, &figure, [radius + margin; 2]),
        View::Rectangle(size) => {
            touches_rectangle(metric, watcher, target, &figure, size.map(|side| fit(side / 2.0) + margin))
        }
        View::Wedge { near, opening, .. } => {
            let wedge = Wedge { length: radius, facing: scene.details().facing(watcher.slot), opening };
            figure.meets_circle(fit(near) + margin) || figure.is_near_wedge(&wedge, margin)
        }
        View::Polygon { .. } => figure.is_near_polygon(scene.details().polygon(watcher.slot), margin),
    }
}

#[inline]
fn touches_rectangle<const D: usize>(
    metric: &Metric,
    watcher: Side<D>,
    target: Side<D>,
    figure: &Figure,
    reach: [f64; 2],
) -> bool {
    if metric.shape != Shape::Cell {
        return figure.meets_box(&Aabb { min: reach.map(|reach| -reach), max: reach });
    }
    let (from, to) = (watcher.position, target.position);
    let windows = [0, 1].map(|axis| metric.window(from[axis], reach[axis]));
    let holds_position = || (0..2).all(|axis| (windows[axis].0..=windows[axis].1).contains(&metric.cell(to[axis])));
    let edge = |axis: usize, cell: f64| cell * metric.cell_size - from[axis];
    let cells = Aabb::from_axes(|axis| (edge(axis, windows[axis].0), edge(axis, windows[axis].1 + 1.0)));
    match target.profile.body {
        Body::Point => holds_position(),
        Body::Path => figure.meets_box(&cells),
        // The kernel goes by the cell of the position, and rounding must not set the two at odds.
        _ => holds_position() || figure.meets_box(&cells),
    }
}
