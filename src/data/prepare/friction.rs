//! Takes the dies' friction out of a cylinder's stresses.

use super::friction_table::{
    ASPECTS, BARREL_STRAINS, BULGES, FACTORS, HILL_SHARES, STRAIN_LEADS, STRAINS,
};
use super::trace::{Scale, Trace};
use crate::common::numeric::{CubicPlace, monotone_slopes, significant};
use crate::common::{Result, Setting, error, require};
use crate::data::curves::{Curve, Specimen, TestType};
use crate::data::cylinder::{Cylinder, slab_formula};
use crate::runtime::model::Interval;

/// Diameter over height of the usual specimens, 8 x 12 and 10 x 15 mm.
const USUAL_ASPECT: f64 = 2.0 / 3.0;

/// A barrel may be this much narrower than without friction, and this much wider than with sticking
/// ends, as shares of the diameter.
const BARREL_TOLERANCE: [f64; 2] = [0.01, 0.04];
/// A shorter hit shows too little barrel.
const LEAST_BARREL_STRAIN: f64 = 0.2;
/// A curve's slope is its secant over this much strain each way, and counts up to this size.
const SLOPE_REACH: f64 = 0.1;
const STEEPEST: f64 = 1.5;
const BISECTIONS: usize = 20;

/// A table's row for a friction factor and an aspect, with `frictionless` as its row for factor 0.
fn row<const N: usize>(
    table: &[[[f64; N]; FACTORS.len()]],
    frictionless: f64,
    factor: f64,
    aspect: f64,
) -> [f64; N] {
    let at = |knots: &[f64], values: &[f64], x: f64| {
        CubicPlace::new(knots, x).value(values, &monotone_slopes(knots, values))
    };
    let factors = [&[0.0], &FACTORS[..]].concat();
    std::array::from_fn(|column| {
        let by_factor = |rows: &[[f64; N]; FACTORS.len()]| {
            let values: Vec<f64> =
                [frictionless].into_iter().chain(rows.iter().map(|row| row[column])).collect();
            at(&factors, &values, factor)
        };
        at(&ASPECTS, &table.iter().map(by_factor).collect::<Vec<_>>(), aspect)
    })
}

/// Mean pressure over flow stress against nominal strain, for a cylinder with a shear friction
/// `factor` m and an initial diameter over height `aspect`: 1 + share × m d / (3√3 h).
///
/// With a share of 1 this is the slab formula, for a cylinder that stays straight. A real one
/// escapes much of its friction by barrelling, and the share is that of simulated tests.
/// It holds for a metal that neither hardens nor softens.
pub fn friction_hill(factor: f64, aspect: f64) -> impl Fn(f64) -> f64 {
    let share = along_strain(row(&HILL_SHARES, 1.0, factor, aspect));
    move |strain| slab_formula(share(strain) * factor, aspect, strain)
}

fn along_strain(row: [f64; STRAINS.len()]) -> impl Fn(f64) -> f64 {
    let slopes = monotone_slopes(&STRAINS, &row);
    move |strain| CubicPlace::new(&STRAINS, strain).value(&row, &slopes)
}

/// Mean pressure over flow stress for this curve. The core of a barrel carries the load, and is
/// strained and heated ahead of the whole: a softening metal reads low, and a hardening one high.
fn excess(curve: &Curve, factor: f64, aspect: f64) -> Option<Trace> {
    let hill = friction_hill(factor, aspect);
    let lead = along_strain(row(&STRAIN_LEADS, 0.0, factor, aspect));
    let loaded = curve.points.iter().filter(|point| point.stress > 0.0);
    let pressures = Trace::new(loaded.map(|point| (point.strain, point.stress)), Scale::Linear);
    let span = Interval { min: *pressures.strains.first()?, max: *pressures.strains.last()? };
    let pressure = pressures.smoothed(|_| SLOPE_REACH).interpolant();
    let excess_at = |&strain: &f64| {
        let [a, b] = [-SLOPE_REACH, SLOPE_REACH].map(|step| span.clamp(strain + step));
        let slope = (pressure(b) / hill(b) / (pressure(a) / hill(a))).ln() / (b - a);
        let slope = if b > a { slope.clamp(-STEEPEST, STEEPEST) } else { 0.0 };
        hill(strain) * (lead(strain) * slope).exp()
    };
    Some(pressures.with_values(pressures.strains.iter().map(excess_at).collect()))
}

