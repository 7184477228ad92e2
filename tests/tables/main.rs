//! Solvers' tables, through the command line, read by readers of their own and by real CalculiX.

mod calculix;
mod readers;
#[path = "../support/mod.rs"]
mod support;

use approx::assert_relative_eq;
use flowstress::deform::{Rule, Table};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use readers::{Curves, Solver};
use serde_json::Value;
use support::numbers::{geometric, linear};
use support::{Folder, known_model};

/// The formats that hold all three axes, with their readers.
type Reader = fn(&str) -> Curves;
const FULL_TABLES: [(&str, Reader); 4] = [
    ("abaqus", readers::plastic),
    ("ls-dyna", |text| readers::ls_dyna(text, 100_000)),
    ("ansys", readers::ansys),
    ("csv", readers::csv),
];
const FORMATS: [&str; 8] =
    ["deform", "csv", "abaqus", "ls-dyna", "ansys", "calculix", "radioss", "vtk"];
const LINEAR: Solver = Solver { log_rate: false, extrapolates: false };

fn command(format: &str, options: &str) -> String {
    let rate = if format == "calculix" && !options.contains("--rate ") { "--rate 1" } else { "" };
    format!("export model.flow --format {format} -o table --force {rate} {options}")
}

fn exact([strain, rate, temperature]: [f64; 3]) -> f64 {
    known_model().model.volume.stress(strain, rate, temperature)
}

/// Seeded points all over the tested range.
fn tested_points() -> impl Iterator<Item = [f64; 3]> {
    let (mut random, tested) = (ChaCha8Rng::seed_from_u64(4), known_model().model.tested);
    (0..20_000).map(move |_| {
        [
            tested.strain.min + tested.strain.width() * random.random::<f64>().powi(2),
            tested.rate.min * (tested.rate.max / tested.rate.min).powf(random.random()),
            tested.temperature.min + tested.temperature.width() * random.random::<f64>(),
        ]
    })
}

/// In per cent, over [`tested_points`].
fn worst_error(stress: impl Fn([f64; 3]) -> f64) -> f64 {
    let errors = tested_points().map(|point| 100.0 * (stress(point) / exact(point) - 1.0).abs());
    errors.max_by(f64::total_cmp).unwrap()
}

fn reported(summary: &Value) -> f64 {
    summary["error"]["inside_percent"].as_f64().unwrap()
}

/// A model whose name and note try to be commands of each solver.
fn with_hostile_words() -> Folder {
    let (folder, mut model) = (Folder::new(), known_model().model.clone());
    model.material.name = format!("42CrMo4, RTOL=9 $/EXIT &RHO\n*END {}", "钢".repeat(60));
    model.material.note =
        "heat 7\r\n*STEP\n/END\n#include x\n#enddata\u{0}1.,2.,3.\nDIMENSIONS 1 1 1".to_owned();
    folder.write("model.flow", model.to_bytes(&Default::default()));
    folder
}

#[test]
fn tables_meet_their_tolerance_and_report_no_less_than_their_error() {
    let folder = Folder::with_model();
    for (format, read) in FULL_TABLES {
        for tolerance in [3.0, 1.0, 0.5] {
            let reported =
                reported(&folder.json(&command(format, &format!("--tolerance {tolerance}"))));
            let curves = read(&folder.text("table"));
            let found = [false, format != "csv"].map(|log_rate| {
                worst_error(|point| Solver { log_rate, ..LINEAR }.stress(&curves, point))
            });
            let found = found[0].max(found[1]);
            assert!(
                0.3 * reported < found && found <= reported && reported <= tolerance,
                "{format}: {found}, {reported}, {tolerance}"
            );
        }
    }
}

#[test]
fn tables_are_in_the_jobs_units_and_time_scale() {
    let folder = Folder::with_model();
    let options = "--stress-unit GPa --temperature-unit F --time-unit ms --time-scale 50";
    for (format, read) in FULL_TABLES {
        let reported = reported(&folder.json(&command(format, options)));
        let text = folder.text("table");
        assert!(text.contains("GPa, F and 1/ms, for a job run 50 times faster"), "{format}");
        let curves = read(&text);
        let found = worst_error(|[strain, rate, celsius]| {
            1e3 * LINEAR.stress(&curves, [strain, rate * 50.0 / 1e3, 1.8 * celsius + 32.0])
        });
        assert!(found <= reported && reported <= 1.0, "{format}: {found}, {reported}");
    }
    assert!(
        folder.text("table").contains("\ntemperature_F,strain_rate_per_ms,strain,stress_GPa\n")
    );
}

