//! Every format, and the export of a model file in any of them.

use std::path::Path;

use serde::Serialize;

use super::capabilities::{Capabilities, Writer};
use super::routines::{self, RoutineExport};
use super::settings::ExportSettings;
use super::{
    Export, TableReport, abaqus, ansys, calculix, csv, deform, hosts, ls_dyna, radioss, vtk,
};
use crate::common::choice::Choice;
use crate::common::files::{self, OutputKind};
use crate::common::{Result, Setting, Text, error, text};
use crate::runtime::model::{Corrections, Material, Model};

/// A refusal lists the formats that take a setting, if they are no more than this.
const FEW_FORMATS: usize = 4;

/// A table or a user routine that can be exported. [`Choice`] lists them.
#[derive(Clone, Copy)]
pub struct Format(&'static Capabilities);

impl Choice for Format {
    const ALL: &'static [Self] = &[
        Self(&deform::FORMAT),
        Self(&csv::FORMAT),
        Self(&abaqus::FORMAT),
        Self(&ls_dyna::FORMAT),
        Self(&ansys::FORMAT),
        Self(&calculix::FORMAT),
        Self(&radioss::FORMAT),
        Self(&vtk::FORMAT),
        Self(&hosts::UFLOW),
        Self(&hosts::VUHARD),
        Self(&hosts::UHARD),
        Self(&hosts::VUMAT),
        Self(&hosts::UMAT),
        Self(&hosts::UMAT41),
        Self(&hosts::LUSER01),
        Self(&hosts::CCX_UMAT),
        Self(&hosts::USERMAT),
        Self(&hosts::FORTRAN),
    ];

    fn name(self) -> &'static str {
        self.0.name
    }

    fn description(self) -> &'static str {
        self.0.description
    }

    fn aliases(self) -> &'static [&'static str] {
        self.0.aliases
    }
}

impl Format {
    /// Refuses the first setting that this format would ignore.
    fn check(self, settings: &ExportSettings) -> Result<()> {
        let Some(setting) = settings.given().find(|&setting| !self.0.takes(setting)) else {
            return Ok(());
        };
        let takers = Self::ALL.iter().filter(|other| other.0.takes(setting));
        let takers: Vec<_> = takers.map(|other| other.name()).collect();
        let reason = match (self.0.limit)(setting) {
            _ if setting == Setting::Units => text![
                "give ",
                Setting::StressUnit,
                " and ",
                Setting::TemperatureUnit,
                " (English is ksi and F)"
            ],
            own if own.is_empty() || takers.len() <= FEW_FORMATS => {
                text!["it is for ", Setting::Format, " ", takers.join(", ")]
            }
            own => own,
        };
        Err(error!(
            [setting, " does not apply to ", Setting::Format.with(self.name()), ": ", reason],
            "leave it out"
        ))
    }

    /// What to do if its error is over the tolerance.
    pub(crate) fn if_short(self) -> Text {
        (self.0.if_short)()
    }
}

/// What was exported.
#[derive(Serialize)]
pub struct Exported {
    /// As what.
    #[serde(skip)]
    pub format: Format,
    /// The model's.
    pub material: Material,
    /// Likewise.
    pub corrections: Corrections,
    /// What in the settings looks unintended.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// How it turned out.
    #[serde(flatten)]
    pub written: Written,
}

/// A table or a routine that has been written.
#[derive(Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the types describe the fields")]
pub enum Written {
    Table {
        /// Whether errors are within the user's own window, and not the tested range.
        has_window: bool,
        #[serde(flatten)]
        report: TableReport,
    },
    Routine {
        routine: &'static str,
        units: String,
        #[serde(flatten)]
        export: RoutineExport,
    },
}

/// Writes the model in the file `model_path` to `output`, which may replace only what
/// [`files::check_outputs`] allows.
pub fn export_file(
    model_path: &Path,
    output: &Path,
    format: Format,
    settings: &ExportSettings,
) -> Result<Exported> {
    let Capabilities { name, kind, temperature_unit, write, .. } = format.0;
    format.check(settings)?;
    let inputs: Vec<_> = settings.into.as_deref().into_iter().chain([model_path]).collect();
    let may_replace = settings.force || deform::is_earlier_copy(settings, model_path, output);
    files::check_outputs([(output, *kind)], &inputs, may_replace)?;
    if *kind == OutputKind::VtkGrid {
        vtk::check_name(output)?;
    }
    let units = settings.host_units(*temperature_unit)?;
    let model = Model::open(model_path)?.in_units(units);
    let written = match write {
        Writer::Table(write) => {
            let Export { bytes, report } = write(&model, settings)?;
            files::write_atomically(output, &bytes)?;
            Written::Table {
                has_window: settings.window != [None; 3] || settings.rate.is_some(),
                report,
            }
        }
        Writer::Routine(routine) => {
            let export = routines::export(routine, &model, settings, [model_path, output])?;
            files::write_atomically(output, export.source.as_bytes())?;
            Written::Routine { routine: name, units: units.to_string(), export }
        }
    };
    Ok(Exported {
        format,
        notes: settings.table().notes(&model.tested),
        material: model.material,
        corrections: model.corrections,
        written,
    })
}
