//! Lab files to curves. See docs/input.md.

mod columns;
mod key;
mod limits;
mod sheet;
mod tidy;

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::curves::{Dataset, Source};
use crate::deform::Selection;
use crate::error::require;
use crate::{Error, Result, files};
pub use columns::TIDY_HEADER;
pub use tidy::read_points;

/// The endings of the files that are read from a folder.
const DATA_ENDINGS: [&str; 5] = ["csv", "tsv", "txt", "dat", "key"];

/// What the user must say where the files do not.
#[derive(Clone, Debug, Default)]
pub struct ReadSettings {
    /// For DEFORM keyword files.
    pub key: Selection,
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// The files that `paths` name, with each folder's data files in the order of their names.
pub fn data_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            found.push(path.to_owned());
            continue;
        }
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut inside: Vec<PathBuf> = entries.map_err(Error::io("read", path))?;
        inside.retain(|file| {
            has_ending(file, &DATA_ENDINGS) && !file_name(file).starts_with(['.', '~'])
        });
        if inside.is_empty() {
            return Err(Error::in_file(
                path,
                format!("the folder has no file ending in .{}", DATA_ENDINGS.join(", .")),
            ));
        }
        inside.sort();
        found.extend(inside);
    }
    Ok(found)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Reads tidy CSV files, DEFORM keyword files and folders of them as the tests of one material.
pub fn read(paths: &[impl AsRef<Path>], settings: &ReadSettings) -> Result<Dataset> {
    let paths = data_files(paths)?;
    require!(
        settings.key == Selection::default() || paths.iter().any(|path| has_ending(path, &["key"])),
        "--units and --material apply to DEFORM .KEY files, and DATA has none; leave them out"
    );
    let mut data = Dataset::default();
    let mut rows = tidy::Rows::default();
    for path in &paths {
        let bytes = files::read(path)?;
        let source = Source {
            file: file_name(path),
            sha256: Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect(),
        };
        if let Some(twin) = data.sources.iter().find(|earlier| earlier.sha256 == source.sha256) {
            data.notes.push(format!("{} is a copy of {}, and counts once", source.file, twin.file));
            continue;
        }
        if has_ending(path, &["key"]) {
            key::read(path, bytes, &settings.key, &mut data)?;
        } else {
            rows.read(path, &bytes, &mut data.notes)?;
        }
        data.sources.push(source);
    }
    data.curves.extend(rows.into_curves());
    // One order, so that the model does not depend on that of the files or their rows.
    data.curves
        .sort_by(|a, b| a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate)));
    Ok(data)
}
