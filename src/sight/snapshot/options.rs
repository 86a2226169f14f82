//! The options of a space and of its entities, to the stored form and back. Reading refuses all that a call would.

use std::f64::consts::TAU;

use super::schema;
use crate::Group;
use crate::geometry::{MIN_CELL, Point, WORLD};
use crate::index::{Role, Structure};
use crate::metric::Shape;
use crate::plane::Xy;
use crate::sight::scene::{
    Body, Config, Layer, LayerRoles, Lists, LodBand, MAX_GROUPS, MAX_LAYERS, MAX_LOD_BANDS, MAX_POINTS, NO_LIMIT,
    Options, Override, Profile, Tie, View,
};
use crate::snapshot::{Flaw, Result, ensure};

/// Each is stored as its place here.
const STRUCTURES: [Structure; 5] =
    [Structure::Grid, Structure::Tower, Structure::Crosslist, Structure::Quadtree, Structure::Rtree];
const SHAPES: [Shape; 3] = [Shape::Circle, Shape::Box, Shape::Cell];
pub const OVERRIDES: [Override; 3] = [Override::Always, Override::Never, Override::InRange];

pub fn code_of<T: PartialEq>(choices: &[T], choice: T) -> u32 {
    choices.iter().position(|other| *other == choice).expect("every choice has a code") as u32
}

pub fn choice_of<T: Copy>(choices: &[T], code: u32) -> Result<T> {
    choices.get(code as usize).copied().ok_or(Flaw::Wrong("options"))
}

pub fn write_config(config: &Config, dims: usize) -> schema::Header {
    let write_layer = |&Layer { structure, shape, radius, margin, cell_size }| schema::Layer {
        index: code_of(&STRUCTURES, structure),
        shape: code_of(&SHAPES, shape),
        radius,
        margin,
        cell_size,
    };
    // Naming every field makes a new option an error here, until it is saved too.
    let Config { layers, layered, limit, view, polygon, tile_size, height, bounds, deferred, moves, lod, max_bytes } =
        config;
    schema::Header {
        dims: dims as u32,
        layers: layers.iter().map(write_layer).collect(),
        layered: *layered,
        limit: (*limit != NO_LIMIT).then_some(*limit),
        view: write_view(*view),
        polygon: polygon.as_flattened().to_vec(),
        tile_size: *tile_size,
        height: *height,
        bounds: bounds.map_or_else(Vec::new, |corners| corners.as_flattened().to_vec()),
        deferred: *deferred,
        moves: *moves,
        lod: lod.iter().map(|&LodBand { distance, every }| schema::LodBand { distance, every }).collect(),
        max_bytes: (*max_bytes != usize::MAX).then_some(*max_bytes as u64),
        ..schema::Header::default()
    }
}

pub fn read_config(header: &schema::Header) -> Result<Config> {
    let &schema::Header { dims, layered, tile_size, height, deferred, moves, .. } = header;
    let polygon = read_points(&header.polygon, 3)?;
    let config = Config {
        layers: header.layers.iter().map(|layer| read_layer(layer, layered)).collect::<Result<_>>()?,
        layered,
        limit: header.limit.unwrap_or(NO_LIMIT),
        view: with_corners(read_view(&header.view)?, &polygon)?,
        polygon,
        tile_size,
        height,
        bounds: read_bounds(&header.bounds)?,
        deferred,
        moves,
        lod: header.lod.iter().map(|&schema::LodBand { distance, every }| LodBand { distance, every }).collect(),
        max_bytes: header.max_bytes.and_then(|max_bytes| max_bytes.try_into().ok()).unwrap_or(usize::MAX),
    };
    let has_sound_lod = config.lod.len() <= if deferred && moves { MAX_LOD_BANDS } else { 0 }
        && config.lod.iter().all(|band| band.distance >= 0.0 && band.every > 0)
        && config.lod.is_sorted_by(|near, far| near.distance < far.distance);
    let is_sound = (2..=3).contains(&dims)
        && (1..=if layered { MAX_LAYERS } else { 1 }).contains(&config.layers.len())
        && tile_size.is_none_or(is_cell_size)
        && height.is_none_or(|height| dims == 3 && is_distance(height))
        && (config.view == View::Default || has_floor(&config, dims as usize))
        && config.max_bytes > 0
        && has_sound_lod;
    ensure(is_sound, "options").map(|()| config)
}

