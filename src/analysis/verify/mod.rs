//! The proof of Zhou et al. (2018), on any alloy. A condition is left out with every curve at its
//! temperature and at its rate. Its test is then simulated from the remaining curves: interpolated
//! as DEFORM would (Scheme A), and fitted (Scheme B). See docs/simulation.md.

mod derived;
mod measured;
mod results;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use measured::{FIRST_STRAIN, LoadSource, Measured, MissingInput, Reading};
use rayon::prelude::*;
pub use results::{Outcome, Schemes, Score, Trial, Verification};

use crate::common::progress::{OnProgress, Progress};
use crate::common::{Result, Setting, Text, error, require, text};
use crate::data::curves::{Condition, Curve, Dataset, SmoothCurve, TestType};
use crate::data::deform::Interpolation;
use crate::data::screen::Finding;
use crate::fit::correction::prepare_assuming;
use crate::fit::methods::table::complete_matrix;
use crate::fit::model::fit_prepared;
use crate::fit::{FitSettings, FittedModel, Prepared};
use crate::runtime::model::Interval;
use crate::simulation::{
    Cylinder, FlowStress, SimulationSettings, TableMaterial, Thermal, simulate,
};

/// Temperatures this close (C), and rates this close (as a share), are the same condition.
const SAME_TEMPERATURE: f64 = 0.5;
const SAME_RATE: f64 = 0.005;

/// How to fit and to simulate.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifySettings {
    /// Scheme B. Its preparation and its strains also serve Scheme A.
    pub fit: FitSettings,
    /// For a test without a recorded force; by default that of Zhou et al.
    pub specimen: Option<Cylinder>,
    /// Likewise; by default the factor that was removed from the curves, or else the default.
    pub friction: Option<f64>,
    /// By default as recorded, or else the default.
    pub reduction: Option<f64>,
    /// Puts heating back into curves from which it was removed, to meet a recorded force. By
    /// default the specimen follows its recorded temperature.
    pub heating: Option<Thermal>,
    /// As in [`SimulationSettings`].
    pub elements: usize,
    /// As in [`SimulationSettings`].
    pub strain_step: f64,
}

impl Default for VerifySettings {
    fn default() -> Self {
        Self {
            fit: FitSettings::default(),
            specimen: None,
            friction: None,
            reduction: None,
            heating: None,
            elements: SimulationSettings::ELEMENTS,
            strain_step: SimulationSettings::STRAIN_STEP,
        }
    }
}

/// Whether a curve has the condition's temperature, and whether it has its rate.
fn shares(curve: &Curve, condition: Condition) -> [bool; 2] {
    [
        (curve.temperature - condition.temperature).abs() <= SAME_TEMPERATURE,
        (curve.rate / condition.rate - 1.0).abs() <= SAME_RATE,
    ]
}

/// The conditions that have a curve, by temperature and then rate.
fn measured_conditions(curves: &[Curve]) -> Vec<Condition> {
    let mut conditions: Vec<Condition> = Vec::new();
    for curve in curves {
        if !conditions.iter().any(|&known| shares(curve, known) == [true; 2]) {
            conditions.push(curve.condition());
        }
    }
    conditions
        .sort_by(|a, b| a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate)));
    conditions
}

/// Those of them that, once left out, have curves on both sides in temperature and in rate.
pub fn inner_conditions(curves: &[Curve]) -> Vec<Condition> {
    let is_inner = |&condition: &Condition| {
        let others = || curves.iter().filter(|curve| shares(curve, condition) == [false; 2]);
        Interval::around(others().map(|curve| curve.temperature)).contains(condition.temperature)
            && Interval::around(others().map(|curve| curve.rate)).contains(condition.rate)
    };
    measured_conditions(curves).into_iter().filter(is_inner).collect()
}

/// The conditions as a line per temperature.
fn listed(conditions: &[Condition]) -> String {
    let short = |x: f64| crate::common::numeric::significant(x, 5).to_string();
    let line = |row: &[Condition]| {
        let rates: Vec<String> = row.iter().map(|condition| short(condition.rate)).collect();
        format!("\n  {} C: {} /s", short(row[0].temperature), rates.join(", "))
    };
    conditions.chunk_by(|a, b| a.temperature == b.temperature).map(line).collect()
}

/// What screening found in the tests that the schemes are judged by, and a count of the rest.
fn findings_about(chosen: &[Condition], curves: &[Curve], findings: &[Finding]) -> Vec<Text> {
    let is_chosen = |curve: &Curve| chosen.iter().any(|&at| shares(curve, at) == [true; 2]);
    let (own, others): (Vec<&Finding>, Vec<&Finding>) = findings
        .iter()
        .partition(|finding| finding.curve.as_ref().is_some_and(|at| is_chosen(&curves[at.index])));
    let rest = (!others.is_empty())
        .then(|| text!["findings in other tests: ", others.len(), "; `inspect` lists them"]);
    own.iter().map(|finding| finding.text()).chain(rest).collect()
}

/// A note on each correction that only some tests had, since no simulation suits both kinds.
fn uneven_corrections(curves: &[Curve]) -> impl Iterator<Item = Text> {
    let all = curves.len();
    let counts = [
        ("friction", curves.iter().filter(|curve| curve.corrections.friction.is_some()).count()),
        ("heating", curves.iter().filter(|curve| curve.corrections.heating).count()),
    ];
    counts.into_iter().filter(move |(_, count)| (1..all).contains(count)).map(
        move |(effect, count)| {
            text!(
                "{effect} was removed from only {count} of the {all} tests, which adds to every \
                 scheme's error"
            )
        },
    )
}

