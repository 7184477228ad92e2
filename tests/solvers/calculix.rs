//! The exported routine in a real CalculiX, which scripts/build-calculix provides.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::native::library_folder;
use crate::support::{C_MN, Folder, remembering, repository, succeed};
use crate::{POISSON, SHEAR_MODULUS, YOUNG, assert_near, hand_stress};

static CCX: LazyLock<String> = LazyLock::new(|| {
    succeed(&mut Command::new(repository().join("scripts/build-calculix"))).trim().to_owned()
});

const CUBE: &str = include_str!("../../fortran_examples/ccx_cube.inp");

struct Calculix(Folder);

impl Calculix {
    /// Installs the tool and the library as a release does, and links as the export says.
    fn new() -> Self {
        let folder = Folder::with_model();
        let install = |file: &Path, place: &str| {
            succeed(folder.command("install").arg("-Dt").arg(place).arg(file))
        };
        install(env!("CARGO_BIN_EXE_flowstress").as_ref(), "my tools/bin");
        install(&library_folder().join("libflowstress.so"), "my tools/lib");
        let export = "export model.flow --format ccx-umat -o routine.f";
        let note =
            succeed(folder.command(folder.path("my tools/bin/flowstress")).args(export.split(' ')));
        let link = note.lines().find(|line| line.starts_with("  gfortran")).unwrap();
        succeed(folder.command("sh").args(["-c", link]));
        Self(folder)
    }

    /// The material's lines as the export prints them, with the blanks filled in.
    fn material(&self, time_scale: f64) -> String {
        let summary = self
            .0
            .json(&format!("export model.flow --format ccx-umat --time-scale {time_scale} -o r.f"));
        let deck =
            summary["set_up"].as_str().unwrap().lines().skip(2).take_while(|line| !line.is_empty());
        let blanks = [
            ("<density>", "7.8e-9".into()),
            ("<E>", YOUNG.to_string()),
            ("<nu>", POISSON.to_string()),
            ("<node set>", "NALL".into()),
            ("<element set>", "EALL".into()),
            ("<temperature>", "1000".into()),
        ];
        let lines =
            blanks.iter().fold(deck.collect::<Vec<_>>().join("\n"), |text, (blank, value)| {
                text.replace(blank, value)
            });
        lines + "\n"
    }

    fn command(&self, deck: &str, threads: usize) -> Command {
        self.0.write("job.inp", deck);
        let mut command = self.0.command("timeout");
        command
            .args(["300", &CCX, "job"])
            .env("LD_LIBRARY_PATH", ".")
            .env("OMP_NUM_THREADS", threads.to_string());
        command.env("NUMBER_OF_CPUS", threads.to_string());
        command
    }

    /// The numbers of the last line that the job printed.
    fn run(&self, deck: &str, threads: usize) -> Vec<f64> {
        let log = succeed(&mut self.command(deck, threads));
        assert!(
            log.contains("Job finished")
                && log.contains(&format!("up to {threads} cpu(s) for the stress")),
            "{log}"
        );
        let printed = self.0.text("job.dat");
        printed
            .trim_end()
            .lines()
            .last()
            .unwrap()
            .split_whitespace()
            .map(|x| x.parse().unwrap())
            .collect()
    }
}

#[test]
fn a_cube_in_compression_matches_the_hand_value() {
    let solver = Calculix::new();
    // To 0.7 of its height in 100 increments of 3 ms.
    let (strain, rate) = (-0.7_f64.ln(), (0.703_f64 / 0.7).ln() / 3e-3);
    assert_near(solver.run(CUBE, 1)[4], -hand_stress(strain, rate, 1000.0, YOUNG), 1e-3);
    let too_long =
        CUBE.replace("CONSTANTS=11", "CONSTANTS=23").replace("100000, 0.3", "1e5, 0.3\n0, 0, 0");
    crate::mock::stops(&mut solver.command(&too_long, 1), &["at most 4 elasticity rows"]);
    crate::mock::stops(
        solver.command(CUBE, 1).env("FLOWSTRESS_MODEL", "/absent/a.flow"),
        &["/absent/a.flow"],
    );
}

