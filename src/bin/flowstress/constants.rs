//! `flowstress constants`.

use clap::Args;
use flowstress::Result;
use flowstress::analysis::constants::constants;
use flowstress::fit::FitSettings;
use flowstress::model::Interval;

use crate::data_options::DataOptions;
use crate::fit::RangeOptions;
use crate::options::interval;
use crate::output;

/// Print the Arrhenius constants Q, n, alpha and ln A against strain, and each test's peak
#[derive(Args)]
#[command(after_help = "Examples:\n  flowstress constants curves.csv\n  flowstress constants \
                        curves.csv --temperatures 1000:1150")]
pub struct PrintConstants {
    #[command(flatten)]
    data: DataOptions,
    /// Use only the tests in this range, in C, such as one phase field
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval, allow_hyphen_values = true)]
    temperatures: Option<Interval>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    range: RangeOptions,
}

impl PrintConstants {
    pub fn run(self) -> Result<()> {
        let prepare = self.data.prepare_settings()?;
        let settings = self.range.over(FitSettings { prepare, ..FitSettings::default() });
        let prepared = self.data.prepared(&settings)?;
        output::summary(
            &constants(&prepared, self.temperatures, settings.training.assumptions)?,
            self.json,
        )
    }
}
