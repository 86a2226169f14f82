//! The rule for a pair whose target has changed and is not settled, so that its stored lights cannot be trusted.

use super::{Verdict, judge, lights};
use crate::sight::scene::Tie;
use crate::sight::state::Sight;
use crate::store::{Pair, VIEW, WATCHERS};

/// Whether a stored pair would last if it were settled now, but for the watcher's limit.
///
/// A rider on a mount that the watcher has yet to see counts as hidden.
pub fn would_last<const D: usize>(sight: Sight<D>, [watcher, target]: Pair) -> bool {
    let (scene, pairs) = (sight.scene, sight.store.pairs());
    let (own, other) = (scene.side(watcher), scene.side(target));
    let is_fogged = own.profile.fog & other.profile.category != 0;
    match judge(sight, own, other, true, false) {
        Verdict::WithParent => scene.families().parent(target).is_some_and(|mount| {
            mount == watcher || (pairs.contains([watcher, mount], VIEW) && would_last(sight, [watcher, mount]))
        }),
        Verdict::InRange | Verdict::Fog if is_fogged => is_lit(sight, [watcher, target]),
        Verdict::Lit | Verdict::Mask | Verdict::Height | Verdict::OutOfRange | Verdict::Blocked => {
            !is_fogged && is_lit(sight, [watcher, target])
        }
        verdict => verdict.sees(),
    }
}

/// Asks the sources that lit the target last, and only then all others of the watcher's groups.
fn is_lit<const D: usize>(sight: Sight<D>, [watcher, target]: Pair) -> bool {
    let scene = sight.scene;
    let (details, last) = (scene.details(), sight.store.lights().pairs().set(target, WATCHERS));
    let mut shared = last.iter().filter(|&source| details.common_group(watcher, source, Tie::SharesWith).is_some());
    let groups = details.groups(watcher, Tie::Member).iter();
    let mut all = groups.flat_map(|&group| details.naming(group, Tie::SharesWith).iter());
    shared.any(|source| lights(scene, [source, target], true))
        || all.any(|source| lights(scene, [source, target], false))
}
