//! Curves are often traced from one figure, or measured with one load cell, so the softest of them
//! are coarse: a step of a tenth may be one pixel.

use crate::common::numeric::quantile;
use crate::data::curves::{Curve, Point};

/// The resolution is this many times the usual third difference of a curve's stresses, and at most
/// this share of the hardest curve's stress.
const OVER_ROUGHNESS: f64 = 3.0;
const SHARE: f64 = 0.01;
/// A change this large in ln stress is reported however soft the curve is.
const ALWAYS: f64 = 0.2;

/// The least change in MPa that means something in a set of curves.
#[derive(Clone, Copy)]
pub(super) struct Resolution(f64);

/// The upper quartile of the third differences, in the later two thirds of the readings.
fn roughness(curve: &Curve) -> Option<f64> {
    let late = &curve.points[curve.points.len() / 3..];
    let runs = late.windows(4).step_by(late.len() / 500 + 1);
    let third = |p: &[Point]| (p[3].stress - p[0].stress - 3.0 * (p[2].stress - p[1].stress)).abs();
    (late.len() >= 4).then(|| quantile(runs.map(third), 0.75))
}

impl Resolution {
    pub fn of(curves: &[Curve]) -> Self {
        let middles = curves.iter().filter_map(|curve| curve.points.get(curve.points.len() / 2));
        let hardest = middles.map(|point| point.stress).fold(0.0, f64::max);
        let roughness: Vec<f64> = curves.iter().filter_map(roughness).collect();
        let usual = if roughness.is_empty() { f64::INFINITY } else { quantile(roughness, 0.5) };
        Self((SHARE * hardest).min(OVER_ROUGHNESS * usual))
    }

    /// Whether a change in ln stress, at this stress, can be believed.
    pub fn shows(self, change: f64, stress: f64) -> bool {
        change.abs() > ALWAYS || change.abs() * stress > self.0
    }
}
