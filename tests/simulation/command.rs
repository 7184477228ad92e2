//! `flowstress simulate`: its files, its materials and its refusals.

use std::f64::consts::PI;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use flowstress::deform::{Interpolation, Table};
use flowstress::simulation::{FlowStress, TableMaterial};
use ndarray::array;
use serde_json::Value;

use crate::support::{Folder, curves_of, known_stress, tidy_csv};

const TEST: &str = "simulate model.flow --temperature 1000";

fn rows(csv: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    csv.lines().skip(1).map(row).collect()
}

fn loads(result: &Value) -> Vec<f64> {
    let history = result["history"].as_array().unwrap();
    history.iter().map(|point| point["load_N"].as_f64().unwrap()).collect()
}

fn vtu_array(text: &str, name: &str) -> Vec<f64> {
    let line = text.lines().find(|line| line.contains(&format!("Name=\"{name}\""))).unwrap();
    let numbers = line.split(['>', '<']).nth(2).unwrap();
    numbers.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

#[test]
fn the_defaults_are_the_papers_test_and_the_files_agree_with_it() {
    let folder = Folder::with_model();
    let result =
        folder.json(&format!("{TEST} --rate 1 -o load.csv --shape shape.csv --fields f.vtu"));
    assert_eq!(result["settings"]["friction"]["shear"], 0.1);
    assert_eq!((&result["elements"], &result["finished"]), (&400.into(), &true.into()));

    let load = folder.text("load.csv");
    assert!(load.starts_with("time_s,stroke_mm,load_N,"));
    let load = rows(&load);
    assert_eq!(load[load.len() - 1][1], 7.2);
    for row in load.iter().filter(|row| (0.1..0.8).contains(&row[0])) {
        let (strain, height) = (row[0], 12.0 - row[1]);
        assert_relative_eq!(height, 12.0 * (-strain).exp(), max_relative = 1e-6);
        let smooth = known_stress(strain, 1.0, 1000.0) * 16.0 * PI * 12.0 / height;
        assert!((1.0..1.06).contains(&(row[2] / smooth)), "{row:?}");
    }

    // The outline and the cells each enclose the specimen's volume.
    let ring =
        |[a, b]: [&[f64]; 2]| PI / 3.0 * (a[0] * a[0] + a[0] * b[0] + b[0] * b[0]) * (b[1] - a[1]);
    let shape = rows(&folder.text("shape.csv"));
    let outlined: f64 = shape.windows(2).map(|pair| ring([&pair[1], &pair[0]])).sum();
    assert_relative_eq!(outlined, 192.0 * PI, max_relative = 2e-3);
    let vtu = folder.text("f.vtu");
    let (points, cells) = (vtu_array(&vtu, "position_mm"), vtu_array(&vtu, "connectivity"));
    let volume = |cell: &[f64]| -> f64 {
        (0..4).map(|i| ring([i, (i + 1) % 4].map(|i| &points[3 * cell[i] as usize..]))).sum()
    };
    let volumes: Vec<f64> = cells.chunks(4).map(volume).collect();
    assert_relative_eq!(volumes.iter().sum::<f64>(), outlined, max_relative = 1e-6);
    let strains = vtu_array(&vtu, "effective_strain");
    let mean: f64 = strains.iter().zip(&volumes).map(|(strain, v)| strain * v / outlined).sum();
    assert_abs_diff_eq!(mean, result["mean_strain"].as_f64().unwrap(), epsilon = 1e-3);
}

#[test]
fn an_exported_table_gives_the_models_load_in_either_units() {
    let folder = Folder::with_model();
    let options = "--temperature 1030 --rate 2 --elements 100";
    let expected = loads(&folder.json(&format!("simulate model.flow {options}")));
    for units in ["si", "english"] {
        folder.run(&format!("export model.flow --format deform --units {units} -o table.KEY"));
        let found = loads(&folder.json(&format!("simulate table.KEY {options}")));
        assert_eq!(found.len(), expected.len());
        // Past the start strain, the export keeps to 1 %.
        for (found, expected) in found.iter().zip(&expected).skip(10) {
            assert_relative_eq!(found, expected, max_relative = 0.012);
        }
    }
}

#[test]
fn a_table_follows_deforms_rules_inside_and_outside() {
    let table = Table {
        axes: [vec![0.1, 0.4], vec![1.0, 100.0], vec![900.0, 1000.0]],
        stresses: array![[[100.0, 400.0], [400.0, 1600.0]], [[50.0, 200.0], [200.0, 800.0]]],
    };
    let [linear, log] = [Interpolation::Linear, Interpolation::Log]
        .map(|rule| TableMaterial::new(table.clone(), rule));
    for ([strain, rate, temperature], expected) in [
        ([0.1, 10.0, 900.0], [100.0 + 300.0 / 11.0, 200.0]),
        ([0.2, 1.0, 950.0], [150.0, 150.0]),
        ([0.1, 1e4, 900.0], [30400.0, 1600.0]),
        // Below the first rate the log rule is linear too.
        ([0.1, 0.01, 900.0], [97.0, 97.0]),
        ([0.1, 1.0, 1150.0], [-25.0, -25.0]),
    ] {
        for (material, expected) in [&linear, &log].into_iter().zip(expected) {
            let stress = material.response(strain, rate, temperature).stress;
            assert_relative_eq!(stress, expected, max_relative = 1e-12);
        }
    }
    for material in [linear, log] {
        let numerical = |e, r, t| material.response(e, r, t).stress;
        let [exact, near] =
            [&material as &dyn FlowStress, &numerical].map(|m| m.response(0.3, 7.0, 930.0));
        assert_relative_eq!(exact.by_strain, near.by_strain, max_relative = 1e-4);
        assert_relative_eq!(exact.by_rate, near.by_rate, max_relative = 1e-4);
        assert_relative_eq!(exact.by_temperature, near.by_temperature, max_relative = 1e-4);
    }
}

#[test]
fn a_stroke_file_drives_the_die_however_it_was_saved() {
    let folder = Folder::with_model();
    let expected = loads(&folder.json(&format!("{TEST} --speed 12 --reduction 50% --elements 25")));
    for text in [
        "time_s,stroke_mm\n0,0\n0.25,3\n0.5,6\n",
        "Test 12\r\n\r\nWeg [mm];Zeit [s];Kraft [kN]\r\n1,0;7,0;0\r\n-2,0;7,25;9\r\n-5,0;7,5;12\r\n",
        "Time\tStroke\n(ms)\t(cm)\n0\t0\n250\t0.3\n500\t0.6\n900\t0.55\n",
    ] {
        folder.write("stroke.csv", text);
        let found = loads(&folder.json(&format!("{TEST} --stroke stroke.csv --elements 25")));
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-6);
    }
    for (text, phrase) in [
        ("time,stroke_mm\n0,0\n1,6\n", "`time` has no unit"),
        ("time_s,force_N\n0,0\n1,6\n", "no column is named stroke_mm"),
        ("time_s,stroke_mm,jaw_mm\n0,0,0\n1,6,5\n", "could both be"),
        ("time_s,stroke_mm\n0,0\n1,3\n0.5,6\n", "line 4: time falls"),
        ("time_s,stroke_mm\n0,0\n1,six\n", "line 3"),
        ("time_s,stroke_mm\n#DIV/0!,0\n1,3\n2,6\n", "line 2"),
        ("time_s,stroke_mm\n0,2\n1,2\n", "never moves"),
        ("time_s,stroke_mm\n0,0\n1,13\n", "check --height"),
    ] {
        folder.write("stroke.csv", text);
        folder.refuses(&format!("{TEST} --stroke stroke.csv"), &[phrase]);
    }
}

