//! What the clients' turns have changed, so that a flush whose lists never reach Lua loses nothing.

use crate::memory::{Map, clear};
use crate::sync::state::{Baseline, Client, Clients, Context, Handle, Lacks, Pair, Progress};

struct Turn {
    place: u32,
    progress: Progress,
    /// So many pairs at the end of the view are new.
    entered: usize,
    first_pair: usize,
    first_step: usize,
    first_dropped: usize,
}

#[derive(Default)]
pub struct Journal {
    turns: Vec<Turn>,
    /// Each as it was before it was changed or dropped.
    pub pairs: Vec<Pair>,
    /// The targets whose steps go, if any may be older than this flush's news.
    pub steps: Vec<Handle>,
    /// The baselines of the pairs that a stream has dropped.
    pub dropped: Vec<(Handle, Baseline)>,
}

impl Journal {
    /// Begins a flush that expects so many entries.
    pub fn open(&mut self, [turns, pairs, steps]: [usize; 3]) {
        self.turns.reserve_exact(turns);
        self.pairs.reserve_exact(pairs);
        self.steps.reserve_exact(steps);
    }

    /// Ends a flush, and returns the bytes that it keeps for the next.
    pub fn clear(&mut self) -> usize {
        clear(&mut self.turns) + clear(&mut self.pairs) + clear(&mut self.steps) + clear(&mut self.dropped)
    }

    pub fn size(&self) -> [usize; 3] {
        [self.turns.len(), self.pairs.len(), self.steps.len()]
    }

    pub fn begin_turn(&mut self, place: u32, client: &Client) {
        let (first_pair, first_step, first_dropped) = (self.pairs.len(), self.steps.len(), self.dropped.len());
        self.turns.push(Turn { place, progress: client.progress, entered: 0, first_pair, first_step, first_dropped });
    }

    pub fn note_entered(&mut self, count: usize) {
        self.turns.last_mut().expect("a turn has begun").entered = count;
    }

    /// Those of this turn.
    #[inline]
    pub fn dropped_now(&self) -> &[(Handle, Baseline)] {
        &self.dropped[self.turns.last().map_or(0, |turn| turn.first_dropped)..]
    }

    pub fn undo(mut self, clients: &mut Clients) {
        for Turn { place, progress, entered, first_pair, first_step, first_dropped } in self.turns.into_iter().rev() {
            clients.change(place as usize, |Client { view, progress: current, .. }| {
                (0..entered).for_each(|_| _ = view.remove(view.len() - 1));
                let mut places: Map<_, _> = view.words().iter().map(|word| word.target()).zip(0..).collect();
                for pair in self.pairs.drain(first_pair..) {
                    let at = *places.entry(pair.target).or_insert_with(|| view.extend(&[pair.target]).start);
                    view.set(at, pair.late());
                }
                for at in self.steps.drain(first_step..).map(|target| places[&target]) {
                    let mut pair = view.get(at).late();
                    pair.debt.lacks = pair.debt.lacks.max(Lacks::Step);
                    view.set(at, pair);
                }
                if view.stream().is_some() {
                    let stream = view.with_stream().2;
                    for (target, baseline) in self.dropped.drain(first_dropped..) {
                        stream.baselines[places[&target] as usize] = baseline;
                    }
                    // The moves that are owed again are seen to when the client is held back.
                    stream.baselines.iter_mut().for_each(|baseline| *baseline = baseline.moving());
                    stream.context = Context::default();
                }
                *current = progress;
            });
        }
    }

    pub fn bytes(&self) -> usize {
        let pairs = size_of_val(&self.pairs[..]) + size_of_val(&self.dropped[..]);
        size_of_val(&self.turns[..]) + pairs + size_of_val(&self.steps[..])
    }
}
