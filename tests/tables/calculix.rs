//! The table in real CalculiX: one element, compressed at temperatures between the table's.

use approx::assert_relative_eq;

use crate::readers::{Solver, plastic};
use crate::support::{Folder, known_model, succeed};
use crate::with_hostile_words;

/// The von Mises stress and the plastic strain of a unit cube at each tenth of its way to half its height.
fn compress(folder: &Folder, young: f64, temperature: f64) -> Vec<[f64; 2]> {
    let deck = format!(
        "*NODE, NSET=ALL\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n\
         *ELEMENT, TYPE=C3D8, ELSET=CUBE\n1,1,2,3,4,5,6,7,8\n\
         *NSET, NSET=X0\n1,4,5,8\n*NSET, NSET=Y0\n1,2,5,6\n*NSET, NSET=BASE\n1,2,3,4\n*NSET, NSET=TOP\n5,6,7,8\n\
         *MATERIAL, NAME=STEEL\n*ELASTIC\n{young:E}, 0.3\n*INCLUDE, INPUT=table.inp\n\
         *SOLID SECTION, ELSET=CUBE, MATERIAL=STEEL\n\
         *INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL, {temperature}\n\
         *BOUNDARY\nX0,1,1\nY0,2,2\nBASE,3,3\n\
         *STEP, NLGEOM, INC=1000\n*STATIC, DIRECT\n0.01, 1.\n*BOUNDARY\nTOP,3,3,-0.5\n*TEMPERATURE\nALL, {temperature}\n\
         *EL PRINT, ELSET=CUBE, FREQUENCY=10\nS, PEEQ\n*END STEP\n"
    );
    folder.write("cube.inp", deck);
    let log =
        succeed(folder.command("timeout").args(["60", "ccx", "cube"]).env("OMP_NUM_THREADS", "1"));
    assert!(!log.contains("*WARNING") && !log.contains("*ERROR"), "{log}");
    let results = folder.text("cube.dat");
    let first_points = results.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let first_points: Vec<_> =
        first_points.filter(|words| words.starts_with(&["1", "1"])).collect();
    let number = |word: &str| word.parse::<f64>().unwrap();
    first_points
        .chunks(2)
        .map(|pair| [number(pair[0][2]) - number(pair[0][4]), number(pair[1][2])])
        .collect()
}

#[test]
fn calculix_follows_the_table_and_the_model() {
    let folder = with_hostile_words();
    let cases =
        [("", 1.0, 0.0, 957.0), ("--stress-unit Pa --temperature-unit K", 1e6, 273.15, 1163.0)];
    for (units, per_mpa, zero, celsius) in cases {
        folder.run(&format!(
            "export model.flow --format calculix --rate 0.5 --tolerance 0.2 -o table.inp {units}"
        ));
        let curves = plastic(&folder.text("table.inp"));
        let history = compress(&folder, 2e5 * per_mpa, celsius + zero);
        assert!(history.len() == 10 && history[9][1] > 0.68, "{history:?}");
        for [stress, strain] in history {
            let table = Solver { log_rate: false, extrapolates: false }
                .stress(&curves, [strain, 0.0, celsius + zero]);
            // CalculiX's yield stress is Kirchhoff's, which the elastic change of volume sets apart.
            assert_relative_eq!(stress, table, max_relative = 1e-3);
            assert_relative_eq!(
                stress / per_mpa,
                known_model().model.volume.stress(strain, 0.5, celsius),
                max_relative = 3e-3
            );
        }
    }
}
