//! How a format declares what it can do.

use super::Export;
use super::plan::MOST_NODES;
use super::routines::Routine;
use super::settings::{ExportSettings, TABLE, UNITS};
use crate::common::files::OutputKind;
use crate::common::{Result, Setting, Text, text};
use crate::runtime::model::Model;
use crate::runtime::units::TemperatureUnit;

/// What a format is, and what it can do.
pub struct Capabilities {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    pub kind: OutputKind,
    /// The settings that it takes, in groups.
    pub takes: &'static [&'static [Setting]],
    /// Why it does not take one that most formats do.
    pub limit: fn(Setting) -> Text,
    /// The job's temperature scale, unless one is given.
    pub temperature_unit: TemperatureUnit,
    /// What to do if its error is over the tolerance.
    pub if_short: fn() -> Text,
    pub write: Writer,
}

/// How a format is written, from a model that serves the job's units.
pub enum Writer {
    Table(fn(&Model, &ExportSettings) -> Result<Export>),
    Routine(Routine),
}

impl Capabilities {
    /// Those of a table in the job's units. A format states how it differs.
    pub const fn table(
        name: &'static str,
        description: &'static str,
        kind: OutputKind,
        write: fn(&Model, &ExportSettings) -> Result<Export>,
    ) -> Self {
        Self::new(name, description, kind, Writer::Table(write))
    }

    pub const fn new(
        name: &'static str,
        description: &'static str,
        kind: OutputKind,
        write: Writer,
    ) -> Self {
        Self {
            name,
            aliases: &[],
            description,
            kind,
            takes: &[TABLE, UNITS],
            limit: |_| Text::default(),
            temperature_unit: TemperatureUnit::Celsius,
            if_short: || {
                let [strains, rates, temperatures] = MOST_NODES;
                text![
                    "allow more nodes with ",
                    strains,
                    ", ",
                    rates,
                    " or ",
                    temperatures,
                    ", or narrow the window"
                ]
            },
            write,
        }
    }

    pub fn takes(&self, setting: Setting) -> bool {
        self.takes.iter().any(|group| group.contains(&setting))
    }
}
