//! The line of sight between the centres of two tiles.

use std::hint::select_unpredictable;

use super::tiles::{CHUNK_BITS, CHUNK_SIDE, Chunk, Tile, TileBox, TileNumber, Tiles, digit_in};
use crate::geometry::Aabb;

const WALL: u8 = Tile::Wall as u8;
const COVER: u8 = Tile::Cover as u8;

/// The tile from which a watcher looks. Most lines stay in its chunk, which is looked up once for all of them.
#[derive(Clone, Copy)]
pub struct Eye<'a> {
    tiles: &'a Tiles,
    tile: TileNumber,
    chunk: Option<&'a Chunk>,
}

impl<'a> Eye<'a> {
    #[inline]
    pub fn at(tiles: &'a Tiles, position: &[f64]) -> Self {
        Self::on(tiles, tiles.number_at(position))
    }

    /// Whether nothing blocks any line within an area around it, as far as a look at a few chunks can tell.
    #[inline]
    pub fn is_clear_in(&self, area: &Aabb<2>) -> bool {
        self.chunk.is_none() && self.tiles.are_open_in(area)
    }

    /// The first tile that blocks the line to a position.
    #[inline(always)]
    pub fn obstacle(&self, position: &[f64]) -> Option<TileNumber> {
        self.obstacle_to(self.tiles.number_at(position))
    }

    /// Whether the line to a position is clear, and whether that back is. They can differ only if an end is in cover.
    #[inline(always)]
    pub fn is_clear_both_ways(&self, position: &[f64]) -> [bool; 2] {
        let to = self.tiles.number_at(position);
        // A line from outside that ends in cover is blocked.
        match self.obstacle_to(to) {
            None if !self.is_in_cover() => [true; 2],
            Some(_) if !self.is_in_cover() && !Self::on(self.tiles, to).is_in_cover() => [false; 2],
            obstacle => [obstacle.is_none(), obstacle_across_chunks(self.tiles, to, self.tile).is_none()],
        }
    }

    #[inline(always)]
    fn on(tiles: &'a Tiles, tile: TileNumber) -> Self {
        Self { tiles, tile, chunk: tiles.chunk_at(tile) }
    }

    #[inline(always)]
    fn is_in_cover(&self) -> bool {
        let [column, row] = self.tile.map(|x| x & (CHUNK_SIDE - 1));
        self.chunk.is_some_and(|chunk| digit_in(chunk, (row * CHUNK_SIDE + column) as usize) == COVER)
    }

    #[inline(always)]
    fn obstacle_to(&self, to: TileNumber) -> Option<TileNumber> {
        let from = self.tile;
        if ((from[0] ^ to[0]) | (from[1] ^ to[1])) >> CHUNK_BITS != 0 {
            return obstacle_across_chunks(self.tiles, from, to);
        }
        let (chunk, [column, row]) = (self.chunk?, from.map(|x| x & (CHUNK_SIDE - 1)));
        let digit = |place: i64| digit_in(chunk, place as usize);
        let place = Line::between(from, to).walk_places(row * CHUNK_SIDE + column, CHUNK_SIDE, digit, |_| false)?;
        Some([from[0] - column + place % CHUNK_SIDE, from[1] - row + place / CHUNK_SIDE])
    }
}

impl Tiles {
    /// Whether no tile blocks the line from one point to another.
    pub fn is_clear_between(&self, from: &[f64], to: &[f64]) -> bool {
        Eye::at(self, from).obstacle(to).is_none()
    }
}

#[inline(never)]
fn obstacle_across_chunks(tiles: &Tiles, from: TileNumber, to: TileNumber) -> Option<TileNumber> {
    let written = tiles.written()?;
    if written.contains(from) & written.contains(to) {
        Line::between(from, to).walk(|tile| tiles.digit(tile), |_| false)
    } else {
        obstacle_from_afar(tiles, written, from, to)
    }
}

