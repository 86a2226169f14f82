//! Holds the events of each change to the model.
//!
//! What a stop at `max_bytes` settles is the space's own choice. The model then *loses track*: the events need only be
//! balanced, until nothing waits. By then they must add up to views that the model would keep.

use std::collections::{BTreeMap, BTreeSet};

use super::listener::{Heard, IdPair, Listener, sorted};
use super::model::{Life, Model, Pairs};
use super::script::FAR_PERIOD;
use crate::Id;
use crate::geometry::Point;
use crate::sight::{Config, Space};

pub struct Referee<const D: usize> {
    pub model: Model<D>,
    pub listener: Listener,
    /// While the model has lost track: for each pair that has lasted since, where its target was last told to be.
    last_told: Option<BTreeMap<IdPair, Point<D>>>,
    /// Under `lod`: for how many flushes each pair has owed a move.
    owed: BTreeMap<(Life, Life), u32>,
    /// For how many more flushes a move may come that was held back while the model had lost track.
    unknown_debts: u32,
    watched: BTreeSet<Life>,
}

impl<const D: usize> Referee<D> {
    pub fn new(config: Config) -> Self {
        let (listener, owed, watched) = Default::default();
        Self { model: Model::new(config), listener, last_told: None, owed, unknown_debts: 0, watched }
    }

    /// Stops expecting particular events, until nothing waits.
    pub fn lose_track(&mut self) {
        let Model { pairs, lives, .. } = &self.model;
        let settled = pairs.iter().map(|&(w, t)| ((lives[w].id, lives[t].id), lives[t].settled));
        self.last_told.get_or_insert_with(|| settled.collect());
    }

    /// Follows a hand-off.
    pub fn replace_view(&mut self, watcher: Id, targets: &[Id]) {
        // An id in the view may stand for either of two entities that have had it in this tick.
        if targets.iter().any(|&target| self.model.has_removal_waiting(target)) {
            self.lose_track();
        }
        self.listener.replace_view(watcher, targets);
        self.model.replace_view(watcher, targets);
        self.last_told.iter_mut().for_each(|told| told.retain(|pair, _| pair.0 != watcher));
    }

    /// Hears a change that settled the `most` entities that had waited longest.
    pub fn judge(&mut self, space: &mut Space<D>, most: usize) {
        let heard = self.listener.hear(space.queue());
        if self.last_told.is_none() {
            self.compare(&heard, most);
            return assert_eq!(space.waiting_count(), self.model.waiting.len(), "waiting");
        }
        self.follow(&heard);
        if space.waiting_count() == 0 {
            self.regain_track();
        }
    }

    fn compare(&mut self, heard: &Heard<D>, most: usize) {
        let before = self.model.pairs.clone();
        self.owed.retain(|pair, _| before.contains(pair));
        let (moved, [leaves, enters, moves]) = (self.model.settle(most), heard.pairs.clone().map(sorted));
        assert_eq!(leaves, self.as_ids(before.difference(&self.model.pairs)), "leaves");
        assert_eq!(enters, self.as_ids(self.model.pairs.difference(&before)), "enters");
        self.compare_watched(heard);
        if self.model.config.lod.is_empty() {
            assert_eq!(moves, self.as_ids(moved.iter().filter(|_| self.model.config.moves)), "moves");
        } else {
            self.compare_thinned_moves(moved, &moves);
        }
        for (&(_, target), position) in heard.pairs[2].iter().zip(&heard.positions) {
            // Under `lod`, an id's old bearer may still owe a move until its removal is taken.
            let bearers = self.model.lives.iter().rev().filter(|entity| entity.id == target);
            let owing = if self.model.config.lod.is_empty() { 1 } else { usize::MAX };
            assert!(bearers.take(owing).any(|entity| entity.settled == *position), "the position in a move");
        }
    }

    fn follow(&mut self, heard: &Heard<D>) {
        let (model, [leaves, enters, moves]) = (&self.model, &heard.pairs);
        let told = self.last_told.get_or_insert_default();
        leaves.iter().for_each(|pair| _ = told.remove(pair));
        for &(watcher, target) in enters {
            assert!(model.may_enter(model.present[&watcher], model.present[&target]), "an enter against the rule");
        }
        for (number, pair) in moves.iter().enumerate().filter(|_| model.config.lod.is_empty()) {
            let position = model.entity(pair.1).position;
            assert!(heard.positions.get(number).is_none_or(|&told| told == position), "the position in a move");
            told.entry(*pair).and_modify(|told| *told = position);
        }
    }

    fn regain_track(&mut self) {
        let (told, model) = (self.last_told.take().unwrap_or_default(), &mut self.model);
        if model.config.moves && model.config.lod.is_empty() {
            assert!(told.iter().all(|(pair, &told)| told == model.entity(pair.1).position), "a move was lost");
        }
        let pairs: Pairs = self.listener.pairs.iter().map(|(w, t)| (model.present[w], model.present[t])).collect();
        model.pairs.clone_from(&pairs);
        model.settle(usize::MAX);
        let unsettled = self.as_ids(self.model.pairs.symmetric_difference(&pairs));
        assert_eq!(unsettled, [], "pairs that are not settled although nothing waits");
        self.watched = pairs.iter().map(|pair| pair.1).collect();
        self.owed.clear();
        self.unknown_debts = FAR_PERIOD;
    }

    fn compare_watched(&mut self, heard: &Heard<D>) {
        let now: BTreeSet<_> = self.model.pairs.iter().map(|pair| pair.1).collect();
        let flips =
            self.watched.symmetric_difference(&now).map(|life| (self.model.lives[*life].id, now.contains(life)));
        assert_eq!(sorted(heard.watched.iter().copied()), sorted(flips), "watched");
        self.watched = now;
    }

    fn compare_thinned_moves(&mut self, moved: Pairs, heard: &[IdPair]) {
        moved.into_iter().for_each(|pair| _ = self.owed.entry(pair).or_insert(0));
        self.owed.retain(|pair, _| self.model.pairs.contains(pair));
        let (lives, owed_before) = (&self.model.lives, self.owed.len());
        self.owed.retain(|&(watcher, target), flushes| {
            *flushes += 1;
            heard.binary_search(&(lives[watcher].id, lives[target].id)).is_err()
        });
        assert!(self.unknown_debts > 0 || owed_before - self.owed.len() == heard.len(), "a move that was not owed");
        assert!(self.owed.values().all(|&flushes| flushes < FAR_PERIOD), "a move that is overdue");
        self.unknown_debts = self.unknown_debts.saturating_sub(1);
    }

    fn as_ids<'a>(&self, pairs: impl Iterator<Item = &'a (Life, Life)>) -> Vec<IdPair> {
        sorted(pairs.map(|&(watcher, target)| (self.model.lives[watcher].id, self.model.lives[target].id)))
    }
}