fn read_layer(layer: &schema::Layer, layered: bool) -> Result<Layer> {
    let &schema::Layer { index, shape, radius, margin, cell_size } = layer;
    let has_radius = radius > 0.0 && (layered || radius.is_finite());
    ensure(has_radius && is_distance(margin) && is_cell_size(cell_size), "layers")?;
    Ok(Layer {
        structure: choice_of(&STRUCTURES, index)?,
        shape: choice_of(&SHAPES, shape)?,
        radius,
        margin,
        cell_size,
    })
}

fn read_bounds(numbers: &[f64]) -> Result<Option<[[f64; 3]; 2]>> {
    if numbers.is_empty() {
        return Ok(None);
    }
    let (min, max) = numbers.split_at(numbers.len() / 2);
    let corners @ [min, max] = [read_point(min)?, read_point(max)?];
    ensure((0..3).all(|axis| min[axis] <= max[axis]), "bounds").map(|()| Some(corners))
}

pub fn write_profile(profile: &Profile, config: &Config) -> schema::Profile {
    let Profile {
        role,
        radius,
        margin,
        beacon,
        seen_within,
        category,
        mask,
        limit,
        priority,
        view,
        body,
        through_walls,
        fog,
        layers,
        status,
    } = *profile;
    let bits = |has: fn(Role) -> bool| {
        let role_in = |layer| if config.layered { layers.get(layer) } else { role };
        (0..config.layers.len()).map(|layer| u32::from(has(role_in(layer))) << layer).sum()
    };
    schema::Profile {
        watches: bits(|role| role.watcher),
        is_seen: bits(|role| role.marker),
        radius,
        margin,
        beacon,
        seen_within: seen_within.is_finite().then_some(seen_within),
        category,
        mask,
        limit: (limit != NO_LIMIT).then_some(limit),
        priority,
        view: write_view(view),
        body: match body {
            Body::Point | Body::Path => Vec::new(),
            Body::Disc(radius) => vec![radius],
            Body::Rectangle(size) => size.to_vec(),
        },
        is_path: body == Body::Path,
        through_walls,
        fog,
        lists_view: status.stores_view,
    }
}

/// A polygon has no corners yet: see [`read_options`].
pub fn read_profile(saved: &schema::Profile, config: &Config, dims: usize) -> Result<Profile> {
    let &schema::Profile { watches, is_seen, radius, margin, beacon, category, mask, priority, fog, .. } = saved;
    let role_in = |layer: usize| Role { watcher: watches >> layer & 1 != 0, marker: is_seen >> layer & 1 != 0 };
    let layers = (0..config.layers.len()).fold(LayerRoles::default(), |all, layer| all.with(layer, role_in(layer)));
    let body = match (&saved.body[..], saved.is_path) {
        ([], false) => Body::Point,
        ([], true) => Body::Path,
        (&[radius], false) => Body::Disc(radius),
        (&[width, height], false) => Body::Rectangle([width, height]),
        _ => return Err(Flaw::Wrong("bodies")),
    };
    let profile = Profile {
        role: layers.overall(),
        radius,
        margin,
        beacon,
        seen_within: saved.seen_within.unwrap_or(f64::INFINITY),
        category,
        mask,
        limit: saved.limit.unwrap_or(NO_LIMIT),
        priority,
        view: read_view(&saved.view)?,
        body,
        through_walls: saved.through_walls,
        fog,
        layers: if config.layered { layers } else { Profile::MARKER.layers },
        status: Profile::MARKER.status,
    };
    let suits_layers = [radius, margin, beacon] == [0.0; 3] && profile.seen_within == f64::INFINITY && fog == 0;
    let is_sound = [radius, margin, beacon, profile.seen_within].into_iter().all(is_distance)
        && saved.body.iter().all(|&length| is_distance(length) && length <= 2.0 * WORLD)
        && ((profile.view, body) == (View::Default, Body::Point) || has_floor(config, dims))
        && (!config.layered || suits_layers);
    ensure(is_sound, "options of entities").map(|()| profile)
}