/// A line may be a trillion tiles long, so only its part near the `written` tiles is walked.
#[inline(never)]
fn obstacle_from_afar(tiles: &Tiles, written: TileBox, from: TileNumber, to: TileNumber) -> Option<TileNumber> {
    let (TileBox { min, max }, line @ Line { lengths, .. }) = (written, Line::between(from, to));
    let signs = [0, 1].map(|axis| if to[axis] < from[axis] { -1 } else { 1 });
    // How many steps along each axis lead to the last strip before the box, and to the last in it.
    let before = [0, 1].map(|axis| if signs[axis] > 0 { min[axis] - from[axis] } else { from[axis] - max[axis] } - 1);
    let last = [0, 1].map(|axis| before[axis] + written.side(axis));
    if (0..2).any(|axis| before[axis] >= lengths[axis] || last[axis] < 0) {
        return None;
    }
    let arrival = |axis: usize| {
        let (steps, [along, across]) = (before[axis], [lengths[axis], lengths[1 - axis]].map(i128::from));
        let aside = || (((2 * i128::from(steps) - 1) * across + along) / (2 * along)) as i64;
        if steps > 0 { [[steps, aside()], [aside(), steps]][axis] } else { [0, 0] }
    };
    let steps = arrival(0).max(arrival(1));
    let lead = |axis: usize| (1 + 2 * i128::from(steps[axis])) * i128::from(lengths[1 - axis]);
    let is_past = |tile: TileNumber| (0..2).any(|axis| (tile[axis] - from[axis]).abs() > last[axis]);
    let start = [0, 1].map(|axis| from[axis] + signs[axis] * steps[axis]);
    Line { from: start, lead: (lead(0) - lead(1)) as i64, ..line }.walk(|tile| tiles.get(tile) as u8, is_past)
}

/// What is left of a line, from one of its tiles on.
#[derive(Clone, Copy)]
struct Line {
    from: TileNumber,
    to: TileNumber,
    /// The width and height of the whole line.
    lengths: [i64; 2],
    /// Below zero if it next crosses into another column, above if into another row, and zero at a corner.
    lead: i64,
}

impl Line {
    #[inline]
    fn between(from: TileNumber, to: TileNumber) -> Self {
        let lengths = [(to[0] - from[0]).abs(), (to[1] - from[1]).abs()];
        Self { from, to, lengths, lead: lengths[1] - lengths[0] }
    }

    /// The first tile that blocks it, unless it arrives or `is_past` all that could.
    #[inline(always)]
    fn walk(self, digit: impl Fn(TileNumber) -> u8, is_past: impl Fn(TileNumber) -> bool) -> Option<TileNumber> {
        let tile = |place: i64| [self.from[0] + i64::from(place as i32), self.from[1] + ((place + (1 << 31)) >> 32)];
        self.walk_places(0, 1 << 32, |place| digit(tile(place)), |place| is_past(tile(place))).map(tile)
    }

    /// [`Line::walk`], where a tile is one number that rises by `row` with each row.
    ///
    /// A corner is passed in two steps, and the tile between them blocks only as one of two walls.
    #[inline(always)]
    fn walk_places(
        self,
        mut place: i64,
        row: i64,
        digit: impl Fn(i64) -> u8,
        is_past: impl Fn(i64) -> bool,
    ) -> Option<i64> {
        let Self { from, to, lengths: [width, height], mut lead } = self;
        let (right, up) = ((to[0] - from[0]) >> 63 | 1, ((to[1] - from[1]) >> 63 | 1) * row);
        let mut steps_left = (to[0] - from[0]).abs() + (to[1] - from[1]).abs();
        while steps_left != 0 {
            steps_left -= 1;
            // A branch here would be mispredicted on most steps.
            let step = select_unpredictable(lead <= 0, right, up);
            place += step;
            let blocks = match digit(place) {
                0 => false,
                is if lead == 0 => is == WALL && digit(place - right + up) == WALL,
                WALL => steps_left > 0,
                // Cover hides from outside only. The lead is this great just after a corner.
                _ => digit(place - step - if lead == 2 * height { right } else { 0 }) != COVER,
            };
            if blocks {
                return Some(place);
            } else if is_past(place) {
                break;
            }
            lead += select_unpredictable(lead <= 0, 2 * height, -2 * width);
        }
        None
    }
}
