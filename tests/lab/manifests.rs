//! Manifests, index sheets, and what `inspect` prints and writes.

use flowstress::fit::FittedModel;
use flowstress::lab;

use crate::instruments::gleeble;
use crate::invented::*;
use crate::support::{Folder, RATES, TEMPERATURES};

/// A folder `data` of tests that say nothing of their conditions.
fn anonymous() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("data")).unwrap();
    for (index, (t, r)) in MATRIX.into_iter().enumerate() {
        folder.write(&format!("data/run{index}.csv"), flow_file(t, r, 1.0));
    }
    folder
}

fn read_data(folder: &Folder) -> flowstress::Result<flowstress::curves::Dataset> {
    lab::read(&[folder.path("data")], &Default::default())
}

#[test]
fn the_manifest_that_inspect_writes_can_be_filled_in() {
    for (name, blank, filled) in [
        (
            "data/tests.toml",
            "# temperature_C = \n# strain_rate_per_s = ",
            "temperature_C = T\nstrain_rate_per_s = R",
        ),
        ("data/tests.csv", ".csv,,,", ".csv,T,R,"),
    ] {
        let folder = anonymous();
        folder.refuses(
            "inspect data",
            &["run0.csv", "nothing gives its temperature", "--write-manifest"],
        );
        folder.run(&format!("inspect data --write-manifest {name}"));
        let fill = |text: String, (t, r): (f64, f64)| {
            text.replacen(
                blank,
                &filled.replace('T', &t.to_string()).replace('R', &r.to_string()),
                1,
            )
        };
        folder.write(name, MATRIX.into_iter().fold(folder.text(name), fill));
        assert_known(&read_data(&folder).unwrap().curves, &MATRIX);
        folder.refuses(&format!("inspect data --write-manifest {name}"), &[name]);
    }
}

#[test]
fn a_manifest_overrides_the_files_and_records_exclusions() {
    let folder = anonymous();
    folder.write("data/run0.csv", format!("Temperature: 20 C\n{}", flow_file(900.0, 0.1, 1.0)));
    folder.write("data/broken.csv", "strain,stress\n0.1,what");
    assert_refusal(read_data(&folder), &["broken.csv, line 2", "--exclude"]);
    let manifest = "material = 'C45'\ntemperature = '1173.15 K'\nrate = 1\n[[test]]\nname = 'RUN0'\nrate = 0.1\n\
                    [[test]]\nname = 'run[23]*'\nexclude = 'cracked'\n[[test]]\nname = 'broken.csv'\nexclude = true\n";
    folder.write("data/tests.toml", manifest);
    let data = read_data(&folder).unwrap();
    assert_known(&data.curves, &MATRIX[..2]);
    assert_noted(&data, "run2.csv, run3.csv: left out: cracked");
    assert_eq!(data.material_name.as_deref(), Some("C45"));

    for (old, new, phrase) in [
        ("RUN0", "run9", "`run9`, which is no test"),
        ("rate = 0.1", "rte = 0.1", "rte is no key"),
        ("rate = 0.1", "rate = -1", "above zero"),
        ("rate = 0.1", "rate = 0,1", "line 6"),
    ] {
        folder.write("data/tests.toml", manifest.replace(old, new));
        assert_refusal(read_data(&folder), &["tests.toml", phrase]);
    }
}

#[test]
fn a_labs_index_sheet_may_list_more_than_is_there_but_an_exclusion_may_not() {
    let folder = anonymous();
    let rows = lines(MATRIX.into_iter().enumerate(), |(index, (t, r))| {
        format!("run{index},UC,as cast,{t},{r},15,10,Jo")
    });
    let sheet = format!(
        "Spring campaign\ntest_id,test type,material,temperature (C),rate,L_0,D_0,operator\n\
         {rows}run7,UC,rolled,900,1,15,10,Jo"
    );
    folder.write("data/index.xlsx", workbook(&[("Sheet1", sheet)]));
    let data = read_data(&folder).unwrap();
    assert_known(&data.curves, &MATRIX);
    assert_eq!(
        (data.curves[0].specimen.height, data.material_name.as_deref()),
        (Some(15.0), Some("as cast"))
    );
    folder.write("data/tests.csv", "name;exclude\nrun 1;cracked");
    assert_refusal(read_data(&folder), &["`run 1`, which is no test"]);
}

#[test]
fn an_option_that_would_do_nothing_is_refused() {
    let folder = Folder::with_model();
    for option in [
        "--temperature-unit K",
        "--stress-unit ksi",
        "--thermocouple TC1",
        "--exclude absent",
        "--material steel",
    ] {
        folder
            .refuses(&format!("inspect curves.csv {option}"), &[option.split(' ').next().unwrap()]);
    }
}

#[test]
fn fitting_what_inspect_wrote_equals_fitting_the_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("data")).unwrap();
    for (t, r) in TEMPERATURES[..3].iter().flat_map(|&t| RATES[1..].iter().map(move |&r| (t, r))) {
        folder.write(&format!("data/=A1, {t}C_{r}s-1.d01"), gleeble(t, r));
    }
    folder.write("data/tests.toml", "material = '@C45'");
    let summary = folder.json("inspect data -o curves.csv");
    assert_eq!(
        (&summary["curves"], &summary["tests"][0]["readings"]["thermocouple"]),
        (&9.into(), &"TC1 (C)".into())
    );
    let written = folder.text("curves.csv");
    assert!(written.starts_with("temperature_C,strain_rate_per_s,strain,stress_MPa,"));
    assert!(written.contains(",\"'=A1, 900C_0.1s-1.d01\",") && written.contains(",'@C45\n"));
    folder.run("inspect curves.csv -o again.csv");
    assert!(folder.text("again.csv") == written);

    let stresses = |data: &str| {
        folder.run(&format!("fit {data} -o model.flow --method arrhenius --no-validation"));
        let model = FittedModel::open(folder.path("model.flow")).unwrap().model;
        (STRAINS.map(|strain| model.volume.stress(strain, 0.5, 950.0)), model.material.name)
    };
    let direct = stresses("data");
    assert_eq!(stresses("curves.csv"), direct);
    // Left among its sources, it does not count as repeats of them.
    folder.write("data/curves.csv", written);
    assert_eq!(stresses("data"), direct);
    folder.refuses("inspect data -o data/curves.csv", &["also an input"]);
}

#[test]
fn an_index_may_name_a_file_with_a_folder_that_is_not_another() {
    let file = flow_file(900.0, 1.0, 1.0);
    let with = |name: &str, rows: &str| {
        let index = format!("file,T_C,rate\n{rows}");
        read_with(&[(name, file.as_bytes()), ("index.csv", index.as_bytes())], &Default::default())
    };
    for (name, rows) in
        [("a.csv", "D:\\lab\\a.csv,900,1"), ("new/a.csv", "old/a.csv,950,1\n./new/a.csv,900,1")]
    {
        assert_known(&with(name, rows).unwrap().curves, &[(900.0, 1.0)]);
    }
    assert_refusal(with("a.csv", "old/a.csv,950,1\nnew/a.csv,900,1"), &["950 C", "900 C"]);
}
