//! Flow stress for hot-forming simulation: fit hot-compression curves, tabulate the fit, and serve
//! it to FEM solvers.
//!
//! Units are MPa, degrees Celsius and 1/s, and strain is equivalent plastic strain.
//!
//! The **runtime** ([`volume`], [`model`], [`stress_update`], [`kinetics`], [`units`], [`ffi`]) is all that a solver
//! loads. The other modules are the **tool**, behind the default feature `tool`. docs/architecture.md
//! shows the stages behind these names.

mod runtime;

pub use runtime::model::Model;
pub use runtime::{ffi, kinetics, model, stress_update, units, volume};

#[cfg(feature = "tool")]
pub mod analysis;
#[cfg(feature = "tool")]
mod common;
#[cfg(feature = "tool")]
mod data;
#[cfg(feature = "tool")]
pub mod export;
#[cfg(feature = "tool")]
pub mod fit;
#[cfg(feature = "tool")]
pub mod report;
#[cfg(feature = "tool")]
pub mod simulation;
#[cfg(feature = "tool")]
mod store;

#[cfg(feature = "tool")]
pub use common::{
    choice::Choice,
    error::{Error, Fault, Result},
    files,
    progress::{OnProgress, Progress},
    setting::{Mention, Setting, word_settings_with},
    text::{Part, Text},
};
#[cfg(feature = "tool")]
pub use data::{curves, deform, read as lab, screen};

/// From tests as they were read to isothermal, frictionless flow curves. See docs/preparing.md.
#[cfg(feature = "tool")]
pub mod prepare {
    pub use crate::data::prepare::{
        Correction, Effect, Elastic, Preparation, PrepareSettings, Remark, Step, TemperatureSource,
        TestRecord, friction_hill,
    };
    pub use crate::data::thermal::Thermal;
    pub use crate::fit::correction::{prepare, prepare_assuming};
}

/// What the training benchmark times. It is no part of the API.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::data::curves::resample::{Sample, training_samples};
    pub use crate::fit::network::scaling::{Scaling, Variables};
    pub use crate::fit::network::training::{NetworkFit, bayesian};
    pub use crate::fit::network::{Architecture, BLOCK};
    pub use crate::fit::optimise::levenberg::{Epoch, minimise};
}

#[cfg(all(doctest, feature = "tool"))]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
