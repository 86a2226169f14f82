//! What one client's turn works with.

use super::FlushContext;
use super::cache::MessageCache;
use super::journal::Journal;
use crate::geometry::Point;
use crate::sync::message::widen;
use crate::sync::settings::Budget;
use crate::sync::state::{Client, FieldSets, Handle};
use crate::sync::wire::{Header, Outbox, Recipient};
use crate::{Id, Slot};

/// The client whose list is being made.
#[derive(Clone, Copy)]
pub struct Viewer<const D: usize> {
    pub id: Id,
    pub slot: Slot,
    pub eye: Point<D>,
    /// Its own entity, if clients hold theirs, or else `NOBODY`.
    pub own: Handle,
    /// Its budget has held steps back, perhaps.
    pub has_waits: bool,
}

/// All that one client's turn reads and writes, but the client.
pub struct Turn<'a, const D: usize> {
    pub context: &'a FlushContext<'a, D>,
    pub viewer: Viewer<D>,
    pub cache: &'a mut MessageCache,
    pub sets: &'a mut FieldSets,
    pub journal: &'a mut Journal,
}

impl<const D: usize> Turn<'_, D> {
    /// That of the client's next list.
    #[inline]
    pub fn header(&self, client: &Client) -> Header {
        let tick = self.context.settings.interval.map(|_| self.context.flush + client.tick_offset);
        Header { seq: client.progress.seq.wrapping_add(1), tick }
    }

    /// Gives the outbox what it needs to know of the client.
    #[inline(always)]
    pub fn with_outbox<T>(
        &mut self,
        client: &mut Client,
        budget: Budget,
        is_due: bool,
        run: impl FnOnce(&mut Outbox, &mut Recipient) -> T,
    ) -> T {
        let (context, viewer) = (self.context, self.viewer);
        let mut recipient = Recipient {
            id: viewer.id,
            header: self.header(client),
            is_due,
            budget,
            quiet_ticks: (context.flush - client.progress.sent_at - 1) as u64,
            eye: widen(viewer.eye),
            own: viewer.own,
            view: &mut client.view,
            left: self.journal.dropped_now(),
            changes: context.changes_for(viewer),
        };
        run(&mut self.cache.outbox, &mut recipient)
    }
}
