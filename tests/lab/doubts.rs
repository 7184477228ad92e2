//! A unit, a sign, a condition or a type that is not stated, or stated twice, is asked about.

use flowstress::curves::{Dataset, TestType};
use flowstress::lab::{ReadSettings, StrainUnit};
use flowstress::units::TemperatureUnit::{self, *};

use crate::invented::*;
use crate::support::{Folder, known_stress};
use crate::tables::long;

fn in_unit(unit: TemperatureUnit) -> ReadSettings {
    ReadSettings { temperature_unit: Some(unit), ..Default::default() }
}

fn temperatures(data: Dataset) -> Vec<f64> {
    data.curves.iter().map(|curve| curve.temperature.round()).collect()
}

#[test]
fn every_missing_unit_is_named_at_once_with_the_command_to_run() {
    let folder = Folder::new();
    let rows = long(|t, r, e, s| format!("{},{r},{},{}", 1.8 * (t + 273.15), 100.0 * e, s * 1e6));
    folder.write("hot;bar.csv", format!("T,rate,strain,stress\n{rows}"));
    let rerun = "inspect 'hot;bar.csv' -o a.csv --temperature-unit UNIT --stress-unit UNIT --strain-unit UNIT";
    folder.refuses(
        "inspect hot;bar.csv -o a.csv",
        &["temperature 2111.67", "strains up to 60", rerun],
    );
    folder.run(
        "inspect hot;bar.csv -o a.csv --temperature-unit R --stress-unit Pa --strain-unit percent",
    );
    assert_known(&read("a.csv", folder.read("a.csv")).curves, &MATRIX);
}

#[test]
fn round_numbers_state_no_unit_and_a_parent_folder_gives_no_hint() {
    let rows = long(|t, r, e, s| format!("{t},{r},{e},{s}"));
    refused("celsius/a.csv", format!("T,rate,strain,stress_MPa\n{rows}"), &["--temperature-unit"]);
    refused("MPa/a.csv", format!("T_C,rate,strain,stress\n{rows}"), &["--stress-unit"]);
    let stated = format!("T_C,rate,strain,stress_MPa\n{rows}");
    assert_known(&read("engineering_ksi_kelvin/a.csv", stated).curves, &MATRIX);
}

#[test]
fn a_strain_needs_its_unit_where_its_test_cannot_reach_it() {
    let table = |factor: f64| {
        format!(
            "T_C,rate,strain,stress_MPa\n{}",
            long(|t, r, e, s| format!("{t},{r},{},{s}", factor * e))
        )
    };
    let last = |factor, test_type, strain_unit| {
        let settings = ReadSettings { test_type, strain_unit, ..Default::default() };
        read_with(&[("a.csv", table(factor).as_bytes())], &settings)
    };
    assert_refusal(last(5.0, None, None), &["strains up to 3", "--strain-unit"]);
    assert_refusal(last(50.0, Some(TestType::Torsion), None), &["--strain-unit"]);
    for (factor, unit) in [(5.0, None), (50.0, Some(StrainUnit::Fraction))] {
        let data = last(factor, Some(TestType::Torsion), unit).unwrap();
        assert_eq!(data.curves[0].points[5].strain, factor * 0.6);
        assert_eq!(
            read("again.csv", flowstress::lab::tidy_text(&data)).curves[0].points,
            data.curves[0].points
        );
    }
}

#[test]
fn a_stated_unit_beats_an_unstated_one_and_is_lent_only_to_the_same_number() {
    let file = |line: &str, reading: f64| {
        let rows =
            lines(STRAINS, |e| format!("{e},{},{}", known_stress(e, 1.0, 300.0), reading + e));
        format!("{line}\ntrue strain,true stress (MPa),temperature\n{rows}")
    };
    assert_eq!(temperatures(read("300C_1s-1.csv", file("Temperature: 1031.7", 301.0))), [300.0]);
    let fahrenheit = file("Temperature: 1031.7", 572.0);
    refused("300C_1s-1.csv", &fahrenheit, &["572.1", "--temperature-unit"]);
    let with = |unit| read_with(&[("300C_1s-1.csv", fahrenheit.as_bytes())], &in_unit(unit));
    assert_eq!(with(Fahrenheit).unwrap().curves[0].signals.temperatures[0].round(), 300.0);
    assert_refusal(with(Celsius), &["labelled 300 C", "starts at 572"]);
}

#[test]
fn two_stated_conditions_that_conflict_stop_until_a_manifest_decides() {
    let rows =
        |t: f64, r: f64| lines(STRAINS, |e| format!("{t},{r},{e},{}", known_stress(e, 1.0, 900.0)));
    let table = |t, r| format!("T_C,rate,strain,stress_MPa\n{}", rows(t, r));
    refused(
        "900C_1s-1.csv",
        table(950.0, 1.0),
        &["its table gives 950 C, but its file's name 900 C"],
    );
    refused("900C_1s-1.csv", table(900.0, 10.0), &["10 /s, but its file's name 1 /s"]);
    let plain = flow_file(900.0, 1.0, 1.0);
    refused(
        "a_1s-1.xlsx",
        workbook(&[("900C", format!("Temperature,950,C\n{plain}"))]),
        &["sheet's name 900 C"],
    );
    let beside = |name: &str, text: &str| {
        read_with(
            &[("950C_1s-1.csv", plain.as_bytes()), (name, text.as_bytes())],
            &Default::default(),
        )
    };
    assert_refusal(beside("index.csv", "file,T_C\n950C_1s-1.csv,900"), &["the index gives 900 C"]);
    assert_known(&beside("tests.toml", "temperature_C = 900").unwrap().curves, &[(900.0, 1.0)]);
    // A name cannot give the one temperature of a table that has several.
    let several =
        format!("T_C,rate,strain,stress_MPa\n{}", long(|t, r, e, s| format!("{t},{r},{e},{s}")));
    assert_known(&read("1150C_treated.csv", several).curves, &MATRIX);
}

