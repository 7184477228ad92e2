//! Small numerical tools that several stages share.

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;

/// `count` values from `first` to `last`, both exact, evenly spaced after `forward`.
fn spaced(
    first: f64,
    last: f64,
    count: usize,
    forward: fn(f64) -> f64,
    back: fn(f64) -> f64,
) -> Vec<f64> {
    if count < 2 || first == last {
        return vec![first];
    }
    let step = (forward(last) - forward(first)) / (count - 1) as f64;
    let inner = (1..count - 1).map(|i| back(forward(first) + step * i as f64));
    [first].into_iter().chain(inner).chain([last]).collect()
}

/// Evenly spaced values.
pub fn linear(first: f64, last: f64, count: usize) -> Vec<f64> {
    spaced(first, last, count, |x| x, |x| x)
}

/// Values in constant ratio.
pub fn geometric(first: f64, last: f64, count: usize) -> Vec<f64> {
    spaced(first, last, count, f64::ln, f64::exp)
}

/// Strains evenly spaced in their square root: closer early on, where curves bend most.
pub fn graded_strains(first: f64, last: f64, count: usize) -> Vec<f64> {
    spaced(first, last, count, f64::sqrt, |x| x * x)
}

/// The distinct values, ascending.
pub fn distinct(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// The smallest value that at least `share` of them do not exceed.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let rank = ((share * values.len() as f64).ceil() as usize).clamp(1, values.len()) - 1;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The arithmetic mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

/// The least-squares slope and intercept, if x varies.
pub fn straight_line(points: &[(f64, f64)]) -> Option<(f64, f64)> {
    let (mean_x, mean_y) = (mean(points.iter().map(|p| p.0)), mean(points.iter().map(|p| p.1)));
    let variance: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    let slope = points.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum::<f64>() / variance;
    points.iter().any(|p| p.0 != points[0].0).then_some((slope, mean_y - slope * mean_x))
}

/// The least-squares coefficients of the terms in each row, for its value.
pub fn least_squares<const N: usize>(rows: &[([f64; N], f64)]) -> [f64; N] {
    let terms = Mat::from_fn(rows.len(), N, |row, term| rows[row].0[term]);
    let solution = terms.qr().solve_lstsq(Mat::from_fn(rows.len(), 1, |row, _| rows[row].1));
    std::array::from_fn(|term| solution[(term, 0)])
}

/// `x` rounded to a number of significant digits, so that it prints briefly.
pub fn significant(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}

/// The interval of ascending `knots` that holds `x`, or the end one nearest to it.
pub fn interval_of(knots: &[f64], x: f64) -> usize {
    knots.partition_point(|&knot| knot <= x).min(knots.len() - 1).saturating_sub(1)
}

/// The straight line through the two of the points (x, y) that are nearest to `at`.
pub fn interpolate(x: &[f64], y: &[f64], at: f64) -> f64 {
    let i = interval_of(x, at);
    match x.get(i + 1) {
        Some(next) if *next > x[i] => y[i] + (y[i + 1] - y[i]) * (at - x[i]) / (next - x[i]),
        _ => y[i],
    }
}

/// Slopes at the knots of the shape-preserving cubic through (x, y): it has no overshoot, so it
/// is monotone wherever the points are (Fritsch and Butland's weighted harmonic mean).
pub fn monotone_slopes(x: &[f64], y: &[f64]) -> Vec<f64> {
    let width = |i: usize| x[i + 1] - x[i];
    let secant = |i: usize| (y[i + 1] - y[i]) / width(i);
    let end = |near: usize, far: usize| {
        let slope =
            secant(near) + (secant(near) - secant(far)) * width(near) / (width(near) + width(far));
        let limit = 3.0 * secant(near);
        slope.max(limit.min(0.0)).min(limit.max(0.0))
    };
    let inner = |i: usize| {
        let (before, after) = (secant(i - 1), secant(i));
        let (a, b) = (2.0 * width(i) + width(i - 1), width(i) + 2.0 * width(i - 1));
        if before * after > 0.0 { (a + b) * before * after / (a * after + b * before) } else { 0.0 }
    };
    match x.len() {
        0 | 1 => vec![0.0; x.len()],
        2 => vec![secant(0); 2],
        n => [end(0, 1)]
            .into_iter()
            .chain((1..n - 1).map(inner))
            .chain([end(n - 2, n - 3)])
            .collect(),
    }
}

/// One position among knots, ready to evaluate any cubic Hermite curve on them.
/// Beyond the knots the curve is constant.
#[derive(Clone, Copy, Debug)]
pub struct CubicPlace {
    knots: [usize; 2],
    rise_weight: f64,
    slope_weights: [f64; 2],
}

impl CubicPlace {
    /// Locates `x` among ascending `knots`.
    pub fn new(knots: &[f64], x: f64) -> Self {
        let lower = interval_of(knots, x);
        let upper = (lower + 1).min(knots.len() - 1);
        let width = knots[upper] - knots[lower];
        let t = if width > 0.0 { ((x - knots[lower]) / width).clamp(0.0, 1.0) } else { 0.0 };
        Self {
            knots: [lower, upper],
            rise_weight: t * t * (3.0 - 2.0 * t),
            slope_weights: [width * t * (1.0 - t) * (1.0 - t), width * t * t * (t - 1.0)],
        }
    }

    /// As [`new`](Self::new), on straight lines between the knots.
    pub fn straight(knots: &[f64], x: f64) -> Self {
        let Self { knots: [lower, upper], .. } = Self::new(knots, x);
        let width = knots[upper] - knots[lower];
        let share = if width > 0.0 { ((x - knots[lower]) / width).clamp(0.0, 1.0) } else { 0.0 };
        Self { knots: [lower, upper], rise_weight: share, slope_weights: [0.0; 2] }
    }

    /// The curve's value here, from its values and slopes at the knots.
    pub fn value(&self, values: &[f64], slopes: &[f64]) -> f64 {
        let [lower, upper] = self.knots;
        values[lower]
            + self.rise_weight * (values[upper] - values[lower])
            + self.slope_weights[0] * slopes[lower]
            + self.slope_weights[1] * slopes[upper]
    }
}

/// Replaces `values` by the nearest sequence that never falls, in weighted least squares
/// (pool adjacent violators).
pub fn make_rising(values: &mut [f64], weights: &[f64]) {
    if values.is_sorted() {
        return;
    }
    // Mean, weight and length of each pool.
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for (&value, &weight) in values.iter().zip(weights) {
        let mut pool = (value, weight, 1);
        while let Some(last) = pools.pop_if(|last| last.0 > pool.0) {
            let weight = last.1 + pool.1;
            pool = ((last.0 * last.1 + pool.0 * pool.1) / weight, weight, last.2 + pool.2);
        }
        pools.push(pool);
    }
    let means = pools.into_iter().flat_map(|(mean, _, length)| std::iter::repeat_n(mean, length));
    values.iter_mut().zip(means).for_each(|(value, mean)| *value = mean);
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn pooling_takes_weighted_means() {
        let mut values = [1.0, 4.0, 2.0, 0.0, 5.0];
        make_rising(&mut values, &[1.0, 1.0, 2.0, 1.0, 1.0]);
        assert_eq!(values, [1.0, 2.0, 2.0, 2.0, 5.0]);
    }

    #[test]
    fn the_cubic_follows_a_smooth_curve_and_never_overshoots_a_step() {
        let x = linear(1.0, 3.0, 11);
        let logarithms: Vec<f64> = x.iter().map(|x| x.ln()).collect();
        let step: Vec<f64> = x.iter().map(|&x| f64::from(x > 2.1) + 1e-3 * x).collect();
        let at = |y: &[f64], query| CubicPlace::new(&x, query).value(y, &monotone_slopes(&x, y));
        let queries = linear(1.0, 3.0, 201);
        for &query in &queries {
            assert_abs_diff_eq!(at(&logarithms, query), query.ln(), epsilon = 6e-4);
        }
        assert!(queries.iter().map(|&query| at(&step, query)).is_sorted());
    }
}
