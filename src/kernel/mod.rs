//! The vector kernel: measures whole blocks of points against both ends of a move.
//!
//! It is written once over [`Lanes`], with the same arithmetic as [`Metric::in_range`].

#[cfg(target_arch = "x86_64")]
mod avx2;
mod measure;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(test, not(target_arch = "aarch64")))]
mod portable;
mod probe;

pub use probe::{Band, Near, Probe, RangeTest, Report};

use crate::Slot;
use crate::geometry::{Aabb, greater};
use crate::index::{Found, LANES};
use crate::memory::Footprint;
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

/// The kernel for this processor, with its scratch space.
pub struct Kernel {
    /// What the probes since the last [`Kernel::clear`] reported.
    pub near: Vec<Near>,
    hits: Vec<measure::Hit>,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<avx2::Avx2>,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            near: Vec::new(),
            hits: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::Avx2::detect(),
        }
    }
}

impl Kernel {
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
        #[cfg(target_arch = "aarch64")]
        neon::run(self, probe, found);
        #[cfg(not(target_arch = "aarch64"))]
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
        let test = &RangeTest::new(metric, band, band, band, Near::TARGET);
        self.run(&Probe { test, from: centre, to: centre, report: Report::End, except: Slot::MAX }, found);
    }

    #[cfg(any(test, not(target_arch = "aarch64")))]
    #[inline(never)]
    pub fn run_portable<const D: usize>(&mut self, probe: &Probe<D>, found: Found<D>) {
        self.run_with::<portable::Portable, D>(probe, found);
    }

    pub fn bytes(&self) -> usize {
        self.near.bytes() + self.hits.bytes()
    }
}
