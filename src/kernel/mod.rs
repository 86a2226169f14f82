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
mod search;
mod slot_list;
mod survey;

pub use probe::{Band, Near, Probe, RangeTest, Report};
pub use search::{matches_among_few, place_of};
pub use slot_list::SlotList;
pub use survey::Surveyed;

use lanes::Job;
use measure::Measure;
use survey::Survey;

use crate::Slot;
use crate::geometry::{Aabb, Point, greater};
use crate::index::{Blocks, Found};
use crate::memory::Footprint;
use crate::metric::{Metric, Shape};

/// Starts a value on its way into the cache, on x86-64.
#[inline]
pub fn prefetch<T>(value: &T) {
    prefetch_at(std::ptr::from_ref(value).cast());
}

/// [`prefetch`] for an element of a list, which need not have it.
#[inline]
pub fn prefetch_element<T>(list: &[T], at: usize) {
    prefetch_at(list.as_ptr().wrapping_add(at).cast());
}

/// [`prefetch`] for a value that may lie across two cache lines.
#[inline]
pub fn prefetch_ends<T>(value: &T) {
    prefetch(value);
    prefetch_at(std::ptr::from_ref(value).wrapping_add(1).cast::<u8>().wrapping_sub(1));
}

/// [`prefetch`] for each cache line of a value, or of the start of a long one.
#[inline]
pub fn prefetch_all<T: ?Sized>(value: &T) {
    const LINE: usize = 64;
    const MOST_BYTES: usize = 16 * LINE;
    let start = std::ptr::from_ref(value).cast::<u8>();
    let skipped = start.addr() % LINE;
    for line in 0..(skipped + size_of_val(value).min(MOST_BYTES)).div_ceil(LINE) {
        prefetch_at(start.wrapping_add(line * LINE));
    }
}

#[inline]
fn prefetch_at(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    avx2::prefetch(address);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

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
    /// What the surveys found.
    pub surveyed: Surveyed,
    hits: Option<Box<measure::Hits>>,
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
        self.processor.run(Measure { probe, found, hits: self.hits.get_or_insert_default(), near: &mut self.near });
    }

    /// Adds the markers of `found` that may be in range of a point to [`Kernel::surveyed`].
    ///
    /// Unless `range_suffices`, it is sure of none.
    #[inline(always)]
    pub fn survey<const D: usize>(
        &mut self,
        test: &RangeTest,
        range_suffices: bool,
        from: &Point<D>,
        found: impl Blocks<D>,
    ) {
        self.processor.run(Survey { test, range_suffices, from, found, lists: &mut self.surveyed });
    }

    /// Moves all of [`Kernel::near`] to [`Kernel::surveyed`]. If `range_suffices`, those with [`Near::STAYS`] are inside.
    #[inline]
    pub fn survey_gathered(&mut self, range_suffices: bool) {
        for near in self.near.drain(..) {
            let is_inside = range_suffices & near.has(Near::STAYS);
            self.surveyed.inside.push_if(is_inside, near.slot);
            self.surveyed.unsure.push_if(!is_inside, near.slot);
        }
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
        self.hits.as_deref().map_or(0, size_of_val) + self.near.bytes() + self.surveyed.bytes()
    }
}
