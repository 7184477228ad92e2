//! The simulated compression test, and the proof of Scheme B against Scheme A.

mod calculix;
mod command;
mod recorded;
mod schemes;
mod solver;
mod stroke;
#[path = "../support/mod.rs"]
mod support;
