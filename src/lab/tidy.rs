//! Tidy tables, with one reading per row, to curves.

use std::collections::BTreeMap;
use std::path::Path;

use super::columns::TIDY_HEADER;
use super::limits::{MAX_CURVES, impossible};
use super::sheet::read_rows;
use crate::curves::{Curve, Point};
use crate::model::Interval;
use crate::numeric::mean;
use crate::{Error, Result, files};

/// A fall in strain by this share of a condition's range of strains starts a new test. Jitter is
/// far smaller.
const RESET_SHARE: f64 = 0.3;
/// A run of fewer readings is no test, so the rows must be out of order.
const LEAST_READINGS: usize = 3;
/// Before this strain the load is still being taken up, and may read zero or less.
const SEATING_STRAIN: f64 = 0.01;
/// How far below zero it may then read, as a share of the file's mean stress.
const SEATING_SHARE: f64 = 0.05;

/// The queries of a file with the first three tidy columns: temperature, rate and strain.
pub fn read_points(path: &Path) -> Result<Vec<[f64; 3]>> {
    let mut points = Vec::new();
    read_rows(path, &files::read(path)?, |_, point| {
        points.push(point);
        Ok(())
    })?;
    Ok(points)
}

/// The readings of all files so far, by the bits of their temperature and rate.
#[derive(Default)]
pub(super) struct Rows(BTreeMap<[u64; 2], Vec<Point>>);

impl Rows {
    pub(super) fn read(
        &mut self,
        path: &Path,
        bytes: &[u8],
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let mut rows = Vec::new();
        read_rows(path, bytes, |line, values: [f64; 4]| {
            rows.push((line, values));
            Ok(())
        })?;
        let file = super::file_name(path);
        // Machines record compression as negative. The bulk of a column decides its sign.
        let mut signs = [1.0; 4];
        for column in 1..4 {
            let negative = rows.iter().filter(|(_, values)| values[column] < 0.0).count();
            // Negative rates beside positive strains are more likely logarithms.
            if negative * 10 > rows.len() * 7
                && (column > 1
                    || negative == rows.len()
                        && rows.iter().any(|(_, values)| values[2] < -SEATING_STRAIN))
            {
                signs[column] = -1.0;
                notes.push(format!(
                    "{file}: {} is negative, and is read as compression",
                    TIDY_HEADER[column]
                ));
            }
        }

        let seating_stress = SEATING_SHARE * mean(rows.iter().map(|(_, values)| values[3].abs()));
        let mut seating = 0;
        for (line, written) in rows {
            let refuse = |column: usize, reason: &str| {
                Err(Error::at_line(
                    path,
                    line,
                    format!("{} is {}: {reason}", TIDY_HEADER[column], written[column]),
                ))
            };
            // Adding zero turns -0 into 0.
            let values: [f64; 4] =
                std::array::from_fn(|column| written[column] * signs[column] + 0.0);
            if let Some((column, reason)) =
                (0..4).find_map(|column| Some((column, impossible(column, values[column])?)))
            {
                return refuse(column, reason);
            }
            let [temperature, rate, strain, stress] = values;
            if strain < -SEATING_STRAIN {
                return refuse(
                    2,
                    "its sign differs from that of the other rows; correct it or remove the row",
                );
            }
            if stress <= 0.0 && (strain > SEATING_STRAIN || stress < -seating_stress) {
                return refuse(
                    3,
                    "a flowing metal's stress cannot be zero or change sign; correct it or remove the row",
                );
            }
            if stress <= 0.0 || strain < 0.0 {
                seating += 1;
                continue;
            }
            self.0
                .entry([temperature.to_bits(), rate.to_bits()])
                .or_default()
                .push(Point { strain, stress });
            if self.0.len() > MAX_CURVES {
                let problem = format!(
                    "there are more than {MAX_CURVES} pairs of temperature and rate; give each test's nominal values, not the measured ones"
                );
                return Err(Error::at_line(path, line, problem));
            }
        }
        if seating > 0 {
            notes.push(format!(
                "{file}: {seating} rows from before the load was taken up are left out"
            ));
        }
        Ok(())
    }

    pub(super) fn into_curves(self) -> Vec<Curve> {
        let curves = self.0.into_iter().flat_map(|(condition, points)| {
            let [temperature, rate] = condition.map(f64::from_bits);
            split_repeats(points)
                .into_iter()
                .map(move |points| Curve::new(temperature, rate, points))
        });
        curves.collect()
    }
}

/// The tests among one condition's readings. A new one starts where the strain resets; readings in
/// no order, or in falling order, are one test.
fn split_repeats(mut points: Vec<Point>) -> Vec<Vec<Point>> {
    let reset = RESET_SHARE * Interval::around(points.iter().map(|point| point.strain)).width();
    let runs: Vec<&[Point]> = points.chunk_by(|a, b| a.strain - b.strain <= reset).collect();
    let is_test =
        |run: &&[Point]| run.len() >= LEAST_READINGS && run[run.len() - 1].strain > run[0].strain;
    if runs.iter().all(is_test) {
        return runs.into_iter().map(<[Point]>::to_vec).collect();
    }
    points.sort_by(|a, b| a.strain.total_cmp(&b.strain).then(a.stress.total_cmp(&b.stress)));
    vec![points]
}
