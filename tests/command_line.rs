//! `fit`, `info`, `eval`, `tabulate`, `compare` and `constants`, as a user runs them.

mod support;

use approx::assert_relative_eq;
use flowstress::Choice;
use serde_json::Value;
use support::{
    Folder, RATES, TEMPERATURES, curves_of, known_curves, known_stress, repository, shared,
    succeed, tidy_csv,
};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines()
        .skip(1)
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect()
}

fn stress(folder: &Folder, model: &str, [strain, rate, temperature]: [f64; 3]) -> f64 {
    rows(
        &folder.run(&format!(
            "eval {model} --strain {strain} --rate {rate} --temperature {temperature}"
        )),
    )[0][3]
}

#[test]
fn the_example_fits_validates_and_exports() {
    let folder = Folder::new();
    std::fs::copy(repository().join("examples/ti64_synthetic.csv"), folder.path("synthetic.csv"))
        .unwrap();
    let printed = folder.run("fit synthetic.csv -o m.flow --name Synthetic --note not-measured");
    for phrase in [
        "hybrid",
        "AARE",
        "standard deviation",
        "MSE",
        "largest error",
        "Held out",
        "worst curve",
        "table-log",
        "Next test",
        "not-measured",
    ] {
        assert!(printed.contains(phrase), "no `{phrase}` in\n{printed}");
    }
    assert_eq!(folder.run("info m.flow"), printed);
    let info = folder.json("info m.flow");
    let held_out = number(&info["validation"]["held_out"]["aare_percent"]);
    assert!(number(&info["trained"]["aare_percent"]) < 2.0 && (1.0..5.0).contains(&held_out));
    assert!(
        info["validation"]["rivals"]
            .as_array()
            .unwrap()
            .iter()
            .all(|rival| number(&rival["aare_percent"]) > held_out)
    );
    assert!(
        info["volume"]["meets_tolerance"] == true && number(&info["volume"]["megabytes"]) < 4.0
    );
    assert!(
        number(&folder.json("export m.flow --format deform -o m.key")["error"]["inside_percent"])
            <= 1.0
    );
}

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let folder = Folder::with_model();
    for method in ["hybrid", "ga-bpnn --generations 5 --epochs 20 --hidden 8,8"] {
        let fit = |threads: &str, seed: u32| {
            succeed(
                folder
                    .tool(&format!("fit curves.csv -o m.flow --seed {seed} --method {method}"))
                    .env("RAYON_NUM_THREADS", threads),
            );
            folder.read("m.flow")
        };
        assert!(fit("1", 4) == fit("5", 4), "{method}");
        let law = || flowstress::fit::FittedModel::open(folder.path("m.flow")).unwrap().law;
        let first = law();
        fit("2", 5);
        assert!(law() != first, "{method}");
    }
}

#[test]
fn a_test_weighs_the_same_with_forty_points_or_four_thousand() {
    let folder = Folder::new();
    let [sparse, dense] = [40, 4000].map(|count| {
        let mut curves = known_curves();
        let point = |strain| flowstress::curves::Point {
            strain,
            stress: 1.2 * known_stress(strain, RATES[1], TEMPERATURES[1]),
        };
        curves[5].points =
            support::numbers::linear(0.02, 0.8, count).into_iter().map(point).collect();
        folder.write("data.csv", tidy_csv(&curves));
        folder.run("fit data.csv -o m.flow --method arrhenius --as-is --no-validation");
        stress(&folder, "m.flow", [0.4, RATES[1], TEMPERATURES[1]])
    });
    assert_relative_eq!(sparse, dense, max_relative = 1e-3);
    assert!((1.005..1.05).contains(&(dense / known_stress(0.4, RATES[1], TEMPERATURES[1]))));
}

#[test]
fn eval_keeps_the_order_of_its_points_and_flags_them() {
    let folder = Folder::with_model();
    folder.write(
        "points.csv",
        "strain,temperature_C,strain_rate_per_s\n0.5,1100,2\n-1,-273.15,0\n0.1,950,1e9\n",
    );
    let [volume, law] = ["", "--law"]
        .map(|option| rows(&folder.run(&format!("eval model.flow --points points.csv {option}"))));
    assert_eq!(
        volume.iter().map(|row| [row[0], row[7]]).collect::<Vec<_>>(),
        [[1100.0, 0.0], [-273.15, 21.0], [950.0, 8.0]]
    );
    assert!(
        volume.iter().chain(&law).all(|row| row[8] > 0.0 && row[8] < row[3] && row[3] < row[9])
    );
    assert_relative_eq!(law[0][3], known_stress(0.5, 2.0, 1100.0), max_relative = 2e-3);
    let exact_slope =
        (known_stress(0.5, 2.0001, 1100.0) - known_stress(0.5, 1.9999, 1100.0)) / 2e-4;
    assert_relative_eq!(law[0][5], exact_slope, max_relative = 5e-3);
    assert!(law[0][3] != volume[0][3]);
    assert!(stress(&folder, "model.flow", [-0.1, f64::INFINITY, -20.0]) > 0.0);
    folder.refuses("eval model.flow --strain NaN --rate 1 --temperature 900", &["NaN"]);
}

