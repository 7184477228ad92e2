//! The tidy file's columns, and its words for what was done to a curve.

use super::vocabulary::among;
use crate::common::{Result, error};
use crate::data::curves::{Curve, Stage};
use crate::data::read::cells::grid::shown;
use crate::data::read::cells::number::number;

/// The columns of tidy CSV, read and written.
pub const TIDY_HEADER: [&str; 4] = ["temperature_C", "strain_rate_per_s", "strain", "stress_MPa"];

/// The `corrections` cell of a curve.
pub fn corrections_of(curve: &Curve) -> String {
    let words = [
        (curve.stage == Stage::Finished).then(|| "prepared".to_owned()),
        (curve.stage == Stage::Plastic).then(|| "plastic".to_owned()),
        (curve.stage == Stage::Stroke).then(|| "from-stroke".to_owned()),
        (curve.stage == Stage::Recorded).then(|| "recorded".to_owned()),
        curve.corrections.friction.map(|factor| format!("friction={factor}")),
        curve.corrections.heating.then(|| "isothermal".to_owned()),
        curve.signals.at_nominal_rate.then(|| "nominal-rate".to_owned()),
    ];
    let words: Vec<String> = words.into_iter().flatten().collect();
    if words.is_empty() { "none".to_owned() } else { words.join(" ") }
}

/// Whether a `corrections` cell says that its rows were cut out as one test before.
pub fn is_one_hit(corrections: &str) -> bool {
    corrections.to_lowercase().split(' ').any(|word| among(word, "prepared from-stroke recorded"))
}

/// Marks a curve with what its `corrections` cell says was done.
pub fn restore(curve: &mut Curve, corrections: &str) -> Result<()> {
    for word in corrections.to_lowercase().split_whitespace() {
        match (word, word.strip_prefix("friction=").and_then(number)) {
            (_, Some(factor)) => curve.corrections.friction = Some(factor),
            ("prepared", _) => curve.stage = Stage::Finished,
            ("plastic", _) => curve.stage = Stage::Plastic,
            ("from-stroke", _) => curve.stage = Stage::Stroke,
            ("recorded", _) => curve.stage = Stage::Recorded,
            ("isothermal", _) => curve.corrections.heating = true,
            ("nominal-rate", _) => curve.signals.at_nominal_rate = true,
            ("none", _) => {}
            _ => {
                return Err(error!(
                    ["corrections has `", shown(word), "`"],
                    "use prepared, plastic, from-stroke, recorded, isothermal, nominal-rate, \
                     friction=M or none"
                ));
            }
        }
    }
    Ok(())
}
