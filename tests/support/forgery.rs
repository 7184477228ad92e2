//! Model files with a right checksum around any contents. The fuzzer shares this file.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

/// Makes the checksum right, if the bytes are a container that has one.
pub fn repair_checksum(file: &mut [u8]) -> Option<()> {
    let (header_bytes, header) = SafeTensors::read_metadata(file).ok()?;
    let start = 8 + header_bytes + header.info("checksum")?.data_offsets.0;
    let (before, rest) = file.split_at_mut(start);
    let (checksum, after) = rest.split_first_chunk_mut()?;
    *checksum = crc32fast::hash(&[before, after].concat()).to_le_bytes();
    Some(())
}

/// The tensors of a model file, to be changed at will.
#[derive(Clone)]
pub struct Forgery(HashMap<String, (Dtype, Vec<usize>, Vec<u8>)>, HashMap<String, String>);

impl Forgery {
    pub fn of(file: &[u8]) -> Self {
        let parts = |(name, view): (String, TensorView)| {
            (name, (view.dtype(), view.shape().to_vec(), view.data().to_vec()))
        };
        let metadata = SafeTensors::read_metadata(file).unwrap().1.metadata().clone().unwrap();
        Self(
            SafeTensors::deserialize(file).unwrap().tensors().into_iter().map(parts).collect(),
            metadata,
        )
    }

    pub fn bytes(&self, name: &str) -> &[u8] {
        &self.0[name].2
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(self.bytes(name)).unwrap()
    }

    pub fn set_json(&mut self, name: &str, value: &serde_json::Value) {
        let bytes = value.to_string().into_bytes();
        self.0.insert(name.to_owned(), (Dtype::U8, vec![bytes.len()], bytes));
    }

    pub fn set_axis(&mut self, axis: usize, offset: f64, bits: u32, nodes: &[f64]) {
        let mut description = self.json("description");
        description["lattices"][axis] = serde_json::json!({ "offset": offset, "bits": bits });
        self.set_json("description", &description);
        let bytes = nodes.iter().flat_map(|node| node.to_le_bytes()).collect();
        let name = ["strain", "rate", "temperature"][axis];
        self.0.insert(name.to_owned(), (Dtype::F64, vec![nodes.len()], bytes));
    }

    /// The shape that the axes give the stresses.
    pub fn shape(&self) -> [usize; 3] {
        ["temperature", "rate", "strain"].map(|name| self.0[name].1[0])
    }

    /// Repeats `pattern` until the shape is full.
    pub fn set_stresses(&mut self, shape: [usize; 3], pattern: &[f32]) {
        let stresses = pattern.iter().cycle().take(shape.iter().product());
        let bytes = stresses.flat_map(|stress| stress.to_le_bytes()).collect();
        self.0.insert("stress".to_owned(), (Dtype::F32, shape.to_vec(), bytes));
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let views = self.0.iter().map(|(name, (dtype, shape, bytes))| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });

        let mut file = safetensors::serialize(views, Some(self.1.clone())).unwrap();
        repair_checksum(&mut file).unwrap();
        file
    }
}
