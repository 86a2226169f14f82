//! One ranking of a limited view.
//!
//! Most members are nearer than every outsider, and most outsiders are farther than every member. Their squared
//! distances say so. Only the few in between are graded, and the best of those are selected without sorting.

use super::compare::{Comparison, Named};
use super::grade::{Candidate, Gap, Grade};
use crate::Slot;
use crate::geometry::{distance2, greater, lesser};
use crate::memory::Footprint;
use crate::sight::rule;
use crate::sight::state::Sight;

/// More than rounding can change a distance by, as a factor, and than underflow can take from its square.
const ROUNDING: f64 = 1.0 + 1e-9;
const UNDERFLOW: f64 = 1e-300;

#[derive(Default)]
pub struct Contest {
    graded: Vec<Candidate>,
    /// The common members and outsiders, each with its squared distance.
    members: Vec<(f64, Slot)>,
    outsiders: Vec<(f64, Slot)>,
}

/// Who gets the places. A member that was not graded keeps its own, and such an outsider gets none.
pub struct Outcome<'a> {
    pub winners: &'a [Candidate],
    pub losers: &'a [Candidate],
    /// The bounds of those that were not graded. A place that stays empty counts as the worst member.
    pub others: Gap,
}

impl Contest {
    /// Ranks the kept and the gained of a watcher.
    pub fn hold<const D: usize>(
        &mut self,
        sight: Sight<D>,
        watcher: Slot,
        Comparison { kept, gained, .. }: &Comparison,
        named: Named,
    ) -> Outcome<'_> {
        let (limit, margin) = (sight.profile(watcher).limit as usize, sight.profile(watcher).margin);
        let member_at = |squared: f64| if squared < 0.0 { Grade::BEST } else { Grade::common(squared.sqrt() - margin) };
        let outsider_at = |squared: f64| if squared.is_finite() { Grade::common(squared.sqrt()) } else { Grade::WORST };
        self.graded.clear();
        let [_, farthest] = self.enter(sight, watcher, kept, named, true);
        let named_members = self.graded.len();
        let [nearest, _] = self.enter(sight, watcher, gained, named, false);

        let mut before = Gap { worst_member: member_at(farthest), best_outsider: outsider_at(nearest) };
        self.graded[..named_members].iter().for_each(|member| before.include_member(member.grade));
        self.graded[named_members..].iter().for_each(|outsider| before.include_outsider(outsider.grade));
        let member_count = self.members.len() + named_members;
        let square = |distance: f64| if distance > 0.0 { distance * distance } else { 0.0 };
        let (mut safe_below, mut hopeless_above) = (0.0, f64::INFINITY);
        if member_count <= limit {
            safe_below = square((before.best_outsider.level_score() + margin) / ROUNDING);
        }
        if member_count >= limit {
            hopeless_above = square(before.worst_member.level_score() * ROUNDING) + UNDERFLOW;
        }

        let (mut farthest_safe, mut nearest_hopeless, mut places) = (-1.0, f64::INFINITY, limit);
        for &(squared, target) in &self.members {
            if squared < safe_below {
                (farthest_safe, places) = (greater(farthest_safe, squared), places - 1);
            } else {
                self.graded.push(Candidate::common(target, squared, Some(margin)));
            }
        }
        for &(squared, target) in &self.outsiders {
            if squared > hopeless_above {
                nearest_hopeless = lesser(nearest_hopeless, squared);
            } else {
                self.graded.push(Candidate::common(target, squared, None));
            }
        }
        if self.graded.len() > places {
            // Named members, such as a party, mostly beat every outsider too.
            let is_safe = |one: &&Candidate| one.seen && member_count <= limit && one.grade < before.best_outsider;
            let safe = self.graded.iter().take_while(is_safe).count();
            self.graded[safe..].select_nth_unstable_by(places - safe, |one, other| one.order(other, sight));
        }

        let (winners, losers) = self.graded.split_at(places.min(self.graded.len()));
        let worst_member = if winners.len() < places { Grade::WORST } else { member_at(farthest_safe) };
        Outcome { winners, losers, others: Gap { worst_member, best_outsider: outsider_at(nearest_hopeless) } }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.graded.bytes() + self.members.bytes() + self.outsiders.bytes()
    }

    /// Enters the members or the outsiders. Returns the least and the greatest squared distance of the common ones.
    fn enter<const D: usize>(
        &mut self,
        sight: Sight<D>,
        watcher: Slot,
        targets: &[Slot],
        named: Named,
        seen: bool,
    ) -> [f64; 2] {
        let (scene, own) = (sight.scene, sight.scene.side(watcher));
        let [overridden, all] = [named.overridden, named.all].map(|lengths| lengths[usize::from(!seen)]);
        let takes_a_place = |target: Slot| !sight.profile(target).status.is_rider;
        for (at, &target) in targets[..all].iter().enumerate().filter(|&(_, &target)| takes_a_place(target)) {
            let is_forced = at >= overridden || rule::is_forced(scene, own, scene.side(target));
            self.graded.push(Candidate::with_force(sight, [watcher, target], seen, is_forced));
        }

        let (common, rest) =
            (if seen { &mut self.members } else { &mut self.outsiders }, targets[all..].iter().copied());
        let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
        let mut measure = |target: Slot| {
            let squared = distance2(own.position, scene.position(target), D);
            (least, most) = (lesser(least, squared), greater(most, squared));
            (squared, target)
        };
        common.clear();
        if scene.census().prioritised == 0 && !sight.has_lights() {
            common.extend(rest.map(measure));
        } else {
            // A light that is not settled yet may be on a rider.
            for target in rest.filter(|&target| takes_a_place(target)) {
                match sight.profile(target).priority {
                    0 => common.push(measure(target)),
                    _ => self.graded.push(Candidate::with_force(sight, [watcher, target], seen, false)),
                }
            }
        }
        [least, most]
    }
}
