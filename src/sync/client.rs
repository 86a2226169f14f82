//! One connected watcher.

use super::clock::{Clock, NEVER, Time};
use super::entities::Entities;
use super::ledger::{Crossing, Holding, Ledger};
use crate::memory::{self, Footprint, Map};
use crate::sight::Sight;
use crate::store::Renumbering;
use crate::{Id, Slot};

pub struct Client {
    pub id: Id,
    /// `None` from the removal of its entity until the next flush, by which the id may have been added again.
    pub slot: Option<Slot>,
    /// The number of its last list.
    pub seq: i64,
    /// `None` for the sync's own.
    pub budget: Option<usize>,
    pub is_paused: bool,
    /// Its next list begins with a reset.
    pub starts_over: bool,
    /// It does not follow its view: the ledger has all that it holds, as lost, and the whole view has yet to enter.
    pub is_detached: bool,
    /// Its options have changed, and so it may be the friend of others than before.
    pub is_regrouped: bool,
    /// The time of the last flush that served it.
    pub served_at: Time,
    pub ledger: Ledger,
    /// The changes to its view that the ledger has not taken in.
    pub crossings: Vec<Crossing>,
}

impl Client {
    /// A client that holds nothing.
    pub fn new(id: Id, slot: Slot) -> Self {
        Self {
            id,
            slot: Some(slot),
            seq: 0,
            budget: None,
            is_paused: false,
            starts_over: true,
            is_detached: true,
            is_regrouped: false,
            served_at: NEVER,
            ledger: Ledger::default(),
            crossings: Vec::new(),
        }
    }

    /// Forgets all that it holds, and counts its lists on from `seq`.
    pub fn start_over(&mut self, seq: i64) {
        (self.seq, self.starts_over, self.is_detached) = (seq, true, true);
        (self.ledger, self.crossings) = Default::default();
    }

    /// Notes a change to the view. Between flushes that are far apart, the notes are netted to keep them few.
    #[inline]
    pub fn note<const D: usize>(&mut self, crossing: Crossing, entities: &Entities<D>) {
        const FEW: usize = 1024;
        if self.crossings.len() > FEW + 2 * self.ledger.len() {
            self.net_crossings(entities);
        }
        memory::push(&mut self.crossings, crossing);
    }

    pub fn next_seq(&self) -> i64 {
        self.seq.wrapping_add(1)
    }

    /// Whether it has been told of all that the last flush published.
    #[inline(always)]
    pub fn is_in_step(&self, clock: Clock) -> bool {
        self.served_at == clock.flushed
    }

    /// Whether it may be due something even if nothing in its view has changed.
    #[inline]
    pub fn has_backlog(&self) -> bool {
        self.is_detached || self.is_regrouped || !self.crossings.is_empty() || !self.ledger.is_empty()
    }

    /// The ledger that it would have if it were detached: all that it holds, as lost.
    pub fn holdings<const D: usize>(&self, sight: Sight<D>, entities: &mut Entities<D>, includes_self: bool) -> Ledger {
        let mut ledger = self.ledger.clone();
        if let Some(slot) = self.slot.filter(|_| !self.is_detached) {
            ledger.apply(self.crossings.iter().copied(), self.served_at, entities, &mut Map::default());
            let mut exceptions: Map<_, _> = ledger.exceptions.drain(..).map(|held| (held.target, held)).collect();
            let mut targets: Vec<_> = sight.view(slot).iter().chain(includes_self.then_some(slot)).collect();
            // Whatever disappears does so in this order, so riders come before their mounts.
            targets.sort_by_key(|&target| std::cmp::Reverse(sight.generation(target)));
            for target in targets {
                let holding = exceptions.remove(&target).unwrap_or_else(|| Holding::in_step(target, self.served_at));
                ledger.lost.push((entities.identify(target, sight), holding));
            }
        }
        ledger
    }

    /// Stops following the view, which may then change without a word.
    pub fn detach<const D: usize>(&mut self, sight: Sight<D>, entities: &mut Entities<D>, includes_self: bool) {
        if !self.is_detached {
            self.ledger = self.holdings(sight, entities, includes_self);
            (self.is_detached, self.crossings) = (true, Vec::new());
        }
    }

    /// Ends a flush that has brought it up to `time`, but for what is in `ledger`.
    #[inline]
    pub fn serve(&mut self, time: Time, ledger: Option<Ledger>, has_list: bool) {
        if ledger.is_some() || self.bytes() > 0 {
            (self.ledger, self.crossings) = (ledger.unwrap_or_default(), Vec::new());
        }
        (self.served_at, self.starts_over, self.is_detached, self.is_regrouped) = (time, false, false, false);
        self.seq = self.seq.wrapping_add(has_list.into());
    }

    pub fn renumber<const D: usize>(&mut self, renumbering: &Renumbering, entities: &Entities<D>) {
        // Crossings may name slots that are gone, which only the old numbers can tell apart.
        self.net_crossings(entities);
        self.ledger.renumber(renumbering);
        self.slot = self.slot.and_then(|slot| renumbering.get(slot));
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.ledger.bytes() + self.crossings.bytes()
    }

    #[cold]
    fn net_crossings<const D: usize>(&mut self, entities: &Entities<D>) {
        let crossings = std::mem::take(&mut self.crossings).into_iter();
        self.ledger.apply(crossings, self.served_at, entities, &mut Map::default());
    }
}
