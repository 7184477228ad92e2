//! The pages, opened in headless Chromium, and the numbers behind their maps.

#[path = "../support/mod.rs"]
mod support;

use approx::assert_relative_eq;
use flowstress::analysis::maps::maps;
use flowstress::fit::Method;
use serde_json::Value;
use support::*;

/// Would end the page's script and run its own, if it were not escaped.
const HOSTILE: &str = "</script><img src=x onerror=alert(1)>&amp;=1+1";

/// Opens a page, requires it to be quiet, and gives what `open.js` saw. Its figures are saved
/// beside it.
fn open(folder: &Folder, page: &str) -> Value {
    let mut node = folder.command("node");
    let seen = succeed(node.arg(repository().join("tests/report/open.js")).args([page, "."]));
    let seen: Value = serde_json::from_str(&seen).unwrap();
    assert_eq!(seen["errors"], serde_json::json!([]), "{page}");
    assert_eq!(seen["requests"], serde_json::json!([]), "{page}");
    for (id, figure) in seen["figures"].as_object().unwrap() {
        assert!(folder.text(&format!("{id}.svg")).contains("</svg>"), "{id}");
        assert!(folder.text(&format!("{id}.csv")).lines().count() > 2, "{id}");
        assert!(
            figure["slidersRedraw"].as_array().unwrap().iter().all(|moved| moved == true),
            "{id}"
        );
    }
    seen
}

fn figures(seen: &Value) -> Vec<&str> {
    let mut ids: Vec<_> = seen["figures"].as_object().unwrap().keys().map(String::as_str).collect();
    ids.sort_unstable();
    ids
}

/// The named columns of those rows of a saved figure whose `key` column is `wanted`.
fn saved<const N: usize>(
    folder: &Folder,
    name: &str,
    [key, wanted]: [&str; 2],
    columns: [&str; N],
) -> Vec<[f64; N]> {
    let mut reader = csv::Reader::from_path(folder.path(name)).unwrap();
    let rows =
        reader.deserialize::<std::collections::HashMap<String, String>>().map(Result::unwrap);
    let rows: Vec<_> = rows
        .filter(|row| row[key] == wanted)
        .map(|row| columns.map(|column| row[column].parse().unwrap()))
        .collect();
    assert!(!rows.is_empty(), "{name} has no {wanted}");
    rows
}

#[test]
fn a_models_page_draws_the_models_numbers_and_keeps_names_as_text() {
    let folder = Folder::new();
    folder.write("a&b.csv", tidy_csv(&curves_of(known_stress, &TEMPERATURES[..3], &RATES[..3])));
    succeed(
        folder
            .tool("fit a&b.csv -o model.flow --seed 3")
            .args(["--name", HOSTILE, "--note", HOSTILE]),
    );
    folder.run("report model.flow -o page.html --strain 0.33");
    let seen = open(&folder, "page.html");
    assert_eq!(
        figures(&seen),
        ["beyond", "curves", "errors", "fitness", "held-out", "processing", "slopes", "space"]
    );
    assert_eq!(seen["figures"]["space"]["slidersRedraw"].as_array().unwrap().len(), 3);
    assert_eq!(seen["figures"]["space"]["rotates"], true);
    assert_eq!(seen["figures"]["space"]["prints"], true);
    let text = seen["text"].as_str().unwrap();
    assert_eq!(text.matches(HOSTILE).count(), 4, "{text}");

    let columns = ["Plastic strain", "Strain rate (1/s)", "Temperature (°C)", "Flow stress (MPa)"];
    for (name, rows) in [
        ("curves.csv", ["Series", "measured"]),
        ("curves.csv", ["Series", "predicted"]),
        ("space.csv", ["Panel", "Stress in three slices"]),
        ("space-moved.csv", ["Panel", "At that rate"]),
    ] {
        for [strain, rate, temperature, stress] in saved(&folder, name, rows, columns) {
            assert_relative_eq!(
                stress,
                known_stress(strain, rate, temperature),
                max_relative = 0.01
            );
        }
    }
    for [strain, q] in saved(
        &folder,
        "slopes.csv",
        ["Panel", "Apparent activation energy"],
        ["Plastic strain", "Q (kJ/mol)"],
    ) {
        assert_eq!(strain, 0.33);
        assert_relative_eq!(q, 350.0, max_relative = 0.12);
    }
    let shares =
        saved(&folder, "errors.csv", ["Panel", "Trained: relative error"], ["Share of points (%)"]);
    assert_relative_eq!(shares.concat().iter().sum::<f64>(), 100.0, epsilon = 0.01);

    let command = text.lines().find(|line| line.starts_with("flowstress fit")).unwrap();
    assert_eq!(command, "flowstress fit 'a&b.csv' --seed=3 -o model.flow");
}

