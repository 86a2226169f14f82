//! Holds the events of each change to the model.
//!
//! What a stop at `max_bytes` settles is the space's own choice, and so is what `flush(n)` makes of riders, lights
//! and tiles. The model then *loses track*: the events need only be
//! balanced, until nothing waits. By then they must add up to views that the model would keep.

use std::collections::{BTreeMap, BTreeSet};

use super::listener::{Events, Heard, IdPair, Listener, sorted};
use super::model::{Life, Model, Pairs, Verdict};
use super::script::FAR_PERIOD;
use crate::Id;
use crate::geometry::Point;
use crate::sight::{Config, Space, Tie};

pub struct Referee<const D: usize> {
    pub model: Model<D>,
    pub listener: Listener,
    /// The events of each change, until the model first lost track.
    pub transcript: Vec<Events>,
    has_lost_track: bool,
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
        let (listener, transcript, has_lost_track, owed, watched) = Default::default();
        Self {
            model: Model::new(config),
            listener,
            transcript,
            has_lost_track,
            last_told: None,
            owed,
            unknown_debts: 0,
            watched,
        }
    }

    /// Stops expecting particular events, until nothing waits.
    pub fn lose_track(&mut self) {
        self.has_lost_track = true;
        let (pairs, lives) = (&self.model.pairs, &self.model.scene.lives);
        let settled = pairs.iter().map(|&(w, t)| ((lives[w].id, lives[t].id), lives[t].settled));
        self.last_told.get_or_insert_with(|| settled.collect());
    }

    /// Follows a hand-off.
    pub fn replace_view(&mut self, watcher: Id, targets: &[Id]) {
        // An id in the view may stand for either of two entities that have had it in this tick.
        if targets.iter().any(|&target| self.model.scene.has_removal_waiting(target)) {
            self.lose_track();
        }
        self.listener.replace_view(watcher, targets);
        self.model.replace_view(watcher, targets);
        self.last_told.iter_mut().for_each(|told| told.retain(|pair, _| pair.0 != watcher));
    }

    /// Hears a change that settled the `most` entities that had waited longest.
    pub fn judge(&mut self, space: &mut Space<D>, most: usize) {
        let heard = self.listener.hear(space.queue());
        if !self.has_lost_track {
            self.transcript.push(heard.events());
        }
        for [leaves, enters, _] in [&heard.pairs, &heard.batched] {
            self.check_order_of_families(leaves, enters);
        }
        if self.last_told.is_none() {
            self.compare(&heard, most);
            return assert_eq!(space.waiting_count(), self.model.scene.waiting.len(), "waiting");
        }
        self.follow(&heard);
        if space.waiting_count() == 0 {
            self.regain_track();
        }
    }

    /// Whether the model is as the space is, with nothing waiting.
    pub fn is_settled(&self) -> bool {
        self.last_told.is_none() && self.model.scene.waiting.is_empty()
    }

    fn check_order_of_families(&self, leaves: &[IdPair], enters: &[IdPair]) {
        let scene = &self.model.scene;
        for (at, &(watcher, child)) in enters.iter().enumerate() {
            let parent = scene.parent(scene.present[&child]).map(|parent| (watcher, scene.lives[parent].id));
            assert!(parent.is_none_or(|pair| !enters[at..].contains(&pair)), "a child enters before its parent");
        }
        for &(watcher, child) in self.model.pairs.iter().filter(|_| self.last_told.is_none()) {
            let place = |target: Life| {
                leaves.iter().position(|&pair| pair == (scene.lives[watcher].id, scene.lives[target].id))
            };
            let parent =
                scene.lives[child].settled_parent.filter(|&parent| self.model.pairs.contains(&(watcher, parent)));
            let places = parent.and_then(place).and_then(|parent| Some((place(child)?, parent)));
            assert!(places.is_none_or(|(child, parent)| child < parent), "a child leaves after its parent");
        }
    }

    fn compare(&mut self, heard: &Heard<D>, most: usize) {
        let before = self.model.pairs.clone();
        self.owed.retain(|pair, _| before.contains(pair));
        let (moved, [leaves, enters, moves]) =
            (self.model.settle(most, &self.listener.pairs), heard.pairs.clone().map(sorted));
        assert_eq!(leaves, self.as_ids(before.difference(&self.model.pairs)), "leaves");
        assert_eq!(enters, self.as_ids(self.model.pairs.difference(&before)), "enters");
        self.compare_watched(heard);
        if self.model.scene.config.lod.is_empty() {
            assert_eq!(moves, self.as_ids(moved.iter().filter(|_| self.model.scene.config.moves)), "moves");
        } else {
            self.compare_thinned_moves(moved, &moves);
        }
        for (&(_, target), position) in heard.pairs[2].iter().zip(&heard.positions) {
            // Under `lod`, an id's old bearer may still owe a move until its removal is taken.
            let bearers = self.model.scene.lives.iter().rev().filter(|entity| entity.id == target);
            let owing = if self.model.scene.config.lod.is_empty() { 1 } else { usize::MAX };
            assert!(bearers.take(owing).any(|entity| entity.settled == *position), "the position in a move");
        }
    }

    fn follow(&mut self, heard: &Heard<D>) {
        let (model, [leaves, enters, moves]) = (&self.model, &heard.pairs);
        let told = self.last_told.get_or_insert_default();
        leaves.iter().for_each(|pair| _ = told.remove(pair));
        for &(watcher, target) in enters {
            let (rule, life) = (model.rule(model.scene.present[&watcher]), model.scene.present[&target]);
            let lit =
                if model.scene.entity(watcher).groups(Tie::Member).is_empty() { Verdict::No } else { Verdict::Either };
            assert!(rule.candidacy(life, false, lit).allows(true), "an enter against the rule");
        }
        for (number, pair) in moves.iter().enumerate().filter(|_| model.scene.config.lod.is_empty()) {
            let position = model.scene.entity(pair.1).position;
            assert!(heard.positions.get(number).is_none_or(|&told| told == position), "the position in a move");
            told.entry(*pair).and_modify(|told| *told = position);
        }
    }

    fn regain_track(&mut self) {
        let (told, model) = (self.last_told.take().unwrap_or_default(), &mut self.model);
        if model.scene.config.moves && model.scene.config.lod.is_empty() {
            assert!(told.iter().all(|(pair, &told)| told == model.scene.entity(pair.1).position), "a move was lost");
        }
        let pairs: Pairs =
            self.listener.pairs.iter().map(|(w, t)| (model.scene.present[w], model.scene.present[t])).collect();
        model.assume(pairs.clone());
        model.settle(usize::MAX, &self.listener.pairs);
        let unsettled = self.as_ids(self.model.pairs.symmetric_difference(&pairs));
        assert_eq!(unsettled, [], "pairs that are not settled although nothing waits");
        self.watched = pairs.iter().map(|pair| pair.1).collect();
        self.owed.clear();
        self.unknown_debts = FAR_PERIOD;
    }

    fn compare_watched(&mut self, heard: &Heard<D>) {
        let now: BTreeSet<_> = self.model.pairs.iter().map(|pair| pair.1).collect();
        let flips =
            self.watched.symmetric_difference(&now).map(|life| (self.model.scene.lives[*life].id, now.contains(life)));
        assert_eq!(sorted(heard.watched.iter().copied()), sorted(flips), "watched");
        self.watched = now;
    }

    fn compare_thinned_moves(&mut self, moved: Pairs, heard: &[IdPair]) {
        moved.into_iter().for_each(|pair| _ = self.owed.entry(pair).or_insert(0));
        self.owed.retain(|pair, _| self.model.pairs.contains(pair));
        let (lives, owed_before) = (&self.model.scene.lives, self.owed.len());
        self.owed.retain(|&(watcher, target), flushes| {
            *flushes += 1;
            heard.binary_search(&(lives[watcher].id, lives[target].id)).is_err()
        });
        assert!(self.unknown_debts > 0 || owed_before - self.owed.len() == heard.len(), "a move that was not owed");
        assert!(self.owed.values().all(|&flushes| flushes < FAR_PERIOD), "a move that is overdue");
        self.unknown_debts = self.unknown_debts.saturating_sub(1);
    }

    fn as_ids<'a>(&self, pairs: impl Iterator<Item = &'a (Life, Life)>) -> Vec<IdPair> {
        sorted(pairs.map(|&(watcher, target)| (self.model.scene.lives[watcher].id, self.model.scene.lives[target].id)))
    }
}
