//! What a packet does not say: the moves that are held back, and the entities that have stopped.

use super::bytes::{Put, code, uint_length};
use crate::sync::state::{Baseline, Lacks, Word};
use crate::sync::wire::Recipient;

/// The alias of an entity that its client guesses to be moving, if it stands.
#[inline]
fn stopped(baseline: Baseline, has_moved: impl FnOnce() -> bool) -> Option<u32> {
    baseline.alias().filter(|_| baseline.is_moving() && !has_moved())
}

/// About the bytes that [`close`] will want.
pub fn rests_length(to: &mut Recipient) -> usize {
    let (changes, (words, _, stream)) = (to.changes, to.view.with_stream());
    let settled = words.iter().zip(&stream.baselines).filter(|(word, _)| word.flags(Word::STEP | Word::LATE) == 0);
    let aliases = settled.filter_map(|(word, &baseline)| stopped(baseline, || changes.of(word.target()).has_moved));
    aliases.map(|alias| 1 + uint_length(alias.into())).sum()
}

/// Returns whether any move is held back. If so, it adds this flush's changes to the baselines of those pairs, and
/// says which others have stopped, as far as `out` may grow.
pub fn close(to: &mut Recipient, out: &mut Vec<u8>, max_length: usize) -> bool {
    let (changes, (words, debts, stream)) = (to.changes, to.view.with_stream());
    let is_owed = |at: usize, word: &Word| {
        let lacks_move = || debts.get(at).is_some_and(|debt| (Lacks::Step..Lacks::Entity).contains(&debt.lacks));
        word.flags(Word::STEP) != 0 || (word.flags(Word::LATE) != 0 && lacks_move())
    };
    let may_owe = words.iter().fold(0, |all, word| all | word.flags(Word::STEP | Word::LATE)) != 0;
    if !may_owe || !words.iter().enumerate().any(|(at, word)| is_owed(at, word)) {
        return false;
    }
    for (at, (word, baseline)) in words.iter().zip(&mut stream.baselines).enumerate() {
        if is_owed(at, word) {
            *baseline = baseline.behind(changes.of(word.target()));
        } else if let Some(alias) = stopped(*baseline, || changes.of(word.target()).has_moved)
            && out.len() + 1 + uint_length(alias.into()) <= max_length
        {
            out.begin(code::REST, alias);
            *baseline = baseline.at_rest();
        }
    }
    true
}
