//! Two materials are not repeats, and one test saved twice is not two.

use flowstress::curves::Dataset;
use flowstress::deform::Selection;
use flowstress::lab::{self, ReadSettings};

use crate::instruments::gleeble;
use crate::invented::*;
use crate::support::Folder;
use crate::tables::long;

fn choosing(material: &str) -> ReadSettings {
    ReadSettings {
        key: Selection { material: Some(material.into()), units: None },
        ..Default::default()
    }
}

/// A name, conditions, and a factor on the stress.
type Series<'a> = (&'a str, &'a [(f64, f64)], f64);

/// Reads a file for each test of each series.
fn series(all: &[Series], settings: &ReadSettings) -> flowstress::Result<Dataset> {
    let folder = Folder::new();
    for &(name, conditions, factor) in all {
        for &(t, r) in conditions {
            folder.write(&format!("{name}_{t}C_{r}s-1.csv"), flow_file(t, r, factor));
        }
    }
    lab::read(&[folder.path("")], settings)
}

fn labelled(label: &str, factor: f64) -> String {
    long(|t, r, e, s| format!("{label},{t},{r},{e},{}", s * factor))
}

#[test]
fn labels_stop_the_reading_until_one_is_chosen() {
    let text = format!(
        "Alloy,T (C),rate,strain,stress_MPa\n{}{}",
        labelled("Fe-1.5Mn", 1.0),
        labelled("Fe-15Mn", 1.03)
    );
    refused(
        "a.csv",
        &text,
        &["by their labels", "`Fe-1.5Mn` (4 tests)", "`Fe-15Mn` (4 tests)", "--material"],
    );
    let with = |material| read_with(&[("a.csv", text.as_bytes())], &choosing(material));
    let chosen = with("fe 1.5mn").unwrap();
    assert_known(&chosen.curves, &MATRIX);
    assert_eq!(chosen.material_name.as_deref(), Some("Fe-1.5Mn"));
    assert_eq!(with("all").unwrap().curves.len(), 8);
    assert_refusal(with("copper"), &["copper", "Fe-15Mn"]);
    assert_eq!(read("a.csv", text.replace("Fe-15Mn", "FE 1.5 MN")).curves.len(), 8);
}

#[test]
fn series_that_disagree_throughout_are_materials_and_scatter_is_not() {
    let plain = ReadSettings::default();
    let two = [("cast", &MATRIX[..], 1.0), ("forged", &MATRIX[..], 1.3)];
    assert_refusal(
        series(&two, &plain),
        &["disagree throughout", "`cast` (4 tests)", "`forged` (4 tests)"],
    );
    assert_known(&series(&two, &choosing("cast")).unwrap().curves, &MATRIX);
    assert_eq!(
        series(&[("a", &MATRIX, 1.0), ("b", &MATRIX, 1.06)], &plain).unwrap().curves.len(),
        8
    );
    // One bad repeat is for screening.
    assert_eq!(
        series(&[("a", &MATRIX, 1.0), ("b", &MATRIX[..1], 1.3)], &plain).unwrap().curves.len(),
        5
    );
}

#[test]
fn series_without_a_shared_condition_are_told_apart_by_their_order() {
    let hot = [(1100.0, 0.1), (1100.0, 1.0), (1200.0, 0.1), (1200.0, 1.0)];
    let with =
        |factor| series(&[("low", &MATRIX, 1.0), ("high", &hot, factor)], &ReadSettings::default());
    assert_refusal(with(4.0), &["`high` (4 tests)", "`low` (4 tests)"]);
    assert_eq!(with(1.0).unwrap().curves.len(), 8);
}

#[test]
fn repeats_in_one_table_that_split_in_two_are_materials_even_under_one_label() {
    let text = format!(
        "Alloy,T (C),rate,strain,stress_MPa\n{}{}",
        labelled("steel", 1.0),
        labelled("steel", 1.4)
    );
    refused("a.csv", &text, &["`harder` (4 tests)", "`softer` (4 tests)"]);
    assert_known(
        &read_with(&[("a.csv", text.as_bytes())], &choosing("softer")).unwrap().curves,
        &MATRIX,
    );
}

