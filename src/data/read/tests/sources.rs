//! Which files DATA stands for, and what each of them holds.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::Error;
use crate::common::files::{self, OutputKind, has_ending};
use crate::common::{Result, error, text};
use crate::data::curves::Source;
use crate::data::read::cells::grid::Grid;
use crate::data::read::cells::workbook;
use crate::data::read::labels::facts::Facts;
use crate::data::read::labels::fixed_width::open_grid;
use crate::data::read::labels::manifest::Entry;
use crate::data::read::labels::phrases::{self, Phrase, without_ending};
use crate::data::read::layouts::draft::{Draft, LabelSource, label_all};
use crate::data::read::layouts::{self, Content};
use crate::data::read::notes::Notes;
use crate::data::read::settings::ReadSettings;

const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
/// With the workbooks' and Gleeble's d01 to d99, the endings of the files that are read from a
/// folder.
const TEXTS: [&str; 9] = ["csv", "tsv", "txt", "dat", "asc", "prn", "tra", "key", "toml"];
/// How many levels of folders within a folder are read.
const MAX_DEPTH: usize = 3;

/// A file of DATA.
pub struct Input {
    pub path: PathBuf,
    /// Its path within the folder that was given, or else its name.
    pub name: String,
    /// Whether the user named this very file, so that it may not be skipped.
    pub is_named: bool,
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_data(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().as_encoded_bytes();
    has_ending(path, &TEXTS)
        || has_ending(path, &WORKBOOKS)
        || matches!(ending, [b'd' | b'D', b'0'..=b'9', b'0'..=b'9'])
}

/// Hidden files, and the `~$` files that Excel keeps beside an open workbook.
fn is_hidden(path: &Path) -> bool {
    file_name(path).starts_with(['.', '~']) || file_name(path) == "__MACOSX"
}

fn walk(
    folder: &Path,
    prefix: &str,
    depth: usize,
    found: &mut Vec<Input>,
    notes: &mut Notes,
) -> Result<()> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut inside: Vec<PathBuf> = entries.map_err(Error::io("read", folder))?;
    inside.sort();
    for path in inside.into_iter().filter(|path| !is_hidden(path)) {
        let name = format!("{prefix}{}", file_name(&path));
        if path.is_dir() && depth < MAX_DEPTH {
            walk(&path, &format!("{name}/"), depth + 1, found, notes)?;
        } else if path.is_dir() {
            let cause =
                format!("skipped, as folders are read {MAX_DEPTH} levels deep; name it too");
            notes.add(&name, cause);
        } else if path.is_file() && is_data(&path) {
            found.push(Input { path, name, is_named: false });
        } else if !has_ending(&path, &["flow"]) {
            notes.add(&name, "skipped, as no table has such an ending");
        }
    }
    Ok(())
}

/// The paths that a pattern with `*` and `?` stands for, in any letter case.
fn matching(pattern: &str) -> Vec<PathBuf> {
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let paths =
        glob::glob_with(&pattern.replace('[', "[[]"), options).into_iter().flatten().flatten();
    paths.filter(|path| !is_hidden(path)).collect()
}

pub fn inputs(paths: &[impl AsRef<Path>], notes: &mut Notes) -> Result<Vec<Input>> {
    let mut found = Vec::new();
    for given in paths.iter().map(AsRef::as_ref) {
        // Windows leaves wildcards to the program.
        let pattern = given.to_str().filter(|text| text.contains(['*', '?']) && !given.exists());
        let expanded: Vec<PathBuf> = match pattern {
            Some(pattern) => matching(pattern),
            None => vec![given.to_owned()],
        };
        if expanded.is_empty() {
            return Err(error!("no file matches", "check the pattern").in_file(given));
        }
        for path in expanded {
            let before = found.len();
            if path.is_dir() {
                let prefix = if paths.len() > 1 || pattern.is_some() {
                    file_name(&path) + "/"
                } else {
                    String::new()
                };
                walk(&path, &prefix, 0, &mut found, notes)?;
                // Beside measurements, a keyword file is most likely an export of their own model.
                if found[before..].iter().any(|input| !has_ending(&input.path, &["key", "toml"])) {
                    for export in
                        found.extract_if(before.., |input| has_ending(&input.path, &["key"]))
                    {
                        notes.add(
                            &export.name,
                            "skipped, as a keyword file among tables is read only if it is named",
                        );
                    }
                }
                if found.len() == before {
                    return Err(error!(
                        [
                            "the folder has no file ending in .",
                            TEXTS.join(", ."),
                            ", .d01 or .",
                            WORKBOOKS.join(", .")
                        ],
                        "name the files themselves"
                    )
                    .in_file(&path));
                }
            } else if !file_name(&path).starts_with("~$") {
                found.push(Input {
                    name: file_name(&path),
                    path,
                    is_named: pattern.is_none() && paths.len() == 1,
                });
            }
        }
    }
    Ok(found)
}

