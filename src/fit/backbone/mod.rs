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
/// Hot-working tests span less than this ratio of absolute temperatures.
const WIDE_TEMPERATURES: f64 = 1.7;
/// Two temperatures fit either form, so over such a span glide is chosen up to this ratio of squared errors.
const GLIDE_ALLOWANCE: f64 = 1.5;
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
    /// The most that a curve's shape changes beyond the tests, in ln stress against its middle. The
    /// constants of each strain would carry it apart without end.
    pub most_reshaping: Option<f64>,
    /// Below this temperature in C, flow is by glide and not by diffusion, and stress is linear in
    /// temperature and not in its inverse. Only tests that reach far into the cold can show it.
    pub glide_below: Option<f64>,
    /// If the user gave one, and there are tests on both sides of it.
    pub transus: Option<Transus>,
    /// The conditions that it was fitted to.
    pub tested: Range,
}

impl Backbone {
    /// ln stress with the shape `[rates][strains]`.
    pub fn ln_stress_plane(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let near_temperature = self.tested.temperature.clamp(temperature);
        let near_rates: Vec<f64> = rates.iter().map(|&rate| self.tested.rate.clamp(rate)).collect();
        let near = self.bounded(strains, &near_rates, near_temperature);
        if near_temperature == temperature && near_rates == rates {
            return near;
        }
        let change = |strains: &[f64]| {
            self.bounded(strains, rates, temperature)
                - self.bounded(strains, &near_rates, near_temperature)
        };
        let Interval { min: first, max: last } = self.tested.strain;
        let settled = self.tested.strain.clamp(self.settled_strain);
        let changes = change(&strains.iter().map(|strain| strain.max(settled)).collect::<Vec<_>>());
        let Some(most) = self.most_reshaping else { return near + changes };
        let level = change(&[first.midpoint(last)]);
        near + (changes - &level).mapv_into(|reshaping| most * (reshaping / most).tanh()) + level
    }

    pub fn check(&self) -> Soundness {
        check_range(&self.tested)?;
        self.sinh.check()
    }

    /// The sinh law with its transus, under its ceiling.
    fn bounded(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let gain = self.transus.map_or(0.0, |t| t.ln_gain * t.share(temperature));
        let (ln_ceiling, power) = (self.ceiling.ln(), self.ceiling_power);
        self.sinh
            .ln_stress_plane(strains, rates, as_hot_flow(temperature, self.glide_below))
            .mapv_into(|ln_stress| {
                let excess = ln_stress + gain - ln_ceiling;
                ln_ceiling + excess.min(0.0) - (-power * excess.abs()).exp().ln_1p() / power
            })
    }
}

/// The temperature at which the sinh law stands for this one: 1 / T is continued by its tangent.
fn as_hot_flow(temperature: f64, glide_below: Option<f64>) -> f64 {
    glide_below.filter(|&edge| temperature < edge).map_or(temperature, |edge| {
        let edge = edge - ABSOLUTE_ZERO;
        edge * edge / (2.0 * edge - (temperature - ABSOLUTE_ZERO)) + ABSOLUTE_ZERO
    })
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
    let with_glide = |glide_below: Option<f64>| {
        let is_roomy = assumptions != Assumptions::default() || glide_below.is_some();
        let ceiling = (CEILING_PER_KELVIN * greatest(|s| s.temperature - ABSOLUTE_ZERO))
            .max(CEILING_HEADROOM[usize::from(is_roomy)] * greatest(|s| s.stress));
        let as_sinh = |&s: &Sample| Sample {
            stress: without_ceiling(s.stress, ceiling),
            temperature: as_hot_flow(s.temperature, glide_below),
            ..s
        };
        let unbounded: Vec<Sample> = samples.iter().map(as_sinh).collect();
        let (sinh, transus) =
            fit_with_transus(&unbounded, curve_count, tested.strain, assumptions, transus);
        Backbone {
            sinh,
            ceiling,
            ceiling_power: CEILING_POWER.into(),
            settled_strain: SETTLED_STRAIN,
            most_reshaping: None,
            glide_below,
            transus,
            tested,
        }
    };
    let hot = with_glide(None);
    let Interval { min: coldest, max: hottest } = tested.temperature;
    if transus.is_some() || hottest - ABSOLUTE_ZERO < WIDE_TEMPERATURES * (coldest - ABSOLUTE_ZERO)
    {
        return hot;
    }
    let misfit = |backbone: &Backbone| {
        mean(samples.iter().map(|s| {
            (backbone.bounded(&[s.strain], &[s.rate], s.temperature)[[0, 0]] - s.stress.ln())
                .powi(2)
        }))
    };
    let cold = with_glide(Some(hottest));
    if misfit(&cold) < GLIDE_ALLOWANCE * misfit(&hot) { cold } else { hot }
}
