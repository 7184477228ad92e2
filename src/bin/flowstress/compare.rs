//! `flowstress compare`.

use std::fmt::{self, Display, Formatter};

use clap::Args;
use flowstress::report::comparison_page;
use flowstress::training::{Method, Progress};
use flowstress::validation::{Comparison, Contest, Entry, Fold, HoldOut};
use flowstress::{Result, files};
use serde::Serialize;

use crate::data_options::DataOptions;
use crate::fit::FittingOptions;
use crate::options::ReplaceOption;
use crate::output;
use crate::report::ReportOption;

/// The sizes that a report sweeps when none are given.
const REPORTED_NEURONS: [usize; 6] = [2, 4, 6, 9, 12, 15];

/// Rank all methods, or sizes of one network, on curves that they have not seen
#[derive(Args)]
#[command(
    after_help = "Examples:\n  flowstress compare curves.csv\n  flowstress compare curves.csv --hold-out 800C,900C,1000C,1100C\n  flowstress compare curves.csv --hold-out 950C --method bpnn --neurons 4,8,12,16"
)]
pub struct Compare {
    #[command(flatten)]
    data: DataOptions,
    /// Temperatures or rates to hold out together, such as 800C,900C or 1/s [default: each inner one in turn]
    #[arg(long, value_name = "LIST")]
    hold_out: Option<HoldOut>,
    /// Compare these numbers of neurons per hidden layer instead of the methods
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    neurons: Option<Vec<usize>>,
    /// The method that --neurons and the network options apply to
    #[arg(long, default_value_t = Method::GaBpnn, ignore_case = true)]
    method: Method,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportOption,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    fitting: FittingOptions,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let settings = self.fitting.settings(self.method);
        files::check_outputs(self.report.output(), &self.data.files()?, self.replace.force)?;
        let (curves, strains) = crate::fit::read_trusted(&self.data, &settings)?;
        let held_out = self.hold_out.map(|hold_out| hold_out.fold(&curves)).transpose()?;
        let contest = Contest { curves: &curves, strains, held_out, settings: &settings.training };
        let comparison = output::with_progress(|progress| match &self.neurons {
            Some(sizes) => contest.sweep_neurons(sizes, progress),
            None => contest.rank_methods(progress),
        })?;
        let (ranking, sweep) = match self.neurons {
            Some(_) => (None, Some(comparison.clone())),
            None if self.report.page.is_some() && settings.training.architecture().is_some() => {
                let sweep = |progress: Progress| contest.sweep_neurons(&REPORTED_NEURONS, progress);
                (Some(&comparison), Some(output::with_progress(sweep)?))
            }
            None => (Some(&comparison), None),
        };
        self.report.write(|| comparison_page(&self.data.subject(), ranking, sweep.as_ref()))?;
        output::summary(&Ranking { comparison, is_sweep: self.neurons.is_some() }, self.json)
    }
}

#[derive(Serialize)]
struct Ranking {
    #[serde(flatten)]
    comparison: Comparison,
    #[serde(skip)]
    is_sweep: bool,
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
            "\nMSE is in MPa^2; max is the largest error in MPa. These curves chose the winner, so its"
        )?;
        writeln!(out, "figure here flatters it a little.")
    }
}