/// Runs the proof at each of `conditions`, or without any at all inner conditions.
pub fn verify(
    data: &Dataset,
    conditions: &[Condition],
    settings: &VerifySettings,
    progress: OnProgress,
) -> Result<Verification> {
    if let Some(curve) = data.curves.iter().find(|curve| curve.test_type != TestType::Cylinder) {
        return Err(error!(
            [
                "verify simulates the compression of a cylinder, but the test at ",
                curve.label(),
                " is of the type ",
                curve.test_type.to_string()
            ],
            "use `flowstress compare` for such tests"
        ));
    }
    let (Dataset { curves, mut notes, .. }, preparation) =
        prepare_assuming(data.clone(), &settings.fit.prepare, settings.fit.training.assumptions)?;
    notes.extend(uneven_corrections(&curves));
    let (measured, inner) = (measured_conditions(&curves), inner_conditions(&curves));
    let chosen = if conditions.is_empty() { &inner } else { conditions };
    require!(
        !chosen.is_empty(),
        "no condition has tests on both sides in temperature and in rate",
        [
            "give ",
            Setting::Temperature,
            " and ",
            Setting::Rate,
            " to verify one at an edge. There are curves at:",
            listed(&measured)
        ]
    );

    notes.extend(findings_about(chosen, &curves, &preparation.findings));

    // Every refusal that needs no fit comes before the first fit.
    let mut tests = Vec::new();
    for &wanted in chosen {
        let held_out: Vec<&Curve> =
            curves.iter().filter(|curve| shares(curve, wanted) == [true; 2]).collect();
        require!(
            !held_out.is_empty(),
            "no curve was measured at {wanted}, so there is no load to compare with",
            ["there are curves at:", listed(&measured)]
        );
        let condition = Condition { temperature: held_out[0].temperature, rate: held_out[0].rate };
        let sharing = |shared: [bool; 2]| -> Vec<&Curve> {
            curves.iter().filter(|curve| shares(curve, condition) == shared).collect()
        };
        let remaining = sharing([false; 2]);
        require!(
            !remaining.is_empty(),
            "every curve has the temperature or the rate of {condition}, so none is left",
            "verify needs tests at several temperatures and several rates"
        );
        if !inner.contains(&condition) {
            notes.push(text!(
                "{condition} lies at the edge of the tests, so both schemes extrapolate"
            ));
        }
        match Measured::of(&held_out, &sharing([true, false]), &remaining, settings)? {
            Some(test) => tests.push((condition, test)),
            None => notes
                .push(text!("{condition} is skipped: its test ends before strain {FIRST_STRAIN}")),
        }
    }
    require!(
        !tests.is_empty(),
        "no chosen test has readings between strain {FIRST_STRAIN} and the end of the reduction",
        ["choose another, or raise ", Setting::Reduction]
    );

    let (done, total) = (AtomicUsize::new(0), tests.len());
    let report = |done| progress(Progress { stage: "fitting and simulating", done, total });
    report(0);
    let run = |(condition, (measured, test))| {
        // From the tests as they were read, since a correction may draw on neighbouring curves; but
        // chosen by their prepared conditions, which may be other than their labels.
        let mut remaining = data.clone();
        let mut prepared = curves.iter();
        remaining
            .curves
            .retain(|_| prepared.next().is_some_and(|c| shares(c, condition) == [false; 2]));
        let left_out = curves.len() - remaining.curves.len();
        let outcome = trial(remaining, left_out, condition, measured, &test, &settings.fit);
        report(done.fetch_add(1, Ordering::Relaxed) + 1);
        outcome.map_err(|why| why.after(format!("with {condition} left out: ")))
    };
    let trials: Vec<Result<Trial>> = tests.into_par_iter().map(run).collect();
    Ok(Verification::new(trials.into_iter().collect::<Result<_>>()?, notes))
}

fn trial(
    remaining: Dataset,
    curves_left_out: usize,
    condition: Condition,
    measured: Measured,
    test: &SimulationSettings,
    settings: &FitSettings,
) -> Result<Trial> {
    let settings = FitSettings { skip_validation: true, ..settings.clone() };
    let prepared = Prepared::new(remaining, &settings)?;
    let (curves, strains) = (prepared.smooth.clone(), prepared.strains);
    let FittedModel { model, .. } = fit_prepared(prepared, &settings, &|_| ())?;
    let (linear, holes) = scheme_a_table(&curves, strains, Interpolation::Linear)?;
    let (log, _) = scheme_a_table(&curves, strains, Interpolation::Log)?;

    let outcome = |material: &dyn FlowStress| -> Result<Outcome> {
        Ok(Outcome::new(simulate(material, test)?, &measured))
    };
    let (scheme_b, (scheme_a_linear, scheme_a_log)) =
        rayon::join(|| outcome(&model), || rayon::join(|| outcome(&linear), || outcome(&log)));
    Ok(Trial {
        condition,
        curves_left_out,
        curves_used: curves.len(),
        strains,
        holes,
        test: test.clone(),
        schemes: Schemes {
            scheme_a_linear: scheme_a_linear?,
            scheme_a_log: scheme_a_log?,
            scheme_b: scheme_b?,
        },
        measured,
    })
}

/// The curves as a careful user would enter them in DEFORM: over the same strains as the fit, flat
/// before and after them, and with holes filled by the table's own rule. Also gives those holes.
pub fn scheme_a_table(
    curves: &[SmoothCurve],
    strains: Interval,
    interpolation: Interpolation,
) -> Result<(TableMaterial, Vec<Condition>)> {
    let (mut table, holes) = complete_matrix(curves, strains, interpolation.readings()[0])?;
    table.add_guard(0, 0.0);
    table.add_guard(0, 2.0 * strains.max);
    Ok((TableMaterial::new(table, interpolation), holes))
}
