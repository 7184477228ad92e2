//! The same compression test in real CalculiX, for a test and a benchmark to compare with.
#![allow(dead_code, reason = "the test and the benchmark each use their own part")]

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use flowstress::simulation::{Friction, Mesh, Simulation, SimulationSettings};
use tempfile::TempDir;

/// CalculiX reports the forces on a sector of 2 degrees.
const SECTORS: f64 = 180.0;
/// High, so that elastic strain hardly counts. MPa.
const YOUNGS_MODULUS: f64 = 2e5;

/// A rate-independent metal, as CalculiX has built in. MPa.
pub fn hardening(strain: f64, _rate: f64, _temperature: f64) -> f64 {
    100.0 + 100.0 * strain
}

pub fn install() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/install-packages");
    assert!(Command::new(script).arg("ccx=calculix-ccx").status().unwrap().success());
}

/// The deck for a test without friction or with sticking ends, on the simulator's own mesh and in
/// at least `steps` increments. `element` is CAX4, CAX4R or CAX8R; only the last does not stiffen
/// under sticking ends.
pub fn deck(settings: &SimulationSettings, element: &str, steps: usize) -> String {
    let mut mesh = Mesh::new(settings.specimen, settings.elements);
    let mut elements: Vec<Vec<usize>> = mesh.elements.iter().map(|nodes| nodes.to_vec()).collect();
    let (radius, top) = (settings.specimen.diameter / 2.0, settings.specimen.height / 2.0);
    let sticking = settings.friction == Friction::Sticking;
    if sticking {
        // The die that the side folds onto: one element, all of whose nodes are driven.
        let (near, far, face) = (0.75 * radius, 2.25 * radius, top + 1e-4);
        elements.push((mesh.nodes.len()..).take(4).collect());
        mesh.nodes.extend([[near, face], [far, face], [far, top + 1.0], [near, top + 1.0]]);
    }
    for nodes in elements.iter_mut().filter(|_| element == "CAX8R") {
        for corner in 0..4 {
            let [a, b] = [corner, (corner + 1) % 4].map(|end| mesh.nodes[nodes[end]]);
            let middle = [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0);
            let known = mesh.nodes.iter().position(|node| *node == middle);
            nodes.push(known.unwrap_or(mesh.nodes.len()));
            mesh.nodes.extend(known.is_none().then_some(middle));
        }
    }
    let nodes_where = |wanted: &dyn Fn([f64; 2]) -> bool| -> String {
        let on = (1..).zip(&mesh.nodes).filter(|(_, node)| wanted(**node));
        on.map(|(number, _)| format!("{number}\n")).collect()
    };

    let mut deck = "*NODE\n".to_owned();
    for (number, [r, z]) in (1..).zip(&mesh.nodes) {
        writeln!(deck, "{number},{r:.9},{z:.9}").unwrap();
    }
    writeln!(deck, "*ELEMENT,TYPE={element},ELSET=ALL").unwrap();
    for (number, nodes) in (1..).zip(&elements) {
        let nodes: Vec<String> = nodes.iter().map(|node| (node + 1).to_string()).collect();
        writeln!(deck, "{number},{}", nodes.join(",")).unwrap();
    }
    write!(deck, "*NSET,NSET=AXIS\n{}", nodes_where(&|[r, _]| r < 1e-9)).unwrap();
    write!(deck, "*NSET,NSET=MIDDLE\n{}", nodes_where(&|[_, z]| z < 1e-9)).unwrap();
    write!(deck, "*NSET,NSET=END\n{}", nodes_where(&|[_, z]| z > top - 1e-9)).unwrap();
    if sticking {
        let side: String =
            (1..=mesh.rows).map(|row| format!("{},S2\n", row * mesh.columns)).collect();
        let die = elements.len();
        write!(
            deck,
            "*SURFACE,NAME=SIDE\n{side}*SURFACE,NAME=DIE\n{die},S1\n*SURFACE INTERACTION,NAME=GRIP\n\
             *SURFACE BEHAVIOR,PRESSURE-OVERCLOSURE=LINEAR\n1e5,1\n*FRICTION\n1,1e4\n\
             *CONTACT PAIR,INTERACTION=GRIP,TYPE=NODE TO SURFACE\nSIDE,DIE\n"
        )
        .unwrap();
    }
    let held = match settings.friction {
        Friction::Sticking => "END,1,1\n",
        Friction::Shear(0.0) => "",
        Friction::Shear(_) => panic!("CalculiX has no shear friction"),
    };
    let [first, last] = [0.0, 5.0].map(|strain| hardening(strain, 0.0, 0.0));
    let (increment, travel) = (1.0 / steps as f64, -top * settings.reduction);
    deck + &format!(
        "*MATERIAL,NAME=METAL\n*ELASTIC\n{YOUNGS_MODULUS},0.3\n*PLASTIC\n{first},0\n{last},5\n\
         *SOLID SECTION,ELSET=ALL,MATERIAL=METAL\n*BOUNDARY\nAXIS,1,1\nMIDDLE,2,2\n{held}\
         *STEP,NLGEOM,INC=10000\n*STATIC\n{:.9},1,1e-7,{increment:.9}\n*BOUNDARY\nEND,2,2,{travel:.9}\n\
         *NODE PRINT,NSET=MIDDLE,TOTALS=ONLY\nRF\n*END STEP\n",
        increment / 10.0
    )
}

/// Runs a deck on one thread. Returns each increment's share of the stroke, and its load in N.
pub fn run(deck: &str) -> Vec<(f64, f64)> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("job.inp"), deck).unwrap();
    let mut ccx = Command::new("ccx");
    let output = ccx.arg("job").env("OMP_NUM_THREADS", "1").current_dir(&folder).output().unwrap();
    let printed = std::fs::read_to_string(folder.path().join("job.dat")).unwrap();
    let increment = |block: &str| {
        let numbers: Vec<f64> = block.split_whitespace().map_while(|x| x.parse().ok()).collect();
        (numbers[0], SECTORS * numbers[2])
    };
    let loads: Vec<(f64, f64)> = printed.split("and time").skip(1).map(increment).collect();
    let finished = loads.last().is_some_and(|last| last.0 == 1.0);
    assert!(finished, "CalculiX stopped early:\n{}", String::from_utf8_lossy(&output.stdout));
    loads
}

/// Each increment's share of the stroke, and our load / CalculiX's - 1, past its elastic start.
pub fn differences(ours: &Simulation, theirs: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let stroke = ours.settings.reduction * ours.settings.specimen.height;
    let difference = |&(share, load): &(f64, f64)| {
        (share, ours.loads_at(&[share * stroke])[0].unwrap() / load - 1.0)
    };
    theirs.iter().filter(|(share, _)| *share > 0.01).map(difference).collect()
}
