//! One client's aliases, during its turn. Each index is made only if the turn asks for it.

use crate::sync::state::{Baseline, Handle, Word};

#[derive(Default)]
pub struct Aliases {
    /// By handle: the turn that wrote it, and the alias.
    by_target: Vec<(u32, u32)>,
    turn: u32,
    is_indexed: bool,
    /// A bit for each alias that is in use, or empty.
    taken: Vec<u64>,
    /// No word of `taken` before this has a free bit.
    first_free: usize,
}

impl Aliases {
    pub fn new(handles: usize) -> Self {
        Self { by_target: vec![(0, 0); handles], ..Self::default() }
    }

    /// `left` has the pairs that have just been dropped from the view.
    #[inline]
    pub fn begin_turn(&mut self, left: &[(Handle, Baseline)]) {
        (self.turn, self.is_indexed, self.first_free) = (self.turn + 1, false, 0);
        self.taken.clear();
        left.iter().for_each(|&(target, baseline)| self.note(target, baseline));
    }

    /// The alias of an entity that the client holds at this point of its packet.
    #[inline]
    pub fn find(&mut self, target: Handle, words: &[Word], baselines: &[Baseline]) -> Option<u32> {
        if self.noted(target).is_none() && !std::mem::replace(&mut self.is_indexed, true) {
            words.iter().zip(baselines).for_each(|(word, &baseline)| self.note(word.target(), baseline));
        }
        self.noted(target)
    }

    /// The alias of an entity that disappears.
    pub fn release(&mut self, target: Handle) -> u32 {
        std::mem::take(&mut self.by_target[target as usize]).1
    }

    /// Gives an entity the lowest free alias. All disappearances must have come before.
    pub fn assign(&mut self, target: Handle, baselines: &[Baseline]) -> u32 {
        if self.taken.is_empty() {
            // One of so many is always free.
            self.taken.resize(baselines.len() / 64 + 1, 0);
            for alias in baselines.iter().filter_map(|baseline| baseline.alias()) {
                if let Some(bits) = self.taken.get_mut(alias as usize / 64) {
                    *bits |= 1 << (alias % 64);
                }
            }
        }
        while self.taken[self.first_free] == u64::MAX {
            self.first_free += 1;
        }
        let bit = self.taken[self.first_free].trailing_ones();
        self.taken[self.first_free] |= 1 << bit;
        let alias = self.first_free as u32 * 64 + bit;
        self.by_target[target as usize] = (self.turn, alias);
        alias
    }

    #[inline]
    fn note(&mut self, target: Handle, baseline: Baseline) {
        self.by_target[target as usize] = baseline.alias().map_or((0, 0), |alias| (self.turn, alias));
    }

    #[inline]
    fn noted(&self, target: Handle) -> Option<u32> {
        self.by_target.get(target as usize).filter(|entry| entry.0 == self.turn).map(|entry| entry.1)
    }
}
