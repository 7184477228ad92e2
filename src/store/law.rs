//! The schema of `law`, with every constant that evaluation needs.

use ndarray::Array3;
use serde_json::Value;

use super::stored::{Stored, field, names, not_a, object, objects};
use crate::common::Result;
use crate::data::curves::Condition;
use crate::data::table::{Rule, Table};
use crate::fit::Law;
use crate::fit::backbone::Backbone;
use crate::fit::backbone::kernel::Kernel;
use crate::fit::backbone::sinh::Arrhenius;
use crate::fit::backbone::transus::Transus;
use crate::fit::law::band::{Calibration, UntestedTransus};
use crate::fit::law::continuation::Continuation;
use crate::fit::law::ends::{Ends, Frame};
use crate::fit::methods::Core;
use crate::fit::methods::hensel_spittel::HenselSpittel;
use crate::fit::methods::hybrid::{Ensemble, Hybrid};
use crate::fit::methods::johnson_cook::JohnsonCook;
use crate::fit::methods::network::NetworkLaw;
use crate::fit::methods::table::TableLaw;
use crate::fit::network::Architecture;
use crate::fit::network::scaling::{Scaling, Variables};
use crate::runtime::model::{Interval, Range, Refusal};

objects! {
    Law {
        tested: Range,
        core: Core,
        reach: Range,
        backbone: Backbone,
        continuation: Continuation,
        ends: Option<Ends>,
        kernel: Kernel,
        calibration: Calibration,
        untested_transus: Option<UntestedTransus>,
        measured_rates: Vec<f64>,
        measured_temperatures: Vec<f64>,
        assumed_axes: [bool; 2],
    }
    Range { strain: Interval, rate: Interval, temperature: Interval }
    Interval { min: f64, max: f64 }
    Condition { temperature: f64, rate: f64 }
    Backbone {
        sinh: Arrhenius,
        ceiling: f64,
        ceiling_power: f64,
        settled_strain: f64,
        most_reshaping: Option<f64>,
        glide_below: Option<f64>,
        transus: Option<Transus>,
        tested: Range,
    }
    Arrhenius {
        strains: Interval,
        ln_alpha: [f64; 6],
        ln_n: [f64; 6],
        q: [f64; 6],
        ln_a: [f64; 6],
        frozen_rate: Option<f64>,
    }
    Transus { temperature: f64, ln_gain: f64, approach: f64 }
    Continuation {
        max_early_drop: f64,
        early_secant: f64,
        late_secant: f64,
        fading_strain: f64,
        max_late_change: f64,
        late_rise_is_suspect: bool,
        allow_rate_softening: bool,
        least_rate_sensitivity: f64,
        knots_per_decade: f64,
        measured_knot_weight: f64,
        rate_floor: f64,
        solidus: Option<f64>,
        molten_share: f64,
        melting_span: f64,
    }
    Ends {
        early: Frame,
        strains: Vec<f64>,
        hardening: Vec<[f64; 4]>,
        first_yield: [f64; 4],
        middle: f64,
        late: Frame,
        steady: [f64; 4],
    }
    UntestedTransus { temperature: f64, allowance: f64, span: f64 }
    Frame { strain: f64, centre: [f64; 3] }
    Kernel {
        strain: f64,
        scales: [f64; 3],
        sites: Vec<[f64; 3]>,
        lengths: [f64; 3],
        narrow_variance: f64,
        narrow_lengths: [f64; 2],
        jitter: f64,
        noise: f64,
    }
    Calibration {
        scale: f64,
        scatter: f64,
        scale_with_scatter: f64,
        misfit: f64,
        strain_allowance: [f64; 2],
        assumption_allowance: [f64; 2],
        drift: f64,
    }
    Hybrid { ensemble: Ensemble, remainders: Vec<Vec<f64>> }
    Ensemble {
        architecture: Architecture,
        scaling: Scaling,
        amplitude: f64,
        members: Vec<Vec<f64>>,
        range: Range,
    }
    NetworkLaw { architecture: Architecture, scaling: Scaling, weights: Vec<f64> }
    Scaling { variables: Variables, extents: [Interval; 4], floor_share: f64 }
    HenselSpittel { coefficients: [f64; 9], strain_offset: f64 }
    JohnsonCook {
        a: f64,
        b: f64,
        n: f64,
        c: f64,
        m: f64,
        reference_rate: f64,
        reference_temperature: f64,
        melting_temperature: f64,
    }
    TableLaw { rules: [Rule; 3], table: Table, holes: Vec<Condition> }
}

names! {
    Variables { Logarithmic = "logarithmic", Plain = "plain" }
    Rule {
        Linear = "linear",
        LogStress = "log-stress",
        LogLog = "log-log",
        LogCoordinate = "log-coordinate",
    }
}

/// An object with one key, which names the kind.
impl Stored for Core {
    fn write(&self) -> Value {
        object([match self {
            Self::Hybrid(law) => ("hybrid", law.write()),
            Self::Network(law) => ("network", law.write()),
            Self::Arrhenius(law) => ("arrhenius", law.write()),
            Self::HenselSpittel(law) => ("hensel_spittel", law.write()),
            Self::JohnsonCook(law) => ("johnson_cook", law.write()),
            Self::Table(law) => ("table", law.write()),
        }])
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        let kind =
            value.as_object().and_then(|kinds| kinds.keys().next()).ok_or_else(|| not_a("law"))?;
        match kind.as_str() {
            "hybrid" => field(value, kind).map(Self::Hybrid),
            "network" => field(value, kind).map(Self::Network),
            "arrhenius" => field(value, kind).map(Self::Arrhenius),
            "hensel_spittel" => field(value, kind).map(Self::HenselSpittel),
            "johnson_cook" => field(value, kind).map(Self::JohnsonCook),
            "table" => field(value, kind).map(Self::Table),
            _ => Err(Refusal::UnknownKind(kind.clone())),
        }
    }
}

/// The sizes of the hidden layers.
impl Stored for Architecture {
    fn write(&self) -> Value {
        self.0.write()
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        Vec::read(value).map(Self)
    }
}

/// The stresses are one list, with the shape `[temperatures][rates][strains]`.
impl Stored for Table {
    fn write(&self) -> Value {
        object([("axes", self.axes.write()), ("stresses", self.stresses.iter().copied().collect())])
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        let axes: [Vec<f64>; 3] = field(value, "axes")?;
        let shape = (axes[2].len(), axes[1].len(), axes[0].len());
        let stresses = Array3::from_shape_vec(shape, field(value, "stresses")?);
        Ok(Self { axes, stresses: stresses.map_err(|_| not_a("table that fills its axes"))? })
    }
}
