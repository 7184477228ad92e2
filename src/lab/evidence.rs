//! What a record with both force and stress shows of how its machine worked out stress and strain.

use std::f64::consts::PI;

use super::draft::Draft;
use super::facts::{Facts, Measure};
use super::vocabulary::{Quantity, Sense};
use crate::curves::PLANE_STRAIN;
use crate::curves::TestType;
use crate::numeric::{mean, significant};

/// Over less strain than this, noise hides how the area changes.
const LEAST_STRAIN: f64 = 0.03;

/// What force over stress shows.
#[derive(Default)]
pub struct Evidence {
    /// The test's type and size, and whether its values are true or nominal.
    pub facts: Facts,
    /// Whether the area stays nearly constant, as that of a cylinder under true stress does not.
    pub has_one_area: bool,
}

pub fn recognise(draft: &Draft) -> Evidence {
    let Draft { deformation: strains, load: stresses, forces, strokes, meanings, .. } = draft;
    if meanings.map(|meaning| meaning.quantity) != [Quantity::Strain, Quantity::Stress]
        || forces.len() < 10
    {
        return Evidence::default();
    }
    let reaching = |share: f64| {
        strains.iter().position(|&strain| strain >= share * strains[strains.len() - 1]).unwrap_or(0)
    };
    let [first, last] = [0.15, 0.95].map(reaching);
    if last < first + 3 || strains[last] - strains[first] < LEAST_STRAIN {
        return Evidence::default();
    }
    // Means over three stretches of the test, as single readings are noisy.
    let thirds = |value: &dyn Fn(usize) -> f64| {
        let start = |third: usize| first + (last + 1 - first) * third / 3;
        [0, 1, 2].map(|third| mean((start(third)..start(third + 1)).map(value)))
    };
    let strain = thirds(&|i| strains[i]);
    let ln_area = thirds(&|i| (forces[i] / stresses[i]).ln());
    let gained = strain[2] - strain[0];
    // d ln area / d strain: 1 for a cylinder, -1 in tension, and 0 under an anvil or for nominal
    // stress.
    let growth = (ln_area[2] - ln_area[0]) / gained;
    // How the stroke per unit of strain falls: not at all for nominal strain, by 1 for logarithmic
    // strain in compression, and by sqrt(3) / 2 for equivalent plane strain.
    let stroke = thirds(&|i| strokes.get(i).copied().unwrap_or(f64::NAN));
    let per_strain = |i: usize| (stroke[i + 1] - stroke[i]) / (strain[i + 1] - strain[i]);
    let decay = 2.0 * (per_strain(0) / per_strain(1)).ln() / gained;
    let decays_by = |expected: f64, reach: f64| (decay - expected).abs() < reach;

    let mut facts = Facts::default();
    if (growth - 1.0).abs() < 0.1 {
        (facts.test_type, facts.measure) = (Some(TestType::Cylinder), Some(Measure::True));
        let diameter = (4.0 / PI * (ln_area[1] - strain[1]).exp()).sqrt();
        let stretch = thirds(&|i| (-strains[i]).exp());
        let height = ((stroke[2] - stroke[0]) / (stretch[2] - stretch[0])).abs();
        let plausible =
            |length: f64| (0.5..500.0).contains(&length).then(|| significant(length, 4));
        (facts.specimen.diameter, facts.specimen.height) = (plausible(diameter), plausible(height));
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
    Evidence { facts, has_one_area: growth.abs() < 0.25 }
}
