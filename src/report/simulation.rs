//! The page of `simulate`.

use maud::html;

use super::axes::TEMPERATURE;
use super::colours::{BLUE, GREEN, VERMILION};
use super::figure::{Axis, Figure, Panel};
use super::page::{facts, listed, page, tiles};
use super::section::{EFFECTIVE_STRAIN, at_nodes, section};
use super::trace::{Shading, Trace};
use crate::runtime::model::Interval;
use crate::simulation::{LoadPoint, Simulation};

pub(super) const STROKE: &str = "Stroke (mm)";
pub(super) const TIME: &str = "Time (s)";
pub(super) const LOAD: &str = "Load (kN)";

fn loads(Simulation { history, settings, .. }: &Simulation) -> Figure {
    let line = |x: fn(&LoadPoint) -> f64, y: fn(&LoadPoint) -> f64, colour| {
        Trace::line(history.iter().map(|point| (x(point), y(point))), colour)
    };
    let load = |title: &str, axis, x| {
        Panel::new(title, [Axis::from_zero(axis), Axis::from_zero(LOAD)]).with([line(
            x,
            |at| at.load / 1e3,
            BLUE,
        )])
    };
    let mut panels = vec![
        load("Against stroke", STROKE, |at| at.stroke),
        load("Against time", TIME, |at| at.time),
    ];
    if settings.heating.is_some() {
        let places = [
            ("Centre", line(|at| at.stroke, |at| at.centre_temperature, VERMILION)),
            ("Mean", line(|at| at.stroke, |at| at.mean_temperature, BLUE)),
            ("Surface", line(|at| at.stroke, |at| at.surface_temperature, GREEN)),
        ];
        let axes = [Axis::from_zero(STROKE), Axis::linear(TEMPERATURE)];
        panels.push(
            Panel::new("Heating", axes)
                .with(places.map(|(name, line)| line.named(name).series(name))),
        );
    }
    Figure::new(
        "load",
        "Load",
        "The force on the die. The simulation has no elasticity, so it starts at the yield load.",
    )
    .panels(panels)
}

fn fields(Simulation { mesh, fields, settings, .. }: &Simulation) -> Figure {
    let mut shown = vec![
        (EFFECTIVE_STRAIN, at_nodes(mesh, &fields.strain)),
        ("Effective strain rate (1/s)", at_nodes(mesh, &fields.rate)),
        ("Flow stress (MPa)", at_nodes(mesh, &fields.stress)),
    ];
    shown.push(match settings.heating {
        Some(_) => (TEMPERATURE, fields.temperature.clone()),
        None => ("Hydrostatic stress (MPa)", at_nodes(mesh, &fields.mean_stress)),
    });
    let remembered = [
        ("Retained strain", &fields.retained_strain),
        ("Fraction since the last blow", &fields.fraction),
        ("Fraction in the last blow", &fields.dynamic_fraction),
        ("Grain size (µm)", &fields.grain_size),
    ];
    shown.extend(
        remembered
            .into_iter()
            .filter(|(_, all)| !all.is_empty())
            .map(|(title, all)| (title, at_nodes(mesh, all))),
    );
    let panel = |(title, values): &(&'static str, Vec<f64>)| {
        section(title, mesh, values, Shading::over(title, values.iter().copied()), true)
    };
    let caption = "The section through the axis at the end. Values are averaged at the nodes, \
                   which lowers the peak at the die's edge.";
    Figure::new("fields", "Final state", caption).grid(
        2,
        250.0,
        shown.iter().map(panel).collect::<Vec<_>>(),
    )
}

/// The page of a simulated test of the named material, with any `notes` on it.
pub fn simulation_page(material: &str, simulation: &Simulation, notes: &[String]) -> String {
    let summary = &simulation.summary;
    let has_run = !simulation.history.is_empty();
    let peak = Interval::around(simulation.history.iter().map(|point| point.load)).max;
    let mut results = vec![
        (format!("{:.2} kN", peak / 1e3), "greatest load".to_owned()),
        (format!("{:.2}", summary.mean_strain), "mean effective strain".to_owned()),
        (format!("{:.2}", summary.peak_strain), "peak effective strain".to_owned()),
    ];
    results.extend(summary.outside_tested_range.map(|outside| {
        (
            format!("{:.0} %", outside.work_percent),
            format!("of the work was done outside the {}", simulation.range_name().to_lowercase()),
        )
    }));
    let opening = html! {
        @if let Some(stop) = simulation.stop { p.warning { "The simulation stopped early: " (stop) "." } }
        @if has_run { (tiles(results)) }
        (facts(simulation.rows()))
        (listed("Notes", notes))
    };
    let figures = if has_run { vec![loads(simulation), fields(simulation)] } else { Vec::new() };
    page("Simulated compression test", material, opening, &figures, html! {})
}
