//! Who may see whom. This is the only statement of the rule: everything else narrows down whom to ask.

mod shortcuts;

pub use shortcuts::Reaches;

use super::scene::{Override, Scene, Side};
use crate::Slot;
use crate::geometry::{greater, lesser};
use crate::store::Pair;

/// The distance at which a watcher starts to see a target.
#[inline(always)]
fn reach(radius: f64, beacon: f64, seen_within: f64) -> f64 {
    lesser(greater(radius, beacon), seen_within)
}

/// [`can_see`] for two entities as they are now. A removed one neither sees nor is seen.
#[inline(always)]
pub fn holds<const D: usize>(scene: &Scene<D>, [watcher, target]: Pair, seen: bool) -> bool {
    can_see(scene, scene.side(watcher), scene.side(target), seen)
}

/// Whether `watcher` sees `target` unless its limit is in the way, given whether it was `seen` before this change.
#[inline(always)]
pub fn can_see<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    let has_roles = watcher.profile.role.watcher & target.profile.role.marker;
    has_roles
        && match override_of(scene, watcher, target) {
            Some(Override::Always) => true,
            Some(Override::Never) => false,
            Some(Override::InRange) => in_range(scene, watcher, target, seen),
            None => watcher.profile.mask & target.profile.category != 0 && in_range(scene, watcher, target, seen),
        }
}

/// Whether a target that is seen goes first under a limit.
#[inline(always)]
pub fn is_forced<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>) -> bool {
    override_of(scene, watcher, target) == Some(Override::Always)
}

#[inline(always)]
fn override_of<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>) -> Option<Override> {
    if watcher.profile.status.has_overrides { scene.overrides().get(watcher.slot, target.slot) } else { None }
}

#[inline(always)]
fn in_range<const D: usize>(scene: &Scene<D>, watcher: Side<D>, target: Side<D>, seen: bool) -> bool {
    let (from, to, config) = (watcher.position, target.position, scene.config());
    let (watcher, target) = (watcher.profile, target.profile);
    if D > 2
        && config.height.is_some_and(|height| (to[D - 1] - from[D - 1]).abs() > height)
        && target.beacon.is_finite()
    {
        return false;
    }
    let widened = |reach: f64, margin: f64| if seen { reach + margin } else { reach };
    if !config.layered {
        let reach = reach(watcher.radius, target.beacon, target.seen_within);
        return scene.layers()[0].metric.in_range(from, to, widened(reach, watcher.margin));
    }
    config.layers.iter().zip(scene.layers()).enumerate().any(|(number, (layer, index))| {
        watcher.layers.get(number).watcher
            && target.layers.get(number).marker
            && index.metric.in_range(from, to, widened(layer.radius, layer.margin))
    })
}

/// Visits the targets that a watcher may see out of range. One may come twice.
#[inline(always)]
pub fn for_each_distant_target<const D: usize>(scene: &Scene<D>, watcher: Slot, mut visit: impl FnMut(Slot)) {
    if scene.profile(watcher).status.has_overrides {
        scene.overrides().targets_of(watcher).for_each(|(target, _)| visit(target));
    }
}

/// Visits the watchers that may see a target out of range. One may come twice.
#[inline(always)]
pub fn for_each_distant_watcher<const D: usize>(scene: &Scene<D>, target: Slot, visit: impl FnMut(Slot)) {
    if !scene.overrides().is_empty() {
        scene.overrides().watchers_of(target).for_each(visit);
    }
}
