//! Finds one item of an unordered list, with few branches to mispredict.

#[cfg(target_arch = "x86_64")]
use super::avx2::first_equal;

/// So many keys are compared at once.
pub const CHUNK: usize = 16;

/// The place of an item whose key is the `wanted` one.
#[inline(always)]
pub fn place_of<T: Copy>(items: &[T], key_of: impl Fn(T) -> u32 + Copy, wanted: u32) -> Option<usize> {
    if let Some(last) = items.last_chunk::<CHUNK>() {
        let mut chunks = items[..items.len() - 1].as_chunks().0.iter().zip((0..).step_by(CHUNK));
        let search = |(chunk, start): (&[T; CHUNK], usize)| Some(start + first_equal(chunk.map(key_of), wanted)?);
        return chunks.find_map(search).or_else(|| search((last, items.len() - CHUNK)));
    }
    let Some(last_start) = items.len().checked_sub(4) else {
        return items.iter().position(|&item| key_of(item) == wanted);
    };
    // Four runs of four, which may overlap, make one chunk.
    let (start_of, mut keys) = (|run: usize| (4 * run).min(last_start), [0; CHUNK]);
    for (run, keys) in keys.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        *keys = items[start_of(run)..].first_chunk()?.map(key_of);
    }
    first_equal(keys, wanted).map(|lane| start_of(lane / 4) + lane % 4)
}

/// A bit for each of four to eight keys that is the wanted one.
#[inline(always)]
pub fn matches_among_few<const N: usize>(keys: &[u32; N], wanted: u32) -> u32 {
    // Two runs of four, which may overlap, compile to vector code.
    let bit = |at: usize| if keys[at] == wanted { 1 << at } else { 0 };
    let lanes: [u32; 4] = std::array::from_fn(|lane| bit(lane) | bit(N - 4 + lane));
    lanes.into_iter().fold(0, |bits, lane| bits | lane)
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn first_equal(keys: [u32; CHUNK], wanted: u32) -> Option<usize> {
    // This compiles to vector code, and a search that stops early does not.
    let has_one = keys.iter().fold(false, |found, &key| found | (key == wanted));
    keys.iter().take_while(|_| has_one).position(|&key| key == wanted)
}
