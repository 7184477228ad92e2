//! Stage 2: what the words around the numbers say: names of columns, units, titles and manifests.

pub mod corrections;
pub mod facts;
pub mod fixed_width;
pub mod header;
pub mod manifest;
pub mod phrases;
pub mod possible;
pub mod terms;
pub mod titles;
pub mod vocabulary;
mod words;
