//! The compression test of a cylinder, by rigid-viscoplastic finite elements. See
//! docs/simulation.md.
//!
//! Lengths are mm, forces N, stresses MPa and temperatures C. The specimen is symmetric about its
//! axis and its mid-plane, so a quarter of its section is meshed.

mod contact;
mod describe;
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
mod settings;
mod sparse;
mod state;
mod stepping;
mod stroke;
mod table;
mod warming;
mod write;

pub use drive::Drive;
pub use material::{FlowStress, MaterialFile};
pub use mesh::Mesh;
pub use results::{Effort, Fields, LoadPoint, Outside, Simulation, Stop, Summary};
pub use settings::{Friction, Heating, MAX_ELEMENTS, SimulationSettings, Specimen};
pub use stepping::simulate;
pub use stroke::StrokeHistory;
pub use table::TableMaterial;
pub use warming::TemperatureHistory;
