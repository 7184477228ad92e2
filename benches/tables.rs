//! Solvers' tables from default fits of the measured alloys: the worst error in the tested range,
//! and the time that each export takes.
//!
//!     cargo bench --bench tables

mod support;

use std::time::Instant;

use flowstress::export::{self, Export};
use flowstress::fit::fit;
use flowstress::{Model, Result, lab};

type Exporter = fn(&Model) -> Result<Export>;
const FORMATS: [(&str, Exporter); 6] = [
    ("deform", |model| export::deform::export(model, &Default::default())),
    ("abaqus", |model| export::abaqus::export(model, &Default::default())),
    ("ls-dyna", |model| export::ls_dyna::export(model, &Default::default(), 1)),
    ("ansys", |model| export::ansys::export(model, &Default::default(), 1)),
    ("calculix", |model| {
        export::calculix::export(model, &Default::default(), model.tested.rate.max)
    }),
    ("csv", |model| export::csv::export(model, &Default::default())),
];

fn main() {
    let sets = std::fs::read_dir(support::shared("data/curves")).unwrap();
    let mut sets: Vec<_> = sets.map(|entry| entry.unwrap().path()).collect();
    sets.sort();
    print!("{:20}{:>9}", "", "volume");
    FORMATS.iter().for_each(|(name, _)| print!("{name:>16}"));
    let mut within = [0; FORMATS.len()];
    for set in &sets {
        let data = lab::read(&[set], &Default::default()).unwrap();
        let model = fit(data, &Default::default(), &|_| ()).unwrap().model;
        let megabytes = 4e-6 * model.volume.stresses().count() as f64;
        print!("\n{:20}{megabytes:6.1} MB", set.file_stem().unwrap().to_string_lossy());
        for ((_, export), within) in FORMATS.iter().zip(&mut within) {
            let start = Instant::now();
            let report = export(&model).unwrap().report;
            let (error, seconds) = (report.error.inside_percent, start.elapsed().as_secs_f64());
            *within += usize::from(error <= report.tolerance.inside_percent);
            print!("{error:7.2} %{seconds:5.2} s");
        }
    }
    print!("\n{:29}", "within tolerance");
    within.iter().for_each(|count| print!("{:>16}", format!("{count} of {}", sets.len())));
    println!();
}
