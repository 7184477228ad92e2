//! Each solver's user routine: its files, and what it can do.

use super::capabilities::{Capabilities, Writer};
use super::routines::{Routine, example};
use super::settings::{TABLE, UNITS};
use crate::common::Setting;
use crate::common::files::OutputKind;
use crate::runtime::units::TemperatureUnit;

/// Single precision holds every whole number up to here.
const GREATEST_NUMBER: Option<u32> = Some(1 << 24);
const NUMBER: &str = "the model's number: {number} stands for the name {name}";
const ID: &[Setting] = &[Setting::Id];
const STANDALONE: &[Setting] = &[Setting::Standalone];

/// A linked routine whose source and note are in fortran_examples/.
macro_rules! linked {
    ($stem:literal) => {
        Routine {
            linked: Some(example!($stem, ".f90")),
            note: example!($stem, ".txt"),
            ..Routine::PLAIN
        }
    };
}

const fn routine(
    name: &'static str,
    description: &'static str,
    takes: &'static [&'static [Setting]],
    source: Routine,
) -> Capabilities {
    let limit = |setting| match setting {
        Setting::Id => "this solver finds a material by its name".into(),
        _ => "a linked routine reads the whole volume".into(),
    };
    Capabilities {
        takes,
        limit,
        ..Capabilities::new(name, description, OutputKind::Routine, Writer::Routine(source))
    }
}

/// DEFORM's preprocessor offers 100 routines, and its usr_mtr.f is in fixed form.
pub const UFLOW: Capabilities = routine(
    "uflow",
    "DEFORM's flow-stress routine",
    &[UNITS, ID, TABLE, STANDALONE],
    Routine {
        most_number: Some(100),
        is_fixed_form: true,
        remembering: Some([example!("uflow_kinetics.f90"), example!("uflow_kinetics.txt")]),
        standalone: Some(include_str!("routines/standalone/uflow.f90")),
        ..linked!("uflow")
    },
);

pub const VUHARD: Capabilities = routine(
    "vuhard",
    "Abaqus/Explicit's hardening routine",
    &[UNITS, TABLE, STANDALONE],
    Routine {
        standalone: Some(include_str!("routines/standalone/vuhard.f90")),
        is_abaqus: true,
        ..linked!("vuhard")
    },
);

pub const UHARD: Capabilities = routine(
    "uhard",
    "Abaqus/Standard's hardening routine",
    &[UNITS, TABLE, STANDALONE],
    Routine {
        standalone: Some(include_str!("routines/standalone/uhard.f90")),
        is_abaqus: true,
        ..linked!("uhard")
    },
);

pub const VUMAT: Capabilities = routine(
    "vumat",
    "A whole material for Abaqus/Explicit",
    &[UNITS],
    Routine {
        seventh: "1 declares that any 2-D elements are plane strain or axisymmetric; else \
                          0",
        ..linked!("vumat")
    },
);

pub const UMAT: Capabilities =
    routine("umat", "A whole material for Abaqus/Standard", &[UNITS], linked!("umat"));

pub const UMAT41: Capabilities = Capabilities {
    aliases: &["umat41v"],
    ..routine(
        "umat41",
        "A whole material for LS-DYNA: umat41, umat41v and their tangents",
        &[UNITS, ID],
        Routine { most_number: GREATEST_NUMBER, seventh: NUMBER, ..linked!("umat41") },
    )
};

pub const LUSER01: Capabilities = Capabilities {
    temperature_unit: TemperatureUnit::Kelvin,
    ..routine(
        "luser01",
        "A whole material for OpenRadioss",
        &[UNITS, ID],
        Routine { most_number: GREATEST_NUMBER, seventh: NUMBER, ..linked!("luser01") },
    )
};

pub const CCX_UMAT: Capabilities =
    routine("ccx-umat", "A whole material for CalculiX", &[UNITS], linked!("ccx_umat"));

pub const USERMAT: Capabilities = routine(
    "usermat",
    "A whole material for Ansys",
    &[UNITS, ID],
    Routine { most_number: GREATEST_NUMBER, ..linked!("usermat") },
);

pub const FORTRAN: Capabilities = routine(
    "fortran",
    "A Fortran subroutine with the table inside, for any program",
    &[UNITS, ID, TABLE, STANDALONE],
    Routine {
        standalone: Some(""),
        note: include_str!("routines/standalone/table.txt"),
        ..Routine::PLAIN
    },
);
