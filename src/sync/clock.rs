//! The order of changes and flushes. A client is owed whatever changed after the time that it was last told of.

/// A reading of the [`Clock`].
pub type Time = u64;

/// Earlier than everything.
pub const NEVER: Time = 0;

#[derive(Clone, Copy)]
pub struct Clock {
    /// The time that a change gets.
    pub now: Time,
    /// The time of the last flush.
    pub flushed: Time,
    pub flushes: u64,
}

impl Clock {
    pub fn new() -> Self {
        Self { now: NEVER + 2, flushed: NEVER + 1, flushes: 0 }
    }

    /// Returns a time that parts the changes so far from those to come.
    pub fn mark(&mut self) -> Time {
        self.now += 1;
        self.now - 1
    }

    pub fn count_flush(&mut self) {
        self.flushed = self.mark();
        self.flushes += 1;
    }
}
