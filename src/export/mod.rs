//! Exports: a model as a file that another program reads.
//!
//! A table is written in the units and the time scale that the model serves: see [`crate::Model::in_units`].
//! Windows and rates in the settings are always the real ones, in 1/s and C. See docs/tables.md.

pub mod abaqus;
pub mod ansys;
pub mod calculix;
mod capabilities;
mod cards;
pub mod csv;
pub mod deform;
mod format;
pub(crate) mod heading;
mod hosts;
pub mod ls_dyna;
mod plan;
pub mod radioss;
mod resampling;
mod routines;
mod settings;
pub mod vtk;

pub use format::{Exported, Format, Written, export_file};
pub use plan::TableSettings;
pub use routines::RoutineExport;
use serde::Serialize;
pub use settings::ExportSettings;

use crate::data::table::Table;
use crate::fit::tabulate::tolerance::Errors;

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
