//! The simulator against closed forms, finer solutions and CalculiX.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use flowstress::fit::{Method, fit};
use flowstress::lab;
use flowstress::prepare::Thermal;
use flowstress::simulation::{
    Cylinder, Drive, FlowStress, Friction, Simulation, SimulationSettings, Stop, StrokeHistory,
    TemperatureHistory, simulate,
};
use flowstress::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};
use rayon::prelude::*;

use crate::calculix;
use crate::support::numbers::{linear, mean};
use crate::support::{self, known_model, known_stress};

const SMOOTH: Friction = Friction::Shear(0.0);

fn test(friction: Friction, elements: usize) -> SimulationSettings {
    SimulationSettings { friction, elements, ..SimulationSettings::new(1000.0, Drive::Rate(1.0)) }
}

#[track_caller]
fn finished(material: &dyn FlowStress, settings: &SimulationSettings) -> Simulation {
    let simulation = simulate(material, settings).unwrap();
    assert_eq!(simulation.stop, None);
    assert_relative_eq!(simulation.summary.reduction, settings.reduction, max_relative = 1e-12);
    let volume_change = simulation.summary.volume_change_percent;
    assert!(volume_change.abs() < 0.2, "the volume changed by {volume_change} %");
    simulation
}

/// The mean of |load / reference - 1| along the stroke.
fn load_difference(simulation: &Simulation, reference: &Simulation) -> f64 {
    let strokes = linear(0.2, 7.2, 200);
    let pairs = simulation.loads_at(&strokes).into_iter().zip(reference.loads_at(&strokes));
    mean(pairs.map(|(load, reference)| (load.unwrap() / reference.unwrap() - 1.0).abs()))
}

#[test]
fn without_friction_load_is_stress_times_area_and_strain_is_uniform() {
    let model = &known_model().model;
    // Each drive with its strain rate at a height, and its duration.
    let times = linear(0.0, 2.0, 2001);
    let strokes: Vec<f64> = times.iter().map(|time| 2.0 * time + 0.8 * time * time).collect();
    let speeding_up = Drive::History(StrokeHistory::new(&times, &strokes).unwrap());
    type RateAt = fn(f64) -> f64;
    let drives: [(Drive, RateAt, f64); 3] = [
        (Drive::Rate(3.0), |_| 3.0, 2.5f64.ln() / 3.0),
        (Drive::Speed(20.0), |height| 20.0 / height, 0.36),
        (speeding_up, |height| (4.0 + 3.2 * (12.0 - height)).sqrt() / height, 2.0),
    ];
    for (drive, rate_at, duration) in drives {
        let simulation = finished(model, &SimulationSettings { drive, ..test(SMOOTH, 400) });
        for point in &simulation.history {
            let height = 12.0 - point.stroke;
            let stress = model.volume.stress((12.0 / height).ln(), rate_at(height), 1000.0);
            let area = 16.0 * std::f64::consts::PI * 12.0 / height;
            assert_relative_eq!(point.load, stress * area, max_relative = 1e-3);
        }
        assert_relative_eq!(simulation.history.last().unwrap().time, duration, epsilon = 1e-9);
        for &strain in &simulation.fields.strain {
            assert_relative_eq!(strain, 2.5f64.ln(), max_relative = 1e-4);
        }
        let stresses = simulation.fields.stress.iter().zip(&simulation.fields.mean_stress);
        for (stress, mean_stress) in stresses {
            assert_relative_eq!(*mean_stress, -stress / 3.0, max_relative = 1e-3);
        }
    }
}

#[test]
fn a_flat_disc_has_the_analytic_friction_hill() {
    let (radius, height, stress) = (20.0, 2.0, 100.0);
    for factor in [0.05, 0.2] {
        let settings = SimulationSettings {
            specimen: Cylinder { diameter: 2.0 * radius, height },
            reduction: 0.01,
            ..test(Friction::Shear(factor), 400)
        };
        let disc = finished(&|_, _, _| stress, &settings);
        // The slab method: pressure = stress + 2 shear (R - r) / h. Only the hill is compared.
        let shear = factor * stress / 3f64.sqrt();
        let pressure = disc.history[0].load / (std::f64::consts::PI * radius * radius);
        let hill = 2.0 * shear * radius / (3.0 * height);
        assert_relative_eq!(pressure - stress, hill, max_relative = 0.03);
        assert_relative_eq!(settings.specimen.friction_hill(factor, 0.0), 1.0 + hill / stress);

        let mean_stress_near = |share: f64| {
            let middle = |element| mean(disc.mesh.corners(element).map(|corner| corner[0]));
            let element = (0..disc.mesh.columns).find(|&e| middle(e) > share * radius).unwrap();
            (middle(element), disc.fields.mean_stress[element])
        };
        let [inner, outer] = [0.3, 0.8].map(mean_stress_near);
        let slope = (outer.1 - inner.1) / (outer.0 - inner.0);
        assert_relative_eq!(slope, 2.0 * shear / height, max_relative = 0.03);
    }
}

