//! The vector kernel: measures whole blocks of points against both ends of a move.
//!
//! It is written once over [`Lanes`], with the same arithmetic as [`Metric::in_range`].

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use crate::Slot;
use crate::geometry::Point;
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
    /// Those that may be in range at the start.
    Start,
    /// Those that may be in range at the end.
    End,
}

/// What to measure.
#[derive(Clone, Copy)]
pub struct Probe<const D: usize> {
    pub metric: Metric,
    pub from: Point<D>,
    pub to: Point<D>,
    /// The distance at which a pair forms, in the kernel's own measure: see [`Probe::band`].
    pub enter: Band,
    /// The distance up to which it lasts.
    pub stay: Band,
    /// The vertical distance, where the metric leaves that axis out.
    pub height: Band,
    pub report: Report,
    /// Which of [`Near::TARGET`] and [`Near::WATCHER`] to look for, and [`Near::EXACT`] if that holds.
    pub flags: u8,
    /// The mover itself, which is never reported.
    pub except: Slot,
}

impl<const D: usize> Probe<D> {
    /// A band of reaches in the kernel's measure: squared for circles, in whole cells for cells.
    #[inline(always)]
    pub fn band(metric: &Metric, reach: Band) -> Band {
        match metric.shape {
            Shape::Circle => Band { sure: reach.sure * reach.sure, maybe: reach.maybe * reach.maybe },
            Shape::Box => reach,
            Shape::Cell => {
                Band { sure: metric.cells_reached(reach.sure).0, maybe: metric.cells_reached(reach.maybe).1 }
            }
        }
    }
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
}

/// A block with something to report. Byte `n` of `masks` has the lanes for bit `n` of [`Near::flags`].
#[derive(Clone, Copy, Default)]
struct Hit {
    masks: u64,
    block: u32,
    lanes: u8,
}

/// The kernel for this processor, with its scratch space.
pub struct Kernel {
    /// What the probes since the last [`Kernel::clear`] reported.
    pub near: Vec<Near>,
    hits: Vec<Hit>,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<avx2::Avx2>,
}

impl Kernel {
    pub fn new() -> Self {
        Self {
            near: Vec::new(),
            hits: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::Avx2::detect(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.near.clear();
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
        // Constant shapes give each its own loop.
        let hits = match probe.metric.shape {
            Shape::Circle => measure::<L, D>(Shape::Circle, probe, found, &mut self.hits),
            Shape::Box => measure::<L, D>(Shape::Box, probe, found, &mut self.hits),
            Shape::Cell => measure::<L, D>(Shape::Cell, probe, found, &mut self.hits),
        };
        let exact = probe.flags & Near::EXACT;
        for hit in &self.hits[..hits] {
            let (slots, mut lanes) = (&found.blocks[hit.block as usize].slots, hit.lanes);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                if slots[lane] != probe.except {
                    self.near.push(Near { slot: slots[lane], flags: low_bits(hit.masks >> lane) | exact });
                }
            }
        }
    }
}

/// Packs the lowest bit of each byte into one byte.
#[inline(always)]
fn low_bits(bytes: u64) -> u8 {
    ((bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Fills `hits` and returns their number. Nothing here branches on the points.
#[inline(always)]
fn measure<L: Lanes, const D: usize>(shape: Shape, probe: &Probe<D>, found: Found<D>, hits: &mut [Hit]) -> usize {
    let all_if = |condition: bool| if condition { u8::MAX } else { 0 };
    let (targets, watchers) = (all_if(probe.flags & Near::TARGET != 0), all_if(probe.flags & Near::WATCHER != 0));
    let (starts, ends) = (all_if(probe.report != Report::End), all_if(probe.report != Report::Start));
    let crossed = all_if(probe.report == Report::Crossed);
    let one_reach = probe.enter.sure == probe.stay.maybe;
    let has_floors = D > 2 && probe.metric.axes == 2;
    let (from, to) = (Origin::<L, D>::new(shape, probe, &probe.from), Origin::<L, D>::new(shape, probe, &probe.to));

    let mut count = 0;
    for &pick in found.picks {
        let block = &found.blocks[pick as usize];
        let (before, after) = (from.distances(shape, block, has_floors), to.distances(shape, block, has_floors));
        let mut was_in = before.at_most(L::splat(probe.enter.sure));
        let mut is_in = after.at_most(L::splat(probe.enter.maybe));
        let (mut stayed, mut stays) = (was_in, is_in);
        if !one_reach {
            stayed = before.at_most(L::splat(probe.stay.maybe));
            stays = after.at_most(L::splat(probe.stay.sure));
        }
        if has_floors {
            let z = L::load(&block.coordinates[D - 1]);
            let (before, after) = (z.sub(L::splat(probe.from[D - 1])).abs(), z.sub(L::splat(probe.to[D - 1])).abs());
            was_in &= before.at_most(L::splat(probe.height.sure));
            stayed &= before.at_most(L::splat(probe.height.maybe));
            is_in &= after.at_most(L::splat(probe.height.maybe));
            stays &= after.at_most(L::splat(probe.height.sure));
        }
        let (is_target, is_watcher) = (block.markers & targets, block.watchers & watchers);
        let reported = is_in & !(was_in & crossed) & ends | stayed & !(stays & crossed) & starts;
        let lanes = reported & (is_target | is_watcher);
        let masks = u64::from_le_bytes([was_in, is_in, stays, is_target, is_watcher, 0, 0, 0]);
        hits[count] = Hit { masks, block: pick, lanes };
        count += usize::from(lanes != 0);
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
    fn new(shape: Shape, probe: &Probe<D>, point: &Point<D>) -> Self {
        let mut origin = Self { coordinates: [L::splat(0.0); D], cell_size: L::splat(probe.metric.cell_size) };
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
