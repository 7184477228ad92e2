//! What one flow curve shows of dynamic recrystallisation.

use std::f64::consts::LN_2;

use serde::Serialize;

use crate::analysis::outline::{Node, Outline, Top};
use crate::common::numeric::{interpolate, least_squares, linear, quantile, straight_line};
use crate::data::curves::SmoothCurve;

/// The cubic of hardening against stress starts at each of these shares of the peak strain in turn.
/// Most must find an inflection.
const WINDOWS: [f64; 3] = [0.2, 0.25, 0.3];
const WINDOW_POINTS: usize = 40;
/// Fewer readings before the peak cannot be differentiated twice.
const LEAST_READINGS: usize = 10;
/// A curve is steady once it softens at under this share of its fastest.
const STEADY: f64 = 0.2;
/// The Avrami line is fitted between these fractions.
const AVRAMI: [f64; 2] = [0.05, 0.95];

/// Why a test gives no constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shortfall {
    /// It still rises at its end, or falls from its start.
    NoPeak,
    /// It levels off, and does not fall.
    Plateau,
    /// Its own heating could explain its softening.
    Heating,
    /// It has too few readings before its peak, or they show no inflection.
    NoOnset,
    /// It still softens at its end.
    NotSteady,
}

/// One test. Stresses are MPa; a value that the curve does not show is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[allow(missing_docs, reason = "docs/kinetics.md defines each")]
pub struct FlowCurve {
    pub name: String,
    #[serde(rename = "temperature_C")]
    pub temperature: f64,
    #[serde(rename = "strain_rate_per_s")]
    pub rate: f64,
    pub peak_strain: Option<f64>,
    #[serde(rename = "peak_stress_MPa")]
    pub peak_stress: Option<f64>,
    pub critical_strain: Option<f64>,
    #[serde(rename = "critical_stress_MPa")]
    pub critical_stress: Option<f64>,
    #[serde(rename = "saturation_stress_MPa")]
    pub saturation_stress: Option<f64>,
    #[serde(rename = "steady_stress_MPa")]
    pub steady_stress: Option<f64>,
    /// From the critical strain to a fraction of a half.
    pub half_strain: Option<f64>,
    pub avrami_exponent: Option<f64>,
    pub shortfall: Option<Shortfall>,
    /// Strain, and the softened fraction.
    pub fractions: Vec<(f64, f64)>,
    /// Stress, and d stress / d strain.
    #[serde(skip)]
    pub hardening: Vec<(f64, f64)>,
}

/// The curve before its peak, smoothed on the scale of the peak strain.
fn rising(outline: &Outline, peak: f64, from: f64, to: f64) -> Vec<Node> {
    let node = |strain: f64| outline.at(strain, (0.3 * strain).max(0.1 * peak));
    linear(from.max(outline.nodes[0].strain), to, WINDOW_POINTS).into_iter().map(node).collect()
}

/// Poliak and Jonas: where -d hardening / d stress is least.
fn critical_strain(outline: &Outline, Top { strain: peak, stress: scale, .. }: Top) -> Option<f64> {
    let inflection = |share: f64| {
        let nodes = rising(outline, peak, share * peak, peak);
        let row = |node: &Node| {
            ([0, 1, 2, 3].map(|power| (node.stress / scale - 1.0).powi(power)), node.hardening)
        };
        let [_, _, square, cube] = least_squares(&nodes.iter().map(row).collect::<Vec<_>>());
        let stress = scale * (1.0 - square / (3.0 * cube));
        let after = nodes
            .iter()
            .position(|node| node.stress > stress)
            .filter(|&at| at > 0 && cube < 0.0)?;
        let [a, b] = [nodes[after - 1], nodes[after]];
        Some(interpolate(&[a.stress, b.stress], &[a.strain, b.strain], stress))
    };
    let found: Vec<f64> = WINDOWS.into_iter().filter_map(inflection).collect();
    (2 * found.len() > WINDOWS.len()).then(|| quantile(found, 0.5))
}

/// The saturation stress, and the curve that recovery alone would give. Estrin and Mecking's law makes
/// stress × hardening linear in the square of the stress.
fn recovery(outline: &Outline, top: Top, onset: Node) -> Option<(f64, impl Fn(f64) -> f64)> {
    let nodes = rising(outline, top.strain, 0.5 * onset.strain, onset.strain);
    let points: Vec<_> =
        nodes.iter().map(|node| (node.stress.powi(2), node.stress * node.hardening)).collect();
    let (slope, intercept) = straight_line(&points).filter(|line| line.0 < 0.0)?;
    // Noise can put the line's end below the peak, which recovery alone would have passed.
    let square = (-intercept / slope).max(top.stress.powi(2));
    let decay = 2.0 * onset.stress * onset.hardening / (square - onset.stress.powi(2));
    let curve = move |strain: f64| {
        (square - (square - onset.stress.powi(2)) * (decay * (onset.strain - strain)).exp()).sqrt()
    };
    Some((square.sqrt(), curve))
}

