//! Groups of options that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use flowstress::deform::{Selection, UnitSystem};
use flowstress::files::OutputKind;
use flowstress::fit::VolumeSettings;
use flowstress::model::{Interval, Material};
use flowstress::{Choice, Mention};

/// Lists the alternatives in the help, and parses them.
pub fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let listed = |choice: &T| {
        PossibleValue::new(choice.name())
            .help(choice.description())
            .aliases(choice.aliases().iter().copied())
    };
    PossibleValuesParser::new(T::ALL.iter().map(listed))
        .map(|name| T::named(&name).expect("it is listed"))
}

/// How the command line writes a setting.
pub fn as_option(Mention { setting, value }: &Mention) -> String {
    let value = value.as_ref().map(|value| format!(" {value}")).unwrap_or_default();
    format!("--{}{value}", setting.name().replace('_', "-"))
}

/// `LOW:HIGH`.
pub fn interval(text: &str) -> Result<Interval, String> {
    let ends = text
        .split_once(':')
        .and_then(|(low, high)| Some((low.trim().parse().ok()?, high.trim().parse().ok()?)));
    match ends {
        Some((min, max)) if min <= max => Ok(Interval { min, max }),
        _ => Err("give two ascending numbers as LOW:HIGH, such as 900:1100".to_owned()),
    }
}

#[derive(Args)]
pub struct ReplaceOption {
    /// Let an output replace a file that is not an earlier output of its own kind
    #[arg(long)]
    pub force: bool,
}

/// An output for `files::check_outputs`, if it was asked for.
pub fn wanted(path: &Option<PathBuf>, kind: OutputKind) -> Option<(&Path, OutputKind)> {
    Some((path.as_deref()?, kind))
}

#[derive(Args)]
pub struct KeyOptions {
    /// The units of a .KEY file; needed if it has no UNIT line
    #[arg(long, ignore_case = true, value_parser = choice::<UnitSystem>(), help_heading = "DEFORM")]
    units: Option<UnitSystem>,
    /// The number or name of a material in a .KEY file; needed if it has several
    #[arg(long, help_heading = "DEFORM")]
    material: Option<String>,
}

impl KeyOptions {
    pub fn selection(&self) -> Selection {
        Selection { units: self.units, material: self.material.clone() }
    }
}

#[derive(Args)]
pub struct MaterialOptions {
    /// The material's name, which `info` prints and every export repeats
    #[arg(long)]
    name: Option<String>,
    /// A note to go with the name, such as the heat or the source of the tests
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
}

impl MaterialOptions {
    pub fn apply(self, material: &mut Material) {
        material.name = self.name.unwrap_or(std::mem::take(&mut material.name));
        material.note = self.note.unwrap_or(std::mem::take(&mut material.note));
    }
}

#[derive(Args)]
pub struct VolumeOptions {
    /// The volume's error within the tested range, in per cent [default: 0.25]
    #[arg(long, value_name = "PERCENT", help_heading = "Volume")]
    tolerance: Option<f64>,
    /// Its error elsewhere, in per cent [default: 2]
    #[arg(long, value_name = "PERCENT", help_heading = "Volume")]
    outside_tolerance: Option<f64>,
    /// The size at which refinement stops [default: 32]
    #[arg(long, value_name = "MB", help_heading = "Volume")]
    max_megabytes: Option<f64>,
    /// The strain beyond which the volume is constant [default: 5]
    #[arg(long, value_name = "STRAIN", help_heading = "Volume")]
    volume_max_strain: Option<f64>,
    /// The rate beyond which it is constant, in 1/s [default: 1e4]
    #[arg(long, value_name = "RATE", help_heading = "Volume")]
    volume_max_rate: Option<f64>,
    /// Its temperatures in C [default: 500 degrees past the tests, but not below 20]
    #[arg(long, value_name = "LOW:HIGH", value_parser = interval, allow_hyphen_values = true, help_heading = "Volume")]
    volume_temperatures: Option<Interval>,
}

impl VolumeOptions {
    /// `base` with the given options in place of its own.
    pub fn over(&self, base: &VolumeSettings) -> VolumeSettings {
        VolumeSettings {
            tolerance: base.tolerance.with(self.tolerance, self.outside_tolerance),
            max_megabytes: self.max_megabytes.unwrap_or(base.max_megabytes),
            max_strain: self.volume_max_strain.or(base.max_strain),
            max_rate: self.volume_max_rate.or(base.max_rate),
            temperatures: self.volume_temperatures.or(base.temperatures),
        }
    }
}
