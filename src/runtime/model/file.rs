//! The `.flow` file: a safetensors container with a version and a checksum. See docs/model-file.md.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::ops;
use std::path::{Path, PathBuf};

use safetensors::tensor::{Metadata, TensorView};
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{Corrections, Material, Model, Range};
use crate::runtime::kinetics::Kinetics;
use crate::runtime::volume::{Axis, Lattice, Volume};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

const VERSION_KEY: &str = "flowstress_format";
/// What follows the eight bytes of header length in every model file, up to the version number.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"flowstress_format":""#;
const LENGTH_BYTES: usize = 8;
const MAX_FILE_BYTES: u64 = 1 << 30;
const AXIS_NAMES: [&str; 3] = ["strain", "rate", "temperature"];

/// Named bytes that ride along in a model file, and that evaluation does not need.
pub type Attachments = BTreeMap<String, Vec<u8>>;

/// A model file that could not be opened.
#[derive(Debug, Error)]
#[error("cannot open the model {}: {refusal}", path.display())]
pub struct ModelError {
    /// The path that was tried.
    pub path: PathBuf,
    /// Why it failed.
    pub refusal: Refusal,
}

/// Why a file is not a usable model.
#[derive(Debug, Error)]
pub enum Refusal {
    /// The operating system's refusal.
    #[error("{0}; check the path and its permissions")]
    Unreadable(#[from] io::Error),
    /// Some other kind of file.
    #[error("it is not a flowstress model; give the .flow file that a fit wrote")]
    Foreign,
    /// The file's format version.
    #[error(
        "it has format version {0}, and this release reads up to version {FORMAT_VERSION}; \
         upgrade flowstress"
    )]
    Newer(u32),
    /// The name of a kind of law, or of another choice, that this release does not have.
    #[error("it was made by a newer release, as `{0}` is unknown to this one; upgrade flowstress")]
    UnknownKind(String),
    /// Cut short, altered or inconsistent.
    #[error("it is damaged ({0}); copy it again in binary mode, or fit it again")]
    Damaged(String),
}

fn damaged(reason: impl ToString) -> Refusal {
    Refusal::Damaged(reason.to_string())
}

#[derive(Serialize, Deserialize)]
struct Description {
    material: Material,
    tested: Range,
    #[serde(default)]
    corrections: Corrections,
    kinetics: Option<Kinetics>,
    lattices: [Lattice; 3],
}

pub(super) fn encode(model: &Model, attachments: &Attachments) -> Vec<u8> {
    let axes = model.volume.axes();
    let description = Description {
        material: model.material.clone(),
        tested: model.tested,
        corrections: model.corrections,
        kinetics: model.kinetics,
        lattices: axes.each_ref().map(Axis::lattice),
    };
    let description = serde_json::to_vec(&description).expect("plain data serialises");
    let stresses: Vec<u8> = model.volume.stresses().flat_map(f32::to_le_bytes).collect();
    let nodes: [Vec<u8>; 3] =
        axes.each_ref().map(|axis| axis.nodes().iter().flat_map(|x| x.to_le_bytes()).collect());

    let mut tensors = vec![
        ("stress", Dtype::F32, stress_shape(axes), &stresses[..]),
        ("checksum", Dtype::U32, vec![1], &[0; 4]),
        ("description", Dtype::U8, vec![description.len()], &description),
    ];
    for (name, bytes) in AXIS_NAMES.into_iter().zip(&nodes) {
        tensors.push((name, Dtype::F64, vec![bytes.len() / 8], bytes));
    }
    for (name, bytes) in attachments {
        tensors.push((name, Dtype::U8, vec![bytes.len()], bytes));
    }
    let views = tensors.into_iter().map(|(name, dtype, shape, bytes)| {
        (name, TensorView::new(dtype, shape, bytes).expect("shapes come from the data"))
    });
    // One key only: the order of several would differ from run to run.
    let metadata = HashMap::from([(VERSION_KEY.to_owned(), FORMAT_VERSION.to_string())]);
    let mut bytes = safetensors::serialize(views, Some(metadata)).expect("the header is small");

    let place =
        Container::parse(&bytes).and_then(|container| container.place("checksum", Dtype::U32));
    let place = place.expect("the container was just written");
    let checksum = checksum_around(&bytes, &place);
    bytes[place].copy_from_slice(&checksum);
    bytes
}

pub(super) fn open(path: &Path, names: &[&str]) -> Result<(Model, u32, Attachments), ModelError> {
    read(path).and_then(|bytes| decode(&bytes, names)).map_err(|refusal| ModelError {
        // Solvers run in scratch folders, so a relative path would not say where we looked.
        path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        refusal,
    })
}

