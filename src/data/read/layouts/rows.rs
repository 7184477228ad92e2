//! Checks a table's rows of strain and stress, and splits them into tests.

use super::Context;
use super::draft::Draft;
use crate::Error;
use crate::common::numeric::mean;
use crate::common::{Result, error};
use crate::data::read::StrainUnit;
use crate::data::read::cells::grid::shown;
use crate::data::read::labels::facts::scale;
use crate::data::read::labels::phrases::Phrase;
use crate::data::read::labels::possible::impossible;
use crate::data::read::labels::terms::{Quantity, Unit};
use crate::data::read::labels::vocabulary::{Meaning, PER_CENT};
use crate::data::read::limits::MAX_CURVES;
use crate::runtime::model::Interval;

/// A fall in strain by this share of a condition's range of strains starts a new test. Jitter is
/// far smaller.
const RESET_SHARE: f64 = 0.3;
/// A run of fewer readings is no test, so the rows must be out of order.
pub const LEAST_READINGS: usize = 3;
/// Before this strain the load is still being taken up, and may read zero or less.
pub const SEATING_STRAIN: f64 = 0.01;
/// How far below zero it may then read, as a share of the mean stress.
const SEATING_SHARE: f64 = 0.05;
/// A strain so many times all the others of its test is a slip of the pen.
const SLIP: f64 = 5.0;
/// So many readings come from a machine, whose noise and unloading reach below zero.
const MACHINE_READINGS: usize = 200;
/// A column is of compression if this share of it is negative.
const NEGATIVE_SHARE: f64 = 0.7;
/// Even a machine's noise does not reach so many times further below zero.
const MACHINE_NOISE: f64 = 10.0;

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
        let (mut meaning, settings) = (context.with_unit(meaning)?, context.settings);
        match meaning {
            Meaning { quantity: Quantity::Stress, unit: None, .. } => {
                context.notes.used.stress_unit = true;
                meaning.unit = settings.stress_unit.map(|unit| Unit::Scale(unit.in_mpa()));
            }
            Meaning { quantity: Quantity::Strain, unit: None, .. } => {
                context.notes.used.strain_unit = true;
                meaning.unit = settings.strain_unit.map(|unit| match unit {
                    StrainUnit::Fraction => Unit::Scale(1.0),
                    StrainUnit::Percent => PER_CENT,
                });
            }
            _ => {}
        }
        let count = |test: fn(&&f64) -> bool| written.iter().filter(test).count();
        let negative = count(|value| **value < 0.0) as f64
            > NEGATIVE_SHARE * count(|value| !value.is_nan()) as f64;
        Ok(Self {
            name,
            meaning,
            written,
            scale: scale(meaning.unit).unwrap_or(1.0),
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

    /// `reason` is worded to follow the row's value.
    fn refuse(&self, context: &Context, places: &[usize], row: usize, reason: Error) -> Result<()> {
        let value = self.written[row];
        Err(context.grid.refuse_at(
            places[row],
            reason.after(format!("{} is {value}", self.name)).with_value(value),
        ))
    }

    pub fn require_possible(
        &self,
        context: &Context,
        places: &[usize],
        rows: &[usize],
    ) -> Result<()> {
        // Without its unit any value is possible, and the unit is asked for.
        match rows
            .iter()
            .filter(|_| self.meaning.unit.is_some())
            .find_map(|&row| Some((row, impossible(self.meaning.quantity, self.at(row))?)))
        {
            Some((row, reason)) => self.refuse(context, places, row, reason),
            None => Ok(()),
        }
    }
}

/// Drops the rows that lack a strain or a stress, and says so.
pub fn keep_filled(context: &mut Context, main: &[Series; 2], rows: &mut Vec<usize>) {
    let is_filled = |row: usize| main.each_ref().map(|series| !series.written[row].is_nan());
    // A short column beside a shared one of strain only ends early.
    let end = rows.iter().rposition(|&row| is_filled(row)[1]).map_or(rows.len(), |last| last + 1);
    if rows[..end].iter().any(|&row| is_filled(row) != [true; 2]) {
        context.note(format!(
            "`{}` has rows without strain or stress, which are skipped",
            shown(main[1].name)
        ));
    }
    rows.retain(|&row| is_filled(row) == [true; 2]);
}

/// Refuses impossible rows, and drops those before the load.
pub fn keep_loaded(
    context: &mut Context,
    places: &[usize],
    [strain, stress]: &[Series; 2],
    rows: &mut Vec<usize>,
) -> Result<()> {
    strain.require_possible(context, places, rows)?;
    stress.require_possible(context, places, rows)?;
    // A slip would end its test, and drop the readings after it as an unloading.
    let furthest = rows.iter().copied().max_by(|&a, &b| strain.at(a).total_cmp(&strain.at(b)));
    let is_slip = |&row: &usize| {
        let mut others = rows.iter().filter(|&&other| other != row);
        rows.len() > LEAST_READINGS
            && rows.last() != Some(&row)
            && strain.at(row) > 1.0
            && others.all(|&other| SLIP * strain.at(other) < strain.at(row))
    };
    if let Some(row) = furthest.filter(is_slip) {
        return strain.refuse(
            context,
            places,
            row,
            error!(
                ": that is far beyond the test's other strains, and may be in per cent",
                "correct it"
            ),
        );
    }
    if strain.sign < 0.0 || stress.sign < 0.0 {
        context.note("negative strain or stress is read as compression");
    }
    let seating_stress = SEATING_SHARE * mean(rows.iter().map(|&row| stress.at(row).abs()));
    for (at, &row) in rows.iter().enumerate().filter(|_| rows.len() < MACHINE_READINGS) {
        if strain.at(row) < -SEATING_STRAIN {
            return strain.refuse(
                context,
                places,
                row,
                error!(
                    ": its sign differs from that of the other rows",
                    "correct it or remove the row"
                ),
            );
        }
        // At fracture or unloading the strain goes no further under load.
        let flows_on = rows
            .get(at + 1)
            .is_some_and(|&next| stress.at(next) > 0.0 && strain.at(next) > strain.at(row));
        let advanced = at > 0 && strain.at(row) > strain.at(rows[at - 1]).max(SEATING_STRAIN);
        if stress.at(row) <= 0.0 && flows_on && (advanced || stress.at(row) < -seating_stress) {
            return stress.refuse(
                context,
                places,
                row,
                error!(
                    ": a flowing metal's stress cannot be zero or change sign",
                    "correct it or remove the row"
                ),
            );
        }
    }

    if let Some(&row) = rows.iter().find(|&&row| stress.at(row) < -MACHINE_NOISE * seating_stress) {
        return stress.refuse(
            context,
            places,
            row,
            error!(
                ": its sign differs from that of the other rows",
                "correct it or remove the row"
            ),
        );
    }
    let is_loaded = |&row: &usize| stress.at(row) > 0.0 && strain.at(row) >= 0.0;
    if !rows.iter().all(is_loaded) {
        context.note("rows without load, or before strain 0, are left out");
    }
    // For now an unloading stays, to show where a second hit starts.
    rows.retain(|row| is_loaded(row) || strain.at(*row) > SEATING_STRAIN);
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
    keep_filled(context, main, &mut rows);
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
            .refuse(error!("the table is over the limit of {MAX_CURVES} tests", "thin it out")));
    }
    Ok(())
}
