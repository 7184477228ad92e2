//! Histories whose answers are known. The volume holds a law that is linear in each variable
//! exactly, but for its rounding to 5e-7.

use approx::assert_relative_eq;
use flowstress::model::*;
use flowstress::stress_update::UpdateError;

use crate::*;

#[test]
fn one_increment_of_a_linear_law() {
    for slope in [200.0, 0.0, -30.0] {
        let model = model_of(|e, r, _| 100.0 + slope * e + 4.0 * r);
        for (strain, dt) in [(1e-3, 1e-3), (0.02, 1e-3), (0.5, 10.0), (2.0, 0.1)] {
            let update = update(&model, ELASTICITY, BY_HOST, dt);
            let end = Point::default().after(&update, squeeze(strain), 1000.0);
            let flow = (3.0 * G * strain - 100.0) / (3.0 * G + slope + 4.0 / dt);
            assert_relative_eq!(end.state[state::PLASTIC_STRAIN], flow, max_relative = 1e-5);
            // The law gets the plastic rate, which at first yield is far below the total one.
            assert_relative_eq!(end.state[state::RATE], flow / dt, max_relative = 1e-5);
            assert_relative_eq!(end.mises(), 3.0 * G * (strain - flow), max_relative = 1e-6);
        }
    }
}

#[test]
fn a_held_strain_relaxes_to_the_static_curve_and_no_further() {
    let model = model_of(|_, r, _| 100.0 + 4.0 * r);
    let update = update(&model, ELASTICITY, BY_HOST, 1e-5);
    let mut point = Point { stress: [-180.0, 0.0, 0.0, 0.0, 0.0, 0.0], ..Point::default() };
    for step in 1..=200 {
        point = point.after(&update, [0.0; 6], 1000.0);
        let overstress = 80.0 / (1.0 + 3.0 * G * 1e-5 / 4.0).powi(step);
        assert_relative_eq!(point.mises(), 100.0 + overstress, max_relative = 1e-6);
        assert!(point.mises() >= 100.0 - 1e-9);
        assert_relative_eq!(point.stress[..3].iter().sum::<f64>(), -180.0, max_relative = 1e-12);
    }
}

#[test]
fn unloading_and_pressure_are_elastic() {
    let model = model_of(|_, r, _| 100.0 + 4.0 * r);
    let update = update(&model, ELASTICITY, BY_HOST, 0.01);
    let loaded = Point::default().after(&update, squeeze(0.01), 1000.0);
    let unloaded = loaded.after(&update, squeeze(-5e-4), 1000.0);
    assert_relative_eq!(unloaded.mises(), loaded.mises() - 3.0 * G * 5e-4, max_relative = 1e-12);
    assert_eq!(unloaded.state[..2], [loaded.state[state::PLASTIC_STRAIN], 0.0]);
    let pressed = Point::default().after(&update, [-0.01, -0.01, -0.01, 0.0, 0.0, 0.0], 1000.0);
    assert_relative_eq!(pressed.stress[1], -0.03 * K, max_relative = 1e-12);
    assert_eq!(pressed.state[..2], [0.0, 0.0]);
}

#[test]
fn adiabatic_heating_softens_exponentially() {
    // d stress = -0.2 dT and dT = 0.9 stress d strain / 4.
    let model = model_of(|_, _, t| 450.0 - 0.2 * t);
    let update =
        update(&model, ELASTICITY, Heating::Adiabatic { fraction: 0.9, capacity: 4.0 }, 1e-4);
    let end = (0..20_000).fold(Point::default(), |at, _| at.after(&update, squeeze(1e-4), 1000.0));
    let stress = 250.0 * (-0.045 * end.state[state::PLASTIC_STRAIN]).exp();
    assert_relative_eq!(end.mises(), stress, max_relative = 1e-5);
    assert_relative_eq!(end.state[state::RISE], (250.0 - stress) / 0.2, max_relative = 1e-4);
    // The host must not get that heat again.
    assert_eq!(update.tangent(&end.stress, &end.state).unwrap().heat_rate, 0.0);
}

#[test]
fn an_elastic_strain_is_kept_while_the_moduli_change() {
    let model = model_of(|_, _, _| 1e4);
    let update = update(&model, SOFTENING_ELASTICITY, BY_HOST, 1.0);
    let mut point = Point::default().after(&update, [1e-3, 0.0, 0.0, 0.0, 2e-3, 0.0], 20.0);
    for (temperature, young, nu) in
        [(750.0, 125e3, 0.305), (1500.0, 60e3, 0.4), (20.0, 150e3, 0.28)]
    {
        point = point.after(&update, [0.0; 6], temperature);
        let confined = young * (1.0 - nu) / ((1.0 + nu) * (1.0 - 2.0 * nu));
        assert_relative_eq!(point.stress[0], 1e-3 * confined, max_relative = 1e-12);
        assert_relative_eq!(point.stress[4], 2e-3 * young / (1.0 + nu), max_relative = 1e-12);
    }
}

