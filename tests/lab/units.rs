//! Whatever a file says of its units, its zero or its kind, wherever it says it, is applied or asked about.

use flowstress::lab::{ReadSettings, read_points};

use crate::instruments::gleeble;
use crate::invented::*;
use crate::support::{Folder, known_stress};

const PLAIN: &str = "temperature_C,strain rate,strain,stress";

/// The matrix's rows, with rate, strain and stress multiplied.
fn table([per_rate, per_strain, per_stress]: [f64; 3], tail: &str) -> String {
    let test = |(t, r): (f64, f64)| {
        lines(STRAINS, |e| {
            let stress = known_stress(e, r, t) * per_stress;
            format!("{t},{},{},{stress}{tail}", r * per_rate, e * per_strain)
        })
    };
    MATRIX.map(test).concat()
}

#[test]
fn a_decimal_point_in_a_name_is_read_or_refused_with_every_suffix() {
    let file = flow_file(900.0, 0.1, 1.0);
    for suffix in ["s-1", "_s-1", " sec-1", "per_s", "_per_s", "pers", "ps"] {
        let name = |digits: &str| format!("900C_{digits}{suffix}.csv");
        for digits in ["0.1", "0,1", "0p1", "0P1", "1e-1"] {
            assert_known(&read(&name(digits), &file).curves, &MATRIX[..1]);
        }
        for digits in [
            "0_1", "0-1", "0 1", "00_1", "0__1", "e-1", "0_10", "01", "001", ".1", "p1", "2_5",
            "1-5", "10-1",
        ] {
            refused(&name(digits), &file, &["two ways", "0p1s-1"]);
        }
    }
    refused("T900C_SR0_1.csv", &file, &["two ways"]);
}

#[test]
fn a_unit_holds_in_a_row_a_title_a_footnote_or_a_column() {
    let ksi = 1.0 / 6.894757;
    let kgf = 1.0 / 9.80665;
    for (unit, factor) in
        [("kips/in2", ksi), ("kgf/cm2", 100.0 * kgf), ("daN/mm2", 0.1), ("kp/mm²", kgf)]
    {
        let rows = table([1.0, 1.0, factor], "");
        for text in [
            format!("{PLAIN}\n,1/s,-,{unit}\n{rows}"),
            format!("Stress in {unit}\n{PLAIN}\n{rows}"),
            format!("{PLAIN}\n{rows}Stresses are in {unit}\n"),
            format!("{PLAIN},stress unit\n{}", table([1.0, 1.0, factor], &format!(",{unit}"))),
        ] {
            assert_known(&read("a.csv", text).curves, &MATRIX);
        }
    }
    for (title, factors) in [
        ("Strain rate in 1/min", [60.0, 1.0, 1.0]),
        ("Strain rate/min-1", [60.0, 1.0, 1.0]),
        ("Rate per minute", [60.0, 1.0, 1.0]),
        ("Stress/GPa", [1.0, 1.0, 1e-3]),
        ("Strain in %", [1.0, 100.0, 1.0]),
        ("Units: C; 1/min; %; MPa", [60.0, 100.0, 1.0]),
        ("Strain (%): 60", [1.0; 3]),
    ] {
        let unit = if title.contains("Pa") { "" } else { "_MPa" };
        let text = format!("{title}\n{PLAIN}{unit}\n{}", table(factors, ""));
        assert_known(&read("a.csv", text).curves, &MATRIX);
    }
    let row = |e| format!("{e},{},{}", known_stress(e, 0.1, 900.0), known_stress(e, 1.0, 900.0));
    let handbook =
        format!("Strain rate in 1/min\nStress in MPa\nstrain,6,60\n{}", lines(STRAINS, row));
    assert_known(&read("900C.csv", handbook).curves, &MATRIX[..2]);
}

#[test]
fn an_unknown_or_contradicted_unit_is_refused() {
    let rows = table([1.0; 3], "");
    for unit in ["t/cm2", "tons/in2", "dyn/cm2", "tsi", "1/10", "x10", "MPa/10"] {
        refused("a.csv", format!("{PLAIN}\n,1/s,-,{unit}\n{rows}"), &[unit]);
        refused("a.csv", format!("Stress in {unit}\n{PLAIN}\n{rows}"), &[unit]);
        refused(
            "a.csv",
            format!("{PLAIN},unit\n{}", table([1.0; 3], &format!(",{unit}"))),
            &[unit],
        );
    }
    for title in
        ["Stress in 1000 psi", "Stress in psi x 1000", "Stress unit: foo", "Units: C; mm/s; MPa"]
    {
        refused("a.csv", format!("{title}\n{PLAIN}\n{rows}"), &["not one known unit"]);
    }
    refused("a.csv", format!("Strain rate in mm/s\n{PLAIN}\n{rows}"), &["mm/s"]);
    refused("a.csv", format!("Strain in %\n{PLAIN}_MPa\n{rows}"), &["may be a fraction"]);
    refused("a.csv", format!("{PLAIN}_MPa\n,1/s,-,ksi\n{rows}"), &["stress_MPa ksi"]);
    refused(
        "a.csv",
        format!("Stress in ksi\nStress in MPa\n{PLAIN}\n{rows}"),
        &["`ksi` and `MPa`"],
    );
    let mixed = [",MPa", ",ksi"].map(|tail| table([1.0; 3], tail)).concat();
    refused("a.csv", format!("{PLAIN},stress unit\n{mixed}"), &["line 26", "`MPa` to `ksi`"]);
}

