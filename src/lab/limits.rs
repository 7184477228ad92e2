//! How large input may be, and values that no metal test can have. Most are another unit in
//! disguise.

use super::vocabulary::Quantity;
use crate::units::ABSOLUTE_ZERO;

/// Far above any test matrix, and a sign of measured values in a nominal column.
pub const MAX_CURVES: usize = 5000;
/// In one table.
pub const MAX_ROWS: usize = 20_000_000;
/// In one table: a pair for each test.
pub const MAX_COLUMNS: usize = 2 * MAX_CURVES;
/// Rows times the columns in use, in one table.
pub const MAX_CELLS: usize = 250_000_000;
/// A workbook's contents.
pub const MAX_UNPACKED_BYTES: usize = 1 << 30;
/// The header may follow this many lines of titles.
pub const MAX_TITLE_LINES: usize = 200;

/// What is wrong with a value in C, 1/s or MPa.
pub fn impossible(quantity: Quantity, value: f64) -> Option<&'static str> {
    use Quantity::{Rate, Strain, Stress, Temperature};
    match quantity {
        Temperature if value <= ABSOLUTE_ZERO => Some("it is not above absolute zero; correct it"),
        Temperature if value > 3500.0 => Some("no metal is solid there; check its unit"),
        Rate if value <= 0.0 => Some(
            "a test's strain rate must be above zero; give the nominal rate, not its logarithm",
        ),
        Rate if !(1e-12..=1e8).contains(&value) => {
            Some("no test runs at that rate; give it in 1/s")
        }
        Strain if value.abs() > 200.0 => Some("no test reaches that strain; check its unit"),
        Stress if value.abs() > 1e4 => Some("no metal is that strong; check its unit"),
        _ => None,
    }
}
