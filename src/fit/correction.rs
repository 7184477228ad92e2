//! Preparation's last step, which needs a fitted law: it brings each test from the temperatures and
//! rates that it had to those of its label.

use rayon::prelude::*;

use super::assumptions::Assumptions;
use super::law::Law;
use super::training::{TrainingSettings, train};
use crate::common::numeric::{graded_strains, significant};
use crate::common::{Result, Setting, error};
use crate::data::curves::series::SmoothSeries;
use crate::data::curves::{Condition, Curve, Dataset, SmoothCurve, trusted_strains};
use crate::data::prepare::history::History;
use crate::data::prepare::trace::{Scale, Trace};
use crate::data::prepare::{
    Corrected, Correction, Preparation, PrepareSettings, TemperatureSource, TestRecord,
    prepare_with,
};
use crate::runtime::model::Interval;

/// No correction changes a stress by more than this factor.
const MOST_CORRECTION: f64 = 4.0;
/// A curve is flat below the first d ln stress / d strain, and hardens steeply above the second.
const SLOPES: [f64; 2] = [0.2, 0.6];
/// A smaller factor on the last stress does little harm, even if it is wrong.
const HARMLESS: f64 = 1.3;
const PATH_POINTS: usize = 40;

/// Finishes, corrects and screens the curves. None is dropped, and they keep their order.
pub fn prepare(data: Dataset, settings: &PrepareSettings) -> Result<(Dataset, Preparation)> {
    prepare_assuming(data, settings, Assumptions::default())
}

/// As [`prepare`]. The assumptions let it correct tests at a single temperature or rate.
pub fn prepare_assuming(
    data: Dataset,
    settings: &PrepareSettings,
    assumptions: Assumptions,
) -> Result<(Dataset, Preparation)> {
    prepare_with(data, settings, &|curves, histories, records| {
        correct(curves, histories, records, assumptions)
    })
}

fn correct(
    curves: &mut [Curve],
    mut histories: Vec<History>,
    records: &mut [TestRecord],
    assumptions: Assumptions,
) -> Result<Corrected> {
    // Along an axis that is declared constant there is nothing to correct by.
    for history in &mut histories {
        history.temperature.take_if(|_| assumptions.activation_energy == Some(0.0));
        history.ln_rate.take_if(|_| assumptions.rate_sensitivity == Some(0.0));
    }
    if !histories.iter().any(History::is_known) {
        return Ok(Corrected::AsFarAsKnown);
    }
    let Some(law) = fit_on_paths(curves, &histories, assumptions) else {
        return Ok(Corrected::TooFewTests);
    };
    let tests = curves
        .par_iter_mut()
        .zip(&histories)
        .zip(records)
        .filter(|((_, history), _)| history.is_known());
    let outcomes: Vec<Result<Option<Steepened>>> =
        tests.map(|((curve, history), record)| correct_one(curve, history, &law, record)).collect();
    let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
    let mut steepened: Vec<Steepened> = outcomes.into_iter().flatten().collect();
    steepened.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    // One test alone may be its specimen's doing.
    if let [Steepened { condition, last_stress, factor }, _, ..] = steepened[..] {
        let (count, [before, after]) = (steepened.len(), [last_stress, last_stress * factor]);
        return Err(error!(
            "these curves were probably corrected for heating already: correcting would make {count} flat ones harden steeply, and take the test at {condition} from {before:.0} to {after:.0} MPa",
            [
                "give ",
                Setting::Corrected.with("heating"),
                " in place of ",
                Setting::HeatCapacity,
                ". If they are raw, check the heat capacity, or leave those tests out with ",
                Setting::Exclude
            ]
        ));
    }
    Ok(Corrected::AsFarAsKnown)
}

/// A flat curve that computed heating turned into a steeply hardening one. Heating softens a fast
/// test, so one that is flat has usually been corrected.
#[derive(Clone, Copy)]
struct Steepened {
    condition: Condition,
    last_stress: f64,
    factor: f64,
}

impl Steepened {
    fn between(before: &SmoothCurve, after: &SmoothCurve) -> Option<Self> {
        let span = before.span();
        let strains = [span.clamp(0.4 * span.max), span.max];
        let [before_ends, after_ends] = [before, after]
            .map(|curve| strains.map(|strain| curve.series.value(strain, 0.02 * span.max)));
        let slope = |[first, last]: [f64; 2]| (last / first).ln() / (strains[1] - strains[0]);
        let (last_stress, factor) = (before_ends[1], after_ends[1] / before_ends[1]);
        let is_steepened = slope(before_ends).abs() < SLOPES[0] && slope(after_ends) > SLOPES[1];
        (is_steepened && factor > HARMLESS).then_some(Self {
            condition: before.condition(),
            last_stress,
            factor,
        })
    }
}

