//! Machines' records with invented numbers, laid out in the manner of each maker.

use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1252};
use flowstress::curves::{Stage, TestType};
use flowstress::lab::{Measure, ReadSettings};

use crate::invented::*;
use crate::support::known_stress;

const HOT: [(f64, f64); 1] = [(1000.0, 1.0)];
/// von Mises stress over the anvil's pressure.
const MISES: f64 = 0.866_025_403_784;

fn rows(line: impl FnMut(Reading) -> String) -> String {
    lines(cycle(1000.0, 1.0), line)
}

fn sized(specimen: &[f64]) -> ReadSettings {
    ReadSettings { specimen: specimen.to_vec(), ..Default::default() }
}

pub fn gleeble(temperature: f64, rate: f64) -> String {
    let header = "Time\tForce\tJaw\tPTemp\tStrain\tStress\tTC1\tTC2\twedge\n\
         (sec)\t(kgf)\t(mm)\t\t\t(MPa)\t(C)\t(C)\t(mm)\n";
    let line = |r: Reading| {
        let Reading { time, temperature: heat, strain, stress, force, stroke } = r;
        format!(
            "{time:.4}\t{:.2}\t{:.5}\t{:.1}\t{:.4}\t{:.3}\t{heat:.2}\t{:.2}\t0.1",
            -force / 9.80665,
            -stroke,
            heat.min(temperature),
            -strain,
            -stress,
            heat - 30.0
        )
    };
    header.to_owned() + &lines(cycle(temperature, rate), line)
}

#[test]
fn a_gleeble_record_gives_its_hit_its_conditions_and_its_specimen() {
    let data = read("A7.d01", gleeble(1000.0, 1.0));
    assert_known(&data.curves, &HOT);
    let curve = &data.curves[0];
    assert_eq!((curve.specimen.diameter, curve.specimen.height), (Some(10.0), Some(15.0)));
    assert_eq!((curve.stage, curve.test_type), (Stage::Recorded, TestType::Cylinder));
    assert_eq!(curve.signals.temperatures.last(), Some(&1006.0));
    assert_noted(&data, "disagree by up to 30 degrees; TC1");
    assert_noted(&data, "not `wedge");
}

#[test]
fn the_thermocouple_can_be_chosen_and_must_agree_with_the_label() {
    let text = gleeble(1000.0, 1.0);
    let with = |name: &str| {
        let settings = ReadSettings { thermocouple: Some(name.into()), ..Default::default() };
        read_with(&[("1000C.d01", text.as_bytes())], &settings)
    };
    assert_eq!(with("tc2").unwrap().curves[0].signals.temperatures.last(), Some(&976.0));
    assert!(with("none").unwrap().curves[0].signals.temperatures.is_empty());
    assert_refusal(with("TC3"), &["TC3", "choose among TC1"]);
    refused("1000K.d01", &text, &["726.85 C", "thermocouple starts at 1000"]);
}

#[test]
fn a_junk_first_row_and_gaps_in_a_slow_channel_change_nothing() {
    let mut count = 0;
    let body = rows(|r| {
        count += 1;
        let heat = if count % 5 == 1 { r.temperature.to_string() } else { String::new() };
        format!("{},{},{},{heat}", r.time, r.strain, r.stress)
    });
    let data =
        read("a.csv", format!("Time(sec),Strain,Stress(MPa),TC1(C)\nNaN,-0.78,3.4,25\n{body}"));
    assert_known(&data.curves, &HOT);
    let curve = &data.curves[0];
    for (point, heat) in curve.points.iter().zip(&curve.signals.temperatures) {
        assert!((heat - 1000.0 - 10.0 * point.strain).abs() < 0.3);
    }
}

/// A specimen 30 mm broad and 10 mm high under an anvil 8 mm wide: its force and stroke.
fn under_anvil(r: Reading) -> (f64, f64) {
    (r.stress / MISES * 240.0, -10.0 * (-r.strain * MISES).exp_m1())
}

