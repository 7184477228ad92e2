//! `flowstress simulate`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use flowstress::analysis::MaterialFile;
use flowstress::files::{self, OutputKind};
use flowstress::report::{SimulationSummary, simulation_page};
use flowstress::simulation::{
    Cylinder, Drive, Friction, Schedule, Simulation, SimulationSettings, StrokeHistory, Thermal,
    simulate,
};
use flowstress::{Fault, Result};

use crate::options::{KeyOptions, ReplaceOption, wanted};
use crate::output;
use crate::report::{ReportOption, subject};

/// Simulate the compression of a cylinder by finite elements
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    group(ArgGroup::new("drive").required(true)),
    after_help = "Examples:\n  flowstress simulate ti64.flow --temperature 900 --rate 1 -o load.csv --fields final.vtu\n  flowstress simulate ti64.flow --temperature 900 --speed 50 --heat-capacity 3.1 --conductivity 18\n  flowstress simulate material.key --temperature 900 --stroke test.csv --diameter 10 --height 15"
)]
pub struct Simulate {
    /// A model file, or a DEFORM .KEY file to interpolate as DEFORM does
    model: PathBuf,
    /// Of the specimen and the dies at the start, in C
    #[arg(long, required_unless_present = "schedule")]
    temperature: Option<f64>,
    /// Drive the die at this true strain rate, in 1/s
    #[arg(long, group = "drive")]
    rate: Option<f64>,
    /// Or at this speed, in mm/s
    #[arg(long, group = "drive")]
    speed: Option<f64>,
    /// Or as in this CSV file, with the columns time_s and stroke_mm
    #[arg(long, value_name = "FILE", group = "drive")]
    stroke: Option<PathBuf>,
    /// Or through these passes, each at its own temperature: the file of `flowstress schedule`
    #[arg(long, value_name = "FILE", group = "drive", conflicts_with_all = ["temperature", "reduction"])]
    schedule: Option<PathBuf>,
    /// The specimen's diameter
    #[arg(long, value_name = "MM", default_value_t = Cylinder::default().diameter)]
    diameter: f64,
    /// The specimen's height
    #[arg(long, value_name = "MM", default_value_t = Cylinder::default().height)]
    height: f64,
    /// The shear friction factor from 0 to 1, or `sticking` [default: 0.1]
    #[arg(long, value_name = "M", value_parser = friction)]
    friction: Option<Friction>,
    #[command(flatten)]
    run: RunOptions,
    /// Turns heating on: density times specific heat in MJ/(m3 K), about 5 for hot steel
    #[arg(long, value_name = "C", help_heading = "Heating")]
    heat_capacity: Option<f64>,
    /// In W/(m K) [default: 0, adiabatic]
    #[arg(long, value_name = "K", requires = "heat_capacity", help_heading = "Heating")]
    conductivity: Option<f64>,
    /// To the dies, in kW/(m2 K) [default: 0]
    #[arg(long, value_name = "H", requires = "conductivity", help_heading = "Heating")]
    die_heat_transfer: Option<f64>,
    /// The share of the work that becomes heat [default: 0.9]
    #[arg(long, value_name = "SHARE", requires = "heat_capacity", help_heading = "Heating")]
    heat_fraction: Option<f64>,
    /// Write load against time and stroke as CSV
    #[arg(short, long, value_name = "FILE", help_heading = "Results")]
    output: Option<PathBuf>,
    /// Write the final outline as CSV
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    shape: Option<PathBuf>,
    /// Write the final fields for ParaView
    #[arg(long, value_name = "FILE.vtu", help_heading = "Results")]
    fields: Option<PathBuf>,
    /// Print the summary, the loads and the outline as JSON
    #[arg(long, help_heading = "Results")]
    json: bool,
    #[command(flatten, next_help_heading = "Results")]
    report: ReportOption,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    key: KeyOptions,
}

