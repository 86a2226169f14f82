//! The enters and leaves of one commit, for the next flush. A view that no other commit changes needs no comparing.

use super::clients::{Clients, ViewChange};
use super::entities::{Entities, Handle};
use crate::memory::Footprint;
use crate::sight::Sight;
use crate::store::Delta;

/// Following an entry costs about as much as comparing so many pairs. This also bounds the log's memory.
const PAIRS_PER_ENTRY: usize = 8;

/// One more than the place of an entry, or 0.
pub type Link = u32;

/// Marks an enter, beside its handle.
const ENTER: u32 = 1 << 31;

struct Entry {
    target: u32,
    /// The same client's entry before this one.
    previous: Link,
}

#[derive(Default)]
pub struct ViewLog(Vec<Entry>);

impl ViewLog {
    /// Notes whose views a commit has changed, and touches what has entered them.
    ///
    /// It logs the commit only if it has no other, and few of all pairs change.
    #[inline]
    pub fn read<const D: usize>(
        &mut self,
        sight: Sight<D>,
        delta: &Delta,
        clients: &mut Clients,
        entities: &mut Entities<D>,
    ) {
        let count = delta.leaves.len() + delta.enters.len();
        let is_logged = self.0.is_empty() && count <= sight.store.pairs().count().min(ENTER as usize) / PAIRS_PER_ENTRY;
        self.0.reserve_exact(if is_logged { count } else { 0 });
        for (pairs, kind) in [(&delta.leaves, 0), (&delta.enters, ENTER)] {
            for &[watcher, target] in pairs {
                let Some(change) = clients.view_change_mut(watcher) else { continue };
                if kind == ENTER {
                    entities.touch(target, sight);
                }
                let mut log = |previous| {
                    self.0.push(Entry { target: entities.handle_at(target) | kind, previous });
                    ViewChange::Logged(self.0.len() as Link)
                };
                *change = match *change {
                    ViewChange::None | ViewChange::News if is_logged => log(0),
                    ViewChange::Logged(previous) if is_logged => log(previous),
                    ViewChange::Replaced => ViewChange::Replaced,
                    _ => ViewChange::EntersOrLeaves,
                };
            }
        }
    }

    /// One client's targets, the newest first, each with whether it has entered.
    #[inline]
    pub fn chain(&self, mut link: Link) -> impl Iterator<Item = (Handle, bool)> {
        let entries = std::iter::from_fn(move || {
            self.0.get((link as usize).wrapping_sub(1)).inspect(|entry| link = entry.previous)
        });
        entries.map(|entry| (entry.target & !ENTER, entry.target & ENTER != 0))
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
