//! The table formats of `flowstress export`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use flowstress::deform::{Interpolation, KeyFile, Selection};
use flowstress::export::deform::DeformSettings;
use flowstress::export::{self, TableReport};
use flowstress::model::{Interval, Material};
use flowstress::tabulate::TableSettings;
use flowstress::{Error, Model, Result, files};
use serde::Serialize;

use super::Job;
use crate::options::{KeyOptions, interval, tolerance};
use crate::output::{self, row};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TableFormat {
    /// A DEFORM keyword file with a flow-stress table
    Deform,
    /// A tidy table for linear interpolation
    Csv,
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
    /// The most strains in the table [default: 15 for DEFORM]
    #[arg(long, value_name = "N")]
    max_strains: Option<usize>,
    /// The most rates in the table
    #[arg(long, value_name = "N")]
    max_rates: Option<usize>,
    /// The most temperatures in the table
    #[arg(long, value_name = "N")]
    max_temperatures: Option<usize>,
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
    fn settings(&self) -> TableSettings {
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

    pub(super) fn export(&self, format: TableFormat, job: &Job) -> Result<()> {
        let inputs: Vec<_> = [&job.model].into_iter().chain(&self.into).collect();
        files::check_output(&job.output, &inputs)?;
        let model = Model::open(&job.model)?;
        let (table, selection) = (self.settings(), self.key.selection());
        let has_window = table.window != [None; 3];
        let has_deform_options = self.interpolation.is_some()
            || self.into.is_some()
            || selection != Selection::default();
        if has_deform_options && format != TableFormat::Deform {
            return Err(Error::Request("--interpolation, --into, --units and --material apply to --format deform; leave them out".to_owned()));
        }
        let written = match format {
            TableFormat::Csv => export::csv::export(&model, &table)?,
            TableFormat::Deform => {
                let into = self.into.as_deref().map(KeyFile::open).transpose()?;
                let interpolation = self.interpolation.unwrap_or_default();
                export::deform::export(
                    &model,
                    &DeformSettings { table, interpolation, selection, into },
                )?
            }
        };
        files::write_atomically(&job.output, &written.bytes)?;
        output::summary(
            &Summary { material: &model.material, has_window, table: &written.report },
            job.json,
        )
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    material: &'a Material,
    has_window: bool,
    #[serde(flatten)]
    table: &'a TableReport,
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let TableReport { description, nodes: [strains, rates, temperatures], error, tolerance } =
            self.table;
        row(out, "Material", self.material.title())?;
        self.material.note_lines().try_for_each(|line| row(out, "Note", line))?;
        row(out, "Table", description)?;
        row(
            out,
            "",
            format_args!("{strains} strains x {rates} rates x {temperatures} temperatures"),
        )?;
        let window = if self.has_window { "window" } else { "tested range" };
        let (inside, outside) = (error.inside_percent, error.outside_percent);
        row(
            out,
            "Read back",
            format_args!("worst error {inside:.2} % inside the {window}, {outside:.2} % outside"),
        )?;
        if inside > tolerance.inside_percent {
            let wanted = tolerance.inside_percent;
            row(
                out,
                "",
                format_args!(
                    "SHORT of the tolerance ({wanted} %): allow more nodes with --max-strains, --max-rates or --max-temperatures, or narrow the window"
                ),
            )?;
        }
        Ok(())
    }
}
