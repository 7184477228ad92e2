//! Preparation's last step, which needs a fitted law: it brings each test from the temperatures and
//! rates that it had to those of its label.

mod sensitivity;

use rayon::prelude::*;
use sensitivity::{Course, Sensitivity};

use super::assumptions::Assumptions;
use crate::common::numeric::significant;
use crate::common::{Result, Setting, error};
use crate::data::curves::{Condition, Curve, Dataset, SmoothCurve, trusted_strains};
use crate::data::prepare::history::History;
use crate::data::prepare::trace::{Scale, Trace};
use crate::data::prepare::{
    Corrected, Correction, Preparation, PrepareSettings, TemperatureSource, TestRecord,
    prepare_with,
};
use crate::runtime::model::Interval;

/// No correction changes a stress by more than this factor.
const MOST_CORRECTION: f64 = 1.8;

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
    let Some(sensitivity) = fit_sensitivity(curves, &histories, assumptions) else {
        return Ok(Corrected::TooFewTests);
    };
    let tests = curves
        .par_iter_mut()
        .zip(&histories)
        .zip(records)
        .filter(|((_, history), _)| history.is_known());
    let outcomes: Vec<Result<()>> = tests
        .map(|((curve, history), record)| correct_one(curve, history, &sensitivity, record))
        .collect();
    outcomes.into_iter().collect::<Result<()>>().map(|()| Corrected::AsFarAsKnown)
}

/// `None` if these tests and assumptions cannot show it, in which case they cannot be fitted either.
fn fit_sensitivity(
    curves: &[Curve],
    histories: &[History],
    assumptions: Assumptions,
) -> Option<Sensitivity> {
    let usable = curves.par_iter().zip(histories).filter_map(|(curve, history)| {
        let nominal = curve.condition();
        Some((SmoothCurve::new(curve)?, move |strain: f64| history.at(nominal, strain)))
    });
    let (smooth, conditions): (Vec<_>, Vec<_>) = usable.unzip();
    smooth.first()?;
    assumptions.check(&smooth).ok()?;
    let trusted = trusted_strains(&smooth, None, None).ok()?;
    let courses: Vec<Course> = smooth
        .iter()
        .zip(&conditions)
        .map(|(curve, conditions)| Course { curve, conditions })
        .collect();
    Some(Sensitivity::fit(&courses, trusted, assumptions))
}

fn correct_one(
    curve: &mut Curve,
    history: &History,
    sensitivity: &Sensitivity,
    record: &mut TestRecord,
) -> Result<()> {
    let nominal = curve.condition();
    let shift = sensitivity.towards(nominal);
    let nodes = Trace::new(curve.points.iter().map(|point| (point.strain, 0.0)), Scale::Linear);
    let actual: Vec<Condition> =
        nodes.strains.iter().map(|&strain| history.at(nominal, strain)).collect();
    let factors = |only: &dyn Fn(Condition) -> Condition| -> Vec<f64> {
        nodes
            .strains
            .iter()
            .zip(&actual)
            .map(|(&strain, &actual)| shift(strain, only(actual)).exp())
            .collect()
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
    nodes.with_values(factors).apply(&mut curve.points, |stress, factor| stress * factor);
    Ok(())
}
