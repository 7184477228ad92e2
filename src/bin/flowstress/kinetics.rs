//! `flowstress kinetics`.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::analysis::kinetics::{KineticsSettings, Measure, kinetics, read_grain_sizes};
use flowstress::files::{self, OutputKind};
use flowstress::fit::FitSettings;
use flowstress::report::{kinetics_file, kinetics_page, labelled};

use crate::data_options::DataOptions;
use crate::fit::RangeOptions;
use crate::options::{ReplaceOption, choice, wanted};
use crate::output;
use crate::report::ReportOption;

/// Find recrystallisation constants in flow curves, double hits and relaxations
#[derive(Args)]
#[command(
    after_help = "Example:\n  flowstress kinetics gleeble/ -o kinetics.toml --report kinetics.html"
)]
pub struct FindKinetics {
    #[command(flatten)]
    data: DataOptions,
    /// Write the constants, for `fit --kinetics`
    #[arg(short, long, value_name = "FILE.toml")]
    output: Option<PathBuf>,
    /// How the softening between two hits is measured
    #[arg(long, value_name = "MEASURE", default_value = "offset-2", ignore_case = true, value_parser = choice::<Measure>())]
    softening: Measure,
    /// A metallography table: temperature_C, strain_rate_per_s, strain, pause_s, initial_grain_size_um and grain_size_um
    #[arg(long, value_name = "FILE")]
    grain_sizes: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportOption,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    range: RangeOptions,
}

impl FindKinetics {
    pub fn run(self) -> Result<()> {
        let outputs = [wanted(&self.output, OutputKind::Kinetics), self.report.output()];
        let inputs: Vec<_> =
            self.data.files()?.into_iter().chain(self.grain_sizes.clone()).collect();
        files::check_outputs(outputs.into_iter().flatten(), &inputs, self.replace.force)?;
        let settings = KineticsSettings {
            fit: self.range.over(FitSettings {
                prepare: self.data.prepare_settings()?,
                ..FitSettings::default()
            }),
            measure: self.softening,
            grain_sizes: self
                .grain_sizes
                .as_deref()
                .map(read_grain_sizes)
                .transpose()?
                .unwrap_or_default(),
        };
        let found = kinetics(self.data.survey()?, &settings)?;
        output::notes(&found.notes);
        found
            .preparation
            .rows()
            .iter()
            .for_each(|(label, text)| output::note(labelled(label, text)));
        self.report.write(|| kinetics_page(&self.data.subject(), &found))?;
        output::summary(&found, self.json)?;
        if let Some(path) = &self.output {
            files::write_atomically(path, &kinetics_file(&found)?)?;
            output::note(format_args!(
                "Wrote {}. Fill in any \"?\", and give it to `fit --kinetics`.",
                path.display()
            ));
        }
        Ok(())
    }
}
