//! What a region of a sharded map does for each entity in each tick. The protocol itself is in `lua/aoi/shard/`.
//!
//! An owned entity has a *zone*: a rectangle in which the same other regions need its ghost, and no hand-off is due.
//! A move within the zone only has to be passed on to those. A ghost *follows* the moves that its owner passes on.

use crate::Id;
use crate::memory::Map;

/// The number that a region has given to another.
pub type Peer = u32;

struct Zone {
    /// `min_x, min_y, max_x, max_y`, all exclusive.
    bounds: [f64; 4],
    peers: Box<[Peer]>,
    /// Whether there is a move to pass on. The id is then in `Border::moved`.
    has_moved: bool,
}

impl Zone {
    #[inline]
    fn contains(&self, x: f64, y: f64) -> bool {
        let [min_x, min_y, max_x, max_y] = self.bounds;
        x > min_x && x < max_x && y > min_y && y < max_y
    }
}

/// The zones and ghosts of one region.
#[derive(Default)]
pub struct Border {
    zones: Map<Id, Zone>,
    followed: Map<Id, Peer>,
    moved: Vec<Id>,
    /// The moves that are being taken, sorted by peer.
    outgoing: Vec<(Peer, Id)>,
}

impl Border {
    /// Gives an entity a zone, in which `peers` need its ghost.
    pub fn set_zone(&mut self, id: Id, bounds: [f64; 4], peers: Box<[Peer]>) {
        self.zones.insert(id, Zone { bounds, peers, has_moved: false });
    }

    /// Takes the entity's zone away. Returns whether a move was yet to be passed on.
    pub fn clear_zone(&mut self, id: Id) -> bool {
        self.zones.remove(&id).is_some_and(|zone| zone.has_moved)
    }

    /// Whether the entity has a zone, and the point is in it.
    pub fn is_in_zone(&self, id: Id, x: f64, y: f64) -> bool {
        self.zones.get(&id).is_some_and(|zone| zone.contains(x, y))
    }

    /// Calls `make_move` if the point is in the entity's zone. Returns whether that was done and succeeded.
    #[inline]
    pub fn move_in_zone(&mut self, id: Id, x: f64, y: f64, make_move: impl FnOnce() -> bool) -> bool {
        let Some(zone) = self.zones.get_mut(&id) else { return false };
        if !(zone.contains(x, y) && make_move()) {
            return false;
        }
        if !zone.peers.is_empty() && !std::mem::replace(&mut zone.has_moved, true) {
            self.moved.push(id);
        }
        true
    }

    /// A peer that is owed moves, and how many. [`Border::take_move`] then yields just those.
    pub fn next_peer(&mut self) -> Option<(Peer, usize)> {
        if !self.moved.is_empty() {
            for id in self.moved.drain(..) {
                if let Some(zone) = self.zones.get_mut(&id).filter(|zone| zone.has_moved) {
                    zone.has_moved = false;
                    self.outgoing.extend(zone.peers.iter().map(|&peer| (peer, id)));
                }
            }
            self.outgoing.sort_unstable();
        }
        let &(peer, _) = self.outgoing.last()?;
        Some((peer, self.outgoing.len() - self.outgoing.partition_point(|&(other, _)| other < peer)))
    }

    /// The next entity whose move is owed.
    pub fn take_move(&mut self) -> Option<Id> {
        self.outgoing.pop().map(|(_, id)| id)
    }

    /// Lets a ghost be moved by one peer.
    pub fn follow(&mut self, id: Id, peer: Peer) {
        self.followed.insert(id, peer);
    }

    /// Returns whether the ghost was following a peer.
    pub fn stop_following(&mut self, id: Id) -> bool {
        self.followed.remove(&id).is_some()
    }

    /// Whether the ghost is moved by this peer.
    pub fn follows(&self, id: Id, peer: Peer) -> bool {
        self.followed.get(&id) == Some(&peer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take_all(border: &mut Border) -> Vec<(Peer, Vec<Id>)> {
        std::iter::from_fn(|| {
            let (peer, count) = border.next_peer()?;
            Some((peer, (0..count).filter_map(|_| border.take_move()).collect()))
        })
        .collect()
    }

    #[test]
    fn a_move_is_passed_on_once_to_each_peer_of_its_zone() {
        let mut border = Border::default();
        for (id, peers) in [(1, vec![]), (2, vec![7]), (3, vec![4, 7]), (4, vec![4])] {
            border.set_zone(id, [0.0, 0.0, 9.0, 9.0], peers.into());
            assert!(border.move_in_zone(id, 1.0, 1.0, || true) && border.move_in_zone(id, 2.0, 2.0, || true));
        }
        assert!(border.clear_zone(4));
        assert_eq!(take_all(&mut border), [(7, vec![3, 2]), (4, vec![3])]);

        assert!(!border.move_in_zone(2, 9.0, 1.0, || unreachable!()), "an edge is outside");
        assert!(!border.move_in_zone(2, 1.0, 1.0, || false));
        assert_eq!(take_all(&mut border), []);
    }
}
