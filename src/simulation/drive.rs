//! How the die moves.

use std::fmt;

use serde::Serialize;

use super::stroke::Break;
use super::{Cylinder, StrokeHistory};
use crate::common::numeric::significant;
use crate::common::text::counted;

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
    /// When a stroke (mm) is first reached, in s from first contact.
    pub fn time_at(&self, specimen: Cylinder, stroke: f64) -> f64 {
        match self {
            Self::Rate(rate) => specimen.strain_at(stroke) / rate,
            Self::Speed(speed) => stroke / speed,
            Self::History(history) => history.time_at(stroke),
        }
    }

    /// The mean speed in mm/s between two strokes that have no break between them.
    pub(super) fn speed_over(&self, specimen: Cylinder, first: f64, last: f64) -> f64 {
        match self {
            Self::History(history) => history.speed_over(first, last),
            _ => (last - first) / (self.time_at(specimen, last) - self.time_at(specimen, first)),
        }
    }

    /// Where the die pauses or changes speed at once, short of `last_stroke`.
    pub(super) fn breaks(&self, last_stroke: f64) -> Vec<Break> {
        match self {
            Self::History(history) => history.breaks(last_stroke).collect(),
            _ => Vec::new(),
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
                let pauses = history.breaks(stroke).filter(|at| at.rest.width() > 0.0).count();
                let [stroke, time] = [stroke, history.time_at(stroke)].map(|x| significant(x, 4));
                write!(out, "recorded stroke, {stroke} mm in {time} s")?;
                if pauses == 0 { Ok(()) } else { write!(out, " with {}", counted(pauses, "pause")) }
            }
        }
    }
}
