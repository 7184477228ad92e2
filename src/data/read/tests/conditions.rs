//! A test's nominal temperature and rate, from all that is stated and recorded.

use std::ops::RangeInclusive;

use crate::Error;
use crate::common::numeric::{quantile, significant};
use crate::common::{Result, Setting, error, text};
use crate::data::curves::{Curve, Signals};
use crate::data::read::labels::facts::{Degrees, Facts};
use crate::data::read::labels::phrases;
use crate::data::read::labels::possible::impossible;
use crate::data::read::labels::terms::Quantity;
use crate::data::read::labels::vocabulary::simplified;
use crate::data::read::layouts::draft::{Channel, Draft, LabelSource};
use crate::data::read::notes::Notes;
use crate::runtime::units::{ABSOLUTE_ZERO, TemperatureUnit};

/// Thermocouples that differ by more than this, in C, disagree.
const SAME_READING: f64 = 10.0;
/// Two labels agree within this, in C and in ln rate.
const SAME_LABEL: [f64; 2] = [5.0, 0.1];
/// A label and its thermocouple agree within this, in C.
const NEAR_LABEL: f64 = 50.0;
/// Two numbers are one temperature in one unit within this share of the absolute temperature.
const SAME_NUMBER: f64 = 0.025;
/// A clock with fewer ticks in a hit gives no mean rate.
const LEAST_TICKS: usize = 8;
/// The steps of round temperatures, each with how near a reading must be, and the finest.
const ROUND_TEMPERATURES: [(f64, f64); 2] = [(25.0, 4.0), (10.0, 3.0)];
const FINEST_TEMPERATURE: f64 = 5.0;
/// As a share, how near a rate must be to 1 or 5 times a power of ten, and to another single digit.
const ROUND_RATE: [f64; 2] = [0.15, 0.08];
/// A mean rate is taken between these shares of the strain.
const STEADY_STRAIN: [f64; 2] = [0.03, 0.97];
/// Temperatures that a mark between thousands, read as a decimal one, would give.
const THOUSANDS: RangeInclusive<f64> = 1.0..=3.5;

/// The round temperature that a test was most likely meant for.
pub fn round_temperature(start: f64) -> f64 {
    let nearest = |step: f64| (start / step).round() * step;
    ROUND_TEMPERATURES
        .into_iter()
        .find(|&(step, reach)| (nearest(step) - start).abs() <= reach)
        .map_or(nearest(FINEST_TEMPERATURE), |(step, _)| nearest(step))
}

/// The round rate that a test was most likely meant for.
fn round_rate(rate: f64) -> f64 {
    let decade = 10f64.powf(rate.log10().floor());
    let usual = [1.0, 5.0, 10.0].map(|first| (significant(first * decade, 1), ROUND_RATE[0]));
    let mut candidates = usual.into_iter().chain([(significant(rate, 1), ROUND_RATE[1])]);
    candidates
        .find(|(round, reach)| (rate / round - 1.0).abs() < *reach)
        .map_or(significant(rate, 2), |(round, _)| round)
}

/// The mean rate of a test without its very start and end, rounded.
pub fn recorded_rate(curve: &Curve) -> Option<f64> {
    let (points, Signals { times, rates, .. }) = (curve.loading(), &curve.signals);
    let (first, furthest) = (points.first()?.strain, points.last()?.strain);
    let [early, late] = STEADY_STRAIN.map(|share| {
        points.iter().position(|point| point.strain >= first + share * (furthest - first))
    });
    let (early, late) = (early?, late?);
    let rate = match rates.get(early..late) {
        _ if curve.signals.ticks() >= LEAST_TICKS.min(points.len()) => {
            (points[late].strain - points[early].strain) / (times[late] - times[early])
        }
        Some(rates) if !rates.is_empty() => quantile(rates.iter().copied(), 0.5),
        _ => return None,
    };
    (rate.is_finite() && impossible(Quantity::Rate, rate).is_none()).then(|| round_rate(rate))
}

