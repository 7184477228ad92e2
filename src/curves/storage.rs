//! Curves as bytes of a model file: a JSON index, and the readings as binary, as there can be millions.

use serde::{Deserialize, Serialize};

use super::{Corrections, Curve, LoadRecord, Point, Signals, Specimen, Stage, TestType};

#[derive(Serialize, Deserialize)]
struct Entry {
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

/// The index and the readings.
pub(crate) fn encode(curves: &[Curve]) -> (Vec<u8>, Vec<u8>) {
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
    let index = serde_json::to_vec(&curves.iter().map(entry).collect::<Vec<_>>());
    let numbers = curves.iter().flat_map(|curve| {
        let points =
            curve.points.iter().chain(&curve.raw).flat_map(|point| [point.strain, point.stress]);
        points.chain(curve.signals.series().into_iter().flatten().copied())
    });
    (index.expect("plain data serialises"), numbers.flat_map(f64::to_le_bytes).collect())
}

pub(crate) fn decode(index: &[u8], readings: &[u8]) -> Result<Vec<Curve>, String> {
    let index: Vec<Entry> = serde_json::from_slice(index)
        .map_err(|cause| format!("its curves are unreadable: {cause}"))?;
    let mut rest = readings.as_chunks().0;
    let mut take = |count: usize| -> Result<Vec<f64>, String> {
        let own = rest.split_off(..count).ok_or("its curves have too few readings")?;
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
