//! Exports: a model as a file that another program reads.
//!
//! A table is written in the units and the time scale that the model serves: see [`Model::in_units`].
//! Windows and rates in the settings are always the real ones, in 1/s and C. See docs/tables.md.

pub mod abaqus;
pub mod ansys;
pub mod calculix;
mod cards;
pub mod csv;
pub mod deform;
pub mod ls_dyna;
pub mod radioss;
mod resampling;
pub mod routines;
pub mod vtk;

use serde::Serialize;

use crate::files::BLANK_SEAL;
use crate::model::Model;
use crate::table::Table;
use crate::tabulate::Errors;

/// A finished export.
#[derive(Clone, Debug)]
pub struct Export {
    /// The file.
    pub bytes: Vec<u8>,
    /// How good its table is.
    pub report: TableReport,
}

/// What reading an exported table back, as its solver would, has shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableReport {
    /// The kind of table and its units, in words.
    pub description: String,
    /// Along strain, rate and temperature.
    pub nodes: [usize; 3],
    /// The worst departure from the volume.
    pub error: Errors,
    /// What was asked for.
    pub tolerance: Errors,
    /// How to use the file in a job.
    pub usage: Vec<String>,
}

impl TableReport {
    fn new(description: String, table: &Table, error: Errors, tolerance: Errors) -> Self {
        let nodes = table.axes.each_ref().map(Vec::len);
        Self { description, nodes, error, tolerance, usage: Vec::new() }
    }
}

/// Comment lines are wrapped at this many characters: solvers read lines of limited length.
const COMMENT_WIDTH: usize = 72;

/// The lines that head every export, without comment marks. None holds a control character.
pub fn heading(model: &Model) -> Vec<String> {
    let mut paragraphs = vec![format!("Material: {}", model.material.title())];
    paragraphs.extend(model.material.note_lines().map(|line| format!("Note: {line}")));
    paragraphs.push(format!("Tested: {}", model.tested));
    paragraphs.push(BLANK_SEAL.to_owned());
    let wrapped = paragraphs.iter().flat_map(|paragraph| textwrap::wrap(paragraph, COMMENT_WIDTH));
    wrapped.map(String::from).collect()
}

/// [`heading`], and the units that `model` serves.
fn heading_with_units(model: &Model) -> Vec<String> {
    let units = format!("Units: {}", model.volume.units());
    heading(model)
        .into_iter()
        .chain(textwrap::wrap(&units, COMMENT_WIDTH).into_iter().map(String::from))
        .collect()
}
