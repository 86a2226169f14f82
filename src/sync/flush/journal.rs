//! What the clients' turns have changed, so that a flush whose lists never reach Lua loses nothing.

use crate::memory::Map;
use crate::sync::state::{Client, Clients, Pair, Progress};

#[derive(Default)]
pub struct Journal {
    /// For each turn: the client's place, its progress, and where its pairs begin.
    turns: Vec<(u32, Progress, usize)>,
    /// Each as it was before it was changed or dropped.
    pub pairs: Vec<Pair>,
}

impl Journal {
    pub fn with_capacity([turns, pairs]: [usize; 2]) -> Self {
        Self { turns: Vec::with_capacity(turns), pairs: Vec::with_capacity(pairs) }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.turns.len(), self.pairs.len()]
    }

    pub fn begin_turn(&mut self, place: u32, client: &Client) {
        self.turns.push((place, client.progress, self.pairs.len()));
    }

    pub fn undo(mut self, clients: &mut Clients) {
        for (place, progress, start) in self.turns.into_iter().rev() {
            let pairs = self.pairs.split_off(start);
            clients.change(place as usize, |Client { view, progress: current, .. }| {
                let mut places: Map<_, _> = view.words().iter().map(|word| word.target()).zip(0..).collect();
                for pair in &pairs {
                    places.entry(pair.target).or_insert_with(|| view.extend(&[pair.target]).start);
                }
                pairs.iter().rev().for_each(|pair| view.set(places[&pair.target], pair.late()));
                *current = progress;
            });
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.turns[..]) + size_of_val(&self.pairs[..])
    }
}
