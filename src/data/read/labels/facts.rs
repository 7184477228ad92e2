//! What can be said about a test beside its readings, and the words for it in header lines, index
//! sheets and manifests.

use std::str::FromStr;

use super::possible::{LENGTHS_MM, impossible};
use super::terms::{Key, Length, Quantity, Sense, Unit};
use super::vocabulary::{among, meaning, simplified, unit_of};
use super::words;
use crate::common::{Result, error};
use crate::data::curves::{Specimen, TestType};
use crate::data::read::cells::grid::shown;
use crate::data::read::cells::number::number;
use crate::data::read::limits::MAX_PHRASE_WORDS;
use crate::runtime::units::TemperatureUnit;

/// Whether strain and stress refer to the current shape or the original one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Logarithmic strain, and force over the current area.
    True,
    /// Engineering strain, and force over the original area.
    Nominal,
}

impl FromStr for Measure {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match simplified(text).as_str() {
            "true" => Ok(Self::True),
            "nominal" | "engineering" => Ok(Self::Nominal),
            _ => Err("give true or nominal".to_owned()),
        }
    }
}

/// How a strain is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrainUnit {
    /// 0.5 is a strain of 0.5.
    Fraction,
    /// 50 is a strain of 0.5.
    Percent,
}

impl FromStr for StrainUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match simplified(text).as_str() {
            "fraction" => Ok(Self::Fraction),
            "percent" | "%" => Ok(Self::Percent),
            _ => Err("give fraction or percent".to_owned()),
        }
    }
}

impl FromStr for TestType {
    type Err = String;

    /// The most particular type that is named decides, so `plane strain compression` is plane
    /// strain.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let own = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let names = |(_, whole, parts): &(Self, &str, &str)| {
            own.clone().any(|word| among(word, whole))
                || parts.split(' ').any(|part| text.contains(part))
        };
        let found = words::TEST_TYPES.into_iter().find(names).map(|(kind, ..)| kind);
        found.ok_or_else(|| "give cylinder, plane-strain, tension or torsion".to_owned())
    }
}

/// A temperature as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Degrees {
    pub value: f64,
    pub unit: Option<TemperatureUnit>,
    /// Whether what stands before it may be a minus sign, as in `T-150C`.
    pub may_be_negative: bool,
}

impl Degrees {
    pub fn new(value: f64, unit: Option<Unit>) -> Self {
        let unit = if let Some(Unit::Degrees(unit)) = unit { Some(unit) } else { None };
        Self { value, unit, may_be_negative: false }
    }

    /// In C, without the noise of conversion, so that equal conditions stay equal.
    pub fn celsius(self, fallback: Option<TemperatureUnit>) -> Option<f64> {
        Some(match self.unit.or(fallback)? {
            TemperatureUnit::Celsius => self.value,
            unit => (unit.to_celsius(self.value) * 1e8).round() / 1e8,
        })
    }
}

/// What is known of a test. Lengths are in mm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub temperature: Option<Degrees>,
    pub rate: Option<f64>,
    /// What the rate was called, such as an engineering one.
    pub rate_sense: Option<Sense>,
    pub material: Option<String>,
    pub test_type: Option<TestType>,
    /// A type of test in words that are not known.
    pub unknown_type: Option<String>,
    pub measure: Option<Measure>,
    pub specimen: Specimen,
    /// Of a plane-strain specimen, along the anvil.
    pub breadth: Option<f64>,
    pub anvil_width: Option<f64>,
    /// The height, unless that is given too or the test is in plane strain.
    pub length: Option<f64>,
    pub thermocouple: Option<String>,
    /// Why the test is left out.
    pub exclude: Option<String>,
    /// What an earlier preparation did, in the words of the tidy file.
    pub corrections: Option<String>,
}

