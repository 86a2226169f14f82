//! Finds the name that a misspelt one was meant to be.

use std::ffi::c_int;

use super::caller::Caller;
use super::stack::Stack;

/// Only the start of a name is compared, so that a huge one costs no more than a short one.
const COMPARED: usize = 64;

/// How many edits turn one name into the other, if that changes at most a third of the longer. Case is ignored.
fn edits_if_near(name: &[u8], candidate: &[u8]) -> Option<usize> {
    let [name, candidate] =
        [name, candidate].map(|text| String::from_utf8_lossy(&text[..text.len().min(COMPARED)]).to_lowercase());
    let edits = strsim::osa_distance(&name, &candidate);
    (3 * edits <= name.chars().count().max(candidate.chars().count())).then_some(edits)
}

/// The first of the nearest candidates, if any is near.
pub fn nearest<'a>(name: &[u8], candidates: &[&'a str]) -> Option<&'a str> {
    let near = candidates.iter().filter_map(|&candidate| Some((edits_if_near(name, candidate.as_bytes())?, candidate)));
    near.min_by_key(|&(edits, _)| edits).map(|(_, candidate)| candidate)
}

/// `aoi.internal.suggest(name, candidates)`: [`nearest`] for the Lua modules. Only a string is near to anything.
pub extern "C-unwind" fn suggest(stack: Stack) -> c_int {
    stack.set_top(2);
    let candidates = Caller::new(stack, "suggest").value(2, "candidates");
    let near = (0..candidates.array_length()).filter_map(|at| {
        candidates.element(at, |candidate| {
            let Some(text) = stack.string(candidate.index) else { candidate.must_be("a string") };
            Some((edits_if_near(stack.string(1)?, text)?, at))
        })
    });
    match near.min() {
        Some((_, at)) => stack.raw_get(candidates.index, at as i64 + 1),
        None => stack.push_nil(),
    }
    1
}
