//! Curves: one per test, in MPa, C and 1/s, and how they are prepared for training.

mod condition;
mod profile;
pub(crate) mod resample;
pub(crate) mod series;
mod signals;

mod trusted;

pub use condition::Condition;
pub(crate) use profile::Profile;
pub use resample::SmoothCurve;
use serde::Serialize;
pub use signals::Signals;
pub(crate) use trusted::{EARLIEST_START, trusted_strains};

use super::cylinder::Cylinder;
use crate::common::{Result, Text, require};

/// von Mises stress over the anvil's pressure in plane strain: sqrt(3) / 2.
pub(crate) const PLANE_STRAIN: f64 = 0.866_025_403_784_438_6;

/// One test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// Nominal temperature, C.
    pub temperature: f64,
    /// Nominal strain rate, 1/s.
    pub rate: f64,
    /// In the order of recording.
    pub points: Vec<Point>,
    /// How the specimen was deformed.
    pub test_type: TestType,
    /// What has been taken out of the stresses.
    pub corrections: Corrections,
    /// The machine's own record, if the data have one.
    pub load_record: Option<LoadRecord>,
    /// The test's own name, such as its file's. Empty if it has none but its conditions.
    pub name: String,
    /// What is known of the specimen.
    pub specimen: Specimen,
    /// What was recorded beside strain and stress.
    pub signals: Signals,
    /// How far the readings are from a flow curve.
    pub stage: Stage,
    /// A thinned copy of the readings before preparation. Empty if that changed nothing.
    pub raw: Vec<Point>,
}

/// How far a curve's readings are from a flow curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stage {
    /// Nobody said; the shape of the curves decides.
    #[default]
    Unstated,
    /// Worked out from force and stroke, so the machine's spring is in both strain and stress.
    Stroke,
    /// A machine's record of strain and stress.
    Recorded,
    /// The strain is plastic already.
    Plastic,
    /// Prepared, or a solver's table: never cut, shifted or smoothed.
    Finished,
}

impl Stage {
    /// Whether the readings are known to be a machine's own.
    pub(crate) fn is_record(self) -> bool {
        matches!(self, Self::Stroke | Self::Recorded)
    }
}

/// A cylinder's size in mm, and what shows its friction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Specimen {
    /// Before the test.
    pub diameter: Option<f64>,
    /// Before the test.
    pub height: Option<f64>,
    /// The widest diameter after the test.
    pub barrel_diameter: Option<f64>,
    /// After the test.
    pub final_height: Option<f64>,
    /// This test's shear friction factor.
    pub friction: Option<f64>,
}

impl Specimen {
    /// Its first shape, if both sizes are known.
    pub fn cylinder(&self) -> Option<Cylinder> {
        Some(Cylinder { diameter: self.diameter?, height: self.height? })
    }
}

/// How a specimen was deformed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TestType {
    /// Compression of a cylinder.
    #[default]
    Cylinder,
    /// Plane-strain compression.
    PlaneStrain,
    /// Tension, up to necking.
    Tension,
    /// Torsion.
    Torsion,
}

impl TestType {
    /// d ln height / d equivalent strain.
    pub(crate) fn ln_stretch_per_strain(self) -> f64 {
        match self {
            Self::Cylinder => -1.0,
            Self::PlaneStrain => -PLANE_STRAIN,
            Self::Tension => 1.0,
            Self::Torsion => 0.0,
        }
    }
}

impl std::fmt::Display for TestType {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Cylinder => "cylinder",
            Self::PlaneStrain => "plane-strain",
            Self::Tension => "tension",
            Self::Torsion => "torsion",
        })
    }
}

/// What has been taken out of a curve's stresses, and what a solver therefore adds only once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Corrections {
    /// The shear friction factor that was removed.
    pub friction: Option<f64>,
    /// Whether deformation heating was removed, so that the curve is isothermal.
    pub heating: bool,
}

