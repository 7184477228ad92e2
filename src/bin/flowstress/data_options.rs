//! The options of every command that reads lab files.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::curves::Dataset;
use flowstress::lab::{self, ReadSettings};
use flowstress::prepare::PrepareSettings;

use crate::options::KeyOptions;

#[derive(Args)]
pub struct DataOptions {
    /// Tidy CSV files, DEFORM .KEY files, or folders of them
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The data are finished flow curves: shift and correct nothing
    #[arg(long)]
    as_is: bool,
    #[command(flatten)]
    key: KeyOptions,
}

impl DataOptions {
    /// Every file that will be read, so that none is overwritten.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        lab::data_files(&self.data)
    }

    pub fn prepare_settings(&self) -> Result<PrepareSettings> {
        Ok(PrepareSettings { as_is: self.as_is })
    }

    pub fn read(&self) -> Result<Dataset> {
        lab::read(&self.data, &ReadSettings { key: self.key.selection() })
    }
}