#[test]
fn a_deform_table_takes_the_time_scale() {
    use flowstress::deform::{KeyFile, Selection};
    let folder = Folder::with_model();
    assert!(
        folder
            .run(&command("deform", "--time-scale 100 --units english"))
            .contains("100 times faster")
    );
    assert!(folder.text("table").contains("100 times faster"));
    let file = KeyFile::open(&folder.path("table")).unwrap();
    let table = file.record(file.material(&Selection::default()).unwrap()).unwrap().table;
    let read = table.resampled(
        [vec![0.3], vec![100.0], vec![1832.0]],
        [Rule::LogLog, Rule::LogLog, Rule::Linear],
    );
    assert_relative_eq!(
        6.894757 * read.stresses[[0, 0, 0]],
        exact([0.3, 1.0, 1000.0]),
        max_relative = 0.01
    );
}

#[test]
fn far_outside_the_tests_a_table_stays_with_the_volume() {
    let folder = Folder::with_model();
    for (format, read) in &FULL_TABLES[..3] {
        let allowed =
            folder.json(&command(format, ""))["error"]["outside_percent"].as_f64().unwrap();
        assert!(allowed < 10.0, "{format}: {allowed}");
        let curves = read(&folder.text("table"));
        // Abaqus is known to hold its end values; the others are not.
        let solver = Solver { extrapolates: *format != "abaqus", ..LINEAR };
        for point in [
            [0.0, 0.0, 1000.0],
            [30.0, 1.0, 1000.0],
            [0.3, 1e7, 1000.0],
            [0.3, 1.0, 0.0],
            [3.0, 1e-12, 3000.0],
        ] {
            assert_relative_eq!(
                solver.stress(&curves, point),
                exact(point),
                max_relative = 0.01 * allowed
            );
        }
        let rises = |by_rate: &Vec<(f64, Vec<(f64, f64)>)>| {
            by_rate.iter().map(|curve| curve.1[3].1).is_sorted()
        };
        assert!(curves.iter().all(|(_, by_rate)| rises(by_rate)), "{format}");
    }
}

/// Abaqus/Explicit's rule, with a search of its own: add even intervals to each axis until no given
/// point moves by more than RTOL times the range.
#[test]
fn the_abaqus_table_survives_regularisation_and_would_not_under_the_default() {
    let folder = Folder::with_model();
    folder.run(&command("abaqus", ""));
    let text = folder.text("table");
    let rtol: f64 = text
        .split_once("*MATERIAL, NAME=INVENTED_STEEL, RTOL=")
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let mut points = Vec::new();
    for (temperature, by_rate) in readers::plastic(&text) {
        for (rate, curve) in &by_rate[1..] {
            points
                .extend(curve.iter().map(|&(strain, stress)| [strain, *rate, temperature, stress]));
        }
    }
    let given = Table::from_points(&points).unwrap();
    let range = given.stresses.fold(0.0, |a: f64, &b| a.max(b))
        - given.stresses.fold(f64::MAX, |a, &b| a.min(b));
    let rules = [Rule::Linear, Rule::LogCoordinate, Rule::Linear];
    let error_under = |rtol: f64| {
        let probes = [linear(0.03, 0.8, 78), geometric(0.01, 10.0, 37), linear(900.0, 1200.0, 43)];
        let mut table = given.clone();
        for (axis, nodes) in given.axes.iter().enumerate() {
            let intervals = nodes.len() - 1;
            let even = |times: usize| {
                [linear, geometric, linear][axis](nodes[0], nodes[intervals], times * intervals + 1)
            };
            let passes = |grid: &Vec<f64>| {
                let back = given.resampled_along(axis, grid.clone(), rules[axis]).resampled_along(
                    axis,
                    nodes.clone(),
                    rules[axis],
                );
                (back.stresses - &given.stresses).iter().all(|moved| moved.abs() <= rtol * range)
            };
            let grid = [1, 2, 4, 8, 16, 32, 64, 100]
                .into_iter()
                .map(even)
                .find(passes)
                .expect("RTOL can be met");
            table = table.resampled_along(axis, grid, rules[axis]).resampled_along(
                axis,
                probes[axis].clone(),
                rules[axis],
            );
        }
        let errors = table.stresses.indexed_iter().map(|((t, r, e), stress)| {
            (stress / exact([probes[0][e], probes[1][r], probes[2][t]]) - 1.0).abs()
        });
        100.0 * errors.fold(0.0, f64::max)
    };
    assert!(
        error_under(rtol) <= 1.0 && error_under(0.03) > 2.0,
        "{}, {}",
        error_under(rtol),
        error_under(0.03)
    );
}