#[test]
fn a_volume_is_rebuilt_to_a_new_range_tolerance_or_size() {
    let folder = Folder::with_model();
    let law = || folder.run("eval model.flow --points curves.csv --law");
    let before = law();
    let fine = folder.json("tabulate model.flow -o model.flow --tolerance 0.1 --volume-max-strain 9 --volume-temperatures 0:1300");
    assert!(
        number(&fine["volume"]["error"]["inside_percent"]) <= 0.1
            && number(&fine["volume"]["extent"]["strain"]["max"]) >= 9.0
    );
    assert!(
        stress(&folder, "model.flow", [0.3, 1.0, 0.0])
            > stress(&folder, "model.flow", [0.3, 1.0, 300.0])
    );
    assert!(law() == before);

    let small = folder.json("tabulate model.flow -o small.flow --max-megabytes 0.05");
    assert!(
        number(&small["volume"]["megabytes"]) <= 0.05
            && small["volume"]["meets_tolerance"] == false
    );
    assert!(folder.run("info small.flow").contains("SHORT of the tolerance"));
    folder.refuses(
        "tabulate model.flow -o m.flow --volume-temperatures 1000:1300",
        &["must cover", "900"],
    );
}

#[test]
fn one_rate_or_one_temperature_needs_the_users_word_and_records_it() {
    let folder = Folder::new();
    let ratio = |a, b| stress(&folder, "m.flow", a) / stress(&folder, "m.flow", b);
    folder.write("rate.csv", tidy_csv(&curves_of(known_stress, &TEMPERATURES, &[1.0])));
    folder.refuses("fit rate.csv -o m.flow", &["one rate", "--rate-sensitivity"]);
    assert!(folder.run("fit rate.csv -o m.flow --rate-sensitivity 0.15").contains("m = 0.15"));
    assert_relative_eq!(
        ratio([0.3, 10.0, 1000.0], [0.3, 1.0, 1000.0]),
        10f64.powf(0.15),
        max_relative = 0.02
    );
    assert_relative_eq!(
        stress(&folder, "m.flow", [0.3, 1.0, 1050.0]),
        known_stress(0.3, 1.0, 1050.0),
        max_relative = 0.01
    );
    folder.run("fit rate.csv -o m.flow --rate-sensitivity constant");
    assert_eq!(ratio([0.3, 1e3, 1000.0], [0.3, 0.0, 1000.0]), 1.0);

    folder.write("temperature.csv", tidy_csv(&curves_of(known_stress, &[1000.0], &RATES)));
    folder.refuses("fit temperature.csv -o m.flow", &["one temperature", "--activation-energy"]);
    folder.run("fit temperature.csv -o m.flow --activation-energy 350");
    assert!(folder.run("info m.flow").contains("Q = 350"));
    assert_relative_eq!(
        stress(&folder, "m.flow", [0.3, 1.0, 1100.0]),
        known_stress(0.3, 1.0, 1100.0),
        max_relative = 0.02
    );

    folder.write("one.csv", tidy_csv(&known_curves()[..1]));
    for method in flowstress::fit::Method::ALL {
        let printed = folder.run(&format!("fit one.csv -o m.flow --activation-energy constant --rate-sensitivity constant --method {method}"));
        assert!(printed.contains("not validated"));
        assert_eq!(ratio([0.3, 50.0, 500.0], [0.3, 0.01, 900.0]), 1.0);
    }

    let diagonal: Vec<_> = known_curves().into_iter().step_by(5).collect();
    folder.write("diagonal.csv", tidy_csv(&diagonal));
    folder.refuses("fit diagonal.csv -o m.flow", &["change together"]);
}

