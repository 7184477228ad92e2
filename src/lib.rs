//! Flow stress for hot-forming simulation.

pub mod ffi;
pub mod model;
pub mod units;
pub mod volume;

pub use model::Model;
