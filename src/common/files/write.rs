//! Writing a result so that a failure loses nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::signals::uninterrupted;
use crate::common::error::error;
use crate::{Error, Result};

const STANDARD_OUTPUT: &str = "/dev/stdout";

/// Replaces `path` in one step: readers see the old file or the new one, never a part. Only a
/// read-only file is refused; [`check_outputs`](super::check_outputs) protects the others.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if !is_stream(path) {
        check_writable(path)?;
        uninterrupted(|| replace(path, bytes))
    } else if path == Path::new(STANDARD_OUTPUT) {
        // Opening it again would empty a log that it is appended to.
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else {
        fs::write(path, bytes)
    };
    written.map_err(Error::io("write", path))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (folder, target) = target_of(path)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Whether `path` is written to and not replaced: a pipe, a device, an open file that has lost its
/// name, or a standard output that already holds something.
pub(super) fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|existing| {
        let has_no_name =
            || fs::canonicalize(path).is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound);
        !existing.is_file()
            || has_no_name()
            || path == Path::new(STANDARD_OUTPUT) && existing.len() > 0
    })
}

/// The folder and the full name of the file that `path` stands for, through any links.
pub(super) fn target_of(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().filter(|folder| folder.is_dir()).ok_or(io::ErrorKind::NotFound)?;
    let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let target = folder.join(path.file_name().unwrap_or_default());
    Ok((folder, target))
}

/// Replacing a file needs only its folder's permission, so its own is checked here.
pub(super) fn check_writable(path: &Path) -> Result<()> {
    let is_marked = fs::metadata(path).is_ok_and(|existing| existing.permissions().readonly());
    let opened = File::options().write(true).open(path);
    if is_marked || opened.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied) {
        return Err(error!("it is read-only", "give the output another name, or make it writable")
            .in_file(path));
    }
    Ok(())
}
