//! From the fuzzer's bytes to a model file with a right checksum.

#[path = "../tests/support/forgery.rs"]
mod forgery;

use arbitrary::{Result, Unstructured};
use flowstress::volume::Lattice;

use crate::calls::Number;
use forgery::{Forgery, repair_checksum};

const TEMPLATE: &[u8] = include_bytes!("../tests/released/format-1/johnson-cook.flow");

/// An input with a JSON header is the file itself. Any other is a recipe for one, since changing
/// bytes at random hardly ever gives new nodes that lie on a lattice.
pub fn from_input(input: &[u8]) -> Result<Vec<u8>> {
    if input.get(8) == Some(&b'{') {
        let mut file = input.to_vec();
        repair_checksum(&mut file);
        return Ok(file);
    }
    let (recipe, mut file) = (&mut Unstructured::new(input), Forgery::of(TEMPLATE));
    for axis in 0..3 {
        if recipe.arbitrary()? {
            let lattice = lattice(recipe)?;
            file.set_axis(axis, lattice.offset, lattice.bits, &nodes(lattice, recipe)?);
        }
    }
    let stresses: [Number; 3] = recipe.arbitrary()?;
    file.set_stresses(file.shape(), &stresses.map(|stress| stress.or(100.0) as f32));
    if recipe.arbitrary()? {
        let mut description = file.json("description");
        let axis = *recipe.choose(&["strain", "rate", "temperature"])?;
        for end in ["min", "max"] {
            description["tested"][axis][end] = recipe.arbitrary::<Number>()?.or(1.0).into();
        }
        description["material"]["name"] = recipe.arbitrary::<&str>()?.into();
        file.set_json("description", &description);
    }
    Ok(file.to_bytes())
}

fn lattice(recipe: &mut Unstructured) -> Result<Lattice> {
    Ok(Lattice {
        offset: recipe.arbitrary::<Number>()?.or(1.0),
        bits: recipe.int_in_range(0..=22)?,
    })
}

/// Lattice points, as near as rounding leaves them.
fn nodes(lattice: Lattice, recipe: &mut Unstructured) -> Result<Vec<f64>> {
    let first_key = recipe.arbitrary::<Number>()?.or(1.0);
    let mut number = Lattice { offset: 0.0, ..lattice }.at_or_below(first_key);
    let count = recipe.int_in_range(2..=6)?;
    let node = |_| {
        let node = lattice.point(number);
        number += u64::from(recipe.arbitrary::<u8>()?) + 1;
        Ok(node)
    };
    (0..count).map(node).collect()
}
