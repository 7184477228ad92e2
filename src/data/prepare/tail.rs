//! Drops what follows the hit: unloading, and relaxation while the ram stops.

use crate::common::numeric::{mean, quantile};
use crate::data::curves::{Curve, Point};

/// A tail lies within this last share of the strain.
const LONGEST: f64 = 0.12;
/// Flow softens by less than this in d ln stress / d strain, plus twice what it did just before.
/// The second figure is for a machine's record, whose ram may come to rest gradually.
const STEEPEST_SOFTENING: [f64; 2] = [1.0, 0.5];
/// A tail loses this much in ln stress, and this many times the scatter before it.
const LEAST_FALL: f64 = 0.03;
const OVER_SCATTER: f64 = 5.0;

/// An unloading may be longer: it starts where ln stress falls with strain by the first figure, and
/// falls by the second over its first third, as no softening does. It loses at least the third.
const UNLOADING: [f64; 3] = [2.5, 4.0, 0.2];

/// The stress before it is the median of so many readings.
const LEVEL_READINGS: usize = 5;

/// Against this slope, a curve climbs while it flows and falls in its tail. The lesser of two
/// readings is not fooled by a spike.
fn knee(points: &[Point], from: usize, steepest: f64) -> Option<usize> {
    let height =
        |i: usize| points[i].stress.min(points[i - 1].stress).ln() + steepest * points[i].strain;
    let heights =
        (from.max(1)..points.len()).map(|i| (i, height(i))).filter(|pair| !pair.1.is_nan());
    heights.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(knee, _)| knee)
}

/// The last reading before an unloading in the second half of the strain, if there is one.
fn last_loaded(points: &[Point]) -> Option<usize> {
    let (first, last) = (points.first()?, points.last()?);
    let half = points.iter().position(|point| point.strain > first.strain.midpoint(last.strain))?;
    let knee = knee(points, half, UNLOADING[0]).filter(|&knee| knee > half)?;
    // The knee may be a spike of two readings, which a fall follows too.
    let before = &points[knee.saturating_sub(LEVEL_READINGS - 1)..=knee];
    let level = quantile(before.iter().map(|point| point.stress), 0.5);
    let top = Point { stress: points[knee].stress.min(level), ..points[knee] };
    let third = points[knee..]
        .iter()
        .find(|point| 3.0 * (point.strain - top.strain) >= last.strain - top.strain)?;
    let is_abrupt = (top.stress / third.stress).ln() > UNLOADING[1] * (third.strain - top.strain);
    (is_abrupt && (top.stress / last.stress).ln() > UNLOADING[2]).then_some(knee)
}

/// The last reading of steady flow, if a tail follows it.
fn last_flowing(points: &[Point], is_record: bool) -> Option<usize> {
    let (first, last) = (points.first()?, points.last()?);
    let width = last.strain - first.strain;
    let [early, middle, late] = [3.0, 2.0, 1.0].map(|count| {
        points
            .iter()
            .rposition(|point| point.strain < last.strain - count * LONGEST * width)
            .map_or(0, |i| i + 1)
    });
    if early == middle || middle == late {
        return None;
    }
    let centre = |part: &[Point]| {
        [|p: &Point| p.strain, |p: &Point| p.stress].map(|of| mean(part.iter().map(of)))
    };
    let (a, b) = (centre(&points[early..middle]), centre(&points[middle..late]));
    let trend = (b[1] / a[1]).ln() / (b[0] - a[0]);
    let steepest = STEEPEST_SOFTENING[usize::from(is_record)] - 2.0 * trend.min(0.0);
    let off_trend =
        |point: &Point| (point.stress / b[1] - 1.0 - trend * (point.strain - b[0])).abs();
    let scatter = mean(points[middle..late].iter().map(off_trend));

    let knee = knee(points, late, steepest)?;
    let fall = (points[knee].stress / last.stress).ln();
    let is_steep = fall > 2.0 * steepest * (last.strain - points[knee].strain);
    (is_steep && fall > LEAST_FALL.max(OVER_SCATTER * scatter)).then_some(knee)
}

/// Says how many readings went.
pub fn cut(curve: &mut Curve) -> usize {
    let (count, loading) = (curve.points.len(), curve.loading());
    let loading = last_loaded(loading).map_or(loading, |knee| &loading[..=knee]);
    let end = last_flowing(loading, curve.stage.is_record()).map_or(loading.len(), |knee| knee + 1);
    curve.retain(|i| i < end);
    count - end
}
