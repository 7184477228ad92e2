//! One Fortran file with the table inside, for machines where nothing can be linked.

use std::fmt::Write;

use super::Routine;
use super::fortran::double;
use super::template::Template;
use crate::common::numeric::significant;
use crate::common::{Result, Setting, require};
use crate::data::table::Rule;
use crate::export::TableReport;
use crate::export::plan::{TablePlan, TableSettings};
use crate::runtime::model::Model;

const READINGS: &[[Rule; 3]] = &[[Rule::Linear; 3]];
const DIGITS: usize = 6;
/// Compilers take about a minute, and much memory, over this many.
const MAX_NODES: usize = 1_000_000;
/// Keeps a DATA statement within the 19 continuation lines that every compiler allows.
const VALUES_PER_STATEMENT: usize = 32;
const VALUES_PER_LINE: usize = 4;

/// The source in free form, for a model in the job's units.
pub(super) fn source(
    routine: &Routine,
    model: &Model,
    settings: &TableSettings,
    template: &mut Template,
) -> Result<(String, TableReport)> {
    let plan = TablePlan::new(model, settings, READINGS, [0, 1, 0])?;
    let mut table = plan.table();
    // Hosts run Newton's method from rate 0, so the stress must rise from there.
    table.add_guard(1, 0.0);
    let [strains, rates, temperatures] = &table.axes;
    require!(
        table.stresses.len() <= MAX_NODES,
        [
            "the table would have ",
            table.stresses.len(),
            " values, and the limit for a source file is {MAX_NODES}"
        ],
        ["raise ", Setting::Tolerance, ", or narrow the window"]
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

    template.set("strains", strains.len());
    template.set("rates", rates.len());
    template.set("temperatures", temperatures.len());
    template.set("data", data);
    let hook = routine.standalone.unwrap_or_default();
    let mut parts = vec![template.fill(hook)];
    if routine.is_abaqus {
        parts[0].insert_str(0, &template.fill(routine.linked.unwrap_or_default()));
        parts.push(template.fill(include_str!("standalone/deck.f90")));
    }
    if !hook.is_empty() {
        parts.push(template.fill(include_str!("standalone/checked.f90")));
    }
    parts.push(template.fill(include_str!("standalone/table.f90")));
    let text = parts.join("\n");
    let description = format!("inside the source, in {units}");
    Ok((text, TableReport::new(description, &table, plan.errors(&table), settings.tolerance)))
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
