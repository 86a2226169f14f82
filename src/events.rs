//! The queue of undelivered events, and which observer hears which event next.
//!
//! An observer is a serial number here. The cursor lives in the queue, so any coroutine can carry on.

use std::collections::VecDeque;

use crate::Id;
use crate::memory::{self, Footprint};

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
    Struck,
    /// An observer's failure. It is never queued, but goes before whatever is.
    Error,
}

const QUEUED: [Kind; 6] = [Kind::Leave, Kind::Enter, Kind::Move, Kind::Batch, Kind::Watched, Kind::Struck];

/// The kinds whose bits are set.
#[inline(always)]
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

/// One observer's turn at the event in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// What it hears.
    pub kind: Kind,
    /// Who hears it.
    pub observer: Serial,
}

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

/// How far one event has got among its observers.
#[derive(Clone, Copy)]
struct Round {
    heard: Serial,
    /// Observers attached after this one hear from the next event on.
    newest: Serial,
}

impl Round {
    fn next(&self, observers: &[Serial]) -> Option<Serial> {
        observers.iter().copied().find(|&serial| self.heard < serial && serial <= self.newest)
    }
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
    #[inline(always)]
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

    /// The next call to make. It stays the next until [`Queue::advance`].
    #[inline]
    pub fn next_call(&mut self) -> Option<Call> {
        if let Some(round) = self.error_round {
            match round.next(self.observers(Kind::Error)) {
                Some(observer) => return Some(Call { kind: Kind::Error, observer }),
                None => self.error_round = None,
            }
        }
        loop {
            if self.front.words == 0 && !self.start_next_run() {
                return None;
            }
            let kind = self.front.kind;
            let observers = &self.channels[kind as usize].observers;
            if let (None, Kind::Leave | Kind::Enter, &[only]) = (self.round, kind, &observers[..]) {
                self.sole_observer = only;
            }
            match self.current_round().next(self.observers(kind)) {
                Some(observer) => return Some(Call { kind, observer }),
                None => self.finish_event(),
            }
        }
    }

    /// The words of the event in front.
    #[inline]
    pub fn event(&self) -> &[i64] {
        let channel = &self.channels[self.front.kind as usize];
        let words = &channel.words[channel.read..];
        &words[..match self.front.kind {
            Kind::Batch => BATCH_HEADER + (words[1] + words[2] + words[3]) as usize,
            Kind::Move => 2 + self.dims,
            _ => 2,
        }]
    }

    /// One word of the event in front.
    #[inline(always)]
    pub fn word(&self, at: usize) -> i64 {
        let channel = &self.channels[self.front.kind as usize];
        channel.words[channel.read + at]
    }

    /// Copies words of the event in front, from `at` on.
    #[inline(always)]
    pub fn copy_words(&self, at: usize, into: &mut [i64]) {
        let channel = &self.channels[self.front.kind as usize];
        into.copy_from_slice(&channel.words[channel.read + at..][..into.len()]);
    }

    /// Counts a call from [`Queue::next_call`] as made.
    #[inline]
    pub fn advance(&mut self, call: Call) {
        if let Some(round) = &mut self.error_round {
            round.heard = call.observer;
        } else if self.observers(call.kind).last() == Some(&call.observer) {
            self.finish_event();
        } else {
            self.round = Some(Round { heard: call.observer, ..self.current_round() });
        }
    }

    /// The short way through a [`Queue::sole_run`]: its next two ids, whose call then counts as made.
    #[inline(always)]
    pub fn take_pair(&mut self) -> Option<[Id; 2]> {
        if self.sole_observer == 0 || self.front.words == 0 {
            return None;
        }
        let channel = &self.channels[self.front.kind as usize];
        let pair = *channel.words.get(channel.read..)?.first_chunk()?;
        self.skip(2);
        Some(pair)
    }

    /// The rest of the front run, if it is pairs of ids for one observer. It ends when the observers change.
    #[inline(always)]
    pub fn sole_run(&self) -> Option<(Serial, &[Id])> {
        let channel = &self.channels[self.front.kind as usize];
        let words = channel.words.get(channel.read..channel.read + self.front.words)?;
        (self.sole_observer != 0).then_some((self.sole_observer, words))
    }

