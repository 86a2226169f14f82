//! The methods that hand an entity from one space to another, and the record that carries it.

use std::ffi::c_int;

use super::entity::{Patch, push_options};
use super::handle::{Handle, Receiver, narrow, pad};
use super::host::on_space;
use super::method::Method;
use super::options::Options;
use super::space::OVERRIDES;
use super::stack::Stack;
use super::value::Value;
use super::{delivery, lists};
use crate::sight::{Override, Transfer};

pub const METHODS: &[Method] =
    &[Method::plain("export", export), Method::delivering("adopt", adopt), Method::delivering("release", release)];

/// The place of a state in [`OVERRIDES`].
fn number_of(state: Override) -> i64 {
    OVERRIDES.iter().take_while(|choice| choice.1 != state).count() as i64
}

extern "C-unwind" fn export(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "export", Receiver::Space);
    let id = handle.value(2, "id").integer();
    let state = handle.core(|host| {
        on_space!(host.world, |space| space
            .position(id)
            .map(|position| (pad(position), space.parent(id).map(|(parent, offset)| (parent, pad(offset))))))
    });
    let Some((position, parent)) = state else {
        stack.push_nil();
        return 1;
    };
    lists::push_list(&handle, None, |world, list| {
        on_space!(*world, |space| list
            .extend(space.overrides_of(id).flat_map(|(target, state)| [target, number_of(state)])))
    });
    let overrides = stack.top();
    let push_override = |at: usize| {
        let state = handle.value(overrides, "overrides").element(2 * at + 1, Value::integer);
        stack.push_table(0, 2);
        stack.set_field("target", || stack.raw_get(overrides, 2 * at as i64 + 1));
        stack.set_field("state", || stack.push_str(OVERRIDES[state as usize].0));
    };
    stack.push_table(0, 5);
    stack.set_field("id", || stack.push_integer(id));
    stack.set_field("position", || stack.push_array(handle.dims, |axis| stack.push_number(position[axis])));
    stack.set_field("options", || push_options(&handle, id));
    if let Some((parent, offset)) = parent {
        stack.set_field("parent", || stack.push_integer(parent));
        stack.set_field("offset", || stack.push_array(handle.dims, |axis| stack.push_number(offset[axis])));
    }
    stack.set_field("visible", || {
        lists::push_list(&handle, None, |world, list| on_space!(*world, |space| space.reads().visible(id, list)))
    });
    stack.set_field("overrides", || stack.push_array(stack.raw_length(overrides) / 2, push_override));
    1
}

extern "C-unwind" fn adopt(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "adopt", Receiver::Space);
    let record = Options::read(
        handle.value(2, "record"),
        &["id", "position", "options", "visible", "overrides", "parent", "offset"],
    );
    let id = record.require("id").integer();
    let position: [f64; 3] = record.require("position").numbers(handle.dims, |value| value.coordinate());
    let offset: Option<[f64; 3]> =
        record.get("offset").map(|offset| offset.numbers(handle.dims, |value| value.coordinate()));
    let parent = record.get("parent").map(Value::integer);
    if parent.is_none() {
        record.forbid(&["offset"], "needs a parent");
    }
    let patch = Patch::for_new_entity(&handle, record.get("options")).unwrap_or_default();

    // The checked numbers wait in a table of our own, since Rust may hold none while Lua can still raise.
    stack.push_table(0, 0);
    let (checked, mut count) = (stack.top(), 0);
    let mut keep = |number: i64| {
        count += 1;
        stack.push_integer(number);
        stack.raw_set(checked, count);
    };
    let for_each = |key, visit: &mut dyn FnMut(Value)| {
        let array = record.get(key)?;
        let length = array.bare_array_length();
        (0..length).for_each(|at| array.element(at, &mut *visit));
        Some(length)
    };
    let seen = for_each("visible", &mut |target| keep(target.integer())).unwrap_or(0);
    for_each("overrides", &mut |entry| {
        let entry = Options::read(entry, &["target", "state"]);
        keep(entry.require("target").integer());
        keep(number_of(entry.require("state").choice(&OVERRIDES)));
    });

    delivery::change(&handle, |host| {
        let mut numbers = vec![0; count as usize];
        stack.get_integers(checked, 1, &mut numbers);
        let (visible, overrides) = numbers.split_at(seen);
        let overrides: Vec<_> = overrides.chunks(2).map(|entry| (entry[0], OVERRIDES[entry[1] as usize].1)).collect();
        on_space!(host.world, |space| {
            let (options, parent) = (
                patch.over(stack, space.default_options()),
                parent.map(|parent| (parent, narrow(offset.unwrap_or_default()))),
            );
            space.adopt(&Transfer { id, position: narrow(position), options, parent, visible, overrides: &overrides })
        })
    })
}

extern "C-unwind" fn release(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "release", Receiver::Space);
    let id = handle.value(2, "id").integer();
    delivery::change(&handle, |host| on_space!(host.world, |space| space.release_view(id)))
}
