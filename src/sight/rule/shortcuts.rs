//! What the rule says about all pairs between two sets of options, by distance alone.
//!
//! Every shortcut rests on these bands. Where they have no width, the kernel's answer is the rule's.

use super::reach;
use crate::geometry::lesser;
use crate::kernel::Band;
use crate::sight::scene::{MarkerBounds, WatcherBounds};

/// The ranges of all pairs between some watchers and some markers.
#[derive(Clone, Copy, PartialEq)]
pub struct Reaches {
    /// Where a pair begins, and up to where it lasts.
    pub enter: Band,
    pub stay: Band,
    pub height: Band,
    /// Whether range alone decides. If not, something else does too, but nothing that a move changes.
    pub only_range_matters: bool,
}

impl Reaches {
    pub fn between(watchers: &WatcherBounds, markers: &MarkerBounds, height: f64) -> Self {
        let (WatcherBounds { radius, margin, common_mask, .. }, MarkerBounds { beacon, seen_within, .. }) =
            (watchers, markers);
        let enter = Band {
            sure: reach(radius.min, beacon.min, seen_within.min),
            maybe: reach(radius.max, beacon.max, seen_within.max),
        };
        let height_at = |beacon: f64| if beacon == f64::INFINITY { beacon } else { height };
        let masks_pass = common_mask & markers.common_category != 0
            || markers.lowest_bits.is_some_and(|bits| bits & !common_mask == 0);
        Self {
            enter,
            stay: Band { sure: enter.sure + margin.min, maybe: enter.maybe + margin.max },
            height: Band { sure: height_at(beacon.min), maybe: height_at(beacon.max) },
            only_range_matters: masks_pass && !watchers.has_overrides,
        }
    }

    /// Whether the watchers see the markers only inside the boxes that their indexes keep for their views.
    pub fn keep_within_views(watchers: &WatcherBounds, markers: &MarkerBounds) -> bool {
        markers.beacon.max <= watchers.radius.min && markers.beacon.max < f64::INFINITY
    }

    /// Cut off at a distance beyond which no one is of interest.
    #[inline(always)]
    pub fn within(self, horizon: f64) -> Self {
        let cut = |band: Band| Band { sure: lesser(band.sure, horizon), maybe: lesser(band.maybe, horizon) };
        Self { enter: cut(self.enter), stay: cut(self.stay), ..self }
    }
}
