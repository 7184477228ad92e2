//! `flowstress export`.

mod host;
mod tables;

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;

use tables::{TableFormat, TableOptions};

/// Write a model as a table for a solver
#[derive(Args)]
#[command(
    after_help = "Examples:\n  flowstress export ti64.flow --format deform -o ti64.key\n  flowstress export ti64.flow --format deform --into mine.key --units si -o new.key"
)]
pub struct Export {
    #[command(flatten)]
    job: Job,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: TableFormat,
    #[command(flatten)]
    table: TableOptions,
}

/// What every format needs.
#[derive(Args)]
struct Job {
    /// A model file
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    host: host::HostOptions,
}

impl Export {
    pub fn run(self) -> Result<()> {
        self.table.export(self.format, &self.job)
    }
}
