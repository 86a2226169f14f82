//! Holds what a space answers to its events and to the model.

use super::listener::sorted;
use super::model::{Model, distance2};
use super::referee::Referee;
use super::script::Script;
use crate::query::{Filter, Query};
use crate::sight::Space;

/// Asks some of everything.
pub fn compare<const D: usize>(space: &mut Space<D>, referee: &Referee<D>, script: &mut Script) {
    space.validate();
    let (Referee { model, listener, .. }, id, other) = (referee, script.id(), script.id());
    let (mut visible, mut watchers) = (Vec::new(), Vec::new());
    space.reads().visible(id, &mut visible);
    space.reads().watchers(id, &mut watchers);
    assert_eq!((sorted(visible), sorted(watchers)), (listener.view_of(id), listener.watchers_of(id)));
    assert_eq!(space.reads().sees(id, other), listener.pairs.contains(&(id, other)));
    assert_eq!((space.count(), space.pair_count()), (model.present.len(), listener.pairs.len()));
    assert_eq!(space.position(id), model.present.get(&id).map(|&life| model.lives[life].position));
    compare_queries(space, model, script);
}

fn compare_queries<const D: usize>(space: &mut Space<D>, model: &Model<D>, script: &mut Script) {
    let (centre, radius) = (script.point::<D>(), script.pick(&[0.0, 5.0, 12.5, 1e12, f64::INFINITY]));
    let (count, height) = (script.pick(&[0, 1, 5, usize::MAX]), model.config.height);
    let markers = model.lives.iter().filter(|entity| entity.present && entity.profile.role.marker);
    let mut near: Vec<_> = markers
        .filter(|entity| height.is_none_or(|height| (entity.position[D - 1] - centre[D - 1]).abs() <= height))
        .map(|entity| (distance2(&centre, &entity.position, if height.is_some() { 2 } else { D }), entity.id))
        .filter(|&(apart, _)| apart <= radius * radius)
        .collect();
    near.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let near: Vec<_> = near.into_iter().map(|(_, id)| id).collect();
    let mut ask = |query: Query<D>| {
        let mut found = Vec::new();
        query.run(&mut space.reads(), Filter::default(), &mut found);
        found
    };
    assert_eq!(ask(Query::Nearest(centre, count, radius)), near[..count.min(near.len())]);
    assert_eq!(ask(Query::Segment(centre, centre, radius)), near);
    assert_eq!(sorted(ask(Query::Circle(centre, radius))), sorted(near));
}
