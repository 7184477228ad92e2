//! The velocities of one instant: those that make the power of deformation and friction stationary
//! (Kobayashi, Oh and Altan's flow formulation), with a penalty on change of volume.
//!
//! Velocities are per unit of die speed, so the die's is -1 and power is load.
//!
//! Plain Newton converges only from very near, because a metal's stress hardly depends on its
//! rate. So the direction of each stress is an unknown of its own, eliminated point by point
//! (Chan, Golub and Mulet's primal-dual Newton method). That changes the matrix, not the answer.

use std::array::from_fn;

use super::contact::Patch;
use super::element::{Deviator, Geometry, INVERSE_ROOT_3, Nodal, POINTS, dot};
use super::sparse::System;
use super::{Effort, FlowStress, Mesh};
use crate::runtime::kinetics::History;

/// Below this share of the nominal rate a dead zone creeps instead of standing still.
const LIMITING_RATE: f64 = 1e-3;
/// Below this share of the edge's nominal sliding speed, friction fades linearly.
const LIMITING_SLIP: f64 = 1e-3;
/// Volume changes at about the nominal rate over this.
const PENALTY: f64 = 1e5;
/// The least d ln stress / d ln rate in the matrix, which must stay positive definite.
const LEAST_SENSITIVITY: f64 = 1e-4;
/// Stands in for a stress that is not above zero, so that an iterate can pass through it. MPa.
const LEAST_STRESS: f64 = 1e-3;
/// Of the load: the power of the next correction, which is quadratic in the error.
const TOLERANCE: f64 = 1e-7;
/// The same when the iterations run out, as they do where stress falls with rate.
const LOOSE_TOLERANCE: f64 = 1e-4;
const MAX_ITERATIONS: usize = 40;
/// Friction follows the flow stress for this many iterations, and is then held.
const FRICTION_UPDATES: usize = 8;
/// A line search ends when the slope has risen to no more than this share of its first size.
const OVERSHOOT: f64 = 0.5;
const MAX_SEARCHES: usize = 8;

/// What is given.
pub(super) struct Instant<'a> {
    pub material: &'a dyn FlowStress,
    pub geometry: &'a [Geometry],
    /// At each Gauss point when the step begins.
    pub strains: &'a [f64],
    /// Likewise, if the material has a memory.
    pub histories: &'a [History],
    /// At each Gauss point.
    pub temperatures: &'a [f64],
    /// The die's travel from the beginning of the step to this instant, mm.
    pub lead: f64,
    /// Of one die towards the mid-plane, mm/s.
    pub speed: f64,
    /// mm.
    pub half_height: f64,
    /// mm.
    pub radius: f64,
    /// The shear friction factor.
    pub friction: f64,
}

/// The state of a Gauss point.
#[derive(Clone, Copy, Default)]
pub(super) struct PointFlow {
    deviator: Deviator,
    /// The stress deviator over the flow stress, as an unknown of its own.
    direction: Deviator,
    /// Effective strain per mm of die travel.
    pub rate: f64,
    /// The same, kept above the limiting rate.
    limited_rate: f64,
    /// The material's answer, which may be unusable.
    pub stress: f64,
    /// d stress / d limited rate, with the hardening during the lead.
    slope: f64,
}

/// What is sought.
#[derive(Clone)]
pub(super) struct Flow {
    /// Radial, then axial, for each node.
    pub velocities: Vec<f64>,
    /// Likewise: zero where the velocity is free, and the reaction where it is prescribed. N.
    pub forces: Vec<f64>,
    pub points: Vec<PointFlow>,
    /// Each element's hydrostatic stress, MPa.
    pub mean_stresses: Vec<f64>,
    /// Each node's friction force while it slides, N.
    drags: Vec<f64>,
    /// Each node's friction force over its drag, as an unknown of its own.
    slip_directions: Vec<f64>,
    /// N.
    pub load: f64,
}

impl Instant<'_> {
    /// Strain, rate and temperature at a Gauss point.
    pub fn conditions(&self, index: usize, point: &PointFlow) -> [f64; 3] {
        let strain = self.strains[index] + self.lead * point.rate;
        [strain, self.speed * point.limited_rate, self.temperatures[index]]
    }

    fn limited_slip(&self, slip: f64) -> f64 {
        (slip * slip + (LIMITING_SLIP * self.radius / (2.0 * self.half_height)).powi(2)).sqrt()
    }
}

impl Flow {
    /// Uniform compression.
    pub fn uniform(mesh: &Mesh, half_height: f64) -> Self {
        let velocity = |&[r, z]: &[f64; 2]| [r / (2.0 * half_height), -z / half_height];
        Self {
            velocities: mesh.nodes.iter().flat_map(velocity).collect(),
            forces: vec![0.0; 2 * mesh.nodes.len()],
            points: vec![PointFlow::default(); POINTS * mesh.elements.len()],
            mean_stresses: vec![0.0; mesh.elements.len()],
            drags: vec![0.0; mesh.nodes.len()],
            slip_directions: vec![0.0; mesh.nodes.len()],
            load: 0.0,
        }
    }

