//! Which of an entity's fields a client is due.

use super::clock::Time;
use super::ledger::Holding;
use super::message::FieldChange;
use super::names::Name;
use super::settings::Audience;
use super::state::State;
use super::value::Value;

/// How a watcher stands to a target.
#[derive(Clone, Copy)]
pub struct Standing {
    pub is_owner: bool,
    pub is_friend: bool,
    pub distance2: f64,
}

impl Standing {
    pub fn is_in(self, audience: Audience) -> bool {
        match audience {
            Audience::Everyone => true,
            Audience::Friends => self.is_friend,
            Audience::Owner => self.is_owner,
        }
    }
}

#[derive(Default)]
pub struct Selection {
    pub sent: Vec<FieldChange>,
    /// The fields that are due, but out of their band.
    pub withheld: Vec<Name>,
}

impl Selection {
    /// Selects the whole state.
    pub fn whole(&mut self, state: &State, standing: Standing) {
        self.clear();
        for field in state.fields() {
            if field.value.is_some() && standing.is_in(field.name.access().audience) {
                self.offer(&field.name, field.value.as_ref(), standing);
            }
        }
    }

    /// Selects what a client lacks. The log must reach back to its holding.
    pub fn delta(&mut self, state: &State, holding: &Holding, standing: Standing) {
        self.clear();
        let withheld = holding.withheld.as_ref();
        let before = Standing { is_friend: holding.is_friend(), ..standing };
        let mut consider = |name: &Name, value: Option<&Value>, changed_at: Time| {
            let is_stale = changed_at > holding.since || withheld.is_some_and(|names| names.contains(name));
            let audience = name.access().audience;
            match (before.is_in(audience), standing.is_in(audience)) {
                (true, true) if is_stale => self.offer(name, value, standing),
                (false, true) if value.is_some() => self.offer(name, value, standing),
                (true, false) if is_stale || value.is_some() => self.sent.push((name.clone(), None)),
                _ => {}
            }
        };
        state.fields().iter().for_each(|field| consider(&field.name, field.value.as_ref(), field.changed_at));
        // A removal may be withheld for longer than the state remembers it.
        let forgotten =
            withheld.into_iter().flat_map(|set| set.names()).filter(|name| state.find(name.text()).is_none());
        forgotten.for_each(|name| consider(name, None, Time::MAX));
    }

    fn clear(&mut self) {
        self.sent.clear();
        self.withheld.clear();
    }

    fn offer(&mut self, name: &Name, value: Option<&Value>, standing: Standing) {
        if standing.distance2 > name.access().band2 {
            self.withheld.push(name.clone());
        } else {
            self.sent.push((name.clone(), value.cloned()));
        }
    }
}
