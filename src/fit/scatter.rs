//! Tells the scatter between specimens from what the alloy does.
//!
//! A quantity that each test measures is taken as a smooth function of the conditions, with the
//! kernel's covariance, plus noise that is the specimen's own. The noise's share of the variance is
//! not known, so the fits at many shares are averaged, each weighed by how well it explains the
//! tests. Repeats show the noise directly. Other tests show it where neighbours disagree.

use faer::linalg::solvers::{Llt, Solve};
use faer::{Col, Mat, Side};
use serde::Serialize;

use super::backbone::kernel::Kernel;
use super::sites::Group;
use crate::common::numeric::{geometric, mean};

/// The shares that are tried: from noiseless data to nothing but noise.
const SHARES: (f64, f64, usize) = (1e-4, 1e2, 19);

/// How firmly a belief holds the noise below its greatest variance.
const EXCESS_LN_DEVIATION: f64 = 0.5;

/// Of a curve's level. Hot-compression specimens scatter by a few per cent.
const LEVEL: Belief = Belief { share: 0.03, ln_deviation: 1.05, most_variance: f64::INFINITY };
/// Of term k of its shape. The greatest variance is in units of the level's over k: specimens differ
/// less in shape than in level, so clean tests keep their own peaks.
const SHAPE: Belief = Belief { share: 0.01, ln_deviation: 2.0, most_variance: 0.3 };
/// Of the finer terms, which are noise unless neighbours share them or the tests are clean.
const WAVE: Belief = Belief { share: 3.0, ln_deviation: 4.0, most_variance: 30.0 };
/// This many terms hold a recrystallisation peak.
pub const BROAD_TERMS: usize = 9;
/// A knee is shared by all rates, and spans a few temperatures. These are its lengths, the variances
/// that are tried, and the evidence in -2 ln likelihood that any takes.
const KNEE_LENGTHS: [f64; 2] = [6.0, 0.5];
const KNEE_VARIANCES: [f64; 5] = [0.0, 0.03, 0.1, 0.3, 1.0];
const KNEE_EVIDENCE: f64 = 8.0;
/// Fewer repeats say too little on their own.
const LEAST_REPEATS: usize = 3;

/// How far specimens lie from the law.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scatter {
    /// The standard deviation of a whole curve's level.
    pub percent: f64,
    /// The repeated tests that show it. With none, it comes from neighbouring conditions.
    pub repeats: usize,
}

/// What is believed of a noise share before the tests are seen: it is log-normal.
#[derive(Clone, Copy)]
struct Belief {
    share: f64,
    ln_deviation: f64,
    /// The greatest variance that the noise is likely to have.
    most_variance: f64,
}

/// A quantity without its noise.
struct Smoothed {
    /// What each site's covariance multiplies.
    weights: Col<f64>,
    /// The noise's variance, and its share of the kernel's.
    variance: f64,
    share: f64,
    /// -2 ln of the probability of the tests, less a constant.
    cost: f64,
}

struct Smoother<'a> {
    groups: &'a [Group],
    /// Each share, with the factor of the groups' covariance under it.
    factors: Vec<(f64, Llt<f64>)>,
}

/// The mean of each group's values.
pub fn means(groups: &[Group], values: &[f64]) -> Col<f64> {
    Col::from_fn(groups.len(), |group| mean(groups[group].tests.iter().map(|&test| values[test])))
}

/// The sum of the squares of the values about their groups' means.
fn squares_within(groups: &[Group], values: &[f64]) -> f64 {
    let means = means(groups, values);
    let squares = groups.iter().zip(means.iter()).flat_map(|(group, mean)| {
        group.tests.iter().map(move |&test| (values[test] - mean).powi(2))
    });
    squares.sum()
}

impl<'a> Smoother<'a> {
    /// `None` if the kernel's sites are not numbers.
    fn new(kernel: &Kernel, groups: &'a [Group]) -> Option<Self> {
        let smooth = kernel.covariances(&kernel.sites);
        let factor = |share: f64| {
            let noise =
                |a: usize, b| if a == b { share / groups[a].tests.len() as f64 } else { 0.0 };
            let covariance =
                Mat::from_fn(groups.len(), groups.len(), |a, b| smooth[(a, b)] + noise(a, b));
            Some((share, covariance.llt(Side::Lower).ok()?))
        };
        let factors = geometric(SHARES.0, SHARES.1, SHARES.2).into_iter().map(factor);
        Some(Self { groups, factors: factors.collect::<Option<_>>()? })
    }

