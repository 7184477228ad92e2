//! Speed of the simulation.

fn main() {}
