//! The tool's attachments to a model file: the law, the record of the fit, and the curves.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::FittedModel;
use crate::curves::storage;
use crate::law::Law;
use crate::model::{Attachments, Model, ModelError, Refusal};
use crate::{Result, files};

const NAMES: [&str; 4] = ["law", "record", "curves", "readings"];

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("plain data serialises")
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<T, String> {
    serde_json::from_slice(bytes).map_err(|cause| format!("its fit is unreadable: {cause}"))
}

fn assemble(model: Model, attachments: &Attachments) -> std::result::Result<FittedModel, String> {
    let [law, record, index, readings] =
        NAMES.map(|name| attachments.get(name).ok_or(format!("it has no `{name}`")));
    let law: Law = from_json(law?)?;
    law.check().map_err(|fault| format!("its law has {fault}"))?;
    Ok(FittedModel {
        model,
        law,
        record: from_json(record?)?,
        curves: storage::decode(index?, readings?)?,
    })
}

/// The checksum has held, so a choice with an unknown name was written so: by a newer release.
/// serde tells that case from others by its words alone.
fn refusal(reason: String) -> Refusal {
    match reason.split_once("unknown variant `").and_then(|(_, rest)| rest.split_once('`')) {
        Some((name, _)) => Refusal::UnknownKind(name.to_owned()),
        None => Refusal::Damaged(reason),
    }
}

impl FittedModel {
    /// Reads and checks a model file, with everything in it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (model, attachments) = Model::open_with_attachments(&path, &NAMES)?;
        let refused =
            |reason| ModelError { path: path.as_ref().to_owned(), refusal: refusal(reason) };
        Ok(assemble(model, &attachments).map_err(refused)?)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (index, readings) = storage::encode(&self.curves);
        let contents = [to_json(&self.law), to_json(&self.record), index, readings];
        self.model.to_bytes(&NAMES.map(String::from).into_iter().zip(contents).collect())
    }

    /// Writes its file. A failure leaves any earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_atomically(path.as_ref(), &self.to_bytes())
    }
}
