//! Syncs whose clients are owed far more than fits in `max_bytes`, as a counting allocator sees them.

use std::collections::BTreeMap;

use allocation_counter::measure;
use proptest::prelude::*;
use proptest::sample::select;

use crate::Id;
use crate::index::{Role, Structure};
use crate::oracle::assert_near_cap;
use crate::sight::{Config, Layer, Profile, ReaderKey, Space};
use crate::sync::{Budget, Flush, Format, Message, Outbox, Output, Refusal, Result, Settings, SyncApi, Value};

const MAX_BYTES: usize = 4 << 20;

/// What docs/sync.md allows the space and one flush together.
const BOUND: usize = MAX_BYTES + (16 << 20);

/// Arrays grow in steps, and this allocator counts both the old block and the new one of each step.
const WITH_GROWTH: usize = 3 * BOUND;

/// Clients have the ids from 0 on, and all see these.
const BOSSES: std::ops::Range<Id> = -5..0;

const FORMATS: [Format; 3] = [Format::Tables, Format::Function, Format::Protobuf { decimals: 2 }];

/// Its lists have no keys, so its messages cannot be counted here.
const COMPACT: Format = Format::Compact { decimals: 2 };

/// One kind of call, made many times on each sync before a flush.
#[derive(Clone, Copy, Debug)]
enum Wave {
    Connect(Id),
    Pause(Id),
    Resume(Id),
    Emit { count: Id, length: usize },
    Update { count: Id, length: usize },
    MoveBosses(f64),
}

fn waves() -> impl Strategy<Value = Vec<Wave>> {
    let clients = || select(&[1, 300, 2000]);
    let writes = || (select(&[20, 2000, 30_000]), select(&[0, 40, 20_000]));
    let wave = prop_oneof![
        2 => clients().prop_map(Wave::Connect),
        1 => clients().prop_map(Wave::Pause),
        1 => clients().prop_map(Wave::Resume),
        3 => writes().prop_map(|(count, length)| Wave::Emit { count, length }),
        2 => writes().prop_map(|(count, length)| Wave::Update { count, length }),
        1 => select(&[1.0, 2.0, 900.0]).prop_map(Wave::MoveBosses),
    ];
    prop::collection::vec(wave, 7)
}

fn settings(format: Format, budget: Budget) -> Settings {
    let budget = if format.makes_bytes() { budget } else { Budget::Unlimited };
    let interval = matches!(format, Format::Compact { .. }).then_some(0.1);
    Settings {
        log: 8,
        access: BTreeMap::new().into(),
        format,
        budget,
        includes_self: false,
        prediction: None,
        interval,
    }
}

fn syncs() -> impl Strategy<Value = Vec<Settings>> {
    let one = (select([&FORMATS[..], &[COMPACT]].concat()), select(&[Budget::Unlimited, Budget::Bytes(400)]));
    prop::collection::vec(one.prop_map(|(format, budget)| settings(format, budget)), 1..=3)
}

struct Game {
    space: Space<2>,
    syncs: Vec<ReaderKey>,
    /// All that it has allocated and not freed.
    held: usize,
}

impl Game {
    fn new(syncs: Vec<Settings>) -> Self {
        let config = Config::new(Layer::new(Structure::Grid, 30.0));
        let space = Space::new(Config { deferred: true, moves: true, max_bytes: MAX_BYTES, ..config });
        let mut game = Self { space, syncs: Vec::new(), held: 0 };
        game.peak_during(|Self { space, syncs: keys, .. }| {
            BOSSES.for_each(|id| space.add(id, [0.0; 2], &Profile::MARKER).unwrap());
            keys.extend(syncs.iter().map(|settings| SyncApi::create(space, settings.clone()).unwrap()));
        });
        game
    }

    fn peak_during(&mut self, change: impl FnOnce(&mut Self)) -> usize {
        let (before, counted) = (self.held, measure(|| change(self)));
        self.held = before.saturating_add_signed(counted.bytes_current as isize);
        before + counted.bytes_max as usize
    }

    /// Refusals are expected, so only the memory is looked at.
    fn play(&mut self, wave: Wave) {
        self.peak_during(|Self { space, syncs, .. }| {
            let watcher = Profile { role: Role::WATCHER, ..*space.default_profile() };
            match wave {
                Wave::Connect(count) => (0..count).for_each(|id| _ = space.add(id, [0.0; 2], &watcher)),
                Wave::MoveBosses(x) => BOSSES.for_each(|id| _ = space.move_to(id, [x, 0.0])),
                _ => {}
            }
            syncs.iter().for_each(|&key| play_on_sync(&mut SyncApi::open(space, key).unwrap(), wave));
            _ = space.flush(usize::MAX);
        });
        assert_near_cap(self.held, MAX_BYTES);
    }

