//! A solver's user routine as one file that is ready to compile, with the lines for its deck.
//! The sources and notes are those of fortran_examples/.

mod fortran;
mod standalone;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;

use super::{TableReport, heading};
use crate::error::require;
use crate::ffi::unit_constants;
use crate::files::sealed;
use crate::model::Model;
use crate::tabulate::TableSettings;
use crate::units::HostUnits;
use crate::{Error, Result};
use fortran::Form;

/// CalculiX reads 80 characters of a name, and its prefix takes 20.
const LONGEST_NAME: usize = 60;
/// The most that DEFORM's preprocessor offers.
const MOST_UFLOWS: u32 = 100;
/// Single precision holds every whole number up to here.
const GREATEST_NUMBER: u32 = 1 << 24;

const UNKNOWN_LIBRARY: &str = "
<library folder> is lib/ in a release archive. In the source, `cargo build --release
--no-default-features` puts the library in target/release.
";

/// The user routines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Routine {
    /// DEFORM's flow-stress routine
    Uflow,
    /// Abaqus/Explicit's hardening routine
    Vuhard,
    /// Abaqus/Standard's hardening routine
    Uhard,
    /// A whole material for Abaqus/Explicit
    Vumat,
    /// A whole material for Abaqus/Standard
    Umat,
    /// A whole material for LS-DYNA: umat41, umat41v and their tangents
    #[value(alias = "umat41v")]
    Umat41,
    /// A whole material for OpenRadioss
    Luser01,
    /// A whole material for CalculiX
    CcxUmat,
    /// A whole material for Ansys
    Usermat,
    /// A Fortran subroutine with the table inside, for any program
    Fortran,
}

macro_rules! example {
    ($($name:literal),+) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/fortran_examples/", $($name),+))
    };
}

impl Routine {
    /// The linked source and the set-up note.
    fn files(self) -> [&'static str; 2] {
        macro_rules! both {
            ($stem:literal) => {
                [example!($stem, ".f90"), example!($stem, ".txt")]
            };
        }
        match self {
            Self::Uflow => both!("uflow"),
            Self::Vuhard => both!("vuhard"),
            Self::Uhard => both!("uhard"),
            Self::Vumat => both!("vumat"),
            Self::Umat => both!("umat"),
            Self::Umat41 => both!("umat41"),
            Self::Luser01 => both!("luser01"),
            Self::CcxUmat => both!("ccx_umat"),
            Self::Usermat => both!("usermat"),
            Self::Fortran => ["", include_str!("standalone/table.txt")],
        }
    }

    fn source(self) -> &'static str {
        self.files()[0]
    }

    /// The set-up note, with its shared paragraphs.
    fn note(self) -> String {
        let seventh = match self {
            Self::Vumat => {
                "1 declares that any 2-D elements are plane strain or axisymmetric; else 0"
            }
            Self::Umat41 | Self::Luser01 => {
                "the model's number: {number} stands for the name {name}"
            }
            _ => "0",
        };
        self.files()[1]
            .replace("{constants}", example!("constants.txt").trim_end())
            .replace("{abaqus}", example!("abaqus.txt").trim_end())
            .replace("{libraries}", example!("libraries.txt").trim_end())
            .replace("{seventh}", seventh)
    }

    /// Whether the routine learns a material's number, and not its name.
    fn is_numbered(self) -> bool {
        matches!(self, Self::Uflow | Self::Umat41 | Self::Luser01 | Self::Usermat)
    }
}

/// Where a routine gets its stresses.
#[derive(Clone, Debug, PartialEq)]
pub enum Stresses {
    /// From the library, which is in this folder if that is known.
    Linked(Option<PathBuf>),
    /// From a table in the source. Only flow-stress routines have this form.
    Standalone(TableSettings),
}

/// What to write.
#[derive(Clone, Debug, PartialEq)]
pub struct RoutineSettings {
    /// Which routine.
    pub routine: Routine,
    /// Linked or standalone.
    pub stresses: Stresses,
    /// The job's units.
    pub units: HostUnits,
    /// The material's number, or that of the UFLOW routine. By default 1. With
    /// [`Routine::Fortran`] it ends the subroutine's name.
    pub number: Option<u32>,
    /// The model's file: a linked routine loads it unless told otherwise, and it names the material.
    pub model_path: PathBuf,
    /// The file to be written, whose extension decides the source form.
    pub output: PathBuf,
}

/// A finished routine.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RoutineExport {
    /// The Fortran file.
    #[serde(skip)]
    pub source: String,
    /// The material's name in the job.
    pub name: String,
    /// The model that a linked routine loads.
    pub model_path: Option<String>,
    /// The lines for the deck and the link step.
    pub set_up: String,
    /// How good a standalone routine's table is.
    pub table: Option<TableReport>,
}

