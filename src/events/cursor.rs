//! Which observer hears which event next. The cursor lives in the queue, so any coroutine can carry on.

use super::{BATCH_HEADER, Kind, Queue, Serial};
use crate::Id;

/// One observer's turn at the event in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// What it hears.
    pub kind: Kind,
    /// Who hears it.
    pub observer: Serial,
}

/// How far one event has got among its observers.
#[derive(Clone, Copy)]
pub struct Round {
    heard: Serial,
    /// Observers attached after this one hear from the next event on.
    newest: Serial,
}

impl Round {
    fn next(&self, observers: &[Serial]) -> Option<Serial> {
        observers.iter().copied().find(|&serial| self.heard < serial && serial <= self.newest)
    }
}

impl Queue {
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
    #[inline]
    pub fn word(&self, at: usize) -> i64 {
        let channel = &self.channels[self.front.kind as usize];
        channel.words[channel.read + at]
    }

    /// Copies words of the event in front, from `at` on.
    #[inline]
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
    #[inline]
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
    #[inline]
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
    #[inline]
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

    #[inline]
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
}
