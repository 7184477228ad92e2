//! Smooths noise and load ringing, and leaves a clean curve alone.

use super::trace::{Scale, Trace};
use crate::common::numeric::{geometric, mean, quantile};
use crate::data::curves::Curve;

/// Fewer readings cannot show noise apart from their course.
const LEAST_READINGS: usize = 30;
/// A curve is noisy from this standard deviation, as a share of its stress: a raw one, and one
/// that somebody may have finished already.
const NOISY: [f64; 2] = [0.0005, 0.008];
/// The median of |x| over the standard deviation, for normal x.
const MEDIAN_DEVIATION: f64 = 0.6745;
/// The windows to choose from reach this far in strain.
const REACHES: [f64; 2] = [0.002, 0.12];
const REACH_COUNT: usize = 11;
/// A wider window must agree with all narrower ones within this many standard deviations.
const AGREEMENT: f64 = 2.0;
/// Noise and window are each averaged over this many points on either side.
const NOISE_POINTS: usize = 20;
const WINDOW_POINTS: usize = 5;

/// A load train rings faster than this period, in s. The waves of recrystallisation are far slower.
const LONGEST_PERIOD: f64 = 0.02;
/// Ringing is so many evenly spaced swings, each of this share of the stress (raw, and perhaps
/// finished) and of so many readings.
const LEAST_SWINGS: usize = 5;
const LEAST_SWING: [f64; 2] = [0.012, 0.025];
const READINGS_PER_SWING: f64 = 2.5;
/// A window that reaches this many periods lets through under 3 % of a wave.
const RINGING_REACH: f64 = 1.8;

/// What was smoothed.
#[derive(Clone, Copy, Default)]
pub struct Smoothed {
    /// The standard deviation, as a share of the stress.
    pub noise: Option<f64>,
    /// The period, in strain.
    pub ringing: Option<f64>,
}

/// Each inner value's distance from the cubic through two neighbours on each side, scaled to have
/// the deviation of one value.
fn roughness(count: usize, at: impl Fn(usize) -> (f64, f64)) -> impl Iterator<Item = f64> {
    (2..count - 2).map(move |i| {
        let ((x, y), others) = (at(i), [i - 2, i - 1, i + 1, i + 2].map(&at));
        let weights: [f64; 4] = std::array::from_fn(|j| {
            (0..4)
                .filter(|&k| k != j)
                .map(|k| (x - others[k].0) / (others[j].0 - others[k].0))
                .product()
        });
        let expected: f64 =
            weights.iter().zip(others).map(|(weight, other)| weight * other.1).sum();
        (y - expected).abs()
            / (1.0 + weights.iter().map(|weight| weight * weight).sum::<f64>()).sqrt()
    })
}

/// The standard deviation of the points around each one.
fn local_noise(trace: &Trace) -> Vec<f64> {
    let rough: Vec<f64> = roughness(trace.len(), |i| (trace.strains[i], trace.values[i])).collect();
    let around = |i: usize| {
        quantile(window(&rough, i.saturating_sub(2), NOISE_POINTS), 0.5) / MEDIAN_DEVIATION
    };
    coarsely(trace.len(), around)
}

/// A value per point that varies slowly, so that one in `STRIDE` does for its neighbours.
fn coarsely(count: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
    const STRIDE: usize = 3;
    let middles = (0..count).step_by(STRIDE).map(|first| (first + STRIDE / 2).min(count - 1));
    middles.flat_map(|middle| [value(middle); STRIDE]).take(count).collect()
}

fn window(values: &[f64], centre: usize, reach: usize) -> impl Iterator<Item = f64> {
    values[centre.saturating_sub(reach)..(centre + reach + 1).min(values.len())].iter().copied()
}

/// Smooths each point with the widest window that the narrower ones do not contradict, which is
/// narrow at a real peak (Katkovnik's intersection of confidence intervals).
fn without_noise(trace: &Trace, noise: &[f64]) -> Trace {
    let reaches = geometric(REACHES[0], REACHES[1], REACH_COUNT);
    let widest = |i: usize| {
        let (mut low, mut high, mut chosen) = (f64::NEG_INFINITY, f64::INFINITY, REACHES[0]);
        for (&reach, estimate) in
            reaches.iter().filter_map(|reach| Some((reach, trace.estimate(i, *reach)?)))
        {
            let margin = AGREEMENT * noise[i] * estimate.noise_gain;
            (low, high) = (low.max(estimate.value - margin), high.min(estimate.value + margin));
            if low > high {
                break;
            }
            chosen = reach;
        }
        chosen.ln()
    };
    let chosen = coarsely(trace.len(), widest);
    // The last window to pass is already a little biased.
    trace.smoothed(|i| 0.8 * mean(window(&chosen, i, WINDOW_POINTS)).exp())
}

