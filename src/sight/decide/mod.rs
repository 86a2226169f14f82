//! Works out what a change does. Every function here reads the scene and the store, and writes a delta.

mod agenda;
mod gather;
pub mod implicit;
mod plan;
mod rank;
mod review;
mod scratch;
mod settle;
mod step;

pub use gather::{Finder, Subject};
pub use plan::{ALL_WATCHERS, IMPLICIT_WATCHERS, TARGETS};
pub use scratch::Scratch;
pub use settle::{SettleMode, Taken, settle};
pub use step::{one_pair, step};
