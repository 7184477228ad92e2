//! What reading inferred or skipped, gathered so that a folder gives each remark once.

use crate::common::{Text, text};

/// A note names so many files, and more of those that were skipped.
const LISTED_FILES: [usize; 2] = [3, 20];

/// Which of the settings some file had a use for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Used {
    pub temperature_unit: bool,
    pub stress_unit: bool,
    pub strain_unit: bool,
    pub load_offset: bool,
    pub columns: bool,
    pub measure: bool,
    pub thermocouple: bool,
}

#[derive(Debug, Default)]
pub struct Notes {
    /// Each remark with the files that it is about.
    remarks: Vec<(Text, Vec<String>)>,
    pub used: Used,
}

impl Notes {
    pub fn add(&mut self, file: &str, text: impl Into<Text>) {
        let text = text.into();
        match self.remarks.iter_mut().find(|(known, _)| *known == text) {
            Some((_, files)) if files.last().is_some_and(|last| last == file) => {}
            Some((_, files)) => files.push(file.to_owned()),
            None => self.remarks.push((text, vec![file.to_owned()])),
        }
    }

    pub fn extend(&mut self, other: Self) {
        for (text, files) in other.remarks {
            files.iter().for_each(|file| self.add(file, &text));
        }
        self.used.stress_unit |= other.used.stress_unit;
        self.used.strain_unit |= other.used.strain_unit;
        self.used.load_offset |= other.used.load_offset;
        self.used.columns |= other.used.columns;
    }

    pub fn into_lines(self) -> Vec<Text> {
        let line = |(text, files): (Text, Vec<String>)| {
            let is_skipped = text.to_string().starts_with("skipped");
            match files.len() {
                count if count <= LISTED_FILES[usize::from(is_skipped)] => {
                    text![files.join(", "), ": ", text]
                }
                count => text![&files[0], " and ", count - 1, " more: ", text],
            }
        };
        self.remarks.into_iter().map(line).collect()
    }
}
