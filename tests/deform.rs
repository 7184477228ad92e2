//! DEFORM keyword files: layout, interpolation, exports read back, and tables as data.

mod support;

use approx::assert_relative_eq;
use flowstress::deform::{FlowStressRecord, Interpolation, KeyFile, Selection, Table, UnitSystem};
use flowstress::export;
use flowstress::export::deform::DeformSettings;
use flowstress::model::{Interval, Model};
use flowstress::volume::{Axis, Volume};
use ndarray::{Array3, s};
use rand::{RngExt, SeedableRng};
use support::{Folder, known_model, shared};

/// Invented numbers: 2 strains, 2 rates and 3 temperatures, so that a line is not a curve.
const RECORD: &str = "FSTRES       7       2\r
       2       2       3\r
    0.0000000000E+000    5.0000000000E-001\r
    1.0000000000E-002    1.0000000000E+001\r
   -2.0000000000E+001    9.0000000000E+002    1.1000000000E+003\r
    4.0000000000E+002    5.0000000000E+002    4.4000000000E+002\r
            5.5000000000E+002    6.0000000000E+001    7.0000000000E+001\r
            1.5000000000E+002    1.9000000000E+002    2.0000000000E+001\r
            2.2000000000E+001    7.5000000000E+001    9.0000000000E+001\r
";

/// A die with an equation and a billet with a table, among text that looks like keywords.
fn deck() -> String {
    let die = "MTNAME       3\r\nFSTRES die\r\nFSTRES       3       1\r\n    1.0E+002, 0.1, 0.1, 0\r\nYOUNG        3       0    2.1E+005\r\n";
    format!(
        "*  a deck\r\nTITLE \r\nUNIT 2\r\nUNIT         1\r\n{die}MTNAME       7\r\nBillet\r\n{RECORD}* end\r\nPOISON       7       0    0.3\r\n"
    )
}

fn record_of(folder: &Folder, name: &str, material: Option<&str>) -> FlowStressRecord {
    let file = KeyFile::open(&folder.path(name)).unwrap();
    file.record(
        file.material(&Selection { material: material.map(String::from), units: None }).unwrap(),
    )
    .unwrap()
}

/// DEFORM's interpolation at one point, written apart from the library's. `log_temperature` is 0
/// for stress linear in T, 1 for ln stress linear in T, and 2 for ln stress linear in ln T.
fn as_deform_reads(record: &FlowStressRecord, point: [f64; 3], log_temperature: u8) -> f64 {
    let log = record.interpolation == Interpolation::Log;
    let along = |axis: usize, value: &dyn Fn(usize) -> f64| {
        let (nodes, x) = (&record.table.axes[axis], point[axis]);
        let i = nodes[..nodes.len() - 1].iter().rposition(|&node| node <= x).unwrap_or(0);
        let (x0, x1, s0, s1) = (nodes[i], nodes[i + 1], value(i), value(i + 1));
        match if axis == 2 { log_temperature } else { 2 } {
            2 if log && x0 > 0.0 && x >= x0 => s0 * (x / x0).powf((s1 / s0).ln() / (x1 / x0).ln()),
            1 if log => s0 * ((s1 / s0).ln() * (x - x0) / (x1 - x0)).exp(),
            _ => s0 + (s1 - s0) * (x - x0) / (x1 - x0),
        }
    };
    along(2, &|t| along(1, &|r| along(0, &|e| record.table.stresses[[t, r, e]])))
}

#[test]
fn a_record_is_read_and_written_in_deforms_layout() {
    let folder = Folder::new();
    folder.write("deck.key", deck());
    let record = record_of(&folder, "deck.key", Some("billet"));
    assert_eq!(record.table.stresses[[1, 1, 0]], 150.0);
    assert_eq!(record.to_text("\r\n"), RECORD);
    folder.write("free.key", "fstres 7, 2\n2,2,3\n0, .5 0.01\n10\n* note\n\n-20 900 1.1D3\n400 500 440 550 60 70 150 190 20 22 75 90");
    assert_eq!(record_of(&folder, "free.key", None), record);
    for line_end in ["\n", "\r", "\r\n"] {
        let text = deck().replace("\r\n", line_end);
        let file = KeyFile::open(&folder.write("ends.key", &text)).unwrap();
        assert_eq!(record_of(&folder, "ends.key", Some("7")), record);
        assert!(file.with_record(&file.materials()[1], &record).unwrap() == text.as_bytes());
    }
}

