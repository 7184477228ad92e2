//! What the integration tests share: a law known in closed form, and ways to run the product.
#![allow(dead_code, reason = "each test file uses its own part")]

pub mod alloys;
pub mod forgery;
pub mod native;
pub mod numbers;

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use flowstress::curves::{Curve, Point};
use flowstress::fit::{FitSettings, FittedModel, Method, fit};
use flowstress::volume::Instructions;
use flowstress::{Mention, Model};
use numbers::linear;
use tempfile::TempDir;

pub const TEMPERATURES: [f64; 4] = [900.0, 1000.0, 1100.0, 1200.0];
pub const RATES: [f64; 4] = [0.01, 0.1, 1.0, 10.0];

/// An invented steel: a sinh law with Q = 350 kJ/mol and n = 5, times a curve with a peak.
pub fn known_stress(strain: f64, rate: f64, temperature: f64) -> f64 {
    let ln_z = rate.ln() + 350.0 / (8.314462618e-3 * (temperature + 273.15));
    let shape = (1.0 - 0.4 * (-strain / 0.1).exp()) * (1.0 - 0.2 * strain);
    shape * ((ln_z - 29.0) / 5.0).exp().asinh() / 0.012
}

/// Curves of any law from strain 0.02 to 0.8, at each temperature and rate.
pub fn curves_of(
    stress: impl Fn(f64, f64, f64) -> f64,
    temperatures: &[f64],
    rates: &[f64],
) -> Vec<Curve> {
    let curve = |temperature: f64, rate: f64| {
        let point = |strain: f64| Point { strain, stress: stress(strain, rate, temperature) };
        Curve::new(temperature, rate, linear(0.02, 0.8, 40).into_iter().map(point).collect())
    };
    temperatures.iter().flat_map(|&t| rates.iter().map(move |&r| curve(t, r))).collect()
}

pub fn known_curves() -> Vec<Curve> {
    curves_of(known_stress, &TEMPERATURES, &RATES)
}

pub fn settings(method: Method) -> FitSettings {
    let mut settings = FitSettings::default();
    settings.training.method = method;
    settings
}

pub fn fit_with(curves: Vec<Curve>, settings: &FitSettings) -> FittedModel {
    fit(curves.into(), settings, &|_| ()).unwrap()
}

/// The Arrhenius fit of the known curves, which is quick and follows them closely.
pub fn known_model() -> &'static FittedModel {
    static MODEL: OnceLock<FittedModel> = OnceLock::new();
    MODEL.get_or_init(|| {
        let mut fitted = fit_with(known_curves(), &settings(Method::Arrhenius));
        fitted.model.material.name = "Invented steel".to_owned();
        fitted
    })
}

/// The constants of C-Mn steel by Hodgson and Gibbs, ISIJ Int. 32 (1992) 1329, with a slower dynamic
/// recrystallisation, which they do not give.
pub const C_MN: &str = "initial_grain_size_um = 50
[dynamic]
critical_ratio = 1
avrami_exponent = 2
peak_strain = { factor = 5.6e-4, grain_size_exponent = 0.3, rate_exponent = 0.17, energy_kJ_per_mol = 51 }
half_strain = { factor = 0.25 }
grain_size_um = { factor = 1.6e4, rate_exponent = -0.23, energy_kJ_per_mol = -69 }
[static]
avrami_exponent = 1
half_time_s = { factor = 2.3e-15, strain_exponent = -2.5, grain_size_exponent = 2, energy_kJ_per_mol = 230 }
grain_size_um = { factor = 343, strain_exponent = -0.5, grain_size_exponent = 0.4, energy_kJ_per_mol = -45 }
[metadynamic]
avrami_exponent = 1.5
half_time_s = { factor = 1.1, rate_exponent = -0.8, energy_kJ_per_mol = -10 }
grain_size_um = { factor = 2.6e4, rate_exponent = -0.23, energy_kJ_per_mol = -69 }
[growth]
exponent = 7
factor = 1.45e27
energy_kJ_per_mol = 400
";

/// The known model, with these kinetics.
pub fn remembering(kinetics: &str) -> FittedModel {
    let mut fitted = known_model().clone();
    let kinetics =
        flowstress::lab::read_kinetics(&Folder::new().write("kinetics.toml", kinetics)).unwrap();
    (fitted.model.kinetics, fitted.record.settings.kinetics) = (Some(kinetics), Some(kinetics));
    fitted
}

pub fn tidy_csv(curves: &[Curve]) -> String {
    let row = |curve: &Curve, point: &Point| {
        format!("{},{},{},{}\n", curve.temperature, curve.rate, point.strain, point.stress)
    };
    let rows =
        curves.iter().flat_map(|curve| curve.points.iter().map(move |point| row(curve, point)));
    "temperature_C,strain_rate_per_s,strain,stress_MPa\n".to_owned() + &rows.collect::<String>()
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A library's message with the settings as the command line writes them.
pub fn worded(text: impl Display) -> String {
    flowstress::word_settings_with(|Mention { setting, value }| {
        let option = format!("--{}", setting.name().replace('_', "-"));
        value.iter().fold(option, |option, value| format!("{option} {value}"))
    });
    text.to_string()
}

/// The known model on each instruction set that this processor has. The others are named.
pub fn on_each_instruction_set() -> impl Iterator<Item = Model> {
    let model = &known_model().model;
    [Instructions::Avx512, Instructions::Avx2, Instructions::Portable].into_iter().filter_map(
        |set| {
            let volume = model.volume.clone().on_instructions(set);
            if volume.is_none() {
                skipped(&format!("on {set:?}, which this processor lacks"));
            }
            Some(Model { volume: volume?, ..model.clone() })
        },
    )
}

/// Says that this test, or a part of it, did not run.
pub fn skipped(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Straight to stderr, which the test harness does not capture.
    std::io::stderr().write_all(format!("skipped {test}: {reason}\n").as_bytes()).unwrap();
}

/// A path among the measured data that are kept beside the repository. With no such data the test
/// is skipped; where they lack this path, it fails.
pub fn shared(path: &str) -> Option<PathBuf> {
    let folder = repository().join("../shared");
    if !folder.exists() {
        skipped("the measured data in ../shared are absent");
        return None;
    }
    assert!(folder.join(path).exists(), "../shared has no {path}");
    Some(folder.join(path))
}

/// Runs a command that must succeed, and returns its stdout.
pub fn succeed(command: &mut Command) -> String {
    let output =
        command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}; run scripts/test"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{stdout}\n{stderr}");
    stdout
}

/// A scratch folder to run the tool in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with the known curves as `curves.csv` and their model as `model.flow`.
    pub fn with_model() -> Self {
        let folder = Self::new();
        folder.write("curves.csv", tidy_csv(&known_curves()));
        known_model().save(folder.path("model.flow")).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// The tool, with arguments split at spaces.
    pub fn tool(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_flowstress"));
        command.args(arguments.split_whitespace());
        command
    }

    /// The tool's stdout.
    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.tool(arguments))
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&succeed(self.tool(arguments).arg("--json"))).unwrap()
    }

    /// Requires the tool to fail cleanly, with all of `phrases` in its message.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, phrases: &[&str]) {
        let output = self.tool(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{arguments}: {}\n{message}",
            output.status
        );
        for phrase in phrases {
            assert!(message.contains(phrase), "{arguments}: no `{phrase}` in\n{message}");
        }
    }
}