#[test]
fn load_converges_with_mesh_and_step() {
    let model = &known_model().model;
    let on_mesh = |elements| finished(model, &test(Friction::Shear(0.3), elements));
    let finest = on_mesh(1600);
    let errors = [25, 100, 400].map(|elements| load_difference(&on_mesh(elements), &finest));
    assert!(errors[0] > 1.5 * errors[1] && errors[1] > 1.5 * errors[2], "{errors:?}");
    assert!(errors[2] < 0.002, "{errors:?}");

    let in_steps = |strain_step| {
        finished(model, &SimulationSettings { strain_step, ..test(Friction::Shear(0.1), 100) })
    };
    let finest = in_steps(0.0025);
    let errors = [0.04, 0.02, 0.01].map(|step| load_difference(&in_steps(step), &finest));
    assert!(errors[0] > 2.0 * errors[1] && errors[1] > 2.0 * errors[2], "{errors:?}");
    assert!(errors[2] < 0.0005, "{errors:?}");
}

#[test]
fn sticking_ends_give_a_barrel_a_dead_zone_and_a_fold() {
    let simulation = finished(&known_model().model, &test(Friction::Sticking, 400));
    let Simulation { summary, mesh, fields, effort, .. } = &simulation;
    assert!(summary.barrel_diameter > 13.0 && summary.folded > 1.0, "{summary:?}");
    assert_abs_diff_eq!(summary.contact_diameter / 2.0 - summary.folded, 4.0, epsilon = 1e-9);
    assert!(mesh.nodes.iter().all(|node| node[1] < 2.4 + 1e-9), "a node is inside the die");
    let under_the_die = fields.strain[mesh.elements.len() - mesh.columns];
    assert!(under_the_die < 0.05 && fields.strain[0] > 1.5, "{under_the_die} {}", fields.strain[0]);
    let outside = summary.outside_tested_range.unwrap();
    assert!((1.0..20.0).contains(&outside.rate_below_percent), "{outside:?}");
    assert_eq!(outside.temperature_above_percent + outside.temperature_below_percent, 0.0);
    // A slowdown shows here without a stopwatch.
    assert!(effort.iterations < 220, "{effort:?}");
}

#[test]
fn a_test_at_the_edge_of_the_tested_range_stays_inside_until_the_last_strain() {
    let at_edge =
        SimulationSettings { temperature: 900.0, drive: Drive::Rate(0.01), ..test(SMOOTH, 25) };
    let outside = |reduction| {
        let settings = SimulationSettings { reduction, ..at_edge.clone() };
        finished(&known_model().model, &settings).summary.outside_tested_range.unwrap()
    };
    assert_eq!(outside(0.5), Default::default());
    assert_abs_diff_eq!(outside(0.6).strain_above_percent, 100.0, epsilon = 1e-9);
}

#[test]
fn adiabatic_heating_matches_the_closed_form() {
    // With stress = s (1 - b rise), rise = (1 - exp(-0.9 s b strain / c)) / b.
    let (stress, softening, capacity) = (400.0, 2e-3, 3.0);
    let law = |_, rate: f64, temperature: f64| {
        stress * rate.powf(0.2) * (1.0 - softening * (temperature - 1000.0))
    };
    let rise = |strain: f64| -(-0.9 * stress * softening * strain / capacity).exp_m1() / softening;
    for conductivity in [0.0, 30.0] {
        let heating = Some(Thermal { conductivity, ..Thermal::adiabatic(capacity) });
        let simulation = finished(&law, &SimulationSettings { heating, ..test(SMOOTH, 100) });
        for point in &simulation.history {
            let expected = rise(point.nominal_strain);
            assert_abs_diff_eq!(point.mean_temperature - 1000.0, expected, epsilon = 0.1);
            let area = simulation.settings.specimen.area_at(point.nominal_strain);
            assert_relative_eq!(
                point.load,
                law(0.0, 1.0, 1000.0 + expected) * area,
                max_relative = 1e-3
            );
        }
        for temperature in &simulation.fields.temperature {
            assert_abs_diff_eq!(temperature - 1000.0, rise(2.5f64.ln()), epsilon = 0.02);
        }
    }
}

