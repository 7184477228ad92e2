//! A signal against strain, reduced to a few hundred means, and local parabolas through it.

use crate::common::numeric::{CubicPlace, interval_of, monotone_slopes};
use crate::data::curves::Point;
use crate::runtime::model::Interval;

/// For a signal that changes slowly, and for a stress.
const BINS: [usize; 2] = [100, 300];
/// A parabola through fewer readings would smooth nothing.
const LEAST_READINGS: usize = 5;
/// Hardening is nearly a parabola in ln(strain + this), even at its steep start.
const STRAIN_SHIFT: f64 = 0.01;

/// The coordinate in which a signal is locally a parabola.
#[derive(Clone, Copy)]
pub enum Scale {
    Linear,
    Logarithmic,
}

/// A local parabola at its centre.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    /// By the scale's coordinate.
    pub slope: f64,
    /// The value's standard deviation, for readings with a deviation of 1.
    pub noise_gain: f64,
}

#[derive(Clone)]
pub struct Trace {
    /// Ascending.
    pub strains: Vec<f64>,
    pub values: Vec<f64>,
    coordinates: Vec<f64>,
}

impl Trace {
    /// Averages pairs of strain and value in bins, which are narrower at small strains.
    pub fn new(pairs: impl Iterator<Item = (f64, f64)> + Clone, scale: Scale) -> Self {
        let span = Interval::around(pairs.clone().map(|pair| pair.0));
        let count = BINS[scale as usize];
        let (mut bins, per_root) = (vec![[0.0; 3]; count + 1], count as f64 / span.width().sqrt());
        for (strain, value) in pairs {
            let place = (strain - span.min).sqrt() * per_root;
            // A correction must reach the last reading, and a stress must not lean on its noise.
            let is_alone = strain == span.max && matches!(scale, Scale::Linear);
            let bin = &mut bins[if is_alone { count } else { (place as usize).min(count - 1) }];
            *bin = [bin[0] + strain, bin[1] + value, bin[2] + 1.0];
        }
        let filled = bins.iter().filter(|bin| bin[2] > 0.0);
        let (strains, values): (Vec<f64>, Vec<f64>) =
            filled.map(|bin| (bin[0] / bin[2], bin[1] / bin[2])).unzip();
        let coordinate = |&strain: &f64| match scale {
            Scale::Linear => strain,
            Scale::Logarithmic => (strain - span.min + STRAIN_SHIFT).ln(),
        };
        Self { coordinates: strains.iter().map(coordinate).collect(), strains, values }
    }

    pub fn len(&self) -> usize {
        self.strains.len()
    }

    pub fn width(&self) -> f64 {
        self.strains[self.len() - 1] - self.strains[0]
    }

    /// The least-squares parabola around point `centre`, with tricube weights that end at `reach`
    /// in strain. `None` if that takes in too few points.
    pub fn estimate(&self, centre: usize, reach: f64) -> Option<Estimate> {
        let here = self.strains[centre];
        let first = self.strains.partition_point(|&strain| strain <= here - 0.95 * reach);
        let end = self.strains.partition_point(|&strain| strain < here + 0.95 * reach);
        if end < first + LEAST_READINGS {
            return None;
        }
        // Sums of powers of the coordinate, times the weight, its square, and weight × value.
        let (mut moments, mut squared, mut sums) = ([0.0; 5], [0.0; 5], [0.0; 5]);
        let per_reach = 1.0 / reach;
        for i in first..end {
            let distance = (self.strains[i] - here).abs() * per_reach;
            let root = 1.0 - distance * distance * distance;
            let (weight, x) = (root * root * root, self.coordinates[i] - self.coordinates[centre]);
            for (k, power) in [1.0, x, x * x, x * x * x, x * x * x * x].into_iter().enumerate() {
                moments[k] += weight * power;
                squared[k] += weight * weight * power;
                sums[k] += weight * self.values[i] * power;
            }
        }
        let [m0, m1, m2, m3, m4] = moments;
        // The first two rows of the inverse of the moments, by cofactors.
        let for_value = [m2 * m4 - m3 * m3, m2 * m3 - m1 * m4, m1 * m3 - m2 * m2];
        let for_slope = [for_value[1], m0 * m4 - m2 * m2, m1 * m2 - m0 * m3];
        let dot = |a: [f64; 3], b: &[f64]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let determinant = dot(for_value, &moments);
        let variance = dot(for_value, &[0, 1, 2].map(|k| dot(for_value, &squared[k..])));
        (determinant > 1e-9 * m0 * m2 * m4).then(|| Estimate {
            value: dot(for_value, &sums) / determinant,
            slope: dot(for_slope, &sums) / determinant,
            noise_gain: variance.max(0.0).sqrt() / determinant,
        })
    }

    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self { values, ..self.clone() }
    }

    /// Each value replaced by its parabola's, where there is one.
    pub fn smoothed(&self, reach: impl Fn(usize) -> f64) -> Self {
        let bounds = Interval::around(self.values.iter().copied());
        let value = |i| {
            self.estimate(i, reach(i))
                .map_or(self.values[i], |estimate| bounds.clamp(estimate.value))
        };
        self.with_values((0..self.len()).map(value).collect())
    }

    /// The signal as a function of strain, constant beyond its ends.
    pub fn interpolant(self) -> impl Fn(f64) -> f64 {
        let slopes = monotone_slopes(&self.strains, &self.values);
        move |strain| CubicPlace::new(&self.strains, strain).value(&self.values, &slopes)
    }

    /// That function at each reading, without a search while the strain stays in one interval.
    pub fn along<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = f64> + 'a {
        let slopes = monotone_slopes(&self.strains, &self.values);
        let mut interval = 0..self.len().min(2);
        points.iter().map(move |&Point { strain, .. }| {
            if strain < self.strains[interval.start] || strain > self.strains[interval.end - 1] {
                let first = interval_of(&self.strains, strain);
                interval = first..self.len().min(first + 2);
            }
            let [strains, values, slopes] =
                [&self.strains, &self.values, &slopes].map(|series| &series[interval.clone()]);
            CubicPlace::new(strains, strain).value(values, slopes)
        })
    }

    /// Sets each reading's stress from its own and the signal's value there.
    pub fn apply(&self, points: &mut [Point], stress: fn(f64, f64) -> f64) {
        let values: Vec<f64> = self.along(points).collect();
        points
            .iter_mut()
            .zip(values)
            .for_each(|(point, value)| point.stress = stress(point.stress, value));
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::common::numeric::linear;

    #[test]
    fn a_parabola_keeps_its_values_and_slopes_up_to_its_ends() {
        let pairs = linear(0.0, 1.0, 50).into_iter().map(|x| (x, 3.0 + 2.0 * x - 5.0 * x * x));
        let trace = Trace::new(pairs, Scale::Linear);
        for i in [0, 20, 49] {
            let estimate = trace.estimate(i, 0.2).unwrap();
            assert_relative_eq!(estimate.value, trace.values[i], epsilon = 1e-9);
            assert_relative_eq!(estimate.slope, 2.0 - 10.0 * trace.strains[i], epsilon = 1e-8);
        }
    }
}
