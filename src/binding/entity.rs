//! An entity's options: read from a table, and given back as one.

use std::ffi::c_int;

use super::caller::Excerpt;
use super::groups::{TIES, groups_at, read_groups};
use super::handle::Handle;
use super::host::{Attached, World, on_space};
use super::lists;
use super::options::{Options, place_of};
use super::shapes::{Outlined, append_points, check_floor, push_body, push_view};
use super::stack::Stack;
use super::value::{Value, name_of};
use crate::Id;
use crate::index::Role;
use crate::plane::Xy;
use crate::sight::{self, Body, LayerRoles, Lists, NO_LIMIT, Profile, Tie, View};

const MODES: [(&str, Role); 5] = [
    ("wm", Role::BOTH),
    ("mw", Role::BOTH),
    ("w", Role::WATCHER),
    ("m", Role::MARKER),
    ("", Role { watcher: false, marker: false }),
];

const KEYS: [&str; 19] = [
    "mode",
    "radius",
    "margin",
    "beacon",
    "seen_within",
    "category",
    "mask",
    "limit",
    "priority",
    "layers",
    "view",
    "body",
    "heading",
    "through_walls",
    "fog",
    "groups",
    "only_for",
    "always_for",
    "shares_with",
];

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
    view: Option<Outlined<View>>,
    body: Option<Outlined<Body>>,
    heading: Option<f64>,
    through_walls: Option<bool>,
    fog: Option<u32>,
    /// By tie: the index of a checked list.
    groups: [Option<c_int>; 4],
}

impl Patch {
    /// The options of a new entity, from a table if there is one. May collect.
    #[inline]
    pub fn for_new_entity(handle: &Handle, table: Option<Value>) -> Option<Self> {
        let patch = table.map(|table| Self::read(handle, table));
        if patch.as_ref().is_none_or(|patch| patch.layers.is_none()) && layer_count(handle).is_some() {
            handle
                .caller
                .refuse(format_args!("options.layers must map layers to modes, as in {{near = \"wm\"}}, got nil"));
        }
        patch
    }

    /// May collect.
    pub fn read(handle: &Handle, table: Value) -> Self {
        let options = Options::read(table, &KEYS);
        macro_rules! given {
            ($key:expr) => {
                options.at(const { place_of(&KEYS, $key) })
            };
        }
        let layers = match layer_count(handle) {
            Some(count) => {
                let replaced = ["mode", "radius", "margin", "beacon", "seen_within"];
                options.forbid(&replaced, "does not apply in a layered space, where layers stands in for it");
                given!("layers").map(|layers| read_layer_roles(handle, layers, count))
            }
            None => given!("layers")
                .map(|_| handle.caller.refuse(format_args!("layers applies only in a space from aoi.new_layered"))),
        };
        let patch = Self {
            role: given!("mode").map(|mode| mode.choice(&MODES)).or(layers.map(LayerRoles::overall)),
            radius: given!("radius").map(Value::distance),
            margin: given!("margin").map(Value::distance),
            beacon: given!("beacon").map(Value::distance),
            seen_within: given!("seen_within").map(Value::distance),
            category: given!("category").map(Value::bits),
            mask: given!("mask").map(Value::bits),
            limit: given!("limit").map(read_limit),
            priority: given!("priority").map(Value::integer),
            layers,
            view: given!("view").map(Outlined::read_view),
            body: given!("body").map(Outlined::read_body),
            heading: given!("heading").map(Value::heading),
            through_walls: given!("through_walls").map(Value::boolean),
            fog: given!("fog").map(Value::bits),
            groups: [
                given!(TIES[0]).map(read_groups),
                given!(TIES[1]).map(read_groups),
                given!(TIES[2]).map(read_groups),
                given!(TIES[3]).map(read_groups),
            ],
        };
        if patch.names_lists() || patch.fog.is_some() {
            patch.check_against_space(handle, &options);
        }
        patch
    }

    /// The options that result. It runs no Lua.
    #[inline]
    pub fn over(&self, stack: Stack, base: &sight::Options) -> sight::Options {
        let heading = self.heading.unwrap_or(base.heading);
        let mut options =
            sight::Options { profile: self.over_profile(&base.profile), heading, lists: base.lists.clone() };
        if self.names_lists() {
            self.replace_lists(stack, &mut options);
        }
        options
    }

