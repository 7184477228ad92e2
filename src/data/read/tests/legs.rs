//! Where a test stops being one test at one condition: at a jump, a pause, a second hit or a neck.

use crate::common::numeric::{linear, quantile};
use crate::data::curves::{Curve, Point, Signals, SmoothCurve};

/// A record is judged in at most so many equal cells of strain, of at least so many readings.
const CELLS: usize = 40;
const CELL_READINGS: usize = 3;
/// A jump is this large, as a factor in rate and in degrees.
pub const RATE_JUMP: f64 = 1.7;
pub const TEMPERATURE_JUMP: f64 = 25.0;
/// On both sides of it, two cells agree within this share of the jump.
const STEADY: f64 = 0.25;
/// ln stress answers a jump in temperature by this much. Without that, the thermocouple came off.
const LEAST_ANSWER: f64 = 0.03;
/// A cell with a pause takes this many times as long as those beside it.
const PAUSE: f64 = 3.0;
/// A cell's duration counts as at least so many ticks of a coarse clock.
const LEAST_TICKS: f64 = 4.0;
/// Under the first share of its stress a specimen is unloaded, and over the second loaded. Noise on
/// a soft specimen reaches far down.
const UNLOADED: f64 = 0.07;
pub const LOADED: f64 = 0.3;
/// A neck makes -d ln stress / d strain grow through four stretches that end the test. Each is this
/// share of the strain, and the first and the third fall at least this steeply.
const NECK_STRETCH: f64 = 0.07;
const NECK_SLOPES: [f64; 2] = [0.3, 1.0];
/// The last falls this many times as steeply as the first, which flow softening does not.
const NECK_GROWTH: f64 = 1.7;
const NECK_READINGS: usize = 10;
/// A cell's median is of at most about so many readings.
const MEDIAN_READINGS: usize = 50;
/// A specimen flows once its stress two cells earlier was this share of the present one, and after
/// this strain.
const FLOWING: f64 = 0.5;
const LEAST_FLOW: f64 = 0.02;

/// The first reading of each cell, and the last of all.
fn cell_starts(points: &[Point]) -> Vec<usize> {
    let count = CELLS.min(points.len() / CELL_READINGS);
    let mut at = 0;
    let reaching = |strain: f64| {
        at += points[at..].iter().position(|point| point.strain >= strain).unwrap_or(0);
        at
    };
    let strains = linear(points[0].strain, points[points.len() - 1].strain, count + 1);
    let mut starts: Vec<usize> = strains.into_iter().map(reaching).collect();
    starts.dedup();
    starts
}

/// The step across `cell`, if it is at least this large and the values rest on both sides.
fn step(values: &[f64], cell: usize, least: f64) -> Option<f64> {
    let [a, b, _, c, d] = *values.get(cell - 2..)?.first_chunk()?;
    ((c - b).abs() > least.max((b - a).abs().max((d - c).abs()) / STEADY)).then_some(c - b)
}

