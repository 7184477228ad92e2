//! The mesh of a quarter of the section.

use serde::Serialize;

use super::Specimen;

/// Elements start this much taller than wide, since the test flattens them.
const TALLNESS: f64 = 1.5;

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
    /// An even grid of about `elements` elements.
    pub fn new(specimen: Specimen, elements: usize) -> Self {
        let columns_per_row = TALLNESS * specimen.diameter / specimen.height;
        let rows = ((elements as f64 / columns_per_row).sqrt().round() as usize).max(2);
        let columns = ((elements as f64 / rows as f64).round() as usize).max(2);
        let node = |index: usize| {
            let (row, column) = (index / (columns + 1), index % (columns + 1));
            [
                specimen.diameter / 2.0 * (column as f64 / columns as f64),
                specimen.height / 2.0 * (row as f64 / rows as f64),
            ]
        };
        let element = |index: usize| {
            let first = index + index / columns;
            [first, first + 1, first + columns + 2, first + columns + 1]
        };
        Self {
            columns,
            rows,
            nodes: (0..(rows + 1) * (columns + 1)).map(node).collect(),
            elements: (0..rows * columns).map(element).collect(),
        }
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
