//! What the name of a column or a unit means.

use unicode_normalization::UnicodeNormalization;

use super::terms::Quantity::{
    Force, Rate, Strain, Stress, Stroke, Temperature, Time, Torque, Twist,
};
use super::terms::Sense::{Doubtful, Nominal, Target, True, Unstated};
use super::terms::{Quantity, Sense, Unit};
use super::words;
use crate::runtime::units::{StressUnit, TemperatureUnit};

pub const PER_CENT: Unit = Unit::Scale(0.01);

/// What a header cell means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    pub quantity: Quantity,
    pub sense: Sense,
    pub unit: Option<Unit>,
}

impl Meaning {
    /// With nothing stated beyond the quantity.
    pub fn plain(quantity: Quantity) -> Self {
        Self { quantity, sense: Sense::Unstated, unit: None }
    }
}

/// No name of a column has more bytes, or more words with its conditions.
const LONGEST_NAME: usize = 120;
const MOST_WORDS: usize = 16;

/// Lower case, without the spaces and marks that people vary, and with symbols spelled out.
pub fn simplified(name: &str) -> String {
    let mut plain = String::new();
    // Normalising would make letters of the first, and a space of the second.
    let name = name.replace('º', "°").replace('˙', "\u{307}");
    for c in name.nfkc().flat_map(char::to_lowercase) {
        match c {
            'ε' => plain.push_str("eps"),
            'σ' => plain.push_str("sigma"),
            'φ' => plain.push_str("phi"),
            '\u{307}' | '\u{358}' => plain.push_str("dot"),
            'ė' => plain.push_str("edot"),
            'ß' => plain.push_str("ss"),
            'ä' => plain.push('a'),
            'ü' | 'μ' => plain.push('u'),
            // A dilatometer's way to write a dot over phi.
            '°' if plain == "phi" => plain.push('p'),
            _ if c.is_alphanumeric() || ['%', '‰', '*'].contains(&c) => plain.push(c),
            _ => {}
        }
    }
    plain
}

/// Whether `word` is one of the space-separated `words`.
pub fn among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Whether a cell means "no reading".
pub fn is_gap(cell: &str) -> bool {
    words::GAPS.split(' ').any(|gap| gap.eq_ignore_ascii_case(cell.trim_ascii()))
}

/// The unit of `quantity` that a simplified symbol stands for.
pub fn unit_of(quantity: Quantity, symbol: &str) -> Option<Unit> {
    let degrees = |unit| Some(Unit::Degrees(unit));
    Some(Unit::Scale(match (quantity, symbol) {
        (Temperature, "c" | "degc" | "oc" | "celsius" | "degreesc" | "gradc" | "摄氏度") => {
            return degrees(TemperatureUnit::Celsius);
        }
        (Temperature, "k" | "kelvin" | "degk") => return degrees(TemperatureUnit::Kelvin),
        (Temperature, "f" | "degf" | "fahrenheit") => return degrees(TemperatureUnit::Fahrenheit),
        (Temperature, "r" | "degr" | "rankine") => return degrees(TemperatureUnit::Rankine),
        (Rate, "s" | "1s" | "s1" | "pers" | "sec" | "1sec" | "sec1" | "persec" | "persecond") => {
            1.0
        }
        (Rate, "min" | "1min" | "min1" | "permin" | "perminute" | "mmmmmin" | "ininmin") => {
            1.0 / 60.0
        }
        (Rate, "1h" | "h1" | "perh" | "perhour") => 1.0 / 3600.0,
        (Rate, "mmmms" | "inins") => 1.0,
        (Rate, "%min") => 0.01 / 60.0,
        (Strain, "‰") => 0.001,
        (Rate, "%s" | "%sec") => 0.01,
        (Strain, "1" | "mmmm" | "inin") => 1.0,
        (Strain, "%" | "percent" | "pct") => 0.01,
        (Force, "kgf" | "kg" | "kp") => 9.80665,
        (Stress, _) => stress_unit(symbol)?,
        (Time, "s" | "sec" | "secs" | "seconds" | "秒") | (Force, "n") | (Stroke, "mm") => 1.0,
        (Time, "ms" | "msec") | (Stroke, "um") => 1e-3,
        (Time, "min") => 60.0,
        (Force, "kn") | (Stroke, "m") => 1e3,
        (Force, "lbf" | "lb" | "lbs") => 4.4482216152605,
        (Force, "dan") => 10.0,
        (Force, "tf" | "tonf") => 9806.65,
        (Force, "kip" | "kips") => 4448.2216152605,
        (Stroke, "cm") => 10.0,
        (Stroke, "in" | "inch") => 25.4,
        (Torque, "nm" | "nmm") | (Twist, "deg" | "rad" | "rev") => 1.0,
        _ => return None,
    }))
}

