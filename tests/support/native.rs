//! Compiles real C and Fortran programs against the library that cargo built for this test run.

use std::path::PathBuf;

use super::{Folder, repository, succeed};

#[derive(Clone, Copy, Debug)]
pub enum Linkage {
    Shared,
    Static,
}

/// Where cargo put libflowstress: beside the running test.
pub fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// The arguments that link a program to the library.
pub fn link_arguments(linkage: Linkage) -> Vec<String> {
    let folder = library_folder().display().to_string();
    match linkage {
        Linkage::Shared => {
            // The old kind of run path outranks cargo's LD_LIBRARY_PATH, which may hold a stale library.
            let run_path = format!("-Wl,--disable-new-dtags,-rpath,{folder}");
            vec![format!("-L{folder}"), "-lflowstress".into(), run_path]
        }
        Linkage::Static => {
            vec![format!("{folder}/libflowstress.a"), "-lpthread".into(), "-ldl".into()]
        }
    }
}

/// Builds `sources` (paths in the repository) into a program in `folder`. Warnings fail.
pub fn compile(folder: &Folder, sources: &[&str], flags: &[&str], linkage: Linkage) -> PathBuf {
    let is_c = sources[0].ends_with(".c");
    let program = folder.path(&format!("{}_{linkage:?}", if is_c { "c" } else { "fortran" }));
    succeed(
        folder
            .command(if is_c { "cc" } else { "gfortran" })
            .args([
                if is_c { "-std=c11" } else { "-std=f2018" },
                "-O1",
                "-Wall",
                "-Wextra",
                "-Werror",
            ])
            .args(flags)
            .arg("-I")
            .arg(repository().join("include"))
            .args(sources.iter().map(|source| repository().join(source)))
            .args(link_arguments(linkage))
            .args(["-lm", "-o"])
            .arg(&program),
    );
    program
}
