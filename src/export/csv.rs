//! A model as a tidy CSV table, for spreadsheets and for solvers that have no export of their own.

use std::fmt::Write;

use super::{Export, TableReport, heading};
use crate::Result;
use crate::lab::TIDY_HEADER;
use crate::model::Model;
use crate::numeric::significant;
use crate::tabulate::{Rule, TablePlan, TableSettings};
use crate::units::HostUnits;

/// Nothing is known of the reader, so the table holds under the plainest interpolation.
const READINGS: &[[Rule; 3]] = &[[Rule::Linear; 3]];
const DIGITS: usize = 7;

/// The table in MPa, C and 1/s: strain varies fastest, and temperature slowest.
pub fn export(model: &Model, settings: &TableSettings) -> Result<Export> {
    let model = &model.clone().in_units(HostUnits::default());
    let plan = TablePlan::new(model, settings, READINGS, [0; 3])?;
    let mut table = plan.table();
    table.stresses.mapv_inplace(|stress| significant(stress, DIGITS));

    let mut text = String::new();
    for line in heading(model) {
        let _ = writeln!(text, "# {}", defuse_formulas(&line));
    }
    let _ = writeln!(text, "{}", TIDY_HEADER.join(","));
    let [strains, rates, temperatures] = &table.axes;
    for ((t, r, e), stress) in table.stresses.indexed_iter() {
        let _ = writeln!(text, "{},{},{},{stress}", temperatures[t], rates[r], strains[e]);
    }
    let description = "CSV table for linear interpolation, in MPa, C and 1/s".to_owned();
    Ok(Export {
        bytes: text.into_bytes(),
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
