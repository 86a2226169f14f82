//! What sets a class of entities apart, and how far their options differ. The less they do, the more the kernel decides.

use super::profile::Profile;
use crate::geometry::{greater, lesser};

/// Names a class. Entities whose pairs take different paths never share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(align(4))]
pub struct ClassKey {
    /// The scale of its reach.
    pub level: u8,
    /// Tells apart classes that differ only in their bounds.
    pub variant: u8,
    traits: u16,
}

impl ClassKey {
    /// Its watchers' views are stored, even if the space does not store all.
    pub const STORED: u16 = 1;
    /// Its watchers have a limit.
    pub const CAPPED: u16 = 1 << 1;
    /// Its markers have a raised priority, so a full view must look farther for them than for others.
    const FAVOURED: u16 = 1 << 2;

    pub fn new(profile: &Profile, level: u8) -> Self {
        let traits = [
            (Self::STORED, profile.role.watcher && profile.status.stores_view),
            (Self::CAPPED, profile.is_capped()),
            (Self::FAVOURED, profile.role.marker && profile.priority > 0),
        ];
        Self { level, variant: 0, traits: traits.into_iter().map(|(bit, has)| if has { bit } else { 0 }).sum() }
    }

    pub fn with_variant(self, variant: u8) -> Self {
        Self { variant, ..self }
    }

    #[inline(always)]
    pub fn has(self, bit: u16) -> bool {
        self.traits & bit != 0
    }
}

/// The least and the greatest of some distances.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
}

impl Range {
    fn of(value: f64) -> Self {
        Self { min: value, max: value }
    }

    fn hull(self, other: Self) -> Self {
        Self { min: lesser(self.min, other.min), max: greater(self.max, other.max) }
    }
}

/// Bounds on the options of some watchers.
#[derive(Clone, Copy, PartialEq)]
pub struct WatcherBounds {
    pub radius: Range,
    pub margin: Range,
    /// The bits that every mask has.
    pub common_mask: u32,
    pub has_overrides: bool,
}

impl WatcherBounds {
    fn hull(self, other: Self) -> Self {
        Self {
            radius: self.radius.hull(other.radius),
            margin: self.margin.hull(other.margin),
            common_mask: self.common_mask & other.common_mask,
            has_overrides: self.has_overrides | other.has_overrides,
        }
    }
}

/// Bounds on the options of some markers.
#[derive(Clone, Copy)]
pub struct MarkerBounds {
    pub beacon: Range,
    pub seen_within: Range,
    /// The bits that every category has.
    pub common_category: u32,
    /// The lowest bit of each category, unless one has none.
    pub lowest_bits: Option<u32>,
    pub top_priority: i64,
}

impl MarkerBounds {
    fn hull(self, other: Self) -> Self {
        Self {
            beacon: self.beacon.hull(other.beacon),
            seen_within: self.seen_within.hull(other.seen_within),
            common_category: self.common_category & other.common_category,
            lowest_bits: self.lowest_bits.zip(other.lowest_bits).map(|(a, b)| a | b),
            top_priority: self.top_priority.max(other.top_priority),
        }
    }
}

/// Bounds on the options of some entities. They may be too wide, never too narrow.
#[derive(Clone, Copy, Default)]
pub struct ClassBounds {
    pub watchers: Option<WatcherBounds>,
    pub markers: Option<MarkerBounds>,
    /// See [`Profile::minds_exact_positions`].
    pub minds_exact_positions: bool,
}

impl ClassBounds {
    /// The bounds of one entity.
    pub fn of(profile: &Profile) -> Self {
        let Profile { role, radius, margin, beacon, seen_within, category, .. } = *profile;
        Self {
            watchers: role.watcher.then_some(WatcherBounds {
                radius: Range::of(radius),
                margin: Range::of(margin),
                common_mask: profile.mask,
                has_overrides: profile.status.has_overrides,
            }),
            markers: role.marker.then_some(MarkerBounds {
                beacon: Range::of(beacon),
                seen_within: Range::of(seen_within),
                common_category: category,
                lowest_bits: (category != 0).then_some(category & category.wrapping_neg()),
                top_priority: profile.priority,
            }),
            minds_exact_positions: profile.minds_exact_positions(),
        }
    }

    pub fn include(&mut self, other: &Self) {
        self.watchers = [self.watchers, other.watchers].into_iter().flatten().reduce(WatcherBounds::hull);
        self.markers = [self.markers, other.markers].into_iter().flatten().reduce(MarkerBounds::hull);
        self.minds_exact_positions |= other.minds_exact_positions;
    }

    /// Whether the two can share a class without blunting the kernel for either.
    pub fn is_like(&self, other: &Self) -> bool {
        let same_ranges = |(a, b): (MarkerBounds, MarkerBounds)| (a.beacon, a.seen_within) == (b.beacon, b.seen_within);
        self.watchers.zip(other.watchers).is_none_or(|(a, b)| a == b)
            && self.markers.zip(other.markers).is_none_or(same_ranges)
    }

    /// The farthest that they see, or are seen from by their own options. No pair outlasts the sum of its two scales.
    pub fn scale(&self) -> f64 {
        let sees = self.watchers.map_or(0.0, |watchers| watchers.radius.max + watchers.margin.max);
        greater(sees, self.markers.map_or(0.0, |markers| markers.beacon.max))
    }
}