    /// What [`Queue::sole_run`] will give after a run of leaves, if a run of enters for one observer follows.
    pub fn sole_run_behind(&self) -> Option<(Serial, &[Id])> {
        let (run, channel) = (self.behind.front()?, &self.channels[Kind::Enter as usize]);
        let (Kind::Leave, Kind::Enter, &[only]) = (self.front.kind, run.kind, &channel.observers[..]) else {
            return None;
        };
        Some((only, &channel.words[channel.read..channel.read + run.words]))
    }

    /// Counts words of the sole runs as delivered.
    pub fn skip_sole(&mut self, words: usize) {
        let in_front = words.min(self.front.words);
        self.skip(in_front);
        if words > in_front && self.start_next_run() {
            self.skip(words - in_front);
        }
    }

    /// Counts words of the front run as delivered.
    #[inline(always)]
    fn skip(&mut self, words: usize) {
        self.channels[self.front.kind as usize].read += words;
        self.front.words -= words;
    }

    /// Puts the error observers next in line. Returns whether there are any.
    pub fn report_failure(&mut self) -> bool {
        self.sole_observer = 0;
        let is_heard = self.wants(Kind::Error);
        self.error_round = is_heard.then_some(Round { heard: 0, newest: self.newest });
        is_heard
    }

    /// Whether the last call made went to an error observer.
    pub fn is_reporting_failure(&self) -> bool {
        self.error_round.is_some()
    }

    #[inline(always)]
    pub(crate) fn wants(&self, kind: Kind) -> bool {
        !self.observers(kind).is_empty()
    }

    /// Queues an event of the change under way, if anyone would hear it.
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, kind: Kind, words: [i64; N]) {
        if self.wants(kind) {
            self.room(kind, N).extend_from_slice(&words);
        }
    }

    /// The words of a kind, with room for more.
    #[inline(always)]
    pub(crate) fn room(&mut self, kind: Kind, more: usize) -> &mut Vec<i64> {
        self.unsealed |= 1 << kind as u8;
        let words = &mut self.channels[kind as usize].words;
        if words.capacity() - words.len() < more {
            words.reserve_exact(more + memory::growth(words.capacity()));
            self.has_grown = true;
        }
        words
    }

    /// The words of the leaves and of the enters. Those of a kind without an observer are dropped at the seal.
    #[inline(always)]
    pub(crate) fn room_for_pairs(&mut self, more: usize) -> [&mut Vec<i64>; 2] {
        self.room(Kind::Leave, more);
        self.room(Kind::Enter, more);
        let [leaves, enters, ..] = &mut self.channels;
        [&mut leaves.words, &mut enters.words]
    }

    /// Ends a change: its events line up behind the others.
    #[inline]
    pub(crate) fn seal(&mut self) {
        for kind in kinds_in(std::mem::take(&mut self.unsealed)) {
            let channel = &mut self.channels[kind as usize];
            if channel.observers.is_empty() {
                channel.words.truncate(channel.sealed);
            } else if channel.words.len() > channel.sealed {
                self.has_grown |= self.behind.len() == self.behind.capacity();
                self.behind.push_back(Run { kind, words: channel.words.len() - channel.sealed });
                self.in_use |= 1 << kind as u8;
                // Observers that keep making changes never let the queue run dry.
                if channel.read > channel.words.len() / 2 {
                    channel.words.drain(..std::mem::take(&mut channel.read));
                }
                channel.sealed = channel.words.len();
            }
        }
    }

    /// Whether it took more memory since this was last asked.
    #[inline(always)]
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

    pub(crate) fn bytes(&self) -> usize {
        let channels = self.channels.iter().map(|channel| channel.words.bytes() + channel.observers.bytes());
        channels.sum::<usize>() + self.behind.bytes()
    }

    #[inline(always)]
    fn current_round(&self) -> Round {
        self.round.unwrap_or(Round { heard: 0, newest: self.newest })
    }

    #[inline]
    fn finish_event(&mut self) {
        self.round = None;
        self.skip(self.event().len());
    }

    #[inline]
    fn start_next_run(&mut self) -> bool {
        self.sole_observer = 0;
        match self.behind.pop_front() {
            Some(run) => self.front = run,
            None => self.recycle(self.in_use),
        }
        self.front.words > 0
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
