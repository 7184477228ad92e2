//! The mesh of a quarter of the section.

use serde::Serialize;

use super::{Cylinder, Stop, element};
use crate::common::Result;
use crate::common::numeric::interpolate;

/// Elements start this much taller than wide, since the test flattens them.
const TALLNESS: f64 = 1.5;
/// At the die's edge, where the flow is sharpest and the side folds, elements are smaller than the
/// mean by these shares, in width and in height.
const GRADING: [f64; 2] = [0.4, 0.6];

/// A grid of quadrilaterals, from the axis outwards and from the mid-plane up to the die.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mesh {
    /// Elements along the radius.
    pub columns: usize,
    /// Elements along half the height.
    pub rows: usize,
    /// Radius and height above the mid-plane in mm, with the shape `[rows + 1][columns + 1]`.
    pub nodes: Vec<[f64; 2]>,
    /// Each element's nodes, anticlockwise, with the shape `[rows][columns]`.
    pub elements: Vec<[usize; 4]>,
}

impl Mesh {
    /// A grid of about `elements` elements.
    pub fn new(specimen: Cylinder, elements: usize) -> Self {
        let columns_per_row = TALLNESS * specimen.diameter / specimen.height;
        let rows = ((elements as f64 / columns_per_row).sqrt().round() as usize).max(2);
        let columns = ((elements as f64 / rows as f64).round() as usize).max(2);
        let radius = specimen.diameter / 2.0;
        Self::within(columns, rows, &[[radius, specimen.height / 2.0], [radius, 0.0]], 1.0)
    }

    /// A grid between the axis and a side that descends from the die's edge to the mid-plane.
    /// With a `bend` of 1 rows divide the side by its length; with 0 they are level.
    pub(super) fn within(columns: usize, rows: usize, side: &[[f64; 2]], bend: f64) -> Self {
        let (radii, heights): (Vec<f64>, Vec<f64>) = side.iter().map(|&[r, z]| (r, z)).unzip();
        let mut arcs = vec![0.0];
        for (index, pair) in side.windows(2).enumerate() {
            let [outwards, down] = [0, 1].map(|axis| pair[1][axis] - pair[0][axis]);
            arcs.push(arcs[index] + down.hypot(bend * outwards));
        }
        let graded = |axis: usize, index: usize, count: usize| {
            let even = index as f64 / count as f64;
            even + GRADING[axis] * even * (1.0 - even)
        };
        let node = |index: usize| {
            let out = graded(0, index % (columns + 1), columns);
            let up = graded(1, index / (columns + 1), rows);
            let arc = (1.0 - up) * arcs[arcs.len() - 1];
            let on_axis = up * heights[0];
            let on_side = if up == 0.0 { 0.0 } else { interpolate(&arcs, &heights, arc) };
            [out * interpolate(&arcs, &radii, arc), on_axis + out * (on_side - on_axis)]
        };
        let nodes_of = |index: usize| {
            let first = index + index / columns;
            [first, first + 1, first + columns + 2, first + columns + 1]
        };
        Self {
            columns,
            rows,
            nodes: (0..(rows + 1) * (columns + 1)).map(node).collect(),
            elements: (0..rows * columns).map(nodes_of).collect(),
        }
    }

    /// Where an element's nodes are.
    pub fn corners(&self, element: usize) -> [[f64; 2]; 4] {
        self.elements[element].map(|node| self.nodes[node])
    }

    /// Of each Gauss point, mm³.
    pub(super) fn volumes(&self) -> Vec<f64> {
        (0..self.elements.len()).flat_map(|index| element::volumes(&self.corners(index))).collect()
    }

    /// That of the least even element, from 1 down to 0, unless one is inside out.
    pub(super) fn evenness(&self) -> Result<f64, Stop> {
        (0..self.elements.len()).try_fold(1.0, |least: f64, index| {
            let corners = self.corners(index);
            let ([radius, height], evenness) = (corners[2], element::evenness(&corners));
            (evenness > 0.0)
                .then_some(least.min(evenness))
                .ok_or(Stop::MeshDistorted { radius, height })
        })
    }

    /// The nodes on the axis.
    pub fn axis(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.nodes.len()).step_by(self.columns + 1)
    }

    /// The nodes on the mid-plane.
    pub fn mid_plane(&self) -> impl Iterator<Item = usize> + use<> {
        0..=self.columns
    }

    /// The nodes of the surface: from the axis along the end face, then down the side.
    pub fn surface(&self) -> Vec<usize> {
        let width = self.columns + 1;
        let side = (0..self.rows).rev().map(|row| row * width + self.columns);
        (self.rows * width..self.nodes.len()).chain(side).collect()
    }

    /// The element under each edge of the [`surface`](Self::surface).
    pub(super) fn surface_elements(&self) -> Vec<usize> {
        let side = (1..=self.rows).rev().map(|row| row * self.columns - 1);
        (self.elements.len() - self.columns..self.elements.len()).chain(side).collect()
    }
}
