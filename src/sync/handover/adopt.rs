//! Connects a client that another sync has served until now. The next flush works out what it is owed.

use super::record::{Copy, Missed, Record};
use crate::Slot;
use crate::sight::Sight;
use crate::sync::state::{Client, Debt, Emission, Lacks, Life, NOBODY, Pair, Scope, Spot, State};

pub fn adopt<const D: usize>(state: &mut State<D>, sight: Sight<D>, slot: Slot, record: Record) {
    let (id, serial, stream) = (record.id, state.clients.next_serial(), state.settings.stream(D));
    // A client of a stream reads each packet by what its first one said.
    let starts_over = record.starts_over || record.stream != stream;
    let mut client = Client::new(id, slot, serial);
    (client.is_paused, client.progress.seq, client.progress.starts_over) = (record.is_paused, record.seq, starts_over);
    if let Some(clock) = record.clock {
        client.tick_offset = clock.tick - state.flushes;
        client.progress.sent_at = clock.last_sent - client.tick_offset;
    }
    client.budget = record.budget.filter(|_| state.settings.format.makes_bytes());
    let mut pairs = Vec::new();
    let baselines: Vec<_> = record.copies.iter().map(|copy| copy.baseline).collect();
    if !starts_over {
        pairs.extend(record.copies.iter().map(|copy| import(state, sight, copy)));
        client.copies = record.copies.into_iter().map(|copy| copy.held).collect();
        for (slot, waited) in record.waiting.iter().filter_map(|&(id, waited)| Some((sight.find(id)?, waited))) {
            let absent = Pair::absent(state.entities.touch(slot, sight));
            pairs.push(Pair { debt: Debt { waited, ..absent.debt }, ..absent });
        }
    }
    client.view.extend(&pairs.iter().map(|pair| pair.target).collect::<Vec<_>>());
    pairs.iter().zip(0..).for_each(|(pair, at)| client.view.set(at, pair.late()));
    if stream.is_some() && !starts_over {
        client.view.with_stream().2.baselines[..baselines.len()].copy_from_slice(&baselines);
    }
    for event in record.mail.into_iter().rev() {
        state.emissions.push_front(Emission::new(NOBODY, Scope::Client { id, serial }, event));
    }
    for (on, event) in record.missed_events.into_iter().rev() {
        let (source, scope) = match on {
            Missed::Spot(spot) => (Some(NOBODY), Scope::Witnesses(Box::new(Spot { watcher: Some(id), ..spot }))),
            Missed::Entity(source) => {
                let held = pairs.iter().map(|pair| pair.target).find(|&target| state.entities[target].id == source);
                (held.or_else(|| Some(state.entities.touch(sight.find(source)?, sight))), Scope::Holder(id))
            }
        };
        if let Some(source) = source {
            state.emissions.push_front(Emission::new(source, scope, event));
        }
    }
    state.clients.insert(client);
}

fn import<const D: usize>(State { entities, settings, .. }: &mut State<D>, sight: Sight<D>, copy: &Copy) -> Pair {
    let target = match sight.find(copy.id).filter(|_| copy.held.fields.is_some()) {
        Some(slot) => entities.touch(slot, sight),
        None => entities.add_stranger(copy.id),
    };
    // A pose that was published elsewhere serves as the first one here, so the client may need no move.
    if let Some(pose) = copy.held.pose.filter(|_| entities[target].life == Life::New) {
        entities[target].position = std::array::from_fn(|axis| [pose.x, pose.y, pose.z.unwrap_or(0.0)][axis]);
        (entities[target].life, entities[target].is_regrouped) = (Life::Published, true);
        if entities[target].motion() != pose.motion {
            entities.course_mut(target).publish(pose.motion, settings.prediction);
        }
    }
    let lacks = if copy.is_teleport { Lacks::Teleport } else { Lacks::Nothing };
    let debt = Debt { lacks, waited: copy.waited, lost_for: copy.is_lost.into(), ..Debt::default() };
    Pair { is_friend: copy.is_friend, debt, ..Pair::held(target) }
}
