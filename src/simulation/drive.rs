//! How the die moves.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::Specimen;
use crate::error::require;
use crate::numeric::{interval_of, make_rising, significant};
use crate::{Error, Result, lab};

/// How the die moves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Drive {
    /// At a constant true strain rate, 1/s.
    Rate(f64),
    /// At a constant speed, mm/s.
    Speed(f64),
    /// As it was recorded.
    History(StrokeHistory),
}

impl Drive {
    /// When a stroke (mm) is reached, in s from first contact.
    pub fn time_at(&self, specimen: Specimen, stroke: f64) -> f64 {
        match self {
            Self::Rate(rate) => specimen.strain_at(stroke) / rate,
            Self::Speed(speed) => stroke / speed,
            Self::History(history) => history.time_at(stroke),
        }
    }
}

impl fmt::Display for Drive {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rate(rate) => write!(out, "constant true strain rate {rate} /s"),
            Self::Speed(speed) => write!(out, "constant speed {speed} mm/s"),
            Self::History(history) => {
                let stroke = history.last_stroke();
                let [stroke, time] = [stroke, history.time_at(stroke)].map(|x| significant(x, 4));
                write!(out, "recorded stroke, {stroke} mm in {time} s")
            }
        }
    }
}

/// Stroke against time, both strictly ascending from 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StrokeHistory {
    times: Vec<f64>,
    strokes: Vec<f64>,
}

impl StrokeHistory {
    /// From readings in s and mm. Both count from the first reading, the stroke may have either
    /// sign, jitter is averaged out, and what follows the furthest stroke is dropped.
    pub fn new(times: &[f64], strokes: &[f64]) -> Result<Self> {
        require!(
            times.len() == strokes.len()
                && times.len() >= 2
                && times.iter().chain(strokes).all(|x| x.is_finite()),
            "a stroke history needs two or more readings, each a time and a stroke"
        );
        if let Some(pair) = times.windows(2).find(|pair| pair[1] < pair[0]) {
            let (before, after) = (pair[0], pair[1]);
            require!(false, "time falls from {before} to {after} s; give one test, in order");
        }
        let travel = |i: usize| strokes[i] - strokes[0];
        let further = |a: usize, b: usize| if travel(b).abs() > travel(a).abs() { b } else { a };
        let last = (0..times.len()).fold(0, further);
        let mut rising: Vec<f64> = (0..=last).map(|i| travel(i) * travel(last).signum()).collect();
        make_rising(&mut rising, &vec![1.0; last + 1]);

        // The clock starts when the die last stood at its first place.
        let start = rising.partition_point(|&stroke| stroke <= 0.0).saturating_sub(1);
        let readings: Vec<[f64; 2]> =
            (start + 1..=last).map(|i| [times[i] - times[start], rising[i]]).collect();
        let mut history = Self { times: vec![0.0], strokes: vec![0.0] };
        let mut latest = 0.0;
        // A reading that repeats, as on a coarse gauge, is truest half-way through.
        for same in readings.chunk_by(|a, b| a[1] == b[1]) {
            let (time, stroke) = ((same[0][0] + same[same.len() - 1][0]) / 2.0, same[0][1]);
            if time > latest {
                history.times.push(time);
                history.strokes.push(stroke);
                latest = time;
            } else if let [_, .., furthest] = &mut history.strokes[..] {
                *furthest = stroke;
            }
        }
        require!(latest > 0.0, "in the stroke history the die never moves; check its columns");
        Ok(history)
    }

    /// From a file with the columns `time_s` and `stroke_mm`, or the same in other units.
    pub fn read(path: &Path) -> Result<Self> {
        let [times, strokes] = lab::read_stroke(path)?;
        Self::new(&times, &strokes).map_err(|why| Error::in_file(path, why.to_string()))
    }

    /// The furthest stroke, mm.
    pub fn last_stroke(&self) -> f64 {
        self.strokes[self.strokes.len() - 1]
    }

    fn time_at(&self, stroke: f64) -> f64 {
        interpolate(&self.strokes, &self.times, stroke)
    }
}

/// The straight line through the two of the points (x, y) that are nearest to `at`.
pub(crate) fn interpolate(x: &[f64], y: &[f64], at: f64) -> f64 {
    let i = interval_of(x, at);
    match x.get(i + 1) {
        Some(next) if *next > x[i] => y[i] + (y[i + 1] - y[i]) * (at - x[i]) / (next - x[i]),
        _ => y[i],
    }
}
