//! An entity's options.

use crate::index::Role;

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

/// What a space notes about an entity, beside its options, that decides which shortcuts apply to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Its view is stored although the space does not store all. This is never undone.
    pub(in crate::sight) stores_view: bool,
    /// It may have overrides, as a watcher.
    pub(in crate::sight) has_overrides: bool,
}

impl Status {
    const PLAIN: Self = Self { stores_view: false, has_overrides: false };
}

/// The options of an entity. No number is NaN, and no distance negative.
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

    #[inline(always)]
    pub(in crate::sight) fn is_capped(&self) -> bool {
        self.role.watcher && self.limit != NO_LIMIT
    }

    /// Whether, under the cell shape, it matters to its pairs where in its cell the other end is.
    pub(super) fn minds_exact_positions(&self) -> bool {
        let alters_reach = self.seen_within.is_finite() || (self.beacon > 0.0 && self.beacon.is_finite());
        self.is_capped() || (self.role.marker && alters_reach)
    }

    pub(super) fn bits(&self) -> Bits {
        let flags = [self.role.watcher, self.role.marker, self.status.stores_view, self.status.has_overrides];
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        [
            self.radius.to_bits(),
            self.margin.to_bits(),
            self.beacon.to_bits(),
            self.seen_within.to_bits(),
            self.priority as u64,
            pair(self.category, self.mask),
            pair(self.layers.watcher, self.layers.marker),
            pair(self.limit, flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag))),
        ]
    }
}

/// A profile as a key of a map.
pub type Bits = [u64; 8];
