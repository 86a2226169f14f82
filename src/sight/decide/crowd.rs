//! The commonest markers of a scene, packed for a tick in which many look at them.

use crate::geometry::Aabb;
use crate::index::Packed;
use crate::memory;
use crate::metric::Shape;
use crate::sight::scene::{ClassKey, Scene};

/// Fewer surveys than this are not worth packing for. The tests' scenes are small, and must get there too.
const FEWEST_SURVEYS: usize = if cfg!(any(test, feature = "oracle")) { 3 } else { 64 };

/// What one survey saves pays for packing about so many markers.
const MARKERS_PER_SURVEY: usize = 16;

/// All classes whose markers are like those of the largest. A survey searches them as one.
#[derive(Default)]
pub struct Crowd<const D: usize> {
    pub packed: Packed<D>,
    /// A bit for each of those classes, by its place. None is set between changes.
    pub classes: u64,
}

impl<const D: usize> Crowd<D> {
    /// Whether packing may pay for so many surveys.
    pub fn may_pay(scene: &Scene<D>, surveys: usize) -> bool {
        // A tree follows the density, and its `cell_size` may be far from how far the watchers look.
        let layer = &scene.layers()[0];
        let is_flat_grid = D == 2 && !scene.config().layered && layer.classes.structure.has_cells();
        is_flat_grid
            && layer.metric.shape != Shape::Cell
            && surveys >= FEWEST_SURVEYS
            && scene.slot_count() <= MARKERS_PER_SURVEY * surveys
    }

    /// Packs markers of some of these `categories`.
    pub fn pack(&mut self, scene: &Scene<D>, categories: u32) {
        let layer = &scene.layers()[0];
        let candidates = || {
            let classes = layer.classes.classes.iter().take(u64::BITS as usize).enumerate();
            classes.filter(|(_, class)| {
                class.summary.bounds.markers.is_some_and(|markers| markers.any_category & categories != 0)
                    && !class.key.has(ClassKey::PATHS | ClassKey::RIDERS)
            })
        };
        let Some((_, largest)) = candidates().max_by_key(|(_, class)| class.count) else { return };
        let alike = || candidates().filter(|(_, class)| class.summary.bounds.markers == largest.summary.bounds.markers);

        let (members, mut area) = (&mut self.packed.members, Aabb::EMPTY);
        memory::recycle(members);
        scene.for_each_with(
            |profile, key| profile.role.marker && alike().any(|(_, class)| class.key == key),
            |slot| {
                memory::push(members, slot);
                area = area.hull(&Aabb::at(*scene.position(slot)).on_floor());
            },
        );
        if self.packed.fill(area, layer.cell_at(largest.key.level), |slot| scene.position(slot)) {
            self.classes = alike().map(|(place, _)| 1 << place).sum();
        }
    }
}
