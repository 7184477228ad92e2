//! The flow-stress routines, linked and standalone, under a host that runs plain Newton from rate 0.

use crate::mock::Precision::{Double, Single};
use crate::mock::*;
use crate::support::{Folder, known_model, repository, succeed};
use crate::{SHEAR_MODULUS, assert_near, hand_stress};

/// From slower than any test to faster, in explicit and in implicit increments.
fn check(export: &str, precision: Precision) -> Host {
    let (host, model) = (Host::new(export, precision), &known_model().model);
    let is_standalone = export.contains("--standalone");
    for (size, steps) in [(1e-5, 400), (1e-3, 200), (0.2, 2)] {
        for rate in [1e-4, 0.05, 3.0, 500.0] {
            let increments = vec![[0.0, 0.0, 0.0, size * 0.75_f64.sqrt(), 0.0, 0.0]; 9];
            let job =
                Job { increments, steps, dt: size / rate, temperature: 1033.0, ..Job::for_hook() };
            let found = &host.run(&job)[8];
            assert!(found[OWN] <= 25.0, "{} iterations at rate {rate}", found[OWN]);

            let (strain, rate) = (found[STATE], found[STATE + 1]);
            let (law, flags) =
                (model.volume.eval(strain, rate, 1033.0), model.range_flags(strain, rate, 1033.0));
            let share = match (is_standalone, flags.is_inside()) {
                (false, _) => 1e-5,
                (true, true) => 0.01,
                (true, false) => 0.05,
            };
            assert_near(found[0], law.stress, share);
            if !export.starts_with("uflow") {
                assert_eq!(found[STATE + 2], f64::from(flags.0));
                assert_near(found[TANGENT + 2], law.by_temperature, 15.0 * share);
            }
            if !is_standalone {
                assert_near(found[TANGENT], law.by_strain, 1e-4);
                assert_near(found[TANGENT + 1], law.by_rate, 1e-4);
            }
        }
    }
    host.stops(&Job { temperature: f64::NAN, ..Job::for_hook() }, &["NaN"]);
    let log = succeed(&mut host.command(&Job { temperature: 0.0, states: 0, ..Job::for_hook() }));
    assert_eq!(log.matches("warning: a temperature of 0.000E+00 is outside").count(), 1);
    host
}

#[test]
fn linked_hooks_converge_on_the_librarys_stress() {
    for (export, precision) in
        [("vuhard", Single), ("vuhard", Double), ("uhard", Double), ("uflow", Double)]
    {
        let host = check(export, precision);
        stops(
            host.command(&Job::for_hook()).env("FLOWSTRESS_MODEL", "/absent/a.flow"),
            &["/absent/a.flow"],
        );
    }
}

#[test]
fn standalone_hooks_converge_with_nothing_linked() {
    check("uflow --standalone", Double);
    for (export, precision) in [("vuhard --standalone", Single), ("uhard --standalone", Double)] {
        let host = check(export, precision);
        assert!(!host.set_up.contains("Link"));
        let mut job = Job::for_hook();
        job.constants()[3] = 100.0;
        host.stops(&job, &["differ in units"]);
        let mut job = Job::for_hook();
        job.materials.push(("DIE", 2, job.materials[0].2.clone()));
        host.stops(&job, &["DIE is a second material"]);
    }
}

#[test]
fn uflow_has_the_jobs_units_and_time_scale_written_in() {
    let job = Job { dt: 1e-5, temperature: 1832.0, ..Job::for_hook() };
    // The mock host's modulus is a number, which here means ksi.
    let ksi = flowstress::units::MPA_PER_KSI;
    let by_hand = hand_stress(0.2, 1.0, 1000.0, 3.0 * SHEAR_MODULUS * ksi) / ksi;
    for (form, share) in [("", 1e-3), ("--standalone --tolerance 0.3", 4e-3)] {
        let host = Host::new(
            &format!("uflow --stress-unit ksi --temperature-unit F --time-scale 100 {form}"),
            Double,
        );
        assert_near(host.run(&job)[0][0], by_hand, share);
    }
}

#[test]
fn the_fortran_table_follows_the_library_and_its_derivatives_are_its_own() {
    let (folder, model) = (Folder::with_model(), &known_model().model);
    let spread = |i: i32, step: f64| (f64::from(i) * step).fract();
    let point = |i| {
        [
            1.1 * spread(i, 0.618_034),
            10_f64.powf(7.0 * spread(i, 0.414_214) - 4.0),
            600.0 + 800.0 * spread(i, 0.732_051),
        ]
    };
    let mut points: Vec<[f64; 3]> = (1..2000).map(point).collect();
    points.extend([[0.3, 0.0, 1003.3], [99.0, 1e9, -50.0], [0.3, f64::INFINITY, 9000.0]]);
    // Each point, then a small step along each axis.
    let step = |x: f64| 1e-9 * x.abs().max(1e-6);
    let nudged = |p: &[f64; 3], axis: usize| -> [f64; 3] {
        std::array::from_fn(|i| if i + 1 == axis { p[i] + step(p[i]) } else { p[i] })
    };
    let lines = points.iter().flat_map(|p| (0..4).map(|axis| nudged(p, axis))).chain([[
        f64::NAN,
        1.0,
        1000.0,
    ]]);
    let input = folder.write(
        "points.txt",
        lines.map(|[e, r, t]| format!("{e:e} {r:e} {t:e}\n")).collect::<String>(),
    );

    // Fixed form must hold at any line length and under a preprocessor.
    for (file, flags) in [
        ("t.f", "-ffixed-line-length-72"),
        ("t.F", "-ffixed-line-length-132"),
        ("t.f90", "-ffree-form"),
    ] {
        let report = folder.json(&format!("export model.flow --format fortran -o {file}"));
        succeed(
            folder
                .command("gfortran")
                .args(["-std=f95", "-Wall", "-Werror", flags, file, "-o", "table"])
                .arg(repository().join("tests/solvers/hosts/table.f90")),
        );
        let found = results(&succeed(
            folder.command(folder.path("table")).stdin(std::fs::File::open(&input).unwrap()),
        ));
        let stated = |key: &str| 0.01 * report["table"]["error"][key].as_f64().unwrap() + 1e-5;
        assert!(stated("inside_percent") < 0.0101);
        for (&[e, r, t], found) in points.iter().zip(found.chunks(4)) {
            let flags = model.range_flags(e, r, t);
            assert_eq!(found[0][4], f64::from(flags.0));
            let share =
                stated(if flags.is_inside() { "inside_percent" } else { "outside_percent" });
            assert_near(found[0][0], model.volume.stress(e, r, t), share);
            for (axis, x) in (1..4).zip([e, r, t]).filter(|(_, x)| x.is_finite()) {
                let change = found[axis][0] - found[0][0];
                assert!(
                    (change - found[0][axis] * step(x)).abs()
                        <= 1e-14 * found[0][0] + 1e-5 * change.abs()
                );
            }
        }
        let last = &found[found.len() - 1];
        assert!(last[..4].iter().all(|x| x.is_nan()) && last[4] == 64.0);
    }
}
