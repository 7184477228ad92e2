//! What a record with both force and stress shows of how its machine worked out stress and strain.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use crate::common::numeric::{mean, significant};
use crate::data::curves::{PLANE_STRAIN, TestType};
use crate::data::read::labels::facts::{Facts, Measure};
use crate::data::read::labels::terms::{Quantity, Sense};
use crate::data::read::layouts::draft::Draft;

/// Over less strain than this, noise hides how the area changes.
const LEAST_STRAIN: f64 = 0.03;
const LEAST_READINGS: usize = 10;
/// The area is judged between these shares of the strain.
const JUDGED: [f64; 2] = [0.15, 0.95];
/// How near the area's growth must be to that of a cylinder or a tension test, of nominal stress,
/// and of plane strain.
const ROUND_GROWTH: f64 = 0.1;
const NO_GROWTH: f64 = 0.01;
const ANVIL_GROWTH: f64 = 0.25;
/// How near the stroke's decay must be to that of nominal strain, logarithmic strain, plane strain,
/// and plane strain with spread.
const DECAY_REACH: [f64; 4] = [0.15, 0.03, 0.06, 0.4];
/// A size in mm that is worked out is believed within this.
const PLAUSIBLE_LENGTHS: RangeInclusive<f64> = 0.5..=500.0;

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
        || forces.len() < LEAST_READINGS
    {
        return Evidence::default();
    }
    let reaching = |share: f64| {
        strains.iter().position(|&strain| strain >= share * strains[strains.len() - 1]).unwrap_or(0)
    };
    let [first, last] = JUDGED.map(reaching);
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
    if (growth - 1.0).abs() < ROUND_GROWTH {
        (facts.test_type, facts.measure) = (Some(TestType::Cylinder), Some(Measure::True));
        let diameter = (4.0 / PI * (ln_area[1] - strain[1]).exp()).sqrt();
        let stretch = thirds(&|i| (-strains[i]).exp());
        let height = ((stroke[2] - stroke[0]) / (stretch[2] - stretch[0])).abs();
        let plausible =
            |length: f64| PLAUSIBLE_LENGTHS.contains(&length).then(|| significant(length, 4));
        (facts.specimen.diameter, facts.specimen.height) = (plausible(diameter), plausible(height));
    } else if (growth + 1.0).abs() < ROUND_GROWTH {
        (facts.test_type, facts.measure) = (Some(TestType::Tension), Some(Measure::True));
    } else if growth.abs() < NO_GROWTH
        && (decays_by(0.0, DECAY_REACH[0])
            || meanings[0].sense >= Sense::True && decays_by(1.0, DECAY_REACH[1]))
    {
        facts.measure = Some(Measure::Nominal);
    } else if growth.abs() < ANVIL_GROWTH
        && (decays_by(PLANE_STRAIN, DECAY_REACH[2])
            || growth > NO_GROWTH && decays_by(PLANE_STRAIN, DECAY_REACH[3]))
    {
        // The area grows a little where the machine allows for the specimen's spread.
        (facts.test_type, facts.measure) = (Some(TestType::PlaneStrain), Some(Measure::True));
    }
    Evidence { facts, has_one_area: growth.abs() < ANVIL_GROWTH }
}
