//! The map of walls and cover.

use crate::error::{Error, Result};
use crate::geometry::{Aabb, WORLD, floor_to_integer};
use crate::memory::Footprint;
use crate::plane::Xy;

/// All tiles that were ever written fit in a square of this side.
pub const MAX_TILES_A_SIDE: i64 = 16_384;

/// Tiles are kept in square chunks, as digits of base 3: five to a byte. Snapshots store them so too.
pub(super) const CHUNK_BITS: u32 = 6;
pub(super) const CHUNK_SIDE: i64 = 1 << CHUNK_BITS;
const CHUNK_BYTES: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize / 5 + 1;

/// So many chunks stay in a core's own cache through a tick.
const MOST_WARMED_CHUNKS: usize = 512;

/// The five digits of each byte, in two bits each.
static DIGITS: [u16; 256] = {
    let (mut digits, mut byte) = ([0; 256], 0);
    while byte < 243 {
        digits[byte] = (byte as u16 % 3) | (digits[byte / 3] << 2);
        byte += 1;
    }
    digits
};

pub(super) type Chunk = [u8; CHUNK_BYTES];

/// A column and a row.
pub type TileNumber = [i64; 2];

/// What a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Hides nothing.
    Open,
    /// Hides what is behind it.
    Wall,
    /// Hides what is in it or behind it, from outside.
    Cover,
}

impl Tile {
    const ALL: [Self; 3] = [Self::Open, Self::Wall, Self::Cover];

    /// The tile that a character stands for.
    pub fn from_character(character: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|tile| tile.character() == character)
    }

    /// How it is written.
    pub fn character(self) -> u8 {
        b".#*"[self as usize]
    }
}

/// A box of tiles or of chunks that includes both corners.
#[derive(Clone, Copy, PartialEq)]
pub struct TileBox {
    /// The lowest corner.
    pub min: TileNumber,
    /// The highest corner.
    pub max: TileNumber,
}

impl TileBox {
    const EMPTY: Self = Self { min: [i64::MAX; 2], max: [i64::MIN; 2] };

    fn of_chunk(number: TileNumber) -> Self {
        Self { min: number.map(|x| x * CHUNK_SIDE), max: number.map(|x| (x + 1) * CHUNK_SIDE - 1) }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    fn nonempty(self) -> Option<Self> {
        (self != Self::EMPTY).then_some(self)
    }

    #[inline]
    pub(super) fn contains(&self, [x, y]: TileNumber) -> bool {
        (self.min[0] <= x) & (x <= self.max[0]) & (self.min[1] <= y) & (y <= self.max[1])
    }

    /// How many it has along an axis.
    pub fn side(&self, axis: usize) -> i64 {
        if *self == Self::EMPTY { 0 } else { self.max[axis] - self.min[axis] + 1 }
    }

    fn in_chunks(self) -> Self {
        self.nonempty()
            .map_or(self, |_| Self { min: self.min.map(|x| x >> CHUNK_BITS), max: self.max.map(|x| x >> CHUNK_BITS) })
    }

    /// Row by row.
    pub fn iter(self) -> impl Iterator<Item = TileNumber> {
        (self.min[1]..=self.max[1]).flat_map(move |y| (self.min[0]..=self.max[0]).map(move |x| [x, y]))
    }
}

/// All tiles are open at first.
pub struct Tiles {
    size: f64,
    written: TileBox,
    /// Row by row, the chunks that `written` touches. One that was always open takes no memory.
    chunks: Vec<Option<Box<Chunk>>>,
    first_chunk: TileNumber,
    chunks_per_row: usize,
    chunk_count: usize,
}

impl Tiles {
    pub(super) fn new(size: f64) -> Self {
        Self {
            size,
            written: TileBox::EMPTY,
            chunks: Vec::new(),
            first_chunk: [0; 2],
            chunks_per_row: 0,
            chunk_count: 0,
        }
    }

    /// The tile that holds a point.
    #[inline]
    pub fn number_at(&self, point: &[f64]) -> TileNumber {
        [floor_to_integer(point[0] / self.size), floor_to_integer(point[1] / self.size)]
    }

    /// The tile at which rows that are written from a point begin.
    ///
    /// Such a point is often meant to be on an edge, as `29 * 0.32` is, and rounding may leave it just short.
    pub fn first_at(&self, point: &Xy) -> TileNumber {
        const ROUNDING: f64 = 1e-9;
        point.map(|coordinate| floor_to_integer(coordinate / self.size + ROUNDING))
    }

    /// The middle of a tile.
    pub fn centre_of(&self, tile: TileNumber) -> Xy {
        tile.map(|number| (number as f64 + 0.5) * self.size)
    }

