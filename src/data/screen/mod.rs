//! Screening: finds the tests that look wrong, and changes none. See docs/preparing.md.

mod course;
pub(crate) mod finding;
pub(crate) mod materials;
mod matrix;
mod neighbours;
mod nominal;

mod resolution;
pub(crate) mod spikes;

pub use finding::{Finding, FindingKind, Suspect};
pub use matrix::Matrix;
pub(crate) use nominal::LEAST_HEAT_CAPACITY;
use rayon::prelude::*;

use super::curves::Profile;
use crate::data::curves::Curve;

/// Everything that looks wrong in the curves as they are, ordered by kind.
pub fn screen(curves: &[Curve]) -> Vec<Finding> {
    let mut findings = spikes::Spikes::find(curves).findings(curves, |_| false);
    findings.extend(screen_courses(curves));
    findings
}

/// All but the spikes, which preparation must find earlier.
pub(crate) fn screen_courses(curves: &[Curve]) -> Vec<Finding> {
    let profiles: Vec<Option<Profile>> = curves.par_iter().map(Profile::of).collect();
    let resolution = resolution::Resolution::of(curves);
    let alone = |(index, curve): (usize, &Curve)| {
        let jump = course::jump(index, curve, resolution);
        let profile = profiles[index].as_ref().filter(|_| jump.is_none());
        let rise = profile.and_then(|profile| course::late_rise(index, curve, profile, resolution));
        [jump, rise, nominal::temperature(index, curve), nominal::rate(index, curve)]
    };
    let mut findings: Vec<Finding> =
        curves.par_iter().enumerate().flat_map_iter(alone).flatten().collect();
    findings.extend(course::short_tests(curves, &profiles));
    findings.extend(neighbours::compare(curves, &profiles));
    findings.sort_by_key(|finding| finding.kind);
    findings
}

/// A difference in ln stress as a whole number of per cent.
fn percent(ln_ratio: f64) -> f64 {
    (100.0 * ln_ratio.exp_m1()).abs().round()
}
