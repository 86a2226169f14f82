//! Who may see whom, and why. [`judge`] is the whole rule.
//!
//! [`holds_between`], `shortcuts` and the surveys that rest on it give its answer sooner where they can. Tests hold them equal to it.

mod afresh;
mod range;
mod shortcuts;
mod verdict;

pub use afresh::would_last;
pub use range::{figure_of, first_reach, obstacle, obstacle_from};
pub use shortcuts::{LightsAdd, RangeSays, Reaches};
pub use verdict::Verdict;

use super::scene::{Override, Scene, Side, Tie};
use super::state::Sight;
use crate::store::{Pair, SlotSet};
use crate::{Group, Slot};

/// Judges a pair, given whether the target was `seen` before this change, and whether it `is_known_lit` for the watcher.
#[inline(always)]
pub fn judge<const D: usize>(
    sight: Sight<D>,
    watcher: Side<D>,
    target: Side<D>,
    seen: bool,
    is_known_lit: bool,
) -> Verdict {
    let (scene, own, other) = (sight.scene, watcher.profile, target.profile);
    if !(own.role.watcher & other.role.marker) {
        return if own.role.watcher { Verdict::NotMarker } else { Verdict::NotWatcher };
    }
    let is_excepted = match override_of(scene, watcher, target) {
        Some(Override::Always) => return Verdict::Always,
        Some(Override::Never) => return Verdict::Never,
        state => state.is_some(),
    };
    if group_naming(scene, watcher, target, Tie::AlwaysFor).is_some() {
        return Verdict::AlwaysFor;
    }
    if other.status.names(Tie::OnlyFor) && !is_excepted && group_naming(scene, watcher, target, Tie::OnlyFor).is_none()
    {
        return Verdict::OnlyFor;
    }
    let (matches, is_fogged) = (is_excepted || own.mask & other.category != 0, own.fog & other.category != 0);
    if other.status.is_rider {
        return if matches { Verdict::WithParent } else { Verdict::Mask };
    } else if is_known_lit && !is_fogged {
        return Verdict::Lit;
    }
    let is_lit = || is_known_lit || group_lighting(sight, watcher, target.slot).is_some();
    match if matches { range::judge(scene, watcher, target, seen) } else { Verdict::Mask } {
        Verdict::InRange if is_fogged && !is_lit() => Verdict::Fog,
        Verdict::InRange => Verdict::InRange,
        _ if !is_fogged && is_lit() => Verdict::Lit,
        reason => reason,
    }
}

/// Whether `watcher` sees `target` unless its limit is in the way. For a rider that is `seen`: riders are decided last.
#[inline(always)]
pub fn can_see<const D: usize>(
    sight: Sight<D>,
    watcher: Side<D>,
    target: Side<D>,
    seen: bool,
    is_known_lit: bool,
) -> bool {
    if target.profile.status.is_rider { seen } else { judge(sight, watcher, target, seen, is_known_lit).sees() }
}

/// [`can_see`] for two entities as they are now. A removed one neither sees nor is seen.
#[inline(always)]
pub fn holds<const D: usize>(sight: Sight<D>, [watcher, target]: Pair, seen: bool) -> bool {
    holds_between(sight, sight.scene.side(watcher), sight.scene.side(target), seen)
}

/// [`can_see`], by a short way where nothing but roles, mask, radius and tiles plays a part.
#[inline(always)]
pub fn holds_between<const D: usize>(sight: Sight<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    #[inline(never)]
    fn in_full<const D: usize>(sight: Sight<D>, watcher: &Side<D>, target: &Side<D>, seen: bool) -> bool {
        can_see(sight, *watcher, *target, seen, false)
    }
    let (scene, own, other) = (sight.scene, watcher.profile, target.profile);
    if own.status.is_plain & other.status.is_plain {
        own.role.watcher & other.role.marker & (own.mask & other.category != 0)
            && range::is_within_radius(scene, watcher, target, seen)
            && !range::is_hidden(scene, watcher, target)
    } else {
        in_full(sight, &watcher, &target, seen)
    }
}

/// [`holds_between`] for a target that has no override, and is `always_for` the watcher.
#[inline]
pub fn holds_for_friend<const D: usize>(watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    if target.profile.status.is_rider { seen } else { watcher.profile.role.watcher & target.profile.role.marker }
}

/// [`holds_between`] for a target that has no override, is no rider, and that no `always_for` or light shows out of range.
#[inline]
pub fn holds_by_range<const D: usize>(sight: Sight<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    let scene = sight.scene;
    watcher.profile.role.watcher
        && (!target.profile.status.names(Tie::OnlyFor) || group_naming(scene, watcher, target, Tie::OnlyFor).is_some())
        && (watcher.profile.fog & target.profile.category == 0 || group_lighting(sight, watcher, target.slot).is_some())
        && has_in_range(scene, watcher, target, seen)
}

