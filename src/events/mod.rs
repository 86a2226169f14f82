//! The queue of undelivered events: its observers, and how a change writes to it.

mod cursor;

use std::collections::VecDeque;

pub use cursor::Call;
use cursor::Round;

use crate::memory::{self, Footprint};
use crate::{Id, Slot};

/// The kinds of event, in the order in which a change delivers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `watcher, target`; in a collider, a hit that ended.
    Leave,
    /// `watcher, target`; in a collider, a hit that began.
    Enter,
    /// `watcher, target`, then the bits of each coordinate.
    Move,
    /// `watcher`, three lengths, then that many ids that left, entered and moved.
    Batch,
    /// `target`, then 1 or 0.
    Watched,
    /// `callback, other`, for a body's own callback.
    BodyCallback,
    /// An observer's failure. It is never queued, but goes before whatever is.
    Error,
}

const QUEUED: [Kind; 6] = [Kind::Leave, Kind::Enter, Kind::Move, Kind::Batch, Kind::Watched, Kind::BodyCallback];

/// The kinds whose bits are set.
#[inline]
fn kinds_in(mut bits: u8) -> impl Iterator<Item = Kind> {
    std::iter::from_fn(move || {
        let kind = *QUEUED.get(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(kind)
    })
}

/// The words of a batch before its ids.
pub const BATCH_HEADER: usize = 4;

/// Names an observer. Serials rise from 1 in the order of attaching.
pub type Serial = i64;

/// The events of one kind. A change writes straight into here, so nothing is sorted or copied later.
#[derive(Default)]
struct Channel {
    words: Vec<i64>,
    read: usize,
    /// The words before this belong to finished changes.
    sealed: usize,
    observers: Vec<Serial>,
}

/// The events of one kind from one change.
#[derive(Clone, Copy)]
struct Run {
    kind: Kind,
    words: usize,
}

/// The events of one space or collider.
pub struct Queue {
    channels: [Channel; QUEUED.len() + 1],
    front: Run,
    behind: VecDeque<Run>,
    round: Option<Round>,
    error_round: Option<Round>,
    /// While not 0: the front run has pairs of ids, all for this one observer.
    sole_observer: Serial,
    newest: Serial,
    dims: usize,
    /// A bit for each kind written to in this change, and for each written to since the queue was last empty.
    unsealed: u8,
    in_use: u8,
    has_grown: bool,
    trim_when_drained: bool,
}

impl Queue {
    pub(crate) fn new(dims: usize) -> Self {
        Self {
            channels: Default::default(),
            front: Run { kind: Kind::Leave, words: 0 },
            behind: VecDeque::new(),
            round: None,
            error_round: None,
            sole_observer: 0,
            newest: 0,
            dims,
            unsealed: 0,
            in_use: 0,
            has_grown: false,
            trim_when_drained: false,
        }
    }

    /// The serial that the next observer will get.
    pub fn next_serial(&self) -> Serial {
        self.newest + 1
    }

    /// Adds an observer, named by [`Queue::next_serial`].
    pub fn attach(&mut self, kind: Kind) {
        self.newest += 1;
        self.sole_observer = 0;
        self.channels[kind as usize].observers.push(self.newest);
    }

    /// Removes an observer.
    pub fn detach(&mut self, kind: Kind, observer: Serial) {
        self.sole_observer = 0;
        self.channels[kind as usize].observers.retain(|&serial| serial != observer);
    }

    /// The observers of a kind, oldest first.
    pub fn observers(&self, kind: Kind) -> &[Serial] {
        &self.channels[kind as usize].observers
    }

    /// Whether there is nothing to deliver.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.front.words == 0 && self.behind.is_empty() && self.error_round.is_none()
    }

    /// How many events wait. A run of batches counts as one.
    pub fn pending(&self) -> usize {
        let events = |run: &Run| match run.kind {
            Kind::Batch => usize::from(run.words > 0),
            Kind::Move => run.words / (2 + self.dims),
            _ => run.words / 2,
        };
        self.behind.iter().chain([&self.front]).map(events).sum()
    }

    #[inline]
    pub(crate) fn wants(&self, kind: Kind) -> bool {
        !self.observers(kind).is_empty()
    }

    /// Queues an event of the change under way, if anyone would hear it.
    #[inline]
    pub(crate) fn push<const N: usize>(&mut self, kind: Kind, words: [i64; N]) {
        if self.wants(kind) {
            self.room(kind, N).extend_from_slice(&words);
        }
    }

    /// The words of a kind, with room for more.
    #[inline]
    pub(crate) fn room(&mut self, kind: Kind, more: usize) -> &mut Vec<i64> {
        self.unsealed |= 1 << kind as u8;
        let words = &mut self.channels[kind as usize].words;
        if words.capacity() - words.len() < more {
            words.reserve_exact(more + memory::growth(words.capacity()));
            self.has_grown = true;
        }
        words
    }

    /// A function that queues the enter or the leave of a pair, with room for so many of each.
    #[inline(always)]
    pub(crate) fn pair_writer(&mut self, most: usize) -> impl FnMut([Id; 2], bool) {
        self.room(Kind::Leave, 2 * most);
        self.room(Kind::Enter, 2 * most);
        #[inline(always)]
        |ids, begins| {
            let kind = std::hint::select_unpredictable(begins, Kind::Enter, Kind::Leave);
            self.channels[kind as usize].words.extend_from_slice(&ids)
        }
    }

    /// Queues an event for each pair, if anyone would hear it.
    #[inline]
    pub(crate) fn push_pairs(&mut self, kind: Kind, pairs: &[[Slot; 2]], id_of: impl Fn(Slot) -> Id) {
        if !pairs.is_empty() && self.wants(kind) {
            self.room(kind, 2 * pairs.len()).extend(pairs.as_flattened().iter().map(|&slot| id_of(slot)));
        }
    }

    /// Ends a change: its events line up behind the others.
    #[inline]
    pub(crate) fn seal(&mut self) {
        for kind in kinds_in(std::mem::take(&mut self.unsealed)) {
            let channel = &mut self.channels[kind as usize];
            self.in_use |= 1 << kind as u8;
            if channel.observers.is_empty() && channel.sealed == 0 {
                // No delivery may follow to give the room back.
                memory::recycle(&mut channel.words);
            } else if channel.observers.is_empty() {
                channel.words.truncate(channel.sealed);
            } else if channel.words.len() > channel.sealed {
                self.has_grown |= self.behind.len() == self.behind.capacity();
                self.behind.push_back(Run { kind, words: channel.words.len() - channel.sealed });
                // Observers that keep making changes never let the queue run dry.
                if channel.read > channel.words.len() / 2 {
                    channel.words.drain(..std::mem::take(&mut channel.read));
                }
                channel.sealed = channel.words.len();
            }
        }
    }

    /// Whether it took more memory since this was last asked.
    #[inline]
    pub(crate) fn take_growth(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }

    /// Gives back all spare memory, as soon as there is nothing to deliver.
    pub(crate) fn trim(&mut self) {
        self.trim_when_drained = !self.is_idle();
        if self.is_idle() {
            self.behind = VecDeque::new();
            for channel in &mut self.channels {
                (channel.words, channel.read, channel.sealed) = (Vec::new(), 0, 0);
            }
        }
    }

    /// If it is idle, gives back what only an earlier peak needed, and returns true.
    pub(crate) fn recycle_if_idle(&mut self) -> bool {
        self.is_idle() && {
            self.recycle((1 << QUEUED.len()) - 1);
            true
        }
    }

    /// How much of its memory the next change can write to without taking more.
    pub(crate) fn spare_bytes(&self) -> usize {
        self.channels.iter().map(|channel| channel.words.bytes() - size_of_val(&channel.words[..])).sum()
    }

    pub(crate) fn bytes(&self) -> usize {
        let channels = self.channels.iter().map(|channel| channel.words.bytes() + channel.observers.bytes());
        channels.sum::<usize>() + self.behind.bytes()
    }

    /// Readies some channels of an idle queue for the next change.
    #[inline]
    fn recycle(&mut self, kinds: u8) {
        self.in_use = 0;
        if self.trim_when_drained || self.behind.capacity() > 1024 {
            return self.trim();
        }
        for kind in kinds_in(kinds) {
            let channel = &mut self.channels[kind as usize];
            memory::recycle(&mut channel.words);
            (channel.read, channel.sealed) = (0, 0);
        }
    }
}
