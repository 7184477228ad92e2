//! The table formats of `flowstress export`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use flowstress::deform::{Interpolation, KeyFile};
use flowstress::export::deform::DeformSettings;
use flowstress::export::{self, TableReport};
use flowstress::files::{self, OutputKind};
use flowstress::model::{Interval, Material};
use flowstress::tabulate::TableSettings;
use flowstress::units::TemperatureUnit;
use flowstress::{Error, Model, Result};
use serde::Serialize;

use super::Job;
use super::host::HostOptions;
use crate::options::{KeyOptions, interval, tolerance};
use crate::output::{self, row};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TableFormat {
    /// A DEFORM keyword file with a flow-stress table
    Deform,
    /// A tidy table for linear interpolation
    Csv,
    /// An Abaqus material with *PLASTIC by rate and temperature
    Abaqus,
    /// An LS-DYNA *DEFINE_TABLE_3D with its tables and curves
    #[value(alias = "lsdyna")]
    LsDyna,
    /// Mechanical APDL commands for hardening by rate and temperature
    Ansys,
    /// A CalculiX *PLASTIC card at one --rate
    Calculix,
    /// An OpenRadioss /MAT/LAW103 card: a Hensel-Spittel fit
    #[value(alias = "openradioss")]
    Radioss,
    /// The whole volume as a .vtk grid, for ParaView
    Vtk,
}

impl TableFormat {
    fn kind(self) -> OutputKind {
        match self {
            Self::Deform => OutputKind::DeformTable,
            Self::Csv => OutputKind::CsvTable,
            Self::Abaqus => OutputKind::AbaqusTable,
            Self::LsDyna => OutputKind::LsDynaTable,
            Self::Ansys => OutputKind::AnsysTable,
            Self::Calculix => OutputKind::CalculixTable,
            Self::Radioss => OutputKind::RadiossCard,
            Self::Vtk => OutputKind::VtkGrid,
        }
    }
}

impl Display for TableFormat {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.pad(self.to_possible_value().expect("no format is hidden").get_name())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Table")]
pub struct TableOptions {
    /// The table's error within the window, in per cent [default: 1]
    #[arg(long, value_name = "PERCENT")]
    tolerance: Option<f64>,
    /// The error that its coarser nodes aim at elsewhere, in per cent [default: 5]
    #[arg(long, value_name = "PERCENT")]
    outside_tolerance: Option<f64>,
    /// The window's strains [default: the tested ones]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval)]
    strains: Option<Interval>,
    /// The window's rates in 1/s [default: the tested ones]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval)]
    rates: Option<Interval>,
    /// The window's temperatures in C, whatever the table's units [default: the tested ones]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval, allow_hyphen_values = true)]
    temperatures: Option<Interval>,
    /// The most strains in the table [default: 15 for DEFORM, 100 for Ansys, 200 for CalculiX]
    #[arg(long, value_name = "N")]
    max_strains: Option<usize>,
    /// The most rates in the table
    #[arg(long, value_name = "N")]
    max_rates: Option<usize>,
    /// The most temperatures in the table
    #[arg(long, value_name = "N")]
    max_temperatures: Option<usize>,
    /// The one real strain rate of a CalculiX table, in 1/s
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    rate: Option<f64>,
    /// The number of the material or UFLOW routine, where the solver has one [default: 1], or the first of LS-DYNA's table and curve IDs [default: 100000]
    #[arg(long, value_name = "N")]
    id: Option<u32>,
    /// How DEFORM is to interpolate the table [default: log]
    #[arg(long, ignore_case = true, help_heading = "DEFORM")]
    interpolation: Option<Interpolation>,
    /// Copy this .KEY file with only its flow-stress record replaced
    #[arg(long, value_name = "FILE", help_heading = "DEFORM")]
    into: Option<PathBuf>,
    #[command(flatten)]
    key: KeyOptions,
}

impl TableOptions {
    pub(super) fn settings(&self) -> TableSettings {
        TableSettings {
            tolerance: tolerance(
                self.tolerance,
                self.outside_tolerance,
                TableSettings::default().tolerance,
            ),
            window: [self.strains, self.rates, self.temperatures],
            most_nodes: [self.max_strains, self.max_rates, self.max_temperatures],
        }
    }

