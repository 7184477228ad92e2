//! The model as a solver sees it: a volume, what material it is, and where it was tested.

mod file;
pub(crate) mod range;

use std::path::Path;

pub use file::{Attachments, FORMAT_VERSION, ModelError, Refusal};
pub use range::*;
use serde::{Deserialize, Serialize};

use crate::runtime::kinetics::{Kinetics, Memory};
use crate::runtime::units::HostUnits;
use crate::runtime::volume::Volume;

/// The user's words on what was tested. Every export repeats them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Material {
    /// The alloy's name.
    pub name: String,
    /// Anything else: heat, batch, source.
    pub note: String,
}

impl Material {
    /// The name as one line of printable text, never empty.
    pub fn title(&self) -> String {
        let name = printable_lines(&self.name).collect::<Vec<_>>().join(" ");
        if name.is_empty() { "unnamed material".to_owned() } else { name }
    }

    /// The note as lines of printable text, each safe to put behind a comment mark.
    pub fn note_lines(&self) -> impl Iterator<Item = &str> {
        printable_lines(&self.note)
    }
}

fn printable_lines(text: &str) -> impl Iterator<Item = &str> {
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    text.split(breaks).map(str::trim).filter(|line| !line.is_empty())
}

/// From how many of a model's tests an effect was removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Removed {
    FromAll,
    FromSome,
    FromNone,
    /// The volume of a format-1 file does not say.
    #[default]
    NotRecorded,
}

/// What the tests were corrected for. A job must not add what the stresses still hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Corrections {
    /// The softening by the specimens' own heating.
    pub heating: Removed,
    /// The dies' friction.
    pub friction: Removed,
}

/// The part of a `.flow` file that evaluation needs.
#[derive(Clone, Debug)]
pub struct Model {
    /// Name and note.
    pub material: Material,
    /// The conditions that measurements cover, in the library's units.
    pub tested: Range,
    /// What those measurements were corrected for.
    pub corrections: Corrections,
    /// The constants of recrystallisation, which give the metal a memory.
    pub kinetics: Option<Kinetics>,
    /// The stress lookup.
    pub volume: Volume,
}

impl Model {
    /// Reads and checks a model file. The model then serves MPa, C and 1/s.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        file::open(path.as_ref(), &[]).map(|(model, ..)| model)
    }

    /// As [`open`](Self::open), with the file's format version and those of the named attachments
    /// that it has.
    #[cfg(feature = "tool")]
    pub(crate) fn open_with_attachments(
        path: impl AsRef<Path>,
        names: &[&str],
    ) -> Result<(Self, u32, Attachments), ModelError> {
        file::open(path.as_ref(), names)
    }

    /// The bytes of a model file.
    pub fn to_bytes(&self, attachments: &Attachments) -> Vec<u8> {
        file::encode(self, attachments)
    }

    /// The same model, asked and answering in a solver's units.
    pub fn in_units(self, units: HostUnits) -> Self {
        Self { volume: self.volume.in_units(units), ..self }
    }

    /// What advances its points' histories, if it has kinetics.
    pub fn memory(&self) -> Option<Memory<'_>> {
        Some(Memory { kinetics: self.kinetics.as_ref()?, slowest_rate: self.tested.rate.min })
    }

    /// Where a point, in the units that the model serves, leaves the tested range.
    pub fn range_flags(&self, strain: f64, rate: f64, temperature: f64) -> RangeFlags {
        let [_, to_rate, to_celsius] = self.volume.units().conversions();
        self.tested.flags(strain, to_rate.to_library(rate), to_celsius.to_library(temperature))
    }
}
