//! Invented tests of the known steel, ways to save them, and what a right reading of them is.

use std::io::{Cursor, Write};

use flowstress::curves::{Curve, Dataset};
use flowstress::lab::{self, ReadSettings};
use proptest::test_runner::{Config, RngSeed};
use zip::write::SimpleFileOptions;

use crate::support::{Folder, known_stress, worded};

/// mm.
pub const HEIGHT: f64 = 15.0;
/// mm², of a diameter of 10 mm.
pub const AREA: f64 = 25.0 * std::f64::consts::PI;
pub const STRAINS: [f64; 6] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6];
pub const MATRIX: [(f64, f64); 4] = [(900.0, 0.1), (900.0, 1.0), (1000.0, 0.1), (1000.0, 1.0)];

/// One reading of a cylinder's compression, in s, C, MPa, N and mm, all positive.
#[derive(Clone, Copy)]
pub struct Reading {
    pub time: f64,
    pub temperature: f64,
    pub strain: f64,
    pub stress: f64,
    pub force: f64,
    pub stroke: f64,
}

/// A whole cycle: heating under a preload, a soak, a hit to strain 0.6, relaxation and a quench.
pub fn cycle(temperature: f64, rate: f64) -> Vec<Reading> {
    let reading = |time, temperature, strain: f64, stress: f64| Reading {
        time,
        temperature,
        strain,
        stress,
        force: stress * AREA * strain.exp(),
        stroke: -HEIGHT * (-strain).exp_m1(),
    };
    let (end, last) = (30.0 + 0.6 / rate, known_stress(0.6, rate, temperature));
    let heating =
        (0..30).map(f64::from).map(|i| reading(i, temperature.min(25.0 + 60.0 * i), 0.0, 0.5));
    let hit = (0..=120).map(|i| f64::from(i) * 0.005).map(|strain| {
        let stress = known_stress(strain, rate, temperature).min(0.5 + 8000.0 * strain);
        reading(30.0 + strain / rate, temperature + 10.0 * strain, strain, stress)
    });
    let quench = (1..20)
        .map(f64::from)
        .map(|i| reading(end + i, temperature - 40.0 * i, 0.6, last * 0.5f64.powf(i)));
    heating.chain(hit).chain(quench).collect()
}

/// The same cases on every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A line for each item.
pub fn lines<T>(items: impl IntoIterator<Item = T>, line: impl FnMut(T) -> String) -> String {
    items.into_iter().map(line).map(|line| line + "\n").collect()
}

/// A line with a cell or several for each condition of the matrix.
pub fn across(cell: impl Fn(f64, f64) -> String) -> String {
    MATRIX.map(|(temperature, rate)| cell(temperature, rate)).join(",")
}

/// Rows of strain and stress, with the stress scaled.
pub fn flow_rows(temperature: f64, rate: f64, factor: f64) -> String {
    lines(STRAINS, |strain| {
        format!("{strain},{}", factor * known_stress(strain, rate, temperature))
    })
}

pub fn flow_file(temperature: f64, rate: f64, factor: f64) -> String {
    format!("strain,stress_MPa\n{}", flow_rows(temperature, rate, factor))
}

pub fn zipped(parts: &[(String, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive
            .start_file(
                name,
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The parts of an .xlsx file, from each sheet's name and comma-separated cells.
pub fn workbook_parts(sheets: &[(&str, String)]) -> Vec<(String, String)> {
    const SCHEMA: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(number) => format!("<c><v>{number}</v></c>"),
        Err(_) if text.is_empty() => "<c/>".to_owned(),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id=\"{id}\" Type=\"{SCHEMA}/{kind}\" Target=\"{target}\"/>")
    };
    let (mut parts, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (index, (name, text)) in sheets.iter().enumerate() {
        let rows = lines(text.lines(), |row| {
            format!("<row>{}</row>", row.split(',').map(cell).collect::<String>())
        });
        parts.push((
            format!("xl/worksheets/sheet{index}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
        names += &format!("<sheet name=\"{name}\" sheetId=\"{index}\" r:id=\"s{index}\"/>");
        links += &link(&format!("s{index}"), "worksheet", &format!("worksheets/sheet{index}.xml"));
    }
    let root = link("w", "officeDocument", "xl/workbook.xml");
    parts.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    parts.push((
        "xl/workbook.xml".into(),
        format!("<workbook xmlns:r=\"{SCHEMA}\"><sheets>{names}</sheets></workbook>"),
    ));
    parts.push((
        "xl/_rels/workbook.xml.rels".into(),
        format!("<Relationships>{links}</Relationships>"),
    ));
    parts
}

pub fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    zipped(&workbook_parts(sheets))
}

pub fn encoded(text: &str, encoding: &'static encoding_rs::Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

/// Reads a folder of these files.
pub fn read_with(files: &[(&str, &[u8])], settings: &ReadSettings) -> flowstress::Result<Dataset> {
    let folder = Folder::new();
    for (name, contents) in files {
        std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.write(name, contents);
    }
    lab::read(&[folder.path(if let [(only, _)] = files { only } else { "" })], settings)
}

#[track_caller]
pub fn read(name: &str, contents: impl AsRef<[u8]>) -> Dataset {
    read_with(&[(name, contents.as_ref())], &ReadSettings::default()).unwrap()
}

#[track_caller]
pub fn assert_refusal(outcome: flowstress::Result<Dataset>, phrases: &[&str]) {
    let message = worded(outcome.map(|data| data.notes).expect_err("it was read"));
    phrases
        .iter()
        .for_each(|phrase| assert!(message.contains(phrase), "no `{phrase}` in: {message}"));
}

#[track_caller]
pub fn refused(name: &str, contents: impl AsRef<[u8]>, phrases: &[&str]) {
    assert_refusal(read_with(&[(name, contents.as_ref())], &ReadSettings::default()), phrases);
}

/// Requires the known steel's curves at these conditions, to within the rounding of a file.
#[track_caller]
pub fn assert_known(curves: &[Curve], conditions: &[(f64, f64)]) {
    let found: Vec<(f64, f64)> =
        curves.iter().map(|curve| (curve.temperature, curve.rate)).collect();
    assert_eq!(found, conditions);
    for Curve { temperature, rate, points, .. } in curves {
        let (first, last) = (points[0].strain, points[points.len() - 1].strain);
        assert!(first < 0.101 && (last - 0.6).abs() < 0.002, "strain runs from {first} to {last}");
        for point in points.iter().filter(|point| point.strain > 0.04) {
            let known = known_stress(point.strain, *rate, *temperature);
            assert!((point.stress / known - 1.0).abs() < 0.002, "{point:?} is not {known} MPa");
        }
    }
}

#[track_caller]
pub fn assert_noted(data: &Dataset, phrase: &str) {
    assert!(
        data.notes.iter().any(|note| worded(note).contains(phrase)),
        "no `{phrase}` in {:#?}",
        data.notes
    );
}
