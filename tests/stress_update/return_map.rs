//! The return mapping ends on the flow stress, from any state and for any law.

use flowstress::stress_update::UpdateError;

use crate::*;

#[test]
fn every_point_ends_on_the_flow_stress_or_within_it() {
    // Teeth that fall faster than 3G give several roots, and make plain Newton cycle.
    let teeth = |e: f64, r: f64, _| 60.0 + 5000.0 * (400.0 * e).sin().abs() + r.sqrt();
    let falling_with_rate = |e: f64, r: f64, _| 150.0 - 20.0 * e + 40.0 * (r + 1e-3).ln().sin();
    let models = [&support::known_model().model, &model_of(teeth), &model_of(falling_with_rate)];
    let mut random = seeded();
    for model in models {
        let mut plastic = 0;
        for _ in 0..30_000 {
            let (dt, size) = (decades(&mut random, -10.0, 4.0), decades(&mut random, -9.0, 0.0));
            let (start, increment) =
                (Point::random(&mut random), random_increment(&mut random, size));
            let temperature = random.random_range(-100.0..2200.0);
            let trial =
                start.after(&update(model, ELASTICITY, BY_HOST, 0.0), increment, temperature);
            let end = start.after(&update(model, ELASTICITY, BY_HOST, dt), increment, temperature);
            let [strain, rate, ..] = end.state;
            let excess = end.mises() - model.volume.stress(strain, rate, temperature);
            // A root may lie 1e-9 of a cell's width beyond its face.
            let slack = 1e-8 * end.mises() + 1e-5;
            assert!(rate >= 0.0 && excess < slack, "{start:?} -> {end:?} in {dt}: {excess}");
            assert!(rate == 0.0 || excess > -slack, "{start:?} -> {end:?} in {dt}: {excess}");
            let relaxed = trial.mises() - end.mises();
            assert!((relaxed - 3.0 * G * dt * rate).abs() < 1e-11 * trial.mises());
            plastic += usize::from(rate > 0.0);
        }
        assert!(plastic > 5000, "{plastic}");
    }
}

#[test]
fn the_rate_does_not_oscillate_through_the_peak_and_the_softening() {
    let update = update(&support::known_model().model, ELASTICITY, BY_HOST, 2e-5);
    let mut point = Point::default();
    for step in 0..60_000 {
        point = point.after(&update, squeeze(2e-5), 1000.0);
        assert!(step < 1000 || (point.state[state::RATE] - 1.0).abs() < 0.01, "{step}: {point:?}");
    }
}

#[test]
fn an_unusable_point_is_reported_and_left_as_it_was() {
    let start = Point::random(&mut seeded());
    for (dt, bad) in [(0.0, f64::NAN), (1e-3, f64::NAN), (1e-3, f64::INFINITY)] {
        let update = update(&support::known_model().model, SOFTENING_ELASTICITY, BY_HOST, dt);
        for place in 0..16 {
            let (mut point, mut increment, mut temperature) = (start, squeeze(1e-3), 1000.0);
            *match place {
                0..6 => &mut increment[place],
                6..12 => &mut point.stress[place - 6],
                12 => &mut point.state[state::PLASTIC_STRAIN],
                13 => &mut point.state[state::RISE],
                14 => &mut point.state[state::TEMPERATURE],
                _ => &mut temperature,
            } = bad;
            let before = format!("{point:?}");
            let outcome =
                update.point(&increment, temperature, &mut point.stress, &mut point.state);
            assert_eq!(outcome, Err(UpdateError::UnusablePoint(0)), "{bad} in place {place}");
            assert_eq!(format!("{point:?}"), before);
        }
    }
}