#[test]
fn plane_strain_is_converted_by_its_own_formula_and_only_once() {
    let raw = rows(|r| format!("{},{},{}", r.time, under_anvil(r).0, under_anvil(r).1));
    let raw = format!("Time (s),Force (N),Stroke (mm)\n{raw}");
    let converted =
        read_with(&[("1000C.csv", raw.as_bytes())], &sized(&[30.0, 10.0, 8.0])).unwrap();
    let recorded = rows(|r| {
        format!("{},{},{},{},{}", r.time, under_anvil(r).0, under_anvil(r).1, r.strain, r.stress)
    });
    let recorded = format!("Time (s),Force (N),Jaw (mm),Strain,Stress (MPa)\n{recorded}");
    let told =
        read_with(&[("1000C.csv", recorded.as_bytes())], &sized(&[30.0, 10.0, 8.0])).unwrap();
    for data in [converted, told, read("1000C.csv", &recorded)] {
        assert_known(&data.curves, &HOT);
        assert_eq!(data.curves[0].test_type, TestType::PlaneStrain);
        assert!(data.curves[0].load_record.is_none());
    }
    refused("PSC_1000C.csv", raw, &["BREADTHxHEIGHTxANVIL_WIDTH"]);
}

#[test]
fn an_instron_export_has_nominal_values_under_plain_names() {
    let title = "General : Method name,\"Hot upsetting\"\nTest : Rate 1,\"900.00000\",mm/min\n\
                 Specimen properties : Diameter,\"10.00000\",mm\nSpecimen properties : Anvil height,\"15.00000\",mm\n\n";
    let header = "Time,Displacement,Force,Compressive strain (Displacement),Compressive stress\n\
         (s),(mm),(kN),(%),(MPa)\n";
    let body = rows(|r| {
        let cells = [r.time, r.stroke, r.force / 1e3, 100.0 * r.stroke / HEIGHT, r.force / AREA];
        cells.map(|cell| format!("\"{cell:.4}\"")).join(",")
    });
    let data = read("1000C_Specimen_RawData_1.csv", format!("{title}{header}{body}"));
    assert_known(&data.curves, &HOT);
    assert_eq!(data.curves[0].specimen.height, Some(15.0));

    // Without the force, nothing shows what they are.
    let bare = rows(|r| format!("{},{},{}", r.time, r.stroke / HEIGHT, r.force / AREA));
    let bare = format!("Time (s),Compressive strain (mm/mm),Compressive stress (MPa)\n{bare}");
    refused("1000C.csv", &bare, &["nominal or true", "--measure"]);
    let settings = ReadSettings { measure: Some(Measure::Nominal), ..Default::default() };
    assert_known(&read_with(&[("1000C.csv", bare.as_bytes())], &settings).unwrap().curves, &HOT);
}

#[test]
fn true_strain_beside_a_stress_over_the_first_area_is_no_plane_strain() {
    let body = rows(|r| {
        format!("{},{},{},{},{}", r.time, -r.stroke, -r.force, -r.strain, -r.force / AREA)
    });
    let data = read(
        "1000C.csv",
        format!("Time (s),Stroke (mm),Force (N),True strain,Stress (MPa)\n{body}"),
    );
    assert_known(&data.curves, &HOT);
}

#[test]
fn whatever_may_be_nominal_is_asked_about() {
    let nominal = |r: Reading| (r.stroke / HEIGHT, r.force / AREA);
    let pairs =
        |scale: f64| rows(|r| format!("{},{},{}", r.time, scale * nominal(r).0, nominal(r).1));
    for (name, text) in [
        ("1000C.csv", format!("Time (s),Strain (%),Stress (MPa)\n{}", pairs(100.0))),
        ("1000C.csv", format!("Time (s),Eng. strain,Stress (MPa)\n{}", pairs(1.0))),
        ("1000C.csv", format!(",Engineering,\nTime (s),Strain,Stress (MPa)\n{}", pairs(1.0))),
        (
            "1000C.csv",
            format!(
                "Engineering stress-strain curve\nTime (s),Strain,Stress (MPa)\n{}",
                pairs(1.0)
            ),
        ),
        ("1000C_eng_stress.csv", format!("Time (s),Strain,Stress (MPa)\n{}", pairs(1.0))),
        ("1000C.csv", format!("Time (s),Strain,Load (N)\n{}", pairs(1.0))),
        ("1000C.csv", format!("Time (s),Stroke (mm),Stress (MPa)\n{}", pairs(HEIGHT))),
        (
            "1000C.csv",
            format!(
                "Strain,Stress (MPa),Load (N)\n{}",
                rows(|r| format!("{},{},{}", nominal(r).0, nominal(r).1, r.force))
            ),
        ),
    ] {
        refused(name, text, &["nominal or true", "--measure"]);
    }
}

