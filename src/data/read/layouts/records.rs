//! A machine's records: each test's hits within its whole thermal cycle.

use super::Context;
use super::columns::{Parts, RECORD_ROWS};
use super::rows::{Series, split_repeats};
use crate::common::numeric::significant;
use crate::common::{Result, Setting, error, text};
use crate::data::read::labels::terms::{Quantity, Sense};
use crate::data::read::records::baseline::{self, Baseline};
use crate::data::read::records::hit::{self, Hit};
use crate::data::read::records::hold;

/// A clock that falls to under this share of its reading has started again.
const CLOCK_RESET: f64 = 0.5;

/// One specimen's record.
pub struct Record {
    /// The table's rows.
    pub rows: Vec<usize>,
    /// At least one. They count within `rows`.
    pub hits: Vec<Hit>,
    /// What the load read without contact, as it was written.
    pub zero_load: f64,
    /// Of the load after the first hit.
    pub relaxation: Vec<[f64; 2]>,
}

/// The records among a group's rows.
pub fn records(
    context: &mut Context,
    main: &[Series; 2],
    parts: &Parts,
    mut rows: Vec<usize>,
) -> Result<Vec<Record>> {
    let time = parts.time.as_ref();
    let written =
        |values: &[f64], rows: &[usize]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
    rows.retain(|&row| time.is_none_or(|time| !time.values[row].is_nan()));
    let runs: Vec<Vec<usize>> = match time {
        // A clock that starts again is the next test.
        Some(time) => rows
            .chunk_by(|&a, &b| {
                time.values[b] >= CLOCK_RESET * time.values[a].max(0.0)
                    || time.values[b] >= time.values[a]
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
    for run in runs.into_iter().filter(|run| run.len() >= least) {
        let times = time.map(|time| written(&time.values, &run)).unwrap_or_default();
        let [deformation, load] = [0, 1].map(|i| written(main[i].written, &run));
        let (grid, name, given) = (context.grid, main[1].name, context.settings.load_offset);
        let find = |zero_load: f64| {
            let load: Vec<f64> = load.iter().map(|value| value - zero_load).collect();
            Some(hit::find_all(&deformation, &load, &times))
                .filter(|hits| !hits.is_empty())
                .ok_or_else(|| {
                    grid.refuse(error!(
                        [
                            "`",
                            main[0].name,
                            "` never advances while `{name}` carries load, so there is no hit"
                        ],
                        ["remove the file or give ", Setting::Exclude]
                    ))
                })
        };
        context.notes.used.load_offset = true;
        let mut zero_load = given.unwrap_or(0.0);
        let mut hits = find(zero_load)?;
        let heat = parts.thermocouples.first().map(|channel| written(&channel.values, &run));
        // In a true stress, the offset was divided by an area that changes.
        let is_constant =
            main[1].meaning.quantity == Quantity::Force || main[1].meaning.sense == Sense::Nominal;
        let series = [&deformation, &load, &times, heat.as_deref().unwrap_or_default()];
        match baseline::find(series, &hits[0]).filter(|_| given.is_none()) {
            Some(Baseline::Offset(offset)) if is_constant => {
                (zero_load, hits) = (offset, find(offset)?);
                context.note(format!(
                    "`{name}` reads {} while the ram crosses a gap; that offset is subtracted",
                    significant(offset, 2)
                ));
            }
            Some(Baseline::Offset(level) | Baseline::Unclear(level)) => {
                let level = significant(level, 3);
                return Err(grid.refuse(error!(
                    [
                        "`{name}` stays at {level} while `",
                        main[0].name,
                        "` advances before the hit"
                    ],
                    [
                        "give ",
                        Setting::LoadOffset.with(level),
                        " if that is the load cell's zero offset, or ",
                        Setting::LoadOffset.with("0"),
                        " if it is a preload or the metal's own flow"
                    ]
                )));
            }
            Some(Baseline::Preload) => context.note(text![
                "`{name}` is not zero before the hit; that is taken as a preload, and stays in \
                 (give ",
                Setting::LoadOffset,
                " if it is the load cell's offset)"
            ]),
            Some(Baseline::Zero) | None => {}
        }
        if hits[0].rows.len() < run.len() {
            context.note("the hit is cut out of a longer record");
        }
        let Hit { rows, signs, .. } = &hits[0];
        let after = rows.end - 1..hits.get(1).map_or(run.len(), |next| next.rows.start);
        let signed = |values: &[f64], zero: f64, sign: f64| -> Vec<f64> {
            values[after.clone()].iter().map(|value| sign * (value - zero)).collect()
        };
        let relaxation = hold::relaxation(
            times.get(after.clone()).unwrap_or_default(),
            &signed(&deformation, 0.0, signs[0]),
            &signed(&load, zero_load, signs[1]),
            heat.as_ref().map_or(&[], |heat| &heat[after.clone()]),
            (deformation[after.start] - deformation[rows.start]).abs(),
        );
        found.push(Record { rows: run, hits, zero_load, relaxation });
    }
    Ok(found)
}
