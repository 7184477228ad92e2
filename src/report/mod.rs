//! Results in words and figures: HTML pages that work offline and print, and text summaries.
//!
//! Each page is a list of figures, described here and drawn by plotly.js, which the page embeds.

mod axes;
mod colours;
mod comparison;
mod figure;
mod inspection;
mod kinetics;
mod kinetics_file;
mod model;
mod page;
mod section;
mod simulation;
mod text;
mod trace;
mod verification;

pub use comparison::comparison_page;
pub use inspection::inspection_page;
pub use kinetics::kinetics_page;
pub use kinetics_file::kinetics_file;
pub use model::model_page;
pub use simulation::simulation_page;
pub use text::{Inspection, PassTable, Ranking, SimulationSummary, labelled};
pub use verification::verification_page;
