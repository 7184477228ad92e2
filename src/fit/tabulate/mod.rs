//! Choosing nodes to a tolerance, for the volume and for solvers' tables.

pub mod nodes;
mod refinement;
pub mod tolerance;
pub mod volume;
