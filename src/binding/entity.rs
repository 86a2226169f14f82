//! An entity's options: read from a table, and given back as one.

use super::caller::Excerpt;
use super::handle::Handle;
use super::host::{Attached, on_space};
use super::options::Options;
use super::stack::Stack;
use super::value::{Value, name_of};
use crate::index::Role;
use crate::sight::{LayerRoles, NO_LIMIT, Profile};

const MODES: [(&str, Role); 5] = [
    ("wm", Role::BOTH),
    ("mw", Role::BOTH),
    ("w", Role::WATCHER),
    ("m", Role::MARKER),
    ("", Role { watcher: false, marker: false }),
];

const KEYS: [&str; 10] =
    ["mode", "radius", "margin", "beacon", "seen_within", "category", "mask", "limit", "priority", "layers"];

/// The options that a table names. They are laid over a profile only once no more Lua can run.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    role: Option<Role>,
    radius: Option<f64>,
    margin: Option<f64>,
    beacon: Option<f64>,
    seen_within: Option<f64>,
    category: Option<u32>,
    mask: Option<u32>,
    limit: Option<u32>,
    priority: Option<i64>,
    layers: Option<LayerRoles>,
}

impl Patch {
    /// The options of a new entity, from a table if there is one. May collect.
    #[inline(always)]
    pub fn for_new_entity(handle: &Handle, table: Option<Value>) -> Self {
        let patch = table.map_or_else(Self::default, |table| Self::read(handle, table));
        if patch.layers.is_none() && layer_count(handle).is_some() {
            handle
                .caller
                .refuse(format_args!("options.layers must map layers to modes, as in {{near = \"wm\"}}, got nil"));
        }
        patch
    }

    /// May collect.
    pub fn read(handle: &Handle, table: Value) -> Self {
        let options = Options::read(table, &KEYS);
        let layers = match layer_count(handle) {
            Some(count) => {
                let replaced = ["mode", "radius", "margin", "beacon", "seen_within"];
                options.forbid(&replaced, "does not apply in a layered space, where layers stands in for it");
                options.get("layers").map(|layers| read_layer_roles(handle, layers, count))
            }
            None => {
                options.forbid(&["layers"], "applies only in a space from aoi.new_layered");
                None
            }
        };
        Self {
            role: options.get("mode").map(|mode| mode.choice(&MODES)).or(layers.map(LayerRoles::overall)),
            radius: options.get("radius").map(Value::distance),
            margin: options.get("margin").map(Value::distance),
            beacon: options.get("beacon").map(Value::distance),
            seen_within: options.get("seen_within").map(Value::distance),
            category: options.get("category").map(Value::bits),
            mask: options.get("mask").map(Value::bits),
            limit: options.get("limit").map(read_limit),
            priority: options.get("priority").map(Value::integer),
            layers,
        }
    }

    #[inline(always)]
    pub fn over(&self, base: &Profile) -> Profile {
        Profile {
            role: self.role.unwrap_or(base.role),
            radius: self.radius.unwrap_or(base.radius),
            margin: self.margin.unwrap_or(base.margin),
            beacon: self.beacon.unwrap_or(base.beacon),
            seen_within: self.seen_within.unwrap_or(base.seen_within),
            category: self.category.unwrap_or(base.category),
            mask: self.mask.unwrap_or(base.mask),
            limit: self.limit.unwrap_or(base.limit),
            priority: self.priority.unwrap_or(base.priority),
            layers: self.layers.unwrap_or(base.layers),
            status: base.status,
        }
    }
}

/// Pushes a table that [`Patch::read`] accepts. May collect.
pub fn push_profile(handle: &Handle, profile: &Profile) {
    let stack = handle.stack();
    stack.push_table(0, 9);
    if let Some(count) = layer_count(handle) {
        stack.set_field("layers", || {
            stack.push_table(0, 0);
            for layer in (0..count).filter(|&layer| profile.layers.get(layer).takes_part()) {
                push_layer_name(handle, layer);
                stack.push_str(name_of(&MODES, profile.layers.get(layer)));
                stack.set(-3);
            }
        });
    } else {
        stack.set_field("mode", || stack.push_str(name_of(&MODES, profile.role)));
        let Profile { radius, margin, beacon, seen_within, .. } = *profile;
        for (name, distance) in
            [("radius", radius), ("margin", margin), ("beacon", beacon), ("seen_within", seen_within)]
        {
            stack.set_field(name, || stack.push_number(distance));
        }
    }
    stack.set_field("category", || stack.push_integer(profile.category.into()));
    stack.set_field("mask", || stack.push_integer(profile.mask.into()));
    stack.set_field("limit", || push_limit(stack, profile.limit));
    stack.set_field("priority", || stack.push_integer(profile.priority));
}

/// No space holds [`NO_LIMIT`] entities, so a higher limit is none.
pub fn read_limit(limit: Value) -> u32 {
    limit.count(0).try_into().unwrap_or(NO_LIMIT)
}

pub fn push_limit(stack: Stack, limit: u32) {
    if limit == NO_LIMIT { stack.push_number(f64::INFINITY) } else { stack.push_integer(limit.into()) }
}

/// Refuses the call if a finalizer has closed the space, which drops the names.
pub fn push_layer_name(handle: &Handle, layer: usize) {
    let stack = handle.stack();
    layer_count(handle);
    handle.push_attached(Attached::Extras);
    stack.raw_get(-1, layer as i64 + 1);
    stack.replace(-2);
}

/// `None` in a plain space.
#[inline(always)]
fn layer_count(handle: &Handle) -> Option<usize> {
    handle.core(|host| on_space!(host.world, |space| space.config().layered.then_some(space.config().layers.len())))
}

fn read_layer_roles(handle: &Handle, layers: Value, count: usize) -> LayerRoles {
    let stack = handle.stack();
    layers.for_each_key(|key| {
        let is_layer = |layer| {
            push_layer_name(handle, layer);
            let is_same = stack.are_same(-1, key);
            stack.pop(1);
            is_same
        };
        match Excerpt::at(stack, key) {
            _ if (0..count).any(is_layer) => {}
            Some(name) => handle.caller.refuse(format_args!("layers names an unknown layer {name}")),
            None => handle.value(key, "a name in layers").must_be("a string"),
        }
    });
    (0..count).fold(LayerRoles::default(), |roles, layer| {
        push_layer_name(handle, layer);
        stack.get(layers.index);
        let role = handle.value(stack.top(), "a mode in layers").optional().map(|mode| mode.choice(&MODES));
        stack.pop(1);
        roles.with(layer, role.unwrap_or_default())
    })
}
