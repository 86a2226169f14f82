//! The method that says why one entity sees another.

use std::ffi::c_int;

use super::entity::push_layer_name;
use super::handle::{Handle, Receiver};
use super::host::on_space;
use super::method::Method;
use super::stack::Stack;

pub const METHODS: &[Method] = &[Method::plain("explain", explain)];

extern "C-unwind" fn explain(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "explain", Receiver::Space);
    let (watcher, target) = (handle.value(2, "watcher id").integer(), handle.value(3, "target id").integer());
    let it = handle.core(|host| on_space!(host.world, |space| space.reads().explain(watcher, target)));
    stack.push_table(0, 7);
    stack.set_field("sees", || stack.push_boolean(it.sees));
    stack.set_field("reason", || stack.push_str(it.reason.name()));
    stack.set_field("text", || handle.caller.push_text(format_args!("{it}")));
    for (name, number) in [("distance", it.distance), ("reach", it.reach), ("margin", it.margin)] {
        number.into_iter().for_each(|number| stack.set_field(name, || stack.push_number(number)));
    }
    let (rank, limit) = it.rank.map(|(rank, limit)| (rank as i64, i64::from(limit))).unzip();
    for (name, integer) in [("rank", rank), ("limit", limit), ("group", it.group), ("parent", it.parent)] {
        integer.into_iter().for_each(|integer| stack.set_field(name, || stack.push_integer(integer)));
    }
    if let Some(tile) = it.tile {
        stack.set_field("tile", || stack.push_array(2, |axis| stack.push_number(tile[axis])));
    }
    if let Some(layer) = it.layer {
        stack.set_field("layer", || push_layer_name(&handle, layer));
    }
    if it.is_pending {
        stack.set_field("pending", || stack.push_boolean(true));
    }
    1
}