#[test]
fn a_zwick_text_export_in_german_is_converted() {
    let title = "\"Prüfart\";\"Druckversuch\"\n\"Prüftemperatur\";1000;\"°C\"\n\
         \"Probendurchmesser d0\";10,0;\"mm\"\n\"Probenhöhe h0\";15,0;\"mm\"\n";
    let header = "\"Prüfzeit\";\"Standardweg\";\"Standardkraft\"\n\"s\";\"mm\";\"N\"\n";
    let body = rows(|r| format!("{:.3};{:.4};{:.1}", r.time, r.stroke, r.force)).replace('.', ",");
    let data = read("Probe 3.TRA", encoded(&format!("{title}{header}{body}"), WINDOWS_1252));
    assert_known(&data.curves, &HOT);
    assert_eq!(data.curves[0].stage, Stage::Stroke);
}

#[test]
fn a_zwick_workbook_has_a_sheet_per_specimen_and_one_of_results() {
    let specimen = |name: &str, temperature: f64| {
        let line = |r: Reading| format!("{},{}", 100.0 * r.stroke / HEIGHT, r.force / AREA);
        format!(
            "{name},{name}\nNominelle Stauchung,Standardkraft\n%,MPa\n{}",
            lines(cycle(temperature, 1.0), line)
        )
    };
    let results =
        ",Probe,Temperatur,Dehnrate,Fmax\n,,°C,1/s,N\n,Probe 1,900,1,15000\n,Probe 2,1000,1,11000";
    let sheets = [
        ("Ergebnisse", results.to_owned()),
        ("Probe 1", specimen("Probe 1", 900.0)),
        ("Probe 2", specimen("Probe 2", 1000.0)),
    ];
    assert_known(&read("Serie.xlsx", workbook(&sheets)).curves, &[(900.0, 1.0), (1000.0, 1.0)]);
}

#[test]
fn an_mts_file_in_inches_and_pounds_repeats_its_header_and_counts_from_anywhere() {
    let header = "\nData Acquisition\t\t\tTime:\t31.2046\tSec\t1/4/2020 9:41:07 AM\n\
         Running Time\tAxial Displacement\tAxial Force\tTemperature\nSec\tin\tlbf\tdeg F\n";
    let mut count = 0;
    let body = rows(|r| {
        count += 1;
        let again = if count % 64 == 1 { header } else { "" };
        format!(
            "{again}{:.4}\t{:.6}\t{:.2}\t{:.1}",
            r.time,
            1.25 - r.stroke / 25.4,
            -r.force / 4.44822,
            1.8 * r.temperature + 32.0
        )
    });
    let text = format!("MTS793|BTW|ENU|1|0|.|/|:|1|0|0|A\n{body}");
    refused("specimen.dat", &text, &["--specimen DIAMETERxHEIGHT"]);
    assert_known(
        &read_with(&[("specimen.dat", text.as_bytes())], &sized(&[10.0, 15.0])).unwrap().curves,
        &HOT,
    );
}

