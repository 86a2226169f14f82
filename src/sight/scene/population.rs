//! The position and profile of each entity, and the indexes that are kept in step with them.

use super::class_bounds::ClassKey;
use super::config::Config;
use super::details::Details;
use super::layer_index::LayerIndex;
use super::profile::Profile;
use super::profiles::{ABSENT, Census, ProfileKey, Profiles, SharedProfile};
use crate::Slot;
use crate::geometry::Point;
use crate::index::Paths;
use crate::memory::{self, Footprint};
use crate::plane::Xy;
use crate::store::{Discard, Renumbering};

#[derive(Clone, Copy)]
struct Entity<const D: usize> {
    position: Point<D>,
    profile: ProfileKey,
}

pub struct Population<const D: usize> {
    /// By slot. A slot that is free or removed has the profile [`ABSENT`].
    entities: Vec<Entity<D>>,
    profiles: Profiles,
    layers: Vec<LayerIndex<D>>,
    /// Changes whenever the classes, their bounds or the meaning of a profile's key may have.
    pub edition: u64,
}

impl<const D: usize> Population<D> {
    pub fn new(config: &Config) -> Self {
        let layers = config.layers.iter().map(|layer| LayerIndex::new(layer, config)).collect();
        Self { entities: Vec::new(), profiles: Profiles::default(), layers, edition: 1 }
    }

    #[inline]
    pub fn layers(&self) -> &[LayerIndex<D>] {
        &self.layers
    }

    #[inline]
    pub fn census(&self) -> &Census {
        &self.profiles.census
    }

    pub fn slot_count(&self) -> usize {
        self.entities.len()
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> &Point<D> {
        &self.entities[slot as usize].position
    }

    #[inline]
    pub fn profile_key(&self, slot: Slot) -> ProfileKey {
        self.entities[slot as usize].profile
    }

    #[inline]
    pub fn shared_profile(&self, slot: Slot) -> &SharedProfile {
        &self.profiles[self.profile_key(slot)]
    }

    /// Visits the entities whose profile and class `pass`, by rising slot.
    pub fn for_each_with(&self, pass: impl Fn(&Profile, ClassKey) -> bool, mut visit: impl FnMut(Slot)) {
        // The answers for recent profiles.
        let mut answers = [(ABSENT, false); 32];
        for (entity, slot) in self.entities.iter().zip(0..) {
            let (key, is_wanted) = &mut answers[entity.profile as usize % 32];
            if *key != entity.profile {
                let shared = &self.profiles[entity.profile];
                (*key, *is_wanted) = (entity.profile, pass(&shared.profile, shared.class));
            }
            if *is_wanted {
                visit(slot);
            }
        }
    }

    pub fn reserve(&mut self, count: usize) {
        self.entities.reserve_exact(count);
    }

    /// Gives a new slot a position, and no profile yet.
    #[inline]
    pub fn open(&mut self, slot: Slot, position: Point<D>) {
        let entity = Entity { position, profile: ABSENT };
        match self.entities.get_mut(slot as usize) {
            Some(old) => *old = entity,
            None => memory::push(&mut self.entities, entity),
        }
    }

    /// Gives a profile to an entity that has none, and indexes it.
    #[inline]
    pub fn insert(&mut self, config: &Config, details: &Details, slot: Slot, profile: &Profile) {
        if !profile.role.takes_part() && *profile == Profile::ABSENT {
            return;
        }
        let (key, is_new) = self.profiles.acquire(profile, || self.layers[0].describe(profile));
        self.index(config, details, slot, key, is_new);
    }

    /// [`Population::insert`] for a profile that is in use.
    #[inline]
    pub fn insert_sharing(&mut self, config: &Config, details: &Details, slot: Slot, key: ProfileKey) {
        if key != ABSENT {
            self.profiles.share(key);
            self.index(config, details, slot, key, false);
        }
    }

    #[inline]
    fn index(&mut self, config: &Config, details: &Details, slot: Slot, key: ProfileKey, is_new: bool) {
        let entity = &mut self.entities[slot as usize];
        entity.profile = key;
        in_each_layer(&mut self.layers, config, &self.profiles[key], |layer, profile, class| {
            layer.insert(slot, &entity.position, profile, class);
            if is_new {
                layer.widen(profile, class);
            }
        });
        self.edition += u64::from(is_new);
        if self.profiles[key].class.variant > 0 && !config.layered {
            self.merge_if_common(key);
        }
        self.edit_path(details, slot, &self.position(slot).clone(), Paths::insert);
    }

    /// Takes an entity out of the indexes, and its profile away.
    #[inline]
    pub fn remove(&mut self, config: &Config, details: &Details, slot: Slot) {
        self.edit_path(details, slot, &self.position(slot).clone(), Paths::remove);
        let key = std::mem::replace(&mut self.entities[slot as usize].profile, ABSENT);
        if key != ABSENT {
            in_each_layer(&mut self.layers, config, &self.profiles[key], |layer, profile, class| {
                layer.remove(slot, profile, class)
            });
            self.edition += u64::from(self.profiles.release(key));
        }
    }

    /// Starts an entity's place in its index on its way into the cache. For a plain space.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        let SharedProfile { profile, class, .. } = self.shared_profile(slot);
        if profile.role.takes_part() {
            self.layers[0].classes.prefetch(*class, slot);
        }
    }

