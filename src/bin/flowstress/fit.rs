//! `flowstress fit`.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::files::{self, OutputKind};
use flowstress::fit::{
    Assumptions, FitSettings, GeneticSettings, HoldOut, Method, Summary, TrainingSettings,
    VolumeSettings, fit,
};

use crate::data_options::DataOptions;
use crate::options::{MaterialOptions, ReplaceOption, VolumeOptions};
use crate::output;

/// Fit a model to hot-compression curves
#[derive(Args)]
#[command(after_help = "Example:\n  flowstress fit curves.csv -o ti64.flow --name Ti-6Al-4V")]
pub struct Fit {
    #[command(flatten)]
    data: DataOptions,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    replace: ReplaceOption,
    /// How to fit
    #[arg(long, default_value_t, ignore_case = true, value_parser = crate::options::choice::<Method>())]
    method: Method,
    /// Validate on these temperatures or rates, such as 800C,900C or 1/s; the model still uses all curves [default: each inner one in turn]
    #[arg(long, value_name = "LIST")]
    hold_out: Option<HoldOut>,
    /// Skip validation; the uncertainty band is then not calibrated
    #[arg(long, conflicts_with = "hold_out")]
    no_validation: bool,
    /// Store these constants of recrystallisation, so that the metal softens between blows
    #[arg(long, value_name = "FILE.toml")]
    kinetics: Option<PathBuf>,
    #[command(flatten)]
    material: MaterialOptions,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    fitting: FittingOptions,
    #[command(flatten)]
    volume: VolumeOptions,
}

impl Fit {
    pub fn run(self, invocation: Option<Vec<String>>) -> Result<()> {
        let outputs = [(&*self.output, OutputKind::Model)];
        let inputs: Vec<_> = self.data.files()?.into_iter().chain(self.kinetics.clone()).collect();
        files::check_outputs(outputs, &inputs, self.replace.force)?;
        let settings = FitSettings {
            hold_out: self.hold_out,
            kinetics: self.kinetics.as_deref().map(flowstress::lab::read_kinetics).transpose()?,
            skip_validation: self.no_validation,
            prepare: self.data.prepare_settings()?,
            volume: self.volume.over(&VolumeSettings::default()),
            ..self.fitting.settings(self.method)
        };
        settings.training.check()?;
        let data = self.data.read()?;
        let mut fitted = output::with_progress(|progress| fit(data, &settings, progress))?;
        self.material.apply(&mut fitted.model.material);
        fitted.record.commands.extend(invocation);
        fitted.save(&self.output)?;
        output::notes(&fitted.record.notes);
        output::summary(&Summary::of(&fitted), self.json)?;
        let model = self.output.display().to_string();
        // Double quotes keep a name whole in Windows' shells too.
        let word = if model.contains(' ') { format!("\"{model}\"") } else { model.clone() };
        output::note(format_args!(
            "Wrote {model}. Next, look at it and give it to a solver:\n  flowstress report {word} \
             -o report.html\n  flowstress export {word} --format deform -o material.key"
        ));
        Ok(())
    }
}

/// A number, or `constant` for zero.
fn number_or_constant(text: &str) -> std::result::Result<f64, String> {
    if text.eq_ignore_ascii_case("constant") {
        return Ok(0.0);
    }
    text.parse().map_err(|_| "give a number, or the word constant".to_owned())
}

/// The strains to fit, and what stands in for an axis that was not tested.
#[derive(Args)]
pub struct RangeOptions {
    /// The start strain, below which the law is continued [default: as early as the data can be trusted]
    #[arg(long, value_name = "STRAIN", help_heading = "Data")]
    min_strain: Option<f64>,
    /// The last strain to fit [default: the one that a third of the tests reach]
    #[arg(long, value_name = "STRAIN", help_heading = "Data")]
    max_strain: Option<f64>,
    /// For tests at one rate: m in stress ~ rate^m, or `constant`
    #[arg(long, value_name = "M", value_parser = number_or_constant, help_heading = "Data")]
    rate_sensitivity: Option<f64>,
    /// For tests at one temperature: Q in kJ/mol, or `constant`
    #[arg(long, value_name = "Q", value_parser = number_or_constant, help_heading = "Data")]
    activation_energy: Option<f64>,
}

