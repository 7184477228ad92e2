//! Bad data get a message with file, line, value and remedy; untidy files give the same curves.

mod support;

use flowstress::curves::Curve;
use flowstress::lab;
use support::{Folder, known_curves, tidy_csv};

/// The clean file with its line 5 replaced.
fn with_row(row: &str) -> String {
    let clean = tidy_csv(&known_curves());
    let mut lines: Vec<&str> = clean.lines().collect();
    lines[4] = row;
    lines.join("\n")
}

#[track_caller]
fn refused(contents: &str, phrases: &[&str]) {
    let folder = Folder::new();
    folder.write("data.csv", contents);
    folder.write("old.flow", "an earlier model");
    folder.refuses("fit data.csv -o old.flow --force", &[phrases, &["data.csv"]].concat());
    assert_eq!(folder.text("old.flow"), "an earlier model");
}

fn read(contents: impl AsRef<[u8]>) -> Vec<Curve> {
    let folder = Folder::new();
    lab::read(&[folder.write("data.csv", contents)], &Default::default()).unwrap().curves
}

#[test]
fn an_empty_file_or_a_bare_header_is_refused() {
    refused("", &["empty"]);
    refused("temperature_C,strain_rate_per_s,strain,stress_MPa\n", &["no rows"]);
}

#[test]
fn a_missing_column_is_named() {
    refused("temperature_C,strain_rate_per_s,strain\n900,1,0.1\n", &["line 1", "stress_MPa"]);
}

#[test]
fn text_in_a_number_is_quoted_with_its_line() {
    refused(&with_row("900,0.01,0.08,12O.5"), &["line 5", "12O.5", "not a number"]);
    refused(&with_row("900,NaN,0.08,80"), &["line 5", "empty"]);
    refused(&with_row("\n\n900,0.01,inf,80").replace('\n', "\r\n"), &["line 7", "inf"]);
}

#[test]
fn values_that_cannot_be_are_refused() {
    refused(&with_row("900,0,0.08,80"), &["line 5", "above zero"]);
    refused(&with_row("900,-0.01,0.08,80"), &["line 5", "-0.01"]);
    refused(&with_row("900,0.01,0.08,-80"), &["line 5", "-80"]);
    refused(&with_row("900,0.01,0.08,80000000"), &["line 5", "80000000", "unit"]);
    refused(&with_row("900,0.01,80,80"), &["line 5", "per cent"]);
    refused(&with_row("-300,0.01,0.08,80"), &["line 5", "absolute zero"]);
}

#[test]
fn a_decimal_comma_among_comma_separators_is_not_misread() {
    refused(&with_row("900,0.01,0.08,80,5"), &["line 5", "semicolons"]);
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = Folder::with_model();
    let before = folder.read("curves.csv");
    folder.refuses("fit curves.csv -o ./curves.csv", &["also an input"]);
    folder.refuses("export model.flow --format csv -o model.flow", &["also an input"]);
    folder.refuses("fit curves.csv -o nowhere/model.flow", &["nowhere", "folder"]);
    folder.refuses("fit absent.csv -o model.flow", &["absent.csv"]);
    assert_eq!(folder.read("curves.csv"), before);
}

#[test]
fn files_as_people_save_them_give_the_clean_files_curves() {
    let clean = tidy_csv(&known_curves());
    let utf16: Vec<u8> = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1 = [b"Pr\xfcfung \"7\n\n", clean.as_bytes()].concat();
    let mut reversed: Vec<&str> = clean.lines().collect();
    reversed[1..].reverse();
    let variants = [
        clean.replace(',', ";").replace('.', ",").into_bytes(),
        clean.replace('\n', "\r\n\r\n").to_uppercase().into_bytes(),
        clean.replace(',', "  ").into_bytes(),
        clean.replace('\n', ",,\n,,,\n").into_bytes(),
        reversed.join("\n").into_bytes(),
        utf16,
        latin1,
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert!(read(variant) == read(&clean), "variant {index}");
    }
    assert!(read(&clean) == known_curves());
}

#[test]
fn compression_may_be_negative_and_repeats_stay_apart() {
    let mut negative = known_curves();
    for point in negative.iter_mut().flat_map(|curve| &mut curve.points) {
        (point.strain, point.stress) = (-point.strain, -point.stress);
    }
    assert!(read(tidy_csv(&negative)) == known_curves());

    let mut repeated = known_curves();
    let mut repeat = repeated[0].clone();
    repeat.points.iter_mut().for_each(|point| point.stress *= 1.02);
    repeated.insert(1, repeat);
    assert!(read(tidy_csv(&repeated)) == repeated);
}

#[test]
fn a_spreadsheets_error_in_the_first_column_is_no_comment() {
    let folder = Folder::with_model();
    for error in ["#DIV/0!", "#NAME?", "#WERT!"] {
        let mut lines: Vec<String> = folder.text("curves.csv").lines().map(String::from).collect();
        lines[3] = lines[3].replacen("900", error, 1);
        folder.write("bad.csv", lines.join("\n"));
        folder.refuses("fit bad.csv -o out.flow", &["line 4", error]);
        folder.refuses("eval model.flow --points bad.csv", &["line 4", error]);
    }
}

/// Its elastic rows are ten times closer in stroke than the rest, like those of a ram at rest.
#[test]
fn a_record_without_its_clock_keeps_its_elastic_start() {
    let name = "900C_1per_s.csv";
    let record = std::fs::read_to_string(
        support::repository().join("examples/ti64_synthetic_lab").join(name),
    );
    let record = record.unwrap();
    let rows = record.lines().map(|line| line.split_once(',').map_or(line, |(_, rest)| rest));
    let yields = [record.clone(), rows.collect::<Vec<_>>().join("\n")].map(|text| {
        let folder = Folder::new();
        folder.write(name, text);
        let summary = folder.json(&format!("inspect {name}"));
        summary["preparation"]["tests"][0]["elastic"]["yield_stress"].as_f64().unwrap()
    });
    approx::assert_relative_eq!(yields[0], yields[1], max_relative = 1e-3);
}
