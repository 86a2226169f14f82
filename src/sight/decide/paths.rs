//! Gathers where one end of a pair is a path. The kernel measures only points, so the rule judges what is found here.

use super::plan::Pass;
use crate::geometry::{Aabb, Point, WORLD, distance2, greater};
use crate::index::{Index, Paths, Scratch, Search};
use crate::kernel::{Near, Report};
use crate::plane::{self, Segment, Xy};
use crate::query::pieces_of_segment;
use crate::store::Marks;

/// Where the search is from: a subject that has moved, or with [`Report::Start`] or [`Report::End`] one that stands still.
#[derive(Clone, Copy)]
pub struct Ends<'a, const D: usize> {
    pub from: &'a Point<D>,
    pub to: &'a Point<D>,
    pub report: Report,
}

impl<const D: usize> Ends<'_, D> {
    fn positions(&self) -> impl Iterator<Item = &Point<D>> {
        matches!(self.report, Report::Crossed | Report::Either).then_some(self.from).into_iter().chain([self.to])
    }
}

/// Appends the paths that may be in range of a watcher, but for those that are marked.
#[inline(never)]
pub fn paths_near<const D: usize>(
    paths: &Paths,
    pass: &Pass<D>,
    ends: Ends<D>,
    listed: &mut Marks,
    near: &mut Vec<Near>,
) {
    let flags = pass.test.flags & !Near::EXACT;
    let mut search = |path: Aabb<D>, is_whole_move: bool| {
        // A path's height is that of its position, which the cells of lines do not know.
        let core = pass
            .inner(&path)
            .filter(|_| D == 2 && is_whole_move && ends.report != Report::Either)
            .map(|core| core.on_floor());
        paths.search(&beyond_the_world(pass.outer(&path).on_floor()), |slot, segment| {
            let is_sure = core.is_some_and(|core| segment.meets_box(&core));
            if !(is_sure && ends.report == Report::Crossed) && listed.claim(slot).is_some() {
                near.push(Near::new(slot, if is_sure { flags | Near::STAYS } else { flags }));
            }
        });
    };
    match ends.report {
        Report::End => search(Aabb::at(*ends.to), true),
        _ if pass.is_jump(ends.from, ends.to) => ends.positions().for_each(|end| search(Aabb::at(*end), false)),
        _ => search(Aabb::at(*ends.from).hull(&Aabb::at(*ends.to)), true),
    }
}

/// Appends the watchers that may have a path in range, but for those that are marked.
#[inline(never)]
pub fn watchers_along<const D: usize>(
    points: &[Xy],
    (index, answer): (&dyn Index<D>, &mut Scratch<D>),
    pass: &Pass<D>,
    ends: Ends<D>,
    listed: &mut Marks,
    near: &mut Vec<Near>,
) {
    let flags = pass.test.flags & !(Near::EXACT | Near::BY_RANGE);
    for position in ends.positions() {
        let around = pass.outer(&Aabb::at(*position));
        let stride = greater(around.max[0] - around.min[0], around.max[1] - around.min[1]);
        let lifted = |point: Xy| std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(position[axis]));
        for Segment(start, end) in plane::segments([position[0], position[1]], points) {
            for piece in pieces_of_segment(lifted(start), lifted(end), distance2(&start, &end, 2).sqrt(), stride) {
                let area = pass.outer(&piece.clamped());
                let found = index.search(&Search::area(area), answer);
                for entry in found.picks.iter().flat_map(|&pick| found.blocks[pick as usize].entries()) {
                    if entry.role.watcher && area.contains(&entry.position) && listed.claim(entry.slot).is_some() {
                        near.push(Near::new(entry.slot, flags));
                    }
                }
            }
        }
    }
}

/// A search ends at the edge of the world, but a path may go on beyond it.
pub fn beyond_the_world(area: Aabb<2>) -> Aabb<2> {
    let extended = |edge: f64, sign: f64| if edge * sign >= WORLD { 3.0 * WORLD * sign } else { edge };
    Aabb { min: area.min.map(|edge| extended(edge, -1.0)), max: area.max.map(|edge| extended(edge, 1.0)) }
}
