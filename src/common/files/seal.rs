//! A checksum in an export's heading, which shows whether the user has made the file their own.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// The line of a heading that [`sealed`] completes.
pub(crate) const BLANK_SEAL: &str =
    concat!("Written by flowstress ", env!("CARGO_PKG_VERSION"), ", checksum 00000000");

/// Where the checksum stands, and what it must be.
fn checksum(export: &[u8]) -> Option<(Range<usize>, String)> {
    static SEAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("Written by flowstress [!-~]+, checksum ([0-9a-f]{8})").expect("it is valid")
    });
    let place = SEAL.captures(export)?.get(1)?.range();
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&export[..place.start]);
    hasher.update(&export[place.end..]);
    Some((place, format!("{:08x}", hasher.finalize())))
}

/// A finished export with its checksum filled in.
pub(crate) fn sealed(export: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut export = export.into();
    let (place, digits) = checksum(&export).expect("every export has a heading");
    export[place].copy_from_slice(digits.as_bytes());
    export
}

/// Whether a file has changed since it was sealed. One without a seal cannot show it.
pub(super) fn is_edited(file: &[u8]) -> bool {
    checksum(file).is_some_and(|(place, digits)| file[place] != *digits.as_bytes())
}
