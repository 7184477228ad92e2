//! Recrystallisation from the fall of the load during a hold.
//!
//! Worked and recrystallised metal each creep along a straight line in log time, and the load passes
//! from the first line to the second: X = (L1 - load) / (L1 - L2). Both lines and Avrami's law are
//! fitted at once, so no window is chosen by hand.

use crate::common::numeric::{geometric, least_squares, mean};
use crate::runtime::kinetics::avrami;

/// A hold is a relaxation test if it spans this many decades of time, and its load stays above this
/// share for half of them.
const LEAST_DECADES: f64 = 1.5;
const LEAST_LOAD: f64 = 0.1;
/// Each line must be seen for a factor of this in time, beyond these fractions.
const SEEN_FOR: f64 = 2.0;
const ENDS: [f64; 2] = [0.05, 0.95];
/// The step between the lines is at least this share of the load, and this many times the misfit.
const LEAST_STEP: [f64; 2] = [0.05, 5.0];

/// The Avrami exponents that are tried.
const EXPONENTS: [f64; 2] = [0.7, 4.0];

/// What a hold shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Relaxed {
    /// s.
    pub half_time: f64,
    pub exponent: f64,
    /// Time, and the fraction.
    pub fractions: Vec<(f64, f64)>,
}

/// `hold` has times, each with the load as a share of the hit's last.
pub fn is_relaxation(hold: &[[f64; 2]]) -> bool {
    hold.len() >= 12
        && (hold[hold.len() - 1][0] / hold[0][0]).log10() >= LEAST_DECADES
        && hold[hold.len() / 2][1] > LEAST_LOAD
}

/// `None` unless the hold shows both lines, and so the whole of a recrystallisation.
pub fn analyse(hold: &[[f64; 2]]) -> Option<Relaxed> {
    let (first, last) = (hold[0][0], hold[hold.len() - 1][0]);
    let fit = |(half_time, exponent): (f64, f64)| {
        let row = |&[time, load]: &[f64; 2]| {
            let (done, x) = (avrami(time / half_time, exponent), (time / half_time).ln());
            ([1.0 - done, (1.0 - done) * x, done, done * x], load)
        };
        let rows: Vec<_> = hold.iter().map(row).collect();
        let lines = least_squares(&rows);
        let misfit = mean(rows.iter().map(|(terms, load)| {
            (terms.iter().zip(lines).map(|(a, b)| a * b).sum::<f64>() - load).powi(2)
        }));
        // Creep only lowers the load, and less so in softer metal.
        let [worked, worked_slope, fresh, fresh_slope] = lines;
        let is_credible = worked > fresh
            && fresh_slope >= 1.2 * worked_slope
            && fresh_slope < -0.1 * worked_slope;
        is_credible.then_some((misfit.sqrt(), half_time, exponent, lines))
    };
    let exponents = geometric(EXPONENTS[0], EXPONENTS[1], 45);
    let trials = geometric(first, last, 300)
        .into_iter()
        .flat_map(|time| exponents.iter().map(move |&exponent| (time, exponent)));
    let (misfit, half_time, exponent, [worked, worked_slope, fresh, fresh_slope]) =
        trials.filter_map(fit).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let is_whole = avrami(SEEN_FOR * first / half_time, exponent) < ENDS[0]
        && avrami(last / SEEN_FOR / half_time, exponent) > ENDS[1];
    let fraction = |&[time, load]: &[f64; 2]| {
        let x = (time / half_time).ln();
        let (early, late) = (worked + worked_slope * x, fresh + fresh_slope * x);
        (0.02..0.98)
            .contains(&avrami(time / half_time, exponent))
            .then_some((time, (early - load) / (early - late)))
    };
    (is_whole && worked - fresh > LEAST_STEP[0].max(LEAST_STEP[1] * misfit)).then(|| Relaxed {
        half_time,
        exponent,
        fractions: hold.iter().filter_map(fraction).collect(),
    })
}