#[test]
fn a_name_that_says_engineering_raises_a_doubt() {
    let text = format!("{PLAIN}_MPa\n{}", table([1.0; 3], ""));
    for name in ["engineering_a.csv", "a_Eng.csv"] {
        refused(name, &text, &["--measure"]);
    }
    refused("a.xlsx", workbook(&[("engineering", text.clone())]), &["--measure"]);
}

/// A record whose ram first travels 1.5 mm in `duration` s, with `offset` N added to every force.
fn after_approach(duration: f64, offset: f64) -> String {
    let approach = lines(0..30, |i| {
        let share = f64::from(i) / 30.0 - 1.0;
        format!("{},{},{offset}", 1e6 + duration * share, 1.5 * share)
    });
    let hit = lines(cycle(1000.0, 1.0).into_iter().skip(30), |r| {
        format!("{},{},{}", 1e6 + r.time - 30.0, r.stroke, r.force + offset)
    });
    format!("Diameter: 10\nHeight: 15\ntime_s,stroke_mm,force_N\n{approach}{hit}")
}

#[test]
fn a_load_cells_offset_is_subtracted_unless_it_is_large_or_could_be_creep() {
    for (duration, offset) in [(0.1, 1000.0), (2.0, 1000.0), (2.0, -500.0), (2.0, 100.0)] {
        let data = read("1000C_1s-1.csv", after_approach(duration, offset));
        assert_known(&data.curves, &[(1000.0, 1.0)]);
        assert_noted(&data, &format!("reads {offset} while the ram crosses a gap"));
    }
    for (duration, offset) in [(2e4, 1200.0), (0.1, 3000.0)] {
        let text = after_approach(duration, offset);
        refused("1000C_1s-1.csv", &text, &[&format!("--load-offset {offset} if")]);
        let settings = ReadSettings { load_offset: Some(offset), ..Default::default() };
        let data = read_with(&[("1000C_1s-1.csv", text.as_bytes())], &settings).unwrap();
        assert_known(&data.curves, &[(1000.0, 1.0)]);
    }
}

#[test]
fn rows_of_errors_are_listed_and_queries_are_never_skipped_or_misread() {
    let folder = Folder::new();
    let points = |text: &str| read_points(&folder.write("p.csv", text)).map_err(|e| e.to_string());
    for error in ["#N/A", "#DIV/0!", "#WERT!", "#N/D", "#####"] {
        let text = format!("{PLAIN}_MPa\n{}{}\n", table([1.0; 3], ""), [error; 4].join(","));
        assert_noted(&read("a.csv", text), "errors are skipped: 1, the first at line 26");
        let text = format!("T_C,rate,strain\n900,1,0.3\n{}\n850,1,0.3\n", [error; 3].join(","));
        assert!(points(&text).unwrap_err().contains("line 3"), "{error}");
    }
    for name in ["engineering strain", "total strain", "compressive strain"] {
        assert!(points(&format!("T_C,rate,{name}\n900,1,0.5\n")).unwrap_err().contains(name));
    }
    assert_eq!(
        points("T_C,rate,strain,plastic strain\n900,1,0.6,0.5\n"),
        Ok(vec![[900.0, 1.0, 0.5]])
    );
    assert_eq!(points("Strain in %\nT_C,rate,strain\n900,1,50\n"), Ok(vec![[900.0, 1.0, 0.5]]));
}

fn records() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("data/a/b/c/d")).unwrap();
    for (t, r) in MATRIX {
        folder.write(&format!("data/{t}C_{r}s-1.d01"), gleeble(t, 1.3 * r));
    }
    folder
}

#[test]
fn the_raw_csv_is_prepared_like_its_folder() {
    let folder = records();
    folder.write("data/tests.toml", "friction_factor = 0.2");
    folder.run("inspect data --as-is -o raw.csv");
    folder.run("inspect data -o direct.csv");
    folder.run("inspect raw.csv -o later.csv");
    assert!(folder.text("direct.csv").contains("friction=0.2 isothermal nominal-rate"));
    assert!(folder.text("later.csv") == folder.text("direct.csv"));
}

#[test]
fn an_overruled_option_and_a_folder_too_deep_are_named() {
    let folder = records();
    let entry = |name: &str| {
        format!(
            "[[test]]\nname = '{name}'\ndiameter_mm = 10\nheight_mm = 15\nfriction_factor = 0.1"
        )
    };
    folder.write("some.toml", entry("900C*"));
    folder.write("all.toml", entry("*"));
    let summary =
        folder.json("inspect data --manifest some.toml --specimen 8x12 --friction 0.2").to_string();
    for phrase in ["overrules --specimen", "overrules --friction, in 2", "read 3 levels deep"] {
        assert!(summary.contains(phrase), "no `{phrase}` in {summary}");
    }
    folder
        .refuses("inspect data --manifest all.toml --specimen 8x12", &["--specimen", "every test"]);
}
