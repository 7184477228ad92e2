//! A flow curve smoothed enough to be differentiated, and its peak.

use crate::common::numeric::{graded_strains, least_squares, quantile};
use crate::data::curves::SmoothCurve;
use crate::runtime::model::Interval;

const NODES: usize = 300;
/// The stress and its slope come from a parabola over this share of the strain each way.
const REACH: f64 = 0.25;
const LEAST_REACH: f64 = 0.01;
/// Far along a curve, a wider parabola would flatten its softening.
const MOST_REACH: f64 = 0.12;
/// A peak is followed by a fall of this share of the stress, and of so many times the noise.
const LEAST_FALL: [f64; 2] = [0.02, 2.0];
/// A plateau's top lies before this share of the last strain, and the curve ends flatter than this in
/// d ln stress / d strain.
const PLATEAU: [f64; 2] = [0.92, 0.04];
/// Friction may lift the end of a curve to this multiple of its peak.
const MOST_LATER_RISE: f64 = 1.15;
/// A curve has risen to its peak by at least this share.
const LEAST_RISE: f64 = 0.005;

/// A place on a smoothed curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub strain: f64,
    /// MPa.
    pub stress: f64,
    /// d stress / d strain.
    pub hardening: f64,
}

/// Where a curve is highest before it first softens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Top {
    pub strain: f64,
    pub stress: f64,
    /// Whether a fall follows, and not only a plateau.
    pub is_peak: bool,
}

pub struct Outline {
    readings: Vec<(f64, f64)>,
    pub nodes: Vec<Node>,
}

impl Outline {
    pub fn of(curve: &SmoothCurve, trusted: Interval) -> Option<Self> {
        let span = curve.span_within(trusted).filter(|span| span.width() > 3.0 * LEAST_REACH)?;
        let strains = graded_strains(span.min, span.max, NODES);
        let readings = strains.iter().copied().zip(curve.stresses(&strains)).collect();
        let mut outline = Self { readings, nodes: Vec::new() };
        let node =
            |&strain: &f64| outline.at(strain, (REACH * strain).clamp(LEAST_REACH, MOST_REACH));
        outline.nodes = strains.iter().map(node).collect();
        Some(outline)
    }

    /// From a parabola through the readings within `reach`, under tricube weights.
    pub fn at(&self, strain: f64, reach: f64) -> Node {
        let nearest = self.readings.partition_point(|at| at.0 < strain).clamp(3, NODES - 3);
        let reach = reach.max(self.readings[nearest + 2].0 - self.readings[nearest - 3].0);
        let row = |&(own, stress): &(f64, f64)| {
            let x = (own - strain) / reach;
            let weight = (1.0 - x.abs().powi(3)).powf(1.5);
            (x.abs() < 1.0).then_some(([weight, weight * x, weight * x * x], weight * stress))
        };
        let [stress, slope, _] =
            least_squares(&self.readings.iter().filter_map(row).collect::<Vec<_>>());
        Node { strain, stress, hardening: slope / reach }
    }

    /// `None` for a curve that still rises at its end, or falls from its start.
    pub fn top(&self) -> Option<Top> {
        let misses = self
            .nodes
            .iter()
            .zip(&self.readings)
            .map(|(node, at)| (at.1 / node.stress - 1.0).abs());
        let least_fall = LEAST_FALL[0].max(LEAST_FALL[1] * quantile(misses, 0.68));
        let (first, last) = (self.nodes[0], self.nodes[NODES - 1]);
        let highest = Interval::around(self.nodes.iter().map(|node| node.stress)).max;
        let mut top = first;
        for node in &self.nodes {
            if node.stress > top.stress {
                top = *node;
            }
            // A dip in the first readings, or far below what follows, is seating or ringing.
            if node.stress < (1.0 - least_fall) * top.stress
                && top.strain > 2.0 * LEAST_REACH
                && highest < MOST_LATER_RISE * top.stress
            {
                let has_risen = top.stress > (1.0 + LEAST_RISE) * first.stress;
                return has_risen.then_some(Top {
                    strain: top.strain,
                    stress: top.stress,
                    is_peak: true,
                });
            }
        }
        let ending = self.at(0.9 * last.strain, 0.2 * last.strain);
        let is_plateau = top.stress > (1.0 + LEAST_RISE) * first.stress
            && ending.hardening < PLATEAU[1] * top.stress;
        let level = self
            .nodes
            .iter()
            .filter(|node| node.strain < PLATEAU[0] * last.strain)
            .max_by(|a, b| a.stress.total_cmp(&b.stress))?;
        is_plateau.then_some(Top { strain: level.strain, stress: level.stress, is_peak: false })
    }
}
