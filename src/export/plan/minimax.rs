//! Fits the curves of a table that has too few strains. A chord between two points of a bent curve
//! lies wholly on one side of it; shifting the nodes' stresses so that it crosses halves the error.
//!
//! The method is Lawson's: least squares, again and again, each point's weight multiplied by its
//! last error. Errors are counted as shares of the one allowed, and shifts are of ln stress.

use crate::common::numeric::{distinct, make_rising};
use crate::data::table::{Place, Rule};
use crate::fit::tabulate::tolerance::Goal;
use crate::runtime::volume::Volume;

/// The worst error is then within a few per cent of the least.
const ITERATIONS: usize = 12;
/// Of the mean. It keeps the nodes that have room to spare near the curve.
const LEAST_WEIGHT: f64 = 0.01;
/// Shifts keep this share of each rise with rate.
const KEPT_RISE: f64 = 0.1;
/// Passes over the strains, to let the neighbours of a node that is held by that rule make up for it.
const SWEEPS: usize = 3;

/// What curves are fitted to, and how closely.
#[derive(Clone, Copy)]
pub(super) struct CurveGoal<'a> {
    pub volume: &'a Volume,
    /// Along strain.
    pub rule: Rule,
    pub goal: Goal,
}

/// Fits curves on one set of strain nodes, beyond the last of which stress is constant.
pub(super) struct CurveFitter<'a> {
    aim: CurveGoal<'a>,
    nodes: &'a [f64],
    /// The strains at which the table's curves are compared with the volume's.
    checkpoints: Vec<(f64, Place)>,
}

impl<'a> CurveFitter<'a> {
    pub fn new(aim: CurveGoal<'a>, nodes: &'a [f64]) -> Self {
        let (window, last) = (aim.goal.window[0], nodes[nodes.len() - 1]);
        let midpoints = nodes.windows(2).map(|ends| ends[0].midpoint(ends[1]));
        let kinks = aim.volume.axes()[0].nodes().iter().chain(nodes).copied();
        let strains = distinct(kinks.chain([window.min, window.max]).chain(midpoints));
        let placed = |strain: f64| (strain, aim.rule.place(nodes, strain.min(last)));
        Self { aim, nodes, checkpoints: strains.into_iter().map(placed).collect() }
    }

    /// The curves at one temperature and ascending `rates`. At a strain where the volume's stress
    /// rises with rate, so does the shifted one.
    pub fn fit(&self, rates: &[f64], temperature: f64) -> Vec<Fit> {
        let mut fits: Vec<Fit> = rates.iter().map(|&rate| self.start(rate, temperature)).collect();
        for _ in 0..ITERATIONS {
            fits.iter_mut().for_each(Fit::iterate);
            for _ in (0..SWEEPS).filter(|_| rates.len() > 1) {
                if (0..self.nodes.len()).filter(|&node| keep_rising(&mut fits, node)).count() == 0 {
                    break;
                }
            }
        }
        fits
    }

    fn start(&self, rate: f64, temperature: f64) -> Fit {
        let CurveGoal { volume, goal: Goal { tolerance, window }, .. } = self.aim;
        let stress = |strain: f64| volume.stress(strain, rate, temperature);
        let sampled: Vec<f64> = self.nodes.iter().map(|&strain| stress(strain)).collect();
        let is_in_window = window[1].contains(rate) && window[2].contains(temperature);
        let point = |&(strain, place): &(f64, Place)| {
            let inside = is_in_window && window[0].contains(strain);
            let strictness = tolerance.at(inside).recip();
            let read = place.stress(sampled[place.lower], sampled[place.upper]);
            let upper =
                place.weight * if place.logarithmic { 1.0 } else { sampled[place.upper] / read };
            Point {
                segment: place.lower,
                slopes: [strictness * (1.0 - upper), strictness * upper],
                chord_error: strictness * (read / stress(strain)).ln(),
                weight: 1.0,
                inside,
            }
        };
        Fit {
            points: self.checkpoints.iter().map(point).collect(),
            equations: Vec::new(),
            shifts: vec![0.0; sampled.len()],
            ln_stresses: sampled.iter().map(|stress| stress.ln()).collect(),
            weight: 1.0,
        }
    }
}

/// A checkpoint on one curve.
struct Point {
    segment: usize,
    /// Of its error, by the shifts of the segment's two nodes.
    slopes: [f64; 2],
    chord_error: f64,
    weight: f64,
    inside: bool,
}

