//! Laws: fitted smooth functions stress(strain, rate, temperature), continued beyond their data.

pub mod arrhenius;
pub mod backbone;
mod band;
mod continuation;
mod core;
pub mod hensel_spittel;
pub mod hybrid;
pub mod johnson_cook;
mod kernel;
pub mod network;
pub mod scaling;
mod soundness;
pub mod table;
mod vector;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub use self::core::{Core, NetworkLaw};
pub use crate::curves::Condition;
use crate::model::{Interval, Range};
use crate::numeric::{distinct, geometric, graded_strains, linear};
use crate::units::ABSOLUTE_ZERO;
use crate::volume::Response;
pub use backbone::Backbone;
pub use band::{Band, COVERAGE, Calibration};
use continuation::Continued;
pub use continuation::{LEAST_YIELD_SHARE, rate_floor};
pub use kernel::Kernel;

/// The hybrid's kernel term fades by itself, so it is used this far beyond the tests: a factor in
/// rate, and a share of the absolute temperature.
const HYBRID_RATE_REACH: f64 = 30.0;
const HYBRID_TEMPERATURE_REACH: f64 = 0.15;

/// A fitted core wrapped in the continuation rules: positive and finite everywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Law {
    /// What the method fitted.
    pub core: Core,
    /// Carries the core to other rates and temperatures.
    pub backbone: Backbone,
    /// How conditions relate to the tested ones.
    pub kernel: Kernel,
    /// Of the uncertainty band.
    pub calibration: Calibration,
    /// The conditions that measurements cover.
    pub tested: Range,
    /// The distinct rates of the tests, ascending.
    pub measured_rates: Vec<f64>,
    /// The distinct temperatures of the tests, ascending.
    pub measured_temperatures: Vec<f64>,
    /// Whether stress may fall as rate rises, as under strain ageing.
    pub allow_rate_softening: bool,
    /// Whether the dependence on rate, and on temperature, is the user's assumption.
    pub assumed_axes: [bool; 2],
    /// Where the alloy begins to melt, in C, if the user gave it.
    pub solidus: Option<f64>,
    /// Whether a rise at the end of the data is put down to friction, and so not continued.
    pub late_rise_is_suspect: bool,
}

/// The largest change that keeping stress rising with rate made within the tested range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RateCorrection {
    /// Of the stress, unsigned.
    pub percent: f64,
    /// Where.
    pub strain: f64,
    /// 1/s.
    pub rate: f64,
    /// C.
    pub temperature: f64,
}

impl Law {
    /// Where the core itself is used.
    fn reach(&self) -> Range {
        let mut reach = self.tested;
        if !matches!(self.core, Core::Hybrid(_)) {
            return reach;
        }
        if !self.assumed_axes[0] {
            reach.rate = Interval {
                min: reach.rate.min / HYBRID_RATE_REACH,
                max: reach.rate.max * HYBRID_RATE_REACH,
            };
        }
        if !self.assumed_axes[1] {
            let margin = |end: f64| HYBRID_TEMPERATURE_REACH * (end - ABSOLUTE_ZERO);
            let Interval { min, max } = reach.temperature;
            reach.temperature = Interval { min: min - margin(min), max: max + margin(max) };
        }
        reach
    }

    /// A rate and a temperature that have logarithms.
    fn within_limits(&self, rate: f64, temperature: f64) -> (f64, f64) {
        (
            continuation::RATES.clamp(rate).max(rate_floor(&self.tested)),
            continuation::TEMPERATURES.clamp(temperature),
        )
    }

    /// The 90 % uncertainty band.
    pub fn band(&self) -> Band<'_> {
        Band::new(self)
    }

    /// A function from temperature to the stresses (MPa) with the shape `[rates][strains]`.
    /// Far cheaper per point than [`stress`](Self::stress).
    pub fn planes<'a>(
        &'a self,
        strains: &'a [f64],
        rates: &[f64],
    ) -> impl Fn(f64) -> Array2<f64> + Sync + use<'a> {
        let continued = Continued::new(self, strains, rates, !self.allow_rate_softening);
        move |temperature| continued.plane(temperature)
    }

    /// The stress at one point, in MPa; NaN where the volume would give NaN.
    pub fn stress(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        if !self.tested.flags(strain, rate, temperature).is_usable() {
            return f64::NAN;
        }
        self.planes(&[strain], &[rate])(temperature)[[0, 0]]
    }

    /// Stress and derivatives at one point. The derivatives are central differences, good to about
    /// 1e-7, and forward ones at strain 0 and rate 0.
    pub fn eval(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        self.eval_curve(&[strain], rate, temperature)[0]
    }

    /// As [`eval`](Self::eval) at each of `strains`, and far cheaper per point.
    pub fn eval_curve(&self, strains: &[f64], rate: f64, temperature: f64) -> Vec<Response> {
        const STEP: f64 = 1e-5;
        const NAN: f64 = f64::NAN;
        const UNUSABLE: Response =
            Response { stress: NAN, by_strain: NAN, by_rate: NAN, by_temperature: NAN };
        if !self.tested.flags(0.0, rate, temperature).is_usable() {
            return vec![UNUSABLE; strains.len()];
        }
        let around = |x: f64, scale: f64| {
            let (x, step) = (x.clamp(-1e100, 1e100), STEP * (x.abs().min(1e100) + scale));
            [if x >= 0.0 { (x - step).max(0.0) } else { x - step }, x, x + step]
        };
        let usable = |&strain: &f64| if strain.is_finite() { strain } else { 0.0 };
        let triples: Vec<_> =
            strains.iter().map(|strain| around(usable(strain), self.tested.strain.min)).collect();
        let rates = around(rate, rate_floor(&self.tested));
        let temperatures = around(temperature, -ABSOLUTE_ZERO);
        let [colder, plane, hotter] = temperatures.map(self.planes(triples.as_flattened(), &rates));
        let response = |(index, [below, _, above]): (usize, &[f64; 3])| {
            let at = 3 * index + 1;
            if !strains[index].is_finite() {
                return UNUSABLE;
            }
            Response {
                stress: plane[[1, at]],
                by_strain: (plane[[1, at + 1]] - plane[[1, at - 1]]) / (above - below),
                by_rate: (plane[[2, at]] - plane[[0, at]]) / (rates[2] - rates[0]),
                by_temperature: (hotter[[1, at]] - colder[[1, at]])
                    / (temperatures[2] - temperatures[0]),
            }
        };
        triples.iter().enumerate().map(response).collect()
    }

    /// How much the rule that stress rises with rate changes the fit; `None` if under 0.01 %.
    pub fn rate_correction(&self) -> Option<RateCorrection> {
        let Range { strain, rate, temperature } = self.tested;
        let strains = graded_strains(strain.min, strain.max, 24);
        let rates =
            distinct([geometric(rate.min, rate.max, 40), self.measured_rates.clone()].concat());
        let temperatures =
            [linear(temperature.min, temperature.max, 24), self.measured_temperatures.clone()];
        let (ruled, free) =
            (self.planes(&strains, &rates), Continued::new(self, &strains, &rates, false));
        let mut largest: Option<RateCorrection> = None;
        for temperature in distinct(temperatures.concat()) {
            for ((row, column), ratio) in
                (ruled(temperature) / free.plane(temperature)).indexed_iter()
            {
                let percent = 100.0 * (ratio - 1.0).abs();
                if percent > largest.map_or(0.01, |largest| largest.percent) {
                    largest = Some(RateCorrection {
                        percent,
                        strain: strains[column],
                        rate: rates[row],
                        temperature,
                    });
                }
            }
        }
        largest
    }
}
