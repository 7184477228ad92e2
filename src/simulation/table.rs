//! A solver's table as a material, interpolated as that solver does.

use super::FlowStress;
use crate::common::Result;
use crate::data::deform::{Interpolation, KeyFile, Selection};
use crate::data::table::{Rule, Table};
use crate::runtime::model::{Interval, Range};
use crate::runtime::volume::Response;

/// A table in MPa, C and 1/s. Beyond its ends it continues from the last two nodes, as DEFORM
/// does, and so may give a stress that is not above zero.
#[derive(Clone, Debug, PartialEq)]
pub struct TableMaterial {
    /// The numbers.
    pub(crate) table: Table,
    /// Along strain, rate and temperature.
    rules: [Rule; 3],
}

impl TableMaterial {
    /// Under the likeliest reading of DEFORM's rule.
    pub fn new(table: Table, interpolation: Interpolation) -> Self {
        Self { table, rules: interpolation.readings()[0] }
    }

    /// The selected material of a keyword file.
    pub fn from_key_file(file: &KeyFile, selection: &Selection) -> Result<Self> {
        let mut record = file.record(file.material(selection)?)?;
        // Linear in temperature, so the change of scale changes no interpolated value.
        let (stress_unit, temperature_unit) = file.units(selection)?.units();
        record.table.stresses *= stress_unit.in_mpa();
        record.table.axes[2].iter_mut().for_each(|node| *node = temperature_unit.to_celsius(*node));
        Ok(Self::new(record.table, record.interpolation))
    }
}

impl FlowStress for TableMaterial {
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        self.table.response([strain, rate, temperature], self.rules)
    }

    fn is_table(&self) -> bool {
        true
    }

    fn tested(&self) -> Option<Range> {
        let [strain, rate, temperature] =
            self.table.axes.each_ref().map(|nodes| Interval::around(nodes.iter().copied()));
        Some(Range { strain, rate, temperature })
    }
}
