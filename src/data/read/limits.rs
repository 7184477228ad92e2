//! How large input may be.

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

/// Of a title, a name or a line of facts, so many characters and words are read.
pub const MAX_PHRASE_CHARS: usize = 400;
pub const MAX_PHRASE_WORDS: usize = 80;
