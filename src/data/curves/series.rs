//! Any quantity against strain, read smoothly between and across noisy readings.

use crate::common::numeric::{CubicPlace, mean, monotone_slopes};
use crate::runtime::model::Interval;

/// Fewer readings than this around a strain are interpolated, not averaged.
const READINGS_TO_AVERAGE: usize = 4;

/// Sorted, with the readings at one strain averaged.
#[derive(Clone, Debug)]
pub struct SmoothSeries {
    strains: Vec<f64>,
    values: Vec<f64>,
    slopes: Vec<f64>,
}

impl SmoothSeries {
    /// From pairs of a strain and a value, if there are any.
    pub fn new(readings: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let mut readings: Vec<_> = readings.collect();
        readings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (strains, values): (Vec<f64>, Vec<f64>) = readings
            .chunk_by(|a, b| a.0 == b.0)
            .map(|ties| (ties[0].0, mean(ties.iter().map(|tie| tie.1))))
            .unzip();
        let slopes = monotone_slopes(&strains, &values);
        (!strains.is_empty()).then_some(Self { strains, values, slopes })
    }

    /// From its first reading to its last.
    pub fn span(&self) -> Interval {
        Interval { min: self.strains[0], max: self.strains[self.strains.len() - 1] }
    }

    /// How many readings lie before a strain.
    pub fn readings_before(&self, strain: f64) -> usize {
        self.strains.partition_point(|&own| own < strain)
    }

    /// The value at `strain`: from a line through the readings within `reach` of it, or
    /// interpolated where there are few.
    pub fn value(&self, strain: f64, reach: f64) -> f64 {
        let first = self.strains.partition_point(|&x| x < strain - reach);
        let end = self.strains.partition_point(|&x| x <= strain + reach);
        if end - first < READINGS_TO_AVERAGE {
            return CubicPlace::new(&self.strains, strain).value(&self.values, &self.slopes);
        }
        let (x, y) = (&self.strains[first..end], &self.values[first..end]);
        let (mean_x, mean_y) = (mean(x.iter().copied()), mean(y.iter().copied()));
        let covariance: f64 = x.iter().zip(y).map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
        let variance: f64 = x.iter().map(|x| (x - mean_x).powi(2)).sum();
        Interval::around(y.iter().copied())
            .clamp(mean_y + covariance / variance * (strain - mean_x))
    }

    /// The values at ascending `strains`, each from the readings nearer to it than to the others.
    pub fn values(&self, strains: &[f64]) -> Vec<f64> {
        let gap = |i: usize| strains.get(i + 1).map_or(f64::INFINITY, |next| next - strains[i]);
        let reach = |i: usize| gap(i).min(gap(i.saturating_sub(1))) / 2.0;
        let reach = |i: usize| if strains.len() > 1 { reach(i) } else { 0.0 };
        strains.iter().enumerate().map(|(i, &strain)| self.value(strain, reach(i))).collect()
    }
}
