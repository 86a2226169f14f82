//! The options `view` and `body`: read from tables, and given back as tables.

use std::f64::consts::TAU;
use std::ffi::c_int;

use super::caller::Alternatives;
use super::options::Options;
use super::stack::{Stack, Type};
use super::value::Value;
use crate::geometry::WORLD;
use crate::plane::Xy;
use crate::sight::{Body, MAX_POINTS, View};

/// A view or a body. Its points, if it has any, wait in a checked table on the stack.
#[derive(Clone, Copy)]
pub struct Outlined<T> {
    shape: T,
    points: Option<c_int>,
}

impl Outlined<View> {
    /// May collect.
    pub fn read_view(view: Value) -> Self {
        if is_false(view) {
            return Self { shape: View::Default, points: None };
        }
        let options = Options::read(view, &["size", "angle", "near", "polygon", "radius"]);
        options.forbid(&["radius"], "goes beside view, not in it; a view has size, angle or polygon");
        match only_kind(view, &options, ["size", "angle", "polygon"]) {
            (1, angle) => {
                let angle = angle.number("above 0 and at most 2 pi, in radians and not degrees", |angle| {
                    angle > 0.0 && angle <= TAU
                });
                Self { shape: View::wedge(angle, options.get("near").map_or(0.0, Value::distance)), points: None }
            }
            (kind, value) => {
                options.forbid(&["near"], "belongs to a view with an angle");
                match kind {
                    0 => Self { shape: View::Rectangle(value.numbers(2, Value::distance)), points: None },
                    _ => Self { shape: View::polygon(&[]), points: Some(read_points(value, 3)) },
                }
            }
        }
    }

    pub fn is_default(&self) -> bool {
        self.shape == View::Default
    }

    /// The view and its corners. It runs no Lua.
    pub fn take(&self, stack: Stack) -> (View, Box<[Xy]>) {
        let corners = points_at(stack, self.points);
        (if self.points.is_some() { View::polygon(&corners) } else { self.shape }, corners)
    }
}

impl Outlined<Body> {
    /// May collect.
    pub fn read_body(body: Value) -> Self {
        if is_false(body) {
            return Self { shape: Body::Point, points: None };
        }
        let length = |value: Value| {
            value.number("a number from 0 to 2e12", |length| (0.0..=2.0 * WORLD).contains(&length)) + 0.0
        };
        match only_kind(body, &Options::read(body, &["radius", "size", "path"]), ["radius", "size", "path"]) {
            (0, radius) => Self { shape: Body::Disc(length(radius)), points: None },
            (1, size) => Self { shape: Body::Rectangle(size.numbers(2, length)), points: None },
            (_, path) => Self { shape: Body::Path, points: Some(read_points(path, 2)) },
        }
    }

    pub fn is_default(&self) -> bool {
        self.shape == Body::Point
    }

    /// The body and its points. It runs no Lua.
    pub fn take(&self, stack: Stack) -> (Body, Box<[Xy]>) {
        (self.shape, points_at(stack, self.points))
    }
}

/// Refuses a view or a body in a space that cannot have one.
pub fn check_floor(value: Value, is_layered: bool, has_floor: bool) {
    if is_layered {
        value.caller.refuse(format_args!("{} does not apply in a layered space", value.name));
    } else if !has_floor {
        value
            .caller
            .refuse(format_args!("{} lies on the floor, so a space with dims = 3 needs height for it", value.name));
    }
}

/// Pushes a value that [`Outlined::read_view`] accepts. May collect.
pub fn push_view(stack: Stack, view: View, push_corners: impl FnOnce()) {
    match view {
        View::Default => stack.push_boolean(false),
        View::Rectangle(size) => push_kind(stack, "size", || stack.push_array(2, |axis| stack.push_number(size[axis]))),
        View::Wedge { angle, near, .. } => {
            push_kind(stack, "angle", || stack.push_number(angle));
            if near > 0.0 {
                stack.set_field("near", || stack.push_number(near));
            }
        }
        View::Polygon { .. } => push_kind(stack, "polygon", push_corners),
    }
}

/// Pushes a value that [`Outlined::read_body`] accepts. May collect.
pub fn push_body(stack: Stack, body: Body, push_points: impl FnOnce()) {
    match body {
        Body::Point => stack.push_boolean(false),
        Body::Disc(radius) => push_kind(stack, "radius", || stack.push_number(radius)),
        Body::Rectangle(size) => push_kind(stack, "size", || stack.push_array(2, |axis| stack.push_number(size[axis]))),
        Body::Path => push_kind(stack, "path", push_points),
    }
}

/// Appends the coordinates of some points, for `lists::push_numbers`.
pub fn append_points(points: &[Xy], words: &mut Vec<i64>) {
    words.extend(points.as_flattened().iter().map(|coordinate| coordinate.to_bits() as i64));
}

fn push_kind(stack: Stack, kind: &str, push: impl FnOnce()) {
    stack.push_table(0, 2);
    stack.set_field(kind, push);
}

fn is_false(value: Value) -> bool {
    match value.caller.stack.type_of(value.index) {
        Type::Boolean if !value.boolean() => true,
        Type::Table | Type::Userdata => false,
        _ => value.must_be("a table or false"),
    }
}

/// The number and the value of the one kind that a table names.
fn only_kind<'call, const N: usize>(
    table: Value,
    options: &Options<'call, N>,
    kinds: [&'static str; 3],
) -> (usize, Value<'call>) {
    let mut given = kinds.iter().enumerate().filter_map(|(number, kind)| Some((number, options.get(kind)?)));
    match (given.next(), given.next()) {
        (Some(only), None) => only,
        (first, _) => {
            let (name, kinds, got) =
                (table.name, Alternatives(kinds.into_iter()), if first.is_some() { "several" } else { "none" });
            table.caller.refuse(format_args!("{name} must have one of {kinds}, got {got}"))
        }
    }
}

fn read_points(points: Value, least: usize) -> c_int {
    let (name, count) = (points.name, points.array_length());
    if count % 2 == 1 {
        points.caller.refuse(format_args!(
            "{name} must have an x and a y for each point, got an odd number of coordinates ({count})"
        ));
    } else if !(least..=MAX_POINTS).contains(&(count / 2)) {
        points.caller.refuse(format_args!("{name} must have {least} to {MAX_POINTS} points, got {}", count / 2));
    }
    points.checked_copy(count, |coordinate| _ = coordinate.coordinate())
}

fn points_at(stack: Stack, table: Option<c_int>) -> Box<[Xy]> {
    let mut points = vec![[0.0; 2]; table.map_or(0, |table| stack.raw_length(table) / 2)];
    table.into_iter().for_each(|table| _ = stack.get_numbers(table, 1, points.as_flattened_mut()));
    points.into()
}
