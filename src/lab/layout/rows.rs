//! Checks a table's rows of strain and stress, and splits them into tests.

use super::Context;
use crate::Result;
use crate::lab::draft::Draft;
use crate::lab::facts::scale;
use crate::lab::grid::shown;
use crate::lab::limits::{MAX_CURVES, impossible};
use crate::lab::phrases::Phrase;
use crate::lab::vocabulary::{Meaning, PER_CENT, Quantity};
use crate::model::Interval;
use crate::numeric::mean;

/// A fall in strain by this share of a condition's range of strains starts a new test. Jitter is
/// far smaller.
const RESET_SHARE: f64 = 0.3;
/// A run of fewer readings is no test, so the rows must be out of order.
const LEAST_READINGS: usize = 3;
/// Before this strain the load is still being taken up, and may read zero or less.
pub const SEATING_STRAIN: f64 = 0.01;
/// How far below zero it may then read, as a share of the mean stress.
const SEATING_SHARE: f64 = 0.05;
/// No test reaches this strain.
const LARGEST_FRACTION: f64 = 3.0;
/// So many readings come from a machine, whose noise and unloading reach below zero.
const MACHINE_READINGS: usize = 200;

/// A column of strain, stress, stroke or force as it was written.
pub struct Series<'a> {
    pub name: &'a str,
    pub meaning: Meaning,
    pub written: &'a [f64],
    /// To a fraction, MPa, mm or N.
    pub scale: f64,
    /// Machines record compression as negative. The bulk of a column decides.
    pub sign: f64,
}

impl<'a> Series<'a> {
    pub fn new(
        context: &mut Context,
        name: &'a str,
        meaning: Meaning,
        written: &'a [f64],
    ) -> Result<Self> {
        let (own, meaning) = (meaning.unit, context.with_unit(meaning)?);
        let is_small = || !written.iter().any(|value| value.abs() > LARGEST_FRACTION);
        if own.is_none() && meaning.unit == Some(PER_CENT) && is_small() {
            return Err(context.grid.error(format!(
                "a line gives the strain in %, but `{}` stays under {LARGEST_FRACTION} as a \
                 fraction does; put (%) or (mm/mm) in the column's name",
                shown(name)
            )));
        }
        let mut unit = scale(meaning.unit);
        if meaning.quantity == Quantity::Stress && unit.is_none() {
            unit = context.settings.stress_unit.map(|unit| unit.in_mpa());
            context.notes.used.stress_unit = true;
            if unit.is_none() {
                context.note("stress has no unit, and is read as MPa (else give --stress-unit)");
            }
        }
        let count = |test: fn(&&f64) -> bool| written.iter().filter(test).count();
        let negative = count(|value| **value < 0.0) * 10 > count(|value| !value.is_nan()) * 7;
        Ok(Self {
            name,
            meaning,
            written,
            scale: unit.unwrap_or(1.0),
            sign: if negative { -1.0 } else { 1.0 },
        })
    }

    pub fn at(&self, row: usize) -> f64 {
        // Adding zero turns -0 into 0.
        self.written[row] * self.scale * self.sign + 0.0
    }

    /// A jump by more than this, anywhere in the column, is the start of another test.
    pub fn reset(&self) -> f64 {
        let span = Interval::around(self.written.iter().copied().filter(|value| !value.is_nan()));
        RESET_SHARE * span.width() * self.scale
    }

    pub fn gather(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.at(row)).collect()
    }

    fn refuse<T>(
        &self,
        context: &Context,
        places: &[usize],
        row: usize,
        reason: &str,
    ) -> Result<T> {
        Err(context
            .grid
            .error_at(places[row], format!("{} is {}: {reason}", self.name, self.written[row])))
    }

    pub fn require_possible(
        &self,
        context: &Context,
        places: &[usize],
        rows: &[usize],
    ) -> Result<()> {
        match rows
            .iter()
            .find_map(|&row| Some((row, impossible(self.meaning.quantity, self.at(row))?)))
        {
            Some((row, reason)) => self.refuse(context, places, row, reason),
            None => Ok(()),
        }
    }
}

