//! The comparisons between a space and the model.

use std::collections::BTreeSet;

use super::Game;
use super::model::{Life, Pairs, distance2};
use super::script::FAR_PERIOD;
use crate::Id;
use crate::events::{BATCH_HEADER, Kind};
use crate::query::{Filter, Query};

type IdPairs = Vec<(Id, Id)>;

/// The events of one change, each list sorted.
#[derive(Default)]
struct Heard {
    /// By kind: leave, enter, move.
    pairs: [IdPairs; 3],
    watched: IdPairs,
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

impl<const D: usize> Game<'_, D> {
    pub(super) fn compare_settling(&mut self, most: usize) {
        let before = self.model.pairs.clone();
        let (moved, heard) = (self.model.settle(most), self.hear());
        assert_eq!(heard.pairs[0], self.as_ids(before.difference(&self.model.pairs)), "leaves");
        assert_eq!(heard.pairs[1], self.as_ids(self.model.pairs.difference(&before)), "enters");
        assert_eq!(self.space.waiting_count(), self.model.waiting.len());
        self.compare_watched(&heard);
        if self.model.config.lod.is_empty() {
            assert_eq!(heard.pairs[2], self.as_ids(moved.iter().filter(|_| self.model.config.moves)), "moves");
        } else {
            self.compare_thinned_moves(moved, &heard.pairs[2]);
        }
    }

    /// What a stopped flush settles is its own choice. It must be balanced, and settle every removal.
    pub(super) fn follow_stopped_flush(&mut self) {
        let heard = self.hear();
        let mut pairs: BTreeSet<_> = self.as_ids(self.model.pairs.iter()).into_iter().collect();
        assert!(heard.pairs[0].iter().all(|pair| pairs.remove(pair)));
        assert!(heard.pairs[1].iter().all(|pair| pairs.insert(*pair)));
        self.model.pairs = pairs.iter().map(|(w, t)| (self.model.present[w], self.model.present[t])).collect();
        self.model.waiting = self.model.present.values().copied().collect();
        self.compare_watched(&heard);
    }

    pub(super) fn compare_reads(&mut self) {
        self.space.validate();
        let (id, pairs) = (self.id(), self.as_ids(self.model.pairs.iter()));
        let (mut visible, mut watchers) = (Vec::new(), Vec::new());
        self.space.reads().visible(id, &mut visible);
        self.space.reads().watchers(id, &mut watchers);
        assert_eq!(sorted(visible), sorted(pairs.iter().filter(|pair| pair.0 == id).map(|pair| pair.1)));
        assert_eq!(sorted(watchers), sorted(pairs.iter().filter(|pair| pair.1 == id).map(|pair| pair.0)));
        let other = self.id();
        assert_eq!(self.space.reads().sees(id, other), pairs.contains(&(id, other)));
        assert_eq!((self.space.count(), self.space.pair_count()), (self.model.present.len(), pairs.len()));
        self.compare_queries();
    }

    fn compare_queries(&mut self) {
        let (centre, radius) = (self.script.point::<D>(), self.script.pick(&[0.0, 5.0, 12.5, 1e12, f64::INFINITY]));
        let (count, height) = (self.script.pick(&[0, 1, 5, usize::MAX]), self.model.config.height);
        let markers = self.model.lives.iter().filter(|entity| entity.present && entity.profile.role.marker);
        let mut near: Vec<_> = markers
            .filter(|entity| height.is_none_or(|height| (entity.position[D - 1] - centre[D - 1]).abs() <= height))
            .map(|entity| (distance2(&centre, &entity.position, if height.is_some() { 2 } else { D }), entity.id))
            .filter(|&(apart, _)| apart <= radius * radius)
            .collect();
        near.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let near: Vec<_> = near.into_iter().map(|(_, id)| id).collect();
        let mut ask = |query: Query<D>| {
            let mut found = Vec::new();
            query.run(&mut self.space.reads(), Filter::default(), &mut found);
            found
        };
        assert_eq!(ask(Query::Nearest(centre, count, radius)), near[..count.min(near.len())]);
        assert_eq!(ask(Query::Segment(centre, centre, radius)), near);
        assert_eq!(sorted(ask(Query::Circle(centre, radius))), sorted(near));
    }

    fn compare_watched(&mut self, heard: &Heard) {
        let now: BTreeSet<_> = self.model.pairs.iter().map(|pair| pair.1).collect();
        let lost = self.watched.iter().filter(|life| !now.contains(life)).map(|&life| (life, 0));
        let gained = now.iter().filter(|life| !self.watched.contains(life)).map(|&life| (life, 1));
        assert_eq!(heard.watched, sorted(lost.chain(gained).map(|(life, flag)| (self.model.lives[life].id, flag))));
        self.watched = now.into_iter().collect();
    }

    fn compare_thinned_moves(&mut self, moved: Pairs, heard: &IdPairs) {
        moved.into_iter().for_each(|pair| _ = self.owed.entry(pair).or_insert(0));
        self.owed.retain(|pair, _| self.model.pairs.contains(pair));
        let (lives, owed_before) = (&self.model.lives, self.owed.len());
        self.owed.retain(|&(watcher, target), flushes| {
            *flushes += 1;
            !heard.contains(&(lives[watcher].id, lives[target].id))
        });
        assert_eq!(owed_before - self.owed.len(), heard.len(), "a move that was not owed");
        assert!(self.owed.values().all(|&flushes| flushes < FAR_PERIOD), "a move that is overdue");
    }

    fn as_ids<'a>(&self, pairs: impl Iterator<Item = &'a (Life, Life)>) -> IdPairs {
        sorted(pairs.map(|&(watcher, target)| (self.model.lives[watcher].id, self.model.lives[target].id)))
    }

    /// Drains the queue, and checks the order of the events and that the batches repeat them.
    fn hear(&mut self) -> Heard {
        let (mut heard, mut batched, mut batch_watchers) =
            (Heard::default(), <[IdPairs; 3]>::default(), BTreeSet::new());
        let (queue, mut stage) = (self.space.queue(), 0);
        while let Some(call) = queue.next_call() {
            let event = queue.event();
            let rank = call.kind as i64 + if call.kind == Kind::Watched { event[1] } else { 0 };
            assert!(rank >= std::mem::replace(&mut stage, rank), "out of order");
            match call.kind {
                Kind::Batch => {
                    assert!(event.len() > BATCH_HEADER && batch_watchers.insert(event[0]));
                    let mut ids = event[BATCH_HEADER..].iter().map(|&target| (event[0], target));
                    (0..3).for_each(|list| batched[list].extend(ids.by_ref().take(event[1 + list] as usize)));
                }
                Kind::Watched => heard.watched.push((event[0], event[1])),
                kind => heard.pairs[kind as usize].push((event[0], event[1])),
            }
            if call.kind == Kind::Move {
                let position = std::array::from_fn(|axis| f64::from_bits(event[2 + axis] as u64));
                // Under `lod`, an id's old bearer may still owe a move until its removal is taken.
                let bearers = self.model.lives.iter().rev().filter(|entity| entity.id == event[1]);
                let owing = if self.model.config.lod.is_empty() { 1 } else { usize::MAX };
                assert!(bearers.take(owing).any(|entity| entity.settled == position));
            }
            queue.advance(call);
        }
        heard.pairs.iter_mut().chain(&mut batched).chain([&mut heard.watched]).for_each(|list| list.sort());
        if !queue.wants(Kind::Move) {
            heard.pairs[2].clone_from(&batched[2]);
        }
        assert_eq!(heard.pairs, batched);
        heard
    }
}
