//! The rules that carry any fitted law beyond its data. docs/methods.md states them.
//!
//! They apply in this order, on ln stress: temperature, strain, the rise with rate, then rate.
//! The rise is enforced after the first two because either could undo it.

use std::sync::OnceLock;

use ndarray::Array2;

use super::Law;
use crate::model::{Interval, Range};
use crate::numeric::{CubicPlace, distinct, geometric, make_rising, monotone_slopes};

/// The yield stress is at least this share of the stress at the start strain.
pub const LEAST_YIELD_SHARE: f64 = 0.5;
/// Keeps that promise through the rounding and interpolation that follow.
const YIELD_MARGIN: f64 = 0.02;
/// The early slope is the secant from the start strain to this multiple of it.
const EARLY_SECANT: f64 = 1.25;
/// The late slope is the secant over this last share of the trusted strains.
const LATE_SECANT: f64 = 0.15;
/// The strain over which the late slope falls by the factor e, for data that reach twice as far.
const FADING_STRAIN: f64 = 0.3;
/// The most that ln stress changes after the last trusted strain.
const MAX_LATE_CHANGE: f64 = 0.3;

/// The least d ln stress / d ln rate. A flat stretch would stall a host's Newton iteration.
const LEAST_RATE_SENSITIVITY: f64 = 1e-3;
const KNOTS_PER_DECADE: f64 = 8.0;
/// A table kinks at each measured rate, so it is followed by straight lines, between closer knots.
const TABLE_KNOTS_PER_DECADE: f64 = 40.0;
/// Where the rise is enforced, a measured rate yields this much less than the rates between.
const MEASURED_KNOT_WEIGHT: f64 = 100.0;

/// At the solidus this share of the strength is left. The loss begins this many degrees before it,
/// or at the hottest test.
const MOLTEN_SHARE: f64 = 0.01;
const MELTING_SPAN: f64 = 50.0;

/// Beyond these the law is constant, so that it is finite everywhere.
pub(super) const TEMPERATURES: Interval = Interval { min: -250.0, max: 5000.0 };
pub(super) const RATES: Interval = Interval { min: 0.0, max: 1e12 };
const STRESSES: Interval = Interval { min: 1e-9, max: 1e6 };

/// Added to the rate below the data, in 1/s, so that rate 0 has a positive stress and slope.
pub fn rate_floor(tested: &Range) -> f64 {
    (tested.rate.min / 100.0).min(1e-6)
}

/// How the value at a wanted strain comes from the core's values.
enum StrainRule {
    /// The core's own column.
    Within(usize),
    /// The share of the way from the start strain back to zero.
    Early(f64),
    /// The share of the late change that has happened.
    Late(f64),
}

/// How the value at a wanted rate comes from the values at the knots.
struct RateRule {
    place: CubicPlace,
    /// Of the nearest rate among the knots.
    ln_rate: f64,
    /// Beyond the knots: the backbone's rows for this rate and for the nearest knot.
    backbone_rows: Option<[usize; 2]>,
}

/// Evaluates a law on one set of strains and rates, at any number of temperatures.
pub(super) struct Continued<'a> {
    law: &'a Law,
    reach: Range,
    strains: &'a [f64],
    /// Where the core is asked: the two ends of each secant, then the wanted strains within range.
    core_strains: Vec<f64>,
    strain_rules: Vec<StrainRule>,
    fading_strain: f64,
    knots: Vec<f64>,
    ln_knots: Vec<f64>,
    knot_weights: Vec<f64>,
    rate_rules: Vec<RateRule>,
    backbone_rates: Vec<f64>,
    /// Core minus backbone at the coldest and the hottest temperature of its reach.
    edge_residuals: [OnceLock<Array2<f64>>; 2],
    enforce_rise: bool,
}

impl<'a> Continued<'a> {
    pub(super) fn new(law: &'a Law, strains: &'a [f64], rates: &[f64], enforce_rise: bool) -> Self {
        let reach = law.reach();
        let Interval { min: start, max: last } = reach.strain;
        let fading_strain = FADING_STRAIN.min(last / 2.0);
        let mut core_strains = vec![
            start,
            (EARLY_SECANT * start).min(last),
            last - LATE_SECANT * (last - start),
            last,
        ];
        let strain_rule = |&strain: &f64| {
            if strain < start {
                StrainRule::Early(1.0 - strain.max(0.0) / start)
            } else if strain > last {
                StrainRule::Late(-((last - strain) / fading_strain).exp_m1())
            } else {
                core_strains.push(strain);
                StrainRule::Within(core_strains.len() - 1)
            }
        };
        let strain_rules = strains.iter().map(strain_rule).collect();

        let knots = rate_knots(law, reach.rate);
        let ln_knots: Vec<f64> = knots.iter().map(|knot| knot.ln()).collect();
        let weight =
            |knot| if law.measured_rates.contains(knot) { MEASURED_KNOT_WEIGHT } else { 1.0 };
        let knot_weights = knots.iter().map(weight).collect();
        let floor = rate_floor(&law.tested);
        let mut backbone_rates = vec![reach.rate.min + floor, reach.rate.max + floor];
        let rate_rule = |&rate: &f64| {
            let ln_rate = reach.rate.clamp(rate).ln();
            let backbone_rows = (!reach.rate.contains(rate)).then(|| {
                backbone_rates.push(RATES.clamp(rate) + floor);
                [backbone_rates.len() - 1, usize::from(rate > reach.rate.max)]
            });
            let place = if law.core.is_table() { CubicPlace::straight } else { CubicPlace::new };
            RateRule { place: place(&ln_knots, ln_rate), ln_rate, backbone_rows }
        };
        let rate_rules = rates.iter().map(rate_rule).collect();
        Self {
            law,
            reach,
            strains,
            core_strains,
            strain_rules,
            fading_strain,
            knots,
            ln_knots,
            knot_weights,
            rate_rules,
            backbone_rates,
            edge_residuals: Default::default(),
            enforce_rise,
        }
    }

