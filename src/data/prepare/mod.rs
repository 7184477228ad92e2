//! Preparation: from tests as they were read to isothermal, frictionless flow curves at constant
//! rate. See docs/preparing.md.
//!
//! Each curve is marked with what was done to it, so preparing twice changes nothing more.

mod elastic;
mod friction;
mod friction_table;
mod heating;
pub mod history;
mod loading_line;
mod record;
pub(crate) mod remarks;

mod settings;
mod smoothing;
mod tail;
pub mod trace;

pub use friction::friction_hill;
use history::History;
use rayon::prelude::*;
pub use record::{Correction, Elastic, Preparation, Remark, TemperatureSource, TestRecord};
pub use settings::{Effect, PrepareSettings, Step};

use crate::common::{Result, Setting, text};
use crate::data::curves::{Curve, Dataset, Point, Stage};
use crate::data::screen::spikes::Spikes;
use crate::data::screen::{Matrix, screen_courses};

/// The copy of a raw curve has about this many readings.
const RAW_READINGS: usize = 300;

/// What came of bringing the tests to their nominal conditions.
#[derive(PartialEq)]
pub enum Corrected {
    AsFarAsKnown,
    /// True conditions were known, but the tests could not show what they do to the stress.
    TooFewTests,
}

/// That step. It needs a fitted law, so `fit` supplies it.
type Correct<'a> = &'a dyn Fn(&mut [Curve], Vec<History>, &mut [TestRecord]) -> Result<Corrected>;

/// Runs every step.
pub fn prepare_with(
    mut data: Dataset,
    settings: &PrepareSettings,
    correct: Correct,
) -> Result<(Dataset, Preparation)> {
    settings.check()?;
    let curves = &mut data.curves[..];
    curves.iter().try_for_each(Curve::check)?;
    for Curve { corrections, .. } in &mut *curves {
        corrections.heating |= settings.corrected.contains(&Effect::Heating);
        if settings.corrected.contains(&Effect::Friction) {
            // By what factor is not known.
            corrections.friction.get_or_insert(0.0);
        }
    }
    let raw: Vec<Vec<Point>> = curves.par_iter().map(|curve| thinned(&curve.points)).collect();
    let mut tests = vec![TestRecord::default(); curves.len()];
    let runs_on = |step: Step, curve: &Curve| settings.runs(step) && curve.stage != Stage::Finished;

    curves
        .par_iter_mut()
        .zip(&mut tests)
        .filter(|(curve, _)| runs_on(Step::Tail, curve))
        .for_each(|(curve, done)| done.tail_readings = tail::cut(curve));
    let spikes = Spikes::find(curves);
    let mut findings = spikes.findings(curves, |curve| runs_on(Step::Spikes, curve));
    for (index, (curve, done)) in curves.iter_mut().zip(&mut tests).enumerate() {
        if runs_on(Step::Spikes, curve) {
            done.spike_readings = spikes.remove(index, curve);
        }
        if let Some(compliance) =
            settings.compliance.filter(|_| !matches!(curve.stage, Stage::Plastic | Stage::Finished))
        {
            elastic::remove_compliance(curve, compliance)?;
            done.compliance = true;
        }
    }

    let mut lacks_sensitivity = false;
    let lines = loading_line::find(curves, settings);
    let loading_end = loading_line::end(curves, &lines, settings);
    if !settings.as_is {
        let outcomes: Vec<Result<()>> = curves
            .par_iter_mut()
            .zip(&mut tests)
            .zip(lines)
            .zip(&raw)
            .map(|(((curve, done), line), raw)| finish(curve, raw, line, settings, done))
            .collect();
        outcomes.into_iter().collect::<Result<()>>()?;
        let (histories, doubts) = history::histories(curves, settings)?;
        findings.extend(doubts);
        lacks_sensitivity = correct(curves, histories, &mut tests)? == Corrected::TooFewTests;
    }
    for ((curve, done), raw) in curves.iter_mut().zip(&tests).zip(raw) {
        if *done != TestRecord::default() && curve.raw.is_empty() {
            curve.raw = raw;
        }
    }

    let has_own_friction = |(curve, done): &(&Curve, &TestRecord)| {
        done.from_barrel || curve.specimen.friction.is_some() && done.friction != settings.friction
    };
    let corrected = curves.iter().zip(&tests).filter(|(_, done)| done.friction.is_some());
    let overruling = corrected.filter(has_own_friction).count();
    if overruling > 0 && settings.friction.is_some() {
        data.notes.push(text![
            "a test's own friction factor or barrel overrules ",
            Setting::Friction,
            ", in {overruling} of them"
        ]);
    }
    findings.extend(screen_courses(curves));
    findings.sort_by_key(|finding| finding.kind);
    let preparation = Preparation {
        matrix: Matrix::of(curves),
        applied: remarks::applied(curves, &tests, settings),
        not_applied: if settings.as_is || data.is_from_solver {
            Vec::new()
        } else {
            remarks::not_applied(curves, &tests, settings, lacks_sensitivity)
        },
        findings,
        tests,
        loading_end,
        holds_heating: curves.iter().any(|curve| !curve.corrections.heating),
        holds_friction: curves
            .iter()
            .any(|curve| curve.load_record.is_some() && curve.corrections.friction.is_none()),
    };
    Ok((data, preparation))
}

