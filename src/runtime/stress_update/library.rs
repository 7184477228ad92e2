//! Finds the model that belongs to a solver's material name, and keeps it for the whole job.

use std::path::{Path, PathBuf};
use std::{env, fs};

use once_cell::race::OnceBox;
use thiserror::Error;

use super::process_lock::ProcessLock;
use crate::runtime::model::{Model, ModelError};
use crate::runtime::units::HostUnits;

/// Names one model for a job with one material; with `_NAME` appended, that of one material.
const MODEL_VARIABLE: &str = "FLOWSTRESS_MODEL";
/// Names a folder of NAME.flow files.
const FOLDER_VARIABLE: &str = "FLOWSTRESS_DIR";

/// More can only come from constants that vary from point to point, and would fill the memory.
const MAX_ENTRIES: usize = 256;

/// Why a material has no model.
#[derive(Debug, Error)]
pub enum FindError {
    /// The file that was chosen is unusable.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// No file was found.
    #[error(
        "no model for the material {name}: tried {tried}; set {MODEL_VARIABLE}_{} to the model \
         file's full path",
        variable_suffix(name)
    )]
    Missing {
        /// The material.
        name: String,
        /// The paths.
        tried: String,
    },
    /// It is not clear which file is meant.
    #[error("{0}")]
    Ambiguous(String),
}

/// The models of a job. Each is loaded once, however many threads ask first; after that,
/// [`loaded`](Self::loaded) gives it without a lock. A child that is forked at any moment finds
/// each entry whole or absent.
#[derive(Default)]
pub struct Library<M = Model> {
    first: OnceBox<Entry<M>>,
    loading: ProcessLock,
}

struct Entry<M> {
    /// As the host wrote it, padding included.
    asked: Box<[u8]>,
    units: HostUnits,
    source: Source,
    model: M,
    next: OnceBox<Entry<M>>,
}

struct Source {
    name: String,
    path: PathBuf,
    /// Whether the material's name chose the path.
    is_by_name: bool,
}

impl<M: From<Model>> Library<M> {
    /// An empty library.
    pub const fn new() -> Self {
        Self { first: OnceBox::new(), loading: ProcessLock::new() }
    }

    #[inline]
    fn entries(&self) -> impl Iterator<Item = &Entry<M>> {
        std::iter::successors(self.first.get(), |entry| entry.next.get())
    }

    /// The model, if [`find`](Self::find) has loaded it.
    #[inline]
    pub fn loaded(&self, name: &[u8], units: HostUnits) -> Option<&M> {
        let entry = self.entries().find(|entry| entry.units == units && *entry.asked == *name);
        entry.map(|entry| &entry.model)
    }

    /// The model of a material, whose name may be padded with blanks and is taken from after its
    /// last `@`. The first of these that exists is used:
    ///
    /// 1. the variable `FLOWSTRESS_MODEL_NAME`;
    /// 2. `NAME.flow`, in any letter case, in the folder `FLOWSTRESS_DIR`;
    /// 3. the variable `FLOWSTRESS_MODEL`;
    /// 4. `NAME.flow` beside `fallback`, then in the current folder;
    /// 5. `fallback`.
    ///
    /// The third and the fifth serve one name only, so a misspelt material cannot get another's model.
    /// The one call that loads a model also returns its path.
    pub fn find(
        &self,
        name: &[u8],
        units: HostUnits,
        fallback: Option<&Path>,
    ) -> Result<(&M, Option<&Path>), FindError> {
        let _alone = self.loading.lock();
        if let Some(model) = self.loaded(name, units) {
            return Ok((model, None));
        }
        let text = String::from_utf8_lossy(name);
        let plain = text.rsplit('@').next().unwrap_or_default().trim_matches([' ', '\0']);
        let source = Source::of(plain.to_uppercase(), fallback)?;
        self.entries().try_for_each(|entry| entry.source.check_apart_from(&source))?;
        if self.entries().count() >= MAX_ENTRIES {
            return Err(FindError::Ambiguous(format!(
                "the job asks for more than {MAX_ENTRIES} combinations of material, units and \
                 time scale; give each material one set of constants for all temperatures"
            )));
        }
        let model = Model::open(&source.path)?.in_units(units).into();
        let entry = Entry { asked: name.into(), units, source, model, next: OnceBox::new() };
        let end = self.entries().last().map_or(&self.first, |last| &last.next);
        let entry = end.get_or_init(|| Box::new(entry));
        Ok((&entry.model, Some(&entry.source.path)))
    }
}

impl Source {
    fn of(name: String, fallback: Option<&Path>) -> Result<Self, FindError> {
        let variable =
            |key: &str| env::var_os(key).filter(|path| !path.is_empty()).map(PathBuf::from);
        let found = |path: &Path, is_by_name| {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            Ok(Self { name: name.clone(), path, is_by_name })
        };
        let (file, mut tried) = (format!("{name}.flow"), Vec::new());
        let mut look_in = |folder: &Path| {
            tried.push(folder.join(&file).display().to_string());
            in_any_case(folder, &file)
        };

        if let Some(path) = variable(&format!("{MODEL_VARIABLE}_{}", variable_suffix(&name))) {
            return found(&path, true);
        }
        if let Some(folder) = variable(FOLDER_VARIABLE) {
            if !folder.is_dir() {
                return found(&folder.join(&file), true);
            }
            if let Some(path) = look_in(&folder)? {
                return found(&path, true);
            }
        }
        if let Some(path) = variable(MODEL_VARIABLE) {
            return found(&path, false);
        }
        let current = env::current_dir().ok();
        for folder in fallback.and_then(Path::parent).into_iter().chain(current.as_deref()) {
            if let Some(path) = look_in(folder)? {
                return found(&path, true);
            }
        }
        match fallback {
            Some(path) if path.exists() => found(path, false),
            _ => {
                tried.extend(fallback.map(|path| path.display().to_string()));
                tried.dedup();
                Err(FindError::Missing { name, tried: tried.join(", ") })
            }
        }
    }

    fn check_apart_from(&self, other: &Self) -> Result<(), FindError> {
        let real = |source: &Self| fs::canonicalize(&source.path).ok();
        if self.name == other.name
            || (self.is_by_name && other.is_by_name)
            || real(self) != real(other)
        {
            return Ok(());
        }
        let unnamed = if other.is_by_name { &self.name } else { &other.name };
        Err(FindError::Ambiguous(format!(
            "the materials {} and {} would both get the model {}; set {MODEL_VARIABLE}_{} to the \
             model of {unnamed}",
            self.name,
            other.name,
            self.path.display(),
            variable_suffix(unnamed)
        )))
    }
}

/// Solvers turn names into capitals, so a file's own spelling cannot be known.
fn in_any_case(folder: &Path, file: &str) -> Result<Option<PathBuf>, FindError> {
    let (entries, wanted) =
        (fs::read_dir(folder).into_iter().flatten().flatten(), file.to_uppercase());
    let mut paths = entries
        .filter(|entry| entry.file_name().to_string_lossy().to_uppercase() == wanted)
        .map(|entry| entry.path());
    match (paths.next(), paths.next()) {
        (Some(one), Some(other)) => Err(FindError::Ambiguous(format!(
            "{} and {} differ only in letter case; rename one",
            one.display(),
            other.display()
        ))),
        (path, _) => Ok(path),
    }
}

fn variable_suffix(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