/// The channel that is `wanted`, or else the first.
pub fn thermocouple<'a>(
    draft: &'a Draft,
    wanted: Option<&str>,
    notes: &mut Notes,
) -> Result<Option<&'a Channel>> {
    let channels = &draft.thermocouples;
    let Some(first) = channels.first() else { return Ok(None) };
    notes.used.thermocouple = true;
    let Some(wanted) = wanted else {
        let gaps = channels
            .iter()
            .flat_map(|other| other.values.iter().zip(&first.values).map(|(a, b)| (a - b).abs()));
        let widest = gaps.fold(0.0, f64::max);
        if widest > SAME_READING {
            let name = &first.name;
            notes.add(
                &draft.origin,
                text![
                    "the thermocouples disagree by up to {widest:.0} degrees; {name} alone is \
                     used (",
                    Setting::Thermocouple,
                    " chooses another)"
                ],
            );
        }
        return Ok(Some(first));
    };
    let name = simplified(wanted);
    let found = channels.iter().find(|channel| simplified(&channel.name).starts_with(&name));
    if found.is_none() && name != "none" {
        let names: Vec<&str> = channels.iter().map(|channel| channel.name.as_str()).collect();
        let names = names.join(", ");
        return Err(error!(
            "it has no working thermocouple `{wanted}`",
            "choose among {names}, or none"
        ));
    }
    Ok(found)
}

/// A test's temperatures in C.
pub struct Temperatures {
    /// The labels that count, each with its source unless it is a manifest.
    labels: Vec<(Option<LabelSource>, Degrees)>,
    /// The thermocouple at the start of the hit, if it is to be believed.
    measured: Option<f64>,
    /// What stands in for a label: the record's, or else a bare number in a name.
    recorded: Option<f64>,
    bare: Option<Degrees>,
    /// That of the thermocouple, and of the labels in its table.
    pub measured_unit: Option<TemperatureUnit>,
    pub table_unit: Option<TemperatureUnit>,
}

impl Temperatures {
    /// The error is a temperature that is needed, and whose unit nothing states.
    pub fn of(
        draft: &Draft,
        given: &Facts,
        thermocouple: Option<&Channel>,
        option: Option<TemperatureUnit>,
        notes: &mut Notes,
    ) -> Result<Self, f64> {
        let stated = draft
            .labels
            .iter()
            .filter_map(|(source, facts)| Some((Some(*source), facts.temperature?)));
        let mut labels: Vec<_> = match given.temperature {
            Some(given) => vec![(None, given)],
            None => stated.clone().collect(),
        };
        let start = thermocouple.or(draft.thermocouples.first()).map(|channel| channel.start);
        let written: Vec<Degrees> =
            (given.temperature.into_iter().chain(stated.map(|label| label.1)))
                .chain(start)
                .chain(draft.programmed)
                .collect();
        notes.used.temperature_unit |= written.iter().any(|degrees| degrees.unit.is_none())
            || written.is_empty() && draft.bare.temperature.is_some();
        // A header line may be about anything, so one without a unit gives way to a label with one.
        if labels.iter().any(|label| label.1.unit.is_some()) {
            labels.retain(|(source, degrees)| {
                degrees.unit.is_some()
                    || !matches!(source, Some(LabelSource::Header | LabelSource::Form))
            });
        }
        // The same number with a unit, elsewhere in the test, states that unit.
        let unit_of = |degrees: Degrees| {
            let lends = |other: &&Degrees| {
                let reach = |celsius: f64| SAME_NUMBER * (celsius - ABSOLUTE_ZERO);
                other
                    .celsius(None)
                    .is_some_and(|at| (other.value - degrees.value).abs() < reach(at))
            };
            degrees.unit.or_else(|| written.iter().find(lends)?.unit).or(option)
        };
        let celsius = |degrees: Degrees| degrees.celsius(unit_of(degrees)).ok_or(degrees.value);
        let label = |degrees: Degrees| {
            let unit = unit_of(degrees);
            let negative = Degrees { value: -degrees.value, ..degrees }.celsius(unit);
            let is_possible = |value| impossible(Quantity::Temperature, value).is_none();
            let may_be_negative = degrees.may_be_negative && negative.is_some_and(is_possible);
            celsius(degrees).map(|_| Degrees { unit, may_be_negative, ..degrees })
        };
        let (mut recorded, mut bare) = (None, None);
        if labels.is_empty() {
            let start = start.map(celsius).transpose()?;
            let set = draft.programmed.map(celsius).transpose()?.map(f64::round);
            recorded = set
                .filter(|set| start.is_none_or(|start| (set - start).abs() < NEAR_LABEL))
                .or(start.map(round_temperature));
            bare = draft.bare.temperature.filter(|_| recorded.is_none()).map(label).transpose()?;
        }
        let table = draft
            .labels
            .iter()
            .find(|label| label.0 == LabelSource::Table)
            .and_then(|label| label.1.temperature);
        Ok(Self {
            labels: labels
                .into_iter()
                .map(|(source, degrees)| Ok((source, label(degrees)?)))
                .collect::<Result<_, f64>>()?,
            measured: thermocouple.map(|channel| celsius(channel.start)).transpose()?,
            recorded,
            bare,
            measured_unit: start.and_then(unit_of),
            table_unit: table.and_then(unit_of),
        })
    }

