//! The kernel's loops: one measures blocks, the next lists the points to report.

use super::{Kernel, Lanes, Near, Probe, RangeTest, Report};
use crate::geometry::Point;
use crate::index::{Block, Found, LANES};
use crate::memory;
use crate::metric::{Metric, Shape};

/// A block, with lane masks for the flags of [`Near`] that need measuring.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Hit {
    was_in: u8,
    is_in: u8,
    stays: u8,
    reported: u8,
    block: u32,
}

impl Kernel {
    #[inline(always)]
    pub(super) fn run_with<L: Lanes, const D: usize>(&mut self, probe: &Probe<D>, found: Found<D>) {
        memory::cover(&mut self.hits, found.picks.len() as u32);
        let (test, hits) = (probe.test, &mut self.hits[..]);
        let is_moving = matches!(probe.report, Report::Crossed | Report::Either);
        // Constant arguments give each case a loop of its own.
        let count = match (test.metric.shape, is_moving) {
            _ if test.along_y.is_some() => test_rectangles::<L, D>(probe, found, hits),
            (Shape::Circle, true) => test_blocks::<L, D>(Shape::Circle, true, probe, found, hits),
            (Shape::Circle, false) => test_blocks::<L, D>(Shape::Circle, false, probe, found, hits),
            (Shape::Box, true) => test_blocks::<L, D>(Shape::Box, true, probe, found, hits),
            (Shape::Box, false) => test_blocks::<L, D>(Shape::Box, false, probe, found, hits),
            (Shape::Cell, true) => test_blocks::<L, D>(Shape::Cell, true, probe, found, hits),
            (Shape::Cell, false) => test_blocks::<L, D>(Shape::Cell, false, probe, found, hits),
        };
        if count > 0 {
            self.list_hits(count, probe, found.blocks);
        }
    }

    #[inline(always)]
    fn list_hits<const D: usize>(&mut self, count: usize, probe: &Probe<D>, blocks: &[Block<D>]) {
        let (wanted, except) = (probe.test.flags, probe.except);
        let roles @ Roles { targets, watchers } = Roles::wanted_by(probe.test);
        let (start, end) = (all_if(probe.report != Report::End), all_if(probe.report != Report::Start));
        let [exact, stored, by_range] =
            [Near::EXACT, Near::STORED, Near::BY_RANGE].map(|flag| all_if(wanted & flag != 0));
        // Byte `n` of the masks has the lanes for bit `n` of the flags.
        let kept = u64::from_le_bytes([start, end, end, targets, watchers, exact, stored, by_range]);
        let first = self.near.len();
        self.near.resize(first + LANES * count, Near { slot: 0, flags: 0 });
        let (near, mut listed) = (&mut self.near[first..], 0);
        for hit in &self.hits[..count] {
            let block = &blocks[hit.block as usize];
            let masks = [hit.was_in, hit.is_in, hit.stays, block.markers, block.watchers, u8::MAX, u8::MAX, u8::MAX];
            let (masks, lanes) = (kept & u64::from_le_bytes(masks), hit.reported & roles.lanes_in(block));
            // Every lane is written, and only some are kept: a branch on each would often be mispredicted.
            for (lane, &slot) in block.slots.iter().enumerate() {
                near[listed] = Near { slot, flags: low_bits(masks >> lane) };
                listed += usize::from(lanes >> lane & u8::from(slot != except));
            }
        }
        self.near.truncate(first + listed);
    }
}

/// The roles to look for, each as all lanes or none.
#[derive(Clone, Copy)]
struct Roles {
    targets: u8,
    watchers: u8,
}

impl Roles {
    #[inline(always)]
    fn wanted_by(test: &RangeTest) -> Self {
        Self { targets: all_if(test.flags & Near::TARGET != 0), watchers: all_if(test.flags & Near::WATCHER != 0) }
    }

    #[inline(always)]
    fn lanes_in<const D: usize>(self, block: &Block<D>) -> u8 {
        block.markers & self.targets | block.watchers & self.watchers
    }
}

#[inline(always)]
fn all_if(condition: bool) -> u8 {
    if condition { u8::MAX } else { 0 }
}

