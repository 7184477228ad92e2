//! Settles a test's conditions from all that is said and recorded, and makes it a curve.

use super::draft::{Channel, Draft};
use super::facts::{Degrees, Facts};
use super::vocabulary::{Meaning, PER_CENT, Quantity, Sense, Unit, simplified, unit_of};
use super::{Notes, ReadSettings, evidence, geometry, phrases, tidy};
use crate::curves::{Curve, Point, Signals, Stage, TestType};
use crate::numeric::{distinct, quantile, significant};

/// Thermocouples that differ by more than this, in C, disagree.
const AGREEMENT: f64 = 10.0;
/// A name that is this far from the thermocouple, in C, means something else by its number.
const NOT_THE_TEMPERATURE: f64 = 100.0;

/// The round temperature that a test was most likely meant for.
pub fn round_temperature(start: f64) -> f64 {
    let nearest = |step: f64| (start / step).round() * step;
    [(25.0, 4.0), (10.0, 3.0)]
        .into_iter()
        .find(|&(step, reach)| (nearest(step) - start).abs() <= reach)
        .map_or(nearest(5.0), |(step, _)| nearest(step))
}

/// The round rate that a test was most likely meant for.
fn round_rate(rate: f64) -> f64 {
    let decade = 10f64.powf(rate.log10().floor());
    let usual = [1.0, 5.0, 10.0].map(|first| (significant(first * decade, 1), 0.15));
    let mut candidates = usual.into_iter().chain([(significant(rate, 1), 0.08)]);
    candidates
        .find(|(round, reach)| (rate / round - 1.0).abs() < *reach)
        .map_or(significant(rate, 2), |(round, _)| round)
}

/// The mean rate of a test, without its very start and end.
fn recorded_rate(curve: &Curve) -> Option<f64> {
    let (points, Signals { times, rates, .. }) = (curve.loading(), &curve.signals);
    let furthest = points.last()?.strain;
    let [early, late] =
        [0.03, 0.97].map(|share| points.iter().position(|point| point.strain >= share * furthest));
    let (early, late) = (early?, late?);
    let rate = match (times.get(late), rates.get(early..late)) {
        (Some(time), _) => (points[late].strain - points[early].strain) / (time - times[early]),
        (None, Some(rates)) if !rates.is_empty() => quantile(rates.iter().copied(), 0.5),
        _ => return None,
    };
    (1e-9..1e7).contains(&rate).then_some(rate)
}

/// Whether temperatures without a unit are Celsius beyond reasonable doubt. Tests are set to round
/// Celsius values, which in kelvin end in 3 or 8.
pub fn are_celsius(values: impl Iterator<Item = f64>) -> bool {
    let values = distinct(values);
    let off_round = values.iter().map(|value| (value - (value / 5.0).round() * 5.0).abs());
    values.is_empty()
        || quantile(off_round, 0.5) < 1.2 && values.iter().all(|&value| value < 1400.0)
}

/// Whether a test's load is in pounds, so that its temperature may well be in Fahrenheit.
pub fn is_in_pounds(draft: &Draft, settings: &ReadSettings) -> bool {
    let Meaning { quantity, unit, .. } = draft.meanings[1];
    let unit = unit.or(settings.stress_unit.map(|unit| Unit::Scale(unit.in_mpa())));
    unit.is_some()
        && ["psi", "ksi", "lbf", "kip"].iter().any(|symbol| unit_of(quantity, symbol) == unit)
}

/// The temperature that decides a test's label or its correction, if it has no unit.
pub fn unitless_temperature(draft: &Draft, given: &Facts) -> Option<f64> {
    let labelled = given.temperature.or(draft.said.stated.temperature);
    let recorded = draft.thermocouples.first().map(|channel| channel.start);
    let confirmed = |label: Degrees| {
        recorded.is_some_and(|start| {
            start.unit.is_some() && (start.celsius(None) - label.value).abs() < 30.0
        })
    };
    labelled
        .filter(|&label| !confirmed(label))
        .or(draft.programmed)
        .or(recorded)
        .filter(|degrees| degrees.unit.is_none())
        .map(|degrees| degrees.value)
}