    /// The nominal temperature, or the doubt about it.
    pub fn nominal(&self, draft: &Draft, notes: &mut Notes) -> Result<f64> {
        let celsius = |degrees: &Degrees| degrees.celsius(None).unwrap_or(f64::NAN);
        let sure = self.labels.iter().find(|label| !label.1.may_be_negative);
        let sure = sure.map(|label| celsius(&label.1)).or(self.measured);
        let signed = |degrees: &Degrees| {
            let written = degrees.value;
            if THOUSANDS.contains(&written) {
                return Err(error!(
                    "its temperature reads as {written}, so a point or comma may separate \
                     thousands",
                    "write it without"
                ));
            }
            let [plus, minus] =
                [written, -written].map(|value| celsius(&Degrees { value, ..*degrees }));
            let value = match sure {
                _ if !degrees.may_be_negative => plus,
                Some(sure) => {
                    if (minus - sure).abs() < (plus - sure).abs() {
                        minus
                    } else {
                        plus
                    }
                }
                None => {
                    return Err(error!(
                        "what stands before the {written} in its name may be a minus sign",
                        "write _{written}C or _-{written}C, or give temperature_C in a manifest"
                    ));
                }
            };
            impossible(Quantity::Temperature, value).map_or(Ok(value), |reason| {
                Err(reason.after(format!("its temperature is {value} C")))
            })
        };
        let labels = self.labels.iter().map(|(source, degrees)| Ok((*source, signed(degrees)?)));
        let labels = labels.collect::<Result<Vec<_>>>()?;
        let label = agreed(&labels, "C", |a, b| (a - b).abs() <= SAME_LABEL[0])?;
        match (label, self.measured, self.recorded, &self.bare) {
            (Some(label), Some(start), ..) if (label - start).abs() > NEAR_LABEL => Err(error!(
                "it is labelled {label} C, but its thermocouple starts at {start:.0} C",
                [
                    "correct the label or its unit in a manifest, or give ",
                    Setting::Thermocouple.with("none")
                ]
            )),
            (Some(label), ..) => Ok(label),
            (_, _, Some(recorded), _) => {
                notes.add(&draft.origin, "the nominal temperature is taken from the record");
                Ok(recorded)
            }
            (.., Some(bare)) => signed(bare),
            _ => Err(missing(draft, "temperature", "temperature_C")),
        }
    }
}

