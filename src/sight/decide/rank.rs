//! Limited views: which candidates get the places.

use std::cmp::{Ordering, Reverse};

use super::gather::{Finder, Horizon, Subject, verdict};
use super::plan::TARGETS;
use crate::geometry::{distance2, greater};
use crate::memory::Footprint;
use crate::sight::rule;
use crate::sight::state::Sight;
use crate::store::{Column, Delta, Marks, Pair, Renumbering};
use crate::{Id, Slot};

/// How far past the worst member a search looks, as a factor. The room lets members move without a new ranking.
const LOOK_AHEAD: f64 = 1.15;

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
}

#[derive(Clone, Copy)]
struct Candidate {
    /// As an outsider: the score is the distance.
    plain: Grade,
    /// In this ranking.
    grade: Grade,
    seen: bool,
    id: Id,
    slot: Slot,
}

impl Candidate {
    #[inline(always)]
    fn new<const D: usize>(sight: Sight<D>, [watcher, target]: Pair, seen: bool) -> Self {
        let (from, to) = (sight.scene.side(watcher), sight.scene.side(target));
        let plain = Grade {
            is_ordinary: !rule::is_forced(sight.scene, from, to),
            priority: Reverse(to.profile.priority),
            score: distance2(from.position, to.position, D).sqrt(),
        };
        let outsider = Self { plain, grade: plain, seen, id: sight.id(target), slot: target };
        if seen { Self { grade: outsider.as_member(from.profile.margin), ..outsider } } else { outsider }
    }

    #[inline(always)]
    fn as_member(&self, margin: f64) -> Grade {
        Grade { score: self.plain.score - margin, ..self.plain }
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        let by_grade = self.grade.partial_cmp(&other.grade).unwrap_or(Ordering::Equal);
        by_grade.then(other.seen.cmp(&self.seen)).then(self.id.cmp(&other.id))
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
    #[inline(always)]
    fn include_member(&mut self, grade: Grade) {
        if grade > self.worst_member {
            self.worst_member = grade;
        }
    }

    #[inline(always)]
    fn include_outsider(&mut self, grade: Grade) {
        if grade < self.best_outsider {
            self.best_outsider = grade;
        }
    }
}

/// What earlier rankings found, which saves most later ones.
#[derive(Default)]
pub struct Rankings {
    /// Valid for a limited watcher that is not waiting.
    gaps: Column<Gap>,
    candidates: Vec<Candidate>,
}

impl Rankings {
    /// Whether a candidate that has changed stays on its side of a watcher's limit. If so, the gap narrows to fit.
    #[inline(always)]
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

    /// Decides the whole view of a limited watcher, but for the targets whose pairs are `ended_elsewhere`.
    pub fn rank_view<const D: usize>(
        &mut self,
        sight: Sight<D>,
        (finder, marks): (&mut Finder<D>, &mut Marks),
        watcher: Slot,
        ended_elsewhere: impl Fn(Slot) -> bool,
        delta: &mut Delta,
    ) {
        let (limit, margin) = (sight.profile(watcher).limit as usize, sight.profile(watcher).margin);
        let mut gap = Gap { worst_member: Grade::BEST, best_outsider: Grade::WORST };
        let candidates = &mut self.candidates;
        candidates.clear();
        marks.reset();
        sight.view(watcher).for_each(
            #[inline(always)]
            |target| {
                marks.set_judged(target);
                if sight.profile(target).status.is_rider {
                    // It takes no place.
                } else if rule::holds(sight.scene, [watcher, target], true) {
                    let member = Candidate::new(sight, [watcher, target], true);
                    gap.include_member(member.grade);
                    candidates.push(member);
                } else {
                    delta.decide([watcher, target], true, ended_elsewhere(target));
                }
            },
        );
        if candidates.len() < limit {
            gap.worst_member = Grade::WORST;
        }
        if limit > 0 {
            collect_challengers(sight, (finder, marks), watcher, &mut gap, candidates);
        }

        if candidates.len() > limit {
            candidates.select_nth_unstable_by(limit, Candidate::order);
        }
        gap.worst_member = if candidates.len() < limit { Grade::WORST } else { Grade::BEST };
        for (rank, candidate) in candidates.iter().enumerate() {
            delta.decide([watcher, candidate.slot], candidate.seen, rank < limit);
            if rank < limit {
                gap.include_member(candidate.as_member(margin));
            } else {
                gap.include_outsider(candidate.plain);
            }
        }
        self.gaps[watcher] = gap;
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.gaps.renumber(renumbering);
    }

    pub fn trim(&mut self) {
        self.candidates = Vec::new();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.gaps.bytes() + self.candidates.bytes()
    }
}

/// A candidate's place, from 1, among all that a watcher can see now.
pub fn rank_of<const D: usize>(sight: Sight<D>, finder: &mut Finder<D>, [watcher, target]: Pair) -> usize {
    let mut others: Vec<_> =
        finder.gather(sight.scene, &Subject::of(sight.scene, watcher, TARGETS)).iter().map(|near| near.slot).collect();
    rule::for_each_distant_target(sight.scene, watcher, |other, _| others.push(other));
    others.sort_unstable();
    others.dedup();
    let candidate = |other: Slot| Candidate::new(sight, [watcher, other], sight.view(watcher).contains(other));
    let rivals = others.into_iter().filter(|&other| !sight.profile(other).status.is_rider).map(candidate);
    let own = candidate(target);
    1 + rivals
        .filter(|rival| rival.order(&own).is_lt() && rule::holds(sight.scene, [watcher, rival.slot], rival.seen))
        .count()
}

/// Adds the outsiders that may beat the worst member to `candidates`, and bounds the others in `gap`.
fn collect_challengers<const D: usize>(
    sight: Sight<D>,
    (finder, marks): (&mut Finder<D>, &mut Marks),
    watcher: Slot,
    gap: &mut Gap,
    candidates: &mut Vec<Candidate>,
) {
    // Only the nearer can win a place in a full view, unless they have a higher priority.
    let (scene, worst) = (sight.scene, gap.worst_member);
    let horizon = (worst.is_ordinary && worst.score.is_finite()).then(|| {
        let bound = greater(worst.score, 0.0) * LOOK_AHEAD;
        gap.include_outsider(Grade { score: bound, ..worst });
        let magnitude = scene.position(watcher).iter().fold(bound, |sum, x| sum + x.abs());
        Horizon { distance: bound + magnitude * 1e-12 + 1e-100, priority: worst.priority.0 }
    });
    let mut consider = |outsider: Candidate| {
        if outsider.grade > worst { gap.include_outsider(outsider.grade) } else { candidates.push(outsider) }
    };
    for &near in finder.gather(scene, &Subject { horizon, ..Subject::of(scene, watcher, TARGETS) }) {
        if marks.claim(near.slot).is_some() && verdict(scene, near, [watcher, near.slot], false) {
            consider(Candidate::new(sight, [watcher, near.slot], false));
        }
    }
    rule::for_each_distant_target(scene, watcher, |target, _| {
        if marks.claim(target).is_some() && rule::holds(scene, [watcher, target], false) {
            consider(Candidate::new(sight, [watcher, target], false));
        }
    });
}