/// The first reading of each leg after the first, at a jump or a pause.
fn jumps(curve: &Curve) -> Vec<usize> {
    let (points, Signals { times, rates, temperatures, .. }) = (curve.loading(), &curve.signals);
    let starts = cell_starts(points);
    let cells = || starts.windows(2).map(|pair| (pair[0], pair[1]));
    let middles = |values: &[f64]| -> Vec<f64> {
        let middle = |(a, b): (usize, usize)| {
            Some(quantile(
                values.get(a..b)?.iter().copied().step_by((b - a) / MEDIAN_READINGS + 1),
                0.5,
            ))
        };
        cells().filter_map(middle).collect()
    };
    let ticks = times.windows(3).filter(|t| t[0] == t[1] && t[1] < t[2]).map(|t| t[2] - t[1]);
    let shortest = LEAST_TICKS * ticks.reduce(f64::min).unwrap_or(0.0);
    let ln_pace = |(a, b): (usize, usize)| {
        Some(
            ((times.get(b)? - times[a]).max(shortest) / (points[b].strain - points[a].strain)).ln(),
        )
    };
    let paces: Vec<f64> = cells().filter_map(ln_pace).collect();
    let ln_rates: Vec<f64> = middles(rates).into_iter().map(f64::ln).collect();
    let heats = middles(temperatures);
    let ln_stress = |cell: usize| points[starts[cell]].stress.ln();

    let jump_in = |cell: usize| {
        let (from, to) = (starts[cell - 1], starts[cell + 2]);
        let leaving = |values: &[f64], size: f64| {
            let level = values[from];
            (from..to).find(|&i| (values[i] - level).abs() > STEADY * size.abs())
        };
        // The clock runs furthest from its mean pace where the pace changes.
        let corner = |is_slowing: bool| {
            let pace = (times[to] - times[from]) / (points[to].strain - points[from].strain);
            let late = |i: usize| {
                (times[i] - pace * points[i].strain) * if is_slowing { -1.0 } else { 1.0 }
            };
            (from..to).max_by(|&a, &b| late(a).total_cmp(&late(b))).map(|last| last + 1)
        };
        let is_pause = paces
            .get(cell + 1)
            .is_some_and(|next| paces[cell] - next.max(paces[cell - 1]) > PAUSE.ln());
        let answer = ln_stress(cell + 2)
            - ln_stress(cell - 1)
            - 3.0 * (ln_stress(cell - 1) - ln_stress(cell - 2));
        let heat = step(&heats, cell, TEMPERATURE_JUMP)
            .filter(|size| -size.signum() * answer > LEAST_ANSWER);
        if is_pause {
            corner(true)
        } else if let Some(size) = step(&paces, cell, RATE_JUMP.ln()) {
            corner(size > 0.0)
        } else if let Some(size) = step(&ln_rates, cell, RATE_JUMP.ln()) {
            leaving(rates, rates[from] * size.exp_m1())
        } else {
            leaving(temperatures, heat?)
        }
    };
    let (mut found, mut cell) = (Vec::new(), 2);
    while cell + 2 < starts.len() {
        // A gauge runs slowly until the specimen yields.
        let is_flowing = points[starts[cell - 2]].stress > FLOWING * points[starts[cell]].stress;
        let jump = is_flowing.then(|| jump_in(cell)).flatten();
        cell += if jump.is_some() { 3 } else { 1 };
        found.extend(jump);
    }
    found
}

/// The reading at which a specimen that flowed is without load, if it is then loaded again.
fn reloading(points: &[Point]) -> Option<usize> {
    let (peak, mut level) = (points.iter().map(|point| point.stress).fold(0.0, f64::max), 0.0f64);
    let is_unloaded = |i: &usize| {
        let [before, here, next] = [points[i - 1], points[*i], points[i + 1]];
        level = level.max(before.stress);
        // A dropout of the load cell leaves the strain advancing.
        level > LOADED * peak
            && here.stress < UNLOADED * level
            && here.strain <= before.strain
            && next.stress < 2.0 * LOADED * level
            && before.strain - points[0].strain > LEAST_FLOW
    };
    let trough = (1..points.len().saturating_sub(1)).find(is_unloaded)?;
    let goes_on = points[trough..]
        .iter()
        .any(|point| point.stress > LOADED * level && point.strain > points[trough - 1].strain);
    goes_on.then_some(trough)
}

/// The legs of a test, in their order.
pub fn split(mut curve: Curve) -> Vec<Curve> {
    let mut legs = Vec::new();
    loop {
        let reloaded = reloading(&curve.points).filter(|_| legs.len() < CELLS);
        let rest = reloaded.map(|at| curve.split_off(at));
        let later: Vec<Curve> =
            jumps(&curve).into_iter().rev().map(|at| curve.split_off(at)).collect();
        legs.push(curve);
        legs.extend(later.into_iter().rev());
        let Some(rest) = rest else { return legs };
        curve = rest;
    }
}

/// Whether the stress falls ever faster towards the end, as it does while a neck forms.
pub fn collapses(curve: &Curve) -> bool {
    let Some(smooth) = SmoothCurve::new(curve) else { return false };
    let (end, stretch) = (smooth.span().max, NECK_STRETCH * smooth.span().width());
    let stresses = smooth.stresses(&linear(end - 4.0 * stretch, end, 5));
    let slopes: Vec<f64> =
        stresses.windows(2).map(|pair| (pair[0] / pair[1]).ln() / stretch).collect();
    let [first, _, third, last] = slopes[..] else { return false };
    curve.points.len() >= NECK_READINGS
        && slopes.is_sorted()
        && first > NECK_SLOPES[0]
        && third > NECK_SLOPES[1]
        && last > NECK_GROWTH * first
}

/// Ends a tension test at its greatest load, where the neck starts. Says whether that cut anything.
pub fn cut_at_neck(curve: &mut Curve) -> bool {
    let count = curve.points.len();
    let load = |i: usize| curve.points[i].stress * (-curve.points[i].strain).exp();
    let neck = (0..count).max_by(|&a, &b| load(a).total_cmp(&load(b))).unwrap_or(0);
    curve.retain(|i| i <= neck);
    curve.points.len() < count
}
