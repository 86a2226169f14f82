//! Answers that may be open.

/// Within rounding of some edges either answer is right, and the model takes the space's.
///
/// `min` is "and", and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    No,
    Either,
    Yes,
}

impl Verdict {
    pub fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    /// Whether a space may give this answer.
    pub fn allows(self, answer: bool) -> bool {
        self != Self::of(!answer)
    }
}
