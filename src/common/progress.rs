//! Progress of long work.

/// How far a long stage has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The stage's name.
    pub stage: &'static str,
    /// Steps taken.
    pub done: usize,
    /// The most that it may take.
    pub total: usize,
}

/// Receives progress, from any thread. `&|_| ()` ignores it.
pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);
