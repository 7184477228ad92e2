//! Puts into words what was done to the tests, and what was not.

use super::history::{has_coarse_clock, thermocouple_names};
use super::record::{Correction, Remark, TemperatureSource, TestRecord};
use super::settings::Step;
use super::{PrepareSettings, friction, heating};
use crate::common::numeric::{quantile, significant};
use crate::common::text::counted;
use crate::common::{Setting, Text, text};
use crate::data::curves::{Curve, Profile, TestType};
use crate::data::thermal::Thermal;
use crate::runtime::model::Interval;

/// The friction factors of a well and a poorly lubricated hot test.
const USUAL_FRICTION: [f64; 2] = [0.1, 0.3];
/// Heat capacities in MJ/(m³ K) to estimate with: of light metals, which are tested below this
/// temperature in C and this stress in MPa, and of the others.
const USUAL_CAPACITY: [f64; 2] = [2.5, 4.0];
/// Of ln stress per degree, in hot working.
const USUAL_SOFTENING: f64 = 0.006;
const LIGHT_METAL: [f64; 2] = [620.0, 400.0];

type Test<'a> = (&'a Curve, &'a TestRecord);

/// Such as "0.1 to 0.3", or "0.1" if both ends round to it.
fn range(values: impl Iterator<Item = f64>, digits: usize) -> String {
    let Interval { min, max } = Interval::around(values);
    let [min, max] = [min, max].map(|x| significant(x, digits));
    if min == max { min.to_string() } else { format!("{min} to {max}") }
}

fn largest_change(corrections: impl Iterator<Item = Correction>) -> String {
    let largest = corrections.map(|correction| correction.largest_percent).fold(0.0, f64::max);
    format!("which changed stresses by up to {largest:.1} %")
}

/// Collects remarks on a set of tests.
struct Remarks<'a> {
    tests: Vec<Test<'a>>,
    list: Vec<Remark>,
}

impl<'a> Remarks<'a> {
    fn on(curves: &'a [Curve], records: &'a [TestRecord]) -> Self {
        Self { tests: curves.iter().zip(records).collect(), list: Vec::new() }
    }

    /// Adds a remark on the tests that pass, if there are any. `text` gets them and their number in words.
    fn add<T: Into<Text>>(
        &mut self,
        step: Step,
        concerns: impl Fn(Test) -> bool,
        text: impl FnOnce(&[Test], &str) -> T,
    ) {
        let tests: Vec<Test> = self.tests.iter().copied().filter(|&test| concerns(test)).collect();
        if !tests.is_empty() {
            let text = text(&tests, &counted(tests.len(), "test")).into();
            self.list.push(Remark { step, tests: tests.len(), text });
        }
    }
}