    /// A point of the world in a tile that holds one: its middle, if it can be.
    pub fn point_in(&self, tile: TileNumber) -> Xy {
        Aabb::at(self.centre_of(tile)).clamped().min
    }

    /// What a tile is.
    pub fn get(&self, tile: TileNumber) -> Tile {
        if self.written.contains(tile) { Tile::ALL[usize::from(self.digit(tile))] } else { Tile::Open }
    }

    /// The smallest box that holds all tiles that are not open.
    pub fn closed_box(&self) -> Option<TileBox> {
        let tiles = self.closed_chunks().flat_map(|(chunk, _)| TileBox::of_chunk(chunk).iter());
        tiles
            .filter(|&tile| self.digit(tile) != 0)
            .fold(TileBox::EMPTY, |hull, tile| hull.hull(TileBox { min: tile, max: tile }))
            .nonempty()
    }

    /// Whether nothing blocks any line within an area, as far as a look at a few chunks can tell.
    #[inline(never)]
    pub(super) fn are_open_in(&self, area: &Aabb<2>) -> bool {
        let (min, max) = (self.number_at(&area.min), self.number_at(&area.max));
        let TileBox { min: first, max: last } = self.written;
        let [min, max] = [[0, 1].map(|axis| min[axis].max(first[axis])), [0, 1].map(|axis| max[axis].min(last[axis]))];
        let is_open = |corner: TileNumber| self.chunks[self.place_of(corner).0].is_none();
        (0..2).any(|axis| min[axis] > max[axis])
            || ((0..2).all(|axis| max[axis] - min[axis] <= CHUNK_SIDE)
                && [min, max, [min[0], max[1]], [max[0], min[1]]].into_iter().all(is_open))
    }

    /// Reads all chunks into the cache, if they fit there and so many looks would read most of them one miss at a time.
    pub(in crate::sight) fn warm_for(&self, looks: usize) {
        if self.chunks.len() <= MOST_WARMED_CHUNKS.min(looks / 4) {
            // The processor would drop most of so many prefetches.
            let cache_lines = self.chunks.iter().flatten().flat_map(|chunk| chunk.iter().step_by(63));
            std::hint::black_box(cache_lines.fold(0, |all, byte| all ^ byte));
        }
    }

    /// About how much memory it would take to write rows of these lengths from a tile on. Refuses rows that lie too far out.
    pub(in crate::sight) fn growth_for(&self, first: TileNumber, lengths: &[usize]) -> Result<usize> {
        let all = self.written.hull(box_of(first, lengths));
        if all.side(0).max(all.side(1)) > MAX_TILES_A_SIDE {
            return Err(Error::TilesTooFarApart(MAX_TILES_A_SIDE));
        }
        let is_missing = |chunk: &TileNumber| {
            !self.written.in_chunks().contains(*chunk)
                || self.chunks[self.place_of(chunk.map(|x| x * CHUNK_SIDE)).0].is_none()
        };
        let new_places = (all.in_chunks().side(0) * all.in_chunks().side(1)) as usize - self.chunks.len();
        Ok(box_of(first, lengths).in_chunks().iter().filter(is_missing).count() * CHUNK_BYTES
            + new_places * size_of::<usize>())
    }

    /// Writes rows that [`Tiles::growth_for`] has let through. Returns an area around the tiles that changed.
    pub(super) fn write(
        &mut self,
        first: TileNumber,
        lengths: &[usize],
        mut read_row: impl FnMut(usize, &mut Vec<Tile>),
    ) -> Option<Aabb<2>> {
        self.extend_to(self.written.hull(box_of(first, lengths)));
        let (mut changed, mut row) = (TileBox::EMPTY, Vec::new());
        for (number, y) in (0..lengths.len()).zip(first[1]..) {
            row.clear();
            read_row(number, &mut row);
            for (&new, x) in row[..lengths[number]].iter().zip(first[0]..) {
                let old = self.digit([x, y]);
                if old != new as u8 {
                    let (chunk, at) = self.place_of([x, y]);
                    self.chunk_count += usize::from(self.chunks[chunk].is_none());
                    let byte = &mut self.chunks[chunk].get_or_insert_with(|| Box::new([0; CHUNK_BYTES]))[at / 5];
                    let unit = 3u8.pow(at as u32 % 5);
                    *byte = *byte - old * unit + new as u8 * unit;
                    changed = changed.hull(TileBox { min: [x, y], max: [x, y] });
                }
            }
        }
        // A line between two tiles' centres is up to a tile away from that between the entities.
        changed.nonempty().map(|TileBox { min, max }| {
            Aabb { min: self.centre_of(min), max: self.centre_of(max) }.widened([2.0 * self.size; 2])
        })
    }

    /// The box of all tiles that were ever written.
    pub(in crate::sight) fn written(&self) -> Option<TileBox> {
        self.written.nonempty()
    }

