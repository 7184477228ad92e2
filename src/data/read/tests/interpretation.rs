//! Makes a draft a curve, or says what stands in the way.

use super::conditions::{self, Temperatures};
use super::evidence::{self, Evidence};
use super::geometry::Geometry;
use super::legs;
use super::listing::Leg;
use crate::common::numeric::significant;
use crate::common::{Result, Setting, error, require, text};
use crate::data::curves::{Curve, Stage, TestType};
use crate::data::read::labels::corrections;
use crate::data::read::labels::facts::{Degrees, Facts, Measure};
use crate::data::read::labels::terms::{Quantity, Sense};
use crate::data::read::labels::vocabulary::PER_CENT;
use crate::data::read::layouts::draft::{Channel, Draft};
use crate::data::read::notes::Notes;
use crate::data::read::settings::ReadSettings;
use crate::runtime::units::TemperatureUnit;
use crate::{Error, Fault};

/// A strain in per cent that ends below this is more likely a fraction.
const LEAST_STRAIN: f64 = 0.012;

/// The type that is stated or shown. Compression may turn out to be in plane strain.
fn test_type(draft: &Draft, given: &Facts, evidence: &Evidence) -> Result<Option<TestType>> {
    let remedy =
        text!["give ", Setting::TestType.with("cylinder"), ", plane-strain, tension or torsion"];
    if given.test_type.is_some() {
        return Ok(given.test_type);
    }
    if let Some(word) = given.unknown_type.clone().or(draft.stated().unknown_type) {
        return Err(error!("its type of test is given as `{word}`, which is not known", remedy));
    }
    let stated = draft
        .labels
        .iter()
        .filter_map(|(source, facts)| Some((source.to_string(), facts.test_type?)));
    let shown = evidence.facts.test_type.map(|kind| ("its force over its stress".to_owned(), kind));
    let mut known: Option<(String, TestType)> = None;
    for (source, kind) in stated.chain(shown) {
        match &known {
            Some((_, TestType::PlaneStrain))
                if kind == TestType::Cylinder && evidence.facts.test_type != Some(kind) => {}
            Some((_, TestType::Cylinder)) if kind == TestType::PlaneStrain => {
                known = Some((source, kind))
            }
            Some((first, other)) if *other != kind => {
                return Err(error!("{first} gives the type {other}, but {source} {kind}", remedy));
            }
            _ => known = Some((source, kind)),
        }
    }
    Ok(known.map(|(_, kind)| kind))
}

/// The largest strain that is taken as a fraction without a unit.
fn largest_fraction(draft: &Draft, facts: &Facts) -> f64 {
    let is_nominal =
        draft.meanings[0].sense == Sense::Nominal || facts.measure == Some(Measure::Nominal);
    match facts.test_type.unwrap_or_default() {
        TestType::Cylinder | TestType::PlaneStrain if is_nominal => 1.0,
        TestType::Cylinder | TestType::Tension => 2.0,
        TestType::PlaneStrain => 3.5,
        TestType::Torsion => 10.0,
    }
}

