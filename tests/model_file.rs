//! The model file: whole when sound, refused when not, and safe to share.

mod support;

use std::collections::BTreeMap;

use flowstress::fit::FittedModel;
use flowstress::model::Refusal;
use flowstress::{Choice, Model};
use serde_json::Value;
use support::forgery::Forgery;
use support::{Folder, known_model};

fn refusal(folder: &Folder, bytes: &[u8]) -> Refusal {
    Model::open(folder.write("bad.flow", bytes)).expect_err("the file was accepted").refusal
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let start = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&bytes[..start], new.as_bytes(), &bytes[start + old.len()..]].concat()
}

#[test]
fn a_model_survives_its_file_bit_for_bit() {
    let folder = Folder::with_model();
    let opened = FittedModel::open(folder.path("model.flow")).unwrap();
    let original = known_model();
    assert!(
        opened.law == original.law
            && opened.record == original.record
            && opened.curves == original.curves
    );
    assert!(opened.to_bytes() == folder.read("model.flow"));
    assert_eq!(
        opened.model.volume.eval(0.3, 2.0, 1003.0),
        original.model.volume.eval(0.3, 2.0, 1003.0)
    );
}

#[test]
fn every_truncation_and_every_altered_byte_is_refused() {
    let (folder, bytes) = (Folder::new(), known_model().to_bytes());
    let places =
        (0..800).chain((800..bytes.len()).step_by(bytes.len() / 100)).chain([bytes.len() - 1]);
    for place in places {
        let cut = refusal(&folder, &bytes[..place]);
        assert!(matches!(cut, Refusal::Damaged(_)) || place <= 8, "cut at {place}: {cut}");
        let mut altered = bytes.clone();
        altered[place] ^= 1 << (place % 8);
        refusal(&folder, &altered);
    }
    assert!(matches!(refusal(&folder, &[&bytes[..], b"\n"].concat()), Refusal::Damaged(_)));
}

#[test]
fn foreign_newer_and_oversized_files_get_their_own_refusals() {
    let (folder, bytes) = (Folder::with_model(), known_model().to_bytes());
    assert!(matches!(refusal(&folder, &folder.read("curves.csv")), Refusal::Foreign));
    assert!(matches!(
        refusal(&folder, &replaced(&bytes, "format\":\"2", "format\":\"9")),
        Refusal::Newer(9)
    ));
    folder.refuses("info bad.flow", &["bad.flow", "version 9", "upgrade"]);

    let huge_header = [&u64::MAX.to_le_bytes(), &bytes[8..]].concat();
    assert!(matches!(refusal(&folder, &huge_header), Refusal::Damaged(_)));
    // A sparse file: refusing it by its size must not read it.
    std::fs::File::options()
        .write(true)
        .open(folder.path("model.flow"))
        .unwrap()
        .set_len(1 << 36)
        .unwrap();
    folder.refuses("info model.flow", &["68719476736 bytes"]);
}

#[test]
fn the_documented_layout_reads_with_a_plain_safetensors_reader() {
    let bytes = known_model().to_bytes();
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let second_node =
        |name| f64::from_le_bytes(file.tensor(name).unwrap().data()[8..16].try_into().unwrap());
    let stress = file.tensor("stress").unwrap();
    let [_, rates, strains] = *stress.shape() else { panic!("three axes expected") };
    let stored = f32::from_le_bytes(stress.data().as_chunks().0[1 + strains * (1 + rates)]);
    let served = known_model().model.volume.stress(
        second_node("strain"),
        second_node("rate"),
        second_node("temperature"),
    );
    assert_eq!(f64::from(stored), served);
}

