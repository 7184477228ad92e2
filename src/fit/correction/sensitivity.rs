//! How stress depends on temperature and rate around each test, fitted at the conditions that the
//! tests really had.
//!
//! A sinh law gives the trend. What it misses, as near a phase change, is a plane through the
//! residuals of the neighbouring tests.

use rayon::prelude::*;

use crate::common::numeric::{CubicPlace, distinct, graded_strains, monotone_slopes, quantile};
use crate::data::curves::resample::Sample;
use crate::data::curves::{Condition, SmoothCurve};
use crate::data::thermal::inverse_rt;
use crate::fit::assumptions::Assumptions;
use crate::fit::backbone::sinh::Arrhenius;
use crate::fit::backbone::sinh_fit::fit_arrhenius;
use crate::runtime::model::Interval;

const NODES: usize = 16;
/// The sinh law is fitted to at most so many tests, evenly chosen.
const MOST_TESTS: usize = 250;
/// A neighbour's weight is a bell curve of this width, in steps of the test matrix.
const BELL_WIDTH: f64 = 0.8;
/// Pulls the plane's slopes to zero: the squared ratio of the scatter between specimens to what the
/// sinh law may miss in one step.
const RIDGE: f64 = 0.1;

/// A test, and its true conditions as a function of strain.
pub struct Course<'a> {
    pub curve: &'a SmoothCurve,
    pub conditions: &'a (dyn Fn(f64) -> Condition + Sync),
}

/// A test at one strain.
#[derive(Clone, Copy)]
struct Node {
    sample: Sample,
    /// Whether the test reaches the strain.
    is_measured: bool,
}

/// Coldness and ln rate, in steps of the matrix.
type Place = [f64; 2];
/// Where a test really was, and its ln stress less the sinh law's.
type Residual = (Place, f64);

pub struct Sensitivity {
    law: Arrhenius,
    strains: Vec<f64>,
    /// 1 / the matrix's usual step in inverse_rt and in ln rate, or 0 along an axis that is assumed.
    scales: [f64; 2],
    /// Each test's nominal place, and at each strain its true place and its residual.
    tests: Vec<(Place, Vec<Option<Residual>>)>,
}

/// 1 / the median gap between distinct values; gaps far below the mean are one setting's scatter.
fn per_step(values: impl Iterator<Item = f64>) -> f64 {
    let values = distinct(values);
    let gaps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let widest = gaps().fold(0.0, f64::max);
    if widest > 0.0 { 1.0 / quantile(gaps().filter(|&gap| gap > 0.15 * widest), 0.5) } else { 0.0 }
}

impl Sensitivity {
    /// From tests that each reach into the `trusted` strains, or else are ignored.
    pub fn fit(courses: &[Course], trusted: Interval, assumptions: Assumptions) -> Self {
        let strains = graded_strains(trusted.min, trusted.max, NODES);
        let nodes_of = |Course { curve, conditions }: &Course| -> Vec<Node> {
            let node = |(&strain, stress): (&f64, f64)| {
                let own = curve.span().clamp(strain);
                let Condition { temperature, rate } = conditions(own);
                let is_measured = (own - strain).abs() < 0.05 * trusted.width();
                Node { sample: Sample { strain, rate, temperature, stress }, is_measured }
            };
            strains.iter().zip(curve.held_stresses(&strains)).map(node).collect()
        };
        let nodes: Vec<Vec<Node>> = courses.par_iter().map(nodes_of).collect();
        let chosen = || nodes.iter().step_by(nodes.len().div_ceil(MOST_TESTS));
        let samples: Vec<Sample> =
            chosen().flatten().filter(|node| node.is_measured).map(|node| node.sample).collect();
        let law = fit_arrhenius(&samples, chosen().count(), trusted, assumptions);

        let curves = || courses.iter().map(|course| course.curve);
        let scales = [
            assumptions.activation_energy.map_or_else(
                || per_step(curves().map(|curve| inverse_rt(curve.temperature))),
                |_| 0.0,
            ),
            assumptions
                .rate_sensitivity
                .map_or_else(|| per_step(curves().map(|curve| curve.rate.ln())), |_| 0.0),
        ];
        let mut fitted = Self { law, strains, scales, tests: Vec::new() };
        let residual =
            |&Node { sample: Sample { strain, rate, temperature, stress }, is_measured }: &Node| {
                let condition = Condition { temperature, rate };
                is_measured.then(|| {
                    (fitted.place(condition), stress.ln() - fitted.trend(strain, condition))
                })
            };
        let test = |(curve, nodes): (&SmoothCurve, &Vec<Node>)| {
            (fitted.place(curve.condition()), nodes.iter().map(residual).collect())
        };
        fitted.tests = curves().zip(&nodes).map(test).collect();
        fitted
    }

    fn place(&self, condition: Condition) -> Place {
        [self.scales[0] * inverse_rt(condition.temperature), self.scales[1] * condition.rate.ln()]
    }

    fn trend(&self, strain: f64, Condition { temperature, rate }: Condition) -> f64 {
        self.law.ln_stress_plane(&[strain], &[rate], temperature)[[0, 0]]
    }

    /// The slopes of the residuals' plane around `centre`, at each strain.
    fn residual_slopes(&self, centre: Place) -> Vec<[f64; 2]> {
        let weight = |place: Place| {
            (-((place[0] - centre[0]).powi(2) + (place[1] - centre[1]).powi(2))
                / (2.0 * BELL_WIDTH * BELL_WIDTH))
                .exp()
        };
        let near: Vec<_> = self
            .tests
            .iter()
            .map(|(place, nodes)| (weight(*place), nodes))
            .filter(|(weight, _)| *weight > 1e-4)
            .collect();
        let slopes = |node: usize| {
            let rows = || {
                near.iter().filter_map(|(weight, nodes)| {
                    nodes[node].map(|([x, y], residual)| {
                        (*weight, [x - centre[0], y - centre[1], residual])
                    })
                })
            };
            let total = rows().map(|row| row.0).sum::<f64>().max(f64::MIN_POSITIVE);
            let means =
                [0, 1, 2].map(|i| rows().map(|(weight, row)| weight * row[i]).sum::<f64>() / total);
            let moment = |i: usize, j: usize| {
                rows()
                    .map(|(weight, row)| weight * (row[i] - means[i]) * (row[j] - means[j]))
                    .sum::<f64>()
            };
            let (xx, xy, yy, xr, yr) = (
                moment(0, 0) + RIDGE,
                moment(0, 1),
                moment(1, 1) + RIDGE,
                moment(0, 2),
                moment(1, 2),
            );
            [yy * xr - xy * yr, xx * yr - xy * xr].map(|numerator| numerator / (xx * yy - xy * xy))
        };
        (0..self.strains.len()).map(slopes).collect()
    }

    /// For a test at `nominal`: what to add to ln stress at a strain that was measured at other conditions.
    pub fn towards(&self, nominal: Condition) -> impl Fn(f64, Condition) -> f64 + '_ {
        let centre = self.place(nominal);
        let slopes = self.residual_slopes(centre);
        let series = [0, 1].map(|axis| {
            let values: Vec<f64> = slopes.iter().map(|slope| slope[axis]).collect();
            (monotone_slopes(&self.strains, &values), values)
        });
        move |strain, actual| {
            let (place, along) = (self.place(actual), CubicPlace::new(&self.strains, strain));
            let local = |axis: usize| {
                along.value(&series[axis].1, &series[axis].0) * (centre[axis] - place[axis])
            };
            self.trend(strain, nominal) - self.trend(strain, actual) + local(0) + local(1)
        }
    }
}
