//! Finds the name that a misspelt one was meant to be.

use std::ffi::c_int;

use super::caller::{Caller, Excerpt};
use super::stack::Stack;
use super::value::Value;

/// How many edits turn one name into the other, if that changes at most a third of the longer. Case is ignored.
fn edits_if_near(name: &[u8], candidate: &[u8]) -> Option<usize> {
    let [name, candidate] = [name, candidate].map(|text| String::from_utf8_lossy(text).to_lowercase());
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
    let candidates = Value::new(Caller::new(stack, "suggest"), 2, "candidates");
    let name = Excerpt::at(stack, 1);
    let near = (0..candidates.array_length()).filter_map(|at| {
        candidates.element(at, |candidate| {
            let Some(text) = Excerpt::at(stack, candidate.index) else { candidate.must_be("a string") };
            Some((edits_if_near(name.as_ref()?.bytes(), text.bytes())?, at))
        })
    });
    match near.min() {
        Some((_, at)) => stack.raw_get(candidates.index, at as i64 + 1),
        None => stack.push_nil(),
    }
    1
}