    /// Flushes one sync within the bound, and returns how many messages its clients got.
    fn flush(&mut self, key: ReaderKey) -> Result<usize> {
        let mut outcome = Ok((0, 0));
        let peak = self.peak_during(|game| {
            let mut sync = SyncApi::open(&mut game.space, key).unwrap();
            outcome = sync.begin_flush().and_then(|mut flush| {
                let sent = serve(&mut sync, &mut flush).map(|()| hand_over(flush.outbox()));
                sync.end_flush(&mut flush, sent.is_ok());
                sent
            });
        });
        let in_lua = outcome.map_or(0, |(_, bytes)| bytes);
        assert!(self.held + in_lua <= BOUND, "{in_lua} bytes in Lua, beside {}", self.held);
        assert!(peak + in_lua <= WITH_GROWTH, "{peak} bytes at the peak, and {in_lua} in Lua");
        assert_near_cap(self.held, MAX_BYTES);
        outcome.map(|(messages, _)| messages)
    }
}

fn play_on_sync(sync: &mut SyncApi<2>, wave: Wave) {
    let boss = |number: Id| BOSSES.start + number % -BOSSES.start;
    let value = |number: Id, length| if length == 0 { number.into() } else { Value::from(&vec![b'x'; length][..]) };
    match wave {
        Wave::Connect(count) => (0..count).for_each(|id| _ = sync.connect(id)),
        Wave::Pause(count) => (0..count).for_each(|id| _ = sync.set_paused(id, true)),
        Wave::Resume(count) => (0..count).for_each(|id| _ = sync.set_paused(id, false)),
        Wave::Emit { count, length } => _ = (0..count).try_for_each(|at| sync.emit(boss(at), value(at, length))),
        Wave::Update { count, length } => {
            _ = (0..count.min(2000)).try_for_each(|at| {
                let outcome = sync.update(boss(at), |writes, _| {
                    writes.push(at.to_string().as_bytes(), Some(value(at, length)));
                    Ok::<_, ()>(())
                });
                outcome.map(drop)
            })
        }
        Wave::MoveBosses(_) => {}
    }
}

/// Serves the clients as the binding does, with an encoder that writes a little more than a message's strings.
fn serve(sync: &mut SyncApi<2>, flush: &mut Flush) -> Result<()> {
    while !sync.serve(flush)? {
        while let Some((message, encoded)) = flush.outbox().unencoded() {
            encoded.push(&vec![0; 12 + text_length(message)]);
        }
    }
    Ok(())
}

fn text_length(message: &Message) -> usize {
    let event = if let Message::Event { event, .. } = message { Some(event) } else { None };
    message.fields().iter().flat_map(|(_, value)| value).chain(event).filter_map(Value::as_text).map(<[u8]>::len).sum()
}

/// Returns the number of messages in all lists, and the least that Lua would need to hold those.
fn hand_over(outbox: &Outbox) -> (usize, usize) {
    const ELEMENT_BYTES: usize = 16;
    let mut buffer = Vec::new();
    outbox.lists().iter().fold((0, 0), |(messages, bytes), list| {
        let keys = outbox.keys_of(list);
        let length = match outbox.output() {
            Output::Messages(_) => keys.len() * ELEMENT_BYTES,
            Output::Packets(packets) => packets.packet(list, keys, &mut buffer).len(),
        };
        (messages + keys.len(), bytes + length)
    })
}

proptest! {
    #![proptest_config(super::seeded(12))]

    #[test]
    fn syncs_stay_within_their_bound_and_go_on_once_clients_are_paused(syncs in syncs(), waves in waves()) {
        let mut game = Game::new(syncs);
        for wave in [Wave::Connect(300)].into_iter().chain(waves) {
            game.play(wave);
            for key in game.syncs.clone() {
                if game.flush(key) == Err(Refusal::TooManyBytes) && matches!(wave, Wave::Emit { .. }) {
                    game.peak_during(|game| {
                        play_on_sync(&mut SyncApi::open(&mut game.space, key).unwrap(), Wave::Pause(2000));
                    });
                    prop_assert_eq!(game.flush(key), Ok(0));
                }
            }
        }
    }
}

#[test]
fn a_refused_flush_keeps_its_events_for_the_clients_that_are_not_paused() {
    const EVENTS: Id = 5000;
    for format in FORMATS {
        let mut game = Game::new(vec![settings(format, Budget::Unlimited)]);
        let key = game.syncs[0];
        game.play(Wave::Connect(2000));
        game.flush(key).unwrap();
        game.play(Wave::Emit { count: EVENTS, length: 0 });
        assert_eq!(game.flush(key), Err(Refusal::TooManyBytes));
        game.play(Wave::Pause(1990));
        assert_eq!(game.flush(key), Ok(10 * EVENTS as usize));
        game.play(Wave::Resume(2000));
        game.play(Wave::MoveBosses(1.0));
        assert_eq!(game.flush(key), Ok(2000 * BOSSES.count()));
    }
}
