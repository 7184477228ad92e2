//! The specimen between steps.

use super::contact::Contact;
use super::element::POINTS;
use super::flow::Flow;
use super::{Friction, Mesh, SimulationSettings};
use crate::runtime::kinetics::History;

#[derive(Clone)]
pub(super) struct State {
    /// mm.
    pub stroke: f64,
    pub mesh: Mesh,
    /// Where the end face first met the side, counted in edges along the surface.
    pub rim: f64,
    /// Of each Gauss point when the mesh was made, mm³.
    pub volumes: Vec<f64>,
    /// At each Gauss point.
    pub strains: Vec<f64>,
    /// At each Gauss point, if the material has a memory.
    pub histories: Vec<History>,
    /// The range flags ever raised at each Gauss point.
    pub flags: Vec<i32>,
    /// At each node.
    pub temperatures: Vec<f64>,
    /// At each node, per mm of die travel, in the last step.
    pub warming: Vec<f64>,
    pub contact: Contact,
    /// The last one found.
    pub flow: Flow,
    /// Of one die towards the mid-plane when that was found, mm/s.
    pub speed: f64,
}

pub(super) fn weighted_mean(values: impl IntoIterator<Item = f64>, weights: &[f64]) -> f64 {
    let sum: f64 = values.into_iter().zip(weights).map(|(value, weight)| value * weight).sum();
    sum / weights.iter().sum::<f64>()
}

impl State {
    /// Before the test.
    pub fn new(settings: &SimulationSettings, has_memory: bool) -> Self {
        let mesh = Mesh::new(settings.specimen, settings.elements);
        let (nodes, points) = (mesh.nodes.len(), POINTS * mesh.elements.len());
        Self {
            stroke: 0.0,
            rim: mesh.columns as f64,
            volumes: mesh.volumes(),
            strains: vec![0.0; points],
            histories: vec![History::default(); if has_memory { points } else { 0 }],
            flags: vec![0; points],
            temperatures: vec![settings.temperature; nodes],
            warming: vec![0.0; nodes],
            contact: Contact::new(&mesh, settings.friction == Friction::Sticking),
            flow: Flow::uniform(&mesh, settings.specimen.height / 2.0),
            speed: 0.0,
            mesh,
        }
    }

    /// Of the meshed half, as it is now, mm³.
    pub fn volume(&self) -> f64 {
        self.mesh.volumes().iter().sum()
    }

    /// The mean over the specimen of values at the Gauss points.
    pub fn mean(&self, values: &[f64]) -> f64 {
        // From the first, so that a uniform field comes out exactly.
        values[0] + weighted_mean(values.iter().map(|value| value - values[0]), &self.volumes)
    }

    /// mm.
    pub fn rim_radius(&self) -> f64 {
        let surface = self.mesh.surface();
        let [inner, outer] = [0, 1].map(|i| self.mesh.nodes[surface[self.rim as usize + i]][0]);
        inner + self.rim.fract() * (outer - inner)
    }
}
