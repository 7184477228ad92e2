//! Tests: their curves, and reading, screening and preparing them.

pub mod curves;
pub mod cylinder;
pub mod deform;
pub mod prepare;
pub mod read;
pub mod screen;
pub mod table;
pub mod thermal;
