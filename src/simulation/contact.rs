//! Which surface nodes touch the die, as the side folds onto it.

use std::f64::consts::PI;

use super::Mesh;

/// A node pulls away from the die when that holds it back with more than this share of the load.
const RELEASE_SHARE: f64 = 1e-4;
/// A gap below this share of a step's travel is none.
const CLOSED_GAP: f64 = 1e-6;

/// A node's share of the die face.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub node: usize,
    /// The element behind it.
    pub element: usize,
    /// mm².
    pub area: f64,
}

/// The surface, from the axis along the end face and down the side.
#[derive(Clone)]
pub(super) struct Contact {
    nodes: Vec<usize>,
    elements: Vec<usize>,
    /// Whether each node is on the die at the end of the step.
    touching: Vec<bool>,
    /// The axial velocity at which each node ends the step on the die. The die's own is -1.
    landing: Vec<f64>,
    pub sticking: bool,
}

impl Contact {
    pub fn new(mesh: &Mesh, sticking: bool) -> Self {
        let mut nodes = mesh.surface();
        // The last is on the mid-plane.
        nodes.pop();
        Self {
            touching: (0..nodes.len()).map(|place| place <= mesh.columns).collect(),
            landing: vec![-1.0; nodes.len()],
            elements: mesh.surface_elements(),
            nodes,
            sticking,
        }
    }

    /// Begins a step in which the die travels from the height `die` towards the mid-plane.
    pub fn begin_step(&mut self, positions: &[[f64; 2]], die: f64, travel: f64) {
        for (place, &node) in self.nodes.iter().enumerate() {
            let gap = if self.touching[place] { 0.0 } else { die - positions[node][1] };
            self.landing[place] =
                if gap <= CLOSED_GAP * travel { -1.0 } else { gap / travel - 1.0 };
        }
    }

    /// Takes in the nodes that these velocities would carry through the die. Were there any?
    pub fn capture(&mut self, velocities: &[f64]) -> bool {
        let mut changed = false;
        for (place, &node) in self.nodes.iter().enumerate() {
            if !self.touching[place] && velocities[2 * node + 1] > self.landing[place] {
                (self.touching[place], changed) = (true, true);
            }
        }
        changed
    }

    /// Lets go of the nodes on which the die would have to pull. Were there any?
    pub fn release(&mut self, reactions: &[f64], load: f64) -> bool {
        let mut changed = false;
        for (place, &node) in self.nodes.iter().enumerate() {
            let pulled = reactions[2 * node + 1] > RELEASE_SHARE * load;
            if self.touching[place] && pulled && !self.is_stuck(place) {
                (self.touching[place], changed) = (false, true);
            }
        }
        changed
    }

    fn is_stuck(&self, place: usize) -> bool {
        self.sticking && self.touching[place] && self.landing[place] == -1.0
    }

    /// The unknowns that the die prescribes, with their velocities.
    pub fn prescribed(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.nodes.len()).filter(|&place| self.touching[place]).flat_map(|place| {
            let radial = 2 * self.nodes[place];
            let stuck = self.is_stuck(place).then_some((radial, 0.0));
            stuck.into_iter().chain([(radial + 1, self.landing[place])])
        })
    }

    /// Both ends of each edge that lies on the die.
    pub fn patches(&self, positions: &[[f64; 2]]) -> Vec<Patch> {
        let on_die = |edge: &usize| self.touching[*edge] && self.touching[edge + 1];
        let ends = |edge: usize| {
            [[edge, edge + 1], [edge + 1, edge]].map(|places| {
                let [near, far] = places.map(|place| positions[self.nodes[place]][0]);
                let area = PI / 3.0 * (far - near).abs() * (2.0 * near + far);
                Patch { node: self.nodes[places[0]], element: self.elements[edge], area }
            })
        };
        (0..self.nodes.len() - 1).filter(on_die).flat_map(ends).collect()
    }

    /// The nodes on the die.
    pub fn touching_nodes(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().zip(&self.touching).filter(|pair| *pair.1).map(|pair| *pair.0)
    }
}
