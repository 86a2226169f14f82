//! Hit boxes: which bodies overlap, on the same store and indexes as sight.

mod bodies;
mod collider;
mod find;
mod seams;
mod shape;
mod step;

pub use bodies::Fixture;
pub use collider::Collider;
pub use find::Finder;
pub use shape::{NOTATIONS, Notation, Shape, Solid};
