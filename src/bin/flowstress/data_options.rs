//! The options of every command that reads lab files.

use std::path::PathBuf;

use clap::Args;
use flowstress::curves::Dataset;
use flowstress::lab::{self, Survey};
use flowstress::prepare::PrepareSettings;
use flowstress::{Error, Result, files};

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
    /// Refuses outputs that would replace each other, an input, or another of the lab's files.
    pub fn check_outputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> Result<()> {
        let inputs = self.files()?;
        files::check_outputs(outputs.clone(), &inputs)?;
        // `-o *.csv` hands the first of the wildcard's files to -o, and the rest to DATA.
        let is_swallowed = |output: &&PathBuf| {
            let is_like = |input: &PathBuf| {
                input.parent() == output.parent() && input.extension() == output.extension()
            };
            let is_ours = |bytes: Vec<u8>| {
                bytes.is_empty()
                    || bytes.starts_with(lab::tidy_text(&Dataset::default()).as_bytes())
            };
            self.data.iter().any(is_like)
                && output.extension().is_some()
                && output.is_file()
                && !files::read(output).is_ok_and(is_ours)
        };
        match outputs.into_iter().find(is_swallowed) {
            None => Ok(()),
            Some(output) => Err(Error::Request(format!(
                "{} looks like one more file of DATA, and would be lost; give the output another name, or delete it first",
                output.display()
            ))),
        }
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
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

    pub fn survey(&self) -> Result<Survey> {
        lab::survey(&self.data, &self.reading.settings())
    }
}
