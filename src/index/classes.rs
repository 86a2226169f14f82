//! Size classes: one index for each scale of entity, so that a giant widens no one else's search.

use super::{Entry, Index, Item, Layout, Place, Scratch, Structure};
use crate::Slot;
use crate::geometry::Aabb;
use crate::memory::{self, Footprint};

/// The entities of one scale.
pub struct Class<const D: usize, Summary> {
    pub level: u8,
    pub count: usize,
    /// What the owner wants to know about the members as a whole.
    pub summary: Summary,
    pub index: Box<dyn Index<D>>,
}

/// Each slot is in at most one class, so searching all classes finds nothing twice.
pub struct Classes<const D: usize, Summary> {
    pub structure: Structure,
    /// By rising level. Only level 0 is kept while empty.
    pub classes: Vec<Class<D, Summary>>,
    pub places: Vec<Place>,
    pub scratch: Scratch<D>,
}

impl<const D: usize, Summary: Default> Classes<D, Summary> {
    pub fn new(structure: Structure) -> Self {
        Self { structure, classes: Vec::new(), places: Vec::new(), scratch: Scratch::default() }
    }

    #[inline]
    pub fn has_level(&self, level: u8) -> bool {
        self.classes.iter().any(|class| class.level == level)
    }

    /// Makes the class of a level that has none.
    pub fn open(&mut self, level: u8, layout: &Layout<D>) {
        let class = Class { level, count: 0, summary: Summary::default(), index: self.structure.build(layout) };
        self.classes.reserve_exact(1);
        self.classes.insert(self.position_of(level), class);
    }

    #[inline]
    pub fn insert(&mut self, level: u8, item: &Item<D>) {
        memory::cover(&mut self.places, item.entry.slot);
        let at = self.position_of(level);
        let class = &mut self.classes[at];
        class.count += 1;
        class.index.insert(item, &mut self.places);
    }

    #[inline]
    pub fn remove(&mut self, level: u8, slot: Slot) {
        let at = self.position_of(level);
        let class = &mut self.classes[at];
        class.index.remove(slot, &mut self.places);
        class.count -= 1;
        if class.count == 0 && level > 0 {
            self.classes.remove(at);
        }
    }

    /// See [`Index::update`].
    #[inline(always)]
    pub fn update(&mut self, level: u8, item: &Item<D>) -> bool {
        let at = self.position_of(level);
        self.classes[at].index.update(item, &mut self.places)
    }

    pub fn summary_mut(&mut self, level: u8) -> &mut Summary {
        let at = self.position_of(level);
        &mut self.classes[at].summary
    }

    pub fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.classes.iter().for_each(|class| class.index.outline(boxes));
    }

    pub fn bytes(&self) -> usize {
        self.classes.bytes()
            + self.places.bytes()
            + self.scratch.bytes()
            + self.classes.iter().map(|class| class.index.bytes()).sum::<usize>()
    }

    /// Panics unless every index is sound. Returns what they hold, with its level, by slot.
    #[cfg_attr(not(any(test, feature = "oracle")), allow(dead_code))]
    pub fn validate(&self) -> Vec<(u8, Entry<D>)> {
        let mut held = Vec::new();
        for class in &self.classes {
            let entries = class.index.validate(&self.places);
            assert_eq!(entries.len(), class.count);
            held.extend(entries.into_iter().map(|entry| (class.level, entry)));
        }
        held.sort_by_key(|(_, entry)| entry.slot);
        held
    }

    #[inline(always)]
    fn position_of(&self, level: u8) -> usize {
        self.classes.iter().take_while(|class| class.level < level).count()
    }
}
