//! A space as a string, and back. `schema.rs` is the stored format.
//!
//! Only what a game can observe is stored. Indexes, classes, slots and rankings are made anew, as by a compaction.
//! Restoring judges no pair, so its time is in proportion to the snapshot.

mod options;
mod restore;
mod save;
mod schema;

pub use restore::SavedSpace;
pub(super) use save::save;
