//! A test as a layout found it: in N, mm, MPa and s, but before its conditions and geometry are settled.

use std::path::PathBuf;

use super::facts::{Degrees, Facts};
use super::phrases::Phrase;
use super::vocabulary::{Meaning, PER_CENT, Quantity, Sense};
use crate::numeric::quantile;

/// A measured temperature.
#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// Of the first reading, which also carries the unit.
    pub start: Degrees,
    pub values: Vec<f64>,
}

impl Channel {
    /// `None` for a channel with gaps, or with the constant or absurd value that marks it unused.
    pub fn live(name: &str, meaning: Meaning, values: Vec<f64>) -> Option<Self> {
        let first = *values.first()?;
        let unused = first <= 0.0 && values.iter().all(|&value| value == first);
        if unused || !values.iter().all(|value| (-200.0..4000.0).contains(value)) {
            return None;
        }
        let start = quantile(values.iter().copied().take((values.len() / 100).max(1)), 0.5);
        Some(Self { name: name.to_owned(), start: Degrees::new(start, meaning.unit), values })
    }
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub path: PathBuf,
    /// The file's name within DATA.
    pub file: String,
    /// The file and the sheet.
    pub origin: String,
    /// Empty if the test has none but its conditions.
    pub name: String,
    /// From its columns, its header lines and its names, in that order.
    pub said: Phrase,
    /// What `deformation` and `load` hold.
    pub meanings: [Meaning; 2],
    /// Strain or stroke, positive.
    pub deformation: Vec<f64>,
    /// Stress or force, positive.
    pub load: Vec<f64>,
    /// Whether the file had them negative, which means compression.
    pub negative: bool,
    /// Whether it was cut from a machine's record.
    pub is_record: bool,
    /// These have one value per reading, or none.
    pub times: Vec<f64>,
    pub rates: Vec<f64>,
    pub forces: Vec<f64>,
    pub strokes: Vec<f64>,
    pub thermocouples: Vec<Channel>,
    /// The controller's set point at the start of the hit.
    pub programmed: Option<Degrees>,
}

impl Draft {
    /// Whether strain is in per cent with no word on its kind, as nominal strain usually is.
    pub fn is_bare_per_cent(&self) -> bool {
        matches!(
            self.meanings[0],
            Meaning { quantity: Quantity::Strain, sense: Sense::Unstated, unit: Some(PER_CENT) }
        )
    }

    /// What its labels say, bare numbers included.
    pub fn labelled(&self) -> Facts {
        self.said.stated.clone().or(&self.said.bare)
    }
}
