//! Constants from tests whose answers are known.

use std::fmt::Write;

use approx::assert_relative_eq;
use serde_json::Value;

use crate::support::numbers::{geometric, linear, median};
use crate::support::{
    Folder, RATES, TEMPERATURES, curves_of, known_stress, repository, shared, tidy_csv,
};
use crate::{avrami, inverse_rt, number};

fn with_example() -> Folder {
    let folder = Folder::new();
    folder.write(
        "steel.csv",
        std::fs::read(repository().join("examples/steel_synthetic.csv")).unwrap(),
    );
    folder
}

/// As examples/synthetic_steel.rs has it.
fn half_time(strain: f64, rate: f64, temperature: f64) -> f64 {
    2.0 * (strain / 0.15).powi(-2)
        * rate.powf(-0.3)
        * (230.0 * (inverse_rt(temperature) - inverse_rt(1000.0))).exp()
}

#[test]
fn noisy_double_hits_give_back_their_constants_in_a_file_that_fit_takes() {
    let folder = with_example();
    let report = folder.json("kinetics steel.csv -o kinetics.toml");
    assert_relative_eq!(
        number(&report["dynamic"]["activation_energy_kJ_per_mol"]),
        320.0,
        max_relative = 0.04
    );
    let kinetics = flowstress::lab::read_kinetics(&folder.path("kinetics.toml")).unwrap();
    let found = kinetics.static_softening.unwrap();
    assert_relative_eq!(found.avrami_exponent, 1.5, max_relative = 0.05);
    for (strain, rate, temperature) in [(0.1, 1.0, 950.0), (0.15, 0.1, 1050.0), (0.12, 0.3, 1000.0)]
    {
        let at = flowstress::kinetics::Working { grain_size: 1.0, strain, rate, temperature };
        assert_relative_eq!(
            found.half_time.at(at),
            half_time(strain, rate, temperature),
            max_relative = 0.05
        );
        // Half is done 1.3 critical strains after the onset.
        let half_done =
            2.3 * 0.2 * (0.15 * (rate.ln() + 320.0 * inverse_rt(temperature) - 28.0)).exp();
        let fraction = kinetics
            .dynamic
            .unwrap()
            .fraction(flowstress::kinetics::Working { strain: half_done, ..at });
        assert_relative_eq!(fraction, 0.5, epsilon = 0.08);
    }
    assert!(
        folder
            .run("fit steel.csv -o m.flow --no-validation --kinetics kinetics.toml")
            .contains("dynamic, static")
    );
    folder.run("kinetics steel.csv -o kinetics.toml");
    folder.write("kinetics.toml", folder.text("kinetics.toml") + "# mine\n");
    folder.refuses("kinetics steel.csv -o kinetics.toml", &["--force"]);
}

#[test]
fn every_measure_of_softening_rises_with_the_pause() {
    let folder = with_example();
    for measure in ["offset-0.2", "back-extrapolation", "mean-stress"] {
        let report = folder.json(&format!("kinetics steel.csv --softening {measure}"));
        let found: Vec<f64> =
            (0..3).map(|pause| number(&report["pauses"][pause]["softening"])).collect();
        assert!(found.is_sorted() && (0.25..0.65).contains(&found[1]), "{measure}: {found:?}");
    }
}

#[test]
fn what_the_tests_do_not_vary_is_asked_for() {
    let folder = with_example();
    let text = folder.text("steel.csv");
    let kept = text.lines().filter(|line| {
        !line.starts_with(['S', 'D'])
            || ["D16", "D17", "D18"].iter().any(|name| line.starts_with(name))
    });
    folder.write("one.csv", kept.collect::<Vec<_>>().join("\n"));
    assert!(folder.run("kinetics one.csv -o k.toml").contains("NOT SHOWN"));
    folder
        .refuses("fit steel.csv -o m.flow --kinetics k.toml", &["k.toml, line", "did not show `"]);
    let filled = folder
        .text("k.toml")
        .replacen("= \"?\"", "= -2", 1)
        .replacen("= \"?\"", "= -0.3", 1)
        .replacen("= \"?\"", "= 230", 1);
    let law = flowstress::lab::read_kinetics(&folder.write("k.toml", filled))
        .unwrap()
        .static_softening
        .unwrap()
        .half_time;
    let at = flowstress::kinetics::Working {
        grain_size: 1.0,
        strain: 0.3,
        rate: 5.0,
        temperature: 900.0,
    };
    assert_relative_eq!(law.at(at), half_time(0.3, 5.0, 900.0), max_relative = 0.05);
}

/// A hit of 0.15 at 1 /s, and a hold in which the load passes from one line to another.
fn relaxation(half_time: f64, hold: f64) -> String {
    let mut text = "time_s,true_strain,true_stress_MPa,temperature_C\n".to_owned();
    for strain in linear(0.0, 0.15, 151) {
        writeln!(
            text,
            "{strain},{strain},{},1000",
            (4e4 * strain).min(known_stress(strain, 1.0, 1000.0))
        )
        .unwrap();
    }
    for (row, time) in geometric(1e-3, hold, 600).into_iter().enumerate() {
        let (done, x) = (avrami(time / half_time, 1.5), (1e3 * time).log10());
        let share = (1.0 - done) * (1.0 - 0.11 * x)
            + done * (0.35 - 0.04 * x)
            + 0.01 * (row as f64).powi(2).sin();
        writeln!(text, "{},0.15,{},1000", 0.15 + time, share * known_stress(0.15, 1.0, 1000.0))
            .unwrap();
    }
    text
}