#[test]
fn a_point_at_exactly_zero_degrees_is_not_taken_for_a_fresh_one() {
    let model = model_of(|_, _, _| 500.0);
    // Elastic in no time, elastic, and plastic.
    for (dt, strain) in [(0.0, 1e-3), (1.0, 1e-3), (1.0, 0.3)] {
        let cold = update(&model, SOFTENING_ELASTICITY, BY_HOST, dt);
        let cold = Point::default().after(&cold, squeeze(strain), 0.0);
        let update = update(&model, SOFTENING_ELASTICITY, BY_HOST, 1.0);
        let softening = (60e3 / 1.4) / (150e3 / 1.28);
        let hot = cold.after(&update, [0.0; 6], 1300.0);
        assert_relative_eq!(hot.mises(), softening * cold.mises(), max_relative = 1e-12);

        // A host's initial stress, with a prior strain, belongs to the first temperature.
        let mut fresh = Point { stress: cold.stress, ..Point::default() };
        fresh.state[state::PLASTIC_STRAIN] = 0.2;
        let hot = fresh.after(&update, [0.0; 6], 1300.0);
        assert_relative_eq!(hot.mises(), cold.mises(), max_relative = 1e-12);
    }
}

#[test]
fn no_time_means_no_flow() {
    let model = &support::known_model().model;
    for dt in [0.0, 1e-300, 1e-29, 1e-20] {
        let update = update(model, ELASTICITY, BY_HOST, dt);
        let end = Point::default().after(&update, squeeze(1e-4), 1000.0);
        assert_relative_eq!(end.mises(), 3.0 * G * 1e-4, max_relative = 1e-9);
        let tangent = update.tangent(&end.stress, &end.state).unwrap();
        assert_relative_eq!(tangent.stiffness[0][0], K + 4.0 * G / 3.0, max_relative = 1e-9);
        assert!(tangent.heat_rate.is_finite() && tangent.heat_by_strain[0].is_finite());
    }
    // The start-up call's strain is far past yield.
    let end =
        Point::default().after(&update(model, ELASTICITY, BY_HOST, 0.0), squeeze(1.0), 1000.0);
    assert_relative_eq!(end.mises(), 3.0 * G, max_relative = 1e-12);
}

#[test]
fn temperatures_below_inside_and_above_the_tests_are_flagged_and_soften() {
    let model = &support::known_model().model;
    let update = update(model, ELASTICITY, BY_HOST, 0.3);
    let (cold, hot) = (FLOWSTRESS_TEMPERATURE_BELOW, FLOWSTRESS_TEMPERATURE_ABOVE);
    let cases =
        [(0.0, cold), (800.0, cold), (950.0, 0), (1150.0, 0), (1273.15, hot), (5000.0, hot)];
    let stresses = cases.map(|(temperature, flags)| {
        let end = Point::default().after(&update, squeeze(0.3), temperature);
        assert_eq!(end.state[state::FLAGS], f64::from(flags));
        end.mises()
    });
    assert!(stresses.is_sorted_by(|a, b| a > b) && stresses[5] > 0.0, "{stresses:?}");
}

#[test]
fn impossible_settings_are_refused() {
    let refusal = |rows: &[[f64; 3]], heating, duration| {
        let step = TimeStep { duration, components: Components::Six, shear: Shear::Tensor };
        let model = &support::known_model().model;
        match Solid::new(rows, heating).and_then(|solid| Update::new(model, solid, step)) {
            Err(UpdateError::Setting(message)) => message,
            _ => panic!("{rows:?}, {heating:?} and {duration} were accepted"),
        }
    };
    let adiabatic = |capacity| Heating::Adiabatic { fraction: 0.9, capacity };
    for (message, phrase) in [
        (refusal(ELASTICITY, BY_HOST, -1.0), "time step is -1"),
        (refusal(ELASTICITY, BY_HOST, f64::NAN), "time step is NaN"),
        (refusal(&[], BY_HOST, 1.0), "at least one row"),
        (refusal(&[[0.0, 1e5, 0.5]], BY_HOST, 1.0), "Poisson's ratio 0.5"),
        (refusal(&[[0.0, 0.3, 1e5]], BY_HOST, 1.0), "Poisson's ratio 100000"),
        (refusal(&[[0.0, 2e11, 0.3]], BY_HOST, 1.0), "stress unit"),
        (refusal(&[[9.0, 1e5, 0.3], [8.0, 1e5, 0.3]], BY_HOST, 1.0), "must ascend"),
        (refusal(ELASTICITY, Heating::ByHost { fraction: 90.0 }, 1.0), "fraction is 90"),
        (refusal(ELASTICITY, adiabatic(650.0), 1.0), "density times specific heat"),
    ] {
        assert!(message.contains(phrase), "{message}");
    }
}
