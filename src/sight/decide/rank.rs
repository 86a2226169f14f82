//! Limited views: which candidates get the places.

use std::cmp::{Ordering, Reverse};

use super::compare::{Comparison, Named};
use super::gather::{Finder, Horizon, Subject};
use super::plan::TARGETS;
use crate::geometry::{distance2, greater, lesser};
use crate::memory::Footprint;
use crate::sight::rule;
use crate::sight::state::Sight;
use crate::store::{Column, Delta, Pair, Renumbering};
use crate::{Slot, kernel};

/// How far past the worst member a search looks, as a factor. The room lets members move without a new ranking.
const LOOK_AHEAD: f64 = 1.15;

/// How far past the farthest member it looks. A member that has moved farther is judged by the rule.
const LOOK_FOR_MEMBERS: f64 = 1.05;

/// More than rounding can change a distance by, as a factor.
const ROUNDING: f64 = 1.0 + 1e-9;

/// A candidate's standing but for the tie-breaks. Lower is better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Grade {
    is_ordinary: bool,
    priority: Reverse<i64>,
    score: f64,
}

impl Grade {
    const BEST: Self = Self { is_ordinary: false, priority: Reverse(i64::MAX), score: f64::NEG_INFINITY };
    const WORST: Self = Self { is_ordinary: true, priority: Reverse(i64::MIN), score: f64::INFINITY };

    /// That of a common candidate: one that is not forced, and has no priority.
    fn common(score: f64) -> Self {
        Self { is_ordinary: true, priority: Reverse(0), score }
    }

    /// The score at which a common candidate stands level with it.
    fn level_score(self) -> f64 {
        match (self.is_ordinary, self.priority.0) {
            (false, _) | (_, 1..) => f64::NEG_INFINITY,
            (_, 0) => self.score,
            _ => f64::INFINITY,
        }
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    /// As an outsider: the score is the distance.
    plain: Grade,
    /// In this ranking.
    grade: Grade,
    seen: bool,
    slot: Slot,
}

impl Candidate {
    #[inline]
    fn new<const D: usize>(sight: Sight<D>, pair @ [watcher, target]: Pair, seen: bool) -> Self {
        let is_forced = rule::is_forced(sight.scene, sight.scene.side(watcher), sight.scene.side(target));
        Self::with_force(sight, pair, seen, is_forced)
    }

    #[inline]
    fn with_force<const D: usize>(sight: Sight<D>, [watcher, target]: Pair, seen: bool, is_forced: bool) -> Self {
        let (from, to) = (sight.scene.side(watcher), sight.scene.side(target));
        let plain = Grade {
            is_ordinary: !is_forced,
            priority: Reverse(to.profile.priority),
            score: distance2(from.position, to.position, D).sqrt(),
        };
        let outsider = Self { plain, grade: plain, seen, slot: target };
        if seen { Self { grade: outsider.as_member(from.profile.margin), ..outsider } } else { outsider }
    }

    /// A common candidate at a squared distance. A member has a margin.
    #[inline]
    fn common(target: Slot, squared: f64, margin: Option<f64>) -> Self {
        let plain = Grade::common(squared.sqrt());
        let grade = Grade::common(plain.score - margin.unwrap_or(0.0));
        Self { plain, grade, seen: margin.is_some(), slot: target }
    }

    #[inline]
    fn as_member(&self, margin: f64) -> Grade {
        Grade { score: self.plain.score - margin, ..self.plain }
    }

    #[inline]
    fn order<const D: usize>(&self, other: &Self, sight: Sight<D>) -> Ordering {
        let by_grade = self.grade.partial_cmp(&other.grade).unwrap_or(Ordering::Equal);
        by_grade.then(other.seen.cmp(&self.seen)).then_with(|| sight.id(self.slot).cmp(&sight.id(other.slot)))
    }
}

/// Bounds on the worst member of a view and on its best outsider. A move that respects them changes nothing.
#[derive(Clone, Copy)]
struct Gap {
    worst_member: Grade,
    best_outsider: Grade,
}

impl Default for Gap {
    /// That of a view with room to spare.
    fn default() -> Self {
        Self { worst_member: Grade::WORST, best_outsider: Grade::WORST }
    }
}

impl Gap {
    #[inline]
    fn include_member(&mut self, grade: Grade) {
        if grade > self.worst_member {
            self.worst_member = grade;
        }
    }

