//! Who is attached to whom.

use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::store::{Column, Renumbering, SlotSet};

/// The most attachments in a chain.
pub const MAX_CHAIN: usize = 8;

struct Member<const D: usize> {
    parent: Option<Slot>,
    offset: [f64; D],
    children: SlotSet,
    /// Above that of its parent. It never falls, so it also orders the leaves of a family that has just been parted.
    generation: u64,
}

impl<const D: usize> Default for Member<D> {
    fn default() -> Self {
        Self { parent: None, offset: [0.0; D], children: SlotSet::default(), generation: 0 }
    }
}

#[derive(Default)]
pub struct Families<const D: usize> {
    members: Column<Member<D>>,
    set_bytes: usize,
    is_in_use: bool,
}

impl<const D: usize> Families<D> {
    /// Whether anything was ever attached.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    #[inline]
    pub fn parent(&self, slot: Slot) -> Option<Slot> {
        self.members[slot].parent
    }

    pub fn offset(&self, slot: Slot) -> [f64; D] {
        self.members[slot].offset
    }

    #[inline]
    pub fn children(&self, slot: Slot) -> &SlotSet {
        &self.members[slot].children
    }

    /// Whether it has a parent or children.
    #[inline]
    pub fn involves(&self, slot: Slot) -> bool {
        self.is_in_use && (self.parent(slot).is_some() || !self.children(slot).is_empty())
    }

    /// 0 for an entity that was never attached.
    #[inline]
    pub fn generation(&self, slot: Slot) -> u64 {
        self.members[slot].generation
    }

    /// An entity, its parent, and so on.
    pub fn lineage(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| self.parent(slot))
    }

    /// The most attachments from an entity down.
    pub fn height(&self, slot: Slot) -> usize {
        self.children(slot).iter().map(|child| 1 + self.height(child)).max().unwrap_or(0)
    }

    /// Where a child belongs when its parent is at a point.
    #[inline]
    pub fn place_of(&self, child: Slot, parent: &Point<D>) -> Point<D> {
        let offset = self.offset(child);
        Aabb::at(std::array::from_fn(|axis| parent[axis] + offset[axis])).clamped().min
    }

    /// For a child that has no parent, and is none of this one's ancestors.
    pub fn attach(&mut self, child: Slot, parent: Slot, offset: [f64; D]) {
        (self.members[child].parent, self.members[child].offset, self.is_in_use) = (Some(parent), offset, true);
        self.edit_children(parent, |children| children.insert(child));
        self.rank_below(child, self.generation(parent));
    }

    /// Raises an entity's generation to at least this.
    pub fn restore_generation(&mut self, slot: Slot, generation: u64) {
        self.is_in_use = true;
        self.rank_below(slot, generation.saturating_sub(1));
    }

    pub fn detach(&mut self, child: Slot) {
        if let Some(parent) = self.parent(child) {
            self.members[child].parent = None;
            self.edit_children(parent, |children| children.remove(child));
        }
    }

    /// Forgets the former holder of a slot, which has neither parent nor children.
    #[inline]
    pub fn clear(&mut self, slot: Slot) {
        self.set_bytes -= self.members.take(slot).map_or(0, |member| member.children.bytes());
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.members.renumber(renumbering);
        self.set_bytes = 0;
        for member in self.members.values_mut() {
            member.parent = member.parent.map(|parent| renumbering.new_slot(parent));
            member.children = member.children.renumbered(|child| renumbering.new_slot(child));
            self.set_bytes += member.children.bytes();
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.members.bytes() + self.set_bytes
    }

    fn rank_below(&mut self, slot: Slot, above: u64) {
        if self.generation(slot) <= above {
            self.members[slot].generation = above + 1;
            self.children(slot)
                .iter()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|child| self.rank_below(child, above + 1));
        }
    }

    fn edit_children(&mut self, parent: Slot, edit: impl FnOnce(&mut SlotSet) -> isize) {
        self.set_bytes = self.set_bytes.wrapping_add_signed(edit(&mut self.members[parent].children));
    }
}