#[test]
fn real_records_come_back_character_for_character() {
    let Some(folder) = shared("data/deform") else { return };
    let mut records = 0;
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "KEY")
    {
        let file = KeyFile::open(&path).unwrap();
        for material in file.materials() {
            let record = file.record(material).unwrap();
            assert!(
                file.with_record(material, &record).unwrap() == std::fs::read(&path).unwrap(),
                "{path:?}"
            );
            records += 1;
        }
    }
    assert_eq!(records, 5);
}

#[test]
fn the_rules_give_the_values_that_the_manual_plots() {
    let at = |axes: [&[f64]; 3], stresses: [f64; 2], point: [f64; 3], reading: usize| {
        let shape = (axes[2].len(), axes[1].len(), axes[0].len());
        let table = Table {
            axes: axes.map(<[f64]>::to_vec),
            stresses: Array3::from_shape_vec(shape, stresses.to_vec()).unwrap(),
        };
        table.resampled(point.map(|x| vec![x]), Interpolation::Log.readings()[reading]).stresses
            [[0, 0, 0]]
    };
    assert_relative_eq!(
        at([&[0.7, 2.0], &[1.0], &[20.0]], [661.837, 665.0], [1.0, 1.0, 20.0], 0),
        662.91,
        epsilon = 0.005
    );
    assert_relative_eq!(
        at([&[1.0], &[1.0, 100.0], &[20.0]], [665.0, 669.0], [1.0, 0.0, 20.0], 0),
        664.96,
        epsilon = 0.005
    );
    for (reading, expected) in [135.0, 130.4, 128.8].into_iter().enumerate() {
        assert_relative_eq!(
            at([&[1.0], &[1.0], &[1000.0, 1200.0]], [170.0, 100.0], [1.0, 1.0, 1100.0], reading),
            expected,
            epsilon = 0.05
        );
    }
}

#[test]
fn every_kind_of_export_keeps_its_tolerance_and_extrapolates_safely() {
    let (folder, mut random) = (Folder::with_model(), rand_chacha::ChaCha8Rng::seed_from_u64(3));
    for (options, kind, units) in [
        ("", Interpolation::Log, UnitSystem::Si),
        ("--units english", Interpolation::Log, UnitSystem::English),
        ("--interpolation linear", Interpolation::Linear, UnitSystem::Si),
        ("--interpolation linear --units english", Interpolation::Linear, UnitSystem::English),
    ] {
        let report =
            folder.json(&format!("export model.flow --format deform -o out.key {options}"));
        let (text, record) = (folder.text("out.key"), record_of(&folder, "out.key", None));
        assert!(
            text.contains(&format!(
                "\r\nUNIT         {}\r\n",
                1 + u8::from(units == UnitSystem::English)
            )) && text.contains("\r\nInvented steel\r\n")
        );
        assert!(text.ends_with("\r\n") && !text.replace("\r\n", "").contains(['\r', '\n']));
        assert!(
            record.interpolation == kind
                && record.table.axes[0].len() <= 15
                && record.table.axes[0][0] == 0.0
        );

        let english = units == UnitSystem::English;
        let read = |e, r, t: f64, rule| {
            as_deform_reads(&record, [e, r, if english { 1.8 * t + 32.0 } else { t }], rule)
                * if english { 6.894757 } else { 1.0 }
        };
        let mut worst = 0f64;
        for rule in (0..3).cycle().take(30_000) {
            let (e, r, t) = (
                random.random_range(0.02..0.8),
                10f64.powf(random.random_range(-2.0..1.0)),
                random.random_range(900.0..1200.0),
            );
            worst = worst.max(
                100.0
                    * (read(e, r, t, rule) / known_model().model.volume.stress(e, r, t) - 1.0)
                        .abs(),
            );
        }
        let reported = report["error"]["inside_percent"].as_f64().unwrap();
        assert!(
            reported <= 1.0 && (0.6 * reported..1.02 * reported).contains(&worst),
            "{options}: {worst} against {reported}"
        );

        for (e, t, rule) in [0.0, 0.5, 30.0]
            .into_iter()
            .flat_map(|e| [1.0, 1000.0, 3000.0].map(|t| [0, 1, 2].map(|rule| (e, t, rule))))
            .flatten()
        {
            let line = [0.0, 1e-12, 1e-6, 0.5, 1e4, 1e9].map(|r| read(e, r, t, rule));
            assert!(
                line[0] > 0.0 && line.is_sorted_by(|a, b| *a <= b * (1.0 + 1e-12)),
                "{options} at {e}, {t}: {line:?}"
            );
        }
    }
}