#[test]
fn a_hyphen_that_may_be_a_minus_sign_is_a_doubt() {
    let file = flow_file(900.0, 1.0, 1.0);
    for name in ["steel-196C_1s-1.csv", "T-100C_1s-1.csv", "Tm150C_1s-1.csv"] {
        refused(name, &file, &["minus sign"]);
    }
    for (name, right) in [
        ("steel_-196C", -196.0),
        ("steel_196C", 196.0),
        ("steel-300C", 300.0),
        ("steel-200K", -73.0),
    ] {
        assert_eq!(temperatures(read(&format!("{name}_1s-1.csv"), &file)), [right]);
    }
    assert_eq!(
        temperatures(read("a-196C_1s-1.csv", format!("Temperature: 77 K\n{file}"))),
        [-196.0]
    );
    let series = [("bar-200C_1s-1.csv", file.as_bytes()), ("bar-400C_1s-1.csv", file.as_bytes())];
    assert_eq!(temperatures(read_with(&series, &Default::default()).unwrap()), [200.0, 400.0]);
    let rows = lines(STRAINS, |e| format!("{e},{},{}", 900.0 + e, 500.0 + e));
    let columns = format!("strain,Stress (MPa) -150C 1/s,Stress (MPa) 150C 1/s\n{rows}");
    assert_eq!(temperatures(read("a.csv", columns)), [-150.0, 150.0]);
}

#[test]
fn an_engineering_rate_is_converted_like_its_strain() {
    let rows = long(|t, r, e, s| format!("{t},{r},{},{}", (-e).exp_m1(), -s * e.exp()));
    for (name, is_converted) in [
        ("engineering strain rate", true),
        ("nominal strain rate", true),
        ("true strain rate", false),
    ] {
        let data = read(
            "a.csv",
            format!("T_C,{name},engineering strain,engineering stress (MPa)\n{rows}"),
        );
        assert_known(&data.curves, &MATRIX);
        let last = data.curves[1].signals.rates.last();
        assert_eq!(
            last.is_some_and(|rate| (rate - 0.6f64.exp()).abs() < 1e-9),
            is_converted,
            "{name}"
        );
    }
}

#[test]
fn a_stated_type_is_used_or_refused() {
    let file = flow_file(900.0, 1.0, 1.0);
    let indexed = |kind: &str, settings: &ReadSettings| {
        let index = format!("file,test_type\n900C_1s-1.csv,{kind}");
        read_with(&[("900C_1s-1.csv", file.as_bytes()), ("index.csv", index.as_bytes())], settings)
    };
    assert_refusal(indexed("P", &Default::default()), &["`P`", "--test-type"]);
    let told = ReadSettings { test_type: Some(TestType::PlaneStrain), ..Default::default() };
    for data in [indexed("P", &told), indexed("PSC", &Default::default())] {
        assert_eq!(data.unwrap().curves[0].test_type, TestType::PlaneStrain);
    }
    refused("900C_1s-1.csv", format!("Test type: creep\n{file}"), &["`creep`"]);
    refused(
        "tensile_900C_1s-1.csv",
        format!("Test type: compression\n{file}"),
        &["cylinder, but its file's name tension"],
    );
    refused(
        "tensile.d01",
        crate::instruments::gleeble(900.0, 1.0),
        &["its force over its stress cylinder"],
    );
}

#[test]
fn noise_does_not_turn_plane_strain_into_a_cylinder() {
    let mut count = 0.0;
    let mut record = |jaw: f64| {
        let rows = lines(cycle(1000.0, 1.0), |r| {
            count += 1.0;
            let [force, stroke] = [7.3, 11.9].map(|pace: f64| (pace * count * count).sin());
            let stroke = jaw * (-10.0 * (-r.strain * 0.75f64.sqrt()).exp_m1() + 0.02 * stroke);
            format!(
                "{},{},{stroke},{},{}",
                r.time,
                r.stress * (277.0 + 10.0 * r.strain + 5.0 * force),
                r.strain,
                r.stress
            )
        });
        format!("Time (s),Force (N),Jaw (mm),True strain,True stress (MPa)\n{rows}")
    };
    assert_eq!(read("1000C.csv", record(1.0)).curves[0].test_type, TestType::PlaneStrain);
    refused("1000C.csv", record(0.0), &["under an anvil", "--test-type"]);
}

#[test]
fn what_flowstress_exported_is_no_test() {
    let folder = Folder::with_model();
    folder.run("export model.flow --format csv -o table.csv");
    folder.refuses("inspect table.csv", &["flowstress wrote, not a test"]);
    let summary = folder.json("inspect .");
    assert_eq!(summary["curves"], 16);
    assert!(summary["notes"].to_string().contains("table.csv: skipped"));
}
