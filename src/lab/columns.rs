//! The vocabulary of column names.

/// The columns of tidy CSV, read and written.
pub const TIDY_HEADER: [&str; 4] = ["temperature_C", "strain_rate_per_s", "strain", "stress_MPa"];

/// Other spellings of each, as [`simplified`] leaves them. Each states its unit: a temperature or
/// a stress without one is never guessed.
const SPELLINGS: [&[&str]; 4] = [
    &["temperaturec", "temperaturedegc", "tempc", "tc"],
    &["strainratepers", "strainrate1s", "strainrates1", "strainrates", "ratepers", "rate1s"],
    &["strain", "truestrain", "plasticstrain", "trueplasticstrain"],
    &["stressmpa", "truestressmpa", "flowstressmpa"],
];

/// Lower case, without the spaces and marks that people vary. A per cent sign is a unit, and stays.
fn simplified(name: &str) -> String {
    name.chars()
        .filter(|&c| c.is_ascii_alphanumeric() || c == '%')
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

/// Which tidy column a header cell names.
pub fn column_named(cell: &str) -> Option<usize> {
    let name = simplified(cell);
    SPELLINGS.iter().position(|spellings| spellings.contains(&name.as_str()))
}