    /// Returns where it was. The indexes learn of it from [`Population::update`].
    #[inline]
    pub fn place(&mut self, slot: Slot, position: Point<D>) -> Point<D> {
        std::mem::replace(&mut self.entities[slot as usize].position, position)
    }

    /// Tells the indexes of positions where an entity is now. Returns whether memory may have grown.
    #[inline]
    pub fn update(&mut self, config: &Config, slot: Slot) -> bool {
        let (Entity { position, profile }, mut has_grown) = (&self.entities[slot as usize], false);
        in_each_layer(
            &mut self.layers,
            config,
            &self.profiles[*profile],
            #[inline(always)]
            |layer, profile, class| has_grown |= layer.update(slot, position, profile, class),
        );
        has_grown
    }

    /// Puts an entity's line into the index of lines, or takes it out, if its body is a path.
    #[inline]
    pub fn edit_path(&mut self, details: &Details, slot: Slot, at: &Point<D>, edit: fn(&mut Paths, Slot, Xy, &[Xy])) {
        let class = self.shared_profile(slot).class;
        if class.has(ClassKey::PATHS) {
            self.layers[0].edit_paths(class, at, |paths, at| edit(paths, slot, at, details.path(slot)));
        }
    }

    /// Indexes the entities anew under their new slots, which the `details` have already.
    pub fn renumber(&mut self, config: &Config, details: &Details, renumbering: &Renumbering, discard: Discard) {
        let fresh = Self { edition: self.edition + 1, ..Self::new(config) };
        let Self { entities, profiles, layers, .. } = std::mem::replace(self, fresh);
        for layer in layers {
            let bytes = layer.bytes();
            discard(Box::new(layer), bytes);
        }
        for (slot, old) in renumbering.pairs() {
            let Entity { position, profile } = entities[old as usize];
            self.open(slot, position);
            self.insert(config, details, slot, &profiles[profile].profile);
        }
        let bytes = entities.bytes();
        discard(Box::new(entities), bytes);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let layers = self.layers.bytes() + self.layers.iter().map(LayerIndex::bytes).sum::<usize>();
        self.entities.bytes() + self.profiles.bytes() + layers
    }

    /// A class to itself keeps an oddity from slowing the rest. Between two common kinds it would only take memory.
    #[inline(never)]
    fn merge_if_common(&mut self, key: ProfileKey) {
        let (SharedProfile { profile, class, users, .. }, layer) = (self.profiles[key], &mut self.layers[0]);
        let (first, users) = (class.with_variant(0), users as usize);
        let others = layer.classes.get(first).map_or(0, |class| class.count);
        if users.min(others) < 16.max(self.entities.len() / 8) || class.has(ClassKey::PATHS) {
            return;
        }
        for (entity, slot) in self.entities.iter().zip(0..).filter(|(entity, _)| entity.profile == key) {
            layer.remove(slot, &profile, class);
            layer.insert(slot, &entity.position, &profile, first);
        }
        layer.widen(&profile, first);
        self.profiles.set_class(key, first);
        self.edition += 1;
    }

    /// Now and then, narrows the bounds of each class to the profiles that are still in use.
    #[inline]
    pub fn tighten_if_due(&mut self, config: &Config) {
        if self.profiles.take_turnover() {
            self.tighten(config);
        }
    }

    #[cold]
    fn tighten(&mut self, config: &Config) {
        self.layers.iter_mut().for_each(LayerIndex::reset_bounds);
        for shared in self.profiles.iter() {
            in_each_layer(&mut self.layers, config, shared, LayerIndex::widen);
        }
        self.edition += 1;
    }

    /// Panics unless the indexes are sound and agree with the entities, but for positions that `are_alike`.
    #[cfg(any(test, feature = "oracle"))]
    pub fn validate(&self, config: &Config, are_alike: impl Fn(&Point<D>, &Point<D>) -> bool) {
        for (number, layer) in self.layers.iter().enumerate() {
            let mut held = layer.classes.validate().into_iter();
            for (entity, slot) in self.entities.iter().zip(0..) {
                let shared = &self.profiles[entity.profile];
                let profile = config.in_layer(&shared.profile, number);
                if profile.indexed_role().takes_part() {
                    let (class, entry) = held.next().expect("an entity is not indexed");
                    let expected = if config.layered { layer.first_class_of(&profile) } else { shared.class };
                    assert_eq!((class, entry.slot, entry.role), (expected, slot, profile.indexed_role()));
                    assert!(entry.position == entity.position || are_alike(&entry.position, &entity.position));
                }
            }
            assert!(held.next().is_none());
        }
    }
}

/// Visits each layer with what a profile amounts to there, and its class.
#[inline(always)]
fn in_each_layer<const D: usize>(
    layers: &mut [LayerIndex<D>],
    config: &Config,
    shared: &SharedProfile,
    mut visit: impl FnMut(&mut LayerIndex<D>, &Profile, ClassKey),
) {
    if !config.layered {
        return visit(&mut layers[0], &shared.profile, shared.class);
    }
    for (number, layer) in layers.iter_mut().enumerate() {
        let profile = config.in_layer(&shared.profile, number);
        visit(layer, &profile, layer.first_class_of(&profile));
    }
}
