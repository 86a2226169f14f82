//! Sets of field names: what has changed, and what a client is owed. Many pairs have the same, so each has a number.

use std::hash::{BuildHasher, Hasher};

use slab::Slab;

use crate::memory::{FixedSeeds, Footprint, Map};
use crate::sync::names::Name;

/// A set in [`FieldSets`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldSet(u32);

impl FieldSet {
    pub const EMPTY: Self = Self(0);
    /// Any field may be wrong, so only a full update will do.
    pub const ALL: Self = Self(1);
}

struct Content {
    /// In order.
    names: Box<[Name]>,
    /// In how many ticks they changed, since the client was last served. The option `log` bounds it.
    versions: usize,
}

pub struct FieldSets {
    log: usize,
    contents: Slab<Content>,
    /// Two sets with one hash only cost a duplicate.
    by_hash: Map<u64, FieldSet>,
    unions: Map<[FieldSet; 2], FieldSet>,
    name_bytes: usize,
    bytes_after_sweep: usize,
}

impl FieldSets {
    pub fn new(log: usize) -> Self {
        let contents = (0..2).map(|number| (number, Content { names: Box::default(), versions: 0 })).collect();
        Self { log, contents, by_hash: Map::default(), unions: Map::default(), name_bytes: 0, bytes_after_sweep: 0 }
    }

    pub fn names(&self, set: FieldSet) -> &[Name] {
        &self.contents[set.0 as usize].names
    }

    /// The set of some names, which are in order.
    pub fn of(&mut self, names: &[Name], versions: usize) -> FieldSet {
        if names.is_empty() {
            return FieldSet::EMPTY;
        }
        let hash = hash_of(names, versions);
        let is_same =
            |set: &&FieldSet| self.contents[set.0 as usize].versions == versions && self.names(**set) == names;
        if let Some(&known) = self.by_hash.get(&hash).filter(is_same) {
            return known;
        }
        let set = FieldSet(self.contents.insert(Content { names: names.into(), versions }) as u32);
        self.name_bytes += size_of_val(names);
        self.by_hash.insert(hash, set);
        set
    }

    #[inline]
    pub fn union(&mut self, a: FieldSet, b: FieldSet) -> FieldSet {
        match [a, b] {
            [set, FieldSet::EMPTY] | [FieldSet::EMPTY, set] => set,
            both => self.unions.get(&both).copied().unwrap_or_else(|| self.make_union(both)),
        }
    }

    #[cold]
    fn make_union(&mut self, both: [FieldSet; 2]) -> FieldSet {
        let versions = both.iter().map(|set| self.contents[set.0 as usize].versions).sum();
        let mut names = both.map(|set| self.names(set)).concat();
        names.sort();
        names.dedup();
        let is_all = versions > self.log || both.contains(&FieldSet::ALL);
        let union = if is_all { FieldSet::ALL } else { self.of(&names, versions) };
        self.unions.insert(both, union);
        union
    }

    /// Whether enough has been added to pay for a sweep that reads so many bytes.
    pub fn is_worth_sweeping(&self, bytes_to_read: usize) -> bool {
        self.bytes() > 2 * self.bytes_after_sweep + bytes_to_read / 64 + 8192
    }

    /// Drops all sets but those in use.
    pub fn sweep(&mut self, in_use: impl Iterator<Item = FieldSet>) {
        let mut is_kept = vec![false; self.contents.capacity()];
        in_use.chain([FieldSet::EMPTY, FieldSet::ALL]).for_each(|set| is_kept[set.0 as usize] = true);
        self.contents.retain(|number, _| is_kept[number]);
        self.contents.shrink_to_fit();
        self.by_hash.retain(|_, set| is_kept[set.0 as usize]);
        self.by_hash.shrink_to_fit();
        self.unions = Map::default();
        self.name_bytes = self.contents.iter().map(|(_, content)| size_of_val(&*content.names)).sum();
        self.bytes_after_sweep = self.bytes();
    }

    pub fn bytes(&self) -> usize {
        self.contents.bytes() + self.by_hash.bytes() + self.unions.bytes() + self.name_bytes
    }
}

fn hash_of(names: &[Name], versions: usize) -> u64 {
    let mut hasher = FixedSeeds.build_hasher();
    hasher.write_usize(versions);
    names.iter().for_each(|name| hasher.write_usize(name.address()));
    hasher.finish()
}