/// The points at which the values turn back by more than `swing`.
fn turning_points(values: &[f64], swing: f64) -> Vec<usize> {
    let (mut turns, mut extreme, mut direction) = (Vec::new(), 0, 1.0);
    for (i, value) in values.iter().enumerate() {
        let gain = direction * (value - values[extreme]);
        if gain < -swing {
            turns.push(extreme);
            direction = -direction;
        }
        if gain > 0.0 || gain < -swing {
            extreme = i;
        }
    }
    turns.retain(|&i| i > 0);
    turns
}

/// The period in strain with which the load rings, if it does.
fn ringing_period(trace: &Trace, rate: f64, least_swing: f64) -> Option<f64> {
    let longest = (LONGEST_PERIOD * rate).min(trace.width() / 3.0);
    // Quicker waves are noise.
    if longest < 0.02 {
        return None;
    }
    let trend = trace.smoothed(|_| RINGING_REACH * longest);
    let waves: Vec<f64> =
        trace.values.iter().zip(&trend.values).map(|(value, trend)| value / trend).collect();
    let period_of = |turns: &[usize]| {
        let swings =
            || turns.windows(2).map(|pair| trace.strains[pair[1]] - trace.strains[pair[0]]);
        let usual = quantile(swings(), 0.5);
        let is_even = swings().all(|swing| (0.55 * usual..1.8 * usual).contains(&swing));
        let is_resolved =
            (turns[LEAST_SWINGS] - turns[0]) as f64 >= READINGS_PER_SWING * LEAST_SWINGS as f64;
        (is_even && is_resolved && 2.0 * usual <= longest).then(|| 2.0 * usual.max(mean(swings())))
    };
    turning_points(&waves, least_swing)
        .windows(LEAST_SWINGS + 1)
        .filter_map(period_of)
        .reduce(f64::max)
}

/// The first half wave is also the rise from yield, so the smoothing comes in over it.
fn without_ringing(trace: &Trace, period: f64) -> Trace {
    let calm = trace.smoothed(|_| RINGING_REACH * period);
    let blend = |i: usize| {
        let share = ((trace.strains[i] - trace.strains[0]) / (0.25 * period)).min(1.0);
        trace.values[i] + share * share * (3.0 - 2.0 * share) * (calm.values[i] - trace.values[i])
    };
    trace.with_values((0..trace.len()).map(blend).collect())
}

pub fn smooth(curve: &mut Curve, is_raw: bool) -> Smoothed {
    let points = &curve.points;
    let mut trace =
        Trace::new(points.iter().map(|point| (point.strain, point.stress)), Scale::Logarithmic);
    if trace.len() < LEAST_READINGS {
        return Smoothed::default();
    }
    // Averaging in bins hides quick noise, and successive readings hide slow noise.
    let noise = local_noise(&trace);
    let slow = quantile(noise.iter().zip(&trace.values).map(|(noise, value)| noise / value), 0.75);
    let middle = &points[points.len() / 4..][..(points.len() / 2).min(2000)];
    let level = mean(middle.iter().map(|point| point.stress));
    let quick = quantile(roughness(middle.len(), |i| (i as f64, middle[i].stress)), 0.5)
        / MEDIAN_DEVIATION
        / level;
    let kind = usize::from(!is_raw);
    let deviation = if points.len() > 2 * trace.len() { slow.max(quick) } else { slow };

    let mut done =
        Smoothed { noise: (deviation > NOISY[kind]).then_some(deviation), ringing: None };
    let quiet = done.noise.map(|_| without_noise(&trace, &noise));
    done.ringing = ringing_period(quiet.as_ref().unwrap_or(&trace), curve.rate, LEAST_SWING[kind]);
    trace = match (quiet, done.ringing) {
        (quiet, Some(period)) => without_ringing(quiet.as_ref().unwrap_or(&trace), period),
        (Some(quiet), None) => quiet,
        (None, None) => return done,
    };
    trace.apply(&mut curve.points, |_, smooth| smooth);
    done
}