/// Refuses impossible rows, and drops those without load.
pub fn keep_loaded(
    context: &mut Context,
    places: &[usize],
    [strain, stress]: &[Series; 2],
    rows: &mut Vec<usize>,
) -> Result<()> {
    strain.require_possible(context, places, rows)?;
    stress.require_possible(context, places, rows)?;
    if strain.sign < 0.0 || stress.sign < 0.0 {
        context.note("negative strain or stress is read as compression");
    }
    let seating_stress = SEATING_SHARE * mean(rows.iter().map(|&row| stress.at(row).abs()));
    let furthest = Interval::around(rows.iter().map(|&row| strain.at(row))).max;
    for &row in rows.iter().filter(|_| rows.len() < MACHINE_READINGS) {
        if strain.at(row) < -SEATING_STRAIN {
            return strain.refuse(
                context,
                places,
                row,
                "its sign differs from that of the other rows; correct it or remove the row",
            );
        }
        let unloaded = strain.at(row) < furthest
            && strain.at(row) > 0.95 * furthest
            && rows.last() == Some(&row);
        if stress.at(row) <= 0.0
            && (strain.at(row) > SEATING_STRAIN && !unloaded || stress.at(row) < -seating_stress)
        {
            return stress.refuse(
                context,
                places,
                row,
                "a flowing metal's stress cannot be zero or change sign; correct it or remove \
                 the row",
            );
        }
    }
    // Even a machine's noise does not turn a reading over.
    if let Some(&row) = rows.iter().find(|&&row| stress.at(row) < -10.0 * seating_stress) {
        return stress.refuse(
            context,
            places,
            row,
            "its sign differs from that of the other rows; correct it or remove the row",
        );
    }
    let before = rows.len();
    rows.retain(|&row| stress.at(row) > 0.0 && strain.at(row) >= 0.0);
    if rows.len() < before {
        context.note("rows without load, or before strain 0, are left out");
    }
    Ok(())
}

/// The tests among one condition's rows. A new one starts where the strain resets; rows in no
/// order, or in falling order, are one test.
pub fn split_repeats(
    [strain, stress]: &[Series; 2],
    mut rows: Vec<usize>,
    in_order: bool,
) -> Vec<Vec<usize>> {
    let reset = RESET_SHARE * Interval::around(rows.iter().map(|&row| strain.at(row))).width();
    let runs: Vec<&[usize]> =
        rows.chunk_by(|&a, &b| strain.at(a) - strain.at(b) <= reset).collect();
    let is_test = |run: &&[usize]| {
        run.len() >= LEAST_READINGS && strain.at(run[run.len() - 1]) > strain.at(run[0])
    };
    if in_order || runs.iter().all(is_test) {
        return runs.into_iter().map(<[usize]>::to_vec).collect();
    }
    rows.sort_by(|&a, &b| {
        strain.at(a).total_cmp(&strain.at(b)).then(stress.at(a).total_cmp(&stress.at(b)))
    });
    vec![rows]
}

/// Adds the tests in the given rows of a strain column and a stress column.
pub fn add_tests(
    context: &mut Context,
    places: &[usize],
    main: &[Series; 2],
    mut rows: Vec<usize>,
    label: &Phrase,
    drafts: &mut Vec<Draft>,
) -> Result<()> {
    let is_filled = |series: &Series, row: usize| !series.written[row].is_nan();
    let has_lone_stress =
        rows.iter().any(|&row| is_filled(&main[1], row) && !is_filled(&main[0], row));
    let count = rows.len();
    rows.retain(|&row| main.iter().all(|series| is_filled(series, row)));
    if has_lone_stress || rows.is_empty() && count > 0 {
        context.note(format!(
            "`{}` has rows without strain or stress, which are skipped",
            shown(main[1].name)
        ));
    }
    keep_loaded(context, places, main, &mut rows)?;
    for rows in split_repeats(main, rows, false).iter().filter(|rows| !rows.is_empty()) {
        let mut draft = context.draft(
            [main[0].meaning, main[1].meaning],
            [main[0].gather(rows), main[1].gather(rows)],
            label.clone(),
        );
        draft.negative = main[1].sign < 0.0;
        drafts.push(draft);
    }
    if drafts.len() > MAX_CURVES {
        return Err(context
            .grid
            .error(format!("the table is over the limit of {MAX_CURVES} tests; thin it out")));
    }
    Ok(())
}
