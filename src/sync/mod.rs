//! From who sees whom to what each client is sent. See docs/sync.md.
//!
//! A sync is a reader of its space. Between flushes it notes which entities were touched, and how the views of
//! its clients changed. A flush publishes those entities, makes each distinct message once, and lists for each
//! client the keys of its messages. A client that is in step has no record but its view in the space.
//!
//! A module uses only those of its own group and of the groups above it.

// Plain data.
mod clock;
mod message;
mod names;
pub mod protobuf;
mod refusal;
mod settings;
mod value;

// What is kept from one flush to the next.
mod client;
mod clients;
mod emissions;
mod entities;
mod entity;
mod ledger;
mod state;

// One flush.
mod auction;
mod budget;
mod catalog;
mod draft;
mod encoded;
mod fields;
mod news;
mod outbox;
mod outcome;
mod review;
mod tick;
mod waits;

// The whole, and its calls.
mod adopt;
mod export;
mod facade;
mod record;
mod synchronizer;

pub use encoded::Encoded;
pub use facade::{Facade, Write};
pub use message::{FieldChange, Message, Motion, Pose};
pub use outbox::{List, Outbox};
pub use refusal::{Refusal, Result};
pub use settings::{Access, Audience, Format, MAX_DECIMALS, NO_BUDGET, Prediction, Settings};
pub use tick::Tick;
pub use value::{MAX_DEPTH, Number, Table, Value};
