//! Takes what a client knows from one sync to another, as a [`Record`] in one of two forms: a table, or packed bytes.
//! A [`snapshot`] takes the entities' state instead.

mod adopt;
mod export;
mod packed;
mod packing;
mod record;
pub mod snapshot;
mod table;

pub use adopt::adopt;
pub use export::export;
pub use record::Record;
