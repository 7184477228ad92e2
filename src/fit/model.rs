//! A whole fit: curves to law to volume, with the record of how.

use serde::Serialize;

use super::correction::prepare_assuming;
use super::ends_fit::OddYield;
use super::law::{Law, RateCorrection};
use super::scatter::Scatter;
use super::tabulate::volume::{VolumeReport, VolumeSettings, tabulate};
use super::training::{TrainingSettings, tested_range, train};
use super::validation::{HoldOut, Prediction, Statistics, Validated, Validation, validate};
use crate::common::progress::OnProgress;
use crate::common::{Result, Setting, Text, error, require, text};
use crate::data::curves::{
    Condition, Curve, Dataset, SmoothCurve, Source, TestType, trusted_strains,
};
use crate::data::prepare::{Preparation, PrepareSettings};
use crate::data::screen::{Finding, FindingKind};
use crate::runtime::kinetics::Kinetics;
use crate::runtime::model::{Corrections, Interval, Material, Model, Removed};

/// Everything that decides a model, given its curves.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FitSettings {
    /// The method and its options.
    pub training: TrainingSettings,
    /// The start strain; by default as early as the data can be trusted.
    pub min_strain: Option<f64>,
    /// The last trusted strain; by default the one that a third of the curves reach.
    pub max_strain: Option<f64>,
    /// How tests become flow curves.
    pub prepare: PrepareSettings,
    /// The curves to validate on. By default each inner temperature and rate in turn.
    pub hold_out: Option<HoldOut>,
    /// Saves the time of validation. The uncertainty band is then not calibrated.
    pub skip_validation: bool,
    /// The volume's range and tolerance.
    pub volume: VolumeSettings,
    /// The constants of recrystallisation, to be stored in the model.
    pub kinetics: Option<Kinetics>,
}

/// How a model was made, and how well it fits.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The release that fitted it.
    pub version: String,
    /// What was asked for.
    pub settings: FitSettings,
    /// The commands that made it, each as its name and its options, if the command line did.
    /// Empty in a copy for sharing.
    pub commands: Vec<Vec<String>>,
    /// The input files. Empty in a copy for sharing.
    pub sources: Vec<Source>,
    /// What was inferred or left out. Empty in a copy for sharing, as they name files.
    pub notes: Vec<Text>,
    /// What was done to the curves, and found in them.
    pub preparation: Preparation,
    /// How many tests were fitted.
    pub curve_count: usize,
    /// The volume against their readings within the trusted strains.
    pub trained: Option<Statistics>,
    /// The scatter between specimens, if the law leaves it out.
    pub scatter: Option<Scatter>,
    /// Errors on curves that were held out, if there were enough to hold any out.
    pub validation: Option<Validation>,
    /// Those curves beside their predictions. Empty in a copy for sharing.
    pub held_out_curves: Vec<Prediction>,
    /// The test that would narrow the uncertainty band most.
    pub next_test: Option<Condition>,
    /// What keeping stress rising with rate changed, if anything.
    pub rate_correction: Option<RateCorrection>,
    /// The volume against the law.
    pub volume: VolumeReport,
    /// The least error in each generation of each genetic run.
    pub genetic_history: Vec<Vec<f64>>,
}

/// Everything in a model file.
#[derive(Clone, Debug)]
pub struct FittedModel {
    /// What a solver loads.
    pub model: Model,
    /// What the volume tabulates.
    pub law: Law,
    /// How it was made.
    pub record: Record,
    /// The measurements. Empty in a copy for sharing.
    pub curves: Vec<Curve>,
}

/// Fits a model. The same data and settings give the same bytes, whatever the thread count.
pub fn fit(data: Dataset, settings: &FitSettings, progress: OnProgress) -> Result<FittedModel> {
    fit_prepared(Prepared::new(data, settings)?, settings, progress)
}

pub(crate) fn fit_prepared(
    prepared: Prepared,
    settings: &FitSettings,
    progress: OnProgress,
) -> Result<FittedModel> {
    let Prepared { data, mut preparation, smooth, strains } = prepared;
    let Dataset { curves, sources, material_name, mut notes, .. } = data;
    if let Some(kinetics) = &settings.kinetics {
        kinetics
            .check()
            .map_err(|problem| error!(["in ", Setting::Kinetics, ", ", problem], "correct it"))?;
        if !kinetics.softens() {
            notes.push("the kinetics have no static or metadynamic constants, so nothing softens between blows".into());
        }
    }
    // A bad volume option should not cost a training run.
    settings.volume.extent(&tested_range(&smooth, strains))?;
    let held_out = settings.hold_out.as_ref().map(|hold_out| hold_out.fold(&smooth)).transpose()?;
    let trained = train(&smooth, strains, &settings.training, progress)?;
    let mut law = trained.law;
    preparation.findings.extend(trained.odd_yields.iter().map(|&OddYield { test, ratio }| {
        let (index, side) = (smooth[test].index, if ratio < 1.0 { "below" } else { "above" });
        let message = format!("its yield stress is {:.0} % {side} what the other tests give it, probably by how the specimen seated. The law follows the others", 100.0 * (ratio - 1.0).abs());
        Finding::new(FindingKind::OddYield, index, &curves[index], message).at(strains.min)
    }));

    let Validated { validation, calibration, predictions } = if settings.skip_validation {
        Validated::default()
    } else {
        validate(&law, &smooth, held_out, &settings.training, progress)?
    };
    law.calibration = calibration;
    let (volume, volume_report) = tabulate(&law, &settings.volume, progress)?;
    let material = Material { name: material_name.unwrap_or_default(), note: String::new() };
    let model = Model {
        material,
        tested: law.tested,
        corrections: corrections_of(&curves),
        kinetics: settings.kinetics,
        volume,
    };
    let record = Record {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        settings: settings.clone(),
        commands: Vec::new(),
        sources,
        notes,
        preparation,
        curve_count: smooth.len(),
        trained: agreement(&model, &curves),
        scatter: trained.scatter,
        validation,
        held_out_curves: predictions,
        next_test: law.band().next_test(),
        rate_correction: law.rate_correction(),
        volume: volume_report,
        genetic_history: trained.genetic_history,
    };
    Ok(FittedModel { model, law, record, curves })
}

