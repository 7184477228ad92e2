//! `flowstress compare`.

use clap::Args;
use flowstress::fit::{Contest, FitSettings, HoldOut, Method, Prepared};
use flowstress::report::{Ranking, comparison_page};
use flowstress::{OnProgress, Result, files};

use crate::data_options::DataOptions;
use crate::fit::FittingOptions;
use crate::options::ReplaceOption;
use crate::output;
use crate::report::ReportOption;

/// The sizes that a report sweeps when none are given.
const REPORTED_NEURONS: [usize; 6] = [2, 4, 6, 9, 12, 15];

/// Rank all methods, or sizes of one network, on curves that they have not seen
#[derive(Args)]
#[command(after_help = "Examples:\n  flowstress compare curves.csv\n  flowstress compare \
                        curves.csv --hold-out 800C,900C,1000C,1100C\n  flowstress compare \
                        curves.csv --hold-out 950C --method bpnn --neurons 4,8,12,16")]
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
    #[arg(long, default_value_t = Method::GaBpnn, ignore_case = true, value_parser = crate::options::choice::<Method>())]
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
        let prepare = self.data.prepare_settings()?;
        let settings = FitSettings { prepare, ..self.fitting.settings(self.method) };
        files::check_outputs(self.report.output(), &self.data.files()?, self.replace.force)?;
        let Prepared { smooth: curves, strains, .. } = self.data.prepared(&settings)?;
        let held_out = self.hold_out.map(|hold_out| hold_out.fold(&curves)).transpose()?;
        let contest = Contest { curves: &curves, strains, held_out, settings: &settings.training };
        let comparison = output::with_progress(|progress| match &self.neurons {
            Some(sizes) => contest.sweep_neurons(sizes, progress),
            None => contest.rank_methods(progress),
        })?;
        let (ranking, sweep) = match self.neurons {
            Some(_) => (None, Some(comparison.clone())),
            None if self.report.page.is_some() && self.method.has_network() => {
                let sweep =
                    |progress: OnProgress| contest.sweep_neurons(&REPORTED_NEURONS, progress);
                (Some(&comparison), Some(output::with_progress(sweep)?))
            }
            None => (Some(&comparison), None),
        };
        self.report.write(|| comparison_page(&self.data.subject(), ranking, sweep.as_ref()))?;
        output::summary(&Ranking { comparison, is_sweep: self.neurons.is_some() }, self.json)
    }
}
