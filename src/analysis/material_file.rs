//! The material of a simulation, as it comes in a file.

use std::path::Path;

use crate::common::{Result, Setting, require};
use crate::data::deform::{KeyFile, Selection};
use crate::data::prepare::Preparation;
use crate::fit::FittedModel;
use crate::simulation::{FlowStress, Friction, SimulationSettings, TableMaterial};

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
            [
                Setting::Units,
                " and ",
                Setting::Material,
                " apply to DEFORM .KEY files, and MODEL is none"
            ],
            "leave them out"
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
