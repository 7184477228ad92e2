//! `flowstress report`, and the `--report` of other commands.

use std::path::{Path, PathBuf};

use clap::Args;
use flowstress::Result;
use flowstress::files::{self, OutputKind};
use flowstress::fit::{FittedModel, Summary};
use flowstress::report::model_page;

use crate::options::{ReplaceOption, wanted};
use crate::output;

/// Write a model's report: one HTML page that works offline and prints
#[derive(Args)]
#[command(after_help = "Example:\n  flowstress report ti64.flow -o report.html --strain 0.5")]
pub struct Report {
    /// A model file
    model: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    #[command(flatten)]
    replace: ReplaceOption,
    /// The strain at which the maps open [default: a middling one]
    #[arg(long)]
    strain: Option<f64>,
    /// Print the model's summary as JSON
    #[arg(long)]
    json: bool,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let outputs = [(&*self.output, OutputKind::Report)];
        files::check_outputs(outputs, &[&self.model], self.replace.force)?;
        let fitted = FittedModel::open(&self.model)?;
        save(&self.output, &model_page(&fitted, self.strain)?)?;
        if self.json { output::summary(&Summary::of(&fitted), true) } else { Ok(()) }
    }
}

fn save(path: &Path, page: &str) -> Result<()> {
    files::write_atomically(path, page.as_bytes())?;
    output::note(format_args!("Wrote {}. Open it in a browser.", path.display()));
    Ok(())
}

#[derive(Args)]
pub struct ReportOption {
    /// Also write the result with its figures as one HTML page
    #[arg(long = "report", value_name = "FILE.html")]
    pub page: Option<PathBuf>,
}

impl ReportOption {
    pub fn output(&self) -> Option<(&Path, OutputKind)> {
        wanted(&self.page, OutputKind::Report)
    }

    pub fn write(&self, page: impl FnOnce() -> String) -> Result<()> {
        self.page.as_ref().map_or(Ok(()), |path| save(path, &page()))
    }
}

/// What a page is about, from the files or folders that the user named.
pub fn subject(paths: &[impl AsRef<Path>]) -> String {
    let first =
        paths.first().and_then(|path| path.as_ref().file_name()).unwrap_or("Tests".as_ref());
    match paths.len() {
        0 | 1 => first.display().to_string(),
        count => format!("{} and {} more", first.display(), count - 1),
    }
}
