//! Why one entity sees another or does not, from the rule itself.

use std::fmt;

use super::decide::{self, Finder};
use super::rule::{self, Verdict};
use super::scene::{Tie, Tile, View};
use super::state::Sight;
use crate::geometry::distance2;
use crate::plane::Xy;
use crate::store::Pair;
use crate::{Group, Id, Slot};

/// What decides a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// This id is not in the space.
    Unknown(Id),
    /// The two are the same.
    Itself,
    /// The next flush will change the answer.
    Pending,
    /// It is in range only because it is seen already.
    InMargin,
    /// It is outside a wedge, though near enough, or outside a polygon.
    OutOfView,
    /// This kind of tile is in the way.
    Hidden(Tile),
    /// Others fill the view.
    Limit,
    /// The rule's verdict says it all.
    Rule(Verdict),
}

impl Reason {
    /// The word for it in the manual.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown(_) => "unknown",
            Self::Itself => "self",
            Self::Pending => "pending",
            Self::InMargin => "in_margin",
            Self::OutOfView => "out_of_view",
            Self::Hidden(Tile::Cover) => "cover",
            Self::Hidden(_) | Self::Rule(Verdict::Blocked) => "wall",
            Self::Limit => "limit",
            Self::Rule(Verdict::InRange) => "in_range",
            Self::Rule(Verdict::Always | Verdict::Never) => "override",
            Self::Rule(Verdict::AlwaysFor) => "always_for",
            Self::Rule(Verdict::Lit) => "lit",
            Self::Rule(Verdict::WithParent) => "parent",
            Self::Rule(Verdict::NotWatcher) => "not_watcher",
            Self::Rule(Verdict::NotMarker) => "not_marker",
            Self::Rule(Verdict::OnlyFor) => "only_for",
            Self::Rule(Verdict::Mask) => "mask",
            Self::Rule(Verdict::Height) => "height",
            Self::Rule(Verdict::OutOfRange) => "out_of_range",
            Self::Rule(Verdict::Fog) => "fog",
        }
    }
}

/// A pair's state, its reason, and the numbers that apply. It displays as a sentence.
#[derive(Clone, Copy, Debug)]
pub struct Explanation {
    /// The watcher and the target.
    pub ids: [Id; 2],
    /// As of the last flush.
    pub sees: bool,
    /// By the scene as it is now.
    pub reason: Reason,
    /// Whether a flush is owed.
    pub is_pending: bool,
    /// Between the two positions, along the floor if there are floors.
    pub distance: Option<f64>,
    /// How far the watcher sees this target before its margin, if one number says so.
    pub reach: Option<f64>,
    /// The watcher's margin.
    pub margin: Option<f64>,
    /// The target's place among the candidates, from 1, and the watcher's limit.
    pub rank: Option<(usize, u32)>,
    /// The middle of the tile that is in the way.
    pub tile: Option<Xy>,
    /// The group that decides.
    pub group: Option<Group>,
    /// The target's parent.
    pub parent: Option<Id>,
    /// The layer whose reach is given.
    pub layer: Option<usize>,
}

/// Explains a pair, given whether the watcher `sees` the target.
pub fn explain<const D: usize>(
    sight: Sight<D>,
    finder: &mut Finder<D>,
    ids: [Id; 2],
    sees: impl Fn([Id; 2]) -> bool,
) -> Explanation {
    let (distance, reach, margin, rank, tile, group, parent, layer) = Default::default();
    let is_pending = !sight.store.line().is_empty();
    let mut it = Explanation {
        ids,
        sees: sees(ids),
        reason: Reason::Itself,
        is_pending,
        distance,
        reach,
        margin,
        rank,
        tile,
        group,
        parent,
        layer,
    };
    let will_see = match ids.map(|id| sight.find(id).ok_or(id)) {
        [Err(id), _] | [_, Err(id)] => {
            it.reason = Reason::Unknown(id);
            false
        }
        [Ok(watcher), Ok(target)] => watcher != target && it.judge(sight, finder, [watcher, target], sees),
    };
    if is_pending && will_see != it.sees {
        it.reason = Reason::Pending;
    }
    it
}

impl Explanation {
    /// Fills in the reason and the numbers, and returns what they come to.
    fn judge<const D: usize>(
        &mut self,
        sight: Sight<D>,
        finder: &mut Finder<D>,
        pair: Pair,
        sees: impl Fn([Id; 2]) -> bool,
    ) -> bool {
        let (scene, [watcher, target]) = (sight.scene, pair.map(|slot| sight.scene.side(slot)));
        let [verdict, if_unseen] = [self.sees, false].map(|seen| rule::judge(sight, watcher, target, seen, false));
        self.measure(sight, pair);
        self.parent = scene.families().parent(target.slot).map(|parent| sight.id(parent));
        self.group = match verdict {
            Verdict::AlwaysFor => rule::group_naming(scene, watcher, target, Tie::AlwaysFor),
            Verdict::Lit => rule::group_lighting(sight, watcher, target.slot),
            Verdict::OnlyFor => scene.details().groups(target.slot, Tie::OnlyFor).first().copied(),
            _ => None,
        };
        let is_near_enough =
            || self.reach.is_some_and(|reach| rule::figure_of(scene, target, watcher.position).meets_circle(reach));
        self.reason = match (verdict, watcher.profile.view, scene.tiles().zip(rule::obstacle(scene, watcher, target))) {
            (Verdict::InRange, ..) if if_unseen != Verdict::InRange => Reason::InMargin,
            (Verdict::OutOfRange, View::Polygon { .. }, _) => Reason::OutOfView,
            (Verdict::OutOfRange, View::Wedge { .. }, _) if is_near_enough() => Reason::OutOfView,
            (Verdict::Blocked, _, Some((tiles, tile))) => {
                self.tile = Some(tiles.centre_of(tile));
                Reason::Hidden(tiles.get(tile))
            }
            _ => Reason::Rule(verdict),
        };
        if let Some(parent) = self.parent {
            return verdict.sees()
                || (verdict == Verdict::WithParent && (parent == self.ids[0] || sees([self.ids[0], parent])));
        }
        if verdict.sees() && watcher.profile.is_capped() {
            let (rank, limit) = (decide::rank_of(sight, finder, pair), watcher.profile.limit);
            self.rank = Some((rank, limit));
            if rank > limit as usize {
                self.reason = Reason::Limit;
                return false;
            }
        }
        verdict.sees()
    }

