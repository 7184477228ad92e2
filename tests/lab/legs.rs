//! One test is one condition: what follows a jump, a pause, an unloading or a neck is no part of it.

use flowstress::curves::TestType;
use flowstress::lab::{self, LegStart, Measure, ReadSettings};

use crate::invented::*;
use crate::support::{Folder, known_stress};

/// A leg's last strain, its rate and temperature, and the seconds before it.
type Part = (f64, f64, f64, f64);

/// Rows of time, temperature, rate, strain and stress. The ram rests under `held` of the load.
fn readings(parts: &[Part], held: f64) -> Vec<[f64; 5]> {
    let (mut rows, mut time, mut step) = (Vec::new(), 0.0, 0);
    for &(end, rate, temperature, pause) in parts {
        let start = 0.004 * f64::from(step);
        let flow = |strain| known_stress(strain, rate, temperature);
        for _ in (0..10).filter(|_| pause > 0.0) {
            time += pause / 10.0;
            rows.push([time, temperature, rate, start, held * flow(start)]);
        }
        while 0.004 * f64::from(step) < end - 1e-9 {
            (step, time) = (step + 1, time + 0.004 / rate);
            let strain = 0.004 * f64::from(step);
            let loading =
                if pause > 0.0 { held * flow(start) + 8e3 * (strain - start) } else { 1e4 };
            rows.push([time, temperature, rate, strain, flow(strain).min(loading)]);
        }
    }
    rows
}

/// The test in a file of these columns.
fn surveyed(rows: &[[f64; 5]], columns: &[usize]) -> (flowstress::curves::Dataset, lab::Test) {
    let names = ["time_s", "temperature_C", "strain rate", "true strain", "true stress (MPa)"];
    let line = |cell: &dyn Fn(usize) -> String| {
        columns.iter().map(|&i| cell(i)).collect::<Vec<_>>().join(",")
    };
    let text =
        line(&|i| names[i].to_owned()) + "\n" + &lines(rows, |row| line(&|i| row[i].to_string()));
    let folder = Folder::new();
    let mut survey =
        lab::survey(&[folder.write("1000C_0.1s-1.csv", text)], &Default::default()).unwrap();
    assert!(survey.doubts.is_empty() && survey.tests.len() == 1, "{:?}", survey.doubts);
    (survey.data, survey.tests.remove(0))
}

#[test]
fn a_jump_a_pause_or_a_second_hit_ends_the_flow_curve_and_is_listed() {
    use LegStart::*;
    let (timed, untimed): (&[usize], &[usize]) = (&[0, 1, 3, 4], &[1, 2, 3, 4]);
    for (second, held, columns, start) in [
        ((1.0, 1.0, 1000.0, 0.0), 1.0, timed, RateJump),
        ((1.0, 0.2, 1000.0, 0.0), 1.0, timed, RateJump),
        ((1.0, 0.001, 1000.0, 0.0), 1.0, timed, RateJump),
        ((1.0, 1.0, 1000.0, 0.0), 1.0, untimed, RateJump),
        ((1.0, 0.1, 900.0, 0.0), 1.0, timed, TemperatureJump),
        ((1.0, 0.1, 1100.0, 60.0), 0.0, timed, TemperatureJump),
        ((1.0, 0.1, 900.0, 0.0), 1.0, untimed, TemperatureJump),
        ((1.0, 0.1, 1000.0, 1.5), 0.6, timed, Pause),
        ((1.0, 0.1, 1000.0, 100.0), 0.6, timed, Pause),
        ((0.7, 0.1, 1000.0, 5.0), 0.0, timed, Hit),
        ((1.0, 0.1, 1000.0, 5.0), 0.0, &[3, 4], Hit),
    ] {
        let (data, test) = surveyed(&readings(&[(0.6, 0.1, 1000.0, 0.0), second], held), columns);
        let found: Vec<_> =
            test.legs.iter().map(|leg| (leg.start, leg.rate, leg.temperature)).collect();
        assert_eq!(found, [(start, second.1, second.2)], "{second:?} {columns:?}");
        assert_known(&data.curves, &[(1000.0, 0.1)]);
        assert!((test.legs[0].readings.strain.max - second.0).abs() < 0.005);
        assert_noted(&data, &format!("the flow curve ends at {start}"));
    }
}

#[test]
fn a_short_first_leg_is_still_the_flow_curve() {
    for (second, held) in [((1.0, 10.0, 1000.0, 0.0), 1.0), ((1.0, 0.1, 1000.0, 20.0), 0.0)] {
        let (data, test) =
            surveyed(&readings(&[(0.1, 0.1, 1000.0, 0.0), second], held), &[0, 3, 4]);
        let last = data.curves[0].points.last().unwrap();
        assert!((last.strain - 0.1).abs() < 0.005 && test.legs.len() == 1, "{last:?}");
    }
}

#[test]
fn a_ram_at_constant_speed_or_a_thermocouple_that_comes_off_makes_no_leg() {
    let mut rows = readings(&[(0.6, 0.1, 1000.0, 0.0)], 1.0);
    rows.iter_mut().for_each(|row| row[0] = -10.0 * (-row[3]).exp_m1());
    rows[90..].iter_mut().for_each(|row| row[1] = 600.0);
    let (data, test) = surveyed(&rows, &[0, 1, 3, 4]);
    assert_known(&data.curves, &[(1000.0, 0.1)]);
    assert_eq!(test.legs, []);
}

/// Engineering strain and stress, with the greatest load, 400 MPa, at 0.2.
fn necking() -> impl Iterator<Item = (f64, f64)> {
    (1..=90).map(|i| 0.005 * f64::from(i)).map(|e| (e, 400.0 - 3500.0 * (e - 0.2) * (e - 0.2)))
}

#[test]
fn tension_ends_at_its_greatest_load_whichever_columns_it_has() {
    let nominal = format!(
        "strain,stress_MPa\nNaN,NaN\n0.001,\n{}0.451,0\n0.452,0\n",
        lines(necking(), |(e, s)| format!("{e},{s}"))
    );
    let rows = lines(necking(), |(e, s)| format!("{},{}", e.ln_1p(), s * (1.0 + e)));
    let converted = format!("true strain,true stress_MPa\n{rows}");
    for (text, measure) in [(&nominal, Some(Measure::Nominal)), (&converted, None)] {
        refused("300C_1s-1.csv", text, &["necks", "--test-type tension"]);
        let settings =
            ReadSettings { test_type: Some(TestType::Tension), measure, ..Default::default() };
        let data = read_with(&[("300C_1s-1.csv", text.as_bytes())], &settings).unwrap();
        assert!((data.curves[0].points.last().unwrap().stress - 480.0).abs() < 1e-6);
    }
    refused("tensile_300C_1s-1.csv", &nominal, &["--measure"]);
}
