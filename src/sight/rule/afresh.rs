//! The rule for a pair whose target has changed and is not settled, so that its stored lights cannot be trusted.

use super::{Verdict, group_naming, judge, lights};
use crate::sight::scene::{Scene, Tie};
use crate::store::{Pair, WATCHERS};

/// Whether a stored pair would last if it were settled now, but for the watcher's limit.
///
/// It errs towards no: a target that has gone from one light into another counts as dark.
pub fn would_last<const D: usize>(scene: &Scene<D>, [watcher, target]: Pair) -> bool {
    let (own, other) = (scene.side(watcher), scene.side(target));
    let is_shared = |&source: &_| group_naming(scene, own, scene.side(source), Tie::SharesWith).is_some();
    let mut sources = scene.lights().pairs().set(target, WATCHERS).iter().filter(is_shared);
    let mut is_lit = || sources.any(|source| lights(scene, [source, target], true));
    match judge(scene, own, other, true, false) {
        Verdict::WithParent => scene
            .families()
            .parent(target)
            .is_some_and(|parent| parent == watcher || would_last(scene, [watcher, parent])),
        Verdict::InRange if own.profile.fog & other.profile.category != 0 => is_lit(),
        Verdict::Lit => is_lit(),
        verdict => verdict.sees(),
    }
}