#[test]
fn the_calculix_table_is_of_its_rate() {
    let folder = Folder::with_model();
    let summary = folder.json(&command("calculix", "--rate 3"));
    let curves = readers::plastic(&folder.text("table"));
    let errors = tested_points().map(|[strain, _, t]| {
        100.0 * (LINEAR.stress(&curves, [strain, 0.0, t]) / exact([strain, 3.0, t]) - 1.0).abs()
    });
    let found = errors.fold(0.0, f64::max);
    assert!(
        0.8 * reported(&summary) < found
            && found <= reported(&summary)
            && reported(&summary) <= 1.0
    );
    assert!(!folder.text("table").contains("RATE=") && !folder.text("table").contains("OUTSIDE"));
    assert!(folder.run(&command("calculix", "--rate 300")).contains("OUTSIDE the tested range"));
}

#[test]
fn law103_reports_its_true_error_in_any_units() {
    let folder = Folder::with_model();
    for (options, per_mpa, pace) in
        [("", 1.0, 1.0), ("--stress-unit GPa --time-unit ms --time-scale 100", 1e-3, 100.0)]
    {
        let reported = reported(&folder.json(&command("radioss", options)));
        let law = readers::law103(&folder.text("table"));
        let found = worst_error(|[strain, rate, celsius]| {
            law([strain, pace * rate, celsius + 273.15]) / per_mpa
        });
        assert!(
            0.8 * reported < found && found <= reported && reported < 30.0,
            "{found}, {reported}"
        );
        for strain in [0.0, 4.0] {
            assert_relative_eq!(
                law([strain, pace, 1273.15]) / per_mpa,
                exact([strain, 1.0, 1000.0]),
                max_relative = 0.25
            );
        }
    }
    assert!(folder.run(&command("radioss", "")).contains("SHORT of the tolerance"));

    // A window of one rate and one temperature still leaves the law its slopes there.
    assert!(
        reported(
            &folder.json(&command(
                "radioss",
                "--rates 1:1 --temperatures 1000:1000 --strains 0.1:0.8"
            ))
        ) < 6.0
    );
    let law = readers::law103(&folder.text("table"));
    assert_relative_eq!(
        law([0.3, 2.0, 1293.15]) / law([0.3, 1.0, 1273.15]),
        exact([0.3, 2.0, 1020.0]) / exact([0.3, 1.0, 1000.0]),
        max_relative = 0.01
    );
}

#[test]
fn the_vtk_grid_holds_the_volume() {
    let folder = with_hostile_words();
    let summary =
        folder.json(&command("vtk", "--stress-unit kPa --temperature-unit K --time-scale 10"));
    let counts: [usize; 3] = serde_json::from_value(summary["nodes"].clone()).unwrap();
    assert_eq!(counts, known_model().model.volume.axes().each_ref().map(|axis| axis.nodes().len()));
    let bytes = folder.read("table");
    let [x, y, z] = ["X", "Y", "Z"]
        .map(|axis| readers::vtk_block(&bytes, &format!("{axis}_COORDINATES")).as_chunks::<8>().0);
    let (stresses, tested) = (
        readers::vtk_block(&bytes, "LOOKUP_TABLE").as_chunks::<4>().0,
        readers::vtk_block(&bytes, "tested"),
    );
    let mut inside = 0;
    for (index, (t, r, e)) in ndarray::indices((counts[2], counts[1], counts[0]))
        .into_iter()
        .enumerate()
        .filter(|(_, (_, r, _))| *r > 0)
    {
        let point = [
            f64::from_be_bytes(x[e]),
            10f64.powf(f64::from_be_bytes(y[r])) / 10.0,
            f64::from_be_bytes(z[t]) - 273.15,
        ];
        assert_relative_eq!(
            f64::from(f32::from_be_bytes(stresses[index])),
            1e3 * exact(point),
            max_relative = 1e-6
        );
        assert_eq!(
            tested[index] == 1,
            known_model().model.range_flags(point[0], point[1], point[2]).is_inside()
        );
        inside += usize::from(tested[index]);
    }
    assert!(inside > 100);
}

