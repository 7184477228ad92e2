//! Real files of other labs, where they are kept beside the repository, against their right
//! readings.

use flowstress::Setting;
use flowstress::curves::{Curve, Dataset, SmoothCurve, TestType};
use flowstress::lab::{self, ReadSettings};
use flowstress::units::{StressUnit, TemperatureUnit};

use crate::invented::{assert_noted, assert_refusal};
use crate::support::shared;

fn outcome(path: &str, settings: &ReadSettings) -> Option<flowstress::Result<Dataset>> {
    Some(lab::read(&[shared("data")?.join(path)], settings))
}

/// With C and MPa for the units that the files do not state.
fn in_usual_units(path: &str, mut settings: ReadSettings) -> Option<flowstress::Result<Dataset>> {
    if let Err(flowstress::Error::MissingUnits(missing)) = outcome(path, &settings)? {
        let lacks = |setting| missing.iter().any(|unit| unit.setting == Some(setting));
        let celsius = lacks(Setting::TemperatureUnit).then_some(TemperatureUnit::Celsius);
        settings.temperature_unit = settings.temperature_unit.or(celsius);
        settings.stress_unit = lacks(Setting::StressUnit).then_some(StressUnit::MPa);
    }
    outcome(path, &settings)
}

fn read(path: &str) -> Option<Dataset> {
    Some(in_usual_units(path, ReadSettings::default())?.unwrap())
}

fn conditions(data: &Dataset) -> Vec<(f64, f64)> {
    data.curves.iter().map(|curve| (curve.temperature, curve.rate)).collect()
}

fn stress(curve: &Curve, strain: f64) -> f64 {
    SmoothCurve::new(curve).unwrap().stresses(&[strain])[0]
}

#[track_caller]
fn assert_near(value: f64, right: f64, reach: f64) {
    assert!((value - right).abs() <= reach, "{value} is not {right}");
}

/// Requires each curve to be one of the tidy file's, whose kelvins were rounded to 273.
#[track_caller]
fn assert_among(curves: &[Curve], tidy: &str) {
    let tidy = read(tidy).unwrap().curves;
    for curve in curves {
        let is_same = |right: &Curve| {
            let ends = [curve, right].map(|curve| SmoothCurve::new(curve).unwrap().span().max);
            let agree = |share: &f64| {
                (stress(curve, share * ends[1]) / stress(right, share * ends[1]) - 1.0).abs()
                    < 0.002
            };
            (curve.temperature - right.temperature).abs() < 0.2
                && curve.rate == right.rate
                && (ends[0] - ends[1]).abs() < 0.005
                && [0.2, 0.5, 0.9].iter().all(agree)
        };
        assert!(tidy.iter().any(is_same), "{} {}", curve.name, curve.label());
    }
}

#[test]
fn tables_read_to_their_tidy_files() {
    for (folder, tidy, count) in [
        ("long_csv_measured_temperature", "curves/aa6082_200_500C.csv", 91),
        ("dil805_german_averaged", "curves/aa6082_200_500C.csv", 65),
        ("long_csv_with_repeats", "curves/bst_steel.csv", 30),
        ("xlsx_sheet_per_temperature", "curves/gcr15.csv", 36),
        ("xlsx_handbook_table/Ti64Al12.xlsx", "curves/ti64_table.csv", 36),
        ("side_by_side_pairs", "curves/tpmplt_unnamed.csv", 28),
        ("sparse_long_csv", "flawed/tc21_c.csv", 16),
    ] {
        let Some(data) = read(&format!("lab/{folder}")) else { return };
        assert_eq!(data.curves.len(), count, "{folder}");
        assert_among(&data.curves, tidy);
    }
}

#[test]
fn files_per_test_need_kelvin_said_and_count_a_plastic_copy_once() {
    let settings =
        ReadSettings { temperature_unit: Some(TemperatureUnit::Kelvin), ..Default::default() };
    let Some(named) = in_usual_units("lab/csv_per_test_kelvin_name", settings) else { return };
    let curves = named.unwrap().curves;
    assert_eq!(curves.len(), 12);
    assert_among(&curves, "curves/tc11.csv");
    let commented = read("lab/csv_per_test_comment_header").unwrap();
    assert_eq!((commented.curves.len(), conditions(&commented)[0]), (16, (949.85, 0.001)));
    assert_noted(&commented, "counts once");
}

#[test]
fn the_unreadable_are_refused_with_their_cause() {
    for (folder, phrases) in [
        ("xlsx_handbook_table", ["several materials", "`Ti64Al12`"]),
        ("xlsx_transformed_inputs", ["1/T", "normalised"]),
        ("headerless_tsv", ["no line names the columns", "--columns"]),
    ] {
        let Some(outcome) = in_usual_units(&format!("lab/{folder}"), ReadSettings::default())
        else {
            return;
        };
        assert_refusal(outcome, &phrases);
    }
}

#[test]
fn gleeble_records() {
    for folder in ["lab/gleeble_d01", "lab/gleeble_xlsx_workbook"] {
        let Some(data) = read(folder) else { return };
        let curve = &data.curves[0];
        assert_eq!(
            (conditions(&data), curve.test_type),
            (vec![(360.0, 50.0)], TestType::PlaneStrain)
        );
        assert_near(stress(curve, 0.64), 146.0, 1.0);
        assert_near(curve.signals.times[0], 181.11, 0.005);
        assert_near(curve.points.last().unwrap().strain, 0.8, 0.01);
    }
    let cylinders = read("lab/gleeble_csv_uniaxial").unwrap();
    assert_eq!(conditions(&cylinders), [(400.0, 1.0), (450.0, 1.0)]);
    assert_near(stress(&cylinders.curves[0], 0.36), 88.6, 0.5);
    let record = cylinders.curves[0].load_record.as_ref().unwrap();
    assert_eq!((record.diameter, record.height), (10.0, 15.0));
    let plates = read("lab/gleeble_csv_plane_strain").unwrap();
    assert_eq!(conditions(&plates), [(300.0, 10.0), (300.0, 10.0), (300.0, 100.0)]);
    assert_noted(&plates, "thermocouples disagree");
}

#[test]
fn dilatometer_records() {
    let Some(repeats) = read("lab/dil805_deformation") else { return };
    assert_eq!(conditions(&repeats), [(520.0, 1.0); 2]);
    repeats
        .curves
        .iter()
        .for_each(|curve| assert_near(curve.points.last().unwrap().strain, 0.7, 0.01));
    let whole = read("lab/dil805_full_cycle").unwrap();
    assert_eq!(conditions(&whole), [(490.0, 1.0)]);
    assert!(whole.curves[0].signals.temperatures.iter().all(|heat| (450.0..500.0).contains(heat)));
}

#[test]
fn two_stage_tests_of_copper_split_into_their_legs() {
    use lab::LegStart::{RateJump, TemperatureJump};
    let Some(path) = shared("data/history/copper_sequences.csv") else { return };
    let tests = lab::survey(&[path], &ReadSettings::default()).unwrap().tests;
    let starts: Vec<_> = tests.iter().flat_map(|test| &test.legs).map(|leg| leg.start).collect();
    let heat = TemperatureJump;
    assert_eq!(starts, [heat, heat, RateJump, heat, RateJump, heat, heat]);
}
