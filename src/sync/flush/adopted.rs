//! Works out what an adopted client is owed. Another sync's dirty bits mean nothing here, so the values are compared.

use super::{FlushContext, dirty};
use crate::sync::names::Names;
use crate::sync::state::{Client, FieldSet, FieldSets, Lacks, RecordedCopy};
use crate::sync::value::Table;

/// Returns whether the client had any copies. If so, its pairs now have this flush's news.
pub fn catch_up<const D: usize>(
    context: &FlushContext<D>,
    names: &mut Names,
    sets: &mut FieldSets,
    client: &mut Client,
) -> bool {
    let copies = std::mem::take(&mut client.copies);
    for (RecordedCopy { fields, owed, pose }, at) in copies.iter().zip(0..) {
        let mut pair = client.view.get(at).late();
        // A record does not say how an entity rides.
        let rode = client.view.stream().is_some_and(|stream| stream.baselines[at as usize].rides());
        let rides = rode || context.entities[pair.target].ride().is_some();
        if context.news.of(pair.target) & dirty::TELEPORT != 0 {
            pair.debt.lacks = Lacks::Teleport;
        } else if *pose != Some(context.entities[pair.target].pose()) || rides {
            pair.debt.lacks = pair.debt.lacks.max(Lacks::Move);
        }
        pair.debt.fields = fields.as_ref().zip(owed.as_ref()).map_or(FieldSet::ALL, |(held, owed)| {
            let here = &context.entities[pair.target].fields;
            let known = names_in(held).chain(here.all().iter().map(|field| field.name.text()));
            let differing = known.filter(|name| held.field(name) != here.get(name)).chain(names_in(owed));
            let mut differing: Vec<_> = differing.map(|name| names.name(name, &context.settings.access)).collect();
            differing.sort();
            differing.dedup();
            sets.of(&differing, 0)
        });
        client.view.set(at, pair);
    }
    !copies.is_empty()
}

fn names_in(table: &Table) -> impl Iterator<Item = &[u8]> {
    table.entries().iter().filter_map(|[name, _]| name.as_text())
}
