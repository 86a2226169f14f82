//! Connects a client that another sync has served until now.

use super::client::Client;
use super::clock::{NEVER, Time};
use super::emissions::Emission;
use super::entities::Identity;
use super::ledger::{Fields, Holding, Lacks};
use super::names::NameSet;
use super::record::{Copy, Record};
use super::settings::Format;
use super::state::State;
use super::synchronizer::Synchronizer;
use super::value::Table;
use crate::Slot;
use crate::sight::Sight;

pub fn adopt<const D: usize>(sync: &mut Synchronizer<D>, sight: Sight<D>, slot: Slot, record: &Record) {
    let mut client = Client::new(record.id, slot);
    (client.seq, client.is_paused, client.starts_over) = (record.seq, record.is_paused, record.starts_over);
    client.budget = record.budget.filter(|_| sync.settings.format != Format::Tables);
    client.served_at = sync.clock.mark();
    if !record.starts_over {
        let lost = &mut client.ledger.lost;
        lost.extend(record.copies.iter().map(|copy| import(sync, sight, copy, client.served_at)));
        for &(id, waited) in &record.waiting {
            let holding = |slot| (sync.entities.identify(slot, sight), Holding { waited, ..Holding::absent(slot) });
            lost.extend(sight.find(id).map(holding));
        }
    }
    for &(id, event) in record.missed_events.iter().rev() {
        let held = client.ledger.lost.iter().map(|&(who, _)| who).find(|who| who.id == id);
        if let Some(source) = held.or_else(|| Some(sync.entities.identify(sight.find(id)?, sight))) {
            if sync.entities.is_alive(source) {
                sync.entities.touch(source.slot, sight).emits = true;
            }
            sync.emissions.push_front(Emission { source, event: event.clone(), only_for: Some(record.id) });
        }
    }
    sync.clients.insert(client, &sync.entities);
}

fn import<const D: usize>(sync: &mut Synchronizer<D>, sight: Sight<D>, copy: &Copy, now: Time) -> (Identity, Holding) {
    let Some((slot, fields)) = sight.find(copy.id).zip(copy.fields) else {
        return (sync.entities.stranger(copy.id), Holding::in_step(Slot::MAX, NEVER));
    };
    let who = sync.entities.identify(slot, sight);
    if let Some(pose) = copy.pose.as_ref().filter(|_| !sync.entities[slot].is_published()) {
        sync.entities.inherit(slot, sight, pose, now, sync.settings.prediction);
    }
    let lacks = match copy.is_teleport {
        true => Lacks::Teleport,
        false if copy.pose == Some(sync.entities[slot].pose()) => Lacks::Nothing,
        false => Lacks::Move,
    };
    let withheld = copy.owed.and_then(|owed| differences(sync, slot, fields, owed));
    let fields = if copy.owed.is_some() { Fields::given_to(copy.is_friend) } else { Fields::Unknown };
    (who, Holding { target: slot, waited: copy.waited, lacks, fields, since: now, withheld })
}

/// The fields that were owed already, and those that have another value here.
fn differences<const D: usize>(
    sync: &mut Synchronizer<D>,
    slot: Slot,
    fields: &Table,
    owed: &Table,
) -> Option<NameSet> {
    let state = sync.entities[slot].state().unwrap_or(State::EMPTY);
    let names_in = |table| Table::entries(table).iter().filter_map(|(name, _)| name.as_text());
    let known = names_in(fields).chain(state.fields().iter().map(|field| field.name.text()));
    let differing = known.filter(|name| fields.field(name) != state.get(name));
    let mut names = differing.chain(names_in(owed)).map(|name| sync.names.name(name)).collect();
    sync.names.set(&mut names)
}
