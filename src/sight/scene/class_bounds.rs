//! What sets a class of entities apart, and how far their options differ. The less they do, the more the kernel decides.

use std::f64::consts::FRAC_1_SQRT_2;

use super::options::Tie;
use super::profile::{Body, Profile, View};
use crate::geometry::{greater, lesser};

/// Names a class. Entities whose pairs take different paths never share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(align(4))]
pub struct ClassKey {
    /// The scale of its reach. Below 0 are the markers that are seen only from much nearer than most.
    pub level: i8,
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
    /// Its markers have `only_for`.
    pub const PRIVATE: u16 = 1 << 3;
    /// Its markers are attached, so their own range plays no part.
    pub const RIDERS: u16 = 1 << 4;
    /// Its members have `shares_with`.
    pub const SOURCES: u16 = 1 << 5;
    /// Its markers have bodies. These are paths, or else none is.
    pub const BODIES: u16 = 1 << 6;
    pub const PATHS: u16 = 1 << 7;
    /// The kind of its watchers' views is kept from this bit on.
    const VIEW: u16 = 1 << 8;

    pub fn new(profile: &Profile, level: i8) -> Self {
        let (Profile { role, status, body, .. }, view) = (*profile, ViewKind::of(&profile.view));
        let traits = [
            (Self::STORED, role.watcher && status.stores_view),
            (Self::CAPPED, profile.is_capped()),
            (Self::FAVOURED, role.marker && profile.priority > 0),
            (Self::PRIVATE, role.marker && status.names(Tie::OnlyFor)),
            (Self::RIDERS, role.marker && status.is_rider),
            (Self::SOURCES, status.names(Tie::SharesWith)),
            (Self::BODIES, role.marker && body != Body::Point),
            (Self::PATHS, role.marker && body == Body::Path),
            (Self::VIEW * view as u16, profile.indexed_role().watcher),
        ];
        Self { level, variant: 0, traits: traits.into_iter().map(|(bit, has)| if has { bit } else { 0 }).sum() }
    }

    pub fn with_variant(self, variant: u8) -> Self {
        Self { variant, ..self }
    }

    #[inline]
    pub fn has(self, bit: u16) -> bool {
        self.traits & bit != 0
    }
}

/// A [`View`] without its measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ViewKind {
    Default,
    Rectangle,
    Wedge,
    Polygon,
}

impl ViewKind {
    fn of(view: &View) -> Self {
        match view {
            View::Default => Self::Default,
            View::Rectangle(_) => Self::Rectangle,
            View::Wedge { .. } => Self::Wedge,
            View::Polygon { .. } => Self::Polygon,
        }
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

/// Bounds on the options of some watchers, or sources of light, with one kind of view.
#[derive(Clone, Copy, PartialEq)]
pub struct WatcherBounds {
    pub view: ViewKind,
    /// How far the views extend along x and along y.
    pub lengths: [Range; 2],
    pub margin: Range,
    /// The bits that every mask has, that any mask has, and that any fog has.
    pub common_mask: u32,
    pub any_mask: u32,
    pub any_fog: u32,
    /// Whether some have overrides, are members of groups, or are sources that do not watch.
    pub has_overrides: bool,
    pub has_members: bool,
    pub has_blind: bool,
    pub minds_walls: bool,
}

impl WatcherBounds {
    fn of(profile: &Profile) -> Self {
        let status = profile.status;
        Self {
            view: ViewKind::of(&profile.view),
            lengths: profile.view_lengths().map(Range::of),
            margin: Range::of(profile.margin),
            common_mask: profile.mask,
            any_mask: profile.mask,
            any_fog: profile.fog,
            has_overrides: status.has_overrides,
            has_members: status.names(Tie::Member),
            has_blind: !profile.role.watcher,
            minds_walls: profile.minds_walls(),
        }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            view: self.view,
            lengths: [0, 1].map(|axis| self.lengths[axis].hull(other.lengths[axis])),
            margin: self.margin.hull(other.margin),
            common_mask: self.common_mask & other.common_mask,
            any_mask: self.any_mask | other.any_mask,
            any_fog: self.any_fog | other.any_fog,
            has_overrides: self.has_overrides | other.has_overrides,
            has_members: self.has_members | other.has_members,
            has_blind: self.has_blind | other.has_blind,
            minds_walls: self.minds_walls | other.minds_walls,
        }
    }

    /// The farthest that they see by their own options.
    pub fn scale(&self) -> f64 {
        greater(self.lengths[0].max, self.lengths[1].max) + self.margin.max
    }
}

/// Bounds on the options of some markers.
#[derive(Clone, Copy, PartialEq)]
pub struct MarkerBounds {
    pub beacon: Range,
    pub seen_within: Range,
    /// The bits that every category has, and that any has.
    pub common_category: u32,
    pub any_category: u32,
    /// The lowest bit of each category, unless one has none.
    pub lowest_bits: Option<u32>,
    pub top_priority: i64,
    pub is_private: bool,
    pub has_bodies: bool,
    /// How far their discs and rectangles extend along an axis, and in any direction.
    pub half_size: Range,
    pub half_diagonal: f64,
    /// Half the side of a square that fits in each of them.
    pub inner_half_side: f64,
}

impl MarkerBounds {
    fn of(profile: &Profile) -> Self {
        let (half_size, half_diagonal) = match profile.body {
            Body::Point | Body::Path => (Range::of(0.0), 0.0),
            Body::Disc(radius) => (Range::of(radius), radius),
            Body::Rectangle([width, height]) => {
                (Range::of(width / 2.0).hull(Range::of(height / 2.0)), width.hypot(height) / 2.0)
            }
        };
        let category = profile.category;
        Self {
            beacon: Range::of(profile.beacon),
            seen_within: Range::of(profile.seen_within),
            common_category: category,
            any_category: category,
            lowest_bits: (category != 0).then_some(category & category.wrapping_neg()),
            top_priority: profile.priority,
            is_private: profile.status.names(Tie::OnlyFor),
            has_bodies: profile.body != Body::Point,
            half_size,
            half_diagonal,
            inner_half_side: half_size.min * if matches!(profile.body, Body::Disc(_)) { FRAC_1_SQRT_2 } else { 1.0 },
        }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            beacon: self.beacon.hull(other.beacon),
            seen_within: self.seen_within.hull(other.seen_within),
            common_category: self.common_category & other.common_category,
            any_category: self.any_category | other.any_category,
            lowest_bits: self.lowest_bits.zip(other.lowest_bits).map(|(a, b)| a | b),
            top_priority: self.top_priority.max(other.top_priority),
            is_private: self.is_private | other.is_private,
            has_bodies: self.has_bodies | other.has_bodies,
            half_size: self.half_size.hull(other.half_size),
            half_diagonal: greater(self.half_diagonal, other.half_diagonal),
            inner_half_side: lesser(self.inner_half_side, other.inner_half_side),
        }
    }

    /// The farthest that they are seen from by their own options, paths aside.
    pub fn scale(&self) -> f64 {
        self.beacon.max + self.half_size.max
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
        Self {
            watchers: profile.indexed_role().watcher.then(|| WatcherBounds::of(profile)),
            markers: profile.role.marker.then(|| MarkerBounds::of(profile)),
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

    /// The greater of the two scales. But for paths and whole cells, no pair is longer than the sum of its ends' scales.
    pub fn scale(&self) -> f64 {
        greater(
            self.watchers.map_or(0.0, |watchers| watchers.scale()),
            self.markers.map_or(0.0, |markers| markers.scale()),
        )
    }
}
