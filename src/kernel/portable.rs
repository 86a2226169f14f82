//! Lanes as a plain array, which the compiler maps onto whatever vectors the target always has.

use std::array;

use super::lanes::{Job, Lanes};
use crate::geometry::{floor, greater};
use crate::index::LANES;

#[inline(never)]
pub fn run(job: impl Job) {
    job.run::<Portable>();
}

#[derive(Clone, Copy)]
struct Portable([f64; LANES]);

impl Portable {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self(array::from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }
}

impl Lanes for Portable {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn load(values: &[f64; LANES]) -> Self {
        Self(*values)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        self.zip(other, |a, b| a / b)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.zip(other, greater)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.map(f64::abs))
    }

    #[inline(always)]
    fn floor(self) -> Self {
        Self(self.0.map(floor))
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> u8 {
        (0..LANES).fold(0, |mask, lane| mask | u8::from(self.0[lane] <= bound.0[lane]) << lane)
    }
}