    /// `values` has one for each test.
    fn smooth(&self, values: &[f64], belief: Belief) -> Smoothed {
        let (means, within) = (means(self.groups, values), squares_within(self.groups, values));
        let (tests, repeats) = (values.len() as f64, (values.len() - self.groups.len()) as f64);
        let fit = |(share, factor): &(f64, Llt<f64>)| {
            let weights = factor.solve(&means);
            let signal = ((means.transpose() * &weights + within / share) / tests).max(1e-30);
            let ln_determinant: f64 =
                factor.L().diagonal().column_vector().iter().map(|x| 2.0 * x.ln()).sum();
            let variance = signal * share;
            // -2 ln of the marginal likelihood, and of the belief.
            let cost = tests * signal.ln()
                + ln_determinant
                + repeats * share.ln()
                + ((share / belief.share).ln() / belief.ln_deviation).powi(2)
                + ((variance / belief.most_variance).ln().max(0.0) / EXCESS_LN_DEVIATION).powi(2);
            Smoothed { weights, variance, share: *share, cost }
        };
        let fits: Vec<_> = self.factors.iter().map(fit).collect();
        let least = fits.iter().map(|fit| fit.cost).fold(f64::INFINITY, f64::min);
        let odds = |cost: f64| (0.5 * (least - cost)).exp();
        let total: f64 = fits.iter().map(|fit| odds(fit.cost)).sum();
        let mut average = Smoothed {
            weights: Col::zeros(means.nrows()),
            variance: 0.0,
            share: 1.0,
            cost: least - 2.0 * total.ln(),
        };
        for Smoothed { weights, variance, share, cost } in fits {
            let probability = odds(cost) / total;
            average.weights += weights * probability;
            average.variance += variance * probability;
            average.share *= share.powf(probability);
        }
        average
    }
}

/// What the tests' series in strain have in common.
pub struct WithoutScatter {
    /// With the knee and the noise that the tests show.
    pub kernel: Kernel,
    /// For each term, what each site's covariance multiplies.
    pub weights: Vec<Col<f64>>,
    pub scatter: Scatter,
}

/// `series` has a row for each test and a column for each term, the first of which is its level.
pub fn leave_out_scatter(
    kernel: &Kernel,
    groups: &[Group],
    series: &Mat<f64>,
) -> Option<WithoutScatter> {
    let levels = series.col_as_slice(0);
    let with_knee = |narrow_variance: f64| {
        let kernel = Kernel { narrow_variance, narrow_lengths: KNEE_LENGTHS, ..kernel.clone() };
        let smoother = Smoother::new(&kernel, groups)?;
        let level = smoother.smooth(levels, LEVEL);
        Some((
            level.cost + KNEE_EVIDENCE * f64::from(narrow_variance > 0.0),
            kernel,
            smoother,
            level,
        ))
    };
    let (_, kernel, smoother, level) =
        KNEE_VARIANCES.into_iter().filter_map(with_knee).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let shape = |term: usize| {
        let belief = if term < BROAD_TERMS { SHAPE } else { WAVE };
        let most_variance = belief.most_variance * level.variance / term as f64;
        smoother.smooth(series.col_as_slice(term), Belief { most_variance, ..belief }).weights
    };
    let repeats = levels.len() - groups.len();
    let (variance, repeats) =
        match repeats >= LEAST_REPEATS && groups.iter().all(|group| group.are_repeats) {
            true => (squares_within(groups, levels) / repeats as f64, repeats),
            false => (level.variance, 0),
        };
    Some(WithoutScatter {
        kernel: Kernel { noise: level.share, ..kernel },
        weights: [level.weights.clone()]
            .into_iter()
            .chain((1..series.ncols()).map(shape))
            .collect(),
        scatter: Scatter { percent: 100.0 * variance.sqrt(), repeats },
    })
}
