//! A test's conditions in free text: header lines, and the names of files, sheets and columns.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::facts::{Degrees, Facts, key};
use super::possible::impossible;
use super::terms::{Key, Quantity};
use super::vocabulary::{among, simplified, unit_of};
use super::words;
use crate::data::curves::TestType;
use crate::data::read::cells::number::number;
use crate::data::read::limits::{MAX_PHRASE_CHARS, MAX_PHRASE_WORDS};
use crate::runtime::model::Interval;

/// A bare number is a temperature within this range, and may be a rate below it.
const BARE_TEMPERATURES: Interval = Interval { min: 150.0, max: 2500.0 };
/// Below this, a number with a bare C is as likely a specimen's, unless it is a usual room
/// temperature.
const SURE_TEMPERATURE: f64 = 100.0;
const ROOM_TEMPERATURES: [f64; 2] = [20.0, 25.0];

/// A number with what stands directly before and after it.
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x)
        (?<before>[A-Za-z]*)
        (?<number>[0-9]+(?:[.,pP][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?)
        (?: \x20? (?<degrees> (?:°\x20?|deg\x20?|o)?[CKFckf] )
          | [\x20_]? (?<rate> (?:\x201)?/[sS](?:ec)? | [(\[]1/[sS][)\]] | [sS](?:ec)?\^?-1
                           | per[\x20_]?s | ps ) )?
        (?<after>[A-Za-z%/]*)",
    )
    .expect("the pattern is valid")
});

/// A power of ten, as in `5x10^-3` and `10⁻³`.
static POWER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:(?<factor>[0-9]+(?:\.[0-9]+)?) ?[x×*·] ?10\^?|10\^)\(?(?<power>[-+]?[0-9])\)?")
        .expect("the pattern is valid")
});

/// The text with its powers of ten written as `5e-3`.
fn with_exponents(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars().take(MAX_PHRASE_CHARS) {
        if "⁻⁰¹²³⁴⁵".contains(c) && plain.ends_with("10") {
            plain.push('^');
        }
        plain.extend(c.nfkc().map(|c| if c == '−' { '-' } else { c }));
    }
    let exponent = |found: &Captures| match found.name("factor") {
        // 10x100 is a size.
        Some(_) if !found[0].contains(['^', '-']) => found[0].to_owned(),
        factor => format!("{}e{}", factor.map_or("1", |factor| factor.as_str()), &found["power"]),
    };
    POWER.replace_all(&plain, exponent).into_owned()
}

/// What ends just before a whole number that may be the tail of another: `0_1`, `10-3`, `1e_3`.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)(?:(?:^|[^0-9.])(?:0+[^0-9a-z]+|10_?[-m])|(?:^|[^a-z])(?:e[-_]+|(?:p|pt|point|dot|over)_?))$",
    )
    .expect("the pattern is valid")
});
/// The same for a tail without a last zero: `2_5`.
static SHORT_HEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^0-9A-Za-z.]|[0-9][CK])(?:[1-9]|12)[-_]$").expect("the pattern is valid")
});
/// What follows a number without a unit, and shows it to be no rate in 1/s.
static OTHER_UNIT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^[ _(\[-]*(?:(?:1?/|per[ _]?)?(?:min|hr?|hour)|mm|%|pct)(?:[^a-z]|$)")
        .expect("the pattern is valid")
});
/// What follows a whole number that may be the head of another: the `_5` of `2_5`.
static TAIL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[-_][0-9]?5(?:[^0-9%.]|$)").expect("the pattern is valid"));

/// Whether the digits of a rate may be the tail of another number, as in `0_1/s` and `.5/s`.
fn is_tail(ahead: &str, digits: &str) -> bool {
    let is_whole = digits.bytes().all(|digit| digit.is_ascii_digit());
    ahead.ends_with('.')
        || is_whole
            && (HEAD.is_match(ahead) || !digits.ends_with('0') && SHORT_HEAD.is_match(ahead))
}

