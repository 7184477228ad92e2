//! A model as an Abaqus material: one `*PLASTIC` block per rate, each by temperature and strain.

mod regularisation;

use std::fmt::Write;

use ndarray::s;
use regularisation::Regularisation;

use super::Export;
use super::capabilities::Capabilities;
use super::cards::{
    EITHER_RATE_RULE, comments, curve_lines, finish, labels, number, numbers, read_back, real,
};
use super::plan::{TablePlan, TableSettings};
use crate::common::Result;
use crate::common::files::OutputKind;
use crate::common::numeric::{distinct, significant};
use crate::data::table::{Rule, Table};
use crate::runtime::model::{Material, Model};

pub(super) const FORMAT: Capabilities = Capabilities::table(
    "abaqus",
    "An Abaqus material with *PLASTIC by rate and temperature",
    OutputKind::AbaqusTable,
    |model, settings| export(model, &settings.table()),
);

/// Rate 0, which Abaqus needs first. Beyond its table Abaqus holds the end values, as the volume does.
const GUARDS: [usize; 3] = [0, 1, 0];
/// Tried in turn: the table's own share of the tolerance, and whether its strain intervals are halved.
/// The rest is for Abaqus/Explicit's regularisation, and a finer table can meet a tighter RTOL.
const ATTEMPTS: [(f64, bool); 4] = [(0.7, false), (0.5, false), (0.5, true), (0.3, true)];
/// Past this, more strains earn hardly any more even intervals.
const MOST_HALVED_STRAINS: usize = 100;
/// Stress is steady within this share of the tolerance outside the window.
const STEADY_SHARE: f64 = 0.2;
const ENDS_TRIED: u32 = 50;
/// Abaqus/CAE's limit.
const LONGEST_NAME: usize = 38;

/// The `*MATERIAL` line and the hardening, for Abaqus/Standard and Abaqus/Explicit alike.
pub fn export(model: &Model, settings: &TableSettings) -> Result<Export> {
    let plan = TablePlan::new(model, settings, EITHER_RATE_RULE, GUARDS)?;
    let tolerance = settings.tolerance.inside_percent;
    let mut best: Option<(Table, Regularisation, f64)> = None;
    for (share, is_halved) in ATTEMPTS {
        let mut table = shortened(&plan, plan.clone().within(share).table(), settings);
        let [strains, rates, temperatures] = table.axes.clone();
        if is_halved && 2 * strains.len() <= settings.most_nodes[0].unwrap_or(MOST_HALVED_STRAINS) {
            let midpoints =
                strains.windows(2).map(|ends| significant(ends[0].midpoint(ends[1]), 4));
            table = plan.sample([
                distinct(midpoints.chain(strains.iter().copied())),
                rates,
                temperatures,
            ]);
        }
        table.add_guard(1, 0.0);
        let regularisation =
            Regularisation::choose(&table, plan.window(), (1.0 - share) * tolerance);
        let error = plan.error_in_window(&regularisation.apply(&table));
        // A table that misses before it is regularised is held back by a cap.
        let is_done = error <= tolerance || plan.error_in_window(&table) > tolerance;
        if best.as_ref().is_none_or(|best| error < best.2) {
            best = Some((table, regularisation, error));
        }
        if is_done {
            break;
        }
    }
    let (table, regularisation, _) = best.expect("a table was tried");

    let (name, rtol) = (label(&model.material), real(regularisation.rtol));
    let mut usage = vec![
        format!("*INCLUDE this file, and follow it with the *ELASTIC and *DENSITY of {name}."),
        format!("Keep RTOL={rtol}: Abaqus/Explicit resamples the table to it."),
    ];
    let mut text = comments("**", model, &usage);
    let _ = writeln!(text, "*MATERIAL, NAME={name}, RTOL={rtol}");
    let [strains, rates, temperatures] = labels(&table);
    for (r, rate) in rates.iter().enumerate() {
        let _ = writeln!(text, "*PLASTIC, RATE={rate}");
        for (t, temperature) in temperatures.iter().enumerate() {
            curve_lines(&mut text, &table, [t, r], &strains, |out, strain, stress| {
                writeln!(out, "{stress}, {strain}, {temperature}")
            });
        }
    }

    let table = read_back(read(&text))?;
    let mut held = [table.clone(), regularisation.apply(&table)];
    // Past its last strain Abaqus holds the stress, where a bare table would continue its slope.
    held.iter_mut().for_each(|held| held.add_guard(0, 2.0 * held.axes[0][held.axes[0].len() - 1]));
    let [standard, explicit] = held.each_ref().map(|held| plan.errors(held));
    let error = standard.worst(explicit);
    usage
        .push(format!("Abaqus/Standard does not, and is within {:.2} %.", standard.inside_percent));
    let description = format!("Abaqus *PLASTIC of material {name}, in {}", model.volume.units());
    Ok(finish(text, description, &table, [error, settings.tolerance], usage))
}

/// The table without the strains at which stress is already steady. Abaqus/Explicit spreads its even
/// intervals over all the strains, so a shorter table gets finer ones for the first steep rise.
fn shortened(plan: &TablePlan, table: Table, settings: &TableSettings) -> Table {
    let [strains, rates, temperatures] = &table.axes;
    let last = strains[strains.len() - 1];
    let at = |strains: Vec<f64>| plan.sample([strains, rates.clone(), temperatures.clone()]);
    let steady = at(vec![last]).stresses;
    let allowed = 0.01 * STEADY_SHARE * settings.tolerance.outside_percent;
    let is_steady = |&strain: &f64| {
        at(vec![strain])
            .stresses
            .iter()
            .zip(&steady)
            .all(|(stress, steady)| (stress / steady - 1.0).abs() <= allowed)
    };
    let ends = (1..ENDS_TRIED)
        .rev()
        .map(|step| significant(last * f64::from(step) / f64::from(ENDS_TRIED), 2));
    let end = ends
        .take_while(|&end| end > plan.window()[0].max)
        .take_while(is_steady)
        .last()
        .unwrap_or(last);
    let kept = strains.iter().copied().filter(|&strain| strain < end).chain([end]).collect();
    let mut short = table.resampled_along(0, kept, Rule::Linear);
    if end < last {
        short.stresses.slice_mut(s![.., .., -1..]).assign(&at(vec![end]).stresses);
    }
    short
}

/// The name's ASCII letters and digits, starting with a letter: an Abaqus label.
fn label(material: &Material) -> String {
    let words: Vec<&str> = material
        .name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let starts_with_letter =
        words.first().is_some_and(|word| word.starts_with(char::is_alphabetic));
    let prefix: &[&str] = if starts_with_letter { &[] } else { &["ALLOY"] };
    let mut label = [prefix, &words].concat().join("_").to_uppercase();
    label.truncate(LONGEST_NAME);
    label
}

fn read(text: &str) -> Option<Table> {
    let (mut rate, mut points) = (None, Vec::new());
    for line in text.lines() {
        if let Some(field) = line.strip_prefix("*PLASTIC, RATE=") {
            rate = number(field);
        } else if !line.starts_with('*') {
            let [stress, strain, temperature] = numbers(line)?;
            points.push([strain, rate?, temperature, stress]);
        }
    }
    Table::from_points(&points)
}
