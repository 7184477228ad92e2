//! What reading inferred or skipped, gathered so that a folder gives each remark once.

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
    remarks: Vec<(String, Vec<String>)>,
    pub used: Used,
}

impl Notes {
    pub fn add(&mut self, file: &str, text: impl Into<String>) {
        let text = text.into();
        match self.remarks.iter_mut().find(|(known, _)| *known == text) {
            Some((_, files)) if files.last().is_some_and(|last| last == file) => {}
            Some((_, files)) => files.push(file.to_owned()),
            None => self.remarks.push((text, vec![file.to_owned()])),
        }
    }

    pub fn extend(&mut self, other: Self) {
        for (text, files) in other.remarks {
            files.iter().for_each(|file| self.add(file, text.as_str()));
        }
        self.used.stress_unit |= other.used.stress_unit;
        self.used.strain_unit |= other.used.strain_unit;
        self.used.load_offset |= other.used.load_offset;
        self.used.columns |= other.used.columns;
    }

    pub fn into_lines(self) -> Vec<String> {
        let line = |(text, files): (String, Vec<String>)| match files.len() {
            count if count <= 3 || text.starts_with("skipped") && count <= 20 => {
                format!("{}: {text}", files.join(", "))
            }
            count => format!("{} and {} more: {text}", files[0], count - 1),
        };
        self.remarks.into_iter().map(line).collect()
    }
}
