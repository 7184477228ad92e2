//! The rules of docs/architecture.md, checked on the source.

use std::collections::{BTreeMap, BTreeSet};

use flowstress::fit::{FitSettings, fit};
use flowstress::{Error, Setting, lab};
use regex::Regex;

/// Each imports only from those before it.
const FOLDERS: [&str; 9] =
    ["runtime", "common", "data", "simulation", "fit", "store", "analysis", "export", "report"];

/// The library's modules by their paths, without unit tests and comments.
fn modules() -> BTreeMap<Vec<String>, String> {
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let files = glob::glob("src/**/*.rs").unwrap().map(Result::unwrap);
    let module = |file: std::path::PathBuf| {
        let stem = file.with_extension("");
        let names = stem.iter().skip(1).map(|name| name.to_string_lossy().into_owned());
        let text = std::fs::read_to_string(&file).unwrap();
        let code = comment.replace_all(text.split("#[cfg(test)]").next().unwrap(), "");
        (names.filter(|name| name != "mod").collect::<Vec<_>>(), code.into_owned())
    };
    files.map(module).filter(|(path, _)| path[0] != "bin" && path[0] != "lib").collect()
}

/// Each module that names another by `crate::` or `super::`, with the other's path.
fn imports() -> Vec<[Vec<String>; 2]> {
    let reference = Regex::new(r"\b(crate|super)::((?:\w+::)*)(\{[^;]*\}|\w+)").unwrap();
    let mut found = Vec::new();
    for (module, code) in modules() {
        for parts in reference.captures_iter(&code) {
            let start = if &parts[1] == "crate" { &[][..] } else { &module[..module.len() - 1] };
            for last in
                parts[3].split(['{', '}', ',']).map(str::trim).filter(|name| !name.is_empty())
            {
                let rest =
                    parts[2].split_terminator("::").chain(last.split("::")).map(str::to_owned);
                found.push([module.clone(), start.iter().cloned().chain(rest).collect()]);
            }
        }
    }
    assert!(found.len() > 1000);
    found
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let rank = |path: &[String]| FOLDERS.iter().position(|name| *name == path[0]);
    for [from, to] in imports() {
        assert!(rank(&from).is_some() && rank(&to) <= rank(&from), "{from:?} imports {to:?}");
    }
}

#[test]
fn no_modules_of_one_folder_import_each_other_in_a_circle() {
    let modules = modules();
    let mut edges = BTreeSet::new();
    for [from, to] in imports() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if let (Some(from), Some(to)) = (from.get(..=shared), to.get(..=shared))
            && modules.contains_key(to)
        {
            edges.insert([from.join("::"), to.join("::")]);
        }
    }
    // An import that nothing leads to, or that leads nowhere, is in no circle.
    for _ in 0..modules.len() {
        let ends = |end: usize| edges.iter().map(|edge| edge[end].clone()).collect::<BTreeSet<_>>();
        let (importers, imported) = (ends(0), ends(1));
        edges.retain(|[from, to]| imported.contains(from) && importers.contains(to));
    }
    assert!(edges.is_empty(), "{edges:#?}");
}

#[test]
fn the_library_leaves_options_to_the_front_ends_and_stored_types_to_the_schema() {
    let option = Regex::new(r"[\s(\x22`]--[a-z][a-z-]+|\bclap::").unwrap();
    for (module, code) in modules() {
        // Cargo's own options, in the advice on building the solver library.
        let code = code.replace("--release", "").replace("--no-default-features", "");
        assert_eq!(option.find(&code).map(|found| found.as_str()), None, "{module:?}");
        // The solver library reads the volume's description, and users write manifests.
        let may_deserialise = module[0] == "runtime" || module.ends_with(&["manifest".to_owned()]);
        assert!(may_deserialise || !code.contains("Deserialize"), "{module:?}");
    }
}

#[test]
fn an_error_carries_its_setting_value_place_and_remedy() {
    let fault = |error| match error {
        Error::Invalid(fault) => fault,
        other => panic!("{other}"),
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tests.csv");
    std::fs::write(&path, "temperature_C,strain_rate_per_s,strain,stress_MPa\n900,1,0.1,80\n900,1,0.2,8o\n900,1,0.3,90\n").unwrap();
    let cell = fault(lab::read(&[&path], &Default::default()).unwrap_err());
    assert_eq!((cell.path, cell.line, cell.value), (Some(path), Some(3), Some("8o".to_owned())));

    let data = lab::read(&["examples/ti64_synthetic.csv"], &Default::default()).unwrap();
    let settings = FitSettings { min_strain: Some(-1.0), ..Default::default() };
    let setting = fault(fit(data, &settings, &|_| ()).unwrap_err());
    assert_eq!((setting.setting, setting.value.as_deref()), (Some(Setting::MinStrain), Some("-1")));
    assert!(setting.to_string().starts_with("`min_strain` is -1; ") && !setting.remedy.is_empty());
}
