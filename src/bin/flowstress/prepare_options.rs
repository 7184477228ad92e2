//! The options that say how tests become flow curves.

use clap::Args;
use flowstress::Result;
use flowstress::prepare::{Effect, PrepareSettings, Step, Thermal};

const HEADING: &str = "Preparing and correcting";

#[derive(Args)]
pub struct PrepareOptions {
    /// The data are finished flow curves: shift and correct nothing
    #[arg(long, help_heading = HEADING)]
    as_is: bool,
    /// Leave out these steps
    #[arg(long, value_name = "STEP,STEP", value_delimiter = ',', ignore_case = true, value_parser = crate::options::choice::<Step>(), help_heading = HEADING)]
    skip: Vec<Step>,
    /// The data were corrected for these already
    #[arg(long, value_name = "EFFECT,EFFECT", value_delimiter = ',', ignore_case = true, value_parser = crate::options::choice::<Effect>(), help_heading = HEADING)]
    corrected: Vec<Effect>,
    /// The machine's spring, in mm/kN [default: part of each test's loading slope]
    #[arg(long, value_name = "MM_PER_KN", help_heading = HEADING)]
    compliance: Option<f64>,
    /// The slope of elastic loading, in GPa [default: each test's own]
    #[arg(long, value_name = "GPA", help_heading = HEADING)]
    modulus: Option<f64>,
    /// The plastic strain that defines yield [default: 0.002]
    #[arg(long, value_name = "STRAIN", help_heading = HEADING)]
    yield_offset: Option<f64>,
    /// Remove friction of this shear factor, from 0 to 1; a test's own factor or barrel in a manifest comes first
    #[arg(long, value_name = "M", help_heading = HEADING)]
    friction: Option<f64>,
    /// Remove heating where no thermocouple shows it: density times specific heat in MJ/(m3 K), about 5 for hot steel, 3 for titanium and 2.8 for aluminium
    #[arg(long, value_name = "C", help_heading = HEADING)]
    heat_capacity: Option<f64>,
    /// The specimen's, in W/(m K) [default: 25]
    #[arg(long, value_name = "K", requires = "heat_capacity", help_heading = HEADING)]
    conductivity: Option<f64>,
    /// To the dies, in kW/(m2 K); 0 makes every test adiabatic [default: 5]
    #[arg(long, value_name = "H", requires = "heat_capacity", help_heading = HEADING)]
    die_heat_transfer: Option<f64>,
    /// The share of the work that becomes heat [default: 0.9]
    #[arg(long, value_name = "SHARE", requires = "heat_capacity", help_heading = HEADING)]
    heat_fraction: Option<f64>,
}

impl PrepareOptions {
    pub fn settings(&self) -> Result<PrepareSettings> {
        let thermal = |usual: Thermal| Thermal {
            conductivity: self.conductivity.unwrap_or(usual.conductivity),
            die_heat_transfer: self.die_heat_transfer.unwrap_or(usual.die_heat_transfer),
            heat_fraction: self.heat_fraction.unwrap_or(usual.heat_fraction),
            ..usual
        };
        let Self { as_is, compliance, modulus, yield_offset, friction, .. } = *self;
        let thermal = self.heat_capacity.map(Thermal::new).map(thermal);
        let settings = PrepareSettings {
            as_is,
            skip: self.skip.clone(),
            corrected: self.corrected.clone(),
            compliance,
            modulus,
            yield_offset,
            friction,
            thermal,
        };
        settings.check()?;
        Ok(settings)
    }
}
