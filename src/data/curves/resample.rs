//! Turns a curve of any density into a fixed number of training samples.

use super::series::SmoothSeries;
use super::{Condition, Curve};
use crate::common::numeric::{distinct, graded_strains, interval_of, mean};
use crate::runtime::model::Interval;

const SAMPLES_PER_CURVE: usize = 32;
/// With very many curves each gets fewer samples, down to the least, to keep near this total.
const SAMPLE_BUDGET: usize = 4000;
const LEAST_SAMPLES_PER_CURVE: usize = 8;
const PILOT_POINTS: usize = 33;

/// One training point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Equivalent plastic strain.
    pub strain: f64,
    /// 1/s.
    pub rate: f64,
    /// C.
    pub temperature: f64,
    /// MPa.
    pub stress: f64,
}

/// A test as a function of strain: sorted, with readings at one strain averaged.
#[derive(Clone, Debug)]
pub struct SmoothCurve {
    /// C.
    pub temperature: f64,
    /// 1/s.
    pub rate: f64,
    pub(crate) series: SmoothSeries,
    /// The temperature and ln rate that it had, if they were not those of its label.
    pub(crate) path: Option<[SmoothSeries; 2]>,
    /// Its place among the tests that were read.
    pub(crate) index: usize,
    /// Where a rise that is put down to friction begins.
    pub(crate) suspect_from: Option<f64>,
}

impl SmoothCurve {
    /// `None` if the curve has no reading under load.
    pub fn new(curve: &Curve) -> Option<Self> {
        let loaded = curve.loading().iter().filter(|point| point.stress > 0.0);
        let series = SmoothSeries::new(loaded.map(|point| (point.strain, point.stress)))?;
        Some(Self {
            temperature: curve.temperature,
            rate: curve.rate,
            series,
            path: None,
            index: 0,
            suspect_from: None,
        })
    }

    /// Its nominal temperature and rate.
    pub fn condition(&self) -> Condition {
        Condition { temperature: self.temperature, rate: self.rate }
    }

    /// Those that it really had at a strain.
    pub(crate) fn condition_at(&self, strain: f64) -> Condition {
        self.path.as_ref().map_or(self.condition(), |[temperature, ln_rate]| Condition {
            temperature: temperature.value(strain, 0.0),
            rate: ln_rate.value(strain, 0.0).exp(),
        })
    }

    /// Those half way along it.
    pub(crate) fn mean_condition(&self) -> Condition {
        self.condition_at(self.span().min.midpoint(self.span().max))
    }

    /// From its first reading to its last.
    pub fn span(&self) -> Interval {
        self.series.span()
    }

    /// The part of `strains` that the curve covers, if any.
    pub fn span_within(&self, strains: Interval) -> Option<Interval> {
        let span = self.span();
        let common = Interval { min: span.min.max(strains.min), max: span.max.min(strains.max) };
        (common.min <= common.max).then_some(common)
    }

    /// The stresses at ascending `strains`, each from the readings nearer to it than to the others.
    pub fn stresses(&self, strains: &[f64]) -> Vec<f64> {
        self.series.values(strains)
    }

    /// As [`stresses`](Self::stresses), keeping its end values at strains that it does not reach.
    pub(crate) fn held_stresses(&self, strains: &[f64]) -> Vec<f64> {
        let own = distinct(strains.iter().map(|&strain| self.span().clamp(strain)));
        let stresses = self.stresses(&own);
        strains
            .iter()
            .map(|&strain| stresses[own.partition_point(|&x| x < strain).min(own.len() - 1)])
            .collect()
    }

    /// `count` strains, half of them spread evenly and half where ln stress bends: interpolation
    /// errs by curvature × step², so their density goes with the root of the curvature.
    fn strains_by_bend(&self, span: Interval, count: usize) -> Vec<f64> {
        let pilot = graded_strains(span.min, span.max, PILOT_POINTS);
        if pilot.len() < PILOT_POINTS {
            return vec![span.min; count];
        }
        let logs: Vec<f64> = self.stresses(&pilot).into_iter().map(f64::ln).collect();
        let bend_at = |i: usize| {
            let i = i.clamp(1, PILOT_POINTS - 2);
            (logs[i - 1] - 2.0 * logs[i] + logs[i + 1]).abs().sqrt()
        };
        let bends: Vec<f64> = (1..PILOT_POINTS).map(|i| bend_at(i - 1) + bend_at(i)).collect();
        let even = mean(bends.iter().copied()) + 1e-3;
        let mut measure = vec![0.0];
        for bend in bends {
            measure.push(measure[measure.len() - 1] + even + bend);
        }
        let strain_at = |sample: usize| {
            let target = measure[PILOT_POINTS - 1] * sample as f64 / (count - 1) as f64;
            let i = interval_of(&measure, target);
            let share = (target - measure[i]) / (measure[i + 1] - measure[i]);
            span.clamp(pilot[i] + share * (pilot[i + 1] - pilot[i]))
        };
        (0..count).map(strain_at).collect()
    }
}

/// The same number of samples from each curve, within the `trusted` strains, so that a test
/// weighs the same with 20 readings or 4,000.
pub fn training_samples(curves: &[SmoothCurve], trusted: Interval) -> Vec<Sample> {
    let count =
        (SAMPLE_BUDGET / curves.len().max(1)).clamp(LEAST_SAMPLES_PER_CURVE, SAMPLES_PER_CURVE);
    let mut samples = Vec::new();
    for curve in curves {
        let Some(span) = curve.span_within(trusted) else { continue };
        let strains = curve.strains_by_bend(span, count);

        let points = strains.iter().zip(curve.stresses(&strains));
        samples.extend(points.map(|(&strain, stress)| {
            let Condition { temperature, rate } = curve.condition_at(strain);
            Sample { strain, rate, temperature, stress }
        }));
    }
    samples
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::common::numeric::linear;
    use crate::data::curves::Point;

    const TRUSTED: Interval = Interval { min: 0.05, max: 0.9 };

    /// A sharp peak at strain 0.5.
    fn peaked(strain: f64) -> f64 {
        100.0 + 30.0 * (-((strain - 0.5) / 0.08).powi(2)).exp()
    }

    fn samples(readings: usize, noise: f64) -> Vec<Sample> {
        let zigzag = |i: usize| noise * if i.is_multiple_of(2) { 1.0 } else { -1.0 };
        let strains = linear(0.0, 1.0, readings).into_iter().enumerate();
        let points =
            strains.map(|(i, strain)| Point { strain, stress: peaked(strain) + zigzag(i) });
        let curve = Curve::new(900.0, 1.0, points.collect());
        training_samples(&[SmoothCurve::new(&curve).unwrap()], TRUSTED)
    }

    #[test]
    fn sparse_and_noisy_dense_curves_give_as_many_samples_on_the_same_curve() {
        let (sparse, dense) = (samples(41, 0.0), samples(4000, 5.0));
        assert_eq!(sparse.len(), dense.len());
        for sample in sparse.iter().chain(&dense) {
            assert_relative_eq!(sample.stress, peaked(sample.strain), max_relative = 0.006);
        }
    }

    #[test]
    fn samples_are_finer_where_the_curve_bends() {
        let samples = samples(4000, 0.0);
        let count = |low, high| samples.iter().filter(|s| (low..high).contains(&s.strain)).count();
        assert!(count(0.4, 0.6) >= 2 * count(0.7, 0.9));
    }
}
