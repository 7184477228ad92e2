//! The literature's way to the sinh law's constants: a chain of straight-line fits.

use crate::common::numeric::{distinct, mean, straight_line};
use crate::data::curves::Condition;
use crate::fit::backbone::sinh::Constants;
use crate::runtime::units::inverse_rt;

/// The constants from one stress per test; `None` if the tests or their trends do not allow it.
///
/// 1. At each temperature, the slopes of ln rate on ln stress (n') and on stress (beta); alpha = beta / n'.
/// 2. n is the mean slope of ln rate on ln sinh(alpha stress).
/// 3. Q is n times the mean slope, at each rate, of ln sinh(alpha stress) on 1 / (R T).
/// 4. ln A is the intercept of ln Z on ln sinh(alpha stress).
pub fn stepwise(tests: &[(Condition, f64)]) -> Option<Constants> {
    let mean_slope = |group: fn(&Condition) -> f64,
                      point: &dyn Fn(&Condition, f64) -> (f64, f64)| {
        let slope_at = |value: f64| {
            let points: Vec<_> = tests
                .iter()
                .filter(|test| group(&test.0) == value)
                .map(|(c, s)| point(c, *s))
                .collect();
            let varied = distinct(
                tests
                    .iter()
                    .filter(|test| group(&test.0) == value)
                    .map(|(c, _)| c.rate.ln() + c.temperature),
            );
            straight_line(&points).filter(|_| varied.len() > 1).map(|(slope, _)| slope)
        };
        mean(distinct(tests.iter().map(|test| group(&test.0))).into_iter().filter_map(slope_at))
    };
    let by_temperature = |x: &dyn Fn(f64) -> f64| {
        mean_slope(|c| c.temperature, &|c, stress| (x(stress), c.rate.ln()))
    };
    let alpha = by_temperature(&|stress| stress) / by_temperature(&f64::ln);
    let ln_sinh = |stress: f64| (alpha * stress).sinh().ln();
    let n = by_temperature(&ln_sinh);
    let q = n * mean_slope(|c| c.rate, &|c, stress| (inverse_rt(c.temperature), ln_sinh(stress)));
    let ln_z: Vec<_> = tests
        .iter()
        .map(|(c, stress)| (ln_sinh(*stress), c.rate.ln() + q * inverse_rt(c.temperature)))
        .collect();
    let (_, ln_a) = straight_line(&ln_z)?;
    (alpha > 0.0 && n > 0.0 && ln_a.is_finite()).then_some(Constants { alpha, n, q, ln_a })
}
