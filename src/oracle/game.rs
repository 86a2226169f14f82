//! Makes each call of a script on a space and on its model.

use super::listener::{Events, observe};
use super::referee::Referee;
use super::script::{Feature, Script};
use super::{explanations, reads, snapshots};
use crate::Id;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::geometry::Point;
use crate::index::Structure;
use crate::memory::DEFAULT_MAX_BYTES;
use crate::sight::{Override, SavedSpace, Space, Tile, Transfer};

const STATES: [Override; 3] = [Override::Always, Override::Never, Override::InRange];

pub struct Game<'a, const D: usize> {
    script: Script<'a>,
    space: Box<Space<D>>,
    referee: Referee<D>,
    /// Whether the space is now and then replaced by one that is restored from its snapshot.
    pub restores: bool,
}

impl<'a, const D: usize> Game<'a, D> {
    pub fn new(mut script: Script<'a>) -> Self {
        let config = script.config(D);
        let mut space = Box::new(Space::new(config.clone()));
        // Without an observer of moves, batches get theirs another way.
        observe(&mut space, script.one_in(2));
        Self { script, space, referee: Referee::new(config), restores: true }
    }

    /// Returns its events, for as long as the calls alone decide them.
    pub fn play(mut self) -> Vec<Events> {
        self.play_script();
        // However it stood at the cap, removing and flushing gets a space out.
        self.thin_out(0);
        (0..self.space.waiting_count().min(20)).for_each(|_| self.flush(usize::MAX));
        assert_eq!((self.space.waiting_count(), self.space.pair_count()), (0, 0));
        self.referee.transcript
    }

    /// The snapshot of the space as the script leaves it.
    pub fn snapshot_at_end(mut self) -> Vec<u8> {
        self.play_script();
        snapshots::of(&self.space)
    }

    fn play_script(&mut self) {
        while !self.script.is_over() {
            let id = self.script.id();
            self.change(|game| game.call(id));
            if self.script.one_in(if self.space.config().deferred { 4 } else { 16 }) {
                let most = self.script.pick(&[usize::MAX, usize::MAX, 0, 1, 3]);
                self.flush(most);
            }
            explanations::compare(&mut self.space, &self.referee, self.script.id(), self.script.ids().take(20));
            if self.script.one_in(8) {
                reads::compare(&mut self.space, &self.referee, &mut self.script);
            }
            match self.script.byte() {
                244..254 if self.restores => self.restore(),
                254 => self.crowd(),
                255 => self.thin_out(8),
                _ => {}
            }
        }
    }

    fn restore(&mut self) {
        let (snapshot, hears_moves) = (snapshots::of(&self.space), self.space.queue().wants(Kind::Move));
        self.space = SavedSpace::open(&snapshot, None).and_then(SavedSpace::restore).expect("a snapshot opens");
        self.space.validate();
        observe(&mut self.space, hears_moves);
    }

    /// Makes a call, which returns whether it changed anything, and has what it fires judged.
    fn change(&mut self, call: impl FnOnce(&mut Self) -> Result<bool>) {
        let outcome = call(self);
        self.check_memory();
        match outcome {
            Ok(true) if !self.space.config().deferred => self.referee.judge(&mut self.space, usize::MAX),
            Ok(_) | Err(Error::OverLimit(_) | Error::TilesOverLimit(..)) => assert!(self.space.queue().is_idle()),
            Err(error) => panic!("{error}"),
        }
    }

    /// Calls the space. A call that stops at the cap has made its change.
    fn make(&mut self, call: impl FnOnce(&mut Space<D>) -> Result<()>) -> Result<()> {
        let outcome = call(&mut self.space);
        let (config, has_some_waiting) = (self.space.config(), self.space.waiting_count() > 0);
        let is_stopped = matches!(outcome, Err(Error::Stopped(_)));
        // `remove` raises no error, and neither does a call after an earlier stop.
        if is_stopped || (has_some_waiting && !config.deferred) {
            assert!(has_some_waiting && config.max_bytes < DEFAULT_MAX_BYTES, "a stop for no reason");
            self.referee.lose_track();
        }
        if is_stopped { Ok(()) } else { outcome }
    }

    /// One watcher may subscribe to a thousand cells of a tower in 3D.
    fn check_memory(&self) {
        let config = self.space.config();
        let towers = config.layers.iter().filter(|layer| D == 3 && layer.structure == Structure::Tower).count();
        super::assert_near_cap(self.space.bytes().saturating_sub(towers * (256 << 10)), config.max_bytes);
    }

    fn flush(&mut self, most: usize) {
        if most < usize::MAX && self.space.config().deferred && self.script.has_loose_ticks() {
            self.referee.lose_track();
        }
        self.make(|space| space.flush(most)).expect("a flush is never refused");
        self.check_memory();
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
            86..106 if self.script.uses(Feature::Views) => self.turn(id),
            106..126 if self.script.uses(Feature::Tiles) => self.set_tiles(),
            126..166 if self.script.uses(Feature::Riders) => self.attach(id),
            166..176 if self.script.uses(Feature::Riders) => self.detach(id),
            200.. if self.script.has_teams() => self.move_many(),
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
        for id in self.referee.model.scene.present.keys().copied().skip(kept).collect::<Vec<_>>() {
            self.change(|game| game.remove(id));
        }
    }

    fn add(&mut self, id: Id, position: Point<D>) -> Result<bool> {
        let options = self.script.options(self.space.default_options().clone(), self.space.config(), D);
        self.make(|space| match options == *space.default_options() {
            true => space.add_default(id, position),
            false => space.add(id, position, options.clone()),
        })?;
        self.referee.model.scene.add(id, position, options);
        Ok(true)
    }

