//! Recrystallisation: its constants, and what they make of a point's past. See docs/kinetics.md.
//!
//! Units here are always the library's: s, 1/s, C and micrometres.

mod constants;
mod history;

pub use constants::{Dynamic, Growth, Kinetics, PowerLaw, Softening, Working, avrami};
pub use history::{History, Increment, Memory};
