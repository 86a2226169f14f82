//! Writes what a client knows as plain data, for [`adopt`](super::adopt) in another sync.
//!
//! Times mean nothing there, so the values go instead. The record is a released format:
//!
//! ```text
//! { id, seq, paused, starts_over, budget?, copies = { copy... }, waiting? = { { id, waited }... } }
//! copy = { id,
//!   fields?,   the state; without it, the client holds an entity that is gone
//!   owed?,     the names whose value the client lacks, as a set; without it, any may be wrong
//!   move?,     the move message that it has; without it, it is owed one
//!   teleport?, friend?, waited? }
//! ```

use super::client::Client;
use super::entities::Identity;
use super::entity::Entity;
use super::fields::Standing;
use super::ledger::{Holding, Lacks};
use super::settings::NO_BUDGET;
use super::state::State;
use super::synchronizer::Synchronizer;
use super::value::{Table, Value};
use crate::sight::Sight;

pub fn export<const D: usize>(sync: &mut Synchronizer<D>, sight: Sight<D>, place: usize) -> Value {
    sync.clients.file_crossings(&sync.entities);
    let client = &sync.clients.list()[place];
    let holdings = client.holdings(sight, &mut sync.entities, sync.settings.includes_self).lost;
    let (mut copies, mut waiting) = (Vec::new(), Vec::new());
    for &(who, ref holding) in &holdings {
        let is_present = sync.entities.is_alive(who) && !sight.is_removed(who.slot);
        match (holding.is_held(), is_present) {
            (true, true) => copies.push(copy_of(client, who, &sync.entities[who.slot], holding)),
            (true, false) => copies.push(record([("id", Some(who.id.into()))])),
            (false, true) if holding.waited > 0 => {
                waiting.push(record([("id", Some(who.id.into())), ("waited", waited(holding))]));
            }
            (false, _) => {}
        }
    }
    let budget = client.budget.map(|bytes| if bytes == NO_BUDGET { f64::INFINITY } else { bytes as f64 }.into());
    record([
        ("id", Some(client.id.into())),
        ("seq", Some(client.seq.into())),
        ("paused", Some(Value::Boolean(client.is_paused))),
        ("starts_over", Some(Value::Boolean(client.starts_over))),
        ("budget", budget),
        ("copies", Some(Table::new(copies, Vec::new()).into())),
        ("waiting", (!waiting.is_empty()).then(|| Table::new(waiting, Vec::new()).into())),
    ])
}

fn copy_of<const D: usize>(client: &Client, who: Identity, entity: &Entity<D>, holding: &Holding) -> Value {
    let state = entity.state().unwrap_or(State::EMPTY);
    let standing = Standing { is_owner: who.id == client.id, is_friend: holding.is_friend(), distance2: 0.0 };
    let fields = || state.fields().iter().filter(|field| standing.is_in(field.name.access().audience));
    let values = Table::with_fields(fields().map(|field| (field.name.text(), field.value.clone())));
    let owed = holding.takes_delta(state).then(|| {
        let withheld = holding.withheld.iter().flat_map(|set| set.names());
        let changed = fields().filter(|field| field.changed_at > holding.since).map(|field| &field.name);
        let mut names: Vec<_> = withheld.chain(changed).map(|name| name.text()).collect();
        names.sort_unstable();
        names.dedup();
        Table::with_fields(names.into_iter().map(|name| (name, flag(true)))).into()
    });
    let will_teleport = entity.details.as_ref().is_some_and(|details| details.will_teleport);
    let is_teleport = will_teleport || holding.lacks == Lacks::Teleport || entity.teleported_after(holding.since);
    let has_pose = holding.lacks == Lacks::Nothing && entity.moved_at <= holding.since;
    record([
        ("id", Some(who.id.into())),
        ("fields", Some(values.into())),
        ("owed", owed),
        ("move", has_pose.then(|| move_of(entity))),
        ("teleport", flag(is_teleport)),
        ("friend", flag(holding.is_friend())),
        ("waited", waited(holding)),
    ])
}

fn move_of<const D: usize>(entity: &Entity<D>) -> Value {
    let pose = entity.pose();
    record([
        ("type", Some(b"move"[..].into())),
        ("id", Some(entity.id.into())),
        ("x", Some(pose.x.into())),
        ("y", Some(pose.y.into())),
        ("z", pose.z.map(Value::from)),
        ("heading", pose.motion.heading.map(Value::Number)),
        ("speed", pose.motion.speed.map(Value::Number)),
    ])
}

fn waited(holding: &Holding) -> Option<Value> {
    (holding.waited > 0).then(|| i64::from(holding.waited).into())
}

fn flag(is_set: bool) -> Option<Value> {
    is_set.then_some(Value::Boolean(true))
}

fn record<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Table::with_fields(fields.map(|(name, value)| (name.as_bytes(), value))).into()
}
