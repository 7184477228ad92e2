//! Power laws from tests, with what the tests cannot show kept apart.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Col, Mat, Side};
use serde::Serialize;

use crate::common::numeric::mean;
use crate::runtime::kinetics::{PowerLaw, Working};
use crate::runtime::model::Interval;
use crate::runtime::units::inverse_rt;

/// What a quantity may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variable {
    /// Its term is an energy in kJ/mol. The others' are exponents.
    Temperature,
    /// Strain rate.
    Rate,
    /// Of the blow.
    Strain,
    /// Before the blow.
    GrainSize,
    /// The Zener-Hollomon parameter, with this activation energy in kJ/mol.
    Z(f64),
}

impl Variable {
    fn value(self, at: Working) -> f64 {
        match self {
            Self::Temperature => inverse_rt(at.temperature),
            Self::Rate => at.rate.ln(),
            Self::Strain => at.strain.ln(),
            Self::GrainSize => at.grain_size.ln(),
            Self::Z(energy) => at.rate.ln() + energy * inverse_rt(at.temperature),
        }
    }

    /// Less than this standard deviation is only the scatter of one setting: some 5 degrees, or 10 %.
    fn least_spread(self) -> f64 {
        if self == Self::Temperature { 4e-4 } else { 0.1 }
    }
}

/// A number from the tests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The likeliest.
    pub value: f64,
    /// Half the width of its 95 % confidence interval; `None` with no test to spare.
    pub plus_minus: Option<f64>,
}

/// Student's t for 95 %, two-sided.
fn student(freedom: usize) -> Option<f64> {
    let inverse = 1.0 / freedom as f64;
    match freedom {
        0 => None,
        1 => Some(12.71),
        _ => Some(1.96 + inverse * (2.37 + inverse * (2.82 + inverse * 3.3))),
    }
}

impl Estimate {
    /// Of the mean of at least one value.
    pub(super) fn mean_of(values: &[f64]) -> Self {
        let (value, count) = (mean(values.iter().copied()), values.len());
        let squares: f64 = values.iter().map(|own| (own - value).powi(2)).sum();
        Self {
            value,
            plus_minus: student(count - 1)
                .map(|t| t * (squares / (count * (count - 1)) as f64).sqrt()),
        }
    }
}

/// A power law, as far as the tests show it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Regression {
    /// With no dependence on what is `unknown`.
    pub law: PowerLaw,
    /// What the tests vary.
    pub terms: Vec<(Variable, Estimate)>,
    /// What they do not vary, or vary only together with another.
    pub unknown: Vec<Variable>,
    /// The middle of the tests.
    pub reference: Working,
    /// The logarithm of the quantity there.
    pub ln_at_reference: Estimate,
    /// How many tests it rests on.
    pub tests: usize,
    /// Where it holds, in C.
    pub temperatures: Interval,
    /// 1/s.
    pub rates: Interval,
    /// Of the blows.
    pub strains: Interval,
}

impl Regression {
    /// By least squares in logarithms. `None` without tests.
    pub(super) fn of(tests: &[(Working, f64)], variables: &[Variable]) -> Option<Self> {
        tests.first()?;
        let count = tests.len();
        let centred = |value: &dyn Fn(&(Working, f64)) -> f64| {
            let centre = mean(tests.iter().map(value));
            (centre, Col::from_fn(count, |test| value(&tests[test]) - centre))
        };
        let (mut known, mut unknown, mut directions) =
            (Vec::new(), Vec::new(), Vec::<Col<f64>>::new());
        for &variable in variables {
            let (centre, column) = centred(&|test| variable.value(test.0));
            let own = directions
                .iter()
                .fold(column.clone(), |rest, other| &rest - other * (other.transpose() * &rest));
            if own.norm_l2() > variable.least_spread() * (count as f64).sqrt() {
                directions.push(&own / own.norm_l2());
                known.push((variable, centre, column));
            } else {
                unknown.push(variable);
            }
        }
        let (level, logs) = centred(&|test| test.1.ln());
        let design = Mat::from_fn(count, known.len(), |test, term| known[term].2[test]);
        let covariance = (design.transpose() * &design).llt(Side::Lower).ok()?.inverse();
        let slopes = &covariance * (design.transpose() * &logs);
        let freedom = count - known.len() - 1;
        let width = student(freedom)
            .map(|t| t * (&logs - &design * &slopes).norm_l2() / (freedom as f64).sqrt());

        let (mut law, mut ln_factor, mut terms) = (PowerLaw::default(), level, Vec::new());
        for (term, &(variable, centre, _)) in known.iter().enumerate() {
            let value = slopes[term];
            ln_factor -= value * centre;
            match variable {
                Variable::Temperature => law.energy = value,
                Variable::Rate => law.rate_exponent = value,
                Variable::Strain => law.strain_exponent = value,
                Variable::GrainSize => law.grain_size_exponent = value,
                Variable::Z(energy) => (law.rate_exponent, law.energy) = (value, value * energy),
            }
            terms.push((
                variable,
                Estimate {
                    value,
                    plus_minus: width.map(|width| width * covariance[(term, term)].sqrt()),
                },
            ));
        }
        let middle = |variable: Variable| centred(&|test| variable.value(test.0)).0;
        let span =
            |value: fn(&Working) -> f64| Interval::around(tests.iter().map(|test| value(&test.0)));
        let [grain_size, strain, rate] =
            [Variable::GrainSize, Variable::Strain, Variable::Rate].map(|own| middle(own).exp());
        Some(Self {
            law: PowerLaw { factor: ln_factor.exp(), ..law },
            terms,
            unknown,
            reference: Working {
                grain_size,
                strain,
                rate,
                temperature: mean(tests.iter().map(|test| test.0.temperature)),
            },
            ln_at_reference: Estimate {
                value: level,
                plus_minus: width.map(|width| width / (count as f64).sqrt()),
            },
            tests: count,
            temperatures: span(|at| at.temperature),
            rates: span(|at| at.rate),
            strains: span(|at| at.strain),
        })
    }
}
