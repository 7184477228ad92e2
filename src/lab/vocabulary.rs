//! The one vocabulary of column names and units.

use crate::units::{StressUnit, TemperatureUnit};

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Temperature,
    Rate,
    Strain,
    Stress,
    Time,
    Force,
    Stroke,
    Torque,
    Twist,
}

/// What a name says beyond its quantity. Where columns compete, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    /// Engineering strain or stress, or a temperature or rate as it was set.
    Nominal,
    Unstated,
    /// True or equivalent strain or stress, a measured temperature or rate, or the specimen's own stroke.
    True,
    Plastic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Its size in MPa, N, mm, s, 1/s or as a fraction.
    Scale(f64),
    Degrees(TemperatureUnit),
}

pub const PER_CENT: Unit = Unit::Scale(0.01);

/// What a header cell means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    pub quantity: Quantity,
    pub sense: Sense,
    pub unit: Option<Unit>,
}

use Quantity::{Force, Rate, Strain, Stress, Stroke, Temperature, Time, Torque, Twist};
use Sense::{Nominal, Plastic, True, Unstated};

/// Names as [`simplified`] leaves them.
const NAMES: &[(Quantity, Sense, &str)] = &[
    (Time, Unstated, "time zeit t 时间"),
    (Temperature, Unstated, "temperature temperatur temp t 温度"),
    (Temperature, True, "tc tem thermocouple thermoelement pyrometer 热电偶"),
    (Temperature, Nominal, "ptemp"),
    (
        Rate,
        Unstated,
        "strainrate rate sr epsdot epsilondot edot epsrate phip phidot phipunkt dehnrate dehnungsrate dehngeschwindigkeit umformgeschwindigkeit formanderungsgeschwindigkeit 应变速率 应变率 变形速率",
    ),
    (Rate, True, "phi*"),
    (Strain, Unstated, "strain eps epsilon dehnung stauchung 应变"),
    (Strain, True, "phi umformgrad logstrain logarithmicstrain"),
    (Strain, Plastic, "peeq epsp"),
    (Stress, Unstated, "stress sigma spannung 应力"),
    (Stress, True, "flowstress kf fliessspannung fliesspannung fliessspannungkf 流变应力 流动应力"),
    (Force, Unstated, "force load kraft standardkraft standardforce f 力 载荷 负荷 压力"),
    (
        Stroke,
        Unstated,
        "stroke displacement disp position travel crosshead extension elongation weg standardweg hub 位移 行程",
    ),
    (Stroke, True, "jaw lgauge dl langenanderung"),
    (Torque, Unstated, "torque drehmoment 扭矩"),
    (
        Twist,
        Unstated,
        "twist twistangle angleoftwist torsion revolutions drehwinkel verdrehung 扭转角 转角",
    ),
];

/// Words that may stand before or after a name.
const QUALIFIERS: &[(Sense, &str)] = &[
    (Plastic, "plastic plastische plast 塑性"),
    (
        True,
        "true wahre wahrer equivalent effective vonmises mises vergleichs measured actual ist 真实 真 等效 实测",
    ),
    (
        Nominal,
        "engineering eng nominal technische nenn setpoint set soll target intended programmed 工程 名义 设定",
    ),
    (
        Unstated,
        "deformation deform def testing test forming umform pruf versuchs compressive compression axial total specimen sample proben 变形 试验 实验 压缩",
    ),
];

/// Lower case, without the spaces and marks that people vary, and with symbols spelled out.
pub fn simplified(name: &str) -> String {
    let mut plain = String::new();
    for c in name.chars().flat_map(char::to_lowercase) {
        match c {
            'ε' | 'ϵ' => plain.push_str("eps"),
            'σ' => plain.push_str("sigma"),
            'φ' | 'ϕ' => plain.push_str("phi"),
            '\u{307}' | '\u{358}' | '˙' => plain.push_str("dot"),
            'ß' => plain.push_str("ss"),
            'ä' => plain.push('a'),
            'ü' => plain.push('u'),
            'µ' | 'μ' => plain.push('u'),
            '℃' => plain.push('c'),
            '℉' => plain.push('f'),
            '％' => plain.push('%'),
            '¹' => plain.push('1'),
            '²' => plain.push('2'),
            // A dilatometer's way to write a dot over phi.
            '°' if plain == "phi" => plain.push('p'),
            'º' => {}
            _ if c.is_alphanumeric() || c == '%' || c == '*' => plain.push(c),
            _ => {}
        }
    }
    plain
}

