//! The backbone: the sinh law, bounded by what is known of metals beyond hot working.

pub mod kernel;
pub mod sinh;
pub mod sinh_fit;
pub mod transus;

use ndarray::Array2;
use sinh::Arrhenius;
use sinh_fit::fit_with_transus;
use transus::Transus;

use super::assumptions::Assumptions;
use super::soundness::{Soundness, check_range};
use crate::common::numeric::mean;
use crate::data::curves::resample::Sample;
use crate::data::thermal::inverse_rt;
use crate::runtime::model::{Interval, Range};
use crate::runtime::units::ABSOLUTE_ZERO;

const CEILING_POWER: i32 = 4;
const SETTLED_STRAIN: f64 = 0.08;
/// Strength scales with the melting point, for which the hottest test stands in: this many MPa
/// per kelvin is about the most that hot-worked alloys reach when cold.
const CEILING_PER_KELVIN: f64 = 1.0;
/// The ceiling is at least this multiple of the strongest test; more where a rate sensitivity or an
/// energy was given, so that it holds near the tests.
const CEILING_HEADROOM: [f64; 2] = [1.3, 4.0];
/// The apparent activation energy of such alloys (kJ/mol) over this many degrees below the transus.
const TWO_PHASE_ENERGY: f64 = 500.0;
const TWO_PHASE_SPAN: f64 = 150.0;

/// Carries every method beyond its data.
#[derive(Clone, Debug, PartialEq)]
pub struct Backbone {
    /// Thermally activated flow.
    pub sinh: Arrhenius,
    /// The strength that cold metal levels off at, MPa. The sinh law alone rises without end.
    pub ceiling: f64,
    /// How sharply it does: stress^-p = sinh law^-p + ceiling^-p.
    pub ceiling_power: f64,
    /// Before this strain, the constants hold what is left of each test's toe. Carried beyond the tests
    /// they would take the yield stress to nothing, so there it keeps its ratio to the stress here.
    pub settled_strain: f64,
    /// If the user gave one.
    pub transus: Option<Transus>,
    /// The conditions that it was fitted to.
    pub tested: Range,
}

impl Backbone {
    /// ln stress with the shape `[rates][strains]`.
    pub fn ln_stress_plane(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let mut plane = self.bounded(strains, rates, temperature);
        let settled = self.tested.strain.clamp(self.settled_strain);
        let near_temperature = self.tested.temperature.clamp(temperature);
        let near_rates: Vec<f64> = rates.iter().map(|&rate| self.tested.rate.clamp(rate)).collect();
        let (columns, early): (Vec<usize>, Vec<f64>) =
            strains.iter().enumerate().filter(|(_, strain)| **strain < settled).unzip();
        if early.is_empty() || near_temperature == temperature && near_rates == rates {
            return plane;
        }
        let change = self.bounded(&[settled], rates, temperature)
            - self.bounded(&[settled], &near_rates, near_temperature);
        let carried = self.bounded(&early, &near_rates, near_temperature) + change;
        for (column, carried) in columns.into_iter().zip(carried.columns()) {
            plane.column_mut(column).assign(&carried);
        }
        plane
    }

    pub fn check(&self) -> Soundness {
        check_range(&self.tested)?;
        self.sinh.check()
    }

    /// The sinh law with its transus, under its ceiling.
    fn bounded(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let gain = self.transus.map_or(0.0, |t| t.ln_gain * t.share(temperature));
        let (ln_ceiling, power) = (self.ceiling.ln(), self.ceiling_power);
        self.sinh.ln_stress_plane(strains, rates, temperature).mapv_into(|ln_stress| {
            let excess = ln_stress + gain - ln_ceiling;
            ln_ceiling + excess.min(0.0) - (-power * excess.abs()).exp().ln_1p() / power
        })
    }
}

/// The sinh law's stress that levels off to `stress` under `ceiling`.
fn without_ceiling(stress: f64, ceiling: f64) -> f64 {
    stress * (1.0 - (stress / ceiling).powi(CEILING_POWER)).powf(-1.0 / f64::from(CEILING_POWER))
}

/// Fits the law as the backbone has it: under a ceiling, and with a knee at any `transus`.
pub fn fit_backbone(
    samples: &[Sample],
    curve_count: usize,
    tested: Range,
    assumptions: Assumptions,
    transus: Option<f64>,
) -> Backbone {
    let greatest = |value: fn(&Sample) -> f64| Interval::around(samples.iter().map(value)).max;
    let headroom = CEILING_HEADROOM[usize::from(assumptions != Assumptions::default())];
    let ceiling = (CEILING_PER_KELVIN * greatest(|s| s.temperature - ABSOLUTE_ZERO))
        .max(headroom * greatest(|s| s.stress));
    let unbounded: Vec<Sample> = samples
        .iter()
        .map(|&s| Sample { stress: without_ceiling(s.stress, ceiling), ..s })
        .collect();
    let (sinh, transus) =
        fit_with_transus(&unbounded, curve_count, tested.strain, assumptions, transus);
    let transus = transus.map(|fitted| {
        let is_measured = samples.iter().any(|sample| sample.temperature < fitted.temperature);
        if is_measured { fitted } else { typical_transus(&sinh, samples, fitted.temperature) }
    });
    Backbone {
        sinh,
        ceiling,
        ceiling_power: CEILING_POWER.into(),
        settled_strain: SETTLED_STRAIN,
        transus,
        tested,
    }
}

/// With no test below the transus: the gain that raises the law's energy there to the usual one.
fn typical_transus(sinh: &Arrhenius, samples: &[Sample], temperature: f64) -> Transus {
    let constants = sinh.constants(sinh.strains.min.midpoint(sinh.strains.max));
    let (rate, below) =
        (mean(samples.iter().map(|sample| sample.rate.ln())).exp(), temperature - TWO_PHASE_SPAN);
    let extra_ln_z =
        (TWO_PHASE_ENERGY - constants.q).max(0.0) * (inverse_rt(below) - inverse_rt(temperature));
    let gain = constants.stress(rate * extra_ln_z.exp(), below) / constants.stress(rate, below);
    let transus = Transus::at(temperature);
    Transus { ln_gain: gain.ln() / transus.share(below), ..transus }
}
