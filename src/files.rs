//! Reading users' files, and writing results so that a failure loses nothing.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::{Error, Result};

/// The largest input file.
pub const MAX_INPUT_BYTES: u64 = 2 << 30;

/// A whole input file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::io("read", path))?;
    let mut size = file.metadata().map_err(Error::io("read", path))?.len();
    let mut bytes = Vec::new();
    if size <= MAX_INPUT_BYTES {
        bytes.reserve(size as usize);
        // A pipe has no size until it is read.
        size = file
            .take(MAX_INPUT_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::io("read", path))? as u64;
    }
    if size > MAX_INPUT_BYTES {
        return Err(Error::in_file(
            path,
            "the file is over the limit of 2 GiB; thin it out or split it",
        ));
    }
    Ok(bytes)
}

/// Text in whatever encoding it was saved.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The words are in the header; the detector is too slow for millions of numbers.
    detector.feed(&bytes[..bytes.len().min(1 << 16)], false);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

/// Replaces `path` in one step: readers see the old file or the new one, never a part.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device must be written to, not replaced.
            return fs::write(path, bytes);
        }
        // Through a link, it is the link's target that is replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::io("write", path))
}

/// Refuses, before any work is done, an output that has no folder or would replace an input.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    if folder.is_some_and(|folder| !folder.is_dir()) {
        return Err(Error::in_file(output, "its folder does not exist; create it first"));
    }
    if output.is_dir() {
        return Err(Error::in_file(output, "it is a folder; give the output a file name"));
    }
    let target = fs::canonicalize(output).ok();
    if target.is_some() && inputs.iter().any(|input| fs::canonicalize(input).ok() == target) {
        return Err(Error::in_file(
            output,
            "it is also an input, and would be lost; give the output another name",
        ));
    }
    Ok(())
}

/// As [`check_output`] for each. Also refuses two that would replace each other.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[impl AsRef<Path>],
) -> Result<()> {
    let mut targets = HashSet::new();
    for output in outputs {
        check_output(output, inputs)?;
        let folder = output.parent().map(|folder| Path::new(".").join(folder).canonicalize().ok());
        if !targets.insert((folder, output.file_name())) {
            return Err(Error::in_file(output, "two results would go to it; name them apart"));
        }
    }
    Ok(())
}