impl Point {
    fn error(&self, shifts: &[f64]) -> f64 {
        let [lower, upper] = self.slopes;
        (self.chord_error + lower * shifts[self.segment] + upper * shifts[self.segment + 1]).abs()
    }
}

/// One node's row of the normal equations, which are tridiagonal.
#[derive(Clone, Copy, Default)]
struct Equation {
    diagonal: f64,
    /// Between this node and the next.
    coupling: f64,
    load: f64,
}

/// One fitted curve.
pub(super) struct Fit {
    points: Vec<Point>,
    equations: Vec<Equation>,
    /// The volume's, at the nodes.
    ln_stresses: Vec<f64>,
    pub shifts: Vec<f64>,
    /// Of the whole curve, where the rise with rate sets it against others.
    weight: f64,
}

impl Fit {
    /// The worst error between each node and the next.
    pub fn segment_errors(&self) -> Vec<f64> {
        let segments = self.points.chunk_by(|a, b| a.segment == b.segment);
        segments.map(|points| self.worst_error(points.iter())).collect()
    }

    pub fn error_in_window(&self) -> f64 {
        self.worst_error(self.points.iter().filter(|point| point.inside))
    }

    fn worst_error<'p>(&self, points: impl Iterator<Item = &'p Point>) -> f64 {
        points.map(|point| point.error(&self.shifts)).fold(0.0, f64::max)
    }

    fn iterate(&mut self) {
        let (is_first, mut total) = (self.equations.is_empty(), 0.0);
        for point in &mut self.points {
            let error = point.error(&self.shifts);
            point.weight *= if is_first { 1.0 } else { error };
            total += point.weight;
        }
        let scale = self.points.len() as f64 / total.max(1e-300);
        self.weight *= scale.recip().max(0.1);

        self.equations.clear();
        let mut next = Equation::default();
        for segment in self.points.chunk_by_mut(|a, b| a.segment == b.segment) {
            let mut own = std::mem::take(&mut next);
            for point in segment {
                point.weight = scale * point.weight + LEAST_WEIGHT;
                let Point { slopes: [lower, upper], chord_error, weight, .. } = *point;
                own.diagonal += weight * lower * lower;
                own.coupling += weight * lower * upper;
                own.load -= weight * lower * chord_error;
                next.diagonal += weight * upper * upper;
                next.load -= weight * upper * chord_error;
            }
            self.equations.push(own);
        }
        self.equations.push(next);
        self.solve();
    }

    /// Thomas' algorithm.
    fn solve(&mut self) {
        let mut ratios = Vec::with_capacity(self.shifts.len());
        let (mut coupling, mut ratio, mut shift) = (0.0, 0.0, 0.0);
        for (equation, own) in self.equations.iter().zip(&mut self.shifts) {
            let inverse = (equation.diagonal - coupling * ratio).recip();
            shift = (equation.load - coupling * shift) * inverse;
            (coupling, ratio, *own) = (equation.coupling, equation.coupling * inverse, shift);
            ratios.push(ratio);
        }
        for (own, ratio) in self.shifts.iter_mut().zip(ratios).rev() {
            *own -= ratio * shift;
            shift = *own;
        }
    }

    /// The best shift of one node while the others stay.
    fn best_shift(&self, node: usize) -> f64 {
        let Equation { diagonal, coupling, load } = self.equations[node];
        let below =
            node.checked_sub(1).map_or(0.0, |n| self.equations[n].coupling * self.shifts[n]);
        let above = self.shifts.get(node + 1).map_or(0.0, |shift| coupling * shift);
        (load - below - above) / diagonal
    }
}

/// Gives one node its best shifts in `fits`, which ascend in rate, that keep its stress rising.
/// Returns whether that rule held any back.
fn keep_rising(fits: &mut [Fit], node: usize) -> bool {
    let spare = |fit: &Fit| (1.0 - KEPT_RISE) * fit.ln_stresses[node];
    let mut line: Vec<f64> = fits.iter().map(|fit| spare(fit) + fit.best_shift(node)).collect();
    let is_held = !line.is_sorted() && fits.iter().map(spare).is_sorted();
    if is_held {
        let weight = |fit: &Fit| fit.equations[node].diagonal * fit.weight;
        make_rising(&mut line, &fits.iter().map(weight).collect::<Vec<_>>());
    }
    for (fit, value) in fits.iter_mut().zip(line) {
        fit.shifts[node] = value - spare(fit);
    }
    is_held
}
