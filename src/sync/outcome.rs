//! What a list leads to for its client, beside the messages in it.

use super::catalog::Catalog;
use super::ledger::Ledger;
use super::outbox::{Key, NONE};
use super::review::{Offer, Scene, Viewer};

#[derive(Default)]
pub struct Outcome {
    /// The places of the events that go in the next run of events.
    pub heard: Vec<u32>,
    /// The client's, once the list is sent.
    pub ledger: Ledger,
}

impl Outcome {
    #[inline(always)]
    pub fn accept<const D: usize>(
        &mut self,
        scene: &Scene<D>,
        viewer: Viewer,
        offer: Offer,
        was_held: bool,
        keys: &mut Vec<Key>,
    ) {
        for key in offer.keys {
            if key != NONE {
                keys.push(key);
            }
        }
        if !was_held && offer.after.is_held() && scene.entities[offer.after.target].emits {
            self.heard.extend(scene.events(viewer, offer.after.target));
        }
        if offer.after.is_exception() {
            self.ledger.exceptions.push(offer.after);
        }
    }

    #[inline(always)]
    pub fn list_events<const D: usize>(&mut self, scene: &Scene<D>, catalog: &mut Catalog) {
        if !self.heard.is_empty() {
            self.heard.sort_unstable();
            for place in self.heard.drain(..) {
                let key = catalog.event(place, scene.emissions);
                catalog.outbox.keys.push(key);
            }
        }
    }
}
