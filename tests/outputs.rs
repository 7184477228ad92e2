//! Nothing is lost: what each output may replace, and what an interruption leaves.

mod support;

use std::fs;

use flowstress::files::OutputKind::{self, *};
use flowstress::files::output_kind;
use support::*;

const LOST: [&str; 3] = ["out", "would be lost", "--force"];

/// Each command up to the name of its output, and the kind of that.
fn commands() -> Vec<(String, OutputKind)> {
    let simulate = "simulate model.flow --temperature 1000 --rate 1 --elements 9 --reduction 0.1";
    let export = "export model.flow --format";
    let coarse = "--tolerance 10 --outside-tolerance 50 -o";
    vec![
        ("fit curves.csv --method arrhenius --no-validation --tolerance 5 -o".into(), Model),
        ("tabulate model.flow --tolerance 5 -o".into(), Model),
        ("share model.flow -o".into(), Model),
        ("inspect curves.csv -o".into(), Curves),
        ("inspect curves.csv --as-is -o".into(), Curves),
        ("inspect curves.csv --report".into(), Report),
        ("report model.flow -o".into(), Report),
        (format!("{simulate} --report"), Report),
        (format!("{simulate} -o"), Loads),
        (format!("{simulate} --shape"), Shape),
        (format!("{simulate} --fields"), Fields),
        (format!("{export} csv {coarse}"), CsvTable),
        (format!("{export} csv --temperature-unit K {coarse}"), CsvTable),
        (format!("{export} deform {coarse}"), DeformTable),
        (format!("{export} abaqus {coarse}"), AbaqusTable),
        (format!("{export} ls-dyna {coarse}"), LsDynaTable),
        (format!("{export} ansys {coarse}"), AnsysTable),
        (format!("{export} calculix --rate 1 {coarse}"), CalculixTable),
        (format!("{export} radioss -o"), RadiossCard),
        (format!("{export} vtk -o"), VtkGrid),
        (format!("{export} umat -o"), Routine),
        (format!("{export} uflow --standalone {coarse}"), Routine),
    ]
}

#[test]
fn an_output_replaces_only_an_empty_file_or_its_own_kind() {
    let folder = Folder::with_model();
    let measurements = folder.read("curves.csv");
    let mut earlier: Vec<(OutputKind, Vec<u8>)> = Vec::new();
    for (command, kind) in commands() {
        let command = format!("{command} out");
        let others = earlier.iter().filter(|(other, _)| *other != kind).map(|(_, bytes)| bytes);
        for kept in others.chain([&measurements]) {
            folder.write("out", kept);
            folder.refuses(&command, &LOST);
            assert!(folder.read("out") == *kept, "{command}");
        }
        folder.run(&format!("{command} --force"));
        let written = folder.read("out");
        assert_eq!(output_kind(&written), Some(kind), "{command}");
        folder.run(&command);
        folder.write("out", "");
        folder.run(&command);
        assert!(folder.read("out") == written, "--force changes the result of {command}");
        earlier.push((kind, written));
    }
    let printed = folder.run("eval model.flow --strain 0.3 --rate 1 --temperature 1000");
    assert_eq!(output_kind(printed.as_bytes()), Some(Evaluation));
}

#[test]
fn a_wildcard_after_a_forgotten_output_name_loses_no_file() {
    let folder = Folder::with_model();
    let original = folder.read("curves.csv");
    folder.write("out.csv", &original);
    for command in
        ["fit -o", "inspect -o", "inspect --report", "compare --report", "verify --report"]
    {
        folder.refuses(&format!("{command} out.csv curves.csv"), &LOST);
    }
    assert!(folder.read("out.csv") == original);
}

#[test]
fn a_refusal_comes_before_any_input_is_read_or_output_written() {
    let folder = Folder::new();
    for name in ["curves.csv", "model.flow", "out"] {
        folder.write(name, "unreadable");
    }
    for (command, _) in commands() {
        folder.refuses(&format!("{command} out"), &LOST);
    }
    folder.refuses("inspect curves.csv -o new.csv --write-manifest out", &["your edits"]);
    assert!(!folder.path("new.csv").exists());
}

#[test]
fn users_files_that_resemble_outputs_are_theirs() {
    let tidy = "temperature_C,strain_rate_per_s,strain,stress_MPa";
    let further = "test,measured_temperature_C,measured_rate_per_s,test_type,diameter_mm,\
                   height_mm,corrections,material";
    for text in [
        &format!("# Material: C45\n# Tested: in May\n{tidy}\n900,1,0.1,80\n"),
        &format!("{tidy},{further}\n900,1,0.1,80,a,,,compression,10,15,,C45\n"),
        "radius_mm,height_mm\n0,2.4\n6.1,2.4\n6.5,0\n6.2,-2.4\n0,-2.4\n",
        "time_s,stroke_mm,load_N\n0,0,0\n",
        "*\r\n*  DEFORM MATERIAL KEYWORD FILE\r\n*\r\nUNIT 1\r\n",
        "*HEADING\n** Material: C45\n** Written by flowstress 0.1.0\n*MATERIAL, NAME=C45\n",
        "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\"><title>flowstress",
    ] {
        assert_eq!(output_kind(text.as_bytes()), None, "{text}");
    }
}

