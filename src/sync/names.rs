//! The names of fields. Each is kept once, however many entities have it.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::settings::{Access, Restrictions};
use super::text::Text;
use super::value::SHARING_BYTES;
use crate::memory::FixedSeeds;

/// A field's name, and who may have the field. Names are equal, and in order, by their text.
#[derive(Clone, Debug)]
pub struct Name(Rc<Content>);

#[derive(Debug)]
struct Content {
    text: Text,
    access: Access,
    is_utf8: bool,
}

impl Name {
    /// A name that belongs to no sync.
    pub fn loose(text: &[u8]) -> Self {
        Self::new(text, Access::default())
    }

    fn new(text: &[u8], access: Access) -> Self {
        Self(Rc::new(Content { text: text.into(), access, is_utf8: str::from_utf8(text).is_ok() }))
    }

    /// How it is spelt.
    pub fn text(&self) -> &[u8] {
        &self.0.text
    }

    pub(super) fn access(&self) -> Access {
        self.0.access
    }

    pub(super) fn is_utf8(&self) -> bool {
        self.0.is_utf8
    }

    /// Tells the names of one sync apart, without a look at their text.
    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    fn bytes(&self) -> usize {
        SHARING_BYTES + size_of::<Content>() + self.0.text.bytes()
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        // Names are short, so a loop beats a call of `memcmp`.
        if Rc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { self.text().iter().cmp(other.text()) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text().hash(hasher);
    }
}

impl Borrow<[u8]> for Name {
    fn borrow(&self) -> &[u8] {
        self.text()
    }
}

/// The names that one sync uses. Those that nothing refers to are dropped whenever their memory has doubled.
#[derive(Default)]
pub struct Names {
    names: HashSet<Name, FixedSeeds>,
    text_bytes: usize,
    bytes_after_sweep: usize,
}

impl Names {
    pub fn name(&mut self, text: &[u8], access: &Restrictions) -> Name {
        if let Some(known) = self.names.get(text) {
            return known.clone();
        }
        if self.text_bytes > 2 * self.bytes_after_sweep + 4096 {
            self.sweep();
        }
        let name = Name::new(text, access.by_name.get(text).copied().unwrap_or_default());
        self.text_bytes += name.bytes();
        self.names.insert(name.clone());
        name
    }

    pub fn sweep(&mut self) {
        self.names.retain(|name| Rc::strong_count(&name.0) > 1);
        self.names.shrink_to_fit();
        self.text_bytes = self.names.iter().map(Name::bytes).sum();
        self.bytes_after_sweep = self.text_bytes;
    }

    pub fn bytes(&self) -> usize {
        self.text_bytes + self.names.capacity() * (size_of::<Name>() + 2)
    }
}
