//! The summary of a model. `report` puts it into words.

use serde::Serialize;

use super::methods::Method;
use super::scatter::Scatter;
use super::tabulate::volume::VolumeReport;
use super::{FitSettings, FittedModel};
use crate::common::Text;
use crate::data::curves::{Condition, Source};
use crate::data::prepare::Preparation;
use crate::fit::law::{Law, RateCorrection};
use crate::fit::validation::{Statistics, Validation};
use crate::runtime::model::{Material, Range};

/// What a model is and how good it is, as text or as JSON.
#[derive(Serialize)]
pub struct Summary<'a> {
    pub(crate) material: &'a Material,
    pub(crate) method: Method,
    pub(crate) version: &'a str,
    pub(crate) tested: Range,
    pub(crate) curves: usize,
    pub(crate) has_measurements: bool,
    pub(crate) sources: &'a [Source],
    pub(crate) notes: &'a [Text],
    pub(crate) preparation: &'a Preparation,
    pub(crate) trained: &'a Option<Statistics>,
    pub(crate) scatter: Option<Scatter>,
    pub(crate) validation: &'a Option<Validation>,
    pub(crate) next_test: Option<Condition>,
    #[serde(skip)]
    pub(crate) law: &'a Law,
    pub(crate) rate_correction: Option<RateCorrection>,
    pub(crate) volume: &'a VolumeReport,
    pub(crate) settings: &'a FitSettings,
}

impl<'a> Summary<'a> {
    /// Of one model.
    pub fn of(FittedModel { model, record, curves, law }: &'a FittedModel) -> Self {
        Self {
            material: &model.material,
            method: record.settings.training.method,
            version: &record.version,
            tested: model.tested,
            curves: record.curve_count,
            has_measurements: !curves.is_empty(),
            sources: &record.sources,
            notes: &record.notes,
            preparation: &record.preparation,
            trained: &record.trained,
            scatter: record.scatter,
            validation: &record.validation,
            next_test: record.next_test,
            law,
            rate_correction: record.rate_correction,
            volume: &record.volume,
            settings: &record.settings,
        }
    }
}
