//! Opens snapshots whose checksum is right and whose content is not, and plays on whatever is accepted.

use std::collections::BTreeMap;

use super::game::Game;
use super::listener::observe;
use super::script::Script;
use super::snapshots;
use crate::index::Structure;
use crate::sight::{Config, Layer, Override, SavedSpace, Space, Transfer};
use crate::snapshot::with_checksum;
use crate::sync::{self, Budget, Format, Settings, SyncApi};

const MAX_BYTES: usize = 4 << 20;

/// So many bytes at the start of a script say how its snapshot is forged, and what is played on the result.
const PLAN_BYTES: usize = 200;

/// Takes a snapshot as it is but for its checksum. Other bytes spell a game, and some edits to its snapshot.
pub fn play_forged(bytes: &[u8]) {
    let (plan, game) = bytes.split_at(bytes.len().min(PLAN_BYTES));
    let mut script = Script::new(plan);
    let snapshot = match bytes {
        [b'a', b'o', b'i', ..] => bytes.to_vec(),
        _ if script.one_in(3) => edited(Game::<3>::new(Script::new(game)).snapshot_at_end(), &mut script),
        _ => edited(Game::<2>::new(Script::new(game)).snapshot_at_end(), &mut script),
    };
    let snapshot = with_checksum(snapshot[..snapshot.len().saturating_sub(size_of::<u32>())].to_vec());
    match SavedSpace::open(&snapshot, Some(MAX_BYTES)) {
        Ok(saved) if saved.dims() == 2 => saved.restore::<2>().into_iter().for_each(|space| play(*space, &mut script)),
        Ok(saved) => saved.restore::<3>().into_iter().for_each(|space| play(*space, &mut script)),
        Err(_) => {
            _ = (sync::saved_options(&snapshot), sync::unseal(b"scene", &snapshot));
            play_on_sync(&snapshot);
        }
    }
}

fn edited(mut snapshot: Vec<u8>, script: &mut Script) -> Vec<u8> {
    for _ in 0..script.pick(&[1, 1, 2, 4]) {
        // Half of the edits go near the end, where the pairs are.
        let reach = if script.one_in(2) { snapshot.len() } else { snapshot.len().div_ceil(4) };
        let at = snapshot.len() - 1 - usize::from(u16::from_le_bytes([script.byte(), script.byte()])) % reach;
        let (old, any) = (snapshot[at], script.byte());
        snapshot[at] = script.pick(&[old.wrapping_add(1), old.wrapping_sub(1), old ^ 1 << (any % 8), any % 8, any]);
    }
    snapshot
}

/// No model knows such a space, so its calls need only end without a panic, and leave it sound.
fn play<const D: usize>(mut space: Space<D>, script: &mut Script) {
    assert!(space.bytes() <= MAX_BYTES);
    space.validate();
    // The counts of implicit pairs cannot be checked, and the store's own check goes by them.
    let has_true_counts = space.pair_count() == space.sight().store.pairs().count() && space.config().deferred;
    observe(&mut space, true);
    let mut ids = vec![0];
    space.ids(&mut ids);
    while !script.is_over() {
        let [id, other] = [script.pick(&ids), script.pick(&ids)];
        let (position, mut found) = (space.position(id).unwrap_or([0.0; D]), Vec::new());
        let options = script.options(space.default_options().clone(), space.config(), D);
        match script.byte() % 16 {
            0 => _ = space.remove(id),
            1 => _ = space.add(id, script.point(), options),
            2 => _ = space.set(id, options),
            3 => _ = space.attach(id, other, script.offset()),
            4 => _ = space.detach(id),
            5 => _ = space.set_override(id, other, script.pick(&[None, Some(Override::Always), Some(Override::Never)])),
            6 => _ = space.adopt(&Transfer { id, position, options, parent: None, visible: &[other], overrides: &[] }),
            7 => _ = space.release_view(id),
            8 => _ = space.turn(id, script.heading()),
            9..12 => _ = space.flush(script.pick(&[usize::MAX, 1, 3])),
            _ => _ = space.move_to(id, script.step(position)),
        }
        space.reads().explain(id, other);
        space.reads().watchers(id, &mut found);
        space.reads().lit(1, &mut found);
        deliver(&mut space);
    }
    if has_true_counts {
        space.validate();
        let again = snapshots::of(&space);
        SavedSpace::open(&again, Some(usize::MAX)).and_then(SavedSpace::restore::<D>).expect("its own snapshot opens");
    }
    ids.iter().for_each(|&id| _ = space.remove(id));
    _ = space.flush(usize::MAX);
    assert_eq!(space.sight().store.pairs().count(), 0);
}

fn deliver<const D: usize>(space: &mut Space<D>) {
    while let Some(call) = space.queue().next_call() {
        space.queue().advance(call);
    }
}

fn play_on_sync(snapshot: &[u8]) {
    let config = Config::new(Layer::new(Structure::Grid, 10.0));
    let mut space = Space::<2>::new(Config { moves: true, max_bytes: MAX_BYTES, ..config });
    (0..12).for_each(|id| space.add_default(id, [0.0; 2]).expect("there is room"));
    let (format, budget) = (Format::Protobuf { decimals: 2 }, Budget::Unlimited);
    let settings = Settings {
        log: 8,
        access: BTreeMap::new().into(),
        format,
        budget,
        includes_self: true,
        prediction: None,
        interval: None,
    };
    let key = SyncApi::create(&mut space, settings).expect("there is room");
    let mut sync = SyncApi::open(&mut space, key).expect("it is open");
    if sync.restore(snapshot).is_ok() && sync.connect(1).is_ok() {
        let mut flush = sync.begin_flush().expect("no flush is under way");
        let is_sent = sync.serve(&mut flush) == Ok(true);
        sync.end_flush(&mut flush, is_sent);
        sync.snapshot();
    }
}
