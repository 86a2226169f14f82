//! Who would see a marker that is not there.

use super::decide::{ALL_WATCHERS, Finder, Subject};
use super::rule;
use super::scene::{Profile, Side, Tie};
use super::state::Sight;
use crate::geometry::Point;
use crate::{Group, Slot};

/// Scratch space for the search.
#[derive(Default)]
pub struct Witnesses<const D: usize> {
    finder: Finder<D>,
    in_range: Vec<Slot>,
    lit_for: Vec<Group>,
    found: Vec<Slot>,
}

impl<const D: usize> Witnesses<D> {
    /// The watchers that would see a new marker with these two options, but for their limits. This follows `rule::judge`.
    pub fn find(&mut self, sight: Sight<D>, position: Point<D>, category: u32, only_for: &[Group]) -> &[Slot] {
        let (Self { finder, in_range, lit_for, found }, scene) = (self, sight.scene);
        let (marker, details) = (Profile { category, ..Profile::MARKER }, scene.details());
        let target = Side { slot: Slot::MAX, position: &position, profile: &marker };
        let near = finder.gather(scene, &Subject::around(target, ALL_WATCHERS)).iter().map(|near| near.slot);
        in_range.clear();
        in_range.extend(near.filter(|&slot| rule::has_in_range(scene, scene.side(slot), target, false)));
        lit_for.clear();
        lit_for.extend(in_range.iter().flat_map(|&source| details.groups(source, Tie::SharesWith)));
        lit_for.sort_unstable();
        lit_for.dedup();

        let is_fogged = |watcher: Slot| scene.profile(watcher).fog & category != 0;
        let groups_of = |watcher: Slot| details.groups(watcher, Tie::Member).iter();
        let is_lit = |watcher: Slot| groups_of(watcher).any(|group| lit_for.binary_search(group).is_ok());
        let members = lit_for.iter().flat_map(|&group| details.naming(group, Tie::Member).iter());
        found.clear();
        found.extend(in_range.iter().filter(|&&watcher| !is_fogged(watcher) || is_lit(watcher)));
        found.extend(members.filter(|&member| !is_fogged(member)));
        found.sort_unstable();
        found.dedup();
        found.retain(|&watcher| {
            let is_allowed = only_for.is_empty() || groups_of(watcher).any(|group| only_for.contains(group));
            scene.profile(watcher).role.watcher && is_allowed
        });
        found
    }
}