pub fn dilatometer() -> String {
    let header = " C:\\Data\\run.asc\n     No.          Time   Tem.1        DL     Force  Strain   kf \
         (Def.)    Phi  (D)    Phi* (D)   Tem.2\n                     s      °C        \
         µm         N       %       N/mm²                     1/s      °C\n";
    let mut number = 18;
    let body = rows(|Reading { time, temperature, strain, stress, force, stroke }| {
        number += 1;
        let (change, share, rate) =
            (-1e3 * stroke, 100.0 * stroke / HEIGHT, f64::from(strain > 0.0));
        format!(
            "{number:8}{time:14.6}{temperature:8.1}{change:10.2}{force:10.1}{share:8.2}{stress:12.4}{strain:12.4}{rate:12.4}  -220.0"
        )
    });
    header.to_owned() + &body
}

#[test]
fn a_baehr_dilatometer_gives_phi_and_kf_and_not_its_soak_or_its_nominal_strain() {
    let data = read("04_SHT_1150C_Deform_1000C_1.0s-1.asc", encoded(&dilatometer(), WINDOWS_1252));
    assert_known(&data.curves, &HOT);
    assert_eq!(data.curves[0].signals.thermocouple, "Tem.1 °C");
}

#[test]
fn an_averaged_dilatometer_file_has_slashes_between_names_and_unnamed_row_numbers() {
    let header = "mean.asc    T=1000°C    phi°=1    Yield=0.5\n     Zeit   /    Temperatur   /    Phi   \
         /    Fließspannung kf\n       s          °C          -          MPa\n";
    let hit = cycle(1000.0, 1.0).into_iter().skip(30).take(121).zip(4..);
    let body = lines(hit, |(r, number)| {
        format!(
            "{number:6}  {:12.6}  {:12.6}  {:12.6}  {:12.6}",
            r.time, r.temperature, r.strain, r.stress
        )
    });
    assert_known(&read("mean.asc", encoded(&format!("{header}{body}"), WINDOWS_1252)).curves, &HOT);
}

#[test]
fn a_thermecmastor_file_in_japanese_has_stress_in_kilograms() {
    let header =
        "熱間加工再現試験の結果\n時間(s),温度(℃),荷重(kgf),変位(mm),真ひずみ,真応力(kgf/mm2)\n";
    let body = rows(|r| {
        format!(
            "{:.3},{:.1},{:.1},{:.4},{:.4},{:.4}",
            r.time,
            r.temperature,
            r.force / 9.80665,
            r.stroke,
            r.strain,
            r.stress / 9.80665
        )
    });
    assert_known(&read("No12.csv", encoded(&format!("{header}{body}"), SHIFT_JIS)).curves, &HOT);
}

#[test]
fn a_chinese_machine_states_its_conditions_above_force_and_stroke() {
    let header = "热压缩试验\n变形温度：1000℃\n应变速率：1 s-1\n试样直径（mm）：10\n试样高度（mm）：15\n序号,时间（s）,试验力（kN）,位移（mm）\n";
    let body = rows(|r| format!("1,{:.3},{:.4},{:.4}", r.time, r.force / 1e3, r.stroke));
    assert_known(&read("试样1.csv", encoded(&format!("{header}{body}"), GBK)).curves, &HOT);
}

#[test]
fn tension_ends_at_necking_and_is_never_taken_for_compression() {
    let line = |i: i32| {
        let strain = f64::from(i) * 0.005;
        let necking = (1.0 - 3.0 * (strain - 0.3).max(0.0)).max(0.05);
        let stress = known_stress(strain, 1.0, 1000.0).min(0.5 + 8000.0 * strain);
        format!("{},{}", 30.0 * strain.exp_m1(), necking * stress * AREA * (-strain).exp())
    };
    let text = format!("Extension (mm),Load (N)\n{}", lines(0..120, line));
    let with = |name, settings| read_with(&[(name, text.as_bytes())], &settings);
    assert_refusal(
        with("1000C_1s-1.csv", sized(&[10.0, 30.0])),
        &["compression and tension", "--test-type"],
    );
    let curve = &with("tensile_1000C_1s-1.csv", sized(&[10.0, 30.0])).unwrap().curves[0];
    let last = curve.points.last().unwrap();
    // Considère: the neck starts where the slope of ln stress falls to 1.
    let slope = (known_stress(last.strain + 1e-6, 1.0, 1000.0) / last.stress).ln() / 1e-6;
    assert!(
        curve.test_type == TestType::Tension && (slope - 1.0).abs() < 0.05,
        "{last:?}, {slope}"
    );
}

