//! The routines that are whole materials, each under its mock host.

use crate::mock::Precision::{Double, Single};
use crate::mock::*;
use crate::support::succeed;
use crate::{POISSON, SHEAR_MODULUS, YOUNG, assert_near, hand_stress, reference};

/// Points that strain in all directions, from elastic to far past the fastest test.
fn mixed_job(components: usize) -> Job {
    let increment = |point: i32| {
        let size = 1e-8 * 1.5_f64.powi(point);
        std::array::from_fn(|i| {
            if i < components {
                size * (f64::from(7 * point + 1) * (i + 1) as f64).sin()
            } else {
                0.0
            }
        })
    };
    let mut job = Job {
        increments: (0..37).map(increment).collect(),
        components,
        steps: 30,
        warming: 2.0,
        ..Job::shear()
    };
    job.constants().splice(7.., [2.0, 900.0, 120e3, 0.3, 1200.0, 80e3, 0.36]);
    job
}

/// What every such routine must do. Returns the results of the mixed job's last point.
fn check(format: &str, precision: Precision) -> (Host, Vec<f64>) {
    let host = Host::new(format, precision);

    // A wrong factor on shear, or a wrong order, shows against a value by hand.
    let shear = |component| {
        std::array::from_fn(|i| f64::from(i == component) * Job::shear().increments[0][3])
    };
    let by_hand = hand_stress(0.2, 1.0, 1000.0, 3.0 * SHEAR_MODULUS) / 3_f64.sqrt();
    let job = Job { increments: (3..6).map(shear).collect(), ..Job::shear() };
    for (found, component) in host.run(&job).iter().zip(3..6) {
        assert_near(found[component], by_hand, 1e-3);
        assert_eq!(found[..6].iter().filter(|&&stress| stress != 0.0).count(), 1);
    }

    // The same job in Pa, kelvin and milliseconds, run 100 times too fast.
    let mut job = Job { dt: 1e-2, temperature: 1273.15, ..Job::shear() };
    job.constants().splice(..4, [2.0, 12.0, 22.0, 100.0]);
    job.constants()[9] *= 1e6;
    assert_near(host.run(&job)[0][3], 1e6 * by_hand, 1e-3);

    let mut last = Vec::new();
    for components in [4, 6] {
        let job = mixed_job(components);
        let (all, share) = (host.run(&job), if precision == Single { 2e-5 } else { 1e-11 });
        for (point, found) in all.iter().enumerate() {
            let (stress, state, tangent, work) = reference(&job, point);
            let scale = stress.iter().fold(0.0, |most, s| s.abs().max(most));
            (0..6).for_each(|i| {
                assert!((found[i] - stress[i]).abs() <= share * scale, "{point}: {found:?}")
            });
            (0..5).for_each(|i| assert_near(found[STATE + i], state[i], 100.0 * share));
            if format != "umat41" {
                assert_near(found[PLASTIC_WORK], work, 100.0 * share);
            }
            let entries = (0..components).flat_map(|j| (0..components).map(move |i| (i, j)));
            for (i, j) in entries.filter(|_| !matches!(format, "vumat" | "luser01")) {
                assert!(
                    (found[TANGENT + 6 * j + i] - tangent.stiffness[j][i]).abs()
                        <= 10.0 * share * YOUNG
                );
            }
        }
        for (block, threads) in [(1, 1), (9, 4)] {
            assert_eq!(host.run(&Job { block, threads, ..job.clone() }), all, "blocks of {block}");
        }
        last = all[all.len() - 1].clone();
    }

    // In no time nothing flows.
    let job = Job { dt: 0.0, steps: 3, ..Job::shear() };
    assert_near(host.run(&job)[0][3], 6.0 * SHEAR_MODULUS * job.increments[0][3], 1e-6);

    // A temperature that was never set gives a finite stress, a flag and one warning.
    let log = succeed(&mut host.command(&Job { temperature: 0.0, ..Job::shear() }));
    assert_eq!(log.matches("warning: a temperature of 0.000E+00 is outside").count(), 1);
    assert!(results(&log)[0][3].is_finite() && results(&log)[0][STATE + 2] as i32 & 16 != 0);

    // So do kelvin taken for Celsius, and a time scale that was forgotten. A sound job has none.
    let log = succeed(&mut host.command(&Job { temperature: 1273.15, dt: 1e-5, ..Job::shear() }));
    assert!(log.contains("in the declared unit?") && log.contains("time scale declared?"), "{log}");
    let log = succeed(&mut host.command(&Job::shear()));
    assert!(!log.contains("warning") && log.matches("model.flow\n").count() == 1, "{log}");

    let mut undeclared = Job::shear();
    undeclared.constants()[1] = 0.0;
    host.stops(&undeclared, &["0 is not a temperature unit", "12 (K)"]);
    stops(
        host.command(&Job::shear()).env("FLOWSTRESS_MODEL", "/absent/alloy.flow"),
        &["/absent/alloy.flow"],
    );
    (host, last)
}

