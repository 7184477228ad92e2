//! Lab files to curves. See docs/input.md.
//!
//! Every file takes one path, through stages that each import only from those before them:
//! `cells`, `labels`, `records`, `layouts` and `tests`.

mod cells;
mod kinetics;
pub(crate) mod labels;
mod layouts;
pub(crate) mod limits;
pub(crate) mod named;
mod notes;
mod points;
mod records;
mod settings;
mod stroke;
pub(crate) mod tests;
mod write;

use std::path::{Path, PathBuf};

pub use kinetics::read_kinetics;
pub use labels::corrections::TIDY_HEADER;
pub use labels::facts::{Measure, StrainUnit};
use notes::Notes;
pub use points::read_points;
pub use settings::ReadSettings;
pub use stroke::read_stroke;
pub use tests::listing::{Leg, LegStart, Readings, Survey, Test};
use tests::sources;
pub use tests::survey::survey;
pub use write::{tidy_text, write_manifest};

use super::curves::Dataset;
use crate::common::Result;

/// The files that `paths` name, with wildcards expanded and each folder's in the order of their
/// names.
pub fn data_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    Ok(sources::inputs(paths, &mut Notes::default())?.into_iter().map(|input| input.path).collect())
}

/// Reads files and folders as the tests of one material.
pub fn read(paths: &[impl AsRef<Path>], settings: &ReadSettings) -> Result<Dataset> {
    let Survey { data, doubts, .. } = survey(paths, settings)?;
    doubts.into_iter().next().map_or(Ok(data), Err)
}
