//! Holds `explain` to the events, and each of its reasons to the model.

use super::model::{Life, Model, Rule, Verdict};
use super::referee::Referee;
use crate::Id;
use crate::sight::{Explanation, Override, Space, Tie};

/// Explains each pair of one watcher. While changes wait, the reasons describe a state that the model has not settled.
pub fn compare<const D: usize>(
    space: &mut Space<D>,
    referee: &Referee<D>,
    watcher: Id,
    targets: impl Iterator<Item = Id>,
) {
    let (model, life_of) = (&referee.model, |id| referee.model.scene.present.get(&id).copied());
    let rule = life_of(watcher).map(|life| (model.rule(life), life));
    for target in targets {
        let (told, sees) =
            (space.reads().explain(watcher, target), referee.listener.pairs.contains(&(watcher, target)));
        assert_eq!([told.sees, space.reads().sees(watcher, target)], [sees; 2], "{told}");
        let agrees = match (&rule, life_of(target)) {
            _ if !referee.is_settled() => true,
            (Some((rule, watcher)), Some(target)) => is_borne_out(&told, model, rule, [*watcher, target]),
            _ => told.reason.name() == "unknown",
        };
        assert!(agrees, "the model does not agree: {told}");
    }
}

fn is_borne_out<const D: usize>(
    told: &Explanation,
    model: &Model<D>,
    rule: &Rule<D>,
    [watcher, target]: [Life; 2],
) -> bool {
    let (scene, w, t) = (&model.scene, &model.scene.lives[watcher], &model.scene.lives[target]);
    let (range, own, other) = (scene.range(w, t), &w.options.profile, &t.options.profile);
    let is_in = |groups: &[i64]| told.group.is_some_and(|group| groups.contains(&group));
    let tile = || told.tile.zip(scene.tiles.as_ref()).map(|(centre, tiles)| tiles.at(&centre));
    match (told.reason.name(), told.sees) {
        ("in_range", true) => range.holds(false).allows(true),
        ("in_margin", true) => range.holds(true).allows(true) && range.holds(false).allows(false),
        ("always_for", true) => is_in(w.groups(Tie::Member)) && is_in(t.groups(Tie::AlwaysFor)),
        ("lit", true) => is_in(w.groups(Tie::Member)) && rule.lit(target).allows(true),
        ("override", sees) => rule.override_of(target) == Some(if sees { Override::Always } else { Override::Never }),
        ("parent", sees) => scene
            .parent(target)
            .is_some_and(|parent| sees == (parent == watcher || model.pairs.contains(&(watcher, parent)))),
        ("self", false) => watcher == target,
        ("not_watcher", false) => !own.role.watcher,
        ("not_marker", false) => !other.role.marker,
        ("only_for", false) => !rule.is_permitted(target),
        ("mask", false) => !rule.matches(target),
        ("height", false) => !range.is_level(),
        ("out_of_range" | "out_of_view", false) => range.in_area(false).allows(false),
        ("wall", false) => range.is_blocked() && tile() == Some(b'#'),
        ("cover", false) => range.is_blocked() && tile() == Some(b'*'),
        ("fog", false) => own.fog & other.category != 0 && rule.lit(target).allows(false),
        ("limit", false) => {
            let is_outranked = told.rank.is_some_and(|(rank, _)| rank > own.limit as usize);
            is_outranked && rule.candidacy(target, false, rule.lit(target)) != Verdict::No
        }
        _ => false,
    }
}
