//! The exported VUMAT and VUHARD beside Fortran rivals, under one mock host, in blocks of 136.
//!
//!     cargo bench --bench stress_update [-- MODEL.flow]

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use flowstress::Model;
use flowstress::export::routines::{Routine, RoutineSettings, Stresses, export};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/stress_update");
const OPTIMISED: [&str; 4] = ["-O3", "-march=native", "-mprefer-vector-width=512", "-frecursive"];

fn gfortran(folder: &Path, arguments: &[&str]) {
    let status = Command::new("gfortran").current_dir(folder).args(OPTIMISED).args(arguments).status();
    assert!(status.expect("gfortran is installed; run scripts/test").success());
}

fn main() {
    let (model_path, scratch) = support::model_path();
    let (folder, model) = (scratch.path(), Model::open(&model_path).unwrap());
    let executable = std::env::current_exe().unwrap();
    let library = executable.parent().unwrap().display();
    let (rivals, host) = (format!("{SOURCES}/rivals.F90"), format!("{SOURCES}/host.F90"));
    for (routine, file) in [(Routine::Vumat, "vumat.f90"), (Routine::Vuhard, "vuhard.f90")] {
        let settings = RoutineSettings {
            routine,
            stresses: Stresses::Linked(None),
            units: Default::default(),
            number: None,
            model_path: model_path.clone(),
            output: file.into(),
        };
        std::fs::write(folder.join(file), export(&model, &settings).unwrap().source).unwrap();
    }

    for (precision, kind) in [("double", 8), ("single", 4)] {
        println!("\n{precision} precision");
        let implicit = format!("      implicit real({kind}) (a-h, o-z)\n");
        std::fs::write(folder.join("vaba_param.inc"), implicit).unwrap();
        let kind = format!("-DKIND={kind}");
        gfortran(folder, &["-c", "vumat.f90", "vuhard.f90"]);
        // With -ffast-math, exp, log and tanh come from the C library's vector versions.
        gfortran(folder, &["-c", &rivals, &kind, "-DNAMED(x)=x/**/_plain", "-o", "plain.o"]);
        gfortran(folder, &["-c", &rivals, &kind, "-DNAMED(x)=x/**/_vector", "-ffast-math", "-o", "vector.o"]);
        // Both exported files hold the same modules.
        let link = format!("-Wl,--allow-multiple-definition,-L{library},-rpath,{library}");
        let objects = ["vumat.o", "vuhard.o", "plain.o", "vector.o"];
        gfortran(folder, &[&["-fopenmp", &kind, &host, &link][..], &objects, &["-lflowstress", "-o", "host"]].concat());
        let range = model.tested.intervals().into_iter().flat_map(|ends| [ends.min, ends.max]);
        let status = Command::new(folder.join("host")).args(range.map(|end| end.to_string())).status();
        assert!(status.unwrap().success());
    }
}