pub fn write_lists(place: usize, Lists { polygon, path, groups }: &Lists) -> schema::Lists {
    let list = |tie: Tie| groups[tie as usize].to_vec();
    schema::Lists {
        place: place as u32,
        polygon: polygon.as_flattened().to_vec(),
        path: path.as_flattened().to_vec(),
        groups: list(Tie::Member),
        only_for: list(Tie::OnlyFor),
        always_for: list(Tie::AlwaysFor),
        shares_with: list(Tie::SharesWith),
    }
}

/// All options of one entity but its heading.
pub fn read_options(profile: &Profile, saved: Option<&schema::Lists>, config: &Config) -> Result<Options> {
    let mut lists = Lists::default();
    if let Some(saved) = saved {
        (lists.polygon, lists.path) = (read_points(&saved.polygon, 3)?, read_points(&saved.path, 2)?);
        lists.groups[Tie::Member as usize] = read_groups(&saved.groups)?;
        lists.groups[Tie::OnlyFor as usize] = read_groups(&saved.only_for)?;
        lists.groups[Tie::AlwaysFor as usize] = read_groups(&saved.always_for)?;
        lists.groups[Tie::SharesWith as usize] = read_groups(&saved.shares_with)?;
        ensure(!config.layered || saved.shares_with.is_empty(), "groups")?;
    }
    ensure((profile.body == Body::Path) != lists.path.is_empty(), "bodies")?;
    let profile = Profile { view: with_corners(profile.view, &lists.polygon)?, ..*profile };
    Ok(Options { profile, heading: 0.0, lists: lists.boxed() })
}

pub fn read_groups(groups: &[Group]) -> Result<Box<[Group]>> {
    let is_new = |at: usize| !groups[..at].contains(&groups[at]);
    ensure(groups.len() <= MAX_GROUPS && (0..groups.len()).all(is_new), "groups").map(|()| groups.into())
}

#[inline]
pub fn read_point<const D: usize>(coordinates: &[f64]) -> Result<Point<D>> {
    let is_in_world = |point: &Point<D>| point.iter().all(|coordinate| coordinate.abs() <= WORLD);
    coordinates.try_into().ok().filter(is_in_world).ok_or(Flaw::Wrong("coordinates"))
}

/// None, or at least `least`.
fn read_points(coordinates: &[f64], least: usize) -> Result<Box<[Xy]>> {
    ensure(coordinates.is_empty() || (least..=MAX_POINTS).contains(&(coordinates.len() / 2)), "outlines")?;
    coordinates.chunks(2).map(read_point).collect()
}

fn write_view(view: View) -> Option<schema::View> {
    let none = schema::View::default();
    match view {
        View::Default => None,
        View::Rectangle(size) => Some(schema::View { size: size.to_vec(), ..none }),
        View::Wedge { angle, near, .. } => Some(schema::View { angle_and_near: vec![angle, near], ..none }),
        View::Polygon { .. } => Some(schema::View { is_polygon: true, ..none }),
    }
}

fn read_view(view: &Option<schema::View>) -> Result<View> {
    let Some(view) = view else { return Ok(View::Default) };
    match (&view.size[..], &view.angle_and_near[..], view.is_polygon) {
        (&[width, height], [], false) if is_distance(width) && is_distance(height) => {
            Ok(View::Rectangle([width, height]))
        }
        ([], &[angle, near], false) if angle > 0.0 && angle <= TAU && is_distance(near) => Ok(View::wedge(angle, near)),
        ([], [], true) => Ok(View::polygon(&[])),
        _ => Err(Flaw::Wrong("shapes of views")),
    }
}

fn with_corners(view: View, corners: &[Xy]) -> Result<View> {
    ensure(matches!(view, View::Polygon { .. }) != corners.is_empty(), "shapes of views")?;
    Ok(if corners.is_empty() { view } else { View::polygon(corners) })
}

fn has_floor(config: &Config, dims: usize) -> bool {
    !config.layered && (dims == 2 || config.height.is_some())
}

/// A space never holds -0 as a distance.
fn is_distance(number: f64) -> bool {
    number >= 0.0 && number.is_sign_positive()
}

fn is_cell_size(size: f64) -> bool {
    size >= MIN_CELL && size.is_finite()
}
