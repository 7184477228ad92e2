//! Two blows with a pause, through every routine that has a memory.

use flowstress::simulation::{Pass, Schedule};

use crate::mock::Precision::{Double, Single};
use crate::mock::{Host, Job, STATE};
use crate::support::{C_MN, Folder, remembering};
use crate::{SHEAR_MODULUS, assert_near};

fn folder() -> Folder {
    let folder = Folder::new();
    remembering(C_MN).save(folder.path("model.flow")).unwrap();
    folder
}

/// Strains of 0.15 and 0.05 at 1 /s, with 2 s between them.
fn two_blows(mut job: Job) -> Job {
    (job.steps, job.pause, job.states) = (2200, [151, 2150], 64);
    job
}

/// The last stress of the same passes at a point. Elastic strain takes a little off each.
fn scheduled() -> f64 {
    let pass = |strain: f64| Pass {
        strain: strain - 100.0 / (3.0 * SHEAR_MODULUS) * f64::from(strain < 0.1),
        rate: 1.0,
        temperature: 1000.0,
        pause: 2.0,
    };
    let results =
        Schedule::new(vec![pass(0.15), pass(0.05)]).unwrap().run(&remembering(C_MN).model);
    let without = crate::support::known_model().model.volume.stress(0.2, 1.0, 1000.0);
    assert!(results[1].last_stress < 0.92 * without);
    results[1].last_stress
}

#[test]
fn every_whole_material_softens_in_a_pause() {
    let hosts = [
        ("vumat", Single),
        ("vumat", Double),
        ("umat", Double),
        ("usermat", Double),
        ("umat41", Single),
        ("umat41", Double),
        ("luser01", Double),
    ];
    for (format, precision) in hosts {
        let host = Host::in_folder(folder(), "model.flow", format, precision);
        let mut job = two_blows(Job::shear());
        let found = &host.run(&job)[0];
        assert_near(found[3] * 3_f64.sqrt(), scheduled(), 0.005);
        assert_near(found[STATE], 0.2, 0.01);
        job.states = 16;
        if !["umat41", "luser01"].contains(&format) {
            let needed = if precision == Single { "49" } else { "22" };
            assert!(host.set_up.contains(needed), "{}", host.set_up);
            host.stops(&job, &[&format!("declare {needed}")]);
        }
    }
}

#[test]
fn every_hardening_routine_softens_in_a_pause() {
    for (format, precision) in
        [("vuhard", Single), ("vuhard", Double), ("uhard", Double), ("uflow", Double)]
    {
        let host = Host::in_folder(folder(), "model.flow", format, precision);
        assert_near(host.run(&two_blows(Job::for_hook()))[0][0], scheduled(), 0.005);
    }
}

#[test]
fn a_routine_that_has_no_room_for_a_history_stops() {
    for (format, job) in [("uflow", Job::for_hook()), ("umat41", Job::shear())] {
        let host = Host::new(format, Double);
        remembering(C_MN).save(host.folder.path("model.flow")).unwrap();
        host.stops(&job, &["has kinetics"]);
    }
    folder().refuses("export model.flow --format vuhard --standalone -o r.f", &["would lose"]);
}
