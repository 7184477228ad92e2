//! What the user can say where lab files do not.

use std::path::PathBuf;

use clap::Args;
use flowstress::curves::TestType;
use flowstress::deform::{Selection, UnitSystem};
use flowstress::lab::{Measure, ReadSettings, StrainUnit};
use flowstress::units::{StressUnit, TemperatureUnit};

/// Lengths in mm.
#[derive(Clone)]
struct Size(Vec<f64>);

fn size(text: &str) -> Result<Size, String> {
    let length = |part: &str| part.trim_end_matches("mm").trim().replace(',', ".").parse().ok();
    let lengths = text.split(['x', 'X', '×']).map(length).collect::<Option<_>>();
    lengths.map(Size).ok_or_else(|| "give lengths in mm, such as 10x15".to_owned())
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("give a number")
}

#[derive(Args)]
pub struct ReadOptions {
    /// The unit of temperatures that have none: C, K, F or R
    #[arg(long, value_name = "UNIT", help_heading = "Reading")]
    temperature_unit: Option<TemperatureUnit>,
    /// The unit of stresses that have none, such as MPa or ksi
    #[arg(long, value_name = "UNIT", help_heading = "Reading")]
    stress_unit: Option<StressUnit>,
    /// The unit of strains that have none [default: a fraction, where the test can reach it]
    #[arg(long, value_name = "fraction|percent", help_heading = "Reading")]
    strain_unit: Option<StrainUnit>,
    /// What the load cell reads without load, in the unit of its column [default: found from a gap before the hit]
    #[arg(long, value_name = "LOAD", value_parser = finite, allow_hyphen_values = true, help_heading = "Reading")]
    load_offset: Option<f64>,
    /// Whether strain and stress are true or nominal, where their columns do not say
    #[arg(long, value_name = "true|nominal", help_heading = "Reading")]
    measure: Option<Measure>,
    /// cylinder, plane-strain, tension or torsion
    #[arg(long, value_name = "TYPE", help_heading = "Reading")]
    test_type: Option<TestType>,
    /// DIAMETERxHEIGHT in mm, or for plane strain BREADTHxHEIGHTxANVIL_WIDTH
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Reading")]
    specimen: Option<Size>,
    /// The columns in their order, for tables whose header is missing or not understood
    #[arg(
        long,
        value_name = "NAME,NAME",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "Reading"
    )]
    columns: Vec<String>,
    /// The column of measured temperature to use, or none [default: the first that works]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    thermocouple: Option<String>,
    /// A manifest or index sheet, which overrides the files [default: those in DATA]
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    manifest: Option<PathBuf>,
    /// Leave out a test or a file, by its name or a wildcard; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    exclude: Vec<String>,
    /// The material to take where DATA holds several: its name, or its number in a .KEY file
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    material: Option<String>,
    /// The units of a DEFORM .KEY file; needed if it has no UNIT line
    #[arg(long, ignore_case = true, value_parser = crate::options::choice::<UnitSystem>(), help_heading = "Reading")]
    units: Option<UnitSystem>,
}

impl ReadOptions {
    pub fn settings(&self) -> ReadSettings {
        ReadSettings {
            key: Selection { units: self.units, material: self.material.clone() },
            temperature_unit: self.temperature_unit,
            stress_unit: self.stress_unit,
            strain_unit: self.strain_unit,
            load_offset: self.load_offset,
            measure: self.measure,
            test_type: self.test_type,
            specimen: self.specimen.clone().map(|size| size.0).unwrap_or_default(),
            columns: self.columns.clone(),
            thermocouple: self.thermocouple.clone(),
            manifest: self.manifest.clone(),
            exclude: self.exclude.clone(),
        }
    }
}