#[test]
fn impossible_or_ignored_options_are_refused() {
    let folder = Folder::with_model();
    for (options, phrase) in [
        ("--rate-sensitivity 0.2", "several rates"),
        ("--method arrhenius --hidden 5", "no network"),
        ("--method bpnn --population 5", "no genetic"),
        ("--hidden 0", "--hidden"),
        ("--hidden 4000,4000", "5000 weights"),
        ("--mutation 2", "--mutation is 2"),
        ("--tolerance 0", "--tolerance is 0"),
        ("--min-strain 0.9", "no strains are left"),
        ("--solidus 1100", "hottest test"),
        ("--hold-out 950", "900, 1000, 1100, 1200 C"),
        ("--hold-out 900C,1000C,1100C", "one temperature"),
    ] {
        folder.refuses(&format!("fit curves.csv -o m.flow {options}"), &[phrase]);
    }
}

#[test]
fn held_out_curves_do_not_leak_into_their_own_prediction() {
    let folder = Folder::new();
    let raised = |e, r, t| known_stress(e, r, t) * if t == 1000.0 { 1.25 } else { 1.0 };
    folder.write("data.csv", tidy_csv(&curves_of(raised, &TEMPERATURES, &RATES)));
    let summary = folder.json("fit data.csv -o m.flow --as-is --hold-out 1000");
    // The other curves say 1, against 1.25 measured.
    assert_relative_eq!(
        number(&summary["validation"]["held_out"]["aare_percent"]),
        20.0,
        epsilon = 0.3
    );
    assert_eq!(summary["validation"]["held_out"]["worst_curve"]["temperature"], 1000.0);
    assert!(number(&summary["trained"]["aare_percent"]) < 0.3);
}

#[test]
fn compare_ranks_all_methods_and_sweeps_neurons() {
    let folder = Folder::with_model();
    let ranking =
        folder.json("compare curves.csv --hold-out 1000C,1/s --generations 5 --epochs 30");
    let entries = ranking["entries"].as_array().unwrap();
    assert!(
        entries.len() == 8
            && entries.iter().map(|entry| number(&entry["held_out"]["aare_percent"])).is_sorted()
    );
    assert!(["hybrid", "arrhenius"].contains(&entries[0]["method"].as_str().unwrap()));
    assert_eq!(entries[0]["held_out"]["points"], 7 * 25);

    let sweep =
        folder.json("compare curves.csv --hold-out 1100 --method bpnn --neurons 1,8 --epochs 100");
    let [one, eight] = [0, 1].map(|size| number(&sweep["entries"][size]["trained"]["mse_mpa2"]));
    assert!(eight < one / 4.0, "{eight} against {one}");
}

#[test]
fn the_printed_polynomials_reproduce_the_arrhenius_law() {
    let folder = Folder::with_model();
    let printed = folder.run("constants curves.csv");
    let at = |name: &str| -> f64 {
        let line = printed.lines().find(|line| line.starts_with(&format!("{name:8}"))).unwrap();
        line[8..]
            .split_whitespace()
            .zip(0..)
            .map(|(word, power)| word.parse::<f64>().unwrap() * 0.37f64.sqrt().powi(power))
            .sum()
    };
    let ln_z = 2f64.ln() + at("Q") / (8.314462618e-3 * 1323.15);
    let from_print = ((ln_z - at("ln A")) / at("ln n").exp()).exp().asinh() / at("ln alpha").exp();
    assert_relative_eq!(
        from_print,
        support::known_model().law.stress(0.37, 2.0, 1050.0),
        max_relative = 1e-5
    );

    let report = folder.json("constants curves.csv --temperatures 1000:1200");
    assert_eq!(report["peaks"].as_array().unwrap().len(), 12);
    // Where hardening, 4 exp(-10 e) / (1 - 0.4 exp(-10 e)), equals softening, 0.2 / (1 - 0.2 e).
    assert_relative_eq!(number(&report["peaks"][0]["strain"]), 0.296, epsilon = 0.01);
    assert_relative_eq!(number(&report["stepwise_at_peak"]["q"]), 350.0, max_relative = 0.03);
}

#[test]
fn measured_alloys_fit_within_the_volumes_tolerance() {
    let Some(curves) = shared("data/curves") else { return };
    let folder = Folder::new();
    for (set, trained) in [("ti64_a", 2.0), ("3cr2mo", 0.62), ("aa6082", 0.3), ("ti64_babu", 1.2)] {
        let summary = folder.json(&format!(
            "fit {} --as-is --through-tests -o m.flow",
            curves.join(format!("{set}.csv")).display()
        ));
        assert!(
            number(&summary["trained"]["aare_percent"]) < trained,
            "{set}: {}",
            summary["trained"]
        );
        assert!(
            summary["volume"]["meets_tolerance"] == true
                && number(&summary["volume"]["megabytes"]) < 4.0,
            "{set}: {}",
            summary["volume"]
        );
    }
}
