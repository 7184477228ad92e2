//! Lab files to curves. See docs/input.md.
//!
//! Every file takes one path: bytes to a `grid` of cells, a `layout` to drafts of tests, and
//! `settle` to curves, once manifests and options have had their say.

mod baseline;
mod body;
mod conditions;
mod draft;
mod evidence;
mod facts;
mod fixed_width;
mod geometry;
mod grid;
mod groups;
mod hit;
mod key;
mod layout;
mod legs;
mod limits;
mod listing;
mod manifest;
mod materials;
mod notes;
mod number;
mod overrides;
mod phrases;
mod settle;
mod sources;
mod stroke;
mod survey;
mod tidy;
mod titles;
mod vocabulary;
mod workbook;

use std::path::{Path, PathBuf};

use crate::curves::{Dataset, TestType};
use crate::deform::Selection;
use crate::error::require;
use crate::units::{StressUnit, TemperatureUnit};
use crate::{Error, Result};
use facts::Facts;
pub use facts::{Measure, StrainUnit};
pub use listing::{Leg, LegStart, Readings, Test};
pub use manifest::write_manifest;
use notes::Notes;
pub use stroke::read_stroke;
pub use survey::survey;
pub use tidy::{TIDY_HEADER, read_points, tidy_text};

/// What the user must say where the files do not.
#[derive(Clone, Debug, Default)]
pub struct ReadSettings {
    /// For DEFORM keyword files. Its material also chooses among the materials of other files.
    pub key: Selection,
    /// Of temperatures that have none.
    pub temperature_unit: Option<TemperatureUnit>,
    /// Of stresses that have none.
    pub stress_unit: Option<StressUnit>,
    /// Of strains that have none.
    pub strain_unit: Option<StrainUnit>,
    /// What the load cell reads without load, in the unit and with the sign of its column.
    pub load_offset: Option<f64>,
    /// Of strains and stresses that do not say.
    pub measure: Option<Measure>,
    /// Of every test.
    pub test_type: Option<TestType>,
    /// In mm: diameter and height, or for plane strain breadth, height and the anvil's width.
    pub specimen: Vec<f64>,
    /// The columns' names in their order, for tables without a header that is understood.
    pub columns: Vec<String>,
    /// The column of measured temperature to use, or `none`. By default the first that works.
    pub thermocouple: Option<String>,
    /// A manifest or an index sheet. By default those in DATA.
    pub manifest: Option<PathBuf>,
    /// Names of tests or files to leave out, which may have wildcards.
    pub exclude: Vec<String>,
}

impl ReadSettings {
    fn facts(&self) -> Result<Facts> {
        let mut facts = Facts {
            measure: self.measure,
            test_type: self.test_type,
            thermocouple: self.thermocouple.clone(),
            ..Facts::default()
        };
        let is_plane = self.test_type.map(|kind| kind == TestType::PlaneStrain);
        require!(
            self.specimen.iter().all(|length| (0.1..=2000.0).contains(length)),
            "--specimen has a length outside 0.1 to 2000; give mm"
        );
        match self.specimen[..] {
            [] => {}
            [diameter, height] if is_plane != Some(true) => {
                (facts.specimen.diameter, facts.specimen.height) = (Some(diameter), Some(height))
            }
            [breadth, height, width] if is_plane != Some(false) => {
                (facts.breadth, facts.specimen.height, facts.anvil_width) =
                    (Some(breadth), Some(height), Some(width));
                facts.test_type = Some(TestType::PlaneStrain);
            }
            _ => {
                return Err(Error::Request(
                    "give --specimen as DIAMETERxHEIGHT, or for plane strain as \
                 BREADTHxHEIGHTxANVIL_WIDTH"
                        .to_owned(),
                ));
            }
        }
        Ok(facts)
    }
}

/// All that DATA holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The tests that became curves.
    pub data: Dataset,
    /// Every test, in the order of the files.
    pub tests: Vec<Test>,
    /// What the user must settle before the curves can be fitted.
    pub doubts: Vec<Error>,
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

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
