//! `flowstress export`.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::deform::Interpolation;
use flowstress::export::{ExportSettings, Format, export_file};
use flowstress::model::Interval;
use flowstress::units::{StressUnit, TemperatureUnit, TimeUnit};

use crate::options::{KeyOptions, ReplaceOption, choice, interval};
use crate::output;

/// Write a model as a table or a user routine for a solver
#[derive(Args)]
#[command(after_help = "Examples:\n  flowstress export ti64.flow --format deform -o ti64.key\n  \
                        flowstress export ti64.flow --format deform --into mine.key --units si \
                        -o new.key\n  flowstress export ti64.flow --format vumat --time-scale \
                        100 -o vumat.f\n  flowstress export ti64.flow --format uflow \
                        --standalone -o uflow.f")]
pub struct Export {
    /// What to write
    #[arg(long, ignore_case = true, value_parser = choice::<Format>())]
    format: Format,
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
    host: HostOptions,
    /// Put the table inside the source of uflow, vuhard or uhard, so that nothing is linked
    #[arg(long, help_heading = "User routines")]
    standalone: bool,
    #[command(flatten)]
    table: TableOptions,
}

#[derive(Args)]
#[command(next_help_heading = "The job's units")]
struct HostOptions {
    /// MPa, Pa, kPa, GPa, psi, ksi or Mbar [default: MPa]
    #[arg(long, value_name = "UNIT")]
    stress_unit: Option<StressUnit>,
    /// C, K, F or R [default: C; K for radioss and luser01]
    #[arg(long, value_name = "UNIT")]
    temperature_unit: Option<TemperatureUnit>,
    /// s, ms or us [default: s]
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// How many times faster than reality the job runs [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    time_scale: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Table")]
struct TableOptions {
    /// The table's error within the window, in per cent [default: 1]
    #[arg(long, value_name = "PERCENT")]
    tolerance: Option<f64>,
    /// The error that its coarser nodes aim at elsewhere, in per cent [default: 5]
    #[arg(long, value_name = "PERCENT")]
    outside_tolerance: Option<f64>,
    /// The window's strains [default: the tested ones]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval)]
    strains: Option<Interval>,
    /// The window's rates in 1/s [default: the tested ones]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval)]
    rates: Option<Interval>,
    /// The window's temperatures in C, whatever the table's units [default: the tested ones]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval, allow_hyphen_values = true)]
    temperatures: Option<Interval>,
    /// The most strains in the table [default: 15 for DEFORM, 100 for Ansys, 200 for CalculiX]
    #[arg(long, value_name = "N")]
    max_strains: Option<usize>,
    /// The most rates in the table
    #[arg(long, value_name = "N")]
    max_rates: Option<usize>,
    /// The most temperatures in the table
    #[arg(long, value_name = "N")]
    max_temperatures: Option<usize>,
    /// The one real strain rate of a CalculiX table, in 1/s
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    rate: Option<f64>,
    /// The number of the material or UFLOW routine, where the solver has one [default: 1], or the first of LS-DYNA's table and curve IDs [default: 100000]
    #[arg(long, value_name = "N")]
    id: Option<u32>,
    /// How DEFORM is to interpolate the table [default: log]
    #[arg(long, ignore_case = true, value_parser = choice::<Interpolation>(), help_heading = "DEFORM")]
    interpolation: Option<Interpolation>,
    /// Copy this .KEY file with only its flow-stress record replaced
    #[arg(long, value_name = "FILE", help_heading = "DEFORM")]
    into: Option<PathBuf>,
    #[command(flatten)]
    key: KeyOptions,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let (table, HostOptions { stress_unit, temperature_unit, time_unit, time_scale }) =
            (self.table, self.host);
        let settings = ExportSettings {
            tolerance: table.tolerance,
            outside_tolerance: table.outside_tolerance,
            window: [table.strains, table.rates, table.temperatures],
            most_nodes: [table.max_strains, table.max_rates, table.max_temperatures],
            rate: table.rate,
            id: table.id,
            interpolation: table.interpolation,
            into: table.into,
            selection: table.key.selection(),
            stress_unit,
            temperature_unit,
            time_unit,
            time_scale,
            standalone: self.standalone,
            library_folder: library_folder(),
            force: self.replace.force,
        };
        let exported = export_file(&self.model, &self.output, self.format, &settings)?;
        output::notes(&exported.notes);
        output::summary(&exported, self.json)
    }
}

/// Where the library that came with this tool is: in a release's lib/, or beside it in a build.
fn library_folder() -> Option<PathBuf> {
    let tool = std::env::current_exe().ok()?;
    let beside = tool.parent()?;
    let has_library = |folder: &PathBuf| {
        ["libflowstress.so", "libflowstress.dylib", "flowstress.lib"]
            .iter()
            .any(|name| folder.join(name).exists())
    };
    [beside.with_file_name("lib"), beside.to_owned()].into_iter().find(has_library)
}
