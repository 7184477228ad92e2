//! A DEFORM table as curves, one per temperature and rate, taken as it is.

use ndarray::Axis;

use super::groups::Member;
use super::listing::{Survey, Test};
use super::sources::Input;
use crate::common::{Result, error, files, text};
use crate::data::curves::{Curve, Point, Stage};
use crate::data::deform::{KeyFile, Selection};
use crate::data::read::labels::possible::impossible;
use crate::data::read::labels::terms::Quantity;
use crate::data::read::labels::terms::Quantity::{Rate, Strain, Stress, Temperature};
use crate::data::table::Table;

/// Fewer nodes may be a table that is flat on purpose.
const LEAST_GUARDED_NODES: usize = 5;

/// Whether there were any: an outermost rate or temperature with exactly its neighbour's stresses.
fn drop_guards(Table { axes, stresses }: &mut Table) -> bool {
    let before = stresses.len();
    for (nodes, axis) in [(1, Axis(1)), (2, Axis(0))] {
        let (nodes, plane) = (&mut axes[nodes], |index: usize| stresses.index_axis(axis, index));
        let count = nodes.len();

        if count < LEAST_GUARDED_NODES {
            continue;
        }
        let kept = usize::from(plane(0) == plane(1))
            ..count - usize::from(plane(count - 1) == plane(count - 2));
        *nodes = nodes[kept.clone()].to_vec();
        stresses.slice_axis_inplace(axis, kept.into());
    }
    stresses.len() < before
}

pub fn read(
    input: &Input,
    selection: &Selection,
    survey: &mut Survey,
    members: &mut Vec<Member>,
) -> Result<()> {
    let (Input { path, name, .. }, Survey { data, tests, .. }) = (input, survey);
    let bytes = files::read(path)?;
    let source = input.source(&bytes);
    if let Some(twin) = data.sources.iter().find(|earlier| earlier.sha256 == source.sha256) {
        data.notes.push(text!["{name}: left out: a copy of ", &twin.file, ", which counts once"]);
        return Ok(());
    }
    data.is_from_solver |= members.is_empty();
    data.sources.push(source);
    let file = KeyFile::parse(path, bytes)?;
    let material = file.material(selection)?;
    let mut table = file.record(material)?.table;
    if drop_guards(&mut table) {
        data.notes.push(text!(
            "{name}: outermost nodes that only repeat their neighbours are guards against \
             DEFORM's extrapolation, and are left out"
        ));
    }
    let Table { axes: [strains, rates, temperatures], stresses } = table;
    let units = file.units(selection)?;
    let (stress_unit, temperature_unit) = units.units();
    let checked = |quantity: Quantity, name: &str, value: f64| match impossible(quantity, value) {
        Some(reason) => Err(reason
            .after(format!("read in {units}, the table has the {name} {value}"))
            .in_file(path)),
        None => Ok(value),
    };

    if rates[0] == 0.0 {
        data.notes.push(text!(
            "{name}: the rows at rate 0 are left out, as no test can run at that rate"
        ));
    }
    for (plane, &temperature) in stresses.outer_iter().zip(&temperatures) {
        for (row, &rate) in plane.outer_iter().zip(&rates).filter(|(_, rate)| **rate > 0.0) {
            let point = |(&strain, stress): (&f64, &f64)| {
                Ok(Point {
                    strain: checked(Strain, "strain", strain)?,
                    stress: checked(Stress, "stress (MPa)", stress * stress_unit.in_mpa())?,
                })
            };
            let curve = Curve::new(
                checked(Temperature, "temperature (C)", temperature_unit.to_celsius(temperature))?,
                checked(Rate, "rate", rate)?,
                strains.iter().zip(row).map(point).collect::<Result<_>>()?,
            );
            let mut test = Test::named(&curve.label());
            test.describe(&curve);
            members.push(Member::new(tests.len(), Curve { stage: Stage::Finished, ..curve }));
            tests.push(test);
        }
    }
    if !material.name.is_empty() {
        let known = data.material_name.get_or_insert_with(|| material.name.clone());
        if *known != material.name {
            return Err(error!(
                ["it holds `", &material.name, "`, but the rest of DATA `{known}`"],
                "give one material's files"
            )
            .in_file(path));
        }
    }
    Ok(())
}
