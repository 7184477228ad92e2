//! What a record with both force and stress shows of how its machine worked out stress and strain.

use std::f64::consts::PI;

use super::draft::Draft;
use super::facts::{Facts, Measure};
use super::vocabulary::{Quantity, Sense};
use crate::curves::PLANE_STRAIN;
use crate::curves::TestType;
use crate::numeric::{quantile, significant};

/// Over less strain than this, noise hides how the area changes.
const LEAST_STRAIN: f64 = 0.03;

/// The test's type and size, and whether its values are true or nominal, as far as they show.
pub fn recognise(draft: &Draft) -> Facts {
    let Draft { deformation: strains, load: stresses, forces, strokes, meanings, .. } = draft;
    let mut facts = Facts::default();
    if meanings.map(|meaning| meaning.quantity) != [Quantity::Strain, Quantity::Stress]
        || forces.len() < 10
    {
        return facts;
    }
    let reaching = |share: f64| {
        strains.iter().position(|&strain| strain >= share * strains[strains.len() - 1]).unwrap_or(0)
    };
    let [early, middle, late] = [0.2, 0.55, 0.9].map(reaching);
    let gained = strains[late] - strains[early];
    if gained < LEAST_STRAIN || late < early {
        return facts;
    }
    let area = |i: usize| forces[i] / stresses[i];
    // d ln area / d strain: 1 for a cylinder, -1 in tension, and 0 under an anvil or for nominal
    // stress.
    let growth = (area(late) / area(early)).ln() / gained;
    // How the stroke per unit of strain falls: not at all for nominal strain, by 1 for logarithmic
    // strain in compression, and by sqrt(3) / 2 for equivalent plane strain.
    let travel = |from: usize, to: usize| Some((strokes.get(to)? - strokes[from]).abs());
    let per_strain =
        |from: usize, to: usize| Some(travel(from, to)? / (strains[to] - strains[from]));
    let decay = per_strain(early, middle)
        .zip(per_strain(middle, late))
        .map(|(first, second)| 2.0 * (first / second).ln() / gained);
    let decays_by =
        |expected: f64, reach: f64| decay.is_some_and(|decay| (decay - expected).abs() < reach);

    if (growth - 1.0).abs() < 0.1 {
        (facts.test_type, facts.measure) = (Some(TestType::Cylinder), Some(Measure::True));
        let diameter = |i: usize| (4.0 / PI * area(i) * (-strains[i]).exp()).sqrt();
        let diameter = quantile((early..=late).step_by((late - early) / 50 + 1).map(diameter), 0.5);
        let height = travel(early, late)
            .map(|travel| travel / ((-strains[early]).exp() - (-strains[late]).exp()));
        let plausible =
            |length: f64| (0.5..500.0).contains(&length).then(|| significant(length, 4));
        (facts.specimen.diameter, facts.specimen.height) =
            (plausible(diameter), height.and_then(plausible));
    } else if (growth + 1.0).abs() < 0.1 {
        (facts.test_type, facts.measure) = (Some(TestType::Tension), Some(Measure::True));
    } else if growth.abs() < 0.01
        && (decays_by(0.0, 0.15) || meanings[0].sense >= Sense::True && decays_by(1.0, 0.03))
    {
        facts.measure = Some(Measure::Nominal);
    } else if growth.abs() < 0.25
        && (decays_by(PLANE_STRAIN, 0.06) || growth > 0.01 && decays_by(PLANE_STRAIN, 0.4))
    {
        // The area grows a little where the machine allows for the specimen's spread.
        (facts.test_type, facts.measure) = (Some(TestType::PlaneStrain), Some(Measure::True));
    }
    facts
}
