//! Measures of agreement between measured and predicted stress.

use serde::Serialize;

use crate::common::numeric::mean;
use crate::runtime::model::Interval;

/// Equation numbers are those of Zhou et al. (2018).
/// The relative error is (measured - predicted) / measured (2).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Statistics {
    /// How many readings were compared.
    pub points: usize,
    /// The least and the greatest relative error.
    pub error_range_percent: Interval,
    /// The mean relative error (4).
    pub mean_error_percent: f64,
    /// Its sample standard deviation (5).
    pub error_deviation_percent: f64,
    /// The average absolute relative error (3).
    pub aare_percent: f64,
    /// The correlation coefficient R (6); `None` if the stresses do not vary.
    pub correlation: Option<f64>,
    /// The mean squared error (1), MPa².
    pub mse_mpa2: f64,
    /// The largest absolute error, MPa.
    pub largest_error_mpa: f64,
}

impl Statistics {
    /// From pairs of measured and predicted stress; `None` if there are none.
    pub fn of(pairs: &[(f64, f64)]) -> Option<Self> {
        let average =
            |value: &dyn Fn(f64, f64) -> f64| mean(pairs.iter().map(|&(e, p)| value(e, p)));
        let relative = |measured: f64, predicted: f64| 100.0 * (measured - predicted) / measured;
        let (mean_measured, mean_predicted) = (average(&|e, _| e), average(&|_, p| p));
        let mean_error = average(&relative);
        let spreads = average(&|e, _| (e - mean_measured).powi(2))
            * average(&|_, p| (p - mean_predicted).powi(2));
        let count = pairs.len() as f64;
        (!pairs.is_empty()).then(|| Self {
            points: pairs.len(),
            error_range_percent: Interval::around(pairs.iter().map(|&(e, p)| relative(e, p))),
            mean_error_percent: mean_error,
            error_deviation_percent: (average(&|e, p| (relative(e, p) - mean_error).powi(2))
                * count
                / (count - 1.0).max(1.0))
            .sqrt(),
            aare_percent: average(&|e, p| relative(e, p).abs()),
            correlation: (spreads > 0.0).then(|| {
                average(&|e, p| (e - mean_measured) * (p - mean_predicted)) / spreads.sqrt()
            }),
            mse_mpa2: average(&|e, p| (e - p).powi(2)),
            largest_error_mpa: pairs.iter().map(|(e, p)| (e - p).abs()).fold(0.0, f64::max),
        })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn three_points_worked_by_hand() {
        // Relative errors of 10, -5 and 1 per cent.
        let found = Statistics::of(&[(100.0, 90.0), (200.0, 210.0), (300.0, 297.0)]).unwrap();
        assert_eq!(found.error_range_percent, Interval { min: -5.0, max: 10.0 });
        assert_relative_eq!(found.mean_error_percent, 2.0);
        assert_relative_eq!(found.error_deviation_percent, 57f64.sqrt());
        assert_relative_eq!(found.aare_percent, 16.0 / 3.0);
        assert_relative_eq!(
            found.correlation.unwrap(),
            20700.0 / (20000.0f64 * 21606.0).sqrt(),
            epsilon = 1e-15
        );
        assert_relative_eq!(found.mse_mpa2, 209.0 / 3.0);
        assert_eq!(found.largest_error_mpa, 10.0);
    }
}