/// The law of the tests at the temperatures and rates that they really had. `None` if these tests and
/// assumptions cannot show one, in which case they cannot be fitted either.
fn fit_on_paths(curves: &[Curve], histories: &[History], assumptions: Assumptions) -> Option<Law> {
    let on_path = |(curve, history): (&Curve, &History)| {
        let smooth = SmoothCurve::new(curve)?;
        let strains =
            graded_strains(smooth.span().min.max(0.0), smooth.span().max.max(0.0), PATH_POINTS);
        let series = |value: fn(Condition) -> f64| {
            SmoothSeries::new(
                strains
                    .iter()
                    .map(|&strain| (strain, value(history.at(curve.condition(), strain)))),
            )
        };
        let path = [series(|at| at.temperature)?, series(|at| at.rate.ln())?];
        Some(SmoothCurve { path: history.is_known().then_some(path), ..smooth })
    };
    let mut smooth: Vec<_> = curves.par_iter().zip(histories).filter_map(on_path).collect();
    smooth.first()?;
    let trusted = trusted_strains(&smooth, None, None).ok()?;
    smooth.retain(|curve| curve.span_within(trusted).is_some());
    let settings = TrainingSettings { assumptions, ..TrainingSettings::default() };
    Some(train(&smooth, trusted, &settings.with_quick_start(), &|_| ()).ok()?.law)
}

/// Along an axis that the tests do not vary, only the backbone knows what was assumed.
fn ln_stress(law: &Law, strain: f64, Condition { temperature, rate }: Condition) -> f64 {
    let strain = law.reach.strain.clamp(strain);
    let plane = match law.assumed_axes {
        [false, false] => law.core_plane(&[strain], &[rate], temperature),
        _ => law.backbone.ln_stress_plane(&[strain], &[rate], temperature),
    };
    plane[[0, 0]]
}

fn correct_one(
    curve: &mut Curve,
    history: &History,
    law: &Law,
    record: &mut TestRecord,
) -> Result<Option<Steepened>> {
    let nominal = curve.condition();

    let nodes = Trace::new(curve.points.iter().map(|point| (point.strain, 0.0)), Scale::Linear);
    let actual: Vec<Condition> =
        nodes.strains.iter().map(|&strain| history.at(nominal, strain)).collect();
    let at_label: Vec<f64> =
        nodes.strains.iter().map(|&strain| ln_stress(law, strain, nominal)).collect();
    let factors = |only: &dyn Fn(Condition) -> Condition| -> Vec<f64> {
        let factor =
            |i: usize| (at_label[i] - ln_stress(law, nodes.strains[i], only(actual[i]))).exp();
        (0..actual.len()).map(factor).collect()
    };
    let correction = |value: fn(&Condition) -> f64, factors: Vec<f64>| Correction {
        actual: Interval::around(actual.iter().map(value)),
        largest_percent: factors
            .into_iter()
            .map(|factor| 100.0 * (factor - 1.0).abs())
            .fold(0.0, f64::max),
    };
    if let Some((ref temperature, source)) = history.temperature {
        if source == TemperatureSource::HeatCapacity {
            curve.signals.estimated_temperatures =
                curve.points.iter().map(|point| temperature(point.strain)).collect();
        }
        let alone = factors(&|actual| Condition { rate: nominal.rate, ..actual });
        (record.temperature, record.temperature_source) =
            (Some(correction(|c| c.temperature, alone)), Some(source));
        curve.corrections.heating = true;
    }
    if history.ln_rate.is_some() {
        let alone = factors(&|actual| Condition { temperature: nominal.temperature, ..actual });
        record.rate = Some(correction(|c| c.rate, alone));
        curve.signals.at_nominal_rate = true;
    }
    let factors = factors(&|actual| actual);
    if let Some(i) =
        factors.iter().position(|factor| !(1.0 / MOST_CORRECTION..MOST_CORRECTION).contains(factor))
    {
        return Err(error!(
            [
                "the test at {nominal} would have been at ",
                format!("{:.0}", actual[i].temperature),
                " C and ",
                significant(actual[i].rate, 2),
                " /s at strain ",
                format!("{:.2}", nodes.strains[i]),
                ", and its stress would be multiplied by ",
                format!("{:.2}", factors[i]),
                ", too far to be believed"
            ],
            [
                "check ",
                Setting::HeatCapacity,
                " and the recorded signals, or give ",
                Setting::Skip.with("heating,rate")
            ]
        ));
    }
    let is_computed = record.temperature_source == Some(TemperatureSource::HeatCapacity);
    let before = is_computed.then(|| SmoothCurve::new(curve)).flatten();
    nodes.with_values(factors).apply(&mut curve.points, |stress, factor| stress * factor);
    Ok(before.and_then(|before| Steepened::between(&before, &SmoothCurve::new(curve)?)))
}
