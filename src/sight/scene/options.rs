//! All of an entity's options: its profile, which it shares with others, and what is its own.

use super::profile::Profile;
use crate::Group;
use crate::plane::Xy;

/// The most groups in one list.
pub const MAX_GROUPS: usize = 64;

/// The most corners of a polygon, and points of a path.
pub const MAX_POINTS: usize = 256;

/// The ways in which an entity can name a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// It is a member.
    Member,
    /// Only members see it.
    OnlyFor,
    /// Members see it anywhere.
    AlwaysFor,
    /// What it has in range is lit for the members.
    SharesWith,
}

impl Tie {
    /// Every tie, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Member, Self::OnlyFor, Self::AlwaysFor, Self::SharesWith];
}

/// The options of an entity that are lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lists {
    /// The corners of its view, if that is a polygon.
    pub polygon: Box<[Xy]>,
    /// The points of its body, if that is a path.
    pub path: Box<[Xy]>,
    /// By [`Tie`]. No list has a group twice.
    pub groups: [Box<[Group]>; 4],
}

impl Lists {
    /// Boxed, unless all are empty.
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }

    pub(super) fn bytes(&self) -> usize {
        let groups: usize = self.groups.iter().map(|groups| size_of_val(&**groups)).sum();
        size_of::<Self>() + size_of_val(&*self.polygon) + size_of_val(&*self.path) + groups
    }
}

/// The options of an entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Those that many entities have in common.
    pub profile: Profile,
    /// In radians.
    pub heading: f64,
    /// It has a polygon or a path just if the profile says so.
    pub lists: Option<Box<Lists>>,
}

impl Options {
    /// Whether its view can hold more than follows from the positions.
    #[inline]
    pub(in crate::sight) fn needs_stored_view(&self) -> bool {
        self.profile.has_history() || (self.profile.role.watcher && self.ties() >> Tie::Member as u8 & 1 != 0)
    }

    /// Whether it shares with a group that it is a member of.
    #[inline]
    pub(super) fn shares_with_own_group(&self) -> bool {
        self.lists.as_deref().is_some_and(|Lists { groups, .. }| {
            groups[Tie::SharesWith as usize].iter().any(|group| groups[Tie::Member as usize].contains(group))
        })
    }

    /// A bit for each [`Tie`] by which it names a group.
    #[inline]
    pub(super) fn ties(&self) -> u8 {
        let lists = self.lists.iter().flat_map(|lists| lists.groups.iter().enumerate());
        lists.map(|(tie, groups)| u8::from(!groups.is_empty()) << tie).sum()
    }
}

impl From<&Profile> for Options {
    #[inline]
    fn from(profile: &Profile) -> Self {
        Self { profile: *profile, heading: 0.0, lists: None }
    }
}
