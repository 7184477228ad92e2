//! `flowstress export` for user routines: its files, its set-up notes and its refusals.

use std::process::Command;

use flowstress::Choice;
use flowstress::export::{ExportSettings, Format, export_file};
use serde_json::json;

use crate::mock::Precision::Double;
use crate::mock::*;
use crate::support::*;

#[test]
fn any_path_name_and_note_stay_text() {
    let folder = Folder::new();
    let deep = format!("it's a \\ \"Größe\" & 100% !{{name}} {}/*", "long ".repeat(30));
    std::fs::create_dir_all(folder.path(&deep)).unwrap();
    let mut fitted = known_model().clone();
    fitted.model.material.name = "x\n      stop 9\n/* {data} \\".to_owned();
    fitted.model.material.note = format!("$omp barrier\r      end &\n#error\n{}", "钢".repeat(200));
    let path = format!("{deep}/7 ä.flow");
    fitted.save(folder.path(&path)).unwrap();

    let host = Host::in_folder(folder, &path, "umat", Double);
    assert!(host.set_up.contains("*MATERIAL, NAME=M_7__\n"), "{}", host.set_up);
    assert!(host.run(&Job::shear())[0][3] > 0.0);
    for file in ["routine.F", "routine.F90"] {
        for format in ["umat", "uhard --standalone"] {
            succeed(host.folder.tool(&format!("export --format {format} -o {file}")).arg(&path));
            succeed(host.folder.command("gfortran").args([
                "-ffixed-line-length-132",
                "-Werror",
                "-c",
                file,
            ]));
        }
    }
}

#[test]
fn the_note_has_the_jobs_constants_and_nothing_unfilled() {
    let folder = Folder::with_model();
    for format in ["vuhard", "uhard", "vumat", "umat", "umat41", "luser01", "ccx-umat", "usermat"] {
        let units = "--stress-unit Pa --temperature-unit K --time-scale 250";
        let summary = folder.json(&format!("export model.flow --format {format} {units} -o r.f"));
        let note = summary["set_up"].as_str().unwrap();
        assert!(
            note.contains("2, 12, 21, 250")
                && note.contains("libflowstress") | note.contains("-lflowstress"),
            "{note}"
        );
        assert!(!note.contains('{'), "{note}");
        let source = folder.text("r.f");
        assert!(source.starts_with("! Material: Invented steel"));
        assert!(source.lines().all(|line| line.len() <= 72 || line.starts_with('!')));
    }
}

#[test]
fn every_linked_routine_is_fortran_2003_in_both_forms() {
    let folder = Folder::with_model();
    write_include_files(&folder, Double);
    let strict = |source: &std::path::Path| {
        succeed(folder.command("gfortran").args(["-std=f2003", "-fsyntax-only", "-I."]).arg(source))
    };
    strict(&repository().join("tests/solvers/hosts/radioss_modules.f90"));
    for format in [
        "uflow", "vuhard", "uhard", "vumat", "umat", "umat41", "luser01", "ccx-umat", "usermat",
        "fortran",
    ] {
        for file in ["r.f", "r.f90"].iter().take(if format == "uflow" { 1 } else { 2 }) {
            folder.run(&format!("export model.flow --format {format} -o {file}"));
            strict(file.as_ref());
        }
    }
    for example in ["flowstress", "flowstress_host", "lookup"] {
        strict(&repository().join(format!("fortran_examples/{example}.f90")));
    }
}

/// Only Intel's compilers read the directives, so their text is what can be checked.
#[test]
fn usermat_is_renamed_on_windows_only() {
    let folder = Folder::with_model();
    for file in ["r.f", "r.f90"] {
        folder.run(&format!("export model.flow --format usermat -o {file}"));
        let source = folder.text(file);
        let directives: Vec<_> = source.lines().filter(|line| line.contains("DEC$")).collect();
        let alias = r#"!DEC$ ATTRIBUTES DLLEXPORT, ALIAS:"USERMAT" :: usermat"#;
        assert_eq!(directives, ["!DEC$ IF DEFINED(_WIN32)", alias, "!DEC$ ENDIF"]);
    }
}

#[test]
fn the_abaqus_link_lines_extend_a_list_a_tuple_or_a_string() {
    for (system, library, added) in [
        (
            "Linux",
            "/opt/Ann's lib",
            json!(["/opt/Ann's lib/libflowstress.so", "-Wl,-rpath,/opt/Ann's lib"]),
        ),
        ("Windows", r"C:\Users\O'Neil\new lib", json!([r"C:\Users\O'Neil\new lib\flowstress.lib"])),
    ] {
        let settings =
            ExportSettings { library_folder: Some(library.into()), ..Default::default() };
        let (folder, vumat) = (Folder::with_model(), Format::named("vumat").unwrap());
        let exported =
            export_file(&folder.path("model.flow"), &folder.path("r.f"), vumat, &settings);
        let set_up = exported.unwrap().to_string();
        let line = set_up.lines().find(|line| line.contains(&format!("# {system}"))).unwrap();
        for start in ["['link', '%F']", "('link', '%F')", "'link %F'"] {
            let script = format!(
                "import json, shlex\nlink_sl = {start}\n{line}\n\
                 assert type(link_sl) is type({start})\n\
                 words = shlex.split(link_sl) if type(link_sl) is str else list(link_sl)\n\
                 print(json.dumps([words[:2], words[2:]]))"
            );
            let words = succeed(Command::new("python3").args(["-W", "error", "-c", &script]));
            assert_eq!(words.parse::<serde_json::Value>().unwrap(), json!([["link", "%F"], added]));
        }
    }
}

#[test]
fn several_deform_routines_link_into_one_engine() {
    let folder = Folder::with_model();
    folder.run("export model.flow --format uflow --standalone -o one.f");
    folder.run("export model.flow --format uflow --standalone --id 2 -o two.f");
    folder.run("export model.flow --format uflow --id 3 -o three.f");
    succeed(folder.command("gfortran").args([
        "-shared",
        "-fPIC",
        "one.f",
        "two.f",
        "three.f",
        "-o",
        "engine.so",
    ]));
    let symbols = succeed(folder.command("nm").arg("engine.so"));
    assert!(["T uflow1_", "T uflow2_", "T uflow3_"].iter().all(|symbol| symbols.contains(symbol)));
}

#[test]
fn options_that_would_be_ignored_are_refused() {
    let folder = Folder::with_model();
    for (options, phrase) in [
        ("vumat --standalone", "it is for --format uflow, vuhard, uhard"),
        ("csv --standalone", "it is for --format uflow"),
        ("vuhard --tolerance 0.5", "add --standalone"),
        ("uflow --units english", "--stress-unit"),
        ("fortran --interpolation log", "--interpolation does not apply"),
        ("vumat --id 2", "by its name"),
        ("uflow --id 101", "from 1 to 100"),
        ("ccx-umat --rate 1", "--rate does not apply"),
        ("umat --time-scale 0", "--time-scale is 0"),
    ] {
        folder.refuses(&format!("export model.flow -o r.f --format {options}"), &[phrase]);
    }
    folder.refuses("export model.flow -o model.flow --format umat", &["would be lost"]);
    folder.refuses("export model.flow -o r.f90 --format uflow", &["fixed form"]);
    assert!(!folder.path("r.f").exists());
}
