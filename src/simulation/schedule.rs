//! A schedule of passes, and what it does to one point.

use std::path::Path;

use serde::Serialize;

use super::FlowStress;
use crate::common::{Result, Setting, require};
use crate::data::read::named::{Column, read_named};
use crate::runtime::kinetics::{History, Increment};
use crate::runtime::model::Range;
use crate::runtime::units::ABSOLUTE_ZERO;

/// A pass is integrated in so many steps, graded towards its start.
const STEPS: usize = 200;

/// One blow, and the pause after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pass {
    /// Of this blow alone.
    pub strain: f64,
    /// 1/s.
    #[serde(rename = "strain_rate_per_s")]
    pub rate: f64,
    /// C. During the pause it changes evenly to the next pass's.
    #[serde(rename = "temperature_C")]
    pub temperature: f64,
    /// s.
    #[serde(rename = "pause_s")]
    pub pause: f64,
}

/// At least one pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Schedule(Vec<Pass>);

/// What one pass did at a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PassResult {
    /// As given.
    #[serde(flatten)]
    pub pass: Pass,
    /// Over the pass's strain.
    #[serde(rename = "mean_stress_MPa")]
    pub mean_stress: f64,
    /// In the pause.
    pub recrystallised_fraction: f64,
    /// After the pause.
    pub retained_strain: f64,
    /// After the pause, if the constants give it.
    #[serde(rename = "grain_size_um")]
    pub grain_size: Option<f64>,
    /// In the blow.
    pub dynamic_fraction: f64,
    /// At the end of the blow.
    #[serde(rename = "last_stress_MPa")]
    pub last_stress: f64,
    /// Whether the blow stayed within the tested conditions.
    pub is_tested: bool,
}

fn columns() -> [Column; 4] {
    [
        Column { name: "strain", range: 1e-4..=20.0, default: None },
        Column { name: "strain_rate_per_s", range: 1e-9..=1e6, default: None },
        Column { name: "temperature_C", range: ABSOLUTE_ZERO..=5000.0, default: None },
        Column { name: "pause_s", range: 0.0..=1e8, default: None },
    ]
}

impl Schedule {
    /// Refuses passes that cannot be.
    pub fn new(passes: Vec<Pass>) -> Result<Self> {
        require!(!passes.is_empty(), [Setting::Schedule, " has no pass"], "give at least one");
        for &Pass { strain, rate, temperature, pause } in &passes {
            for (value, Column { name, range, .. }) in
                [strain, rate, temperature, pause].into_iter().zip(columns())
            {
                Setting::Schedule.check(value, range, &format!(", as {name}"))?;
            }
        }
        Ok(Self(passes))
    }

    /// From a table with a row for each pass.
    pub fn read(path: &Path) -> Result<Self> {
        let pass = |[strain, rate, temperature, pause]: [f64; 4]| Pass {
            strain,
            rate,
            temperature,
            pause,
        };
        Self::new(read_named(path, columns())?.into_iter().map(pass).collect())
    }

    /// In their order.
    pub fn passes(&self) -> &[Pass] {
        &self.0
    }

    /// Each pass, with the strain and the time at which it begins.
    pub(super) fn starts(&self) -> impl Iterator<Item = (&Pass, f64, f64)> {
        self.0.iter().scan((0.0, 0.0), |start, pass| {
            let (strain, time) = *start;
            *start = (strain + pass.strain, time + pass.strain / pass.rate + pass.pause);
            Some((pass, strain, time))
        })
    }

    /// The temperature at the end of a pass's pause.
    pub(super) fn temperature_after(&self, pass: usize) -> f64 {
        self.0.get(pass + 1).unwrap_or(&self.0[pass]).temperature
    }

    /// Takes one point through all passes, each at its own temperature. Without kinetics, all strain
    /// is retained.
    pub fn run(&self, material: &dyn FlowStress) -> Vec<PassResult> {
        let (memory, mut history) = (material.memory(), History::default());
        let advance = |history: &mut History, increment: Increment| match memory {
            Some(memory) => {
                memory.advance(history, increment);
                history.soften(increment.strain, |e, r, t| material.response(e, r, t).stress);
            }
            None => history.retained_strain = increment.strain,
        };
        let result = |(index, (&pass, first, _)): (usize, (&Pass, f64, f64))| {
            let Pass { rate, temperature, .. } = pass;
            let stress = |history: &History, strain: f64| {
                history.response(strain, |own| material.response(own, rate, temperature)).stress
            };
            let (mut work, mut strain) = (0.0, first);
            for step in 1..=STEPS {
                let flow = first + pass.strain * (step as f64 / STEPS as f64).powi(2) - strain;
                work += flow * stress(&history, strain + flow / 2.0);
                strain += flow;
                advance(
                    &mut history,
                    Increment { strain, flow, duration: flow / rate, temperature },
                );
            }
            let last_stress = stress(&history, strain);
            let is_within = |tested: Range| {
                tested
                    .flags(history.retained_strain.max(tested.strain.min), rate, temperature)
                    .is_inside()
            };
            let is_tested = material.tested().is_none_or(is_within);
            advance(
                &mut history,
                Increment {
                    strain,
                    flow: 0.0,
                    duration: pass.pause,
                    temperature: self.temperature_after(index),
                },
            );
            PassResult {
                pass,
                mean_stress: work / pass.strain,
                recrystallised_fraction: history.fraction,
                retained_strain: history.retained_strain,
                grain_size: (history.grain_size > 0.0).then_some(history.grain_size),
                dynamic_fraction: history.dynamic_fraction,
                last_stress,
                is_tested,
            }
        };
        self.starts().enumerate().map(result).collect()
    }
}
