//! The schema of `record`: how a model was made.

use serde_json::Value;

use super::stored::{Stored, field, names, not_a, object, objects};
use crate::common::setting::Mention;
use crate::common::text::Part;
use crate::common::{Result, Setting, Text};
use crate::data::curves::{Condition, Source};
use crate::data::prepare::{
    Correction, Effect, Elastic, Preparation, PrepareSettings, Remark, Step, TemperatureSource,
    TestRecord,
};
use crate::data::screen::{Finding, FindingKind, Matrix, Suspect};
use crate::data::thermal::Thermal;
use crate::fit::optimise::genetic::GeneticSettings;
use crate::fit::tabulate::tolerance::Errors;
use crate::fit::tabulate::volume::{VolumeReport, VolumeSettings};
use crate::fit::{
    Assumptions, FitSettings, Fold, HoldOut, Method, Prediction, RateCorrection, Record, Scatter,
    Score, Statistics, TrainingSettings, Validation,
};
use crate::runtime::kinetics::Kinetics;
use crate::runtime::model::{Interval, Range, Refusal};

objects! {
    Record {
        version: String,
        settings: FitSettings,
        commands: Vec<Vec<String>>,
        sources: Vec<Source>,
        notes: Vec<Text>,
        preparation: Preparation,
        curve_count: usize,
        trained: Option<Statistics>,
        scatter: Option<Scatter>,
        validation: Option<Validation>,
        held_out_curves: Vec<Prediction>,
        next_test: Option<Condition>,
        rate_correction: Option<RateCorrection>,
        volume: VolumeReport,
        genetic_history: Vec<Vec<f64>>,
    }
    Scatter { percent: f64, repeats: usize }
    Source { file: String, sha256: String }
    FitSettings {
        training: TrainingSettings,
        min_strain: Option<f64>,
        max_strain: Option<f64>,
        prepare: PrepareSettings,
        hold_out: Option<HoldOut>,
        skip_validation: bool,
        volume: VolumeSettings,
        kinetics: Option<Kinetics>,
    }
    TrainingSettings {
        method: Method,
        seed: u64,
        hidden: Option<Vec<usize>>,
        epochs: Option<usize>,
        genetic: Option<GeneticSettings>,
        assumptions: Assumptions,
        through_tests: bool,
        allow_rate_softening: bool,
        transus: Option<f64>,
        solidus: Option<f64>,
    }
    GeneticSettings {
        gene_bits: u32,
        weight_range: f64,
        population: usize,
        generations: usize,
        generation_gap: f64,
        crossover: f64,
        mutation: f64,
        goal: f64,
        restarts: usize,
    }
    Assumptions { rate_sensitivity: Option<f64>, activation_energy: Option<f64> }
    PrepareSettings {
        as_is: bool,
        skip: Vec<Step>,
        corrected: Vec<Effect>,
        compliance: Option<f64>,
        modulus: Option<f64>,
        yield_offset: Option<f64>,
        friction: Option<f64>,
        thermal: Option<Thermal>,
    }
    Thermal { heat_capacity: f64, conductivity: f64, die_heat_transfer: f64, heat_fraction: f64 }
    HoldOut { stated: Fold, bare: Vec<f64> }
    Fold { temperatures: Vec<f64>, rates: Vec<f64> }
    VolumeSettings {
        tolerance: Errors,
        max_megabytes: f64,
        max_strain: Option<f64>,
        max_rate: Option<f64>,
        temperatures: Option<Interval>,
    }
    Errors { inside_percent: f64, outside_percent: f64 }
    VolumeReport {
        nodes: [usize; 3],
        megabytes: f64,
        extent: Range,
        error: Errors,
        meets_tolerance: bool,
    }
    RateCorrection { percent: f64, strain: f64, rate: f64, temperature: f64 }
    Validation {
        folds: Vec<Fold>,
        held_out: Score,
        rivals: Vec<Score>,
        extrapolated: Option<Score>,
    }
    Score {
        method: Method,
        statistics: Statistics,
        worst_curve: Condition,
        worst_aare_percent: f64,
    }
    Statistics {
        points: usize,
        error_range_percent: Interval,
        mean_error_percent: f64,
        error_deviation_percent: f64,
        aare_percent: f64,
        correlation: Option<f64>,
        mse_mpa2: f64,
        largest_error_mpa: f64,
    }
    Prediction { condition: Condition, pairs: Vec<(f64, f64)>, deviation: f64 }
    Preparation {
        matrix: Matrix,
        applied: Vec<Remark>,
        not_applied: Vec<Remark>,
        findings: Vec<Finding>,
        tests: Vec<TestRecord>,
        holds_heating: bool,
        holds_friction: bool,
        loading_end: Option<f64>,
    }
    Matrix { temperatures: Vec<f64>, rates: Vec<f64>, places: Vec<[usize; 2]> }
    Remark { step: Step, tests: usize, text: Text }
    Finding { kind: FindingKind, curve: Option<Suspect>, strain: Option<f64>, message: Text }
    Suspect { index: usize, name: String, condition: Condition }
    TestRecord {
        tail_readings: usize,
        spike_readings: usize,
        compliance: bool,
        elastic: Option<Elastic>,
        to_final_height: bool,
        elastic_readings: usize,
        noise: Option<f64>,
        ringing: Option<f64>,
        friction: Option<f64>,
        from_barrel: bool,
        temperature: Option<Correction>,
        temperature_source: Option<TemperatureSource>,
        rate: Option<Correction>,
    }
    Elastic { toe: f64, modulus: f64, yield_stress: f64 }
    Correction { actual: Interval, largest_percent: f64 }
}

