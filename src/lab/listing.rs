//! Each test as `inspect` and manifests list it.

use serde::Serialize;

use crate::curves::{Curve, Specimen, TestType};
use crate::model::Interval;

/// A test of DATA, whether or not it became a curve.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Test {
    /// What manifests and `exclude` call it.
    pub name: String,
    /// Nominal, C.
    pub temperature: Option<f64>,
    /// Nominal, 1/s.
    pub rate: Option<f64>,
    /// Its label, or the group that its stresses put it in.
    pub material: Option<String>,
    /// How it was deformed.
    pub test_type: Option<TestType>,
    /// What is known of the specimen.
    pub specimen: Specimen,
    /// Its readings before any preparation, if it could be read.
    pub readings: Option<Readings>,
    /// Why it is left out.
    pub excluded: Option<String>,
}

/// An outline of a test's readings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Readings {
    /// How many there are.
    pub count: usize,
    /// True or equivalent strain.
    pub strain: Interval,
    /// MPa.
    pub peak_stress: f64,
    /// C, if it was measured.
    pub temperature: Option<Interval>,
    /// The column that it was measured in.
    pub thermocouple: String,
}

impl Test {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// The test once it has become `curve`.
    pub(super) fn with_curve(self, curve: &Curve) -> Self {
        let Curve { points, signals, .. } = curve;
        let readings = Readings {
            count: points.len(),
            strain: Interval::around(points.iter().map(|point| point.strain)),
            peak_stress: Interval::around(points.iter().map(|point| point.stress)).max,
            temperature: (!signals.temperatures.is_empty())
                .then(|| Interval::around(signals.temperatures.iter().copied())),
            thermocouple: signals.thermocouple.clone(),
        };
        Self {
            temperature: Some(curve.temperature),
            rate: Some(curve.rate),
            test_type: Some(curve.test_type),
            specimen: curve.specimen,
            readings: Some(readings),
            ..self
        }
    }
}