/// How far and how finely to simulate.
#[derive(Args)]
pub struct RunOptions {
    /// The share of the height to take away, such as 0.6 or 60% [default: 0.6, or as recorded]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub reduction: Option<f64>,
    /// Elements in a quarter of the section
    #[arg(long, value_name = "N", default_value_t = SimulationSettings::ELEMENTS)]
    pub elements: usize,
    /// The longest step, in nominal strain
    #[arg(long, value_name = "STRAIN", default_value_t = SimulationSettings::STRAIN_STEP)]
    pub strain_step: f64,
}

fn share(text: &str) -> std::result::Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number: f64 = number.trim().parse().map_err(|_| "give a share, such as 0.6 or 60%")?;
    Ok(number / whole)
}

fn friction(text: &str) -> std::result::Result<Friction, String> {
    if text.eq_ignore_ascii_case("sticking") {
        return Ok(Friction::Sticking);
    }
    text.parse().map(Friction::Shear).map_err(|_| "give a number, or the word sticking".to_owned())
}

impl Simulate {
    fn settings(&self) -> Result<SimulationSettings> {
        let schedule = self.schedule.as_deref().map(Schedule::read).transpose()?;
        let temperature =
            schedule.as_ref().map(|schedule| schedule.passes()[0].temperature).or(self.temperature);
        let drive = match (self.rate, &self.stroke, schedule) {
            (Some(rate), ..) => Drive::Rate(rate),
            (_, Some(path), _) => Drive::History(StrokeHistory::read(path)?),
            (.., Some(schedule)) => Drive::Schedule(schedule),
            _ => Drive::Speed(self.speed.unwrap_or(f64::NAN)),
        };
        let specimen = Cylinder { diameter: self.diameter, height: self.height };
        let base = SimulationSettings {
            specimen,
            ..SimulationSettings::new(temperature.unwrap_or(f64::NAN), drive)
        };
        let heating = |adiabatic: Thermal| Thermal {
            conductivity: self.conductivity.unwrap_or(adiabatic.conductivity),
            heat_fraction: self.heat_fraction.unwrap_or(adiabatic.heat_fraction),
            die_heat_transfer: self.die_heat_transfer.unwrap_or(adiabatic.die_heat_transfer),
            ..adiabatic
        };
        Ok(SimulationSettings {
            reduction: self.run.reduction.or(base.recorded_reduction()).unwrap_or(base.reduction),
            friction: self.friction.unwrap_or(base.friction),
            heating: self.heat_capacity.map(Thermal::adiabatic).map(heating),
            elements: self.run.elements,
            strain_step: self.run.strain_step,
            ..base
        })
    }

    pub fn run(self) -> Result<()> {
        type Writer = fn(&Simulation) -> String;
        let results: [(_, Writer); 3] = [
            (wanted(&self.output, OutputKind::Loads), Simulation::load_csv),
            (wanted(&self.shape, OutputKind::Shape), Simulation::shape_csv),
            (wanted(&self.fields, OutputKind::Fields), Simulation::fields_vtu),
        ];
        let outputs = results.iter().filter_map(|result| result.0).chain(self.report.output());
        let inputs: Vec<&PathBuf> =
            self.stroke.iter().chain(&self.schedule).chain([&self.model]).collect();
        files::check_outputs(outputs, &inputs, self.replace.force)?;
        let settings = self.settings()?;
        let material = MaterialFile::open(&self.model, &self.key.selection())?;
        let simulation = simulate(material.flow_stress(), &settings)?;
        let notes = material.double_counting(&settings);
        output::notes(&notes);
        // A run that could not even start has nothing to put in an earlier one's place.
        for (output, text) in results {
            if let Some((path, _)) = output.filter(|_| !simulation.history.is_empty()) {
                files::write_atomically(path, text(&simulation).as_bytes())?;
            }
        }
        let name = material.name().unwrap_or_else(|| subject(&[&self.model]));
        self.report.write(|| simulation_page(&name, &simulation, &notes))?;
        output::summary(&SimulationSummary::of(&simulation), self.json)?;
        match simulation.stop {
            None => Ok(()),
            Some(stop) => {
                let problem = format!(
                    "stopped at {:.1} % reduction: {stop}",
                    100.0 * simulation.summary.reduction
                );
                Err(Fault::new(problem, "the results up to there are kept").into())
            }
        }
    }
}
