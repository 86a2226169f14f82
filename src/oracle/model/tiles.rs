//! Walls and cover. A line is not walked: each wall and each bush is asked whether it is in the way.

use std::collections::BTreeMap;

type Number = [i128; 2];

pub struct Tiles {
    size: f64,
    /// The character of each tile that is not open.
    closed: BTreeMap<Number, u8>,
}

impl Tiles {
    pub fn new(size: f64) -> Self {
        Self { size, closed: BTreeMap::new() }
    }

    pub fn write(&mut self, point: &[f64], rows: &[Vec<u8>]) {
        let [first_x, first_y] = self.number_at(point);
        for (row, y) in rows.iter().zip(first_y..) {
            self.closed.extend((first_x..).zip(row).map(|(x, &tile)| ([x, y], tile)));
        }
        self.closed.retain(|_, tile| *tile != b'.');
    }

    pub fn at(&self, point: &[f64]) -> u8 {
        self.get(self.number_at(point))
    }

    pub fn is_clear(&self, from: &[f64], to: &[f64]) -> bool {
        let (from, to) = (self.number_at(from), self.number_at(to));
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        let (step_x, step_y) = (dx.signum(), dy.signum());
        // Below 0 if the line crosses a tile, and 0 if it only touches a corner.
        let miss = |[x, y]: Number| {
            let is_between = (x - from[0]) * (x - to[0]) <= 0 && (y - from[1]) * (y - to[1]) <= 0;
            if is_between { 2 * ((x - from[0]) * dy - (y - from[1]) * dx).abs() - dx.abs() - dy.abs() } else { 1 }
        };
        let blocks = |tile @ [x, y]: Number, kind: u8| {
            let is_crossed = |&other: &Number| other != tile && miss(other) < 0;
            let before = || [[x - step_x, y], [x, y - step_y]].into_iter().find(is_crossed);
            match (miss(tile).signum(), kind) {
                (-1, b'*') => self.get(before().unwrap_or([x - step_x, y - step_y])) != b'*',
                (-1, _) => tile != to,
                (0, b'#') => miss([x - step_x, y + step_y]) == 0 && self.get([x - step_x, y + step_y]) == b'#',
                _ => false,
            }
        };
        !self.closed.iter().any(|(&tile, &kind)| tile != from && blocks(tile, kind))
    }

    fn number_at(&self, point: &[f64]) -> Number {
        [0, 1].map(|axis| (point[axis] / self.size).floor() as i128)
    }

    fn get(&self, tile: Number) -> u8 {
        self.closed.get(&tile).copied().unwrap_or(b'.')
    }
}
