//! What a user may ask of an export.

use std::path::PathBuf;

use super::plan::{MOST_NODES, TableSettings, WINDOW};
use crate::common::{Result, Setting};
use crate::data::deform::{Interpolation, Selection};
use crate::runtime::model::Interval;
use crate::runtime::units::{BadTimeScale, HostUnits, StressUnit, TemperatureUnit, TimeUnit};

/// All that can be set for any format. A format refuses what it would ignore.
#[derive(Clone, Debug, Default)]
pub struct ExportSettings {
    /// The table's error within the window, in per cent.
    pub tolerance: Option<f64>,
    /// What its coarser nodes aim at elsewhere.
    pub outside_tolerance: Option<f64>,
    /// As in [`TableSettings`].
    pub window: [Option<Interval>; 3],
    /// As in [`TableSettings`].
    pub most_nodes: [Option<usize>; 3],
    /// Of a table at one rate, 1/s.
    pub rate: Option<f64>,
    /// The number of the material, the routine or the first table.
    pub id: Option<u32>,
    /// Of a DEFORM table.
    pub interpolation: Option<Interpolation>,
    /// The user's keyword file, to be copied with its flow-stress record replaced.
    pub into: Option<PathBuf>,
    /// That file's units and material.
    pub selection: Selection,
    /// The job's.
    pub stress_unit: Option<StressUnit>,
    /// The job's.
    pub temperature_unit: Option<TemperatureUnit>,
    /// The job's.
    pub time_unit: Option<TimeUnit>,
    /// How many times faster than reality the job runs.
    pub time_scale: Option<f64>,
    /// Puts the table inside a routine's source.
    pub standalone: bool,
    /// Where a linked routine's library is, for its link lines.
    pub library_folder: Option<PathBuf>,
    /// Lets the output replace a file that is not an earlier export of its kind.
    pub force: bool,
}

impl ExportSettings {
    pub(super) fn table(&self) -> TableSettings {
        let tolerance =
            TableSettings::default().tolerance.with(self.tolerance, self.outside_tolerance);
        TableSettings { tolerance, window: self.window, most_nodes: self.most_nodes }
    }

    /// Those that were given.
    pub(super) fn given(&self) -> impl Iterator<Item = Setting> {
        let singles = [
            (Setting::Standalone, self.standalone),
            (Setting::Tolerance, self.tolerance.is_some()),
            (Setting::OutsideTolerance, self.outside_tolerance.is_some()),
            (Setting::Rate, self.rate.is_some()),
            (Setting::Id, self.id.is_some()),
            (Setting::Interpolation, self.interpolation.is_some()),
            (Setting::Into, self.into.is_some()),
            (Setting::Units, self.selection.units.is_some()),
            (Setting::Material, self.selection.material.is_some()),
            (Setting::StressUnit, self.stress_unit.is_some()),
            (Setting::TemperatureUnit, self.temperature_unit.is_some()),
            (Setting::TimeUnit, self.time_unit.is_some()),
            (Setting::TimeScale, self.time_scale.is_some()),
        ];
        let window = WINDOW.into_iter().zip(self.window.map(|axis| axis.is_some()));
        let caps = MOST_NODES.into_iter().zip(self.most_nodes.map(|axis| axis.is_some()));
        singles
            .into_iter()
            .chain(window)
            .chain(caps)
            .filter_map(|(setting, is_given)| is_given.then_some(setting))
    }

    pub(super) fn host_units(&self, usual_temperature: TemperatureUnit) -> Result<HostUnits> {
        let (stress, time) =
            (self.stress_unit.unwrap_or_default(), self.time_unit.unwrap_or_default());
        let (temperature, scale) =
            (self.temperature_unit.unwrap_or(usual_temperature), self.time_scale.unwrap_or(1.0));
        HostUnits::new(stress, temperature, time, scale)
            .map_err(|_| Setting::TimeScale.refuse(scale, BadTimeScale::REMEDY))
    }
}

/// The settings of any table whose nodes are chosen.
pub const TABLE: &[Setting] = &[
    Setting::Tolerance,
    Setting::OutsideTolerance,
    Setting::Strains,
    Setting::Rates,
    Setting::Temperatures,
    Setting::MaxStrains,
    Setting::MaxRates,
    Setting::MaxTemperatures,
];
/// The settings of a job's units.
pub const UNITS: &[Setting] =
    &[Setting::StressUnit, Setting::TemperatureUnit, Setting::TimeUnit, Setting::TimeScale];
