//! The profiles in use. Entities with equal options share one copy, which keeps each of them small.

use std::ops::Index;

use slab::Slab;

use super::class_bounds::ClassKey;
use super::options::Tie;
use super::profile::Profile;
use crate::memory::{self, Footprint, Map};

/// Names a shared profile.
pub type ProfileKey = u32;

/// The key of [`Profile::ABSENT`].
pub const ABSENT: ProfileKey = 0;

/// A profile, and what is worked out from it once.
#[derive(Clone, Copy)]
pub struct SharedProfile {
    pub profile: Profile,
    /// Its class in a plain space.
    pub class: ClassKey,
    /// Under the cell shape: whether its view is a whole number of cells, and so moves only with its cell.
    pub sees_whole_cells: bool,
    pub(super) users: u32,
}

impl SharedProfile {
    pub fn new(profile: Profile, class: ClassKey, sees_whole_cells: bool) -> Self {
        Self { profile, class, sees_whole_cells, users: 0 }
    }
}

/// How many profiles in use have each trait, so that the work for it is skipped while none has.
#[derive(Default)]
pub struct Census {
    /// These three count entities.
    pub watchers: usize,
    /// See [`Profile::follows_lights`].
    pub followers: usize,
    pub sources: usize,
    /// Watchers whose own status does not have their views stored.
    pub plain_watchers: u32,
    pub storing_views: u32,
    pub capped: u32,
    pub private: u32,
    pub prioritised: u32,
    pub minding_exact_positions: u32,
}

impl Census {
    fn count_traits(&mut self, profile: &Profile, change: i32) {
        let tally = |count: &mut u32, applies: bool| *count = count.wrapping_add_signed(change * i32::from(applies));
        tally(&mut self.plain_watchers, profile.role.watcher && !profile.status.stores_view);
        tally(&mut self.storing_views, profile.status.stores_view);
        tally(&mut self.private, profile.status.names(Tie::OnlyFor));
        tally(&mut self.prioritised, profile.priority != 0);
        tally(&mut self.capped, profile.is_capped());
        tally(&mut self.minding_exact_positions, profile.minds_exact_positions());
    }
}

pub struct Profiles {
    shared: Slab<SharedProfile>,
    /// Two profiles with one digest are rare. The later is then not found again, which only costs memory.
    by_digest: Map<u64, ProfileKey>,
    /// Entities tend to come in runs of one kind.
    last_acquired: ProfileKey,
    /// How many went out of use since [`Profiles::take_turnover`] last said yes.
    retired: usize,
    pub census: Census,
}

impl Default for Profiles {
    fn default() -> Self {
        let mut shared = Slab::with_capacity(2);
        // It has a user for ever, so it keeps its key.
        shared.insert(SharedProfile { users: 1, ..SharedProfile::new(Profile::ABSENT, ClassKey::default(), true) });
        Self { shared, by_digest: Map::default(), last_acquired: ABSENT, retired: 0, census: Census::default() }
    }
}

impl Profiles {
    /// Counts one more user of a profile. Returns its key, and whether that is the first.
    #[inline]
    pub fn acquire(&mut self, profile: &Profile, describe: impl FnOnce() -> SharedProfile) -> (ProfileKey, bool) {
        if self.shared.get(self.last_acquired as usize).is_none_or(|last| last.profile != *profile) {
            let digest = profile.digest();
            let known = self.by_digest.get(&digest).copied().filter(|&key| self[key].profile == *profile);
            self.last_acquired = known.unwrap_or_else(|| memory::insert(&mut self.shared, describe()));
            self.by_digest.entry(digest).or_insert(self.last_acquired);
        }
        let is_first = self.count_user(self.last_acquired, 1) == 1;
        if is_first {
            self.census.count_traits(profile, 1);
        }
        (self.last_acquired, is_first)
    }

    /// Counts one more user of a profile that has some.
    #[inline]
    pub fn share(&mut self, key: ProfileKey) {
        self.count_user(key, 1);
    }

    /// Counts one user less. Returns whether that was the last.
    #[inline]
    pub fn release(&mut self, key: ProfileKey) -> bool {
        let was_last = self.count_user(key, -1) == 0;
        if was_last {
            self.retire(key);
        }
        was_last
    }

    pub fn set_class(&mut self, key: ProfileKey, class: ClassKey) {
        self.shared[key as usize].class = class;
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

    pub fn iter(&self) -> impl Iterator<Item = &SharedProfile> {
        self.shared.iter().map(|(_, shared)| shared)
    }

    pub fn bytes(&self) -> usize {
        self.shared.bytes() + self.by_digest.bytes()
    }

    #[inline(never)]
    fn retire(&mut self, key: ProfileKey) {
        let profile = self.shared.remove(key as usize).profile;
        let digest = profile.digest();
        if self.by_digest.get(&digest) == Some(&key) {
            self.by_digest.remove(&digest);
        }
        self.census.count_traits(&profile, -1);
        self.retired += 1;
    }

    #[inline]
    fn count_user(&mut self, key: ProfileKey, change: i32) -> u32 {
        let SharedProfile { profile, users, .. } = &mut self.shared[key as usize];
        let Census { watchers, followers, sources, .. } = &mut self.census;
        let facts = [profile.role.watcher, profile.follows_lights(), profile.status.names(Tie::SharesWith)];
        for (count, applies) in [watchers, followers, sources].into_iter().zip(facts) {
            *count = count.wrapping_add_signed(change as isize * isize::from(applies));
        }
        *users = users.wrapping_add_signed(change);
        *users
    }
}

impl Index<ProfileKey> for Profiles {
    type Output = SharedProfile;

    #[inline]
    fn index(&self, key: ProfileKey) -> &SharedProfile {
        &self.shared[key as usize]
    }
}
