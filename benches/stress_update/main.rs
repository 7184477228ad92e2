//! The exported VUMAT and VUHARD beside Fortran rivals, under one mock host, in blocks of 136; the
//! routines that take one point; and every C entry point of the stress update.
//!
//!     cargo bench --bench stress_update [-- MODEL.flow]

mod entry_points;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use flowstress::export::{ExportSettings, Format, export_file};
use flowstress::{Choice, Model};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/stress_update");
const OPTIMISED: [&str; 4] = ["-O3", "-march=native", "-mprefer-vector-width=512", "-frecursive"];

fn gfortran(folder: &Path, arguments: &[&str]) {
    let status =
        Command::new("gfortran").current_dir(folder).args(OPTIMISED).args(arguments).status();
    assert!(status.expect("gfortran is installed; run scripts/test").success());
}

fn main() {
    let (model_path, scratch) = support::model_path();
    let (folder, model) = (scratch.path(), Model::open(&model_path).unwrap());
    let executable = std::env::current_exe().unwrap();
    let library = executable.parent().unwrap().display();
    let (rivals, host) = (format!("{SOURCES}/rivals.F90"), format!("{SOURCES}/host.F90"));
    entry_points::run(&model, &model_path);

    let standalone = ExportSettings { standalone: true, id: Some(2), ..Default::default() };
    let linked = ["vumat", "vuhard", "umat", "uhard", "uflow"]
        .map(|name| (name, name, ExportSettings::default()));
    for (format, file, settings) in linked.into_iter().chain([("uflow", "standalone", standalone)])
    {
        let output = folder.join(file).with_extension("f");
        export_file(&model_path, &output, Format::named(format).unwrap(), &settings).unwrap();
    }
    std::fs::write(folder.join("aba_param.inc"), "      implicit real(8) (a-h, o-z)\n").unwrap();
    gfortran(folder, &["-c", "umat.f", "uhard.f", "uflow.f", "standalone.f"]);
    // UFLOW's material is MAT1, and a second name needs a model of its own.
    std::fs::copy(&model_path, folder.join("MAT1.flow")).unwrap();
    std::fs::copy(&model_path, folder.join("BILLET.flow")).unwrap();

    for (precision, kind) in [("double", 8), ("single", 4)] {
        println!("\n{precision} precision");
        let implicit = format!("      implicit real({kind}) (a-h, o-z)\n");
        std::fs::write(folder.join("vaba_param.inc"), implicit).unwrap();
        let kind = format!("-DKIND={kind}");
        gfortran(folder, &["-c", "vumat.f", "vuhard.f"]);
        // gfortran finds the C library's vector exp, log and tanh by a file that -nostdinc hides.
        gfortran(
            folder,
            &["-c", &rivals, &kind, "-DNAMED(x)=x/**/_plain", "-nostdinc", "-o", "plain.o"],
        );
        gfortran(
            folder,
            &["-c", &rivals, &kind, "-DNAMED(x)=x/**/_vector", "-ffast-math", "-o", "vector.o"],
        );
        // The exported files hold the same modules.
        let link = format!("-Wl,--allow-multiple-definition,-L{library},-rpath,{library}");
        let objects = [
            "vumat.o",
            "vuhard.o",
            "umat.o",
            "uhard.o",
            "uflow.o",
            "standalone.o",
            "plain.o",
            "vector.o",
        ];
        gfortran(
            folder,
            &[&["-fopenmp", &kind, &host, &link][..], &objects, &["-lflowstress", "-o", "host"]]
                .concat(),
        );
        let range = model.tested.intervals().into_iter().flat_map(|ends| [ends.min, ends.max]);
        let mut host = Command::new(folder.join("host"));
        // Cargo's library path may hold a stale library.
        host.env("FLOWSTRESS_DIR", folder).env_remove("LD_LIBRARY_PATH");
        let output = host.args(range.map(|end| end.to_string())).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let table = String::from_utf8_lossy(&output.stdout);
        table
            .lines()
            .filter(|line| !line.starts_with("flowstress:"))
            .for_each(|line| println!("{line}"));
    }
}
