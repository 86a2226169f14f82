//! Hears a queue as a game would: by id, knowing no rule. What it checks holds whatever was settled.

use std::collections::BTreeSet;

use crate::Id;
use crate::events::{BATCH_HEADER, Kind, Queue};
use crate::geometry::Point;
use crate::sight::Space;

pub type IdPair = (Id, Id);

/// The events of one change, in the order of delivery.
#[derive(Default)]
pub struct Heard<const D: usize> {
    /// By kind: leave, enter, move.
    pub pairs: [Vec<IdPair>; 3],
    /// The same, as the batches told it.
    pub batched: [Vec<IdPair>; 3],
    /// Where each move went, if moves have an observer of their own.
    pub positions: Vec<Point<D>>,
    pub watched: Vec<(Id, bool)>,
    pub callbacks: Vec<IdPair>,
}

/// The events of one change, in no order of their own: each a kind, two ids or an id and a flag, and any position.
pub type Events = BTreeSet<(usize, IdPair, Vec<u64>)>;

impl<const D: usize> Heard<D> {
    pub fn events(&self) -> Events {
        let position = |kind, at| self.positions.get(at).filter(|_| kind == Kind::Move as usize);
        let pairs = self.pairs.iter().enumerate().flat_map(|(kind, pairs)| {
            let bits = move |at| position(kind, at).map_or_else(Vec::new, |to: &Point<D>| to.map(f64::to_bits).into());
            pairs.iter().enumerate().map(move |(at, &pair)| (kind, pair, bits(at)))
        });
        let watched = self.watched.iter().map(|&(id, flag)| (Kind::Watched as usize, (id, flag.into()), Vec::new()));
        pairs.chain(watched).collect()
    }
}

/// Has a space queue every kind of event.
pub fn observe<const D: usize>(space: &mut Space<D>, hears_moves: bool) {
    let kinds = [Kind::Leave, Kind::Enter, Kind::Batch, Kind::Watched];
    kinds.into_iter().chain(hears_moves.then_some(Kind::Move)).for_each(|kind| space.queue().attach(kind));
}

/// What the events so far add up to.
#[derive(Default)]
pub struct Listener {
    pub pairs: BTreeSet<IdPair>,
    watched: BTreeSet<Id>,
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

impl Listener {
    /// Drains the events of one change, and checks their order, their balance, and that the batches repeat them.
    pub fn hear<const D: usize>(&mut self, queue: &mut Queue) -> Heard<D> {
        let mut heard = drain(queue);
        if !queue.wants(Kind::Move) {
            heard.pairs[2].clone_from(&heard.batched[2]);
        }
        if queue.wants(Kind::Batch) {
            assert_eq!(heard.pairs.clone().map(sorted), heard.batched.clone().map(sorted), "batches");
        }
        let [leaves, enters, moves] = &heard.pairs;
        leaves.iter().for_each(|pair| assert!(self.pairs.remove(pair), "a second leave of {pair:?}"));
        assert!(moves.iter().all(|pair| self.pairs.contains(pair)), "a move of a pair that does not last");
        assert_eq!(moves.iter().collect::<BTreeSet<_>>().len(), moves.len(), "a move that fires twice");
        enters.iter().for_each(|&pair| assert!(self.pairs.insert(pair), "a second enter of {pair:?}"));
        for &(id, is_watched) in &heard.watched {
            let flips = if is_watched { self.watched.insert(id) } else { self.watched.remove(&id) };
            assert!(flips, "watched of {id} is {is_watched} twice");
        }
        if queue.wants(Kind::Watched) {
            assert_eq!(self.watched, self.pairs.iter().map(|pair| pair.1).collect(), "watched");
        }
        heard
    }

    /// Follows a hand-off, which fires nothing for the view that it brings.
    pub fn replace_view(&mut self, watcher: Id, targets: &[Id]) {
        self.pairs.retain(|pair| pair.0 != watcher);
        self.pairs.extend(targets.iter().filter(|&&target| target != watcher).map(|&target| (watcher, target)));
    }

    pub fn view_of(&self, watcher: Id) -> Vec<Id> {
        self.pairs.range((watcher, Id::MIN)..=(watcher, Id::MAX)).map(|pair| pair.1).collect()
    }

    pub fn watchers_of(&self, target: Id) -> Vec<Id> {
        self.pairs.iter().filter(|pair| pair.1 == target).map(|pair| pair.0).collect()
    }
}

fn drain<const D: usize>(queue: &mut Queue) -> Heard<D> {
    let (mut heard, mut batch_watchers, mut stage) = (Heard::default(), BTreeSet::new(), 0);
    while let Some(call) = queue.next_call() {
        let event = queue.event();
        let rank = call.kind as i64 + if call.kind == Kind::Watched { event[1] } else { 0 };
        assert!(rank >= std::mem::replace(&mut stage, rank), "out of order");
        match call.kind {
            Kind::Batch => {
                assert!(event.len() > BATCH_HEADER && batch_watchers.insert(event[0]), "an empty or second batch");
                let mut ids = event[BATCH_HEADER..].iter().map(|&target| (event[0], target));
                (0..3).for_each(|list| heard.batched[list].extend(ids.by_ref().take(event[1 + list] as usize)));
            }
            Kind::Watched => heard.watched.push((event[0], event[1] != 0)),
            Kind::BodyCallback => heard.callbacks.push((event[0], event[1])),
            kind => heard.pairs[kind as usize].push((event[0], event[1])),
        }
        if call.kind == Kind::Move {
            heard.positions.push(std::array::from_fn(|axis| f64::from_bits(event[2 + axis] as u64)));
        }
        queue.advance(call);
    }
    heard
}