    fn measure<const D: usize>(&mut self, sight: Sight<D>, pair: [Slot; 2]) {
        let (config, [watcher, target]) = (sight.config(), pair.map(|slot| sight.scene.side(slot)));
        self.distance =
            Some(distance2(watcher.position, target.position, if config.height.is_some() { 2 } else { D }).sqrt());
        if config.layered {
            let is_shared =
                |&layer: &usize| watcher.profile.layers.get(layer).watcher && target.profile.layers.get(layer).marker;
            let shared = (0..config.layers.len()).filter(is_shared);
            self.layer = shared.max_by(|&a, &b| config.layers[a].radius.total_cmp(&config.layers[b].radius));
            (self.reach, self.margin) =
                self.layer.map(|layer| (config.layers[layer].radius, config.layers[layer].margin)).unzip();
        } else {
            (self.reach, self.margin) = (rule::first_reach(watcher, target), Some(watcher.profile.margin));
        }
    }

    fn write_range(&self, f: &mut fmt::Formatter, is: &str) -> fmt::Result {
        write!(f, "it is {is}, at a distance of {}", Short(self.distance.unwrap_or(0.0)))?;
        self.reach.map_or(Ok(()), |reach| write!(f, " with a reach of {}", Short(reach)))?;
        let counts = self.sees && self.reason == Reason::InMargin;
        self.margin.filter(|_| counts).map_or(Ok(()), |margin| write!(f, " and a margin of {}", Short(margin)))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([watcher, target], group, parent) = (self.ids, self.group.unwrap_or(0), self.parent.unwrap_or(0));
        write!(f, "{watcher} {} {target}: ", if self.sees { "sees" } else { "does not see" })?;
        let ([x, y], (rank, limit)) = (self.tile.unwrap_or_default().map(Short), self.rank.unwrap_or_default());
        match self.reason {
            Reason::Unknown(id) => write!(f, "{id} is not in the space"),
            Reason::Itself => write!(f, "no entity sees itself"),
            Reason::Pending => return write!(f, "that is as of the last flush, and the next one changes it."),
            Reason::InMargin => self.write_range(f, "within the margin"),
            Reason::OutOfView => write!(f, "it is outside the outline of the view"),
            Reason::Hidden(Tile::Cover) => write!(f, "the cover at {x}, {y} hides it"),
            Reason::Hidden(_) | Reason::Rule(Verdict::Blocked) => write!(f, "the wall at {x}, {y} is in the way"),
            Reason::Limit => write!(f, "it has rank {rank}, and the limit is {limit}"),
            Reason::Rule(Verdict::InRange) => self.write_range(f, "in range"),
            Reason::Rule(Verdict::OutOfRange) if self.reach.is_none() && self.margin.is_none() => {
                write!(f, "no layer has the one as a watcher and the other as a marker")
            }
            Reason::Rule(Verdict::OutOfRange) => self.write_range(f, "out of range"),
            Reason::Rule(Verdict::Always) => write!(f, "the override is \"always\""),
            Reason::Rule(Verdict::Never) => write!(f, "the override is \"never\""),
            Reason::Rule(Verdict::AlwaysFor) => write!(f, "its always_for names group {group}, which {watcher} is in"),
            Reason::Rule(Verdict::Lit) => write!(f, "it is lit for group {group}"),
            Reason::Rule(Verdict::WithParent) if parent == watcher => write!(f, "it is attached to {watcher}"),
            Reason::Rule(Verdict::WithParent) => write!(f, "it is attached to {parent}, and is seen only when that is"),
            Reason::Rule(Verdict::NotWatcher) => write!(f, "{watcher} is not a watcher"),
            Reason::Rule(Verdict::NotMarker) => write!(f, "{target} is not a marker"),
            Reason::Rule(Verdict::OnlyFor) => write!(f, "{watcher} is in none of the groups that its only_for names"),
            Reason::Rule(Verdict::Mask) => write!(f, "its category is not in the mask of {watcher}"),
            Reason::Rule(Verdict::Height) => write!(f, "it is more than the space's height above or below"),
            Reason::Rule(Verdict::Fog) => write!(f, "it is under fog, and nothing lights it for a group of {watcher}"),
        }?;
        f.write_str(if self.is_pending { ". A flush is owed." } else { "." })
    }
}

/// Shows a number to three decimal places at most.
struct Short(f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.abs() < 1e15 { write!(f, "{}", (self.0 * 1e3).round() / 1e3) } else { write!(f, "{:e}", self.0) }
    }
}
