//! Learns the yield stress and the steady stress from all tests together.
//!
//! Each is the core's ln stress at a reference strain, times a power, plus terms that rise with rate
//! and fall with temperature. So it has the core's knees, and is out of order only where the core is.

use std::array::from_fn;

use super::backbone::sinh::series;
use super::law::Law;
use super::law::ends::{Anchor, Ends, Frame};
use crate::common::numeric::{graded_strains, quantile};
use crate::data::curves::SmoothCurve;
use crate::runtime::model::Interval;
use crate::runtime::units::inverse_rt;

/// Before this strain, or this share of the tests' last, a curve shows its specimen's seating.
const SETTLED: [f64; 2] = [0.04, 0.2];
const HARDENING_KNOTS: usize = 7;
/// An anchor has four terms, which so many tests fix.
const MOST_TESTS: usize = 300;
/// Of the core's stress. A lower power would take the rate sensitivity towards nothing.
const LEAST_POWER: f64 = 0.4;
/// How far the power may be from 1, and what another term may change over the tests, as deviations.
const PRIOR_WIDTH: f64 = 0.3;
/// Tukey's biweight gives no weight beyond this many deviations.
const OUTLYING: f64 = 4.685;
const LEAST_DEVIATION: f64 = 0.01;
/// A yield stress is flagged beyond this many deviations and this difference in ln stress.
const ODD: [f64; 2] = [3.0, 0.2];
/// The slope ahead is the last slope, plus this share of its change since the middle of the curve.
const BEND: f64 = 0.5;
const MIDDLE: f64 = 0.4;

/// The strains that the core is fitted to.
pub fn core_strains(trusted: Interval) -> Interval {
    Interval { min: SETTLED[0].min(SETTLED[1] * trusted.max).max(trusted.min), ..trusted }
}

/// A test whose first stresses disagree with those of the others.
#[derive(Clone, Copy, Debug)]
pub struct OddYield {
    /// Its place among the curves.
    pub test: usize,
    /// Its yield stress over what the others give it.
    pub ratio: f64,
}

/// One test's coordinates, and what it says that the anchor's value is there.
type Observation = ([f64; 4], f64);

/// The anchor that most of the observations agree on, and their deviation from it.
fn regress(spans: [Interval; 3], observations: &[Observation]) -> (Anchor, f64) {
    let least = [f64::NEG_INFINITY, LEAST_POWER - 1.0, 0.0, 0.0];
    let [_, rates, temperatures] = spans.map(|span| span.width().max(1e-9));
    let precisions = [0.0, 1.0, rates, temperatures].map(|size| (size / PRIOR_WIDTH).powi(2));
    let mut anchor = [quantile(observations.iter().map(|at| at.1), 0.5), 0.0, 0.0, 0.0];
    let mut deviation = 0.0;
    for _reweighting in 0..12 {
        let residuals: Vec<f64> =
            observations.iter().map(|(at, value)| value - series(&anchor, at)).collect();
        deviation = (1.5 * quantile(residuals.iter().map(|x| x.abs()), 0.6)).max(LEAST_DEVIATION);
        let weight = |residual: f64| {
            ((1.0 - (residual / (OUTLYING * deviation)).powi(2)).max(0.0) / deviation).powi(2)
        };
        let sum = |term: &dyn Fn(&Observation) -> f64| {
            observations.iter().zip(&residuals).map(|(at, &x)| weight(x) * term(at)).sum::<f64>()
        };
        let gram: [[f64; 4]; 4] = from_fn(|a| from_fn(|b| sum(&|(at, _)| at[a] * at[b])));
        let moments: [f64; 4] = from_fn(|a| sum(&|(at, value)| at[a] * value));
        // One term at a time, which keeps each within its bound.
        for term in (0..4).cycle().take(800) {
            let slope =
                moments[term] - series(&gram[term], &anchor) - precisions[term] * anchor[term];
            anchor[term] =
                (anchor[term] + slope / (gram[term][term] + precisions[term])).max(least[term]);
        }
    }
    (anchor, deviation)
}

/// The tests, placed by the core's stress at one strain.
struct Tests<'a> {
    law: &'a Law,
    curves: &'a [SmoothCurve],
    frame: Frame,
    spans: [Interval; 3],
    coordinates: Vec<[f64; 4]>,
}

fn core(law: &Law, curve: &SmoothCurve, strain: f64) -> f64 {
    law.core_plane(&[strain], &[curve.rate], curve.temperature)[[0, 0]]
}

impl<'a> Tests<'a> {
    fn at(strain: f64, law: &'a Law, curves: &'a [SmoothCurve]) -> Self {
        let place =
            |curve| [core(law, curve, strain), curve.rate.ln(), inverse_rt(curve.temperature)];
        let places: Vec<_> = curves.iter().map(place).collect();
        let spans: [Interval; 3] =
            from_fn(|axis| Interval::around(places.iter().map(|place| place[axis])));
        let frame = Frame { strain, centre: spans.map(|span| span.min.midpoint(span.max)) };
        let coordinates = places.into_iter().map(|place| frame.coordinates(place)).collect();
        Self { law, curves, frame, spans, coordinates }
    }

