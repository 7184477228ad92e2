//! Chooses few nodes along one axis, such that interpolation between them stays within a tolerance.

use ndarray::{Array2, Array3};

use super::tolerance::Goal;
use crate::data::table::Rule;

/// Under a cap, the error outside the window grows by this factor before that inside it may.
const OUTSIDE_YIELDS: f64 = 10.0;
/// It stops at this multiple of its tolerance, until that inside has caught up.
const MOST_OUTSIDE_SHARE: f64 = 10.0;
/// The axes seldom err most at the same place outside the window, so each may take this much.
const LEAST_OUTSIDE_SHARE: f64 = 0.7;

/// Stress at every candidate node of one axis, along lines that probe the other two.
pub struct AxisProfile {
    candidates: Vec<f64>,
    /// Indices of the candidates that must be nodes, the two ends among them.
    required: Vec<usize>,
    rules: Vec<Rule>,
    /// Both with the shape `[candidates][lines]`. The logarithms are empty if no rule needs them.
    stresses: Array2<f64>,
    ln_stresses: Array2<f64>,
    /// Whether each candidate is in the window.
    inside: Vec<bool>,
    /// The allowed error of each line, for a candidate outside the window and for one inside.
    allowed: [Vec<f64>; 2],
}

impl AxisProfile {
    /// `grid` has the candidates on `axis` and the probes on the others; `stresses` has its shape
    /// in reverse, `[temperatures][rates][strains]`. Interpolation must hold under all `rules`.
    pub fn new(
        axis: usize,
        grid: [&[f64]; 3],
        stresses: Array3<f64>,
        required: &[f64],
        rules: Vec<Rule>,
        goal: Goal,
    ) -> Self {
        let candidates = grid[axis].to_vec();
        let (slow, fast) = ((axis + 1) % 3, (axis + 2) % 3);
        let within = |axis: usize| grid[axis].iter().map(move |&x| goal.window[axis].contains(x));
        let lines: Vec<bool> =
            within(slow).flat_map(|a| within(fast).map(move |b| a && b)).collect();
        let ordered =
            stresses.permuted_axes([2 - axis, 2 - slow, 2 - fast]).iter().copied().collect();
        let stresses = Array2::from_shape_vec((candidates.len(), lines.len()), ordered)
            .expect("the grid's shape");
        let linear = rules.iter().all(|&rule| rule == Rule::Linear);
        let is_required =
            |&i: &usize| i == 0 || i + 1 == candidates.len() || required.contains(&candidates[i]);
        Self {
            required: (0..candidates.len()).filter(is_required).collect(),
            ln_stresses: if linear { Array2::zeros((0, 0)) } else { stresses.mapv(f64::ln) },
            inside: within(axis).collect(),
            allowed: [false, true].map(|inside| {
                lines.iter().map(|&line| goal.tolerance.at(inside && line)).collect()
            }),
            candidates,
            rules,
            stresses,
        }
    }

    /// Nodes that use at most `share` of the tolerance, or else the best that `most` nodes can do.
    pub fn nodes(&self, share: f64, most: usize) -> Vec<f64> {
        let mut chosen = self.choose([share.max(LEAST_OUTSIDE_SHARE), share], &self.required);
        if chosen.len() > most {
            // What is required within the window comes before the far ends.
            let mut required = self.required.clone();
            required.sort_by_key(|&index| !self.inside[index]);
            required.truncate(most);
            required.sort_unstable();
            chosen = required.clone();
            let (mut tight, mut loose) = (share, 1e8);
            while loose > 1.02 * tight {
                let middle = (tight * loose).sqrt();
                let inside = share.max(middle / OUTSIDE_YIELDS);
                match self.choose([middle.min(MOST_OUTSIDE_SHARE).max(inside), inside], &required) {
                    few if few.len() <= most => (loose, chosen) = (middle, few),
                    _ => tight = middle,
                }
            }
        }
        chosen.into_iter().map(|index| self.candidates[index]).collect()
    }

    /// Takes the longest segment that holds, again and again. `shares` of the tolerance are allowed
    /// outside the window and inside it.
    fn choose(&self, shares: [f64; 2], required: &[usize]) -> Vec<usize> {
        let mut chosen = vec![required[0]];
        for ends in required.windows(2) {
            let (mut start, stop) = (ends[0], ends[1]);
            while start < stop {
                // Gallop to a segment that fails, then bisect.
                let (mut good, mut bad) = (start + 1, stop + 1);
                while good + 1 < bad {
                    let trial =
                        if bad > stop { (2 * good - start).min(stop) } else { good.midpoint(bad) };
                    *(if self.holds(start, trial, shares) { &mut good } else { &mut bad }) = trial;
                }
                chosen.push(good);
                start = good;
            }
        }
        chosen
    }

    fn holds(&self, start: usize, end: usize, shares: [f64; 2]) -> bool {
        let holds_at = |rule: Rule, between: usize| {
            let ends = [self.candidates[start], self.candidates[end]];
            let (weight, logarithmic) = rule.weight(ends, self.candidates[between]);
            let values = if logarithmic { &self.ln_stresses } else { &self.stresses };
            let [first, last, actual] = [start, end, between]
                .map(|row| values.row(row).to_slice().expect("rows are contiguous"));
            let side = usize::from(self.inside[between]);
            let (allowed, share) = (&self.allowed[side], shares[side]);
            // No early exit, so that the loop vectorises.
            first.iter().zip(last).zip(actual).zip(allowed).fold(
                true,
                |holds, (((a, b), actual), allowed)| {
                    let size = if logarithmic { 1.0 } else { *actual };
                    holds & ((a + weight * (b - a) - actual).abs() <= share * allowed * size)
                },
            )
        };
        self.rules.iter().all(|&rule| (start + 1..end).all(|between| holds_at(rule, between)))
    }
}