impl Input {
    pub fn source(&self, bytes: &[u8]) -> Source {
        Source {
            file: self.name.clone(),
            sha256: Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect(),
        }
    }

    /// What the names of the file and its folders say.
    pub fn phrase(&self) -> Phrase {
        let stem = without_ending(&self.name);
        let whole = phrases::read(&stem.replace('/', "_"));
        let own = phrases::read(stem.rsplit('/').next().unwrap_or(stem));
        Phrase { stated: own.stated.or(&whole.stated), bare: own.bare.or(&whole.bare), ..whole }
    }

    /// Calls `visit` with each of its grids.
    pub fn for_each_grid(&self, bytes: &[u8], mut visit: impl FnMut(&Grid)) -> Result<()> {
        if !has_ending(&self.path, &WORKBOOKS) && !bytes.starts_with(b"PK\x03\x04") {
            visit(&open_grid(&self.path, String::new(), files::decode(bytes))?);
            return Ok(());
        }
        for (sheet, text) in workbook::sheets(&self.path, bytes)? {
            visit(&open_grid(&self.path, sheet, text.into())?);
        }
        Ok(())
    }

    /// Its tests, and its facts about tests elsewhere.
    pub fn read(
        &self,
        bytes: &[u8],
        settings: &ReadSettings,
        notes: &mut Notes,
    ) -> Result<(Vec<Draft>, Vec<Entry>)> {
        // A model's own stresses would pass for tests. Prepared curves are measurements still.
        if let Some(kind) = files::output_kind(bytes).filter(|&kind| kind != OutputKind::Curves) {
            if self.is_named {
                return Err(error!(
                    "it is {kind} that flowstress wrote, not a test",
                    "give the measurements"
                )
                .in_file(&self.path));
            }
            notes.add(&self.name, format!("skipped, as it is {kind} that flowstress wrote"));
            return Ok(Default::default());
        }
        let (named, mut sheets) = (self.phrase(), Vec::new());
        self.for_each_grid(bytes, |grid| {
            let content = layouts::read(grid, &self.name, &named, settings, notes);
            sheets.push((layouts::has_header(grid), content));
        })?;
        let (mut tables, mut entries, mut form) = (Vec::new(), Vec::new(), Facts::default());
        let (mut unknown, mut wordy) = (Vec::new(), None);
        for (has_header, content) in sheets {
            match content {
                Ok(Content::Tests(tests)) => tables.push(tests),
                Ok(Content::Index(more)) => entries.extend(more),
                Ok(Content::Words(facts, refusal)) => {
                    (form, wordy) = (form.or(&facts), wordy.or(Some(refusal)))
                }
                Err(refusal) if has_header => return Err(refusal),
                Err(refusal) => unknown.push(refusal),
            }
        }
        if tables.is_empty() {
            if let Some(refusal) = unknown.into_iter().next() {
                return Err(refusal);
            }
            match wordy.filter(|_| entries.is_empty()) {
                Some(refusal) if self.is_named => return Err(refusal),
                Some(_) => notes.add(&self.name, "skipped, as it holds no table of numbers"),
                None => {}
            }
            return Ok((Vec::new(), entries));
        }
        for refusal in unknown {
            if let Error::Invalid(fault) = refusal {
                notes.add(&self.name, text!["a sheet is skipped: ", fault.text()]);
            }
        }
        let is_alone = tables.iter().map(Vec::len).sum::<usize>() == 1;
        for tests in &mut tables {
            let is_only_test = tests.len() == 1;
            for test in tests {
                if test.name.is_empty() && (is_only_test || test.is_record && !test.is_collected) {
                    test.name.clone_from(if is_alone { &test.file } else { &test.origin });
                }
            }
        }
        let mut tests: Vec<Draft> = tables.into_iter().flatten().collect();
        label_all(&mut tests, LabelSource::Name, &named.stated);
        // A form's conditions are those of the one test that it goes with.
        if !is_alone {
            (form.temperature, form.rate) = (None, None);
        }
        label_all(&mut tests, LabelSource::Form, &form);
        Ok((tests, entries))
    }
}
