//! The optimisers that every method shares.

pub mod genetic;
pub mod levenberg;
pub(crate) mod normal_equations;