names! {
    Effect { Heating = "heating", Friction = "friction" }
    Method {
        Hybrid = "hybrid",
        GaBpnn = "ga-bpnn",
        Bpnn = "bpnn",
        Arrhenius = "arrhenius",
        HenselSpittel = "hensel-spittel",
        JohnsonCook = "johnson-cook",
        TableLog = "table-log",
        TableLinear = "table-linear",
    }
    Step {
        Tail = "tail",
        Spikes = "spikes",
        Elastic = "elastic",
        Smoothing = "smoothing",
        Friction = "friction",
        Heating = "heating",
        Rate = "rate",
    }
    FindingKind {
        Spike = "spike",
        Jump = "jump",
        Copy = "copy",
        OutOfOrder = "out-of-order",
        RepeatsDisagree = "repeats-disagree",
        LateRise = "late-rise",
        Short = "short",
        TemperatureOffNominal = "temperature-off-nominal",
        RateOffNominal = "rate-off-nominal",
        BadThermocouple = "bad-thermocouple",
        OddYield = "odd-yield",
    }
    TemperatureSource { Thermocouple = "thermocouple", HeatCapacity = "heat-capacity" }
}

/// A list of strings, and of settings as `{"setting": name, "value": text or null}`.
impl Stored for Text {
    fn write(&self) -> Value {
        let part = |part: &Part| match part {
            Part::Words(words) => words.write(),
            Part::Setting(Mention { setting, value }) => {
                object([("setting", setting.name().into()), ("value", value.write())])
            }
        };
        self.parts().iter().map(part).collect()
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        let parts = value.as_array().ok_or_else(|| not_a("text"))?;
        parts.iter().try_fold(Self::default(), |text, part| {
            if let Some(words) = part.as_str() {
                return Ok(text.and(words));
            }
            let (name, value): (String, _) = (field(part, "setting")?, field(part, "value")?);
            Ok(match Setting::ALL.iter().find(|setting| setting.name() == name) {
                Some(&setting) => text.and(Mention { setting, value }),
                None => text.and(name),
            })
        })
    }
}

/// As in the volume's description, which solvers read.
impl Stored for Kinetics {
    fn write(&self) -> Value {
        serde_json::json!(self)
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        serde_json::from_value(value.clone()).map_err(|_| not_a("kinetics"))
    }
}
