//! Finds that tests which pass for one material are several, as their stresses fall into groups.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::numeric::{distinct, quantile};
use crate::data::curves::{Curve, Profile};

/// Series that differ by more than this in ln stress, condition after condition, are not one
/// material.
const OTHER_MATERIAL: f64 = 0.15;
/// The same for groups that a column of the table names.
const OTHER_LABEL: f64 = 0.1;
/// Rates within this factor are compared, allowing for a rate sensitivity of the second figure.
const NEAR_RATES: [f64; 2] = [2.0, 0.25];
/// One shared condition must differ by this much to say so.
const OTHER_MATERIAL_AT_ONCE: f64 = 0.5;
/// Without names to go by, so many of the repeated conditions must split, and this share of them.
const LEAST_SPLITS: usize = 3;
const SPLIT_SHARE: f64 = 0.75;

/// At most so many tests of one condition are compared.
const MOST_REPEATS: usize = 50;

/// A way to tell series of tests apart: each test's name for its series.
pub enum Series {
    /// The cells of a column.
    Column(Vec<String>),
    /// The names of files or sheets.
    Files(Vec<String>),
}

/// Each repeated condition's tests, with their ln stress relative to the first.
fn repeat_levels(tests: &[&Curve]) -> Vec<Vec<(usize, f64)>> {
    let (mut repeated, mut first) = (Vec::new(), 0);
    for condition in tests.chunk_by(|a, b| a.condition() == b.condition()) {
        if let Some(base) = condition.get(1).and_then(|_| Profile::of(condition[0])) {
            let level = |(offset, test): (usize, &&Curve)| {
                Some((first + offset, Profile::of(test)?.above(&base)?))
            };
            repeated
                .push(condition.iter().enumerate().take(MOST_REPEATS).filter_map(level).collect());
        }
        first += condition.len();
    }
    repeated
}

/// For each pair of series, how far they disagree wherever they meet: at one condition, or by the
/// hotter being the harder at neighbouring temperatures.
fn disagreements<'a>(
    tests: &[&Curve],
    names: &'a [String],
    repeated: &[Vec<(usize, f64)>],
) -> BTreeMap<[&'a String; 2], Vec<f64>> {
    let mut gaps: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for levels in repeated {
        for (a, b) in levels.iter().flat_map(|a| levels.iter().map(move |b| (a, b))) {
            if names[a.0] < names[b.0] {
                gaps.entry([&names[a.0], &names[b.0]]).or_default().push((a.1 - b.1).abs());
            }
        }
    }
    for (pair, names) in
        tests.windows(2).zip(names.windows(2)).filter(|(_, names)| names[0] != names[1])
    {
        let [slow, fast] = [pair[0], pair[1]];
        let ratio = fast.rate / slow.rate;
        if slow.temperature == fast.temperature && ratio > 1.0 && ratio < NEAR_RATES[0] {
            let gap =
                Profile::of(fast).zip(Profile::of(slow)).and_then(|(fast, slow)| fast.above(&slow));
            let unexplained = |gap: f64| (gap - gap.clamp(0.0, NEAR_RATES[1] * ratio.ln())).abs();
            let pair = [(&names[0]).min(&names[1]), (&names[0]).max(&names[1])];
            gaps.entry(pair).or_default().extend(gap.map(unexplained));
        }
    }
    gaps.retain(|_, gaps| !gaps.is_empty());
    let compared: BTreeSet<_> = gaps.keys().copied().collect();
    let mut colder = BTreeMap::new();
    for (index, test) in tests.iter().enumerate() {
        let Some(before) = colder.insert(test.rate.to_bits(), index) else { continue };
        let pair = [(&names[before]).min(&names[index]), (&names[before]).max(&names[index])];
        if pair[0] != pair[1] && !compared.contains(&pair) {
            let curves = Profile::of(test).zip(Profile::of(tests[before]));
            // A phase change can make the hotter test somewhat harder.
            let excess = curves
                .and_then(|(hotter, colder)| hotter.above(&colder))
                .map(|gap| gap - OTHER_MATERIAL_AT_ONCE);
            // Only the steps that go wrong tell: where series alternate, every other step is too
            // steep instead.
            excess
                .into_iter()
                .filter(|&excess| excess > 0.0)
                .for_each(|excess| gaps.entry(pair).or_default().push(OTHER_MATERIAL + excess));
        }
    }
    gaps
}

/// The first of the `series` whose groups disagree throughout.
fn by_series(
    tests: &[&Curve],
    series: impl Iterator<Item = Series>,
    repeated: &[Vec<(usize, f64)>],
) -> Option<Vec<String>> {
    let mut candidates = series.map(|series| match series {
        Series::Column(names) => (names, OTHER_LABEL),
        Series::Files(names) => (names, OTHER_MATERIAL),
    });
    let found = candidates.find(|(names, least)| {
        // The temperatures of each series' tests.
        let mut sizes: BTreeMap<&String, Vec<f64>> = BTreeMap::new();
        names
            .iter()
            .zip(tests)
            .for_each(|(name, test)| sizes.entry(name).or_default().push(test.temperature));
        let differ = |(pair, gaps): (&[&String; 2], &Vec<f64>)| {
            let least = if gaps.len() > 1 { *least } else { OTHER_MATERIAL_AT_ONCE };
            quantile(gaps.iter().copied(), 0.5) > least
                && pair.iter().all(|series| sizes[series].len() > 1)
        };
        // Series of one test, or of one temperature each, are no materials.
        let spans = sizes
            .values()
            .any(|temperatures| temperatures.iter().any(|&own| own != temperatures[0]));
        2 * sizes.len() <= tests.len()
            && (spans || !repeated.is_empty())
            && !names.iter().any(String::is_empty)
            && disagreements(tests, names, repeated).iter().any(differ)
    });
    found.map(|(names, _)| names)
}

/// Each test's material, if their stresses fall into groups. They are sorted by temperature and rate.
pub fn material_labels(
    tests: &[&Curve],
    series: impl Iterator<Item = Series>,
) -> Option<Vec<Option<String>>> {
    let repeated = repeat_levels(tests);
    if let Some(names) = by_series(tests, series, &repeated) {
        return Some(names.into_iter().map(Some).collect());
    }
    let widest_gap = |levels: &Vec<(usize, f64)>| {
        let sorted = distinct(levels.iter().map(|level| level.1));
        let widest = sorted.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        (widest[1] - widest[0] > OTHER_MATERIAL).then_some(widest[0])
    };
    let splits: Vec<_> =
        repeated.iter().filter_map(|levels| Some((levels, widest_gap(levels)?))).collect();
    if splits.len() < LEAST_SPLITS || (splits.len() as f64) < SPLIT_SHARE * repeated.len() as f64 {
        return None;
    }
    let mut labels = vec![None; tests.len()];
    for (levels, limit) in splits {
        for &(index, level) in levels {
            labels[index] = Some(if level > limit { "harder" } else { "softer" }.to_owned());
        }
    }
    Some(labels)
}
