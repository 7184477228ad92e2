//! The user-routine formats of `flowstress export`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use flowstress::export::routines::{self, Routine, RoutineExport, RoutineSettings, Stresses};
use flowstress::files::{self, OutputKind};
use flowstress::model::Material;
use flowstress::units::TemperatureUnit;
use flowstress::{Error, Model, Result};
use serde::Serialize;

use super::Job;
use super::tables::TableOptions;
use crate::output::{self, row};

/// The table options that shape a standalone routine's table.
const STANDALONE_OPTIONS: [&str; 8] = [
    "tolerance",
    "outside-tolerance",
    "strains",
    "rates",
    "temperatures",
    "max-strains",
    "max-rates",
    "max-temperatures",
];

#[derive(Args)]
#[command(next_help_heading = "User routines")]
pub struct RoutineOptions {
    /// Put the table inside the source of uflow, vuhard or uhard, so that nothing is linked
    #[arg(long)]
    pub standalone: bool,
    #[command(flatten)]
    given: GivenTableOptions,
}

/// Which table options are on the command line, so that none is ever ignored.
struct GivenTableOptions {
    names: Vec<String>,
    id: Option<u32>,
}

impl FromArgMatches for GivenTableOptions {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let table = TableOptions::augment_args(Command::new("table"));
        let names = table
            .get_arguments()
            .filter(|option| {
                matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine)
            })
            .filter_map(|option| option.get_long().map(String::from));
        Ok(Self { names: names.collect(), id: matches.try_get_one("id").ok().flatten().copied() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl Args for GivenTableOptions {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl RoutineOptions {
    pub(super) fn export(&self, routine: Routine, table: &TableOptions, job: &Job) -> Result<()> {
        let is_standalone = self.standalone || routine == Routine::Fortran;
        for name in self.given.names.iter().filter(|name| *name != "id") {
            let remedy = match (STANDALONE_OPTIONS.contains(&name.as_str()), name.as_str()) {
                (true, _) if is_standalone => continue,
                (true, _) => {
                    "a linked routine reads the whole volume; leave it out, or add --standalone"
                }
                (_, "units") => "give --stress-unit and --temperature-unit (English is ksi and F)",
                _ => "leave it out",
            };
            return Err(Error::Request(format!(
                "--{name} does not apply to this routine: {remedy}"
            )));
        }
        let outputs = [(&*job.output, OutputKind::Routine)];
        files::check_outputs(outputs, &[&job.model], job.replace.force)?;
        let model = Model::open(&job.model)?;
        let settings = RoutineSettings {
            routine,
            stresses: match is_standalone {
                true => Stresses::Standalone(table.settings()),
                false => Stresses::Linked(library_folder()),
            },
            units: match routine {
                Routine::Luser01 => job.host.units_or(TemperatureUnit::Kelvin)?,
                _ => job.host.units()?,
            },
            number: self.given.id,
            model_path: job.model.clone(),
            output: job.output.clone(),
        };
        let written = routines::export(&model, &settings)?;
        files::write_atomically(&job.output, written.source.as_bytes())?;
        let units = settings.units.to_string();
        output::summary(
            &Summary { material: &model.material, routine, units, written: &written },
            job.json,
        )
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

#[derive(Serialize)]
struct Summary<'a> {
    material: &'a Material,
    routine: Routine,
    units: String,
    #[serde(flatten)]
    written: &'a RoutineExport,
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        row(out, "Material", self.material.title())?;
        self.material.note_lines().try_for_each(|line| row(out, "Note", line))?;
        row(out, "Units", &self.units)?;
        if let Some(path) = &self.written.model_path {
            row(out, "Model", format_args!("{path}, unless FLOWSTRESS_MODEL names another"))?;
        }
        if let Some(table) = &self.written.table {
            let ([strains, rates, temperatures], error) = (table.nodes, table.error);
            let (inside, outside) = (error.inside_percent, error.outside_percent);
            row(
                out,
                "Table",
                format_args!("{strains} strains x {rates} rates x {temperatures} temperatures"),
            )?;
            row(
                out,
                "Worst error",
                format_args!("{inside:.2} % inside the window, {outside:.2} % outside"),
            )?;
            if inside > table.tolerance.inside_percent {
                row(out, "", "SHORT of the tolerance: allow more nodes, or narrow the window")?;
            }
        }
        write!(out, "\n{}", self.written.set_up)
    }
}
