//! `flowstress schedule`.

use std::path::PathBuf;

use clap::Args;
use flowstress::report::PassTable;
use flowstress::simulation::Schedule;
use flowstress::{Model, Result};

use crate::output;

/// Take one point through a schedule of passes: stress, softening and grain size for each
#[derive(Args)]
#[command(after_help = "Example:\n  flowstress schedule steel.flow passes.csv")]
pub struct RunSchedule {
    /// The model file
    model: PathBuf,
    /// A row for each pass, with the columns strain, strain_rate_per_s, temperature_C and pause_s
    passes: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl RunSchedule {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let passes = Schedule::read(&self.passes)?.run(&model);
        if !model.kinetics.is_some_and(|kinetics| kinetics.softens()) {
            output::notes(&[
                "nothing softens in the pauses: the model has no constants for that. Give them with `fit --kinetics`",
            ]);
        }
        let untested: Vec<_> = passes
            .iter()
            .zip(1..)
            .filter(|(pass, _)| !pass.is_tested)
            .map(|(_, number): (_, usize)| number.to_string())
            .collect();
        if !untested.is_empty() {
            output::notes(&[format!(
                "these passes leave the tested range: {}",
                untested.join(", ")
            )]);
        }
        output::summary(&PassTable { passes }, self.json)
    }
}