    /// The anchor of a value that tests may have, and their deviation from it.
    fn anchor(&self, value: impl Fn(&SmoothCurve, &[f64; 4]) -> Option<f64>) -> (Anchor, f64) {
        let tests = self
            .curves
            .iter()
            .zip(&self.coordinates)
            .step_by(self.curves.len().div_ceil(MOST_TESTS));
        let observations: Vec<_> =
            tests.filter_map(|(curve, at)| Some((*at, value(curve, at)?))).collect();
        if observations.is_empty() { ([0.0; 4], 0.0) } else { regress(self.spans, &observations) }
    }

    /// A test's own ln stress at an early strain, less that at the frame's. Its scatter cancels.
    fn own_rise(&self, curve: &SmoothCurve, strain: f64) -> Option<f64> {
        let stress = |strain: f64| curve.series.value(strain, 0.1 * strain);
        (curve.span().min <= 1.1 * strain)
            .then(|| (stress(strain) / stress(self.frame.strain)).ln())
    }

    fn odd_yields(&self, strain: f64) -> Vec<OddYield> {
        let (anchor, deviation) = self.anchor(|curve, _| self.own_rise(curve, strain));
        let odd = |(test, (curve, at)): (usize, (_, &[f64; 4]))| {
            let residual = self.own_rise(curve, strain)? - series(&anchor, at);
            (residual.abs() > ODD[1].max(ODD[0] * deviation))
                .then(|| OddYield { test, ratio: residual.exp() })
        };
        self.curves.iter().zip(&self.coordinates).enumerate().filter_map(odd).collect()
    }

    /// Where the law's own first slope leads at strain 0.
    fn first_yield(&self, ends: &Ends) -> Anchor {
        let (law, first) = (self.law, self.frame.strain);
        let start = law.tested.strain.min;
        let next = (law.continuation.early_secant * start).min(law.tested.strain.max);
        let at_zero = |curve: &SmoothCurve, at: &[f64; 4]| {
            let rise = |strain: f64| match strain < first {
                true => series(&ends.hardening_at(strain), at),
                false => core(law, curve, strain) - core(law, curve, first),
            };
            let slope = (rise(next) - rise(start)) / (next - start);
            Some(rise(start) + (-law.continuation.early_drop(slope, start)).ln_1p())
        };
        self.anchor(at_zero).0
    }

    /// Where the core's last slope leads as it fades. A curve with a suspect rise ends before it.
    fn steady(&self) -> Anchor {
        let (law, rules) = (self.law, &self.law.continuation);
        let Interval { min: first, max: last } = law.reach.strain;
        let at_end = |curve: &SmoothCurve, _: &[f64; 4]| {
            let end = curve.suspect_from.map_or(last, |onset| onset.clamp(self.frame.strain, last));
            let strains =
                [MIDDLE, 1.0 - rules.late_secant, 1.0].map(|share| first + share * (end - first));
            let values = strains.map(|strain| core(law, curve, strain));
            let slope = |i: usize| (values[i + 1] - values[i]) / (strains[i + 1] - strains[i]);
            let ahead = slope(1) + BEND * (slope(1) - slope(0));
            // Hardening only slows. A rise that quickens is friction.
            let is_friction = rules.late_rise_is_suspect || slope(1) > slope(0);
            let change = rules.late_change(if is_friction { ahead.min(0.0) } else { ahead });
            Some(values[2] + change - core(law, curve, self.frame.strain))
        };
        self.anchor(at_end).0
    }
}

/// The ends of a law that has none yet, and the tests that they do not follow.
pub fn fit_ends(law: &Law, curves: &[SmoothCurve]) -> (Ends, Vec<OddYield>) {
    let (start, Interval { min: first, max: last }) = (law.tested.strain.min, law.reach.strain);
    let early = Tests::at(first, law, curves);
    let strains =
        graded_strains(start, first, if first > 1.05 * start { HARDENING_KNOTS } else { 1 });
    let hardening = strains
        .iter()
        .map(|&strain| early.anchor(|curve, _| early.own_rise(curve, strain)).0)
        .collect();
    // The reference must hold none of the friction.
    let sound_until = curves.iter().filter_map(|curve| curve.suspect_from).fold(last, f64::min);
    let late = Tests::at(sound_until.max(first + MIDDLE * (last - first)), law, curves);
    let ends = Ends {
        early: early.frame,
        strains,
        hardening,
        first_yield: [0.0; 4],
        middle: first + MIDDLE * (last - first),
        late: late.frame,
        steady: late.steady(),
    };
    (Ends { first_yield: early.first_yield(&ends), ..ends }, early.odd_yields(start))
}
