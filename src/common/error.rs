//! What the tool layer can fail with. An error holds its place, setting, value and remedy as data.

use std::fmt::{self, Display, Formatter};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use thiserror::Error;

use super::setting::Setting;
use super::text::{Text, text};
use crate::runtime::model::ModelError;

/// A result of the tool layer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done.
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
    /// The data or the settings do not allow what was asked.
    #[error("{0}")]
    Invalid(Box<Fault>),
    /// The data hold values whose unit nothing states. Each fault's setting supplies one unit.
    #[error("a unit is never assumed, and nothing states these:{}", .0.iter().map(|fault| format!("\n  {fault}")).collect::<String>())]
    MissingUnits(Vec<Fault>),
    /// A model file was refused.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// What is wrong, where, and what to do about it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The file at fault, if one is.
    pub path: Option<PathBuf>,
    /// Counted from 1.
    pub line: Option<usize>,
    /// The setting at fault, or else the first that the remedy names.
    pub setting: Option<Setting>,
    /// The setting's or the cell's value that was refused.
    pub value: Option<String>,
    /// What is wrong.
    pub problem: Text,
    /// What to do.
    pub remedy: Text,
}

impl Fault {
    /// One that has no place.
    pub fn new(problem: impl Into<Text>, remedy: impl Into<Text>) -> Self {
        let (problem, remedy): (Text, Text) = (problem.into(), remedy.into());
        let setting = problem.mentions().chain(remedy.mentions()).next().map(|at| at.setting);
        Self { setting, problem, remedy, ..Self::default() }
    }

    /// The problem and the remedy, without the place.
    pub fn text(&self) -> Text {
        text![&self.problem, "; ", &self.remedy]
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(path) = &self.path {
            let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
            write!(out, "{}{line}: ", path.display())?;
        }
        self.text().fmt(out)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Invalid(Box::new(fault))
    }
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    /// The same error with its fault changed, if it has one.
    pub(crate) fn amended(mut self, change: impl FnOnce(&mut Fault)) -> Self {
        if let Self::Invalid(fault) = &mut self {
            change(fault);
        }
        self
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.amended(|fault| fault.path = Some(path.to_owned()))
    }

    pub(crate) fn at_line(self, path: &Path, line: usize) -> Self {
        self.in_file(path).amended(|fault| fault.line = Some(line))
    }

    pub(crate) fn with_value(self, value: impl Display) -> Self {
        self.amended(|fault| fault.value = Some(value.to_string()))
    }

    /// Puts `context` before the problem.
    pub(crate) fn after(self, context: impl Into<Text>) -> Self {
        self.amended(|fault| fault.problem = context.into().and(&fault.problem))
    }
}

impl Setting {
    /// The error that this setting cannot have `value`.
    pub(crate) fn refuse(self, value: impl Display, remedy: impl Into<Text>) -> Error {
        Error::from(Fault::new(text![self, " is {value}"], remedy)).with_value(value)
    }

    /// Refuses `value` unless the condition `holds`.
    pub(crate) fn require(
        self,
        holds: bool,
        value: impl Display,
        remedy: impl Into<Text>,
    ) -> Result<()> {
        if holds { Ok(()) } else { Err(self.refuse(value, remedy)) }
    }

    /// Refuses a value outside `range`. `unit` follows the numbers in the remedy.
    pub(crate) fn check<T>(self, value: T, range: RangeInclusive<T>, unit: &str) -> Result<()>
    where
        T: Display + PartialOrd,
    {
        let remedy = format!("give it from {} to {}{unit}", range.start(), range.end());
        self.require(range.contains(&value), value, remedy)
    }
}

/// An [`Error::Invalid`] from a problem and a remedy, each one part or a list of parts as in `text!`.
macro_rules! error {
    ($problem:tt, $remedy:tt $(,)?) => {
        $crate::Error::from($crate::Fault::new(
            $crate::common::text::text!($problem),
            $crate::common::text::text!($remedy),
        ))
    };
}

/// Returns that error unless the condition holds.
macro_rules! require {
    ($condition:expr, $problem:tt, $remedy:tt $(,)?) => {
        // Bound first, so that a comparison with NaN fails the requirement.
        let holds: bool = $condition;
        if !holds {
            return Err($crate::common::error::error!($problem, $remedy));
        }
    };
}
pub(crate) use error;
pub(crate) use require;