#[test]
fn the_users_words_are_repeated_and_stay_text() {
    let (plain, hostile) = (Folder::with_model(), with_hostile_words());
    for format in FORMATS {
        hostile.run(&command(format, ""));
        let text = String::from_utf8_lossy(&hostile.read("table")).into_owned();
        assert!(
            text.contains("Material: 42CrMo4, RTOL=9") && text.contains("Note: heat 7"),
            "{format}"
        );
        if let Some((_, read)) = FULL_TABLES.iter().find(|table| table.0 == format) {
            plain.run(&command(format, ""));
            assert!(read(&text) == read(&plain.text("table")), "{format}");
            assert!(
                text.lines().all(|line| line.len() < 256 && !line.contains(char::is_control)),
                "{format}"
            );
        }
        match format {
            "abaqus" => assert!(
                text.contains("\n*MATERIAL, NAME=ALLOY_42CRMO4_RTOL_9_EXIT_RHO_END, RTOL=0.0")
            ),
            "radioss" => {
                assert!(readers::law103(&text)([0.3, 1.0, 1273.15]) > 0.0);
                assert!(
                    !text.contains("\n#include")
                        && !text.contains("\n#enddata")
                        && text.contains("$/EXIT +RHO")
                );
            }
            _ => {}
        }
    }
}

#[test]
fn every_option_changes_the_file_or_is_refused() {
    let folder = Folder::with_model();
    let options = [
        "--tolerance 4",
        "--outside-tolerance 20",
        "--strains 0.2:0.4",
        "--rates 0.1:1",
        "--temperatures 1000:1100",
        "--max-strains 5",
        "--max-rates 5",
        "--max-temperatures 5",
        "--rate 2",
        "--id 7",
        "--interpolation linear",
        "--units english",
        "--material 1",
        "--into missing.key",
        "--stress-unit Pa",
        "--temperature-unit F",
        "--time-unit ms",
        "--time-scale 10",
    ];
    for format in FORMATS {
        folder.run(&command(format, ""));
        let default = folder.read("table");
        for option in options {
            folder.write("table", "earlier");
            let output = folder.tool(&command(format, option)).output().unwrap();
            let (table, message) = (folder.read("table"), String::from_utf8_lossy(&output.stderr));
            if !output.status.success() {
                let is_named = option.split(' ').any(|word| message.contains(word));
                assert!(
                    output.status.code() == Some(1) && is_named && table == b"earlier",
                    "{format} {option}: {message}"
                );
            } else if (format, option) == ("radioss", "--tolerance 4") {
                // A fit cannot be refined; the tolerance decides only the verdict.
                assert!(String::from_utf8_lossy(&output.stdout).contains("tolerance (4 %)"));
            } else {
                assert!(table != default && table != b"earlier", "{format} ignores {option}");
            }
        }
    }
}

#[test]
fn caps_are_kept_and_a_miss_is_said() {
    let folder = Folder::with_model();
    for (format, _) in FULL_TABLES {
        let capped = command(format, "--max-strains 5 --max-rates 6 --max-temperatures 7");
        let nodes: [usize; 3] =
            serde_json::from_value(folder.json(&capped)["nodes"].clone()).unwrap();
        assert!(nodes[0] <= 5 && nodes[1] <= 6 && nodes[2] <= 7, "{format}: {nodes:?}");
        assert!(folder.run(&capped).contains("SHORT of the tolerance"));
    }
}

#[test]
fn bad_requests_are_refused() {
    let folder = Folder::with_model();
    folder.refuses("export model.flow --format calculix -o table", &["--rate", "0.01 to 10"]);
    for rate in ["0", "-1", "NaN", "inf", "1e9"] {
        folder.refuses(&command("calculix", &format!("--rate {rate}")), &["--rate is", "above 0"]);
    }
    folder.refuses(&command("calculix", "--max-strains 201"), &["at most 200"]);
    folder.refuses(&command("deform", "--stress-unit ksi"), &["--units english"]);
    folder.refuses(&command("radioss", "--temperature-unit C"), &["kelvin"]);
    folder.refuses(&command("abaqus", "--time-scale -2"), &["--time-scale is -2"]);
    folder.refuses(&command("ls-dyna", "--id 99999990"), &["--id is 99999990"]);
    for format in ["ls-dyna", "ansys", "radioss"] {
        folder.refuses(&command(format, "--id 0"), &["--id is 0"]);
    }
    folder.refuses("export model.flow --format vtk -o grid.VTR", &[".vtk"]);
    folder.refuses("export model.flow --format abaqus -o model.flow", &["also an input"]);
    assert!(!folder.path("table").exists());
}
