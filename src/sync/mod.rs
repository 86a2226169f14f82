//! From who sees whom to what each client is sent. See docs/sync.md, and "A tick" in docs/architecture.md.
//!
//! Each client has one record for each pair: the target, and what the client is still owed of it. A flush gives each
//! changed entity dirty bits, and goes once over each view: it adds the bits to what is owed, and sends what is allowed.
//!
//! A module uses only those of its own group and of the groups above it.

mod message;
mod names;
mod refusal;
mod settings;
mod text;
mod value;

mod state;

mod wire;

mod flush;
mod handover;

mod api;
mod synchronizer;

pub use api::{SyncApi, Writes};
pub use flush::Flush;
pub use handover::snapshot::{MAX_SEALED_DEPTH, saved_options, seal, unseal};
pub use message::{FieldChange, Message, Motion, Pose};
pub use refusal::{Refusal, Result};
pub use settings::{Access, Audience, Budget, Format, MAX_DECIMALS, Prediction, Restrictions, Settings};
pub use state::Spot;
pub use text::Text;
pub use value::{MAX_DEPTH, Number, Table, Value};
pub use wire::{Encoded, Header, List, Outbox, Output, Packets, protobuf};
