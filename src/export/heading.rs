//! The comments that head every export.

use crate::common::files::BLANK_SEAL;
use crate::common::text::Row;
use crate::runtime::model::{Corrections, Model, Removed};

/// Comment lines are wrapped at this many characters: solvers read lines of limited length.
const COMMENT_WIDTH: usize = 72;

/// What the stresses were corrected for, and what follows for a job.
pub(crate) fn correction_rows(Corrections { heating, friction }: Corrections) -> [Row; 2] {
    let words = |removed: Removed, free: &str, held: &str| match removed {
        Removed::FromAll => format!("corrected. {free}"),
        Removed::FromSome => format!("corrected in some tests only. {held}"),
        Removed::FromNone => format!("not corrected. {held}"),
        Removed::NotRecorded => "whether it was corrected is not recorded".to_owned(),
    };
    [
        (
            "Heating",
            words(
                heating,
                "The stresses are isothermal",
                "A thermal job counts it twice at high rates",
            ),
        ),
        (
            "Friction",
            words(
                friction,
                "The stresses hold none",
                "The stresses may be too high at large strains",
            ),
        ),
    ]
}

/// The lines that head every export, without comment marks. None holds a control character.
pub fn heading(model: &Model) -> Vec<String> {
    let mut paragraphs = vec![format!("Material: {}", model.material.title())];
    paragraphs.extend(model.material.note_lines().map(|line| format!("Note: {line}")));
    paragraphs.push(format!("Tested: {}", model.tested));
    paragraphs
        .extend(correction_rows(model.corrections).map(|(label, text)| format!("{label}: {text}")));
    paragraphs.push(BLANK_SEAL.to_owned());
    let wrapped = paragraphs.iter().flat_map(|paragraph| textwrap::wrap(paragraph, COMMENT_WIDTH));
    wrapped.map(String::from).collect()
}

/// [`heading`], and the units that `model` serves.
pub fn heading_with_units(model: &Model) -> Vec<String> {
    let units = format!("Units: {}", model.volume.units());
    heading(model)
        .into_iter()
        .chain(textwrap::wrap(&units, COMMENT_WIDTH).into_iter().map(String::from))
        .collect()
}