    /// The work of friction at a node per mm of die travel, N.
    pub fn friction_work(&self, instant: &Instant, node: usize) -> f64 {
        let slip = self.velocities[2 * node];
        self.drags[node] * slip * slip / instant.limited_slip(slip)
    }

    fn update_drags(&mut self, instant: &Instant, patches: &[Patch]) {
        let mut drags = vec![0.0; self.drags.len()];
        for patch in patches {
            let points = &self.points[POINTS * patch.element..][..POINTS];
            let stress = points.iter().map(|point| point.stress.max(LEAST_STRESS)).sum::<f64>();
            drags[patch.node] +=
                instant.friction * INVERSE_ROOT_3 * stress / POINTS as f64 * patch.area;
        }
        self.set_drags(instant, drags);
    }

    /// Replaces the friction among the forces and in the load.
    fn set_drags(&mut self, instant: &Instant, drags: Vec<f64>) {
        for (node, (new, old)) in drags.iter().zip(&self.drags).enumerate() {
            if new != old {
                let slip = self.velocities[2 * node];
                let change = (new - old) * slip / instant.limited_slip(slip);
                self.forces[2 * node] += change;
                self.load += change * slip;
            }
        }
        self.drags = drags;
    }
}

/// Newton's method on one mesh.
pub(super) struct FlowSolver {
    unknowns: Vec<[usize; 8]>,
    system: System<8>,
    /// Those held at zero by symmetry.
    symmetric: Vec<usize>,
    fixed: Vec<bool>,
    /// MPa mm.
    penalty: f64,
    pub effort: Effort,
}

impl FlowSolver {
    pub fn new(mesh: &Mesh) -> Self {
        let unknowns: Vec<[usize; 8]> =
            mesh.elements.iter().map(|nodes| from_fn(|i| 2 * nodes[i / 2] + i % 2)).collect();
        let axial = mesh.mid_plane().map(|node| 2 * node + 1);
        Self {
            system: System::new(2 * mesh.nodes.len(), unknowns.clone()),
            unknowns,
            symmetric: mesh.axis().map(|node| 2 * node).chain(axial).collect(),
            fixed: vec![false; 2 * mesh.nodes.len()],
            penalty: 0.0,
            effort: Effort::default(),
        }
    }

    /// Improves `flow` until it is in equilibrium. `None` if it never is.
    pub fn solve(
        &mut self,
        instant: &Instant,
        prescribed: impl Iterator<Item = (usize, f64)>,
        patches: &[Patch],
        flow: &mut Flow,
    ) -> Option<()> {
        self.fixed.fill(false);
        for (unknown, value) in self.symmetric.iter().map(|&zero| (zero, 0.0)).chain(prescribed) {
            (self.fixed[unknown], flow.velocities[unknown]) = (true, value);
        }
        self.evaluate(instant, flow);
        let mut remaining = f64::INFINITY;
        for iteration in 0..MAX_ITERATIONS {
            if iteration < FRICTION_UPDATES {
                flow.update_drags(instant, patches);
            }
            // The last factorisation is good enough to tell that nothing is left to do.
            if iteration > 0 && self.newton_step(flow).1 <= TOLERANCE * flow.load {
                return Some(());
            }
            self.factorise(instant, flow)?;
            let (correction, power) = self.newton_step(flow);
            self.advance(instant, flow, &correction, power);
            remaining = power / flow.load;
        }
        (0.0..=LOOSE_TOLERANCE).contains(&remaining).then_some(())
    }

    /// Scales the penalty to the material, for the instants that follow.
    pub fn set_penalty(&mut self, stress: f64, half_height: f64) {
        self.penalty = PENALTY * stress * half_height;
    }

    /// The stresses, forces and load that go with the velocities.
    fn evaluate(&self, instant: &Instant, flow: &mut Flow) {
        let limit = LIMITING_RATE / instant.half_height;
        flow.forces.fill(0.0);
        flow.load = 0.0;
        for (element, (geometry, unknowns)) in
            instant.geometry.iter().zip(&self.unknowns).enumerate()
        {
            let velocities: Nodal = unknowns.map(|unknown| flow.velocities[unknown]);
            let swelling = dot(&geometry.dilatation, &velocities) / geometry.volume;
            flow.mean_stresses[element] = self.penalty * swelling;
            let mut forces = geometry.dilatation.map(|share| share * self.penalty * swelling);
            for (index, at) in (POINTS * element..).zip(&geometry.points) {
                let point = &mut flow.points[index];
                point.deviator = at.deviator.each_ref().map(|row| dot(row, &velocities));
                let square = dot(&point.deviator, &point.deviator);
                (point.rate, point.limited_rate) = (square.sqrt(), (square + limit * limit).sqrt());
                let [strain, rate, temperature] = instant.conditions(index, point);
                let plain = |strain| instant.material.response(strain, rate, temperature);
                let response = instant
                    .histories
                    .get(index)
                    .map_or_else(|| plain(strain), |past| past.response(strain, plain));
                point.stress = response.stress;
                point.slope = if response.stress > LEAST_STRESS {
                    response.by_rate * instant.speed + response.by_strain * instant.lead
                } else {
                    0.0
                };
                let viscosity = at.volume * point.stress.max(LEAST_STRESS) / point.limited_rate;
                flow.load += viscosity * square;
                for (row, component) in at.deviator.iter().zip(point.deviator) {
                    add_scaled(&mut forces, viscosity * component, row);
                }
            }
            unknowns.iter().zip(forces).for_each(|(&at, force)| flow.forces[at] += force);
        }
        let drags = std::mem::replace(&mut flow.drags, vec![0.0; flow.slip_directions.len()]);
        flow.set_drags(instant, drags);
    }