#[test]
fn conduction_into_the_dies_reaches_the_steady_parabola() {
    // Slow enough to be steady: rise = q (L² - z²) / 2k + q L / h, for the half height L.
    let (stress, rate, conductivity, die_heat_transfer) = (300.0, 0.002, 20.0, 10.0);
    let heating = Thermal { conductivity, die_heat_transfer, ..Thermal::adiabatic(3.0) };
    let settings = SimulationSettings {
        drive: Drive::Rate(rate),
        heating: Some(heating),
        ..test(SMOOTH, 400)
    };
    let simulation = finished(&|_, actual: f64, _| stress * (actual / rate).powf(0.2), &settings);
    let (source, half) = (0.9 * stress * rate, 2.4);
    for (node, temperature) in simulation.mesh.nodes.iter().zip(&simulation.fields.temperature) {
        let inside = (half * half - node[1] * node[1]) / (2.0 * conductivity);
        let rise = source * (inside + half / die_heat_transfer);
        assert_relative_eq!(temperature - 1000.0, rise, max_relative = 0.015);
    }
}

#[test]
fn the_dies_work_becomes_heat_even_through_shear_bands_and_new_meshes() {
    let softening =
        |strain: f64, rate: f64, _| 200.0 * rate.powf(0.03) * (0.4 + 0.6 * (-strain).exp());
    let heating =
        Some(Thermal { conductivity: 5.0, heat_fraction: 1.0, ..Thermal::adiabatic(4.0) });
    let settings = SimulationSettings { heating, ..test(Friction::Sticking, 400) };
    let Simulation { history, effort, summary, .. } = finished(&softening, &settings);
    assert!(effort.remeshings > 0, "{effort:?}");
    assert_abs_diff_eq!(summary.contact_diameter / 2.0 - summary.folded, 4.0, epsilon = 0.02);
    let slices = history.windows(2);
    let work: f64 =
        slices.map(|p| (p[0].load + p[1].load) / 2.0 * (p[1].stroke - p[0].stroke)).sum();
    let volume = settings.specimen.area_at(0.0) * 12.0;
    let heat = 4.0 * volume * (history.last().unwrap().mean_temperature - 1000.0);
    assert_relative_eq!(heat, work, max_relative = 0.01);
}

#[test]
fn with_sticking_ends_the_load_is_that_of_calculix() {
    calculix::install();
    let settings = test(Friction::Sticking, 400);
    let simulation = finished(&calculix::hardening, &settings);
    let quadratic = SimulationSettings { elements: 100, ..settings.clone() };
    let reference = calculix::run(&calculix::deck(&quadratic, "CAX8R", 50));
    let differences = calculix::differences(&simulation, &reference);
    // Until the side reaches the die; tighter than the 3 % that sticking adds by then.
    let before_the_fold = differences.iter().filter(|(share, _)| *share < 0.33);
    assert!(before_the_fold.clone().count() > 10);
    before_the_fold.for_each(|at| assert!(at.1.abs() < 0.01, "{at:?}"));
    // Then CalculiX's load jumps as each node of its coarse side lands, so stretches are compared.
    for tenth in 0..10 {
        let stretch = differences.iter().filter(|at| (10.0 * at.0).ceil() as i32 == tenth + 1);
        let difference = mean(stretch.map(|at| at.1));
        assert!(difference.abs() < 0.03, "{difference} in tenth {tenth} of the stroke");
    }
    let strain = 2.5f64.ln();
    let smooth = calculix::hardening(strain, 1.0, 1000.0) * settings.specimen.area_at(strain);
    assert!(reference.last().unwrap().1 > 1.1 * smooth && simulation.summary.folded > 1.0);
}

