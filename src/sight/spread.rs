//! How far the options within a size class differ. The less they do, the more the kernel can decide.

use super::profile::Profile;
use super::rule::reach;
use crate::geometry::{greater, lesser};
use crate::kernel::Band;

/// Bounds on the options of some entities. They may be too wide, never too narrow.
#[derive(Clone, Copy)]
pub struct Spread {
    pub has_watchers: bool,
    pub has_markers: bool,
    radius: Range,
    margin: Range,
    beacon: Range,
    seen_within: Range,
    /// The bits that every watcher's mask has, and every marker's category.
    common_mask: u32,
    common_category: u32,
    pub top_priority: i64,
}

#[derive(Clone, Copy)]
struct Range {
    min: f64,
    max: f64,
}

impl Range {
    const EMPTY: Self = Self { min: f64::INFINITY, max: 0.0 };

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self { min: value, max: value }
    }

    #[inline(always)]
    fn include(&mut self, value: f64) {
        *self = Self { min: lesser(self.min, value), max: greater(self.max, value) };
    }
}

/// The ranges of all pairs in one direction between an entity and a class.
#[derive(Clone, Copy, PartialEq)]
pub struct Reaches {
    pub enter: Band,
    pub stay: Band,
    pub height: Band,
    /// No pair is ruled out by its mask.
    pub masks_pass: bool,
}

impl Reaches {
    #[inline(always)]
    fn new([radius, margin, beacon, seen_within]: [Range; 4], height: f64, masks_pass: bool) -> Self {
        let enter = Band {
            sure: reach(radius.min, beacon.min, seen_within.min),
            maybe: reach(radius.max, beacon.max, seen_within.max),
        };
        let stay = Band { sure: enter.sure + margin.min, maybe: enter.maybe + margin.max };
        let height_at = |beacon: f64| if beacon == f64::INFINITY { beacon } else { height };
        Self { enter, stay, height: Band { sure: height_at(beacon.min), maybe: height_at(beacon.max) }, masks_pass }
    }

    /// Cut off at a distance beyond which no one is of interest.
    #[inline(always)]
    pub fn within(self, horizon: f64) -> Self {
        let cut = |band: Band| Band { sure: lesser(band.sure, horizon), maybe: lesser(band.maybe, horizon) };
        Self { enter: cut(self.enter), stay: cut(self.stay), ..self }
    }
}

impl Default for Spread {
    fn default() -> Self {
        Self {
            has_watchers: false,
            has_markers: false,
            radius: Range::EMPTY,
            margin: Range::EMPTY,
            beacon: Range::EMPTY,
            seen_within: Range::EMPTY,
            common_mask: u32::MAX,
            common_category: u32::MAX,
            top_priority: i64::MIN,
        }
    }
}

impl Spread {
    #[inline]
    pub fn include(&mut self, profile: &Profile) {
        if profile.role.watcher {
            self.has_watchers = true;
            self.radius.include(profile.radius);
            self.margin.include(profile.margin);
            self.common_mask &= profile.mask;
        }
        if profile.role.marker {
            self.has_markers = true;
            self.beacon.include(profile.beacon);
            self.seen_within.include(profile.seen_within);
            self.common_category &= profile.category;
            self.top_priority = self.top_priority.max(profile.priority);
        }
    }

    /// How far `watcher` sees the markers here.
    #[inline(always)]
    pub fn seen_by(&self, watcher: &Profile, height: f64) -> Reaches {
        let ranges = [Range::of(watcher.radius), Range::of(watcher.margin), self.beacon, self.seen_within];
        Reaches::new(ranges, height, watcher.mask & self.common_category != 0)
    }

    /// How far the watchers here see `target`.
    #[inline(always)]
    pub fn seeing(&self, target: &Profile, height: f64) -> Reaches {
        let ranges = [self.radius, self.margin, Range::of(target.beacon), Range::of(target.seen_within)];
        Reaches::new(ranges, height, target.category & self.common_mask != 0)
    }

    /// Whether the watchers here see `target` only inside their own views.
    #[inline(always)]
    pub fn views_cover(&self, target: &Profile) -> bool {
        target.beacon <= self.radius.min && target.beacon < f64::INFINITY
    }
}
