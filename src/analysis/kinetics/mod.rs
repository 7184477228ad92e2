//! Recrystallisation constants from flow curves, double hits, relaxations and metallography. See
//! docs/kinetics.md.

mod double_hit;
mod flow_curve;
mod grains;
mod laws;
mod pauses;
mod regression;
mod relaxation;

pub use double_hit::Measure;
pub use flow_curve::{FlowCurve, Shortfall};
use grains::Growing;
pub use grains::{GrainSize, GrowthFit, read_grain_sizes};
pub use laws::{DynamicLaws, PauseLaws};
pub use pauses::{HalfTime, Pause};
use rayon::prelude::*;
pub use regression::{Estimate, Regression, Variable};
use serde::Serialize;

use super::outline::Outline;
use crate::common::numeric::quantile;
use crate::common::text::counted;
use crate::common::{Result, Text, text};
use crate::data::prepare::Preparation;
use crate::data::prepare::remarks::likely_softening;
use crate::data::read::Survey;
use crate::fit::{FitSettings, Prepared};
use crate::runtime::kinetics::Working;
use crate::runtime::model::Interval;

/// A pause after a blow that recrystallised more than this is metadynamic. The model changes from one
/// mechanism to the other between fractions of 0 and a half.
const METADYNAMIC: f64 = 0.25;
/// A mean size is that of the new grains from this fraction on.
const RECRYSTALLISED: f64 = 0.9;
/// A plateau is taken for a flat peak only beside so many real ones.
const LEAST_PEAKS: usize = 3;

/// How to find the constants.
#[derive(Clone, Debug, Default)]
pub struct KineticsSettings {
    /// How the tests are prepared, and which strains are trusted.
    pub fit: FitSettings,
    /// Of softening between two hits.
    pub measure: Measure,
    /// The metallography table.
    pub grain_sizes: Vec<GrainSize>,
}

/// All that the tests show of recrystallisation.
#[derive(Clone, Debug, Serialize)]
pub struct KineticsReport {
    /// Each test's first hit.
    pub tests: Vec<FlowCurve>,
    /// Of the double hits.
    pub measure: Measure,
    /// The double-hit and relaxation tests.
    pub pauses: Vec<Pause>,
    /// During a blow.
    pub dynamic: Option<DynamicLaws>,
    /// After a blow short of the critical strain.
    #[serde(rename = "static")]
    pub static_softening: Option<PauseLaws>,
    /// After one well past it.
    pub metadynamic: Option<PauseLaws>,
    /// The median of the metallography table's.
    #[serde(rename = "initial_grain_size_um")]
    pub initial_grain_size: Option<f64>,
    /// After recrystallisation.
    pub growth: Option<GrowthFit>,
    /// What was left out, and why.
    pub notes: Vec<Text>,
    /// What was done to the flow curves.
    #[serde(skip)]
    pub preparation: Preparation,
}