/// The steps that need no other curve. `raw` are its readings with their tail.
fn finish(
    curve: &mut Curve,
    raw: &[Point],
    line: Option<loading_line::Line>,
    settings: &PrepareSettings,
    done: &mut TestRecord,
) -> Result<()> {
    if curve.stage != Stage::Finished && !curve.points.is_empty() {
        match line {
            _ if !settings.runs(Step::Elastic) || curve.stage == Stage::Plastic => {}
            Some(line) => elastic::remove(curve, raw, line, settings, done)?,
            None => done.elastic_readings = elastic::drop_sparse_loading(curve),
        }
        if settings.runs(Step::Smoothing) {
            let is_raw = done.elastic.is_some() || curve.stage.is_record();
            smoothing::Smoothed { noise: done.noise, ringing: done.ringing } =
                smoothing::smooth(curve, is_raw);
        }
        history::derive_rates(curve);
        if *done != TestRecord::default() {
            keep_advancing(curve);
            // A rigid simulation must be driven by the stroke that the specimen kept.
            curve.load_record = curve.recorded_load().or(curve.load_record.take());
        }
    }
    curve.stage = Stage::Finished;
    if settings.runs(Step::Friction)
        && let Some(origin) = friction::remove(curve, settings.friction)?
    {
        (done.friction, done.from_barrel) =
            (curve.corrections.friction, origin == friction::Origin::Barrel);
    }
    Ok(())
}

/// Drops the readings whose strain is negative or jitters backwards.
fn keep_advancing(curve: &mut Curve) {
    let mut furthest = -f64::MIN_POSITIVE;
    let advances = |point: &Point| {
        let before = furthest;
        furthest = furthest.max(point.strain);
        point.strain > before
    };
    let keep: Vec<bool> = curve.points.iter().map(advances).collect();
    curve.retain(|i| keep[i]);
}

/// The least and the greatest stress of each run of readings, so that noise and spikes stay visible.
fn thinned(points: &[Point]) -> Vec<Point> {
    if points.len() <= RAW_READINGS {
        return points.to_vec();
    }
    let extremes = |run: &[Point]| {
        let by_stress = |a: &usize, b: &usize| run[*a].stress.total_cmp(&run[*b].stress);
        let [low, high] = [(0..run.len()).min_by(by_stress), (0..run.len()).max_by(by_stress)]
            .map(Option::unwrap_or_default);
        [run[low.min(high)], run[low.max(high)]]
    };
    points.chunks((2 * points.len()).div_ceil(RAW_READINGS)).flat_map(extremes).collect()
}
