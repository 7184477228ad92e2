//! Input past a limit is refused, and says so.

use flowstress::lab;

use crate::invented::*;
use crate::support::Folder;

const HEADER: &str = "temperature_C,strain_rate_per_s,strain,stress_MPa\n";

#[test]
fn too_large_a_file_is_refused_unread() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("huge.csv")).unwrap().set_len((2 << 30) + 1).unwrap();
    assert_refusal(lab::read(&[folder.path("huge.csv")], &Default::default()), &["limit of 2 GiB"]);
}

#[test]
fn too_many_rows_columns_or_tests_are_refused() {
    refused(
        "a.csv",
        format!("strain,stress\n{}", "1,2\n".repeat(20_000_001)),
        &["limit of 20000000 rows"],
    );
    refused("a.csv", "1,".repeat(10_001), &["limit of 10000 columns"]);
    refused("a.csv", "9".repeat(1 << 20), &["line 1", "over the limit"]);
    let tests = lines(0..5001, |index| {
        format!(
            "900,{},0.1,80",
            1.3f64.powi(index % 50) * f64::from(1 + index / 50).sqrt() + f64::from(index) * 1e-6
        )
    });
    refused("a.csv", HEADER.to_owned() + &tests, &["line 5002", "5000"]);
}

#[test]
fn a_workbook_is_judged_by_its_unpacked_size() {
    let mut bytes = workbook(&[("900C 1s-1", flow_file(900.0, 1.0, 1.0))]);
    assert_known(&read("a.xlsx", &bytes).curves, &[(900.0, 1.0)]);
    // The first entry of the archive's directory has its unpacked size at byte 24.
    let entry = bytes.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(1u32 << 31).to_le_bytes());
    refused("a.xlsx", &bytes, &["limit of 1 GiB"]);
    refused("a.xlsx", &bytes[..200], &["cannot be opened"]);
}

#[test]
fn a_stray_cell_in_a_far_corner_costs_nothing() {
    let mut parts = workbook_parts(&[("900C 1s-1", flow_file(900.0, 1.0, 1.0))]);
    let stray = "<row r=\"1048576\"><c r=\"XFD1048576\" \
         t=\"inlineStr\"><is><t>x</t></is></c></row></sheetData>";
    parts[0].1 = parts[0].1.replace("</sheetData>", stray);
    assert_known(&read("a.xlsx", zipped(&parts)).curves, &[(900.0, 1.0)]);
}
