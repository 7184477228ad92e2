//! One Fortran file with the table inside, for machines where nothing can be linked.

use std::fmt::Write;

use super::fortran::double;
use super::{Routine, real_units};
use crate::Result;
use crate::export::TableReport;
use crate::model::Model;
use crate::numeric::significant;
use crate::table::Rule;
use crate::tabulate::{TablePlan, TableSettings};

const READINGS: &[[Rule; 3]] = &[[Rule::Linear; 3]];
const DIGITS: usize = 6;
/// Compilers take about a minute, and much memory, over this many.
const MAX_NODES: usize = 1_000_000;
/// Keeps a DATA statement within the 19 continuation lines that every compiler allows.
const VALUES_PER_STATEMENT: usize = 32;
const VALUES_PER_LINE: usize = 4;

/// The source in free form, for a model in the job's units. `suffix` ends its routines' names.
pub(super) fn source(
    model: &Model,
    routine: Routine,
    suffix: &str,
    settings: &TableSettings,
) -> Result<(String, TableReport)> {
    let plan = TablePlan::new(model, settings, READINGS, [0, 1, 0])?;
    let mut table = plan.table();
    // Hosts run Newton's method from rate 0, so the stress must rise from there.
    table.add_guard(1, 0.0);
    let [strains, rates, temperatures] = &table.axes;
    crate::error::require!(
        table.stresses.len() <= MAX_NODES,
        "the table would have {} values, and the limit for a source file is {MAX_NODES}; raise \
         --tolerance, or narrow the window",
        table.stresses.len()
    );
    for ((t, r, e), stress) in table.stresses.indexed_iter_mut() {
        *stress = significant(model.volume.stress(strains[e], rates[r], temperatures[t]), DIGITS);
    }

    let units = model.volume.units();
    let limits = model.tested.limits().into_iter().zip(units.conversions());
    let tested: Vec<f64> =
        limits.flat_map(|(sides, to)| sides.map(|(limit, _)| to.to_host(limit))).collect();
    let mut data = String::new();
    for (array, values) in
        [("tested", &tested), ("es", strains), ("rs", rates), ("ts", temperatures)]
    {
        push_data(&mut data, array, values.iter().copied().map(double).collect());
    }
    push_data(&mut data, "s", table.stresses.iter().map(|stress| format!("{stress:e}")).collect());

    let (checked, deck) =
        (include_str!("standalone/checked.f90"), include_str!("standalone/deck.f90"));
    let abaqus = |body: &str| {
        [abaqus_heading(routine) + body, deck.to_owned(), checked.to_owned()].join("\n")
    };
    let hook = match routine {
        Routine::Uflow => [include_str!("standalone/uflow.f90"), checked].join("\n"),
        Routine::Vuhard => abaqus(include_str!("standalone/vuhard.f90")),
        Routine::Uhard => abaqus(include_str!("standalone/uhard.f90")),
        _ => String::new(),
    };
    let text = (hook + "\n" + include_str!("standalone/table.f90"))
        .replace("{suffix}", suffix)
        .replace("{real units}", &real_units(units))
        .replace("{strains}", &strains.len().to_string())
        .replace("{rates}", &rates.len().to_string())
        .replace("{temperatures}", &temperatures.len().to_string())
        .replace("{data}", &data);
    let description = format!("inside the source, in {units}");
    Ok((text, TableReport::new(description, &table, plan.errors(&table), settings.tolerance)))
}

/// The linked routine's arguments and their declarations, which end where its own variables begin.
fn abaqus_heading(routine: Routine) -> String {
    let lines = routine.source().lines().take_while(|line| !line.contains("type(c_ptr)"));
    lines.filter(|line| !line.contains("use flowstress")).flat_map(|line| [line, "\n"]).collect()
}

fn push_data(text: &mut String, array: &str, values: Vec<String>) {
    for (index, chunk) in values.chunks(VALUES_PER_STATEMENT).enumerate() {
        let first = index * VALUES_PER_STATEMENT;
        let lines: Vec<String> =
            chunk.chunks(VALUES_PER_LINE).map(|line| line.join(", ")).collect();
        let (from, to, values) = (first + 1, first + chunk.len(), lines.join(", &\n    "));
        let _ = writeln!(text, "  data {array}({from}:{to}) / &\n    {values} /");
    }
}
