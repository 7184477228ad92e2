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
#[inline(always)]
fn shape_slopes([xi, eta]: [f64; 2]) -> [[f64; 4]; 2] {
    [
        CORNERS.map(|[a, b]| a * (1.0 + b * eta) / 4.0),
        CORNERS.map(|[a, b]| b * (1.0 + a * xi) / 4.0),
    ]
}

/// The derivatives of radius, then of height, by each natural coordinate.
#[inline(always)]
pub(super) fn jacobian(corners: &[[f64; 2]; 4], natural: [f64; 2]) -> [[f64; 2]; 2] {
    let slopes = shape_slopes(natural);
    let mut sums = [[0.0; 2]; 2];
    for (node, corner) in corners.iter().enumerate() {
        for (sum, coordinate) in sums.iter_mut().zip(corner) {
            *sum = [sum[0] + slopes[0][node] * coordinate, sum[1] + slopes[1][node] * coordinate];
        }
    }
    sums
}

/// One Gauss point.
#[derive(Clone, Copy, Default)]
pub(super) struct PointGeometry {
    /// Of the whole ring that it stands for, mm³.
    pub volume: f64,
    /// Of the shape functions: by radius, then by height.
    pub gradients: [[f64; 4]; 2],
    /// Nodal velocities to the [`Deviator`].
    pub deviator: [Nodal; 3],
}

/// One element.
#[derive(Clone, Copy, Default)]
pub(super) struct Geometry {
    pub points: [PointGeometry; POINTS],
    /// mm³.
    pub volume: f64,
    /// Nodal velocities to the rate of change of that volume.
    pub dilatation: Nodal,
}

/// The determinant of the [`jacobian`], and the radius, at each Gauss point.
fn areas_and_radii(corners: &[[f64; 2]; 4]) -> [[f64; 2]; POINTS] {
    from_fn(|point| {
        let [[r_xi, r_eta], [z_xi, z_eta]] = jacobian(corners, gauss_point(point));
        [r_xi * z_eta - r_eta * z_xi, dot(&shapes(point), &corners.map(|[radius, _]| radius))]
    })
}

/// Of the ring that each Gauss point stands for, mm³.
pub(super) fn volumes(corners: &[[f64; 2]; 4]) -> [f64; POINTS] {
    areas_and_radii(corners).map(|[area, radius]| TAU * radius * area)
}

/// The least Jacobian over the mean: 1 for a parallelogram, and 0 if the element is inside out.
pub(super) fn evenness(corners: &[[f64; 2]; 4]) -> f64 {
    let points = areas_and_radii(corners);
    if !points.as_flattened().iter().all(|&size| size > 0.0) {
        return 0.0;
    }
    let areas = points.map(|[area, _]| area);
    areas.into_iter().fold(f64::INFINITY, f64::min) * POINTS as f64 / areas.iter().sum::<f64>()
}

impl Geometry {
    /// Takes a new shape, which must not be inside out.
    pub fn reshape(&mut self, corners: &[[f64; 2]; 4]) {
        (self.volume, self.dilatation) = (0.0, [0.0; 8]);
        for (point, [area, radius]) in areas_and_radii(corners).into_iter().enumerate() {
            let [by_xi, by_eta] = shape_slopes(gauss_point(point));
            let [[r_xi, r_eta], [z_xi, z_eta]] = jacobian(corners, gauss_point(point));
            let (shapes, at) = (shapes(point), &mut self.points[point]);
            let (per_area, per_radius) = (1.0 / area, 1.0 / radius);
            at.volume = TAU * radius * area;
            self.volume += at.volume;
            for node in 0..4 {
                let by_r = (z_eta * by_xi[node] - z_xi * by_eta[node]) * per_area;
                let by_z = (r_xi * by_eta[node] - r_eta * by_xi[node]) * per_area;
                let (hoop, radial, axial) = (shapes[node] * per_radius, 2 * node, 2 * node + 1);
                (at.gradients[0][node], at.gradients[1][node]) = (by_r, by_z);
                at.deviator[0][radial] = -1.0 / 3.0 * (by_r + hoop);
                at.deviator[0][axial] = 2.0 / 3.0 * by_z;
                at.deviator[1][radial] = INVERSE_ROOT_3 * (by_r - hoop);
                at.deviator[2][radial] = INVERSE_ROOT_3 * by_z;
                at.deviator[2][axial] = INVERSE_ROOT_3 * by_r;
                self.dilatation[radial] += at.volume * (by_r + hoop);
                self.dilatation[axial] += at.volume * by_z;
            }
        }
    }
}
