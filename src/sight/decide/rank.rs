//! Limited views: ranks them, and keeps what saves most later rankings.

use std::cmp::Reverse;

use super::compare::{Comparison, Named};
use super::contest::{Contest, Outcome};
use super::gather::{Finder, Subject};
use super::grade::{Candidate, Gap, Grade};
use super::plan::TARGETS;
use super::surroundings::Horizon;
use crate::geometry::greater;
use crate::sight::rule;
use crate::sight::state::Sight;
use crate::store::{Column, Delta, Pair, Renumbering};
use crate::{Slot, kernel};

/// How far past the worst member a search looks, as a factor. The room lets members move without a new ranking.
const LOOK_AHEAD: f64 = 1.15;

/// How far past the farthest member it looks. A member that has moved farther is judged by the rule.
const LOOK_FOR_MEMBERS: f64 = 1.05;

/// What earlier rankings found, which saves most later ones.
#[derive(Default)]
pub struct Rankings {
    /// Valid for a limited watcher that is not waiting.
    gaps: Column<Gap>,
    contest: Option<Box<Contest>>,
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

    /// Decides which of the kept and the gained get the places.
    ///
    /// Returns false, and decides nothing, if one beyond the horizon might get a place.
    pub fn rank_view<const D: usize>(
        &mut self,
        sight: Sight<D>,
        watcher: Slot,
        (comparison, named): (&Comparison, Named),
        horizon: Option<Horizon>,
        delta: &mut Delta,
    ) -> bool {
        let Outcome { winners, losers, others: mut gap } =
            self.contest.get_or_insert_default().hold(sight, watcher, comparison, named);
        if let Some(Horizon { distance, priority, .. }) = horizon {
            let beyond = Grade { is_ordinary: true, priority: Reverse(priority), score: distance };
            if gap.worst_member > beyond || winners.iter().any(|winner| winner.grade > beyond) {
                return false;
            }
            gap.include_outsider(beyond);
        }
        for winner in winners {
            delta.decide([watcher, winner.slot], winner.seen, true);
            gap.include_member(winner.as_member(sight.profile(watcher).margin));
        }
        for loser in losers {
            delta.decide([watcher, loser.slot], loser.seen, false);
            gap.include_outsider(loser.plain);
        }
        self.gaps[watcher] = gap;
        true
    }

    /// No candidate keeps its side of this gap.
    pub fn forget(&mut self, watcher: Slot) {
        self.gaps[watcher] = Gap { worst_member: Grade::WORST, best_outsider: Grade::BEST };
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.gaps.renumber(renumbering);
    }

    pub fn trim(&mut self) {
        self.contest = None;
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.gaps.bytes() + self.contest.as_deref().map_or(0, Contest::bytes)
    }
}

/// A candidate's place, from 1, among all that a watcher can see now.
pub fn rank_of<const D: usize>(sight: Sight<D>, finder: &mut Finder<D>, [watcher, target]: Pair) -> usize {
    let mut others: Vec<_> =
        finder.gather(sight.scene, &Subject::of(sight.scene, watcher, TARGETS)).iter().map(|near| near.slot).collect();
    rule::for_each_distant_target(sight, watcher, |other| others.push(other));
    others.sort_unstable();
    others.dedup();
    let candidate = |other: Slot| Candidate::new(sight, [watcher, other], sight.view(watcher).contains(other));
    let rivals = others.into_iter().filter(|&other| !sight.profile(other).status.is_rider).map(candidate);
    let own = candidate(target);
    1 + rivals
        .filter(|rival| rival.order(&own, sight).is_lt() && rule::holds(sight, [watcher, rival.slot], rival.seen))
        .count()
}
