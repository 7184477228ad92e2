//! The load that a record shows before its hit: a load cell's zero offset, or a preload.

use super::hit::Hit;
use crate::common::numeric::quantile;

/// Shares of the record's travel: the least gap that shows, and one that no cooling explains.
const LEAST_GAP: f64 = 0.025;
const WIDE_GAP: f64 = 0.08;
/// Shares of the greatest load: an offset that matters, and a preload that is worth a remark.
const LEAST_OFFSET: f64 = 0.003;
const LARGE_PRELOAD: f64 = 0.05;
/// A larger share is subtracted only on the user's word.
const LARGE_OFFSET: f64 = 0.1;
/// A hot metal's rate grows at least with this power of its stress.
const CREEP_EXPONENT: i32 = 4;
/// A specimen that changes by this many degrees moves the ram itself.
const COOLING: f64 = 20.0;
/// Of the greatest load: the hit is under way above the first, and the specimen is untouched within
/// the second of the baseline.
const RISEN: f64 = 0.5;
const CONTACT: f64 = 0.02;
/// Shares of the travel after contact between which the hit's speed and load are taken.
const EARLY_HIT: [f64; 2] = [0.03, 0.1];
/// Of the baseline: it is flat within the first, and the hit rises by the second above it.
const FLAT: f64 = 0.2;
const RISE: f64 = 1.2;
/// A step of this share of the gap is a gauge being set to zero.
const ZEROING_STEP: f64 = 0.4;
/// A plateau is reached from under this share of its load, and takes the second share of its own
/// length to double.
const BELOW_PLATEAU: f64 = 0.7;
const GRADUAL: f64 = 0.5;
/// So many readings before the hit show a ram at rest.
const RESTING_READINGS: usize = 5;
/// Above this share of the hit's speed, the ram is surely driven.
const DRIVEN: f64 = 0.5;
/// A median is of at most about so many readings.
const MEDIAN_READINGS: usize = 200;

/// The loads are in the record's own unit and sign.
pub enum Baseline {
    Zero,
    /// The ram crossed a gap under this load.
    Offset(f64),
    /// The ram advanced under this load, which is large, or slowly enough for creep or contraction.
    Unclear(f64),
    /// The ram rested under load.
    Preload,
}

/// `times` and `temperatures` may be empty.
pub fn find([deformation, load, times, temperatures]: [&[f64]; 4], hit: &Hit) -> Option<Baseline> {
    let (moved, loaded) =
        (|i: usize| hit.signs[0] * deformation[i], |i: usize| hit.signs[1] * load[i]);
    let time = |i: usize| times.get(i).copied().unwrap_or(i as f64);
    let median = |from: usize, to: usize| {
        quantile((from..=to).step_by((to - from) / MEDIAN_READINGS + 1).map(loaded), 0.5)
    };
    let end = hit.rows.end - 1;
    let peak = hit.rows.clone().map(loaded).fold(0.0, f64::max);
    let risen = (0..=end).find(|&i| loaded(i) > RISEN * peak)?;
    let first = (0..=risen).rev().min_by(|&a, &b| moved(a).total_cmp(&moved(b)))?;
    let travel = moved(end) - moved(first);
    let reaching =
        |from: usize, share: f64| (from..=end).find(|&i| moved(i) - moved(from) >= share * travel);
    let (middle, last) = (reaching(first, LEAST_GAP / 2.0)?, reaching(first, LEAST_GAP)?);
    let (early, base) = (median(first, middle), median(middle, last));
    let contact = (last..=end).rfind(|&i| i <= risen && loaded(i) < base + CONTACT * peak);
    // A toe is not flat, and a flow stress does not end in a steep rise.
    let is_flat = (base - early).abs() < FLAT * base.abs();
    let rises = |&contact: &usize| {
        reaching(contact, EARLY_HIT[1])
            .is_some_and(|after| loaded(after) - base > RISE * base.abs())
    };
    // A gauge that is set to zero before the hit moves in one step.
    let is_crossed = |&contact: &usize| {
        let gap = moved(contact) - moved(first);
        (first..contact).all(|i| moved(i + 1) - moved(i) < ZEROING_STEP * gap)
    };
    let is_cooling = temperatures.get(first..=last).is_some_and(|heat| {
        let mut known = heat.iter().filter(|value| !value.is_nan());
        known.next().zip(known.next_back()).is_some_and(|(a, b)| (a - b).abs() > COOLING)
    });
    // A yield plateau is reached from a lower load, and bends slowly into its second rise. An
    // offset is there from the start, and ends in a corner.
    let is_large = base > LARGE_OFFSET * peak;
    let is_plateau = |&contact: &usize| {
        let is_reached = (first..middle).filter(|&i| loaded(i) < BELOW_PLATEAU * base).count()
            > usize::from(!is_large);
        let doubled = (contact..=end).find(|&i| loaded(i) > 2.0 * base).unwrap_or(end);
        let is_gradual =
            moved(doubled) - moved(contact) > GRADUAL * (moved(contact) - moved(first));
        base > 0.0 && is_reached || is_large && is_gradual
    };
    let is_gap = |contact: &usize| rises(contact) && is_crossed(contact) && !is_plateau(contact);
    let Some(contact) = contact.filter(is_gap).filter(|_| is_flat && !is_cooling) else {
        let start = hit.rows.start;
        let is_at_rest = start >= RESTING_READINGS || hit.from_contact && moved(start) == 0.0;
        let is_preloaded = is_at_rest
            && median(start.saturating_sub(RESTING_READINGS), start) > LARGE_PRELOAD * peak;
        return Some(if is_preloaded { Baseline::Preload } else { Baseline::Zero });
    };
    let speed = |from: usize, to: usize| (moved(to) - moved(from)) / (time(to) - time(from));
    let after = reaching(contact, EARLY_HIT[1])?;
    let pace = speed(middle.min(last.checked_sub(1)?), last)
        / speed(reaching(contact, EARLY_HIT[0])?.min(after - 1), after);
    let is_no_contraction =
        !temperatures.is_empty() || moved(contact) - moved(first) > WIDE_GAP * travel;
    let is_no_creep = pace > (base / loaded(after)).powi(CREEP_EXPONENT);
    Some(if base.abs() < LEAST_OFFSET * peak {
        Baseline::Zero
    } else if base < 0.0 || !is_large && (pace > DRIVEN || is_no_creep && is_no_contraction) {
        Baseline::Offset(hit.signs[1] * median(middle, contact))
    } else {
        Baseline::Unclear(hit.signs[1] * base)
    })
}
