//! A field on the whole section of a compressed specimen.

use serde_json::json;

use super::axes::thinned;
use super::figure::{Axis, Panel};
use super::trace::{Shading, Trace};
use crate::common::numeric::mean;
use crate::runtime::model::Interval;
use crate::simulation::Mesh;

pub(super) const EFFECTIVE_STRAIN: &str = "Effective strain";
/// Nodes that are drawn along each side of the quarter. Contours of more take seconds.
const MOST_NODES: usize = 30;

/// At each node, the mean of the elements that meet there.
pub(super) fn at_nodes(mesh: &Mesh, of_elements: &[f64]) -> Vec<f64> {
    let mut around = vec![Vec::new(); mesh.nodes.len()];
    for (nodes, &value) in mesh.elements.iter().zip(of_elements) {
        nodes.iter().for_each(|&node| around[node].push(value));
    }
    around.into_iter().map(mean).collect()
}

/// The simulated quarter mirrored to all four, coloured by `of_nodes`. `title` must be unique in
/// its figure.
pub(super) fn section(
    title: &str,
    mesh: &Mesh,
    of_nodes: &[f64],
    shading: Shading,
    has_bar: bool,
) -> Panel {
    // Each line of nodes with its sign, from the far side through zero to the near side.
    let mirrored = |elements: usize| -> Vec<(usize, f64)> {
        let lines = thinned(&(0..=elements).collect::<Vec<_>>(), MOST_NODES);
        let far = lines[1..].iter().rev().map(|&line| (line, -1.0));
        far.chain(lines.iter().map(|&line| (line, 1.0))).collect()
    };
    let (rows, columns) = (mirrored(mesh.rows), mirrored(mesh.columns));
    let matrices = [0, 1, 2].map(|quantity| {
        let value = |(row, up): (usize, f64), (column, out): (usize, f64)| {
            let node = row * (mesh.columns + 1) + column;
            [out * mesh.nodes[node][0], up * mesh.nodes[node][1], of_nodes[node]][quantity]
        };
        rows.iter().map(|&row| columns.iter().map(|&column| value(row, column)).collect()).collect()
    });
    let [grid, contours] = Trace::field(title, matrices, shading);
    let contours = if has_bar { contours.with_colour_bar() } else { contours };
    let axes = [(0, "Radius (mm)"), (1, "Height (mm)")].map(|(axis, title)| {
        let reach = 1.06 * Interval::around(mesh.nodes.iter().map(|node| node[axis])).max;
        Axis::linear(title).with(json!({"showgrid": false, "range": [-reach, reach]}))
    });
    Panel::new(title, axes).with([grid, contours]).undistorted()
}
