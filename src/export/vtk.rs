//! The whole volume as a binary rectilinear grid in VTK's legacy format, for ParaView and its kin.

use std::fmt::Write;
use std::path::Path;

use ndarray::Array3;

use super::capabilities::Capabilities;
use super::cards::read_back;
use super::heading::heading_with_units;
use super::plan::{TablePlan, TableSettings};
use super::settings::UNITS;
use super::{Export, TableReport};
use crate::common::files::{OutputKind, sealed};
use crate::common::{Result, Setting, error};
use crate::data::table::{Rule, Table};
use crate::runtime::model::Model;

pub(super) const FORMAT: Capabilities = Capabilities {
    takes: &[UNITS],
    limit: |_| "the whole volume is written as it is".into(),
    if_short: || "refine the volume with `tabulate`".into(),
    ..Capabilities::table(
        "vtk",
        "The whole volume as a .vtk grid, for ParaView",
        OutputKind::VtkGrid,
        |model, _| export(model),
    )
};

/// The y axis is log10 rate, along which VTK interpolates linearly.
const READINGS: &[[Rule; 3]] = &[[Rule::Linear, Rule::LogCoordinate, Rule::Linear]];
const AXES: [&str; 3] = ["X", "Y", "Z"];

/// Refuses the extensions of VTK's XML formats: viewers choose their reader by the extension.
pub(super) fn check_name(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["vtr", "vti", "vts", "vtu", "vtp"].iter().any(|&xml| extension == xml) {
        return Err(error!(
            "viewers would take it for XML",
            ["give ", Setting::Output, " a name that ends in .vtk"]
        )
        .in_file(path));
    }
    Ok(())
}

/// x is strain, y is log10 rate and z is temperature. The points hold the stress, and `tested`:
/// 1 within the tested range. Rate 0 has no logarithm; it is drawn a decade below the next rate.
pub fn export(model: &Model) -> Result<Export> {
    let (units, settings) = (model.volume.units(), TableSettings::default());
    let plan = TablePlan::new(model, &settings, READINGS, [0; 3])?;
    let nodes = model.volume.axes().each_ref().map(|axis| axis.nodes());
    let mut coordinates: [Vec<f64>; 3] = std::array::from_fn(|axis| {
        nodes[axis].iter().map(|&x| units.conversions()[axis].to_host(x)).collect()
    });
    if coordinates[1][0] == 0.0 {
        coordinates[1][0] = coordinates[1][1] / 10.0;
    }
    coordinates[1].iter_mut().for_each(|rate| *rate = rate.log10());

    let [strains, rates, temperatures] = nodes.map(<[f64]>::len);
    let count = strains * rates * temperatures;
    let (stress_unit, temperature_unit, time_unit) = units.names();
    let axes = format!(
        "x = strain, y = log10 of rate in 1/{time_unit}, z = temperature in {temperature_unit}"
    );
    let heading = heading_with_units(model);
    let mut bytes = Vec::with_capacity(5 * count + (1 << 16));
    bytes.extend(
        format!(
            "# vtk DataFile Version 3.0\nflowstress: {axes}\nBINARY\nDATASET RECTILINEAR_GRID\n"
        )
        .bytes(),
    );
    bytes.extend(format!("FIELD FieldData 1\ndescription 1 {} string\n", heading.len()).bytes());
    heading.iter().for_each(|line| write_string(&mut bytes, line));
    let mut text = format!("\nDIMENSIONS {strains} {rates} {temperatures}\n");
    for (name, values) in AXES.iter().zip(&coordinates) {
        let _ = writeln!(text, "{name}_COORDINATES {} double", values.len());
        bytes.extend(std::mem::replace(&mut text, "\n".to_owned()).bytes());
        bytes.extend(values.iter().flat_map(|value| value.to_be_bytes()));
    }
    bytes.extend(
        format!(
            "\nPOINT_DATA {count}\nSCALARS stress_{stress_unit} float 1\nLOOKUP_TABLE default\n"
        )
        .bytes(),
    );
    let scale = units.stress_per_mpa();
    model
        .volume
        .stresses()
        .for_each(|stress| bytes.extend(((f64::from(stress) * scale) as f32).to_be_bytes()));
    bytes.extend(format!("\nFIELD FieldData 1\ntested 1 {count} unsigned_char\n").bytes());
    let tested = model.tested.intervals();
    for &temperature in nodes[2] {
        for &rate in nodes[1] {
            let inside = tested[1].contains(rate) && tested[2].contains(temperature);
            bytes.extend(
                nodes[0].iter().map(|&strain| u8::from(inside && tested[0].contains(strain))),
            );
        }
    }
    bytes.push(b'\n');

    let table = read_back(read(&bytes, [strains, rates, temperatures]))?;
    let usage =
        vec![format!("{axes}."), "Scale z by about 0.005 to see the whole grid.".to_owned()];
    let description = format!("VTK rectilinear grid of the volume, in {units}");
    let report = TableReport::new(description, &table, plan.errors(&table), settings.tolerance);
    Ok(Export { bytes: sealed(bytes), report: TableReport { usage, ..report } })
}

/// A string is its length and its bytes. The length's two leading bits, 10, say that it takes 16 bits.
fn write_string(bytes: &mut Vec<u8>, text: &str) {
    let kept = &text.as_bytes()[..text.len().min(0x3fff)];
    bytes.extend((0x8000 | kept.len() as u16).to_be_bytes());
    bytes.extend(kept);
}

fn read(bytes: &[u8], counts: [usize; 3]) -> Option<Table> {
    let mut rest = bytes;
    // The user's words hold no line end, so they cannot pass for a marker.
    let mut after = |marker: String, size: usize| {
        let start = rest.windows(marker.len()).position(|window| window == marker.as_bytes())?
            + marker.len();
        let data;
        (data, rest) = rest[start..].split_at_checked(size)?;
        Some(data)
    };
    let mut axes: [Vec<f64>; 3] = Default::default();
    for ((nodes, name), count) in axes.iter_mut().zip(AXES).zip(counts) {
        let data = after(format!("\n{name}_COORDINATES {count} double\n"), 8 * count)?;
        nodes.extend(data.as_chunks().0.iter().map(|&value| f64::from_be_bytes(value)));
    }
    axes[1].iter_mut().for_each(|rate| *rate = 10f64.powf(*rate));
    let data = after("\nLOOKUP_TABLE default\n".to_owned(), 4 * counts.iter().product::<usize>())?;
    let stresses =
        data.as_chunks().0.iter().map(|&value| f64::from(f32::from_be_bytes(value))).collect();
    Some(Table {
        axes,
        stresses: Array3::from_shape_vec((counts[2], counts[1], counts[0]), stresses).ok()?,
    })
}
