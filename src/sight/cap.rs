//! Capped views: which candidates get the places.

use std::cmp::{Ordering, Reverse};

use super::Space;
use super::gather::Horizon;
use super::overrides::Override;
use crate::geometry::{distance2, greater};
use crate::index::Role;
use crate::memory::{self, Footprint};
use crate::pairs::VIEW;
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
    fn admit_member(&mut self, grade: Grade) {
        if grade > self.worst_member {
            self.worst_member = grade;
        }
    }

    #[inline(always)]
    fn admit_outsider(&mut self, grade: Grade) {
        if grade < self.best_outsider {
            self.best_outsider = grade;
        }
    }
}

#[derive(Default)]
pub struct Caps {
    /// By slot. Valid for a capped watcher that is not waiting.
    gaps: Vec<Gap>,
    candidates: Vec<Candidate>,
}

impl Caps {
    /// `kept` has the old slot of each new one.
    pub fn renumber(&mut self, kept: &[Slot]) {
        self.gaps = kept.iter().map_while(|&old| self.gaps.get(old as usize).copied()).collect();
        self.candidates = Vec::new();
    }

    pub fn bytes(&self) -> usize {
        self.gaps.bytes() + self.candidates.bytes()
    }
}

impl<const D: usize> Space<D> {
    /// Whether a candidate that has changed stays on its side of a watcher's cap. If so, the gap narrows to fit.
    pub(super) fn keeps_ranking(&mut self, watcher: Slot, target: Slot, seen: bool) -> bool {
        let grade = self.candidate(watcher, target, seen).grade;
        let gap = &mut self.caps.gaps[watcher as usize];
        let keeps = if seen { grade < gap.best_outsider } else { grade > gap.worst_member };
        if keeps && seen {
            gap.admit_member(grade);
        } else if keeps {
            gap.admit_outsider(grade);
        }
        keeps
    }

    /// Decides the whole view of a capped watcher.
    pub(super) fn rank_view(&mut self, watcher: Slot) {
        let (limit, margin) = (self.party(watcher).profile.limit as usize, self.party(watcher).profile.margin);
        let mut candidates = std::mem::take(&mut self.caps.candidates);
        let mut gap = Gap { worst_member: Grade::BEST, best_outsider: Grade::WORST };

        self.work.marks.reset();
        for &target in self.pairs.list(watcher, VIEW) {
            self.work.marks.set_judged(target);
            if self.is_candidate(watcher, target, true) {
                let member = self.candidate(watcher, target, true);
                gap.admit_member(member.grade);
                candidates.push(member);
            } else {
                self.work.decide([watcher, target], true, false);
            }
        }
        if candidates.len() < limit {
            gap.worst_member = Grade::WORST;
        }
        if limit > 0 {
            self.collect_challengers(watcher, &mut gap, &mut candidates);
        }

        if candidates.len() > limit {
            candidates.select_nth_unstable_by(limit, Candidate::order);
        }
        gap.worst_member = if candidates.len() < limit { Grade::WORST } else { Grade::BEST };
        for (rank, candidate) in candidates.iter().enumerate() {
            self.work.decide([watcher, candidate.slot], candidate.seen, rank < limit);
            if rank < limit {
                gap.admit_member(candidate.as_member(margin));
            } else {
                gap.admit_outsider(candidate.plain);
            }
        }
        memory::cover(&mut self.caps.gaps, watcher);
        self.caps.gaps[watcher as usize] = gap;
        candidates.clear();
        self.caps.candidates = candidates;
    }

    /// Adds the outsiders that may beat the worst member to `candidates`, and bounds the others in `gap`.
    fn collect_challengers(&mut self, watcher: Slot, gap: &mut Gap, candidates: &mut Vec<Candidate>) {
        // Only the nearer can win a place in a full view, unless they have a higher priority.
        let worst = gap.worst_member;
        let horizon = (worst.is_ordinary && worst.score.is_finite()).then(|| {
            let bound = greater(worst.score, 0.0) * LOOK_AHEAD;
            gap.admit_outsider(Grade { score: bound, ..worst });
            let magnitude = self.entities[watcher].position.iter().fold(bound, |sum, x| sum + x.abs());
            Horizon { distance: bound + magnitude * 1e-12 + 1e-100, priority: worst.priority.0 }
        });
        self.gather_around(watcher, Role::WATCHER, horizon);

        let mut consider = |outsider: Candidate| {
            if outsider.grade > worst { gap.admit_outsider(outsider.grade) } else { candidates.push(outsider) }
        };
        for &near in &self.kernel.near {
            if self.work.marks.claim(near.slot).is_some() && self.verdict(near, watcher, near.slot, false) {
                consider(self.candidate(watcher, near.slot, false));
            }
        }
        for (target, _) in self.overrides.targets_of(watcher) {
            if self.work.marks.claim(target).is_some() && self.is_candidate(watcher, target, false) {
                consider(self.candidate(watcher, target, false));
            }
        }
    }

    #[inline(always)]
    fn candidate(&self, watcher: Slot, target: Slot, seen: bool) -> Candidate {
        let (from, to) = (self.party(watcher), self.party(target));
        let plain = Grade {
            is_ordinary: self.overrides.get(watcher, target) != Some(Override::Always),
            priority: Reverse(to.profile.priority),
            score: distance2(from.position, to.position, D).sqrt(),
        };
        let outsider = Candidate { plain, grade: plain, seen, id: self.entities[target].id, slot: target };
        if seen { Candidate { grade: outsider.as_member(from.profile.margin), ..outsider } } else { outsider }
    }
}
