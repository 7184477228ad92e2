//! Generates the C header into the build's output folder. `scripts/update-header` copies it to
//! include/, and a test compares the two.

use std::env;
use std::path::PathBuf;

/// Everything that the header declares. Naming files keeps cargo and the network out of the build.
const SOURCES: [&str; 3] = [
    "src/runtime/ffi/mod.rs",
    "src/runtime/model/range.rs",
    "src/runtime/stress_update/tangent.rs",
];

fn main() {
    for path in ["cbindgen.toml", "src/runtime/ffi", SOURCES[1], SOURCES[2]] {
        println!("cargo::rerun-if-changed={path}");
    }
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let builder = SOURCES
        .iter()
        .fold(cbindgen::Builder::new().with_config(config), |b, source| b.with_src(source));
    let header =
        PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("flowstress.h");
    builder.generate().expect("the C ABI parses").write_to_file(header);
}
