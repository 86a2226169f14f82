//! Decides who sees the attached, once it is known who sees the rest, and puts each family's events in order.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::taken::Taken;
use crate::Slot;
use crate::memory::{self, Map};
use crate::sight::rule::{self, Verdict};
use crate::sight::state::Sight;
use crate::store::{Delta, Edit, Pair, VIEW};

struct Riders<'a, const D: usize> {
    sight: Sight<'a, D>,
    /// The pairs that this change has begun or ended so far, of those whose target is in a family.
    changed: Map<Pair, bool>,
    /// Says whether a delta has room for one more pair.
    has_room: &'a dyn Fn(&Delta) -> bool,
    left_out: BTreeSet<Slot>,
}

/// Follows the pairs in `delta`, and looks again at the riders of the `taken` and at one `overridden` pair.
///
/// A rider for whose new pairs there is no room goes to `delta.unsettled`.
pub fn follow_parents<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Vec<Pair>,
    (taken, overridden): (&[Taken], Option<Pair>),
    has_room: &dyn Fn(&Delta) -> bool,
    delta: &mut Delta,
) {
    let (families, counts) = (sight.scene.families(), [delta.leaves.len(), delta.enters.len()]);
    let edited = || taken.iter().filter(|taken| taken.edit == Edit::Changed).map(|taken| taken.slot);
    let mut riders = Riders { sight, changed: Map::default(), has_room, left_out: BTreeSet::new() };
    let is_only_following = edited().next().is_none() && overridden.is_none();
    if !is_only_following {
        let pairs = delta.leaves.iter().map(|&pair| (pair, false)).chain(delta.enters.iter().map(|&pair| (pair, true)));
        riders.changed.extend(pairs.filter(|(pair, _)| !families.children(pair[1]).is_empty()));
    }
    for (sees, count) in [false, true].into_iter().zip(counts) {
        for at in 0..count {
            riders.follow(if sees { delta.enters[at] } else { delta.leaves[at] }, sees, !is_only_following, delta);
        }
    }
    edited().for_each(|slot| riders.review(slot, delta));
    overridden.into_iter().for_each(|pair| _ = riders.sees_afterwards(pair, delta));
    delta.unsettled.retain(|slot| !riders.left_out.contains(slot));
    delta.unsettled.extend(riders.left_out);

    // A rider leaves before its parent, and enters after it. Few pairs are riders', so only those are sorted.
    let generation = |pair: &Pair| families.generation(pair[1]);
    scratch.extend(delta.leaves.extract_if(.., |pair| generation(pair) > 0));
    scratch.sort_unstable_by_key(|pair| Reverse(generation(pair)));
    delta.leaves.splice(..0, scratch.drain(..));
    scratch.extend(delta.enters.extract_if(.., |pair| generation(pair) > 0));
    scratch.sort_unstable_by_key(generation);
    delta.enters.extend_from_slice(scratch);
    memory::recycle(scratch);
}

impl<const D: usize> Riders<'_, D> {
    /// Looks at the pairs with riders that an entity's own options may have changed.
    fn review(&mut self, slot: Slot, delta: &mut Delta) {
        let (sight, families) = (self.sight, self.sight.scene.families());
        let mut judge = |pair: Pair| _ = self.sees_afterwards(pair, delta);
        for target in sight.view(slot).iter().chain([slot]) {
            judge([slot, target]);
            families.children(target).for_each(|child| judge([slot, child]));
        }
        rule::for_each_distant_target(sight, slot, |target| judge([slot, target]));
        if let Some(parent) = families.parent(slot) {
            sight
                .watchers(slot)
                .iter()
                .chain(sight.watchers(parent).iter())
                .chain([parent])
                .for_each(|watcher| judge([watcher, slot]));
            rule::for_each_distant_watcher(sight, slot, |watcher, _| judge([watcher, slot]));
        }
    }

    /// Whether a pair holds once this change is committed. If its target is a rider, this decides it.
    fn sees_afterwards(&mut self, pair @ [watcher, target]: Pair, delta: &mut Delta) -> bool {
        if let Some(&sees) = self.changed.get(&pair) {
            return sees;
        }
        match self.sight.scene.families().parent(target) {
            Some(parent) if watcher != target => {
                let has_parent = parent == watcher || self.sees_afterwards([watcher, parent], delta);
                self.decide(pair, has_parent, true, delta)
            }
            _ => self.sight.store.pairs().contains(pair, VIEW),
        }
    }

    /// Decides the children of a target that a watcher has gained or lost.
    #[inline]
    fn follow(&mut self, [watcher, parent]: Pair, sees: bool, keeps_notes: bool, delta: &mut Delta) {
        let sight = self.sight;
        sight.scene.families().children(parent).iter().filter(|&child| child != watcher).for_each(|child| {
            self.decide([watcher, child], sees, keeps_notes, delta);
        });
    }

    /// A pair can be reached twice only when entities were edited, so only then does it `keep_notes`.
    fn decide(
        &mut self,
        pair @ [watcher, rider]: Pair,
        has_parent: bool,
        keeps_notes: bool,
        delta: &mut Delta,
    ) -> bool {
        let (sight, scene) = (self.sight, self.sight.scene);
        let seen = sight.store.pairs().contains(pair, VIEW);
        if let Some(&sees) = self.changed.get(&pair) {
            return sees;
        } else if sight.is_removed(watcher) {
            // It ends its pairs itself.
            return false;
        }
        let verdict = rule::judge(sight, scene.side(watcher), scene.side(rider), seen, false);
        let sees = verdict.sees() || (verdict == Verdict::WithParent && has_parent);
        if sees && !seen && !(self.has_room)(delta) {
            self.left_out.insert(rider);
            return false;
        } else if sees != seen {
            delta.decide(pair, seen, sees);
            if keeps_notes {
                self.changed.insert(pair, sees);
            }
            self.follow(pair, sees, keeps_notes, delta);
        }
        sees
    }
}
