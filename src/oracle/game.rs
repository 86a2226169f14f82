//! Makes each call of a script on a space and on its model.

use super::reads;
use super::referee::Referee;
use super::script::Script;
use crate::Id;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::geometry::Point;
use crate::sight::{Override, Space, Transfer};

const STATES: [Override; 3] = [Override::Always, Override::Never, Override::InRange];

pub struct Game<'a, const D: usize> {
    script: Script<'a>,
    space: Space<D>,
    referee: Referee<D>,
}

impl<'a, const D: usize> Game<'a, D> {
    pub fn new(mut script: Script<'a>) -> Self {
        let config = script.config(D);
        let mut space = Space::new(config.clone());
        // Without an observer of moves, batches get theirs another way.
        let hears_moves = script.one_in(2);
        for kind in
            [Kind::Leave, Kind::Enter, Kind::Batch, Kind::Watched].into_iter().chain(hears_moves.then_some(Kind::Move))
        {
            space.queue().attach(kind);
        }
        Self { script, space, referee: Referee::new(config) }
    }

    pub fn play(mut self) {
        while !self.script.is_over() {
            let id = self.script.id();
            self.change(|game| game.call(id));
            if self.script.one_in(if self.space.config().deferred { 4 } else { 16 }) {
                let most = self.script.pick(&[usize::MAX, usize::MAX, 0, 1, 3]);
                self.flush(most);
            }
            if self.script.one_in(8) {
                reads::compare(&mut self.space, &self.referee, &mut self.script);
            }
            match self.script.byte() {
                254 => self.crowd(),
                255 => self.thin_out(8),
                _ => {}
            }
        }
        // However it stood at the cap, removing and flushing gets a space out.
        self.thin_out(0);
        (0..self.space.waiting_count().min(20)).for_each(|_| self.flush(usize::MAX));
        assert_eq!((self.space.waiting_count(), self.space.pair_count()), (0, 0));
    }

    /// Makes a call, which returns whether it changed anything, and has what it fires judged.
    fn change(&mut self, call: impl FnOnce(&mut Self) -> Result<bool>) {
        let outcome = call(self);
        super::assert_near_cap(self.space.bytes(), self.space.config().max_bytes);
        match outcome {
            Ok(true) if !self.space.config().deferred => self.referee.judge(&mut self.space, usize::MAX),
            Ok(_) | Err(Error::OverLimit(_)) => assert!(self.space.queue().is_idle()),
            Err(error) => panic!("{error}"),
        }
    }

    /// A call that stops at the cap has made its change.
    fn allow_a_stop(&mut self, outcome: Result<()>) -> Result<()> {
        if let Err(Error::Stopped(_)) = outcome {
            assert!(self.space.waiting_count() > 0, "a stop that leaves nothing waiting");
            self.referee.lose_track();
            return Ok(());
        }
        outcome
    }

    fn flush(&mut self, most: usize) {
        let outcome = self.space.flush(most);
        self.allow_a_stop(outcome).expect("a flush is never refused");
        super::assert_near_cap(self.space.bytes(), self.space.config().max_bytes);
        self.referee.judge(&mut self.space, most);
    }

    fn call(&mut self, id: Id) -> Result<bool> {
        let (roll, stores_pairs) = (self.script.byte(), self.script.stores_pairs());
        match roll {
            72..82 if stores_pairs => self.adopt(id),
            _ if !self.space.has(id) => {
                let position = self.script.point();
                self.add(id, position)
            }
            0..17 => self.remove(id),
            17..40 => self.set(id),
            40..60 if stores_pairs => self.set_override(id),
            60..72 if self.script.moves_many() => self.move_many(),
            82..86 if stores_pairs => self.release(id),
            _ => self.move_to(id),
        }
    }

    /// Adds many on one spot, which takes a space to its cap.
    fn crowd(&mut self) {
        let position = self.script.point();
        for id in self.script.ids().take(60) {
            self.change(|game| if game.space.has(id) { Ok(false) } else { game.add(id, position) });
        }
    }

    /// Removes all but a few, which makes a large space compact itself.
    fn thin_out(&mut self, kept: usize) {
        for id in self.referee.model.present.keys().copied().skip(kept).collect::<Vec<_>>() {
            self.change(|game| game.remove(id));
        }
    }

    fn add(&mut self, id: Id, position: Point<D>) -> Result<bool> {
        let profile = self.script.profile(*self.space.default_profile(), self.space.config().layered);
        self.space.add(id, position, &profile)?;
        self.referee.model.add(id, position, profile);
        Ok(true)
    }

    fn remove(&mut self, id: Id) -> Result<bool> {
        assert!(self.space.remove(id));
        self.referee.model.remove(id);
        Ok(true)
    }

    fn set(&mut self, id: Id) -> Result<bool> {
        let profile = self.script.profile(self.referee.model.entity(id).profile, self.space.config().layered);
        self.space.set(id, &profile)?;
        self.referee.model.change(id).profile = profile;
        Ok(true)
    }

    fn move_to(&mut self, id: Id) -> Result<bool> {
        let to = self.script.step(self.referee.model.entity(id).position);
        self.space.move_to(id, to)?;
        self.referee.model.change(id).position = to;
        Ok(true)
    }

    fn set_override(&mut self, watcher: Id) -> Result<bool> {
        let (state, target) = (STATES.get(usize::from(self.script.byte() % 4)).copied(), self.script.id());
        if target == watcher || !self.space.has(target) {
            return Ok(false);
        }
        self.space.set_override(watcher, target, state)?;
        self.referee.model.set_override(watcher, target, state);
        Ok(true)
    }

    fn move_many(&mut self) -> Result<bool> {
        let (every, mut moves) = (self.script.pick(&[1, 1, 2, 9]), Vec::new());
        let pile = self.script.one_in(4).then(|| self.script.point());
        self.space.begin_staging();
        for &id in self.referee.model.present.keys().step_by(every) {
            let to = pile.unwrap_or_else(|| self.script.step(self.referee.model.entity(id).position));
            self.space.stage(id, to)?;
            moves.push((id, to));
        }
        let outcome = self.space.move_staged();
        self.allow_a_stop(outcome)?;
        moves.into_iter().for_each(|(id, to)| self.referee.model.change(id).position = to);
        Ok(true)
    }

    /// Hands over an entity that may be here already, with a view and overrides of any ids.
    fn adopt(&mut self, id: Id) -> Result<bool> {
        let mut visible = if self.script.one_in(2) { self.referee.listener.view_of(id) } else { Vec::new() };
        visible.extend((0..self.script.byte() % 4).map(|_| self.script.id()));
        let overrides: Vec<_> =
            (0..self.script.byte() % 3).map(|_| (self.script.id(), self.script.pick(&STATES))).collect();
        let profile = self.script.profile(*self.space.default_profile(), self.space.config().layered);
        let transfer = Transfer {
            id,
            position: self.script.point(),
            options: (&profile).into(),
            parent: None,
            visible: &visible,
            overrides: &overrides,
        };
        let outcome = self.space.adopt(&transfer);
        self.allow_a_stop(outcome)?;
        self.referee.model.take_over(&transfer);
        self.referee.replace_view(id, &visible);
        Ok(true)
    }

    fn release(&mut self, id: Id) -> Result<bool> {
        self.space.release_view(id)?;
        self.referee.model.release(id);
        self.referee.replace_view(id, &[]);
        Ok(true)
    }
}
