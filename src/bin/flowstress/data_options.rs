//! The options of every command that reads lab files.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::curves::Dataset;
use flowstress::fit::{FitSettings, Prepared};
use flowstress::lab::{self, Survey};
use flowstress::prepare::PrepareSettings;
use flowstress::report::labelled;

use crate::output;
use crate::prepare_options::PrepareOptions;
use crate::read_options::ReadOptions;

#[derive(Args)]
pub struct DataOptions {
    /// Instrument exports, tables, workbooks or DEFORM .KEY files, or folders of them
    #[arg(required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    preparing: PrepareOptions,
}

impl DataOptions {
    /// Every file that will be read.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        Ok(lab::data_files(&self.data)?
            .into_iter()
            .chain(self.reading.settings().manifest)
            .collect())
    }

    /// What the data are called on a page.
    pub fn subject(&self) -> String {
        crate::report::subject(&self.data)
    }

    pub fn prepare_settings(&self) -> Result<PrepareSettings> {
        self.preparing.settings()
    }

    pub fn read(&self) -> Result<Dataset> {
        lab::read(&self.data, &self.reading.settings())
    }

    /// Reads and prepares the tests, and tells what was done and found.
    pub fn prepared(&self, settings: &FitSettings) -> Result<Prepared> {
        let prepared = Prepared::new(self.read()?, settings)?;
        output::notes(&prepared.data.notes);
        prepared
            .preparation
            .rows()
            .iter()
            .for_each(|(label, text)| output::note(labelled(label, text)));
        Ok(prepared)
    }

    pub fn survey(&self) -> Result<Survey> {
        lab::survey(&self.data, &self.reading.settings())
    }
}