fn choose_thermocouple<'a>(
    draft: &'a Draft,
    wanted: Option<&str>,
    notes: &mut Notes,
) -> Result<Option<&'a Channel>, String> {
    let channels = &draft.thermocouples;
    notes.used.thermocouple |= !channels.is_empty();
    let chosen = match wanted.map(simplified) {
        Some(name) if name == "none" => return Ok(None),
        Some(name) if !channels.is_empty() => channels
            .iter()
            .find(|channel| simplified(&channel.name).starts_with(&name))
            .ok_or_else(|| {
                let names: Vec<&str> =
                    channels.iter().map(|channel| channel.name.as_str()).collect();
                format!(
                    "it has no working thermocouple `{}`; choose among {}, or none",
                    wanted.unwrap_or_default(),
                    names.join(", ")
                )
            })?,
        _ => return Ok(channels.first().inspect(|first| note_disagreement(draft, first, notes))),
    };
    Ok(Some(chosen))
}

fn note_disagreement(draft: &Draft, chosen: &Channel, notes: &mut Notes) {
    let gaps = draft
        .thermocouples
        .iter()
        .flat_map(|other| other.values.iter().zip(&chosen.values).map(|(a, b)| (a - b).abs()));
    let widest = gaps.fold(0.0, f64::max);
    if widest > AGREEMENT {
        notes.add(
            &draft.origin,
            format!(
                "the thermocouples disagree by up to {widest:.0} degrees; {} alone is used \
             (--thermocouple chooses another)",
                chosen.name
            ),
        );
    }
}

/// A test's curve, or what stands in the way. `given` overrides the files.
pub fn curve(
    draft: &Draft,
    given: &Facts,
    settings: &ReadSettings,
    notes: &mut Notes,
) -> Result<Curve, String> {
    let recognised = evidence::recognise(draft);
    if let (None, Some(kind)) =
        (given.test_type.or(draft.said.stated.test_type), recognised.test_type)
    {
        notes.add(
            &draft.origin,
            format!("force over stress shows a test of type {kind}, with true strain and stress"),
        );
    }
    let shown = Facts { test_type: recognised.test_type, ..Facts::default() };
    let mut facts = given.clone().or(&shown).or(&draft.said.stated);
    if facts.test_type != Some(TestType::PlaneStrain) && facts.anvil_width.is_none() {
        facts.specimen.height = facts.specimen.height.or(facts.length);
    }
    let facts = facts.or(&recognised);
    if let Some(Degrees { value: value @ 1.0..=3.5, .. }) = facts.temperature {
        return Err(format!(
            "its temperature reads as {value}, so a point or comma may separate thousands; \
             write it without"
        ));
    }
    let (points, test_type) = geometry::true_points(draft, &facts, notes)?;

    let mut curve = Curve::new(f64::NAN, f64::NAN, points);
    let count = curve.points.len();
    let own = |series: &[f64]| series.get(..count).unwrap_or_default().to_vec();
    let forces =
        if draft.meanings[1].quantity == Quantity::Force { &draft.load } else { &draft.forces };
    (curve.signals.times, curve.signals.rates, curve.signals.forces) =
        (own(&draft.times), own(&draft.rates), own(forces));
    let thermocouple = choose_thermocouple(draft, facts.thermocouple.as_deref(), notes)?;
    // A thermocouple without a unit shares that of the label.
    let unit =
        settings.temperature_unit.or(facts.temperature.and_then(|label| label.unit).filter(|_| {
            thermocouple.zip(facts.temperature).is_some_and(|(channel, label)| {
                (channel.start.value - label.value).abs() < NOT_THE_TEMPERATURE
            })
        }));
    if let Some(Channel { name, start, values }) = thermocouple {
        curve.signals.temperatures = own(values)
            .into_iter()
            .map(|value| Degrees { value, ..*start }.celsius(unit))
            .collect();
        curve.signals.thermocouple.clone_from(name);
    }

    let start =
        thermocouple.or(draft.thermocouples.first()).map(|channel| channel.start.celsius(unit));
    let label = facts.temperature.map(|label| label.celsius(settings.temperature_unit));
    if let Some((label, start)) = label.zip(start).filter(|(label, start)| {
        (label - start).abs() > NOT_THE_TEMPERATURE && thermocouple.is_some()
    }) {
        return Err(format!(
            "it is labelled {label} C, but its thermocouple starts at {start:.0} C; correct \
             the label or its unit in a manifest, or give --thermocouple none"
        ));
    }
    let recorded = draft
        .programmed
        .map(|set| set.celsius(unit).round())
        .filter(|set| start.is_none_or(|start| (set - start).abs() < NOT_THE_TEMPERATURE));
    curve.temperature =
        match (label, recorded.or(start.map(round_temperature)), draft.said.bare.temperature) {
            (Some(label), ..) => label,
            (None, Some(recorded), _) => {
                notes.add(&draft.origin, "the nominal temperature is taken from the record");
                recorded
            }
            (None, None, Some(bare)) if settings.temperature_unit.is_some() => {
                notes.used.temperature_unit = true;
                bare.celsius(settings.temperature_unit)
            }
            (None, None, Some(bare))
                if !draft.is_bare_in_file_name
                    && !draft.may_not_be_celsius
                    && are_celsius([bare.value].into_iter()) =>
            {
                notes.add(&draft.origin, super::CELSIUS_ASSUMED);
                bare.value
            }
            (None, None, Some(Degrees { value, .. })) => {
                return Err(format!(
                    "the {value} in its name has no unit, and could be Celsius or kelvin; give \
                 --temperature-unit K or --temperature-unit C"
                ));
            }
            (None, None, None) => return Err(missing(draft, "temperature", "temperature_C")),
        };
    curve.rate = match (facts.rate, recorded_rate(&curve), draft.said.bare.rate) {
        (Some(label), ..) => label,
        (None, Some(recorded), _) => {
            notes.add(&draft.origin, "the nominal rate is taken from the record");
            round_rate(recorded)
        }
        (None, None, Some(bare)) => {
            notes.add(
                &draft.origin,
                "the number beside the temperature in the name is read as the rate in 1/s",
            );
            bare
        }
        (None, None, None) if phrases::read(&draft.origin).has_unclear_rate => {
            return Err(
                "the digits of the strain rate in its name can be read in two ways; write \
                 the rate like 0.1s-1 or 0p1s-1, or give it in the manifest that `flowstress \
                 inspect DATA --write-manifest tests.toml` writes"
                    .to_owned(),
            );
        }
        (None, None, None) => return Err(missing(draft, "strain rate", "strain_rate_per_s")),
    };

    curve.stage = match draft.meanings[0] {
        meaning if meaning.quantity == Quantity::Stroke => Stage::Stroke,
        meaning if meaning.sense == Sense::Plastic => Stage::Plastic,
        _ if draft.is_record => Stage::Recorded,
        _ => Stage::Unstated,
    };
    tidy::restore(&mut curve, facts.corrections.as_deref().unwrap_or_default())?;
    (curve.name, curve.test_type) = (draft.name.clone(), test_type);
    if test_type == TestType::Cylinder {
        curve.specimen = facts.specimen;
    } else {
        curve.specimen.friction = facts.specimen.friction;
    }
    if !curve.signals.times.is_sorted() || curve.signals.times.first() == curve.signals.times.last()
    {
        curve.signals.times.clear();
    }
    let loaded: Vec<bool> =
        curve.points.iter().map(|point| point.stress > 0.0 && point.strain >= 0.0).collect();
    curve.retain(|i| loaded[i]);
    require_likely(draft, &curve, settings)?;
    curve.load_record = curve.recorded_load();
    Ok(curve)
}

