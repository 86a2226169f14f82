//! How what a client holds differs from its view. A client that is in step has an empty ledger.

use std::cmp::Reverse;

use super::clock::{NEVER, Time};
use super::entities::{Entities, Identity};
use super::names::NameSet;
use super::state::State;
use crate::Slot;
use crate::memory::{Footprint, Map};
use crate::sight::Sight;
use crate::store::Renumbering;

/// What a client lacks of an entity, beyond what changed after the time that it was told of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lacks {
    Nothing,
    Move,
    Teleport,
    /// It does not hold the entity at all.
    Entity,
}

/// Which of an entity's fields a client was given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fields {
    Usual,
    /// Those for friends too.
    Friends,
    /// Another sync could not say.
    Unknown,
}

impl Fields {
    pub fn given_to(is_friend: bool) -> Self {
        if is_friend { Self::Friends } else { Self::Usual }
    }
}

/// What a client holds of one entity.
#[derive(Clone)]
pub struct Holding {
    pub target: Slot,
    /// For how many flushes a budget has held its messages back.
    pub waited: u16,
    pub lacks: Lacks,
    pub fields: Fields,
    /// It has all changes up to this time, but for `lacks` and `withheld`.
    pub since: Time,
    pub withheld: Option<NameSet>,
}

impl Holding {
    #[inline(always)]
    pub fn in_step(target: Slot, since: Time) -> Self {
        Self { target, waited: 0, lacks: Lacks::Nothing, fields: Fields::Usual, since, withheld: None }
    }

    pub fn absent(target: Slot) -> Self {
        Self { lacks: Lacks::Entity, ..Self::in_step(target, NEVER) }
    }

    pub fn is_held(&self) -> bool {
        self.lacks != Lacks::Entity
    }

    /// This loses something unless one plain message is all that the client lacks.
    #[inline(always)]
    pub fn as_wait(&self) -> Wait {
        Wait { target: self.target, waited: self.waited, lacks_entity: !self.is_held() }
    }

    pub fn is_friend(&self) -> bool {
        self.fields == Fields::Friends
    }

    /// Whether the fields that it lacks can be named.
    pub fn takes_delta(&self, state: &State) -> bool {
        self.fields != Fields::Unknown && state.log_reaches(self.since)
    }

    /// Whether a holding that has just been brought up to date says more than [`Holding::in_step`] does.
    #[inline(always)]
    pub fn is_exception(&self) -> bool {
        self.lacks != Lacks::Nothing || self.is_exception_in_state()
    }

    /// Whether the client's fields differ from those of a stranger who was told everything at `since`.
    #[inline(always)]
    pub fn is_exception_in_state(&self) -> bool {
        self.fields != Fields::Usual || self.withheld.is_some()
    }
}

/// The short form of a [`Holding`] that lacks just one plain message. Under a budget, most of a crowd may be such.
#[derive(Clone, Copy)]
pub struct Wait {
    pub target: Slot,
    pub waited: u16,
    /// That message is the appearance, and not a move.
    pub lacks_entity: bool,
}

impl Wait {
    /// `since` is the time of the last flush that served the client.
    #[inline(always)]
    pub fn holding(self, since: Time) -> Holding {
        let Self { target, waited, lacks_entity } = self;
        let (lacks, since) = if lacks_entity { (Lacks::Entity, NEVER) } else { (Lacks::Move, since) };
        Holding { waited, lacks, ..Holding::in_step(target, since) }
    }
}

/// A change to a view.
#[derive(Clone, Copy)]
pub enum Crossing {
    Enter(Slot),
    Leave(Identity),
}