/// Reads the file into memory, once its first bytes and its size have passed. A mapping would
/// crash a running job if the file were overwritten.
fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(64).read_to_end(&mut bytes)?;
    version(&bytes)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(damaged(format!("it has {size} bytes, and no model exceeds {MAX_FILE_BYTES}")));
    }
    bytes.try_reserve_exact(size as usize).map_err(io::Error::from)?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Both formats have the same container and volume.
fn version(start: &[u8]) -> Result<u32, Refusal> {
    let header = start.get(LENGTH_BYTES..).unwrap_or_default();
    let Some(rest) = header.strip_prefix(SIGNATURE) else {
        let cut_short = start.is_empty() || !header.is_empty() && SIGNATURE.starts_with(header);
        return Err(if cut_short { damaged("it is empty or cut short") } else { Refusal::Foreign });
    };
    let digits = rest.split(|&byte| byte == b'"').next().unwrap_or_default();
    match String::from_utf8_lossy(digits).parse() {
        Ok(version @ 1..=FORMAT_VERSION) => Ok(version),
        Ok(version) if version > FORMAT_VERSION => Err(Refusal::Newer(version)),
        _ => Err(damaged("its format version is unreadable")),
    }
}

fn decode(bytes: &[u8], names: &[&str]) -> Result<(Model, u32, Attachments), Refusal> {
    let container = Container::parse(bytes)?;
    let place = container.place("checksum", Dtype::U32)?;
    if checksum_around(bytes, &place) != bytes[place] {
        return Err(damaged("its checksum does not match, so it was altered"));
    }
    let tensor = |name: &str, dtype| container.place(name, dtype).map(|place| &bytes[place]);

    let Description { material, tested, corrections, kinetics, lattices } =
        serde_json::from_slice(tensor("description", Dtype::U8)?).map_err(damaged)?;
    if !tested.intervals().iter().all(|interval| interval.min <= interval.max) {
        return Err(damaged("its tested range is upside down"));
    }
    kinetics.as_ref().map_or(Ok(()), Kinetics::check).map_err(damaged)?;
    let axis = |index: usize| {
        let nodes = numbers(tensor(AXIS_NAMES[index], Dtype::F64)?, f64::from_le_bytes)?;
        Axis::new(lattices[index], nodes).map_err(damaged)
    };
    let axes = [axis(0)?, axis(1)?, axis(2)?];
    let stresses = numbers(tensor("stress", Dtype::F32)?, f32::from_le_bytes)?;
    if container.metadata.info("stress").is_none_or(|info| info.shape != stress_shape(&axes)) {
        return Err(damaged("its stresses do not have the shape of its axes"));
    }
    let volume = Volume::new(axes, &stresses).map_err(damaged)?;

    let attachments = names
        .iter()
        .filter_map(|&name| Some((name.to_owned(), tensor(name, Dtype::U8).ok()?.to_vec())))
        .collect();
    Ok((Model { material, tested, corrections, kinetics, volume }, version(bytes)?, attachments))
}

fn stress_shape(axes: &[Axis; 3]) -> Vec<usize> {
    axes.iter().rev().map(|axis| axis.nodes().len()).collect()
}

/// A lack of memory is an error here, where `collect` would abort the host.
fn numbers<T, const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> T) -> io::Result<Vec<T>> {
    let mut numbers = Vec::new();
    numbers.try_reserve_exact(bytes.len() / N)?;
    numbers.extend(bytes.as_chunks().0.iter().copied().map(read));
    Ok(numbers)
}

/// CRC-32 of the whole file but the checksum's own bytes.
fn checksum_around(bytes: &[u8], place: &ops::Range<usize>) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[..place.start]);
    hasher.update(&bytes[place.end..]);
    hasher.finalize().to_le_bytes()
}

/// A safetensors header whose sizes all agree with the file's.
struct Container {
    data_start: usize,
    metadata: Metadata,
}

impl Container {
    fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let (header_bytes, metadata) = SafeTensors::read_metadata(bytes).map_err(|_| {
            damaged(format!(
                "its header does not describe its {} bytes, so it was cut short or altered",
                bytes.len()
            ))
        })?;
        Ok(Self { data_start: LENGTH_BYTES + header_bytes, metadata })
    }

    fn place(&self, name: &str, dtype: Dtype) -> Result<ops::Range<usize>, Refusal> {
        let info = self.metadata.info(name).filter(|info| info.dtype == dtype);
        let (start, end) = info.ok_or_else(|| damaged(format!("it has no `{name}`")))?.data_offsets;
        Ok(self.data_start + start..self.data_start + end)
    }
}
