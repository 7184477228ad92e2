//! Lab files are read rightly or refused with their cause, and never misread.

mod damaged;
mod doubts;
mod instruments;
mod invented;
mod legs;
mod limits;
mod manifests;
mod materials;
mod measured;
mod spellings;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod units;
