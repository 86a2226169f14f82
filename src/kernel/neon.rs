//! Lanes as two NEON registers.

#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::lanes::{Job, Lanes};
use crate::index::LANES;

#[inline(never)]
pub fn run(job: impl Job) {
    job.run::<Registers>();
}

/// The first two lanes, and the last two.
#[derive(Clone, Copy)]
struct Registers(float64x2_t, float64x2_t);

macro_rules! intrinsics {
    ($(fn $name:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $parameters -> $result {
            // SAFETY: every aarch64 target with an operating system has NEON, and each load stays within its array.
            unsafe { $body }
        }
    )*};
}

impl Lanes for Registers {
    intrinsics! {
        fn splat(value: f64) -> Self { Self(vdupq_n_f64(value), vdupq_n_f64(value)) }
        fn load(values: &[f64; LANES]) -> Self { Self(vld1q_f64(values[..2].as_ptr()), vld1q_f64(values[2..4].as_ptr())) }
        fn add(self, other: Self) -> Self { Self(vaddq_f64(self.0, other.0), vaddq_f64(self.1, other.1)) }
        fn sub(self, other: Self) -> Self { Self(vsubq_f64(self.0, other.0), vsubq_f64(self.1, other.1)) }
        fn mul(self, other: Self) -> Self { Self(vmulq_f64(self.0, other.0), vmulq_f64(self.1, other.1)) }
        fn div(self, other: Self) -> Self { Self(vdivq_f64(self.0, other.0), vdivq_f64(self.1, other.1)) }
        fn max(self, other: Self) -> Self { Self(vmaxq_f64(self.0, other.0), vmaxq_f64(self.1, other.1)) }
        fn abs(self) -> Self { Self(vabsq_f64(self.0), vabsq_f64(self.1)) }
        fn floor(self) -> Self { Self(vrndmq_f64(self.0), vrndmq_f64(self.1)) }

        fn at_most(self, bound: Self) -> u8 {
            // NEON cannot gather sign bits. So each lane keeps its own bit of the mask, and the lanes are summed.
            let (first, last) = (vcleq_f64(self.0, bound.0), vcleq_f64(self.1, bound.1));
            let passed = vuzp1q_u32(vreinterpretq_u32_u64(first), vreinterpretq_u32_u64(last));
            vaddvq_u32(vandq_u32(passed, vld1q_u32([1, 2, 4, 8].as_ptr()))) as u8
        }
    }
}
