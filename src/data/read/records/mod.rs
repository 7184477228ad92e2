//! Stage 3: the hits and the zero of load in a machine's record. It works on bare series.

pub mod baseline;
pub mod hit;
pub mod hold;
