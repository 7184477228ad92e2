//! Ranks methods, or sizes of one network, on the same held-out curves.

use serde::Serialize;

use super::trial::{Score, cross_validate, predict};
use super::{Fold, inner_folds};
use crate::common::choice::Choice;
use crate::common::progress::{OnProgress, Progress};
use crate::common::{Result, Setting, require};
use crate::data::curves::SmoothCurve;
use crate::fit::methods::Method;
use crate::fit::training::{TrainingSettings, train};
use crate::runtime::model::Interval;

/// One contender's errors.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// The method.
    pub method: Method,
    /// Its hidden layers, if it has a network.
    pub hidden: Option<Vec<usize>>,
    /// On the curves that it did not see.
    pub held_out: Score,
    /// On the curves that it was trained on.
    pub trained: Score,
}

/// Contenders on the same folds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// What was held out, in turn.
    pub folds: Vec<Fold>,
    /// Methods best first; sizes in the order asked.
    pub entries: Vec<Entry>,
}

/// What contenders are compared on.
#[derive(Clone, Debug)]
pub struct Contest<'a> {
    /// All the curves.
    pub curves: &'a [SmoothCurve],
    /// Their trusted strains.
    pub strains: Interval,
    /// By default each inner temperature and rate in turn.
    pub held_out: Option<Fold>,
    /// The network options apply to this one's method alone.
    pub settings: &'a TrainingSettings,
}

impl Contest<'_> {
    /// Every method, best first.
    pub fn rank_methods(&self, progress: OnProgress) -> Result<Comparison> {
        let contenders: Vec<_> =
            Method::ALL.iter().map(|&method| self.settings.for_method(method)).collect();
        let mut comparison = self.run(&contenders, progress)?;
        comparison.entries.sort_by(|a, b| {
            a.held_out.statistics.aare_percent.total_cmp(&b.held_out.statistics.aare_percent)
        });
        Ok(comparison)
    }

    /// The settings' network with each number of neurons in every hidden layer.
    pub fn sweep_neurons(&self, sizes: &[usize], progress: OnProgress) -> Result<Comparison> {
        let layers = self.settings.architecture().map_or(0, |architecture| architecture.0.len());
        require!(
            layers > 0,
            [self.settings.method.name(), " has no network"],
            ["give ", Setting::Method.with("ga-bpnn"), ", bpnn or hybrid"]
        );
        let sized = |&size: &usize| TrainingSettings {
            hidden: Some(vec![size; layers]),
            ..self.settings.clone()
        };
        self.run(&sizes.iter().map(sized).collect::<Vec<_>>(), progress)
    }

    fn run(&self, contenders: &[TrainingSettings], progress: OnProgress) -> Result<Comparison> {
        let Self { curves, strains, settings, .. } = *self;
        contenders.iter().try_for_each(TrainingSettings::check)?;
        settings.assumptions.check(curves)?;
        let folds =
            self.held_out.clone().map_or_else(|| inner_folds(curves, settings), |fold| vec![fold]);
        require!(
            !folds.is_empty(),
            "there are too few curves to hold any out",
            "a comparison needs three temperatures or three rates"
        );
        // With the user's own fold, training errors are on the curves that it leaves.
        let training =
            self.held_out.as_ref().map_or_else(|| curves.to_vec(), |fold| fold.split(curves).1);

        let mut entries = Vec::new();
        for (done, settings) in contenders.iter().enumerate() {
            progress(Progress { stage: "comparing", done, total: contenders.len() });
            let law = train(&training, strains, settings, &|_| ())?.law;
            let predictions = match &self.held_out {
                Some(fold) => predict(&law, &fold.split(curves).0),
                None => cross_validate(curves, strains, &folds, settings, &|_| ())?,
            };
            let method = settings.method;
            if let (Some(held_out), Some(trained)) =
                (Score::of(method, &predictions), Score::of(method, &predict(&law, &training)))
            {
                entries.push(Entry {
                    method,
                    hidden: settings.architecture().map(|layers| layers.0),
                    held_out,
                    trained,
                });
            }
        }
        Ok(Comparison { folds, entries })
    }
}