    /// The chunks that have had a tile that is not open, each with its number.
    pub(in crate::sight) fn closed_chunks(&self) -> impl Iterator<Item = (TileNumber, &Chunk)> {
        self.written.in_chunks().iter().zip(&self.chunks).filter_map(|(at, chunk)| Some((at, chunk.as_deref()?)))
    }

    /// Returns false for a box that no calls could have written.
    pub(in crate::sight) fn restore_written(&mut self, written: TileBox) -> bool {
        let farthest = self.number_at(&[WORLD; 2])[0] + 2 * MAX_TILES_A_SIDE;
        let is_sound = [written.min, written.max].as_flattened().iter().all(|x| (-farthest..=farthest).contains(x))
            && (0..2).all(|axis| (1..=MAX_TILES_A_SIDE).contains(&written.side(axis)));
        if is_sound {
            self.extend_to(written);
        }
        is_sound
    }

    /// Returns false unless these are the digits of a chunk among the written tiles.
    pub(in crate::sight) fn restore_chunk(&mut self, number: TileNumber, digits: &[u8]) -> bool {
        let Ok(chunk) = Chunk::try_from(digits) else { return false };
        let is_open_outside = || {
            let all = TileBox::of_chunk(number);
            let is_sound = |(at, tile)| self.written.contains(tile) || digit_in(&chunk, at) == 0;
            self.written.hull(all) == self.written || all.iter().enumerate().all(is_sound)
        };
        let is_sound = self.written.in_chunks().contains(number)
            && chunk.iter().all(|&byte| byte < 3u8.pow(5))
            && is_open_outside();
        if is_sound {
            let place = self.place_of(number.map(|x| x * CHUNK_SIDE)).0;
            self.chunk_count += usize::from(self.chunks[place].replace(Box::new(chunk)).is_none());
        }
        is_sound
    }

    pub(super) fn bytes(&self) -> usize {
        self.chunks.bytes() + self.chunk_count * CHUNK_BYTES
    }

    fn extend_to(&mut self, written: TileBox) {
        let (old, new) = (self.written.in_chunks(), written.in_chunks());
        self.written = written;
        if old != new {
            let moved = std::mem::replace(&mut self.chunks, vec![None; (new.side(0) * new.side(1)) as usize]);
            (self.first_chunk, self.chunks_per_row) = (new.min, new.side(0) as usize);
            for (number, chunk) in old.iter().zip(moved) {
                let place = self.place_of(number.map(|x| x * CHUNK_SIDE)).0;
                self.chunks[place] = chunk;
            }
        }
    }

    /// The chunk of a tile, and its place there.
    #[inline]
    fn place_of(&self, [x, y]: TileNumber) -> (usize, usize) {
        let (column, row) = ((x >> CHUNK_BITS) - self.first_chunk[0], (y >> CHUNK_BITS) - self.first_chunk[1]);
        let within = (y & (CHUNK_SIDE - 1)) << CHUNK_BITS | x & (CHUNK_SIDE - 1);
        (row as usize * self.chunks_per_row + column as usize, within as usize)
    }

    /// For a tile in a chunk that `written` touches.
    #[inline]
    pub(super) fn digit(&self, tile: TileNumber) -> u8 {
        let (chunk, at) = self.place_of(tile);
        self.chunks[chunk].as_deref().map_or(0, |chunk| digit_in(chunk, at))
    }

    /// The chunk of any tile, unless it was always open.
    #[inline]
    pub(super) fn chunk_at(&self, [x, y]: TileNumber) -> Option<&Chunk> {
        let (column, row) = ((x >> CHUNK_BITS) - self.first_chunk[0], (y >> CHUNK_BITS) - self.first_chunk[1]);
        let is_near = (column as u64) < self.chunks_per_row as u64 && (row as u64) < MAX_TILES_A_SIDE as u64;
        self.chunks.get(is_near.then(|| row as usize * self.chunks_per_row + column as usize)?)?.as_deref()
    }
}

#[inline]
pub(super) fn digit_in(chunk: &Chunk, at: usize) -> u8 {
    // Narrow numbers divide faster, and the mask spares a check of the index.
    let at = at as u32 % (CHUNK_SIDE * CHUNK_SIDE) as u32;
    (DIGITS[usize::from(chunk[(at / 5) as usize])] >> (at % 5 * 2)) as u8 & 3
}

fn box_of(first: TileNumber, lengths: &[usize]) -> TileBox {
    let written = lengths.iter().zip(first[1]..).filter(|&(&length, _)| length > 0);
    written.fold(TileBox::EMPTY, |hull, (&length, y)| {
        hull.hull(TileBox { min: [first[0], y], max: [first[0] + length as i64 - 1, y] })
    })
}
