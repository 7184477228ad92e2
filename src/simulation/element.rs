//! The four-node ring element.
//!
//! Shape change is integrated at 2 × 2 Gauss points and volume change once, as a mean over the
//! element (Nagtegaal, Parks and Rice's mean dilatation), so it neither locks nor hourglasses.

use std::array::from_fn;
use std::f64::consts::TAU;

/// Gauss points per element.
pub(super) const POINTS: usize = 4;
/// Radial, then axial, for each node in turn.
pub(super) type Nodal = [f64; 8];
/// A deviatoric strain rate D in a basis where its length is the effective rate:
/// (2 Dzz − Drr − Dθθ) / 3, (Drr − Dθθ) / √3 and 2 Drz / √3.
pub(super) type Deviator = [f64; 3];

pub(super) const INVERSE_ROOT_3: f64 = 0.577_350_269_189_625_8;
const CORNERS: [[f64; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

pub(super) fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The nodes' shape functions at a Gauss point.
pub(super) fn shapes(point: usize) -> [f64; 4] {
    let [xi, eta] = CORNERS[point].map(|sign| sign * INVERSE_ROOT_3);
    CORNERS.map(|[a, b]| (1.0 + a * xi) * (1.0 + b * eta) / 4.0)
}

/// One Gauss point.
#[derive(Clone, Copy)]
pub(super) struct PointGeometry {
    /// Of the whole ring that it stands for, mm³.
    pub volume: f64,
    /// Of each shape function, by radius and by height.
    pub gradients: [[f64; 2]; 4],
    /// Nodal velocities to the [`Deviator`].
    pub deviator: [Nodal; 3],
}

/// One element.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    pub points: [PointGeometry; POINTS],
    /// mm³.
    pub volume: f64,
    /// Nodal velocities to the rate of change of that volume.
    pub dilatation: Nodal,
}

impl Geometry {
    /// `None` if the element is inside out at a Gauss point.
    pub fn new(corners: [[f64; 2]; 4]) -> Option<Self> {
        let (radii, heights) = (corners.map(|[r, _]| r), corners.map(|[_, z]| z));
        let (mut dilatation, mut sound) = ([0.0; 8], true);
        let points: [PointGeometry; POINTS] = from_fn(|point| {
            let [xi, eta] = CORNERS[point].map(|sign| sign * INVERSE_ROOT_3);
            let by_xi = CORNERS.map(|[a, b]| a * (1.0 + b * eta) / 4.0);
            let by_eta = CORNERS.map(|[a, b]| b * (1.0 + a * xi) / 4.0);
            let (r_xi, r_eta) = (dot(&by_xi, &radii), dot(&by_eta, &radii));
            let (z_xi, z_eta) = (dot(&by_xi, &heights), dot(&by_eta, &heights));
            let jacobian = r_xi * z_eta - r_eta * z_xi;
            let shapes = shapes(point);
            let radius = dot(&shapes, &radii);
            sound &= jacobian > 0.0 && radius > 0.0;
            let volume = TAU * radius * jacobian;
            let (per_jacobian, per_radius) = (1.0 / jacobian, 1.0 / radius);
            let gradients: [[f64; 2]; 4] = from_fn(|node| {
                [
                    (z_eta * by_xi[node] - z_xi * by_eta[node]) * per_jacobian,
                    (r_xi * by_eta[node] - r_eta * by_xi[node]) * per_jacobian,
                ]
            });
            let mut deviator = [[0.0; 8]; 3];
            for (node, [by_r, by_z]) in gradients.into_iter().enumerate() {
                let (hoop, radial, axial) = (shapes[node] * per_radius, 2 * node, 2 * node + 1);
                deviator[0][radial] = -(by_r + hoop) / 3.0;
                deviator[0][axial] = 2.0 / 3.0 * by_z;
                deviator[1][radial] = INVERSE_ROOT_3 * (by_r - hoop);
                deviator[2][radial] = INVERSE_ROOT_3 * by_z;
                deviator[2][axial] = INVERSE_ROOT_3 * by_r;
                dilatation[radial] += volume * (by_r + hoop);
                dilatation[axial] += volume * by_z;
            }
            PointGeometry { volume, gradients, deviator }
        });
        let volume = points.iter().map(|point| point.volume).sum();
        sound.then_some(Self { points, volume, dilatation })
    }
}

/// The geometry of every element, or the index of one that is inside out.
pub(super) fn geometries(
    elements: &[[usize; 4]],
    nodes: &[[f64; 2]],
) -> Result<Vec<Geometry>, usize> {
    let mut all = Vec::with_capacity(elements.len());
    for (index, element) in elements.iter().enumerate() {
        all.push(Geometry::new(element.map(|node| nodes[node])).ok_or(index)?);
    }
    Ok(all)
}
