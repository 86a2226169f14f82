//! Builds a space from a snapshot. The checksum only finds accidents, so all that the engine relies on is checked here.

use super::options::{OVERRIDES, choice_of, read_config, read_groups, read_options, read_point, read_profile};
use super::schema;
use crate::Slot;
use crate::index::Structure;
use crate::memory::{self, DEFAULT_MAX_BYTES, Footprint, MAX_ENTITIES};
use crate::sight::engine::Engine;
use crate::sight::scene::{Config, MAX_CHAIN, Profile, ProfileKey, Tie, TileBox};
use crate::sight::space::Space;
use crate::snapshot::{Flaw, Reader, Result, ensure};
use crate::store::cap::Capped;
use crate::store::{Edit, Marks, PairLoader};

/// What one record may take without asking first. A watcher in a tower comes nearest.
const MOST_BYTES_PER_STEP: usize = 512 << 10;

/// About what an entity's record, position and place among the ids take.
const RESERVED_BYTES_PER_ENTITY: usize = 64;

/// What each member of an entity list may take: as a pair, and for each group of a light.
const BYTES_PER_MEMBER: usize = 16;
const BYTES_PER_LIT_GROUP: usize = 48;

/// No game counts so far, and no sum with such a count overflows.
const MAX_COUNT: u64 = 1 << 62;

/// A snapshot whose checksum and options are sound.
pub struct SavedSpace<'a> {
    /// The names of the layers, if it has any.
    pub layer_names: Vec<&'a [u8]>,
    header: schema::Header,
    config: Config,
    /// The memory that restoring may take.
    limit: usize,
    records: Reader<'a>,
}

impl<'a> SavedSpace<'a> {
    /// `max_bytes` replaces the saved cap. Without it, that is trusted only up to the default.
    pub fn open(snapshot: &'a [u8], max_bytes: Option<usize>) -> Result<Self> {
        let (mut records, mut header) = (Reader::open(schema::KIND, snapshot)?, schema::Header::default());
        ensure(records.message(schema::HEADER, &mut header)? && header.lod_flushes < MAX_COUNT, "options")?;
        let mut config = read_config(&header)?;
        let name_count = if config.layered { config.layers.len() } else { 0 };
        let layer_names: Vec<_> = (0..name_count).map_while(|_| records.bytes(schema::LAYER_NAME)).collect();
        ensure(layer_names.len() == name_count && layer_names.is_sorted_by(|a, b| a < b), "layers")?;
        let limit = max_bytes.unwrap_or(most_bytes_held(&config, header.dims).min(DEFAULT_MAX_BYTES));
        config.max_bytes = max_bytes.unwrap_or(config.max_bytes);
        Ok(Self { layer_names, header, config, limit, records })
    }

    /// 2 or 3.
    pub fn dims(&self) -> usize {
        self.header.dims as usize
    }

    /// The space. `D` must be [`SavedSpace::dims`].
    pub fn restore<const D: usize>(self) -> Result<Box<Space<D>>> {
        assert_eq!(D, self.dims());
        let Self { header, config, limit, records, .. } = self;
        let mut space = Box::new(Space::new(config));
        let (profiles, marks, members, count, own_bytes, credit) = Default::default();
        let engine = &mut space.engine;
        Restorer { engine, records, limit, profiles, marks, members, count, own_bytes, credit }.restore(&header)?;
        space.recount_bytes();
        Ok(space)
    }
}

/// What the manual lets a space hold after any call. One that was saved above its cap must open all the same.
fn most_bytes_held(config: &Config, dims: u32) -> usize {
    let towers = config.layers.iter().filter(|layer| dims == 3 && layer.structure == Structure::Tower).count();
    config.max_bytes.saturating_mul(4).saturating_add((64 << 10) + towers * (256 << 10))
}

struct SavedProfile {
    profile: Profile,
    lists_view: bool,
    /// Known once an entity without lists has it.
    key: Option<ProfileKey>,
}

