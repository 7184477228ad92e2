//! Readings that leave their curve and return to it.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::resolution::Resolution;
use super::{Finding, FindingKind, percent};
use crate::common::numeric::{quantile, significant};
use crate::common::text::counted;
use crate::common::{Setting, text};
use crate::data::curves::{Curve, Point};

/// A spike stands out of both neighbours by this much in ln stress. A curve of few readings may
/// have a real peak in one of them, and needs the second figure.
const LEAST_HEIGHT: [f64; 2] = [0.06, 0.12];
/// With only one neighbour to go by.
const LEAST_HEIGHT_AT_END: f64 = 0.25;
const FEW_READINGS: usize = 15;
/// A real peak's flanks go on falling. A spike is this many times the steps beside it.
const OVER_FLANKS: f64 = 2.5;
/// It is also this many times the usual step among the readings around it.
const OVER_NOISE: f64 = 7.0;
const NOISE_REACH: usize = 15;
/// A spike has at most this many readings, and if several, covers at most this share of the strain.
const LONGEST: usize = 5;
const WIDEST: f64 = 0.06;
/// The load is being taken up over this much strain, and may read anything.
const SEATING: f64 = 0.01;
/// If this share of the curves, and at least so many, have a spike at one strain, that whole
/// column of the table is wrong.
const BLOCK_SHARE: f64 = 0.4;
const BLOCK_CURVES: usize = 4;

#[derive(Clone, Debug)]
struct Spike {
    readings: Range<usize>,
    /// In ln stress; negative for a dip.
    height: f64,
}

/// The change in ln stress from reading `i` to the next, if both exist.
pub(super) fn step(points: &[Point], i: usize) -> Option<f64> {
    Some((points.get(i.checked_add(1)?)?.stress / points[i].stress).ln())
}

/// The usual size of a step near some readings, without the steps that touch them.
pub(super) fn usual_step(points: &[Point], readings: &Range<usize>) -> f64 {
    let before = readings.start.saturating_sub(NOISE_REACH)..readings.start.saturating_sub(1);
    let around = before.chain(readings.end..readings.end + NOISE_REACH);
    let steps: Vec<f64> = around.filter_map(|i| step(points, i)).map(f64::abs).collect();
    // In a short table the steps are the curve's course, not its noise.
    if points.len() < FEW_READINGS { 0.0 } else { quantile(steps, 0.5) }
}

/// The spike that these readings are, if they are one.
fn judge(points: &[Point], readings: Range<usize>) -> Option<Spike> {
    let before = readings.start.checked_sub(1).map(|i| points[i].stress);
    let after = points.get(readings.end).map(|point| point.stress);
    let (a, b) = (before.or(after)?, after.or(before)?);
    let ratios = points[readings.clone()]
        .iter()
        .map(|point| point.stress / point.stress.clamp(a.min(b), a.max(b)));
    let (low, high) =
        ratios.fold((f64::INFINITY, 0.0f64), |(low, high), x| (low.min(x), high.max(x)));
    let height = if low > 1.0 { low.ln() } else { high.min(1.0).ln() };
    let least = match (before, after) {
        // A low first reading is hardening.
        (None, _) if height < 0.0 => return None,
        (None, _) | (_, None) => LEAST_HEIGHT_AT_END,
        _ => LEAST_HEIGHT[usize::from(points.len() < FEW_READINGS)],
    };
    let flanks = [readings.start.wrapping_sub(2), readings.end]
        .map(|i| step(points, i).map_or(0.0, f64::abs));
    // Beside a second spike, or the first hardening, one calm flank must do.
    let flank = if height.abs() > 2.0 * LEAST_HEIGHT_AT_END {
        flanks[0].min(flanks[1])
    } else {
        flanks[0].max(flanks[1])
    };
    let flank = if before.and(after).is_some() { flank } else { 1.5 * (flanks[0] + flanks[1]) };
    let is_spike = height.is_finite()
        && height.abs() > least.max(OVER_FLANKS * flank)
        && height.abs() > OVER_NOISE * usual_step(points, &readings);
    is_spike.then_some(Spike { readings, height })
}

