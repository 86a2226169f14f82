//! An entity of the model.

use super::plane::{Figure, Xy};
use crate::Id;
use crate::geometry::Point;
use crate::sight::{Body, Options, Tie};

/// Tells apart the entities that have had one id.
pub type Life = usize;

pub struct Entity<const D: usize> {
    pub id: Id,
    pub position: Point<D>,
    pub settled: Point<D>,
    pub options: Options,
    pub present: bool,
    /// With the offset from it.
    pub parent: Option<(Life, [f64; D])>,
    /// Whether a new watcher has seen it elsewhere since.
    pub is_glimpsed: bool,
    /// The parent that it had when last settled, unless it got off by itself since.
    pub settled_parent: Option<Life>,
}

impl<const D: usize> Entity<D> {
    pub fn new(id: Id, position: Point<D>, options: Options) -> Self {
        Self {
            id,
            position,
            settled: position,
            is_glimpsed: false,
            options,
            present: true,
            parent: None,
            settled_parent: None,
        }
    }

    pub fn groups(&self, tie: Tie) -> &[i64] {
        self.options.lists.as_ref().map_or(&[], |lists| &lists.groups[tie as usize])
    }

    /// Whether it is a member of a group that another names in one way.
    pub fn is_named_by(&self, other: &Self, tie: Tie) -> bool {
        other.groups(tie).iter().any(|group| self.groups(Tie::Member).contains(group))
    }

    pub fn polygon(&self) -> Vec<Xy> {
        self.options.lists.as_ref().map_or(Vec::new(), |lists| lists.polygon.to_vec())
    }

    /// `None` for a point.
    pub fn body(&self) -> Option<Figure> {
        match self.options.profile.body {
            Body::Point => None,
            Body::Disc(radius) => Some(Figure::Disc(radius)),
            Body::Rectangle(size) => Some(Figure::Rectangle(size.map(|side| -side / 2.0), size.map(|side| side / 2.0))),
            Body::Path => self.options.lists.as_ref().map(|lists| Figure::Path(lists.path.to_vec())),
        }
    }
}
