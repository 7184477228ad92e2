//! A recorded stroke as legs of steady travel, between which the die pauses or changes speed.

use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::readings::{Readings, straight_pieces};
use crate::common::numeric::interpolate;
use crate::common::{Result, error, require};
use crate::data::read::read_stroke;
use crate::runtime::model::Interval;

/// Of the whole stroke: the finest detail that can begin a leg.
const FINEST_DETAIL: f64 = 1e-3;
/// A leg ends where the speed changes at once by more than this factor.
const SPEED_JUMP: f64 = 1.2;
/// A short piece that is this many times slower than its neighbour may be a pause.
const STANDSTILL: f64 = 10.0;
/// A speed is trusted only over this many times the jitter.
const SPEED_BASE: f64 = 3.0;
/// Of a stroke: one that is a rounding error past a leg's end is still in that leg.
const ROUNDING: f64 = 1e-9;

/// Stroke against time. Both count from first contact, and neither falls.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StrokeHistory {
    times: Vec<f64>,
    strokes: Vec<f64>,
    /// Within each, both rise. The die rests from one's last time to the next one's first.
    #[serde(skip)]
    legs: Vec<Range<usize>>,
    /// Past the last leg's end, if the die crept on after it, mm.
    #[serde(skip)]
    furthest: f64,
    /// From crest to trough, mm.
    #[serde(skip)]
    jitter: f64,
}

impl StrokeHistory {
    /// From readings in s and mm, joined by straight lines. The stroke counts from the first reading
    /// and may have either sign. Jitter is averaged out, a die that draws back pauses until it
    /// returns, and what follows the furthest stroke is dropped.
    pub fn new(times: &[f64], strokes: &[f64]) -> Result<Self> {
        require!(
            times.len() == strokes.len()
                && times.len() >= 2
                && times.iter().chain(strokes).all(|x| x.is_finite()),
            "the stroke history is unusable",
            "it needs two or more readings, each a time and a stroke"
        );
        if let Some(pair) = times.windows(2).find(|pair| pair[1] < pair[0]) {
            let (before, after) = (pair[0], pair[1]);
            return Err(error!("time falls from {before} to {after} s", "give one test, in order"));
        }
        let Some(Readings { points, jitter }) = Readings::cleaned(times, strokes) else {
            return Err(error!("in the stroke history the die never moves", "check its columns"));
        };
        let legs = legs_of(&points, jitter);
        let (contact, furthest) = (points[legs[0][0]][0], points[points.len() - 1][1]);
        let mut history =
            Self { times: Vec::new(), strokes: Vec::new(), legs: Vec::new(), furthest, jitter };
        for [first, last] in legs {
            let start = history.times.len();
            for same in points[first..=last].chunk_by(|a, b| a[1] == b[1]) {
                // A reading that repeats, as on a coarse gauge, is truest half-way through.
                let [time, stroke] = [points[first], points[last]]
                    .into_iter()
                    .find(|end| end[1] == same[0][1])
                    .unwrap_or([(same[0][0] + same[same.len() - 1][0]) / 2.0, same[0][1]]);
                history.times.push(time - contact);
                history.strokes.push(stroke);
            }
            history.legs.push(start..history.times.len());
        }
        Ok(history)
    }

    /// From a file with the columns `time_s` and `stroke_mm`, or the same in other units.
    pub fn read(path: &Path) -> Result<Self> {
        let [times, strokes] = read_stroke(path)?;
        Self::new(&times, &strokes).map_err(|why| why.in_file(path))
    }

    /// The furthest stroke, mm.
    pub fn last_stroke(&self) -> f64 {
        self.furthest
    }

    /// Where one leg meets the next, short of `last_stroke`.
    pub(super) fn breaks(&self, last_stroke: f64) -> impl Iterator<Item = Break> {
        let between = |next: &Range<usize>| Break {
            stroke: self.strokes[next.start - 1],
            rest: Interval { min: self.times[next.start - 1], max: self.times[next.start] },
            warming: 0.0,
        };
        self.legs[1..].iter().map(between).filter(move |at| is_past(last_stroke, at.stroke))
    }