/// In MPa: a unit with a name of its own, or any force over any area.
fn stress_unit(symbol: &str) -> Option<f64> {
    let named = match symbol {
        "mnm2" => "mpa",
        "lbin2" | "lbsin2" | "lbfin2" => "psi",
        "kipin2" | "kipsin2" => "ksi",
        other => other,
    };
    let over = |(area, square_mm): (&str, f64)| match unit_of(Force, symbol.strip_suffix(area)?)? {
        Unit::Scale(newtons) => Some(newtons / square_mm),
        Unit::Degrees(_) => None,
    };
    let areas = [("mm2", 1.0), ("cm2", 100.0), ("m2", 1e6), ("in2", 645.16)];
    named.parse().ok().map(StressUnit::in_mpa).or_else(|| areas.into_iter().find_map(over))
}

/// Whether a word is written like a unit or a factor, known or not.
pub fn is_unit_like(word: &str) -> bool {
    let (word, plain) = (word.trim_matches(['(', ')', '[', ']', ' ']), simplified(word));
    let is_ratio = word.split_once('/').is_some_and(|(above, _)| {
        let above = simplified(above);
        [Stress, Force, Stroke].into_iter().any(|quantity| unit_of(quantity, &above).is_some())
            || among(&above, words::UNREAD_NUMERATORS)
            || above == "1" && unit_of(Rate, &plain).is_none()
    });
    let is_factor = word.strip_prefix(['x', '×', '*', '/']).is_some_and(|rest| {
        ["10", "0.1", "0.01", "1e"].iter().any(|factor| rest.starts_with(factor))
    });
    is_ratio && plain != "na"
        || is_factor
        || word.starts_with("10^") && !word.contains('s')
        || ["mm2", "cm2", "in2", "inch2", "ft2"].iter().any(|area| plain.ends_with(area))
        || among(&plain, words::UNREAD_UNITS)
}

/// Takes the qualifiers off the front of `text`.
fn unqualified<'a>(mut text: &'a str, sense: &mut Option<Sense>) -> &'a str {
    let qualifiers = || {
        words::QUALIFIERS
            .iter()
            .flat_map(|(sense, words)| words.split(' ').map(move |word| (*sense, word)))
    };
    while let Some((stated, rest)) =
        qualifiers().find_map(|(stated, word)| Some((stated, text.strip_prefix(word)?)))
    {
        *sense = (*sense).max(Some(stated).filter(|&stated| stated != Unstated));
        text = rest;
    }
    text
}

/// What follows a name: the sense that it adds, and the unit. `None` if any of it is not known.
fn ending(quantity: Quantity, name: &str, text: &str) -> Option<(Option<Sense>, Option<Unit>)> {
    let mut stated = None;

    let mut rest = unqualified(text, &mut stated);
    if name.starts_with("phi") {
        // From the die's travel, as against the laser's diameter.
        rest = rest.strip_prefix('d').unwrap_or(rest);
    }
    let unit = |text: &str| match text {
        "" => Some(None),
        _ => unit_of(quantity, text)
            .or_else(|| unit_of(quantity, text.strip_prefix("in")?))
            .map(Some),
    };
    if let Some(unit) = unit(rest) {
        return Some((stated, unit));
    }
    // A numbered channel. Numbered strains and stresses are tests side by side.
    let unit = unit(rest.strip_prefix(|c: char| c.is_ascii_digit())?)?;
    match quantity {
        Temperature => Some((stated.or(Some(True)), unit)),
        Rate | Stress => None,
        _ => unit.map(|unit| (stated, Some(unit))),
    }
}

/// Instron's `Load(Frame:Load) (kN)` without its device and channel.
fn without_channel(cell: &str) -> String {
    let parts = cell
        .split_once('(')
        .and_then(|(name, rest)| Some((name, rest.split_once(':')?.1.split_once(')')?.1)));
    // `Stress (unit: ksi)` names no channel, and no unit follows it.
    let parts = parts.filter(|(_, unit)| !unit.trim().is_empty());
    parts.map_or_else(|| cell.to_owned(), |(name, unit)| format!("{name} {unit}"))
}

