//! Curves are often traced from one figure, or measured with one load cell, so the softest of them
//! are coarse: a step of a tenth may be one pixel.

use crate::curves::Curve;

/// Of the hardest curve's stress.
const SHARE: f64 = 0.01;
/// A change this large in ln stress is reported however soft the curve is.
const ALWAYS: f64 = 0.2;

/// The least change in MPa that means something in a set of curves.
#[derive(Clone, Copy)]
pub(super) struct Resolution(f64);

impl Resolution {
    pub fn of(curves: &[Curve]) -> Self {
        let middles = curves.iter().filter_map(|curve| curve.points.get(curve.points.len() / 2));
        Self(SHARE * middles.map(|point| point.stress).fold(0.0, f64::max))
    }

    /// Whether a change in ln stress, at this stress, can be believed.
    pub fn shows(self, change: f64, stress: f64) -> bool {
        change.abs() > ALWAYS || change.abs() * stress > self.0
    }
}
