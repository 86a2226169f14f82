//! An entity's options.

use std::hash::{BuildHasher, Hash, Hasher};

use super::options::Tie;
use crate::geometry::greater;
use crate::index::Role;
use crate::memory::FixedSeeds;
use crate::plane::{Opening, Xy};

/// The `limit` of a view without a cap.
pub const NO_LIMIT: u32 = u32::MAX;

/// An entity's role in each layer, a bit per layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerRoles {
    watcher: u32,
    marker: u32,
}

impl LayerRoles {
    /// The role in one layer.
    pub fn get(self, layer: usize) -> Role {
        Role { watcher: self.watcher >> layer & 1 != 0, marker: self.marker >> layer & 1 != 0 }
    }

    /// With a role in a layer where it had none.
    pub fn with(self, layer: usize, role: Role) -> Self {
        Self {
            watcher: self.watcher | u32::from(role.watcher) << layer,
            marker: self.marker | u32::from(role.marker) << layer,
        }
    }

    /// What it is in any layer.
    pub fn overall(self) -> Role {
        Role { watcher: self.watcher != 0, marker: self.marker != 0 }
    }
}

/// The area that a watcher sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub enum View {
    /// The space's shape.
    #[default]
    Default,
    /// A rectangle of this width and height.
    Rectangle(Xy),
    /// A wedge along its heading, and all that is `near`. Make it with [`View::wedge`].
    Wedge { angle: f64, near: f64, opening: Opening },
    /// The polygon among its lists, which lies within `extent` along each axis. Make it with [`View::polygon`].
    Polygon { extent: f64 },
}

impl View {
    /// A wedge that is `angle` radians wide.
    pub fn wedge(angle: f64, near: f64) -> Self {
        Self::Wedge { angle, near, opening: Opening::new(angle) }
    }

    /// The view of an entity that has these corners among its lists.
    pub fn polygon(corners: &[Xy]) -> Self {
        Self::Polygon { extent: corners.as_flattened().iter().fold(0.0, |extent, x| greater(extent, x.abs())) }
    }
}

/// What a marker covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Body {
    /// Its position.
    #[default]
    Point,
    /// A disc of this radius.
    Disc(f64),
    /// A rectangle of this width and height.
    Rectangle(Xy),
    /// The path among its lists.
    Path,
}

/// What a space notes about an entity, beside its options, that decides which shortcuts apply to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Status {
    /// Its view is stored although the space does not store all. This is never undone.
    pub(in crate::sight) stores_view: bool,
    /// It may have overrides, as a watcher.
    pub(in crate::sight) has_overrides: bool,
    /// It is attached to a parent.
    pub(in crate::sight) is_rider: bool,
    /// A bit for each [`Tie`] by which it names a group.
    pub(super) ties: u8,
    /// It shares with a group that it is a member of, in a space without layers.
    pub(super) shares_with_own_group: bool,
    /// Neither it nor the space has anything for the rule to look at but roles, masks, radii, margins and tiles.
    pub(in crate::sight) is_plain: bool,
}

impl Status {
    const PLAIN: Self = Self {
        stores_view: false,
        has_overrides: false,
        is_rider: false,
        ties: 0,
        shares_with_own_group: false,
        is_plain: false,
    };

    /// Whether it names any group in this way.
    #[inline]
    pub(in crate::sight) fn names(self, tie: Tie) -> bool {
        self.ties >> tie as u8 & 1 != 0
    }
}

/// The options that many entities have in common. No number is NaN, and no distance negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// In a layered space, [`LayerRoles::overall`].
    pub role: Role,
    /// How far it sees.
    pub radius: f64,
    /// How much farther it keeps seeing.
    pub margin: f64,
    /// From how far it is seen, whatever the watcher's radius.
    pub beacon: f64,
    /// From how far it is noticed at most.
    pub seen_within: f64,
    /// What it is.
    pub category: u32,
    /// What it sees.
    pub mask: u32,
    /// How many it sees at most.
    pub limit: u32,
    /// Higher wins a place in a capped view.
    pub priority: i64,
    /// The area that it sees.
    pub view: View,
    /// What it covers.
    pub body: Body,
    /// Whether it ignores walls and cover.
    pub through_walls: bool,
    /// The categories that it sees only while they are lit.
    pub fog: u32,
    /// Used in a layered space only.
    pub layers: LayerRoles,
    /// Kept by the space, which ignores what it is given here.
    pub status: Status,
}

