//! Preparation: from tests as they were read to finished flow curves.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::curves::Dataset;

/// How tests become flow curves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PrepareSettings {
    /// The data are finished flow curves, never to be shifted or corrected.
    pub as_is: bool,
}

/// What preparation did and found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preparation {
    /// The corrections that were applied, in words.
    pub applied: Vec<String>,
}

impl Preparation {
    /// Labelled lines for a summary.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let text = if self.applied.is_empty() {
            "none: the curves were taken as they are".to_owned()
        } else {
            self.applied.join("; ")
        };
        vec![("Corrections", text)]
    }

    /// The same without any file name.
    pub fn for_sharing(self) -> Self {
        self
    }
}

/// Finishes the curves. Every layout that can be read holds flow curves already.
pub fn prepare(data: Dataset, _settings: &PrepareSettings) -> Result<(Dataset, Preparation)> {
    Ok((data, Preparation::default()))
}