/// Force against stroke in the compression of a cylinder, from first contact to the end of the hit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LoadRecord {
    /// The specimen's, before the test, mm.
    pub diameter: f64,
    /// The specimen's, before the test, mm.
    pub height: f64,
    /// mm, ascending.
    pub strokes: Vec<f64>,
    /// N, positive, one per stroke.
    pub forces: Vec<f64>,
    /// s from first contact, one per stroke, if recorded.
    pub times: Option<Vec<f64>>,
}

/// One reading of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Equivalent plastic strain.
    pub strain: f64,
    /// Flow stress, MPa.
    pub stress: f64,
}

impl Curve {
    /// A finished flow curve at a nominal temperature (C) and rate (1/s).
    pub fn new(temperature: f64, rate: f64, points: Vec<Point>) -> Self {
        Self {
            temperature,
            rate,
            points,
            test_type: TestType::default(),
            corrections: Corrections::default(),
            load_record: None,
            name: String::new(),
            specimen: Specimen::default(),
            signals: Signals::default(),
            stage: Stage::default(),
            raw: Vec::new(),
        }
    }

    /// Refuses a test that cannot be, as a caller might build one.
    pub(crate) fn check(&self) -> Result<()> {
        let series = self.signals.series();
        let numbers = self.points.iter().flat_map(|point| [point.strain, point.stress]);
        require!(
            self.rate > 0.0
                && self.temperature > crate::runtime::units::ABSOLUTE_ZERO
                && numbers.chain([self.rate, self.temperature]).all(f64::is_finite)
                && series.into_iter().flatten().all(|value| value.is_finite()),
            ["the test at ", self.label(), " has a value that cannot be"],
            "correct it"
        );
        require!(
            series.iter().all(|values| values.is_empty() || values.len() == self.points.len()),
            ["the test at ", self.label(), " has a signal without one value per reading"],
            "complete it or empty it"
        );
        Ok(())
    }

    /// The test's conditions in words, such as `950 C, 0.1 /s`.
    pub fn label(&self) -> String {
        condition_label(self.temperature, self.rate)
    }

    /// The readings without those after the greatest strain, which belong to unloading.
    pub fn loading(&self) -> &[Point] {
        let furthest =
            self.points.iter().enumerate().max_by(|a, b| a.1.strain.total_cmp(&b.1.strain));
        &self.points[..furthest.map_or(0, |(index, _)| index + 1)]
    }
}

/// A temperature and a rate in words.
pub(crate) fn condition_label(temperature: f64, rate: f64) -> String {
    let [temperature, rate] =
        [temperature, rate].map(|x| crate::common::numeric::significant(x, 5));
    format!("{temperature} C, {rate} /s")
}

/// What to call each test: its name, or else its conditions. Namesakes are numbered from the second.
pub(crate) fn test_names(curves: &[Curve]) -> Vec<String> {
    let name =
        |curve: &Curve| if curve.name.is_empty() { curve.label() } else { curve.name.clone() };
    numbered(curves.iter().map(name))
}

pub(crate) fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = std::collections::HashMap::new();
    let number =
        |name: String| match *counts.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1) {
            1 => name,
            count => format!("{name} #{count}"),
        };
    names.map(number).collect()
}

/// A file that curves were read from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    /// Its name, without the folder.
    pub file: String,
    /// Of its bytes, in hexadecimal.
    pub sha256: String,
}

/// All the tests of one material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// The tests.
    pub curves: Vec<Curve>,
    /// Where they came from.
    pub sources: Vec<Source>,
    /// The material's name, if a file gave one.
    pub material_name: Option<String>,
    /// Whether they are all a solver's own tables, which hold no friction or heating of a test.
    pub is_from_solver: bool,
    /// What reading inferred or skipped.
    pub notes: Vec<Text>,
}

impl From<Vec<Curve>> for Dataset {
    fn from(curves: Vec<Curve>) -> Self {
        Self { curves, ..Self::default() }
    }
}