impl Profile {
    /// A marker with nothing special about it, in every layer.
    pub const MARKER: Self = Self {
        role: Role::MARKER,
        radius: 0.0,
        margin: 0.0,
        beacon: 0.0,
        seen_within: f64::INFINITY,
        category: 1,
        mask: u32::MAX,
        limit: NO_LIMIT,
        priority: 0,
        view: View::Default,
        body: Body::Point,
        through_walls: false,
        fog: 0,
        layers: LayerRoles { watcher: 0, marker: u32::MAX },
        status: Status::PLAIN,
    };

    /// That of a removed entity: it neither sees nor is seen.
    pub(super) const ABSENT: Self = Self {
        role: Role { watcher: false, marker: false },
        layers: LayerRoles { watcher: 0, marker: 0 },
        ..Self::MARKER
    };

    /// The same, but seeing nothing.
    pub(in crate::sight) fn blinded(&self) -> Self {
        let layers = LayerRoles { watcher: 0, ..self.layers };
        Self { role: Role { watcher: false, ..self.role }, layers, ..*self }
    }

    /// Whether its view depends on what it saw before.
    pub(in crate::sight) fn has_history(&self) -> bool {
        self.role.watcher && (self.margin > 0.0 || self.is_capped())
    }

    #[inline]
    pub(in crate::sight) fn is_capped(&self) -> bool {
        self.role.watcher && self.limit != NO_LIMIT
    }

    /// Whether it is a *follower*: a watcher whose own range adds nothing to what is lit, so that no move changes its view.
    #[inline]
    pub(in crate::sight) fn follows_lights(&self) -> bool {
        self.status.shares_with_own_group
            && self.role.watcher
            && !(self.has_history() || self.fog != 0 || self.status.has_overrides)
    }

    /// Whether, under the cell shape, it matters to its pairs where in its cell the other end is.
    pub(super) fn minds_exact_positions(&self) -> bool {
        let alters_reach = self.seen_within.is_finite() || (self.beacon > 0.0 && self.beacon.is_finite());
        self.is_capped()
            || (self.role.marker && (alters_reach || self.body != Body::Point))
            || (self.indexed_role().watcher && self.view != View::Default)
    }

    #[inline]
    pub(in crate::sight) fn minds_walls(&self) -> bool {
        !self.through_walls && !matches!(self.view, View::Polygon { .. })
    }

    /// Its own part of [`Status::is_plain`].
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        let Status { has_overrides, is_rider, ties, .. } = self.status;
        matches!((&self.view, &self.body), (View::Default, Body::Point))
            && self.fog == 0
            && ties == 0
            && !has_overrides
            && !is_rider
    }

    /// To an index, a source of light is a watcher.
    #[inline]
    pub(super) fn indexed_role(&self) -> Role {
        Role { watcher: self.role.watcher | self.status.names(Tie::SharesWith), ..self.role }
    }

    /// How far its view extends along x and along y, before any margin.
    #[inline]
    pub(super) fn view_lengths(&self) -> Xy {
        match self.view {
            View::Default => [self.radius; 2],
            View::Rectangle(size) => size.map(|side| side / 2.0),
            View::Wedge { near, .. } => [greater(self.radius, near); 2],
            View::Polygon { extent } => [extent; 2],
        }
    }

    /// Equal profiles have equal digests, and others almost never do.
    pub(super) fn digest(&self) -> u64 {
        let view = match self.view {
            View::Wedge { angle, near, .. } => [-angle, near],
            View::Polygon { extent } => [extent, -1.0],
            _ => self.view_lengths(),
        };
        let body = match self.body {
            Body::Point => [-1.0; 2],
            Body::Disc(radius) => [radius, -1.0],
            Body::Rectangle(size) => size,
            Body::Path => [-2.0; 2],
        };
        let mut hasher = FixedSeeds.build_hasher();
        let lengths = [[self.radius, self.margin], [self.beacon, self.seen_within], view, body];
        lengths.as_flattened().iter().for_each(|length| hasher.write_u64(length.to_bits()));
        let flags = [self.role.watcher, self.role.marker, self.through_walls, self.view == View::Default];
        let numbers = [self.category, self.mask, self.limit, self.fog, self.layers.watcher, self.layers.marker];
        (flags, numbers, self.priority, self.status).hash(&mut hasher);
        hasher.finish()
    }
}
