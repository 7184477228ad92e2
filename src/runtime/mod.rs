//! All that a solver loads. It builds alone, and is the only place for `unsafe`.

pub mod ffi;
pub mod kinetics;
pub mod model;
pub mod stress_update;
pub mod units;
pub mod volume;
