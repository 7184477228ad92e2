//! Fitting: curves to a law, and the law to a volume. See docs/methods.md.

pub(crate) mod assumptions;
pub(crate) mod backbone;
pub(crate) mod correction;
mod ends_fit;
pub(crate) mod law;
pub(crate) mod methods;
pub(crate) mod model;
pub(crate) mod network;
pub(crate) mod optimise;
pub(crate) mod scatter;
mod sites;
pub(crate) mod soundness;
mod summary;
pub(crate) mod tabulate;
pub(crate) mod training;
pub(crate) mod validation;
mod vector;

pub use assumptions::Assumptions;
pub use law::band::Band;
pub use law::{Law, RateCorrection};
pub use methods::Method;
pub use model::{FitSettings, FittedModel, Prepared, Record, fit};
pub use optimise::genetic::GeneticSettings;
pub use scatter::Scatter;
pub use summary::Summary;
pub use tabulate::tolerance::Errors;
pub use tabulate::volume::{VolumeReport, VolumeSettings};
pub use training::TrainingSettings;
pub use validation::{
    Comparison, Contest, Entry, Fold, HoldOut, Prediction, Score, Statistics, Validation,
};
