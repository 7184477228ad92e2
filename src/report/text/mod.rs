//! Summaries as text: how each result displays.

mod comparison;
mod constants;
mod export;
mod inspection;
pub(super) mod kinetics;
mod model;
mod preparation;
mod schedule;
mod simulation;
mod verification;

use std::fmt::{self, Display, Formatter};

pub use comparison::Ranking;
pub use inspection::Inspection;
pub use schedule::PassTable;
pub use simulation::SimulationSummary;

/// A label with its text in a column beside it, without the line's end.
pub fn labelled(label: &str, text: impl Display) -> String {
    format!("{label:<14}{text}")
}

fn row(out: &mut Formatter, label: &str, text: impl Display) -> fmt::Result {
    writeln!(out, "{}", labelled(label, text))
}
