//! A space's options: the constructors read them, and `config` gives them back.

use std::cmp::Ordering;
use std::ffi::c_int;

use super::caller::Caller;
use super::class::{SPACE, create};
use super::entity::{push_limit, read_limit};
use super::handle::{Handle, Receiver};
use super::host::{Attached, World, on_space};
use super::lists;
use super::method::Method;
use super::observers::{SPACE_EVENTS, attach_shorthands};
use super::options::Options;
use super::shapes::{Outlined, append_points, check_floor, push_view};
use super::stack::{Stack, Type};
use super::value::{Value, name_of};
use crate::geometry::MIN_CELL;
use crate::index::Structure;
use crate::memory::DEFAULT_MAX_BYTES;
use crate::metric::Shape;
use crate::sight::{Config, Layer, LodBand, MAX_LAYERS, MAX_LOD_BANDS, NO_LIMIT, Space, View};

macro_rules! constructors {
    ($($name:ident: $structure:expr,)*) => {
        pub const CONSTRUCTORS: &[Method] = &[$(Method::plain(stringify!($name), $name)),*];
        $(extern "C-unwind" fn $name(stack: Stack) -> c_int {
            new_space(stack, stringify!($name), $structure)
        })*
    };
}

constructors! {
    new_grid: Some(Structure::Grid),
    new_tower: Some(Structure::Tower),
    new_crosslist: Some(Structure::Crosslist),
    new_quadtree: Some(Structure::Quadtree),
    new_rtree: Some(Structure::Rtree),
    new_layered: None,
}

const STRUCTURES: [(&str, Structure); 5] = [
    ("grid", Structure::Grid),
    ("tower", Structure::Tower),
    ("crosslist", Structure::Crosslist),
    ("quadtree", Structure::Quadtree),
    ("rtree", Structure::Rtree),
];

const SHAPES: [(&str, Shape); 3] = [("circle", Shape::Circle), ("box", Shape::Box), ("cell", Shape::Cell)];

const LAYER_KEYS: [&str; 5] = ["radius", "margin", "shape", "cell_size", "index"];

const KEYS: [&str; 22] = [
    "radius",
    "margin",
    "shape",
    "cell_size",
    "index",
    "layers",
    "limit",
    "view",
    "tile_size",
    "dims",
    "height",
    "bounds",
    "deferred",
    "moves",
    "lod",
    "max_bytes",
    "on_enter",
    "on_leave",
    "on_move",
    "on_batch",
    "on_watched",
    "on_error",
];

/// Up to `N` items without the heap, which raising an error would leak.
#[derive(Clone, Copy)]
struct Few<T, const N: usize>([Option<T>; N]);

impl<T: Copy, const N: usize> Few<T, N> {
    fn of(count: usize, mut item: impl FnMut(usize) -> T) -> Self {
        Self(std::array::from_fn(|at| (at < count).then(|| item(at))))
    }

    fn iter(&self) -> impl Iterator<Item = T> {
        self.0.iter().map_while(|item| *item)
    }
}

/// A space of one structure, or with none a layered space.
fn new_space(stack: Stack, name: &'static str, structure: Option<Structure>) -> c_int {
    let caller = Caller::new(stack, name);
    stack.set_top(1);
    let options = Options::read(Value::new(caller, 1, "options"), &KEYS);
    let dims = read_dims(options.get("dims"));
    let deferred = options.get("deferred").is_some_and(Value::boolean);
    if dims == 2 {
        options.forbid(&["height"], "needs dims = 3");
    }
    if !deferred {
        options.forbid(&["lod"], "needs deferred = true");
    }
    let moves = options.get("moves").map(Value::boolean);
    if moves == Some(false) {
        options.forbid(&["lod", "on_move"], "needs move events; leave out moves = false");
    }
    let moves = moves.unwrap_or(options.get("on_move").is_some() || options.get("lod").is_some());
    let limit = options.get("limit").map_or(NO_LIMIT, read_limit);
    let height = options.get("height").map(Value::distance);
    let view = options.get("view").map(Outlined::read_view).filter(|view| !view.is_default());
    if view.is_some() {
        check_floor(options.require("view"), structure.is_none(), dims == 2 || height.is_some());
    }
    let tile_size = options.get("tile_size").map(read_cell_size);
    let bounds = options.get("bounds").map(|bounds| read_bounds(bounds, dims));
    let lod = options.get("lod").map(read_lod);
    let max_bytes = read_max_bytes(options.get("max_bytes"));
    let layers = match structure {
        Some(structure) => Few::of(1, |_| read_only_layer(&options, structure)),
        None => read_layers(&options),
    };
    let layer_names = stack.top();

    let handle = create(stack, name, SPACE, || {
        let (layers, layered) = (layers.iter().collect(), structure.is_none());
        let lod = lod.iter().flat_map(Few::iter).collect();
        let (view, polygon) = view.map(|view| view.take(stack)).unwrap_or_default();
        let config = Config {
            layers,
            layered,
            limit,
            view,
            polygon,
            tile_size,
            height,
            bounds,
            deferred,
            moves,
            lod,
            max_bytes,
        };
        if dims == 2 { World::Space2(Space::new(config).into()) } else { World::Space3(Space::new(config).into()) }
    });
    if structure.is_none() {
        handle.attach(Attached::Extras, layer_names);
    }
    attach_shorthands(&handle, &options, &SPACE_EVENTS);
    stack.set_top(1);
    1
}

