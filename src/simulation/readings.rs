//! From a gauge's readings to the stroke that the specimen feels.

use crate::common::numeric::{interpolate, make_rising};

/// Of the whole stroke. Noise shows at a fine scale, and slow hum only at one near its own size.
const SCALES: [f64; 4] = [1e-4, 3e-4, 1e-3, 3e-3];
/// Of the whole stroke: any larger wobble is a movement of the die.
const LARGEST_JITTER: f64 = 0.02;
/// Fewer wobbles than this are movements too.
const FEWEST_WOBBLES: usize = 10;
/// The largest wobbles of white noise are about this many times the median one.
const JITTER_PER_WOBBLE: f64 = 2.0;
/// Jitter is measured on about this many readings.
const SAMPLE: usize = 4096;

pub(super) struct Readings {
    /// Time, which rises, and stroke, which starts at 0 and never falls.
    pub points: Vec<[f64; 2]>,
    /// From crest to trough, mm.
    pub jitter: f64,
}

impl Readings {
    /// From first contact to the furthest stroke, if the die moves at all. Times must not fall.
    pub fn cleaned(times: &[f64], strokes: &[f64]) -> Option<Self> {
        let travel = |i: usize| strokes[i] - strokes[0];
        let further = |a: usize, b: usize| if travel(b).abs() > travel(a).abs() { b } else { a };
        let last = (0..times.len()).fold(0, further);
        if times[last] == times[0] {
            return None;
        }
        let point = |i: usize| [times[i], travel(i) * travel(last).signum()];
        let all: Vec<[f64; 2]> = (0..=last).map(point).collect();
        let jitter = jitter_of(&all);
        // Of readings that share a tick of the clock, the last counts.
        let ticks = all.chunk_by(|a, b| a[0] == b[0]);
        let mut points: Vec<[f64; 2]> = ticks.map(|tick| tick[tick.len() - 1]).collect();
        points[0] = all[0];

        let mut points = without_retreats(&points, jitter);
        let mut rising: Vec<f64> = points.iter().map(|point| point[1]).collect();
        make_rising(&mut rising, &vec![1.0; points.len()]);
        points.iter_mut().zip(rising).for_each(|(point, stroke)| point[1] = stroke);
        // The clock starts when the die last stood at its first place.
        points.drain(..points.partition_point(|point| point[1] <= 0.0).saturating_sub(1));
        points[0][1] = 0.0;
        Some(Self { points, jitter })
    }
}

/// How far the middle point's stroke lies above the line through the other two.
fn above_chord([first, middle, last]: [[f64; 2]; 3]) -> f64 {
    if last[0] == first[0] {
        return 0.0;
    }
    let share = (middle[0] - first[0]) / (last[0] - first[0]);
    middle[1] - first[1] - share * (last[1] - first[1])
}

/// The ends of chords that stay within `tolerance` of the strokes, in order (Douglas and Peucker).
pub(super) fn straight_pieces(points: &[[f64; 2]], tolerance: f64) -> Vec<[usize; 2]> {
    let (mut pieces, mut open) = (Vec::new(), vec![[0, points.len() - 1]]);
    while let Some([first, last]) = open.pop() {
        let distance = |i: usize| above_chord([points[first], points[i], points[last]]).abs();
        match (first + 1..last).max_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            Some(corner) if distance(corner) > tolerance => {
                open.extend([[corner, last], [first, corner]]);
            }
            _ => pieces.push([first, last]),
        }
    }
    pieces
}

/// Noise, hum and a coarse gauge or clock bend the record one way and at once the other, many times.
fn jitter_of(points: &[[f64; 2]]) -> f64 {
    let whole = points[points.len() - 1][1];
    // Only the ends of a standstill count, or a long pause would fill the sample.
    let levels = points.chunk_by(|a, b| a[1] == b[1]);
    let mut ends: Vec<[f64; 2]> = levels.flat_map(|same| [same[0], same[same.len() - 1]]).collect();
    ends.dedup();
    let sample: Vec<_> = ends.iter().copied().step_by(ends.len().div_ceil(SAMPLE)).collect();
    let bend =
        |pair: &[[usize; 2]]| above_chord([pair[0][0], pair[0][1], pair[1][1]].map(|i| sample[i]));
    let jitter_at = |scale: f64| {
        let bends: Vec<f64> =
            straight_pieces(&sample, scale * whole).windows(2).map(bend).collect();
        let zigzags = bends.windows(2).filter(|pair| pair[0] * pair[1] < 0.0);
        let sizes = zigzags.map(|pair| pair[0].abs().max(pair[1].abs()));
        let mut wobbles: Vec<f64> = sizes.filter(|&size| size < LARGEST_JITTER * whole).collect();
        wobbles.sort_by(f64::total_cmp);
        (wobbles.len() >= FEWEST_WOBBLES).then(|| JITTER_PER_WOBBLE * wobbles[wobbles.len() / 2])
    };
    SCALES.into_iter().filter_map(jitter_at).fold(0.0, f64::max)
}

/// The specimen keeps its height from when the die draws back until it touches again. The last
/// point is the furthest.
fn without_retreats(mut points: &[[f64; 2]], jitter: f64) -> Vec<[f64; 2]> {
    let mut felt = Vec::new();
    while let Some(&[time, furthest]) = points.first() {
        let behind;
        (behind, points) =
            points.split_at(points.iter().take_while(|at| at[1] <= furthest).count());
        if behind.iter().all(|point| furthest - point[1] <= jitter) {
            felt.extend(behind);
            continue;
        }
        let (away, back) = (behind[behind.len() - 1], points[0]);
        let touches = interpolate(&[away[1], back[1]], &[away[0], back[0]], furthest);
        felt.push([time, furthest]);
        felt.extend((touches < back[0]).then_some([touches, furthest]));
    }
    felt
}
