//! The rules that carry any fitted law beyond its data. docs/methods.md states them.
//!
//! They apply in this order, on ln stress: temperature, strain, the rise with rate, then rate.
//! The rise is enforced after the first two because either could undo it.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView1};

use super::Law;
use super::ends::Anchor;
use crate::common::numeric::{CubicPlace, distinct, geometric, make_rising, monotone_slopes};
use crate::fit::backbone::sinh::series;
use crate::fit::soundness::{Soundness, is_moderate, sound};
use crate::runtime::model::{Interval, Range};
use crate::runtime::units::inverse_rt;

/// The constants of the rules. A model file stores them with its law.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Continuation {
    /// The most that stress falls from the start strain back to yield, as a share.
    pub max_early_drop: f64,
    /// The early slope is the secant from the start strain to this multiple of it.
    pub early_secant: f64,
    /// The late slope is the secant over this last share of the trusted strains.
    pub late_secant: f64,
    /// The strain over which the late slope falls by the factor e.
    pub fading_strain: f64,
    /// The most that ln stress changes after the last trusted strain.
    pub max_late_change: f64,
    /// Whether a rise at the end of the data is put down to friction, and so not continued.
    pub late_rise_is_suspect: bool,
    /// Whether stress may fall as rate rises, as under strain ageing.
    pub allow_rate_softening: bool,
    /// If not, the least d ln stress / d ln rate. A flat stretch would stall a host's Newton iteration.
    pub least_rate_sensitivity: f64,
    /// The core is read at so many rates, between which a cubic follows it, or lines if it kinks.
    pub knots_per_decade: f64,
    /// Where the rise is enforced, a measured rate yields this much less than the rates between.
    pub measured_knot_weight: f64,
    /// Added to the rate below the data, in 1/s, so that rate 0 has a positive stress and slope.
    pub rate_floor: f64,
    /// Where the alloy begins to melt, in C, if the user gave it.
    pub solidus: Option<f64>,
    /// The share of the strength that is left there.
    pub molten_share: f64,
    /// The loss begins this many degrees before it, or at the hottest test.
    pub melting_span: f64,
}

impl Continuation {
    /// A late slope that all tests agree on, `is_pooled`, is trusted further than one curve's own.
    pub fn new(tested: &Range, has_kinks: bool, is_pooled: bool) -> Self {
        Self {
            // A little under a half, which then holds through rounding and interpolation.
            max_early_drop: 0.48,
            early_secant: 1.25,
            late_secant: if is_pooled { 0.2 } else { 0.15 },
            fading_strain: if is_pooled {
                tested.strain.max.min(0.45)
            } else {
                (tested.strain.max / 2.0).min(0.3)
            },
            max_late_change: if is_pooled { 0.4 } else { 0.3 },
            late_rise_is_suspect: false,
            allow_rate_softening: false,
            least_rate_sensitivity: 1e-3,
            knots_per_decade: if has_kinks { 40.0 } else { 8.0 },
            measured_knot_weight: 100.0,
            rate_floor: (tested.rate.min / 100.0).min(1e-6),
            solidus: None,
            molten_share: 0.01,
            melting_span: 50.0,
        }
    }

    /// The share of the stress that is lost back to yield, from d ln stress / d strain at the `start`
    /// strain. None is, if the curve already softens.
    pub fn early_drop(&self, slope: f64, start: f64) -> f64 {
        (slope * start).clamp(0.0, self.max_early_drop)
    }

    /// All that ln stress changes by as this last slope fades.
    pub fn late_change(&self, slope: f64) -> f64 {
        self.max_late_change * (slope * self.fading_strain / self.max_late_change).tanh()
    }

    pub(super) fn check(&self, tested: &Range) -> Soundness {
        let shares =
            [self.max_early_drop, self.late_secant, self.least_rate_sensitivity, self.molten_share];
        let sizes = [
            self.early_secant - 1.0,
            self.fading_strain,
            self.max_late_change,
            self.measured_knot_weight,
            self.rate_floor,
            self.melting_span,
        ];
        sound(
            shares.iter().all(|&share| is_moderate(share) && share < 1.0)
                && sizes.into_iter().all(is_moderate)
                && (1.0..=100.0).contains(&self.knots_per_decade),
            "impossible rules beyond its data",
        )?;
        sound(
            self.solidus.is_none_or(|solidus| solidus > tested.temperature.max),
            "a solidus below its hottest test",
        )
    }
}

/// Beyond these the law is constant, so that it is finite everywhere.
pub(super) const TEMPERATURES: Interval = Interval { min: -250.0, max: 5000.0 };
pub(super) const RATES: Interval = Interval { min: 0.0, max: 1e12 };
const STRESSES: Interval = Interval { min: 1e-9, max: 1e6 };

