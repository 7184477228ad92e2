//! A model as a tidy CSV table, for spreadsheets and for solvers that have no export of their own.

use std::fmt::Write;

use super::capabilities::Capabilities;
use super::heading::{heading, heading_with_units};
use super::plan::{TablePlan, TableSettings};
use super::{Export, TableReport};
use crate::common::Result;
use crate::common::files::{OutputKind, sealed};
use crate::common::numeric::significant;
use crate::data::table::Rule;
use crate::runtime::model::Model;
use crate::runtime::units::HostUnits;

pub(super) const FORMAT: Capabilities = Capabilities::table(
    "csv",
    "A tidy table for linear interpolation",
    OutputKind::CsvTable,
    |model, settings| export(model, &settings.table()),
);

/// Nothing is known of the reader, so the table holds under the plainest interpolation.
const READINGS: &[[Rule; 3]] = &[[Rule::Linear; 3]];
const DIGITS: usize = 7;

/// Strain varies fastest, and temperature slowest. The header names the units.
pub fn export(model: &Model, settings: &TableSettings) -> Result<Export> {
    let units = model.volume.units();
    let plan = TablePlan::new(model, settings, READINGS, [0; 3])?;
    let mut table = plan.table();
    table.stresses.par_mapv_inplace(|stress| significant(stress, DIGITS));

    let mut text = String::new();
    let comments =
        if units == HostUnits::default() { heading(model) } else { heading_with_units(model) };
    for line in comments {
        let _ = writeln!(text, "# {}", defuse_formulas(&line));
    }
    let (stress, temperature, time) = units.names();
    let _ =
        writeln!(text, "temperature_{temperature},strain_rate_per_{time},strain,stress_{stress}");
    let [strains, rates, temperatures] =
        table.axes.each_ref().map(|nodes| nodes.iter().map(f64::to_string).collect::<Vec<_>>());
    for ((t, r, e), stress) in table.stresses.indexed_iter() {
        let _ = writeln!(text, "{},{},{},{stress}", temperatures[t], rates[r], strains[e]);
    }
    let description = format!("CSV table for linear interpolation, in {units}");
    Ok(Export {
        bytes: sealed(text),
        report: TableReport::new(description, &table, plan.errors(&table), settings.tolerance),
    })
}

/// A spreadsheet splits even a comment into cells, and runs a cell that starts like a formula or
/// swallows lines after an opening quote. An apostrophe keeps such a cell text.
fn defuse_formulas(line: &str) -> String {
    let cell = |cell: &str| {
        let mark = if cell.trim_start().starts_with(['=', '+', '-', '@', '"']) { "'" } else { "" };
        format!("{mark}{cell}")
    };
    line.split_inclusive([',', ';']).map(cell).collect()
}