struct Restorer<'a, const D: usize> {
    engine: &'a mut Engine<D>,
    records: Reader<'a>,
    profiles: Vec<SavedProfile>,
    /// How many entities there are so far. In a new space, each one's number is its slot.
    count: Slot,
    /// Those of the last entity list, and marks to find one that comes twice.
    members: Vec<Slot>,
    marks: Marks,
    limit: usize,
    /// What is held here beside the engine and the profiles.
    own_bytes: usize,
    /// How many more bytes can be taken before the memory must be counted again.
    credit: usize,
}

impl<const D: usize> Restorer<'_, D> {
    fn restore(mut self, header: &schema::Header) -> Result<()> {
        if header.lists_all_views {
            self.engine.scene.store_all();
        }
        self.tiles(&header.written_tiles)?;
        self.profiles()?;
        self.reserve(header.entity_count as usize)?;
        let mut batch = schema::Entities::default();
        while self.records.message(schema::ENTITIES, &mut batch)? {
            self.entities(&batch)?;
        }
        self.profiles = Vec::new();
        self.marks.cover(self.count);
        self.riders()?;
        self.overrides()?;
        self.line()?;
        self.views()?;
        self.lights()?;
        self.lod(header.lod_flushes)?;
        self.engine.forget_rankings();
        self.count_memory(0)?;
        self.records.finish()
    }

    fn tiles(&mut self, written: &[i64]) -> Result<()> {
        let written = match *written {
            [] => return Ok(()),
            [left, bottom, right, top] => TileBox { min: [left, bottom], max: [right, top] },
            _ => return Err(Flaw::Wrong("tiles")),
        };
        ensure(self.engine.scene.tiles_to_restore().is_some_and(|tiles| tiles.restore_written(written)), "tiles")?;
        let mut square = schema::Square::default();
        while self.records.message(schema::SQUARE, &mut square)? {
            let (tiles, number) = (self.engine.scene.tiles_to_restore(), [square.column, square.row]);
            ensure(tiles.is_some_and(|tiles| tiles.restore_chunk(number, &square.digits)), "tiles")?;
            self.took_step()?;
        }
        Ok(())
    }

    fn profiles(&mut self) -> Result<()> {
        let mut saved = schema::Profile::default();
        while self.records.message(schema::PROFILE, &mut saved)? {
            let profile = read_profile(&saved, self.engine.scene.config(), D)?;
            memory::push(&mut self.profiles, SavedProfile { profile, lists_view: saved.lists_view, key: None });
            self.took_step()?;
        }
        Ok(())
    }

    /// Growing step by step would copy each table four times over.
    fn reserve(&mut self, entity_count: usize) -> Result<()> {
        let count = entity_count.min(self.records.bytes_left() / size_of::<[f64; D]>());
        self.count_memory(count.saturating_mul(RESERVED_BYTES_PER_ENTITY))?;
        self.engine.store.reserve(count);
        self.engine.scene.reserve(count);
        Ok(())
    }

    fn entities(&mut self, batch: &schema::Entities) -> Result<()> {
        let (count, stores_all) = (batch.ids.len(), self.engine.scene.stores_all());
        let is_sound = [batch.coordinates.len(), batch.profiles.len()] == [D * count, count]
            && [0, count].contains(&batch.headings.len())
            && [0, if stores_all { 0 } else { count }].contains(&batch.unlisted_watchers.len())
            && batch.headings.iter().all(|heading| heading.is_finite())
            && batch.unlisted_watchers.iter().all(|&watchers| (watchers as usize) < MAX_ENTITIES)
            && self.count as usize + count <= MAX_ENTITIES;
        ensure(is_sound, "entities")?;
        let mut lists = batch.lists.iter().peekable();
        for (place, (&id, &code)) in batch.ids.iter().zip(&batch.profiles).enumerate() {
            let (Engine { scene, store, .. }, slot) = (&mut *self.engine, self.count);
            let is_removed = code < schema::FIRST_PROFILE;
            ensure(is_removed || store.records().find(id).is_none(), "ids")?;
            let implicit_watchers = batch.unlisted_watchers.get(place).copied().filter(|_| !is_removed);
            store.restore_entity(id, is_removed, code == schema::REMOVED_BUT_NAMED, implicit_watchers.unwrap_or(0));
            scene.open(slot, read_point(&batch.coordinates[D * place..][..D])?);
            self.count += 1;
            if !is_removed {
                self.set_options(slot, code, lists.next_if(|lists| lists.place as usize == place))?;
            }
            batch.headings.get(place).inspect(|&&heading| self.engine.scene.turn(slot, heading));
            self.took_step()?;
        }
        ensure(lists.next().is_none(), "entities")
    }

    fn set_options(&mut self, slot: Slot, code: u32, lists: Option<&schema::Lists>) -> Result<()> {
        let scene = &mut self.engine.scene;
        let saved = self.profiles.get_mut((code - schema::FIRST_PROFILE) as usize).ok_or(Flaw::Wrong("entities"))?;
        if let (Some(key), None) = (saved.key, lists) {
            scene.share_profile(slot, key);
            return Ok(());
        }
        scene.set_options(slot, &mut read_options(&saved.profile, lists, scene.config())?);
        if saved.lists_view && !scene.stores_view(scene.profile(slot)) {
            scene.store_view(slot);
        }
        if lists.is_none() {
            saved.key = Some(scene.profile_key(slot));
        }
        // A new profile may have opened a class, whose index can be large from the start.
        self.count_memory(0)
    }

    fn riders(&mut self) -> Result<()> {
        let mut rider = schema::Rider::default();
        self.marks.reset();
        while self.records.message(schema::RIDER, &mut rider)? {
            let (child, scene) = (rider.entity, &self.engine.scene);
            let is_new = child < self.count && self.marks.claim(child).is_some();
            ensure(is_new && scene.stores_all() && rider.generation < MAX_COUNT, "riders")?;
            self.engine.scene.restore_generation(child, rider.generation);
            if let Some(parent) = rider.parent {
                let families = self.engine.scene.families();
                let is_sound = self.is_present(child)
                    && self.is_present(parent)
                    && families.lineage(parent).all(|ancestor| ancestor != child)
                    && families.lineage(parent).count() + families.height(child) <= MAX_CHAIN;
                ensure(is_sound, "riders")?;
                self.engine.scene.set_parent(child, Some((parent, read_point(&rider.offset)?)));
            }
            self.count_memory(0)?;
        }
        Ok(())
    }

    fn overrides(&mut self) -> Result<()> {
        let mut saved = schema::Override::default();
        while self.records.message(schema::OVERRIDE, &mut saved)? {
            let schema::Override { watcher, target, state } = saved;
            let are_present = self.is_present(watcher) && self.is_present(target);
            ensure(are_present && watcher != target && self.has_stored_view(watcher), "overrides")?;
            self.engine.scene.set_override(watcher, target, Some(choice_of(&OVERRIDES, state)?));
            self.count_memory(0)?;
        }
        Ok(())
    }

    /// What each has done is not stored: like any leftovers, they are settled as if all about them had changed.
    fn line(&mut self) -> Result<()> {
        let mut waiting = schema::Waiting::default();
        while self.records.message(schema::WAITING, &mut waiting)? {
            let slot = waiting.entity;
            ensure(slot < self.count && !self.engine.sight().is_waiting(slot), "waiting changes")?;
            self.engine.enqueue(slot, Edit::Changed, read_point(&waiting.origin)?);
            if waiting.was_glimpsed {
                self.engine.origins.note_glimpse(slot);
            }
            self.took_step()?;
        }
        let sight = self.engine.sight();
        ensure((0..self.count).all(|slot| !sight.is_removed(slot) || sight.is_waiting(slot)), "waiting changes")
    }

    fn views(&mut self) -> Result<()> {
        self.take(PairLoader::BYTES_PER_SLOT * self.count as usize)?;
        let (mut loader, mut next) = (PairLoader::new(self.count), 0);
        while let Some(watcher) = self.list(schema::VIEW, "views")? {
            let has_view = self.has_stored_view(watcher) || !self.is_present(watcher);
            ensure(watcher >= next && has_view && !self.marks.is_marked(watcher), "views")?;
            loader.add_view(watcher, &self.members);
            (next, self.own_bytes) = (watcher + 1, loader.bytes_when_finished());
        }
        self.count_memory(0)?;
        self.engine.store.restore_pairs(loader.finish());
        self.own_bytes = 0;
        while let Some(slot) = self.list(schema::UNTOLD, "views")? {
            self.engine.store.restore_untold_flip(slot);
        }
        Ok(())
    }

    fn lights(&mut self) -> Result<()> {
        let (mut saved, mut next) = (schema::Source::default(), 0);
        while self.records.message(schema::SOURCE, &mut saved)? {
            let source = self.list(schema::SOURCE, "lights")?.filter(|&source| source >= next);
            let (source, groups) = (source.ok_or(Flaw::Wrong("lights"))?, read_groups(&saved.groups)?);
            // Only a source's own review ends its lights, and only those that wait or still share get one.
            let sight = self.engine.sight();
            let is_reviewed = sight.profile(source).status.names(Tie::SharesWith) || sight.is_waiting(source);
            ensure(is_reviewed && !sight.config().layered, "lights")?;
            self.count_memory(BYTES_PER_LIT_GROUP.saturating_mul(groups.len() * self.members.len()))?;
            self.engine.store.restore_lights(source, &groups, &self.members);
            next = source + 1;
        }
        Ok(())
    }

    fn lod(&mut self, flushes: u64) -> Result<()> {
        self.engine.output.lod.restore_flushes(flushes);
        while let Some(target) = self.list(schema::OWED, "held-back moves")? {
            let has_lod = !self.engine.scene.config().lod.is_empty();
            ensure(has_lod && self.engine.output.lod.restore_debt(target, &self.members), "held-back moves")?;
        }
        Ok(())
    }

    /// Reads the next entity list if it has this tag, and returns its owner. Its members are marked, and in `members`.
    fn list(&mut self, tag: u32, part: &'static str) -> Result<Option<Slot>> {
        let Some(record) = self.records.bytes(tag) else { return Ok(None) };
        let ([owner, members @ ..], []) = record.as_chunks() else { return Err(Flaw::Wrong(part)) };
        let owner = Slot::from_le_bytes(*owner);
        ensure(owner < self.count && members.len() <= self.count as usize, part)?;
        self.take(BYTES_PER_MEMBER * members.len())?;
        self.members.clear();
        self.members.extend(members.iter().map(|&member| Slot::from_le_bytes(member)));
        self.marks.reset();
        let is_sound = self.members.iter().all(|&member| member < self.count && self.marks.claim(member).is_some());
        ensure(is_sound, part).map(|()| Some(owner))
    }

    fn is_present(&self, number: u32) -> bool {
        number < self.count && !self.engine.sight().is_removed(number)
    }

    fn has_stored_view(&self, slot: Slot) -> bool {
        self.engine.scene.stores_view(self.engine.scene.profile(slot))
    }

    /// Follows a record whose memory is not known beforehand.
    #[inline]
    fn took_step(&mut self) -> Result<()> {
        match self.credit.checked_sub(MOST_BYTES_PER_STEP * self.engine.scene.layers().len()) {
            Some(credit) => self.credit = credit,
            None => self.count_memory(0)?,
        }
        Ok(())
    }

    /// Refuses unless so many bytes more fit.
    #[inline]
    fn take(&mut self, bytes: usize) -> Result<()> {
        match self.credit.checked_sub(bytes) {
            Some(credit) => self.credit = credit,
            None => self.count_memory(bytes)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn count_memory(&mut self, coming: usize) -> Result<()> {
        let held = self.engine.held_bytes() + self.profiles.bytes() + self.own_bytes;
        self.credit = self.limit.checked_sub(held.saturating_add(coming)).ok_or(Flaw::TooLarge(self.limit))?;
        Ok(())
    }
}
