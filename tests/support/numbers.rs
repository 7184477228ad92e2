//! Sequences and averages, for the tests and the benchmarks.
#![allow(dead_code, reason = "each program uses its own part")]

/// Evenly spaced values, with both ends exact.
pub fn linear(first: f64, last: f64, count: usize) -> Vec<f64> {
    let inner = |index: usize| first + (last - first) * index as f64 / (count - 1) as f64;
    (0..count - 1).map(inner).chain([last]).collect()
}

/// Values in constant ratio, with both ends exact.
pub fn geometric(first: f64, last: f64, count: usize) -> Vec<f64> {
    let inner = linear(first.ln(), last.ln(), count).into_iter().map(f64::exp);
    [first].into_iter().chain(inner.take(count - 1).skip(1)).chain([last]).collect()
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
