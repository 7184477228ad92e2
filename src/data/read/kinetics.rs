//! A file of recrystallisation constants.

use std::path::Path;

use crate::common::{Result, error, files};
use crate::runtime::kinetics::Kinetics;

/// The constants in a TOML file, as `kinetics` writes it or a user fills it in.
pub fn read_kinetics(path: &Path) -> Result<Kinetics> {
    let bytes = files::read(path)?;
    let text = files::decode(&bytes);
    let kinetics: Kinetics = toml::from_str(&text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count();
        let problem = match text.lines().nth(line).and_then(|own| own.split_once('=')) {
            Some((key, value)) if value.trim_start().starts_with("\"?\"") => error!(
                ["the tests did not show `", key.trim(), "`"],
                "put a value from the literature in place of the \"?\", or 0 if it has no effect"
            ),
            _ => error!([cause.message().trim()], "correct it"),
        };
        problem.at_line(path, line + 1)
    })?;
    kinetics.check().map_err(|problem| error!([problem], "correct it").in_file(path))?;
    Ok(kinetics)
}
