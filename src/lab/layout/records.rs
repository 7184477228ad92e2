//! A machine's records: each test's hit within its whole thermal cycle.

use super::Context;
use super::columns::Parts;
use super::rows::{Series, split_repeats};
use crate::Result;
use crate::lab::baseline::{self, Baseline};
use crate::lab::hit;
use crate::lab::vocabulary::{Quantity, Sense};
use crate::numeric::significant;

/// A shorter table with times is no machine's record.
pub const RECORD_ROWS: usize = 20;

/// The rows of each hit in a group's records, with the signs and the zero of its deformation.
pub fn hits(
    context: &mut Context,
    main: &[Series; 2],
    parts: &Parts,
    mut rows: Vec<usize>,
) -> Result<Vec<(Vec<usize>, hit::Hit)>> {
    let time = parts.time.as_ref();
    let written =
        |values: &[f64], rows: &[usize]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
    rows.retain(|&row| {
        !main.iter().any(|series| series.written[row].is_nan())
            && time.is_none_or(|time| !time.values[row].is_nan())
    });
    let runs: Vec<Vec<usize>> = match time {
        // A clock that starts again is the next test.
        Some(time) => rows
            .chunk_by(|&a, &b| {
                time.values[b] >= 0.5 * time.values[a].max(0.0) || time.values[b] >= time.values[a]
            })
            .map(<[usize]>::to_vec)
            .collect(),
        None => split_repeats(main, rows, true),
    };
    let mut found = Vec::new();
    let least = RECORD_ROWS.min(runs.iter().map(Vec::len).max().unwrap_or(0));
    if runs.iter().any(|run| run.len() < least) {
        context.note("a few rows that belong to no record are skipped");
    }
    for run in runs.iter().filter(|run| run.len() >= least) {
        let times = time.map(|time| written(&time.values, run)).unwrap_or_default();
        let [deformation, mut load] = [0, 1].map(|i| written(main[i].written, run));
        let (grid, name) = (context.grid, main[1].name);
        let find = |load: &[f64]| {
            hit::find(&deformation, load, &times).ok_or_else(|| {
                grid.error(format!(
                    "`{}` never advances while `{name}` carries load, so there is no hit; remove \
                     the file or give --exclude",
                    main[0].name
                ))
            })
        };
        let mut hit = find(&load)?;
        let heat = parts.thermocouples.first().map(|channel| written(&channel.values, run));
        // In a true stress, the offset was divided by an area that changes.
        let is_constant =
            main[1].meaning.quantity == Quantity::Force || main[1].meaning.sense == Sense::Nominal;
        match baseline::find([&deformation, &load, &times, &heat.unwrap_or_default()], &hit) {
            Some(Baseline::Offset(zero_load)) if is_constant => {
                load.iter_mut().for_each(|value| *value -= zero_load);
                hit = hit::Hit { zero_load, ..find(&load)? };
                context.note(format!(
                    "`{name}` reads {} while the ram crosses a gap; that offset is subtracted",
                    significant(zero_load, 2)
                ));
            }
            Some(Baseline::Offset(level) | Baseline::Unclear(level)) => {
                return Err(grid.error(format!(
                    "`{name}` stays at {} while `{}` advances before the hit, which may be the \
                     load cell's zero offset or a preload; subtract an offset from the column, or \
                     for a preload remove the rows before the hit",
                    significant(level, 2),
                    main[0].name
                )));
            }
            Some(Baseline::Preload) => context.note(format!(
                "`{name}` is not zero before the hit; that is taken as a preload, and stays in \
                 (subtract it if it is the load cell's offset)"
            )),
            Some(Baseline::Zero) | None => {}
        }
        if hit.rows.len() < run.len() {
            context.note("the hit is cut out of a longer record");
        }
        if hit.is_followed {
            context.note("more deformation follows the first hit, and is left out");
        }
        found.push((run[hit.rows.clone()].to_vec(), hit));
    }
    Ok(found)
}
