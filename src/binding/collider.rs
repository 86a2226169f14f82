//! The constructor and the methods of a collider.

use std::ffi::c_int;

use super::caller::{Alternatives, Caller};
use super::class::{COLLIDER, create};
use super::common::XYZ;
use super::delivery::{self, Reply};
use super::handle::{Handle, Receiver, narrow, pad};
use super::host::{Attached, World, on_collider};
use super::lists;
use super::method::Method;
use super::observers::{COLLIDER_EVENTS, attach_shorthands};
use super::options::Options;
use super::queries::{QueryOptions, read_box, read_filter, read_point, read_segment};
use super::settings::{push_max_bytes, read_dims, read_max_bytes};
use super::stack::{Stack, Type};
use super::value::{Value, name_of};
use crate::Id;
use crate::collision::{Collider, Fixture, NOTATIONS, Shape, Solid};
use crate::error::{Error, Result};
use crate::geometry::{Aabb, WORLD};
use crate::index::Structure;

pub const METHODS: &[Method] = &[
    Method::delivering("add", add),
    Method::delivering("set", set),
    Method::delivering("remove", remove),
    Method::delivering("step", step),
    Method::plain("get", get),
    Method::plain("hits", hits),
    Method::plain("config", config),
    Method::plain("query_point", query_point),
    Method::plain("query_box", query_box),
    Method::plain("query_circle", query_circle),
    Method::plain("raycast", raycast),
    Method::plain("raycast_all", raycast_all),
];

const TREES: [(&str, Structure); 2] = [("quadtree", Structure::Quadtree), ("rtree", Structure::Rtree)];

/// The options of a body: one for each shape, then those of every body.
const BODY_KEYS: [&str; NOTATIONS.len() + 4] = {
    let mut keys = [""; NOTATIONS.len() + 4];
    let mut at = 0;
    while at < keys.len() {
        keys[at] = match at.checked_sub(NOTATIONS.len()) {
            None => NOTATIONS[at].option,
            Some(at) => ["category", "mask", "enabled", "on_collide"][at],
        };
        at += 1;
    }
    keys
};

/// The options that a table names.
#[derive(Clone, Copy)]
struct Patch {
    shape: Option<(usize, [f64; 3])>,
    category: Option<u32>,
    mask: Option<u32>,
    enabled: Option<bool>,
    /// The index of a function, or of `false` for none.
    on_collide: Option<c_int>,
}

impl Patch {
    /// May collect.
    fn read(handle: &Handle, table: Value) -> Self {
        let options = Options::read(table, &BODY_KEYS);
        let length =
            |value: Value| value.number("a number from 0 to 2e12", |length| (0.0..=2.0 * WORLD).contains(&length));
        let mut shapes = NOTATIONS.iter().enumerate().filter_map(|(number, notation)| {
            let value = options.get(notation.option)?;
            Some((number, if notation.per_axis { value.numbers(handle.dims, length) } else { [length(value); 3] }))
        });
        let (shape, None) = (shapes.next(), shapes.next()) else { refuse_shapes(handle, "several") };
        let is_false = |index| handle.stack().type_of(index) == Type::Boolean && !handle.stack().is_true(index);
        Self {
            shape,
            category: options.get("category").map(Value::bits),
            mask: options.get("mask").map(Value::bits),
            enabled: options.get("enabled").map(Value::boolean),
            on_collide: options.get("on_collide").map(|f| if is_false(f.index) { f.index } else { f.callable() }),
        }
    }

    fn over<const D: usize>(&self, base: Fixture<D>, callback: i64) -> Fixture<D> {
        Fixture {
            shape: self.shape.map_or(base.shape, |(notation, lengths)| Shape::new(notation, narrow(lengths))),
            category: self.category.unwrap_or(base.category),
            mask: self.mask.unwrap_or(base.mask),
            enabled: self.enabled.unwrap_or(base.enabled),
            callback: if self.on_collide.is_some() { callback } else { base.callback },
        }
    }
}

fn refuse_shapes(handle: &Handle, got: &str) -> ! {
    let shapes = Alternatives(NOTATIONS.iter().map(|notation| notation.option));
    handle.caller.refuse(format_args!("options must have one of {shapes}, got {got}"))
}

