//! The invariants of a space, for tests.

use super::Space;
use crate::metric::Shape;
use crate::pairs::{VIEW, WATCHERS};

impl<const D: usize> Space<D> {
    /// Panics unless the indexes are sound and agree with the entities, and the counts with the pairs.
    pub fn validate(&self) {
        for (number, (field, layer)) in self.fields.iter().zip(&self.config.layers).enumerate() {
            let mut held = field.classes.validate().into_iter();
            for (slot, entity) in self.entities.iter() {
                let profile = self.config.in_layer(self.party(slot).profile, number);
                if profile.role.takes_part() {
                    let (level, entry) = held.next().expect("an entity is not indexed");
                    assert_eq!((level, entry.slot, entry.role), (field.level_of(&profile), slot, profile.role));
                    let in_its_cell =
                        layer.shape == Shape::Cell && field.metric.same_cell(&entry.position, &entity.position);
                    assert!(in_its_cell || entry.position == entity.position);
                }
            }
            assert!(held.next().is_none());
        }
        for (slot, entity) in self.entities.iter().filter(|_| self.stored) {
            assert!(!entity.under_review && (entity.waiting || !entity.stale));
            assert_eq!(self.pairs.list(slot, WATCHERS).len(), entity.watcher_count as usize);
            assert!(
                self.pairs.list(slot, VIEW).iter().all(|&target| self.pairs.list(target, WATCHERS).contains(&slot))
            );
        }
    }
}
