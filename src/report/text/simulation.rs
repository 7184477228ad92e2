//! A simulation in labelled lines, as the command prints them and its report repeats them.

use std::fmt;

use serde::Serialize;

use super::row;
use crate::common::numeric::significant;
use crate::common::text::Row;
use crate::data::thermal::Thermal;
use crate::runtime::model::Interval;
use crate::simulation::{
    Drive, Effort, LoadPoint, Outside, Simulation, SimulationSettings, Stop, Summary,
};

impl SimulationSettings {
    /// What test this is.
    pub(crate) fn rows(&self) -> [Row; 2] {
        let Self { specimen, temperature, friction, drive, .. } = self;
        let [diameter, height, reduction] =
            [specimen.diameter, specimen.height, 100.0 * self.reduction].map(|x| significant(x, 4));
        let thermal = match self.heating {
            None if self.recorded_temperature.is_some() => "then as recorded",
            None if matches!(drive, Drive::Schedule(_)) => "then as scheduled",
            None => "isothermal",
            Some(Thermal { conductivity: 0.0, .. }) => "adiabatic",
            Some(_) => "with heating and conduction",
        };
        [
            ("Specimen", format!("{diameter} mm x {height} mm at {temperature} C, {thermal}")),
            ("Die", format!("{drive}, to {reduction} % reduction, {friction}")),
        ]
    }
}

fn outside_in_words(outside: Outside) -> String {
    let ways = [
        ("strain above", outside.strain_above_percent),
        ("rate below", outside.rate_below_percent),
        ("rate above", outside.rate_above_percent),
        ("temperature below", outside.temperature_below_percent),
        ("temperature above", outside.temperature_above_percent),
    ];
    let taken = ways.iter().filter(|(_, percent)| *percent > 0.0);
    let taken: Vec<String> = taken.map(|(way, percent)| format!("{way} {percent:.1} %")).collect();
    if taken.is_empty() {
        return "never left".to_owned();
    }
    format!(
        "left by {:.1} % of the volume ({}), for {:.1} % of the work",
        outside.volume_percent,
        taken.join(", "),
        outside.work_percent
    )
}

impl Simulation {
    /// What the range in the summary is.
    pub(crate) fn range_name(&self) -> &'static str {
        if self.is_of_table { "Table's range" } else { "Tested range" }
    }

    /// The test, and how it ended.
    pub(crate) fn rows(&self) -> Vec<Row> {
        let Summary { height, barrel_diameter, contact_diameter, folded, .. } = self.summary;
        let Summary { mean_strain, peak_strain, least_strain, reduction, .. } = self.summary;
        let mut rows = self.settings.rows().to_vec();
        rows.extend(
            self.stop.map(|stop| ("Stopped", format!("at {:.1} %: {stop}", 100.0 * reduction))),
        );
        let Some(last) = self.history.last() else { return rows };
        let shape = format!(
            "{height:.3} mm high, {barrel_diameter:.3} mm across the barrel and \
             {contact_diameter:.3} mm on the die; {folded:.3} mm of the side folded onto it"
        );
        let strain =
            format!("mean {mean_strain:.3}, peak {peak_strain:.3}, least {least_strain:.3}");
        rows.extend([("Final shape", shape), ("Strain", strain)]);
        if self.settings.heating.is_some() || self.settings.recorded_temperature.is_some() {
            let (mean, peak) = (last.mean_temperature, self.summary.peak_temperature);
            rows.push(("Temperature", format!("mean {mean:.1} C, peak {peak:.1} C")));
        }
        rows.extend(self.summary.blows.iter().zip(1..).map(|(blow, number)| {
            let (first, peak) = (blow.first_load / 1e3, blow.peak_load / 1e3);
            (
                if number == 1 { "Blows" } else { "" },
                format!("{number}: {first:.2} kN at first, {peak:.2} kN at most"),
            )
        }));
        let remembered = [
            ("Fraction", &self.fields.fraction, "recrystallised since the last blow"),
            ("Grain size", &self.fields.grain_size, "um"),
        ];
        for (label, values, unit) in remembered.into_iter().filter(|row| !row.1.is_empty()) {
            let Interval { min, max } = Interval::around(values.iter().copied());
            rows.push((label, format!("{min:.2} to {max:.2} {unit}")));
        }
        let outside = self.summary.outside_tested_range;
        rows.extend(outside.map(|outside| (self.range_name(), outside_in_words(outside))));
        let Effort { steps, iterations, remeshings, .. } = self.effort;
        let solution = format!(
            "{} elements, {steps} steps, {iterations} Newton iterations, {remeshings} new meshes; \
             volume {:+.3} %",
            self.mesh.elements.len(),
            self.summary.volume_change_percent
        );
        rows.push(("Solution", solution));
        rows
    }
}

/// A simulation without its mesh and fields.
#[derive(Serialize)]
pub struct SimulationSummary<'a> {
    #[serde(skip)]
    simulation: &'a Simulation,
    settings: &'a SimulationSettings,
    finished: bool,
    stop: Option<Stop>,
    #[serde(flatten)]
    summary: &'a Summary,
    elements: usize,
    effort: Effort,
    history: &'a [LoadPoint],
    outline_mm: Vec<[f64; 2]>,
}

impl<'a> SimulationSummary<'a> {
    /// Of one simulation.
    pub fn of(simulation: &'a Simulation) -> Self {
        Self {
            simulation,
            settings: &simulation.settings,
            finished: simulation.stop.is_none(),
            stop: simulation.stop,
            summary: &simulation.summary,
            elements: simulation.mesh.elements.len(),
            effort: simulation.effort,
            history: &simulation.history,
            outline_mm: simulation.outline(),
        }
    }
}

impl fmt::Display for SimulationSummary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LOAD_ROWS: usize = 12;
        self.simulation.rows().into_iter().try_for_each(|(label, text)| row(out, label, text))?;
        if self.history.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{:>10}{:>11}{:>10}{:>11}", "time s", "stroke mm", "strain", "load kN")?;
        let gaps = (self.history.len() - 1).min(LOAD_ROWS);
        for index in (0..=gaps).map(|row| row * (self.history.len() - 1) / gaps.max(1)) {
            let LoadPoint { time, stroke, load, nominal_strain, .. } = self.history[index];
            let (time, load) = (significant(time, 4), load / 1e3);
            writeln!(out, "{time:>10}{stroke:>11.3}{nominal_strain:>10.3}{load:>11.3}")?;
        }
        Ok(())
    }
}
