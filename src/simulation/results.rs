//! What a simulation gives.

use serde::Serialize;

use super::stop::Stop;
use super::{Mesh, SimulationSettings};
use crate::common::numeric::interpolate;

/// A simulated test, as far as it went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simulation {
    /// What was asked for.
    pub settings: SimulationSettings,
    /// Why it ended before the reduction was reached, if it did.
    pub stop: Option<Stop>,
    /// At the start, in the middle of each step, at the end, and on both sides of a pause or a jump
    /// in speed. A pause has a few points of its own, without load.
    pub history: Vec<LoadPoint>,
    /// The final state in a few numbers.
    pub summary: Summary,
    /// The final shape.
    pub mesh: Mesh,
    /// The final state on that mesh.
    pub fields: Fields,
    /// The solver's work.
    pub effort: Effort,
    /// Whether the range in the summary is a table's extent, and not what was tested.
    pub is_of_table: bool,
}

/// One instant of the test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LoadPoint {
    /// s.
    #[serde(rename = "time_s")]
    pub time: f64,
    /// The height lost, mm.
    #[serde(rename = "stroke_mm")]
    pub stroke: f64,
    /// N.
    #[serde(rename = "load_N")]
    pub load: f64,
    /// ln(initial height / height).
    pub nominal_strain: f64,
    /// Over the volume, C.
    #[serde(rename = "mean_temperature_C")]
    pub mean_temperature: f64,
    /// In the middle of the specimen, C.
    #[serde(rename = "centre_temperature_C")]
    pub centre_temperature: f64,
    /// Half-way up the side, where a thermocouple is welded, C.
    #[serde(rename = "surface_temperature_C")]
    pub surface_temperature: f64,
}

/// The final state in a few numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The share of the height that was taken away.
    pub reduction: f64,
    /// mm.
    #[serde(rename = "height_mm")]
    pub height: f64,
    /// The widest, mm.
    #[serde(rename = "barrel_diameter_mm")]
    pub barrel_diameter: f64,
    /// Of the face on the die, mm.
    #[serde(rename = "contact_diameter_mm")]
    pub contact_diameter: f64,
    /// How much of that face's radius was once the side, mm.
    #[serde(rename = "folded_mm")]
    pub folded: f64,
    /// Effective strain, over the volume.
    pub mean_strain: f64,
    /// Of an element. At the die's edge it grows as the mesh is refined.
    pub peak_strain: f64,
    /// Of an element.
    pub least_strain: f64,
    /// C.
    #[serde(rename = "peak_temperature_C")]
    pub peak_temperature: f64,
    /// An error of the method: the material keeps its volume.
    pub volume_change_percent: f64,
    /// If the material has a tested range.
    pub outside_tested_range: Option<Outside>,
    /// Of a schedule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blows: Vec<Blow>,
}

/// The loads of one blow, N.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Blow {
    /// As it begins.
    #[serde(rename = "first_load_N")]
    pub first_load: f64,
    /// The greatest.
    #[serde(rename = "peak_load_N")]
    pub peak_load: f64,
}

/// How much of the specimen left the tested range at some time, in per cent of its volume.
/// Strains below the start strain do not count, since every point begins there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Outside {
    /// In any of the ways below.
    pub volume_percent: f64,
    /// Past the last trusted strain.
    pub strain_above_percent: f64,
    /// Slower than the slowest test.
    pub rate_below_percent: f64,
    /// Faster than the fastest.
    pub rate_above_percent: f64,
    /// Colder than the coldest.
    pub temperature_below_percent: f64,
    /// Hotter than the hottest.
    pub temperature_above_percent: f64,
    /// Not of the volume: the share of the plastic work that was done outside.
    pub work_percent: f64,
}

/// Values in the order of the mesh's elements, unless said otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Fields {
    /// Effective strain.
    pub strain: Vec<f64>,
    /// Effective strain rate, 1/s.
    pub rate: Vec<f64>,
    /// Flow stress, MPa.
    pub stress: Vec<f64>,
    /// Hydrostatic stress, MPa, negative in compression.
    pub mean_stress: Vec<f64>,
    /// The [`RangeFlags`](crate::runtime::model::RangeFlags) that were ever raised, as in [`Outside`].
    pub range_flags: Vec<i32>,
    /// This and the next three are empty without kinetics.
    pub retained_strain: Vec<f64>,
    /// What has recrystallised since the last blow ended.
    pub fraction: Vec<f64>,
    /// What recrystallised during that blow.
    pub dynamic_fraction: Vec<f64>,
    /// µm. Empty unless the constants give it everywhere.
    pub grain_size: Vec<f64>,
    /// At each node, C.
    pub temperature: Vec<f64>,
    /// At each node: radial and axial, from the mid-plane, mm/s.
    pub velocity: Vec<[f64; 2]>,
}

/// The solver's work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Effort {
    /// Steps taken.
    pub steps: usize,
    /// Newton iterations.
    pub iterations: usize,
    /// How often a distorted mesh was replaced.
    pub remeshings: usize,
}

impl Simulation {
    /// The load in N at each stroke in mm, or `None` where the simulation did not get to.
    pub fn loads_at(&self, strokes: &[f64]) -> Vec<Option<f64>> {
        let (reached, loads): (Vec<f64>, Vec<f64>) =
            self.history.iter().map(|point| (point.stroke, point.load)).unzip();
        let last = reached.last().map_or(-1.0, |last| last * (1.0 + 1e-9));
        let load =
            |&at: &f64| (0.0..=last).contains(&at).then(|| interpolate(&reached, &loads, at));
        strokes.iter().map(load).collect()
    }

    /// The final outline of the quarter section, from the axis along the die and down the side.
    pub fn outline(&self) -> Vec<[f64; 2]> {
        self.mesh.surface().into_iter().map(|node| self.mesh.nodes[node]).collect()
    }
}