/// What a header cell means. A name with a unit that is not known means nothing.
pub fn meaning(cell: &str) -> Option<Meaning> {
    // `1/T` is not what its letters say.
    if cell.is_empty()
        || cell.len() > LONGEST_NAME
        || cell.starts_with(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    let plain = simplified(&without_channel(cell));
    let mut before = None;
    let texts = [(plain.as_str(), None), (unqualified(&plain, &mut before), before)];
    let read = |quantity, implied, name: &str, (text, before): (&str, Option<Sense>)| {
        let rest = text.strip_prefix(name)?;
        let shortened =
            words::afterwords(quantity).split(' ').filter_map(|word| rest.strip_prefix(word));
        let (after, unit) =
            [rest].into_iter().chain(shortened).find_map(|rest| ending(quantity, name, rest))?;
        let is_open = implied == Unstated && matches!(quantity, Strain | Stress);
        let sense = match before.max(after).filter(|&stated| stated != Doubtful || is_open) {
            Some(Target) if matches!(quantity, Strain | Stress) => Nominal,
            stated => stated.unwrap_or(implied),
        };
        // `Tr` is a reference temperature, not one in degrees Rankine.
        let lone_letter = name.len() == 1 && (unit.is_none() || cell.eq_ignore_ascii_case("tr"));
        (!lone_letter || quantity == Temperature && unit.is_none() && cell.contains('T'))
            .then_some(Meaning { quantity, sense, unit })
    };
    let find = |table: &[(Quantity, Sense, &str)]| {
        table.iter().find_map(|&(quantity, implied, names)| {
            names.split(' ').find_map(|name| {
                texts.into_iter().find_map(|text| read(quantity, implied, name, text))
            })
        })
    };
    // Without its slash, metres per metre would pass for millimetres.
    let ratio = || meaning(&cell.replace("m/m", "1")).filter(|found| found.quantity == Strain);
    find(words::NAMES)
        .or_else(|| cell.contains("m/m").then(ratio)?)
        .or_else(|| find(words::BY_UNIT).filter(|found| found.unit.is_some()))
}

/// The meaning of a name that carries its test's conditions, such as `Stress-900-0.1`, and the rest
/// of it.
pub fn meaning_within(cell: &str) -> Option<(Meaning, String)> {
    if let Some(whole) = meaning(cell) {
        return Some((whole, String::new()));
    }
    let words: Vec<&str> = cell.split_inclusive([' ', '_', '-', '@', ',', ';', '.']).collect();
    if words.len() > MOST_WORDS || !cell.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut windows = (1..words.len())
        .rev()
        .flat_map(|length| (0..=words.len() - length).map(move |first| first..first + length));
    windows.find_map(|window| {
        let found = meaning(&words[window.clone()].concat())
            .filter(|found| matches!(found.quantity, Strain | Stress))?;
        let rest = format!("{} {}", words[..window.start].concat(), words[window.end..].concat());
        // What is left must not hide a unit or another quantity, as in `Strain rate 2` or `Stress
        // (ksi)`.
        let hides = |word: &str| {
            let plain = simplified(word);
            unit_of(Stress, &plain).is_some()
                || plain.len() > 1 && unit_of(Force, &plain).is_some()
                || is_unit_like(word)
                || among(&plain, words::NOT_A_LABEL)
        };
        (!rest.split([' ', '_', '-', '(', '[', ',']).any(hides) && !is_unit_like(&rest))
            .then(|| (found, rest.trim().to_owned()))
    })
}

/// Whether a name shows that its column was rescaled, as for training a network.
pub fn is_transformed(cell: &str) -> bool {
    let plain = simplified(cell);
    let of_known = |prefix| plain.strip_prefix(prefix).and_then(meaning).is_some();
    cell.starts_with("1/T")
        || cell.starts_with("1000/T")
        || cell.contains('/') && plain.ends_with("max")
        || plain.contains("normali")
        || ["ln", "log10", "log"].into_iter().any(of_known) && meaning(cell).is_none()
}

#[cfg(test)]
mod tests {
    use super::Sense::Plastic;
    use super::*;

    #[test]
    fn names_and_units_are_told_apart() {
        let kelvin = Some(Unit::Degrees(TemperatureUnit::Kelvin));
        for (cell, quantity, sense, unit) in [
            ("T (K)", Temperature, Unstated, kelvin),
            ("t [ms]", Time, Unstated, Some(Unit::Scale(1e-3))),
            ("TC2(K)", Temperature, True, kelvin),
            ("Strain rate (s⁻¹)", Rate, Unstated, Some(Unit::Scale(1.0))),
            ("Phi* (D) 1/s", Rate, True, Some(Unit::Scale(1.0))),
            ("Eng. strain, %", Strain, Nominal, Some(PER_CENT)),
            ("True plastic strain", Strain, Plastic, None),
            ("Fließspannung in N/mm²", Stress, True, Some(Unit::Scale(1.0))),
            ("真应力/GPa", Stress, True, Some(Unit::Scale(1e3))),
            ("温度（℃）", Temperature, Unstated, Some(Unit::Degrees(TemperatureUnit::Celsius))),
            ("Compressive strain (Extension) (%)", Strain, Doubtful, Some(PER_CENT)),
            ("Compressive true stress", Stress, True, None),
            ("Kraft F [kN]", Force, Unstated, Some(Unit::Scale(1e3))),
            ("Standardkraft MPa", Stress, Nominal, Some(Unit::Scale(1.0))),
            ("Stauchung mm", Stroke, Unstated, Some(Unit::Scale(1.0))),
            ("Load(8800 (0,1):Load) (kN)", Force, Unstated, Some(Unit::Scale(1e3))),
            ("Nominal strain rate", Rate, Target, None),
            ("Dehnung (m/m)", Strain, Unstated, Some(Unit::Scale(1.0))),
        ] {
            assert_eq!(meaning(cell), Some(Meaning { quantity, sense, unit }), "{cell}");
        }
        for cell in ["Stress (bar)", "1/T", "σ/σmax", "ln(rate)", "Yield", "Power(W)", "Tr"] {
            assert_eq!(meaning(cell), None, "{cell}");
        }
    }
}
