//! The Arrhenius constants that users publish, from the joint fit and by stepwise regression.

pub(super) mod stepwise;

use serde::Serialize;
use stepwise::stepwise;

use super::outline::Outline;
use crate::common::numeric::{mean, significant};
use crate::common::{Result, Setting, require};
use crate::data::curves::resample::training_samples;
use crate::data::curves::{Condition, SmoothCurve};
pub use crate::fit::backbone::sinh::Constants;
use crate::fit::backbone::sinh::{Arrhenius, TERMS};
use crate::fit::backbone::sinh_fit::fit_arrhenius;
use crate::fit::training::tested_range;
use crate::fit::{Assumptions, Prepared};
use crate::runtime::model::{Interval, Range};

/// Both sets of constants for one set of curves.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConstantsReport {
    /// Where they hold.
    pub tested: Range,
    /// The joint fit, which the method `arrhenius` uses.
    pub polynomials: Polynomials,
    /// The constants at round strains.
    pub by_strain: Vec<Row>,
    /// Each test's peak.
    pub peaks: Vec<Peak>,
    /// By stepwise regression on the peak stresses.
    pub stepwise_at_peak: Option<Constants>,
}

/// Coefficients of 1, s, s², ... with s the square root of strain.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Polynomials {
    /// alpha in 1/MPa.
    pub ln_alpha: [f64; TERMS],
    /// Of the stress exponent.
    pub ln_n: [f64; TERMS],
    /// kJ/mol.
    pub q: [f64; TERMS],
    /// A in 1/s.
    pub ln_a: [f64; TERMS],
}

/// The constants at one strain, each set with its AARE on the curves there.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    /// The strain.
    pub strain: f64,
    /// Fitted to all strains at once, by least squares in ln stress.
    pub joint: Scored,
    /// The literature's chain of regressions, at this strain alone.
    pub stepwise: Option<Scored>,
}

/// Constants, and how well they reproduce the stresses that they came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scored {
    /// The constants.
    #[serde(flatten)]
    pub constants: Constants,
    /// Their average absolute relative error.
    pub aare_percent: f64,
}

/// A test's first peak, or the top of its plateau.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Peak {
    /// The test.
    #[serde(flatten)]
    pub condition: Condition,
    /// MPa; `None` if the curve still rises at its end, or falls from its start.
    pub stress: Option<f64>,
    /// Where it is reached.
    pub strain: Option<f64>,
}

fn peak(curve: &SmoothCurve, trusted: Interval) -> Peak {
    let top = Outline::of(curve, trusted).and_then(|outline| outline.top());
    Peak {
        condition: curve.condition(),
        stress: top.map(|top| top.stress),
        strain: top.map(|top| top.strain),
    }
}

impl From<&Arrhenius> for Polynomials {
    fn from(law: &Arrhenius) -> Self {
        // Legendre's recurrence on coefficient lists, in u = offset + slope × s.
        let (first, last) = (law.strains.min.sqrt(), law.strains.max.sqrt());
        let (offset, slope) = (-(first + last) / (last - first), 2.0 / (last - first));
        let mut basis = [[0.0; TERMS]; TERMS];
        basis[0][0] = 1.0;
        for k in 1..TERMS {
            basis[k] = std::array::from_fn(|power| {
                let times_u = offset * basis[k - 1][power]
                    + power.checked_sub(1).map_or(0.0, |lower| slope * basis[k - 1][lower]);
                ((2 * k - 1) as f64 * times_u - (k - 1) as f64 * basis[k.saturating_sub(2)][power])
                    / k as f64
            });
        }
        let expand = |series: [f64; TERMS]| {
            std::array::from_fn(|power| (0..TERMS).map(|k| series[k] * basis[k][power]).sum())
        };
        Self {
            ln_alpha: expand(law.ln_alpha),
            ln_n: expand(law.ln_n),
            q: expand(law.q),
            ln_a: expand(law.ln_a),
        }
    }
}

/// The constants of the tests, or of those within `temperatures`.
pub fn constants(
    prepared: &Prepared,
    temperatures: Option<Interval>,
    assumptions: Assumptions,
) -> Result<ConstantsReport> {
    let (mut curves, strains) = (prepared.smooth.clone(), prepared.strains);
    let Interval { min, max } = tested_range(&curves, strains).temperature;
    curves.retain(|curve| temperatures.is_none_or(|wanted| wanted.contains(curve.temperature)));
    require!(
        !curves.is_empty(),
        [Setting::Temperatures, " takes in no test"],
        "they run from {min} to {max} C"
    );
    let curves = &curves;
    assumptions.check(curves)?;
    let law = fit_arrhenius(&training_samples(curves, strains), curves.len(), strains, assumptions);
    let step = significant(strains.max / 10.0, 1).min(0.1).max(significant(strains.max / 20.0, 1));
    let round_strains = (1..)
        .map(|i| significant(step * f64::from(i), 6))
        .take_while(|&strain| strain <= strains.max);
    let row = |strain: f64| {
        let reaching = curves.iter().filter(|curve| curve.span().contains(strain));
        let tests: Vec<_> = reaching
            .map(|curve| (curve.condition(), curve.series.value(strain, step / 10.0)))
            .collect();
        let scored = |constants: Constants| {
            let error = |(c, stress): &(Condition, f64)| {
                (constants.stress(law.frozen_rate.unwrap_or(c.rate), c.temperature) / stress - 1.0)
                    .abs()
            };
            Scored { constants, aare_percent: 100.0 * mean(tests.iter().map(error)) }
        };
        (strains.contains(strain) && !tests.is_empty()).then(|| Row {
            strain,
            joint: scored(law.constants(strain)),
            stepwise: stepwise(&tests).map(scored),
        })
    };
    let peaks: Vec<Peak> = curves.iter().map(|curve| peak(curve, strains)).collect();
    Ok(ConstantsReport {
        tested: tested_range(curves, strains),
        polynomials: (&law).into(),
        by_strain: round_strains.filter_map(row).collect(),
        stepwise_at_peak: stepwise(
            &peaks
                .iter()
                .filter_map(|peak| Some((peak.condition, peak.stress?)))
                .collect::<Vec<_>>(),
        ),
        peaks,
    })
}
