//! The kernel's loops: one measures blocks, the next lists the points to report.

use super::lanes::{Job, Lanes};
use super::origin::Origin;
use super::probe::{Near, Probe, RangeTest, Report};
use crate::geometry::Point;
use crate::index::{Block, Found, LANES};
use crate::metric::Shape;

/// The blocks that are measured in one go: a word has a bit for each.
const BATCH: usize = u64::BITS as usize;

/// A block's lane masks, for the flags of [`Near`] that need measuring.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Hit {
    was_in: u8,
    is_in: u8,
    stays: u8,
    reported: u8,
}

/// The measurements of a batch.
pub struct Hits([Hit; BATCH]);

impl Default for Hits {
    fn default() -> Self {
        Self([Hit::default(); BATCH])
    }
}

/// Appends the points of `found` that a probe reports to `near`.
pub struct Measure<'a, const D: usize> {
    pub probe: &'a Probe<'a, D>,
    pub found: Found<'a, D>,
    pub hits: &'a mut Hits,
    pub near: &'a mut Vec<Near>,
}

impl<const D: usize> Job for Measure<'_, D> {
    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        for picks in self.found.picks.chunks(BATCH) {
            self.run_batch::<L>(Found { picks, ..self.found });
        }
    }
}

impl<const D: usize> Measure<'_, D> {
    #[inline(always)]
    fn run_batch<L: Lanes>(&mut self, found: Found<D>) {
        let (probe, test, hits) = (self.probe, self.probe.test, &mut *self.hits);
        let is_moving = matches!(probe.report, Report::Crossed | Report::Either);
        // Constant arguments give each case a loop of its own.
        let reporting = match (test.metric.shape, is_moving) {
            _ if test.along_y.is_some() => test_rectangles::<L, D>(probe, found, hits),
            (Shape::Circle, true) => test_blocks::<L, D>(Shape::Circle, true, probe, found, hits),
            (Shape::Circle, false) => test_blocks::<L, D>(Shape::Circle, false, probe, found, hits),
            (Shape::Box, true) => test_blocks::<L, D>(Shape::Box, true, probe, found, hits),
            (Shape::Box, false) => test_blocks::<L, D>(Shape::Box, false, probe, found, hits),
            (Shape::Cell, true) => test_blocks::<L, D>(Shape::Cell, true, probe, found, hits),
            (Shape::Cell, false) => test_blocks::<L, D>(Shape::Cell, false, probe, found, hits),
        };
        if reporting != 0 {
            self.list_hits::<L>(reporting, probe, found);
        }
    }

    #[inline(always)]
    fn list_hits<L: Lanes>(&mut self, mut reporting: u64, probe: &Probe<D>, found: Found<D>) {
        let (wanted, except, roles) = (probe.test.flags, probe.except, Roles::wanted_by(probe.test));
        let start = if probe.report == Report::End { 0 } else { Near::WAS_IN };
        let end = if probe.report == Report::Start { 0 } else { Near::IS_IN | Near::STAYS };
        // Byte `n` of these has the flags for lane `n`.
        let in_each_lane = |flags: u8| u32::from_le_bytes([flags; LANES]);
        let directions = Near::TARGET | Near::WATCHER;
        let (kept, common) = (in_each_lane(start | end | wanted & directions), in_each_lane(wanted & !directions));
        while reporting != 0 {
            let at = reporting.trailing_zeros() as usize;
            reporting &= reporting - 1;
            let (hit, block) = (self.hits.0[at], &found.blocks[found.picks[at] as usize]);
            let masks = [hit.was_in, hit.is_in, hit.stays, block.markers, block.watchers];
            let flags =
                masks.into_iter().zip(0..).fold(0, |flags, (mask, bit)| flags | spread(mask) << bit) & kept | common;
            let others = (0..LANES).fold(0, |mask, lane| mask | u8::from(block.slots[lane] != except) << lane);
            let lanes = hit.reported & roles.lanes_in(block) & others;
            // Every lane is written, and only some are kept: a branch on each would often be mispredicted.
            let (slots, flags) =
                (L::compress(&block.slots, lanes), L::compress(&flags.to_le_bytes().map(u32::from), lanes));
            let listed = self.near.len() + lanes.count_ones() as usize;
            self.near.extend_from_slice(&std::array::from_fn::<_, LANES, _>(|at| Near {
                slot: slots[at],
                flags: flags[at],
            }));
            self.near.truncate(listed);
        }
    }
}

/// The roles to look for, each as all lanes or none.
#[derive(Clone, Copy)]
struct Roles(u16);

impl Roles {
    #[inline(always)]
    fn wanted_by(test: &RangeTest) -> Self {
        Self(u16::from_le_bytes([Near::WATCHER, Near::TARGET].map(|flag| all_if(test.flags & flag != 0))))
    }

    #[inline(always)]
    fn lanes_in<const D: usize>(self, block: &Block<D>) -> u8 {
        let [watchers, markers] = (u16::from_le_bytes([block.watchers, block.markers]) & self.0).to_le_bytes();
        watchers | markers
    }
}

#[inline(always)]
fn all_if(condition: bool) -> u8 {
    if condition { u8::MAX } else { 0 }
}