#[test]
fn torsion_is_read_only_as_equivalent_values() {
    let body = rows(|r| format!("{},{},{}", r.time, r.strain, r.stress));
    refused(
        "1000C.csv",
        format!("Time (s),Twist (deg),Torque (Nm)\n{body}"),
        &["torque and twist are not converted"],
    );
    let body = rows(|r| format!("{},1,{},{}", r.time, r.strain, r.stress));
    refused(
        "1000C.csv",
        format!("Time (s),Torque (Nm),Strain,Stress (MPa)\n{body}"),
        &["shear or equivalent"],
    );
    let data = read(
        "1000C.csv",
        format!("Time (s),Torque (Nm),Equivalent strain,Equivalent stress (MPa)\n{body}"),
    );
    assert_known(&data.curves, &HOT);
    assert_eq!(data.curves[0].test_type, TestType::Torsion);
}

#[test]
fn a_form_beside_the_record_gives_the_conditions() {
    let form = ",Testpiece ID,7B\n,Max temperature of test,1150,°C\n,Test temperature,1000,°C\n\
         ,Intended strain rate (1/s),1.05\n,Heating rate,10,K/s";
    let sheets = [
        ("Info", form.to_owned()),
        ("Raw data", gleeble(1000.0, 1.0).replace('\t', ",")),
        ("Processed", String::new()),
    ];
    let curve = &read("7B.xlsx", workbook(&sheets)).curves[0];
    assert_eq!((curve.temperature, curve.rate), (1000.0, 1.05));
}

#[test]
fn only_the_first_of_two_hits_is_read() {
    let first = cycle(1000.0, 1.0);
    let second = first[30..151].iter().map(|r| Reading {
        time: r.time + 40.0,
        strain: r.strain + 0.6,
        ..*r
    });
    let body = lines(first.iter().copied().chain(second), |r| {
        format!("{},{},{}", r.time, r.strain, r.stress)
    });
    let data = read("1000C.csv", format!("Time (s),Strain,Stress (MPa)\n{body}"));
    assert_known(&data.curves, &HOT);
    assert_noted(&data, "the flow curve ends at");
}

#[test]
fn a_force_without_a_unit_or_a_stroke_past_the_height_is_refused() {
    let body = rows(|r| format!("{},{}", r.force, r.stroke));
    refused("1000C_1s-1.csv", format!("Force,Stroke (mm)\n{body}"), &["the unit of `Force`"]);
    let text = format!("Force (N),Stroke (mm)\n{body}");
    assert_refusal(
        read_with(&[("1000C_1s-1.csv", text.as_bytes())], &sized(&[10.0, 5.0])),
        &["leaves nothing"],
    );
}

#[test]
fn instron_channel_names_are_read_and_a_list_of_columns_may_stop_short() {
    let header = "\"Total Time (s)\",\"Step\",\"Position(8800 (0,1):Position) (mm)\",\
         \"Load(Frame:Load) (kN)\",\"Command(Waveform) (%)\",\n";
    let body = rows(|r| format!("{},1,{},{},7,", r.time, -r.stroke, -r.force / 1e3));
    let columns = ["time_s", "-", "stroke_mm", "force_kN"].map(String::from).into();
    let (plain, short) = (sized(&[10.0, 15.0]), ReadSettings { columns, ..sized(&[10.0, 15.0]) });
    let with = |header: &str, settings| {
        read_with(&[("1000C.csv", (header.to_owned() + &body).as_bytes())], settings)
    };
    for data in [with(header, &plain), with(header, &short), with("a,b,c,d,e\n", &short)] {
        assert_known(&data.unwrap().curves, &HOT);
    }
    assert_refusal(with("", &short), &["--columns names 4 columns, but the row has 5"]);
}
