//! From force and stroke, or nominal values, to true equivalent strain and stress.

use std::f64::consts::PI;

use super::Notes;
use super::draft::Draft;
use super::facts::{Facts, Measure};
use super::vocabulary::{Quantity, Sense};
use crate::curves::{Point, TestType};
use crate::numeric::{quantile, significant};

/// von Mises stress over the anvil's pressure in plane strain: sqrt(3) / 2.
const PLANE_STRAIN: f64 = 0.866_025_403_784_438_6;

/// What a record with both force and stress shows of how its stress was worked out.
pub fn recognise(draft: &Draft) -> Facts {
    let Draft { deformation: strains, load: stresses, forces, strokes, .. } = draft;
    let mut facts = Facts::default();
    if draft.meanings.map(|meaning| meaning.quantity) != [Quantity::Strain, Quantity::Stress]
        || forces.len() < 10
    {
        return facts;
    }
    let [early, late] = [3, 8].map(|tenths| forces.len() * tenths / 10);
    let area = |i: usize| forces[i] / stresses[i];
    let gained = strains[late] - strains[early];
    if gained < 0.05 {
        return facts;
    }
    let growth = (area(late) / area(early)).ln() / gained;
    let travel = |i: usize| strokes.get(i).map(|stroke| (stroke - strokes[0]).abs());
    if (growth - 1.0).abs() < 0.1 {
        (facts.test_type, facts.measure) = (Some(TestType::Cylinder), Some(Measure::True));
        let diameters = (early..late)
            .step_by((late - early) / 50 + 1)
            .map(|i| (4.0 / PI * area(i) * (-strains[i]).exp()).sqrt());
        let shortening = (-strains[early]).exp() - (-strains[late]).exp();
        let height =
            travel(late).zip(travel(early)).map(|(late, early)| (late - early) / shortening);
        let plausible =
            |length: f64| (0.5..500.0).contains(&length).then(|| significant(length, 4));
        (facts.specimen.diameter, facts.specimen.height) =
            (plausible(quantile(diameters, 0.5)), height.and_then(plausible));
    } else if (growth + 1.0).abs() < 0.1 {
        (facts.test_type, facts.measure) = (Some(TestType::Tension), Some(Measure::True));
    } else if growth.abs() < 0.25 {
        // The area is constant under an anvil, and also for nominal stress. Only nominal strain keeps step with the stroke.
        let per_stroke = |i: usize| Some((strains[i] - strains[0]) / travel(i)?);
        match per_stroke(late)
            .zip(per_stroke(early))
            .map(|(late, early)| (late / early).ln() / gained)
        {
            Some(0.25..) => {
                (facts.test_type, facts.measure) =
                    (Some(TestType::PlaneStrain), Some(Measure::True))
            }
            Some(-0.1..0.1) if growth.abs() < 0.01 => facts.measure = Some(Measure::Nominal),
            _ => {}
        }
    }
    facts
}

/// The test's readings as true values, and its type. The error names what is missing.
pub fn true_points(
    draft: &Draft,
    facts: &Facts,
    notes: &mut Notes,
) -> Result<(Vec<Point>, TestType), String> {
    let [across, along] = draft.meanings;
    let from_machine = [across.quantity == Quantity::Stroke, along.quantity == Quantity::Force];
    let is_unstated =
        [0, 1].map(|i| !from_machine[i] && draft.meanings[i].sense == Sense::Unstated);
    let said_nominal =
        [0, 1].map(|i| !from_machine[i] && draft.meanings[i].sense == Sense::Nominal);
    if is_unstated.contains(&true) {
        notes.used.measure = true;
        let beside_true = !from_machine[1] && along.sense >= Sense::True;
        if facts.measure.is_none()
            && (said_nominal.contains(&true) || draft.is_bare_per_cent() && !beside_true)
        {
            let doubt = if is_unstated[0] { "strain" } else { "stress" };
            return Err(format!(
                "its {doubt} could be nominal or true; give --measure nominal or --measure true, or say which in the column's name"
            ));
        }
    }
    let nominal = [0, 1].map(|i| {
        from_machine[i]
            || said_nominal[i]
            || is_unstated[i] && facts.measure == Some(Measure::Nominal)
    });
    let readings = draft.deformation.iter().zip(&draft.load);
    if nominal == [false; 2] {
        return Ok((
            readings.map(|(&strain, &stress)| Point { strain, stress }).collect(),
            facts.test_type.unwrap_or_default(),
        ));
    }

    let by_size = if facts.anvil_width.is_some() {
        Some(TestType::PlaneStrain)
    } else {
        facts.specimen.diameter.map(|_| TestType::Cylinder)
    };
    let Some(test_type) = facts
        .test_type
        .or(by_size)
        .or((draft.negative || from_machine[1]).then_some(TestType::Cylinder))
    else {
        return Err("its nominal values become true ones differently in compression and tension; give --test-type cylinder, plane-strain or tension".to_owned());
    };
    let size_needed = || {
        match test_type {
        TestType::PlaneStrain => "force and stroke need the specimen's size; give --specimen BREADTHxHEIGHTxANVIL_WIDTH in mm, or a manifest".to_owned(),
        _ => "force and stroke need the specimen's size; give --specimen DIAMETERxHEIGHT in mm, or a manifest".to_owned(),
    }
    };
    let area = match test_type {
        TestType::Torsion => {
            return Err(
                "a torsion test is not converted; give its equivalent strain and stress".to_owned()
            );
        }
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
                "it is pressed by {} of a height of {height}, which leaves nothing; check the specimen's size and the unit",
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
                "its stress comes to {stress:.0} MPa; check the specimen's size and the unit of force"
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
