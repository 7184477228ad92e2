//! A curve in a few numbers, for comparing it with others.

use crate::common::numeric::{interpolate, linear, mean};
use crate::data::curves::{Curve, SmoothCurve};

const NODES: usize = 33;
/// Before this strain, or a quarter of a short test, curves differ by their seating.
const SEATED: f64 = 0.08;

/// ln stress at evenly spaced strains.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub strains: Vec<f64>,
    pub logs: Vec<f64>,
}

impl Profile {
    /// `None` for a curve without a range of strains under load.
    pub fn of(curve: &Curve) -> Option<Self> {
        Self::of_smooth(&SmoothCurve::new(curve)?)
    }

    pub fn of_smooth(smooth: &SmoothCurve) -> Option<Self> {
        let span = smooth.span();
        let strains = linear(span.clamp(SEATED.min(span.max / 4.0)), span.max, NODES);
        let logs = smooth.stresses(&strains).into_iter().map(f64::ln).collect();
        (strains.len() == NODES).then_some(Self { strains, logs })
    }

    pub fn last_strain(&self) -> f64 {
        self.strains[NODES - 1]
    }

    fn at(&self, strain: f64) -> f64 {
        interpolate(&self.strains, &self.logs, strain)
    }

    /// Its ln stress less the other's, along the strains that both cover.
    pub fn gaps(&self, other: &Self) -> Option<Vec<f64>> {
        let first = self.strains[0].max(other.strains[0]);
        let last = self.last_strain().min(other.last_strain());
        let gap = |strain| self.at(strain) - other.at(strain);
        (first < last).then(|| linear(first, last, NODES).into_iter().map(gap).collect())
    }

    /// The mean of those gaps.
    pub fn above(&self, other: &Self) -> Option<f64> {
        self.gaps(other).map(mean)
    }
}
