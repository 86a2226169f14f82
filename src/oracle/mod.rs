//! Plays calls on a space and on a linear scan, and panics where they differ. For property tests and fuzzing.

mod check;
mod model;
mod script;

use std::collections::BTreeMap;

use model::{Life, Model};
use script::Script;

use crate::Id;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::sight::{Override, Space, Transfer};

/// Plays the calls that any bytes spell.
pub fn play(bytes: &[u8]) {
    let mut script = Script::new(bytes);
    if script.one_in(3) { Game::<3>::new(script).play() } else { Game::<2>::new(script).play() }
}

struct Game<'a, const D: usize> {
    script: Script<'a>,
    space: Space<D>,
    model: Model<D>,
    /// How many ids are in play.
    ids: u8,
    /// Under `lod`: for how many flushes each pair has owed a move.
    owed: BTreeMap<(Life, Life), u32>,
    /// The targets that the events say are watched.
    watched: Vec<Life>,
}

impl<'a, const D: usize> Game<'a, D> {
    fn new(mut script: Script<'a>) -> Self {
        let (config, ids) = (script.config(D), script.pick(&[6, 20, 40, 160]));
        let mut space = Space::new(config.clone());
        // Without an observer of moves, batches get theirs another way.
        let hears_moves = script.one_in(2);
        for kind in
            [Kind::Leave, Kind::Enter, Kind::Batch, Kind::Watched].into_iter().chain(hears_moves.then_some(Kind::Move))
        {
            space.queue().attach(kind);
        }
        Self { script, space, model: Model::new(config), ids, owed: BTreeMap::new(), watched: Vec::new() }
    }

    fn play(mut self) {
        while !self.script.is_over() {
            match self.call() {
                Ok(()) if !self.model.config.deferred => self.compare_settling(usize::MAX),
                Ok(()) | Err(Error::OverLimit(_)) => assert!(self.space.queue().is_idle()),
                Err(error) => panic!("{error}"),
            }
            if self.model.config.deferred && self.script.one_in(4) {
                self.flush();
            }
            if self.script.one_in(8) {
                self.compare_reads();
            }
        }
    }

    fn is_limited(&self) -> bool {
        self.model.config.max_bytes < 1 << 20
    }

    fn id(&mut self) -> Id {
        Id::from(self.script.byte() % self.ids).wrapping_mul(0x5851_F42D_4C95_7F2D)
    }

    fn flush(&mut self) {
        let most = if self.is_limited() { usize::MAX } else { self.script.pick(&[usize::MAX, usize::MAX, 0, 1, 3]) };
        match self.space.flush(most) {
            Ok(()) => self.compare_settling(most),
            Err(_) => self.follow_stopped_flush(),
        }
    }

    fn call(&mut self) -> Result<()> {
        let (id, roll, layered) = (self.id(), self.script.byte(), self.model.config.layered);
        let Some(&life) = self.model.present.get(&id) else {
            let (position, profile) =
                (self.script.point(), self.script.profile(*self.space.default_profile(), layered));
            self.space.add(id, position, &profile)?;
            self.model.add(id, position, profile);
            return Ok(());
        };
        match roll {
            0..16 => self.remove(id),
            16 => self.thin_out(),
            17..40 => {
                let profile = self.script.profile(self.model.lives[life].profile, layered);
                self.space.set(id, &profile)?;
                self.model.change(id).profile = profile;
            }
            40..60 if self.script.stores_pairs() => self.set_override(id)?,
            60..72 if self.script.stores_pairs() => self.move_many()?,
            72..78 if self.script.stores_pairs() && !self.is_limited() => self.adopt(id)?,
            _ => {
                let to = self.script.step(self.model.lives[life].position);
                self.space.move_to(id, to)?;
                self.model.change(id).position = to;
            }
        }
        Ok(())
    }

    fn remove(&mut self, id: Id) {
        assert!(self.space.remove(id));
        self.model.remove(id);
    }

    /// Removes most entities, which makes a large space compact itself.
    fn thin_out(&mut self) {
        for id in self.model.present.keys().copied().skip(8).collect::<Vec<_>>() {
            self.remove(id);
            if !self.model.config.deferred {
                self.compare_settling(usize::MAX);
            }
        }
    }

    fn set_override(&mut self, watcher: Id) -> Result<()> {
        let state = self.script.pick(&[None, Some(Override::Always), Some(Override::Never), Some(Override::InRange)]);
        let target = self.id();
        if let Some(&target_life) = self.model.present.get(&target).filter(|_| target != watcher) {
            self.space.set_override(watcher, target, state)?;
            let pair = (self.model.present[&watcher], target_life);
            self.model.overrides.remove(&pair);
            self.model.overrides.extend(state.map(|state| (pair, state)));
            self.model.change(watcher);
        }
        Ok(())
    }

    fn move_many(&mut self) -> Result<()> {
        let (every, mut moves) = (self.script.pick(&[1, 1, 2, 9]), Vec::new());
        self.space.begin_staging();
        for (&id, &life) in self.model.present.iter().step_by(every) {
            let to = self.script.step(self.model.lives[life].position);
            self.space.stage(id, to)?;
            moves.push((id, to));
        }
        self.space.move_staged()?;
        moves.into_iter().for_each(|(id, to)| self.model.change(id).position = to);
        Ok(())
    }

    /// Hands an entity to the space that it is in, with some other view.
    fn adopt(&mut self, id: Id) -> Result<()> {
        if !self.model.waiting.is_empty() {
            return Ok(());
        }
        let (life, mut visible) = (self.model.present[&id], vec![self.id(), self.id(), self.id()]);
        visible.retain(|target| *target != id && self.model.present.contains_key(target));
        let (position, profile) = (self.script.point(), self.model.lives[life].profile);
        self.space.adopt(&Transfer { id, position, profile, visible: &visible, overrides: &[] })?;
        self.model.change(id).position = position;
        self.model.overrides.retain(|pair, _| pair.0 != life);
        self.model.pairs.retain(|pair| pair.0 != life);
        self.model.pairs.extend(visible.iter().map(|target| (life, self.model.present[target])));
        self.owed.retain(|pair, _| self.model.pairs.contains(pair));
        Ok(())
    }
}
