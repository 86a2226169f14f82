//! What the rule says about all pairs between two sets of options, by the distance between their positions alone.
//!
//! Every shortcut rests on these bands. Where they have no width, the kernel's answer is the rule's.

use super::range::fit;
use crate::geometry::lesser;
use crate::kernel::Band;
use crate::metric::{Metric, Shape};
use crate::sight::scene::{LayerIndex, MarkerBounds, ViewKind, WatcherBounds};

/// How much rounding may add to a distance that is worked out in several steps, as a factor.
const ROUNDING: f64 = 1.0 + 1e-9;

/// The ranges of all pairs between some watchers and some markers.
#[derive(Clone, Copy, PartialEq)]
pub struct Reaches {
    /// How the bands are measured.
    pub metric: Metric,
    /// Where a pair begins, and up to where it lasts: along x and along y, which differ for rectangles only.
    ///
    /// For paths they apply to each point of the line. For other bodies they apply to the position.
    pub enter: [Band; 2],
    pub stay: [Band; 2],
    pub height: Band,
    /// Whether range alone decides. If not, something else does too, but nothing that a move changes.
    pub only_range_matters: bool,
}

impl Reaches {
    pub fn between<const D: usize>(watchers: &WatcherBounds, markers: &MarkerBounds, layer: &LayerIndex<D>) -> Self {
        let (WatcherBounds { view, margin, common_mask, .. }, MarkerBounds { beacon, seen_within, .. }) =
            (*watchers, *markers);
        let shape = match (layer.metric.shape, view) {
            (Shape::Cell, _) | (_, ViewKind::Default) => layer.metric.shape,
            (_, ViewKind::Wedge) => Shape::Circle,
            _ => Shape::Box,
        };
        let is_seen_anywhere = beacon.min == f64::INFINITY && seen_within.min == f64::INFINITY;
        let may_be_hidden = view == ViewKind::Wedge || (layer.has_tiles && watchers.minds_walls);
        let is_ever_sure = view != ViewKind::Polygon && (is_seen_anywhere || !may_be_hidden);
        let is_rounded = markers.has_bodies || matches!(view, ViewKind::Wedge | ViewKind::Polygon);

        // A body adds at least the shape inside it and at most the shape around it. Cells come whole.
        let (inside, around) = match shape {
            Shape::Circle => (markers.half_size.min, markers.half_diagonal),
            Shape::Box => (markers.inner_half_side, markers.half_size.max),
            Shape::Cell => (0.0, markers.half_size.max + if is_rounded { 2.0 * layer.metric.cell_size } else { 0.0 }),
        };
        let band = |axis: usize, margin: [f64; 2]| {
            let (lengths, fit) =
                (watchers.lengths[axis], if view == ViewKind::Polygon { |length, _, _| length } else { fit });
            let sure = fit(lengths.min, beacon.min, seen_within.min) + margin[0];
            let maybe = fit(lengths.max, beacon.max, seen_within.max) + margin[1];
            Band {
                sure: match (is_ever_sure, is_rounded) {
                    (false, _) => Band::NEVER,
                    (true, false) => sure,
                    (true, true) => (sure + inside) / ROUNDING,
                },
                maybe: if is_rounded { (maybe + around) * ROUNDING + 1e-100 } else { maybe },
            }
        };
        let height_at = |beacon: f64| if beacon == f64::INFINITY { beacon } else { layer.height };
        let masks_pass = common_mask & markers.common_category != 0
            || markers.lowest_bits.is_some_and(|bits| bits & !common_mask == 0);
        Self {
            metric: Metric { shape, ..layer.metric },
            enter: [0, 1].map(|axis| band(axis, [0.0; 2])),
            stay: [0, 1].map(|axis| band(axis, [margin.min, margin.max])),
            height: Band { sure: height_at(beacon.min), maybe: height_at(beacon.max) },
            only_range_matters: masks_pass && !watchers.has_exceptions && !markers.is_private,
        }
    }

    /// Whether the watchers see the markers only inside the boxes that their indexes keep for their views.
    pub fn keep_within_views(watchers: &WatcherBounds, markers: &MarkerBounds) -> bool {
        let shortest = lesser(watchers.lengths[0].min, watchers.lengths[1].min);
        let is_plain = matches!(watchers.view, ViewKind::Default | ViewKind::Rectangle) && !markers.has_bodies;
        is_plain && markers.beacon.max <= shortest && markers.beacon.max < f64::INFINITY
    }

    /// Cut off at a distance beyond which no one is of interest.
    #[inline(always)]
    pub fn within(self, horizon: f64) -> Self {
        let cut = |band: Band| Band { sure: lesser(band.sure, horizon), maybe: lesser(band.maybe, horizon) };
        Self { enter: self.enter.map(cut), stay: self.stay.map(cut), ..self }
    }
}
