//! What the rule can say about a pair.

/// The rule's verdict on a pair, before any limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Seen: it is in range.
    InRange,
    /// Seen: the override is "always".
    Always,
    /// Seen: the watcher is in a group of its `always_for`.
    AlwaysFor,
    /// Seen: it is lit for one of the watcher's groups.
    Lit,
    /// Seen just if the watcher sees, or is, its parent.
    WithParent,
    /// The one is no watcher.
    NotWatcher,
    /// The other is no marker.
    NotMarker,
    /// The override is "never".
    Never,
    /// The watcher is in no group of its `only_for`.
    OnlyFor,
    /// Its category is not in the watcher's mask.
    Mask,
    /// It is too far above or below.
    Height,
    /// It is outside the watcher's area.
    OutOfRange,
    /// A wall or cover is in the way.
    Blocked,
    /// It is in range, but under fog and not lit.
    Fog,
}

impl Verdict {
    /// Whether the target is seen whoever else is.
    #[inline]
    pub fn sees(self) -> bool {
        matches!(self, Self::InRange | Self::Always | Self::AlwaysFor | Self::Lit)
    }
}
