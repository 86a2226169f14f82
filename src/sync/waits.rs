//! The waits of the client whose list is being made, by slot, so that a walk over its view finds them.

use super::ledger::Wait;
use crate::Slot;

/// It is empty between lists: each wait is of a target that is in view, or that has just left it.
#[derive(Default)]
pub struct Waits {
    /// [`Wait::waited`] and [`Wait::lacks_entity`]. It takes no memory unless a budget is in play.
    by_slot: Vec<(u16, bool)>,
}

impl Waits {
    /// For assertions: it reads every slot.
    pub fn is_empty(&self) -> bool {
        self.by_slot.iter().all(|&(waited, _)| waited == 0)
    }

    /// Makes room for the slots below a count.
    #[inline(always)]
    pub fn cover(&mut self, slot_count: usize) {
        self.by_slot.resize(slot_count, (0, false));
    }

    #[inline(always)]
    pub fn fill(&mut self, waits: &[Wait]) {
        let by_slot = &mut self.by_slot[..];
        waits.iter().for_each(|wait| by_slot[wait.target as usize] = (wait.waited, wait.lacks_entity));
    }

    /// A target that does not wait has waited for 0 flushes.
    #[inline(always)]
    pub fn get(&self, target: Slot) -> Wait {
        let (waited, lacks_entity) = self.by_slot[target as usize];
        Wait { target, waited, lacks_entity }
    }

    #[inline(always)]
    pub fn take(&mut self, target: Slot) -> Option<Wait> {
        let (waited, lacks_entity) = std::mem::take(self.by_slot.get_mut(target as usize)?);
        (waited > 0).then_some(Wait { target, waited, lacks_entity })
    }
}
