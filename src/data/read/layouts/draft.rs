//! A test as a layout found it: in N, mm, MPa and s, but before its conditions and geometry are
//! settled.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::common::numeric::quantile;
use crate::data::read::labels::facts::{Degrees, Facts};
use crate::data::read::labels::terms::Sense;
use crate::data::read::labels::vocabulary::Meaning;

/// An unused channel reads outside this, in any unit.
const LIVE_READINGS: RangeInclusive<f64> = -200.0..=4000.0;
/// A reading from before the hit counts if it is within so many degrees of the first.
const SAME_START: f64 = 30.0;

/// A measured temperature.
#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// At the start of the hit. It also carries the unit.
    pub start: Degrees,
    pub values: Vec<f64>,
}

impl Channel {
    /// `None` for a channel with the constant or absurd value that marks it unused. `before` is a
    /// reading from just ahead of the hit, if there is one.
    pub fn live(
        name: &str,
        meaning: Meaning,
        mut values: Vec<f64>,
        before: Option<f64>,
    ) -> Option<Self> {
        bridge_gaps(&mut values);
        let first = *values.first()?;
        let unused = first <= 0.0 && values.iter().all(|&value| value == first);
        if unused || !values.iter().all(|value| LIVE_READINGS.contains(value)) {
            return None;
        }
        let start = quantile(values.iter().copied().take((values.len() / 100).max(1)), 0.5);
        let start = before.filter(|before| (before - start).abs() < SAME_START).unwrap_or(start);
        Some(Self { name: name.to_owned(), start: Degrees::new(start, meaning.unit), values })
    }
}

/// A slow channel has empty cells between its readings. This interpolates them, and holds the ends.
pub fn bridge_gaps(values: &mut [f64]) {
    let mut last: Option<usize> = None;
    for row in 0..values.len() {
        if values[row].is_nan() {
            continue;
        }
        let (from, first_gap) = last.map_or((values[row], 0), |last| (values[last], last + 1));
        for gap in first_gap..row {
            values[gap] = from
                + (values[row] - from) * (gap + 1 - first_gap) as f64
                    / (row + 1 - first_gap) as f64;
        }
        last = Some(row);
    }
    if let Some(last) = last {
        let held = values[last];
        values[last..].fill(held);
    }
}

/// Where something is said about a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelSource {
    Index,
    Table,
    Header,
    Sheet,
    Name,
    Form,
}

impl std::fmt::Display for LabelSource {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Index => "the index",
            Self::Table => "its table",
            Self::Header => "its header",
            Self::Sheet => "its sheet's name",
            Self::Name => "its file's name",
            Self::Form => "the form in its workbook",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub path: PathBuf,
    /// The file's name within DATA.
    pub file: String,
    /// The file and the sheet.
    pub origin: String,
    /// Empty in a text file.
    pub sheet: String,
    /// Empty if the test has none but its conditions.
    pub name: String,
    /// What is stated about it, the most particular first.
    pub labels: Vec<(LabelSource, Facts)>,
    /// Bare numbers that stand where a temperature and a rate usually do.
    pub bare: Facts,
    /// Its file's name without conditions, which tests of one series share.
    pub family: String,
    /// The names of unread columns that do not change within it, with their contents.
    pub tags: Vec<[String; 2]>,
    /// What `deformation` and `load` hold.
    pub meanings: [Meaning; 2],
    /// Strain or stroke, positive.
    pub deformation: Vec<f64>,
    /// Stress or force, positive.
    pub load: Vec<f64>,
    /// Whether the file had them negative, which means compression.
    pub negative: bool,
    /// Whether it was cut from a machine's record.
    pub is_record: bool,
    /// Whether its rate stands in its table, as in collected flow curves.
    pub is_collected: bool,
    /// What may explain a missing condition.
    pub hint: String,
    /// These have one value per reading, or none.
    pub times: Vec<f64>,
    pub rates: Vec<f64>,
    pub forces: Vec<f64>,
    pub strokes: Vec<f64>,
    pub thermocouples: Vec<Channel>,
    /// What the column of `rates` is called, such as an engineering rate.
    pub rate_sense: Option<Sense>,
    /// The controller's set point at the start of the hit.
    pub programmed: Option<Degrees>,
    /// Further hits on the same specimen.
    pub later: Vec<Draft>,
    /// Of the load after this hit.
    pub relaxation: Vec<[f64; 2]>,
}

impl Draft {
    /// What its labels say together.
    pub fn stated(&self) -> Facts {
        self.labels.iter().fold(Facts::default(), |facts, (_, more)| facts.or(more))
    }
}

/// Adds what one source says of several tests. A temperature or a rate cannot be that of them all
/// where they state different ones, and then holds only for those that state none.
pub fn label_all(tests: &mut [Draft], source: LabelSource, facts: &Facts) {
    let stated: Vec<Facts> = tests.iter().map(Draft::stated).collect();
    let differ =
        |value: fn(&Facts) -> Option<f64>| stated.iter().any(|own| value(own) != value(&stated[0]));
    let temperatures_differ = differ(|own| Some(own.temperature?.value));
    let rates_differ = differ(|own| own.rate);
    for (test, own) in tests.iter_mut().zip(&stated) {
        let mut facts = facts.clone();
        facts.temperature.take_if(|_| temperatures_differ && own.temperature.is_some());
        facts.rate.take_if(|_| rates_differ && own.rate.is_some());
        test.labels.push((source, facts));
    }
}