fn with_nan() -> Job {
    Job { increments: vec![[f64::NAN; 6]], ..Job::shear() }
}

fn plane_stress() -> Job {
    Job { components: 3, ..Job::shear() }
}

#[test]
fn vumat() {
    for precision in [Single, Double] {
        let (host, _) = check("vumat", precision);
        let found = &host.run(&Job::shear())[0];
        // The start-up call's answer to an engineering shear of 1.
        assert_near(found[TANGENT + 21], SHEAR_MODULUS, 1e-6);
        assert_near(
            found[OWN],
            found[PLASTIC_WORK] + found[3].powi(2) / (2.0 * SHEAR_MODULUS),
            2e-3,
        );

        host.stops(&with_nan(), &["NaN"]);
        let needed = if precision == Single { "declare 15" } else { "declare 5" };
        host.stops(&Job { states: 4, ..Job::shear() }, &["4 state variables", needed]);
        let mut undeclared = Job { components: 4, ..Job::shear() };
        undeclared.constants()[6] = 0.0;
        host.stops(&undeclared, &["plane stress", "constant 7"]);

        let mut adiabatic = Job::shear();
        adiabatic.constants()[5] = 5.0;
        let hot = &host.run(&adiabatic)[0];
        assert_near(hot[STATE + 4], 0.9 * hot[PLASTIC_WORK] / 5.0, 1e-6);
        assert!(hot[3] < found[3]);
    }
}

#[test]
fn umat() {
    let (host, last) = check("umat", Double);
    assert_near(last[OWN], reference(&mixed_job(6), 36).2.heat_rate, 1e-9);
    let cut = &host.run(&with_nan())[0];
    assert_eq!((cut[CUT_BACK], &cut[..TANGENT]), (0.25, &[0.0; TANGENT][..]));
    host.stops(&plane_stress(), &["plane stress"]);

    let mut job = Job::shear();
    job.constants()[0] = 2.0;
    host.stops(&job, &["100000 Pa is no metal's"]);
    let mut job = Job::shear();
    job.constants().extend([1200.0, 8e4, 0.3]);
    host.stops(&job, &["constant 12", "number of rows"]);
    job.constants().truncate(10);
    host.stops(&job, &["has 10 constants", "11"]);
}

#[test]
fn usermat() {
    let (host, _) = check("usermat", Double);
    let found = &host.run(&Job::shear())[0];
    assert_near(found[OWN], 3_f64.sqrt() * found[STATE], 1e-9);
    let cut = &host.run(&with_nan())[0];
    assert_eq!((cut[CUT_BACK], &cut[SHEAR_STIFFNESS..]), (0.25, &[SHEAR_MODULUS; 2][..]));
    host.stops(&plane_stress(), &["plane stress"]);

    // The shear stiffness stays the elastic one while the metal flows, at any temperature.
    let rows = [[900.0, 120e3, 0.3], [1000.0, 100e3, 0.32], [1200.0, 80e3, 0.36]];
    for [temperature, young, poisson] in
        [[800.0, 120e3, 0.3], [950.0, 110e3, 0.31], [1150.0, 85e3, 0.35], [1300.0, 80e3, 0.36]]
    {
        let mut job = Job { temperature, ..Job::shear() };
        job.constants().splice(7.., [&[3.0], rows.as_flattened()].concat());
        for &found in &host.run(&job)[0][SHEAR_STIFFNESS..] {
            assert_near(found, young / (2.0 * (1.0 + poisson)), 1e-12);
        }
    }
}

#[test]
fn umat41_its_vector_form_and_their_tangents() {
    for precision in [Single, Double] {
        let (host, _) = check("umat41", precision);
        host.stops(&plane_stress(), &["shells", "T E R M I N A T I O N"]);
        host.stops(&with_nan(), &["NaN"]);
    }
}

#[test]
fn luser01() {
    let (host, _) = check("luser01", Double);
    let wave_modulus = YOUNG * (1.0 - POISSON) / ((1.0 + POISSON) * (1.0 - 2.0 * POISSON));
    assert_near(host.run(&Job::shear())[0][OWN], wave_modulus, 1e-12);
    host.stops(&with_nan(), &["NaN"]);
}
