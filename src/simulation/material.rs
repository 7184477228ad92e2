//! What the simulation asks of a material.

use std::path::Path;

use super::{Friction, SimulationSettings, TableMaterial};
use crate::Result;
use crate::deform::{KeyFile, Selection};
use crate::error::require;
use crate::fit::FittedModel;
use crate::model::{Model, Range};
use crate::prepare::Preparation;
use crate::units::HostUnits;
use crate::volume::Response;

/// A source of flow stress in MPa, C and 1/s.
pub trait FlowStress: Sync {
    /// Stress and derivatives. A stress that is not above zero stops a simulation.
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response;

    /// The conditions that measurements cover, if that is known.
    fn tested(&self) -> Option<Range> {
        None
    }

    /// Whether that is only the extent of a table, which does not say what was tested.
    fn is_table(&self) -> bool {
        false
    }
}

impl FlowStress for Model {
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        let units = self.volume.units();
        if units == HostUnits::default() {
            return self.volume.eval(strain, rate, temperature);
        }
        let [_, to_rate, to_celsius] = units.conversions();
        let host = self.volume.eval(strain, to_rate.to_host(rate), to_celsius.to_host(temperature));
        let in_mpa = 1.0 / units.stress_per_mpa();
        Response {
            stress: in_mpa * host.stress,
            by_strain: in_mpa * host.by_strain,
            by_rate: in_mpa * host.by_rate * to_rate.to_host(1.0),
            by_temperature: in_mpa
                * host.by_temperature
                * (to_celsius.to_host(1.0) - to_celsius.to_host(0.0)),
        }
    }

    fn tested(&self) -> Option<Range> {
        Some(self.tested)
    }
}

/// A function of strain, rate and temperature, differentiated numerically.
impl<F: Fn(f64, f64, f64) -> f64 + Sync> FlowStress for F {
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        const STEP: f64 = 1e-6;
        let stress = self(strain, rate, temperature);
        Response {
            stress,
            by_strain: (self(strain + STEP, rate, temperature) - stress) / STEP,
            by_rate: (self(strain, rate * (1.0 + STEP), temperature) - stress) / (rate * STEP),
            by_temperature: (self(strain, rate, temperature + STEP) - stress) / STEP,
        }
    }
}

/// A material as it comes in a file.
#[derive(Clone, Debug)]
pub enum MaterialFile {
    /// A model file.
    Model(Box<FittedModel>),
    /// The flow-stress table of a DEFORM keyword file.
    Table(TableMaterial),
}

impl MaterialFile {
    /// Opens a keyword file if the name ends in .key, and otherwise a model file.
    pub fn open(path: &Path, selection: &Selection) -> Result<Self> {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("key")) {
            return TableMaterial::from_key_file(&KeyFile::open(path)?, selection).map(Self::Table);
        }
        require!(
            *selection == Selection::default(),
            "--units and --material apply to DEFORM .KEY files, and MODEL is none; leave them out"
        );
        Ok(Self::Model(Box::new(FittedModel::open(path)?)))
    }

    /// The material's name, if the file has one.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Model(fitted) if !fitted.model.material.name.is_empty() => {
                Some(fitted.model.material.title())
            }
            _ => None,
        }
    }

    /// What to simulate with.
    pub fn flow_stress(&self) -> &dyn FlowStress {
        match self {
            Self::Model(fitted) => &fitted.model,
            Self::Table(table) => table,
        }
    }

    /// What this test would add to curves that may hold it already, in words.
    pub fn double_counting(&self, test: &SimulationSettings) -> Vec<String> {
        let Self::Model(fitted) = self else { return Vec::new() };
        let Preparation { holds_heating, holds_friction, .. } = fitted.record.preparation;
        let doubts = [
            ("heating", holds_heating && test.heating.is_some()),
            ("friction", holds_friction && test.friction != Friction::Shear(0.0)),
        ];
        let note = |(effect, _)| {
            format!(
                "{effect} was not removed from the model's curves when it was fitted; unless it \
                 had been before, it now counts twice"
            )
        };
        doubts.into_iter().filter(|(_, doubt)| *doubt).map(note).collect()
    }
}