/// Whether a marker is in an entity's mask and range, whatever the overrides and groups. That is what a source lights.
#[inline]
pub fn has_in_range<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    target.profile.role.marker
        && !target.profile.status.is_rider
        && watcher.profile.mask & target.profile.category != 0
        && range::judge(scene, watcher, target, seen) == Verdict::InRange
}

/// Whether a source lights a target, given whether it did before this change.
pub fn lights<const D: usize>(scene: &Scene<D>, [source, target]: Pair, was_lit: bool) -> bool {
    scene.profile(source).status.names(Tie::SharesWith)
        && has_in_range(scene, scene.side(source), scene.side(target), was_lit)
}

/// Whether a target that is seen goes first under a limit.
#[inline]
pub fn is_forced<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>) -> bool {
    override_of(scene, watcher, target) == Some(Override::Always)
        || group_naming(scene, watcher, target, Tie::AlwaysFor).is_some()
}

/// One of a watcher's groups that a target names in one way.
#[inline]
pub fn group_naming<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, tie: Tie) -> Option<Group> {
    let may_have_one = target.profile.status.names(tie) && watcher.profile.status.names(Tie::Member);
    if may_have_one { scene.details().common_group(watcher.slot, target.slot, tie) } else { None }
}

/// One of a watcher's groups for which a target is lit.
#[inline]
pub fn group_lighting<const D: usize>(sight: Sight<D>, watcher: Side<D>, target: Slot) -> Option<Group> {
    let lights = sight.store.lights();
    if !watcher.profile.status.names(Tie::Member) || lights.pairs().count() == 0 {
        return None;
    }
    sight.scene.details().groups(watcher.slot, Tie::Member).iter().copied().find(|&group| lights.is_lit(group, target))
}

#[inline]
fn override_of<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>) -> Option<Override> {
    if watcher.profile.status.has_overrides { scene.overrides().get(watcher.slot, target.slot) } else { None }
}

/// Visits the targets of a watcher's overrides, and then those that are `always_for` it, which it says of each.
///
/// One may come twice, and so may the watcher itself.
#[inline]
pub fn for_each_named_target<const D: usize>(scene: &Scene<D>, watcher: Slot, mut visit: impl FnMut(Slot, bool)) {
    let status = scene.profile(watcher).status;
    if status.has_overrides {
        scene.overrides().targets_of(watcher).for_each(|(target, _)| visit(target, false));
    }
    if status.names(Tie::Member) {
        for &group in scene.details().groups(watcher, Tie::Member) {
            scene.details().naming(group, Tie::AlwaysFor).for_each(|target| visit(target, true));
        }
    }
}

/// What is lit for each of a watcher's groups.
pub fn lit_sets<const D: usize>(sight: Sight<'_, D>, watcher: Slot) -> impl Iterator<Item = &SlotSet> {
    sight
        .scene
        .details()
        .groups(watcher, Tie::Member)
        .iter()
        .filter_map(move |&group| sight.store.lights().lit_for(group))
}

/// Visits the others that a watcher may see out of range. One may come twice.
pub fn for_each_distant_target<const D: usize>(sight: Sight<D>, watcher: Slot, mut visit: impl FnMut(Slot)) {
    let mut visit_other = |target| {
        if target != watcher {
            visit(target);
        }
    };
    for_each_named_target(sight.scene, watcher, |target, _| visit_other(target));
    lit_sets(sight, watcher).for_each(|lit| lit.for_each(&mut visit_other));
}

/// Visits the others that may see a target out of range, each with whether a light is why. One may come twice.
#[inline]
pub fn for_each_distant_watcher<const D: usize>(sight: Sight<D>, target: Slot, mut visit: impl FnMut(Slot, bool)) {
    if !sight.scene.overrides().is_empty() || sight.scene.details().has_groups() {
        visit_distant_watchers(sight, target, &mut visit);
    }
}

fn visit_distant_watchers<const D: usize>(sight: Sight<D>, target: Slot, visit: &mut dyn FnMut(Slot, bool)) {
    let scene = sight.scene;
    scene.overrides().watchers_of(target).for_each(|watcher| visit(watcher, false));
    let mut visit_members = |group, is_lit| {
        let members = scene.details().naming(group, Tie::Member).iter();
        members.filter(|&member| member != target).for_each(|member| visit(member, is_lit));
    };
    if scene.profile(target).status.names(Tie::AlwaysFor) {
        scene.details().groups(target, Tie::AlwaysFor).iter().for_each(|&group| visit_members(group, false));
    }
    sight.store.lights().groups_lighting(target).for_each(|group| visit_members(group, true));
}
