//! From force and stroke, or nominal values, to true equivalent strain and stress.

use std::f64::consts::PI;

use super::Notes;
use super::draft::Draft;
use super::facts::{Facts, Measure};
use super::vocabulary::{Meaning, PER_CENT, Quantity, Sense};
use crate::curves::{PLANE_STRAIN, Point, TestType};
use crate::numeric::{quantile, significant};

/// A cylinder's growing area keeps its force above this share of the greatest.
const LEAST_LATE_LOAD: f64 = 0.6;

/// Whether strain and stress that do not say what they are could well be nominal.
fn may_be_nominal(draft: &Draft, facts: &Facts) -> bool {
    let [across, along] = draft.meanings;
    let is_flow_curve = !draft.is_record && (draft.is_collected || along.sense >= Sense::True);
    let ratios = || {
        draft
            .forces
            .iter()
            .zip(&draft.load)
            .skip(draft.load.len() / 4)
            .map(|(force, stress)| force / stress)
    };
    let has_one_area =
        draft.forces.len() >= 10 && quantile(ratios(), 0.9) < 1.003 * quantile(ratios(), 0.1);
    across.quantity == Quantity::Stroke
        || along.quantity == Quantity::Force
        || across.sense.min(along.sense) < Sense::Unstated
        || across.sense == Sense::Unstated && across.unit == Some(PER_CENT) && !is_flow_curve
        || has_one_area && facts.test_type != Some(TestType::PlaneStrain)
}

/// Which of deformation and load refer to the original shape.
fn are_nominal(draft: &Draft, facts: &Facts, notes: &mut Notes) -> Result<[bool; 2], String> {
    let said = draft.meanings.map(|meaning| match meaning {
        Meaning { quantity: Quantity::Stroke | Quantity::Force, .. }
        | Meaning { sense: Sense::Nominal, .. } => Some(true),
        Meaning { sense: Sense::Doubtful | Sense::Unstated, .. } => None,
        _ => Some(false),
    });
    let open = match said {
        [Some(across), Some(along)] => return Ok([across, along]),
        [None, None] => "strain and stress",
        [None, _] => "strain",
        _ => "stress",
    };
    notes.used.measure = true;
    match facts.measure {
        None if facts.test_type == Some(TestType::Torsion) => {
            return Err(format!(
                "in torsion its {open} could be shear or equivalent values; give --measure \
                 true if they are equivalent"
            ));
        }
        None if may_be_nominal(draft, facts) => {
            return Err(format!(
                "its {open} could be nominal or true; give --measure nominal or --measure \
                 true, or say which in the column's name"
            ));
        }
        None if !draft.is_collected => notes.add(
            &draft.origin,
            format!(
                "the {open} may be true or nominal; true is assumed (else give --measure nominal)"
            ),
        ),
        _ => {}
    }
    Ok(said.map(|said| said.unwrap_or(facts.measure == Some(Measure::Nominal))))
}

/// The type of a test whose values are to be converted.
fn type_to_convert(
    draft: &Draft,
    facts: &Facts,
    is_load_nominal: bool,
) -> Result<TestType, String> {
    let late = draft.load.len() * 9 / 10;
    let fades =
        is_load_nominal && draft.load.iter().any(|load| LEAST_LATE_LOAD * load > draft.load[late]);
    let is_slender = facts
        .specimen
        .diameter
        .zip(facts.specimen.height)
        .is_some_and(|(diameter, height)| height > 3.0 * diameter);
    let is_sized =
        facts.specimen.diameter.is_some() || draft.meanings[1].quantity == Quantity::Force;
    match facts.test_type {
        Some(TestType::Tension) if draft.negative => Err(
            "it is labelled as tension, but its load is negative; give --test-type cylinder, or \
             change the signs"
                .to_owned(),
        ),
        Some(TestType::Torsion) => {
            Err("a torsion test is not converted; give its equivalent strain and stress".to_owned())
        }
        Some(stated) => Ok(stated),
        None if facts.anvil_width.is_some() => Ok(TestType::PlaneStrain),
        None if draft.negative || is_sized && !fades && !is_slender => Ok(TestType::Cylinder),
        None => Err("its values become true ones differently in compression and tension; give \
             --test-type cylinder, plane-strain or tension"
            .to_owned()),
    }
}

/// The test's readings as true values, and its type. The error names what is missing.
pub fn true_points(
    draft: &Draft,
    facts: &Facts,
    notes: &mut Notes,
) -> Result<(Vec<Point>, TestType), String> {
    let from_machine = [
        draft.meanings[0].quantity == Quantity::Stroke,
        draft.meanings[1].quantity == Quantity::Force,
    ];
    let nominal = are_nominal(draft, facts, notes)?;
    let readings = draft.deformation.iter().zip(&draft.load);
    if nominal == [false; 2] {
        return Ok((
            readings.map(|(&strain, &stress)| Point { strain, stress }).collect(),
            facts.test_type.unwrap_or_default(),
        ));
    }
    let test_type = type_to_convert(draft, facts, nominal[1])?;
    let size_needed = || match test_type {
        TestType::PlaneStrain => "force and stroke need the specimen's size; give --specimen \
             BREADTHxHEIGHTxANVIL_WIDTH in mm, or a manifest"
            .to_owned(),
        _ => "force and stroke need the specimen's size; give --specimen DIAMETERxHEIGHT in mm, \
             or a manifest"
            .to_owned(),
    };
    let area = match test_type {
        _ if !from_machine[1] => Some(1.0),
        TestType::PlaneStrain => {
            facts.breadth.zip(facts.anvil_width).map(|(breadth, width)| breadth * width)
        }
        _ => facts.specimen.diameter.map(|diameter| PI / 4.0 * diameter * diameter),
    };
    let (area, height) = area
        .zip(if from_machine[0] { facts.specimen.height } else { Some(1.0) })
        .ok_or_else(size_needed)?;
    let direction = if test_type == TestType::Tension { 1.0 } else { -1.0 };
    let mut count = draft.load.len();
    if test_type == TestType::Tension && nominal[1] {
        // The neck starts at the greatest force.
        count =
            1 + (0..count).max_by(|&a, &b| draft.load[a].total_cmp(&draft.load[b])).unwrap_or(0);
        notes.add(&draft.origin, "a tension test ends at its greatest force, where necking starts");
    }
    let point = |(&deformation, &load): (&f64, &f64)| {
        let stretch = if nominal[0] {
            1.0 + direction * deformation / height
        } else {
            (direction * deformation).exp()
        };
        if stretch < 0.01 {
            return Err(format!(
                "it is pressed by {} of a height of {height}, which leaves nothing; check \
                 the specimen's size and the unit",
                significant(deformation, 4)
            ));
        }
        let (per_strain, per_stress) = if test_type == TestType::PlaneStrain {
            (1.0 / PLANE_STRAIN, PLANE_STRAIN)
        } else {
            (1.0, stretch)
        };
        let stress = if nominal[1] { load / area * per_stress } else { load };
        if stress > 1e4 {
            return Err(format!(
                "its stress comes to {stress:.0} MPa; check the specimen's size and the \
                 unit of force"
            ));
        }
        Ok(Point {
            strain: if nominal[0] {
                direction * stretch.ln() * per_strain + 0.0
            } else {
                deformation
            },
            stress,
        })
    };
    let source = if from_machine.contains(&true) { "force and stroke" } else { "nominal values" };
    notes.add(
        &draft.origin,
        format!("{source} are converted to true strain and stress, for a test of type {test_type}"),
    );
    Ok((readings.take(count).map(point).collect::<Result<_, _>>()?, test_type))
}
