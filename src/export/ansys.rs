//! A model as Mechanical APDL commands: multilinear hardening by temperature and plastic rate.

use std::fmt::Write;

use super::Export;
use super::capabilities::Capabilities;
use super::cards::{
    EITHER_RATE_RULE, FLAT_GUARDS, add_flat_guards, comments, curve_lines, finish, labels, number,
    numbers, read_back,
};
use super::plan::{TablePlan, TableSettings};
use super::settings::{TABLE, UNITS};
use crate::common::files::OutputKind;
use crate::common::{Result, Setting};
use crate::data::table::Table;
use crate::runtime::model::Model;

pub(super) const FORMAT: Capabilities = Capabilities {
    takes: &[TABLE, UNITS, &[Setting::Id]],
    ..Capabilities::table(
        "ansys",
        "Mechanical APDL commands for hardening by rate and temperature",
        OutputKind::AnsysTable,
        |model, settings| export(model, &settings.table(), settings.id.unwrap_or(1)),
    )
};

/// Older releases take no more points on a curve.
const DEFAULT_MOST_STRAINS: usize = 100;

/// The commands that define the hardening of material number `material`.
pub fn export(model: &Model, settings: &TableSettings, material: u32) -> Result<Export> {
    Setting::Id.check(material, 1..=99_999_999, ", as a material number")?;
    let mut settings = settings.clone();
    settings.most_nodes[0].get_or_insert(DEFAULT_MOST_STRAINS);
    let plan = TablePlan::new(model, &settings, EITHER_RATE_RULE, FLAT_GUARDS)?;
    let mut table = plan.table();
    add_flat_guards(&mut table);

    let usage = vec![format!(
        "Read this file with /INPUT in /PREP7, and give material {material} its EX and PRXY."
    )];
    // A dollar sign starts a new command, so the user's words get its wide form.
    let mut text = comments("!", model, &usage).replace('$', "\u{ff04}");
    let _ = writeln!(text, "TB,PLASTIC,{material},,,MISO");
    let [strains, rates, temperatures] = labels(&table);
    for (t, temperature) in temperatures.iter().enumerate() {
        for (r, rate) in rates.iter().enumerate() {
            let _ = writeln!(text, "TBFIELD,TEMP,{temperature}\nTBFIELD,PLSR,{rate}");
            curve_lines(&mut text, &table, [t, r], &strains, |out, strain, stress| {
                writeln!(out, "TBPT,DEFI,{strain},{stress}")
            });
        }
    }

    let table = read_back(read(&text))?;
    let description =
        format!("Ansys TB,PLASTIC (MISO) of material {material}, in {}", model.volume.units());
    Ok(finish(text, description, &table, [plan.errors(&table), settings.tolerance], usage))
}

fn read(text: &str) -> Option<Table> {
    let (mut rate, mut temperature, mut points) = (None, None, Vec::new());
    for line in text.lines() {
        if let Some(fields) = line.strip_prefix("TBPT,DEFI,") {
            let [strain, stress] = numbers(fields)?;
            points.push([strain, rate?, temperature?, stress]);
        } else if let Some(field) = line.strip_prefix("TBFIELD,PLSR,") {
            rate = number(field);
        } else if let Some(field) = line.strip_prefix("TBFIELD,TEMP,") {
            temperature = number(field);
        }
    }
    Table::from_points(&points)
}