    #[inline]
    fn include_outsider(&mut self, grade: Grade) {
        if grade < self.best_outsider {
            self.best_outsider = grade;
        }
    }
}

/// Some targets, each with its squared distance.
#[derive(Default)]
struct Distances(Vec<(f64, Slot)>);

impl Distances {
    /// The least and the greatest.
    #[inline]
    fn measure<const D: usize>(
        &mut self,
        sight: Sight<D>,
        from: Slot,
        targets: impl Iterator<Item = Slot>,
    ) -> [f64; 2] {
        let (from, mut least, mut most) = (sight.position(from), f64::INFINITY, f64::NEG_INFINITY);
        self.0.clear();
        self.0.extend(targets.map(|target| {
            let squared = distance2(from, sight.position(target), D);
            (least, most) = (lesser(least, squared), greater(most, squared));
            (squared, target)
        }));
        [least, most]
    }
}

/// What earlier rankings found, which saves most later ones.
#[derive(Default)]
pub struct Rankings {
    /// Valid for a limited watcher that is not waiting.
    gaps: Column<Gap>,
    /// Those that need a full grade to be told whether they get a place.
    candidates: Vec<Candidate>,
    /// The common members and outsiders of the view that is being ranked.
    common: [Distances; 2],
}

impl Rankings {
    /// Whether a candidate that has changed stays on its side of a watcher's limit. If so, the gap narrows to fit.
    #[inline]
    pub fn keeps_its_side<const D: usize>(&mut self, sight: Sight<D>, pair: Pair, seen: bool) -> bool {
        let (grade, gap) = (Candidate::new(sight, pair, seen).grade, &mut self.gaps[pair[0]]);
        let keeps = if seen { grade < gap.best_outsider } else { grade > gap.worst_member };
        if keeps && seen {
            gap.include_member(grade);
        } else if keeps {
            gap.include_outsider(grade);
        }
        keeps
    }

    #[inline]
    pub fn prefetch(&self, watcher: Slot) {
        kernel::prefetch(&self.gaps[watcher].worst_member.score);
    }

    /// How far a search will likely have to look, going by the last ranking.
    ///
    /// Only the nearer can win a place in a full view, unless they have a higher priority.
    pub fn guess_horizon<const D: usize>(&self, sight: Sight<D>, watcher: Slot) -> Option<Horizon> {
        let (worst, margin) = (self.gaps[watcher].worst_member, sight.profile(watcher).margin);
        let distance = greater(greater(worst.score, 0.0) * LOOK_AHEAD, (worst.score + margin) * LOOK_FOR_MEMBERS);
        let magnitude = sight.position(watcher).iter().fold(distance, |sum, x| sum + x.abs());
        (worst.is_ordinary && worst.score.is_finite() && distance.is_finite()).then_some(Horizon {
            distance,
            searched: distance + magnitude * 1e-12 + 1e-100,
            priority: worst.priority.0,
        })
    }

    /// Whether a view has a place to spare, so that it needs no ranking. If so, that is noted.
    #[inline]
    pub fn has_room_for_all<const D: usize>(
        &mut self,
        sight: Sight<D>,
        watcher: Slot,
        Comparison { kept, gained, .. }: &Comparison,
        horizon: Option<Horizon>,
    ) -> bool {
        let has_room = horizon.is_none() && kept.len() + gained.len() < sight.profile(watcher).limit as usize;
        if has_room {
            self.gaps[watcher] = Gap::default();
        }
        has_room
    }