#[test]
fn a_copy_for_sharing_has_no_curves_or_file_names_and_evaluates_identically() {
    let folder = Folder::with_model();
    folder.write("secret-heat.csv", folder.text("curves.csv") + "900,0.01,0,0\n");
    folder.run("fit secret-heat.csv -o own.flow --method arrhenius --name Steel --note Batch-7");
    folder.run("share own.flow -o shared.flow");
    let has = |file: &str, part: &[u8]| {
        folder.read(file).windows(part.len()).any(|window| window == part)
    };
    let reading = known_model().curves[3].points[20].stress.to_le_bytes();
    for secret in [&b"secret-heat"[..], &reading] {
        assert!(has("own.flow", secret) && !has("shared.flow", secret));
    }
    for law in ["", "--law"] {
        let [own, shared] = ["own", "shared"]
            .map(|name| folder.run(&format!("eval {name}.flow --points curves.csv {law}")));
        assert!(own == shared);
    }
    let info = folder.run("info shared.flow");
    assert!(
        info.contains("Steel") && info.contains("Batch-7") && info.contains("copy for sharing"),
        "{info}"
    );
    folder.refuses("share own.flow -o own.flow", &["also an input"]);
}

#[cfg(unix)]
#[test]
fn saving_replaces_the_file_in_one_step() {
    use std::io::Read;
    let folder = Folder::new();
    let path = folder.write("model.flow", "the earlier model");
    let mut reader = std::fs::File::open(&path).unwrap();
    known_model().save(&path).unwrap();
    let mut seen = String::new();
    reader.read_to_string(&mut seen).unwrap();
    assert_eq!(seen, "the earlier model");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    assert!(Model::open(&path).is_ok());
}

/// Each file of tests/released/ was written by a release, with what `eval` then printed beside it.
/// Never write them again: add a folder for a new format.
#[test]
fn released_files_open_whole_and_give_the_stresses_that_they_gave() {
    let files = glob::glob(support::repository().join("tests/released/*/*.flow").to_str().unwrap());
    let files: Vec<_> = files.unwrap().map(Result::unwrap).collect();
    assert!(files.len() >= flowstress::fit::Method::ALL.len());
    for path in files {
        let folder = Folder::new();
        let saved_again = folder.write("again.flow", FittedModel::open(&path).unwrap().to_bytes());
        let [old, new] =
            [&path, &saved_again].map(|path| Forgery::of(&std::fs::read(path).unwrap()));
        for part in ["strain", "rate", "temperature", "stress", "readings"] {
            assert!(old.bytes(part) == new.bytes(part), "{path:?}: {part}");
        }
        for part in ["description", "law", "record", "curves"] {
            let kept = values(&new.json(part));
            let lost: Vec<_> = values(&old.json(part))
                .into_iter()
                .filter(|(value, count)| kept.get(value) < Some(count))
                .collect();
            assert!(lost.is_empty(), "{path:?}: {part} lost {lost:?}");
        }
        for (ending, options) in [("volume.csv", ""), ("law.csv", "--law")] {
            let then = std::fs::read_to_string(path.with_extension(ending)).unwrap();
            folder.write("then.csv", &then);
            let now = folder.run(&format!("eval again.flow --points then.csv {options}"));
            assert_eq!(then.lines().count(), now.lines().count());
            for (then, now) in then.lines().zip(now.lines()).skip(1) {
                for (then, now) in then.split(',').zip(now.split(',')) {
                    let [then, now] = [then, now].map(|number| number.parse::<f64>().unwrap());
                    // The law's derivatives are differences, whose rounding depends on the machine.
                    approx::assert_relative_eq!(then, now, max_relative = 1e-4, epsilon = 1e-6);
                }
            }
        }
    }
}

/// How often each number and text occurs, wherever a migration has moved it.
fn values(json: &Value) -> BTreeMap<String, usize> {
    let (mut counts, mut open) = (BTreeMap::new(), vec![json]);
    while let Some(value) = open.pop() {
        match value {
            Value::Object(fields) => open.extend(fields.values()),
            Value::Array(items) => open.extend(items),
            Value::Number(_) | Value::String(_) => {
                *counts.entry(value.to_string()).or_default() += 1
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
    counts
}