#[test]
fn the_other_commands_pages_draw() {
    let folder = Folder::with_model();
    let condition = "--temperature 1000 --rate 1 --elements 60";
    let mut verified = Value::Null;
    for (command, expected) in [
        (
            "compare curves.csv --hold-out 1000C --method hybrid --generations 2".to_owned(),
            &["methods", "neurons"][..],
        ),
        (format!("simulate model.flow {condition} --heat-capacity 5"), &["fields", "load"]),
        (format!("verify curves.csv {condition}"), &["loads", "strain"]),
    ] {
        verified = folder.json(&format!("{command} --report page.html"));
        assert_eq!(figures(&open(&folder, "page.html")), expected);
    }
    let drawn = saved(&folder, "loads.csv", ["Series", "Experiment"], ["Load (kN)"]);
    let first = verified["conditions"][0]["measured"]["readings"][0]["load_N"].as_f64().unwrap();
    assert_relative_eq!(drawn[0][0], first / 1e3, max_relative = 1e-4);
    // Volume is kept, so the barrel is a little wider than the cylinder of radius 4 / √0.4 mm.
    let radii = saved(&folder, "strain.csv", ["Panel", "Scheme B"], ["Radius (mm)"]).concat();
    assert!((6.32..6.6).contains(&radii.into_iter().fold(0.0, f64::max)));
}

#[test]
fn raw_and_flagged_tests_are_shown_by_inspect_and_in_the_models_page() {
    let folder = Folder::new();
    let mut curves = known_curves();
    curves[5].points[20].stress *= 2.0;
    let spike = curves[5].points[20].stress;
    folder.write("curves.csv", tidy_csv(&curves));
    folder.run("inspect curves.csv --report page.html");
    let seen = open(&folder, "page.html");
    assert_eq!(figures(&seen), ["matrix", "prepared"]);
    assert!(seen["text"].as_str().unwrap().contains("Spike\t1000 C, 0.1 /s"));
    for (series, has_spike) in [("raw", true), ("prepared", false)] {
        let stresses = saved(&folder, "prepared.csv", ["Series", series], ["Flow stress (MPa)"]);
        assert_eq!(stresses.iter().any(|[stress]| (stress / spike - 1.0).abs() < 1e-4), has_spike);
    }
    folder.run("fit curves.csv -o model.flow --method arrhenius");
    folder.run("report model.flow -o page.html");
    let page = folder.text("page.html");
    assert!(page.contains("Flagged tests") && page.contains("Raw and corrected curves"));
}

#[test]
fn a_shared_copys_page_has_no_measurements_or_file_names() {
    let folder = Folder::with_model();
    folder.run("fit curves.csv -o model.flow --method arrhenius");
    folder.run("share model.flow -o copy.flow");
    folder.run("report model.flow -o own.html");
    folder.run("report copy.flow -o copy.html");
    for private in ["curves.csv", r#""Series":"measured""#, r#""Series":"Held out""#] {
        assert!(folder.text("own.html").contains(private), "{private}");
        assert!(!folder.text("copy.html").contains(private), "{private}");
    }
}

#[test]
fn one_curve_has_a_page_that_says_it_is_not_validated() {
    let folder = Folder::new();
    folder.write("one.csv", tidy_csv(&curves_of(known_stress, &[1000.0], &[1.0])));
    folder.run("fit one.csv -o one.flow --rate-sensitivity 0.15 --activation-energy constant");
    folder.run("report one.flow -o page.html");
    assert!(folder.text("page.html").contains("This model is not validated"));
    folder.refuses("report one.flow -o page.html --strain 0.3", &["no maps"]);
}

#[test]
fn a_page_never_replaces_an_input() {
    let folder = Folder::with_model();
    folder.refuses("report model.flow -o model.flow", &["also an input"]);
    folder.refuses("compare curves.csv --report curves.csv", &["also an input"]);
    folder.refuses("inspect curves.csv -o same --report ./same", &["two results"]);
    folder.refuses("report model.flow -o page.html --strain 3", &["--strain is 3", "0.8"]);
}

/// With ln stress = m0 x + k x² / 2 + c / (R T) in x = ln rate, every map has a closed form.
#[test]
fn maps_match_a_closed_form() {
    let (m0, k, c) = (0.2, -0.02, 50.0);
    let stress = |_, rate: f64, temperature: f64| {
        let x = rate.ln();
        (m0 * x + k * x * x / 2.0 + c / (8.314462618e-3 * (temperature + 273.15))).exp()
    };
    let temperatures = support::numbers::linear(900.0, 1100.0, 6);
    let rates = support::numbers::geometric(0.01, 100.0, 9);
    let fitted = fit_with(curves_of(stress, &temperatures, &rates), &settings(Method::Hybrid));
    let found = maps(&fitted.law, 0.4).unwrap();
    for (at, &m) in found.rate_sensitivity.indexed_iter() {
        let exact = m0 + k * found.rates[at.0].ln();
        assert_relative_eq!(m, exact, epsilon = 0.003);
        assert_relative_eq!(found.efficiency[at], 2.0 * exact / (exact + 1.0), epsilon = 0.005);
        assert_relative_eq!(found.activation_energy[at], c / exact, max_relative = 0.06);
        assert_relative_eq!(
            found.instability[at],
            k / (exact * (exact + 1.0)) + exact,
            epsilon = 0.03
        );
    }
}

#[test]
fn the_kinetics_page_draws_its_plots() {
    let folder = Folder::new();
    let data = support::repository().join("examples/steel_synthetic.csv");
    folder.run(&format!("kinetics {} --report kinetics.html", data.display()));
    assert_eq!(figures(&open(&folder, "kinetics.html")), ["avrami", "kocks-mecking", "pauses"]);
}
