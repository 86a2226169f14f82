//! A set of slots in which finding and removing take constant time.

use super::slot_table::{SlotTable, is_slot};
use crate::{Slot, kernel};

/// So many slots fit in the set itself. Most markers have no more watchers, and most sources no more lights.
const MOST_INLINE: usize = 7;

/// Up to so many lie side by side, and are searched with vector compares.
const MOST_PACKED: usize = if cfg!(feature = "oracle") { 16 } else { 512 };

/// How many hashed cells are read at once.
const BUFFERED: usize = 64;

/// Its order is arbitrary, but follows from the calls made.
pub struct SlotSet(Form);

enum Form {
    Inline { len: u16, cells: [Slot; MOST_INLINE] },
    Packed { len: u16, cells: Box<[Slot]> },
    Hashed(Box<SlotTable>),
}

impl Default for SlotSet {
    fn default() -> Self {
        Self(Form::Inline { len: 0, cells: [0; MOST_INLINE] })
    }
}

impl SlotSet {
    /// The empty set.
    pub const NOBODY: &Self = &Self(Form::Inline { len: 0, cells: [0; MOST_INLINE] });

    /// A set of some slots that all differ, with no spare room.
    pub fn of(slots: &[Slot]) -> Self {
        if (MOST_INLINE + 1..=MOST_PACKED).contains(&slots.len()) {
            return Self(Form::Packed { len: slots.len() as u16, cells: slots.into() });
        }
        Self::with_room(slots.len(), slots.iter().copied())
    }

    /// The same set under new numbers, with no spare room.
    pub fn renumbered(&self, new_slot: impl Fn(Slot) -> Slot) -> Self {
        Self::with_room(self.len(), self.iter().map(new_slot))
    }

