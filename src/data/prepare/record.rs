//! The record of what preparation did, left undone and found.

use serde::Serialize;

use super::settings::Step;
use crate::common::Text;
use crate::data::screen::{Finding, Matrix};
use crate::runtime::model::Interval;

/// Where a test's true temperatures came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TemperatureSource {
    /// They were measured.
    Thermocouple,
    /// They were worked out from the work done.
    HeatCapacity,
}

/// A test brought to its nominal temperature or rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Correction {
    /// What it really had, smoothed: C or 1/s.
    pub actual: Interval,
    /// The most that a stress changed, unsigned.
    pub largest_percent: f64,
}

/// The elastic start that was taken off a test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Elastic {
    /// The strain at which the loading line leaves zero stress.
    pub toe: f64,
    /// Its slope in GPa, of specimen and machine together.
    pub modulus: f64,
    /// MPa, at the yield offset and before any correction.
    pub yield_stress: f64,
}

/// What was done to one test.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestRecord {
    /// Readings dropped from its end.
    pub tail_readings: usize,
    /// Readings dropped as spikes.
    pub spike_readings: usize,
    /// Whether the given compliance was removed.
    pub compliance: bool,
    /// `None` if its strain was plastic already.
    pub elastic: Option<Elastic>,
    /// Whether the machine's spring above yield was taken from the final height.
    pub to_final_height: bool,
    /// Readings of elastic loading that were dropped, being too few for a line.
    pub elastic_readings: usize,
    /// The standard deviation of the noise that was smoothed, as a share of the stress.
    pub noise: Option<f64>,
    /// The period in strain of the ringing that was smoothed.
    pub ringing: Option<f64>,
    /// The friction factor that was removed.
    pub friction: Option<f64>,
    /// Whether that factor came from the measured barrel.
    pub from_barrel: bool,
    /// How it was made isothermal.
    pub temperature: Option<Correction>,
    /// What that went by.
    pub temperature_source: Option<TemperatureSource>,
    /// How it was brought to a constant rate.
    pub rate: Option<Correction>,
}

/// One step over all tests, in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remark {
    /// The step.
    pub step: Step,
    /// How many tests it concerns.
    pub tests: usize,
    /// It names no file.
    pub text: Text,
}

/// What preparation did and found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Preparation {
    /// The conditions that were tested.
    pub matrix: Matrix,
    /// What was done, here or before the curves were saved.
    pub applied: Vec<Remark>,
    /// The corrections that were not made, and how much they could matter.
    pub not_applied: Vec<Remark>,
    /// What looks wrong, ordered by kind.
    pub findings: Vec<Finding>,
    /// One per curve, in their order. Empty in a copy for sharing.
    pub tests: Vec<TestRecord>,
    /// Whether some curve is not known to be isothermal.
    pub holds_heating: bool,
    /// Whether some curve comes from a recorded force, and still has its friction.
    pub holds_friction: bool,
    /// The strain at which elastic loading ends, if it was left in as asked.
    pub loading_end: Option<f64>,
}

impl Preparation {
    /// Drops the findings that a fit up to this strain leaves behind.
    pub(crate) fn end_at(&mut self, last_strain: f64) {
        self.findings
            .retain(|finding| !finding.is_suspect_rise() || finding.strain < Some(last_strain));
    }

    /// Where a curve begins a rise that is no hardening, and must not be continued past the data.
    pub(crate) fn suspect_from(&self, curve: usize) -> Option<f64> {
        let is_own = |finding: &&Finding| {
            finding.is_suspect_rise()
                && finding.curve.as_ref().is_some_and(|own| own.index == curve)
        };
        self.findings.iter().filter(is_own).filter_map(|finding| finding.strain).reduce(f64::min)
    }

    /// The same without any file name or measured stress.
    pub(crate) fn for_sharing(mut self) -> Self {
        self.findings
            .iter_mut()
            .flat_map(|finding| &mut finding.curve)
            .for_each(|curve| curve.name.clear());
        Self { tests: Vec::new(), ..self }
    }
}