/// The widest diameter over that of a straight cylinder, less 1.
fn bulge(factor: f64, aspect: f64, strain: f64) -> f64 {
    let strains = [&[0.0], &BARREL_STRAINS[..]].concat();
    let bulges = [&[0.0], &row(&BULGES, 0.0, factor, aspect)[..]].concat();
    CubicPlace::new(&strains, strain).value(&bulges, &monotone_slopes(&strains, &bulges))
}

/// The test's initial diameter over height, or else the usual one.
pub fn aspect(curve: &Curve) -> f64 {
    curve
        .specimen
        .cylinder()
        .map_or(USUAL_ASPECT, |Cylinder { diameter, height }| diameter / height)
}

/// The friction factor that gives a cylinder its widest diameter after the test.
fn factor_from_barrel(curve: &Curve, [diameter, height]: [f64; 2], barrel: f64) -> Result<f64> {
    let last_strain = curve.points.last().map_or(0.0, |point| point.strain);
    let final_height = curve.specimen.final_height.unwrap_or(height * (-last_strain).exp());
    let strain = (height / final_height).ln();
    let even = diameter * (strain / 2.0).exp();
    let (measured, bulge) =
        (barrel / even - 1.0, |factor| bulge(factor, diameter / height, strain));
    require!(
        strain >= LEAST_BARREL_STRAIN
            && (-BARREL_TOLERANCE[0]..=bulge(1.0) + BARREL_TOLERANCE[1]).contains(&measured),
        [
            "the test at ",
            curve.label(),
            " is pressed from {height} to ",
            significant(final_height, 4),
            " mm, so friction alone makes it ",
            significant(even, 4),
            " to ",
            significant(even * (1.0 + bulge(1.0)), 4),
            " mm wide, and no factor follows from a barrel of {barrel} mm"
        ],
        "check those sizes; if cold ends made the barrel, give the test's friction instead"
    );
    let halve = |[low, high]: [f64; 2], _| {
        let middle = low.midpoint(high);
        if bulge(middle) < measured { [middle, high] } else { [low, middle] }
    };
    Ok(((0..BISECTIONS).fold([0.0, 1.0], halve)[1] * 1e3).round() / 1e3)
}

/// Where a test's friction factor came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Given,
    Barrel,
}

/// Corrects by the test's own factor, or else its barrel, or else `common`, unless that was done before.
pub fn remove(curve: &mut Curve, common: Option<f64>) -> Result<Option<Origin>> {
    let Specimen { diameter, height, barrel_diameter, friction: own, .. } = curve.specimen;
    if curve.corrections.friction.is_some() || own.or(barrel_diameter).or(common).is_none() {
        return Ok(None);
    }
    let label = curve.label();
    require!(
        curve.test_type == TestType::Cylinder,
        [
            "friction is corrected for the compression of a cylinder, but the test at {label} is \
             of the type ",
            curve.test_type.to_string()
        ],
        ["leave out ", Setting::Friction, " and the test's own factor"]
    );
    let (diameter, height) = diameter.zip(height).ok_or_else(|| {
        error!(
            "correcting friction needs the specimen's size, which the test at {label} lacks",
            ["give ", Setting::Specimen.with("DIAMETERxHEIGHT"), " in mm, or a manifest"]
        )
    })?;
    let (factor, origin) = match (own, barrel_diameter) {
        (None, Some(barrel)) => {
            (factor_from_barrel(curve, [diameter, height], barrel)?, Origin::Barrel)
        }
        _ => (own.or(common).unwrap_or(0.0), Origin::Given),
    };
    require!(
        (0.0..=1.0).contains(&factor),
        "the test at {label} has a friction factor of {factor}",
        "give it from 0 to 1"
    );
    if let Some(excess) = excess(curve, factor, diameter / height) {
        excess.apply(&mut curve.points, |pressure, excess| pressure / excess);
    }
    curve.corrections.friction = Some(factor);
    Ok(Some(origin))
}
