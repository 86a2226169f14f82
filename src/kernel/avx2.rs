//! Lanes as an AVX2 register, and the few other instructions of x86-64 that the compiler does not find by itself.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::{COMPRESSED, Job, Lanes};
use super::search::CHUNK;
use crate::Slot;
use crate::index::LANES;

/// Proof that the processor has AVX2 and counts bits.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")).then_some(Self(()))
    }

    #[inline(always)]
    pub fn run(self, job: impl Job) {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe { run(job) }
    }
}

/// See [`super::prefetch`].
#[inline]
pub fn prefetch(address: *const u8) {
    // SAFETY: every x86-64 has SSE, and a prefetch of any address reads nothing that the program sees.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// The place of the first key that is the wanted one.
#[inline(always)]
pub fn first_equal(keys: [u32; CHUNK], wanted: u32) -> Option<usize> {
    // SAFETY: every x86-64 has SSE2, and any sixteen keys are four vectors.
    let mask = unsafe {
        let wanted = _mm_set1_epi32(wanted as i32);
        let [a, b, c, d] = transmute::<[u32; CHUNK], [__m128i; 4]>(keys).map(|keys| _mm_cmpeq_epi32(keys, wanted));
        _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d)))
    };
    (mask != 0).then(|| mask.trailing_zeros() as usize)
}

#[target_feature(enable = "avx2,popcnt")]
fn run(job: impl Job) {
    job.run::<Register>();
}

/// Private, and named only by [`run`], so its methods execute only where there is AVX2.
#[derive(Clone, Copy)]
struct Register(__m256d);

macro_rules! intrinsics {
    ($(fn $name:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $parameters -> $result {
            // SAFETY: there is AVX2 (see `Register`), the one load reads a whole array of four, and any bits are a vector or four slots.
            unsafe { $body }
        }
    )*};
}

impl Lanes for Register {
    intrinsics! {
        fn splat(value: f64) -> Self { Self(_mm256_set1_pd(value)) }
        fn load(values: &[f64; LANES]) -> Self { Self(_mm256_loadu_pd((values as &[f64; 4]).as_ptr())) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_pd(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm256_sub_pd(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(_mm256_mul_pd(self.0, other.0)) }
        fn div(self, other: Self) -> Self { Self(_mm256_div_pd(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_pd(self.0, other.0)) }
        fn abs(self) -> Self { Self(_mm256_andnot_pd(_mm256_set1_pd(-0.0), self.0)) }
        fn floor(self) -> Self { Self(_mm256_floor_pd(self.0)) }
        fn compress(slots: &[Slot; LANES], mask: u8) -> [Slot; LANES] {
            let order = transmute::<[u32; LANES], __m128i>(COMPRESSED[usize::from(mask) % COMPRESSED.len()]);
            transmute::<__m128, [Slot; LANES]>(_mm_permutevar_ps(transmute::<[Slot; LANES], __m128>(*slots), order))
        }
        fn at_most(self, bound: Self) -> u8 { _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LE_OQ>(self.0, bound.0)) as u8 }
    }
}
