//! Works out what a change does. Every function here reads the scene and the store, and writes a delta.

mod agenda;
mod bulk_lights;
mod compare;
mod contest;
mod crowd;
mod doors;
mod gather;
mod grade;
pub mod implicit;
mod lights;
mod paths;
mod plan;
mod plans;
mod rank;
mod review;
mod riders;
mod scratch;
mod step;
mod stop;
mod surroundings;
mod taken;
mod tick;

pub use doors::ends_near;
pub use gather::{Finder, Subject};
pub use lights::relight;
pub use plan::{ALL_WATCHERS, IMPLICIT_WATCHERS, TARGETS};
pub use rank::rank_of;
pub use scratch::Scratch;
pub use step::{one_pair, step, step_implicit};
pub use taken::{Taken, take_from_line, take_relit};
pub use tick::{Scope, SettleMode, settle};