/// Analyses every test. A survey with doubts is refused.
pub fn kinetics(survey: Survey, settings: &KineticsSettings) -> Result<KineticsReport> {
    let Survey { data, tests: listed, doubts, .. } = survey;
    doubts.into_iter().next().map_or(Ok(()), Err)?;
    let as_read = data.curves.clone();
    let Prepared { data, preparation, smooth, strains } = Prepared::new(data, &settings.fit)?;
    // Each curve is read to its own end: short first hits must not cut the long tests beside them.
    let strains = Interval { max: settings.fit.max_strain.unwrap_or(f64::INFINITY), ..strains };
    let of_curve = smooth.par_iter().filter_map(|curve| {
        let own = &data.curves[curve.index];
        Some(FlowCurve::of(
            &own.name,
            curve,
            &Outline::of(curve, strains)?,
            &likely_softening(own, &data.curves),
        ))
    });
    let mut tests: Vec<FlowCurve> = of_curve.collect();
    let softens = |test: &&FlowCurve| {
        matches!(test.shortfall, None | Some(Shortfall::NoOnset | Shortfall::NotSteady))
    };
    if tests.iter().filter(softens).count() < LEAST_PEAKS {
        for test in tests.iter_mut().filter(|test| test.shortfall == Some(Shortfall::Plateau)) {
            (test.peak_strain, test.peak_stress, test.critical_strain, test.critical_stress) =
                (None, None, None, None);
        }
    }
    let dynamic = DynamicLaws::of(&tests.iter().filter(softens).collect::<Vec<_>>());

    let (mut pauses, mut notes) = (Vec::new(), data.notes);
    for (test, index) in listed.iter().filter_map(|test| Some((test, test.curve?))) {
        let strain = data.curves[index].points.last().map_or(0.0, |point| point.strain);
        match Pause::of(test, &as_read[index], strain, settings.measure) {
            Ok(pause) => pauses.extend(pause),
            Err(reason) => notes.push(text![&test.name, ": {reason}"]),
        }
    }
    let mut report = KineticsReport {
        tests,
        measure: settings.measure,
        pauses,
        dynamic,
        static_softening: None,
        metadynamic: None,
        initial_grain_size: None,
        growth: None,
        notes,
        preparation,
    };
    [report.static_softening, report.metadynamic] = [false, true].map(|wanted| {
        let own =
            report.pauses.iter().filter(|pause| report.is_metadynamic(pause.working()) == wanted);
        PauseLaws::of(&own.collect::<Vec<_>>(), wanted)
    });
    if !settings.grain_sizes.is_empty() {
        report.add_grain_sizes(&settings.grain_sizes);
    }
    Ok(report)
}

impl KineticsReport {
    fn dynamic_fraction(&self, at: Working) -> f64 {
        self.dynamic.as_ref().map_or(0.0, |laws| laws.fraction(at))
    }

    fn is_metadynamic(&self, at: Working) -> bool {
        self.dynamic_fraction(at) > METADYNAMIC
    }

    /// Only specimens that the kinetics take for recrystallised show the size of the new grains.
    fn add_grain_sizes(&mut self, rows: &[GrainSize]) {
        let (mut quenched, mut blows, mut left_out) = (Vec::new(), Vec::<Growing>::new(), 0);
        for &GrainSize { working, pause, size } in rows {
            let laws = if self.is_metadynamic(working) {
                &self.metadynamic
            } else {
                &self.static_softening
            };
            // 90 % takes over three quarters of the time of 95 %.
            let complete = laws
                .as_ref()
                .map(|laws| laws.complete_after(working))
                .filter(|time| pause > 0.75 * time);
            if pause == 0.0 && self.dynamic_fraction(working) > RECRYSTALLISED {
                quenched.push((working, size));
            } else if let Some(complete) = complete {
                let grown = ((pause - complete).max(0.0), size);
                match blows.iter_mut().find(|blow| blow.working == working) {
                    Some(blow) => blow.sizes.push(grown),
                    None => blows.push(Growing { working, sizes: vec![grown] }),
                }
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            self.notes.push(text![
                counted(left_out, "grain size"),
                " left out: the tests do not show that recrystallisation had finished"
            ]);
        }
        self.growth = grains::growth(&blows);
        if self.growth.is_none() {
            self.notes.push("no law of grain growth: it takes three pauses after one blow, and two at another temperature".into());
        }
        use Variable::{GrainSize as Initial, Rate, Strain, Temperature};
        let [after_static, after_dynamic] = [false, true].map(|wanted| {
            let own = blows.iter().filter(|blow| self.is_metadynamic(blow.working) == wanted);
            let sizes: Vec<_> = own
                .filter_map(|blow| Some((blow.working, blow.first_size(self.growth.as_ref())?)))
                .collect();
            Regression::of(
                &sizes,
                if wanted { &[Temperature, Rate] } else { &[Temperature, Strain, Initial] },
            )
        });
        self.static_softening
            .iter_mut()
            .zip(after_static)
            .for_each(|(laws, size)| laws.grain_size = Some(size));
        self.metadynamic
            .iter_mut()
            .zip(after_dynamic)
            .for_each(|(laws, size)| laws.grain_size = Some(size));
        if let Some(laws) = &mut self.dynamic {
            laws.grain_size = Regression::of(&quenched, &[Temperature, Rate]);
        }
        self.initial_grain_size =
            Some(quantile(rows.iter().map(|row| row.working.grain_size), 0.5));
    }
}
