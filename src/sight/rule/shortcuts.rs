//! What the rule says about all pairs between two sets of options, by the distance between their positions alone.
//!
//! Every shortcut rests on these bands. Where they have no width, the kernel's answer is the rule's.

use super::range::fit;
use crate::geometry::lesser;
use crate::kernel::Band;
use crate::metric::{Metric, Shape};
use crate::sight::scene::{LayerIndex, MarkerBounds, Profile, Scene, ViewKind, WatcherBounds};

/// How much rounding may add to a distance that is worked out in several steps, as a factor.
const ROUNDING: f64 = 1.0 + 1e-9;

/// How much being in range says about a pair. Each says more than those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum RangeSays {
    /// A mask may keep it from holding, and from being lit.
    Nothing,
    /// A source lights it. Fog, `only_for` or a lack of the role may keep it from holding.
    ItIsLit,
    /// It holds, unless it has an override.
    ItHoldsUnlessOverridden,
    /// It holds. A group may let it hold out of range as well.
    ItHolds,
    /// It holds just while it is in range.
    All,
}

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
    /// Whatever else decides is nothing that a move changes.
    pub range_says: RangeSays,
}

impl Reaches {
    /// Unless it `has_tiles`, the bands hold only where the tiles are open.
    pub fn between<const D: usize>(
        watchers: &WatcherBounds,
        markers: &MarkerBounds,
        layer: &LayerIndex<D>,
        has_tiles: bool,
    ) -> Self {
        let (WatcherBounds { view, margin, .. }, MarkerBounds { beacon, seen_within, .. }) = (*watchers, *markers);
        let shape = match (layer.metric.shape, view) {
            (Shape::Cell, _) | (_, ViewKind::Default) => layer.metric.shape,
            (_, ViewKind::Wedge) => Shape::Circle,
            _ => Shape::Box,
        };
        let is_seen_anywhere = beacon.min == f64::INFINITY && seen_within.min == f64::INFINITY;
        let may_be_hidden = view == ViewKind::Wedge || (has_tiles && watchers.minds_walls);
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
        Self {
            metric: Metric { shape, ..layer.metric },
            enter: [0, 1].map(|axis| band(axis, [0.0; 2])),
            stay: [0, 1].map(|axis| band(axis, [margin.min, margin.max])),
            height: Band { sure: height_at(beacon.min), maybe: height_at(beacon.max) },
            range_says: range_says(watchers, markers),
        }
    }

    /// Whether range can play a part for any of these pairs. If not, there is nothing to search for.
    pub fn may_match(watchers: &WatcherBounds, markers: &MarkerBounds) -> bool {
        watchers.any_mask & markers.any_category != 0 || watchers.has_overrides
    }

    /// Whether the watchers see the markers only inside the boxes that their indexes keep for their views.
    pub fn keep_within_views(watchers: &WatcherBounds, markers: &MarkerBounds) -> bool {
        let shortest = lesser(watchers.lengths[0].min, watchers.lengths[1].min);
        let is_plain = matches!(watchers.view, ViewKind::Default | ViewKind::Rectangle) && !markers.has_bodies;
        is_plain && markers.beacon.max <= shortest && markers.beacon.max < f64::INFINITY
    }

    /// Cut off at a distance beyond which no one is of interest.
    #[inline]
    pub fn within(self, horizon: f64) -> Self {
        let cut = |band: Band| Band { sure: lesser(band.sure, horizon), maybe: lesser(band.maybe, horizon) };
        Self { enter: self.enter.map(cut), stay: self.stay.map(cut), ..self }
    }
}

fn range_says(watchers: &WatcherBounds, markers: &MarkerBounds) -> RangeSays {
    let masks_pass = watchers.common_mask & markers.common_category != 0
        || markers.lowest_bits.is_some_and(|bits| bits & !watchers.common_mask == 0);
    if !masks_pass {
        RangeSays::Nothing
    } else if watchers.has_blind || markers.is_private || watchers.any_fog & markers.any_category != 0 {
        RangeSays::ItIsLit
    } else if watchers.has_overrides {
        RangeSays::ItHoldsUnlessOverridden
    } else if watchers.has_members {
        RangeSays::ItHolds
    } else {
        RangeSays::All
    }
}

/// What the lights of a watcher's groups add to its view, while no change waits.
#[derive(PartialEq)]
pub enum LightsAdd {
    /// All that is lit is under its fog, so it must be in range as well.
    Nothing,
    /// All that is lit, but for its overrides.
    All,
    /// The rule must judge each.
    Some,
}

impl LightsAdd {
    pub fn to<const D: usize>(scene: &Scene<D>, watcher: &Profile) -> Self {
        let lit = if watcher.fog == 0 { u32::MAX } else { scene.layers()[0].lit_categories() };
        if lit & !watcher.fog == 0 {
            Self::Nothing
        } else if watcher.fog == 0 && watcher.role.watcher && scene.census().private == 0 {
            Self::All
        } else {
            Self::Some
        }
    }
}
