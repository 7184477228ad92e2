//! A new mesh within the present outline, and the state carried over to it.

use std::array::from_fn;

use super::Mesh;
use super::contact::Contact;
use super::element::{CORNERS, INVERSE_ROOT_3, POINTS, dot, jacobian, shapes, shapes_at};
use super::flow::Flow;
use super::state::State;
use crate::common::numeric::interpolate;
use crate::runtime::model::Interval;

const NEWTON_STEPS: usize = 6;
/// A new mesh that misses more than this share of the radius is not the same specimen.
const MOST_WIDENING: f64 = 0.005;
const LEAST_NEW_EVENNESS: f64 = 0.5;

/// Finds places in a mesh.
struct Locator<'a> {
    mesh: &'a Mesh,
    /// Each element's radii and heights.
    boxes: Vec<[Interval; 2]>,
    /// The elements that reach into each of some rings of equal width.
    rings: Vec<Vec<usize>>,
    ring_width: f64,
}

impl<'a> Locator<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let around = |nodes: &[usize; 4]| {
            from_fn(|axis| Interval::around(nodes.map(|node| mesh.nodes[node][axis])))
        };
        let boxes: Vec<[Interval; 2]> = mesh.elements.iter().map(around).collect();
        let radius = Interval::around(mesh.nodes.iter().map(|node| node[0])).max;
        let ring_width = radius / (mesh.columns as f64 - 0.5);
        let mut rings = vec![Vec::new(); mesh.columns];
        for (element, [radii, _]) in boxes.iter().enumerate() {
            let [first, last] = [radii.min, radii.max].map(|r| (r / ring_width) as usize);
            rings[first..=last].iter_mut().for_each(|ring| ring.push(element));
        }
        Self { mesh, boxes, rings, ring_width }
    }

    /// The element nearest to `place`, and the nearest natural coordinates within it.
    fn find(&self, place: [f64; 2]) -> (usize, [f64; 2]) {
        let ring = &self.rings[((place[0] / self.ring_width) as usize).min(self.rings.len() - 1)];
        let gap = |element: usize| -> f64 {
            (0..2).map(|i| (self.boxes[element][i].clamp(place[i]) - place[i]).abs()).sum()
        };
        let least = Interval::around(ring.iter().map(|&element| gap(element))).min;
        let near = ring.iter().filter(|&&element| gap(element) <= least);
        let fits = near.map(|&element| (element, self.approach(element, place)));
        let (element, (natural, _)) =
            fits.min_by(|a, b| a.1.1.total_cmp(&b.1.1)).expect("the rings cover the mesh");
        (element, natural)
    }

    /// The natural coordinates in an element that come nearest to `place`, and how near.
    fn approach(&self, element: usize, place: [f64; 2]) -> ([f64; 2], f64) {
        let corners = self.mesh.corners(element);
        let miss = |natural| {
            let shapes = shapes_at(natural);
            from_fn(|axis| place[axis] - dot(&shapes, &corners.map(|corner| corner[axis])))
        };
        let mut natural = [0.0; 2];
        for _ in 0..NEWTON_STEPS {
            let ([[r_xi, r_eta], [z_xi, z_eta]], [r, z]) =
                (jacobian(&corners, natural), miss(natural));
            let determinant = (r_xi * z_eta - r_eta * z_xi).max(f64::MIN_POSITIVE);
            let change = [z_eta * r - r_eta * z, r_xi * z - z_xi * r];
            natural = from_fn(|i| (natural[i] + change[i] / determinant).clamp(-1.0, 1.0));
        }
        let [r, z] = miss(natural);
        (natural, r.hypot(z))
    }
}

/// A new mesh within the outline, and the factor on its radii that kept the volume.
fn new_mesh(old: &State) -> Option<(Mesh, f64)> {
    let edge = old.contact.touching_nodes().last()?;
    let mut side: Vec<[f64; 2]> = Vec::new();
    for node in old.mesh.surface().into_iter().skip_while(|&node| node != edge) {
        // Where the side turns back up it has formed a lap, which is closed.
        if side.last().is_none_or(|above| old.mesh.nodes[node][1] < above[1]) {
            side.push(old.mesh.nodes[node]);
        }
    }
    let volume = old.volume();
    let candidate = |bend: f64| {
        let mut mesh = Mesh::within(old.mesh.columns, old.mesh.rows, &side, bend);
        let evenness = mesh.evenness().ok()?;
        let widening = (volume / mesh.volumes().iter().sum::<f64>()).sqrt();
        mesh.nodes.iter_mut().for_each(|[radius, _]| *radius *= widening);
        ((widening - 1.0).abs() <= MOST_WIDENING).then_some((evenness, mesh, widening))
    };
    // Level rows are always sound, but cut the corner where the side leaves the die at a slant.
    let bent = candidate(1.0).filter(|(evenness, ..)| *evenness > LEAST_NEW_EVENNESS);
    bent.or_else(|| candidate(0.0)).map(|(_, mesh, widening)| (mesh, widening))
}

/// The same specimen on a new mesh, if its outline allows one.
pub(super) fn remeshed(old: &State) -> Option<State> {
    let (mesh, widening) = new_mesh(old)?;
    let locator = Locator::new(&old.mesh);
    let found: Vec<_> = mesh.nodes.iter().map(|&node| locator.find(node)).collect();
    let at_nodes = |value: &dyn Fn(usize) -> f64| -> Vec<f64> {
        let carried = |&(element, natural): &(usize, _)| {
            let values = old.mesh.elements[element].map(value);
            // From the first, so that a uniform field stays exactly so.
            values[0] + dot(&shapes_at(natural), &values.map(|value| value - values[0]))
        };
        found.iter().map(carried).collect()
    };
    let [radial, axial] = [0, 1].map(|i| at_nodes(&|node| old.flow.velocities[2 * node + i]));
    let mut flow = Flow::uniform(&mesh, 1.0);
    flow.velocities = radial.into_iter().zip(axial).flat_map(<[f64; 2]>::from).collect();
    flow.load = old.flow.load;

    let (mut strains, mut flags, mut histories) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..old.strains.len() {
        let (corners, shapes) = (mesh.corners(index / POINTS), shapes(index % POINTS));
        let (element, natural) =
            locator.find(from_fn(|axis| dot(&shapes, &corners.map(|corner| corner[axis]))));
        // Between the old Gauss points, and never beyond their values.
        let among = natural.map(|x| (x / INVERSE_ROOT_3).clamp(-1.0, 1.0));
        strains.push(dot(&shapes_at(among), &from_fn(|i| old.strains[POINTS * element + i])));
        let nearest = CORNERS.iter().position(|corner| *corner == natural.map(f64::signum));
        let nearest = POINTS * element + nearest?;
        flags.push(old.flags[nearest]);
        histories.extend(
            old.histories
                .get(nearest)
                .map(|past| past.carried(strains[index] - old.strains[nearest])),
        );
    }
    let face = &mesh.nodes[mesh.nodes.len() - mesh.columns - 1..];
    let (places, radii): (Vec<f64>, Vec<f64>) =
        face.iter().enumerate().map(|(place, node)| (place as f64, node[0])).unzip();
    Some(State {
        stroke: old.stroke,
        speed: old.speed,
        rim: interpolate(&radii, &places, widening * old.rim_radius()),
        volumes: mesh.volumes(),
        temperatures: at_nodes(&|node| old.temperatures[node]),
        warming: at_nodes(&|node| old.warming[node]),
        contact: Contact::new(&mesh, old.contact.sticking),
        strains,
        histories,
        flags,
        flow,
        mesh,
    })
}
