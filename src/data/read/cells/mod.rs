//! Stage 1: bytes to a grid of cells, and a cell to a number.

pub mod grid;
pub mod number;
pub mod workbook;
