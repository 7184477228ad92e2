//! What can be learnt from the tests and the model beside the stress.

pub mod constants;
pub mod kinetics;
pub mod maps;
mod material_file;
mod outline;
pub mod verify;

pub use material_file::MaterialFile;