/// The first label's value, if the others agree with it.
fn agreed(
    labels: &[(Option<LabelSource>, f64)],
    unit: &str,
    agree: impl Fn(f64, f64) -> bool,
) -> Result<Option<f64>> {
    let Some(&(source, value)) = labels.first() else { return Ok(None) };
    match source.zip(labels.iter().find(|other| !agree(value, other.1))) {
        Some((source, (Some(other_source), other))) => Err(error!(
            "{source} gives {value} {unit}, but {other_source} {other} {unit}",
            "correct the wrong one, or give the right value in a manifest"
        )),
        _ => Ok(Some(value)),
    }
}

/// The rate that the labels state, or the conflict between them.
pub fn stated_rate(draft: &Draft, given: &Facts) -> Result<Option<f64>> {
    let stated =
        draft.labels.iter().filter_map(|(source, facts)| Some((Some(*source), facts.rate?)));
    let labels: Vec<_> = given.rate.map_or_else(|| stated.collect(), |rate| vec![(None, rate)]);
    agreed(&labels, "/s", |a, b| (a / b).ln().abs() <= SAME_LABEL[1])
}

/// The stated temperature and rate, where they are beyond doubt.
pub fn undisputed(
    draft: &Draft,
    given: &Facts,
    option: Option<TemperatureUnit>,
) -> (Option<f64>, Option<f64>) {
    let notes = &mut Notes::default();
    let temperatures = Temperatures::of(draft, given, None, option, notes).ok();
    let temperature = temperatures
        .filter(|known| !known.labels.is_empty())
        .and_then(|known| known.nominal(draft, notes).ok());
    (temperature, stated_rate(draft, given).ok().flatten())
}

/// The rate of a test that states none.
pub fn unstated_rate(draft: &Draft, curve: &Curve, notes: &mut Notes) -> Result<f64> {
    if let Some(recorded) = recorded_rate(curve) {
        notes.add(&draft.origin, "the nominal rate is taken from the record");
        Ok(recorded)
    } else if let Some(bare) = draft.bare.rate {
        let note = "the number beside the temperature in the name is read as the rate in 1/s";
        notes.add(&draft.origin, note);
        Ok(bare)
    } else if phrases::read(&draft.origin).has_unclear_rate {
        Err(error!(
            "the digits of the strain rate in its name can be read in two ways",
            "write the rate like 0.1s-1 or 0p1s-1, or give it in a manifest"
        ))
    } else {
        Err(missing(draft, "strain rate", "strain_rate_per_s"))
    }
}

fn missing(Draft { hint, .. }: &Draft, what: &str, column: &str) -> Error {
    error!(
        "nothing gives its {what}{hint}",
        [
            "add a column {column}, put the conditions in the file's name (900C_0.1s-1.csv), or \
             fill in the manifest from ",
            Setting::WriteManifest
        ]
    )
}

/// A hyphen is no minus sign in a series of names where one stands before a temperature that cannot
/// be negative, as in `bar-200C` beside `bar-400C`.
pub fn resolve_hyphens(drafts: &mut [Draft], option: Option<TemperatureUnit>) {
    fn hyphenated(draft: &mut Draft) -> impl Iterator<Item = &mut Degrees> {
        let facts = draft.labels.iter_mut().map(|label| &mut label.1).chain([&mut draft.bare]);
        facts.flat_map(|facts| &mut facts.temperature).filter(|degrees| degrees.may_be_negative)
    }
    let series = |draft: &Draft| draft.family.replace(|c: char| !c.is_alphabetic(), "");
    let mut joining = std::collections::HashSet::new();
    for draft in drafts.iter_mut() {
        let negative =
            |degrees: &mut Degrees| Degrees { value: -degrees.value, ..*degrees }.celsius(option);
        if hyphenated(draft).filter_map(negative).any(|celsius| celsius <= ABSOLUTE_ZERO) {
            joining.insert(series(draft));
        }
    }
    for draft in drafts.iter_mut().filter(|draft| joining.contains(&series(draft))) {
        hyphenated(draft).for_each(|degrees| degrees.may_be_negative = false);
    }
}
