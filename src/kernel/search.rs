//! Finds one item of an unordered list.

const CHUNK: usize = 16;

/// The place of the item that passes a test. At most one may.
///
/// It compares whole chunks, which compiles to vector code with few branches to mispredict.
#[inline(always)]
pub fn place_of<T: Copy>(items: &[T], is_it: impl Fn(T) -> bool + Copy) -> Option<usize> {
    match items.len() {
        ..4 => items.iter().position(|&item| is_it(item)),
        4..8 => place_at_ends::<T, 4>(items, is_it),
        8..CHUNK => place_at_ends::<T, 8>(items, is_it),
        length => {
            let lacks = |chunk: &&[T; CHUNK]| !chunk.iter().fold(false, |found, &item| found | is_it(item));
            let front = &items[..length.saturating_sub(CHUNK + 1)];
            let start = CHUNK * front.as_chunks().0.iter().take_while(lacks).count();
            Some(start + place_at_ends::<T, CHUNK>(&items[start..length.min(start + 2 * CHUNK)], is_it)?)
        }
    }
}

/// Searches the first `N` items and the last, which may overlap.
#[inline(always)]
fn place_at_ends<T: Copy, const N: usize>(items: &[T], is_it: impl Fn(T) -> bool) -> Option<usize> {
    let (first, last, skipped) = (items.first_chunk::<N>()?, items.last_chunk::<N>()?, (items.len() - N) as u32);
    let place = |item: T, at: u32| if is_it(item) { at + 1 } else { 0 };
    let found = (0..N).fold(0, |found, at| found | place(first[at], at as u32) | place(last[at], at as u32 + skipped));
    (found as usize).checked_sub(1)
}
