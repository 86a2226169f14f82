//! Connects a client that another sync has served until now. The next flush works out what it is owed.

use super::record::{Copy, Record};
use crate::Slot;
use crate::sight::Sight;
use crate::sync::state::{Client, Debt, Emission, Lacks, Life, Pair, State};

pub fn adopt<const D: usize>(state: &mut State<D>, sight: Sight<D>, slot: Slot, record: Record) {
    let mut client = Client::new(record.id, Some(slot), record.seq);
    (client.is_paused, client.progress.starts_over) = (record.is_paused, record.starts_over);
    client.budget = record.budget.filter(|_| state.settings.format.makes_bytes());
    let mut pairs = Vec::new();
    if !record.starts_over {
        pairs.extend(record.copies.iter().map(|copy| import(state, sight, copy)));
        client.copies = record.copies.into_iter().map(|copy| copy.held).collect();
        for (slot, waited) in record.waiting.iter().filter_map(|&(id, waited)| Some((sight.find(id)?, waited))) {
            let absent = Pair::absent(state.entities.touch(slot, sight));
            pairs.push(Pair { debt: Debt { waited, ..absent.debt }, ..absent });
        }
    }
    client.view.extend(&pairs.iter().map(|pair| pair.target).collect::<Vec<_>>());
    pairs.iter().zip(0..).for_each(|(pair, at)| client.view.set(at, pair.late()));
    for (id, event) in record.missed_events.into_iter().rev() {
        let held = pairs.iter().map(|pair| pair.target).find(|&target| state.entities[target].id == id);
        if let Some(source) = held.or_else(|| Some(state.entities.touch(sight.find(id)?, sight))) {
            state.emissions.push_front(Emission::new(source, event, Some(record.id)));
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
