//! An entity's options. Entities with equal options share one copy, which keeps each of them small.

use std::ops::Index;

use slab::Slab;

use crate::index::Role;
use crate::memory::{self, Footprint, Map};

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
    };

    /// The same, but seeing nothing.
    pub(super) fn blinded(&self) -> Self {
        let layers = LayerRoles { watcher: 0, ..self.layers };
        Self { role: Role { watcher: false, ..self.role }, layers, ..*self }
    }

    /// Whether its view depends on what it saw before.
    pub(super) fn has_history(&self) -> bool {
        self.role.watcher && (self.margin > 0.0 || self.is_capped())
    }

    pub(super) fn is_capped(&self) -> bool {
        self.role.watcher && self.limit != NO_LIMIT
    }

    /// Whether watchers may see it at a finite distance that is not their own.
    fn alters_reach(&self) -> bool {
        self.role.marker && (self.seen_within.is_finite() || (self.beacon > 0.0 && self.beacon.is_finite()))
    }

    fn bits(&self) -> Bits {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        [
            self.radius.to_bits(),
            self.margin.to_bits(),
            self.beacon.to_bits(),
            self.seen_within.to_bits(),
            self.priority as u64,
            pair(self.category, self.mask),
            pair(self.layers.watcher, self.layers.marker),
            pair(self.limit, u32::from(self.role.watcher) << 1 | u32::from(self.role.marker)),
        ]
    }
}

type Bits = [u64; 8];

/// Names a shared profile.
pub type ProfileKey = u32;

/// A profile, and what is worked out from it once.
#[derive(Clone, Copy)]
pub struct Shared {
    pub profile: Profile,
    /// Its size class in a plain space.
    pub level: u8,
    /// Under the cell shape: whether its view is a whole number of cells, and so moves only with its cell.
    pub sees_whole_cells: bool,
    pub users: u32,
}

impl Shared {
    pub fn new(profile: Profile, level: u8, sees_whole_cells: bool) -> Self {
        Self { profile, level, sees_whole_cells, users: 0 }
    }
}

/// How many entities have each trait that rules out a shortcut.
#[derive(Default)]
pub struct Census {
    pub watchers: usize,
    pub capped: usize,
    pub altering_reach: usize,
}

/// The profiles in use.
#[derive(Default)]
pub struct Profiles {
    shared: Slab<Shared>,
    by_bits: Map<Bits, ProfileKey>,
    /// Entities tend to come in runs of one kind.
    last_acquired: ProfileKey,
    /// How many went out of use since [`Profiles::take_turnover`] last said yes.
    retired: usize,
    pub census: Census,
}

impl Profiles {
    /// Counts one more user of a profile.
    #[inline]
    pub fn acquire(&mut self, profile: &Profile, describe: impl FnOnce() -> Shared) -> ProfileKey {
        if self.shared.get(self.last_acquired as usize).is_none_or(|last| last.profile != *profile) {
            let entry = self.by_bits.entry(profile.bits());
            self.last_acquired = *entry.or_insert_with(|| memory::insert(&mut self.shared, describe()));
        }
        self.count(self.last_acquired, 1);
        self.last_acquired
    }

    /// Counts one user less. Returns whether that was the last.
    #[inline]
    pub fn release(&mut self, key: ProfileKey) -> bool {
        let was_last = self.count(key, -1) == 0;
        if was_last {
            self.by_bits.remove(&self.shared.remove(key as usize).profile.bits());
            self.retired += 1;
        }
        was_last
    }

    /// Whether enough profiles went out of use to pay for a pass over the rest.
    #[inline]
    pub fn take_turnover(&mut self) -> bool {
        let is_due = self.retired * 16 > self.shared.capacity();
        if is_due {
            self.retired = 0;
        }
        is_due
    }

    pub fn iter(&self) -> impl Iterator<Item = &Profile> {
        self.shared.iter().map(|(_, shared)| &shared.profile)
    }

    pub fn bytes(&self) -> usize {
        self.shared.bytes() + self.by_bits.bytes()
    }

    #[inline(always)]
    fn count(&mut self, key: ProfileKey, change: i32) -> u32 {
        let Shared { profile, users, .. } = &mut self.shared[key as usize];
        let tally = |count: &mut usize, applies: bool| {
            *count = count.wrapping_add_signed(if applies { change as isize } else { 0 });
        };
        tally(&mut self.census.watchers, profile.role.watcher);
        tally(&mut self.census.capped, profile.is_capped());
        tally(&mut self.census.altering_reach, profile.alters_reach());
        *users = users.wrapping_add_signed(change);
        *users
    }
}

impl Index<ProfileKey> for Profiles {
    type Output = Shared;

    #[inline(always)]
    fn index(&self, key: ProfileKey) -> &Shared {
        &self.shared[key as usize]
    }
}
