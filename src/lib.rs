//! Flow stress for hot-forming simulation: fit hot-compression curves, tabulate the fit, and serve
//! it to FEM solvers.
//!
//! Units are MPa, degrees Celsius and 1/s, and strain is equivalent plastic strain.
//!
//! The **runtime** ([`volume`], [`model`], [`units`], [`ffi`]) is all that a solver loads. The other
//! modules are the **tool**, behind the default feature `tool`; it depends on the runtime, never
//! the reverse.

pub mod ffi;
pub mod model;
pub mod stress_update;
pub mod units;
pub mod volume;

pub use model::Model;

#[cfg(all(doctest, feature = "tool"))]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

#[cfg(feature = "tool")]
pub mod constants;
#[cfg(feature = "tool")]
pub mod curves;
#[cfg(feature = "tool")]
pub mod deform;
#[cfg(feature = "tool")]
mod error;
#[cfg(feature = "tool")]
pub mod export;
#[cfg(feature = "tool")]
pub mod files;
#[cfg(feature = "tool")]
pub mod fit;
#[cfg(feature = "tool")]
pub mod lab;
#[cfg(feature = "tool")]
pub mod law;
#[cfg(feature = "tool")]
pub mod maps;
#[cfg(feature = "tool")]
pub mod numeric;
#[cfg(feature = "tool")]
pub mod prepare;
#[cfg(feature = "tool")]
pub mod report;
#[cfg(feature = "tool")]
pub mod screen;
#[cfg(feature = "tool")]
pub mod simulation;
#[cfg(feature = "tool")]
pub mod table;
#[cfg(feature = "tool")]
pub mod tabulate;
#[cfg(feature = "tool")]
pub mod text;
#[cfg(feature = "tool")]
pub mod training;
#[cfg(feature = "tool")]
pub mod validation;
#[cfg(feature = "tool")]
pub mod verify;

#[cfg(feature = "tool")]
pub use error::{Error, MissingUnit, Result};
