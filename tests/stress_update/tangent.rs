//! The consistent tangent against central differences, inside the volume and beyond its edges.

use crate::*;

#[test]
fn every_term_is_the_derivative_of_the_update() {
    let (model, mut random) = (&support::known_model().model, seeded());
    let (mut compared, mut kinks, mut plastic) = (0, 0, 0);
    for case in 0..4000 {
        let components = [Components::Four, Components::Six][case % 2];
        let shear = [Shear::Tensor, Shear::Engineering][case / 2 % 2];
        let (count, size) = (components as usize, decades(&mut random, -4.0, -1.0));
        let step = TimeStep { duration: size / decades(&mut random, -7.0, 6.0), components, shear };
        let solid = Solid::new(SOFTENING_ELASTICITY, BY_HOST).unwrap();
        let update = Update::new(model, solid, step).unwrap();
        let (start, increment) = (Point::random(&mut random), random_increment(&mut random, size));
        let temperature = random.random_range(100.0..1900.0);

        // The stresses and the heat rate, with a strain or (for 6) the temperature moved.
        let run = |input: usize, by: f64| {
            let (Point { mut stress, mut state }, mut increment) = (start, increment);
            let mut temperature = temperature;
            *increment.get_mut(input).unwrap_or(&mut temperature) += by;
            let stress = &mut stress[..count];
            update.point(&increment[..count], temperature, stress, &mut state).unwrap();
            let tangent = update.tangent(stress, &state).unwrap();
            ([stress, &[tangent.heat_rate][..]].concat(), tangent)
        };
        let (middle, tangent) = run(0, 0.0);
        plastic += usize::from(tangent.plastic_work > 0.0);
        for input in (0..count).chain([6]) {
            let (by, stresses, heat) = match input {
                6 => (1e-4, tangent.stress_by_temperature, tangent.heat_by_temperature),
                _ => (1e-6 * size, tangent.stiffness[input], tangent.heat_by_strain[input]),
            };
            let (less, more) = (run(input, -by).0, run(input, by).0);
            for (output, exact) in stresses[..count].iter().chain([&heat]).enumerate() {
                let (below, above) = (middle[output] - less[output], more[output] - middle[output]);
                // Rounding: the rate, and so the heat, has fewer good digits than the stress.
                let scale = if output < count { 1e5 * size + 100.0 } else { 100.0 * middle[count] };
                let slack = 1e-4 * above.abs() + 1e-13 * scale;
                // Across a cell's face the two sides differ, and there is no derivative.
                if (above - below).abs() > slack {
                    kinks += 1;
                    continue;
                }
                let error = (0.5 * (above + below) - exact * by).abs();
                assert!(
                    error <= slack,
                    "case {case}, {output} by {input}: {exact}, {}",
                    above / by
                );
                compared += 1;
            }
        }
    }
    assert!(kinks * 100 < compared && (2000..4000).contains(&plastic), "{kinks}, {plastic}");
}

#[test]
fn newton_with_it_finds_uniaxial_stress_in_a_few_iterations() {
    let model = &support::known_model().model;
    let (update, mut point) = (update(model, ELASTICITY, BY_HOST, 0.02), Point::default());
    for _ in 0..40 {
        let mut sideways = 0.0;
        let converged = (0..5).find_map(|_| {
            let end = point.after(&update, [-0.02, sideways, sideways, 0.0, 0.0, 0.0], 1000.0);
            let stiffness = update.tangent(&end.stress, &end.state).unwrap().stiffness;
            sideways -= end.stress[1] / (stiffness[1][1] + stiffness[2][1]);
            (end.stress[1].abs() < 1e-9).then_some(end)
        });
        point = converged.unwrap();
    }
    let by_hand = model.volume.stress(0.8 + point.stress[0] / 1e5, 1.0, 1000.0);
    approx::assert_relative_eq!(-point.stress[0], by_hand, max_relative = 1e-4);
}
