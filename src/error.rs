//! What the tool layer can fail with. Each message names the place, the value and the remedy.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use crate::model::ModelError;

/// A result of the tool layer.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command could not be carried out.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}; check the path and its permissions", path.display())]
    Io {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        cause: io::Error,
    },
    /// A file holds something unusable.
    #[error("{}{}: {problem}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    Input {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: Option<usize>,
        /// The value and the remedy.
        problem: String,
    },
    /// The data hold values whose unit nothing states.
    #[error("a unit is never assumed, and nothing states these:{}", .0.iter().map(|missing| format!("\n  {missing}")).collect::<String>())]
    MissingUnits(Vec<MissingUnit>),
    /// The settings and the data together do not allow what was asked.
    #[error("{0}")]
    Request(String),
    /// A model file was refused.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// A quantity without its unit.
#[derive(Clone, Debug, Error)]
#[error("{example} in {}; give {option} {choices}", path.display())]
pub struct MissingUnit {
    /// The option that supplies it.
    pub option: &'static str,
    /// The units that it takes.
    pub choices: &'static str,
    /// The first file that lacks it.
    pub path: PathBuf,
    /// What stands there, such as "the temperature 1100".
    pub example: String,
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn in_file(path: &Path, problem: impl Into<String>) -> Self {
        Self::Input { path: path.to_owned(), line: None, problem: problem.into() }
    }

    pub(crate) fn at_line(path: &Path, line: usize, problem: impl Into<String>) -> Self {
        Self::Input { path: path.to_owned(), line: Some(line), problem: problem.into() }
    }
}

/// Returns an [`Error::Request`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        // Bound first, so that a comparison with NaN fails the requirement.
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Request(format!($($message)+)));
        }
    };
}
pub(crate) use require;