    fn remove(&mut self, id: Id) -> Result<bool> {
        self.make(|space| space.remove(id).then_some(()).ok_or(Error::UnknownId(id)))?;
        self.referee.model.scene.remove(id);
        Ok(true)
    }

    fn set(&mut self, id: Id) -> Result<bool> {
        let options = self.script.options(self.referee.model.scene.entity(id).options.clone(), self.space.config(), D);
        self.make(|space| space.set(id, options.clone()))?;
        self.referee.model.scene.change(id).options = options;
        Ok(true)
    }

    fn move_to(&mut self, id: Id) -> Result<bool> {
        let to = self.script.step(self.referee.model.scene.entity(id).position);
        if self.referee.model.scene.entity(id).parent.is_some() {
            assert!(self.space.move_to(id, to).is_err(), "a child was moved");
            return Ok(false);
        }
        self.make(|space| space.move_to(id, to))?;
        self.referee.model.scene.move_to(id, to);
        Ok(true)
    }

    fn turn(&mut self, id: Id) -> Result<bool> {
        let heading = self.script.heading();
        self.make(|space| space.turn(id, heading))?;
        self.referee.model.scene.change(id).options.heading = heading;
        Ok(true)
    }

    fn set_tiles(&mut self) -> Result<bool> {
        let (corner, rows) = self.script.tiles();
        let lengths: Vec<_> = rows.iter().map(Vec::len).collect();
        let read_row = |row: usize, tiles: &mut Vec<Tile>| {
            tiles.extend(rows[row].iter().copied().filter_map(Tile::from_character))
        };
        self.make(|space| space.set_tiles(corner, &lengths, read_row))?;
        self.referee.model.scene.write_tiles(corner, &rows);
        Ok(true)
    }

    fn attach(&mut self, child: Id) -> Result<bool> {
        let (parent, offset) = (self.script.id(), self.script.offset());
        if !self.space.has(parent) || !self.referee.model.scene.can_attach(child, parent) {
            assert!(self.space.attach(child, parent, offset).is_err(), "a cycle, a long chain or an unknown parent");
            return Ok(false);
        }
        self.make(|space| space.attach(child, parent, offset))?;
        self.referee.model.scene.attach(child, parent, offset);
        Ok(true)
    }

    fn detach(&mut self, child: Id) -> Result<bool> {
        let was_attached = self.referee.model.scene.entity(child).parent.is_some();
        self.make(|space| space.detach(child).map(|told| assert_eq!(told, was_attached)))?;
        self.referee.model.scene.detach(child);
        Ok(was_attached)
    }

    fn set_override(&mut self, watcher: Id) -> Result<bool> {
        let (state, target) = (STATES.get(usize::from(self.script.byte() % 4)).copied(), self.script.id());
        if target == watcher || !self.space.has(target) {
            return Ok(false);
        }
        self.make(|space| space.set_override(watcher, target, state))?;
        self.referee.model.scene.set_override(watcher, target, state);
        Ok(true)
    }

    fn move_many(&mut self) -> Result<bool> {
        let (every, mut moves) = (self.script.pick(&[1, 1, 2, 9]), Vec::new());
        let pile = self.script.one_in(4).then(|| self.script.point());
        self.space.begin_staging();
        let scene = &self.referee.model.scene;
        for &id in scene.present.keys().step_by(every).filter(|&&id| scene.entity(id).parent.is_none()) {
            let to = pile.unwrap_or_else(|| self.script.step(scene.entity(id).position));
            self.space.stage(id, to)?;
            moves.push((id, to));
        }
        let outcome = self.make(Space::move_staged);
        if outcome.is_err() && self.space.config().max_bytes < DEFAULT_MAX_BYTES {
            // Moves that are taken back keep their places in the line.
            self.referee.lose_track();
            return Ok(true);
        }
        outcome?;
        moves.into_iter().for_each(|(id, to)| self.referee.model.scene.move_to(id, to));
        Ok(true)
    }

    /// Hands over an entity that may be here already, with a view and overrides of any ids.
    fn adopt(&mut self, id: Id) -> Result<bool> {
        let mut visible = if self.script.one_in(2) { self.referee.listener.view_of(id) } else { Vec::new() };
        visible.extend((0..self.script.byte() % 4).map(|_| self.script.id()));
        let overrides: Vec<_> =
            (0..self.script.byte() % 3).map(|_| (self.script.id(), self.script.pick(&STATES))).collect();
        let options = self.script.options(self.space.default_options().clone(), self.space.config(), D);
        let parent = self.script.uses(Feature::Riders).then(|| (self.script.id(), self.script.offset()));
        let transfer =
            Transfer { id, position: self.script.point(), options, parent, visible: &visible, overrides: &overrides };
        if parent.is_some_and(|(parent, _)| !self.referee.model.scene.can_attach(id, parent)) {
            assert!(self.space.adopt(&transfer).is_err(), "a cycle or a long chain");
            return Ok(false);
        }
        self.make(|space| space.adopt(&transfer))?;
        self.referee.model.scene.take_over(&transfer);
        self.referee.replace_view(id, &visible);
        Ok(true)
    }

    fn release(&mut self, id: Id) -> Result<bool> {
        self.make(|space| space.release_view(id))?;
        self.referee.model.scene.release(id);
        self.referee.replace_view(id, &[]);
        Ok(true)
    }
}
