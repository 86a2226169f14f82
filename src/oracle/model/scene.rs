//! What the calls have made of the model, and which entities wait to be settled.

use std::array;
use std::collections::BTreeMap;

use super::entity::{Entity, Life};
use super::range::Range;
use super::tiles::Tiles;
use crate::Id;
use crate::geometry::{Point, WORLD};
use crate::index::Role;
use crate::sight::{Config, LayerRoles, MAX_LAYERS, Options, Override, Transfer};

pub struct Scene<const D: usize> {
    pub config: Config,
    pub lives: Vec<Entity<D>>,
    pub present: BTreeMap<Id, Life>,
    pub overrides: BTreeMap<(Life, Life), Override>,
    pub tiles: Option<Tiles>,
    pub waiting: Vec<Life>,
}

impl<const D: usize> Scene<D> {
    pub fn new(config: Config) -> Self {
        let (lives, present, overrides, waiting) = Default::default();
        Self { tiles: config.tile_size.map(Tiles::new), config, lives, present, overrides, waiting }
    }

    pub fn entity(&self, id: Id) -> &Entity<D> {
        &self.lives[self.present[&id]]
    }

    pub fn range<'a>(&'a self, watcher: &'a Entity<D>, target: &'a Entity<D>) -> Range<'a, D> {
        Range { config: &self.config, tiles: self.tiles.as_ref(), watcher, target }
    }

    pub fn parent(&self, life: Life) -> Option<Life> {
        self.lives[life].parent.map(|(parent, _)| parent)
    }

    pub fn has_removal_waiting(&self, id: Id) -> bool {
        self.waiting.iter().any(|&life| self.lives[life].id == id && !self.lives[life].present)
    }

    /// Puts an entity in line, and returns it to be changed.
    pub fn change(&mut self, id: Id) -> &mut Entity<D> {
        let life = self.present[&id];
        if !self.waiting.contains(&life) {
            self.waiting.push(life);
        }
        &mut self.lives[life]
    }

    pub fn add(&mut self, id: Id, position: Point<D>, options: Options) {
        self.present.insert(id, self.lives.len());
        self.lives.push(Entity::new(id, position, options));
        self.change(id);
    }

    pub fn remove(&mut self, id: Id) {
        self.children(id).into_iter().for_each(|child| self.change(child).parent = None);
        self.change(id).present = false;
        self.present.remove(&id);
    }

    pub fn move_to(&mut self, id: Id, to: Point<D>) {
        self.change(id).position = to;
        self.children(id).into_iter().for_each(|child| self.follow_parent(child));
    }

    /// Whom that concerns is not known, so all wait.
    pub fn write_tiles(&mut self, corner: [f64; 2], rows: &[Vec<u8>]) {
        self.tiles.as_mut().expect("the space has tiles").write(&corner, rows);
        self.present.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| _ = self.change(id));
    }

    pub fn set_override(&mut self, watcher: Id, target: Id, state: Option<Override>) {
        let pair = (self.present[&watcher], self.present[&target]);
        self.overrides.remove(&pair);
        self.overrides.extend(state.map(|state| (pair, state)));
        self.change(watcher);
    }

    /// An `adopt`, but for the view.
    pub fn take_over(&mut self, transfer: &Transfer<D>) {
        let Transfer { id, position, ref options, parent, overrides, .. } = *transfer;
        if !self.present.contains_key(&id) {
            self.add(id, position, options.clone());
        }
        self.change(id).options = options.clone();
        self.detach(id);
        self.move_to(id, position);
        if let Some((parent, offset)) = parent.filter(|(parent, _)| self.present.contains_key(parent)) {
            self.attach(id, parent, offset);
        }
        self.drop_overrides(id);
        for &(target, state) in overrides {
            if target != id && self.present.contains_key(&target) {
                self.set_override(id, target, Some(state));
            }
        }
    }

    /// A `release`, but for the view.
    pub fn release(&mut self, id: Id) {
        let profile = &mut self.change(id).options.profile;
        let only_marker = |layer| Role { watcher: false, ..profile.layers.get(layer) };
        profile.layers = (0..MAX_LAYERS).fold(LayerRoles::default(), |all, layer| all.with(layer, only_marker(layer)));
        profile.role.watcher = false;
        self.drop_overrides(id);
    }

    /// Whether that makes no cycle, and no chain of more than 8 attachments. Either may be absent.
    pub fn can_attach(&self, child: Id, parent: Id) -> bool {
        let above = std::iter::successors(self.present.get(&parent).copied(), |&life| self.parent(life));
        let above: Vec<_> = above.map(|life| self.lives[life].id).collect();
        child != parent && !above.contains(&child) && above.len() + self.attachments_below(child) <= 8
    }

    pub fn attach(&mut self, child: Id, parent: Id, offset: [f64; D]) {
        let (parent, entity) = (self.present[&parent], self.change(child));
        entity.parent = Some((parent, offset));
        entity.settled_parent.take_if(|&mut old| old != parent);
        self.follow_parent(child);
        // A child that was removed in this tick does not follow its old family when that is rearranged.
        self.lives.iter_mut().filter(|entity| !entity.present).for_each(|entity| entity.settled_parent = None);
    }

    pub fn detach(&mut self, child: Id) {
        if self.entity(child).parent.is_some() {
            let entity = self.change(child);
            (entity.parent, entity.settled_parent) = (None, None);
        }
    }

    fn drop_overrides(&mut self, watcher: Id) {
        let life = self.present[&watcher];
        self.overrides.retain(|pair, _| pair.0 != life);
    }

    fn children(&self, parent: Id) -> Vec<Id> {
        let is_child = |&(_, &life): &(&Id, &Life)| self.parent(life).is_some_and(|life| self.lives[life].id == parent);
        self.present.iter().filter(is_child).map(|(&id, _)| id).collect()
    }

    fn attachments_below(&self, id: Id) -> usize {
        self.children(id).into_iter().map(|child| 1 + self.attachments_below(child)).max().unwrap_or(0)
    }

    fn follow_parent(&mut self, child: Id) {
        let (parent, offset) = self.entity(child).parent.expect("a child has a parent");
        let from = self.lives[parent].position;
        self.move_to(child, array::from_fn(|axis| (from[axis] + offset[axis]).clamp(-WORLD, WORLD)));
    }
}