/// What a name says.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    /// Given with a unit or a symbol.
    pub stated: Facts,
    /// Bare numbers that stand where a temperature and a rate usually do.
    pub bare: Facts,
    /// The name without its conditions and serial numbers, which tests of one series share.
    pub family: String,
    /// Whether a rate was passed over, as its digits can be read in two ways.
    pub has_unclear_rate: bool,
}

pub fn only<T: PartialEq + Copy>(values: &[T]) -> Option<T> {
    values.first().copied().filter(|first| values.iter().all(|value| value == first))
}

/// Whether the words before a temperature make it another stage's, or a grade such as AISI 440C.
fn is_other_stage(before: &str) -> bool {
    let words = before.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).find(|word| !among(word, words::STAGE_FILLERS)).is_some_and(
        |word| {
            among(&word, words::OTHER_SUBJECTS)
                || words::OTHER_STAGES.split(' ').any(|stem| word.starts_with(stem))
        },
    )
}

/// The point of `900_0.1` or `rate_0.1s` starts no ending.
pub fn without_ending(name: &str) -> &str {
    let parts = name.rsplit_once('.').filter(|(_, ending)| ending.starts_with(char::is_alphabetic));
    parts.map_or(name, |(stem, _)| stem)
}

pub fn read(text: &str) -> Phrase {
    let text = &with_exponents(&text.replace('º', "°"));
    let (mut temperatures, mut rates, mut bare) = (Vec::new(), Vec::new(), Vec::new());
    let (mut family, mut copied, mut temperature_index) = (String::new(), 0, None);
    let mut has_unclear_rate = false;
    for (index, found) in AMOUNT.captures_iter(text).enumerate() {
        let (whole, digits) = (found.get(0).expect("a match has a whole"), &found["number"]);
        let Some(value) = number(&digits.replace(['p', 'P'], "."))
            .filter(|_| matches!(&found["after"], "" | "s"))
        else {
            continue;
        };
        let before = found["before"].to_lowercase();
        let ahead = &text[..whole.start()];
        // The 12 of `Ti64Al12` is part of a word.
        if whole.start() > copied && ahead.ends_with(|c: char| c.is_ascii_alphabetic()) {
            continue;
        }
        // A hyphen is surely a minus only where it joins nothing.
        let joined = ahead.strip_suffix(['-', '–']).filter(|_| before.is_empty());
        let is_negative = among(&before, words::MINUS)
            || joined.is_some_and(|ahead| {
                ahead.is_empty() || ahead.ends_with([' ', '_', '=', '(', ':', '-'])
            });
        let degrees = |unit| Degrees {
            may_be_negative: !is_negative
                && (joined.is_some() || among(&before, words::MAYBE_MINUS)),
            ..Degrees::new(if is_negative { -value } else { value }, unit)
        };
        // `01` may be a serial number or 0.1.
        let padded =
            digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
        // `0.1s` is a rate only beside a temperature, like a bare number.
        if !found["after"].is_empty()
            && (value >= BARE_TEMPERATURES.min
                || !before.is_empty()
                || found.name("degrees").is_some())
        {
            continue;
        }
        let behind = &text[whole.end()..];
        let is_head = digits.len() <= 2
            && found["after"].is_empty()
            && (TAIL.is_match(behind)
                || among(&before, words::RATE_PREFIXES)
                    && (digits == "0" || digits == "10" && behind.starts_with('-')));
        if let Some(symbol) = found.name("degrees").map(|symbol| symbol.as_str()) {
            let likely = value >= SURE_TEMPERATURE
                || symbol.len() > 1
                || ROOM_TEMPERATURES.contains(&value)
                || is_negative;
            let degrees = degrees(unit_of(Quantity::Temperature, &simplified(symbol)));
            let is_possible = |celsius| impossible(Quantity::Temperature, celsius).is_none();
            if !likely || padded || !degrees.celsius(None).is_some_and(is_possible) {
                continue;
            }
            if !is_other_stage(&text[..whole.start() + before.len()]) {
                temperatures.push(degrees);
                temperature_index = Some(index);
            }
        } else if found.name("rate").is_none()
            && value < BARE_TEMPERATURES.min
            && (is_head || OTHER_UNIT.is_match(behind))
        {
            has_unclear_rate |= is_head;
            continue;
        } else if found.name("rate").is_some() || among(&before, words::RATE_PREFIXES) {
            let is_unit = whole.as_str().eq_ignore_ascii_case("1/s")
                && (ahead.ends_with(['(', '[']) || ahead.ends_with(" in "));
            if is_unit || padded || is_tail(&text[..whole.start() + before.len()], digits) {
                has_unclear_rate |= !is_unit;
                // Nor is its head a rate.
                bare.retain(|&(own, Degrees { value, .. })| {
                    own + 1 != index || value.abs() >= BARE_TEMPERATURES.min
                });
                continue;
            }
            rates.extend(Some(value).filter(|&rate| impossible(Quantity::Rate, rate).is_none()));
        } else if among(&before, words::TEMPERATURE_PREFIXES) {
            bare.extend((!padded).then_some((index, degrees(None))));
        } else {
            continue;
        }
        family.push_str(&text[copied..whole.start()]);
        copied = whole.end();
    }
    family.push_str(&text[copied..]);

    let mut phrase = Phrase { has_unclear_rate, ..Phrase::default() };
    (phrase.stated.temperature, phrase.stated.rate) = (only(&temperatures), only(&rates));
    phrase.stated.test_type = text.parse::<TestType>().ok();
    let hot: Vec<_> =
        bare.iter().filter(|(_, number)| BARE_TEMPERATURES.contains(number.value.abs())).collect();
    if let (true, [(index, degrees)]) = (temperatures.is_empty(), &hot[..]) {
        (phrase.bare.temperature, temperature_index) = (Some(*degrees), Some(*index));
    }
    let beside = |index: usize| {
        let rate = bare.iter().find(|(own, _)| *own == index)?.1.value.abs();
        (rate > 0.0 && rate < BARE_TEMPERATURES.min).then_some(rate)
    };
    phrase.bare.rate = match temperature_index {
        // Before the temperature, a whole number is a serial number.
        Some(index) => beside(index + 1)
            .or_else(|| beside(index.checked_sub(1)?).filter(|rate| rate.fract() != 0.0)),
        None => beside(0).filter(|_| number(text).is_some()),
    };
    let words: Vec<&str> =
        family.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    phrase.family = words.join("_");
    phrase
}