/// Whether `word` is one of the space-separated `words`.
pub fn among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The unit of `quantity` that a simplified symbol stands for.
pub fn unit_of(quantity: Quantity, symbol: &str) -> Option<Unit> {
    let degrees = |unit| Some(Unit::Degrees(unit));
    Some(Unit::Scale(match (quantity, symbol) {
        (Temperature, "c" | "degc" | "oc" | "celsius" | "degreesc" | "gradc") => {
            return degrees(TemperatureUnit::Celsius);
        }
        (Temperature, "k" | "kelvin" | "degk") => return degrees(TemperatureUnit::Kelvin),
        (Temperature, "f" | "degf" | "fahrenheit") => return degrees(TemperatureUnit::Fahrenheit),
        (Rate, "s" | "1s" | "s1" | "pers" | "sec" | "1sec" | "sec1" | "persec" | "persecond") => {
            1.0
        }
        (Rate, "1min" | "min1" | "permin") => 1.0 / 60.0,
        (Strain, "1" | "mmmm" | "mm" | "inin") => 1.0,
        (Strain, "%" | "percent" | "pct") => 0.01,
        (Stress, "nmm2" | "mnm2") => 1.0,
        (Stress, "nm2") => 1e-6,
        (Stress, "kgfmm2" | "kgmm2") | (Force, "kgf" | "kg" | "kp") => 9.80665,
        (Stress, _) => symbol.parse::<StressUnit>().ok()?.in_mpa(),
        (Time, "s" | "sec" | "secs" | "seconds" | "秒") | (Force, "n") | (Stroke, "mm") => 1.0,
        (Time, "ms" | "msec") | (Stroke, "um") => 1e-3,
        (Time, "min") => 60.0,
        (Force, "kn") | (Stroke, "m") => 1e3,
        (Force, "lbf" | "lb" | "lbs") => 4.4482216152605,
        (Force, "kip") => 4448.2216152605,
        (Stroke, "cm") => 10.0,
        (Stroke, "in" | "inch") => 25.4,
        (Torque, "nm" | "nmm") | (Twist, "deg" | "rad" | "rev") => 1.0,
        _ => return None,
    }))
}

/// Takes the qualifiers off the front of `text`.
fn unqualified<'a>(mut text: &'a str, sense: &mut Option<Sense>) -> &'a str {
    let words = || {
        QUALIFIERS
            .iter()
            .flat_map(|(sense, words)| words.split(' ').map(move |word| (*sense, word)))
    };
    while let Some((said, rest)) =
        words().find_map(|(said, word)| Some((said, text.strip_prefix(word)?)))
    {
        *sense = (*sense).max(Some(said).filter(|&said| said != Unstated));
        text = rest;
    }
    text
}

/// What a header cell means. A name with a unit that is not known means nothing.
pub fn meaning(cell: &str) -> Option<Meaning> {
    // `1/T` and `-stress` are not what their letters say.
    if cell.len() > 120 || cell.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let plain = simplified(cell);
    let mut said = None;
    let texts = [(plain.as_str(), None), (unqualified(&plain, &mut said), said)];
    let read = |quantity, implied, name: &str, (text, mut said): (&str, Option<Sense>)| {
        let mut rest = unqualified(text.strip_prefix(name)?, &mut said);
        if quantity == Temperature && rest.starts_with(|c: char| c.is_ascii_digit()) {
            // A numbered channel.
            (rest, said) = (&rest[1..], said.or(Some(True)));
        }
        if name.starts_with("phi") && rest.starts_with('d') {
            // From the die's travel, as against the laser's diameter.
            rest = &rest[1..];
        }
        let unit = match rest {
            "" => None,
            _ => Some(
                unit_of(quantity, rest).or_else(|| unit_of(quantity, rest.strip_prefix("in")?))?,
            ),
        };
        let lone_letter = name.len() == 1 && unit.is_none();
        (!lone_letter || quantity == Temperature && cell.contains('T')).then_some(Meaning {
            quantity,
            sense: said.unwrap_or(implied),
            unit,
        })
    };
    NAMES.iter().find_map(|&(quantity, implied, names)| {
        names
            .split(' ')
            .find_map(|name| texts.into_iter().find_map(|text| read(quantity, implied, name, text)))
    })
}

/// The meaning of a name that carries its test's conditions, such as `Stress-900-0.1`, and the rest of it.
pub fn meaning_within(cell: &str) -> Option<(Meaning, String)> {
    if let Some(whole) = meaning(cell) {
        return Some((whole, String::new()));
    }
    let words: Vec<&str> = cell.split_inclusive([' ', '_', '-', '@', ',', ';', '.']).collect();
    if words.len() > 16 || !cell.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut windows = (1..words.len())
        .rev()
        .flat_map(|length| (0..=words.len() - length).map(move |first| first..first + length));
    windows.find_map(|window| {
        let found = meaning(&words[window.clone()].concat())
            .filter(|found| matches!(found.quantity, Strain | Stress))?;
        let rest = format!("{} {}", words[..window.start].concat(), words[window.end..].concat());
        // What is left must not hide a unit or another quantity, as in `Strain rate 2` or `Stress (ksi)`.
        let hides = |word: &str| {
            let plain = simplified(word);
            unit_of(Stress, &plain).is_some() || among(&plain, "% eng engineering nominal")
        };
        (!rest.split([' ', '_', '-', '(']).any(hides)).then(|| (found, rest.trim().to_owned()))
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
        ] {
            assert_eq!(meaning(cell), Some(Meaning { quantity, sense, unit }), "{cell}");
        }
        for cell in ["Stress (bar)", "1/T", "σ/σmax", "ln(rate)", "Yield", "Power(W)"] {
            assert_eq!(meaning(cell), None, "{cell}");
        }
    }
}
