//! `flowstress inspect`.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::files::{self, OutputKind};
use flowstress::lab::{self, Survey};
use flowstress::prepare::prepare;
use flowstress::report::{Inspection, inspection_page};

use crate::data_options::DataOptions;
use crate::options::{ReplaceOption, wanted};
use crate::output;
use crate::report::ReportOption;

/// Show what was read, inferred, corrected and flagged, without fitting
#[derive(Args)]
#[command(after_help = "Examples:\n  flowstress inspect gleeble/ -o curves.csv\n  flowstress \
                        inspect gleeble/ --write-manifest gleeble/tests.toml")]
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
            self.print(&Inspection::new(&data, &tests, None, &doubts))?;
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
        self.print(&Inspection::new(&data, &tests, Some(&preparation), &[]))
    }

    fn print(&self, summary: &Inspection) -> Result<()> {
        output::summary(summary, self.json)
    }
}