#[test]
fn a_cube_in_each_shear_matches_the_hand_value() {
    let solver = Calculix::new();
    let mesh = &CUBE[..CUBE.find("*MATERIAL").unwrap()];
    let corners =
        [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]];
    // A stretch whose logarithm is a pure tensor shear of 0.04.
    let (shear, strain): (f64, f64) = (0.04, 0.08 / 3_f64.sqrt());
    for (component, [a, b]) in [[0, 1], [0, 2], [1, 2]].into_iter().enumerate() {
        let mut deck = format!(
            "{mesh}{}*STEP, NLGEOM, INC=200\n*STATIC, DIRECT\n0.001, 0.1\n*BOUNDARY\n",
            solver.material(1.0)
        );
        for (node, corner) in (1..).zip(corners) {
            let (x, mut moved) = (corner.map(f64::from), [0.0; 3]);
            moved[a] = (shear.cosh() - 1.0) * x[a] + shear.sinh() * x[b];
            moved[b] = (shear.cosh() - 1.0) * x[b] + shear.sinh() * x[a];
            (1..)
                .zip(moved)
                .for_each(|(axis, u)| writeln!(deck, "{node}, {axis}, {axis}, {u:.12}").unwrap());
        }
        let stress = solver.run(&(deck + "*EL PRINT, ELSET=EALL\nS\n*END STEP\n"), 1);
        let by_hand = hand_stress(strain, strain / 0.1, 1000.0, 3.0 * SHEAR_MODULUS) / 3_f64.sqrt();
        for (other, &found) in stress[5..].iter().enumerate() {
            assert!(
                (found - f64::from(other == component) * by_hand).abs() < 1e-3 * by_hand,
                "{stress:?}, {by_hand}"
            );
        }
    }
}

/// An eighth of a cylinder of radius 5 and height 15, in 27 bricks.
fn cylinder() -> String {
    const CELLS: usize = 3;
    let node = |i: usize, j: usize, k: usize| 1 + i + (CELLS + 1) * (j + (CELLS + 1) * k);
    let grid = |count: usize| {
        (0..count.pow(3)).map(move |n| [n % count, n / count % count, n / count / count])
    };
    let mut deck = "*NODE, NSET=NALL\n".to_owned();
    for [i, j, k] in grid(CELLS + 1) {
        // This maps the unit square onto a quarter of the unit disc.
        let [u, v, w] = [i, j, k].map(|n| n as f64 / CELLS as f64);
        let (x, y) = (u * (1.0 - v * v / 2.0).sqrt(), v * (1.0 - u * u / 2.0).sqrt());
        writeln!(deck, "{}, {:.9}, {:.9}, {:.9}", node(i, j, k), 5.0 * x, 5.0 * y, 7.5 * w)
            .unwrap();
    }
    deck += "*ELEMENT, TYPE=C3D8, ELSET=EALL\n";
    for (element, [i, j, k]) in (1..).zip(grid(CELLS)) {
        let face = |k| [node(i, j, k), node(i + 1, j, k), node(i + 1, j + 1, k), node(i, j + 1, k)];
        let nodes: Vec<String> =
            [face(k), face(k + 1)].concat().iter().map(usize::to_string).collect();
        writeln!(deck, "{element}, {}", nodes.join(", ")).unwrap();
    }
    for (set, axis, place) in [("X0", 0, 0), ("Y0", 1, 0), ("Z0", 2, 0), ("TOP", 2, CELLS)] {
        writeln!(deck, "*NSET, NSET={set}").unwrap();
        grid(CELLS + 1)
            .filter(|at| at[axis] == place)
            .for_each(|[i, j, k]| writeln!(deck, "{},", node(i, j, k)).unwrap());
    }
    deck + "*BOUNDARY\nX0, 1\nY0, 2\nZ0, 3\n"
}

