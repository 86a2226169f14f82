//! Writes what a client knows as plain data, for [`adopt`](super::adopt) in another sync.
//!
//! The record is a released format:
//!
//! ```text
//! { id, seq, paused, starts_over, budget?, copies = { copy... }, waiting? = { { id, waited }... } }
//! copy = { id,
//!   fields?,   the state; without it, the client holds an entity that is gone
//!   owed?,     the names whose value the client lacks, as a set; without it, any may be wrong
//!   move?,     the move message that it has; without it, it is owed one
//!   lost?,     it went out of sight while the client was paused
//!   teleport?, friend?, waited? }
//! ```

use std::cmp::Reverse;
use std::rc::Rc;

use crate::Id;
use crate::sight::Sight;
use crate::sync::flush::leaving_order;
use crate::sync::message::Pose;
use crate::sync::names::Name;
use crate::sync::settings::Budget;
use crate::sync::state::{Client, FieldSet, Lacks, Pair, RecordedCopy, State};
use crate::sync::value::{Table, Value};

pub fn export<const D: usize>(state: &State<D>, sight: Sight<D>, client: &Client) -> Value {
    let mut pairs: Vec<_> =
        (0..client.view.len()).map(|at| (client.view.get(at), client.copies.get(at as usize))).collect();
    // Whatever disappears there does so in this order, even if that space knows no families.
    pairs.sort_by_key(|(pair, _)| Reverse(leaving_order(&state.entities, pair.target)));
    let (mut copies, mut waiting) = (Vec::new(), Vec::new());
    for (pair, recorded) in pairs {
        let entity = &state.entities[pair.target];
        let (id, is_present) = (Some(entity.id.into()), entity.is_present() && !sight.is_removed(entity.slot));
        let lost = flag(pair.debt.lost_for > 0);
        let waited = (pair.debt.waited > 0).then(|| i64::from(pair.debt.waited).into());
        match (pair.is_held(), is_present) {
            (true, true) => {
                let copy = recorded.cloned().unwrap_or_else(|| copy_of(state, client.id, &pair));
                copies.push(record([
                    ("id", id),
                    ("fields", copy.fields.map(Value::Table)),
                    ("owed", copy.owed.map(Value::Table)),
                    ("move", copy.pose.map(|pose| move_of(entity.id, pose))),
                    ("teleport", flag(entity.is_teleported || pair.debt.lacks == Lacks::Teleport)),
                    ("friend", flag(pair.is_friend)),
                    ("waited", waited),
                    ("lost", lost),
                ]));
            }
            (true, false) => copies.push(record([("id", id), ("lost", lost)])),
            (false, true) if waited.is_some() => waiting.push(record([("id", id), ("waited", waited)])),
            (false, _) => {}
        }
    }
    let budget =
        client.budget.map(|budget| if let Budget::Bytes(bytes) = budget { bytes as f64 } else { f64::INFINITY });
    record([
        ("id", Some(client.id.into())),
        ("seq", Some(client.progress.seq.into())),
        ("paused", Some(Value::Boolean(client.is_paused))),
        ("starts_over", Some(Value::Boolean(client.progress.starts_over))),
        ("budget", budget.map(Value::from)),
        ("copies", Some(Table::new(copies, Vec::new()).into())),
        ("waiting", (!waiting.is_empty()).then(|| Table::new(waiting, Vec::new()).into())),
    ])
}

fn copy_of<const D: usize>(state: &State<D>, watcher: Id, pair: &Pair) -> RecordedCopy {
    let entity = &state.entities[pair.target];
    let is_for_client = |name: &Name| name.access().audience.includes(entity.id == watcher, pair.is_friend);
    let fields = || entity.fields.all().iter().filter(|field| is_for_client(&field.name));
    let values = Table::with_fields(fields().map(|field| (field.name.text(), field.value.clone())));
    let owed = (pair.debt.fields != FieldSet::ALL).then(|| {
        let published = state.sets.names(pair.debt.fields).iter().filter(|name| is_for_client(name));
        let mut names: Vec<_> =
            published.chain(fields().filter(|field| field.is_dirty).map(|field| &field.name)).collect();
        names.sort_unstable();
        names.dedup();
        Rc::new(Table::with_fields(names.into_iter().map(|name| (name.text(), flag(true)))))
    });
    RecordedCopy {
        fields: Some(Rc::new(values)),
        owed,
        pose: (pair.debt.lacks == Lacks::Nothing).then(|| entity.pose()),
    }
}

fn move_of(id: Id, pose: Pose) -> Value {
    record([
        ("type", Some(b"move"[..].into())),
        ("id", Some(id.into())),
        ("x", Some(pose.x.into())),
        ("y", Some(pose.y.into())),
        ("z", pose.z.map(Value::from)),
        ("heading", pose.motion.heading.map(Value::Number)),
        ("speed", pose.motion.speed.map(Value::Number)),
    ])
}

fn flag(is_set: bool) -> Option<Value> {
    is_set.then_some(Value::Boolean(true))
}

fn record<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Table::with_fields(fields.map(|(name, value)| (name.as_bytes(), value))).into()
}
