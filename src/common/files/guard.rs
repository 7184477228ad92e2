//! What an output may replace.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::seal::is_edited;
use super::write::{check_writable, is_stream, target_of};
use super::{OutputKind, START_BYTES, output_kind, read};
use crate::common::error::error;
use crate::common::setting::Setting;
use crate::{Error, Result};

/// Refuses outputs that could not be written, or would lose something. Call it before any work.
///
/// An output may replace an empty file, or an unedited earlier output of its own kind. With `force`
/// it may replace any other file but an input, a read-only file or another of these outputs.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = (&'a Path, OutputKind)>,
    inputs: &[impl AsRef<Path>],
    force: bool,
) -> Result<()> {
    let inputs: HashSet<_> = inputs.iter().flat_map(fs::canonicalize).collect();
    let mut targets = HashSet::new();
    for (output, kind) in outputs {
        let refuse = |error: Error| Err(error.in_file(output));
        if output.is_dir() {
            return refuse(error!("it is a folder", "give the output a file name"));
        }
        if is_stream(output) {
            continue;
        }
        let Ok((folder, target)) = target_of(output) else {
            return refuse(error!("its folder does not exist", "create it first"));
        };
        if kind == OutputKind::Manifest && output.exists() {
            return refuse(error!(
                "it exists, and may hold your edits",
                "remove it or give another name"
            ));
        }
        if inputs.contains(&target) {
            return refuse(error!(
                "it is also an input, and would be lost",
                "give the output another name"
            ));
        }
        if !targets.insert(target) {
            return refuse(error!("two results would go to it", "name them apart"));
        }
        check_writable(output)?;
        // A file without a name, which no interruption can leave behind.
        tempfile::tempfile_in(folder).map_err(Error::io("write", output))?;
        if !force && let Some(reason) = reason_to_keep(output, kind)? {
            return refuse(error!(
                "{reason}, and would be lost",
                ["give the output another name, or add ", Setting::Force, " to replace it"]
            ));
        }
    }
    Ok(())
}

/// Why an output of `kind` should not take this file's place, if there is a file and a reason.
fn reason_to_keep(path: &Path, kind: OutputKind) -> Result<Option<String>> {
    let mut start = Vec::new();
    if path.exists() {
        File::open(path)
            .and_then(|file| file.take(START_BYTES as u64).read_to_end(&mut start))
            .map_err(Error::io("read", path))?;
    }
    Ok(match output_kind(&start) {
        None if start.is_empty() => None,
        None => Some(format!("it is not recognised as {kind} from flowstress")),
        Some(found) if found != kind => Some(format!("it is {found}, not {kind}")),
        Some(_) => is_edited(&read(path)?).then(|| "it was changed after its export".to_owned()),
    })
}
