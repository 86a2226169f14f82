//! The vector kernel: measures whole blocks of points against both ends of a move.
//!
//! It is written once over [`Lanes`], with the same arithmetic as [`Metric::in_range`].

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use crate::Slot;
use crate::geometry::{Aabb, Point, greater};
use crate::index::{Block, Found, LANES};
use crate::memory::{self, Footprint};
use crate::metric::{Metric, Shape};

/// One number for each point of a block.
trait Lanes: Copy {
    fn splat(value: f64) -> Self;
    fn load(values: &[f64; LANES]) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    /// A bit for each lane that is at most `bound`'s.
    fn at_most(self, bound: Self) -> u8;
}

/// Bounds on a distance that differs from pair to pair: all pairs pass within `sure`, none beyond `maybe`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub sure: f64,
    pub maybe: f64,
}

/// Which points a probe reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Those that the move may have brought into range or taken out of it.
    Crossed,
    /// Those that may be in range at either end.
    Either,
    /// Those that may be in range at the start. The end is not measured, and counts as out of range.
    Start,
    /// The other way round.
    End,
}

/// The ranges that a probe measures against. They hold for all moves of one kind of entity.
#[derive(Clone, Copy)]
pub struct Gauge {
    pub metric: Metric,
    /// The distance at which a pair forms, and that up to which it lasts: squared for circles, in cells for cells.
    pub enter: Band,
    pub stay: Band,
    /// The vertical distance, where the metric leaves that axis out.
    pub height: Band,
    /// Which of [`Near::TARGET`] and [`Near::WATCHER`] to look for, and [`Near::EXACT`] if that holds.
    pub flags: u8,
}

impl Gauge {
    /// `enter` and `stay` are plain distances here.
    #[inline]
    pub fn new(metric: Metric, enter: Band, stay: Band, height: Band, flags: u8) -> Self {
        let convert = |Band { sure, maybe }| match metric.shape {
            Shape::Circle => Band { sure: sure * sure, maybe: maybe * maybe },
            Shape::Box => Band { sure, maybe },
            Shape::Cell => Band { sure: metric.cells_reached(sure).0, maybe: metric.cells_reached(maybe).1 },
        };
        Self { metric, enter: convert(enter), stay: convert(stay), height, flags }
    }

    /// Whether all pairs have the same ranges.
    #[inline]
    pub fn is_sharp(&self) -> bool {
        [self.enter, self.stay, self.height].iter().all(|band| band.sure == band.maybe)
    }
}

/// What to measure.
#[derive(Clone, Copy)]
pub struct Probe<'a, const D: usize> {
    pub gauge: &'a Gauge,
    pub from: &'a Point<D>,
    pub to: &'a Point<D>,
    pub report: Report,
    /// The mover itself, which is never reported.
    pub except: Slot,
}

/// A point that a probe reports, and what it measured there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Near {
    pub slot: Slot,
    flags: u8,
}

impl Near {
    /// Within `enter.sure` of the start.
    pub const WAS_IN: u8 = 1;
    /// Within `enter.maybe` of the end.
    pub const IS_IN: u8 = 1 << 1;
    /// Within `stay.sure` of the end.
    pub const STAYS: u8 = 1 << 2;
    /// It is a marker, which the mover may see.
    pub const TARGET: u8 = 1 << 3;
    /// It is a watcher, which may see the mover.
    pub const WATCHER: u8 = 1 << 4;
    /// The bands have no width and no mask interferes, so the flags are the rule's own verdict.
    pub const EXACT: u8 = 1 << 5;

    #[inline(always)]
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// A verdict of the rule on a pair in one `direction`, in the form that the kernel gives its own.
    #[inline(always)]
    pub fn judged(slot: Slot, direction: u8, sees: bool) -> Self {
        Self { slot, flags: direction | Self::EXACT | if sees { Self::IS_IN } else { Self::WAS_IN } }
    }

    /// Visits the pairs that it may have with the mover, as watcher and target.
    #[inline(always)]
    pub fn for_each_pair(self, mover: Slot, mut visit: impl FnMut(Slot, Slot)) {
        if self.has(Self::TARGET) {
            visit(mover, self.slot);
        }
        if self.has(Self::WATCHER) {
            visit(self.slot, mover);
        }
    }
}

/// A block, with lane masks for the flags of [`Near`] that need measuring.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Hit {
    was_in: u8,
    is_in: u8,
    stays: u8,
    reported: u8,
    block: u32,
}

/// The kernel for this processor, with its scratch space.
pub struct Kernel {
    /// What the probes since the last [`Kernel::clear`] reported.
    pub near: Vec<Near>,
    /// Whether all of those are [`Near::EXACT`].
    pub is_exact: bool,
    hits: Vec<Hit>,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<avx2::Avx2>,
}

