//! Who must look again when some tiles have changed.

use crate::Slot;
use crate::geometry::{Aabb, greater, lesser};
use crate::index::{Scratch, Search};
use crate::metric::Shape;
use crate::sight::scene::{ClassBounds, ClassKey, Scene};

/// Lists at least one end of each pair whose line may pass through an area. One may come twice.
///
/// Such a pair is no longer than the sum of its ends' scales. So the area is near the end with the greater scale.
pub fn ends_near<const D: usize>(scene: &Scene<D>, area: &Aabb<2>) -> Vec<Slot> {
    let (mut answer, mut ends) = (Scratch::default(), Vec::new());
    for (number, layer) in scene.layers().iter().enumerate() {
        let classes = &layer.classes.classes;
        let cells = if layer.metric.shape == Shape::Cell { 2.0 * layer.metric.cell_size } else { 0.0 };
        let widest_marker =
            classes.iter().map(|class| marker_scale(&class.summary.bounds, class.key)).fold(0.0, greater);
        let reach_of = |bounds: &ClassBounds, as_marker: f64| {
            let as_watcher = bounds.watchers.filter(|watchers| watchers.minds_walls).map(|watchers| watchers.scale());
            let reach = greater(
                as_watcher.map_or(-1.0, |scale| scale + lesser(scale, widest_marker)),
                if as_marker > 0.0 { 2.0 * as_marker } else { -1.0 },
            );
            (reach >= 0.0).then(|| area.widened([(reach + cells) * 1.001; 2]))
        };
        for class in classes {
            let Some(around) = reach_of(&class.summary.bounds, marker_scale(&class.summary.bounds, class.key)) else {
                continue;
            };
            let all = class.summary.area;
            let search = Aabb::from_axes(|axis| {
                if axis < 2 { (around.min[axis], around.max[axis]) } else { (all.min[axis], all.max[axis]) }
            });
            let found = class.index.search(&Search::area(search), &mut answer);
            for entry in found.picks.iter().flat_map(|&pick| found.blocks[pick as usize].entries()) {
                let bounds = ClassBounds::of(&scene.config().in_layer(scene.profile(entry.slot), number));
                let path = scene
                    .details()
                    .path(entry.slot)
                    .as_flattened()
                    .iter()
                    .fold(0.0, |extent, x| greater(extent, x.abs()));
                let around = reach_of(&bounds, marker_scale(&bounds, ClassKey::default()) + path);
                if around.is_some_and(|around| around.contains(&[entry.position[0], entry.position[1]])) {
                    ends.push(entry.slot);
                }
            }
        }
    }
    ends
}

/// No tile hides a marker whose beacon is infinite. A class does not know how long its paths are.
fn marker_scale(bounds: &ClassBounds, key: ClassKey) -> f64 {
    match bounds.markers.filter(|markers| markers.beacon.min.is_finite()) {
        Some(_) if key.has(ClassKey::PATHS) => f64::INFINITY,
        markers => markers.map_or(0.0, |markers| markers.scale()),
    }
}
