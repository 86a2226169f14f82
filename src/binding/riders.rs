//! The methods that attach one entity to another.

use std::ffi::c_int;

use super::delivery::{self, Reply};
use super::handle::{Handle, Receiver, narrow};
use super::host::on_space;
use super::method::Method;
use super::stack::Stack;

pub const METHODS: &[Method] =
    &[Method::delivering("attach", attach), Method::delivering("detach", detach), Method::plain("parent", parent)];

extern "C-unwind" fn attach(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "attach", Receiver::Space);
    let (child, parent) = (handle.value(2, "child id").integer(), handle.value(3, "parent id").integer());
    let after = 4 + handle.dims as c_int;
    let offset =
        if (4..after).all(|index| stack.is_nil(index)) { [0.0; 3] } else { handle.point(4, ["dx", "dy", "dz"]) };
    handle.no_more(after);
    delivery::change(&handle, |host| on_space!(host.world, |space| space.attach(child, parent, narrow(offset))))
}

extern "C-unwind" fn detach(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "detach", Receiver::Space);
    let id = handle.value(2, "id").integer();
    delivery::change(&handle, |host| on_space!(host.world, |space| space.detach(id).map(Reply::Flag)))
}

extern "C-unwind" fn parent(stack: Stack) -> c_int {
    let handle = Handle::open(stack, "parent", Receiver::Space);
    let id = handle.value(2, "id").integer();
    match handle.core(|host| on_space!(host.world, |space| space.parent(id).map(|(parent, _)| parent))) {
        Some(parent) => stack.push_integer(parent),
        None => stack.push_nil(),
    }
    1
}
