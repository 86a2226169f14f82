//! Takes what a client knows from one sync to another.

mod adopt;
mod export;
mod record;

pub use adopt::adopt;
pub use export::export;
pub use record::Record;