/// The known model with ripples along strain, which move with temperature. Between 0.1 and 1 /s
/// its stress at strain 0.3 barely rises, though the shape of the curve changes.
fn rippled_model() -> Model {
    let mut model = known_model().model.clone();
    let [strains, rates, temperatures] = model.volume.axes().clone();
    let strains = (0..=strains.lattice().at_or_below(5.0) - strains.lattice().at_or_below(0.0))
        .map(|step| strains.lattice().point(strains.lattice().at_or_below(0.0) + step))
        .step_by(3)
        .collect::<Vec<_>>();
    let mut stresses = Vec::new();
    for (&t, &r, &e) in temperatures.nodes().iter().flat_map(|t| {
        let strains = &strains;
        rates.nodes().iter().flat_map(move |r| strains.iter().map(move |e| (t, r, e)))
    }) {
        let ripple = 0.04 * (22.0 * e.min(0.8) + t / 150.0).sin();
        let plateau = r.clamp(0.1, 1.0).log10() + 1.0;
        let rise = plateau * (1e-3 + 0.05 * (e.min(0.8) - 0.3).powi(2));
        let rate = if r < 0.1 { r } else { 0.1 * r.max(1.0) };
        stresses.push((model.volume.stress(e, rate, t) * (ripple + rise).exp()) as f32);
    }
    let strains = Axis::new(model.volume.axes()[0].lattice(), strains).unwrap();
    model.volume = Volume::new([strains, rates, temperatures], &stresses).unwrap();
    model
}

/// Exports `model`, reads it as DEFORM would, and returns the table and its reported error.
fn checked_export(model: &Model, settings: &DeformSettings) -> (FlowStressRecord, f64) {
    let written = export::deform::export(model, settings).unwrap();
    let file = KeyFile::parse("table".as_ref(), written.bytes).unwrap();
    let record = file.record(&file.materials()[0]).unwrap();
    let (mut random, tested) = (rand_chacha::ChaCha8Rng::seed_from_u64(5), model.tested);
    let reported = written.report.error;
    for rule in (0..3).cycle().take(30_000) {
        let e = random.random_range(0.0..2f64).powi(2);
        let r = tested.rate.min * (tested.rate.max / tested.rate.min).powf(random.random());
        let t = random.random_range(tested.temperature.min..tested.temperature.max);
        let error = as_deform_reads(&record, [e, r, t], rule) / model.volume.stress(e, r, t) - 1.0;
        let allowed = if tested.strain.contains(e) {
            reported.inside_percent
        } else {
            reported.outside_percent
        };
        assert!(100.0 * error.abs() <= 1.02 * allowed, "{error} at {e}, {r}, {t}: {reported:?}");
    }
    let Table { axes: [strains, ..], stresses } = &record.table;
    let last = strains.len() - 1;
    assert!(
        strains[0] == 0.0
            && stresses.slice(s![.., .., last]) == stresses.slice(s![.., .., last - 1])
    );
    assert!(stresses.lanes(ndarray::Axis(1)).into_iter().all(|by_rate| by_rate.iter().is_sorted()));
    (record, reported.inside_percent)
}

#[test]
fn fifteen_fitted_strains_do_what_takes_more_when_sampled() {
    let model = rippled_model();
    for interpolation in [Interpolation::Log, Interpolation::Linear] {
        let mut settings = DeformSettings { interpolation, ..Default::default() };
        let (record, error) = checked_export(&model, &settings);
        assert!(record.table.axes[0].len() == 15 && error <= 1.0, "{interpolation:?}: {error}");

        settings.table.most_nodes[0] = Some(60);
        let (Table { axes, stresses }, error) = {
            let (record, error) = checked_export(&model, &settings);
            (record.table, error)
        };
        assert!(axes[0].len() > 20 && error <= 1.0, "{interpolation:?}: {error}, {:?}", axes[0]);
        let exact = model.volume.stress(axes[0][5], axes[1][5], axes[2][5]);
        assert_relative_eq!(stresses[[5, 5, 5]], exact, max_relative = 1e-9);
    }
}

