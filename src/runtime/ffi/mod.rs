//! The C ABI. It only translates; include/flowstress.h is generated from it.
//!
//! A status is 0 or a negative error. Successful evaluation never allocates or locks, and no call
//! prints, aborts or unwinds.
#![allow(unsafe_code)]

mod arrays;
mod deck;
mod eval;
mod hardening;
mod model;
mod status;
mod traps;
pub(crate) mod units;
mod update;

pub use deck::*;
pub use eval::*;
pub use hardening::*;
pub use model::*;
pub use status::*;
pub use units::*;
pub use update::*;