/// Writes a routine for `model`.
pub fn export(model: &Model, settings: &RoutineSettings) -> Result<RoutineExport> {
    let RoutineSettings { routine, stresses, units, model_path, output, .. } = settings;
    let (routine, number) = (*routine, checked_number(settings)?);
    let name = if routine.is_numbered() { format!("MAT{number}") } else { deck_name(model_path) };
    let suffix = match (routine, settings.number) {
        (Routine::Uflow, _) | (_, Some(_)) => number.to_string(),
        _ => String::new(),
    };
    let mut lines = heading(model);
    lines.push(format!("For a job in {units}"));
    let mut note = routine.note();
    let mut export = RoutineExport {
        source: String::new(),
        name,
        model_path: None,
        set_up: String::new(),
        table: None,
    };
    let mut library = "<library folder>".to_owned();

    let body = match stresses {
        Stresses::Linked(folder) => {
            require!(routine != Routine::Fortran, "the format `fortran` is always standalone");
            let path = std::path::absolute(model_path).map_err(Error::io("read", model_path))?;
            match folder {
                Some(folder) => library = folder.display().to_string(),
                None => note += UNKNOWN_LIBRARY,
            }
            export.model_path = Some(path.display().to_string());
            linked_source(routine, &path, *units, number)
        }
        Stresses::Standalone(table) => {
            require!(
                matches!(
                    routine,
                    Routine::Uflow | Routine::Vuhard | Routine::Uhard | Routine::Fortran
                ),
                "only uflow, vuhard and uhard have a standalone form; leave out --standalone"
            );
            let (body, report) =
                standalone::source(&model.clone().in_units(*units), routine, &suffix, table)?;
            let paragraphs = note.split_inclusive("\n\n");
            note = paragraphs.filter(|paragraph| !paragraph.starts_with("Link")).collect();
            export.table = Some(report);
            body
        }
    };
    require!(
        routine != Routine::Uflow || Form::of(output) == Form::Fixed,
        "DEFORM's usr_mtr.f is fixed form, and {} would be free form; end the name in .f",
        output.display()
    );
    let comments: String = lines.iter().map(|line| fortran::comment(line)).collect();
    let form = Form::of(output);
    let source = sealed(comments + "\n" + &form.lay_out(body.trim_start()));
    export.source = String::from_utf8(source).expect("a checksum is text");
    export.set_up = note
        .replace("{units}", &unit_constants(*units).map(|constant| constant.to_string()).join(", "))
        .replace("{number}", &number.to_string())
        .replace("{suffix}", &suffix)
        .replace("{extension}", if form == Form::Free { "f90" } else { "f" })
        .replace("{name}", &export.name)
        .replace("{library}", &library)
        .replace("{file}", &output.display().to_string());
    Ok(export)
}

fn checked_number(&RoutineSettings { routine, number, .. }: &RoutineSettings) -> Result<u32> {
    require!(
        number.is_none() || routine.is_numbered() || routine == Routine::Fortran,
        "this solver finds a material by its name; leave out --id"
    );
    let (number, most) = (
        number.unwrap_or(1),
        if routine == Routine::Uflow { MOST_UFLOWS } else { GREATEST_NUMBER },
    );
    require!((1..=most).contains(&number), "--id is {number}; give one from 1 to {most}");
    Ok(number)
}

fn linked_source(routine: Routine, model_path: &Path, units: HostUnits, number: u32) -> String {
    let mut own = routine.source().to_owned();
    if routine == Routine::Uflow {
        own = own
            .replace("uflow1(", &format!("uflow{number}("))
            .replace("uflow(1,", &format!("uflow({number},"))
            .replace(":: 1, 11, 21, 1]", &format!(":: &\n    {}]", real_units(units)));
    }
    let path = fortran::string(model_path.as_os_str().as_encoded_bytes());
    let host =
        example!("flowstress_host.f90").replace("fallback = ''", &format!("fallback = {path}"));
    [example!("flowstress.f90"), &host, &own].join("\n")
}

/// The deck's first four constants, as Fortran literals.
fn real_units(units: HostUnits) -> String {
    unit_constants(units).map(fortran::double).join(", ")
}

/// The file's stem as a name that every solver accepts.
fn deck_name(model_path: &Path) -> String {
    let stem = model_path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_uppercase();
    let name = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let is_allowed =
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.starts_with("ABQ_");
    let prefix = if is_allowed { "" } else { "M_" };
    prefix.chars().chain(name.chars()).take(LONGEST_NAME).collect()
}