    /// When a stroke is first reached.
    pub(super) fn time_at(&self, stroke: f64) -> f64 {
        let (times, strokes) = self.leg_at(stroke);
        interpolate(strokes, times, stroke.clamp(strokes[0], strokes[strokes.len() - 1]))
    }

    /// The mean speed between two strokes of one leg.
    pub(super) fn speed_over(&self, first: f64, last: f64) -> f64 {
        let middle = (first + last) / 2.0;
        let (times, strokes) = self.leg_at(middle);
        let (start, end) = (strokes[0], strokes[strokes.len() - 1]);
        // Jitter blurs where a leg begins and ends.
        let margin = self.jitter.min((end - start) / 4.0);
        let (start, end) = (start + margin, end - margin);
        let base = (last - first).max(SPEED_BASE * self.jitter).min(end - start);
        let from = (middle - base / 2.0).min(end - base).max(start);
        base / (interpolate(strokes, times, from + base) - interpolate(strokes, times, from))
    }

    /// The times and strokes of the first leg that reaches `stroke`.
    fn leg_at(&self, stroke: f64) -> (&[f64], &[f64]) {
        let passed = self.legs.partition_point(|leg| is_past(stroke, self.strokes[leg.end - 1]));
        let leg = &self.legs[passed.min(self.legs.len() - 1)];
        (&self.times[leg.clone()], &self.strokes[leg.clone()])
    }
}

/// A place where the die pauses, or changes speed at once.
#[derive(Clone, Copy)]
pub(super) struct Break {
    /// mm.
    pub stroke: f64,
    /// The times for which it stands there, s.
    pub rest: Interval,
    /// What the specimen and the dies are brought to meanwhile, as a change in degrees.
    pub warming: f64,
}

fn is_past(stroke: f64, mark: f64) -> bool {
    stroke > mark * (1.0 + ROUNDING)
}

/// The first and last point of each leg. Points are a time and a stroke.
fn legs_of(points: &[[f64; 2]], jitter: f64) -> Vec<[usize; 2]> {
    let end = points.len() - 1;
    let detail = jitter.max(FINEST_DETAIL * points[end][1]);
    let [duration, travel] =
        [0, 1].map(|axis| move |[a, b]: [usize; 2]| points[b][axis] - points[a][axis]);
    let speed = |piece| travel(piece) / duration(piece);
    let differ = |a, b, factor: f64| speed(a) > factor * speed(b) || speed(b) > factor * speed(a);
    // In a pause the die falls clearly behind one that moves on as slowly as it does nearby.
    let is_pause = |gap, nearby: f64| nearby * duration(gap) > 2.0 * travel(gap) + jitter;

    // Pieces too short to have a speed of their own are gaps, unless together they go far.
    let is_long = |piece: &[usize; 2]| travel(*piece) > detail.max(SPEED_BASE * jitter);
    let pieces = straight_pieces(points, detail);
    let runs = pieces.chunk_by(|a, b| !is_long(a) && !is_long(b) && !differ(*a, *b, STANDSTILL));
    let moving: Vec<[usize; 2]> =
        runs.map(|run| [run[0][0], run[run.len() - 1][1]]).filter(is_long).collect();
    let (Some(&first), Some(&last)) = (moving.first(), moving.last()) else {
        return vec![[0, end]];
    };
    let mut legs = Vec::new();
    let mut start = if is_pause([0, first[0]], speed(first)) { first[0] } else { 0 };
    for (&before, &after) in moving.iter().zip(&moving[1..]) {
        let gap = [before[1], after[0]];
        let [stops, resumes] = if is_pause(gap, speed(before).min(speed(after))) {
            gap
        } else if differ(before, after, SPEED_JUMP) {
            // What lies between belongs to the slower leg.
            [gap[usize::from(speed(before) < speed(after))]; 2]
        } else {
            continue;
        };
        legs.push([start, stops]);
        start = resumes;
    }
    legs.push([start, if is_pause([last[1], end], speed(last)) { last[1] } else { end }]);
    legs
}
