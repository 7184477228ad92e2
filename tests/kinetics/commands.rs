//! `schedule`, `simulate --schedule`, the kinetics file and DEFORM's record.

use approx::assert_relative_eq;

use crate::support::{C_MN, Folder, remembering, shared};
use crate::{avrami, inverse_rt, number, static_half_time};

const HEADER: &str = "strain,strain_rate_per_s,temperature_C,pause_s\n";

fn folder(kinetics: &str, passes: &str) -> Folder {
    let folder = Folder::with_model();
    remembering(kinetics).save(folder.path("steel.flow")).unwrap();
    folder.write("passes.csv", HEADER.to_owned() + passes);
    folder
}

#[test]
fn a_schedule_follows_the_equations() {
    let folder = folder(C_MN, "0.15,1,1000,1\n0.8,10,1000,30\n");
    let passes = &folder.json("schedule steel.flow passes.csv")["passes"];
    let value = |pass: usize, key: &str| number(&passes[pass][key]);
    let fraction = avrami(1.0 / static_half_time(0.15, 1000.0), 1.0);
    let new_size =
        343.0 * 0.15_f64.powf(-0.5) * 50_f64.powf(0.4) * (-45.0 * inverse_rt(1000.0)).exp();
    let first =
        ["recrystallised_fraction", "retained_strain", "grain_size_um"].map(|key| value(0, key));
    assert_relative_eq!(
        first[..],
        [fraction, 0.15 * (1.0 - fraction), 50.0 + fraction * (new_size - 50.0)],
        max_relative = 1e-9
    );

    let half_time = 1.1 * 10_f64.powf(-0.8) * (-10.0 * inverse_rt(1000.0)).exp();
    let growing = 30.0 - half_time * 20_f64.log2().powf(1.0 / 1.5);
    let new_size = 2.6e4 * 10_f64.powf(-0.23) * (-69.0 * inverse_rt(1000.0)).exp();
    let grown = (new_size.powi(7) + 1.45e27 * (-400.0 * inverse_rt(1000.0)).exp() * growing)
        .powf(1.0 / 7.0);
    assert_relative_eq!(value(1, "grain_size_um"), grown, max_relative = 1e-4);

    let plain = folder.run("schedule model.flow passes.csv");
    assert!(plain.lines().last().unwrap().contains(",0,0.95,,"), "{plain}");
}

#[test]
fn the_pyroll_schedule_agrees_where_the_conventions_do() {
    let Some(path) = shared("data/history/pyroll_cmn_schedule.csv") else { return };
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let passes: String = rows
        .chunks(2)
        .map(|pair| format!("{},{},1000,{}\n", pair[0][1], pair[0][2], pair[1][3]))
        .collect();
    let at_once = C_MN.replace("factor = 0.25", "factor = 1e-6");
    let ours = &folder(&at_once, &passes).json("schedule steel.flow passes.csv")["passes"];
    let theirs = |row: usize, column: usize| rows[row][column].parse::<f64>().unwrap();
    // The second pause depends on the rule for the mean grain size.
    for pass in [0, 2, 3] {
        assert_relative_eq!(
            number(&ours[pass]["recrystallised_fraction"]),
            theirs(2 * pass + 1, 6),
            max_relative = 1e-5
        );
    }
    assert_relative_eq!(number(&ours[0]["retained_strain"]), theirs(1, 7), max_relative = 1e-5);
    (0..5)
        .for_each(|pass| assert_eq!(number(&ours[pass]["dynamic_fraction"]), theirs(2 * pass, 6)));
}