    #[inline]
    fn names_lists(&self) -> bool {
        self.view.is_some() || self.body.is_some() || self.groups != [None; 4]
    }

    #[inline(never)]
    fn replace_lists(&self, stack: Stack, options: &mut sight::Options) {
        let mut lists = options.lists.take().map_or_else(Lists::default, |lists| *lists);
        if let Some(view) = self.view {
            (options.profile.view, lists.polygon) = view.take(stack);
        }
        if let Some(body) = self.body {
            (options.profile.body, lists.path) = body.take(stack);
        }
        for (list, table) in lists.groups.iter_mut().zip(self.groups) {
            table.into_iter().for_each(|table| *list = groups_at(stack, table));
        }
        options.lists = lists.boxed();
    }

    /// Refuses what this kind of space cannot have. A default is always accepted.
    #[inline(never)]
    fn check_against_space<const N: usize>(&self, handle: &Handle, options: &Options<N>) {
        let has_height = handle.core(|host| on_space!(host.world, |space| space.config().height.is_some()));
        let is_layered = layer_count(handle).is_some();
        let shapes =
            [("view", self.view.map(|view| view.is_default())), ("body", self.body.map(|body| body.is_default()))];
        for (name, _) in shapes.into_iter().filter(|&(_, is_default)| is_default == Some(false)) {
            check_floor(options.require(name), is_layered, handle.dims == 2 || has_height);
        }
        let shares = self.groups[Tie::SharesWith as usize].is_some_and(|table| handle.stack().raw_length(table) > 0);
        for (name, is_used) in [("shares_with", shares), ("fog", self.fog.is_some_and(|fog| fog != 0))] {
            if is_layered && is_used {
                options.forbid(&[name], "does not apply in a layered space");
            }
        }
    }

    #[inline]
    fn over_profile(&self, base: &Profile) -> Profile {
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
            through_walls: self.through_walls.unwrap_or(base.through_walls),
            fog: self.fog.unwrap_or(base.fog),
            ..*base
        }
    }
}

/// Pushes a table of an entity's options that [`Patch::read`] accepts, or nil. May collect.
pub fn push_options(handle: &Handle, id: Id) {
    let stack = handle.stack();
    let outline = |options: sight::Options| {
        (
            options.profile,
            options.heading,
            Tie::ALL.map(|tie| options.lists.as_ref().is_some_and(|lists| !lists.groups[tie as usize].is_empty())),
        )
    };
    let (found, default_view) =
        handle.core(|host| on_space!(host.world, |space| (space.options(id).map(outline), space.config().view)));
    let Some((profile, heading, ties)) = found else { return stack.push_nil() };
    // Each list is fetched by itself, since Rust may hold none while Lua makes a table.
    let fetch = |append: &dyn Fn(&Lists, &mut Vec<i64>), world: &mut World, words: &mut Vec<i64>| {
        on_space!(*world, |space| space
            .options(id)
            .and_then(|options| options.lists)
            .into_iter()
            .for_each(|lists| append(&lists, words)))
    };
    let push_points = |points: fn(&Lists) -> &[Xy]| {
        lists::push_numbers(handle, |world, words| {
            fetch(&|lists, words| append_points(points(lists), words), world, words)
        })
    };
    push_profile(handle, &profile);
    if (profile.view, default_view) != (View::Default, View::Default) {
        stack.set_field("view", || push_view(stack, profile.view, || push_points(|lists| &lists.polygon)));
    }
    if profile.body != Body::Point {
        stack.set_field("body", || push_body(stack, profile.body, || push_points(|lists| &lists.path)));
    }
    if heading != 0.0 {
        stack.set_field("heading", || stack.push_number(heading));
    }
    if profile.through_walls {
        stack.set_field("through_walls", || stack.push_boolean(true));
    }
    if profile.fog != 0 {
        stack.set_field("fog", || stack.push_integer(profile.fog.into()));
    }
    for tie in (0..TIES.len()).filter(|&tie| ties[tie]) {
        stack.set_field(TIES[tie], || {
            lists::push_list(handle, None, |world, words| {
                fetch(&|lists, words| words.extend(&lists.groups[tie]), world, words)
            })
        });
    }
}

/// Pushes the options that are always listed.
fn push_profile(handle: &Handle, profile: &Profile) {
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
#[inline]
pub fn layer_count(handle: &Handle) -> Option<usize> {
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
