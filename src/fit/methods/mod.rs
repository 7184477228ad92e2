//! The methods, a file each. A method's file holds its law, its fitter and its description, as a
//! [`Definition`] and a [`CoreLaw`]. `store` has the schema of each law.

pub mod arrhenius;
pub mod hensel_spittel;
pub mod hybrid;
pub mod johnson_cook;
pub mod network;
pub mod table;

use std::fmt::{self, Display, Formatter};

use hensel_spittel::HenselSpittel;
use hybrid::Hybrid;
use johnson_cook::JohnsonCook;
use ndarray::Array2;
use network::NetworkLaw;
use serde::{Serialize, Serializer};
use table::TableLaw;

use super::assumptions::Assumptions;
use super::backbone::Backbone;
use super::backbone::kernel::Kernel;
use super::backbone::sinh::Arrhenius;
use super::network::Architecture;
use super::optimise::genetic::GeneticSettings;
use super::scatter::Scatter;
use super::sites::Group;
use super::soundness::Soundness;
use crate::common::Result;
use crate::common::choice::Choice;
use crate::common::progress::OnProgress;
use crate::common::text::Row;
use crate::data::curves::SmoothCurve;
use crate::data::curves::resample::Sample;
use crate::runtime::model::Range;

/// A way to fit a law.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "`Choice::description` describes each")]
#[non_exhaustive]
pub enum Method {
    #[default]
    Hybrid,
    GaBpnn,
    Bpnn,
    Arrhenius,
    HenselSpittel,
    JohnsonCook,
    TableLog,
    TableLinear,
}

impl Method {
    pub(crate) fn definition(self) -> &'static Definition {
        match self {
            Self::Hybrid => &hybrid::HYBRID,
            Self::GaBpnn => &network::GA_BPNN,
            Self::Bpnn => &network::BPNN,
            Self::Arrhenius => &arrhenius::ARRHENIUS,
            Self::HenselSpittel => &hensel_spittel::HENSEL_SPITTEL,
            Self::JohnsonCook => &johnson_cook::JOHNSON_COOK,
            Self::TableLog => &table::TABLE_LOG,
            Self::TableLinear => &table::TABLE_LINEAR,
        }
    }

    /// Whether it trains a network.
    pub fn has_network(self) -> bool {
        self.definition().network.is_some()
    }

    /// Its genetic algorithm, if it has one.
    pub fn genetic(self) -> Option<GeneticSettings> {
        let restarts = self.definition().network.as_ref()?.genetic_restarts?;
        Some(GeneticSettings { restarts, ..GeneticSettings::default() })
    }
}

impl Choice for Method {
    const ALL: &'static [Self] = &[
        Self::Hybrid,
        Self::GaBpnn,
        Self::Bpnn,
        Self::Arrhenius,
        Self::HenselSpittel,
        Self::JohnsonCook,
        Self::TableLog,
        Self::TableLinear,
    ];

    fn name(self) -> &'static str {
        self.definition().name
    }

    fn description(self) -> &'static str {
        self.definition().description
    }
}

impl Display for Method {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl Serialize for Method {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// What a method is called, and how it fits.
pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    pub network: Option<NetworkDefaults>,
    pub fit: fn(&mut Training) -> Result<Core>,
}

/// Of a method that trains a network.
pub struct NetworkDefaults {
    pub hidden: &'static [usize],
    pub epochs: usize,
    /// Of its genetic algorithm, if it has one.
    pub genetic_restarts: Option<usize>,
}

/// What a method is given.
pub struct Training<'a> {
    pub curves: &'a [SmoothCurve],
    /// The same number from each curve.
    pub samples: &'a [Sample],
    /// One for each of the kernel's sites.
    pub groups: &'a [Group],
    /// Where the core is fitted.
    pub tested: Range,
    pub assumptions: Assumptions,
    pub backbone: &'a Backbone,
    /// The method may set its noise.
    pub kernel: Kernel,
    /// Whether the law leaves out the scatter between specimens.
    pub smooths: bool,
    /// The method may add what it finds that to be.
    pub scatter: Option<Scatter>,
    /// For a network, with the method's defaults filled in.
    pub architecture: Architecture,
    pub genetic: GeneticSettings,
    pub epochs: usize,
    pub seed: u64,
    pub progress: OnProgress<'a>,
    /// The method adds the least error in each generation of each genetic run.
    pub genetic_history: Vec<Vec<f64>>,
}

/// Where a core is evaluated, and what it may build on.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    pub strains: &'a [f64],
    pub rates: &'a [f64],
    pub temperature: f64,
    pub backbone: &'a Backbone,
    pub kernel: &'a Kernel,
}

impl Plane<'_> {
    /// From a function of strain, rate and temperature.
    fn pointwise(self, value: impl Fn(f64, f64, f64) -> f64) -> Array2<f64> {
        Array2::from_shape_fn((self.rates.len(), self.strains.len()), |(rate, strain)| {
            value(self.strains[strain], self.rates[rate], self.temperature)
        })
    }
}

/// What a method fits, before the continuation rules wrap it.
pub trait CoreLaw {
    /// ln stress with the shape `[rates][strains]`.
    fn ln_stress(&self, plane: Plane) -> Array2<f64>;

    /// Requires what `ln_stress` takes for granted, of a law that was fitted to so many conditions.
    fn check(&self, _conditions: usize) -> Soundness {
        Ok(())
    }

    /// Its lines in a summary.
    fn describe(&self) -> Vec<Row> {
        Vec::new()
    }

    /// Whether it kinks at each measured rate and temperature.
    fn has_kinks(&self) -> bool {
        false
    }

    /// How far beyond the tests it holds: a factor in rate, and a share of the absolute temperature.
    fn reach(&self) -> (f64, f64) {
        (1.0, 0.0)
    }
}

/// The law of any method.
#[derive(Clone, Debug, PartialEq)]
pub enum Core {
    Hybrid(Hybrid),
    Network(NetworkLaw),
    Arrhenius(Arrhenius),
    HenselSpittel(HenselSpittel),
    JohnsonCook(JohnsonCook),
    Table(TableLaw),
}

impl Core {
    pub fn law(&self) -> &dyn CoreLaw {
        match self {
            Self::Hybrid(law) => law,
            Self::Network(law) => law,
            Self::Arrhenius(law) => law,
            Self::HenselSpittel(law) => law,
            Self::JohnsonCook(law) => law,
            Self::Table(law) => law,
        }
    }
}

/// Such as "A = 1.00000000e2, n = 2.00000000e-1".
fn listed(names: &[&str], values: &[f64]) -> String {
    let pairs = names.iter().zip(values).map(|(name, value)| format!("{name} = {value:.8e}"));
    pairs.collect::<Vec<_>>().join(", ")
}
