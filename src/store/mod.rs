//! What the tool keeps in a model file beside the volume, and its schema. See docs/model-file.md.

mod curves;
mod format_1;
mod law;
mod record;
mod stored;

use std::path::Path;

use serde_json::Value;
use stored::{Stored, field};

use crate::common::{Result, files};
use crate::fit::model::corrections_of;
use crate::fit::{FittedModel, Law};
use crate::runtime::model::{Attachments, Model, ModelError, Refusal};

/// The attachments that hold JSON, and the one that is binary.
const JSON_PARTS: [&str; 3] = ["law", "record", "curves"];
const READINGS: &str = "readings";

fn assemble(
    mut model: Model,
    version: u32,
    attachments: &Attachments,
) -> Result<FittedModel, Refusal> {
    let bytes = |name: &str| {
        attachments.get(name).ok_or_else(|| Refusal::Damaged(format!("it has no `{name}`")))
    };
    let mut parts = Value::Null;
    for name in JSON_PARTS {
        parts[name] = serde_json::from_slice(bytes(name)?)
            .map_err(|cause| Refusal::Damaged(format!("`{name}`: {cause}")))?;
    }
    if version == 1 {
        format_1::migrate(&mut parts);
    }
    let law: Law = field(&parts, "law")?;
    law.check().map_err(|fault| Refusal::Damaged(format!("its law has {fault}")))?;
    let curves = curves::decode(field(&parts, "curves")?, bytes(READINGS)?)?;
    if version == 1 && !curves.is_empty() {
        model.corrections = corrections_of(&curves);
    }
    Ok(FittedModel { model, law, record: field(&parts, "record")?, curves })
}

impl FittedModel {
    /// Reads and checks a model file, with everything in it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, names) = (path.as_ref(), [&JSON_PARTS[..], &[READINGS]].concat());
        let (model, version, attachments) = Model::open_with_attachments(path, &names)?;
        let refused = |refusal| ModelError { path: path.to_owned(), refusal };
        Ok(assemble(model, version, &attachments).map_err(refused)?)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (index, readings) = curves::encode(&self.curves);
        let json = [self.law.write(), self.record.write(), index]
            .map(|part| part.to_string().into_bytes());
        let parts = JSON_PARTS.into_iter().zip(json).chain([(READINGS, readings)]);
        self.model.to_bytes(&parts.map(|(name, bytes)| (name.to_owned(), bytes)).collect())
    }

    /// Writes its file. A failure leaves any earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_atomically(path.as_ref(), &self.to_bytes())
    }
}
