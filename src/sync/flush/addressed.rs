//! The events that go to clients by their own name or place, and not because they hold an entity.

use crate::Slot;
use crate::sight::{Sight, Witnesses};
use crate::sync::state::{Clients, Emissions, Scope};

#[derive(Default)]
pub struct Addressed {
    /// In order: a watcher, and the place of an event for it.
    list: Vec<(Slot, u32)>,
    is_cut_short: bool,
}

impl Addressed {
    /// Finds the clients of each such event, and has them served. It gives up when that takes over `room` bytes.
    pub fn find<const D: usize>(emissions: &Emissions, clients: &mut Clients, sight: Sight<D>, room: usize) -> Self {
        let (mut list, mut witnesses) = (Vec::new(), Witnesses::default());
        for (emission, place) in emissions.list().iter().zip(0..).take_while(|_| emissions.has_addressed()) {
            let mut add = |watcher: Slot| {
                let is_served = clients.at_slot(watcher).is_some_and(|at| !clients.list()[at].is_paused);
                list.extend(is_served.then_some((watcher, place)));
            };
            match &emission.scope {
                Scope::Holders | Scope::Holder(_) => {}
                &Scope::Client { id, serial } => {
                    clients.find_same(id, serial).into_iter().for_each(|at| add(clients.list()[at].watcher()));
                }
                Scope::Witnesses(spot) => {
                    let position = std::array::from_fn(|axis| spot.position[axis]);
                    let found = witnesses.find(sight, position, spot.category, &spot.only_for).iter();
                    found
                        .filter(|&&slot| spot.watcher.is_none_or(|id| id == sight.id(slot)))
                        .for_each(|&slot| add(slot));
                }
            }
            if size_of_val(&list[..]) > room {
                return Self { list: Vec::new(), is_cut_short: true };
            }
        }
        list.sort_unstable();
        list.iter().for_each(|&(watcher, _)| clients.note_news(watcher));
        Self { list, is_cut_short: false }
    }

    /// The places of a watcher's events.
    #[inline]
    pub fn to(&self, watcher: Slot) -> impl Iterator<Item = u32> {
        let from = self.list.partition_point(|entry| entry.0 < watcher);
        self.list[from..].iter().take_while(move |entry| entry.0 == watcher).map(|entry| entry.1)
    }

    /// It is `usize::MAX` if the search was given up.
    pub fn bytes(&self) -> usize {
        if self.is_cut_short { usize::MAX } else { size_of_val(&self.list[..]) }
    }
}
