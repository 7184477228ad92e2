//! `flowstress verify`.

use clap::Args;
use flowstress::analysis::verify::{VerifySettings, verify};
use flowstress::curves::Condition;
use flowstress::fit::{FitSettings, Method};
use flowstress::report::verification_page;
use flowstress::simulation::{Cylinder, Thermal};
use flowstress::{Result, files};

use crate::data_options::DataOptions;
use crate::fit::FittingOptions;
use crate::options::ReplaceOption;
use crate::output;
use crate::report::ReportOption;
use crate::simulate::RunOptions;

/// Simulate a test that was left out: from DEFORM's interpolation (Scheme A) and from a fit (Scheme B)
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:\n  flowstress verify curves.csv --temperature 900 --rate 1\n  \
                  flowstress verify curves.csv"
)]
pub struct Verify {
    /// The temperature to leave out, in C [default: each inner condition in turn]
    #[arg(long, requires = "rate")]
    temperature: Option<f64>,
    /// The strain rate to leave out, in 1/s
    #[arg(long, requires = "temperature")]
    rate: Option<f64>,
    /// How to fit Scheme B
    #[arg(long, default_value_t, ignore_case = true, value_parser = crate::options::choice::<Method>())]
    method: Method,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportOption,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    data: DataOptions,
    /// Without a recorded force: diameter and height in mm [default: 8x12]
    #[arg(long, value_name = "DxH", value_parser = size, help_heading = "Simulation")]
    simulated_size: Option<Cylinder>,
    /// Without a recorded force: the friction factor [default: the one removed from the curve, or 0.1]
    #[arg(long, value_name = "M", help_heading = "Simulation")]
    simulated_friction: Option<f64>,
    /// For a recorded force and isothermal curves: heat capacity, conductivity and die heat transfer, as in `simulate`
    #[arg(long, value_name = "C,K,H", value_parser = heating, help_heading = "Simulation")]
    simulated_heating: Option<Thermal>,
    #[command(flatten, next_help_heading = "Simulation")]
    run: RunOptions,
    #[command(flatten, next_help_heading = "Scheme B")]
    fitting: FittingOptions,
}

fn numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[f64; N]> {
    let parsed = text.split(separators).map(|number| number.trim().parse().ok());
    parsed.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

fn size(text: &str) -> std::result::Result<Cylinder, &'static str> {
    let [diameter, height] = numbers(text, &['x', 'X']).ok_or("give two numbers, such as 10x15")?;
    Ok(Cylinder { diameter, height })
}

fn heating(text: &str) -> std::result::Result<Thermal, &'static str> {
    let [heat_capacity, conductivity, die_heat_transfer] =
        numbers(text, &[',']).ok_or("give three numbers, such as 5,28,10")?;
    Ok(Thermal { conductivity, die_heat_transfer, ..Thermal::adiabatic(heat_capacity) })
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let prepare = self.data.prepare_settings()?;
        let settings = VerifySettings {
            fit: FitSettings { prepare, ..self.fitting.settings(self.method) },
            specimen: self.simulated_size,
            friction: self.simulated_friction,
            heating: self.simulated_heating,
            reduction: self.run.reduction,
            elements: self.run.elements,
            strain_step: self.run.strain_step,
        };
        settings.fit.training.check()?;
        files::check_outputs(self.report.output(), &self.data.files()?, self.replace.force)?;
        let data = self.data.read()?;
        let chosen = self.temperature.zip(self.rate);
        let chosen = chosen.map(|(temperature, rate)| Condition { temperature, rate });
        let verification = output::with_progress(|progress| {
            verify(&data, chosen.as_slice(), &settings, progress)
        })?;
        output::notes(&verification.notes);
        self.report.write(|| verification_page(&self.data.subject(), &verification))?;
        output::summary(&verification, self.json)
    }
}