#[test]
fn every_measured_alloy_finishes_at_friction_up_to_three_tenths() {
    let Some(folder) = support::shared("data/curves") else { return };
    // A table keeps all the softening and the noise of the curves, which a fit would smooth.
    let mut fitting = support::settings(Method::TableLog);
    (fitting.skip_validation, fitting.volume.max_megabytes) = (true, 1.0);
    lab::data_files(&[folder]).unwrap().par_iter().for_each(|path| {
        let data = lab::read(&[path], &Default::default()).unwrap();
        let model = fit(data, &fitting, &|_| ()).unwrap().model;
        let (coldest, rates) = (model.tested.temperature.min, model.tested.rate);
        for (rate, factor) in [(rates.min, 0.1), (rates.max, 0.3)] {
            let settings = SimulationSettings {
                friction: Friction::Shear(factor),
                ..SimulationSettings::new(coldest, Drive::Rate(rate))
            };
            let Simulation { stop, summary, .. } = simulate(&model, &settings).unwrap();
            assert_eq!(stop, None, "{} at {rate} /s", path.display());
            assert!(summary.volume_change_percent.abs() < 0.2, "{}", path.display());
        }
    });
}

#[test]
fn a_recorded_temperature_is_followed() {
    let recorded = TemperatureHistory::new(vec![0.1, 0.5], vec![1000.0, 1040.0]).unwrap();
    let settings = SimulationSettings { recorded_temperature: Some(recorded), ..test(SMOOTH, 25) };
    let simulation = finished(&known_stress, &settings);
    for point in &simulation.history {
        let strain = point.nominal_strain;
        let temperature = 1000.0 + 100.0 * (strain.clamp(0.1, 0.5) - 0.1);
        let load = known_stress(strain, 1.0, temperature) * settings.specimen.area_at(strain);
        assert_relative_eq!(point.load, load, max_relative = 1e-3);
    }
    assert_eq!(simulation.summary.peak_temperature, 1040.0);
    let twice = SimulationSettings { heating: Some(Thermal::adiabatic(4.0)), ..settings };
    assert!(simulate(&known_stress, &twice).is_err());
}

#[test]
fn a_model_in_a_hosts_units_gives_the_same_test() {
    let model = &known_model().model;
    let units =
        HostUnits::new(StressUnit::Ksi, TemperatureUnit::Fahrenheit, TimeUnit::Second, 10.0);
    let settings = test(Friction::Shear(0.2), 25);
    let converted = finished(&model.clone().in_units(units.unwrap()), &settings);
    assert!(load_difference(&converted, &finished(model, &settings)) < 1e-6);
}

#[test]
fn a_stress_that_runs_out_stops_the_test_and_keeps_the_results() {
    let failing = |strain: f64, rate, temperature| {
        known_stress(0.1, rate, temperature) * if strain < 0.5 { 1.0 } else { -1.0 }
    };
    let simulation = simulate(&failing, &test(SMOOTH, 25)).unwrap();
    assert!(
        matches!(simulation.stop, Some(Stop::NonPositiveStress { .. })),
        "{:?}",
        simulation.stop
    );
    assert_abs_diff_eq!(simulation.history.last().unwrap().nominal_strain, 0.5, epsilon = 0.005);
    assert_eq!(
        simulation.loads_at(&[4.0, 5.0]).iter().map(Option::is_some).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn a_jittery_stroke_record_of_either_sign_is_the_same_drive() {
    let times = linear(10.0, 12.0, 2001);
    let recorded = |(index, time): (usize, &f64)| {
        // Waiting, 8 mm in a second, and unloading; on a gauge that reads to 0.01 mm.
        let stroke = 8.0 * (time - 10.5).clamp(0.0, 1.0) - (time - 11.5).max(0.0);
        let jitter = if stroke > 0.1 { 0.015 * (index as f64).sin() } else { 0.0 };
        3.0 - ((stroke + jitter) * 100.0).round() / 100.0
    };
    let strokes: Vec<f64> = times.iter().enumerate().map(recorded).collect();
    let history = Drive::History(StrokeHistory::new(&times, &strokes).unwrap());
    let [recorded, even] = [history, Drive::Speed(8.0)].map(|drive| {
        finished(&known_model().model, &SimulationSettings { drive, ..test(SMOOTH, 25) })
    });
    assert!(load_difference(&recorded, &even) < 0.02, "{}", load_difference(&recorded, &even));
    assert_abs_diff_eq!(recorded.history.last().unwrap().time, 0.9, epsilon = 0.005);
}
