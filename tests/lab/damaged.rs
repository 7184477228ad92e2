//! Damaged tables, workbooks, manifests, keyword files and models are refused or read, but never
//! crash a reader. `PROPTEST_CASES=100000` makes a fuzzing run of these.

use std::sync::LazyLock;

use flowstress::curves::Dataset;
use flowstress::fit::FittedModel;
use flowstress::lab::{self, ReadSettings};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::instruments::{dilatometer, gleeble};
use crate::invented::*;
use crate::support::{Folder, known_model};
use crate::tables::{handbook_rows, long, pairs};

const WORDS: [&str; 36] = [
    "",
    "0",
    "-1",
    "1",
    "7",
    "1e308",
    "-1e308",
    "1e-320",
    "NaN",
    "null",
    "18446744073709551615",
    "4294967295",
    "\n",
    "\r",
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "#",
    "\0",
    "é",
    "温",
    "[",
    "]",
    "%",
    "strain",
    "stress",
    "rate",
    "Time (s)",
    "Force (N)",
    "Stroke (mm)",
    "T (K)",
    "900C",
    "name",
    "FSTRES 1 2",
];

/// What is done, where, with which other place, and with which word.
type Edit = (u8, Index, Index, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..8u8, any::<Index>(), any::<Index>(), select(&WORDS[..])), 1..6)
}

fn damage(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for &(kind, place, other, word) in edits {
        // Half of the edits fall near the start, where the structure is.
        let reach = if other.index(2) == 0 { bytes.len().min(300) } else { bytes.len() };
        let at = place.index(reach + 1);
        let around = |is_border: fn(&u8) -> bool| {
            let start = bytes[..at].iter().rposition(is_border).map_or(0, |border| border + 1);
            start..bytes[at..].iter().position(is_border).map_or(bytes.len(), |length| at + length)
        };
        let cell = around(|byte| !byte.is_ascii_alphanumeric() && !b".-+_".contains(byte));
        let line = around(|byte| *byte == b'\n');
        let (range, new) = match kind {
            0..=2 => (cell, word.into()),
            3 => (at..at, word.into()),
            4 => (at..bytes.len().min(at + 1), vec![other.index(256) as u8]),
            5 => (line, Vec::new()),
            6 => (line.start..line.start, [&bytes[line], b"\n"].concat()),
            _ => (at..at + other.index(bytes.len() - at + 1), Vec::new()),
        };
        bytes.splice(range, new);
    }
    bytes
}

static TABLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let record =
        lines(cycle(1000.0, 1.0), |r| format!("{:.3};{:.3};{:.0}", r.time, r.stroke, r.force));
    vec![
        format!(
            "test,T (C),rate,strain,stress_MPa\n{}",
            long(|t, r, e, s| format!("a{t},{t},{r},{e},{s:.1}"))
        ),
        format!(
            "{}\n{}\n{}",
            across(|t, r| format!("{t}C {r}/s,")),
            across(|_, _| "strain,stress_MPa".into()),
            pairs()
        ),
        format!("Stress in MPa\nstrain,rate,900 C,1000 C\n{}", handbook_rows()),
        "Stress in MPa\nT (C),rate,0.1,0.2,0.3\n900,1,100,110,120\n950,1,90,95,97\n1000,1,70,75,77\n".to_owned(),
        MATRIX.map(|(t, r)| format!("T = {t} C, {r}/s\n{}", flow_file(t, r, 1.0))).concat(),
        format!(
            "Temperature;1000;C\nDiameter: 10 mm\nHeight: 15 mm\nTime;Stroke;Force\ns;mm;N\n\
             {record}"
        ),
        gleeble(1000.0, 1.0),
        dilatometer(),
    ]
});

const KEYWORDS: &str = "UNIT 1\nMTNAME 1\nSteel\nFSTRES 1 2\n3 2 2\n0.1 0.3 0.5\n0.1 10\n900 1000\n100 110 115\n\
     150 160 165\n70 75 77\n100 110 112\n";
const MANIFESTS: [(&str, &str); 2] = [
    (
        "tests.toml",
        "material = 'C45'\nrate = 1\ncolumns = ['strain', 'stress_MPa']\n[[test]]\nname = 'a*'\n\
         temperature_C = 900\nheight = '15 mm'\n",
    ),
    (
        "tests.csv",
        "name,temperature_C,rate,test_type,diameter_mm,exclude\na.csv,900,1,cylinder,10,\n\
         b.csv,950,1,,,\n",
    ),
];