pub fn applied(
    curves: &[Curve],
    records: &[TestRecord],
    settings: &PrepareSettings,
) -> Vec<Remark> {
    let mut remarks = Remarks::on(curves, records);
    remarks.add(
        Step::Tail,
        |(_, done)| done.tail_readings > 0,
        |_, count| format!("unloading or relaxation cut from the end of {count}"),
    );
    remarks.add(
        Step::Spikes,
        |(_, done)| done.spike_readings > 0,
        |tests, count| {
            format!(
                "spikes: {} left out of {count}",
                counted(tests.iter().map(|test| test.1.spike_readings).sum(), "reading")
            )
        },
    );
    remarks.add(
        Step::Elastic,
        |(_, done)| done.compliance,
        |_, count| {
            format!(
                "a machine compliance of {} mm/kN removed from {count}",
                settings.compliance.unwrap_or(0.0)
            )
        },
    );
    remarks.add(
        Step::Elastic,
        |(_, done)| done.elastic.is_some(),
        |tests, count| {
            format!(
                "toe, compliance and elastic strain removed from {count} (loading slope {} GPa); \
                 yield is at plastic strain {}",
                range(
                    tests.iter().filter_map(|test| test.1.elastic).map(|elastic| elastic.modulus),
                    2
                ),
                settings.yield_strain()
            )
        },
    );
    remarks.add(
        Step::Elastic,
        |(_, done)| done.to_final_height,
        |_, count| {
            format!("the machine's spring above yield taken from the final height, in {count}")
        },
    );
    remarks.add(
        Step::Elastic,
        |(_, done)| done.elastic_readings > 0,
        |tests, count| {
            let readings =
                counted(tests.iter().map(|test| test.1.elastic_readings).sum(), "reading");
            text![
                "{readings} of elastic loading left out of {count} (",
                Setting::Skip.with("elastic"),
                " keeps them)"
            ]
        },
    );
    remarks.add(
        Step::Smoothing,
        |(_, done)| done.noise.is_some(),
        |tests, count| {
            format!(
                "noise of {} % smoothed in {count}",
                range(tests.iter().filter_map(|test| test.1.noise).map(|noise| 100.0 * noise), 2)
            )
        },
    );
    remarks.add(
        Step::Smoothing,
        |(_, done)| done.ringing.is_some(),
        |_, count| format!("load ringing smoothed in {count}"),
    );
    for (from_barrel, origin) in [(false, "as given"), (true, "from the measured barrel")] {
        remarks.add(
            Step::Friction,
            |(_, done)| done.friction.is_some() && done.from_barrel == from_barrel,
            |tests, count| {
                format!(
                    "friction removed from {count}, with a factor of {} {origin}",
                    range(tests.iter().filter_map(|test| test.1.friction), 3)
                )
            },
        );
    }
    for source in [TemperatureSource::Thermocouple, TemperatureSource::HeatCapacity] {
        remarks.add(
            Step::Heating,
            |(_, done)| done.temperature_source == Some(source),
            |tests, count| {
                let basis =
                    match settings.thermal.filter(|_| source == TemperatureSource::HeatCapacity) {
                        Some(thermal) => format!(
                            "the heating that a heat capacity of {} MJ/(m3 K) gives",
                            thermal.heat_capacity
                        ),
                        None => format!(
                            "the temperature measured by {}",
                            thermocouple_names(tests.iter().map(|test| test.0))
                        ),
                    };
                let offsets = tests.iter().filter_map(|(curve, done)| {
                    Some((curve.temperature, done.temperature?.actual))
                });
                let furthest = offsets
                    .map(|(nominal, actual)| (actual.max - nominal).max(nominal - actual.min))
                    .fold(0.0, f64::max);
                let change = largest_change(tests.iter().filter_map(|test| test.1.temperature));
                format!(
                    "{count} made isothermal from {basis}, up to {furthest:.0} degrees off \
                     nominal, {change}"
                )
            },
        );
    }
    remarks.add(
        Step::Rate,
        |(_, done)| done.rate.is_some(),
        |tests, count| {
            format!(
                "{count} brought from the measured rate to the nominal one, {}",
                largest_change(tests.iter().filter_map(|test| test.1.rate))
            )
        },
    );

    remarks.add(
        Step::Friction,
        |(curve, done)| curve.corrections.friction.is_some() && done.friction.is_none(),
        |tests, count| {
            let known = tests
                .iter()
                .filter_map(|test| test.0.corrections.friction)
                .filter(|&factor| factor > 0.0);
            let factors = known.clone().next().map(|_| format!(" (factor {})", range(known, 3)));
            format!(
                "friction{} had been removed from {count}, and is not removed again",
                factors.unwrap_or_default()
            )
        },
    );
    remarks.add(
        Step::Heating,
        |(curve, done)| curve.corrections.heating && done.temperature.is_none(),
        |_, count| format!("heating had been removed from {count}, and is not removed again"),
    );
    remarks.add(
        Step::Rate,
        |(curve, done)| curve.signals.at_nominal_rate && done.rate.is_none(),
        |_, count| format!("{count} had been brought to the nominal rate"),
    );
    remarks.list
}

/// No cylinder is compressed much further; a table that goes on was extended by hand.
const LAST_ESTIMATED_STRAIN: f64 = 1.4;

fn friction_estimate(tests: &[Test], count: &str) -> Text {
    let end = |curve: &Curve| curve.loading().last().map_or(0.0, |point| point.strain);
    let strain = quantile(tests.iter().map(|test| end(test.0)), 0.5).min(LAST_ESTIMATED_STRAIN);
    let aspect = quantile(tests.iter().map(|test| friction::aspect(test.0)), 0.5);
    let [low, high] = USUAL_FRICTION;
    let excess = range(
        USUAL_FRICTION.into_iter().map(|factor| {
            (100.0 * (friction::friction_hill(factor, aspect)(strain) - 1.0)).round()
        }),
        2,
    );
    text![
        "friction, in {count}: unless it was removed before, a factor of {low} to {high} makes \
         the stress at strain {strain:.1} about {excess} % too high (",
        Setting::Friction,
        ", or the barrel in a manifest)"
    ]
}