/// Packs the lowest bit of each byte into one byte.
#[inline(always)]
fn low_bits(bytes: u64) -> u8 {
    ((bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Fills `hits` and returns their number. Nothing here branches on the points.
#[inline(always)]
fn test_blocks<L: Lanes, const D: usize>(
    shape: Shape,
    is_moving: bool,
    probe: &Probe<D>,
    found: Found<D>,
    hits: &mut [Hit],
) -> usize {
    let RangeTest { metric, enter, stay, height, .. } = *probe.test;
    let start = if probe.report == Report::End { probe.to } else { probe.from };
    let end = if is_moving { probe.to } else { start };
    let (from, to) = (Origin::<L, D>::new(shape, &metric, start), Origin::<L, D>::new(shape, &metric, end));
    let (crossed, has_floors) = (all_if(probe.report == Report::Crossed), D > 2 && metric.axes == 2);

    let (roles, mut count) = (Roles::wanted_by(probe.test), 0);
    if enter.sure == stay.maybe && !has_floors {
        let reach = L::splat(enter.sure);
        for &pick in found.picks {
            let block = &found.blocks[pick as usize];
            let was_in = from.distances(shape, block, false).at_most(reach);
            let is_in = if is_moving { to.distances(shape, block, false).at_most(reach) } else { was_in };
            let reported = if is_moving { (was_in | is_in) & !(was_in & is_in & crossed) } else { was_in };
            hits[count] = Hit { was_in, is_in, stays: is_in, reported, block: pick };
            count += usize::from(reported & roles.lanes_in(block) != 0);
        }
        return count;
    }
    for &pick in found.picks {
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
        hits[count] = Hit { was_in, is_in, stays, reported, block: pick };
        count += usize::from(reported & roles.lanes_in(block) != 0);
    }
    count
}

/// [`test_blocks`] for views that have a reach of their own along each axis. In three dimensions they need floors.
#[inline(always)]
fn test_rectangles<L: Lanes, const D: usize>(probe: &Probe<D>, found: Found<D>, hits: &mut [Hit]) -> usize {
    let RangeTest { metric, enter, stay, along_y, height, .. } = *probe.test;
    let bands = [[enter, stay], along_y.unwrap_or([enter, stay]), [height; 2]];
    let is_moving = matches!(probe.report, Report::Crossed | Report::Either);
    let start = if probe.report == Report::End { probe.to } else { probe.from };
    let (ends, cell_size) = ([start, if is_moving { probe.to } else { start }], L::splat(metric.cell_size));
    let is_in_cells = |axis: usize| metric.shape == Shape::Cell && axis < 2;
    let ends: [Point<D>; 2] =
        ends.map(|end| std::array::from_fn(|axis| if is_in_cells(axis) { metric.cell(end[axis]) } else { end[axis] }));
    let (crossed, roles, mut count) = (all_if(probe.report == Report::Crossed), Roles::wanted_by(probe.test), 0);
    for &pick in found.picks {
        let block = &found.blocks[pick as usize];
        let [mut was_in, mut stayed, mut is_in, mut stays] = [u8::MAX; 4];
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
        hits[count] = Hit { was_in, is_in, stays, reported, block: pick };
        count += usize::from(reported & roles.lanes_in(block) != 0);
    }
    count
}

/// One end of the move, in every lane.
struct Origin<L, const D: usize> {
    coordinates: [L; D],
    cell_size: L,
}

impl<L: Lanes, const D: usize> Origin<L, D> {
    #[inline(always)]
    fn new(shape: Shape, metric: &Metric, point: &Point<D>) -> Self {
        let mut origin = Self { coordinates: [L::splat(0.0); D], cell_size: L::splat(metric.cell_size) };
        for axis in 0..D {
            origin.coordinates[axis] = origin.scaled(shape, L::splat(point[axis]));
        }
        origin
    }

    #[inline(always)]
    fn scaled(&self, shape: Shape, coordinates: L) -> L {
        if shape == Shape::Cell { coordinates.div(self.cell_size).floor() } else { coordinates }
    }

    #[inline(always)]
    fn distances(&self, shape: Shape, block: &Block<D>, has_floors: bool) -> L {
        let mut distance = L::splat(0.0);
        for axis in 0..if has_floors { 2 } else { D } {
            let offset = self.scaled(shape, L::load(&block.coordinates[axis])).sub(self.coordinates[axis]);
            distance = match (shape, axis) {
                (Shape::Circle, 0) => offset.mul(offset),
                (Shape::Circle, _) => distance.add(offset.mul(offset)),
                (_, 0) => offset.abs(),
                _ => distance.max(offset.abs()),
            };
        }
        distance
    }
}
