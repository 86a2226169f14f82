//! The names of fields, and sets of them. Each is kept once, however many entities and clients refer to it.

use std::borrow::Borrow;
use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::settings::Access;
use super::value::SHARING_BYTES;
use crate::memory::FixedSeeds;

/// A list that is shared, with a note that follows from its content.
#[derive(Debug)]
pub struct Shared<T, N>(Rc<(Box<[T]>, N)>);

/// A field's name, and who may have the field.
pub type Name = Shared<u8, Access>;

/// Names in the order of their text, and the greatest of their squared bands.
pub type NameSet = Shared<Name, f64>;

impl<T, N> Shared<T, N> {
    fn new(content: Box<[T]>, note: N) -> Self {
        Self(Rc::new((content, note)))
    }

    fn content(&self) -> &[T] {
        &self.0.0
    }

    fn bytes(&self) -> usize {
        2 * SHARING_BYTES + size_of::<N>() + size_of_val(self.content())
    }
}

impl Name {
    /// A name that belongs to no sync.
    pub fn loose(text: &[u8]) -> Self {
        Self::new(text.into(), Access::default())
    }

    /// How it is spelt.
    pub fn text(&self) -> &[u8] {
        self.content()
    }

    pub(super) fn access(&self) -> Access {
        self.0.1
    }
}

impl NameSet {
    pub(super) fn names(&self) -> &[Name] {
        self.content()
    }

    /// None of the fields goes to a watcher whose squared distance is greater.
    pub(super) fn widest_band2(&self) -> f64 {
        self.0.1
    }

    pub(super) fn contains(&self, name: &Name) -> bool {
        self.names().binary_search_by(|other| other.text().cmp(name.text())).is_ok()
    }
}

impl<T, N> Clone for Shared<T, N> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T: PartialEq, N> PartialEq for Shared<T, N> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.content() == other.content()
    }
}

impl<T: Eq, N> Eq for Shared<T, N> {}

impl<T: Hash, N> Hash for Shared<T, N> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.content().hash(hasher);
    }
}

impl<T, N> Borrow<[T]> for Shared<T, N> {
    fn borrow(&self) -> &[T] {
        self.content()
    }
}

/// Keeps each list once. Those that nothing refers to are dropped whenever its memory has doubled.
struct Pool<T, N> {
    lists: HashSet<Shared<T, N>, FixedSeeds>,
    list_bytes: usize,
    bytes_after_sweep: usize,
}

impl<T: Clone + Eq + Hash, N> Pool<T, N> {
    fn new() -> Self {
        Self { lists: HashSet::default(), list_bytes: 0, bytes_after_sweep: 0 }
    }

    fn share(&mut self, content: &[T], note: impl FnOnce() -> N) -> Shared<T, N> {
        if let Some(known) = self.lists.get(content) {
            return known.clone();
        }
        if self.list_bytes > 2 * self.bytes_after_sweep + 4096 {
            self.sweep();
        }
        let shared = Shared::new(content.into(), note());
        self.list_bytes += shared.bytes();
        self.lists.insert(shared.clone());
        shared
    }

    fn sweep(&mut self) {
        self.lists.retain(|shared| Rc::strong_count(&shared.0) > 1);
        self.lists.shrink_to_fit();
        self.list_bytes = self.lists.iter().map(Shared::bytes).sum();
        self.bytes_after_sweep = self.list_bytes;
    }

    fn bytes(&self) -> usize {
        self.list_bytes + self.lists.capacity() * (size_of::<Shared<T, N>>() + 2)
    }
}

/// The names that one sync uses.
pub struct Names {
    access: BTreeMap<Box<[u8]>, Access>,
    names: Pool<u8, Access>,
    sets: Pool<Name, f64>,
}

impl Names {
    pub fn new(access: BTreeMap<Box<[u8]>, Access>) -> Self {
        Self { access, names: Pool::new(), sets: Pool::new() }
    }

    pub fn name(&mut self, text: &[u8]) -> Name {
        self.names.share(text, || self.access.get(text).copied().unwrap_or_default())
    }

    /// The set of some names, which it sorts. `None` is the empty set.
    pub fn set(&mut self, names: &mut Vec<Name>) -> Option<NameSet> {
        names.sort_unstable_by(|a, b| a.text().cmp(b.text()));
        names.dedup();
        let widest_band2 = names.iter().map(|name| name.access().band2).reduce(f64::max)?;
        Some(self.sets.share(names, || widest_band2))
    }

    /// Drops all that nothing refers to.
    pub fn sweep(&mut self) {
        self.sets.sweep();
        self.names.sweep();
    }

    pub fn bytes(&self) -> usize {
        self.names.bytes() + self.sets.bytes()
    }
}