impl Crossing {
    pub fn leaver(self) -> Option<Identity> {
        if let Self::Leave(who) = self { Some(who) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Ledger {
    /// The targets in view for which [`Holding::in_step`] would be wrong.
    pub exceptions: Vec<Holding>,
    /// More such targets, in short form. Only a flush reads them as they are.
    pub waits: Vec<Wait>,
    /// What the client knows of entities that are out of view, in the order in which they left.
    pub lost: Vec<(Identity, Holding)>,
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.exceptions.len() + self.waits.len() + self.lost.len()
    }

    /// Takes in changes to the view, of a client that was in step at `since`. Its waits become exceptions.
    ///
    /// `places` starts and ends empty.
    pub fn apply<const D: usize>(
        &mut self,
        crossings: impl Iterator<Item = Crossing>,
        since: Time,
        entities: &Entities<D>,
        places: &mut impl Places,
    ) {
        let Self { exceptions, waits, lost } = self;
        exceptions.extend(std::mem::take(waits).into_iter().map(|wait| wait.holding(since)));
        // A slot leads to its exception while it is in view, and to its entry in `lost` while it is not.
        exceptions.iter().enumerate().for_each(|(at, holding)| places.put(holding.target, at));
        let alive = lost.iter().enumerate().filter(|(_, (who, _))| entities.is_alive(*who));
        alive.for_each(|(at, (who, _))| places.put(who.slot, at));
        let mut has_gaps = false;
        for crossing in crossings {
            match crossing {
                Crossing::Enter(slot) => {
                    let known = places.take(slot).map(|at| take_out(&mut lost[at].1, &mut has_gaps));
                    places.put(slot, exceptions.len());
                    exceptions.push(Holding { target: slot, ..known.unwrap_or_else(|| Holding::absent(slot)) });
                }
                Crossing::Leave(who) => {
                    let known = places.take(who.slot).map(|at| take_out(&mut exceptions[at], &mut has_gaps));
                    let holding = known.unwrap_or_else(|| Holding::in_step(who.slot, since));
                    if holding.is_held() {
                        if entities.is_alive(who) {
                            places.put(who.slot, lost.len());
                        }
                        lost.push((who, holding));
                    }
                }
            }
        }
        if has_gaps {
            exceptions.retain(|holding| holding.target != GAP);
            lost.retain(|(_, holding)| holding.target != GAP);
        }
        exceptions.iter().for_each(|holding| _ = places.take(holding.target));
        lost.iter().for_each(|(who, _)| _ = places.take(who.slot));
    }

    /// `lost` is in the order of leaving, which is wrong where an entity has followed a mount that had left.
    pub fn put_lost_riders_first<const D: usize>(&mut self, sight: Sight<D>, entities: &Entities<D>) {
        let alive = || self.lost.iter().zip(0..).filter(|((who, _), _)| entities.is_alive(*who));
        if alive().all(|((who, _), _)| sight.parent(who.slot).is_none()) {
            return;
        }
        let mut mounts_first: Vec<_> =
            alive().map(|((who, _), at)| (sight.generation(who.slot), who.slot, at)).collect();
        mounts_first.sort_unstable();
        // A rider that is late goes just ahead of its mount. The rest keep their order: the removed have no mount to ask.
        let mut ranks: Vec<_> = (0..self.lost.len()).map(|at| (at, Reverse(0))).collect();
        let mut places = Map::<Slot, usize>::default();
        for (generation, slot, at) in mounts_first {
            let place = sight.parent(slot).and_then(|mount| places.get(&mount)).map_or(at, |&mount| at.min(mount));
            places.insert(slot, place);
            ranks[at] = (place, Reverse(generation));
        }
        let mut ranked: Vec<_> = ranks.into_iter().zip(self.lost.drain(..)).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        self.lost.extend(ranked.into_iter().map(|(_, lost)| lost));
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        debug_assert!(self.waits.is_empty());
        let renumbered = |slot| renumbering.get(slot).unwrap_or(Slot::MAX);
        self.exceptions.iter_mut().for_each(|holding| holding.target = renumbered(holding.target));
        self.lost.iter_mut().for_each(|(who, _)| who.slot = renumbered(who.slot));
    }

    pub fn bytes(&self) -> usize {
        self.exceptions.bytes() + self.waits.bytes() + self.lost.bytes()
    }
}

/// The target of a holding that has been moved elsewhere.
const GAP: Slot = Slot::MAX - 1;

fn take_out(holding: &mut Holding, has_gaps: &mut bool) -> Holding {
    *has_gaps = true;
    std::mem::replace(holding, Holding::absent(GAP))
}

/// A scratch map from slots to places in a list.
pub trait Places {
    fn put(&mut self, slot: Slot, at: usize);
    fn take(&mut self, slot: Slot) -> Option<usize>;
}

/// For one ledger.
impl Places for Map<Slot, usize> {
    fn put(&mut self, slot: Slot, at: usize) {
        self.insert(slot, at);
    }

    fn take(&mut self, slot: Slot) -> Option<usize> {
        self.remove(&slot)
    }
}

/// For many ledgers in a row: an array with one more than the place for each slot, or 0.
impl Places for Vec<u32> {
    #[inline(always)]
    fn put(&mut self, slot: Slot, at: usize) {
        self[slot as usize] = at as u32 + 1;
    }

    #[inline(always)]
    fn take(&mut self, slot: Slot) -> Option<usize> {
        (std::mem::take(self.get_mut(slot as usize)?) as usize).checked_sub(1)
    }
}
