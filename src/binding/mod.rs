//! The Lua API: the only part that knows Lua.
//!
//! Each method reads all its arguments first, since that may run metamethods and finalizers, and only
//! then calls the core. So a refused call changes nothing.
//!
//! A module uses only those of its own group and of the groups above it, and never in a circle.

// Lua's stack, and the values on it.
mod caller;
mod options;
mod stack;
mod suggest;
mod time;
mod value;

// A userdata, and the way from a call to the core and back.
mod class;
mod collector;
mod delivery;
mod handle;
mod host;
mod lists;
mod method;

// The functions that Lua calls.
mod border;
mod collider;
mod common;
mod entity;
mod entry;
mod explain;
mod groups;
mod handoff;
mod observers;
mod queries;
mod riders;
mod settings;
mod shapes;
mod snapshot;
mod space;
mod sync;
mod tiles;
