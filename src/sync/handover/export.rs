//! Notes what a client knows, for [`adopt`](super::adopt) in another sync.

use std::cmp::Reverse;

use super::record::{Clock, Copy, Record};
use crate::Id;
use crate::sight::Sight;
use crate::sync::flush::leaving_order;
use crate::sync::names::Name;
use crate::sync::state::{Client, FieldSet, Lacks, Pair, Progress, RecordedCopy, State};
use crate::sync::value::{Table, Value};

pub fn export<const D: usize>(state: &State<D>, sight: Sight<D>, client: &Client) -> Record {
    let baseline = |at: u32| client.view.stream().map(|stream| stream.baselines[at as usize]).unwrap_or_default();
    let mut pairs: Vec<_> =
        (0..client.view.len()).map(|at| (client.view.get(at), client.copies.get(at as usize), baseline(at))).collect();
    // Whatever disappears there does so in this order, even if that space knows no families.
    pairs.sort_by_key(|(pair, ..)| Reverse(leaving_order(&state.entities, pair.target)));
    let (mut copies, mut waiting) = (Vec::with_capacity(pairs.len()), Vec::new());
    for (pair, recorded, baseline) in pairs {
        let entity = &state.entities[pair.target];
        let (id, is_present) = (entity.id, entity.is_present() && !sight.is_removed(entity.slot));
        let (is_lost, waited) = (pair.debt.lost_for > 0, pair.debt.waited);
        match (pair.is_held(), is_present) {
            (true, true) => {
                let held = recorded.cloned().unwrap_or_else(|| copy_of(state, client.id, &pair));
                let is_teleport = entity.is_teleported || pair.debt.lacks == Lacks::Teleport;
                copies.push(Copy { id, held, is_teleport, is_friend: pair.is_friend, is_lost, waited, baseline });
            }
            (true, false) => copies.push(Copy { id, is_lost, baseline, ..Copy::default() }),
            (false, true) if waited > 0 => waiting.push((id, waited)),
            (false, _) => {}
        }
    }
    let &Client { id, is_paused, budget, tick_offset, progress: Progress { seq, starts_over, sent_at, .. }, .. } =
        client;
    let unflushed = state.emissions.mail().filter(|letter| (letter.0, letter.1) == (id, client.serial));
    let mail =
        client.mail.iter().flat_map(|mail| mail.events()).chain(unflushed.map(|letter| letter.2)).cloned().collect();
    let clock = Clock { tick: state.flushes + tick_offset, last_sent: (sent_at + tick_offset).max(0) };
    let (clock, stream) = (state.settings.interval.map(|_| clock), state.settings.stream(D));
    Record { id, seq, is_paused, starts_over, budget, copies, waiting, missed_events: Vec::new(), mail, clock, stream }
}

fn copy_of<const D: usize>(state: &State<D>, watcher: Id, pair: &Pair) -> RecordedCopy {
    let entity = &state.entities[pair.target];
    let is_for_client = |name: &Name| name.access().audience.includes(entity.id == watcher, pair.is_friend);
    let fields = || entity.fields.all().iter().filter(|field| is_for_client(&field.name));
    let mut values = Vec::with_capacity(fields().count());
    values.extend(fields().filter_map(|field| Some((field.name.text().into(), field.value.clone()?))));
    let owed = (pair.debt.fields != FieldSet::ALL).then(|| {
        let published = state.sets.names(pair.debt.fields).iter().filter(|name| is_for_client(name));
        let mut names: Vec<_> =
            published.chain(fields().filter(|field| field.is_dirty).map(|field| &field.name)).collect();
        names.sort_unstable();
        names.dedup();
        Table::with_fields(names.into_iter().map(|name| (name.text(), Some(Value::Boolean(true))))).into()
    });
    RecordedCopy {
        fields: Some(Table::new(Vec::new(), values).into()),
        owed,
        pose: (pair.debt.lacks == Lacks::Nothing).then(|| entity.pose()),
    }
}
