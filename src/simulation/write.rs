//! A simulation as the text of files.

use std::fmt::{Display, Write};

use super::{LoadPoint, Simulation};
use crate::common::numeric::significant;

/// VTK's number for a four-node cell.
const VTK_QUAD: u8 = 9;

fn csv<const N: usize>(header: &str, rows: impl Iterator<Item = [f64; N]>) -> String {
    let line = |row: [f64; N]| row.map(|x| significant(x, 9).to_string()).join(",") + "\n";
    format!("{header}\n") + &rows.map(line).collect::<String>()
}

/// One DataArray element, on a line of its own.
fn array<T: Display>(kind: &str, name: &str, width: usize, all: impl Iterator<Item = T>) -> String {
    let mut text = format!(
        r#"<DataArray type="{kind}" Name="{name}" NumberOfComponents="{width}" format="ascii">"#
    );
    for value in all {
        let _ = write!(text, "{value} ");
    }
    text + "</DataArray>\n"
}

impl Simulation {
    /// Load against time and stroke, as CSV.
    pub fn load_csv(&self) -> String {
        let header = "time_s,stroke_mm,load_N,nominal_strain,mean_temperature_C,\
                      centre_temperature_C,surface_temperature_C";
        let row = |at: &LoadPoint| {
            let LoadPoint { time, stroke, load, nominal_strain, mean_temperature: mean, .. } = *at;
            [
                time,
                stroke,
                load,
                nominal_strain,
                mean,
                at.centre_temperature,
                at.surface_temperature,
            ]
        };
        csv(header, self.history.iter().map(row))
    }

    /// The final outline from the middle of one end to the middle of the other, as CSV.
    pub fn shape_csv(&self) -> String {
        let upper = self.outline();
        let lower = upper.iter().rev().skip(1).map(|&[r, z]| [r, -z]);
        csv("radius_mm,height_mm", upper.iter().copied().chain(lower))
    }

    /// The final fields from the axis outwards, as a VTK unstructured grid (.vtu) with the radius
    /// along x and the height along y.
    pub fn fields_vtu(&self) -> String {
        let (mesh, fields) = (&self.mesh, &self.fields);
        // The lower half mirrors the upper and shares its first row of nodes.
        let (count, shared) = (mesh.nodes.len(), mesh.columns + 1);
        let mirror = |node: usize| if node < shared { node } else { node + count - shared };
        let nodes = || (0..count).map(|node| (node, 1.0)).chain((shared..count).map(|n| (n, -1.0)));
        let vectors = |name, all: &[[f64; 2]]| {
            let mirrored =
                nodes().flat_map(|(node, side)| [all[node][0], side * all[node][1], 0.0]);
            array("Float64", name, 3, mirrored)
        };
        let scalars = |name, all: &[f64]| array("Float64", name, 1, all.iter().chain(all));
        let lower = mesh.elements.iter().flat_map(|nodes| nodes.map(mirror).into_iter().rev());
        let corners = mesh.elements.iter().flatten().copied().chain(lower);
        let remembered = [
            ("retained_strain", &fields.retained_strain),
            ("recrystallised_fraction", &fields.fraction),
            ("dynamic_fraction", &fields.dynamic_fraction),
            ("grain_size_um", &fields.grain_size),
        ];
        let cells = 2 * mesh.elements.len();
        [
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\">\n",
            "<UnstructuredGrid>\n",
            &format!("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{cells}\">\n", nodes().count()),
            "<Points>\n",
            &vectors("position_mm", &mesh.nodes),
            "</Points>\n<Cells>\n",
            &array("Int32", "connectivity", 1, corners),
            &array("Int32", "offsets", 1, (1..=cells).map(|cell| 4 * cell)),
            &array("UInt8", "types", 1, (0..cells).map(|_| VTK_QUAD)),
            "</Cells>\n<PointData>\n",
            &array("Float64", "temperature_C", 1, nodes().map(|(n, _)| fields.temperature[n])),
            &vectors("velocity_mm_per_s", &fields.velocity),
            "</PointData>\n<CellData Scalars=\"effective_strain\">\n",
            &scalars("effective_strain", &fields.strain),
            &scalars("strain_rate_per_s", &fields.rate),
            &scalars("flow_stress_MPa", &fields.stress),
            &scalars("mean_stress_MPa", &fields.mean_stress),
            &remembered
                .iter()
                .filter(|(_, all)| !all.is_empty())
                .map(|(name, all)| scalars(name, all))
                .collect::<String>(),
            &array("Int32", "range_flags", 1, fields.range_flags.iter().chain(&fields.range_flags)),
            "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n",
        ]
        .concat()
    }
}
