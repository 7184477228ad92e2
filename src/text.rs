//! The wording that summaries share.

use std::fmt::Display;

/// A label, and the text beside it. An empty label continues the row above.
pub type Row = (&'static str, String);

/// A label with its text in a column beside it, without the line's end.
pub fn labelled(label: &str, text: impl Display) -> String {
    format!("{label:<14}{text}")
}

/// Such as "1 test" or "3 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
