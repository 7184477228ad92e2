//! The exported user routines: under mock hosts with the solvers' argument lists, and in CalculiX.

mod calculix;
mod exports;
mod finding;
mod hooks;
mod kinetics;
mod materials;
mod mock;
#[path = "../support/mod.rs"]
mod support;

use flowstress::stress_update::{Components, Heating, Shear, Solid, Tangent, TimeStep, Update};

const YOUNG: f64 = 100_000.0;
const POISSON: f64 = 0.3;
const SHEAR_MODULUS: f64 = YOUNG / (2.0 * (1.0 + POISSON));

/// The von Mises stress after steady straining, by hand: the flow stress at the plastic strain, which
/// is the total less stress / `modulus`.
fn hand_stress(strain: f64, rate: f64, temperature: f64, modulus: f64) -> f64 {
    let volume = &support::known_model().model.volume;
    (0..20).fold(0.0, |stress, _| volume.stress(strain - stress / modulus, rate, temperature))
}

/// What the library itself gives for one point of a job: stress, state, tangent and plastic work.
fn reference(job: &mock::Job, point: usize) -> ([f64; 6], [f64; 5], Tangent, f64) {
    let constants = &job.materials[0].2;
    let solid =
        Solid::new(constants[8..].as_chunks().0, Heating::ByHost { fraction: constants[4] });
    let step =
        TimeStep { duration: job.dt, components: Components::Six, shear: Shear::Engineering };
    let update = Update::new(&support::known_model().model, solid.unwrap(), step).unwrap();
    let mut increment = job.increments[point];
    increment[3..].iter_mut().for_each(|shear| *shear *= 2.0);
    let (mut stress, mut state, mut work) = ([0.0; 6], [0.0; 5], 0.0);
    for step in 1..=job.steps {
        let temperature = job.temperature + step as f64 * job.warming;
        update.point(&increment, temperature, &mut stress, &mut state).unwrap();
        work += update.tangent(&stress, &state).unwrap().plastic_work;
    }
    (stress, state, update.tangent(&stress, &state).unwrap(), work)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!(
        (found - expected).abs() <= share * expected.abs(),
        "{found} is not within {share} of {expected}"
    );
}
