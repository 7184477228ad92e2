//! From total strain to plastic strain: removes the toe, the machine's spring and the specimen's.

use std::f64::consts::PI;

use super::loading_line::{Line, nominal};
use super::{Elastic, PrepareSettings, TestRecord};
use crate::common::numeric::significant;
use crate::common::{Result, Setting, error, require};
use crate::data::curves::{Curve, EARLIEST_START, PLANE_STRAIN, Point, Stage, TestType};

/// A final height is measured within this share of itself.
const HEIGHT_TOLERANCE: f64 = 0.03;
/// A loading line alone changes no stress by more than this factor.
const MOST_CORRECTION: f64 = 1.25;
/// Between two readings, elastic loading has a d ln stress / d ln strain above this, and a slope
/// above this, in MPa. No hardening has both.
const ELASTIC_STEP: [f64; 2] = [0.5, 5e3];

/// The true reading once `spring`, a nominal strain for a nominal stress, is taken from the stroke.
fn without_spring(test_type: TestType, point: Point, spring: impl Fn(f64) -> f64) -> Point {
    let Point { strain, stress } = nominal(test_type, point);
    let strain = strain - spring(stress);
    match test_type {
        TestType::Cylinder => Point { strain: -(-strain).ln_1p(), stress: stress * (1.0 - strain) },
        TestType::Tension => Point { strain: strain.ln_1p(), stress: stress * (1.0 + strain) },
        TestType::PlaneStrain => Point { strain: -(-strain).ln_1p() / PLANE_STRAIN, stress },
        TestType::Torsion => Point { strain, stress },
    }
}

/// Takes a machine's known spring, in mm/kN, out of strain and stress.
pub fn remove_compliance(curve: &mut Curve, compliance: f64) -> Result<()> {
    let size = curve
        .specimen
        .diameter
        .zip(curve.specimen.height)
        .filter(|_| curve.test_type == TestType::Cylinder);
    let (diameter, height) = size.ok_or_else(|| {
        error!(
            [
                Setting::Compliance,
                " needs a cylinder of known size, and the test at ",
                curve.label(),
                " is none"
            ],
            [
                "give ",
                Setting::Specimen.with("DIAMETERxHEIGHT"),
                ", or leave it to the loading line"
            ]
        )
    })?;
    let per_stress = compliance * 1e-3 * PI / 4.0 * diameter * diameter / height;
    let furthest = |curve: &Curve| curve.loading().last().map_or(0.0, |point| point.strain);
    let before = furthest(curve);
    curve.points.iter_mut().for_each(|point| {
        *point = without_spring(TestType::Cylinder, *point, |stress| per_stress * stress)
    });
    let has_elastic_part = curve
        .points
        .first()
        .is_some_and(|first| curve.points.iter().any(|point| point.stress > 2.0 * first.stress));
    require!(
        furthest(curve) >= 0.5 * before
            && (!has_elastic_part || curve.points.iter().all(|point| point.strain > -0.01)),
        [
            Setting::Compliance.with(compliance),
            " is more spring than the test at ",
            curve.label(),
            " shows"
        ],
        "give it in mm/kN"
    );
    // Its stress has just been treated as worked out from the stroke, and so must its toe be.
    curve.stage = Stage::Stroke;
    Ok(())
}

/// Drops the first readings where they are elastic, but too few to show a line. Says how many went.
pub fn drop_sparse_loading(curve: &mut Curve) -> usize {
    let is_elastic = |pair: &&[Point]| {
        let (gain, travel) = (pair[1].stress / pair[0].stress, pair[1].strain / pair[0].strain);
        gain > travel.powf(ELASTIC_STEP[0])
            && pair[1].stress - pair[0].stress > ELASTIC_STEP[1] * (pair[1].strain - pair[0].strain)
    };
    let steps = curve.points.windows(2).take_while(is_elastic).count();
    // No fit looks before its earliest start.
    let count = if curve.points[steps].strain > EARLIEST_START { steps } else { 0 };
    curve.retain(|i| i >= count);
    count
}

