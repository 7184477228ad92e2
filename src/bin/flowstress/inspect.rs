//! `flowstress inspect`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use clap::Args;
use flowstress::curves::{Dataset, Source};
use flowstress::files::{self, OutputKind};
use flowstress::lab::{self, Leg, Survey, Test};
use flowstress::numeric::significant;
use flowstress::prepare::{Preparation, prepare};
use flowstress::report::inspection_page;
use flowstress::text::counted;
use flowstress::{Error, Result};
use serde::Serialize;

use crate::data_options::DataOptions;
use crate::options::{ReplaceOption, wanted};
use crate::output::{self, row};
use crate::report::ReportOption;

/// A folder's files usually share their doubt.
const SHOWN_DOUBTS: usize = 5;

/// Show what was read, inferred, corrected and flagged, without fitting
#[derive(Args)]
#[command(
    after_help = "Examples:\n  flowstress inspect gleeble/ -o curves.csv\n  flowstress inspect gleeble/ \
         --write-manifest gleeble/tests.toml"
)]
pub struct Inspect {
    #[command(flatten)]
    data: DataOptions,
    /// Write the prepared curves as tidy CSV; fitting it equals fitting DATA
    #[arg(short, long, value_name = "CSV")]
    output: Option<PathBuf>,
    /// Write a list of the tests, to fill in and keep with DATA: TOML, or CSV if its name ends so
    #[arg(long, value_name = "FILE")]
    write_manifest: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportOption,
    #[command(flatten)]
    replace: ReplaceOption,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let outputs = [
            wanted(&self.output, OutputKind::Curves),
            wanted(&self.write_manifest, OutputKind::Manifest),
            self.report.output(),
        ];
        files::check_outputs(
            outputs.into_iter().flatten(),
            &self.data.files()?,
            self.replace.force,
        )?;
        let settings = self.data.prepare_settings()?;
        let Survey { data, mut tests, doubts, .. } = self.data.survey()?;
        if let Some(path) = &self.write_manifest {
            lab::write_manifest(path, &tests)?;
            output::note(format_args!("Wrote {}.", path.display()));
        }
        if !doubts.is_empty() {
            self.print(&Summary::new(&data, &tests, None, &doubts))?;
            // The manifest is the way to settle doubts, so they do not fail the run that writes it.
            if self.write_manifest.is_some() && self.output.is_none() {
                return Ok(());
            }
            return doubts.into_iter().next().map_or(Ok(()), Err);
        }
        let (data, preparation) = prepare(data, &settings)?;
        for test in &mut tests {
            if let Some(index) = test.curve {
                test.describe(&data.curves[index]);
            }
        }
        if let Some(path) = &self.output {
            files::write_atomically(path, lab::tidy_text(&data).as_bytes())?;
            output::note(format_args!("Wrote {}.", path.display()));
        }
        let name = data.material_name.clone().unwrap_or_else(|| self.data.subject());
        self.report.write(|| inspection_page(&name, &data, &preparation))?;
        self.print(&Summary::new(&data, &tests, Some(&preparation), &[]))
    }

    fn print(&self, summary: &Summary) -> Result<()> {
        output::summary(summary, self.json)
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    material: Option<&'a str>,
    curves: usize,
    sources: &'a [Source],
    tests: &'a [Test],
    notes: &'a [String],
    preparation: Option<&'a Preparation>,
    doubts: Vec<String>,
}

impl<'a> Summary<'a> {
    fn new(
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

impl Display for Summary<'_> {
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
        let more =
            (!rest.is_empty()).then(|| format!("and {} more, which --json lists", rest.len()));
        let doubts: Vec<String> = shown.iter().cloned().chain(more).collect();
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
