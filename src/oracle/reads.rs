//! Holds what a space answers to its events and to the model.

use super::listener::sorted;
use super::model::{Entity, Figure, Scene, Verdict, distance2};
use super::referee::Referee;
use super::script::Script;
use crate::Id;
use crate::geometry::{Aabb, Point};
use crate::query::{Filter, Query};
use crate::sight::{Options, Profile, Space, Status};

/// Asks some of everything.
pub fn compare<const D: usize>(space: &mut Space<D>, referee: &Referee<D>, script: &mut Script) {
    space.validate();
    let (scene, listener, id) = (&referee.model.scene, &referee.listener, script.id());
    let (mut visible, mut watchers) = (Vec::new(), Vec::new());
    space.reads().visible(id, &mut visible);
    space.reads().watchers(id, &mut watchers);
    assert_eq!((sorted(visible), sorted(watchers)), (listener.view_of(id), listener.watchers_of(id)));
    assert_eq!((space.count(), space.pair_count()), (scene.present.len(), listener.pairs.len()));
    let life = scene.present.get(&id).copied();
    assert_eq!(space.position(id), life.map(|life| scene.lives[life].position));
    assert_eq!(
        space.parent(id).map(|(parent, _)| parent),
        life.and_then(|life| scene.parent(life)).map(|parent| scene.lives[parent].id)
    );

    assert_eq!(space.options(id).map(without_status), life.map(|life| scene.lives[life].options.clone()));

    let (centre, other) = (script.point(), script.point::<D>());
    compare_round_queries(space, scene, centre, script);
    compare_box_query(space, scene, Aabb::at(centre).hull(&Aabb::at(other)));
    compare_watchers_at(space, scene, centre);
    if let Some((expected, tiles)) = scene.tiles.as_ref().zip(space.tiles().ok()) {
        assert_eq!(tiles.is_clear_between(&centre, &other), expected.is_clear(&centre, &other), "line_of_sight");
        assert_eq!(tiles.get(tiles.number_at(&centre)).character(), expected.at(&centre));
    }
}

fn without_status(options: Options) -> Options {
    Options { profile: Profile { status: Status::default(), ..options.profile }, ..options }
}

fn ask<const D: usize>(space: &mut Space<D>, query: Query<D>) -> Vec<Id> {
    let mut found = Vec::new();
    query.run(&mut space.reads(), Filter::default(), &mut found);
    found
}

/// The entities that pass a test, nearest to a point first. `found` answers what is open.
fn scan<const D: usize>(
    scene: &Scene<D>,
    from: Point<D>,
    found: &[Id],
    test: impl Fn(&Entity<D>) -> Verdict,
) -> Vec<Id> {
    let entities = scene.present.values().map(|&life| &scene.lives[life]);
    let passed = entities
        .filter(|entity| test(entity).allows(true) && (found.contains(&entity.id) || test(entity) == Verdict::Yes));
    let axes = if scene.config.height.is_some() { 2 } else { D };
    let mut ranked: Vec<_> = passed.map(|entity| (distance2(&from, &entity.position, axes), entity.id)).collect();
    ranked.sort_by(|a, b| a.partial_cmp(b).unwrap());
    ranked.into_iter().map(|(_, id)| id).collect()
}

fn compare_round_queries<const D: usize>(
    space: &mut Space<D>,
    scene: &Scene<D>,
    centre: Point<D>,
    script: &mut Script,
) {
    let (radius, count) = (script.pick(&[0.0, 5.0, 12.5, 1e12, f64::INFINITY]), script.pick(&[0, 1, 5, usize::MAX]));
    let height = scene.config.height;
    let is_near = |entity: &Entity<D>, body: Option<Figure>| {
        let is_level = height.is_none_or(|height| (entity.position[D - 1] - centre[D - 1]).abs() <= height);
        let apart = distance2(&centre, &entity.position, if height.is_some() { 2 } else { D });
        let touches = body.map(|body| Figure::Disc(radius).meets(&centre, 0.0, &body, &entity.position));
        Verdict::of(entity.options.profile.role.marker && is_level)
            .min(touches.unwrap_or(Verdict::of(apart <= radius * radius)))
    };
    let nearest = scan(scene, centre, &[], |entity| is_near(entity, None));
    assert_eq!(ask(space, Query::Nearest(centre, count, radius)), nearest[..count.min(nearest.len())], "nearest");
    let found = ask(space, Query::Segment(centre, centre, radius));
    assert_eq!(found, scan(scene, centre, &found, |entity| is_near(entity, entity.body())), "query_segment");
    let found = sorted(ask(space, Query::Circle(centre, radius)));
    assert_eq!(found, sorted(scan(scene, centre, &found, |entity| is_near(entity, entity.body()))), "query_circle");
}

fn compare_box_query<const D: usize>(space: &mut Space<D>, scene: &Scene<D>, area: Aabb<D>) {
    let floor = Figure::Rectangle([0.0; 2], [0, 1].map(|axis| area.max[axis] - area.min[axis]));
    let is_inside = |entity: &Entity<D>| {
        let is_level = (2..D).all(|axis| area.spans(axis, entity.position[axis]));
        let touches = entity.body().map(|body| floor.meets(&area.min, 0.0, &body, &entity.position));
        Verdict::of(entity.options.profile.role.marker && is_level)
            .min(touches.unwrap_or(Verdict::of(area.contains(&entity.position))))
    };
    let found = sorted(ask(space, Query::Box(area)));
    assert_eq!(found, sorted(scan(scene, area.min, &found, is_inside)), "query_box");
}

fn compare_watchers_at<const D: usize>(space: &mut Space<D>, scene: &Scene<D>, point: Point<D>) {
    let (marker, mut found) = (Entity::new(0, point, Options::from(&Profile::MARKER)), Vec::new());
    space.reads().watchers_at(point, Filter::default(), &mut found);
    let would_see = |entity: &Entity<D>| {
        let Profile { role, mask, .. } = entity.options.profile;
        Verdict::of(role.watcher && mask & 1 != 0).min(scene.range(entity, &marker).holds(false))
    };
    assert_eq!(sorted(scan(scene, point, &found, would_see)), sorted(found), "watchers_at");
}