/// The facts in lines above a table or on a form: `key: value`, `key = value`, a key with its value
/// in the next cell, and failing those a title such as `Steel, 900 C, 0.1/s`.
pub fn read_lines<'a>(lines: impl Iterator<Item = &'a [String]>, with_titles: bool) -> Facts {
    let (mut facts, mut titles) = (Facts::default(), Vec::new());
    for cells in lines {
        let line = cells
            .iter()
            .filter(|cell| !cell.is_empty())
            .take(MAX_PHRASE_WORDS)
            .cloned()
            .collect::<Vec<_>>()
            .join("\t");
        let parts: Vec<&str> = line
            .split(['\t', ':', '=', '：', ';'])
            .flat_map(|part| part.split("  "))
            .flat_map(|part| part.split(", "))
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .take(MAX_PHRASE_WORDS)
            .collect();
        let mut own = Facts::default();
        for (index, pair) in parts.windows(2).enumerate() {
            // Where spaces separate cells, a name's first words stand in the cells before.
            if index > 0 && is_other_stage(parts[index - 1]) {
                continue;
            }
            let Some(key) = key(pair[0])
                .filter(|key| !matches!(key, Key::Exclude | Key::Thermocouple | Key::Corrections))
            else {
                continue;
            };
            let with_unit = parts.get(index + 2).filter(|_| key.is_measured());
            let is_other_rate = matches!(key, Key::Rate(..))
                && with_unit.is_some_and(|unit| {
                    (unit.contains('/') || unit.ends_with("-1"))
                        && unit_of(Quantity::Rate, &simplified(unit)).is_none()
                });
            // A machine's bare `Rate` is as likely its crosshead's.
            let has_unit = number(pair[1]).is_none()
                || with_unit.is_some_and(|unit| unit.contains(['/', '-']));
            let is_other_rate = is_other_rate || simplified(pair[0]) == "rate" && !has_unit;
            if !is_other_rate
                && with_unit.is_none_or(|unit| {
                    number(unit).is_some() || own.set(key, &format!("{} {unit}", pair[1])).is_err()
                })
            {
                // A header's words are not all meant for us.
                let _ = own.set(key, pair[1]);
            }
        }
        facts = facts.or(&own);
        // `Die temperature: 250 C` is no title.
        let is_other_key = |name: &&str| {
            let plain = simplified(name);
            words::TEMPERATURE_STEMS.split(' ').any(|word| plain.contains(word))
                && !plain.contains(|c: char| c.is_ascii_digit())
                && parts.len() > 1
        };
        let is_title =
            with_titles && (own.temperature.is_some() || !parts.first().is_some_and(is_other_key));
        titles.extend(is_title.then(|| read(&line.replace('\t', " ")).stated));
    }
    let temperatures: Vec<Degrees> = titles.iter().filter_map(|title| title.temperature).collect();
    let rates: Vec<f64> = titles.iter().filter_map(|title| title.rate).collect();
    let types: Vec<TestType> = titles.iter().filter_map(|title| title.test_type).collect();
    facts.or(&Facts {
        temperature: only(&temperatures),
        rate: only(&rates),
        test_type: only(&types),
        ..Facts::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_conditions_and_nothing_else() {
        for (name, temperature, rate) in [
            ("steel_900C_0.1s-1", Some(900.0), Some(0.1)),
            ("007_SHT_540C_Deform_520C_1.0s-1__2", Some(520.0), Some(1.0)),
            ("Fig5-1223K-1e-2", Some(1223.0), Some(0.01)),
            ("T1000_SR0p01", Some(1000.0), Some(0.01)),
            ("950 °C, 0,5 1/s", Some(950.0), Some(0.5)),
            ("900-0.001-60%", Some(900.0), Some(0.001)),
            ("AA6082_21C", None, None),
            ("steel_-196C", Some(-196.0), None),
            ("steel_minus40C", Some(-40.0), None),
            ("Ti64Al12_900C", Some(900.0), None),
            ("800_01", Some(800.0), None),
            ("900-0.1s", Some(900.0), Some(0.1)),
            ("AISI 440C 1s-1", None, Some(1.0)),
            ("９００℃ 10⁻³ s⁻¹", Some(900.0), Some(0.001)),
            ("900C 5x10-2/s 10x100", Some(900.0), Some(0.05)),
            ("900C 0.5 (1/s)", Some(900.0), Some(0.5)),
            ("900C_10-3s-1", Some(900.0), None),
            ("900C_0_1s-1", Some(900.0), None),
            ("900C_0P1per_s", Some(900.0), Some(0.1)),
            ("900C_2_10s-1", Some(900.0), Some(10.0)),
            ("Ti64_5s-1_900C", Some(900.0), Some(5.0)),
            ("900C_SR1_2", Some(900.0), Some(1.0)),
            ("900C_SR2_5", Some(900.0), None),
            ("900_1_5", Some(900.0), None),
            ("900C_0.6_per_min", Some(900.0), None),
            ("900C_rate0.5_mm_s", Some(900.0), None),
            ("Strain rate (1/s)", None, None),
            ("1200C_1000C_5C/s", None, None),
        ] {
            let phrase = read(name);
            let facts = phrase.stated.or(&phrase.bare);
            assert_eq!(
                (facts.temperature.map(|degrees| degrees.value), facts.rate),
                (temperature, rate),
                "{name}"
            );
        }
    }
}
