//! A solver's user routine as one file that is ready to compile, with the lines for its deck.
//! The sources and notes are those of fortran_examples/.

pub(crate) mod fortran;

mod standalone;
mod template;

use std::path::Path;

use fortran::Form;
use serde::Serialize;
use template::Template;

use super::TableReport;
use super::heading::heading;
use super::settings::{ExportSettings, TABLE};
use crate::Error;
use crate::common::files::sealed;
use crate::common::{Result, Setting, error, require};
use crate::runtime::ffi::units::unit_constants;
use crate::runtime::model::Model;

macro_rules! example {
    ($($name:literal),+) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/fortran_examples/", $($name),+))
    };
}

pub(super) use example;

/// CalculiX reads 80 characters of a name, and its prefix takes 20.
const LONGEST_NAME: usize = 60;
const UNKNOWN_LIBRARY: &str = "
<library folder> is lib/ in a release archive. In the source, `cargo build --release
--no-default-features` puts the library in target/release.
";

/// What a routine is made from. All its texts are [templates](template).
pub struct Routine {
    /// The source that calls the library.
    pub linked: Option<&'static str>,
    /// For a model with kinetics, where that takes another source: it, and what is added to the note.
    pub remembering: Option<[&'static str; 2]>,
    /// The hook around a table in the source, if it has that form.
    pub standalone: Option<&'static str>,
    /// Whether that hook lacks its heading, which is the linked source's, and checks the deck.
    pub is_abaqus: bool,
    /// How to set it up, and what the deck's seventh constant is.
    pub note: &'static str,
    pub seventh: &'static str,
    /// If it learns a material's number and not its name: the greatest.
    pub most_number: Option<u32>,
    /// Whether it goes into the solver's own fixed-form file, under a numbered name.
    pub is_fixed_form: bool,
}

impl Routine {
    pub const PLAIN: Self = Self {
        linked: None,
        remembering: None,
        standalone: None,
        is_abaqus: false,
        note: "",
        seventh: "0",
        most_number: None,
        is_fixed_form: false,
    };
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

/// The model's file names the material, and a linked routine loads it unless told otherwise. The
/// output's ending decides the source form.
pub fn export(
    routine: &Routine,
    model: &Model,
    settings: &ExportSettings,
    [model_path, output]: [&Path; 2],
) -> Result<RoutineExport> {
    let (units, form) = (model.volume.units(), Form::of(output));
    let number = settings.id.unwrap_or(1);
    Setting::Id.check(number, 1..=routine.most_number.unwrap_or(u32::MAX), "")?;
    require!(
        !routine.is_fixed_form || form == Form::Fixed,
        [
            "DEFORM's usr_mtr.f is fixed form, and ",
            output.display().to_string(),
            " would be free form"
        ],
        "end the name in .f"
    );
    let remembering = routine.remembering.filter(|_| model.kinetics.is_some());
    let linked =
        remembering.map(|[source, _]| source).or(routine.linked).filter(|_| !settings.standalone);
    require!(
        model.kinetics.is_none() || !settings.standalone || routine.linked.is_none(),
        "a standalone routine is a table, and would lose the model's kinetics",
        ["leave out ", Setting::Standalone, ", or fit without ", Setting::Kinetics]
    );
    if let Some(setting) =
        settings.given().find(|setting| linked.is_some() && TABLE.contains(setting))
    {
        return Err(error!(
            [setting, " does not apply to this routine: a linked routine reads the whole volume"],
            ["leave it out, or add ", Setting::Standalone]
        ));
    }

    let path = std::path::absolute(model_path).map_err(Error::io("read", model_path))?;
    let name =
        if routine.most_number.is_some() { format!("MAT{number}") } else { deck_name(model_path) };
    let folder = settings.library_folder.as_ref().map(|folder| folder.display().to_string());
    let mut template = Template::new(linked.is_some());
    template.set("number", number);
    template.set(
        "suffix",
        if routine.is_fixed_form || settings.id.is_some() {
            number.to_string()
        } else {
            String::new()
        },
    );
    template.set("name", &name);
    template.set("states", model.states::<f64>());
    template.set("states_single", model.states::<f32>());
    // CalculiX's routine also keeps stress and strain, and a hardening routine the range flags.
    template.set("ccx_states", model.states::<f64>() + 12);
    template.set("hardening_states", model.hardening_states::<f64>() + 1);
    template.set("hardening_states_single", model.hardening_states::<f32>() + 1);
    template.set("units", unit_constants(units).map(|constant| constant.to_string()).join(", "));
    template.set("real_units", unit_constants(units).map(fortran::double).join(", "));
    template.set("model_path", fortran::string(path.as_os_str().as_encoded_bytes()));
    template.set("extension", if form == Form::Free { "f90" } else { "f" });
    template.set("file", output.display());
    template.set("library", folder.as_deref().unwrap_or("<library folder>"));
    for (paragraph, text) in [
        ("seventh", routine.seventh),
        ("constants", example!("constants.txt")),
        ("libraries", example!("libraries.txt")),
        ("abaqus", example!("abaqus.txt")),
    ] {
        template.set(paragraph, template.fill(text).trim_end());
    }

    let (body, table) = match linked {
        Some(own) => (
            template.fill(
                &[example!("flowstress.f90"), example!("flowstress_host.f90"), own].join("\n"),
            ),
            None,
        ),
        None => standalone::source(routine, model, &settings.table(), &mut template)
            .map(|(body, table)| (body, Some(table)))?,
    };
    let lines = heading(model).into_iter().chain([format!("For a job in {units}")]);
    let comments: String = lines.map(|line| fortran::comment(&line)).collect();
    let source = sealed(comments + "\n" + &form.lay_out(body.trim_start()));
    let advice = if linked.is_some() && folder.is_none() { UNKNOWN_LIBRARY } else { "" };
    Ok(RoutineExport {
        source: String::from_utf8(source).expect("a checksum is text"),
        name,
        model_path: linked.map(|_| path.display().to_string()),
        set_up: template.fill(routine.note)
            + &template.fill(remembering.map_or("", |[_, note]| note))
            + advice,
        table,
    })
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