#[test]
fn a_mesh_that_can_go_no_further_says_so_and_keeps_its_results() {
    let folder = Folder::new();
    let collapsing = |strain: f64, _, _| 2.0 + 200.0 * (-10.0 * strain).exp();
    folder.write("curves.csv", tidy_csv(&curves_of(collapsing, &[900.0, 1100.0], &[0.1, 10.0])));
    folder.run("fit curves.csv --as-is --method table-linear --no-validation -o model.flow");
    let hopeless = "--rate 1 --friction sticking --elements 100";
    folder.refuses(&format!("{TEST} {hopeless} -o load.csv"), &["can go no further", "are kept"]);
    let load = rows(&folder.text("load.csv"));
    assert!((0.1..7.1).contains(&load[load.len() - 1][1]), "{:?}", load.last());
}

#[test]
fn a_test_that_cannot_be_is_refused_and_nothing_is_lost() {
    let folder = Folder::with_model();
    folder.write("load.csv", "earlier");
    for (options, phrase) in [
        ("--rate 0", "--rate is 0"),
        ("--rate NaN", "--rate is NaN"),
        ("--rate 1 --speed 5", "cannot be used with"),
        ("--rate 1 --reduction 60", "as a share"),
        ("--rate 1 --friction 1.5", "--friction is 1.5"),
        ("--rate 1 --elements 1000000", "to 40000"),
        ("--rate 1 --height -12", "--height is -12"),
        ("--rate 1 --heat-capacity 650", "density times specific heat"),
        ("--rate 1 --conductivity 20", "--heat-capacity"),
        ("--rate 1 --shape ./load.csv", "name them apart"),
        ("--rate 1 --fields model.flow", "also an input"),
    ] {
        folder.refuses(&format!("{TEST} {options} -o load.csv --force"), &[phrase]);
    }
    assert_eq!(folder.text("load.csv"), "earlier");
}