pub fn read_dims(dims: Option<Value>) -> usize {
    dims.map_or(2, |dims| dims.number("2 or 3", |number| number == 2.0 || number == 3.0) as usize)
}

pub fn read_max_bytes(max_bytes: Option<Value>) -> usize {
    max_bytes.map_or(DEFAULT_MAX_BYTES, |value| value.count(1))
}

pub fn push_max_bytes(stack: Stack, max_bytes: usize) {
    match i64::try_from(max_bytes) {
        Ok(max_bytes) => stack.push_integer(max_bytes),
        Err(_) => stack.push_number(f64::INFINITY),
    }
}

fn read_bounds(bounds: Value, dims: usize) -> [[f64; 3]; 2] {
    let numbers: [f64; 6] = bounds.numbers(2 * dims, |value| value.coordinate());
    let corner = |first: usize| std::array::from_fn(|axis| if axis < dims { numbers[first + axis] } else { 0.0 });
    let (min, max) = (corner(0), corner(dims));
    if let Some(axis) = (0..dims).find(|&axis| min[axis] > max[axis]) {
        let (name, min, max) = (super::common::XYZ[axis], min[axis], max[axis]);
        bounds.caller.refuse(format_args!("bounds must have min_{name} <= max_{name}, got {min} and {max}"));
    }
    [min, max]
}

fn read_lod(lod: Value) -> Few<LodBand, MAX_LOD_BANDS> {
    let count = lod.array_length();
    if !(1..=MAX_LOD_BANDS).contains(&count) {
        lod.caller.refuse(format_args!("lod must be an array of 1 to {MAX_LOD_BANDS} bands, got {count}"));
    }
    let mut nearer = -1.0;
    Few::of(count, |at| {
        lod.element(at, |band| {
            let band = Options::read(band, &["distance", "every"]);
            let distance = Value { name: "a lod band's distance", ..band.require("distance") };
            nearer = distance.number("at least 0, and more than in the band before", |far| far >= 0.0 && far > nearer);
            let every = Value { name: "a lod band's every", ..band.require("every") };
            let is_period = |number: f64| (1.0..=1e9).contains(&number) && number.floor() == number;
            LodBand { distance: nearer, every: every.number("a whole number from 1 to 1e9", is_period) as u32 }
        })
    })
}

fn read_cell_size(size: Value) -> f64 {
    size.number("a finite number of at least 0.001", |size| size >= MIN_CELL && size.is_finite())
}

fn read_layer<const N: usize>(options: &Options<N>, radius: f64, structure: Structure) -> Layer {
    let default = Layer::new(structure, radius);
    Layer {
        structure: options.get("index").map_or(structure, |index| index.choice(&STRUCTURES)),
        shape: options.get("shape").map_or(default.shape, |shape| shape.choice(&SHAPES)),
        margin: options.get("margin").map_or(default.margin, Value::distance),
        cell_size: options.get("cell_size").map_or(default.cell_size, read_cell_size),
        radius,
    }
}

fn read_only_layer<const N: usize>(options: &Options<N>, structure: Structure) -> Layer {
    options.forbid(&["layers"], "is an option of aoi.new_layered");
    let radius =
        options.require("radius").number("a positive finite number", |radius| radius > 0.0 && radius.is_finite());
    let layer = read_layer(options, radius, structure);
    if layer.structure != structure {
        options.require("index").must_be(format_args!("\"{}\" for this constructor", name_of(&STRUCTURES, structure)));
    }
    layer
}

