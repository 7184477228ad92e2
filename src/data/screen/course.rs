//! Faults in the course of one curve: a jump, a late rise, an early end.

use super::resolution::Resolution;
use super::spikes::{step, usual_step};
use super::{Finding, FindingKind, percent};
use crate::common::numeric::{mean, quantile, significant};
use crate::common::{Setting, text};
use crate::data::curves::{Curve, Profile};

/// A jump is a step of this much in ln stress, and so many times the steps beside it and the noise.
const LEAST_JUMP: f64 = 0.1;
const OVER_NEIGHBOURS: f64 = 3.0;
const OVER_NOISE: f64 = 4.0;
/// It lasts: the readings after it keep most of it, up to this many.
const LASTING: usize = 10;
/// Up to this strain, yielding makes real steps.
const YIELDING: f64 = 0.12;

/// On a plateau d ln stress / d strain is under this, over this many of a profile's intervals.
const PLATEAU_SLOPE: f64 = 0.04;
const PLATEAU_NODES: usize = 6;
/// A curve that never stops hardening has a late rise if it ends this many times steeper than it was.
const STEEPENING: f64 = 3.0;
/// A late rise gains this much in ln stress. It begins where it has gained the second figure.
const LEAST_RISE: f64 = 0.06;
const ONSET: f64 = 0.01;

/// A short test ends before this share of the usual last strain.
const SHORT: f64 = 0.55;

/// A strain to give as `--max-strain`, at or a little before this one.
fn round_down(strain: f64) -> f64 {
    let steps = if strain < 0.3 { 100.0 } else { 20.0 };
    (strain * steps + 1e-9).floor() / steps
}

pub(super) fn jump(index: usize, curve: &Curve, resolution: Resolution) -> Option<Finding> {
    let points = curve.loading();
    let jump_after = |i: usize| {
        let ratio = points[i + 1].stress / points[i].stress;
        if points[i].strain < YIELDING || (ratio - 1.0).abs() < 0.9 * LEAST_JUMP {
            return None;
        }
        let (size, before, after) = (ratio.ln(), step(points, i - 1)?, step(points, i + 1));
        let beside = before.abs().max(after.map_or(1.5 * before.abs(), f64::abs));
        let reach = (points.len() / 50).clamp(1, LASTING);
        let level =
            |range: std::ops::Range<usize>| mean(points[range].iter().map(|point| point.stress));
        let kept = (level(i + 1..(i + 1 + reach).min(points.len()))
            / level((i + 1).saturating_sub(reach)..i + 1))
        .ln();
        // Steeper softening at the very end is common, and cannot be told from a step.
        let is_jump = (after.is_some() || size > 0.0)
            && size.is_finite()
            && size.abs() > LEAST_JUMP.max(OVER_NEIGHBOURS * beside)
            && resolution.shows(size, points[i].stress)
            && kept / size > 0.8
            && size.abs() > OVER_NOISE * usual_step(points, &(i..i + 1));
        is_jump.then_some((i, size))
    };
    let (i, size) = (1..points.len().saturating_sub(1)).find_map(jump_after)?;
    let strain = points[i].strain;
    let message = text![
        "the stress jumps ",
        if size > 0.0 { "up" } else { "down" },
        " by ",
        percent(size),
        " % after strain ",
        significant(strain, 3),
        "; check the source, or give ",
        Setting::MaxStrain.with(round_down(strain))
    ];
    Some(Finding::new(FindingKind::Jump, index, curve, message).at(strain))
}

pub(super) fn late_rise(
    index: usize,
    curve: &Curve,
    profile: &Profile,
    resolution: Resolution,
) -> Option<Finding> {
    let Profile { strains, logs } = profile;
    let last = logs.len() - 1;
    let slope = |from: usize| {
        (logs[from + PLATEAU_NODES] - logs[from]) / (strains[from + PLATEAU_NODES] - strains[from])
    };
    let end = last - PLATEAU_NODES;
    let plateau = (0..=end).rfind(|&from| slope(from) < PLATEAU_SLOPE).or_else(|| {
        let flattest = (0..end).min_by(|&a, &b| slope(a).total_cmp(&slope(b)))?;
        (slope(end) > STEEPENING * slope(flattest)).then_some(flattest + PLATEAU_NODES / 2)
    })?;
    let trough = (plateau..=last).min_by(|&a, &b| logs[a].total_cmp(&logs[b]))?;
    let rise = logs[last] - logs[trough];
    if rise < LEAST_RISE || !resolution.shows(rise, logs[trough].exp()) {
        return None;
    }
    let onset = strains[(trough..=last).rfind(|&i| logs[i] <= logs[trough] + ONSET)?];
    let cause = match curve.corrections.friction {
        None => "usually by friction",
        Some(_) => "perhaps by more friction than was removed",
    };
    let message = text![
        "after a plateau or peak the stress rises by ",
        percent(rise),
        " % from strain {onset:.2}, {cause}. The rise is not continued past the data; ",
        Setting::MaxStrain.with(round_down(onset)),
        " leaves it out"
    ];
    Some(Finding::new(FindingKind::LateRise, index, curve, message).at(onset))
}

pub(super) fn short_tests(curves: &[Curve], profiles: &[Option<Profile>]) -> Vec<Finding> {
    let ends = || {
        profiles
            .iter()
            .enumerate()
            .filter_map(|(index, profile)| Some((index, profile.as_ref()?.last_strain())))
    };
    if ends().count() < 3 {
        return Vec::new();
    }
    let usual = quantile(ends().map(|(_, end)| end), 0.25);
    let finding = |(index, end): (usize, f64)| {
        let message = format!(
            "it ends at strain {}, and most tests reach {}; beyond its end the fit follows its \
             neighbours. Check that the file is whole",
            significant(end, 2),
            significant(usual, 2)
        );
        Finding::new(FindingKind::Short, index, &curves[index], message).at(end)
    };
    ends().filter(|&(_, end)| end < SHORT * usual).map(finding).collect()
}
