//! The compression test of a cylinder, by rigid-viscoplastic finite elements. See
//! docs/simulation.md.
//!
//! Lengths are mm, forces N, stresses MPa and temperatures C. The specimen is symmetric about its
//! axis and its mid-plane, so a quarter of its section is meshed.

mod contact;

mod drive;
mod element;
mod flow;
mod heat;
mod ledger;
mod material;
mod mesh;
mod readings;
mod remesh;
mod results;
mod schedule;
mod settings;
mod sparse;
mod state;
mod stepping;
mod stop;
mod stroke;
mod table;
mod warming;
mod write;

pub use drive::Drive;
pub use material::FlowStress;
pub use mesh::Mesh;
pub use results::{Blow, Effort, Fields, LoadPoint, Outside, Simulation, Summary};
pub use schedule::{Pass, PassResult, Schedule};
pub use settings::{Friction, SimulationSettings};
pub use stepping::simulate;
pub use stop::Stop;
pub use stroke::StrokeHistory;
pub use table::TableMaterial;
pub use warming::TemperatureHistory;

pub use crate::data::cylinder::Cylinder;
pub use crate::data::thermal::Thermal;
