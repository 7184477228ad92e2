//! `flowstress info`, `tabulate` and `share`: commands on a model that is already fitted.

use std::path::PathBuf;

use clap::Args;
use flowstress::Result;
use flowstress::files::{self, OutputKind};
use flowstress::fit::{FittedModel, Summary};

use crate::options::{MaterialOptions, ReplaceOption, VolumeOptions};
use crate::output;

/// Describe a model: its name, tested range, method and errors
#[derive(Args)]
#[command(after_help = "Example:\n  flowstress info ti64.flow")]
pub struct Info {
    /// A model file
    model: PathBuf,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let fitted = FittedModel::open(&self.model)?;
        output::notes(&fitted.record.notes);
        output::summary(&Summary::of(&fitted), self.json)
    }
}

/// Rebuild a model's volume with another range or tolerance, without training again
///
/// Options that are not given keep the model's own values.
#[derive(Args)]
#[command(after_help = "Example:\n  flowstress tabulate ti64.flow --tolerance 0.1 -o fine.flow")]
pub struct Tabulate {
    /// A model file
    model: PathBuf,
    /// The model file to write; it may be the same one
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    material: MaterialOptions,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    volume: VolumeOptions,
}

impl Tabulate {
    pub fn run(self, invocation: Option<Vec<String>>) -> Result<()> {
        // The new model keeps the law and the curves, so it may take the place of the old one.
        let protected: [PathBuf; 0] = [];
        files::check_outputs([(&*self.output, OutputKind::Model)], &protected, self.replace.force)?;
        let mut fitted = FittedModel::open(&self.model)?;
        let settings = self.volume.over(&fitted.record.settings.volume);
        output::with_progress(|progress| fitted.retabulate(settings, progress))?;
        self.material.apply(&mut fitted.model.material);
        fitted.record.commands.extend(invocation.filter(|words| words.len() > 1));
        fitted.save(&self.output)?;
        output::summary(&Summary::of(&fitted), self.json)
    }
}

/// Copy a model without its measured curves and file names; the copy evaluates identically
#[derive(Args)]
#[command(after_help = "Example:\n  flowstress share ti64.flow -o for-customer.flow")]
pub struct Share {
    /// A model file
    model: PathBuf,
    /// The copy to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    material: MaterialOptions,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Share {
    pub fn run(self) -> Result<()> {
        let outputs = [(&*self.output, OutputKind::Model)];
        files::check_outputs(outputs, &[&self.model], self.replace.force)?;
        let mut copy = FittedModel::open(&self.model)?.for_sharing();
        self.material.apply(&mut copy.model.material);
        copy.save(&self.output)?;
        output::summary(&Summary::of(&copy), self.json)
    }
}
