//! Real C and Fortran programs against the shared and the static library.

mod support;

use std::collections::BTreeMap;

use support::native::{Linkage, compile};
use support::{Folder, known_model, repository, succeed};

const MODULE: &str = "fortran_examples/flowstress.f90";
const HEADER: &str = include_str!("../include/flowstress.h");

#[test]
fn the_committed_header_is_the_generated_one() {
    assert!(
        HEADER == include_str!(concat!(env!("OUT_DIR"), "/flowstress.h")),
        "run scripts/update-header"
    );
}

#[test]
fn the_fortran_module_has_the_headers_constants() {
    let constants = |text: &str| -> BTreeMap<String, i32> {
        let words: Vec<&str> =
            text.split([' ', '\n', ',', '=']).filter(|word| !word.is_empty()).collect();
        let named = words.windows(2).filter(|pair| pair[0].starts_with("FLOWSTRESS_"));
        named.filter_map(|pair| Some((pair[0].to_owned(), pair[1].parse().ok()?))).collect()
    };
    let module = std::fs::read_to_string(repository().join(MODULE)).unwrap();
    assert_eq!(constants(&module), constants(HEADER));
    assert!(constants(HEADER).len() > 25);
}

#[test]
fn the_example_programs_print_what_rust_and_the_command_line_get() {
    let folder = Folder::with_model();
    let numbers = |text: String| -> Vec<f64> {
        text.lines()
            .last()
            .unwrap()
            .split([' ', ','])
            .filter_map(|word| word.parse().ok())
            .collect()
    };
    let response = known_model().model.volume.eval(0.3, 2.5, 1012.0);
    let expected = [response.stress, response.by_strain, response.by_rate, response.by_temperature];
    assert_eq!(
        numbers(folder.run("eval model.flow --strain 0.3 --rate 2.5 --temperature 1012"))[3..7],
        expected
    );
    for sources in [&["examples/lookup.c"][..], &[MODULE, "fortran_examples/lookup.f90"]] {
        for linkage in [Linkage::Shared, Linkage::Static] {
            let mut program = folder.command(compile(&folder, sources, &[], linkage));
            assert_eq!(
                numbers(succeed(program.args(["model.flow", "0.3", "2.5", "1012"]))),
                expected
            );
        }
    }
}

#[test]
fn c_callers_get_the_contract_from_many_threads() {
    let folder = Folder::with_model();
    for linkage in [Linkage::Shared, Linkage::Static] {
        let program = compile(&folder, &["tests/callers/contract.c"], &["-pthread"], linkage);
        let output = succeed(folder.command(program).args(["model.flow", "curves.csv", "32"]));
        assert_eq!(output, format!("flowstress {}\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn valgrind_finds_no_bad_access_and_no_leak() {
    let folder = Folder::with_model();
    let program = compile(&folder, &["tests/callers/contract.c"], &["-pthread"], Linkage::Shared);
    let checks =
        ["--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"];
    let output = succeed(folder.command("valgrind").args(checks).arg(program).args([
        "model.flow",
        "curves.csv",
        "2",
    ]));
    assert!(output.starts_with("flowstress"));
}

#[test]
fn fortran_callers_get_the_contract_from_many_threads() {
    let folder = Folder::with_model();
    for linkage in [Linkage::Shared, Linkage::Static] {
        let flags = ["-fopenmp", "-ffpe-trap=invalid,zero,overflow"];
        let program = compile(&folder, &[MODULE, "tests/callers/contract.f90"], &flags, linkage);
        assert_eq!(succeed(&mut folder.command(program)), "all held\n");
    }
}

#[test]
fn c_callers_get_the_stress_update() {
    let folder = Folder::with_model();
    let program = compile(&folder, &["tests/callers/update.c"], &[], Linkage::Shared);
    let mut valgrind = folder.command("valgrind");
    assert_eq!(
        succeed(valgrind.arg("--error-exitcode=9").arg(program).arg("model.flow")),
        "all held\n"
    );

    let example = compile(&folder, &["examples/stress_update.c"], &[], Linkage::Static);
    let output = succeed(folder.command(example).args(["model.flow", "2", "1012"]));
    let last: Vec<f64> =
        output.lines().last().unwrap().split(' ').map(|x| x.parse().unwrap()).collect();
    let stress = known_model().model.volume.stress(last[0], 2.0, 1012.0);
    approx::assert_relative_eq!(last[1], stress, max_relative = 1e-4);
    approx::assert_relative_eq!(last[3], 0.9 * stress * 2.0, max_relative = 1e-3);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn no_call_trips_a_hosts_floating_point_traps() {
    assert_holds("tests/callers/traps.c");
}

#[test]
fn a_child_forked_during_a_load_can_load_too() {
    assert_holds("tests/callers/fork.c");
}

fn assert_holds(source: &str) {
    let folder = Folder::with_model();
    let program = compile(&folder, &[source], &["-pthread"], Linkage::Shared);
    assert_eq!(succeed(folder.command(program).arg("model.flow")), "all held\n");
}