/// Puts each bit of a lane mask into the lowest bit of a byte.
#[inline(always)]
fn spread(mask: u8) -> u32 {
    (u32::from(mask) * 0x0020_4081) & 0x0101_0101
}

/// Fills `hits`, and returns a bit for each block with a point to report.
///
/// Neither a branch nor the address of a store depends on the points: either would hold up the next block.
#[inline(always)]
fn test_blocks<L: Lanes, const D: usize>(
    shape: Shape,
    is_moving: bool,
    probe: &Probe<D>,
    found: Found<D>,
    hits: &mut Hits,
) -> u64 {
    let RangeTest { metric, enter, stay, height, .. } = *probe.test;
    let start = if probe.report == Report::End { probe.to } else { probe.from };
    let end = if is_moving { probe.to } else { start };
    let (from, to) = (Origin::<L, D>::new(shape, &metric, start), Origin::<L, D>::new(shape, &metric, end));
    let (crossed, has_floors) = (all_if(probe.report == Report::Crossed), D > 2 && metric.axes == 2);

    let (roles, mut reporting) = (Roles::wanted_by(probe.test), 0);
    if enter.sure == stay.maybe && !has_floors {
        let reach = L::splat(enter.sure);
        for (at, (&pick, hit)) in found.picks.iter().zip(&mut hits.0).enumerate() {
            let block = &found.blocks[pick as usize];
            let was_in = from.distances(shape, block, false).at_most(reach);
            let is_in = if is_moving { to.distances(shape, block, false).at_most(reach) } else { was_in };
            let reported = if is_moving { (was_in ^ is_in) | is_in & !crossed } else { was_in };
            *hit = Hit { was_in, is_in, stays: is_in, reported };
            reporting |= u64::from(reported & roles.lanes_in(block) != 0) << at;
        }
        return reporting;
    }
    for (at, (&pick, hit)) in found.picks.iter().zip(&mut hits.0).enumerate() {
        let block = &found.blocks[pick as usize];
        let before = from.distances(shape, block, has_floors);
        let after = if is_moving { to.distances(shape, block, has_floors) } else { before };
        let (mut was_in, mut stayed) = (before.at_most(L::splat(enter.sure)), before.at_most(L::splat(stay.maybe)));
        let (mut is_in, mut stays) = (after.at_most(L::splat(enter.maybe)), after.at_most(L::splat(stay.sure)));
        if has_floors {
            let z = L::load(&block.coordinates[D - 1]);
            let (before, after) = (z.sub(L::splat(start[D - 1])).abs(), z.sub(L::splat(end[D - 1])).abs());
            was_in &= before.at_most(L::splat(height.sure));
            stayed &= before.at_most(L::splat(height.maybe));
            is_in &= after.at_most(L::splat(height.maybe));
            stays &= after.at_most(L::splat(height.sure));
        }
        let reported = if is_moving { is_in & !(was_in & crossed) | stayed & !(stays & crossed) } else { stayed };
        *hit = Hit { was_in, is_in, stays, reported };
        reporting |= u64::from(reported & roles.lanes_in(block) != 0) << at;
    }
    reporting
}

/// [`test_blocks`] for views that have a reach of their own along each axis. In three dimensions they need floors.
#[inline(always)]
fn test_rectangles<L: Lanes, const D: usize>(probe: &Probe<D>, found: Found<D>, hits: &mut Hits) -> u64 {
    let RangeTest { metric, enter, stay, along_y, height, .. } = *probe.test;
    let bands = [[enter, stay], along_y.unwrap_or([enter, stay]), [height; 2]];
    let is_moving = matches!(probe.report, Report::Crossed | Report::Either);
    let start = if probe.report == Report::End { probe.to } else { probe.from };
    let (ends, cell_size) = ([start, if is_moving { probe.to } else { start }], L::splat(metric.cell_size));
    let is_in_cells = |axis: usize| metric.shape == Shape::Cell && axis < 2;
    let ends: [Point<D>; 2] =
        ends.map(|end| std::array::from_fn(|axis| if is_in_cells(axis) { metric.cell(end[axis]) } else { end[axis] }));
    let (crossed, roles, mut reporting) = (all_if(probe.report == Report::Crossed), Roles::wanted_by(probe.test), 0);
    for (at, (&pick, hit)) in found.picks.iter().zip(&mut hits.0).enumerate() {
        let block = &found.blocks[pick as usize];
        let [mut was_in, mut stayed, mut is_in, mut stays] = [(1 << LANES) - 1; 4];
        for axis in 0..D {
            let ([enter, stay], mut points) = (bands[axis], L::load(&block.coordinates[axis]));
            if is_in_cells(axis) {
                points = points.div(cell_size).floor();
            }
            let (before, after) =
                (points.sub(L::splat(ends[0][axis])).abs(), points.sub(L::splat(ends[1][axis])).abs());
            was_in &= before.at_most(L::splat(enter.sure));
            stayed &= before.at_most(L::splat(stay.maybe));
            is_in &= after.at_most(L::splat(enter.maybe));
            stays &= after.at_most(L::splat(stay.sure));
        }
        let reported = if is_moving { is_in & !(was_in & crossed) | stayed & !(stays & crossed) } else { stayed };
        *hit = Hit { was_in, is_in, stays, reported };
        reporting |= u64::from(reported & roles.lanes_in(block) != 0) << at;
    }
    reporting
}