fn spikes_of(points: &[Point], resolution: Resolution) -> Vec<Spike> {
    let [first, _, _, .., last] = points else { return Vec::new() };
    let seated = points.iter().position(|point| point.strain >= SEATING).unwrap_or(points.len());
    let widest = WIDEST * (last.strain - first.strain);
    let is_leap = |i: usize| {
        i == 0
            || !(1.0 - LEAST_HEIGHT[0] / 2.0..1.0 + LEAST_HEIGHT[0] / 2.0)
                .contains(&(points[i].stress / points[i - 1].stress))
    };
    let mut candidates = Vec::new();
    for start in (seated..points.len()).filter(|&i| is_leap(i)) {
        let is_narrow = |&end: &usize| {
            end == start + 1
                || start > 0
                    && end < points.len()
                    && points[end - 1].strain - points[start].strain <= widest
        };
        let ends = (start + 1..=start + LONGEST).take_while(is_narrow);
        candidates.extend(ends.filter_map(|end| judge(points, start..end)));
    }
    candidates.retain(|spike| resolution.shows(spike.height, points[spike.readings.start].stress));
    // The readings beside a spike look like dips, so the greater excursion has the first word.
    let usual =
        quantile(points.iter().step_by(points.len() / 256 + 1).map(|point| point.stress), 0.5);
    let excursion = |spike: &Spike| (points[spike.readings.start].stress / usual).ln().abs();
    candidates.sort_by(|a, b| excursion(b).total_cmp(&excursion(a)));
    let mut taken = vec![false; if candidates.is_empty() { 0 } else { points.len() + 1 }];
    candidates.retain(|Spike { readings, .. }| {
        let is_free = !taken[readings.start.saturating_sub(1)..=readings.end].contains(&true);
        if is_free {
            taken[readings.clone()].fill(true);
        }
        is_free
    });
    candidates
}

/// A strain at which a table's whole column is wrong.
struct Block {
    strain: f64,
    curves: usize,
    greatest: f64,
}

/// The spikes of a set of curves.
pub(crate) struct Spikes {
    by_curve: Vec<Vec<Spike>>,
    blocks: Vec<Block>,
}

impl Spikes {
    pub fn find(curves: &[Curve]) -> Self {
        let resolution = Resolution::of(curves);
        let mut by_curve: Vec<Vec<Spike>> =
            curves.par_iter().map(|curve| spikes_of(curve.loading(), resolution)).collect();
        let strain_of = |curve: &Curve, spike: &Spike| curve.points[spike.readings.start].strain;
        let mut heights: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
        for (curve, spikes) in curves.iter().zip(&by_curve) {
            for spike in spikes {
                heights.entry(strain_of(curve, spike).to_bits()).or_default().push(spike.height);
            }
        }
        let least = BLOCK_CURVES.max((BLOCK_SHARE * curves.len() as f64).ceil() as usize);
        let block = |(strain, heights): (u64, Vec<f64>)| Block {
            strain: f64::from_bits(strain),
            curves: heights.len(),
            greatest: heights.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0),
        };
        let blocks: Vec<Block> =
            heights.into_iter().filter(|(_, heights)| heights.len() >= least).map(block).collect();
        for (curve, spikes) in curves.iter().zip(&mut by_curve) {
            spikes
                .retain(|spike| blocks.iter().all(|block| block.strain != strain_of(curve, spike)));
        }
        Self { by_curve, blocks }
    }

    /// Takes them out of the curve that had this index, and says how many readings went.
    pub fn remove(&self, index: usize, curve: &mut Curve) -> usize {
        let in_block = |point: &Point| self.blocks.iter().any(|block| block.strain == point.strain);
        let mut wrong: Vec<bool> = curve.points.iter().map(in_block).collect();
        self.by_curve[index].iter().for_each(|spike| wrong[spike.readings.clone()].fill(true));
        let count = wrong.iter().filter(|&&wrong| wrong).count();
        // Whole curves go only on the user's word.
        if count == wrong.len() {
            return 0;
        }
        curve.retain(|i| !wrong[i]);
        count
    }

    /// `is_mended` says of a curve whether its spikes are about to be removed.
    pub fn findings(&self, curves: &[Curve], is_mended: impl Fn(&Curve) -> bool) -> Vec<Finding> {
        let size = |height: f64| {
            format!("{} % too {}", percent(height), if height > 0.0 { "high" } else { "low" })
        };
        let outcome = |is_mended: bool| match is_mended {
            true => text![
                "left out of the fit; check the source (",
                Setting::Skip.with("spikes"),
                " keeps such readings)"
            ],
            false => text!("kept as asked, and will bend the fit; correct the source"),
        };
        let of_block = |&Block { strain, curves: count, greatest }: &Block| {
            let message = text![
                "at strain {strain}, {count} of ",
                curves.len(),
                " tests spike, up to ",
                size(greatest),
                ". All readings at that strain are ",
                outcome(curves.iter().all(&is_mended))
            ];
            Finding::general(FindingKind::Spike, message).at(strain)
        };
        let of_curve = |(index, (curve, spikes)): (usize, (&Curve, &Vec<Spike>))| {
            let worst = spikes.iter().max_by(|a, b| a.height.abs().total_cmp(&b.height.abs()))?;
            let strain = curve.points[worst.readings.start].strain;
            let others = match spikes.len() - 1 {
                0 => ". It is".to_owned(),
                others => format!(", and {}. They are", counted(others, "lesser one")),
            };
            let message = text![
                "a spike at strain ",
                significant(strain, 3),
                ", ",
                size(worst.height),
                "{others} ",
                outcome(is_mended(curve))
            ];
            Some(Finding::new(FindingKind::Spike, index, curve, message).at(strain))
        };
        let singles = curves.iter().zip(&self.by_curve).enumerate().filter_map(of_curve);
        self.blocks.iter().map(of_block).chain(singles).collect()
    }
}
