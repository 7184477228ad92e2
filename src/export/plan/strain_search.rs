//! Places a fixed number of strains where the fitted curves err least: a pattern search, restarted
//! with one node moved from where it is least missed to where the error is worst.

use rayon::prelude::*;

use super::minimax::{CurveFitter, CurveGoal};
use crate::common::numeric::{distinct, significant};
use crate::runtime::model::Interval;

/// A node's trial moves, as shares of the gap to its nearest neighbour.
const STEPS: [f64; 4] = [0.4, 0.2, 0.1, 0.05];
const MOST_MOVES: usize = 8;
/// The cost sums this power of each segment's worst error. It is nearly the worst of all, but lets
/// a segment with room to spare give way.
const POWER: i32 = 24;
/// A curve is watched if it errs this many times more, in some segment, than those already watched.
const WORTH_WATCHING: f64 = 1.03;
const DIGITS: usize = 3;

pub(super) struct StrainSearch<'a> {
    goal: CurveGoal<'a>,
    /// Where the last node may lie.
    last: Interval,
    /// The rates and temperatures of the curves that count.
    probes: &'a [Vec<f64>; 2],
    /// The few curves that decide the error. Trial moves are judged on these alone.
    watched: Vec<[f64; 2]>,
    /// By segment: how many times worse all curves did, fitted together, than those did, each alone.
    penalties: Vec<f64>,
}

impl<'a> StrainSearch<'a> {
    pub fn new(goal: CurveGoal<'a>, last: Interval, probes: &'a [Vec<f64>; 2]) -> Self {
        Self { goal, last, probes, watched: Vec::new(), penalties: Vec::new() }
    }

    /// The best nodes found from `nodes`, and their worst error as a share of the one allowed.
    /// The search ends after `starts`, or once that share is `enough`.
    pub fn improved(mut self, nodes: Vec<f64>, starts: usize, enough: f64) -> (Vec<f64>, f64) {
        let mut best = (nodes.clone(), self.survey(&nodes));
        for start in 0..starts {
            let first =
                if start == 0 { Some(nodes.clone()) } else { self.relocated(&best.0, start - 1) };
            let Some(mut nodes) = first.filter(|_| best.1 > enough) else { break };
            if start > 0 {
                self.survey(&nodes);
            }
            for step in STEPS {
                self.sweep(&mut nodes, step);
                let share = self.survey(&nodes);
                if share < best.1 {
                    best = (nodes.clone(), share);
                }
            }
        }
        best
    }

    /// Moves each node but the first for as long as that helps.
    fn sweep(&mut self, nodes: &mut Vec<f64>, step: f64) {
        let mut least = self.cost(nodes, f64::INFINITY);
        for node in (1..nodes.len()).rev() {
            for step in [-step, step] {
                let before = least;
                for _ in 0..MOST_MOVES {
                    let Some(trial) = self.moved(nodes, node, step) else { break };
                    let cost = self.cost(&trial, least);
                    if cost >= least {
                        break;
                    }
                    (*nodes, least) = (trial, cost);
                }
                if least < before {
                    break;
                }
            }
        }
    }

    fn moved(&self, nodes: &[f64], node: usize, step: f64) -> Option<Vec<f64>> {
        let (strain, next) = (nodes[node], nodes.get(node + 1));
        let gap = (strain - nodes[node - 1]).min(next.map_or(f64::INFINITY, |next| next - strain));
        let wanted = significant(strain + step * gap, DIGITS);
        let mut moved = nodes.to_vec();
        moved[node] = if next.is_some() { wanted } else { self.last.clamp(wanted) };
        (moved != nodes && moved.is_sorted_by(|a, b| a < b)).then_some(moved)
    }

    /// Without the node that is least missed (after `rank` others), and with the worst segment halved.
    fn relocated(&mut self, nodes: &[f64], rank: usize) -> Option<Vec<f64>> {
        self.penalties.fill(1.0);
        let without = |node: usize| [&nodes[..node], &nodes[node + 1..]].concat();
        let mut removals = Vec::new();
        for node in 1..nodes.len() {
            let fewer = without(node);
            if fewer.len() > 1 && self.last.contains(fewer[fewer.len() - 1]) {
                removals.push((self.cost(&fewer, f64::INFINITY), node));
            }
        }
        removals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, removed) = *removals.get(rank)?;
        self.survey(nodes);
        let shares: Vec<f64> =
            self.watched_shares(nodes).iter().zip(&self.penalties).map(|(a, b)| a * b).collect();
        let halved = (0..shares.len())
            .filter(|&segment| segment != removed && segment + 1 != removed)
            .max_by(|&a, &b| shares[a].total_cmp(&shares[b]))?;
        let middle = significant(nodes[halved].midpoint(nodes[halved + 1]), DIGITS);
        Some(distinct(without(removed).into_iter().chain([middle])))
    }

    /// The worst share on all curves. Those that the watched ones do not stand for join them.
    fn survey(&mut self, nodes: &[f64]) -> f64 {
        let (fitter, [rates, temperatures]) = (CurveFitter::new(self.goal, nodes), self.probes);
        let at = |&temperature: &f64| {
            let fits = fitter.fit(rates, temperature).into_iter().zip(rates);
            fits.map(move |(fit, &rate)| (fit.segment_errors(), [rate, temperature]))
        };
        let curves: Vec<_> = temperatures.par_iter().flat_map_iter(at).collect();
        let mut worst = Vec::new();
        for (segment, seen) in self.watched_shares(nodes).into_iter().enumerate() {
            let shares = curves.iter().map(|(shares, curve)| (shares[segment], *curve));
            let (share, curve) =
                shares.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are probes");
            if share > WORTH_WATCHING * seen && !self.watched.contains(&curve) {
                self.watched.push(curve);
            }
            worst.push(share);
        }
        let seen = self.watched_shares(nodes);
        self.penalties = worst.iter().zip(seen).map(|(all, seen)| (all / seen).max(1.0)).collect();
        worst.into_iter().fold(0.0, f64::max)
    }

    fn watched_shares(&self, nodes: &[f64]) -> Vec<f64> {
        let (fitter, mut worst) = (CurveFitter::new(self.goal, nodes), vec![0.0; nodes.len() - 1]);
        self.watched.iter().for_each(|&curve| raise(&mut worst, &fitter, curve));
        worst
    }

    /// Stops early once past `limit`.
    fn cost(&mut self, nodes: &[f64], limit: f64) -> f64 {
        let (fitter, mut worst) = (CurveFitter::new(self.goal, nodes), vec![0.0; nodes.len() - 1]);
        let mut cost = 0.0;
        for index in 0..self.watched.len() {
            raise(&mut worst, &fitter, self.watched[index]);
            let shares = worst.iter().zip(&self.penalties).map(|(share, penalty)| share * penalty);
            cost = shares.map(|share| share.powi(POWER)).sum();
            if cost >= limit {
                // The curve that ended this trial is the likeliest to end the next.
                self.watched[..=index].rotate_right(1);
                break;
            }
        }
        cost
    }
}

/// Raises each segment's `worst` share to that of a curve fitted alone.
fn raise(worst: &mut [f64], fitter: &CurveFitter, [rate, temperature]: [f64; 2]) {
    let shares = fitter.fit(&[rate], temperature)[0].segment_errors();
    worst.iter_mut().zip(shares).for_each(|(worst, share)| *worst = worst.max(share));
}
