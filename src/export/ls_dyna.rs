//! A model as an LS-DYNA `*DEFINE_TABLE_3D`: by temperature, then rate, then plastic strain.

use std::collections::HashMap;
use std::fmt::Write;

use super::Export;
use super::capabilities::Capabilities;
use super::cards::{
    EITHER_RATE_RULE, FLAT_GUARDS, add_flat_guards, comments, curve_lines, finish, labels, number,
    read_back,
};
use super::plan::{TablePlan, TableSettings};
use super::resampling::Resampling;
use super::settings::{TABLE, UNITS};
use crate::common::files::OutputKind;
use crate::common::{Result, Setting, require};
use crate::data::table::{Rule, Table};
use crate::runtime::model::Model;

pub(super) const FORMAT: Capabilities = Capabilities {
    aliases: &["lsdyna"],
    takes: &[TABLE, UNITS, &[Setting::Id]],
    ..Capabilities::table(
        "ls-dyna",
        "An LS-DYNA *DEFINE_TABLE_3D with its tables and curves",
        OutputKind::LsDynaTable,
        |model, settings| export(model, &settings.table(), settings.id.unwrap_or(DEFAULT_ID)),
    )
};

/// Above the IDs that most decks use.
pub const DEFAULT_ID: u32 = 100_000;
const HIGHEST_ID: usize = 99_999_999;
/// LS-DYNA resamples each curve to LCINT even points. Its default of 100 flattens the first rise.
const LCINT_CHOICES: [usize; 8] = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000];
/// Of the tolerance, for that resampling.
const RESAMPLING_SHARE: f64 = 0.15;

/// The 3-D table `id`. Its tables and curves take the IDs that follow.
pub fn export(model: &Model, settings: &TableSettings, id: u32) -> Result<Export> {
    let plan = TablePlan::new(model, settings, EITHER_RATE_RULE, FLAT_GUARDS)?
        .within(1.0 - RESAMPLING_SHARE);
    let mut table = plan.table();
    add_flat_guards(&mut table);
    let resampling = Resampling::new(&table, 0, Rule::Linear, plan.window());
    let is_fine_enough = |&lcint: &usize| {
        let departure = resampling.departure(lcint).relative;
        let allowed = settings.tolerance;
        departure.inside_percent <= RESAMPLING_SHARE * allowed.inside_percent
            && departure.outside_percent <= RESAMPLING_SHARE * allowed.outside_percent
    };
    let lcint = LCINT_CHOICES
        .into_iter()
        .find(is_fine_enough)
        .unwrap_or(LCINT_CHOICES[LCINT_CHOICES.len() - 1]);

    let [strains, rates, temperatures] = labels(&table);
    let table_id = |t: usize| id as usize + 1 + t;
    let curve_id = |t: usize, r: usize| table_id(temperatures.len()) + t * rates.len() + r;
    let last_id = curve_id(temperatures.len(), 0) - 1;
    require!(
        id >= 1 && last_id <= HIGHEST_ID,
        [Setting::Id, " is {id}, and the table needs ", last_id - id as usize, " more"],
        "all must be from 1 to {HIGHEST_ID}"
    );
    let usage = vec![
        format!("*INCLUDE this file, and set LCSS = {id} on *MAT_106."),
        format!("It takes the curve and table IDs {id} to {last_id}."),
        format!("Its curves set LCINT = {lcint}, which must not be lowered."),
    ];
    let mut text = "*KEYWORD\n".to_owned() + &comments("$", model, &usage);
    let _ = writeln!(text, "*DEFINE_TABLE_3D\n{id:10}");
    for (t, temperature) in temperatures.iter().enumerate() {
        let _ = writeln!(text, "{temperature:>20}{:20}", table_id(t));
    }
    for t in 0..temperatures.len() {
        let _ = writeln!(text, "*DEFINE_TABLE_2D\n{:10}", table_id(t));
        for (r, rate) in rates.iter().enumerate() {
            let _ = writeln!(text, "{rate:>20}{:20}", curve_id(t, r));
        }
    }
    for (t, r) in ndarray::indices((temperatures.len(), rates.len())) {
        // LCID, SIDR, SFA, SFO, OFFA, OFFO, DATTYP, LCINT
        let _ = writeln!(
            text,
            "*DEFINE_CURVE\n{:10}         0       1.0       1.0       0.0       0.0         \
             0{lcint:10}",
            curve_id(t, r)
        );
        curve_lines(&mut text, &table, [t, r], &strains, |out, strain, stress| {
            writeln!(out, "{strain:>20}{stress:>20}")
        });
    }
    text += "*END\n";

    let table = read_back(read(&text, id))?;
    // LS-DYNA's documents call LCINT a count of points in one place and of intervals in another.
    let error = plan.worst_errors(
        &[lcint - 1, lcint].map(|intervals| table.regularised(0, intervals, Rule::Linear)),
    );
    let description = format!("LS-DYNA *DEFINE_TABLE_3D {id}, in {}", model.volume.units());
    Ok(finish(text, description, &table, [error, settings.tolerance], usage))
}

fn read(text: &str, id: u32) -> Option<Table> {
    // Tables and curves alike are an ID and pairs of numbers.
    let mut blocks: HashMap<u32, Vec<[f64; 2]>> = HashMap::new();
    for block in text.split("\n*DEFINE_").skip(1) {
        let mut lines = block.lines().skip(1).take_while(|line| !line.starts_with('*'));
        let id = lines.next()?.get(..10)?.trim().parse().ok()?;
        let pair = |line: &str| Some([number(line.get(..20)?)?, number(line.get(20..40)?)?]);
        blocks.insert(id, lines.map(pair).collect::<Option<_>>()?);
    }
    let mut points = Vec::new();
    for &[temperature, table] in blocks.get(&id)? {
        for &[rate, curve] in blocks.get(&(table as u32))? {
            let curve = blocks.get(&(curve as u32))?;
            points
                .extend(curve.iter().map(|&[strain, stress]| [strain, rate, temperature, stress]));
        }
    }
    Table::from_points(&points)
}
