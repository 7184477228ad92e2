//! What the user can say about reading.

use std::path::PathBuf;

use super::labels::facts::{Facts, Measure, StrainUnit};
use super::labels::possible::LENGTHS_MM;
use crate::common::{Result, Setting, require};
use crate::data::curves::TestType;
use crate::data::deform::Selection;
use crate::runtime::units::{StressUnit, TemperatureUnit};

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
    pub(super) fn facts(&self) -> Result<Facts> {
        let mut facts = Facts {
            measure: self.measure,
            test_type: self.test_type,
            thermocouple: self.thermocouple.clone(),
            ..Facts::default()
        };
        let is_plane = self.test_type.map(|kind| kind == TestType::PlaneStrain);
        require!(
            self.specimen.iter().all(|length| LENGTHS_MM.contains(length)),
            [Setting::Specimen, " has a length outside 0.1 to 2000"],
            "give mm"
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
                let sizes: Vec<String> = self.specimen.iter().map(f64::to_string).collect();
                let remedy = "give DIAMETERxHEIGHT, or for plane strain BREADTHxHEIGHTxANVIL_WIDTH";
                return Err(Setting::Specimen.refuse(sizes.join("x"), remedy));
            }
        }
        Ok(facts)
    }
}
