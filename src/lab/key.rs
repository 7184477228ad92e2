//! A DEFORM table as curves, one per temperature and rate, taken as it is.

use std::path::Path;

use super::limits::impossible;
use crate::curves::{Curve, Dataset, Point};
use crate::deform::{KeyFile, Selection};
use crate::table::Table;
use crate::{Error, Result};

pub(super) fn read(
    path: &Path,
    bytes: Vec<u8>,
    selection: &Selection,
    data: &mut Dataset,
) -> Result<()> {
    let file = KeyFile::parse(path, bytes)?;
    let material = file.material(selection)?;
    let Table { axes: [strains, rates, temperatures], stresses } = file.record(material)?.table;
    let units = file.units(selection)?;
    let (stress_unit, temperature_unit) = units.units();
    let checked = |column: usize, name: &str, value: f64| match impossible(column, value) {
        Some(reason) => Err(Error::in_file(
            path,
            format!("read in {units}, the table has the {name} {value}: {reason}"),
        )),
        None => Ok(value),
    };

    if rates[0] == 0.0 {
        data.notes.push(format!(
            "{}: the rows at rate 0 are left out, as no test can run at that rate",
            super::file_name(path)
        ));
    }
    for (plane, &temperature) in stresses.outer_iter().zip(&temperatures) {
        for (row, &rate) in plane.outer_iter().zip(&rates).filter(|(_, rate)| **rate > 0.0) {
            let point = |(&strain, stress): (&f64, &f64)| {
                Ok(Point {
                    strain: checked(2, "strain", strain)?,
                    stress: checked(3, "stress (MPa)", stress * stress_unit.in_mpa())?,
                })
            };
            data.curves.push(Curve::new(
                checked(0, "temperature (C)", temperature_unit.to_celsius(temperature))?,
                checked(1, "rate", rate)?,
                strains.iter().zip(row).map(point).collect::<Result<_>>()?,
            ));
        }
    }
    if !material.name.is_empty() {
        data.material_name.get_or_insert_with(|| material.name.clone());
    }
    Ok(())
}
