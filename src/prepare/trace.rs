//! A signal against strain, reduced to a few hundred means, and local parabolas through it.

use crate::model::Interval;
use crate::numeric::{CubicPlace, monotone_slopes};

const BINS: usize = 300;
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
        let mut bins = [[0.0; 3]; BINS];
        for (strain, value) in pairs {
            let place = ((strain - span.min) / span.width()).sqrt() * BINS as f64;
            let bin = &mut bins[(place as usize).min(BINS - 1)];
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
        let terms = (first..end).map(|i| {
            let weight = (1.0 - ((self.strains[i] - here).abs() / reach).powi(3)).powi(3);
            (weight, self.coordinates[i] - self.coordinates[centre], self.values[i])
        });
        let [m0, m1, m2, m3, m4] = terms.clone().fold([0.0; 5], |m, (w, x, _)| {
            [m[0] + w, m[1] + w * x, m[2] + w * x * x, m[3] + w * x.powi(3), m[4] + w * x.powi(4)]
        });
        // The first two rows of the inverse of the moments, by cofactors.
        let for_value = [m2 * m4 - m3 * m3, m2 * m3 - m1 * m4, m1 * m3 - m2 * m2];
        let for_slope = [for_value[1], m0 * m4 - m2 * m2, m1 * m2 - m0 * m3];
        let determinant = m0 * for_value[0] + m1 * for_value[1] + m2 * for_value[2];
        let (mut value, mut slope, mut variance) = (0.0, 0.0, 0.0);
        for (weight, x, y) in terms {
            let [own, tilt] = [for_value, for_slope]
                .map(|c| weight * (c[0] + x * (c[1] + x * c[2])) / determinant);
            (value, slope, variance) = (value + own * y, slope + tilt * y, variance + own * own);
        }
        (determinant > 1e-9 * m0 * m2 * m4).then(|| Estimate {
            value,
            slope,
            noise_gain: variance.sqrt(),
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
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::numeric::linear;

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
