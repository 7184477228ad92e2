//! The relaxation of the load while the ram stands still after a hit.

use crate::common::numeric::{mean, quantile};

/// Readings are averaged in bins of log time, which also removes mains hum.
const BINS_PER_DECADE: f64 = 10.0;
/// As shares of the hit's travel: the ram has settled within the first of where it stays, and has left
/// beyond the second.
const SETTLED: f64 = 0.015;
const LEFT: f64 = 0.04;
/// The load rings for this many times as long as the ram takes to settle.
const RINGING: f64 = 3.0;
/// A change of so many degrees is a quench, or the next step of the cycle.
const OTHER_TEMPERATURE: f64 = 30.0;
/// Readings further than this from the hold's usual temperature show the control, not the metal.
const OFF_TEMPERATURE: f64 = 5.0;

/// The time since the hit ended, and the load as a share of its last. Each series starts at the hit's
/// last reading, and is positive in it; `temperatures` may be empty.
pub fn relaxation(
    times: &[f64],
    travels: &[f64],
    loads: &[f64],
    temperatures: &[f64],
    hit_travel: f64,
) -> Vec<[f64; 2]> {
    let mut furthest = f64::NEG_INFINITY;
    let is_held = |&row: &usize| {
        furthest = furthest.max(travels[row]);
        let is_other = temperatures
            .get(row)
            .is_some_and(|now| (now - temperatures[0]).abs() > OTHER_TEMPERATURE);
        travels[row] > furthest - LEFT * hit_travel && !is_other
    };
    let held: Vec<usize> = (1..times.len()).take_while(is_held).collect();
    let Some(&middle) = held.get(held.len() / 2) else { return Vec::new() };
    let settled = held.iter().find(|&&row| travels[row] > travels[middle] - SETTLED * hit_travel);
    let first =
        settled.map_or(0.0, |&row| if row > 1 { RINGING * (times[row] - times[0]) } else { 0.0 });
    let temperature = |row: usize| temperatures.get(row).copied().unwrap_or(0.0);
    let readings: Vec<[f64; 3]> = held
        .iter()
        .map(|&row| [(times[row] - times[0]).log10(), loads[row] / loads[0], temperature(row)])
        .filter(|at| at[0].is_finite() && at[0] >= first.log10())
        .collect();
    let bins: Vec<[f64; 3]> = readings
        .chunk_by(|a, b| (BINS_PER_DECADE * a[0]).floor() == (BINS_PER_DECADE * b[0]).floor())
        .map(|bin| std::array::from_fn(|column| mean(bin.iter().map(|at| at[column]))))
        .collect();
    if bins.is_empty() {
        return Vec::new();
    }
    let usual = quantile(bins.iter().map(|bin| bin[2]), 0.5);
    let isothermal = bins.iter().filter(|bin| (bin[2] - usual).abs() <= OFF_TEMPERATURE);
    isothermal.map(|&[log_time, load, _]| [10_f64.powf(log_time), load]).collect()
}
