//! Finds one item of an unordered list.

const CHUNK: usize = 16;

/// The place of the item that passes a test. At most one may.
///
/// Both the test of a whole chunk and the sum over one compile to vector code, with no branch to mispredict.
#[inline(always)]
pub fn place_of<T: Copy>(items: &[T], is_it: impl Fn(T) -> bool) -> Option<usize> {
    let place_in = |items: &[T]| {
        let place: u32 = items.iter().zip(1..).map(|(&item, place)| if is_it(item) { place } else { 0 }).sum();
        (place as usize).checked_sub(1)
    };
    let Some(last_start) = items.len().checked_sub(CHUNK) else { return place_in(items) };
    let lacks = |chunk: &&[T; CHUNK]| !chunk.iter().fold(false, |found, &item| found | is_it(item));
    let start = last_start.min(CHUNK * items.as_chunks().0.iter().take_while(lacks).count());
    Some(start + place_in(items[start..].first_chunk::<CHUNK>()?)?)
}
