//! What titles, footnotes and names say about the units and the kind of a table's columns.

use super::phrases::only;
use super::terms::Unit;
use super::vocabulary::{Meaning, among, is_unit_like, meaning, simplified, unit_of};
use super::words;
use crate::common::{Result, Setting, error};
use crate::data::read::cells::grid::shown;
use crate::data::read::cells::number::number;
use crate::data::read::labels::terms::Quantity;
use crate::data::read::labels::terms::Quantity::{Rate, Strain, Stress, Temperature};
use crate::data::read::limits::{MAX_PHRASE_CHARS, MAX_PHRASE_WORDS};

/// The units that lines such as `stress in ksi` give: each as written, and what it is if known.
#[derive(Default)]
pub struct TitleUnits(Vec<(Quantity, String, Option<Unit>)>);

impl TitleUnits {
    pub fn read(&mut self, cells: &[String]) {
        let marks = [' ', '\\', ',', ';', ':', '：', '=', '(', '[', '#'];
        let words = cells.iter().flat_map(|cell| cell.split(marks));
        let words: Vec<&str> =
            words.filter(|word| !word.is_empty()).take(MAX_PHRASE_WORDS).collect();
        let has_numbers = cells.iter().any(|cell| number(cell).is_some());
        let is_number = |at: usize| words.get(at).is_some_and(|word| number(word).is_some());
        let lists_units = words.iter().take(2).any(|word| among(&simplified(word), words::UNIT));
        for (at, &word) in words.iter().enumerate() {
            let before = at.checked_sub(1).map_or("", |before| words[before]);
            let per = if before.eq_ignore_ascii_case("per") { "per" } else { "" };
            let symbol = simplified(&format!("{per}{word}"));
            let known = |quantity| Some((quantity, unit_of(quantity, &symbol)?));
            let is_alone = !has_numbers && !is_number(at + 1);
            let is_scaled = words.get(at + 1).is_some_and(|next| among(next, "x × *"));
            let joined = meaning(word).filter(|_| word.contains(['/', '_']));
            let stated = match (joined, named_before(&words[..at])) {
                (Some(Meaning { quantity, unit: unit @ Some(_), .. }), _) => Some((quantity, unit)),
                // `Stress in 1000 psi`.
                (_, Some(Stress)) if before == "in" && is_number(at) => {
                    let next =
                        words.get(at + 1).and_then(|next| unit_of(Stress, &simplified(next)));
                    next.map(|_| (Stress, None))
                }
                // After a number, it is some other value's unit.
                _ if at == 0 || is_number(at) || is_number(at - 1) => None,
                (_, Some(quantity)) if known(quantity).is_some() => {
                    Some((quantity, unit_of(quantity, &symbol).filter(|_| !is_scaled)))
                }
                _ if !is_alone => None,
                (_, Some(quantity)) if is_unit_like(word) && known(Stress).is_none() => {
                    Some((quantity, None))
                }
                _ if known(Stress).is_some() => Some((Stress, unit_of(Stress, &symbol))),
                (_, Some(Stress))
                    if among(&simplified(before), words::UNIT) && at + 1 == words.len() =>
                {
                    Some((Stress, None))
                }
                _ if lists_units => listed(word, &symbol),
                _ => None,
            };
            // `Strain (%): 60` is about its own value.
            let has_value = is_number(at + 1) && !is_number(at + 2);
            let stated = stated.filter(|stated| match stated.0 {
                Strain | Rate => !has_value,
                quantity => matches!(quantity, Temperature | Stress),
            });
            let written = shown(word.trim_end_matches([')', ']']));
            self.0.extend(stated.map(|(quantity, unit)| (quantity, written, unit)));
        }
    }

    /// A column's meaning, with the titles' unit if it has none. The error says why that is unclear.
    pub fn apply(&self, meaning: Meaning) -> Result<Meaning> {
        let stated: Vec<_> = self.0.iter().filter(|stated| stated.0 == meaning.quantity).collect();
        if meaning.unit.is_some() || stated.is_empty() {
            return Ok(meaning);
        }
        let units: Vec<Option<Unit>> = stated.iter().map(|stated| stated.2).collect();
        let unit = only(&units).flatten().ok_or_else(|| {
            let symbols: Vec<&str> =
                stated.iter().take(4).map(|stated| stated.1.as_str()).collect();
            error!(
                [
                    "the lines around the table give the ",
                    format!("{:?}", meaning.quantity).to_lowercase(),
                    " in `",
                    symbols.join("` and `"),
                    "`, which is not one known unit"
                ],
                [
                    "put a known unit in the column's name, or name the columns with ",
                    Setting::Columns
                ]
            )
        })?;
        Ok(Meaning { unit: Some(unit), ..meaning })
    }
}

/// What a word in a list of units, other than a known one of stress, is the unit of.
fn listed(word: &str, symbol: &str) -> Option<(Quantity, Option<Unit>)> {
    let is_per_time = ["/s", "/min", "-1", "⁻¹", "/h"].iter().any(|end| word.ends_with(end));
    // A lone `s` or `min` is a time's.
    let quantities: &[Quantity] = if is_per_time { &[Rate] } else { &[Temperature, Strain] };
    let known =
        quantities.iter().find_map(|&quantity| Some((quantity, Some(unit_of(quantity, symbol)?))));
    known.or(is_unit_like(word).then_some((if is_per_time { Rate } else { Stress }, None)))
}

/// The quantity that the words end on, as `strain rate` or `stresses are given in`.
fn named_before(words: &[&str]) -> Option<Quantity> {
    let is_filler = |word: &&&str| {
        let plain = simplified(word);
        among(&plain, words::UNIT) || among(&plain, words::UNIT_FILLERS)
    };
    let name = words.iter().rev().find(|word| !is_filler(word))?;
    let singular = name.replace("esses", "ess");
    let found = meaning(&singular).or_else(|| meaning(singular.strip_suffix('s')?));
    // In `Strain rates`, the ending would pass for a unit.
    let found = found.filter(|found| found.unit.is_none() || found.quantity == Rate)?;
    matches!(found.quantity, Temperature | Rate | Strain | Stress).then_some(found.quantity)
}

/// Whether a title speaks of nominal stress or strain.
pub fn mentions_nominal(text: &str) -> bool {
    let plain = simplified(&text.chars().take(MAX_PHRASE_CHARS).collect::<String>());
    words::NOMINAL_PHRASES.split(' ').any(|phrase| plain.contains(phrase))
}

/// The same for the name of a file or a sheet, where one word is enough.
pub fn is_named_nominal(name: &str) -> bool {
    let name = name.to_lowercase();
    mentions_nominal(&name)
        || words::NOMINAL_STEMS.split(' ').any(|stem| name.contains(stem))
        || name.split(|c: char| !c.is_alphabetic()).any(|word| among(word, words::NOMINAL_WORDS))
}
