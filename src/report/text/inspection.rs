//! The list of tests that `inspect` prints.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::row;
use crate::Error;
use crate::common::Text;
use crate::common::numeric::significant;
use crate::common::text::counted;
use crate::data::curves::{Dataset, Source};
use crate::data::prepare::Preparation;
use crate::data::read::tests::listing::{Leg, Test};

/// A folder's files usually share their doubt.
const SHOWN_DOUBTS: usize = 5;

/// Every test, with what preparation did or what stands in its way.
#[derive(Serialize)]
pub struct Inspection<'a> {
    material: Option<&'a str>,
    curves: usize,
    sources: &'a [Source],
    tests: &'a [Test],
    notes: &'a [Text],
    preparation: Option<&'a Preparation>,
    doubts: Vec<String>,
}

impl<'a> Inspection<'a> {
    /// `preparation` is absent while there are `doubts`.
    pub fn new(
        data: &'a Dataset,
        tests: &'a [Test],
        preparation: Option<&'a Preparation>,
        doubts: &[Error],
    ) -> Self {
        Self {
            material: data.material_name.as_deref(),
            curves: data.curves.len(),
            sources: &data.sources,
            tests,
            notes: &data.notes,
            preparation,
            doubts: doubts.iter().map(Error::to_string).collect(),
        }
    }

    /// The tests and their later legs, without the columns that all of them leave empty.
    fn write_tests(&self, out: &mut Formatter) -> fmt::Result {
        let number = |value: f64| significant(value, 4).to_string();
        let cells = |test: &Test| {
            let (read, specimen) = (test.readings.as_ref(), test.specimen);
            let condition = |value: Option<f64>| {
                value
                    .map(|value| significant(value, 6).to_string())
                    .or(test.excluded.is_none().then(|| "?".to_owned()))
            };
            [
                Some(test.name.clone()),
                condition(test.temperature),
                condition(test.rate),
                read.map(|read| read.count.to_string()),
                read.map(|read| format!("{:.3}-{:.3}", read.strain.min, read.strain.max)),
                read.map(|read| number(read.peak_stress)),
                test.test_type.map(|kind| kind.to_string()),
                specimen
                    .diameter
                    .zip(specimen.height)
                    .map(|(d, h)| format!("{} x {}", number(d), number(h))),
                read.and_then(|read| {
                    read.temperature.map(|span| format!("{:.0}-{:.0}", span.min, span.max))
                }),
                read.map(|read| read.thermocouple.clone()),
                test.material.clone(),
                test.excluded.clone(),
            ]
            .map(|cell| cell.unwrap_or_default().replace(char::is_control, " "))
        };
        let titles = [
            "Test",
            "C",
            "1/s",
            "Readings",
            "Strain",
            "Peak MPa",
            "Type",
            "Size mm",
            "Measured C",
            "From",
            "Material",
            "Left out",
        ];
        let with_legs = |test: &Test| {
            let leg = |leg: &Leg| {
                let mut row = Test::default();
                row.describe(&leg.curve);
                (row.name, row.excluded) =
                    (format!("  after {}", leg.start), Some("a later leg".to_owned()));
                cells(&row)
            };
            [cells(test)].into_iter().chain(test.legs.iter().map(leg)).collect::<Vec<_>>()
        };
        let rows: Vec<_> = self.tests.iter().flat_map(with_legs).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let columns = (0..titles.len()).filter_map(|column| {
            Some((column, width(column).filter(|&width| width > 0)?.max(titles[column].len())))
        });
        let columns: Vec<(usize, usize)> = columns.collect();
        for row in [titles.map(String::from)].iter().chain(&rows) {
            let line: String = columns
                .iter()
                .map(|&(column, width)| format!("{:width$}  ", row[column]))
                .collect();
            writeln!(out, "{}", line.trim_end())?;
        }
        writeln!(out)
    }
}

impl Display for Inspection<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_tests(out)?;
        self.material.iter().try_for_each(|name| row(out, "Material", name))?;
        row(
            out,
            "Data",
            format_args!(
                "{} from {}",
                counted(self.curves, "curve"),
                counted(self.sources.len(), "file")
            ),
        )?;
        let (shown, rest) = self.doubts.split_at(self.doubts.len().min(SHOWN_DOUBTS));
        let more = (!rest.is_empty())
            .then(|| format!("and {} more, which the JSON form lists", rest.len()));
        let doubts: Vec<Text> = shown.iter().cloned().chain(more).map(Text::from).collect();
        for (label, lines) in [("Notes", self.notes), ("Doubts", &doubts)] {
            for (index, line) in lines.iter().enumerate() {
                row(out, if index == 0 { label } else { "" }, line)?;
            }
        }
        self.preparation
            .iter()
            .flat_map(|preparation| preparation.rows())
            .try_for_each(|(label, text)| row(out, label, text))
    }
}