#[test]
fn a_time_scaled_explicit_cylinder_on_two_threads_carries_the_static_load() {
    let solver = Calculix::new();
    // 15 % in 0.15 s of real time. `chill` is how much colder each layer of nodes is than the last.
    let load = |speed: f64, time_scale: f64, chill: f64, is_explicit: bool| {
        let end = 0.15 / speed;
        let procedure = match is_explicit {
            true => format!("*DYNAMIC, EXPLICIT\n1e-7, {end:.3e}"),
            false => format!("*STATIC\n{0:.3e}, {end:.3e}, 1e-12, {0:.3e}", end / 50.0),
        };
        let temperatures: String = (0..64)
            .map(|n| format!("{}, {}\n", n + 1, 1000.0 - chill * f64::from(n / 16)))
            .collect();
        let deck = format!(
            "{}{}{temperatures}*AMPLITUDE, NAME=RAMP\n0, 0, {end:.3e}, 1\n\
             *STEP, NLGEOM, INC=100000\n{procedure}\n*BOUNDARY, AMPLITUDE=RAMP\nTOP, 3, 3, -1.125\n\
             *NODE PRINT, NSET=TOP, TOTALS=ONLY, FREQUENCY=100000\nRF\n*END STEP\n",
            cylinder(),
            solver.material(time_scale)
        );
        -solver.run(&deck, 2)[2]
    };
    // The mesh's rim is a polygon. Its volume shrinks by a third of the stress over the bulk modulus.
    let rim = [0.0, 1.0, 2.0, 3.0].map(|j: f64| (j / 3.0 / 2_f64.sqrt()).asin());
    let area: f64 = rim.windows(2).map(|angles| 25.0 * (angles[1] - angles[0]).sin()).sum();
    let stress = hand_stress(-0.85_f64.ln(), (0.853_f64 / 0.85).ln() / 3e-3, 1000.0, YOUNG);
    let by_hand = stress * area / 0.85 * (1.0 - stress * (1.0 - 2.0 * POISSON) / YOUNG);
    assert_near(load(1.0, 1.0, 0.0, false), by_hand, 1e-3);

    let (still, explicit) = (load(1.0, 1.0, 20.0, false), load(1000.0, 1000.0, 20.0, true));
    let undeclared = load(1000.0, 1.0, 20.0, false);
    println!("static {still} N, explicit {explicit} N, without the time scale {undeclared} N");
    assert!(still > 1.05 * by_hand && undeclared > 1.5 * still);
    assert_near(explicit, still, 5e-3);
}

#[test]
fn the_exported_table_agrees_with_the_routine() {
    let solver = Calculix::new();
    // The table holds one rate, so the cube is compressed at a constant true rate of 1/s.
    let heights = (0..=100).map(|i| {
        format!("{:.3}, {:.9}\n", 3e-3 * f64::from(i), (1.0 - (-3e-3 * f64::from(i)).exp()) / 0.3)
    });
    let deck = CUBE
        .replace("*STEP", &format!("*AMPLITUDE, NAME=TRUE\n{}*STEP", heights.collect::<String>()))
        .replace("*BOUNDARY\nTOP", "*BOUNDARY, AMPLITUDE=TRUE\nTOP");
    let by_routine = solver.run(&deck, 1)[4];
    assert_near(by_routine, -hand_stress(0.3, 1.0, 1000.0, YOUNG), 1e-3);

    solver.0.run("export model.flow --format calculix --rate 1 --tolerance 0.2 -o table.inp");
    let (before, after) =
        (&deck[..deck.find("*MATERIAL").unwrap()], &deck[deck.find("*INITIAL").unwrap()..]);
    let material = format!(
        "*MATERIAL, NAME=TABLE\n*ELASTIC\n{YOUNG}, {POISSON}\n*INCLUDE, INPUT=table.inp\n*SOLID SECTION, ELSET=EALL, MATERIAL=TABLE\n"
    );
    assert_near(solver.run(&format!("{before}{material}{after}"), 1)[4], by_routine, 5e-3);
}

#[test]
fn two_blows_with_a_pause_match_the_schedule() {
    let solver = Calculix::new();
    remembering(C_MN).save(solver.0.path("model.flow")).unwrap();
    // The die's speed is constant, so the rate is that at the end of the second blow.
    let heights = [(-0.15_f64).exp(), (-0.2_f64).exp()];
    let step = |increments: u32, time: f64, height: f64| {
        let (increment, travel) = (time / f64::from(increments), height - 1.0);
        format!(
            "*STEP, NLGEOM, INC=200\n*STATIC, DIRECT\n{increment:.8}, {time:.8}\n*BOUNDARY\nTOP, 3, 3, {travel:.8}\n*EL PRINT, ELSET=EALL\nS\n*END STEP\n"
        )
    };
    let steps = [step(50, 0.15, heights[0]), step(40, 2.0, heights[0]), step(50, 0.05, heights[1])];
    let deck =
        CUBE[..CUBE.find("*STEP").unwrap()].replace("*DEPVAR\n17", "*DEPVAR\n34") + &steps.concat();
    solver.0.write(
        "passes.csv",
        "strain,strain_rate_per_s,temperature_C,pause_s\n0.15,1,1000,2\n0.05,1,1000,0\n",
    );
    let scheduled = solver.0.json("schedule model.flow passes.csv")["passes"][1]["last_stress_MPa"]
        .as_f64()
        .unwrap();
    let found = -solver.run(&deck, 1)[4];
    println!("CalculiX {found}, schedule {scheduled}");
    assert_near(found, scheduled, 0.01);
    assert!(found < 0.92 * hand_stress(0.2, 1.0, 1000.0, YOUNG));
}
