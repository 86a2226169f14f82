//! Area of interest for Lua game servers.
//!
//! A call flows one way: `binding` → [`sight`] or [`collision`] → [`store`] and [`index`]. Events come back as
//! plain data through [`events`]. Only `binding` knows Lua.

#[cfg(not(test))]
#[cfg(any(feature = "lua51", feature = "lua53", feature = "lua54", feature = "lua55", feature = "luajit"))]
mod binding;
mod bits;
pub mod border;
pub mod collision;
pub mod error;
pub mod events;
pub mod geometry;
pub mod index;
mod kernel;
mod memory;
pub mod metric;
#[cfg(any(test, feature = "oracle"))]
pub mod oracle;
pub mod plane;
pub mod query;
pub mod sight;
pub mod snapshot;
pub mod store;
pub mod sync;
#[cfg(test)]
mod tests;

/// What the game calls an entity.
pub type Id = i64;

/// Where an entity is kept. Slots are dense, and reused once their entity is gone.
pub type Slot = u32;

/// A number that the game picks for an account, a party, a guild or a phase.
pub type Group = i64;
