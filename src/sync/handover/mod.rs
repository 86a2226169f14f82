//! Takes what a client knows from one sync to another, as a [`Record`] in one of two forms: a table, or packed bytes.

mod adopt;
mod export;
mod packed;
mod record;
mod sharing;
mod table;

pub use adopt::adopt;
pub use export::export;
pub use record::Record;
