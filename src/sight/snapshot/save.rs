//! Writes a space's snapshot. It only reads the space.

use prost::Message;

use super::options::{OVERRIDES, code_of, write_config, write_lists, write_profile};
use super::schema;
use crate::Slot;
use crate::memory;
use crate::sight::engine::Engine;
use crate::sight::scene::{Tie, Tiles};
use crate::sight::state::Sight;
use crate::snapshot::{MAX_MESSAGE_BYTES, Writer};
use crate::store::{Renumbering, VIEW};

/// A batch ends at so many entities, or so many bytes of lists. With the longest lists added, it is still short enough.
const BATCH_ENTITIES: usize = 512;
const BATCH_LIST_BYTES: usize = MAX_MESSAGE_BYTES / 4;

/// For a guess at the length of the snapshot.
const BYTES_PER_ENTITY: usize = 48;

struct Saver<'a, const D: usize> {
    sight: Sight<'a, D>,
    /// From slots to the numbers of the snapshot.
    numbers: Renumbering,
    out: Writer,
}

pub fn save<const D: usize>(engine: &Engine<D>, layer_names: &[Vec<u8>]) -> Vec<u8> {
    let (sight, lod) = (engine.sight(), &engine.output.lod);
    let (records, pair_count) = (sight.store.records(), sight.store.pairs().count());
    let out = Writer::new(schema::KIND, BYTES_PER_ENTITY * records.slots_in_use() + size_of::<u32>() * pair_count);
    let mut saver = Saver { sight, numbers: records.dense_numbers(), out };
    saver.header(lod.flushes());
    layer_names.iter().for_each(|name| saver.out.bytes(schema::LAYER_NAME, name));
    for ([column, row], digits) in sight.scene.tiles().into_iter().flat_map(Tiles::closed_chunks) {
        saver.out.message(schema::SQUARE, &schema::Square { column, row, digits: digits.to_vec() });
    }
    let profile_codes = saver.profiles();
    saver.entities(&profile_codes);
    saver.riders();
    saver.overrides();
    saver.line(engine);
    saver.views();
    saver.lights();
    for (target, watchers) in lod.debts() {
        write_list(&mut saver.out, &saver.numbers, schema::OWED, target, watchers.len(), watchers.iter().copied());
    }
    saver.out.finish()
}