/// Refuses a curve that no test gives, as its numbers are most likely in another unit.
fn require_likely(draft: &Draft, curve: &Curve, settings: &ReadSettings) -> Result<(), String> {
    let [across, along] = draft.meanings;
    let stays_under = |limit: f64, value: fn(&Point) -> f64| {
        curve.points.iter().all(|point| value(point) < limit)
    };
    Err(if curve.points.is_empty() {
        "it has no reading under load; check its columns, or give --exclude"
    } else if across.unit == Some(PER_CENT) && stays_under(0.012, |point| point.strain) {
        "its strain ends near 1 % or below, so it may be a fraction; if so, take % out of \
         the column's name"
    } else if along.unit.is_none()
        && settings.stress_unit.is_none()
        && stays_under(1.2, |point| point.stress)
    {
        "its stress has no unit and stays near 1 or below, so it may be in GPa or \
         normalised; give --stress-unit"
    } else {
        return Ok(());
    }
    .to_owned())
}

fn missing(Draft { hint, .. }: &Draft, what: &str, column: &str) -> String {
    format!(
        "nothing gives its {what}{hint}. Add a column {column}, put the conditions in the file's name (900C_0.1s-1.csv), \
         or fill in the manifest that `flowstress inspect DATA --write-manifest tests.toml` writes"
    )
}
