//! Laws: fitted smooth functions stress(strain, rate, temperature), continued beyond their data.

pub mod band;
mod check;
pub mod continuation;
pub mod ends;

use band::{Band, Calibration, UntestedTransus};
use continuation::{Continuation, Continued};
use ends::Ends;
use ndarray::Array2;
use serde::Serialize;

use super::backbone::Backbone;
use super::backbone::kernel::Kernel;
use super::methods::{Core, Plane};
use crate::common::numeric::{distinct, geometric, graded_strains, linear};
use crate::runtime::model::Range;
use crate::runtime::units::ABSOLUTE_ZERO;
use crate::runtime::volume::Response;

/// A fitted core wrapped in the continuation rules: positive and finite everywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Law {
    /// The conditions that measurements cover.
    pub tested: Range,
    /// What the method fitted.
    pub(crate) core: Core,
    /// Where the core itself is used.
    pub(crate) reach: Range,
    /// Carries the core to other rates and temperatures.
    pub(crate) backbone: Backbone,
    pub(crate) continuation: Continuation,
    /// Without them, each curve is continued along its own first and last slope.
    pub(crate) ends: Option<Ends>,
    /// How conditions relate to the tested ones.
    pub(crate) kernel: Kernel,
    /// Of the uncertainty band.
    pub(crate) calibration: Calibration,
    /// One that the user gave, with all tests on one side of it.
    pub(crate) untested_transus: Option<UntestedTransus>,
    /// The distinct rates and temperatures of the tests, ascending.
    pub(crate) measured_rates: Vec<f64>,
    pub(crate) measured_temperatures: Vec<f64>,
    /// Whether the dependence on rate, and on temperature, is the user's assumption.
    pub(crate) assumed_axes: [bool; 2],
}

/// The largest change that keeping stress rising with rate made within the tested range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
    /// The core's ln stress, with the shape `[rates][strains]`.
    pub(super) fn core_plane(
        &self,
        strains: &[f64],
        rates: &[f64],
        temperature: f64,
    ) -> Array2<f64> {
        let Self { backbone, kernel, .. } = self;
        self.core.law().ln_stress(Plane { strains, rates, temperature, backbone, kernel })
    }

    /// A rate and a temperature that have logarithms.
    fn within_limits(&self, rate: f64, temperature: f64) -> (f64, f64) {
        (
            continuation::RATES.clamp(rate).max(self.continuation.rate_floor),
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
        let continued =
            Continued::new(self, strains, rates, !self.continuation.allow_rate_softening);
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
        let rates = around(rate, self.continuation.rate_floor);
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
