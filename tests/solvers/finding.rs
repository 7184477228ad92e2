//! How a running routine finds each material's model.

use std::process::Command;

use flowstress::fit::Method;

use crate::assert_near;
use crate::mock::Precision::Double;
use crate::mock::*;
use crate::support::*;

/// Saves a material twice as strong as the known one.
fn save_stronger(folder: &Folder, file: &str) {
    let curves = curves_of(|e, r, t| 2.0 * known_stress(e, r, t), &TEMPERATURES, &RATES);
    fit_with(curves, &settings(Method::Arrhenius)).save(folder.path(file)).unwrap();
}

fn job_with(names: &[(&'static str, u32)]) -> Job {
    let mut job = Job { threads: 8, block: 1, steps: 50, ..Job::shear() };
    job.increments = vec![job.increments[0]; 8];
    job.materials =
        names.iter().map(|&(name, number)| (name, number, job.materials[0].2.clone())).collect();
    job
}

/// Each material's stress. All its points must agree.
fn stresses(command: &mut Command) -> Vec<f64> {
    let all = results(&succeed(command));
    assert!(all.chunks(8).all(|points| points.iter().all(|point| *point == points[0])));
    all.chunks(8).map(|points| points[0][3]).collect()
}

#[test]
fn materials_are_found_by_name_or_variable_under_concurrent_first_calls() {
    let host = Host::new("vumat", Double);
    std::fs::create_dir(host.folder.path("elsewhere")).unwrap();
    save_stronger(&host.folder, "elsewhere/Die-Steel.flow");
    let (elsewhere, stronger) =
        (host.folder.path("elsewhere"), host.folder.path("elsewhere/Die-Steel.flow"));
    let (one, two) = (job_with(&[("ANY", 1)]), job_with(&[("MODEL", 1), ("DIE-STEEL", 2)]));

    // Solvers run in a scratch folder. A lone material gets the exported model, whatever its name.
    let weak = stresses(host.command(&one).current_dir("/"))[0];
    let strong = stresses(host.command(&one).env("FLOWSTRESS_MODEL", &stronger))[0];
    assert_near(strong, 2.0 * weak, 0.02);
    for _ in 0..10 {
        let log = succeed(host.command(&two).env("FLOWSTRESS_DIR", &elsewhere));
        assert_eq!(log.matches(": loaded /").count(), 2, "each is loaded once: {log}");
        assert_eq!(stresses(host.command(&two).env("FLOWSTRESS_DIR", &elsewhere)), [weak, strong]);
    }
    assert_eq!(stresses(host.command(&two).current_dir(&elsewhere)), [weak, strong]);
    assert_eq!(
        stresses(host.command(&two).env("FLOWSTRESS_MODEL_DIE_STEEL", &stronger)),
        [weak, strong]
    );

    // A second name must not quietly get the first one's alloy.
    host.stops(&two, &["would both get", "FLOWSTRESS_MODEL_DIE_STEEL"]);
    stops(host.command(&one).env("FLOWSTRESS_DIR", "/absent"), &["/absent/ANY.flow"]);
    host.folder.write("any.flow", "not a model");
    host.stops(&one, &["any.flow", "not a flowstress model"]);
    host.folder.write("ANY.flow", "");
    host.stops(&one, &["differ only in letter case"]);
    std::fs::remove_file(host.folder.path("model.flow")).unwrap();
    host.stops(
        &job_with(&[("OTHER", 1)]),
        &["/OTHER.flow", "/model.flow", "FLOWSTRESS_MODEL_OTHER"],
    );
}

#[test]
fn numbered_materials_have_names_too() {
    for format in ["usermat", "umat41", "luser01"] {
        let host = Host::new(format, Double);
        save_stronger(&host.folder, "mat120.flow");
        let mut job = job_with(&[("", 7), ("", 120)]);
        if format != "usermat" {
            job.materials.iter_mut().for_each(|(_, number, deck)| deck[6] = f64::from(*number));
        }
        let found = stresses(&mut host.command(&job));
        assert_near(found[1], 2.0 * found[0], 0.02);
    }
}

#[test]
fn two_openradioss_cards_as_printed_get_their_own_alloys() {
    let host = Host::new("luser01", Double);
    let printed = |number: u32| -> Vec<f64> {
        let options = format!("--id {number} --temperature-unit C -o other.f");
        let set_up = host.folder.run(&format!("export model.flow --format luser01 {options}"));
        let filled = set_up.replace("<E>", "1e5").replace("<nu>", "0.3");
        let card = filled.lines().skip_while(|line| *line != "<density>").skip(1).take(2);
        card.flat_map(|line| line.split(", ")).map(|field| field.parse().unwrap()).collect()
    };
    let mut job = job_with(&[("", 1), ("", 2)]);
    job.materials.iter_mut().for_each(|(_, number, deck)| *deck = printed(*number));
    host.stops(&job, &["MAT1", "MAT2", "would both get"]);
    save_stronger(&host.folder, "MAT2.flow");
    let found = stresses(&mut host.command(&job));
    assert_near(found[1], 2.0 * found[0], 0.02);

    for no_number in [0.0, -2.0, 1.5] {
        job.materials[1].2[6] = no_number;
        host.stops(&job, &["set constant 7"]);
    }
}