    /// Stress with the shape `[rates][strains]`.
    pub(super) fn plane(&self, temperature: f64) -> Array2<f64> {
        let temperature = TEMPERATURES.clamp(temperature);
        let core = self.at_knots(temperature);
        let backbone =
            self.law.backbone.ln_stress_plane(self.strains, &self.backbone_rates, temperature);
        let melting = melting(self.law, temperature);
        let enforced = self.enforce_rise && self.law.backbone.sinh.frozen_rate.is_none();
        let least_slope = if enforced { LEAST_RATE_SENSITIVITY } else { 0.0 };

        let mut plane = Array2::zeros((self.rate_rules.len(), self.strains.len()));
        let mut line = Vec::with_capacity(self.knots.len());
        for (column, strain_rule) in self.strain_rules.iter().enumerate() {
            // With the least slope taken out, what remains need only never fall.
            line.clear();
            line.extend(core.rows().into_iter().zip(&self.ln_knots).map(|(row, ln_knot)| {
                self.along_strain(|column| row[column], strain_rule) - least_slope * ln_knot
            }));
            if enforced {
                make_rising(&mut line, &self.knot_weights);
            }
            let slopes = monotone_slopes(&self.ln_knots, &line);
            for (stress, rule) in plane.column_mut(column).iter_mut().zip(&self.rate_rules) {
                let beyond = rule
                    .backbone_rows
                    .map_or(0.0, |[at, edge]| backbone[[at, column]] - backbone[[edge, column]]);
                let ln_stress = rule.place.value(&line, &slopes)
                    + least_slope * rule.ln_rate
                    + beyond
                    + melting;
                *stress = STRESSES.clamp(ln_stress.exp());
            }
        }
        plane
    }

    /// The core at its knots and strains. Beyond its temperatures it keeps its last ratio to the backbone.
    fn at_knots(&self, temperature: f64) -> Array2<f64> {
        let backbone = &self.law.backbone;
        let core_at =
            |temperature| self.law.core_plane(&self.core_strains, &self.knots, temperature);
        let backbone_at =
            |temperature| backbone.ln_stress_plane(&self.core_strains, &self.knots, temperature);
        let edge = self.reach.temperature.clamp(temperature);
        if temperature == edge {
            return core_at(temperature);
        }
        let residual = &self.edge_residuals[usize::from(temperature > edge)];
        backbone_at(temperature) + residual.get_or_init(|| core_at(edge) - backbone_at(edge))
    }

    /// `core` gives ln stress at each of `core_strains`.
    fn along_strain(&self, core: impl Fn(usize) -> f64, rule: &StrainRule) -> f64 {
        let secant = |first: usize| {
            (core(first + 1) - core(first))
                / (self.core_strains[first + 1] - self.core_strains[first])
        };
        match *rule {
            StrainRule::Within(column) => core(column),
            // A straight line back to the yield stress; flat if the curve already softens.
            StrainRule::Early(share) => {
                let drop = (secant(0) * self.core_strains[0])
                    .clamp(0.0, 1.0 - LEAST_YIELD_SHARE - YIELD_MARGIN);
                core(0) + (-drop * share).ln_1p()
            }
            StrainRule::Late(share) => {
                let change =
                    MAX_LATE_CHANGE * (secant(2) * self.fading_strain / MAX_LATE_CHANGE).tanh();
                core(3)
                    + share * if self.law.late_rise_is_suspect { change.min(0.0) } else { change }
            }
        }
    }
}

/// What nearing the solidus adds to ln stress.
fn melting(law: &Law, temperature: f64) -> f64 {
    law.solidus.map_or(0.0, |solidus| {
        let onset = (solidus - MELTING_SPAN).max(law.tested.temperature.max);
        let share = ((temperature - onset) / (solidus - onset)).clamp(0.0, 1.0);
        MOLTEN_SHARE.ln() * share * share * (3.0 - 2.0 * share)
    })
}

/// The measured rates, and enough others between them for a cubic to follow any core.
fn rate_knots(law: &Law, reach: Interval) -> Vec<f64> {
    let per_decade = if law.core.is_table() { TABLE_KNOTS_PER_DECADE } else { KNOTS_PER_DECADE };
    let fixed = distinct(law.measured_rates.iter().copied().chain([reach.min, reach.max]));
    let between = fixed.windows(2).flat_map(|ends| {
        let steps = (per_decade * (ends[1] / ends[0]).log10() - 1e-6).ceil().max(1.0);
        geometric(ends[0], ends[1], steps as usize + 1)
    });
    let mut knots = distinct(between.chain([reach.min]));
    knots.dedup_by(|a, b| a.ln() == b.ln());
    knots
}
