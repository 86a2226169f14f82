//! What spaces and colliders share: ids and slots, the waiting line, pairs and lights, the commit, and the memory policy.

pub mod cap;
mod column;
mod commit;
mod delta;
mod ids;
mod implicit;
mod lights;
mod loader;
mod marks;
mod meter;
mod pairs;
mod records;
mod retired;
mod slot_set;
mod slot_table;

pub use column::{Column, Renumbering};
pub use commit::Store;
pub use delta::Delta;
pub use implicit::ImplicitPairs;
pub use lights::{LightDelta, Lights};
pub use loader::PairLoader;
pub use marks::Marks;
pub use meter::{Admission, Allowance, BYTES_PER_STORED_PAIR, Meter, fits_one_change};
pub use pairs::{Pair, Pairs, VIEW, WATCHERS, pair_on};
pub use records::{Edit, Record, Records};
pub use retired::Discard;
pub use slot_set::SlotSet;
