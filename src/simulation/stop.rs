//! Why a simulation ended early.

use std::fmt;

use serde::Serialize;

use crate::common::numeric::significant;

/// Why a simulation ended early.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Stop {
    /// An element would turn inside out, and a new mesh does not help.
    MeshDistorted {
        /// Its distance from the axis, mm.
        radius: f64,
        /// Its height above the mid-plane, mm.
        height: f64,
    },
    /// The material gave a stress that is not above zero.
    NonPositiveStress {
        /// Where it was asked.
        strain: f64,
        /// 1/s.
        rate: f64,
        /// C.
        temperature: f64,
    },
    /// No equilibrium was found, even in very short steps.
    NoEquilibrium,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::MeshDistorted { radius, height } => write!(
                out,
                "the mesh can go no further: an element {radius:.2} mm from the axis and \
                 {height:.2} mm from the mid-plane would turn inside out"
            ),
            Self::NonPositiveStress { strain, rate, temperature } => write!(
                out,
                "the table gives a non-positive stress at strain {strain:.3}, {} /s and \
                 {temperature:.0} C",
                significant(rate, 3)
            ),
            Self::NoEquilibrium => {
                write!(out, "no equilibrium was found, as happens where stress falls with rate")
            }
        }
    }
}