impl RangeOptions {
    pub fn over(&self, mut settings: FitSettings) -> FitSettings {
        let Self { min_strain, max_strain, rate_sensitivity, activation_energy } = *self;
        settings.training.assumptions = Assumptions { rate_sensitivity, activation_energy };
        FitSettings { min_strain, max_strain, ..settings }
    }
}

/// What decides the law, apart from the method.
#[derive(Args)]
pub struct FittingOptions {
    /// Seed of the random numbers; the same data and seed give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    range: RangeOptions,
    /// A titanium alloy's beta transus in C. With tests on both sides, the law gets a knee there
    #[arg(long, value_name = "C", help_heading = "Data")]
    transus: Option<f64>,
    /// Where the alloy begins to melt, in C; 1 % of its strength is left there
    #[arg(long, value_name = "C", help_heading = "Data")]
    solidus: Option<f64>,
    /// Let stress fall as rate rises, for alloys with real strain ageing
    #[arg(long, help_heading = "Data")]
    allow_rate_softening: bool,
    /// Make hybrid pass through every test, with its scatter and its own toe and end
    #[arg(long, help_heading = "Data")]
    through_tests: bool,
    /// Hidden layer sizes [default: 6 for hybrid; 15,15 for ga-bpnn; 12 for bpnn]
    #[arg(long, value_name = "N,N", value_delimiter = ',', help_heading = "Network")]
    hidden: Option<Vec<usize>>,
    /// The most Levenberg-Marquardt steps [default: 50 for hybrid; 300 for ga-bpnn; 580 for bpnn]
    #[arg(long, value_name = "N", help_heading = "Network")]
    epochs: Option<usize>,
    #[command(flatten)]
    genetic: GeneticOptions,
}

impl FittingOptions {
    pub fn settings(&self, method: Method) -> FitSettings {
        let training = TrainingSettings {
            method,
            seed: self.seed,
            hidden: self.hidden.clone(),
            epochs: self.epochs,
            genetic: self.genetic.settings(method),
            through_tests: self.through_tests,
            allow_rate_softening: self.allow_rate_softening,
            transus: self.transus,
            solidus: self.solidus,
            ..TrainingSettings::default()
        };
        self.range.over(FitSettings { training, ..FitSettings::default() })
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Genetic algorithm")]
struct GeneticOptions {
    /// Members per generation [default: 100]
    #[arg(long, value_name = "N")]
    population: Option<usize>,
    /// The most generations of one run [default: 100]
    #[arg(long, value_name = "N")]
    generations: Option<usize>,
    /// The share of the population that offspring replace [default: 0.98]
    #[arg(long, value_name = "SHARE")]
    generation_gap: Option<f64>,
    /// The chance that two parents are crossed [default: 0.7]
    #[arg(long, value_name = "CHANCE")]
    crossover: Option<f64>,
    /// The chance that a bit flips [default: 0.01]
    #[arg(long, value_name = "CHANCE")]
    mutation: Option<f64>,
    /// Bits per weight [default: 20]
    #[arg(long, value_name = "N")]
    gene_bits: Option<u32>,
    /// Genes decode to plus or minus this [default: 0.5]
    #[arg(long, value_name = "W")]
    weight_range: Option<f64>,
    /// The mean squared error that ends the search [default: 1e-4]
    #[arg(long, value_name = "MSE")]
    goal: Option<f64>,
    /// Runs after the first [default: 0 for hybrid; 2 for ga-bpnn]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
}

impl GeneticOptions {
    fn settings(&self, method: Method) -> Option<GeneticSettings> {
        let base = method.genetic().unwrap_or_default();
        (*self != Self::default()).then(|| GeneticSettings {
            gene_bits: self.gene_bits.unwrap_or(base.gene_bits),
            weight_range: self.weight_range.unwrap_or(base.weight_range),
            population: self.population.unwrap_or(base.population),
            generations: self.generations.unwrap_or(base.generations),
            generation_gap: self.generation_gap.unwrap_or(base.generation_gap),
            crossover: self.crossover.unwrap_or(base.crossover),
            mutation: self.mutation.unwrap_or(base.mutation),
            goal: self.goal.unwrap_or(base.goal),
            restarts: self.restarts.unwrap_or(base.restarts),
        })
    }
}