    /// Decides which of the kept and the gained get the places. The first few of each are `named` by an override or a group.
    ///
    /// Returns false, and decides nothing, if one beyond the horizon might get a place.
    ///
    /// Most members are nearer than every outsider, and most outsiders farther than every member. Only the rest are graded.
    pub fn rank_view<const D: usize>(
        &mut self,
        sight: Sight<D>,
        watcher: Slot,
        (Comparison { kept, gained, .. }, named): (&Comparison, Named),
        horizon: Option<Horizon>,
        delta: &mut Delta,
    ) -> bool {
        let (scene, limit, margin) =
            (sight.scene, sight.profile(watcher).limit as usize, sight.profile(watcher).margin);
        let Self { gaps, candidates, common: [members, outsiders] } = self;
        candidates.clear();
        let takes_a_place = |target: &Slot| !sight.profile(*target).status.is_rider;
        let mut measure = |distances: &mut Distances, targets: &[Slot], seen: bool| {
            let [overridden, all] = [named.overridden, named.all].map(|lengths| lengths[usize::from(!seen)]);
            for (at, &target) in targets[..all].iter().enumerate().filter(|(_, target)| takes_a_place(target)) {
                let is_forced = at >= overridden || rule::is_forced(scene, scene.side(watcher), scene.side(target));
                candidates.push(Candidate::with_force(sight, [watcher, target], seen, is_forced));
            }
            let rest = targets[all..].iter().copied();
            if scene.census().prioritised == 0 && !scene.has_lights() {
                return distances.measure(sight, watcher, rest);
            }
            // A light that is not settled yet may be on a rider.
            let (rest, is_common) = (rest.filter(takes_a_place), |target: &Slot| sight.profile(*target).priority == 0);
            let others = rest.clone().filter(|target| !is_common(target));
            candidates.extend(others.map(|target| Candidate::with_force(sight, [watcher, target], seen, false)));
            distances.measure(sight, watcher, rest.filter(is_common))
        };
        let ([_, farthest], [nearest, _]) = (measure(members, kept, true), measure(outsiders, gained, false));

        // How things stand before any change places.
        let member_grade =
            |squared: f64| if squared < 0.0 { Grade::BEST } else { Grade::common(squared.sqrt() - margin) };
        let outsider_grade =
            |squared: f64| if squared.is_finite() { Grade::common(squared.sqrt()) } else { Grade::WORST };
        let mut before = Gap { worst_member: member_grade(farthest), best_outsider: outsider_grade(nearest) };
        let mut member_count = members.0.len();
        for candidate in candidates.iter() {
            member_count += usize::from(candidate.seen);
            if candidate.seen {
                before.include_member(candidate.grade)
            } else {
                before.include_outsider(candidate.grade)
            }
        }
        let square = |distance: f64| if distance > 0.0 { distance * distance } else { 0.0 };
        let safe_below =
            if member_count > limit { 0.0 } else { square((before.best_outsider.level_score() + margin) / ROUNDING) };
        let hopeless_above = if member_count < limit {
            f64::INFINITY
        } else {
            square(before.worst_member.level_score() * ROUNDING) + 1e-300
        };

        let (mut farthest_safe, mut nearest_hopeless, mut places) = (-1.0, f64::INFINITY, limit);
        for &(squared, target) in &members.0 {
            if squared < safe_below {
                (farthest_safe, places) = (greater(farthest_safe, squared), places - 1);
            } else {
                candidates.push(Candidate::common(target, squared, Some(margin)));
            }
        }
        for &(squared, target) in &outsiders.0 {
            if squared > hopeless_above {
                nearest_hopeless = lesser(nearest_hopeless, squared);
            } else {
                candidates.push(Candidate::common(target, squared, None));
            }
        }
        if candidates.len() > places {
            // Named members, such as a party, mostly beat every outsider too.
            let is_safe = |one: &&Candidate| one.seen && member_count <= limit && one.grade < before.best_outsider;
            let safe = candidates.iter().take_while(is_safe).count();
            candidates[safe..].select_nth_unstable_by(places - safe, |one, other| one.order(other, sight));
        }

        let (winners, losers) = candidates.split_at(places.min(candidates.len()));
        let worst_safe = if winners.len() < places { Grade::WORST } else { member_grade(farthest_safe) };
        let mut gap = Gap { worst_member: worst_safe, best_outsider: outsider_grade(nearest_hopeless) };
        if let Some(Horizon { distance, priority, .. }) = horizon {
            let beyond = Grade { is_ordinary: true, priority: Reverse(priority), score: distance };
            if worst_safe > beyond || winners.iter().any(|winner| winner.grade > beyond) {
                return false;
            }
            gap.include_outsider(beyond);
        }
        for winner in winners {
            delta.decide([watcher, winner.slot], winner.seen, true);
            gap.include_member(winner.as_member(margin));
        }
        for loser in losers {
            delta.decide([watcher, loser.slot], loser.seen, false);
            gap.include_outsider(loser.plain);
        }
        gaps[watcher] = gap;
        true
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.gaps.renumber(renumbering);
    }

    pub fn trim(&mut self) {
        (self.candidates, self.common) = Default::default();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.gaps.bytes() + self.candidates.bytes() + self.common[0].0.bytes() + self.common[1].0.bytes()
    }
}

/// A candidate's place, from 1, among all that a watcher can see now.
pub fn rank_of<const D: usize>(sight: Sight<D>, finder: &mut Finder<D>, [watcher, target]: Pair) -> usize {
    let mut others: Vec<_> =
        finder.gather(sight.scene, &Subject::of(sight.scene, watcher, TARGETS)).iter().map(|near| near.slot).collect();
    rule::for_each_distant_target(sight.scene, watcher, |other| others.push(other));
    others.sort_unstable();
    others.dedup();
    let candidate = |other: Slot| Candidate::new(sight, [watcher, other], sight.view(watcher).contains(other));
    let rivals = others.into_iter().filter(|&other| !sight.profile(other).status.is_rider).map(candidate);
    let own = candidate(target);
    1 + rivals
        .filter(|rival| rival.order(&own, sight).is_lt() && rule::holds(sight.scene, [watcher, rival.slot], rival.seen))
        .count()
}
