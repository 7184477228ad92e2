//! `flowstress export`.

mod host;
mod routines;
mod tables;

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use flowstress::export::routines::Routine;
use flowstress::{Error, Result};

use crate::options::ReplaceOption;
use routines::RoutineOptions;
use tables::{TableFormat, TableOptions};

/// Write a model as a table or a user routine for a solver
#[derive(Args)]
#[command(
    after_help = "Examples:\n  flowstress export ti64.flow --format deform -o ti64.key\n  flowstress export ti64.flow --format deform --into mine.key --units si -o new.key\n  flowstress export ti64.flow --format vumat --time-scale 100 -o vumat.f\n  flowstress export ti64.flow --format uflow --standalone -o uflow.f"
)]
pub struct Export {
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    routine: RoutineOptions,
    #[command(flatten)]
    table: TableOptions,
}

#[derive(Clone, Copy)]
enum Format {
    Table(TableFormat),
    Routine(Routine),
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Format>> = LazyLock::new(|| {
            let tables = TableFormat::value_variants().iter().copied().map(Format::Table);
            tables.chain(Routine::value_variants().iter().copied().map(Format::Routine)).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Table(format) => format.to_possible_value(),
            Self::Routine(routine) => routine.to_possible_value(),
        }
    }
}

/// What every format needs.
#[derive(Args)]
struct Job {
    /// A model file
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    replace: ReplaceOption,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    host: host::HostOptions,
}

impl Export {
    pub fn run(self) -> Result<()> {
        match self.format {
            Format::Routine(routine) => self.routine.export(routine, &self.table, &self.job),
            Format::Table(_) if self.routine.standalone => Err(Error::Request(
                "--standalone is for --format uflow, vuhard and uhard; leave it out".to_owned(),
            )),
            Format::Table(format) => self.table.export(format, &self.job),
        }
    }
}