    /// Refuses the first option that `format` would ignore.
    fn check(&self, format: TableFormat, host: &HostOptions) -> Result<()> {
        use TableFormat::*;
        let (is_deform, has_window) = (format == Deform, format != Vtk);
        let has_nodes = has_window && format != Radioss;
        let has_rates = format != Calculix;
        let selection = self.key.selection();
        // Each option, whether it is given, and whether it applies.
        let options = [
            ("tolerance", self.tolerance.is_some(), has_window),
            ("outside-tolerance", self.outside_tolerance.is_some(), has_nodes),
            ("strains", self.strains.is_some(), has_window),
            ("rates", self.rates.is_some(), has_window && has_rates),
            ("temperatures", self.temperatures.is_some(), has_window),
            ("max-strains", self.max_strains.is_some(), has_nodes),
            ("max-rates", self.max_rates.is_some(), has_nodes && has_rates),
            ("max-temperatures", self.max_temperatures.is_some(), has_nodes),
            ("rate", self.rate.is_some(), !has_rates),
            ("id", self.id.is_some(), matches!(format, LsDyna | Ansys | Radioss)),
            ("interpolation", self.interpolation.is_some(), is_deform),
            ("into", self.into.is_some(), is_deform),
            ("units", selection.units.is_some(), is_deform),
            ("material", selection.material.is_some(), is_deform),
            ("stress-unit", host.stress_unit.is_some(), !is_deform),
            ("temperature-unit", host.temperature_unit.is_some(), !is_deform),
            ("time-unit", host.time_unit.is_some(), !is_deform && has_rates),
            ("time-scale", host.time_scale.is_some(), has_rates),
        ];
        let Some((option, ..)) = options.into_iter().find(|&(_, given, applies)| given && !applies)
        else {
            return Ok(());
        };
        let reason = match (option, format) {
            ("rate", _) => "it is for --format calculix",
            ("id", _) => "it is for --format ls-dyna, ansys and radioss",
            ("interpolation" | "into" | "units" | "material", _) => "it is for --format deform",
            (_, Deform) => "DEFORM's units are set by --units si or --units english",
            (_, Calculix) => "the table is of one real --rate, whatever the job's clock",
            (_, Radioss) => "LAW103 is an equation and has no nodes",
            _ => "the whole volume is written as it is",
        };
        Err(Error::Request(format!(
            "--{option} does not apply to --format {format}: {reason}; leave it out"
        )))
    }

    pub(super) fn export(&self, format: TableFormat, job: &Job) -> Result<()> {
        self.check(format, &job.host)?;
        let deform = DeformSettings {
            table: self.settings(),
            interpolation: self.interpolation.unwrap_or_default(),
            selection: self.key.selection(),
            into: self.into.as_deref().map(KeyFile::open).transpose()?,
        };
        let inputs: Vec<_> = [&job.model].into_iter().chain(&self.into).collect();
        let may_replace = job.replace.force || deform.is_earlier_copy(&job.output);
        files::check_outputs([(&*job.output, format.kind())], &inputs, may_replace)?;
        let units = match format {
            TableFormat::Radioss => job.host.units_or(TemperatureUnit::Kelvin)?,
            _ => job.host.units()?,
        };
        let model = Model::open(&job.model)?.in_units(units);
        let table = self.settings();
        output::notes(&table.notes(&model.tested));
        let has_window = table.window != [None; 3] || self.rate.is_some();
        let written = match format {
            TableFormat::Csv => export::csv::export(&model, &table)?,
            TableFormat::Deform => export::deform::export(&model, &deform)?,
            TableFormat::Abaqus => export::abaqus::export(&model, &table)?,
            TableFormat::LsDyna => export::ls_dyna::export(
                &model,
                &table,
                self.id.unwrap_or(export::ls_dyna::DEFAULT_ID),
            )?,
            TableFormat::Ansys => export::ansys::export(&model, &table, self.id.unwrap_or(1))?,
            TableFormat::Calculix => {
                let Interval { min, max } = model.tested.rate;
                let rate = self.rate.ok_or_else(|| Error::Request(format!(
                    "a CalculiX table holds one strain rate; give your process's with --rate, in 1/s (tested: {min} to {max})"
                )))?;
                export::calculix::export(&model, &table, rate)?
            }
            TableFormat::Radioss => export::radioss::export(&model, &table, self.id.unwrap_or(1))?,
            TableFormat::Vtk => {
                export::vtk::check_name(&job.output)?;
                export::vtk::export(&model)?
            }
        };
        files::write_atomically(&job.output, &written.bytes)?;
        output::summary(
            &Summary { format, material: &model.material, has_window, table: &written.report },
            job.json,
        )
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(skip)]
    format: TableFormat,
    material: &'a Material,
    has_window: bool,
    #[serde(flatten)]
    table: &'a TableReport,
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let TableReport {
            description,
            nodes: [strains, rates, temperatures],
            error,
            tolerance,
            usage,
        } = self.table;
        row(out, "Material", self.material.title())?;
        self.material.note_lines().try_for_each(|line| row(out, "Note", line))?;
        row(out, "Table", description)?;
        if self.format != TableFormat::Radioss {
            row(
                out,
                "",
                format_args!("{strains} strains x {rates} rates x {temperatures} temperatures"),
            )?;
        }
        let window = if self.has_window { "window" } else { "tested range" };
        let (inside, outside) = (error.inside_percent, error.outside_percent);
        row(
            out,
            "Read back",
            format_args!("worst error {inside:.2} % inside the {window}, {outside:.2} % outside"),
        )?;
        if inside > tolerance.inside_percent {
            let remedy = match self.format {
                TableFormat::Radioss => {
                    "narrow the window with --strains, --rates and --temperatures, or use the user routine"
                }
                TableFormat::Vtk => "refine the volume with `flowstress tabulate`",
                _ => {
                    "allow more nodes with --max-strains, --max-rates or --max-temperatures, or narrow the window"
                }
            };
            row(
                out,
                "",
                format_args!("SHORT of the tolerance ({} %): {remedy}", tolerance.inside_percent),
            )?;
        }
        let mut lines = usage.iter().enumerate();
        lines.try_for_each(|(index, line)| {
            row(out, if index == 0 { "In the job" } else { "" }, line)
        })
    }
}
