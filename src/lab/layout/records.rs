//! A machine's records: each test's hit within its whole thermal cycle.

use super::Context;
use super::columns::Column;
use super::rows::{Series, split_repeats};
use crate::Result;
use crate::lab::hit;

/// A shorter table with times is no machine's record.
pub const RECORD_ROWS: usize = 20;

/// The rows of each hit in a group's records, with the signs and the zero of its deformation.
pub fn hits(
    context: &mut Context,
    main: &[Series; 2],
    time: Option<&Column>,
    mut rows: Vec<usize>,
) -> Result<Vec<(Vec<usize>, hit::Hit)>> {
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
        let Some(hit) =
            hit::find(&written(main[0].written, run), &written(main[1].written, run), &times)
        else {
            return Err(context.grid.error(format!(
                "`{}` never advances while `{}` carries load, so there is no hit; remove the \
                 file or give --exclude",
                main[0].name, main[1].name
            )));
        };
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