#[test]
fn an_export_that_the_user_has_changed_is_kept() {
    let folder = Folder::with_model();
    for (format, old, new) in [
        (
            "uflow",
            "      end module flowstress_host\n",
            "      end module\n      SUBROUTINE MINE\n",
        ),
        ("radioss", "&RHO", "7E-9"),
        ("calculix --rate 1", "*PLASTIC\n", "*PLASTIC\n** checked\n"),
    ] {
        let command = format!("export model.flow --format {format} -o out");
        folder.run(&format!("{command} --force"));
        let edited = folder.text("out").replace(old.trim_start(), new.trim_start());
        folder.write("out", &edited);
        folder.refuses(&command, &["changed after its export", "--force"]);
        assert_eq!(folder.text("out"), edited);
    }
}

#[test]
fn outputs_of_the_first_release_are_recognised() {
    let released = repository().join("tests/released");
    let kind_of = |name: &str| output_kind(&fs::read(released.join(name)).unwrap());
    assert_eq!(kind_of("format-1/hybrid.flow"), Some(Model));
    let kinds = [
        Curves,
        Report,
        Loads,
        Shape,
        Fields,
        CsvTable,
        DeformTable,
        AbaqusTable,
        LsDynaTable,
        AnsysTable,
        CalculixTable,
        RadiossCard,
        VtkGrid,
        Routine,
    ];
    for kind in kinds {
        assert_eq!(kind_of(&format!("beginnings-0.1.0/{kind:?}")), Some(kind));
    }
    let folder = Folder::with_model();
    fs::copy(released.join("beginnings-0.1.0/Routine"), folder.path("out")).unwrap();
    folder.run("export model.flow --format umat -o out");
}

#[test]
fn a_copy_of_a_keyword_file_is_replaced_while_it_holds_nothing_of_its_own() {
    let folder = Folder::with_model();
    let own = "UNIT 1\nMTNAME 1\nSteel\nFSTRES 1 3\n2 2 2\n0 1\n1 10\n900 1000\n\
               90 95 120 125 60 65 80 85\nYOUNG 1 0 1.2E5\n";
    folder.write("mine.key", own);
    let command = "export model.flow --format deform --into mine.key -o out --tolerance";
    folder.run(&format!("{command} 10"));
    folder.run(&format!("{command} 20"));
    folder.refuses("export model.flow --format deform -o out", &LOST);
    for kept in [folder.text("out").replace("1.2E5", "1.3E5"), own.replace("90 95", "91 96")] {
        folder.write("out", kept);
        folder.refuses(&format!("{command} 10"), &LOST);
    }
}

#[test]
fn force_replaces_no_input_and_no_read_only_file() {
    let folder = Folder::with_model();
    folder.refuses("inspect curves.csv -o ./curves.csv --force", &["also an input"]);
    folder.refuses("share model.flow -o model.flow --force", &["also an input"]);

    let path = folder.write("out", folder.read("model.flow"));
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    for (command, _) in commands() {
        folder.refuses(&format!("{command} out --force"), &["read-only", "make it writable"]);
    }
    folder.refuses("tabulate out -o out", &["read-only"]);
    assert!(known_model().save(&path).is_err());
    assert!(folder.read("out") == folder.read("model.flow"));
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_their_targets() {
    let folder = Folder::with_model();
    folder.write("empty", "");
    for (target, link) in [("curves.csv", "out"), ("empty", "link")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.refuses("share model.flow -o out", &LOST);
    folder.refuses("inspect curves.csv -o out --force", &["also an input"]);
    folder.refuses("inspect curves.csv -o link --report empty", &["name them apart"]);
    folder.run("share model.flow -o link");
    assert_eq!(output_kind(&folder.read("empty")), Some(Model));
}

#[cfg(unix)]
#[test]
fn pipes_and_standard_output_are_written_to() {
    let folder = Folder::with_model();
    folder.run("inspect curves.csv -o expected.csv");
    let expected = folder.text("expected.csv");
    let command = "inspect curves.csv -o /dev/stdout";
    assert!(folder.run(command).starts_with(&expected));

    for earlier in ["", "an earlier job\n"] {
        let log = fs::File::options().append(true).open(folder.write("log", earlier)).unwrap();
        succeed(folder.tool(command).stdout(log));
        assert!(folder.text("log").starts_with(&format!("{earlier}{expected}")));
    }

    succeed(folder.command("mkfifo").arg("pipe"));
    let pipe = folder.path("pipe");
    let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
    folder.run("inspect curves.csv -o pipe");
    assert_eq!(reader.join().unwrap(), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_during_a_write_ends_the_tool_and_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::with_model();
    fs::create_dir(folder.path("results")).unwrap();
    for signal in [2, 15] {
        // The signal arrives when the temporary file is full, and not yet renamed.
        let source = format!("#include <signal.h>\nint fsync(int f) {{ return raise({signal}); }}");
        folder.write("interrupt.c", source);
        succeed(folder.command("cc").args(["-shared", "-fPIC", "interrupt.c", "-o", "interrupt"]));
        let mut tool = folder.tool("share model.flow -o results/copy.flow");
        let status = tool.env("LD_PRELOAD", folder.path("interrupt")).status().unwrap();
        assert_eq!(status.signal(), Some(signal));
        assert_eq!(fs::read_dir(folder.path("results")).unwrap().count(), 1);
        folder.run("info results/copy.flow");
    }
}
