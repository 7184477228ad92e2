//! How much a specimen warms, and whether its thermocouple can have seen that.

use super::friction;
use super::trace::{Scale, Trace};
use crate::common::numeric::{quantile, significant};
use crate::data::curves::Curve;
use crate::data::screen::LEAST_HEAT_CAPACITY;
use crate::data::thermal::Thermal;
use crate::runtime::model::Interval;

/// mm, for a specimen of unknown size.
const USUAL_HEIGHT: f64 = 12.0;
/// A hit shorter than this, in s, loses little heat, so its temperature must follow its work.
const ADIABATIC_HIT: f64 = 0.12;
/// Machines read a thermocouple about every 10 ms, so in a hit this short it must follow closely.
const BRIEF_HIT: f64 = 0.04;
/// How far it may lag behind the work, as a share of its whole rise: in the first, in the first
/// with a rise so small that it implies more than a high heat capacity, and in the second.
const LAG: [f64; 3] = [0.2, 0.08, 0.05];
const HIGH_HEAT_CAPACITY: f64 = 7.0;
/// MJ/(m³ K). No metal has as much, so a rise below work over this is too small.
const MOST_HEAT_CAPACITY: f64 = 12.0;
/// Less work than this, in MPa, warms a specimen by too little to judge.
const LEAST_WORK: f64 = 25.0;
/// A thermocouple that moves in fewer steps than this, or only in steps of more degrees than this,
/// is too coarse.
const LEAST_UPDATES: usize = 5;
const COARSE_STEP: f64 = 3.0;
/// A thermocouple has come off if it leaps by this many degrees more than the work allows between
/// two readings.
const LEAP: f64 = 40.0;

/// The rise of the mean temperature against strain, in K:
///
/// C dT/dstrain = fraction × pressure − T / (rate × R × h/2),  R = 1 / transfer + h / (6 k),
///
/// where R is the resistance from the mean of an evenly heated slab of height h to its dies.
pub fn warming(curve: &Curve, thermal: Thermal) -> Trace {
    let Thermal { heat_capacity, conductivity, die_heat_transfer, heat_fraction } = thermal;
    let hill =
        friction::friction_hill(curve.corrections.friction.unwrap_or(0.0), friction::aspect(curve));
    let rate = curve.measured_rate().unwrap_or(curve.rate);
    let flow =
        Trace::new(curve.points.iter().map(|point| (point.strain, point.stress)), Scale::Linear);
    let (mut rise, mut strain, mut stress) =
        (0.0, 0.0, flow.values.first().copied().unwrap_or(0.0));
    let advance = |(&next_strain, &next_stress): (&f64, &f64)| {
        let step = next_strain - strain;
        if step > 0.0 {
            let middle = strain + step / 2.0;
            let height = curve.specimen.height.unwrap_or(USUAL_HEIGHT) * (-middle).exp();
            let resistance = 1.0 / die_heat_transfer + height / (6.0 * conductivity);
            let decay = step / (rate * heat_capacity * resistance * height / 2.0);
            let pressure = stress.midpoint(next_stress) * hill(middle);
            let retained = if decay > 1e-9 { -(-decay).exp_m1() / decay } else { 1.0 };
            rise =
                rise * (-decay).exp() + retained * heat_fraction * pressure * step / heat_capacity;
            (strain, stress) = (next_strain, next_stress);
        }
        rise
    };
    flow.with_values(flow.strains.iter().zip(&flow.values).map(advance).collect())
}

/// Why the measured temperatures cannot be those of the hit, if they cannot.
pub fn distrust(curve: &Curve) -> Option<String> {
    let (start, temperatures) = (curve.starting_temperature()?, &curve.signals.temperatures);
    let (first, last) = (curve.points.first()?, curve.points.last()?);
    let duration = (last.strain - first.strain) / curve.measured_rate().unwrap_or(curve.rate);
    let hit = format!("a hit of {} ms", significant(1e3 * duration, 2));
    let steps =
        || temperatures.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0);
    let work = curve.work();
    let (whole, count) = (work[work.len() - 1] - work[0], work.len());
    let leaps = |i: usize| {
        (temperatures[i] - temperatures[i - 1]).abs()
            > LEAP + (work[i] - work[i - 1]).abs() / LEAST_HEAT_CAPACITY
    };
    let Interval { min, max } = Interval::around(temperatures.iter().copied());
    if (1..count).any(leaps) {
        return Some(format!(
            "runs from {min:.0} to {max:.0} C as no specimen can, and may have come off"
        ));
    }
    let updates = steps().count();
    if updates < LEAST_UPDATES
        && temperatures.len() > 4 * LEAST_UPDATES
        && steps().any(|step| step > COARSE_STEP)
    {
        return Some(format!("is too slow: it gives only {} readings in {hit}", updates + 1));
    }
    let finest = steps().fold(f64::INFINITY, f64::min);
    if finest > COARSE_STEP && 2 * updates < temperatures.len() {
        return Some(format!(
            "is too coarse: it moves in steps of {} degrees",
            significant(finest, 2)
        ));
    }
    if duration > ADIABATIC_HIT || whole < LEAST_WORK {
        return None;
    }
    let rise = quantile(temperatures[count - count.div_ceil(50)..].iter().copied(), 0.5) - start;
    if rise < whole / MOST_HEAT_CAPACITY {
        return Some(format!(
            "is too slow: it shows {rise:.0} degrees of heating in {hit}, too few for the work \
             done"
        ));
    }
    let lags = || {
        work.iter()
            .zip(temperatures)
            .map(|(done, now)| (done - work[0]) / whole - (now - start) / rise)
    };
    let is_late = match duration < BRIEF_HIT {
        true => quantile(lags().map(f64::abs), 0.75) > LAG[2],
        false => quantile(lags(), 0.75) > LAG[usize::from(rise < whole / HIGH_HEAT_CAPACITY)],
    };
    is_late.then(|| format!("is too slow: it does not keep up with the work in {hit}"))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::common::numeric::linear;
    use crate::data::curves::Point;

    fn last_rise(rate: f64, thermal: Thermal) -> f64 {
        let points = linear(0.0, 0.8, 40).into_iter().map(|strain| Point { strain, stress: 200.0 });
        warming(&Curve::new(900.0, rate, points.collect()), thermal).interpolant()(0.8)
    }

    #[test]
    fn warming_runs_from_the_steady_state_to_the_adiabatic_one() {
        let (thermal, adiabatic) = (Thermal::new(4.0), 0.9 * 200.0 * 0.8 / 4.0);
        assert_relative_eq!(
            last_rise(0.01, Thermal { die_heat_transfer: 0.0, ..thermal }),
            adiabatic,
            max_relative = 1e-9
        );
        assert_relative_eq!(last_rise(100.0, thermal), adiabatic, max_relative = 2e-3);
        let height = 12.0 * (-0.8f64).exp();
        let steady = 0.9 * 200.0 * 1e-4 * height / 2.0 * (1.0 / 5.0 + height / 150.0);
        // The last step has the height of its middle, which is 1 % more.
        assert_relative_eq!(last_rise(1e-4, thermal), steady, max_relative = 0.015);
    }
}
