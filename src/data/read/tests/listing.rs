//! Each test as `inspect` and manifests list it.

use serde::Serialize;

use super::conditions::{recorded_rate, round_temperature};
use super::legs::{LOADED, RATE_JUMP, TEMPERATURE_JUMP};
use crate::Error;
use crate::data::curves::{Curve, Dataset, Specimen, TestType};
use crate::runtime::model::Interval;

/// A leg's conditions are taken after this share of its strain, since readings of the change come
/// first.
const TRANSIENT: f64 = 0.2;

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
    /// The readings of its flow curve, if it could be read.
    pub readings: Option<Readings>,
    /// What the specimen went through after that, which is not fitted.
    pub legs: Vec<Leg>,
    /// While the ram stood still after the first hit: s since then, and the load as a share of its last.
    #[serde(skip)]
    pub relaxation: Vec<[f64; 2]>,
    /// The place of its flow curve among the curves.
    #[serde(skip)]
    pub curve: Option<usize>,
    /// Why it is left out.
    pub excluded: Option<String>,
}

/// A later part of a test, at one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Leg {
    /// What parts it from the leg before.
    pub start: LegStart,
    /// C.
    pub temperature: f64,
    /// 1/s.
    pub rate: f64,
    /// Their outline.
    pub readings: Readings,
    /// As read, with strain and time counted on from the first leg.
    #[serde(skip)]
    pub curve: Curve,
}

/// What starts a leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LegStart {
    /// The temperature changes.
    TemperatureJump,
    /// The specimen is loaded again.
    Hit,
    /// The rate changes.
    RateJump,
    /// The ram rests under load.
    Pause,
}

impl std::fmt::Display for LegStart {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::TemperatureJump => "a jump in temperature",
            Self::Hit => "a further hit",
            Self::RateJump => "a jump in rate",
            Self::Pause => "a pause",
        })
    }
}

impl Leg {
    /// The legs that follow `first`, at the conditions that their records show.
    pub fn after(first: &Curve, later: Vec<Curve>) -> Vec<Self> {
        let mut legs: Vec<Self> = Vec::new();
        for mut curve in later.into_iter().filter(|curve| curve.points.len() > 1) {
            let before = legs.last().map_or(first, |leg| &leg.curve);

            let Interval { min, max } = Readings::of(&curve).strain;
            let under_way =
                curve.points.iter().position(|point| point.strain >= min + TRANSIENT * (max - min));
            let steady = curve.clone().split_off(under_way.unwrap_or(0));
            let measured = steady.starting_temperature().map(round_temperature);
            let ended_at =
                before.signals.temperatures.last().copied().unwrap_or(before.temperature);
            let is_other =
                (measured.unwrap_or(curve.temperature) - ended_at).abs() > TEMPERATURE_JUMP / 2.0;
            curve.temperature =
                if is_other { measured.unwrap_or(curve.temperature) } else { before.temperature };
            let stated = if curve.rate.is_nan() { before.rate } else { curve.rate };
            curve.rate = recorded_rate(&steady).unwrap_or(stated);
            let start = if is_other {
                LegStart::TemperatureJump
            } else if curve.points[0].stress < LOADED * Readings::of(before).peak_stress {
                LegStart::Hit
            } else if (curve.rate / before.rate).ln().abs() > RATE_JUMP.ln() / 2.0 {
                LegStart::RateJump
            } else {
                LegStart::Pause
            };
            let (temperature, rate, readings) =
                (curve.temperature, curve.rate, Readings::of(&curve));
            legs.push(Self { start, temperature, rate, readings, curve });
        }
        legs
    }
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

impl Readings {
    fn of(Curve { points, signals, .. }: &Curve) -> Self {
        Self {
            count: points.len(),
            strain: Interval::around(points.iter().map(|point| point.strain)),
            peak_stress: Interval::around(points.iter().map(|point| point.stress)).max,
            temperature: (!signals.temperatures.is_empty())
                .then(|| Interval::around(signals.temperatures.iter().copied())),
            thermocouple: signals.thermocouple.clone(),
        }
    }
}

impl Test {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Takes its conditions and readings from its curve, as read or once that is prepared.
    pub fn describe(&mut self, curve: &Curve) {
        (self.temperature, self.rate) = (Some(curve.temperature), Some(curve.rate));
        (self.test_type, self.specimen) = (Some(curve.test_type), curve.specimen);
        self.readings = Some(Readings::of(curve));
    }
}
