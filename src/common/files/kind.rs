//! Telling flowstress's own outputs from users' files, by what they hold.

use std::fmt;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// [`output_kind`] looks no further into a file. A heading with a long note must fit.
pub const START_BYTES: usize = 1 << 20;

/// What flowstress writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// A `.flow` file.
    Model,
    /// Prepared tests as tidy CSV.
    Curves,
    /// A list of tests to fill in. Once written it is the user's, and is never recognised.
    Manifest,
    /// Constants of recrystallisation.
    Kinetics,
    /// An HTML page.
    Report,
    /// The CSV that `eval` prints.
    Evaluation,
    /// An exported CSV table.
    CsvTable,
    /// An exported DEFORM material. A copy of the user's own keyword file is not recognised.
    DeformTable,
    /// An exported Abaqus material.
    AbaqusTable,
    /// Exported LS-DYNA tables.
    LsDynaTable,
    /// Exported Mechanical APDL commands.
    AnsysTable,
    /// An exported CalculiX card.
    CalculixTable,
    /// An exported OpenRadioss card.
    RadiossCard,
    /// The exported volume.
    VtkGrid,
    /// Exported Fortran, for any solver.
    Routine,
    /// A simulation's loads as CSV.
    Loads,
    /// A simulation's final outline as CSV.
    Shape,
    /// A simulation's final fields.
    Fields,
}

impl fmt::Display for OutputKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Model => "a model",
            Self::Curves => "a table of prepared curves",
            Self::Manifest => "a manifest",
            Self::Kinetics => "a file of kinetics",
            Self::Report => "a report",
            Self::Evaluation => "a table of evaluated points",
            Self::CsvTable => "an exported CSV table",
            Self::DeformTable => "an exported DEFORM table",
            Self::AbaqusTable => "an exported Abaqus table",
            Self::LsDynaTable => "an exported LS-DYNA table",
            Self::AnsysTable => "an exported Ansys table",
            Self::CalculixTable => "an exported CalculiX table",
            Self::RadiossCard => "an exported OpenRadioss card",
            Self::VtkGrid => "an exported VTK grid",
            Self::Routine => "an exported user routine",
            Self::Loads => "a table of simulated loads",
            Self::Shape => "a simulated outline",
            Self::Fields => "a file of simulated fields",
        })
    }
}

/// How each kind begins. Earlier releases wrote these too, so a pattern may only be widened.
static BEGINNINGS: LazyLock<Vec<(OutputKind, Regex)>> = LazyLock::new(|| {
    use OutputKind::*;
    // The comments that head an export, with the mark that its format gives them.
    let heading = |mark: &str| {
        format!(r"{mark}Material:.*\n({mark}.*\n)*{mark}Written by flowstress .*\n({mark}.*\n)*")
    };
    let tidy = "temperature_C,strain_rate_per_s,strain,stress_MPa";
    let patterns = [
        (Model, r#"(?s:.{8})\{"__metadata__":\{"flowstress_format":"#.to_owned()),
        // Users may borrow the header for their own tests, but not our words for corrections.
        (
            Curves,
            format!(
                "{tidy},test,measured_temperature_C,measured_rate_per_s,test_type,diameter_mm,\
                 height_mm,corrections,material[[:word:],]*\n.*,\
                 (prepared|plastic|from-stroke|recorded|friction|isothermal|nominal-rate|none)[ \
                 =,]"
            ),
        ),
        (
            Report,
            "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\"><meta \
             http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; [^>]*><meta \
             name=\"viewport\" content=\"width=1024\">"
                .to_owned(),
        ),
        (Evaluation, format!("{tidy},dstress_dstrain_MPa,dstress_drate_MPa_s,")),
        (Kinetics, "# Recrystallisation constants.*\n# Written by flowstress ".to_owned()),
        (CsvTable, heading("# ") + "temperature_"),
        (
            DeformTable,
            r"\*\s+\*  DEFORM MATERIAL KEYWORD FILE\s+\*\s+".to_owned() + &heading(r"\*  "),
        ),
        (AbaqusTable, heading(r"\*\* ") + r"\*MATERIAL"),
        (LsDynaTable, r"\*KEYWORD\s+".to_owned() + &heading(r"\$ ") + r"\*DEFINE_TABLE_3D"),
        (AnsysTable, heading("! ") + "TB,PLASTIC"),
        (CalculixTable, heading(r"\*\* ") + r"\*PLASTIC"),
        (RadiossCard, heading("#  ") + "/MAT/"),
        (VtkGrid, "# vtk DataFile Version 3.0\nflowstress: ".to_owned()),
        (Routine, heading("! ") + "! For a job in "),
        (
            Loads,
            "time_s,stroke_mm,load_N,nominal_strain,mean_temperature_C,centre_temperature_C,\
             surface_temperature_C\n"
                .to_owned(),
        ),
        (Shape, "radius_mm,height_mm\n0,".to_owned()),
        (
            Fields,
            "<.xml .*\n<VTKFile .*\n<UnstructuredGrid>\n<Piece .*\n<Points>\n<DataArray \
             type=\"Float64\" Name=\"position_mm\""
                .to_owned(),
        ),
    ];
    let compiled = |(kind, pattern)| {
        let beginning = RegexBuilder::new(&format!(r"\A{pattern}")).unicode(false).build();
        (kind, beginning.expect("the pattern is valid"))
    };
    patterns.into_iter().map(compiled).collect()
});

/// The kind of output that a file is, if flowstress wrote it. `start` is the whole file, or at
/// least its first [`START_BYTES`].
pub fn output_kind(start: &[u8]) -> Option<OutputKind> {
    let start = &start[..start.len().min(START_BYTES)];
    let &(kind, _) = BEGINNINGS.iter().find(|(_, beginning)| beginning.is_match(start))?;
    (kind != OutputKind::Shape || is_mirrored(start)).then_some(kind)
}

/// A measured outline may have the header of a simulated one, but not its exact symmetry.
fn is_mirrored(outline: &[u8]) -> bool {
    let unsigned = String::from_utf8_lossy(outline).replace(",-", ",");
    let rows: Vec<&str> = unsigned.lines().skip(1).collect();
    rows.len() > 1 && rows.iter().eq(rows.iter().rev())
}