pub extern "C-unwind" fn new(stack: Stack) -> c_int {
    let caller = Caller::new(stack, "new_collider");
    stack.set_top(1);
    if stack.is_nil(1) {
        stack.push_table(0, 0);
        stack.replace(1);
    }
    let keys = &["dims", "index", "max_bytes", "on_collide", "on_separate", "on_error"];
    let options = Options::read(Value::new(caller, 1, "options"), keys);
    let (dims, max_bytes) = (read_dims(options.get("dims")), read_max_bytes(options.get("max_bytes")));
    let structure = options.get("index").map_or(Structure::Quadtree, |index| index.choice(&TREES));
    let handle = create(stack, "new_collider", COLLIDER, || match dims {
        2 => World::Collider2(Collider::new(structure, max_bytes).into()),
        _ => World::Collider3(Collider::new(structure, max_bytes).into()),
    });
    stack.push_table(0, 0);
    handle.attach(Attached::Extras, stack.top());
    attach_shorthands(&handle, &options, &COLLIDER_EVENTS);
    stack.set_top(1);
    1
}

/// Keeps the function at an index as a body's callback, or with none forgets it. May raise for a new one.
fn keep_callback(handle: &Handle, callback: i64, function: Option<c_int>) {
    let stack = handle.stack();
    if callback != 0 {
        handle.push_attached(Attached::Extras);
        function.map_or_else(|| stack.push_nil(), |function| stack.push_copy(function));
        stack.raw_set(-2, callback);
        stack.pop(1);
    }
}

fn callback_of(handle: &Handle, id: Id) -> i64 {
    handle.core(|host| on_collider!(host.world, |world| world.fixture(id).map_or(0, |fixture| fixture.callback)))
}

/// Makes a change that may give a body a callback. A body keeps its number, so that queued calls reach the new one.
fn change_body(handle: &Handle, id: Id, patch: &Patch, make: impl Fn(&mut World, i64) -> Option<Result<()>>) -> c_int {
    let (old, function) = (callback_of(handle, id), patch.on_collide.filter(|&index| handle.stack().is_true(index)));
    let is_first = old == 0 && function.is_some();
    let mut callback = if function.is_some() { old } else { 0 };
    if is_first {
        callback = handle.with(|host| {
            host.last_callback += 1;
            host.last_callback
        });
        // This may run out of memory, so it comes before the change.
        keep_callback(handle, callback, function);
    }
    let outcome = handle.core(|host| make(&mut host.world, callback));
    match outcome {
        Ok(()) if patch.on_collide.is_some() => keep_callback(handle, old, function),
        Err(_) if is_first => keep_callback(handle, callback, None),
        _ => {}
    }
    delivery::change(handle, |_| Some(outcome))
}

extern "C-unwind" fn add(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "add", Receiver::Collider);
    let (id, position, next) = (handle.value(2, "id").integer(), handle.point(3, XYZ), 3 + handle.dims as c_int);
    let patch = Patch::read(&handle, handle.trailing(next, "options").unwrap_or(handle.value(next, "options")));
    if patch.shape.is_none() {
        refuse_shapes(&handle, "none");
    }
    change_body(&handle, id, &patch, |world, callback| {
        on_collider!(*world, |world| world.add(id, narrow(position), &patch.over(Fixture::POINT, callback)))
    })
}

extern "C-unwind" fn set(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "set", Receiver::Collider);
    let (id, patch) = (handle.value(2, "id").integer(), Patch::read(&handle, handle.value(3, "options")));
    change_body(&handle, id, &patch, |world, callback| {
        on_collider!(*world, |world| {
            world.fixture(id).ok_or(Error::UnknownId(id)).and_then(|old| world.set(id, &patch.over(old, callback)))
        })
    })
}

extern "C-unwind" fn remove(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "remove", Receiver::Collider);
    let id = handle.value(2, "id").integer();
    keep_callback(&handle, callback_of(&handle, id), None);
    delivery::change(&handle, |host| on_collider!(host.world, |world| Ok(Reply::Flag(world.remove(id)))))
}

extern "C-unwind" fn step(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "step", Receiver::Collider);
    delivery::tick(&handle, |host| on_collider!(host.world, |world| world.step()))
}