#[test]
fn any_cap_and_window_give_a_safe_table_and_its_true_error() {
    let (model, mut last_error) = (rippled_model(), f64::INFINITY);
    for most in [3, 4, 8, 12] {
        let mut settings = DeformSettings::default();
        settings.table.most_nodes[0] = Some(most);
        let (record, error) = checked_export(&model, &settings);
        assert!(
            record.table.axes[0].len() <= most && error <= 1.05 * last_error,
            "{most}: {error}"
        );
        last_error = error;

        settings.table.window = [0.3, 1.0, 1000.0].map(|x| Some(Interval { min: x, max: x }));
        let report = export::deform::export(&model, &settings).unwrap().report;
        assert!(most < 8 || report.error.inside_percent <= 1.0, "{most}: {report:?}");
    }
}

#[test]
fn a_measured_steel_is_within_the_default_tolerance() {
    let Some(path) = shared("data/curves/3cr2mo.csv") else { return };
    let data = flowstress::lab::read(&[path], &Default::default()).unwrap();
    let model = support::fit_with(data.curves, &Default::default()).model;
    let (record, error) = checked_export(&model, &DeformSettings::default());
    assert!(record.table.axes[0].len() <= 15 && error <= 1.0, "{error}");
}

#[test]
fn a_window_and_caps_make_a_smaller_table_and_a_miss_is_reported() {
    let folder = Folder::with_model();
    let export = |options: &str| format!("export model.flow --format deform -o out.key {options}");
    let count = |report: &serde_json::Value, axis: usize| report["nodes"][axis].as_u64().unwrap();
    let (whole, narrow) = (
        folder.json(&export("--tolerance 0.5")),
        folder.json(&export("--tolerance 0.5 --temperatures 1000:1020")),
    );
    assert!(
        count(&narrow, 2) < count(&whole, 2)
            && narrow["error"]["inside_percent"].as_f64().unwrap() <= 0.5
    );

    let capped = export("--max-strains 5 --max-rates 6 --max-temperatures 7");
    assert!(folder.run(&capped).contains("SHORT of the tolerance"));
    assert!(
        record_of(&folder, "out.key", None)
            .table
            .axes
            .iter()
            .zip([5, 6, 7])
            .all(|(nodes, most)| nodes.len() <= most)
    );
    folder.refuses(&export("--max-rates 3"), &["--max-rates", "at least 4"]);
    folder.refuses(&export("--temperatures 900:4000"), &["4000", "narrow"]);
}

#[test]
fn into_replaces_one_record_and_keeps_every_other_byte() {
    let folder = Folder::with_model();
    let latin1 = |text: String| [b"* Pr\xfcfung\r\n", text.as_bytes()].concat();
    folder.write("mine.key", latin1(deck()));
    folder.refuses(
        "export model.flow --format deform --into mine.key -o new.key",
        &["--material", "3 (FSTRES die)", "7 (Billet)"],
    );
    folder.refuses(
        "export model.flow --format deform --into mine.key --material 7 --units english -o new.key",
        &["UNIT"],
    );
    folder.refuses(
        "export model.flow --format deform --into mine.key --material 7 -o mine.key",
        &["also an input"],
    );
    folder.run("export model.flow --format deform --into mine.key --material 7 -o new.key");
    let record = record_of(&folder, "new.key", Some("7"));
    assert!(folder.read("new.key") == latin1(deck().replace(RECORD, &record.to_text("\r\n"))));
    assert_relative_eq!(
        as_deform_reads(&record, [0.3, 1.0, 1000.0], 0),
        support::known_stress(0.3, 1.0, 1000.0),
        max_relative = 0.01
    );

    let utf16: Vec<u8> = deck().encode_utf16().flat_map(u16::to_le_bytes).collect();
    for unreadable in [Vec::new(), utf16] {
        folder.write("odd.key", unreadable);
        folder.refuses(
            "export model.flow --format deform --into odd.key -o other.key",
            &["no material", "UTF-16"],
        );
    }
    folder.write("bare.key", RECORD);
    folder.refuses(
        "export model.flow --format deform --into bare.key -o other.key",
        &["no UNIT line", "--units"],
    );
}

