//! The FSTRES record of a table, laid out as DEFORM writes it.

use std::fmt::Write;

use ndarray::Array3;

use super::Interpolation;
use crate::Error;
use crate::common::{Result, error};
use crate::data::table::Table;

/// One material's flow-stress table, in its file's units.
#[derive(Clone, Debug, PartialEq)]
pub struct FlowStressRecord {
    /// The material's number in the file.
    pub material: u32,
    /// Log or linear.
    pub interpolation: Interpolation,
    /// The numbers.
    pub table: Table,
}

/// A line number, and what is wrong there.
type LineError = (usize, Error);

/// 21 columns, ten decimals and a signed exponent of three digits.
pub(super) fn write_real(out: &mut String, value: f64) {
    let plain = format!("{value:.10E}");
    let (mantissa, exponent) = plain.split_once('E').expect("the value is finite");
    let exponent: i32 = exponent.parse().expect("Rust writes an integer");
    let _ = write!(out, "{mantissa:>16}E{exponent:+04}");
}

/// What the other FSTRES types hold, for a message.
fn other_type(kind: i64) -> &'static str {
    match kind {
        ..0 => "a user routine",
        7 | 8 => "a table by atom content, not by rate",
        13 | 15 => "a general table",
        _ => "an equation or another model",
    }
}

impl FlowStressRecord {
    /// The record's lines, each ended by `line_end`.
    pub fn to_text(&self, line_end: &str) -> String {
        let counts = self.table.axes.each_ref().map(Vec::len);
        let mut out =
            format!("FSTRES{:8}{:8}{line_end}", self.material, self.interpolation.fstres_type());
        let _ = write!(out, "{:8}{:8}{:8}{line_end}", counts[0], counts[1], counts[2]);
        for nodes in &self.table.axes {
            nodes.iter().for_each(|&node| write_real(&mut out, node));
            out += line_end;
        }
        // One stream, wrapped at the longest axis: a line is not a curve.
        let stresses: Vec<f64> = self.table.stresses.iter().copied().collect();
        for (index, line) in stresses.chunks(counts.into_iter().max().unwrap_or(1)).enumerate() {
            out += if index == 0 { "" } else { "        " };
            line.iter().for_each(|&stress| write_real(&mut out, stress));
            out += line_end;
        }
        out
    }

    /// Reads the words that follow the material's number, each with its line. The record begins
    /// on `first_line`.
    pub(super) fn parse(
        material: u32,
        first_line: usize,
        words: &[(usize, &str)],
    ) -> Result<Self, LineError> {
        let integer = |index: usize, what: &str| {
            let &(line, word) = words.get(index).ok_or_else(|| {
                (
                    first_line,
                    error!(
                        "the FSTRES record ends before its {what}",
                        "save the file from DEFORM again"
                    ),
                )
            })?;
            word.parse::<i64>()
                .map_err(|_| (line, error!("the {what} is `{word}`", "it must be a whole number")))
        };
        let interpolation = match integer(0, "type")? {
            2 => Interpolation::Log,
            3 => Interpolation::Linear,
            kind => {
                let problem = error!(
                    ["the flow stress has type {kind}, ", other_type(kind)],
                    "only tables by strain, rate and temperature (types 2 and 3) can be read"
                );
                return Err((first_line, problem));
            }
        };
        let counts = [
            integer(1, "count of strains")?,
            integer(2, "count of rates")?,
            integer(3, "count of temperatures")?,
        ];
        let numbers = &words[4..];
        let [strains, rates, temperatures] =
            counts.map(|count| usize::try_from(count).unwrap_or(0).min(numbers.len() + 1));
        let nodes = strains.saturating_mul(rates).saturating_mul(temperatures);
        if nodes == 0 || nodes.saturating_add(strains + rates + temperatures) != numbers.len() {
            let [a, b, c] = counts;
            let problem = error!(
                [
                    "a table of {a} strains, {b} rates and {c} temperatures does not have the ",
                    numbers.len(),
                    " numbers that follow"
                ],
                "correct the counts, or save the file from DEFORM again"
            );
            return Err((words[1].0, problem));
        }

        let mut numbers = numbers.iter();
        let mut take = |count: usize, rule: &str, allowed: fn(f64, Option<f64>) -> bool| {
            let mut values: Vec<f64> = Vec::with_capacity(count);
            for &(line, word) in numbers.by_ref().take(count) {
                // Fortran may write its exponent with a D.
                let value = word
                    .replace(['D', 'd'], "E")
                    .parse()
                    .ok()
                    .filter(|value: &f64| value.is_finite());
                let value = value.ok_or_else(|| {
                    (line, error!("`{word}` is not a number", "correct it").with_value(word))
                })?;
                if !allowed(value, values.last().copied()) {
                    return Err((line, error!("`{word}` cannot stand here: {rule}", "correct it")));
                }
                values.push(value);
            }
            Ok(values)
        };
        let from_zero = |value, last: Option<f64>| value >= 0.0 && last < Some(value);
        let axes = [
            take(strains, "strains must ascend from 0 or more", from_zero)?,
            take(rates, "rates must ascend from 0 or more", from_zero)?,
            take(temperatures, "temperatures must ascend", |value, last| last < Some(value))?,
        ];
        let stresses = take(nodes, "stresses must be above zero", |value, _| value > 0.0)?;
        let stresses = Array3::from_shape_vec((temperatures, rates, strains), stresses)
            .expect("the counts agree");
        Ok(Self { material, interpolation, table: Table { axes, stresses } })
    }
}
