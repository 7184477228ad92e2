//! Errors on whole curves that a law has not seen, and the calibration of its band from them.

mod compare;
mod folds;
mod statistics;
mod trial;

pub use compare::{Comparison, Contest, Entry};
pub use folds::{Fold, HoldOut};
use serde::Serialize;
pub use statistics::Statistics;
pub use trial::{Prediction, Score};
use trial::{cross_validate, predict};

use super::law::band::Calibration;
use super::methods::Method;
use crate::common::Result;
use crate::common::progress::OnProgress;
use crate::data::curves::SmoothCurve;
use crate::fit::law::Law;
use crate::fit::training::TrainingSettings;

/// What a user would pick instead.
const RIVALS: [Method; 2] = [Method::TableLog, Method::Arrhenius];

/// Errors on held-out curves. No method's setting is chosen from them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    /// What was held out, in turn.
    pub folds: Vec<Fold>,
    /// The chosen method on those curves.
    pub held_out: Score,
    /// The log table and the Arrhenius law on the same curves.
    pub rivals: Vec<Score>,
    /// The chosen method with each outermost temperature and rate held out.
    pub extrapolated: Option<Score>,
}

/// All that validating a law gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Validated {
    /// `None` with too few curves.
    pub validation: Option<Validation>,
    /// Of the law's band.
    pub calibration: Calibration,
    /// The curves behind [`Validation::held_out`].
    pub predictions: Vec<Prediction>,
}

/// Those of `folds` that leave enough to train on.
fn trainable(
    mut folds: Vec<Fold>,
    curves: &[SmoothCurve],
    settings: &TrainingSettings,
) -> Vec<Fold> {
    folds.retain(|fold| {
        let kept = fold.split(curves).1;
        !kept.is_empty() && settings.assumptions.check(&kept).is_ok()
    });
    folds
}

fn inner_folds(curves: &[SmoothCurve], settings: &TrainingSettings) -> Vec<Fold> {
    trainable(Fold::inner(curves), curves, settings)
}

/// Validates the method that made `law` from `curves`, on `held_out` or else on each inner
/// temperature and rate. With too few curves there is no validation, and the default calibration.
pub fn validate(
    law: &Law,
    curves: &[SmoothCurve],
    held_out: Option<Fold>,
    settings: &TrainingSettings,
    progress: OnProgress,
) -> Result<Validated> {
    let folds = held_out.map_or_else(|| inner_folds(curves, settings), |fold| vec![fold]);
    let run = |folds: &[Fold], method| {
        cross_validate(curves, law.tested.strain, folds, &settings.for_method(method), progress)
    };
    let inner = run(&folds, settings.method)?;
    let outer = run(&trainable(Fold::outer(curves), curves, settings), settings.method)?;
    let calibration = calibrate(&predict(law, curves), inner.iter().chain(&outer));
    let validation = Score::of(settings.method, &inner).map(|held_out| {
        // A rival that cannot be fitted, as a table of scattered conditions cannot, is left out.
        let rivals = RIVALS.into_iter().filter(|&rival| rival != settings.method);
        let rivals =
            rivals.filter_map(|rival| Score::of(rival, &run(&folds, rival).ok()?)).collect();
        Validation {
            held_out,
            rivals,
            extrapolated: Score::of(settings.method, &outer),
            folds: folds.clone(),
        }
    });
    Ok(Validated { validation, calibration, predictions: inner })
}

/// The narrowest band that holds the wanted share of the held-out points.
fn calibrate<'a>(
    trained: &[Prediction],
    held_out: impl Iterator<Item = &'a Prediction>,
) -> Calibration {
    let errors = |prediction: &Prediction| -> Vec<f64> {
        prediction
            .pairs
            .iter()
            .map(|(measured, predicted)| (predicted / measured).ln().abs())
            .collect()
    };
    let held_out: Vec<_> = held_out.map(|curve| (curve.deviation, errors(curve))).collect();
    Calibration::from_errors(trained.iter().flat_map(errors).collect(), &held_out)
}
