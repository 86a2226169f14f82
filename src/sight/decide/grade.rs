//! The order in which candidates get the places of a limited view.

use std::cmp::{Ordering, Reverse};

use crate::Slot;
use crate::geometry::distance2;
use crate::sight::rule;
use crate::sight::state::Sight;
use crate::store::Pair;

/// A candidate's standing but for the tie-breaks. Lower is better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Grade {
    pub is_ordinary: bool,
    pub priority: Reverse<i64>,
    pub score: f64,
}

impl Grade {
    pub const BEST: Self = Self { is_ordinary: false, priority: Reverse(i64::MAX), score: f64::NEG_INFINITY };
    pub const WORST: Self = Self { is_ordinary: true, priority: Reverse(i64::MIN), score: f64::INFINITY };

    /// That of a common candidate: one that is not forced, and has no priority.
    pub fn common(score: f64) -> Self {
        Self { is_ordinary: true, priority: Reverse(0), score }
    }

    /// The score at which a common candidate stands level with it.
    pub fn level_score(self) -> f64 {
        match (self.is_ordinary, self.priority.0) {
            (false, _) | (_, 1..) => f64::NEG_INFINITY,
            (_, 0) => self.score,
            _ => f64::INFINITY,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Candidate {
    /// As an outsider: the score is the distance.
    pub plain: Grade,
    /// In this ranking.
    pub grade: Grade,
    pub seen: bool,
    pub slot: Slot,
}

impl Candidate {
    #[inline]
    pub fn new<const D: usize>(sight: Sight<D>, pair @ [watcher, target]: Pair, seen: bool) -> Self {
        let is_forced = rule::is_forced(sight.scene, sight.scene.side(watcher), sight.scene.side(target));
        Self::with_force(sight, pair, seen, is_forced)
    }

    #[inline]
    pub fn with_force<const D: usize>(sight: Sight<D>, [watcher, target]: Pair, seen: bool, is_forced: bool) -> Self {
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
    pub fn common(target: Slot, squared: f64, margin: Option<f64>) -> Self {
        let plain = Grade::common(squared.sqrt());
        let grade = Grade::common(plain.score - margin.unwrap_or(0.0));
        Self { plain, grade, seen: margin.is_some(), slot: target }
    }

    #[inline]
    pub fn as_member(&self, margin: f64) -> Grade {
        Grade { score: self.plain.score - margin, ..self.plain }
    }

    #[inline]
    pub fn order<const D: usize>(&self, other: &Self, sight: Sight<D>) -> Ordering {
        let by_grade = self.grade.partial_cmp(&other.grade).unwrap_or(Ordering::Equal);
        by_grade.then(other.seen.cmp(&self.seen)).then_with(|| sight.id(self.slot).cmp(&sight.id(other.slot)))
    }
}

/// Bounds on the worst member of a view and on its best outsider. A move that respects them changes nothing.
#[derive(Clone, Copy)]
pub struct Gap {
    pub worst_member: Grade,
    pub best_outsider: Grade,
}

impl Default for Gap {
    /// That of a view with room to spare.
    fn default() -> Self {
        Self { worst_member: Grade::WORST, best_outsider: Grade::WORST }
    }
}

impl Gap {
    #[inline]
    pub fn include_member(&mut self, grade: Grade) {
        if grade > self.worst_member {
            self.worst_member = grade;
        }
    }

    #[inline]
    pub fn include_outsider(&mut self, grade: Grade) {
        if grade < self.best_outsider {
            self.best_outsider = grade;
        }
    }
}
