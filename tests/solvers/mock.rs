//! Builds an exported routine into its mock host, and runs jobs in it.

use std::fmt::Write;
use std::fs::File;
use std::process::{Command, Output};

use crate::support::native::{Linkage, link_arguments};
use crate::support::{Folder, repository, succeed};
use crate::{POISSON, YOUNG};

/// Columns of a point's results, as hosts/driver.f90 lays them out.
pub const STATE: usize = 6;
pub const TANGENT: usize = 11;
pub const PLASTIC_WORK: usize = 47;
pub const OWN: usize = 48;
pub const CUT_BACK: usize = 49;
pub const SHEAR_STIFFNESS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Single,
    Double,
}

#[derive(Clone)]
pub struct Job {
    /// Name, number and constants.
    pub materials: Vec<(&'static str, u32, Vec<f64>)>,
    /// Each point's, in the order 11 22 33 12 13 23, with tensor shear.
    pub increments: Vec<[f64; 6]>,
    pub block: usize,
    pub threads: usize,
    pub components: usize,
    pub states: usize,
    pub steps: usize,
    pub dt: f64,
    pub temperature: f64,
    pub warming: f64,
    /// The first and the last step in which nothing moves.
    pub pause: [usize; 2],
}

impl Job {
    /// Shear 12 at an equivalent rate of 1/s to a strain of 0.2, at 1000 C.
    pub fn shear() -> Self {
        let constants = vec![1.0, 11.0, 21.0, 1.0, 0.9, 0.0, 1.0, 1.0, 0.0, YOUNG, POISSON];
        Self {
            materials: vec![("MODEL", 1, constants)],
            increments: vec![[0.0, 0.0, 0.0, 1e-3 * 0.75_f64.sqrt(), 0.0, 0.0]],
            block: 128,
            threads: 1,
            components: 6,
            states: 16,
            steps: 200,
            dt: 1e-3,
            temperature: 1000.0,
            warming: 0.0,
            pause: [0; 2],
        }
    }

    /// The same for a host that only asks for flow stress.
    pub fn for_hook() -> Self {
        let mut job = Self::shear();
        job.constants().truncate(4);
        job
    }

    pub fn constants(&mut self) -> &mut Vec<f64> {
        &mut self.materials[0].2
    }

    fn text(&self) -> String {
        let Self {
            block,
            components,
            states,
            steps,
            dt,
            temperature,
            warming,
            pause: [first, last],
            ..
        } = self;
        let (materials, points) = (self.materials.len(), self.increments.len());
        let mut text = format!(
            "{materials} {points} {block} {components} {states} {steps} {dt:e} {temperature} {warming} {first} {last}\n"
        );
        let line =
            |numbers: &[f64]| numbers.iter().map(|x| format!("{x:e} ")).collect::<String>() + "\n";
        for (name, number, constants) in &self.materials {
            write!(text, "'{name}' {number} {}\n{}", constants.len(), line(constants)).unwrap();
        }
        text + &self.increments.iter().map(|increment| line(increment)).collect::<String>()
    }
}

/// The solvers' own files that the routines include.
pub fn write_include_files(folder: &Folder, precision: Precision) {
    let kind = if precision == Precision::Single { 4 } else { 8 };
    for file in ["vaba_param.inc", "aba_param.inc"] {
        folder.write(file, format!("      implicit real({kind}) (a-h, o-z)\n"));
    }
    let commons = [
        "elmcom/ rze(2,4), urze(2,4), stse(6), epse(6)",
        "elmcom/ efepse, efstse, tepse, rdtye, tempe(4), dtmpe(4)",
        "elmcom/ damage, usre1(1500), usre2(1500)",
        "usrctl/ kobj, istatus, kstep, ksstep",
        "sstu/ dtmaxc",
    ];
    folder.write(
        "flowstress_deform.inc",
        commons.map(|block| format!("      common /{block}\n")).concat(),
    );
    folder.write("nlqparm", "      parameter (nlq = 136)\n");
}

pub struct Host {
    pub folder: Folder,
    /// What the export printed.
    pub set_up: String,
}

impl Host {
    /// `export` is a format, and any options after it.
    pub fn new(export: &str, precision: Precision) -> Self {
        Self::in_folder(Folder::with_model(), "model.flow", export, precision)
    }

    pub fn in_folder(folder: Folder, model: &str, export: &str, precision: Precision) -> Self {
        let set_up =
            succeed(folder.tool(&format!("export -o routine.f --format {export}")).arg(model));
        write_include_files(&folder, precision);

        let format = export.split(' ').next().unwrap();
        let source = |name: &str| repository().join(format!("tests/solvers/hosts/{name}.f90"));
        let gfortran = || {
            let mut command = folder.command("gfortran");
            command.args(["-O1", "-fopenmp", "-fcheck=bounds", "-I."]);
            if format == "umat41" && precision == Precision::Double {
                command.args(["-fdefault-real-8", "-fdefault-integer-8"]);
            }
            command
        };
        let host = if set_up.contains("USRUPD") { "uflow_kinetics" } else { format };
        let mut sources = vec![source("driver"), source(host)];
        match format {
            "luser01" => drop(succeed(gfortran().arg("-c").arg(source("radioss_modules")))),
            "uflow" | "vuhard" | "uhard" => sources.push(source("newton")),
            _ => {}
        }
        // Some solvers are still built with compilers that know nothing later.
        let strict = ["-std=f2003", "-Wall", "-Wno-unused-dummy-argument", "-Werror"];
        succeed(gfortran().args(strict).args(["-c", "routine.f"]));
        let libraries = if export.contains("--standalone") {
            Vec::new()
        } else {
            link_arguments(Linkage::Shared)
        };
        succeed(gfortran().args(&sources).arg("routine.o").args(&libraries).args(["-o", "host"]));
        Self { folder, set_up }
    }

    pub fn command(&self, job: &Job) -> Command {
        let mut command = self.folder.command(self.folder.path("host"));
        command.stdin(File::open(self.folder.write("job.txt", job.text())).unwrap());
        command.env("OMP_NUM_THREADS", job.threads.to_string()).env("OMP_WAIT_POLICY", "passive");
        command.env_remove("FLOWSTRESS_MODEL").env_remove("FLOWSTRESS_DIR");
        command
    }

    /// Each point's results, material by material.
    pub fn run(&self, job: &Job) -> Vec<Vec<f64>> {
        results(&succeed(&mut self.command(job)))
    }

    #[track_caller]
    pub fn stops(&self, job: &Job, phrases: &[&str]) {
        stops(&mut self.command(job), phrases);
    }
}

pub fn results(output: &str) -> Vec<Vec<f64>> {
    let rows = output.lines().filter_map(|line| line.strip_prefix("result"));
    rows.map(|row| row.split_whitespace().map(|x| x.parse().unwrap()).collect()).collect()
}

/// Requires a job to end with a status and no results, with all of `phrases` in its log.
#[track_caller]
pub fn stops(command: &mut Command, phrases: &[&str]) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (log, errors) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    assert!(
        status.code().is_some_and(|code| code != 0) && results(&log).is_empty(),
        "{status}\n{log}{errors}"
    );
    for phrase in phrases {
        assert!(log.contains(phrase), "no `{phrase}` in\n{log}{errors}");
    }
}
