//! A list of records sorted by one coordinate, with a skip index over it.
//!
//! The list is unrolled into pages, so a sweep reads neighbouring memory and follows no pointers.

use slab::Slab;

use crate::memory::{self, Footprint, MAX_ENTITIES};

const PAGE: usize = 64;

/// Orders by a coordinate cut to seven digits, then by record, in one comparison.
type Key = u64;

const RECORD_BITS: Key = MAX_ENTITIES as Key - 1;

#[inline]
fn key(coordinate: f64, record: u32) -> Key {
    // Adding zero turns -0 into 0. Flipping bits then makes their order that of the numbers.
    let bits = (coordinate + 0.0).to_bits();
    let ordered = bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
    ordered & !RECORD_BITS | Key::from(record)
}

struct Page {
    len: usize,
    keys: [Key; PAGE],
}

impl Page {
    #[inline]
    fn keys(&self) -> &[Key] {
        &self.keys[..self.len]
    }

    #[inline]
    fn rank(&self, key: Key) -> usize {
        self.keys().partition_point(|&other| other < key)
    }
}

/// Page `order[i]` holds the keys from `floors[i]` up to `floors[i + 1]`. The first floor is zero.
#[derive(Default)]
pub struct SortedList {
    floors: Vec<Key>,
    order: Vec<u32>,
    pages: Slab<Page>,
}

impl SortedList {
    pub fn insert(&mut self, coordinate: f64, record: u32) {
        if self.order.is_empty() {
            self.pages.reserve_exact(1);
            self.add_page(0, 0, &[]);
        }
        let key = key(coordinate, record);
        let mut stop = self.skip_to(key);
        if self.page(stop).len == PAGE {
            self.split(stop);
            stop = self.skip_to(key);
        }
        let page = self.page_mut(stop);
        let rank = page.rank(key);
        page.keys.copy_within(rank..page.len, rank + 1);
        page.keys[rank] = key;
        page.len += 1;
    }

    pub fn remove(&mut self, coordinate: f64, record: u32) {
        let key = key(coordinate, record);
        self.remove_from(self.skip_to(key), key);
    }

    /// Moves a record past its neighbours. Returns whether it had to jump to another page.
    #[inline]
    pub fn slide(&mut self, from: f64, to: f64, record: u32) -> bool {
        let (old, new) = (key(from, record), key(to, record));
        let stop = self.skip_to(old);
        if new < self.floors[stop] || self.floors.get(stop + 1).is_some_and(|&ceiling| new >= ceiling) {
            self.remove_from(stop, old);
            self.insert(to, record);
            return true;
        }
        let page = self.page_mut(stop);
        let (mut rank, keys) = (page.rank(old), &mut page.keys[..page.len]);
        while rank > 0 && keys[rank - 1] > new {
            keys[rank] = keys[rank - 1];
            rank -= 1;
        }
        while rank + 1 < keys.len() && keys[rank + 1] < new {
            keys[rank] = keys[rank + 1];
            rank += 1;
        }
        keys[rank] = new;
        false
    }

    /// Visits the records from `min` to `max` inclusive, and any that round to those.
    #[inline]
    pub fn sweep(&self, min: f64, max: f64, mut visit: impl FnMut(u32)) {
        if self.order.is_empty() || min > max {
            return;
        }
        let (first, last) = (key(min, 0), key(max, 0) | RECORD_BITS);
        let start = self.skip_to(first);
        let mut rank = self.page(start).rank(first);
        for stop in start..self.order.len() {
            for &key in &self.page(stop).keys()[rank..] {
                if key > last {
                    return;
                }
                visit((key & RECORD_BITS) as u32);
            }
            rank = 0;
        }
    }

    /// How many pages a sweep would read.
    pub fn pages_between(&self, min: f64, max: f64) -> usize {
        if self.order.is_empty() { 0 } else { self.skip_to(key(max, 0)).saturating_sub(self.skip_to(key(min, 0))) }
    }

    pub fn bytes(&self) -> usize {
        self.floors.bytes() + self.order.bytes() + self.pages.bytes()
    }

    /// Panics unless the list holds just these, in order, each on the page that the skip index names.
    pub fn validate(&self, expected: impl Iterator<Item = (f64, u32)>) {
        let mut expected: Vec<_> = expected.map(|(coordinate, record)| key(coordinate, record)).collect();
        expected.sort_unstable();
        let mut held = Vec::new();
        for stop in 0..self.order.len() {
            assert!(self.page(stop).keys().iter().all(|&key| self.skip_to(key) == stop));
            held.extend_from_slice(self.page(stop).keys());
        }
        assert_eq!(held, expected);
    }

    #[inline]
    fn skip_to(&self, key: Key) -> usize {
        self.floors.partition_point(|&floor| floor <= key) - 1
    }

    #[inline]
    fn page(&self, stop: usize) -> &Page {
        &self.pages[self.order[stop] as usize]
    }

    #[inline]
    fn page_mut(&mut self, stop: usize) -> &mut Page {
        &mut self.pages[self.order[stop] as usize]
    }

    fn remove_from(&mut self, stop: usize, key: Key) {
        let page = self.page_mut(stop);
        let rank = page.rank(key);
        page.keys.copy_within(rank + 1..page.len, rank);
        page.len -= 1;
        // Any two neighbours hold more than half a page, which bounds the number of pages.
        if page.len <= PAGE / 2 {
            self.merge_if_thin(stop);
            self.merge_if_thin(stop.saturating_sub(1));
        }
    }

    fn add_page(&mut self, stop: usize, floor: Key, keys: &[Key]) {
        let mut page = Page { len: keys.len(), keys: [0; PAGE] };
        page.keys[..keys.len()].copy_from_slice(keys);
        self.floors.insert(stop, floor);
        self.order.insert(stop, memory::insert(&mut self.pages, page));
    }

    fn split(&mut self, stop: usize) {
        let page = self.page_mut(stop);
        page.len = PAGE / 2;
        let keys = page.keys;
        self.add_page(stop + 1, keys[PAGE / 2], &keys[PAGE / 2..]);
    }

    fn merge_if_thin(&mut self, stop: usize) {
        if stop + 1 < self.order.len() && self.page(stop).len + self.page(stop + 1).len <= PAGE / 2 {
            self.floors.remove(stop + 1);
            let upper = self.pages.remove(self.order.remove(stop + 1) as usize);
            let lower = self.page_mut(stop);
            lower.keys[lower.len..lower.len + upper.len].copy_from_slice(upper.keys());
            lower.len += upper.len;
        }
    }
}
