//! Trains without some curves, and measures the law on them.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::{Fold, Statistics};
use crate::common::Result;
use crate::common::numeric::{linear, mean};
use crate::common::progress::{OnProgress, Progress};
use crate::data::curves::{Condition, SmoothCurve};
use crate::fit::law::Law;
use crate::fit::methods::Method;
use crate::fit::training::{TrainingSettings, train};
use crate::runtime::model::Interval;

/// Every curve is compared at this many evenly spaced strains, so that each weighs the same.
const POINTS_PER_CURVE: usize = 25;
/// One curve beside a law's prediction of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// The curve's.
    pub condition: Condition,
    /// Measured and predicted stress, at evenly spaced strains.
    pub pairs: Vec<(f64, f64)>,
    /// How unknown its condition was to that law, before calibration.
    pub deviation: f64,
}

impl Prediction {
    /// The average absolute relative error.
    pub fn aare_percent(&self) -> f64 {
        100.0 * mean(self.pairs.iter().map(|(e, p)| (p / e - 1.0).abs()))
    }
}

pub(super) fn predict(law: &Law, curves: &[SmoothCurve]) -> Vec<Prediction> {
    let band = law.band();
    let predict_one = |curve: &SmoothCurve| {
        let span = curve.span_within(law.tested.strain)?;
        let strains = linear(span.min, span.max, POINTS_PER_CURVE);
        let predicted = law.planes(&strains, &[curve.rate])(curve.temperature);
        let condition = curve.condition();
        Some(Prediction {
            condition,
            pairs: curve.stresses(&strains).into_iter().zip(predicted).collect(),
            deviation: band.deviation(condition),
        })
    };
    curves.iter().filter_map(predict_one).collect()
}

/// The held-out curves' predictions over all `folds`. The whole training is repeated in each, so
/// nothing that a held-out curve could tell is used to predict it.
pub(super) fn cross_validate(
    curves: &[SmoothCurve],
    strains: Interval,
    folds: &[Fold],
    settings: &TrainingSettings,
    progress: OnProgress,
) -> Result<Vec<Prediction>> {
    let settings = settings.with_quick_start();
    let done = AtomicUsize::new(0);
    let run = |fold: &Fold| {
        let (held_out, kept) = fold.split(curves);
        let trained = train(&kept, strains, &settings, &|_| ());
        let law =
            trained.map_err(|cause| cause.after(format!("without the curves at {fold}, ")))?.law;
        progress(Progress {
            stage: "validation",
            done: done.fetch_add(1, Ordering::Relaxed) + 1,
            total: folds.len(),
        });
        Ok(predict(&law, &held_out))
    };
    Ok(folds.par_iter().map(run).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// How well one method predicts a set of curves.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The method.
    pub method: Method,
    /// Over all the curves.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// The curve with the greatest error.
    pub worst_curve: Condition,
    /// Its AARE.
    pub worst_aare_percent: f64,
}

impl Score {
    pub(super) fn of(method: Method, predictions: &[Prediction]) -> Option<Self> {
        let aare = Prediction::aare_percent;
        let worst = predictions.iter().max_by(|a, b| aare(a).total_cmp(&aare(b)))?;
        let pairs: Vec<_> =
            predictions.iter().flat_map(|prediction| prediction.pairs.iter().copied()).collect();
        Some(Self {
            method,
            statistics: Statistics::of(&pairs)?,
            worst_curve: worst.condition,
            worst_aare_percent: aare(worst),
        })
    }
}