/// The units that a test lacks. `temperature` is one that has none.
fn missing_units(draft: &Draft, facts: &Facts, temperature: Option<f64>) -> Vec<Fault> {
    let lacking = |index: usize, quantity: Quantity, values: &[f64]| {
        let meaning = draft.meanings[index];
        (meaning.quantity == quantity && meaning.unit.is_none())
            .then(|| significant(values.iter().copied().fold(0.0, f64::max), 4))
    };
    // What `inspect` wrote is in fractions.
    let strain = lacking(0, Quantity::Strain, &draft.deformation)
        .filter(|&strain| strain > largest_fraction(draft, facts) && facts.corrections.is_none());
    let is_in_name = draft.bare.temperature.map(|bare| bare.value) == temperature;
    let place = if is_in_name { " in the name of a test" } else { "" };
    let missing = |unit: Setting, choices: &str, example: Option<String>| {
        let fault = Fault::new(example?, text!["give ", unit, " {choices}"]);
        Some(Fault { path: Some(draft.path.clone()), ..fault })
    };
    [
        missing(
            Setting::TemperatureUnit,
            "C, K, F or R",
            temperature.map(|value| format!("the temperature {value}{place}")),
        ),
        missing(
            Setting::StressUnit,
            "MPa, GPa, kPa, Pa, ksi or psi",
            lacking(1, Quantity::Stress, &draft.load)
                .map(|value| format!("stresses up to {value}")),
        ),
        missing(
            Setting::StrainUnit,
            "fraction or percent",
            strain.map(|value| format!("strains up to {value}")),
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A draft's readings as true values, with their signals. `label` is its stated rate.
fn readings(
    draft: &Draft,
    geometry: &Geometry,
    thermocouple: Option<(&Channel, Option<TemperatureUnit>)>,
    label: &Facts,
) -> Result<Curve> {
    let readings = draft.deformation.iter().zip(&draft.load);
    let points = readings.map(|(&deformation, &load)| geometry.true_point(deformation, load));
    let mut curve = Curve::new(f64::NAN, f64::NAN, points.collect::<Result<_, _>>()?);
    let (points, signals) = (&curve.points, &mut curve.signals);
    let is_force = draft.meanings[1].quantity == Quantity::Force;
    signals.forces.clone_from(if is_force { &draft.load } else { &draft.forces });
    if draft.times.is_sorted() && draft.times.first() != draft.times.last() {
        signals.times.clone_from(&draft.times);
    }
    let is_engineering = |sense| geometry.is_engineering(sense, draft.meanings[0]);
    signals.rates = match label.rate {
        Some(rate) if draft.rates.is_empty() && is_engineering(label.rate_sense) => {
            points.iter().map(|point| geometry.true_rate(rate, point.strain)).collect()
        }
        _ if is_engineering(draft.rate_sense) => {
            let rates = draft.rates.iter().zip(points);
            rates.map(|(&rate, point)| geometry.true_rate(rate, point.strain)).collect()
        }
        _ => draft.rates.clone(),
    };
    if let Some((Channel { name, start, values }, unit)) = thermocouple {
        let celsius = |&value: &f64| Degrees { value, ..*start }.celsius(unit);
        signals.temperatures = values.iter().filter_map(celsius).collect();
        signals.thermocouple.clone_from(name);
    }
    curve.test_type = geometry.test_type;
    curve.stage = match draft.meanings[0] {
        meaning if meaning.quantity == Quantity::Stroke => Stage::Stroke,
        meaning if meaning.sense == Sense::Plastic => Stage::Plastic,
        _ if draft.is_record => Stage::Recorded,
        _ => Stage::Unstated,
    };
    Ok(curve)
}

/// A test that has been read.
pub struct Interpreted {
    pub curve: Curve,
    pub legs: Vec<Leg>,
    /// Whether nothing gives its type, and it ends like a tension test.
    pub may_be_tension: bool,
}

/// `given` overrides the files.
pub fn interpret(
    draft: &Draft,
    given: &Facts,
    settings: &ReadSettings,
    notes: &mut Notes,
) -> Result<Interpreted> {
    let (evidence, stated) = (evidence::recognise(draft), draft.stated());
    let mut facts = given.clone().or(&stated);
    if let (None, Some(kind)) = (facts.test_type, evidence.facts.test_type) {
        let note =
            format!("force over stress shows a test of type {kind}, with true strain and stress");
        notes.add(&draft.origin, note);
    }
    let test_type = test_type(draft, given, &evidence);
    facts.test_type = *test_type.as_ref().unwrap_or(&None);
    if facts.test_type != Some(TestType::PlaneStrain) && facts.anvil_width.is_none() {
        facts.specimen.height = facts.specimen.height.or(facts.length);
    }
    let facts = facts.or(&evidence.facts);

    let thermocouple = conditions::thermocouple(draft, facts.thermocouple.as_deref(), notes)?;
    let temperatures =
        Temperatures::of(draft, given, thermocouple, settings.temperature_unit, notes);
    let missing = missing_units(draft, &facts, temperatures.as_ref().err().copied());
    let (Ok(temperatures), true) = (temperatures, missing.is_empty()) else {
        return Err(Error::MissingUnits(missing));
    };
    let is_type_known = test_type?.is_some() || draft.negative || facts.corrections.is_some();
    let temperature = temperatures.nominal(draft, notes)?;
    let stated_rate = conditions::stated_rate(draft, given)?;
    let geometry = Geometry::of(draft, &facts, &evidence, notes)?;

    let mut legs = Vec::new();
    for hit in [draft].into_iter().chain(&draft.later) {
        let is_chosen =
            |channel: &&Channel| thermocouple.is_some_and(|chosen| chosen.name == channel.name);
        let channel = hit.thermocouples.iter().find(is_chosen);
        let label = if legs.is_empty() { facts.clone() } else { hit.stated().or(&facts) };
        let mut curve =
            readings(hit, &geometry, channel.zip(Some(temperatures.measured_unit)), &label)?;
        let own = label.temperature.filter(|_| !legs.is_empty());
        curve.temperature =
            own.and_then(|own| own.celsius(temperatures.table_unit)).unwrap_or(temperature);
        curve.rate = label.rate.unwrap_or(f64::NAN);
        corrections::restore(&mut curve, facts.corrections.as_deref().unwrap_or_default())?;
        legs.extend(if facts.corrections.is_some() { vec![curve] } else { legs::split(curve) });
    }
    let mut curve = legs.remove(0);
    let loaded: Vec<bool> =
        curve.points.iter().map(|point| point.stress > 0.0 && point.strain >= 0.0).collect();
    curve.retain(|i| loaded[i]);
    require_likely(draft, &curve)?;
    curve.rate = stated_rate.map_or_else(|| conditions::unstated_rate(draft, &curve, notes), Ok)?;
    if curve.test_type == TestType::Tension
        && curve.stage != Stage::Finished
        && legs::cut_at_neck(&mut curve)
    {
        notes.add(&draft.origin, "a tension test ends at its greatest force, where necking starts");
    }

    curve.name.clone_from(&draft.name);
    curve.specimen.friction = facts.specimen.friction;
    if curve.test_type == TestType::Cylinder {
        curve.specimen = facts.specimen;
    }
    let legs = Leg::after(&curve, legs);
    if let Some(leg) = legs.first() {
        // What was measured afterwards is not the shape at the end of the first leg.
        (curve.specimen.final_height, curve.specimen.barrel_diameter) = (None, None);
        let note = format!(
            "the flow curve ends at {}; what follows is listed by `inspect`, and not fitted",
            leg.start
        );
        notes.add(&draft.origin, note);
    }
    curve.load_record = curve.recorded_load();
    Ok(Interpreted { may_be_tension: !is_type_known && legs::collapses(&curve), curve, legs })
}

/// Refuses a curve that is most likely not what it is read as.
fn require_likely(draft: &Draft, curve: &Curve) -> Result<()> {
    require!(
        !curve.points.is_empty(),
        "it has no reading under load",
        ["check its columns, or give ", Setting::Exclude]
    );
    require!(
        draft.meanings[0].unit != Some(PER_CENT)
            || curve.points.iter().any(|point| point.strain >= LEAST_STRAIN),
        "its strain is given in % but ends near 1 or below, so it may be a fraction",
        "if so, correct the unit"
    );
    Ok(())
}