/// d ln stress / d temperature at a test, from the nearest other temperature at its rate.
fn softening_per_degree(curve: &Curve, curves: &[Curve]) -> Option<f64> {
    let distance = |other: &&Curve| (other.temperature - curve.temperature).abs();
    let others = curves.iter().filter(|other| other.rate == curve.rate && distance(other) >= 10.0);
    let nearest = others.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    let slope = Profile::of(curve)?.above(&Profile::of(nearest)?)?
        / (nearest.temperature - curve.temperature);
    (slope > 0.0).then_some(slope)
}

/// Of steel, or of a light metal if all curves are those of one.
fn usual_thermal(curves: &[Curve]) -> Thermal {
    let is_light = |curve: &Curve| {
        curve.temperature < LIGHT_METAL[0]
            && curve.points.iter().all(|point| point.stress < LIGHT_METAL[1])
    };
    Thermal::new(USUAL_CAPACITY[usize::from(!curves.iter().all(is_light))])
}

/// What a curve's own heating has probably taken off its ln stress, against strain.
pub(crate) fn likely_softening(curve: &Curve, curves: &[Curve]) -> impl Fn(f64) -> f64 + use<> {
    let slope = softening_per_degree(curve, curves).unwrap_or(USUAL_SOFTENING);
    let slope = if curve.corrections.heating { 0.0 } else { slope };
    let rise = heating::warming(curve, usual_thermal(curves)).interpolant();
    move |strain| slope * rise(strain)
}

fn heating_estimate(
    tests: &[Test],
    count: &str,
    curves: &[Curve],
    thermal: Option<Thermal>,
    remedy: Text,
) -> Text {
    let thermal = thermal.unwrap_or_else(|| usual_thermal(curves));
    let rises = tests
        .iter()
        .filter_map(|test| Some((test.0, *heating::warming(test.0, thermal).values.last()?)));
    let Some((warmest, rise)) = rises.max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return text!("heating, in {count}");
    };
    let effect = softening_per_degree(warmest, curves).map(|slope| {
        format!(" and ends about {:.0} % too soft", -100.0 * (-slope * rise).exp_m1())
    });
    text![
        "heating, in {count}: the test at ",
        warmest.label(),
        " warms by about {rise:.0} degrees",
        effect.unwrap_or_default(),
        " (",
        remedy,
        ")"
    ]
}

pub fn not_applied(
    curves: &[Curve],
    records: &[TestRecord],
    settings: &PrepareSettings,
    lacks_sensitivity: bool,
) -> Vec<Remark> {
    let mut remarks = Remarks::on(curves, records);
    let holds_friction = |test_type| {
        move |(curve, _): Test| curve.corrections.friction.is_none() && curve.test_type == test_type
    };
    remarks.add(Step::Friction, holds_friction(TestType::Cylinder), friction_estimate);
    remarks.add(Step::Friction, holds_friction(TestType::PlaneStrain), |_, count| {
        text![
            "friction, in {count} in plane strain: it grows as the strip thins, and only a \
             cylinder's can be removed (",
            Setting::MaxStrain,
            " limits it)"
        ]
    });
    let too_few = text![
        "correcting it takes tests at several temperatures and rates, or ",
        Setting::ActivationEnergy,
        " and ",
        Setting::RateSensitivity,
        " for the fit"
    ];
    let remedy = match (settings.runs(Step::Heating), lacks_sensitivity) {
        (false, _) => text!("skipped as asked"),
        (true, true) => too_few.clone(),
        (true, false) => text![
            Setting::HeatCapacity,
            " removes it; ",
            Setting::Corrected.with("heating"),
            " says that it was"
        ],
    };
    remarks.add(
        Step::Heating,
        |(curve, _)| !curve.corrections.heating,
        |tests, count| heating_estimate(tests, count, curves, settings.thermal, remedy),
    );
    remarks.add(
        Step::Rate,
        |(curve, _)| has_coarse_clock(curve) && curve.signals.rates.is_empty(),
        |_, count| format!("the rate, in {count}: the clock is too coarse to show it"),
    );
    let strays = |curve: &Curve| {
        !curve.signals.at_nominal_rate && curve.signals.rates.iter().any(|&rate| rate != curve.rate)
    };
    remarks.add(
        Step::Rate,
        |(curve, _)| strays(curve) && curve.measured_rate().is_some(),
        |tests, count| {
            let shares = tests
                .iter()
                .filter_map(|(curve, _)| Some(100.0 * curve.measured_rate()? / curve.rate));
            let reason = if lacks_sensitivity && settings.runs(Step::Rate) {
                too_few
            } else {
                "left as asked".into()
            };
            text![
                "the measured rate, in {count}: it is ",
                range(shares, 3),
                " % of the nominal one (",
                reason,
                ")"
            ]
        },
    );
    remarks.list
}
