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
/// In natural coordinates. The Gauss points lie in the same order.
pub(super) const CORNERS: [[f64; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

pub(super) fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn gauss_point(point: usize) -> [f64; 2] {
    CORNERS[point].map(|sign| sign * INVERSE_ROOT_3)
}

/// The nodes' shape functions at natural coordinates.
pub(super) fn shapes_at([xi, eta]: [f64; 2]) -> [f64; 4] {
    CORNERS.map(|[a, b]| (1.0 + a * xi) * (1.0 + b * eta) / 4.0)
}

/// The same at a Gauss point.
pub(super) fn shapes(point: usize) -> [f64; 4] {
    shapes_at(gauss_point(point))
}

/// Their derivatives by each natural coordinate.
fn shape_slopes([xi, eta]: [f64; 2]) -> [[f64; 4]; 2] {
    [
        CORNERS.map(|[a, b]| a * (1.0 + b * eta) / 4.0),
        CORNERS.map(|[a, b]| b * (1.0 + a * xi) / 4.0),
    ]
}

/// The derivatives of radius, then of height, by each natural coordinate.
pub(super) fn jacobian(corners: &[[f64; 2]; 4], natural: [f64; 2]) -> [[f64; 2]; 2] {
    let slopes = shape_slopes(natural);
    from_fn(|axis| slopes.map(|by| dot(&by, &corners.map(|corner| corner[axis]))))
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
    /// The least Jacobian over the mean: 1 for a parallelogram, and 0 as it turns inside out.
    pub evenness: f64,
}

impl Geometry {
    /// `None` if the element is inside out at a Gauss point.
    pub fn new(corners: [[f64; 2]; 4]) -> Option<Self> {
        let radii = corners.map(|[radius, _]| radius);
        let (mut dilatation, mut jacobians) = ([0.0; 8], [0.0; POINTS]);
        let points: [PointGeometry; POINTS] = from_fn(|point| {
            let [by_xi, by_eta] = shape_slopes(gauss_point(point));
            let [[r_xi, r_eta], [z_xi, z_eta]] = jacobian(&corners, gauss_point(point));
            let jacobian = r_xi * z_eta - r_eta * z_xi;
            let shapes = shapes(point);
            let radius = dot(&shapes, &radii);
            jacobians[point] = jacobian;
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
        let least = jacobians.into_iter().fold(f64::INFINITY, f64::min);
        let evenness = least * POINTS as f64 / jacobians.iter().sum::<f64>();
        let sound = least > 0.0 && points.iter().all(|point| point.volume > 0.0);
        sound.then_some(Self { points, volume, dilatation, evenness })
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

/// That of the least even element.
pub(super) fn least_evenness(geometry: &[Geometry]) -> f64 {
    geometry.iter().map(|element| element.evenness).fold(1.0, f64::min)
}
