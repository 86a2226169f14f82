//! The vector kernel: measures whole blocks of points against both ends of a move.
//!
//! It is written once over [`lanes::Lanes`], with the same arithmetic as [`Metric::in_range`].

#[cfg(target_arch = "x86_64")]
mod avx2;
mod lanes;
mod measure;
#[cfg(target_arch = "aarch64")]
mod neon;
mod origin;
#[cfg(any(test, not(target_arch = "aarch64")))]
mod portable;
mod probe;
mod survey;

pub use probe::{Band, Near, Probe, RangeTest, Report};

use lanes::Job;
use measure::Measure;
use survey::{SlotList, Survey};

use crate::Slot;
use crate::geometry::{Aabb, Point, greater};
use crate::index::Found;
use crate::memory::Footprint;
use crate::metric::{Metric, Shape};

/// The lanes that this processor has.
#[derive(Clone, Copy)]
enum Processor {
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(any(test, not(target_arch = "aarch64")))]
    Portable,
}

impl Default for Processor {
    fn default() -> Self {
        #[cfg(target_arch = "x86_64")]
        return avx2::Avx2::detect().map_or(Self::Portable, Self::Avx2);
        #[cfg(target_arch = "aarch64")]
        return Self::Neon;
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        Self::Portable
    }
}

impl Processor {
    #[inline(always)]
    fn run(self, job: impl Job) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.run(job),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => neon::run(job),
            #[cfg(any(test, not(target_arch = "aarch64")))]
            Self::Portable => portable::run(job),
        }
    }
}

/// The kernel for this processor, with its scratch space.
#[derive(Default)]
pub struct Kernel {
    /// What the probes since the last [`Kernel::clear`] reported.
    pub near: Vec<Near>,
    hits: measure::Hits,
    surveyed: [SlotList; 2],
    processor: Processor,
}

impl Kernel {
    /// The kernel that every other is held equal to.
    #[cfg(test)]
    pub fn portable() -> Self {
        Self { processor: Processor::Portable, ..Self::default() }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.near.clear();
    }

    /// Adds the points of `found` that `probe` reports to [`Kernel::near`].
    #[inline(always)]
    pub fn run<const D: usize>(&mut self, probe: &Probe<D>, found: Found<D>) {
        self.processor.run(Measure { probe, found, hits: &mut self.hits, near: &mut self.near });
    }

    #[inline(always)]
    pub fn begin_survey(&mut self) {
        self.surveyed.iter_mut().for_each(SlotList::clear);
    }

    /// Adds the markers of `found` that are in range of a point to [`Kernel::surveyed`]. See [`RangeTest::can_survey`].
    #[inline(always)]
    pub fn survey<const D: usize>(&mut self, test: &RangeTest, from: &Point<D>, found: Found<D>) {
        self.processor.run(Survey { test, from, found, lists: &mut self.surveyed });
    }

    /// The markers with which a pair begins, and those with which it only lasts.
    #[inline(always)]
    pub fn surveyed(&self) -> [&[Slot]; 2] {
        self.surveyed.each_ref().map(SlotList::slots)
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

    pub fn bytes(&self) -> usize {
        self.near.bytes() + self.surveyed[0].bytes() + self.surveyed[1].bytes()
    }
}
