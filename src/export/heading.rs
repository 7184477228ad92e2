//! The comments that head every export.

use crate::common::files::BLANK_SEAL;
use crate::runtime::model::Model;

/// Comment lines are wrapped at this many characters: solvers read lines of limited length.
const COMMENT_WIDTH: usize = 72;

/// The lines that head every export, without comment marks. None holds a control character.
pub fn heading(model: &Model) -> Vec<String> {
    let mut paragraphs = vec![format!("Material: {}", model.material.title())];
    paragraphs.extend(model.material.note_lines().map(|line| format!("Note: {line}")));
    paragraphs.push(format!("Tested: {}", model.tested));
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
