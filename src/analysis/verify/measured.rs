//! The held-out test: its measured load, and the simulation that counts friction and heating as
//! often as that load does.

use std::fmt;

use serde::Serialize;

use super::VerifySettings;
use super::derived::HeldOutCurve;
use crate::common::numeric::{linear, mean, significant};
use crate::common::{Result, Setting, error, require, text};
use crate::data::curves::series::SmoothSeries;
use crate::data::curves::{Curve, LoadRecord};
use crate::runtime::model::Interval;
use crate::simulation::{
    Cylinder, Drive, Friction, SimulationSettings, StrokeHistory, TemperatureHistory, simulate,
};

/// Errors count from this strain on, as in Zhou et al. (2018): the simulation has no elasticity.
pub const FIRST_STRAIN: f64 = 0.08;
const READINGS: usize = 20;
const TEMPERATURES: usize = 50;

/// Where the measured load comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LoadSource {
    /// The machine's record, with that test's own size and stroke.
    RecordedForce {
        /// Whether friction was removed from the curves, and is simulated. If not, they hold it.
        friction_simulated: bool,
        /// Likewise for heating: as it was recorded, or else by finite elements.
        heating_simulated: bool,
        /// How many tests at this condition have a record. The first is used.
        repeats: usize,
    },
    /// The held-out flow curve, simulated with the same specimen and friction as the schemes.
    Derived {
        /// How many repeats were averaged.
        curves: usize,
        /// Why a force that was recorded could not be used.
        force_unused: Option<MissingInput>,
    },
}

/// What a recorded force lacks, to be simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MissingInput {
    /// The specimen's diameter and height.
    Size,
    /// The temperatures that go with it, since the curves are isothermal and the force is not.
    Temperature,
}

impl fmt::Display for LoadSource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::RecordedForce { friction_simulated, heating_simulated, repeats } => {
                write!(out, "the recorded force")?;
                if repeats > 1 {
                    write!(out, " of the first of {repeats} repeats")?;
                }
                out.write_str(match (friction_simulated, heating_simulated) {
                    (true, true) => {
                        "; friction and heating were removed from the curves, and are simulated"
                    }
                    (true, false) => {
                        "; friction was removed from the curves and is simulated, and they still \
                         hold the heating"
                    }
                    (false, true) => {
                        "; heating was removed from the curves and is simulated, and they still \
                         hold the friction"
                    }
                    (false, false) => {
                        "; the curves still hold its friction and heating, so neither is simulated"
                    }
                })
            }
            Self::Derived { curves, force_unused } => {
                write!(out, "derived from the held-out curve")?;
                if curves > 1 {
                    write!(out, " (the mean of {curves})")?;
                }
                write!(out, " by simulating it like the schemes, so friction counts once")?;
                match force_unused {
                    None => Ok(()),
                    Some(MissingInput::Size) => {
                        text![". To use the recorded force, give ", Setting::Specimen].fmt(out)
                    }
                    Some(MissingInput::Temperature) => text![
                        ". The recorded force holds heating that was removed from the curves; ",
                        Setting::SimulatedHeating,
                        " compares with it"
                    ]
                    .fmt(out),
                }
            }
        }
    }
}

/// One row of the comparison.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reading {
    /// s.
    #[serde(rename = "time_s")]
    pub time: f64,
    /// mm.
    #[serde(rename = "stroke_mm")]
    pub stroke: f64,
    /// ln(initial height / height).
    pub strain: f64,
    /// N.
    #[serde(rename = "load_N")]
    pub load: f64,
}

/// The load to compare with.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measured {
    /// Where it comes from.
    pub source: LoadSource,
    /// Evenly spaced in strain, from [`FIRST_STRAIN`] on as far as the test was measured.
    pub readings: Vec<Reading>,
}

