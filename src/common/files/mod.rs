//! Reading users' files, and writing results so that nothing is lost. See docs/outputs.md.

mod guard;
mod kind;
mod seal;
mod signals;
mod write;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use guard::check_outputs;
pub use kind::{OutputKind, START_BYTES, output_kind};
pub(crate) use seal::{BLANK_SEAL, sealed};
pub use signals::defer_signals_while_writing;
pub use write::write_atomically;

use super::error::error;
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
        return Err(
            error!("the file is over the limit of 2 GiB", "thin it out or split it").in_file(path)
        );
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

/// Whether a file's name has one of these endings, in any letter case.
pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}
