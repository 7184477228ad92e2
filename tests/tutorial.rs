//! Runs the commands of docs/tutorial.md as they stand, and each command's help.
#![cfg(unix)]

mod support;

use std::os::unix::fs::symlink;
use std::path::Path;

use approx::assert_relative_eq;
use support::*;

#[test]
fn the_tutorial_gives_one_stress_in_the_tool_calculix_and_fortran() {
    let page = std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let (folder, root) = (Folder::new(), Folder::new());
    symlink(native::library_folder(), root.path("lib")).unwrap();
    for name in ["examples", "fortran_examples"] {
        symlink(repository().join(name), root.path(name)).unwrap();
    }
    let tool = Path::new(env!("CARGO_BIN_EXE_flowstress")).parent().unwrap();
    let printed = succeed(
        folder
            .command("bash")
            .args(["-euc", &blocks.collect::<String>()])
            .env("ROOT", root.path(""))
            .env("PATH", format!("{}:{}", tool.display(), std::env::var("PATH").unwrap()))
            .env_remove("LD_LIBRARY_PATH"),
    );

    let number = |line: &str, separator: char, index: usize| -> f64 {
        line.split(separator).filter(|word| !word.is_empty()).nth(index).unwrap().parse().unwrap()
    };
    let evaluated =
        number(printed.lines().find(|line| line.starts_with("900,1,0.35,")).unwrap(), ',', 3);
    // The closed form that the synthetic records were made from; specimens scatter by 2 %.
    assert_relative_eq!(evaluated, 157.0, max_relative = 0.05);
    assert!(printed.contains("Table's range never left"), "{printed}");
    let solved = number(folder.text("cube.dat").lines().last().unwrap(), ' ', 4);
    assert_relative_eq!(-solved, evaluated, max_relative = 0.01);
    assert_relative_eq!(
        number(printed.lines().last().unwrap(), ' ', 0),
        evaluated,
        max_relative = 1e-15
    );
}

#[test]
fn every_command_has_an_example_and_completes() {
    let folder = Folder::new();
    let (help, completions) = (folder.run("--help"), folder.run("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names: Vec<_> = names.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"verify"), "{help}");
    for name in names.into_iter().filter(|&name| name != "help") {
        let help = folder.run(&format!("{name} --help"));
        assert!(help.contains(&format!("\n  flowstress {name} ")), "{help}");
    }
    folder.write("completions", completions);
    let complete = "source completions; COMP_WORDS=(flowstress fit --method hy); COMP_CWORD=3; \
                    _flowstress flowstress hy --method; echo \"${COMPREPLY[@]}\"";
    assert_eq!(succeed(folder.command("bash").args(["-c", complete])), "hybrid\n");
}