const MOST_MEASURED_KNOTS: usize = 16;

/// How the value at a wanted strain comes from the core's values.
enum StrainRule {
    /// The core's own column.
    Within(usize),
    /// Between the start strain and the core's first.
    Hardening(Anchor),
    /// The share of the way from the start strain back to zero.
    Early(f64),
    /// The share of the late change that has happened.
    Late(f64),
}

/// How the curve at one rate and temperature goes on before and after the core.
struct CurveEnds {
    /// ln stress at the start strain, and the share of that stress which is lost back to yield.
    ln_start: f64,
    early_drop: f64,
    early_coordinates: [f64; 4],
    /// Of ln stress, from the last trusted strain to the steady state.
    late_change: f64,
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
    strains: &'a [f64],
    /// Where the core is asked: twice for each end of the curve, then at the wanted strains in range.
    core_strains: Vec<f64>,
    strain_rules: Vec<StrainRule>,
    knots: Vec<f64>,
    ln_knots: Vec<f64>,
    knot_weights: Vec<f64>,
    rate_rules: Vec<RateRule>,
    backbone_rates: Vec<f64>,
    /// Core minus backbone at the coldest and the hottest temperature of its reach.
    edge_residuals: [OnceLock<Array2<f64>>; 2],
    /// The core at the coldest and the hottest test.
    tested_edges: [OnceLock<Array2<f64>>; 2],
    enforce_rise: bool,
}