/// The end of the softening after the peak. Friction may lift the curve again from there.
fn steady(after_peak: &[Node]) -> Option<Node> {
    let fastest = (0..after_peak.len())
        .min_by(|&a, &b| after_peak[a].hardening.total_cmp(&after_peak[b].hardening))?;
    let later = &after_peak[fastest..];
    let end = later.iter().find(|node| node.hardening >= 0.0).or(later.last())?;
    (end.hardening > STEADY * later[0].hardening).then_some(*end)
}

impl FlowCurve {
    /// `heating` is what the test's own heating may have taken off ln stress, against strain.
    pub(super) fn of(
        name: &str,
        curve: &SmoothCurve,
        outline: &Outline,
        heating: &dyn Fn(f64) -> f64,
    ) -> Self {
        let hardening =
            outline.nodes.iter().step_by(3).map(|node| (node.stress, node.hardening)).collect();
        let mut found = Self {
            name: name.to_owned(),
            temperature: curve.temperature,
            rate: curve.rate,
            hardening,
            ..Self::default()
        };
        found.shortfall = found.read(curve, outline, heating).err();
        found
    }

    fn read(
        &mut self,
        curve: &SmoothCurve,
        outline: &Outline,
        heating: &dyn Fn(f64) -> f64,
    ) -> Result<(), Shortfall> {
        let top = outline.top().ok_or(Shortfall::NoPeak)?;
        (self.peak_strain, self.peak_stress) = (Some(top.strain), Some(top.stress));
        let after_peak =
            &outline.nodes[outline.nodes.partition_point(|node| node.strain < top.strain)..];
        let lowest = after_peak
            .iter()
            .min_by(|a, b| a.stress.total_cmp(&b.stress))
            .ok_or(Shortfall::NoPeak)?;
        if top.is_peak
            && heating(lowest.strain) - heating(top.strain)
                > 0.5 * (top.stress / lowest.stress).ln()
        {
            return Err(Shortfall::Heating);
        }
        let is_dense = curve.series.readings_before(top.strain) >= LEAST_READINGS;
        let onset = is_dense
            .then(|| critical_strain(outline, top))
            .flatten()
            .map(|strain| rising(outline, top.strain, strain, strain)[0]);
        (self.critical_strain, self.critical_stress) =
            onset.map(|at| (at.strain, at.stress)).unzip();
        if !top.is_peak {
            return Err(Shortfall::Plateau);
        }
        let end = steady(after_peak);
        self.steady_stress = end.map(|end| end.stress);
        let onset = onset.ok_or(Shortfall::NoOnset)?;
        let (saturation, recovered) = recovery(outline, top, onset).ok_or(Shortfall::NoOnset)?;
        self.saturation_stress = Some(saturation);
        let end = end.ok_or(Shortfall::NotSteady)?;
        let softening = outline
            .nodes
            .iter()
            .filter(|node| node.strain > onset.strain && node.strain <= end.strain);
        let fraction = |node: &Node| {
            (
                node.strain,
                ((recovered(node.strain) - node.stress) / (saturation - end.stress))
                    .clamp(0.0, 1.0),
            )
        };
        self.fractions = softening.step_by(2).map(fraction).collect();
        let (exponent, intercept) = straight_line(&self.avrami_plot())
            .filter(|line| line.0 > 0.0)
            .ok_or(Shortfall::NotSteady)?;
        (self.avrami_exponent, self.half_strain) =
            (Some(exponent), Some(((LN_2.ln() - intercept) / exponent).exp()));
        Ok(())
    }

    /// ln(strain - critical strain) and ln(-ln(1 - fraction)), which Avrami's law makes a line.
    pub fn avrami_plot(&self) -> Vec<(f64, f64)> {
        let onset = self.critical_strain.unwrap_or(0.0);
        let fitted = self.fractions.iter().filter(|at| (AVRAMI[0]..AVRAMI[1]).contains(&at.1));
        fitted
            .map(|(strain, fraction)| ((strain - onset).ln(), (-(-fraction).ln_1p()).ln()))
            .collect()
    }
}
