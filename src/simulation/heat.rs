//! Deformation heating and conduction on the moving mesh: backward Euler with lumped capacities.

use super::contact::Patch;
use super::element::{Geometry, POINTS, shapes};
use super::flow::{Flow, Instant};
use super::sparse::System;
use super::{Mesh, Thermal};

/// The die takes the rest.
const SPECIMEN_SHARE_OF_FRICTION: f64 = 0.5;

pub(super) struct HeatSolver {
    heating: Thermal,
    /// C.
    pub die_temperature: f64,
    system: System<4>,
}

impl HeatSolver {
    pub fn new(mesh: &Mesh, heating: Thermal, die_temperature: f64) -> Self {
        let system = System::new(mesh.nodes.len(), mesh.elements.clone());
        Self { heating, die_temperature, system }
    }

    /// The nodes' temperatures after the step that has `instant` as its middle.
    pub fn step(
        &mut self,
        mesh: &Mesh,
        instant: &Instant,
        flow: &Flow,
        patches: &[Patch],
        before: &[f64],
    ) -> Option<Vec<f64>> {
        let (heat_fraction, travel) = (self.heating.heat_fraction, 2.0 * instant.lead);
        let mut heats: Vec<f64> = (0..before.len())
            .map(|node| flow.friction_work(instant, node))
            .map(|work| SPECIMEN_SHARE_OF_FRICTION * heat_fraction * work * travel)
            .collect();
        let elements = mesh.elements.iter().zip(instant.geometry).zip(flow.points.chunks(POINTS));
        for ((nodes, geometry), points) in elements {
            for (index, (at, point)) in geometry.points.iter().zip(points).enumerate() {
                let generated = heat_fraction * point.stress * point.rate * travel * at.volume;
                for (&node, shape) in nodes.iter().zip(shapes(index)) {
                    heats[node] += shape * generated;
                }
            }
        }
        self.conduct(mesh, instant.geometry, patches, before, heats, travel / instant.speed)
    }

    /// The nodes' temperatures after `duration` s, in which each gains its one of `heats`, in N mm.
    pub fn conduct(
        &mut self,
        mesh: &Mesh,
        geometry: &[Geometry],
        patches: &[Patch],
        before: &[f64],
        mut heats: Vec<f64>,
        duration: f64,
    ) -> Option<Vec<f64>> {
        let Thermal { heat_capacity, conductivity, die_heat_transfer, .. } = self.heating;
        self.system.clear();
        for (element, (nodes, geometry)) in mesh.elements.iter().zip(geometry).enumerate() {
            let mut matrix = [[0.0; 4]; 4];
            for (index, at) in geometry.points.iter().enumerate() {
                for (i, shape) in shapes(index).into_iter().enumerate() {
                    let held = heat_capacity * (before[nodes[i]] - self.die_temperature);
                    heats[nodes[i]] += shape * at.volume * held;
                    matrix[i][i] += shape * at.volume * heat_capacity;
                    for (j, entry) in matrix[i].iter_mut().enumerate() {
                        let overlap: f64 = at.gradients.iter().map(|by| by[i] * by[j]).sum();
                        *entry += duration * conductivity * at.volume * overlap;
                    }
                }
            }
            self.system.add(element, &matrix, |_| false);
        }
        for patch in patches {
            self.system.add_diagonal(patch.node, duration * die_heat_transfer * patch.area);
        }
        self.system.factorise()?;
        self.system.solve(&mut heats);
        Some(heats.into_iter().map(|rise| self.die_temperature + rise).collect())
    }
}