/// What is read must be fit to train on.
fn check(outcome: flowstress::Result<Dataset>) -> Result<(), TestCaseError> {
    for curve in outcome.map(|data| data.curves).unwrap_or_default() {
        prop_assert!(
            curve.rate > 0.0
                && curve.rate <= 1e8
                && (-273.15..=4000.0).contains(&curve.temperature),
            "{}",
            curve.label()
        );
        prop_assert!(
            curve
                .points
                .iter()
                .all(|point| point.strain.abs() <= 200.0 && point.stress.abs() <= 1e4),
            "{curve:?}"
        );
        let signals = &curve.signals;
        for series in [&signals.times, &signals.temperatures, &signals.rates, &signals.forces] {
            prop_assert!(
                [0, curve.points.len()].contains(&series.len())
                    && series.iter().all(|value| value.is_finite())
            );
        }
    }
    Ok(())
}

/// The known model with one part damaged and its checksum made good, so that the damage is met.
fn damaged_model(part: Index, edits: &[Edit]) -> Vec<u8> {
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| known_model().to_bytes());
    let (header_bytes, metadata) = safetensors::SafeTensors::read_metadata(&BYTES).unwrap();
    let mut places: Vec<_> =
        metadata.tensors().into_values().map(|info| info.data_offsets).collect();
    places.sort();
    let data = 8 + header_bytes;
    let mut places: Vec<_> =
        places.into_iter().map(|(start, end)| data + start..data + end).collect();
    places.push(0..data);
    let (mut bytes, place) = (BYTES.clone(), part.get(&places).clone());
    let mut contents = damage(&bytes[place.clone()], edits);
    contents.resize(place.len(), b' ');
    bytes[place].copy_from_slice(&contents);
    let at = data + metadata.info("checksum").unwrap().data_offsets.0;
    let checksum = crc32fast::hash(&[&bytes[..at], &bytes[at + 4..]].concat());
    bytes[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn tables(table in any::<Index>(), edits in edits()) {
        let folder = Folder::new();
        let path = folder.write("table.csv", damage(table.get(&TABLES).as_bytes(), &edits));
        check(lab::read(&[&path], &ReadSettings::default()))?;
        let queries = lab::read_points(&path).unwrap_or_default();
        prop_assert!(queries.iter().flatten().all(|value| !value.is_nan()));
    }

    #[test]
    fn workbooks(part in any::<Index>(), edits in edits()) {
        let mut parts = workbook_parts(&[("Sheet1", TABLES[2].clone())]);
        let text = &mut part.get_mut(&mut parts).1;
        *text = String::from_utf8_lossy(&damage(text.as_bytes(), &edits)).into_owned();
        check(read_with(&[("table.xlsx", &zipped(&parts))], &ReadSettings::default()))?;
    }

    #[test]
    fn manifests((name, text) in select(&MANIFESTS[..]), edits in edits()) {
        let (table, manifest) = (flow_file(900.0, 1.0, 1.0), damage(text.as_bytes(), &edits));
        let files = [("a.csv", table.as_bytes()), (name, &manifest)];
        check(read_with(&files, &ReadSettings::default()))?;
    }

    #[test]
    fn keyword_files(edits in edits()) {
        let bytes = damage(KEYWORDS.as_bytes(), &edits);
        check(read_with(&[("steel.key", &bytes)], &ReadSettings::default()))?;
    }

    #[test]
    fn models(part in any::<Index>(), edits in edits()) {
        let folder = Folder::new();
        let path = folder.write("model.flow", damaged_model(part, &edits));
        let Ok(FittedModel { model, law, .. }) = FittedModel::open(path) else { return Ok(()) };
        for [e, r, t] in [[0.0, 0.0, 20.0], [0.3, 1.0, 1000.0], [9.0, 1e6, 3000.0]] {
            // Not positive: between nodes that differ by many powers of ten, digits cancel.
            prop_assert!(model.volume.stress(e, r, t).is_finite());
            std::hint::black_box((law.eval(e, r, t), law.band().factor(e, r, t)));
        }
    }
}

#[test]
fn the_undamaged_samples_are_all_readable() {
    TABLES.iter().for_each(|table| assert!(!read("table.csv", table).curves.is_empty()));
    assert_eq!(read("steel.key", KEYWORDS).curves.len(), 4);
    for (name, text) in MANIFESTS {
        let table = flow_file(900.0, 1.0, 1.0);
        let data = read_with(
            &[("a.csv", table.as_bytes()), (name, text.as_bytes())],
            &ReadSettings::default(),
        );
        assert_known(&data.unwrap().curves, &[(900.0, 1.0)]);
    }
    let folder = Folder::new();
    let same = proptest::strategy::ValueTree::current(
        &any::<Index>().new_tree(&mut Default::default()).unwrap(),
    );
    FittedModel::open(folder.write("model.flow", damaged_model(same, &[]))).unwrap();
}
