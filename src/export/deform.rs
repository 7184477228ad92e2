//! A model as a DEFORM flow-stress table.

use std::path::Path;

use ndarray::Axis;

use super::capabilities::Capabilities;
use super::heading::{heading, heading_with_units};
use super::plan::{TablePlan, TableSettings};
use super::settings::{ExportSettings, TABLE, UNITS};
use super::{Export, TableReport};
use crate::common::choice::Choice;
use crate::common::files::{self, OutputKind, sealed};
use crate::common::{Result, Setting, Text, require, text};
use crate::data::deform::grain::GrainRecord;
use crate::data::deform::{
    FlowStressRecord, Interpolation, KeyFile, Selection, UnitSystem, material_file,
};
use crate::data::table::Table;
use crate::runtime::model::Model;
use crate::runtime::units::{HostUnits, TimeUnit};

pub(super) const FORMAT: Capabilities = Capabilities {
    takes: &[
        TABLE,
        &[
            Setting::Interpolation,
            Setting::Into,
            Setting::Units,
            Setting::Material,
            Setting::TimeScale,
        ],
    ],
    limit: |setting| match UNITS.contains(&setting) {
        true => text![
            "DEFORM's units are set by ",
            Setting::Units.with("si"),
            " or ",
            Setting::Units.with("english")
        ],
        false => Text::default(),
    },
    ..Capabilities::table(
        "deform",
        "A DEFORM keyword file with a flow-stress table",
        OutputKind::DeformTable,
        |model, settings| {
            let settings = DeformSettings {
                table: settings.table(),
                interpolation: settings.interpolation.unwrap_or_default(),
                selection: settings.selection.clone(),
                into: settings.into.as_deref().map(KeyFile::open).transpose()?,
            };
            export(model, &settings)
        },
    )
};

/// DEFORM's maker advises 7 to 15 strains; more slow a run.
const DEFAULT_MOST_STRAINS: usize = 15;
/// What `add_guards` adds to each axis. Strain needs none below, as it starts at 0.
const GUARDS: [usize; 3] = [1, 2, 2];

/// How to write the table.
#[derive(Clone, Debug, Default)]
pub struct DeformSettings {
    /// Tolerance, window and caps.
    pub table: TableSettings,
    /// Log or linear.
    pub interpolation: Interpolation,
    /// The units (SI by default for a new file), and the material to replace in `into`.
    pub selection: Selection,
    /// The user's own file, of which only the flow-stress record changes.
    pub into: Option<KeyFile>,
}

/// DEFORM never clamps: it continues the last two nodes, down to zero stress if they fall.
fn add_guards(table: &mut Table) {
    let [strains, rates, temperatures] =
        table.axes.each_ref().map(|nodes| (nodes[0], nodes[nodes.len() - 1]));
    table.add_guard(0, 2.0 * strains.1);
    table.add_guard(1, rates.0 / 10.0);
    table.add_guard(1, rates.1 * 10.0);
    // One reading of a log table takes ln temperature, so a positive guard stays positive.
    table.add_guard(
        2,
        if temperatures.0 > 0.0 { temperatures.0 / 2.0 } else { temperatures.0 - 10.0 },
    );
    table.add_guard(2, temperatures.1 + 100.0);
}

/// Whether the outermost nodes only repeat their neighbours, as after [`add_guards`].
fn has_guards(Table { stresses, .. }: &Table) -> bool {
    stresses.shape().iter().enumerate().all(|(axis, &nodes)| {
        let layer = |node| stresses.index_axis(Axis(axis), node);
        nodes > 2 && layer(nodes - 1) == layer(nodes - 2)
    })
}