    fn factorise(&mut self, instant: &Instant, flow: &Flow) -> Option<()> {
        self.system.clear();
        for (element, geometry) in instant.geometry.iter().enumerate() {
            let bulk = self.penalty / geometry.volume;
            let mut matrix = geometry.dilatation.map(|a| geometry.dilatation.map(|b| bulk * a * b));
            for (at, point) in geometry.points.iter().zip(&flow.points[POINTS * element..]) {
                let viscosity = point.stress.max(LEAST_STRESS) / point.limited_rate;
                let slope = point.slope.max(LEAST_SENSITIVITY * viscosity);
                let (n, w) = (point.deviator.map(|x| x / point.limited_rate), point.direction);
                for (i, left) in at.deviator.iter().enumerate() {
                    // Row i of: viscosity (I - sym(w nᵀ)) + slope n nᵀ, times the deviator matrix.
                    let mut row = [0.0; 8];
                    for (j, right) in at.deviator.iter().enumerate() {
                        let turning = f64::from(i == j) - (w[i] * n[j] + w[j] * n[i]) / 2.0;
                        let tangent = viscosity * turning + slope * n[i] * n[j];
                        add_scaled(&mut row, at.volume * tangent, right);
                    }
                    matrix.iter_mut().zip(left).for_each(|(sum, &x)| add_scaled(sum, x, &row));
                }
            }
            self.system.add(element, &matrix, |unknown| self.fixed[unknown]);
        }
        for (node, &drag) in flow.drags.iter().enumerate().filter(|(_, drag)| **drag > 0.0) {
            let slip = flow.velocities[2 * node];
            let limited = instant.limited_slip(slip);
            let turning = 1.0 - flow.slip_directions[node] * slip / limited;
            self.system.add_diagonal(2 * node, drag / limited * turning);
        }
        self.system.factorise()
    }

    /// The correction to the velocities, and the power that the unbalanced forces spend on it.
    fn newton_step(&mut self, flow: &Flow) -> (Vec<f64>, f64) {
        let unbalanced = |(force, &fixed): (&f64, &bool)| if fixed { 0.0 } else { -force };
        let mut correction: Vec<f64> =
            flow.forces.iter().zip(&self.fixed).map(unbalanced).collect();
        self.system.solve(&mut correction);
        let power = -power_of(&flow.forces, &correction);
        (correction, power)
    }

    /// Moves along `correction`, not far past the least power, and updates the directions.
    fn advance(&mut self, instant: &Instant, flow: &mut Flow, correction: &[f64], power: f64) {
        self.effort.iterations += 1;
        let start = flow.velocities.clone();
        let before: Vec<(Deviator, f64)> =
            flow.points.iter().map(|point| (point.deviator, point.limited_rate)).collect();
        let mut length = 1.0;
        for _ in 0..MAX_SEARCHES {
            for ((velocity, start), change) in
                flow.velocities.iter_mut().zip(&start).zip(correction)
            {
                *velocity = start + length * change;
            }
            self.evaluate(instant, flow);
            let slope = power_of(&flow.forces, correction);
            if slope <= OVERSHOOT * power || power <= TOLERANCE * flow.load {
                break;
            }
            length *= (power / (power + slope)).max(0.2);
        }
        for (point, (old, limited)) in flow.points.iter_mut().zip(before) {
            point.direction = turned(point.direction, old, limited, point.deviator);
        }
        for (node, direction) in flow.slip_directions.iter_mut().enumerate() {
            let (old, new) = (start[2 * node], flow.velocities[2 * node]);
            [*direction] = turned([*direction], [old], instant.limited_slip(old), [new]);
        }
    }
}

/// The Newton update of the direction w in w × limited length = vector, as that vector goes from
/// `old` to `new`. It is kept within the unit ball, which keeps the matrix positive definite.
fn turned<const N: usize>(w: [f64; N], old: [f64; N], limited: f64, new: [f64; N]) -> [f64; N] {
    let growth = (dot(&old, &new) - dot(&old, &old)) / limited;
    let scaled: [f64; N] = from_fn(|i| new[i] - w[i] * growth);
    let scale = 1.0 / dot(&scaled, &scaled).sqrt().max(limited);
    scaled.map(|x| x * scale)
}

fn add_scaled(sum: &mut Nodal, scale: f64, other: &Nodal) {
    sum.iter_mut().zip(other).for_each(|(sum, x)| *sum += scale * x);
}

fn power_of(forces: &[f64], velocities: &[f64]) -> f64 {
    forces.iter().zip(velocities).map(|(force, velocity)| force * velocity).sum()
}