/// Tests that are ready to be fitted.
#[derive(Clone, Debug)]
pub struct Prepared {
    /// All of them, with the notes so far.
    pub data: Dataset,
    /// What was done to them, and found in them.
    pub preparation: Preparation,
    /// Those that reach into the trusted strains.
    pub smooth: Vec<SmoothCurve>,
    /// The trusted strains.
    pub strains: Interval,
}

impl Prepared {
    /// Prepares the tests, and finds the strains to fit.
    pub fn new(data: Dataset, settings: &FitSettings) -> Result<Self> {
        let (mut data, mut preparation) =
            prepare_assuming(data, &settings.prepare, settings.training.assumptions)?;
        let Dataset { curves, notes, .. } = &mut data;
        curves.iter().try_for_each(Curve::check)?;
        let smooth = curves.iter().enumerate().filter_map(|(index, curve)| {
            Some(SmoothCurve {
                index,
                suspect_from: preparation.suspect_from(index),
                ..SmoothCurve::new(curve)?
            })
        });
        let mut smooth: Vec<SmoothCurve> = smooth.collect();
        require!(!smooth.is_empty(), "no test has a reading under load", "check the stress column");
        if let (None, Some(end)) = (settings.min_strain, preparation.loading_end) {
            notes.push(text![
                "elastic loading was left in as asked, so the fit starts where it ends, at strain \
                 {end:.3}; ",
                Setting::MinStrain,
                " sets another start"
            ]);
        }
        let strains = trusted_strains(
            &smooth,
            settings.min_strain.or(preparation.loading_end),
            settings.max_strain,
        )?;
        for curve in smooth.extract_if(.., |curve| curve.span_within(strains).is_none()) {
            let label = curve.condition();
            notes.push(text!(
                "the test at {label} has no reading within the trusted strains, and is left out"
            ));
        }
        require!(
            !smooth.is_empty(),
            ["no test has readings from strain ", strains.min, " to ", strains.max],
            ["change ", Setting::MinStrain, " or ", Setting::MaxStrain]
        );
        let furthest = smooth.iter().map(|curve| curve.span().max).fold(0.0, f64::max);
        if settings.max_strain.is_none() && furthest > 1.1 * strains.max {
            notes.push(text![
                "few tests go past strain ",
                strains.max,
                ", so the fit ends there; ",
                Setting::MaxStrain.with(furthest),
                " would use all readings"
            ]);
        }
        preparation.end_at(strains.max);
        smooth.iter_mut().for_each(|curve| {
            curve.suspect_from = curve.suspect_from.filter(|&onset| onset < strains.max)
        });
        Ok(Self { data, preparation, smooth, strains })
    }
}

/// Only compression has friction.
pub(crate) fn corrections_of(curves: &[Curve]) -> Corrections {
    let removed =
        |is_free: fn(&Curve) -> bool| match curves.iter().filter(|curve| is_free(curve)).count() {
            0 => Removed::FromNone,
            count if count == curves.len() => Removed::FromAll,
            _ => Removed::FromSome,
        };
    Corrections {
        heating: removed(|curve| curve.corrections.heating),
        friction: removed(|curve| {
            curve.corrections.friction.is_some()
                || !matches!(curve.test_type, TestType::Cylinder | TestType::PlaneStrain)
        }),
    }
}

fn agreement(model: &Model, curves: &[Curve]) -> Option<Statistics> {
    Statistics::of(&compared(model, curves))
}

/// Each reading's stress within the trusted strains, beside the volume's.
pub(crate) fn compared(model: &Model, curves: &[Curve]) -> Vec<(f64, f64)> {
    let pairs = curves.iter().flat_map(|curve| {
        let trusted = curve
            .loading()
            .iter()
            .filter(|point| point.stress > 0.0 && model.tested.strain.contains(point.strain));
        trusted.map(|point| {
            (point.stress, model.volume.stress(point.strain, curve.rate, curve.temperature))
        })
    });
    pairs.collect()
}

impl FittedModel {
    /// Rebuilds the volume from the law, without training again.
    pub fn retabulate(&mut self, settings: VolumeSettings, progress: OnProgress) -> Result<()> {
        (self.model.volume, self.record.volume) = tabulate(&self.law, &settings, progress)?;
        self.record.settings.volume = settings;
        self.record.trained = agreement(&self.model, &self.curves).or(self.record.trained.take());
        Ok(())
    }

    /// A copy without the measured curves and the file names, which evaluates identically.
    pub fn for_sharing(self) -> Self {
        let preparation = self.record.preparation.for_sharing();
        let record = Record {
            commands: Vec::new(),
            held_out_curves: Vec::new(),
            sources: Vec::new(),
            notes: Vec::new(),
            preparation,
            ..self.record
        };
        Self { curves: Vec::new(), record, ..self }
    }
}
