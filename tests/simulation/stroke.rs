//! A recorded stroke is followed as given: its pauses, its retreats and its jumps in speed.

use std::f64::consts::PI;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use flowstress::prepare::Thermal;
use flowstress::simulation::{
    Drive, Friction, LoadPoint, SimulationSettings, StrokeHistory, simulate,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::Folder;
use crate::support::numbers::linear;

/// Times and strokes: 10 mm/s, ten seconds of rest, and 10 mm/s again.
const TWO_BLOWS: [[f64; 2]; 4] = [[0.0, 0.0], [0.3, 3.0], [10.3, 3.0], [10.6, 6.0]];

fn stress(_strain: f64, rate: f64, _temperature: f64) -> f64 {
    100.0 * rate.powf(0.2)
}

fn frictionless(readings: &[[f64; 2]]) -> SimulationSettings {
    let (times, strokes): (Vec<f64>, Vec<f64>) = readings.iter().map(|&[t, s]| (t, s)).unzip();
    let drive = Drive::History(StrokeHistory::new(&times, &strokes).unwrap());
    let test = SimulationSettings::new(1000.0, drive);
    let reduction = test.recorded_reduction().unwrap();
    SimulationSettings { reduction, friction: Friction::Shear(0.0), elements: 25, ..test }
}

fn history(test: &SimulationSettings) -> Vec<LoadPoint> {
    let simulation = simulate(&stress, test).unwrap();
    assert_eq!(simulation.stop, None);
    assert!(simulation.history.is_sorted_by(|a, b| a.time <= b.time && a.stroke <= b.stroke));
    simulation.history
}

/// Stress times area.
fn load_by_hand(stroke: f64, speed: f64) -> f64 {
    let height = 12.0 - stroke;
    stress(0.0, speed / height, 0.0) * 16.0 * PI * 12.0 / height
}

/// The stroke and the speed at a time, on straight lines between `corners`.
fn course(corners: &[[f64; 2]], time: f64) -> [f64; 2] {
    let index = corners[1..corners.len() - 1].partition_point(|corner| corner[0] < time);
    let [[t0, s0], [t1, s1]] = [corners[index], corners[index + 1]];
    let speed = (s1 - s0) / (t1 - t0);
    [s0 + speed * (time - t0), speed]
}

/// What a gauge reads of that course, `per_second` times a second.
fn sampled(
    corners: &[[f64; 2]],
    per_second: f64,
    mut gauge: impl FnMut(f64, f64) -> f64,
) -> Vec<[f64; 2]> {
    let last = corners[corners.len() - 1][0];
    let times = linear(0.0, last, (last * per_second).round() as usize + 1);
    times.into_iter().map(|time| [time, gauge(time, course(corners, time)[0])]).collect()
}

/// Requires each point to lie on the course that the specimen feels, with the load of its speed.
#[track_caller]
fn assert_follows(readings: &[[f64; 2]], felt: &[[f64; 2]]) {
    let history = history(&frictionless(readings));
    for at in &history {
        assert_abs_diff_eq!(at.stroke, course(felt, at.time)[0], epsilon = 1e-6);
        // A corner has two loads.
        let loads =
            [-1e-9, 1e-9].map(|shift| load_by_hand(at.stroke, course(felt, at.time + shift)[1]));
        assert!(
            loads.iter().any(|load| (at.load - load).abs() <= 1e-3 * load),
            "{at:?}: {loads:?}"
        );
    }
    for leg in felt.windows(2) {
        assert!(history.iter().any(|at| at.time > leg[0][0] && at.time < leg[1][0]), "{leg:?}");
    }
    assert_relative_eq!(history[history.len() - 1].time, felt[felt.len() - 1][0], epsilon = 1e-9);
}

#[test]
fn pauses_and_jumps_in_speed_are_followed_from_few_readings_or_many() {
    let short_pause = [[0.0, 0.0], [0.3, 3.0], [0.305, 3.0], [0.605, 6.0]];
    let creeping_hold = [[0.0, 0.0], [0.3, 3.0], [10.3, 3.05], [10.6, 6.05]];
    let jumps = [[0.0, 0.0], [2.0, 2.0], [2.02, 4.0], [12.02, 5.0], [13.0, 5.0], [13.1, 7.0]];
    for corners in [&TWO_BLOWS[..], &short_pause, &creeping_hold, &jumps] {
        assert_follows(corners, corners);
        assert_follows(&sampled(corners, 1000.0, |_, stroke| stroke), corners);
    }
    let blow =
        |n: u8| [0.0, 0.025].map(|part| [f64::from(n) + part, 0.25 * f64::from(n) + 10.0 * part]);
    let hammer: Vec<[f64; 2]> = (0..24).flat_map(blow).collect();
    assert_follows(&hammer, &hammer);
}

#[test]
fn a_die_that_draws_back_pauses_until_it_touches_again() {
    let lifted = [[0.0, 0.0], [0.3, 3.0], [0.5, -1.0], [9.9, -1.0], [10.6, 6.0], [11.0, 0.0]];
    assert_follows(&lifted, &TWO_BLOWS);
    assert_follows(&sampled(&lifted, 500.0, |_, stroke| stroke), &TWO_BLOWS);
}

#[test]
fn a_noisy_or_coarse_gauge_neither_hides_a_pause_nor_invents_one() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut noise = |size: f64| size * (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
    let long_pause = [[0.0, 0.0], [0.3, 3.0], [100.3, 3.0], [100.6, 6.0]];
    let steady = [[0.0, 0.0], [0.6, 6.0]];
    for (corners, pauses) in [(&TWO_BLOWS[..], 1), (&long_pause, 1), (&steady, 0)] {
        let mut records = vec![
            sampled(corners, 5000.0, |_, stroke| (stroke * 100.0).round() / 100.0),
            sampled(corners, 1000.0, |_, stroke| (stroke * 10.0).round() / 10.0),
            sampled(corners, 5000.0, |time, stroke| stroke + 0.01 * (2e3 * time).sin()),
            sampled(corners, 1000.0, |time, stroke| stroke + 0.01 * (100.0 * PI * time).sin()),
        ];
        let coarse_clock = |[time, stroke]: [f64; 2]| [(time * 200.0).round() / 200.0, stroke];
        records.push(
            sampled(corners, 1000.0, |_, stroke| stroke).into_iter().map(coarse_clock).collect(),
        );
        for per_second in [200.0, 1000.0, 5000.0] {
            for size in [0.001, 0.005, 0.01] {
                records.push(sampled(corners, per_second, |_, stroke| stroke + noise(size)));
            }
        }
        for (record, readings) in records.iter().enumerate() {
            let history = history(&frictionless(readings));
            let blows: Vec<_> =
                history.split(|at| at.load == 0.0).filter(|blow| !blow.is_empty()).collect();
            assert_eq!(blows.len(), pauses + 1, "record {record}");
            for at in blows.concat() {
                let error = at.load / load_by_hand(at.stroke, 10.0) - 1.0;
                assert!(error.abs() < 0.06, "record {record}: {error} at {at:?}");
            }
        }
    }
}

#[test]
fn a_crank_press_is_followed_to_dead_centre_without_a_pause() {
    let crank = |time: f64| [time, 6.0 * (PI / 2.0 * time).sin()];
    let readings: Vec<_> = linear(0.0, 1.0, 1001).into_iter().map(crank).collect();
    let history = history(&frictionless(&readings));
    assert_relative_eq!(history[history.len() - 1].time, 1.0, epsilon = 1e-9);
    for at in history.iter().filter(|at| at.time < 0.9) {
        let speed = 3.0 * PI * (PI / 2.0 * at.time).cos();
        assert_relative_eq!(at.load, load_by_hand(at.stroke, speed), max_relative = 0.01);
    }
    assert!(history.iter().all(|at| at.load > 0.0));
}

#[test]
fn a_reduction_that_ends_at_a_pause_ends_before_it() {
    let test = SimulationSettings { reduction: 0.25 * (1.0 + 1e-15), ..frictionless(&TWO_BLOWS) };
    let last = *history(&test).last().unwrap();
    assert_relative_eq!(last.time, 0.3, epsilon = 1e-9);
    assert_relative_eq!(last.load, load_by_hand(3.0, 10.0), max_relative = 1e-3);
}

#[test]
fn heat_leaves_during_a_pause() {
    // A specimen that conducts well cools as one lump: rise = first rise x exp(-h t / (C L)).
    let (capacity, transfer, half_height) = (4.0, 2.0, 4.5);
    for (conductivity, die_heat_transfer) in [(1e4, transfer), (0.0, 0.0)] {
        let heating = Thermal { conductivity, die_heat_transfer, ..Thermal::adiabatic(capacity) };
        let test = SimulationSettings { heating: Some(heating), ..frictionless(&TWO_BLOWS) };
        let mut pause = history(&test);
        pause.retain(|at| at.stroke == 3.0);
        assert_eq!([pause[0].time, pause[pause.len() - 1].time], [0.3, 10.3]);
        let first_rise = pause[0].mean_temperature - 1000.0;
        assert!(first_rise > 5.0);
        for at in pause {
            let left = (-die_heat_transfer * (at.time - 0.3) / (capacity * half_height)).exp();
            assert_relative_eq!(
                at.mean_temperature - 1000.0,
                first_rise * left,
                max_relative = 0.01
            );
        }
    }
}

#[test]
fn with_friction_a_second_blow_goes_on_where_the_first_ended() {
    let folder = Folder::with_model();
    let rows = TWO_BLOWS.map(|[time, stroke]| format!("{time},{stroke}\n"));
    folder.write("blows.csv", "time_s,stroke_mm\n".to_owned() + &rows.concat());
    let command = "simulate model.flow --temperature 1000 --friction 0.5 --elements 100";
    let last_load = |drive: &str| {
        let result = folder.json(&format!("{command} {drive}"));
        result["history"].as_array().unwrap().last().unwrap()["load_N"].as_f64().unwrap()
    };
    let unbroken = last_load("--speed 10 --reduction 0.5");
    assert_relative_eq!(last_load("--stroke blows.csv"), unbroken, max_relative = 2e-3);
    let summary = folder.run(&format!("{command} --stroke blows.csv"));
    assert!(summary.contains("6 mm in 10.6 s with 1 pause"), "{summary}");
}
