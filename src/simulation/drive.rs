//! How the die moves.

use std::fmt;

use serde::Serialize;

use super::stroke::Break;
use super::{Cylinder, Pass, Schedule, StrokeHistory};
use crate::common::numeric::significant;
use crate::common::text::counted;
use crate::runtime::model::Interval;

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
    /// In passes, each at a constant true strain rate and at its own temperature.
    Schedule(Schedule),
}

impl Drive {
    /// When a stroke (mm) is first reached, in s from first contact.
    pub fn time_at(&self, specimen: Cylinder, stroke: f64) -> f64 {
        match self {
            Self::Rate(rate) => specimen.strain_at(stroke) / rate,
            Self::Speed(speed) => stroke / speed,
            Self::History(history) => history.time_at(stroke),
            Self::Schedule(schedule) => {
                let strain = specimen.strain_at(stroke);
                let (pass, first, time) = under_way(schedule, strain);
                time + (strain - first) / pass.rate
            }
        }
    }

    /// The mean speed in mm/s between two strokes that have no break between them.
    pub(super) fn speed_over(&self, specimen: Cylinder, first: f64, last: f64) -> f64 {
        match self {
            Self::History(history) => history.speed_over(first, last),
            Self::Schedule(schedule) => {
                let [from, to] = [first, last].map(|stroke| specimen.strain_at(stroke));
                (last - first) * under_way(schedule, from.midpoint(to)).0.rate / (to - from)
            }
            _ => (last - first) / (self.time_at(specimen, last) - self.time_at(specimen, first)),
        }
    }

    /// Where the die pauses or changes speed at once, short of `last_stroke`. A schedule ends with one.
    pub(super) fn breaks(&self, specimen: Cylinder, last_stroke: f64) -> Vec<Break> {
        match self {
            Self::History(history) => history.breaks(last_stroke).collect(),
            Self::Schedule(schedule) => {
                let after = |(index, (pass, strain, time)): (usize, (&Pass, f64, f64))| {
                    let (stroke, min) =
                        (specimen.stroke_at(strain + pass.strain), time + pass.strain / pass.rate);
                    Break {
                        stroke,
                        rest: Interval { min, max: min + pass.pause },
                        warming: schedule.temperature_after(index) - pass.temperature,
                    }
                };
                schedule.starts().enumerate().map(after).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The pass in which a strain is reached, with the strain and the time at which it began.
fn under_way(schedule: &Schedule, strain: f64) -> (&Pass, f64, f64) {
    let begun = schedule
        .starts()
        .enumerate()
        .take_while(|(index, start)| *index == 0 || start.1 < strain - 1e-12);
    begun.last().expect("a schedule has a pass").1
}

impl fmt::Display for Drive {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rate(rate) => write!(out, "constant true strain rate {rate} /s"),
            Self::Speed(speed) => write!(out, "constant speed {speed} mm/s"),
            Self::Schedule(schedule) => {
                write!(out, "{} as scheduled", counted(schedule.passes().len(), "blow"))
            }
            Self::History(history) => {
                let stroke = history.last_stroke();
                let pauses = history.breaks(stroke).filter(|at| at.rest.width() > 0.0).count();
                let [stroke, time] = [stroke, history.time_at(stroke)].map(|x| significant(x, 4));
                write!(out, "recorded stroke, {stroke} mm in {time} s")?;
                if pauses == 0 { Ok(()) } else { write!(out, " with {}", counted(pauses, "pause")) }
            }
        }
    }
}
