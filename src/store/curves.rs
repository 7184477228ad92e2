//! The schema of `curves`, an index, and of `readings`, which are binary as there can be millions.

use serde_json::Value;

use super::stored::{Stored, names, not_a, objects};
use crate::common::Result;
use crate::data::curves::{
    Corrections, Curve, LoadRecord, Point, Signals, Specimen, Stage, TestType,
};
use crate::runtime::model::Refusal;

/// One curve, without its readings.
pub struct Entry {
    name: String,
    temperature: f64,
    rate: f64,
    readings: usize,
    /// They follow the readings.
    raw_readings: usize,
    /// The length of each signal; they come last.
    signals: [usize; 5],
    thermocouple: String,
    at_nominal_rate: bool,
    test_type: TestType,
    specimen: Specimen,
    stage: Stage,
    corrections: Corrections,
    load_record: Option<LoadRecord>,
}

objects! {
    Entry {
        name: String,
        temperature: f64,
        rate: f64,
        readings: usize,
        raw_readings: usize,
        signals: [usize; 5],
        thermocouple: String,
        at_nominal_rate: bool,
        test_type: TestType,
        specimen: Specimen,
        stage: Stage,
        corrections: Corrections,
        load_record: Option<LoadRecord>,
    }
    Specimen {
        diameter: Option<f64>,
        height: Option<f64>,
        barrel_diameter: Option<f64>,
        final_height: Option<f64>,
        friction: Option<f64>,
    }
    Corrections { friction: Option<f64>, heating: bool }
    LoadRecord {
        diameter: f64,
        height: f64,
        strokes: Vec<f64>,
        forces: Vec<f64>,
        times: Option<Vec<f64>>,
    }
}

names! {
    TestType {
        Cylinder = "cylinder",
        PlaneStrain = "plane-strain",
        Tension = "tension",
        Torsion = "torsion",
    }
    Stage {
        Unstated = "unstated",
        Stroke = "stroke",
        Recorded = "recorded",
        Plastic = "plastic",
        Finished = "finished",
    }
}

/// The index and the readings.
pub fn encode(curves: &[Curve]) -> (Value, Vec<u8>) {
    let entry = |curve: &Curve| Entry {
        name: curve.name.clone(),
        temperature: curve.temperature,
        rate: curve.rate,
        readings: curve.points.len(),
        raw_readings: curve.raw.len(),
        signals: curve.signals.series().map(Vec::len),
        thermocouple: curve.signals.thermocouple.clone(),
        at_nominal_rate: curve.signals.at_nominal_rate,
        test_type: curve.test_type,
        specimen: curve.specimen,
        stage: curve.stage,
        corrections: curve.corrections,
        load_record: curve.load_record.clone(),
    };
    let index = curves.iter().map(entry).collect::<Vec<_>>().write();
    let numbers = curves.iter().flat_map(|curve| {
        let points =
            curve.points.iter().chain(&curve.raw).flat_map(|point| [point.strain, point.stress]);
        points.chain(curve.signals.series().into_iter().flatten().copied())
    });
    (index, numbers.flat_map(f64::to_le_bytes).collect())
}

pub fn decode(index: Vec<Entry>, readings: &[u8]) -> Result<Vec<Curve>, Refusal> {
    let mut rest = readings.as_chunks().0;
    let mut take = |count: usize| -> Result<Vec<f64>, Refusal> {
        let own = rest.split_off(..count).ok_or_else(|| not_a("reading"))?;
        Ok(own.iter().copied().map(f64::from_le_bytes).collect())
    };
    let curve = |entry: Entry| {
        let [points, raw] = [entry.readings, entry.raw_readings].map(|count| {
            let point = |&[strain, stress]: &[f64; 2]| Point { strain, stress };
            take(count.saturating_mul(2))
                .map(|pairs| pairs.as_chunks().0.iter().map(point).collect())
        });
        let Entry { thermocouple, at_nominal_rate, .. } = entry;
        let mut signals = Signals { thermocouple, at_nominal_rate, ..Signals::default() };
        for (series, count) in signals.series_mut().into_iter().zip(entry.signals) {
            *series = take(count)?;
        }
        Ok(Curve {
            temperature: entry.temperature,
            rate: entry.rate,
            points: points?,
            raw: raw?,
            test_type: entry.test_type,
            corrections: entry.corrections,
            load_record: entry.load_record,
            name: entry.name,
            specimen: entry.specimen,
            signals,
            stage: entry.stage,
        })
    };
    index.into_iter().map(curve).collect()
}