/// Whether `path` is an earlier export into the same file. Such a copy has no heading, but its
/// table has our guards, and all else in it is still in `into`.
pub(super) fn is_earlier_copy(
    ExportSettings { into, selection, .. }: &ExportSettings,
    model: &Path,
    path: &Path,
) -> bool {
    let Some(into) = into.as_ref().filter(|_| path.is_file()) else { return false };
    let model_grain = Model::open(model)
        .ok()
        .and_then(|model| model.kinetics)
        .map(|kinetics| GrainRecord::of(&kinetics));
    let compare = || -> Result<bool> {
        let (into, bytes) = (KeyFile::open(into)?, files::read(path)?);
        let copy = KeyFile::parse(path, bytes.clone())?;
        let record = copy.record(copy.material(selection)?)?;
        let rewritten = into.with_record(into.material(selection)?, &record)?;
        let rewritten = KeyFile::parse(path, rewritten)?;
        let grain = copy.grain_text(copy.material(selection)?).unwrap_or_default();
        // Constants that the user has since changed in the copy are theirs.
        let own = rewritten.grain_text(rewritten.material(selection)?).unwrap_or_default();
        let is_ours = grain == own || model_grain.is_some_and(|record| record.is_in(&grain));
        Ok(has_guards(&record.table)
            && is_ours
            && rewritten.with_grain_text(rewritten.material(selection)?, &grain)? == bytes)
    };
    compare().unwrap_or(false)
}

/// Writes the table, reads the result back, and measures it under each of DEFORM's rules.
/// The units are the selection's or the `into` file's; the time scale is the one that `model` serves.
pub fn export(model: &Model, settings: &DeformSettings) -> Result<Export> {
    let DeformSettings { interpolation, selection, into, .. } = settings;
    require!(
        into.is_some() || selection.material.is_none(),
        [Setting::Material, " chooses a material of the ", Setting::Into, " file"],
        "give that too"
    );
    let target = into
        .as_ref()
        .map(|file| file.material(selection).map(|material| (file, material)))
        .transpose()?;
    let units = match into {
        Some(file) => file.units(selection)?,
        None => selection.units.unwrap_or(UnitSystem::Si),
    };

    let mut table_settings = settings.table.clone();
    table_settings.most_nodes[0].get_or_insert(DEFAULT_MOST_STRAINS);
    let ((stress, temperature), time_scale) = (units.units(), model.volume.units().time_scale());
    let host = HostUnits::new(stress, temperature, TimeUnit::Second, time_scale)
        .expect("the model has this scale");
    let converted =
        if host == model.volume.units() { model } else { &model.clone().in_units(host) };
    let (comments, pace) = match time_scale {
        1.0 => (heading(model), String::new()),
        _ => (
            heading_with_units(converted),
            format!(", for a job run {time_scale} times faster than reality"),
        ),
    };
    let plan = TablePlan::new(converted, &table_settings, interpolation.readings(), GUARDS)?;
    let mut table = plan.table();
    add_guards(&mut table);
    let material = target.map_or(1, |(_, material)| material.number);
    let record = FlowStressRecord { material, interpolation: *interpolation, table };
    let mut bytes = match target {
        Some((file, material)) => file.with_record(material, &record)?,
        None => material_file(&model.material, &comments, units, &record),
    };
    let parsed = |bytes: &[u8]| KeyFile::parse(Path::new("the new table"), bytes.to_vec());
    let grain = model
        .kinetics
        .as_ref()
        .filter(|_| units == UnitSystem::Si && time_scale == 1.0)
        .map(GrainRecord::of);
    if let Some(grain) = &grain {
        let file = parsed(&bytes)?;
        bytes = file.with_grain_text(file.material(selection)?, &grain.to_text(material))?;
    }
    if target.is_none() {
        bytes = sealed(bytes);
    }

    let written = parsed(&bytes)?;
    let grain_text = written.grain_text(written.material(selection)?).unwrap_or_default();
    require!(
        grain.as_ref().is_none_or(|grain| grain.is_in(&grain_text)),
        "the GRNDAT record does not read back",
        "report this fault"
    );
    let usage = model.kinetics.map(|kinetics| match (grain, kinetics.initial_grain_size) {
        (None, _) => "the kinetics are left out: GRNDAT is written only in SI units and real time".to_owned(),
        (_, size) => format!(
            "GRNDAT holds the kinetics. Turn on grain mode, and set the initial grain size{}. It does not soften the stress: the uflow routine does",
            size.map_or(String::new(), |size| format!(" to {size} um"))
        ),
    });
    let table = written.record(written.material(selection)?)?.table;
    let kind = interpolation.name();
    let description = format!(
        "DEFORM {kind} table (FSTRES type {}) of material {material}, {units}{pace}",
        interpolation.fstres_type()
    );
    Ok(Export {
        bytes,
        report: TableReport {
            usage: usage.into_iter().collect(),
            ..TableReport::new(description, &table, plan.errors(&table), table_settings.tolerance)
        },
    })
}
