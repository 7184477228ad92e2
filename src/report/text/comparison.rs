//! The table of `compare`.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::fit::{Comparison, Entry, Fold};

/// A comparison as a table.
#[derive(Serialize)]
pub struct Ranking {
    /// The contenders.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// Whether they are sizes of one network, and not methods.
    #[serde(skip)]
    pub is_sweep: bool,
}

impl Display for Ranking {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "Held out: {}\n", Fold::describe(&self.comparison.folds))?;
        writeln!(out, "{:16}{:-^50}  {:-^20}", "", " held out ", " trained ")?;
        let first = if self.is_sweep { "neurons" } else { "method" };
        writeln!(
            out,
            "{first:16}{:>7}{:>18}{:>9}{:>9}{:>7}  {:>10}{:>10}  worst held-out curve",
            "AARE %", "error range %", "R", "MSE", "max", "AARE %", "MSE"
        )?;
        for Entry { method, hidden, held_out, trained } in &self.comparison.entries {
            let name = match hidden {
                Some(hidden) if self.is_sweep => hidden[0].to_string(),
                _ => method.to_string(),
            };
            let (seen, unseen) = (&trained.statistics, &held_out.statistics);
            let range = format!(
                "{:.1} to {:.1}",
                unseen.error_range_percent.min, unseen.error_range_percent.max
            );
            let correlation = unseen.correlation.map_or("-".to_owned(), |r| format!("{r:.4}"));
            write!(
                out,
                "{name:16}{:7.2} {range:>17}{correlation:>9} {:8.1} {:6.1}",
                unseen.aare_percent, unseen.mse_mpa2, unseen.largest_error_mpa
            )?;
            writeln!(
                out,
                "  {:10.2}{:10.2}  {} ({:.1} %)",
                seen.aare_percent, seen.mse_mpa2, held_out.worst_curve, held_out.worst_aare_percent
            )?;
        }
        writeln!(
            out,
            "\nMSE is in MPa^2; max is the largest error in MPa. These curves chose the winner, \
             so its"
        )?;
        writeln!(out, "figure here flatters it a little.")
    }
}