impl Measured {
    /// From the tests at one condition, with the simulation to go with it. `None` if there is
    /// nothing to compare past [`FIRST_STRAIN`].
    pub(super) fn of(
        held_out: &[&Curve],
        at_other_rates: &[&Curve],
        remaining: &[&Curve],
        settings: &VerifySettings,
    ) -> Result<Option<(Self, SimulationSettings)>> {
        let recorded =
            held_out.iter().find_map(|&curve| Some((curve, curve.load_record.as_ref()?)));
        let isothermal = remaining.iter().filter(|curve| curve.corrections.heating).count();
        let needs_heating = 2 * isothermal > remaining.len();
        require!(
            settings.heating.is_none() || recorded.is_some() && needs_heating,
            [
                Setting::SimulatedHeating,
                " is for a recorded force and curves from which heating was removed"
            ],
            ["at ", held_out[0].label(), " it would count heating wrongly, so leave it out"]
        );
        let mut test = SimulationSettings {
            heating: settings.heating,
            elements: settings.elements,
            strain_step: settings.strain_step,
            ..SimulationSettings::new(held_out[0].temperature, Drive::Rate(held_out[0].rate))
        };

        if needs_heating && settings.heating.is_none() {
            // A thermocouple that did not serve the correction was not to be trusted.
            let corrected = recorded.filter(|(curve, _)| curve.corrections.heating);
            test.recorded_temperature = corrected.and_then(|(curve, _)| temperatures_of(curve));
        }
        let heating_simulated = test.heating.is_some() || test.recorded_temperature.is_some();

        match recorded {
            Some((curve, record)) => as_recorded(curve, record, remaining, settings, &mut test)?,
            None => {
                let friction = settings.friction.or(held_out[0].corrections.friction);
                test.friction = friction.map_or(test.friction, Friction::Shear);
                test.specimen = settings.specimen.unwrap_or(test.specimen);
                test.reduction = settings.reduction.unwrap_or(test.reduction);
            }
        }
        test.check()?;

        let (source, strains, loads) = match recorded {
            Some((_, record)) if heating_simulated == needs_heating => {
                let Some(force) = force_curve(record, test.specimen) else {
                    return Ok(None);
                };
                let strains = reading_strains(force.span(), &test);
                let source = LoadSource::RecordedForce {
                    friction_simulated: test.friction != Friction::Shear(0.0),
                    heating_simulated,
                    repeats: held_out.iter().filter(|curve| curve.load_record.is_some()).count(),
                };
                let loads = force.values(&strains);
                (source, strains, loads)
            }
            _ => {
                // The flow curve stands at its nominal rate, whatever the die did.
                test.drive = Drive::Rate(held_out[0].rate);
                let Some(curve) = HeldOutCurve::new(held_out, at_other_rates, &settings.fit) else {
                    return Ok(None);
                };
                let strains = reading_strains(curve.span, &test);
                let loads = derived_loads(&curve, &strains, &test)?;
                let force_unused = match recorded {
                    Some(_) => Some(MissingInput::Temperature),
                    None => (!held_out[0].signals.forces.is_empty()).then_some(MissingInput::Size),
                };
                (LoadSource::Derived { curves: curve.repeats, force_unused }, strains, loads)
            }
        };
        let reading = |(strain, load)| {
            let stroke = test.specimen.stroke_at(strain);
            Reading { time: test.drive.time_at(test.specimen, stroke), stroke, strain, load }
        };
        let readings: Vec<Reading> = strains.into_iter().zip(loads).map(reading).collect();
        Ok((!readings.is_empty()).then_some((Self { source, readings }, test)))
    }
}