#[test]
fn a_frictionless_simulation_is_the_schedule_and_friction_spreads_the_fields() {
    let folder = folder(C_MN, "0.15,1,1050,1\n0.1,3,1000,0\n0.1,1,980,2\n");
    let passes = &folder.json("schedule steel.flow passes.csv")["passes"];
    let simulate = "simulate steel.flow --schedule passes.csv --elements 36";
    let run = folder.json(&format!("{simulate} --friction 0"));
    for (blow, strain) in [0.15_f64, 0.25, 0.35].into_iter().enumerate() {
        let load =
            number(&passes[blow]["last_stress_MPa"]) * 16.0 * std::f64::consts::PI * strain.exp();
        assert_relative_eq!(number(&run["blows"][blow]["peak_load_N"]), load, max_relative = 0.01);
    }
    let printed = folder.run(&format!("{simulate} --friction 0.5 --heat-capacity 5 --conductivity 25 --die-heat-transfer 5 --fields f.vtu"));
    assert!(printed.contains("3: ") && printed.contains("Grain size"), "{printed}");
    let fields = folder.text("f.vtu");
    let fractions =
        fields.split("recrystallised_fraction").nth(1).unwrap().split(['>', '<']).nth(1).unwrap();
    let span = flowstress::model::Interval::around(
        fractions.split_whitespace().map(|x| x.parse().unwrap()),
    );
    assert!(span.width() > 0.2 && fields.contains("grain_size_um"), "{span:?}");
    folder.refuses(&format!("{simulate} --temperature 900"), &["--schedule"]);
}

#[test]
fn bad_passes_and_bad_constants_are_refused_with_their_place() {
    let folder = folder(C_MN, "");
    for (rows, phrases) in [
        ("0.1,1,1000,1\n0.1,0,1000,1\n", ["line 3", "strain_rate_per_s is 0"]),
        ("0.1,1,1000,-1\n", ["line 2", "pause_s is -1"]),
        ("0.1,1,hot,1\n", ["line 2", "hot"]),
    ] {
        folder.write("passes.csv", HEADER.to_owned() + rows);
        folder.refuses("schedule steel.flow passes.csv", &phrases);
    }
    folder.write(
        "passes.csv",
        "Rolling trial\n\nPause_s;Strain;Temperature_C;Strain_rate_per_s\n1,5;0,15;1000;1\n",
    );
    assert!(folder.run("schedule steel.flow passes.csv").contains("\n0.15,1,1000,1.5,"));
    for (old, new, phrase) in [
        ("= 230", "= 230000", "static.half_time_s.energy_kJ_per_mol"),
        ("rate_exponent = 0.17", "rate_exp = 0.17", "line 5"),
        ("initial_grain_size_um = 50", "", "needs `initial_grain_size_um`"),
    ] {
        folder.write("k.toml", C_MN.replace(old, new));
        folder.refuses("fit curves.csv -o m.flow --kinetics k.toml", &["k.toml", phrase]);
    }
}

#[test]
fn deforms_equations_give_the_same_from_the_grndat_record() {
    let folder = folder(C_MN, "");
    assert!(folder.run("export steel.flow --format deform -o new.key").contains("50 um"));
    folder.run("export model.flow --format deform -o own.key");
    // The second time, it replaces its own earlier copy.
    (0..2).for_each(|_| {
        drop(folder.run("export steel.flow --format deform --into own.key -o copy.key"))
    });
    for file in ["new.key", "copy.key"] {
        let text = folder.text(file);
        let record = text.split("GRNDAT").nth(1).unwrap().split("FSTRES").next().unwrap();
        let mut numbers =
            record.split_whitespace().skip(20).map(|word| word.parse::<f64>().unwrap());
        let blocks = [4, 6, 7, 6, 7, 6, 9, 6, 3]
            .map(|count| numbers.by_ref().take(count + 1).skip(1).collect::<Vec<_>>());
        assert_eq!(numbers.collect::<Vec<_>>(), [0.0, 0.0]);
        let thermal = |joules: f64| (joules / 1e3 * inverse_rt(1000.0)).exp();
        let power =
            |row: &[f64]| row[0] * 50_f64.powf(row[1]) * 0.15_f64.powf(row[2]) * thermal(row[4]);
        assert_relative_eq!(power(&blocks[2]), static_half_time(0.15, 1000.0), max_relative = 1e-9);
        let peak = &blocks[1];
        assert_relative_eq!(
            peak[5] * (peak[0] * 50_f64.powf(peak[1]) * thermal(peak[3]) + peak[4]),
            0.224,
            max_relative = 1e-3
        );
        assert_eq!(
            (blocks[4][6], blocks[6][7], &blocks[8][..]),
            (1.5, 2.0, &[7.0, 1.45e27, 4e5][..])
        );
    }
    assert!(
        folder
            .run("export steel.flow --format deform --units english -o e.key")
            .contains("left out")
    );
    assert!(!folder.text("e.key").contains("GRNDAT"));
}