/// Also pushes the array of the layers' names. They are sorted, so that no table's order reaches the events.
fn read_layers<const N: usize>(options: &Options<N>) -> Few<Layer, MAX_LAYERS> {
    options.forbid(&LAYER_KEYS, "belongs in each of the layers");
    let layers = options.require("layers");
    let (caller, stack) = (layers.caller, layers.caller.stack);
    stack.push_table(0, 0);
    let (names, mut count) = (stack.top(), 0);
    layers.for_each_key(|key| {
        if stack.type_of(key) != Type::String {
            Value::new(caller, key, "a name in layers").must_be("a string");
        }
        let order_at =
            |at| Value::new(caller, names, "layers").element(at, |name| stack.compare_strings(name.index, key));
        let at = (0..count).take_while(|&at| order_at(at) == Some(Ordering::Less)).count();
        if order_at(at) == Some(Ordering::Equal) {
            return;
        } else if count == MAX_LAYERS {
            caller.refuse(format_args!("layers must have at most {MAX_LAYERS} layers, got more"));
        }
        for later in (at..count).rev() {
            stack.raw_get(names, later as i64 + 1);
            stack.raw_set(names, later as i64 + 2);
        }
        stack.push_copy(key);
        stack.raw_set(names, at as i64 + 1);
        count += 1;
    });
    if count == 0 {
        caller.refuse(format_args!("layers must have at least one layer, got none"));
    }
    Few::of(count, |at| {
        stack.raw_get(names, at as i64 + 1);
        stack.get(layers.index);
        let layer = Options::read(Value::new(caller, names + 1, "each of the layers"), &LAYER_KEYS);
        let radius = Value { name: "a layer's radius", ..layer.require("radius") };
        let layer = read_layer(&layer, radius.number("a positive number", |radius| radius > 0.0), Structure::Grid);
        stack.set_top(names);
        layer
    })
}

pub extern "C-unwind" fn config(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "config", Receiver::Space);
    // Each field is fetched by itself, since a copy of the whole would be on the heap.
    macro_rules! setting {
        ($($field:tt)*) => { handle.core(|host| on_space!(host.world, |space| space.config().$($field)*)) };
    }
    stack.push_table(0, 12);
    if setting!(layered) {
        stack.set_field("layers", || {
            stack.push_table(0, 0);
            for at in 0..setting!(layers.len()) {
                super::entity::push_layer_name(&handle, at);
                stack.push_table(0, 5);
                set_layer_fields(stack, setting!(layers[at]));
                stack.set(-3);
            }
        });
    } else {
        set_layer_fields(stack, setting!(layers[0]));
    }
    stack.set_field("limit", || push_limit(stack, setting!(limit)));
    stack.set_field("dims", || stack.push_integer(handle.dims as i64));
    stack.set_field("deferred", || stack.push_boolean(setting!(deferred)));
    stack.set_field("moves", || stack.push_boolean(setting!(moves)));
    stack.set_field("max_bytes", || push_max_bytes(stack, setting!(max_bytes)));
    if let Some(height) = setting!(height) {
        stack.set_field("height", || stack.push_number(height));
    }
    if setting!(view) != View::Default {
        let push_corners = || {
            lists::push_numbers(&handle, |world, words| {
                on_space!(*world, |space| append_points(&space.config().polygon, words))
            })
        };
        stack.set_field("view", || push_view(stack, setting!(view), push_corners));
    }
    if let Some(size) = setting!(tile_size) {
        stack.set_field("tile_size", || stack.push_number(size));
    }
    if let Some(corners) = setting!(bounds) {
        let push = |at: usize| stack.push_number(corners[at / handle.dims][at % handle.dims]);
        stack.set_field("bounds", || stack.push_array(2 * handle.dims, push));
    }
    if let bands @ 1.. = setting!(lod.len()) {
        stack.set_field("lod", || stack.push_array(bands, |at| push_band(stack, setting!(lod[at]))));
    }
    1
}

fn set_layer_fields(stack: Stack, layer: Layer) {
    stack.set_field("index", || stack.push_str(name_of(&STRUCTURES, layer.structure)));
    stack.set_field("shape", || stack.push_str(name_of(&SHAPES, layer.shape)));
    for (name, number) in [("radius", layer.radius), ("margin", layer.margin), ("cell_size", layer.cell_size)] {
        stack.set_field(name, || stack.push_number(number));
    }
}

fn push_band(stack: Stack, band: LodBand) {
    stack.push_table(0, 2);
    stack.set_field("distance", || stack.push_number(band.distance));
    stack.set_field("every", || stack.push_integer(band.every.into()));
}
