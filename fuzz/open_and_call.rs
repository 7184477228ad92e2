//! Opens a model file through the C ABI, then makes every call on it. `scripts/fuzz` runs this.
#![no_main]

mod calls;
mod files;

use std::ffi::CString;

use arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(file) = files::from_input(input) else { return };
    // From the input's other end, so that a mutation seldom changes both the file and the calls.
    let reversed: Vec<u8> = input.iter().rev().copied().collect();
    let Ok(host) = Unstructured::new(&reversed).arbitrary::<calls::Host>() else { return };
    let path = std::env::temp_dir().join(format!("fuzzed-{}.flow", std::process::id()));
    std::fs::write(&path, file).unwrap();
    host.run(&CString::new(path.to_str().unwrap()).unwrap());
    std::fs::remove_file(path).unwrap();
});
