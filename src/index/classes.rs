//! Classes: one index for each kind and scale of entity, so that a giant or an oddity slows no one else's search.

use super::{Entry, Index, Item, Layout, Place, Structure};
use crate::Slot;
use crate::geometry::Aabb;
use crate::memory::{self, Footprint};

/// The entities that have one key.
pub struct Class<const D: usize, Key, Summary> {
    pub key: Key,
    pub count: usize,
    /// What the owner wants to know about the members as a whole.
    pub summary: Summary,
    pub index: Box<dyn Index<D>>,
}

/// Each slot is in at most one class, so searching all classes finds nothing twice.
pub struct Classes<const D: usize, Key, Summary> {
    pub structure: Structure,
    /// By rising key. None is empty, unless it is the only one.
    pub classes: Vec<Class<D, Key, Summary>>,
    places: Vec<Place>,
}

impl<const D: usize, Key: Copy + Ord, Summary: Default> Classes<D, Key, Summary> {
    pub fn new(structure: Structure) -> Self {
        Self { structure, classes: Vec::new(), places: Vec::new() }
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&Class<D, Key, Summary>> {
        self.classes.iter().find(|class| class.key == key)
    }

    /// Makes the class of a key that has none.
    pub fn open(&mut self, key: Key, layout: &Layout<D>) {
        self.classes.retain(|class| class.count > 0);
        let class = Class { key, count: 0, summary: Summary::default(), index: self.structure.build(layout) };
        self.classes.reserve_exact(1);
        self.classes.insert(self.classes.partition_point(|other| other.key < key), class);
    }

    /// Returns the summary of the class.
    #[inline]
    pub fn insert(&mut self, key: Key, item: &Item<D>) -> &mut Summary {
        memory::cover(&mut self.places, item.entry.slot);
        let at = self.position_of(key);
        let class = &mut self.classes[at];
        class.count += 1;
        class.index.insert(item, &mut self.places);
        &mut class.summary
    }

    #[inline]
    pub fn remove(&mut self, key: Key, slot: Slot) {
        let (at, is_alone) = (self.position_of(key), self.classes.len() == 1);
        let class = &mut self.classes[at];
        class.index.remove(slot, &mut self.places);
        class.count -= 1;
        match class.count {
            0 if is_alone => class.summary = Summary::default(),
            0 => drop(self.classes.remove(at)),
            _ => {}
        }
    }

    /// Returns the summary of the class, and what [`Index::update`] does.
    #[inline]
    pub fn update(&mut self, key: Key, item: &Item<D>) -> (&mut Summary, bool) {
        let at = self.position_of(key);
        let class = &mut self.classes[at];
        let has_grown = class.index.update(item, &mut self.places);
        (&mut class.summary, has_grown)
    }

    #[inline]
    pub fn prefetch(&self, key: Key, slot: Slot) {
        self.classes[self.position_of(key)].index.prefetch(self.places[slot as usize]);
    }

    pub fn summary_mut(&mut self, key: Key) -> &mut Summary {
        let at = self.position_of(key);
        &mut self.classes[at].summary
    }

    pub fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.classes.iter().for_each(|class| class.index.outline(boxes));
    }

    pub fn bytes(&self) -> usize {
        self.classes.bytes() + self.places.bytes() + self.classes.iter().map(|class| class.index.bytes()).sum::<usize>()
    }

    /// Panics unless every index is sound. Returns what they hold, with its key, by slot.
    #[cfg_attr(not(any(test, feature = "oracle")), allow(dead_code))]
    pub fn validate(&self) -> Vec<(Key, Entry<D>)> {
        let mut held = Vec::new();
        for class in &self.classes {
            let entries = class.index.validate(&self.places);
            assert_eq!(entries.len(), class.count);
            held.extend(entries.into_iter().map(|entry| (class.key, entry)));
        }
        held.sort_by_key(|(_, entry)| entry.slot);
        held
    }

    #[inline]
    fn position_of(&self, key: Key) -> usize {
        self.classes.iter().position(|class| class.key == key).expect("the class is open")
    }
}