#[test]
fn a_test_saved_twice_counts_once_unless_it_claims_other_conditions() {
    let text = gleeble(1000.0, 1.0);
    let sheet = workbook(&[("Raw", text.replace('\t', ","))]);
    let files = [
        ("a.d01", text.as_bytes()),
        ("a - Copy.d01", text.as_bytes()),
        ("a.xlsx", &sheet),
        ("~$a.xlsx", b"lock"),
    ];
    let data = read_with(&files, &ReadSettings::default()).unwrap();
    assert_known(&data.curves, &[(1000.0, 1.0)]);
    assert_noted(&data, "a.xlsx: left out: the same test as");

    let copied = flow_file(900.0, 1.0, 1.0);
    let files = [("900C_1s-1.csv", copied.as_bytes()), ("950C_1s-1.csv", copied.as_bytes())];
    assert_eq!(read_with(&files, &ReadSettings::default()).unwrap().curves.len(), 2);
}

#[test]
fn wildcards_are_expanded_and_what_is_no_data_is_skipped_and_listed() {
    let folder = Folder::with_model();
    std::fs::create_dir(folder.path("[new]")).unwrap();
    for (t, r) in MATRIX {
        folder.write(&format!("[new]/{t}C_{r}s-1.CSV"), flow_file(t, r, 1.0));
    }
    folder.write("[new]/~$900C.csv", "lock");
    folder.write("[new]/notes.txt", "The furnace was relined in May.");
    folder.write("[new]/photo.jpg", [0xff, 0xd8, 0xff]);
    folder.run("export model.flow --format deform -o [new]/steel.key");
    assert_known(
        &lab::read(&[folder.path("[new]/*.csv")], &Default::default()).unwrap().curves,
        &MATRIX,
    );
    assert_refusal(lab::read(&[folder.path("*.d01")], &Default::default()), &["no file matches"]);
    let data = lab::read(&[folder.path("[new]")], &Default::default()).unwrap();
    assert_known(&data.curves, &MATRIX);
    ["notes.txt: skipped", "photo.jpg: skipped", "steel.key: skipped"]
        .iter()
        .for_each(|note| assert_noted(&data, note));
}

#[test]
fn an_unread_column_that_splits_the_stresses_is_named() {
    let row = |size: u32, shift: f64, factor: f64| {
        move |t, r: f64, e, s: f64| format!("{t},{},{e},{},{size}", shift * r, factor * s)
    };
    let header = "T (C),rate,strain,stress_MPa,grain size\n";
    let in_blocks = |shift, factor| {
        format!("{header}{}{}", long(row(80, 1.0, 1.0)), long(row(10, shift, factor)))
    };
    let in_turns = header.to_owned()
        + &long(|t, r, e, s| {
            row(80, 1.0, 1.0)(t, r, e, s) + "\n" + &row(10, 1.0, 1.13)(t, r, e, s)
        });
    for text in [in_blocks(1.0, 1.13), in_blocks(1.4, 1.3), in_turns] {
        refused("a.csv", &text, &["`grain size=10` (4 tests)", "--material"]);
        let chosen = read_with(&[("a.csv", text.as_bytes())], &choosing("grain size=80"));
        assert_known(&chosen.unwrap().curves, &MATRIX);
    }
    assert_eq!(read("a.csv", in_blocks(1.0, 1.03)).curves.len(), 8);
}

#[test]
fn a_copy_in_plastic_strain_counts_once() {
    let plastic = flow_file(900.0, 1.0, 1.0);
    let elastic = lines(1..6, |i| format!("{},{}", 2e-4 * f64::from(i), 20 * i));
    let total = plastic.replace("MPa\n", &format!("MPa\n{elastic}"));
    let plastic = format!("plastic {plastic}");
    let files = [("900C_1s-1.csv", total.as_bytes()), ("900C_1s-1_p.csv", plastic.as_bytes())];
    assert_known(&read_with(&files, &Default::default()).unwrap().curves, &[(900.0, 1.0)]);
}