/// Gives `test` the size, the stroke and the friction of a recorded one.
fn as_recorded(
    curve: &Curve,
    record: &LoadRecord,
    remaining: &[&Curve],
    settings: &VerifySettings,
    test: &mut SimulationSettings,
) -> Result<()> {
    let label = curve.label();
    require!(
        settings.specimen.is_none() && settings.friction.is_none(),
        "the test at {label} has a recorded force, so its size and friction are its own",
        ["leave out ", Setting::SimulatedSize, " and ", Setting::SimulatedFriction]
    );
    require!(
        record.strokes.len() == record.forces.len()
            && record.strokes.iter().all(|stroke| (0.0..record.height).contains(stroke)),
        [
            "the test at {label} has a stroke beyond its height of ",
            record.height,
            " mm, or one without a force"
        ],
        "check its size and units"
    );
    test.specimen = Cylinder { diameter: record.diameter, height: record.height };
    if let Some(times) = &record.times {
        // Both count from first contact, which need not be a reading.
        let [times, strokes] =
            [times, &record.strokes].map(|series| [&[0.0], &series[..]].concat());
        test.drive = Drive::History(StrokeHistory::new(&times, &strokes)?);
    }
    let last_stroke = match &test.drive {
        Drive::History(history) => history.last_stroke(),
        _ => record.strokes.last().copied().unwrap_or(0.0),
    };
    let reduction = last_stroke / record.height;
    test.reduction = settings.reduction.unwrap_or(reduction);
    require!(
        test.reduction <= reduction * (1.0 + 1e-9),
        ["the test at {label} ended at a reduction of ", significant(reduction, 4)],
        ["lower ", Setting::Reduction, " or leave it out"]
    );
    // What was taken out of the curves is put back; what they still hold is not added again.
    let removed = || remaining.iter().map(|curve| curve.corrections.friction);
    let own = curve.corrections.friction.filter(|_| removed().all(|factor| factor.is_some()));
    let factor = own.unwrap_or_else(|| significant(mean(removed().map(|m| m.unwrap_or(0.0))), 4));
    test.friction = Friction::Shear(factor);
    Ok(())
}

/// The test's own temperatures, smoothed as its stresses are.
fn temperatures_of(curve: &Curve) -> Option<TemperatureHistory> {
    let strains = curve.loading().iter().map(|point| point.strain);
    let smooth = SmoothSeries::new(strains.zip(curve.signals.true_temperatures().iter().copied()))?;
    let strains = linear(smooth.span().min, smooth.span().max, TEMPERATURES);
    let celsius = smooth.values(&strains);
    TemperatureHistory::new(strains, celsius).ok()
}

/// Force against nominal strain, smoothed as a flow curve is.
fn force_curve(record: &LoadRecord, specimen: Cylinder) -> Option<SmoothSeries> {
    let strains = record.strokes.iter().map(|&stroke| specimen.strain_at(stroke));
    SmoothSeries::new(strains.zip(record.forces.iter().copied()).filter(|(_, force)| *force > 0.0))
}

/// The strains of the table's rows, within those that were measured. Empty if there are none.
fn reading_strains(measured: Interval, test: &SimulationSettings) -> Vec<f64> {
    let last = test.specimen.strain_at(test.reduction * test.specimen.height).min(measured.max);
    let first = FIRST_STRAIN.max(measured.min);
    if first < last { linear(first, last, READINGS) } else { Vec::new() }
}

/// The loads of the held-out curve's own simulation.
fn derived_loads(
    curve: &HeldOutCurve,
    strains: &[f64],
    test: &SimulationSettings,
) -> Result<Vec<f64>> {
    let simulation = simulate(&|strain, rate, _| curve.stress(strain, rate), test)?;
    let strokes: Vec<f64> = strains.iter().map(|&strain| test.specimen.stroke_at(strain)).collect();
    simulation.loads_at(&strokes).into_iter().collect::<Option<_>>().ok_or_else(|| {
        error!(
            [
                "no load can be derived at ",
                test.temperature,
                " C and ",
                test.drive.to_string(),
                ": the curve's own simulation stopped at ",
                format!("{:.1}", 100.0 * simulation.summary.reduction),
                " % reduction"
            ],
            ["lower ", Setting::SimulatedFriction, " or ", Setting::Reduction]
        )
    })
}
