//! What the solvers' text formats share: numbers that fit their fields, comments, and reading back.

use std::fmt::{self, Display, Formatter};

use super::heading::heading_with_units;
use super::{Export, TableReport};
use crate::common::files::sealed;
use crate::common::{Result, error};
use crate::data::table::{Rule, Table};
use crate::fit::tabulate::tolerance::Errors;
use crate::runtime::model::{Interval, Model};

/// For solvers that may interpolate linearly in the rate or in its logarithm.
pub(super) const EITHER_RATE_RULE: &[[Rule; 3]] =
    &[[Rule::Linear; 3], [Rule::Linear, Rule::LogCoordinate, Rule::Linear]];

/// What [`add_flat_guards`] adds to each axis.
pub(super) const FLAT_GUARDS: [usize; 3] = [1, 2, 2];

/// Adds rate 0 and a node past each other end, so that the table is constant beyond the volume
/// whether the solver holds its end values or continues its last slopes.
pub(super) fn add_flat_guards(table: &mut Table) {
    let [strains, rates, temperatures] =
        table.axes.each_ref().map(|nodes| Interval::around(nodes.iter().copied()));
    table.add_guard(0, 1.1 * strains.max);
    table.add_guard(1, 0.0);
    table.add_guard(1, 10.0 * rates.max);
    table.add_guard(2, temperatures.min - 1.0);
    table.add_guard(2, temperatures.max + 1.0);
}

/// A real of at most 17 characters that always has a decimal point, as Fortran readers want.
#[derive(Clone, Copy)]
pub(super) struct Real {
    value: f64,
    digits: usize,
}

/// A coordinate or a coefficient. Nine digits hold every node that a plan chooses.
pub(super) fn real(value: f64) -> Real {
    Real { value, digits: 9 }
}

/// A stress, to the volume's precision.
pub(super) fn stress(value: f64) -> Real {
    Real { value, digits: 7 }
}

impl Display for Real {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (value, digits) = (self.value, self.digits);
        let text = if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
            let whole_digits =
                if value == 0.0 { 1 } else { value.abs().log10().floor() as isize + 1 };
            let decimals = digits.saturating_add_signed(-whole_digits).max(1);
            format!("{value:.decimals$}")
        } else {
            format!("{value:.*E}", digits - 1)
        };
        let (mantissa, exponent) = text.split_at(text.find('E').unwrap_or(text.len()));
        out.pad(&[mantissa.trim_end_matches('0'), exponent].concat())
    }
}

/// The heading and the `usage`, each line behind `mark`.
pub(super) fn comments(mark: &str, model: &Model, usage: &[String]) -> String {
    heading_with_units(model).iter().chain(usage).map(|line| format!("{mark} {line}\n")).collect()
}

/// Writes the curve at one temperature and rate of `table`, a `line` for each strain and stress.
pub(super) fn curve_lines(
    text: &mut String,
    table: &Table,
    [temperature, rate]: [usize; 2],
    strains: &[String],
    line: impl Fn(&mut String, &str, Real) -> fmt::Result,
) {
    for (e, strain) in strains.iter().enumerate() {
        let _ = line(text, strain, stress(table.stresses[[temperature, rate, e]]));
    }
}

/// The table's strains, rates and temperatures as text.
pub(super) fn labels(table: &Table) -> [Vec<String>; 3] {
    table.axes.each_ref().map(|nodes| nodes.iter().map(|&node| real(node).to_string()).collect())
}

/// A field's number.
pub(super) fn number(field: &str) -> Option<f64> {
    field.trim().parse().ok()
}

/// The numbers of a line with commas.
pub(super) fn numbers<const N: usize>(line: &str) -> Option<[f64; N]> {
    let mut fields = line.split(',');
    let mut values = [0.0; N];
    for value in &mut values {
        *value = number(fields.next()?)?;
    }
    fields.next().is_none().then_some(values)
}

/// What was read from the written text, which must have made sense.
pub(super) fn read_back<T>(read: Option<T>) -> Result<T> {
    read.ok_or_else(|| {
        error!(
            "the table does not read back as a whole grid, so nothing was written",
            "give a window whose ends have fewer digits"
        )
    })
}

/// The export of `text`, from which `table` was read.
pub(super) fn finish(
    text: String,
    description: String,
    table: &Table,
    [error, tolerance]: [Errors; 2],
    usage: Vec<String>,
) -> Export {
    Export {
        bytes: sealed(text),
        report: TableReport { usage, ..TableReport::new(description, table, error, tolerance) },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reals_are_short_and_keep_their_point() {
        let values =
            [0.0, 900.0, -173.15, 0.000123456789, 1.5e-7, 2e8, 999_999.999_9, -1.234567891e-100];
        let written = [
            "0.",
            "900.",
            "-173.15",
            "0.000123456789",
            "1.5E-7",
            "2.E8",
            "1000000.",
            "-1.23456789E-100",
        ];
        assert_eq!(values.map(|value| real(value).to_string()), written);
        assert_eq!(format!("{:>10}", stress(123.456789)), "  123.4568");
    }
}
