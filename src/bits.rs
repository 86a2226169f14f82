//! Sets of up to 64 places, as the bits of one number.

/// The numbers of the bits that are set, counted from `start`.
#[inline]
pub fn places_in(mut bits: u64, start: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || (bits != 0).then(|| start + take_lowest(&mut bits)))
}

#[inline]
pub fn take_lowest(bits: &mut u64) -> u32 {
    let lowest = bits.trailing_zeros();
    *bits &= bits.wrapping_sub(1);
    lowest
}
