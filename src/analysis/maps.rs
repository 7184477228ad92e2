//! Maps of a law's slopes over temperature and rate, and Prasad's processing maps from them.

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;
use ndarray::Array2;

use crate::common::numeric::{geometric, linear};
use crate::common::{Result, Setting, require, text};
use crate::fit::law::Law;
use crate::runtime::units::inverse_rt;

/// Points along each axis.
const POINTS: usize = 31;
/// As in the literature. More terms would follow the scatter between specimens.
const MOST_TERMS: usize = 4;
/// Q is a slope divided by m, so it means nothing where m is smaller.
const LEAST_SENSITIVITY: f64 = 0.02;

/// The maps at one strain, each with the shape `[rates][temperatures]`. NaN is undefined.
#[derive(Clone, Debug, PartialEq)]
pub struct Maps {
    /// 1/s, over the tested range.
    pub rates: Vec<f64>,
    /// C, over the tested range.
    pub temperatures: Vec<f64>,
    /// m = d ln stress / d ln rate.
    pub rate_sensitivity: Array2<f64>,
    /// kJ/mol: Q = (d ln stress / d(1 / RT)) / m.
    pub activation_energy: Array2<f64>,
    /// 2m / (m + 1).
    pub efficiency: Array2<f64>,
    /// d ln(m / (m + 1)) / d ln rate + m, negative where flow is unstable. It needs three rates.
    pub instability: Array2<f64>,
}

/// The maps of `law` at `strain`.
pub fn maps(law: &Law, strain: f64) -> Result<Maps> {
    require!(
        law.assumed_axes == [false; 2],
        "the tests are at one rate or one temperature",
        "maps need tests at several rates and several temperatures"
    );
    let tested = law.tested;
    Setting::Strain.require(
        tested.strain.contains(strain),
        strain,
        text!["give one of the tested ", tested.strain.min, " to ", tested.strain.max],
    )?;
    let rates = geometric(tested.rate.min, tested.rate.max, POINTS);
    let temperatures = linear(tested.temperature.min, tested.temperature.max, POINTS);
    let half_span = 0.5 * (tested.rate.max / tested.rate.min).ln();
    let terms = law.measured_rates.len().min(MOST_TERMS);
    let places = linear(-1.0, 1.0, POINTS);
    // The `order`-th derivative by ln rate of each power of the place along the rate axis.
    let powers = |order: usize| {
        Mat::from_fn(POINTS, terms, |row, power| match power.checked_sub(order) {
            Some(left) => {
                let factor = (left + 1..=power).product::<usize>() as f64;
                factor * places[row].powi(left as i32) / half_span.powi(order as i32)
            }
            None => 0.0,
        })
    };

    let (strains, fitter) = ([strain], powers(0).qr());
    let planes = law.planes(&strains, &rates);
    let polynomials = |temperatures: &[f64]| {
        let columns: Vec<_> = temperatures.iter().map(|&at| planes(at)).collect();
        let ln_stress = Mat::from_fn(POINTS, POINTS, |row, column| columns[column][[row, 0]].ln());
        fitter.solve_lstsq(ln_stress)
    };
    let half_step = 0.5 * tested.temperature.width() / (law.measured_temperatures.len() - 1) as f64;
    let [colder, hotter] = [-half_step, half_step].map(|shift| {
        temperatures.iter().map(|at| tested.temperature.clamp(at + shift)).collect::<Vec<_>>()
    });
    let own = polynomials(&temperatures);
    let (slope, curvature) = (powers(1) * &own, powers(2) * &own);
    let rise = powers(0) * (polynomials(&colder) - polynomials(&hotter));

    let map = |least: f64, value: &dyn Fn(f64, (usize, usize)) -> f64| {
        Array2::from_shape_fn((POINTS, POINTS), |at| {
            if slope[at] > least { value(slope[at], at) } else { f64::NAN }
        })
    };
    let least_for_instability = if terms > 2 { 0.0 } else { f64::INFINITY };
    Ok(Maps {
        rate_sensitivity: map(f64::NEG_INFINITY, &|m, _| m),
        activation_energy: map(LEAST_SENSITIVITY, &|m, at| {
            rise[at] / (inverse_rt(colder[at.1]) - inverse_rt(hotter[at.1])) / m
        }),
        efficiency: map(0.0, &|m, _| 2.0 * m / (m + 1.0)),
        instability: map(least_for_instability, &|m, at| curvature[at] / (m * (m + 1.0)) + m),
        rates,
        temperatures,
    })
}