#[test]
fn a_relaxation_gives_its_t50_only_if_it_finishes() {
    let folder = Folder::new();
    for (half_time, hold, finishes) in
        [(0.3, 30.0, true), (3.0, 100.0, true), (40.0, 60.0, false), (1e9, 60.0, false)]
    {
        folder.write("hold.csv", relaxation(half_time, hold));
        let pause = &folder.json("kinetics hold.csv")["pauses"][0];
        assert_eq!(
            (&pause["is_relaxation"], pause["t50_s"].is_null()),
            (&Value::Bool(true), !finishes),
            "{half_time}"
        );
        if finishes {
            assert_relative_eq!(number(&pause["t50_s"]), half_time, max_relative = 0.05);
            assert_relative_eq!(number(&pause["avrami_exponent"]), 1.5, max_relative = 0.1);
        }
    }
}

#[test]
fn curves_that_rise_or_level_off_or_only_heat_give_no_constants() {
    let folder = Folder::new();
    let level = |r, t| known_stress(0.3, r, t);
    type Shape<'a> = &'a dyn Fn(f64, f64, f64) -> f64;
    let rising: Shape = &|e, r, t| level(r, t) * e.powf(0.2);
    let saturating: Shape = &|e, r, t| level(r, t) * (1.0 - 0.4 * (-e / 0.05).exp());
    let heating: Shape = &|e, r, t| saturating(e, r, t + 0.18 * e * level(r, t));
    for (shape, rates, shortfall) in [
        (rising, &RATES[..], "no-peak"),
        (saturating, &RATES, "plateau"),
        (heating, &[10.0, 50.0], "heating"),
    ] {
        folder.write("curves.csv", tidy_csv(&curves_of(shape, &TEMPERATURES[..3], rates)));
        let report = folder.json("kinetics curves.csv");
        assert!(report["dynamic"].is_null() && report["tests"][0]["critical_strain"].is_null());
        assert_eq!(report["tests"][0]["shortfall"], shortfall);
        assert_eq!(report["tests"][0]["peak_strain"].is_null(), shortfall != "heating");
        assert_eq!(
            folder.json("constants curves.csv")["peaks"][0]["stress"].is_null(),
            shortfall == "no-peak"
        );
        folder.refuses("kinetics curves.csv -o k.toml", &["no constants"]);
    }
}

#[test]
fn a_metallography_table_gives_the_sizes_and_their_growth() {
    let folder = with_example();
    let new_size =
        |e: f64, d: f64, t: f64| 343.0 * e.powf(-0.5) * d.powf(0.4) * (-55.0 * inverse_rt(t)).exp();
    let mut table = "temperature_C,strain_rate_per_s,strain,pause_s,initial_grain_size_um,grain_size_um\n1000,1,0.15,0.1,50,49\n".to_owned();
    for (t, e, d) in [
        (950.0, 0.15, 50.0),
        (1000.0, 0.15, 50.0),
        (1050.0, 0.15, 50.0),
        (1000.0, 0.08, 50.0),
        (1000.0, 0.15, 100.0),
    ] {
        let complete = half_time(e, 1.0, t) * 20_f64.log2().powf(1.0 / 1.5);
        for time in [0.0, 100.0, 1000.0] {
            let size = (new_size(e, d, t).powi(4) + 1e20 * (-400.0 * inverse_rt(t)).exp() * time)
                .powf(0.25);
            writeln!(table, "{t},1,{e},{},{d},{size}", complete + time).unwrap();
        }
    }
    folder.write("grains.csv", table);
    let report = folder.json("kinetics steel.csv --grain-sizes grains.csv -o k.toml");
    assert!(report["notes"].to_string().contains("1 grain size left out"));
    let kinetics = flowstress::lab::read_kinetics(&folder.path("k.toml")).unwrap();
    let (growth, law) =
        (kinetics.growth.unwrap(), kinetics.static_softening.unwrap().grain_size.unwrap());
    assert_relative_eq!([growth.exponent, growth.energy][..], [4.0, 400.0], max_relative = 0.02);
    assert_relative_eq!(
        [law.strain_exponent, law.grain_size_exponent, law.energy][..],
        [-0.5, 0.4, -55.0],
        max_relative = 0.05
    );
}

#[test]
fn the_published_points_of_3cr2mo_and_the_real_relaxations_are_met() {
    let Some(data) = shared("data") else { return };
    let analysed =
        |file: &str| Folder::new().json(&format!("kinetics {}", data.join(file).display()));
    let report = analysed("curves/3cr2mo.csv");
    let published =
        std::fs::read_to_string(data.join("history/3cr2mo_critical_conditions.csv")).unwrap();
    let errors = published.lines().skip(1).take(15).map(|line| {
        let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let mut tests = report["tests"].as_array().unwrap().iter();
        let test = tests
            .find(|test| test["temperature_C"] == row[0] && test["strain_rate_per_s"] == row[1])
            .unwrap();
        [("peak_strain", 2), ("peak_stress_MPa", 3), ("critical_strain", 4)]
            .map(|(key, column)| (number(&test[key]) / row[column] - 1.0).abs())
    });
    let errors: Vec<_> = errors.collect();
    let [peak, critical] = [0, 2].map(|column| median(errors.iter().map(|row| row[column])));
    let stress = errors.iter().map(|row| row[1]).fold(0.0, f64::max);
    let finished = &analysed("history/12-1523-950C-02-60s.csv")["pauses"][0]["t50_s"];
    println!(
        "peak stress {stress:.4}, peak strain {peak:.3}, critical strain {critical:.3}, t50 {finished}"
    );
    assert!(
        stress < 0.02 && peak < 0.1 && critical < 0.2 && (4.0..7.0).contains(&number(finished))
    );
    assert!(analysed("history/3-1523-850C-02-60s.csv")["pauses"][0]["t50_s"].is_null());
}