impl<const D: usize> Saver<'_, D> {
    fn header(&mut self, lod_flushes: u64) {
        let written = self.sight.scene.tiles().and_then(Tiles::written);
        let header = schema::Header {
            lists_all_views: self.sight.scene.stores_all(),
            lod_flushes,
            entity_count: self.sight.store.records().slots_in_use() as u32,
            written_tiles: written.map_or_else(Vec::new, |written| [written.min, written.max].concat()),
            ..write_config(self.sight.config(), D)
        };
        self.out.message(schema::HEADER, &header);
    }

    /// Returns the code of each profile in use, by its key.
    fn profiles(&mut self) -> Vec<Option<u32>> {
        let (scene, mut codes, mut next) = (self.sight.scene, Vec::new(), schema::FIRST_PROFILE..);
        for (slot, _) in self.sight.store.records().present() {
            let key = scene.profile_key(slot);
            memory::cover(&mut codes, key);
            if let code @ None = &mut codes[key as usize] {
                *code = next.next();
                self.out.message(schema::PROFILE, &write_profile(scene.profile(slot), scene.config()));
            }
        }
        codes
    }

    fn entities(&mut self, profile_codes: &[Option<u32>]) {
        let (Sight { scene, store }, mut batch, mut list_bytes) = (self.sight, schema::Entities::default(), 0);
        for (_, slot) in self.numbers.pairs() {
            if let Some(lists) = scene.details().lists(slot) {
                let lists = write_lists(batch.ids.len(), lists);
                list_bytes += lists.encoded_len();
                batch.lists.push(lists);
            }
            let record = &store.records()[slot];
            batch.ids.push(record.id);
            batch.coordinates.extend_from_slice(scene.position(slot));
            batch.profiles.push(match record.is_removed {
                false => profile_codes[scene.profile_key(slot) as usize].expect("its profile is written"),
                true if store.records().is_departed(slot) => schema::REMOVED_BUT_NAMED,
                true => schema::REMOVED,
            });
            batch.headings.push(scene.details().heading(slot));
            batch.unlisted_watchers.push(if scene.stores_all() { 0 } else { store.implicit_watchers(slot) });
            if batch.ids.len() == BATCH_ENTITIES || list_bytes > BATCH_LIST_BYTES {
                write_batch(&mut self.out, &mut batch);
                list_bytes = 0;
            }
        }
        write_batch(&mut self.out, &mut batch);
    }

    fn riders(&mut self) {
        let families = self.sight.scene.families();
        for (entity, slot) in self.numbers.pairs().filter(|&(_, slot)| families.generation(slot) > 0) {
            let parent = families.parent(slot).map(|parent| self.numbers.new_slot(parent));
            let offset = parent.map_or_else(Vec::new, |_| families.offset(slot).to_vec());
            let rider = schema::Rider { entity, parent, offset, generation: families.generation(slot) };
            self.out.message(schema::RIDER, &rider);
        }
    }

    fn overrides(&mut self) {
        for (pair, state) in self.sight.scene.overrides().iter() {
            let [watcher, target] = pair.map(|slot| self.numbers.new_slot(slot));
            self.out
                .message(schema::OVERRIDE, &schema::Override { watcher, target, state: code_of(&OVERRIDES, state) });
        }
    }

    fn line(&mut self, Engine { origins, .. }: &Engine<D>) {
        let mut waiting = schema::Waiting::default();
        for &slot in self.sight.store.line() {
            (waiting.entity, waiting.was_glimpsed) = (self.numbers.new_slot(slot), origins.was_glimpsed(slot));
            origins.of(slot)[..].clone_into(&mut waiting.origin);
            self.out.message(schema::WAITING, &waiting);
        }
    }

    fn views(&mut self) {
        let Self { sight, numbers, out } = self;
        for (slot, view) in numbers.pairs().map(|(_, slot)| (slot, sight.view(slot))) {
            match view.as_packed() {
                Some([]) => {}
                Some(targets) => write_list(out, numbers, schema::VIEW, slot, targets.len(), targets.iter().copied()),
                None => write_list(out, numbers, schema::VIEW, slot, view.len(), view.iter()),
            }
        }
        for slot in sight.store.untold_flips() {
            write_list(out, numbers, schema::UNTOLD, slot, 0, [].into_iter());
        }
    }

    fn lights(&mut self) {
        let (sight @ Sight { scene, store }, Self { numbers, out, .. }) = (self.sight, self);
        for (_, slot) in numbers.pairs().take_while(|_| sight.has_lights()) {
            let lit = store.lights().pairs().set(slot, VIEW);
            if !lit.is_empty() || scene.profile(slot).status.names(Tie::SharesWith) {
                out.message(schema::SOURCE, &schema::Source { groups: store.lights().shared_with(slot).to_vec() });
                write_list(out, numbers, schema::SOURCE, slot, lit.len(), lit.iter());
            }
        }
    }
}

/// Leaves the batch empty.
fn write_batch(out: &mut Writer, batch: &mut schema::Entities) {
    if batch.headings.iter().all(|&heading| heading == 0.0) {
        batch.headings.clear();
    }
    if batch.unlisted_watchers.iter().all(|&count| count == 0) {
        batch.unlisted_watchers.clear();
    }
    out.message(schema::ENTITIES, batch);
    batch.clear();
}

/// Writes an entity list with so many members.
fn write_list(
    out: &mut Writer,
    numbers: &Renumbering,
    tag: u32,
    owner: Slot,
    count: usize,
    members: impl Iterator<Item = Slot>,
) {
    let words = out.room(tag, size_of::<u32>() * (1 + count)).as_chunks_mut().0;
    words[0] = numbers.new_slot(owner).to_le_bytes();
    words[1..].iter_mut().zip(members).for_each(|(word, slot)| *word = numbers.new_slot(slot).to_le_bytes());
}
