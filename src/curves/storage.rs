//! Curves as bytes of a model file: a JSON index, and the readings as binary, as there can be millions.

use serde::{Deserialize, Serialize};

use super::{Corrections, Curve, LoadRecord, Point, TestType};

#[derive(Serialize, Deserialize)]
struct Entry {
    temperature: f64,
    rate: f64,
    readings: usize,
    test_type: TestType,
    corrections: Corrections,
    load_record: Option<LoadRecord>,
}

/// The index and the readings.
pub(crate) fn encode(curves: &[Curve]) -> (Vec<u8>, Vec<u8>) {
    let entry = |curve: &Curve| Entry {
        temperature: curve.temperature,
        rate: curve.rate,
        readings: curve.points.len(),
        test_type: curve.test_type,
        corrections: curve.corrections,
        load_record: curve.load_record.clone(),
    };
    let index = serde_json::to_vec(&curves.iter().map(entry).collect::<Vec<_>>());
    let points = curves.iter().flat_map(|curve| &curve.points);
    let readings = points.flat_map(|point| [point.strain, point.stress]).flat_map(f64::to_le_bytes);
    (index.expect("plain data serialises"), readings.collect())
}

pub(crate) fn decode(index: &[u8], readings: &[u8]) -> Result<Vec<Curve>, String> {
    let index: Vec<Entry> = serde_json::from_slice(index)
        .map_err(|cause| format!("its curves are unreadable: {cause}"))?;
    let mut rest = readings.as_chunks().0.as_chunks().0;
    let point = |&[strain, stress]: &[[u8; 8]; 2]| Point {
        strain: f64::from_le_bytes(strain),
        stress: f64::from_le_bytes(stress),
    };
    let curve = |Entry { temperature, rate, readings, test_type, corrections, load_record }| {
        let own = rest.split_off(..readings).ok_or("its curves have too few readings")?;
        Ok(Curve {
            temperature,
            rate,
            points: own.iter().map(point).collect(),
            test_type,
            corrections,
            load_record,
        })
    };
    index.into_iter().map(curve).collect()
}