impl<'a> Continued<'a> {
    pub(super) fn new(law: &'a Law, strains: &'a [f64], rates: &[f64], enforce_rise: bool) -> Self {
        let (reach, rules) = (law.reach, &law.continuation);
        let (start, Interval { min: first, max: last }) = (law.tested.strain.min, reach.strain);

        let mut core_strains = match &law.ends {
            Some(ends) => vec![ends.early.strain, ends.middle, ends.late.strain, last],
            None => vec![
                first,
                (rules.early_secant * first).min(last),
                last - rules.late_secant * (last - first),
                last,
            ],
        };
        let strain_rule = |&strain: &f64| {
            if strain < start {
                StrainRule::Early(1.0 - strain.max(0.0) / start)
            } else if let Some(ends) = law.ends.as_ref().filter(|_| strain < first) {
                StrainRule::Hardening(ends.hardening_at(strain))
            } else if strain > last {
                StrainRule::Late(-((last - strain) / rules.fading_strain).exp_m1())
            } else {
                core_strains.push(strain);
                StrainRule::Within(core_strains.len() - 1)
            }
        };
        let strain_rules = strains.iter().map(strain_rule).collect();

        let knots = rate_knots(law, reach.rate);
        let ln_knots: Vec<f64> = knots.iter().map(|knot| knot.ln()).collect();
        let weight =
            |knot| if law.measured_rates.contains(knot) { rules.measured_knot_weight } else { 1.0 };
        let knot_weights = knots.iter().map(weight).collect();
        let floor = rules.rate_floor;
        let mut backbone_rates = vec![reach.rate.min + floor, reach.rate.max + floor];
        let rate_rule = |&rate: &f64| {
            let ln_rate = reach.rate.clamp(rate).ln();
            let backbone_rows = (!reach.rate.contains(rate)).then(|| {
                backbone_rates.push(RATES.clamp(rate) + floor);
                [backbone_rates.len() - 1, usize::from(rate > reach.rate.max)]
            });
            let place =
                if law.core.law().has_kinks() { CubicPlace::straight } else { CubicPlace::new };
            RateRule { place: place(&ln_knots, ln_rate), ln_rate, backbone_rows }
        };
        let rate_rules = rates.iter().map(rate_rule).collect();
        Self {
            law,
            strains,
            core_strains,
            strain_rules,
            knots,
            ln_knots,
            knot_weights,
            rate_rules,
            backbone_rates,
            edge_residuals: Default::default(),
            tested_edges: Default::default(),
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
        let least_slope = if enforced { self.law.continuation.least_rate_sensitivity } else { 0.0 };

        let mut plane = Array2::zeros((self.rate_rules.len(), self.strains.len()));
        let mut line = Vec::with_capacity(self.knots.len());
        let ends = self.ends(&core, temperature);
        for (column, strain_rule) in self.strain_rules.iter().enumerate() {
            // With the least slope taken out, what remains need only never fall.
            line.clear();
            line.extend(ends.iter().zip(&self.ln_knots).enumerate().map(
                |(knot, (ends, ln_knot))| {
                    let ln_stress = match *strain_rule {
                        StrainRule::Within(column) => core[[knot, column]],
                        StrainRule::Hardening(anchor) => {
                            core[[knot, 0]] + series(&anchor, &ends.early_coordinates)
                        }
                        // A straight line back to the yield stress.
                        StrainRule::Early(share) => {
                            ends.ln_start + (-ends.early_drop * share).ln_1p()
                        }
                        StrainRule::Late(share) => core[[knot, 3]] + share * ends.late_change,
                    };
                    ln_stress - least_slope * ln_knot
                },
            ));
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
        let edge = self.law.reach.temperature.clamp(temperature);
        if temperature == edge {
            return core_at(temperature);
        }
        let residual = &self.edge_residuals[usize::from(temperature > edge)];
        backbone_at(temperature) + residual.get_or_init(|| core_at(edge) - backbone_at(edge))
    }

    /// For each knot. `core` is ln stress with the shape `[knots][core strains]`.
    fn ends(&self, core: &Array2<f64>, temperature: f64) -> Vec<CurveEnds> {
        let Some(ends) = &self.law.ends else {
            return core.rows().into_iter().map(|curve| self.own_ends(curve)).collect();
        };
        // Beyond the tests, a curve begins and ends in the same ratios as the nearest tested one.
        let (tested, most_drop) = (self.law.tested, self.law.continuation.max_early_drop);
        let edge = tested.temperature.clamp(temperature);
        let near = match temperature == edge {
            true => core,
            false => self.tested_edges[usize::from(temperature > edge)]
                .get_or_init(|| self.at_knots(edge)),
        };
        let of_knot = |(knot, &rate): (usize, &f64)| {
            let nearest = self
                .knots
                .partition_point(|&other| other < tested.rate.clamp(rate))
                .min(self.knots.len() - 1);
            let place =
                |column: usize| [near[[nearest, column]], self.ln_knots[nearest], inverse_rt(edge)];
            let (early, late) = (ends.early.coordinates(place(0)), ends.late.coordinates(place(2)));
            let start = series(&ends.hardening[0], &early);
            let [middle, reference, last] = [1, 2, 3].map(|column| near[[nearest, column]]);
            CurveEnds {
                ln_start: core[[knot, 0]] + start,
                early_drop: (-(series(&ends.first_yield, &early) - start).exp_m1())
                    .clamp(0.0, most_drop),
                early_coordinates: early,
                late_change: (reference + series(&ends.steady, &late) - last)
                    .min((last - middle).max(0.0)),
            }
        };
        self.knots.iter().enumerate().map(of_knot).collect()
    }

    /// Along one curve's own first and last slope.
    fn own_ends(&self, curve: ArrayView1<f64>) -> CurveEnds {
        let (rules, strains) = (&self.law.continuation, &self.core_strains);
        let secant = |first: usize| {
            (curve[first + 1] - curve[first]) / (strains[first + 1] - strains[first])
        };
        let change = rules.late_change(secant(2));
        CurveEnds {
            ln_start: curve[0],
            early_drop: rules.early_drop(secant(0), strains[0]),
            early_coordinates: [0.0; 4],
            late_change: if rules.late_rise_is_suspect { change.min(0.0) } else { change },
        }
    }
}

/// What nearing the solidus adds to ln stress.
fn melting(law: &Law, temperature: f64) -> f64 {
    let Continuation { solidus, melting_span, molten_share, .. } = law.continuation;
    solidus.map_or(0.0, |solidus| {
        let onset = (solidus - melting_span).max(law.tested.temperature.max);
        let share = ((temperature - onset) / (solidus - onset)).clamp(0.0, 1.0);
        molten_share.ln() * share * share * (3.0 - 2.0 * share)
    })
}

/// The measured rates, and enough others between them for a cubic to follow any core.
fn rate_knots(law: &Law, reach: Interval) -> Vec<f64> {
    let per_decade = law.continuation.knots_per_decade;
    // Only a law through the tests has anything to follow at each of very many rates.
    let is_crowded = law.ends.is_some() && law.measured_rates.len() > MOST_MEASURED_KNOTS;
    let measured = if is_crowded {
        &[law.tested.rate.min, law.tested.rate.max]
    } else {
        &law.measured_rates[..]
    };
    let fixed = distinct(measured.iter().copied().chain([reach.min, reach.max]));
    let between = fixed.windows(2).flat_map(|ends| {
        let steps = (per_decade * (ends[1] / ends[0]).log10() - 1e-6).ceil().max(1.0);
        geometric(ends[0], ends[1], steps as usize + 1)
    });
    let mut knots = distinct(between.chain([reach.min]));
    knots.dedup_by(|a, b| a.ln() == b.ln());
    knots
}
