//! Lanes as two AVX2 registers.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Kernel, Lanes, Probe};
use crate::index::{Found, LANES};

/// Proof that the processor has AVX2.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    #[inline(always)]
    pub fn run<const D: usize>(self, kernel: &mut Kernel, probe: &Probe<D>, found: Found<D>) {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe { run(kernel, probe, found) }
    }
}

#[target_feature(enable = "avx2")]
fn run<const D: usize>(kernel: &mut Kernel, probe: &Probe<D>, found: Found<D>) {
    kernel.run_with::<Registers, D>(probe, found);
}

/// Private, and named only by [`run`], so its methods execute only where there is AVX2.
#[derive(Clone, Copy)]
struct Registers(__m256d, __m256d);

macro_rules! binary {
    ($($name:ident: $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            // SAFETY: there is AVX2; see `Registers`.
            unsafe { Self($intrinsic(self.0, other.0), $intrinsic(self.1, other.1)) }
        }
    )*};
}

impl Lanes for Registers {
    binary!(add: _mm256_add_pd, sub: _mm256_sub_pd, mul: _mm256_mul_pd, div: _mm256_div_pd, max: _mm256_max_pd);

    #[inline(always)]
    fn splat(value: f64) -> Self {
        // SAFETY: there is AVX2; see `Registers`.
        unsafe { Self(_mm256_set1_pd(value), _mm256_set1_pd(value)) }
    }

    #[inline(always)]
    fn load(values: &[f64; LANES]) -> Self {
        // SAFETY: there is AVX2, and each load reads four of the eight values.
        unsafe { Self(_mm256_loadu_pd(values.as_ptr()), _mm256_loadu_pd(values[4..].as_ptr())) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        let sign = Self::splat(-0.0).0;
        // SAFETY: there is AVX2; see `Registers`.
        unsafe { Self(_mm256_andnot_pd(sign, self.0), _mm256_andnot_pd(sign, self.1)) }
    }

    #[inline(always)]
    fn floor(self) -> Self {
        // SAFETY: there is AVX2; see `Registers`.
        unsafe { Self(_mm256_floor_pd(self.0), _mm256_floor_pd(self.1)) }
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> u8 {
        // SAFETY: there is AVX2; see `Registers`.
        unsafe {
            let low = _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LE_OQ>(self.0, bound.0));
            let high = _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LE_OQ>(self.1, bound.1));
            (low | high << 4) as u8
        }
    }
}