extern "C-unwind" fn get(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "get", Receiver::Collider);
    let id = handle.value(2, "id").integer();
    let found = handle.core(|host| {
        on_collider!(host.world, |world| world.fixture(id).map(
            |Fixture { shape, category, mask, enabled, callback }| {
                (shape.notation().0, pad(shape.notation().1), category, mask, enabled, callback)
            }
        ))
    });
    let Some((notation, lengths, category, mask, enabled, callback)) = found else {
        stack.push_nil();
        return 1;
    };
    handle.push_attached(Attached::Extras);
    let callbacks = stack.top();
    stack.push_table(0, 5);
    stack.set_field(NOTATIONS[notation].option, || match NOTATIONS[notation].per_axis {
        true => stack.push_array(handle.dims, |axis| stack.push_number(lengths[axis])),
        false => stack.push_number(lengths[0]),
    });
    stack.set_field("category", || stack.push_integer(category.into()));
    stack.set_field("mask", || stack.push_integer(mask.into()));
    stack.set_field("enabled", || stack.push_boolean(enabled));
    stack.set_field("on_collide", || stack.raw_get(callbacks, callback));
    1
}

extern "C-unwind" fn hits(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "hits", Receiver::Collider);
    let id = handle.value(2, "id").integer();
    lists::push_list(&handle, lists::out(&handle, 3), |world, list| on_collider!(*world, |world| world.hits(id, list)));
    1
}

extern "C-unwind" fn config(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "config", Receiver::Collider);
    let (structure, max_bytes) = handle.core(|host| on_collider!(host.world, |world| world.config()));
    stack.push_table(0, 3);
    stack.set_field("dims", || stack.push_integer(handle.dims as i64));
    stack.set_field("index", || stack.push_str(name_of(&TREES, structure)));
    stack.set_field("max_bytes", || push_max_bytes(stack, max_bytes));
    1
}

/// Returns the bodies that overlap a box rounded by `radius`. The query's options are at index `options`.
fn overlapping(handle: &Handle, min: [f64; 3], max: [f64; 3], radius: f64, options: c_int) -> c_int {
    let QueryOptions { filter, out } = QueryOptions::at(handle, options);
    lists::push_list(handle, out, |world, list| {
        on_collider!(*world, |world| world.finder().query(
            &Solid { core: Aabb { min: narrow(min), max: narrow(max) }, radius },
            filter,
            list
        ))
    });
    1
}

extern "C-unwind" fn query_point(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_point", Receiver::Collider);
    let (point, next) = read_point(&handle);
    overlapping(&handle, point, point, 0.0, next)
}

extern "C-unwind" fn query_box(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_box", Receiver::Collider);
    let (min, max, next) = read_box(&handle);
    overlapping(&handle, min, max, 0.0, next)
}

extern "C-unwind" fn query_circle(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "query_circle", Receiver::Collider);
    let (centre, next) = read_point(&handle);
    overlapping(&handle, centre, centre, handle.value(next, "r").distance(), next + 1)
}

extern "C-unwind" fn raycast(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "raycast", Receiver::Collider);
    let (start, end, next) = read_segment(&handle);
    let options = handle.trailing(next, "options").map(|table| Options::read(table, &["mask", "except"]));
    let filter = options.map(|options| read_filter(&options, "mask")).unwrap_or_default();
    let first = handle.core(|host| {
        on_collider!(host.world, |world| {
            world
                .finder()
                .raycast(narrow(start), narrow(end), filter)
                .map(|(id, point, fraction)| (id, pad(point), fraction))
        })
    });
    let Some((id, point, fraction)) = first else {
        stack.push_nil();
        return 1;
    };
    stack.push_integer(id);
    point[..handle.dims].iter().chain([&fraction]).for_each(|&number| stack.push_number(number));
    2 + handle.dims as c_int
}

extern "C-unwind" fn raycast_all(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "raycast_all", Receiver::Collider);
    let (start, end, next) = read_segment(&handle);
    let QueryOptions { filter, out } = QueryOptions::at(&handle, next);
    lists::push_list(&handle, out, |world, list| {
        on_collider!(*world, |world| world.finder().raycast_all(narrow(start), narrow(end), filter, list))
    });
    1
}