#[test]
fn a_table_is_data_in_its_own_units() {
    let folder = Folder::with_model();
    folder.run("export model.flow --format deform --units english -o out.key");
    let stated = flowstress::lab::read(&[folder.path("out.key")], &Default::default()).unwrap();
    assert_eq!(stated.material_name.as_deref(), Some("Invented steel"));
    let curve = stated
        .curves
        .iter()
        .find(|curve| curve.rate == 10.0 && (curve.temperature - 900.0).abs() < 1e-6)
        .unwrap();
    for point in &curve.points {
        assert_relative_eq!(
            point.stress,
            known_model().model.volume.stress(point.strain, 10.0, 900.0),
            max_relative = 0.01
        );
    }

    folder.write("bare.key", RECORD);
    folder.refuses("fit bare.key -o k.flow", &["no UNIT line", "--units"]);
    let summary = folder.json("fit bare.key -o k.flow --units si --method arrhenius");
    assert_eq!(summary["curves"], 6);
    assert_eq!(summary["preparation"]["not_applied"], serde_json::json!([]));
    folder.write("deck.key", deck());
    folder.refuses("fit deck.key -o k.flow", &["--material"]);
    folder.refuses("fit deck.key -o k.flow --material 3", &["line 7", "type 1"]);
}

#[test]
fn a_damaged_record_is_refused_with_its_line() {
    let folder = Folder::new();
    for (old, new, phrases) in [
        ("       7       2", "       7       8", ["line 1", "atom content"]),
        ("       2       2       3", " 99999999999 99999999999 9", ["line 2", "counts"]),
        ("    9.0000000000E+001\r", "\r", ["line 2", "18 numbers"]),
        ("5.5000000000E+002", "5.5x", ["line 7", "5.5x"]),
        ("5.5000000000E+002", "0", ["line 7", "above zero"]),
        ("1.1000000000E+003", "800", ["line 5", "ascend"]),
    ] {
        folder.write("bad.key", RECORD.replace(old, new));
        folder.refuses("fit bad.key --units si -o k.flow", &phrases);
    }
}

#[test]
fn names_and_notes_stay_text_in_keyword_and_csv_files() {
    let folder = Folder::new();
    let mut fitted = known_model().clone();
    fitted.model.material.name = format!("Steel\r\nUNIT 2 {}", "ü".repeat(80));
    fitted.model.material.note = "first\nFSTRES 2 1,=1+1;\"open".to_owned();
    fitted.save(folder.path("model.flow")).unwrap();
    folder.run("export model.flow --format deform -o out.key");
    let file = KeyFile::open(&folder.path("out.key")).unwrap();
    assert_eq!(file.units(&Selection::default()).unwrap(), UnitSystem::Si);
    assert!(file.materials().len() == 1 && file.materials()[0].name.len() <= 64);
    assert!(folder.text("out.key").contains("*  Note: FSTRES 2 1"));

    folder.run("export model.flow --format csv -o out.csv");
    assert!(folder.text("out.csv").contains("# Note: FSTRES 2 1,'=1+1;'\"open\n"));
    let rows = flowstress::lab::read_points(&folder.path("out.csv")).unwrap();
    let text = folder.text("out.csv");
    let stresses = text.lines().filter_map(|line| line.rsplit(',').next()?.parse::<f64>().ok());
    for ([t, r, e], stress) in rows.iter().zip(stresses) {
        assert_relative_eq!(stress, fitted.model.volume.stress(*e, *r, *t), max_relative = 1e-6);
    }
    assert!(rows.len() > 1000);
}

#[test]
fn guard_nodes_are_not_read_as_tests() {
    let folder = Folder::with_model();
    let nodes = folder
        .json("export model.flow --format deform -o table.key --max-rates 7 --max-temperatures 7")
        ["nodes"]
        .clone();
    let inner = |axis: usize| nodes[axis].as_u64().unwrap() - 2;
    assert_eq!(folder.json("inspect table.key")["curves"], inner(1) * inner(2));
}

#[test]
fn a_cap_spends_its_nodes_in_the_window_first() {
    let folder = Folder::with_model();
    let error = |most: usize| {
        let command =
            format!("export model.flow --format deform -o table.key --max-temperatures {most}");
        folder.json(&command)["error"]["inside_percent"].as_f64().unwrap()
    };
    // One straight line over the tested 300 degrees, and then four or so.
    assert!(error(4) < 40.0 && error(12) < 2.5, "{} {}", error(4), error(12));
}

#[test]
fn a_window_typed_in_kelvin_is_named_as_untested() {
    let folder = Folder::with_model();
    let export = folder
        .tool("export model.flow --format deform -o table.key --temperatures 1273:1473")
        .output();
    assert!(
        String::from_utf8(export.unwrap().stderr)
            .unwrap()
            .contains("OUTSIDE the tested 900 to 1200")
    );
}
