//! Which of an entity's fields a client is sent, and which are withheld.

use crate::sync::names::Name;
use crate::sync::settings::Audience;
use crate::sync::state::{Entity, FieldSet, FieldSets, Fields, Replaced};
use crate::sync::wire::Chosen;

/// How a watcher stands to a target.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub is_owner: bool,
    pub is_friend: bool,
    /// As of the fields that it has.
    pub was_friend: bool,
    pub distance2: f64,
    /// What it was owed before this flush's news. Of all other fields, it has the last published value.
    pub lagging: FieldSet,
}

/// Sorts fields into two lists, each in the order of their names.
pub struct Selection<'a> {
    pub standing: Standing,
    pub sent: &'a mut Vec<Chosen>,
    /// The fields that are due, but out of their band.
    pub withheld: &'a mut Vec<Name>,
}

impl Selection<'_> {
    /// Selects the whole state.
    pub fn whole(&mut self, fields: &Fields) {
        let Standing { is_owner, is_friend, .. } = self.standing;
        for (field, at) in fields.all().iter().zip(0..) {
            if field.value.is_some() && field.name.access().audience.includes(is_owner, is_friend) {
                self.offer(&field.name, Some(at));
            }
        }
    }

    /// Selects the fields that are `owed`, and those that the client gains or loses with a friendship.
    pub fn delta(&mut self, fields: &Fields, owed: &[Name]) {
        let Standing { is_owner, is_friend, was_friend, .. } = self.standing;
        let mut names = Vec::new();
        if is_friend != was_friend {
            let all = fields.all().iter().map(|field| &field.name);
            names.extend(all.filter(|name| name.access().audience == Audience::Friends).chain(owed).cloned());
            names.sort();
            names.dedup();
        }
        for name in if is_friend != was_friend { &names } else { owed } {
            let at = fields.search(name).ok().filter(|&at| fields.all()[at].value.is_some()).map(|at| at as u32);
            let audience = name.access().audience;
            match (audience.includes(is_owner, was_friend), audience.includes(is_owner, is_friend)) {
                (was_included, true) if was_included || at.is_some() => self.offer(name, at),
                (true, false) => self.sent.push(Chosen::Removal(name.clone())),
                _ => {}
            }
        }
    }

    /// Of the fields that are sent from `start` on, has those tables go as patches whose last value the client has.
    pub fn make_patches<const D: usize>(
        &mut self,
        start: usize,
        entity: &Entity<D>,
        replaced: &Replaced,
        sets: &FieldSets,
    ) {
        let Standing { is_friend, was_friend, lagging, .. } = self.standing;
        for chosen in &mut self.sent[start..] {
            let &mut Chosen::Field(at) = chosen else { continue };
            let name = &entity.fields.all()[at as usize].name;
            let has_last = is_friend == was_friend && sets.names(lagging).binary_search(name).is_err();
            if let Some(old) = replaced.get(entity.id, name).filter(|_| has_last) {
                *chosen = Chosen::Patch(at, old.clone());
            }
        }
    }

    fn offer(&mut self, name: &Name, at: Option<u32>) {
        if self.standing.distance2 > name.access().band2 {
            self.withheld.push(name.clone());
        } else {
            self.sent.push(at.map_or_else(|| Chosen::Removal(name.clone()), Chosen::Field));
        }
    }
}