/// The share of the loading line's spring that the final height shows above the load `knee`, if it
/// shows any. A machine stiffens once it has seated. `raw` is the whole hit.
fn share_from_final_height(
    curve: &Curve,
    raw: &[Point],
    line: Line,
    knee: f64,
) -> Result<Option<f64>> {
    let heights = curve.specimen.height.zip(curve.specimen.final_height);
    let furthest = raw.iter().max_by(|a, b| a.strain.total_cmp(&b.strain));
    let Some(((height, measured), &last)) = heights.zip(furthest) else { return Ok(None) };
    let Point { strain, stress } = nominal(curve.test_type, last);
    let by_line = height * (1.0 - strain + line.toe + stress / line.modulus);
    if (by_line / measured - 1.0).abs() < HEIGHT_TOLERANCE {
        return Ok(Some(1.0));
    }
    let above_knee = height * (stress - knee).max(0.0) / line.modulus;
    let share = 1.0 + (measured - by_line) / above_knee;
    // A specimen that ends lower than any spring allows was pressed on after its record.
    require!(
        share < 2.0 || measured < (1.0 + 3.0 * HEIGHT_TOLERANCE) * by_line,
        [
            "by its stroke the test at ",
            curve.label(),
            " ends ",
            significant(by_line, 3),
            " mm high, but its final height is {measured} mm"
        ],
        ["correct its heights, or give ", Setting::Compliance]
    );
    Ok((by_line - above_knee < (1.0 + HEIGHT_TOLERANCE) * measured && share < 2.0)
        .then_some(share.max(0.0)))
}

/// Makes the strain plastic and starts the curve at yield. One that never gets so far is left alone.
pub fn remove(
    curve: &mut Curve,
    raw: &[Point],
    line: Line,
    settings: &PrepareSettings,
    done: &mut TestRecord,
) -> Result<()> {
    let (is_stroke, offset) = (curve.stage == Stage::Stroke, settings.yield_strain());
    let plastic = |knee: f64, share: f64| -> Vec<Point> {
        let spring = |stress: f64| {
            line.toe + (stress - (1.0 - share) * (stress - knee).max(0.0)) / line.modulus
        };
        let plastic = |&point: &Point| match is_stroke {
            true => without_spring(curve.test_type, point, spring),
            false => Point { strain: point.strain - spring(point.stress), ..point },
        };
        curve.points.iter().map(plastic).collect()
    };
    let mut points = plastic(0.0, 1.0);
    let last_elastic = points.iter().rposition(|point| point.strain < offset);
    let first_plastic = last_elastic.map_or(0, |i| i + 1);
    let Some(&yielded) = curve.points.get(first_plastic) else { return Ok(()) };
    if is_stroke && settings.compliance.is_none() && settings.modulus.is_none() {
        let knee = nominal(curve.test_type, yielded).stress;
        let share = share_from_final_height(curve, raw, line, knee)?;
        if let Some(share) = share.filter(|&share| share != 1.0) {
            (points, done.to_final_height) = (plastic(knee, share), true);
        }
        let factor = points[points.len() - 1].stress / curve.points[points.len() - 1].stress;
        require!(
            factor < MOST_CORRECTION || share.is_some(),
            [
                "the loading slope of the test at ",
                curve.label(),
                ", ",
                significant(line.modulus / 1e3, 3),
                " GPa, would make its last stress {factor:.2} times as high, and a machine may \
                 stiffen under load"
            ],
            [
                "give its ",
                Setting::Compliance,
                ", the final_height_mm in a manifest, or ",
                Setting::Modulus.with(1),
                " to accept the slope"
            ]
        );
    }
    if let Some(i) = last_elastic {
        let (before, after) = (points[i], points[i + 1]);
        let share = (offset - before.strain) / (after.strain - before.strain);
        // Sparse readings cut the corner at yield, which the flow curve continued backwards does not.
        let chord = before.stress + share * (after.stress - before.stress);
        let backwards =
            points.get(i + 2).filter(|next| next.strain > after.strain).map_or(chord, |next| {
                after.stress
                    - (next.stress - after.stress).max(0.0) * (after.strain - offset)
                        / (next.strain - after.strain)
            });
        points[i] = Point { strain: offset, stress: chord.max(backwards) };
    }
    curve.points = points;
    curve.retain(|i| i >= last_elastic.unwrap_or(0));
    let yield_stress = curve.points[0].stress;
    done.elastic = Some(Elastic { toe: line.toe, modulus: line.modulus / 1e3, yield_stress });
    Ok(())
}