impl Kernel {
    pub fn new() -> Self {
        Self {
            near: Vec::new(),
            is_exact: true,
            hits: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::Avx2::detect(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.near.clear();
        self.is_exact = true;
    }

    /// Adds the points of `found` that `probe` reports to [`Kernel::near`].
    #[inline(always)]
    pub fn run<const D: usize>(&mut self, probe: &Probe<D>, found: Found<D>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.avx2 {
            return avx2.run(self, probe, found);
        }
        self.run_portable(probe, found);
    }

    /// Adds the markers of `found` that are in the smallest cube around an area within the world.
    #[inline(always)]
    pub fn run_around<const D: usize>(&mut self, area: &Aabb<D>, found: Found<D>) {
        let centre = &std::array::from_fn(|axis| (area.min[axis] + area.max[axis]) / 2.0);
        let half = |axis: usize| greater(centre[axis] - area.min[axis], area.max[axis] - centre[axis]);
        let reach = (0..D).map(half).fold(0.0, greater);
        let (band, metric) =
            (Band { sure: reach, maybe: reach }, Metric { shape: Shape::Box, cell_size: 1.0, axes: D });
        let gauge = &Gauge::new(metric, band, band, band, Near::TARGET);
        self.run(&Probe { gauge, from: centre, to: centre, report: Report::End, except: Slot::MAX }, found);
    }

    #[inline(never)]
    pub fn run_portable<const D: usize>(&mut self, probe: &Probe<D>, found: Found<D>) {
        self.run_with::<portable::Portable, D>(probe, found);
    }

    pub fn bytes(&self) -> usize {
        self.near.bytes() + self.hits.bytes()
    }

    #[inline(always)]
    fn run_with<L: Lanes, const D: usize>(&mut self, probe: &Probe<D>, found: Found<D>) {
        memory::cover(&mut self.hits, found.picks.len() as u32);
        let (gauge, hits) = (probe.gauge, &mut self.hits[..]);
        let is_moving = matches!(probe.report, Report::Crossed | Report::Either);
        // Constant arguments give each case a loop of its own.
        let count = match (gauge.metric.shape, is_moving) {
            (Shape::Circle, true) => measure::<L, D>(Shape::Circle, true, probe, found, hits),
            (Shape::Circle, false) => measure::<L, D>(Shape::Circle, false, probe, found, hits),
            (Shape::Box, true) => measure::<L, D>(Shape::Box, true, probe, found, hits),
            (Shape::Box, false) => measure::<L, D>(Shape::Box, false, probe, found, hits),
            (Shape::Cell, true) => measure::<L, D>(Shape::Cell, true, probe, found, hits),
            (Shape::Cell, false) => measure::<L, D>(Shape::Cell, false, probe, found, hits),
        };
        if count > 0 {
            self.list_hits(count, probe, found.blocks);
        }
    }

    #[inline(always)]
    fn list_hits<const D: usize>(&mut self, count: usize, probe: &Probe<D>, blocks: &[Block<D>]) {
        let (wanted, except) = (probe.gauge.flags, probe.except);
        let (targets, watchers) = (all_if(wanted & Near::TARGET != 0), all_if(wanted & Near::WATCHER != 0));
        let (start, end) = (all_if(probe.report != Report::End), all_if(probe.report != Report::Start));
        self.is_exact &= wanted & Near::EXACT != 0;
        // Byte `n` of the masks has the lanes for bit `n` of the flags.
        let kept = u64::from_le_bytes([start, end, end, targets, watchers, all_if(wanted & Near::EXACT != 0), 0, 0]);
        let first = self.near.len();
        self.near.resize(first + LANES * count, Near { slot: 0, flags: 0 });
        let (near, mut listed) = (&mut self.near[first..], 0);
        for hit in &self.hits[..count] {
            let Block { slots, markers, watchers: watching, .. } = &blocks[hit.block as usize];
            let masks = kept & u64::from_le_bytes([hit.was_in, hit.is_in, hit.stays, *markers, *watching, !0, 0, 0]);
            let lanes = hit.reported & (markers & targets | watching & watchers);
            // Every lane is written, and only some are kept: a branch on each would often be mispredicted.
            for (lane, &slot) in slots.iter().enumerate() {
                near[listed] = Near { slot, flags: low_bits(masks >> lane) };
                listed += usize::from(lanes >> lane & u8::from(slot != except));
            }
        }
        self.near.truncate(first + listed);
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
fn measure<L: Lanes, const D: usize>(
    shape: Shape,
    is_moving: bool,
    probe: &Probe<D>,
    found: Found<D>,
    hits: &mut [Hit],
) -> usize {
    let Gauge { metric, enter, stay, height, .. } = *probe.gauge;
    let start = if probe.report == Report::End { probe.to } else { probe.from };
    let end = if is_moving { probe.to } else { start };
    let (from, to) = (Origin::<L, D>::new(shape, &metric, start), Origin::<L, D>::new(shape, &metric, end));
    let (crossed, has_floors) = (all_if(probe.report == Report::Crossed), D > 2 && metric.axes == 2);

    let mut count = 0;
    if enter.sure == stay.maybe && !has_floors {
        let reach = L::splat(enter.sure);
        for &pick in found.picks {
            let block = &found.blocks[pick as usize];
            let was_in = from.distances(shape, block, false).at_most(reach);
            let is_in = if is_moving { to.distances(shape, block, false).at_most(reach) } else { was_in };
            let reported = if is_moving { (was_in | is_in) & !(was_in & is_in & crossed) } else { was_in };
            hits[count] = Hit { was_in, is_in, stays: is_in, reported, block: pick };
            count += usize::from(reported & (block.markers | block.watchers) != 0);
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
        count += usize::from(reported & (block.markers | block.watchers) != 0);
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
