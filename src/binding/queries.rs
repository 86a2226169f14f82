//! The spatial queries of a space, and the arguments that a collider's share.

use std::f64::consts::TAU;
use std::ffi::c_int;

use super::common::XYZ;
use super::handle::{Handle, Receiver, narrow};
use super::host::on_space;
use super::lists;
use super::method::Method;
use super::options::Options;
use super::stack::Stack;
use super::value::Value;
use crate::geometry::Aabb;
use crate::query::{Filter, Query};

pub const METHODS: &[Method] = &[
    Method::plain("query_circle", circle),
    Method::plain("query_box", within_box),
    Method::plain("query_sector", sector),
    Method::plain("query_segment", segment),
    Method::plain("nearest", nearest),
    Method::plain("watchers_at", watchers_at),
];

/// What the options of a query ask for.
#[derive(Clone, Copy, Default)]
pub struct QueryOptions {
    pub filter: Filter,
    pub out: Option<c_int>,
}

impl QueryOptions {
    /// From the usual options at `index`, if there are any. May collect.
    pub fn at(handle: &Handle, index: c_int) -> Self {
        let options = handle.trailing(index, "options").map(|table| Options::read(table, &["mask", "except", "out"]));
        options.map_or_else(Self::default, |options| Self::of(&options, "mask"))
    }

    fn of<const N: usize>(options: &Options<N>, bits: &'static str) -> Self {
        Self { filter: read_filter(options, bits), out: options.get("out").map(Value::table) }
    }
}

pub fn read_filter<const N: usize>(options: &Options<N>, bits: &'static str) -> Filter {
    Filter { mask: options.get(bits).map(Value::bits), except: options.get("except").map(Value::integer) }
}

/// The two corners in the first arguments, and the index after them.
pub fn read_box(handle: &Handle) -> ([f64; 3], [f64; 3], c_int) {
    let (names, dims) = ([["min_x", "min_y", "min_z"], ["max_x", "max_y", "max_z"]], handle.dims as c_int);
    let (min, max) = (handle.point(2, names[0]), handle.point(2 + dims, names[1]));
    if let Some(axis) = (0..handle.dims).find(|&axis| min[axis] > max[axis]) {
        let (low, high) = (names[0][axis], names[1][axis]);
        handle.value(2 + dims + axis as c_int, high).must_be(format_args!("at least {low} ({})", min[axis]));
    }
    (min, max, 2 + 2 * dims)
}

/// The two ends in the first arguments, and the index after them.
pub fn read_segment(handle: &Handle) -> ([f64; 3], [f64; 3], c_int) {
    let dims = handle.dims as c_int;
    (handle.point(2, ["x1", "y1", "z1"]), handle.point(2 + dims, ["x2", "y2", "z2"]), 2 + 2 * dims)
}

/// The point in the first arguments, and the index after it.
pub fn read_point(handle: &Handle) -> ([f64; 3], c_int) {
    (handle.point(2, XYZ), 2 + handle.dims as c_int)
}

/// Runs a query, which is built anew for each number of dimensions, and returns its list.
macro_rules! answer {
    ($handle:ident, $options:expr, $query:expr) => {{
        let QueryOptions { filter, out } = $options;
        lists::push_list(&$handle, out, |world, list| {
            on_space!(*world, |space| $query.run(&mut space.reads(), filter, list))
        });
        1
    }};
}

extern "C-unwind" fn circle(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_circle", Receiver::Space);
    let (centre, next) = read_point(&handle);
    let radius = handle.value(next, "r").distance();
    answer!(handle, QueryOptions::at(&handle, next + 1), Query::Circle(narrow(centre), radius))
}

extern "C-unwind" fn within_box(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_box", Receiver::Space);
    let (min, max, next) = read_box(&handle);
    answer!(handle, QueryOptions::at(&handle, next), Query::Box(Aabb { min: narrow(min), max: narrow(max) }))
}

extern "C-unwind" fn sector(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_sector", Receiver::Space);
    let (apex, next) = read_point(&handle);
    let radius = handle.value(next, "r").distance();
    let heading = handle.value(next + 1, "heading").heading();
    let angle = handle.value(next + 2, "angle");
    let angle = angle.number("from 0 to 2 pi, in radians and not degrees", |angle| (0.0..=TAU).contains(&angle));
    answer!(handle, QueryOptions::at(&handle, next + 3), Query::Sector { apex: narrow(apex), radius, heading, angle })
}

extern "C-unwind" fn segment(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_segment", Receiver::Space);
    let (start, end, next) = read_segment(&handle);
    let radius = handle.value(next, "r").distance();
    answer!(handle, QueryOptions::at(&handle, next + 1), Query::Segment(narrow(start), narrow(end), radius))
}

extern "C-unwind" fn nearest(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "nearest", Receiver::Space);
    let (centre, next) = read_point(&handle);
    let count = handle.value(next, "k").count(0);
    let options =
        handle.trailing(next + 1, "options").map(|table| Options::read(table, &["mask", "except", "out", "within"]));
    let within = options.as_ref().and_then(|options| options.get("within")).map_or(f64::INFINITY, Value::distance);
    let options = options.map_or_else(QueryOptions::default, |options| QueryOptions::of(&options, "mask"));
    answer!(handle, options, Query::Nearest(narrow(centre), count, within))
}

extern "C-unwind" fn watchers_at(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "watchers_at", Receiver::Space);
    let (point, next) = read_point(&handle);
    let options = handle.trailing(next, "options").map(|table| Options::read(table, &["category", "except", "out"]));
    let QueryOptions { filter, out } =
        options.map_or_else(QueryOptions::default, |options| QueryOptions::of(&options, "category"));
    lists::push_list(&handle, out, |world, list| {
        on_space!(*world, |space| space.reads().watchers_at(narrow(point), filter, list))
    });
    1
}