    /// How many slots it holds.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Form::Inline { len, .. } | Form::Packed { len, .. } => usize::from(*len),
            Form::Hashed(table) => table.len(),
        }
    }

    /// Whether it holds none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its slots.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Slot> + Clone {
        self.cells().iter().copied().filter(|&cell| is_slot(cell))
    }

    /// Its slots side by side, unless it is large.
    #[inline]
    pub fn as_packed(&self) -> Option<&[Slot]> {
        (!matches!(self.0, Form::Hashed(_))).then(|| self.cells())
    }

    /// Visits its slots, faster than [`SlotSet::iter`] does.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Slot)) {
        self.for_each_run(
            #[inline(always)]
            |run| run.iter().for_each(|&slot| visit(slot)),
        );
    }

    /// Visits its slots in a few slices.
    #[inline(always)]
    pub fn for_each_run(&self, mut visit: impl FnMut(&[Slot])) {
        let (mut buffer, mut rest) = (None, self.cells());
        while !rest.is_empty() {
            visit(match self.0 {
                Form::Hashed(_) => take_slots(&mut rest, buffer.get_or_insert([0; BUFFERED])),
                _ => std::mem::take(&mut rest),
            });
        }
    }

    /// The next slot of a walk that holds no borrow. The cursor starts at 0.
    #[inline]
    pub fn next_from(&self, cursor: &mut usize) -> Option<Slot> {
        let rest = self.cells().get(*cursor..)?;
        let at = rest.iter().position(|&cell| is_slot(cell))?;
        *cursor += at + 1;
        Some(rest[at])
    }

    /// Starts it on its way into the cache, unless it is hashed: all of a small one, and parts of a larger.
    #[inline]
    pub fn prefetch(&self) {
        // Always four places, since a loop that stopped early would be mispredicted.
        if let Form::Packed { len, cells } = &self.0 {
            let (len, third) = (usize::from(*len), usize::from(*len / 3));
            [0, third, len - third, len].into_iter().for_each(|at| kernel::prefetch_element(cells, at));
        }
    }

    /// Whether it holds a slot.
    #[inline]
    pub fn contains(&self, slot: Slot) -> bool {
        match &self.0 {
            Form::Hashed(table) => table.contains(slot),
            Form::Inline { .. } => self.bit_of(slot) != 0,
            _ => place_of(self.cells(), slot).is_some(),
        }
    }

    /// A bit for a slot's place in [`SlotSet::as_packed`], which must be below 32, or 0 if it does not hold the slot.
    #[inline(always)]
    pub fn bit_of(&self, slot: Slot) -> u32 {
        debug_assert!(self.len() <= u32::BITS as usize);
        match &self.0 {
            Form::Inline { len, cells } => kernel::matches_among_few(cells, slot) & ((1 << len) - 1),
            _ => place_of(self.cells(), slot).map_or(0, |at| 1 << at),
        }
    }

    /// Adds a slot that it does not hold. Returns the change in [`SlotSet::bytes`].
    #[inline]
    pub fn insert(&mut self, slot: Slot) -> isize {
        match self.list_mut() {
            Some((len, cells)) if usize::from(*len) < cells.len() => {
                cells[usize::from(*len)] = slot;
                *len += 1;
                0
            }
            _ => self.grow_and_insert(slot),
        }
    }

    /// Removes a slot that it holds. Returns the change in [`SlotSet::bytes`].
    #[inline]
    pub fn remove(&mut self, slot: Slot) -> isize {
        let (len, room) = match &mut self.0 {
            Form::Inline { len, cells } => {
                // The first match is the one in use.
                let (at, last) = (kernel::matches_among_few(cells, slot).trailing_zeros(), usize::from(*len) - 1);
                *cells[..=last].get_mut(at as usize).expect("the slot is in the set") = cells[last];
                *len -= 1;
                return 0;
            }
            Form::Packed { len, cells } => {
                let slots = &mut cells[..usize::from(*len)];
                slots[place_of(slots, slot).expect("the slot is in the set")] = slots[slots.len() - 1];
                *len -= 1;
                (usize::from(*len), cells.len())
            }
            Form::Hashed(table) => {
                table.remove(slot);
                (table.len(), table.cells().len())
            }
        };
        // One that was only just too long to be inline goes back. A view that a jump empties will need its room again.
        let is_small_again = len <= MOST_INLINE / 2 && room <= 2 * MOST_INLINE;
        if is_small_again || room > 8 * len + 256 { self.rebuild(2 * len) } else { 0 }
    }

    /// Gives back spare room.
    pub fn shrink_to_fit(&mut self) {
        if !matches!(&self.0, Form::Hashed(table) if table.cells().len() <= 2 * table.len()) {
            self.rebuild(self.len());
        }
    }

    /// Its heap memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        match &self.0 {
            Form::Inline { .. } => 0,
            Form::Packed { cells, .. } => size_of_val(&**cells),
            Form::Hashed(table) => size_of::<SlotTable>() + size_of_val(table.cells()),
        }
    }

    /// Its slots, and if it is hashed the cells between them.
    #[inline]
    fn cells(&self) -> &[Slot] {
        match &self.0 {
            Form::Inline { len, cells } => &cells[..usize::from(*len)],
            Form::Packed { len, cells } => &cells[..usize::from(*len)],
            Form::Hashed(table) => table.cells(),
        }
    }

    /// Unless it is hashed: its length, and all its room.
    #[inline]
    fn list_mut(&mut self) -> Option<(&mut u16, &mut [Slot])> {
        match &mut self.0 {
            Form::Inline { len, cells } => Some((len, cells)),
            Form::Packed { len, cells } => Some((len, cells)),
            Form::Hashed(_) => None,
        }
    }

    #[inline(never)]
    fn grow_and_insert(&mut self, slot: Slot) -> isize {
        let len = self.len();
        let growth = match &mut self.0 {
            Form::Hashed(table) if !table.is_full() => {
                table.insert(slot);
                return 0;
            }
            _ if len < MOST_PACKED => self.rebuild((len + len / 8 + 4).min(MOST_PACKED)),
            _ => self.rebuild(len + 1),
        };
        growth + self.insert(slot)
    }

    /// Gives it room for so many slots. Returns the change in [`SlotSet::bytes`].
    #[cold]
    fn rebuild(&mut self, room: usize) -> isize {
        let bytes = self.bytes();
        match &mut self.0 {
            Form::Packed { cells, .. } if (MOST_INLINE + 1..=MOST_PACKED).contains(&room) => {
                let mut list = std::mem::take(cells).into_vec();
                list.reserve_exact(room.saturating_sub(list.len()));
                list.resize(room, 0);
                *cells = list.into();
            }
            _ => *self = Self::with_room(room, self.iter()),
        }
        self.bytes() as isize - bytes as isize
    }

    fn with_room(room: usize, slots: impl Iterator<Item = Slot>) -> Self {
        let mut set = match room {
            ..=MOST_INLINE => Self::default(),
            _ if room <= MOST_PACKED => Self(Form::Packed { len: 0, cells: vec![Slot::MAX; room].into() }),
            _ => Self(Form::Hashed(Box::new(SlotTable::new(room)))),
        };
        slots.for_each(|slot| _ = set.insert(slot));
        set
    }
}

#[inline]
fn place_of(slots: &[Slot], slot: Slot) -> Option<usize> {
    kernel::place_of(slots, |other| other, slot)
}

/// Takes some cells off the front, and returns their slots. A branch on each cell would often be mispredicted.
#[inline(never)]
fn take_slots<'a>(cells: &mut &[Slot], buffer: &'a mut [Slot; BUFFERED]) -> &'a [Slot] {
    let mut count = 0;
    for &cell in cells.split_off(..cells.len().min(BUFFERED)).unwrap_or_default() {
        buffer[count % BUFFERED] = cell;
        count += usize::from(is_slot(cell));
    }
    &buffer[..count]
}