pub fn key(text: &str) -> Option<Key> {
    let plain = simplified(text);
    if let Some(&(key, _)) = words::KEYS.iter().find(|(_, names)| among(&plain, names)) {
        return Some(key);
    }
    let bare = words::SPECIMEN
        .split(' ')
        .fold(plain.as_str(), |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
    let length = words::LENGTHS.iter().find_map(|&(length, names)| {
        names.split(' ').find_map(|name| match bare.strip_prefix(name)? {
            "" => Some(Key::Length(length, 1.0)),
            symbol => Some(Key::Length(length, scale(unit_of(Quantity::Stroke, symbol))?)),
        })
    });
    length.or_else(|| match meaning(text)? {
        found if found.quantity == Quantity::Temperature => Some(Key::Temperature(found.unit)),
        found if found.quantity == Quantity::Rate => {
            Some(Key::Rate(scale(found.unit).unwrap_or(1.0), found.sense))
        }
        _ => None,
    })
}

/// Words from a cell, without the apostrophe that keeps a spreadsheet from running them.
pub fn cell_text(cell: &str) -> String {
    cell.strip_prefix('\'').unwrap_or(cell).replace(char::is_control, " ").trim().to_owned()
}

pub fn is_key(text: &str) -> bool {
    key(text).is_some()
}

pub fn scale(unit: Option<Unit>) -> Option<f64> {
    if let Some(Unit::Scale(scale)) = unit { Some(scale) } else { None }
}

/// A number with the unit that may follow it.
fn amount(text: &str, quantity: Quantity) -> Result<(f64, Option<Unit>)> {
    let ends = text.char_indices().map(|(i, _)| i).chain([text.len()]).take(MAX_PHRASE_WORDS);
    let read = |end: usize| {
        let (value, symbol) = (number(text[..end].trim())?, simplified(&text[end..]));
        Some((value, if symbol.is_empty() { None } else { Some(unit_of(quantity, &symbol)?) }))
    };
    ends.filter_map(read)
        .last()
        .ok_or_else(|| error!("", "give a number, with or without its unit"))
}

impl Facts {
    /// Notes one fact. An empty value says nothing. The error is worded to follow "NAME is".
    pub fn set(&mut self, key: Key, text: &str) -> Result<()> {
        let text = text.trim();
        if text.is_empty() || text == "-" {
            return Ok(());
        }
        self.parse(key, text)
            .map_err(|error| error.after(format!("`{}`", shown(text))).with_value(shown(text)))
    }

    fn parse(&mut self, key: Key, text: &str) -> Result<()> {
        let possible = |quantity, value| impossible(quantity, value).map_or(Ok(value), Err);
        let wording = || Some(cell_text(text));
        match key {
            Key::Name => {}
            Key::Temperature(unit) => {
                let (value, own) = amount(text, Quantity::Temperature)?;
                let degrees = Degrees::new(value, own.or(unit));
                degrees
                    .celsius(None)
                    .map(|value| possible(Quantity::Temperature, value))
                    .transpose()?;
                self.temperature = Some(degrees);
            }
            Key::Rate(unit, sense) => {
                let (value, own) = amount(text, Quantity::Rate)?;
                self.rate = Some(possible(Quantity::Rate, value * scale(own).unwrap_or(unit))?);
                self.rate_sense = Some(sense);
            }
            Key::Material => self.material = wording(),
            Key::TestType => {
                self.test_type = text.parse().ok();
                self.unknown_type = wording().filter(|_| self.test_type.is_none());
            }
            Key::Measure => {
                self.measure = Some(text.parse().map_err(|remedy: String| error!("", remedy))?)
            }
            Key::Thermocouple => self.thermocouple = wording(),
            Key::Friction => {
                let factor = number(text).filter(|factor| (0.0..=1.0).contains(factor));
                self.specimen.friction = Some(
                    factor.ok_or_else(|| error!("", "give a shear friction factor from 0 to 1"))?,
                );
            }
            Key::Exclude => {
                self.exclude = wording().filter(|_| !among(&simplified(text), words::NO))
            }
            Key::Corrections => self.corrections = wording(),
            Key::Length(length, unit) => {
                let (value, own) = amount(text, Quantity::Stroke)?;
                let millimetres = value * scale(own).unwrap_or(unit);
                if !LENGTHS_MM.contains(&millimetres) {
                    return Err(error!("", "give a length in mm, from 0.1 to 2000"));
                }
                *match length {
                    Length::Diameter => &mut self.specimen.diameter,
                    Length::Height => &mut self.specimen.height,
                    Length::Gauge => &mut self.length,
                    Length::Breadth => &mut self.breadth,
                    Length::AnvilWidth => &mut self.anvil_width,
                    Length::BarrelDiameter => &mut self.specimen.barrel_diameter,
                    Length::FinalHeight => &mut self.specimen.final_height,
                } = Some(millimetres);
            }
        }
        Ok(())
    }

    pub fn has_conditions(&self) -> bool {
        self.temperature.is_some() || self.rate.is_some()
    }

    /// These facts, and where they are silent the others.
    pub fn or(self, other: &Self) -> Self {
        let (own, theirs, other) = (self.specimen, other.specimen, other.clone());
        Self {
            temperature: self.temperature.or(other.temperature),
            rate: self.rate.or(other.rate),
            rate_sense: if self.rate.is_some() { self.rate_sense } else { other.rate_sense },
            material: self.material.or(other.material),
            test_type: self.test_type.or(other.test_type),
            unknown_type: self.unknown_type.or(other.unknown_type),
            measure: self.measure.or(other.measure),
            specimen: Specimen {
                diameter: own.diameter.or(theirs.diameter),
                height: own.height.or(theirs.height),
                barrel_diameter: own.barrel_diameter.or(theirs.barrel_diameter),
                final_height: own.final_height.or(theirs.final_height),
                friction: own.friction.or(theirs.friction),
            },
            breadth: self.breadth.or(other.breadth),
            length: self.length.or(other.length),
            anvil_width: self.anvil_width.or(other.anvil_width),
            thermocouple: self.thermocouple.or(other.thermocouple),
            exclude: self.exclude.or(other.exclude),
            corrections: self.corrections.or(other.corrections),
        }
    }
}
