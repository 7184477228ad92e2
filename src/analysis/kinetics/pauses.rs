//! Softening in pauses: from each test's fraction to t50 and the Avrami exponent.

use serde::Serialize;

use super::double_hit::{Hit, Measure};
use super::regression::Estimate;
use super::relaxation::{analyse, is_relaxation};
use crate::common::numeric::{geometric, mean};
use crate::data::curves::Curve;
use crate::data::read::{LegStart, Test};
use crate::runtime::kinetics::{Working, avrami};

/// Strains within this factor are one setting.
const SAME_STRAIN: f64 = 1.12;
/// Only a fraction within these says when half is done.
const TELLING: [f64; 2] = [0.1, 0.9];
/// Of a strain, more than a loading line holds.
const LEAST_STRAIN: f64 = 0.01;

/// One double-hit or relaxation test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pause {
    /// The test's.
    pub name: String,
    /// Of the first hit, C.
    #[serde(rename = "temperature_C")]
    pub temperature: f64,
    /// 1/s.
    #[serde(rename = "strain_rate_per_s")]
    pub rate: f64,
    /// Plastic.
    pub strain: f64,
    /// The pause or the hold.
    #[serde(rename = "pause_s")]
    pub time: f64,
    /// Whether the ram held the specimen, and did not hit it again.
    pub is_relaxation: bool,
    /// Of a double hit.
    pub softening: Option<f64>,
    /// Of a relaxation that finished.
    #[serde(rename = "t50_s")]
    pub half_time: Option<f64>,
    /// Likewise.
    pub avrami_exponent: Option<f64>,
    /// Time, and the fraction.
    pub fractions: Vec<(f64, f64)>,
}

impl Pause {
    /// `curve` is the test's first leg as it was read, and `strain` its plastic strain. The error says
    /// why a second hit is of no use.
    pub(super) fn of(
        test: &Test,
        curve: &Curve,
        strain: f64,
        measure: Measure,
    ) -> Result<Option<Self>, &'static str> {
        let (name, temperature, rate) = (test.name.clone(), curve.temperature, curve.rate);
        let blank = Self {
            name,
            temperature,
            rate,
            strain,
            time: 0.0,
            is_relaxation: false,
            softening: None,
            half_time: None,
            avrami_exponent: None,
            fractions: Vec::new(),
        };
        if let Some(leg) = test.legs.first() {
            if !matches!(leg.start, LegStart::Hit | LegStart::Pause)
                || (leg.rate / rate).ln().abs() > 0.4
            {
                return Err(
                    "its second leg is at another temperature or rate, so it shows no softening",
                );
            }
            let hits = Hit::pair(curve, &leg.curve).ok_or("its hits have too few readings")?;
            let ([_, end], [start, _]) = hits[0]
                .times
                .zip(hits[1].times)
                .ok_or("it has no time column, so its pause is not known")?;
            let softening = measure
                .softening(&hits)
                .ok_or("its hits are too short, or harden too little, to show softening")?;
            let (time, strain) = (start - end, hits[0].strain());
            return Ok((time > 0.0).then(|| Self {
                time,
                strain,
                softening: Some(softening),
                fractions: vec![(time, softening)],
                ..blank
            }));
        }
        let hold = &test.relaxation;
        Ok((is_relaxation(hold) && strain > LEAST_STRAIN).then(|| {
            let blank = Self { time: hold[hold.len() - 1][0], is_relaxation: true, ..blank };
            match analyse(hold) {
                Some(found) => Self {
                    half_time: Some(found.half_time),
                    avrami_exponent: Some(found.exponent),
                    fractions: found.fractions,
                    ..blank
                },
                None => blank,
            }
        }))
    }

    pub(super) fn working(&self) -> Working {
        Working {
            grain_size: 1.0,
            strain: self.strain,
            rate: self.rate,
            temperature: self.temperature,
        }
    }
}

/// The t50 after one kind of blow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct HalfTime {
    /// The blow.
    #[serde(flatten)]
    pub working: Working,
    /// s.
    #[serde(rename = "t50_s")]
    pub time: f64,
}

/// The time in which `series` is half done under an exponent, and the sum of the squares that it leaves.
fn best_time(series: &[(f64, f64)], exponent: f64) -> (f64, f64) {
    let squares = |half_time: f64| {
        series
            .iter()
            .map(|(time, done)| (avrami(time / half_time, exponent) - done).powi(2))
            .sum::<f64>()
    };
    let centre = mean(series.iter().map(|at| at.0.ln())).exp();
    [100.0, 1.15].into_iter().fold((centre, 0.0), |(centre, _), factor: f64| {
        let trials = geometric(centre / factor, centre * factor, 101).into_iter();
        trials
            .map(|time| (time, squares(time)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    })
}

/// Each kind of blow's t50, and the exponent that they share. Single pauses cannot show an exponent,
/// and then give no t50 either.
pub(super) fn half_times(pauses: &[&Pause]) -> Option<(Vec<HalfTime>, Estimate)> {
    let mut hits: Vec<&Pause> =
        pauses.iter().copied().filter(|pause| !pause.is_relaxation).collect();
    hits.sort_by(|a, b| {
        a.temperature
            .total_cmp(&b.temperature)
            .then(a.rate.total_cmp(&b.rate))
            .then(a.strain.total_cmp(&b.strain))
    });
    let is_alike = |a: &&Pause, b: &&Pause| {
        (a.temperature, a.rate) == (b.temperature, b.rate) && b.strain < SAME_STRAIN * a.strain
    };
    let telling = |group: &[&Pause]| {
        group
            .iter()
            .flat_map(|pause| &pause.fractions)
            .filter(|at| (TELLING[0]..TELLING[1]).contains(&at.1))
            .map(|at| at.0)
            .collect::<Vec<_>>()
    };
    let series = |group: &[&Pause]| {
        group.iter().flat_map(|pause| pause.fractions.clone()).collect::<Vec<_>>()
    };
    let groups: Vec<&[&Pause]> =
        hits.chunk_by(is_alike).filter(|group| !telling(group).is_empty()).collect();

    let shows_exponent = |group: &&&[&Pause]| {
        telling(group).iter().any(|a| telling(group).iter().any(|b| *b > 1.5 * a))
    };
    let own_exponent = |group: &&[&Pause]| {
        let (series, trials) = (series(group), geometric(0.3, 5.0, 141).into_iter());
        trials
            .map(|exponent| (exponent, best_time(&series, exponent).1))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|best| best.0)
    };
    let relaxed = pauses.iter().filter_map(|pause| pause.avrami_exponent);
    let exponents: Vec<f64> =
        groups.iter().filter(shows_exponent).filter_map(own_exponent).chain(relaxed).collect();
    let exponent = (!exponents.is_empty()).then(|| Estimate::mean_of(&exponents))?;

    let of_hits = groups.iter().map(|group| HalfTime {
        working: Working {
            strain: mean(group.iter().map(|pause| pause.strain)),
            ..group[0].working()
        },
        time: best_time(&series(group), exponent.value).0,
    });
    let of_holds = pauses
        .iter()
        .filter_map(|pause| Some(HalfTime { working: pause.working(), time: pause.half_time? }));
    Some((of_hits.chain(of_holds).collect(), exponent))
}
